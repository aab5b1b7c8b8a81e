"""What a `for` has yet to go through."""

from collections.abc import Callable, Iterator, MappingView, Sequence
from typing import Any, NamedTuple

from msjax._core.tensor import Tensor
from msjax._core.tracked import is_tracked
from msjax._support.errors import Uncompilable
from msjax._transforms.compile.statements.numbers import is_traced, scalar, size_as_number

MAKERS = {"range": range, "enumerate": enumerate, "zip": zip, "reversed": reversed}
LONGEST_UNROLLED = 16
"""The turns of a Python loop with a Tensor `if`, beyond which it had better be a compiled loop."""


class Span(NamedTuple):
    """A `range` whose numbers may be traced."""

    start: Any
    stop: Any
    step: int

    @classmethod
    def of(cls, *bounds: Any) -> "Span":
        """From the arguments of `range`."""
        start, stop, step = (0, *bounds, 1) if len(bounds) == 1 else (*bounds, 1)[:3]
        return cls(scalar(start, int), scalar(stop, int), range(0, 0, step).step)

    def holds(self, number: Any) -> Any:
        """Whether `number` has not reached the end."""
        return number < self.stop if self.step > 0 else number > self.stop


def _can_restart(value: Any) -> bool:
    kinds = int | range | list | tuple | dict | str | MappingView | Tensor
    return isinstance(value, kinds) or (is_tracked(value) and not isinstance(value, Iterator))


class Items:
    """An iterator over `make(*args)` that can tell what is left without being advanced."""

    def __init__(self, make: Callable[..., Any] | None, /, *args: Any, **kwargs: Any) -> None:
        args = tuple(map(size_as_number, args)) if make is range else args
        self._make = lambda: args[0] if make is None else make(*args, **kwargs)
        self._can_restart = (make is None or any(make is each for each in MAKERS.values())) and all(
            map(_can_restart, args)
        )
        self.bounds = args if make is range and len(args) <= 3 and any(map(is_traced, args)) else None
        """The arguments of a `range`, if one is traced."""
        self._is_range, self._taken = make is range or (make is None and isinstance(args[0], range)), 0

    def __iter__(self) -> Iterator[Any]:
        for item in self._make():
            self._taken += 1
            yield item

    @property
    def is_long_range(self) -> bool:
        """Whether what is left is a `range` of Python's numbers that had better be a compiled loop."""
        return self.bounds is None and self._is_range and len(self._make()[self._taken :]) > LONGEST_UNROLLED

    def rest(self) -> Sequence[Any] | Span:
        """The items that have not been taken."""
        if self.bounds is not None and not self._taken:
            return Span.of(*self.bounds)
        if not self._can_restart:
            raise Uncompilable("its loop goes through an iterator")
        items = self._make()
        return (items if isinstance(items, range) else list(items))[self._taken :]
