"""`x[index]` and `x[index] = value`."""

import functools
import operator
import sys
from types import EllipsisType, NoneType
from typing import Any

import jax
import numpy as np
from jax.core import max_dim, min_dim
from jax.export import is_symbolic_dim

from msjax._core.checks import check_indices
from msjax._core.dispatch import call
from msjax._core.layout import Step
from msjax._core.parameter import Parameter
from msjax._core.scope import current, thread
from msjax._core.tensor import Tensor, as_tensor
from msjax._core.views import call_view, edited, plain_alias, selected
from msjax._core.writes import store_items
from msjax._kernels import indexing as kernels
from msjax._support import errors
from msjax._transforms.compile.statements.numbers import TracedNumber, is_traced

_PLAIN = frozenset({int, NoneType, EllipsisType})


class _TracedInt(Tensor):
    """A Python int whose value is not known yet. Out of range it is an `IndexError`, as an int is."""


def _fail(message: str) -> IndexError:
    return errors.explained(IndexError, message)


def _entry(entry: Any) -> Any:
    """One entry of an index as an int, a slice, `None`, `...`, a NumPy array or a Tensor."""
    if entry is None or entry is ... or isinstance(entry, slice):
        return entry
    if type(entry) is TracedNumber and entry.__class__ is int and is_traced(entry):
        return _TracedInt(entry)
    if isinstance(entry, int | np.integer) and not isinstance(entry, bool):
        return int(entry)
    if is_symbolic_dim(entry):
        return entry
    array = as_tensor(entry) if isinstance(entry, Tensor | jax.Array) else np.asarray(entry)
    if isinstance(array, np.ndarray) and not array.size and array.dtype != bool:
        array = array.astype(np.int32)
    if np.dtype(array.dtype).kind not in "biu":
        found = f"dtype {array.dtype}" if isinstance(entry, Tensor | np.ndarray) else repr(entry)
        raise _fail(f"An index holds ints, bools, slices, None, ... and lists or Tensors of them, but got {found}.")
    return array


def _is_mask(entry: Any) -> bool:
    return isinstance(entry, Tensor | np.ndarray) and np.dtype(entry.dtype).kind == "b"


def _axes_taken(entry: Any) -> int:
    return 0 if entry is None or entry is ... else entry.ndim if _is_mask(entry) else 1


def _spans_axes(index: Any) -> bool:
    """Whether `index` has an entry for each axis. In MindSpore a list does too, unless it holds only numbers."""
    if isinstance(index, list):
        return any(isinstance(entry, Tensor | list | tuple | slice | NoneType | EllipsisType) for entry in index)
    return isinstance(index, tuple)


def _entries(index: Any, shape: tuple[int, ...]) -> list[tuple[Any, int]]:
    """The entries of `index`, one of them `...`, each with the first axis that it applies to."""
    entries = [_entry(entry) for entry in (index if _spans_axes(index) else (index,))]
    ellipses, taken = sum(entry is ... for entry in entries), sum(map(_axes_taken, entries))
    if ellipses > 1:
        raise _fail("An index can have only one ellipsis.")
    if taken > len(shape):
        raise _fail(f"The index has {taken} axes, which is too many for the shape {shape}.")
    placed, axis = [], 0
    entry: Any
    for entry in entries if ellipses else [*entries, ...]:
        if isinstance(entry, int | np.ndarray) and not _is_mask(entry):
            _check_bounds(entry, axis, shape)
        elif _is_mask(entry) and entry.shape != shape[axis : axis + entry.ndim]:
            raise _fail(f"A mask of shape {entry.shape} does not fit the shape {shape} from axis {axis} on.")
        placed.append((entry, axis))
        axis += len(shape) - taken if entry is ... else _axes_taken(entry)
    return placed


def _check_bounds(entry: int | np.ndarray, axis: int, shape: tuple[int, ...]) -> None:
    if is_symbolic_dim(shape[axis]) and current().abstract:  # in a branch or a loop, which small sizes may not reach
        return
    for value in (entry,) if isinstance(entry, int) else (entry.min(), entry.max()) if entry.size else ():
        if not -shape[axis] <= value < shape[axis]:
            raise _fail(f"The index {value} is out of range for axis {axis} of the shape {shape}.")


def _is_basic(entries: list[tuple[Any, int]]) -> bool:
    return not any(isinstance(entry, Tensor | np.ndarray) for entry, _ in entries)


def _bound(value: Any) -> Any:
    return value if value is None or is_symbolic_dim(value) else operator.index(value)


