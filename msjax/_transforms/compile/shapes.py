"""Which shapes a function is compiled for. While they keep changing, running it eagerly is far quicker."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any

from msjax._backend.eager import history

FREE_SHAPES = 2
"""The shapes that are compiled at once, such as those of a batch and of an epoch's last."""
CALLS_TO_COMPILE = 100
"""The eager calls with any other shape, which lose about as much time as compiling takes."""


def has_unknown_sizes(declared: Sequence[Any] | None) -> bool:
    """Whether inputs that were declared leave a size open."""
    return any(-1 in getattr(each, "shape", ()) for each in declared or ())


class Shapes:
    """Those that one function has been called with. What it answers follows from the history alone."""

    def __init__(self, name: str) -> None:
        self._met = history.Table(name)

    def is_worth_compiling(self, shapes: Hashable, kind: Callable[[], tuple[Any, bool]]) -> bool:
        """Count a call. `kind` gives what else sets it apart, and whether its shapes were declared to change."""
        if shapes in self._met.settled:
            return True
        traits, is_dynamic = kind()
        if not (self._met[history.number_of(shapes)] or is_dynamic) and self._met.count(traits) <= FREE_SHAPES:
            self.settle(shapes)
        elif self._met.count(shapes) > CALLS_TO_COMPILE:
            self._met.settled.add(shapes)
        return shapes in self._met.settled

    def settle(self, shapes: Hashable) -> None:
        """Compile for `shapes` from now on."""
        if shapes not in self._met.settled:
            self._met.count(shapes, CALLS_TO_COMPILE)
            self._met.settled.add(shapes)
