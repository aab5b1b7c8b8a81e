"""Graph breaks. A function that needs a value runs as Python, and the Cells that it calls are compiled by themselves.

The operations between those are deferred, as in an eager training step. So all up to a read is one program.
"""

import contextlib
from collections.abc import Iterator
from typing import Any

from msjax._backend.eager import deferring, repeats
from msjax._core.dtypes import Type
from msjax._core.scope import thread
from msjax._core.tensor import Tensor
from msjax._support.errors import Uncompilable
from msjax._transforms.compile.capture import Capture
from msjax._transforms.compile.effects import Surroundings
from msjax._transforms.tree import split

MOST_TRACES = 4
"""Of one part. Its arguments may be what was read, and so be new in every call."""

_SETTINGS = (bool, int, float, str, type(None), Type)


@contextlib.contextmanager
def in_parts(broken: set[type]) -> Iterator[None]:
    """Run a function with breaks. `broken` has the classes of the Cells that have been found to hold one."""
    before, is_outermost = thread.broken, thread.broken is None
    try:
        thread.broken = broken if is_outermost else before
        if is_outermost and not thread.in_cell:
            repeats.call_model(broken)
        with deferring.step(begins=True):
            yield
        if is_outermost:
            deferring.end_call(is_last=True)
    finally:
        thread.broken = before


def surroundings_of(*roots: Any) -> Surroundings | None:
    """What a Cell can reach, unless it may read or do something that a program would not repeat."""
    with contextlib.suppress(Uncompilable):
        surroundings = Surroundings(roots)
        return None if surroundings.reach_arrays else surroundings
    return None


def can_pass(value: Any) -> bool:
    """Whether a compiled call would leave an argument, and all that is known of it, as a plain call does."""
    if type(value) is tuple:
        return all(map(can_pass, value))
    return _is_plain(value) if isinstance(value, Tensor) else isinstance(value, _SETTINGS)


def can_return(result: Any, capture: Capture) -> bool:
    """Whether new Tensors with the values of those in `result` would do as well."""
    leaves = split(result)[0]
    are_new = all(leaf._home.serial >= capture.serial and capture.original_of(leaf) is leaf for leaf in leaves)
    return are_new and all(map(_is_plain, leaves)) and len(set(leaves)) == len(leaves)


def _is_plain(tensor: Tensor) -> bool:
    return type(tensor) is Tensor and vars(tensor).keys() <= {"_selection", "_storage", "_mirror", "_cast_from"}
