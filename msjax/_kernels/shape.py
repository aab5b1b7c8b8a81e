"""Rearranging and converting elements."""

import itertools
import math
from collections.abc import Sequence

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

from msjax._kernels.spec import Axes, Promote, kernel, normalize_axes, normalize_axis, require_integers


def cast(x: jax.Array, *, dtype: np.dtype) -> jax.Array:
    discards_imaginary = jnp.iscomplexobj(x) and dtype.kind not in "cb"
    x = x.real if discards_imaginary else x
    if jnp.issubdtype(x.dtype, jnp.floating) and dtype.kind in "iu" and dtype.itemsize < 4:
        x = x.astype(np.int32)  # so that -1.0 wraps around to 255, as in MindSpore and NumPy. XLA would clip it.
    return x.astype(dtype)


def conjugate(x: jax.Array) -> jax.Array:
    return jnp.conj(x)


def stop_gradient(x: jax.Array) -> jax.Array:
    return lax.stop_gradient(x)


def reshape(x: jax.Array, *, shape: tuple[int, ...]) -> jax.Array:
    known = math.prod(size for size in shape if size != -1)
    fits = known > 0 and x.size % known == 0 if -1 in shape else known == x.size
    if not fits or shape.count(-1) > 1 or any(size < -1 for size in shape):
        raise ValueError(f"the {x.size} elements of shape {x.shape} cannot take the shape {shape}")
    return x.reshape(shape)


def flatten(x: jax.Array, *, start: int, end: int) -> jax.Array:
    first, last = normalize_axis(start, x.ndim, "start_dim"), normalize_axis(end, x.ndim, "end_dim")
    if first > last:
        raise ValueError(f"'start_dim' must not come after 'end_dim', but got {start} and {end}")
    return x.reshape(*x.shape[:first], math.prod(x.shape[first : last + 1]), *x.shape[last + 1 :])


def transpose(x: jax.Array, *, axes: tuple[int, ...]) -> jax.Array:
    if len(axes) != x.ndim:
        raise ValueError(f"'dims' must name each of the {x.ndim} axes, but got {axes}")
    return jnp.transpose(x, normalize_axes(axes, x.ndim, "dims"))


def swapaxes(x: jax.Array, *, first: int, second: int) -> jax.Array:
    axes = normalize_axis(first, x.ndim), normalize_axis(second, x.ndim)
    return jnp.swapaxes(x, *axes) if x.ndim else x


def expand_dims(x: jax.Array, *, axis: int) -> jax.Array:
    return jnp.expand_dims(x, normalize_axis(axis, x.ndim + 1))


def squeeze(x: jax.Array, *, axis: Axes) -> jax.Array:
    return jnp.squeeze(x, [i for i in normalize_axes(axis, x.ndim) if x.shape[i] == 1])


def broadcast_to(x: jax.Array, *, shape: tuple[int, ...]) -> jax.Array:
    added = len(shape) - x.ndim
    if added < 0 or -1 in shape[:added]:
        raise ValueError(f"the shape {x.shape} cannot be broadcast to {shape}")
    return jnp.broadcast_to(x, [x.shape[i - added] if size == -1 else size for i, size in enumerate(shape)])


@kernel(Promote.SAME, joins=True)
def cat(arrays: list[jax.Array], *, axis: int) -> jax.Array:
    if not arrays:
        raise ValueError("'tensors' must not be empty")
    return jnp.concatenate(arrays, normalize_axis(axis, arrays[0].ndim))


@kernel(Promote.SAME)
def stack(arrays: list[jax.Array], *, axis: int) -> jax.Array:
    if not arrays:
        raise ValueError("'tensors' must not be empty")
    return jnp.stack(arrays, normalize_axis(axis, arrays[0].ndim + 1))


def split(x: jax.Array, *, sizes: tuple[int, ...], axis: int) -> Sequence[jax.Array]:
    return lax.split(x, sizes, axis)


def unstack(x: jax.Array, *, axis: int) -> tuple[jax.Array, ...]:
    return jnp.unstack(x, axis=axis) if x.shape[axis] else ()


def moveaxis(x: jax.Array, *, source: tuple[int, ...], destination: tuple[int, ...]) -> jax.Array:
    return jnp.moveaxis(x, source, destination)


def flip(x: jax.Array, *, axes: tuple[int, ...]) -> jax.Array:
    return jnp.flip(x, normalize_axes(axes, x.ndim, "dims")) if axes else x


