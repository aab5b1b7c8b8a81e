"""The release of MindSpore that msjax follows, and msjax's own."""

import functools
import operator
import re
from collections.abc import Callable
from typing import Any, SupportsIndex

__version__: "Version"  # made on first use, since PyYAML is slow to import
msjax_version = "0.1.0"


def _rank(text: str) -> tuple[tuple[int, ...], bool] | None:
    """The numbers that a version starts with, less trailing zeros, and whether it is past its pre-releases."""
    if not (match := re.match(r"\s*v?(\d{1,9}(?:\.\d{1,9})*)[-._]?(a|b|rc|pre|dev)?", text)):
        return None
    return tuple(map(int, re.sub(r"(\.0+)+$", "", match[1]).split("."))), match[2] is None


def _ordering(compare: Callable[[Any, Any], bool]) -> Callable[[str, str], bool]:
    def method(self: str, other: str) -> bool:
        if not isinstance(other, str):
            return NotImplemented
        ranks = _rank(self), _rank(other)
        return compare(str(self), str(other)) if None in ranks else compare(*ranks)

    return method


class Version(str):
    """A string that is ordered as a version, so that "2.10.0" comes after "2.2". Equality is that of the text."""

    __slots__ = ()
    __lt__, __le__ = _ordering(operator.lt), _ordering(operator.le)
    __gt__, __ge__ = _ordering(operator.gt), _ordering(operator.ge)

    def __getitem__(self, key: SupportsIndex | slice) -> str:
        """Code from when every number had one digit takes `[:5]` for all three. It gets them, and not "2.10."."""
        part = str(self)[key]
        return str(self) if key in (slice(5), slice(0, 5)) and part.endswith(".") else part


@functools.cache
def __getattr__(name: str) -> Version:
    if name != "__version__":
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
    from yaml.representer import Representer, SafeRepresenter

    for representer in (Representer, SafeRepresenter):  # PyYAML goes by the exact type, and scripts dump their settings
        representer.add_representer(Version, lambda dumper, version: dumper.represent_str(str(version)))
    return Version("2.10.0")
