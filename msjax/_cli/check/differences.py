"""The differences from MindSpore that bear on a use. `differences.toml` has the rules."""

import functools
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from msjax._cli.check.verdicts import Use, arguments_of, literal, look_up


class Rule(NamedTuple):
    """A difference, and the uses that it is about."""

    names: list[str]
    text: str
    argument: str | None = None
    value: Any = None


@functools.cache
def rules() -> list[Rule]:
    """All rules."""
    with Path(__file__).with_suffix(".toml").open("rb") as file:
        return [Rule(**fields) for fields in tomllib.load(file)["rule"]]


def about(use: Use) -> Iterator[str]:
    """The text of each rule that names `use`, under any of its paths, and whose argument it passes."""
    for rule in () if use.imports else _rules_naming(use.name):
        function = look_up(use.name).value if use.is_resolved else None
        given = arguments_of(function, use.call) if use.call and rule.argument else {}
        if rule.argument is None or (rule.argument in given and rule.value in (None, literal(given[rule.argument]))):
            yield rule.text


@functools.cache
def _rules_naming(name: str) -> list[Rule]:
    if name.startswith("."):
        return [rule for rule in rules() if name in rule.names]
    value = look_up(name).value
    paths = [(rule, path) for rule in rules() for path in rule.names if not path.startswith(".")]
    return [rule for rule, path in paths if look_up(f"mindspore.{path}").value is value]
