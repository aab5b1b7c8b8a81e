"""Which sizes are padded, and to what.

Padding starts where a size comes from Python, from the host or from joining arrays, and then passes from each kernel to
the next. A weight's sizes are never padded. Nothing is, until some kernel has met several irregular sizes in one place.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from msjax._backend.eager import history
from msjax._backend.eager.forms import Form, Shape
from msjax._backend.eager.graph import Graph, Sizes
from msjax._backend.eager.held import Held, corner
from msjax._backend.eager.padded.interpreter import supports
from msjax._backend.eager.patterns import Pattern, Traces, Vector, formulas_for
from msjax._backend.eager.routines import Family, Trace
from msjax._support import threads

_LEAST_ROOM = 16
_FIXED_SIZES = 2  # in one place, such as those of a batch and of an epoch's last
_CHANGING = 0
_met = history.Table("padding")


def room_for(size: int) -> int:
    """The next size of 16, 32, 48, 64, 96, 128, 192 and so on. It is larger, which marks an axis as padded."""
    step = max(2 ** max(size.bit_length() - 2, 0), _LEAST_ROOM)
    return (size // step + 1) * step


def rooms_for(graph: Graph, sizes: Sizes) -> Sizes:
    """The room for each size of an array."""
    return Sizes({formula: room_for(sizes[formula]) for formula in graph.dimensions})


def buffer_shapes(trace: Trace, sizes: Sizes) -> list[Shape] | None:
    """Those of the operands and the results of a padded call, if it can be one."""
    if (graph := trace.graph) is None or not supports(graph):
        return None
    rooms = rooms_for(graph, sizes)
    return [graph.shape_of(value, rooms) for value in (*graph.inputs, *graph.outputs)]


def _is_irregular(size: int) -> bool:
    """Sizes that people choose are mostly 1, 3, 5 or 7 times a power of two, and there are few of those."""
    return size > 0 and size // (size & -size) > 7


def _keeps_changing(family: Family, vector: Vector, entering: set[int]) -> bool:
    if not (_met[_CHANGING] or threads.is_own()):
        place = family.name, [None if size in entering else size for size in vector]
        if _met.count((place, vector)) == 1 and _met.count(place) > _FIXED_SIZES:
            _met.put(_CHANGING, 1)
            history.announce_change()
    return bool(_met[_CHANGING])


def _patterns(vector: Vector, padded: set[int], entering: set[int]) -> Iterator[Pattern]:
    for varying in (padded | entering, padded):
        for related in (False, True) if varying else ():
            formulas = formulas_for([(size,) for size in varying], related=related)
            yield Pattern(tuple(formulas.get((size,), size) for size in vector))


def trace_for(family: Family, forms: Sequence[Form], traces: Traces, vector: Vector) -> tuple[Trace, Sizes] | None:
    """The trace whose symbols are the sizes that a call pads, if it has any and the kernel allows it."""
    weights = {size for form in forms if form.sharding is not None for size in form.shape}
    axes = [pair for form in forms if form.room is not None for pair in zip(form.shape, form.room, strict=True)]
    padded = {size for size, room in axes if size != room} - weights
    settled = {size for size, _ in axes}
    if family.joins:
        settled -= {
            size
            for sizes in zip(*(form.shape for form in forms), strict=False)
            if len(set(sizes)) > 1
            for size in sizes
        }
    entering = set(filter(_is_irregular, vector)) - settled - weights - padded
    if not (padded or (entering and _keeps_changing(family, vector, entering))):
        return None
    for _, trace, sizes in traces.first_fit(dict.fromkeys(_patterns(vector, padded, entering)), vector):
        if trace.graph is not None and supports(trace.graph):
            return trace, sizes
    return None


def buffer_of(array: Any, room: Shape) -> Any:
    """What an executable gets for `array`: its buffer on the device, or its values padded on the host."""
    if type(array) is not Held:
        return array
    if array.form.room is not None:
        return array.data
    if array.shape == room:
        return array.for_executable()
    buffer = np.zeros(room, array.dtype)
    corner(buffer, array.shape)[...] = np.asarray(array)
    return buffer
