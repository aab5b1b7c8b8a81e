"""Finding out what the caller's statement assigns to, and giving a local variable of the caller another value.

MindSpore's compiler reads `x[i] = v` as `x = updated(x, i, v)`, so other names for the Tensor keep the old values, be
they in this function or in its callers. Tracing runs the statement itself, and so has to find the variable.
"""

import collections
import ctypes
import dis
import functools
import sys
import weakref
from types import CodeType, FrameType

_LOADS = ("LOAD_FAST", "LOAD_DEREF", "STORE_FAST_LOAD_FAST")
_STORES_BACK = ("SWAP", "STORE_ATTR")

own_variables: weakref.WeakKeyDictionary[CodeType, frozenset[str]] = weakref.WeakKeyDictionary()
"""For a statement that was compiled by itself, the variables in its closure that are its function's locals."""


def _as_tuple(names: str | tuple[str, ...]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else names


@functools.lru_cache(maxsize=1024)
def _assigned_variables(code: CodeType) -> dict[int, tuple[str, ...]]:
    """For each item assignment, by its offset, the local variables that its target may begin with."""
    loaded: dict[tuple[int | None, int | None], str] = {}
    joined = collections.defaultdict[int | None, list[str]](list)
    assigned: dict[int, tuple[str, ...]] = {}
    foreign = set(code.co_freevars).difference(own_variables.get(code, ()))
    for instruction in dis.get_instructions(code):
        line, _, column, _ = instruction.positions or (None,) * 4
        if instruction.opname.startswith(_LOADS):
            # Python 3.13 joins two instructions into one, which has the position of the first.
            loaded[line, column], *second = _as_tuple(instruction.argval)
            joined[line] += second
        elif instruction.opname in ("STORE_SUBSCR", "STORE_SLICE"):
            names = [loaded[line, column]] if (line, column) in loaded else joined[line] + joined[line and line - 1]
            assigned[instruction.offset] = tuple(name for name in names if name not in foreign)
    return assigned


@functools.lru_cache(maxsize=1024)
def _augmented_attributes(code: CodeType) -> frozenset[int]:
    instructions = [each for each in dis.get_instructions(code) if each.opname != "EXTENDED_ARG"]
    triples = zip(instructions, instructions[1:], instructions[2:], strict=False)
    return frozenset(first.offset for first, swap, store in triples if (swap.opname, store.opname) == _STORES_BACK)


def stores_attribute(frame: FrameType) -> bool:
    """Whether `frame` is running an augmented assignment to an attribute."""
    return frame.f_lasti in _augmented_attributes(frame.f_code)


def rebind(frame: FrameType, old: object, new: object) -> bool:
    """If the statement that `frame` is running assigns to an item of a variable holding `old`, make that `new`."""
    for name in _assigned_variables(frame.f_code).get(frame.f_lasti, ()):
        variables = frame.f_locals
        if variables.get(name) is old:
            variables[name] = new
            if sys.version_info < (3, 13):  # since then `f_locals` writes through by itself
                ctypes.pythonapi.PyFrame_LocalsToFast(ctypes.py_object(frame), 0)
            return True
    return False
