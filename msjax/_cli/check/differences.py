"""The rows of the manual's page of differences that bear on a use. A row is about the names in its topic."""

import ast
import fnmatch
import functools
import inspect
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from msjax._cli.check.verdicts import UNKNOWN, Use, arguments_of, literal, look_up, method_meanings

_SPELLING = re.compile(r"([\w.*]+)(?:\((.*)\))?|(\w+=.*)")


class Row(NamedTuple):
    """A topic, and what each library does."""

    topic: str
    sides: tuple[tuple[str, str], ...]


class _Subject(NamedTuple):
    """Code in a topic: `name`, `name(keyword=value)` or `keyword=value`. A value may be left out."""

    name: str
    keywords: dict[str, Any]
    row: Row


def _page() -> str:
    packaged = Path(__file__).with_name("differences.md")  # where a wheel has it
    page = packaged if packaged.exists() else Path(__file__).parents[3] / "docs" / "differences.md"
    return page.read_text(encoding="utf-8")


@functools.cache
def _subjects() -> list[_Subject]:
    subjects = []
    for line in _page().splitlines():
        cells = [cell.strip() for cell in re.split(r"(?<!\\)\|", line)[1:-1]]
        if len(cells) == 3:
            row = Row(cells[0], (("msjax", cells[1]), ("MindSpore", cells[2])))
            refused = re.findall(r"`([^`]+=[^`]*)`", cells[1]) if row.topic.startswith("Refused") else []
            for code in re.findall(r"`([^`]+)`", row.topic) + refused:
                if spelled := _SPELLING.fullmatch(code):
                    subjects.append(_Subject(spelled[1] or "*", _keywords(spelled[2] or spelled[3] or ""), row))
    return subjects


def _keywords(arguments: str) -> dict[str, Any]:
    """Only strings and bools are values to look for; `dim=1` or `axis=a` is an example."""
    pairs = re.findall(r'(\w+)=("[^"]*"|True|False)?', arguments)
    return {name: ast.literal_eval(value) if value else UNKNOWN for name, value in pairs}


def rows_about(use: Use) -> Iterator[Row]:
    """The rows that name `use`, and where they show keywords, one of its arguments."""
    subjects = _subjects_named(use.name)
    if subjects and not use.imports:
        given = _arguments(use)
        for subject in subjects:
            passed = [(literal(given[name]), wanted) for name, wanted in subject.keywords.items() if name in given]
            if not subject.keywords or any(wanted is UNKNOWN or wanted == value for value, wanted in passed):
                yield subject.row


def _arguments(use: Use) -> dict[str, ast.expr]:
    return arguments_of(look_up(use.name).value if use.is_resolved else None, use.call) if use.call else {}


@functools.cache
def _subjects_named(name: str) -> list[_Subject]:
    if name.startswith("."):
        meanings = method_meanings(name)
        spellings = [*meanings, f"x{name}"] if meanings else []
    else:
        found = look_up(name)
        spellings = [] if found.missing or inspect.ismodule(found.value) else [name]
    endings = {".".join(each.split(".")[start:]) for each in spellings for start in range(each.count(".") + 1)}
    return [s for s in _subjects() if s.name in endings or ("*" in s.name and fnmatch.filter([*endings, ""], s.name))]