def _cells(entry: slice, size: int) -> tuple[int, int, int]:
    """The lowest cell that a slice selects, how many it does, and its step. An export has symbolic sizes."""
    start, stop, step = map(_bound, (entry.start, entry.stop, entry.step))
    if not any(map(is_symbolic_dim, (start, stop, size))):
        cells = range(size)[start:stop:step]
        return min(cells[0], cells[-1]) if cells else 0, len(cells), cells.step
    step = range(1)[::step].step
    ends = (0, size) if step > 0 else (-1, size - 1)

    def clamped(bound: Any, default: Any) -> Any:
        return default if bound is None else max_dim(bound + size, ends[0]) if bound < 0 else min_dim(bound, ends[1])

    first, limit = map(clamped, (start, stop), ends if step > 0 else ends[::-1])
    count = max_dim(-((first - limit) // step) if step > 0 else -((limit - first) // -step), 0)
    return first if step > 0 else first + (count - 1) * step, count, step


def _window(entries: list[tuple[Any, int]], shape: tuple[int, ...]) -> tuple[list[int], dict[str, Any]]:
    """The operands and settings of the window kernels."""
    chosen = [(0, size, 1) for size in shape]
    result: list[int] = []
    for entry, axis in entries:
        if entry is None:
            result.append(1)
        elif entry is ...:
            result += shape[axis : axis + len(shape) - sum(_axes_taken(other) for other, _ in entries)]
        elif isinstance(entry, slice):
            chosen[axis] = _cells(entry, shape[axis])
            result.append(chosen[axis][1])
        else:
            chosen[axis] = entry + shape[axis] if entry < 0 else entry, 1, 1
    spans = tuple([max_dim((count - 1) * abs(step) + 1, 0) for _, count, step in chosen])
    starts = [first for (first, _, _), span, size in zip(chosen, spans, shape, strict=True) if span != size]
    return starts, {"spans": spans, "steps": tuple([step for _, _, step in chosen]), "shape": tuple(result)}


def _plain_key(index: Any) -> tuple[Any, ...] | None:
    """An index of Python's own ints, slices of them, `None` and `...`, with each slice as a triple."""
    key: list[Any] = []
    for entry in index if type(index) is tuple else (index,):
        parts = (entry.start, entry.stop, entry.step) if type(entry) is slice else (entry,)
        if not _PLAIN.issuperset(map(type, parts)):
            return None
        key.append(parts if type(entry) is slice else entry)
    return tuple(key)


@functools.lru_cache(maxsize=1024)
def _plain_window(key: tuple[Any, ...], shape: tuple[int, ...]) -> tuple[list[int], dict[str, Any]]:
    """Working it out takes longer than a small kernel does."""
    return _window(_entries(tuple(slice(*entry) if type(entry) is tuple else entry for entry in key), shape), shape)


def _elements(entries: list[tuple[Any, int]], shape: tuple[int, ...], kind: type[Exception]) -> tuple[list[Any], Any]:
    """The operands and the pattern of the element kernels. A Tensor index out of range raises `kind`."""
    arrays: list[Any] = []
    pattern: list[Any] = []
    for entry, axis in entries:
        if isinstance(entry, slice):
            pattern.append(tuple(map(_bound, (entry.start, entry.stop, entry.step))))
        elif entry is None or entry is ...:
            pattern.append(entry)
        elif (
            _is_mask(entry)
            and isinstance(entry, Tensor)
            and entry.ndim
            and (rows := current().nonzero(entry)) is not None
        ):
            arrays += [rows[:, number] for number in range(entry.ndim)]
            pattern += [kernels.ARRAY] * entry.ndim
        elif _is_mask(entry):
            mask = (
                entry._host("indexing with a mask, whose result has no fixed shape,")
                if isinstance(entry, Tensor)
                else entry
            )
            arrays += [found.astype(np.int32) for found in mask.nonzero()] if mask.ndim else []
            pattern += [kernels.ARRAY] * mask.ndim or [bool(mask)]
        else:
            if isinstance(entry, Tensor):
                error = IndexError if type(entry) is _TracedInt else kind
                check_indices("indexing", f"axis {axis}", entry, -shape[axis], shape[axis], error)
            arrays.append(entry.astype(np.int32) if isinstance(entry, np.ndarray) else entry)
            pattern.append(kernels.ARRAY)
    return arrays, tuple(pattern)


def with_items(tensor: Tensor, index: Any, value: Any) -> Tensor:
    """What `tensor[index] = value` turns `tensor` into."""
    shape = tensor.shape
    entries = _entries(index, shape)
    if not isinstance(value, Tensor):
        small = isinstance(value, float) or (type(value) in (int, bool) and abs(value) < 2**31)
        value = value if small else Tensor(value, None if isinstance(value, jax.Array) else tensor.dtype)
    if _is_basic(entries):
        starts, settings = _window(entries, shape)
        return call(kernels.set_window, tensor, value, starts, **settings)
    if len(entries) == 2 and _is_mask(entries[0][0]) and getattr(value, "size", 1) == 1:
        return call(kernels.set_masked, tensor, value, entries[0][0])  # compiles, unlike a list of positions
    arrays, pattern = _elements(entries, shape, ValueError)
    return call(kernels.set_elements, tensor, value, arrays, pattern=pattern)


class IndexingMethods:
    """Indexing follows NumPy. Ints, slices, `None` and `...` give a view, except in graph code; others give a copy.

    A list that holds more than numbers stands for a tuple, so `x[[rows, columns]]` is `x[rows, columns]`.
    With a Tensor as a mask the shape depends on values, so that runs eagerly, except for `x[mask] = number`.
    """

    def __getitem__(self: Tensor, index: Any) -> Tensor:
        if index is ...:
            return plain_alias(self) if isinstance(self, Parameter) else self
        shape = self.shape
        if (key := _plain_key(index)) is not None:
            starts, settings = _plain_window(key, shape)
            return call_view(kernels.get_window, self, starts, **settings)
        entries = _entries(index, shape)
        if _is_basic(entries):
            starts, settings = _window(entries, shape)
            return call_view(kernels.get_window, self, starts, **settings)
        arrays, pattern = _elements(entries, shape, RuntimeError)
        result = call(kernels.get_elements, self, arrays, pattern=pattern)
        return selected(result, self, Step(kernels.get_elements, (arrays,), {"pattern": pattern}, result.shape))

    def __setitem__(self: Tensor, index: Any, value: Any) -> None:
        is_rebound = thread.in_graph and not isinstance(self, Parameter)  # other names then keep the old values
        result = with_items(self, index, value) if is_rebound else edited(self, with_items, self, index, value)
        store_items(self, result, sys._getframe(1))
