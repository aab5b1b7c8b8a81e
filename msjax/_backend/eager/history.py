"""Which shapes have been met, for the two choices that cannot follow from one call alone.

They are whether an accelerator pads, and whether a function is compiled for yet another shape. Either changes how
results are rounded. So a seed starts the history afresh, and a backup of a training run holds it.
"""

import weakref
import zlib
from collections.abc import Callable, Iterable, Sequence
from typing import Any

_KEPT = 1024  # shapes for each tally


def _number(value: Any) -> int:
    return zlib.crc32(repr(value).encode())


class Tally:
    """How often one piece of code has met each shape. `name` is the same for it in every process."""

    def __init__(self, name: str) -> None:
        self.number = _number(name)
        self.counts: dict[int, int] = dict(_restored.get(self.number, {}))
        self.settled: set[Any] = set()
        """What its owner need not count any more."""
        _tallies.add(self)

    def add(self, shape: Any, amount: int = 1) -> int:
        """Count `shape` once more, and give its count."""
        number = _number(shape)
        self.counts[number] = count = self.counts.pop(number, 0) + amount
        if len(self.counts) > _KEPT:
            self.counts.pop(next(iter(self.counts)), None)
        return count

    def __getitem__(self, shape: Any) -> int:
        return self.counts.get(_number(shape), 0)


_tallies: weakref.WeakSet[Tally] = weakref.WeakSet()
_restored: dict[int, dict[int, int]] = {}
listeners: list[Callable[[], None]] = []
"""What is called when the history has been replaced."""


def snapshot() -> list[tuple[int, int, int]]:
    """A row with the tally, the shape and the count for everything that has been counted."""
    return [(tally.number, *item) for tally in list(_tallies) for item in list(tally.counts.items())]


def restore(rows: Iterable[Sequence[int]] = ()) -> None:
    """Go on from a `snapshot`, or from nothing."""
    _restored.clear()
    for tally, shape, count in rows:
        counts = _restored.setdefault(tally, {})
        counts[shape] = max(count, counts.get(shape, 0))
    for each in list(_tallies):
        each.counts, each.settled = dict(_restored.get(each.number, {})), set()
    for listener in listeners:
        listener()
