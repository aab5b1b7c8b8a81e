"""Reading and writing at places that are operands."""

import functools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from jax import lax

from msjax._backend.eager.host.rules import Array, Call, Function, Memory, rule

Ints = tuple[int, ...]
_DROPS = lax.GatherScatterMode.FILL_OR_DROP


def _window(shape: Ints, sizes: Ints) -> Function:
    """From the starts to the index of a window, which is moved to lie within `shape`."""
    limits = [(size, whole - size) for whole, size in zip(shape, sizes, strict=True)]

    def index(starts: Sequence[Any]) -> tuple[slice, ...]:
        return tuple(
            [
                slice(first := min(max(int(start), 0), last), first + size) if last else slice(None)
                for start, (size, last) in zip(starts, limits, strict=True)
            ]
        )

    return index


@rule("dynamic_slice", memory=Memory.SHARED, cost=0, computes=False)
def _dynamic_slice(call: Call, *, slice_sizes: Ints) -> Function:
    index = _window(call.inputs[0].shape, slice_sizes)
    return lambda x, *starts: x[index(starts)]


def _update_cost(call: Call) -> float:
    """Copying the operand is left out, here and for scatters. It is mostly not needed, and XLA is no quicker at it."""
    return 0.1 * math.prod(call.inputs[1].shape)


@rule("dynamic_update_slice", memory=Memory.FIRST, cost=_update_cost, computes=False)
def _dynamic_update_slice(call: Call) -> Function:
    index = _window(call.out.shape, call.inputs[1].shape)

    def run(x: Array, update: Array, *starts: Array, out: Array | None = None) -> Array:
        out = np.array(x, order="C") if out is None else out
        out[index(starts)] = update
        return out

    return run


class _Windows:
    """The windows of an operand that a gather reads or a scatter writes, one for each row of the indices."""

    def __init__(self, shape: Ints, sizes: Ints, rows: Ints, indexed: Ints, batched: dict[int, int], mode: Any) -> None:
        self._shape, self._sizes, self._rows, self._batched = shape, sizes, rows, batched
        self._drops = mode == _DROPS
        self._lasts = [shape[axis] - sizes[axis] for axis in indexed]
        self.axes = (*indexed, *batched)
        """Those on which the windows start at different places."""

    def starts(self, indices: Array) -> tuple[list[Array], Array | None]:
        """The starts on each of `axes`, within range, and which rows are to be dropped, if any are."""
        starts, dropped = [], None
        for column, last in enumerate(self._lasts):
            start = indices[..., column].astype(np.intp)
            outside = start.view(np.uintp) > last
            if np.count_nonzero(outside):
                start = np.clip(start, 0, last)
                dropped = outside if dropped is None else dropped | outside
            starts.append(start)
        for axis in self._batched.values():
            starts.append(np.arange(self._rows[axis]).reshape(-1, *[1] * (len(self._rows) - axis - 1)))
        return starts, dropped if self._drops else None

    def positions(self, starts: list[Array]) -> Array:
        """Where the elements lie in the flat operand, with an axis for each of the rows' and one for the window."""
        strides = [math.prod(self._shape[axis + 1 :]) for axis in range(len(self._shape))]
        corners, offsets = np.zeros(self._rows, np.intp), np.zeros(1, np.intp)
        for start, axis in zip(starts, self.axes, strict=True):
            corners += start * strides[axis]
        for size, stride in zip(self._sizes, strides, strict=True):
            offsets = offsets if size == 1 else np.add.outer(offsets, np.arange(size) * stride).ravel()
        return corners[..., None] + offsets


def _rows_first(rank: int, window_axes: Ints) -> list[int]:
    return [*(axis for axis in range(rank) if axis not in window_axes), *window_axes]


def _gather_cost(call: Call, **_: Any) -> float:
    return 0.3 * math.prod(call.out.shape) + 5 * math.prod(call.inputs[1].shape)


@rule("gather", cost=_gather_cost, computes=False)
def _gather(call: Call, *, dimension_numbers: Any, slice_sizes: Ints, mode: Any, fill_value: Any) -> Function:
    numbers, shape, rows, out = dimension_numbers, call.inputs[0].shape, call.inputs[1].shape[:-1], call.out
    if not math.prod(out.shape) or not math.prod(shape):
        return lambda x, indices: np.full(out.shape, 0 if fill_value is None else fill_value, out.dtype)
    batched = dict(zip(numbers.operand_batching_dims, numbers.start_indices_batching_dims, strict=True))
    windows = _Windows(shape, slice_sizes, rows, numbers.start_index_map, batched, mode)
    order = _rows_first(len(out.shape), numbers.offset_dims)
    found_shape, back = [out.shape[axis] for axis in order], [order.index(axis) for axis in range(len(order))]
    others = [axis for axis in range(len(shape)) if axis not in windows.axes]
    cut: list[Any] = [slice(slice_sizes[axis]) for axis in others]
    picks_single_places = bool(numbers.start_index_map) and all(slice_sizes[axis] == 1 for axis in windows.axes)
    picks_rows = picks_single_places and windows.axes == (0,) and slice_sizes[1:] == shape[1:]

    def run(x: Array, indices: Array) -> Array:
        starts, dropped = windows.starts(indices)
        if picks_rows and x.flags.c_contiguous:
            found = x.take(starts[0], 0)
        elif picks_single_places and rows:
            found = x.transpose(*windows.axes, *others)[*starts, *cut]
        else:
            found = np.reshape(x, -1).take(windows.positions(starts))
        found = np.asarray(found).reshape(found_shape)
        if dropped is not None:
            found[dropped] = fill_value
        return found.transpose(back)

    return run


def _scatter_cost(call: Call, **_: Any) -> float:
    return 3 * math.prod(call.inputs[2].shape)


def _scatter(combine: np.ufunc | None, call: Call, *, dimension_numbers: Any, mode: Any) -> Function:
    numbers, (shape, _), (index_shape, _), (update_shape, _) = dimension_numbers, *call.inputs
    batched = dict(zip(numbers.operand_batching_dims, numbers.scatter_indices_batching_dims, strict=True))
    spans = iter(update_shape[axis] for axis in numbers.update_window_dims)
    single = {*numbers.inserted_window_dims, *batched}
    sizes = tuple(1 if axis in single else next(spans) for axis in range(len(shape)))
    windows = _Windows(shape, sizes, index_shape[:-1], numbers.scatter_dims_to_operand_dims, batched, mode)
    order = _rows_first(len(update_shape), numbers.update_window_dims)

    def run(x: Array, indices: Array, updates: Array, out: Array | None = None) -> Array:
        out = out if out is not None and out.flags.c_contiguous else np.array(x, order="C")
        if not (out.size and updates.size):
            return out
        starts, dropped = windows.starts(indices)
        positions = windows.positions(starts)
        updates = updates.transpose(order).reshape(positions.shape)
        if dropped is not None:
            positions, updates = positions[~dropped], updates[~dropped]
        if combine is None:
            out.reshape(-1)[positions.ravel()] = updates.ravel()
        else:
            combine.at(out.reshape(-1), positions.ravel(), updates.ravel())  # only on vectors is this quick
        return out

    return run


rule("scatter", memory=Memory.FIRST, cost=_scatter_cost, computes=False)(functools.partial(_scatter, None))
for _name, _combine in {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "max": np.maximum,
    "min": np.minimum,
}.items():
    rule(f"scatter-{_name}", memory=Memory.FIRST, cost=_scatter_cost)(functools.partial(_scatter, _combine))
