"""Which shapes have been met, for the choices that cannot follow from one call alone.

They are whether a kernel or a function repeats enough to be compiled, and whether an accelerator pads. Each changes how
results are rounded. So a seed starts the history afresh, and a backup of a training run holds it.
"""

import threading
import weakref
import zlib
from collections.abc import Callable, Iterable, Sequence
from typing import Any


def number_of(value: Any) -> int:
    """A number for `value` that is the same in every process."""
    return zlib.crc32(repr(value).encode())


class Table(dict[int, int]):
    """A part of the history, which forgets its oldest entries. `name` is the same for it in every process."""

    __hash__, __eq__ = object.__hash__, object.__eq__  # type: ignore[assignment]

    def __init__(self, name: str, capacity: int = 1024) -> None:
        self.number, self._capacity = number_of(name), capacity
        super().__init__(_restored.get(self.number, {}))
        self.settled: set[Any] = set()
        """Values whose numbers are known to be keys, which saves computing those."""
        self.losses = 0
        """How often it has forgotten something."""
        _tables.add(self)

    def __missing__(self, key: int) -> int:
        return 0

    def put(self, key: int, value: int) -> int:
        """Make an entry the newest, and give its `value`."""
        with _lock:
            self.pop(key, None)
            self[key] = value
            if len(self) > self._capacity:
                del self[next(iter(self))]
                self.note_loss()
        return value

    def note_loss(self) -> None:
        """An entry may be gone."""
        self.settled.clear()
        self.losses += 1

    def count(self, value: Any, amount: int = 1) -> int:
        """Add to the count of `value`, and give that."""
        return self.put(key := number_of(value), self[key] + amount)


_lock = threading.RLock()
_tables: weakref.WeakSet[Table] = weakref.WeakSet()
_restored: dict[int, dict[int, int]] = {}
listeners: set[Callable[[], None]] = set()
"""What `announce_change` calls."""


def snapshot() -> list[tuple[int, int, int]]:
    """A row with the table, the key and the value of every entry."""
    return [(table.number, *entry) for table in list(_tables) for entry in list(table.items())]


def restore(rows: Iterable[Sequence[int]] = ()) -> None:
    """Go on from a `snapshot`, or from nothing."""
    _restored.clear()
    for number, key, value in rows:
        entries = _restored.setdefault(number, {})
        entries[key] = max(value, entries.get(key, 0))
    for table in list(_tables):
        table.clear()
        table.update(_restored.get(table.number, {}))
        table.note_loss()
    announce_change()


def announce_change() -> None:
    """Have all choices that were made before be made again."""
    for listener in tuple(listeners):
        listener()