def rot90(x: jax.Array, *, turns: int, axes: tuple[int, int]) -> jax.Array:
    return jnp.rot90(x, turns, axes)


def roll(x: jax.Array, shifts: list[jax.Array], *, axes: tuple[int, ...] | None) -> jax.Array:
    if len(shifts) != (1 if axes is None else len(axes)):
        raise ValueError(f"'shifts' must have one value for each of the axes {axes}, but has {len(shifts)}")
    if axes is None:
        return jnp.roll(x, shifts[0])
    for shift, axis in zip(shifts, axes, strict=True):
        x = jnp.roll(x, shift, normalize_axis(axis, x.ndim, "dims"))
    return x


def reverse_sequence(x: jax.Array, lengths: jax.Array, *, axis: int, batch_axis: int) -> jax.Array:
    require_integers(lengths, "seq_lengths")
    if axis == batch_axis or lengths.shape != (x.shape[batch_axis],):
        raise ValueError(f"'seq_lengths' must have a length for each index of 'batch_dim', which is not axis {axis}")
    along, across = ([size if i == kept else 1 for i, size in enumerate(x.shape)] for kept in (axis, batch_axis))
    steps, ends = lax.broadcasted_iota(np.int32, along, axis), lengths.astype(np.int32).reshape(across)
    return jnp.take_along_axis(x, jnp.where(steps < ends, ends - 1 - steps, steps), axis, mode="fill")


def tile(x: jax.Array, *, counts: tuple[int, ...]) -> jax.Array:
    return jnp.tile(x, counts)


def repeat(x: jax.Array, *, count: int, axis: int) -> jax.Array:
    return jnp.repeat(x, count, axis)


def repeat_each(x: jax.Array, counts: jax.Array, *, axis: int, total: int) -> jax.Array:
    return jnp.repeat(x, counts, axis, total_repeat_length=total)


def resize(x: jax.Array, *, shape: tuple[int, ...]) -> jax.Array:
    size = math.prod(shape)
    return jnp.pad(x.ravel()[:size], (0, max(size - x.size, 0))).reshape(shape)


def reinterpret(x: jax.Array, *, dtype: np.dtype) -> jax.Array:
    return x.view(dtype)


def space_to_batch(x: jax.Array, *, block: tuple[int, ...], paddings: tuple[tuple[int, int], ...]) -> jax.Array:
    kept = _axes_before_blocks(x, block)
    x = jnp.pad(x, ((0, 0),) * kept + paddings)
    if any(size % side for size, side in zip(x.shape[kept:], block, strict=True)):
        raise ValueError(f"the padded sizes {x.shape[kept:]} must be divisible by the block {block}")
    counts = [size // side for size, side in zip(x.shape[kept:], block, strict=True)]
    cut = x.reshape(*x.shape[:kept], *itertools.chain(*zip(counts, block, strict=True)))
    offsets_first = jnp.moveaxis(cut, range(kept + 1, cut.ndim, 2), range(len(block)))
    return offsets_first.reshape(x.shape[0] * math.prod(block), *x.shape[1:kept], *counts)


def batch_to_space(x: jax.Array, *, block: tuple[int, ...], crops: tuple[tuple[int, int], ...]) -> jax.Array:
    kept = _axes_before_blocks(x, block)
    batch, rest = divmod(x.shape[0], math.prod(block))
    if rest:
        raise ValueError(f"the batch size {x.shape[0]} must be divisible by the size of the block {block}")
    sizes = [count * side for count, side in zip(x.shape[kept:], block, strict=True)]
    if any(sum(crop) > size for crop, size in zip(crops, sizes, strict=True)):
        raise ValueError(f"'crops' must not exceed the sizes {sizes}, but got {crops}")
    cut = x.reshape(*block, batch, *x.shape[1:])
    whole = jnp.moveaxis(cut, range(len(block)), range(kept + 1, cut.ndim, 2)).reshape(batch, *x.shape[1:kept], *sizes)
    return whole[(..., *(slice(low, size - high) for (low, high), size in zip(crops, sizes, strict=True)))]


def _axes_before_blocks(x: jax.Array, block: tuple[int, ...]) -> int:
    if x.ndim <= len(block):
        raise ValueError(f"the input needs a batch axis before the {len(block)} axes of the block")
    return x.ndim - len(block)
