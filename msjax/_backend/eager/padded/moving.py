"""Rules that move elements, to places that are known only at run time."""

import functools
import itertools
import math
import operator
from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

from msjax._backend.eager.graph import Size
from msjax._backend.eager.padded.rules import Call, Dimension, Dimensions, are_fixed, positions, rule

Ints = tuple[int, ...]
_DROPS = lax.GatherScatterMode.FILL_OR_DROP


def resized(x: jax.Array, shape: Sequence[int]) -> jax.Array:
    """`x`, cut or padded with zeros at the end of each axis."""
    if x.shape == tuple(shape):
        return x
    return lax.pad(x, np.zeros((), x.dtype), [(0, new - old, 0) for new, old in zip(shape, x.shape, strict=True)])


def _with_room(x: jax.Array, axis: int, room: int) -> jax.Array:
    return resized(x, (*x.shape[:axis], room, *x.shape[axis + 1 :]))


def _taken(x: jax.Array, axis: int, places: jax.Array) -> jax.Array:
    return jnp.take(x, places, axis, mode="clip") if x.shape[axis] else _with_room(x, axis, len(places))


def _part(x: jax.Array, axis: int, start: Any, room: int, stride: int = 1) -> jax.Array:
    if isinstance(start, int):
        return _with_room(lax.slice_in_dim(x, min(start, x.shape[axis]), None, stride, axis), axis, room)
    return _taken(x, axis, start + stride * positions(room, 0, 1))


@rule("slice", applies=lambda _, *, strides, **__: are_fixed(strides or ()))
def _slice(call: Call, x: jax.Array, *, start_indices: Dimensions, strides: Ints | None, **_: Any) -> jax.Array:
    for axis, (start, size) in enumerate(zip(start_indices, call.out, strict=True)):
        x = _part(x, axis, call.size(start), call.room(size), strides[axis] if strides else 1)
    return x


@rule("split")
def _split(call: Call, x: jax.Array, *, sizes: Dimensions, axis: int) -> list[jax.Array]:
    starts = itertools.accumulate(map(call.size, sizes), initial=0)
    return [_part(x, axis, start, call.room(size)) for start, size in zip(starts, sizes, strict=False)]


def _clamped(call: Call, start: jax.Array, whole: Dimension, part: Dimension) -> Any:
    if whole == part:
        return 0
    start = start if start.dtype == np.int64 else start.astype(np.int32)
    return jnp.clip(start, 0, call.size(whole) - call.size(part)).astype(np.int32)


@rule("dynamic_slice")
def _dynamic_slice(call: Call, x: jax.Array, *starts: jax.Array, slice_sizes: Dimensions) -> jax.Array:
    for axis, (start, whole, part) in enumerate(zip(starts, call.inputs[0], slice_sizes, strict=True)):
        x = _part(x, axis, _clamped(call, start, whole, part), call.room(part))
    return x


def _placed(call: Call, x: jax.Array, update: jax.Array, shape: Dimensions, starts: Sequence[Any]) -> jax.Array:
    """`x` with `update` at `starts`. The cost is that of the update's buffer, if XLA may overwrite `x`."""
    update = resized(update, [min(sizes) for sizes in zip(update.shape, x.shape, strict=True)])
    corner = [jnp.minimum(start, room - part) for start, room, part in zip(starts, x.shape, update.shape, strict=True)]
    corner = [start.astype(np.int32) for start in corner]
    merged, masks = update, []
    for axis, size in enumerate(shape):
        if isinstance(size, Size) and size != call.out[axis]:  # its padding must not land on elements of `x`
            places = positions(update.shape[axis], axis, x.ndim) - (starts[axis] - corner[axis])
            merged = _taken(merged, axis, places.ravel())
            masks.append((places >= 0) & (places < call.size(size)))
    if masks:
        merged = jnp.where(functools.reduce(operator.and_, masks), merged, lax.dynamic_slice(x, corner, update.shape))
    return lax.dynamic_update_slice(x, merged, corner)


@rule("dynamic_update_slice")
def _dynamic_update_slice(call: Call, x: jax.Array, update: jax.Array, *starts: jax.Array) -> jax.Array:
    clamped = [_clamped(call, *each) for each in zip(starts, *call.inputs[:2], strict=True)]
    return _placed(call, x, update, call.inputs[1], clamped)


@rule("concatenate")
def _concatenate(call: Call, *arrays: jax.Array, dimension: int) -> jax.Array:
    if not isinstance(call.out[dimension], Size) and are_fixed([shape[dimension] for shape in call.inputs]):
        return call.bind(*arrays)
    joined, start = resized(arrays[0], call.buffer(call.out)), call.size(call.inputs[0][dimension])
    for array, shape in zip(arrays[1:], call.inputs[1:], strict=True):
        joined = _placed(call, joined, array, shape, [start if axis == dimension else 0 for axis in range(array.ndim)])
        start = start + call.size(shape[dimension])
    return joined


def spread(call: Call, x: jax.Array, axis: int, size: Any, low: Any, interior: int, room: int, value: Any) -> jax.Array:
    """`x` along `axis` with `value` in `low` places before it, in `interior` between its elements, and after it."""
    index, rest = jnp.divmod(positions(room, axis, x.ndim) - low, interior + 1)
    is_element = (index >= 0) & (index < size) & (rest == 0)
    if isinstance(low, int):
        config = [(low, room - low, interior) if each == axis else (0, 0, 0) for each in range(x.ndim)]
        moved = _with_room(lax.pad(x, np.zeros((), x.dtype), config), axis, room)
    else:
        moved = _taken(x, axis, index.ravel())
    return jnp.where(is_element, moved, jnp.asarray(value, x.dtype))


