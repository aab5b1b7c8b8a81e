"""Which shapes a function is compiled for. While they keep changing, running it eagerly is far quicker."""

from typing import Any

from msjax._backend.eager import history

FREE_SHAPES = 2
"""The shapes that are compiled at once, such as those of a batch and of an epoch's last."""
CALLS_TO_COMPILE = 100
"""The eager calls with any other shape, which lose about as much time as compiling takes."""
CALLS_TO_UNROLL = 1000
"""The same for a function with a long loop that cannot be rolled."""

Shapes = tuple[tuple[int, ...], ...]


def _cells_in(holder: Any) -> list[Any]:
    return [cell for _, cell in holder.cells_and_names()] if hasattr(type(holder), "cells_and_names") else []


def may_train(holder: Any) -> bool:
    """Whether it is a plain function, or a Cell in which something is in training mode, but has had no `set_grad`."""
    cells = _cells_in(holder)
    return not cells or (any(cell.training for cell in cells) and not any(cell.requires_grad for cell in cells))


class ShapesMet:
    """Those that one function has been called with. What it answers follows from the history alone."""

    def __init__(self, name: str) -> None:
        self._compiled, self._eager = history.Table(name), history.Table(f"{name}, eagerly")

    def is_worth_compiling(self, shapes: Shapes, holder: Any, *, is_dynamic: bool) -> bool:
        """Count a call. `holder` is the function or its Cell, and `is_dynamic` declares that the shapes change."""
        if shapes in self._compiled.settled:
            return True
        is_known = history.number_of(shapes) in self._compiled
        if is_known or self._is_free(shapes, holder, is_dynamic) or self._eager.count(shapes) > CALLS_TO_COMPILE:
            self.settle(shapes)
        return shapes in self._compiled.settled

    def _is_free(self, shapes: Shapes, holder: Any, is_dynamic: bool) -> bool:
        if is_dynamic or history.number_of(shapes) in self._eager:
            return False
        cells = _cells_in(holder)
        declared = (each for cell in cells for each in cell.get_inputs() or ())
        if any(size < 0 for each in declared for size in getattr(each, "shape", ())):
            return False
        kind = bool(cells and holder.training), *map(len, shapes)
        return self._compiled.count(kind) <= FREE_SHAPES

    def count_unrolled(self, shapes: Shapes, calls: int = 1) -> bool:
        """Count calls of a function with a long loop, and say whether it is still not worth compiling."""
        return self._eager.count(("unrolled", shapes), calls) <= CALLS_TO_UNROLL

    def settle(self, shapes: Shapes) -> None:
        """Compile for `shapes` from now on."""
        if shapes not in self._compiled.settled:
            self._compiled.put(history.number_of(shapes), 1)
            self._compiled.settled.add(shapes)