@rule("pad", applies=lambda _, *, padding_config: are_fixed([interior for _, _, interior in padding_config]))
def _pad(call: Call, x: jax.Array, value: jax.Array, *, padding_config: tuple[Any, ...]) -> jax.Array:
    for axis, (low, high, interior) in enumerate(padding_config):
        if (low, high, interior) != (0, 0, 0):
            size, room = call.size(call.inputs[0][axis]), call.room(call.out[axis])
            x = spread(call, x, axis, size, call.size(low), interior, room, value)
    return x


@rule("rev")
def _reverse(call: Call, x: jax.Array, *, dimensions: Ints) -> jax.Array:
    for axis in dimensions:
        x = _taken(x, axis, call.size(call.out[axis]) - 1 - positions(x.shape[axis], 0, 1))
    return x


@rule("tile", applies=lambda _, *, reps: are_fixed(reps))
def _tile(call: Call, x: jax.Array, *, reps: Ints) -> jax.Array:
    for axis, count in enumerate(reps):
        if count != 1:
            x = _taken(x, axis, positions(call.room(call.out[axis]), 0, 1) % call.size(call.inputs[0][axis]))
    return x


def _segments(shape: Dimensions) -> list[Any]:
    """The formulas, and the product of the numbers between each two."""
    runs = itertools.groupby([1, *itertools.chain.from_iterable((size, 1) for size in shape)], type)
    return [math.prod(run) if kind is int else next(run) for kind, run in runs]  # type: ignore[arg-type]


def flat_places(call: Call, shape: Dimensions) -> jax.Array:
    """For each element of a buffer, its place in the flattened array."""
    places = jnp.zeros((), np.int32)
    for axis, size in enumerate(shape):
        places = places * call.size(size) + positions(call.room(size), axis, len(shape))
    return places


@rule("reshape")
def _reshape(call: Call, x: jax.Array, *, dimensions: Ints | None, **_: Any) -> jax.Array:
    old, new = call.inputs[0], call.out
    if dimensions is not None:
        x, old = x.transpose(dimensions), tuple(old[axis] for axis in dimensions)
    if _segments(old) == _segments(new):
        return x.reshape(call.buffer(new))
    shortest = min(len(old), len(new)) - 1
    first = next((axis for axis in range(shortest) if old[axis] != new[axis]), shortest)
    last = next((count for count in range(shortest - first) if old[~count] != new[~count]), shortest - first)
    places = flat_places(call, new[first : len(new) - last]).ravel()
    source, stride = jnp.zeros_like(places), 1
    for size in reversed(old[first : len(old) - last]):
        places, index = jnp.divmod(places, call.size(size))
        source, stride = source + index * stride, stride * call.room(size)
    return _taken(lax.collapse(x, first, len(old) - last), first, source).reshape(call.buffer(new))


def _within(call: Call, indices: jax.Array, lasts: Sequence[Any], mode: Any) -> jax.Array:
    """`indices`, with those past their last valid start clipped, or out of the buffer's range too."""
    indices = indices if indices.dtype == np.int64 else indices.astype(np.int32)
    if not lasts:
        return indices
    limits = jnp.stack([jnp.asarray(last, indices.dtype) for last in lasts])
    return jnp.where(indices > limits, -1, indices) if mode == _DROPS else jnp.clip(indices, 0, limits)


def _can_gather(shapes: Sequence[Dimensions], *, dimension_numbers: Any, slice_sizes: Dimensions, **_: Any) -> bool:
    return are_fixed([slice_sizes[axis] for axis in dimension_numbers.start_index_map])


@rule("gather", applies=_can_gather)
def _gather(
    call: Call,
    x: jax.Array,
    indices: jax.Array,
    *,
    dimension_numbers: Any,
    slice_sizes: Dimensions,
    mode: Any,
    **_: Any,
) -> jax.Array:
    lasts = [call.size(call.inputs[0][axis]) - slice_sizes[axis] for axis in dimension_numbers.start_index_map]
    x = resized(x, list(map(max, x.shape, call.buffer(slice_sizes))))
    return call.bind(x, _within(call, indices, lasts, mode), unique_indices=False, indices_are_sorted=False)


def _spans(shapes: Sequence[Dimensions], numbers: Any) -> list[Dimension]:
    """The size of a scatter's window along each axis of its operand."""
    single = {*numbers.inserted_window_dims, *numbers.operand_batching_dims}
    spans = (shapes[2][axis] for axis in numbers.update_window_dims)
    return [1 if axis in single else next(spans) for axis in range(len(shapes[0]))]


def _can_scatter(shapes: Sequence[Dimensions], *, dimension_numbers: Any, **_: Any) -> bool:
    indexed, spans = dimension_numbers.scatter_dims_to_operand_dims, enumerate(_spans(shapes, dimension_numbers))
    is_whole = (span == shapes[0][axis] and axis not in indexed for axis, span in spans if isinstance(span, Size))
    return bool(indexed) and all(is_whole)


@rule("scatter", *(f"scatter-{name}" for name in ("add", "sub", "mul", "max", "min")), applies=_can_scatter)
def _scatter(
    call: Call, x: jax.Array, indices: jax.Array, updates: jax.Array, *, dimension_numbers: Any, mode: Any, **_: Any
) -> jax.Array:
    spans, indexed = _spans(call.inputs, dimension_numbers), dimension_numbers.scatter_dims_to_operand_dims
    indices = _within(call, indices, [call.size(call.out[axis]) - spans[axis] for axis in indexed], mode)
    indices = call.filled(indices, call.inputs[1], range(indices.ndim), -1)
    return call.bind(x, indices, updates, mode=_DROPS, unique_indices=False, indices_are_sorted=False)
