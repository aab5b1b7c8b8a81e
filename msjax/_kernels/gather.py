"""Picking elements by index or by mask. An index out of range gives NaN, or the extreme value of an integer dtype."""

import functools
import math

import jax
import jax.numpy as jnp
import numpy as np

from msjax._kernels.spec import Promote, kernel, require_integers


def as_int32(indices: jax.Array, name: str = "indices") -> jax.Array:
    """`indices` as Int32, with those that are out of range still so.

    JAX adds an axis's size to a negative index in the index's own dtype, and cuts a 64-bit index to 32 bits.
    """
    require_integers(indices, name)
    limits = jnp.iinfo(indices.dtype)
    if limits.max >= 2**31:
        indices = jnp.clip(indices, max(limits.min, -(2**31)), 2**31 - 1)
    return indices.astype(np.int32)


def gather(x: jax.Array, indices: jax.Array, *, axis: int, batch_dims: int = 0) -> jax.Array:
    indices = as_int32(indices)
    if not 0 <= batch_dims <= axis or x.shape[:batch_dims] != indices.shape[:batch_dims]:
        raise ValueError(f"'batch_dims' must count shared leading axes before axis {axis}, but got {batch_dims}")
    if batch_dims:
        return jax.vmap(functools.partial(gather, axis=axis - 1, batch_dims=batch_dims - 1))(x, indices)
    return jnp.take(x, indices, axis, mode="fill")


def take(x: jax.Array, indices: jax.Array, *, axis: int, mode: str) -> jax.Array:
    return gather(x, into_range(indices, -x.shape[axis], x.shape[axis], mode), axis=axis)


def into_range(indices: jax.Array, low: int, size: int, mode: str) -> jax.Array:
    """`indices` after the mode "wrap" or "clip". Another mode leaves them alone."""
    indices = indices if indices.dtype == np.int64 else as_int32(indices)  # wrapping needs all 64 bits
    return indices % size if mode == "wrap" else indices.clip(low, size - 1) if mode == "clip" else indices


def check_element_indices(x: jax.Array, indices: jax.Array, axis: int) -> None:
    if indices.ndim != x.ndim or any(indices.shape[i] > x.shape[i] for i in range(x.ndim) if i != axis):
        raise ValueError(f"'index' must have the input's rank, and except on axis {axis} no larger sizes")


def gather_elements(x: jax.Array, indices: jax.Array, *, axis: int) -> jax.Array:
    x, shaped = jnp.atleast_1d(x, as_int32(indices, "index"))
    check_element_indices(x, shaped, axis)
    reached = x[tuple(slice(None if i == axis else size) for i, size in enumerate(shaped.shape))]
    return jnp.take_along_axis(reached, shaped, axis, mode="fill").reshape(indices.shape)


def coordinates(x: jax.Array, indices: jax.Array) -> tuple[jax.Array, ...]:
    """One index array for each leading axis of `x`, from the last axis of `indices`."""
    if not indices.ndim or not 0 < indices.shape[-1] <= x.ndim:
        raise ValueError(f"the last size of 'indices' must be in [1, {x.ndim}], but its shape is {indices.shape}")
    return jnp.unstack(as_int32(indices), axis=-1)


def gather_nd(x: jax.Array, indices: jax.Array) -> jax.Array:
    return x.at[coordinates(x, indices)].get(mode="fill", wrap_negative_indices=False)


@kernel(Promote.COMMON, keep=["indices"])
def choose(indices: jax.Array, choices: list[jax.Array], *, mode: str) -> jax.Array:
    indices, *options = jnp.broadcast_arrays(into_range(indices, 0, len(choices), mode), *choices)
    return jnp.take_along_axis(jnp.stack(options), indices[None], 0, mode="fill")[0]


@kernel(Promote.COMMON, keep=["conditions", "default"])
def first_true(conditions: list[jax.Array], choices: list[jax.Array], default: jax.Array) -> jax.Array:
    return jnp.select([condition.astype(bool) for condition in conditions], choices, default.astype(choices[0].dtype))


def _require_mask(mask: jax.Array) -> None:
    if mask.dtype != bool:
        raise TypeError(f"'mask' must hold bools, but has dtype {mask.dtype}")


def masked_fill(x: jax.Array, mask: jax.Array, value: jax.Array) -> jax.Array:
    _require_mask(mask)
    return jnp.where(mask, value.astype(x.dtype), x)


@kernel(Promote.SAME, keep=["mask"])
def masked_scatter(x: jax.Array, mask: jax.Array, source: jax.Array) -> jax.Array:
    _require_mask(mask)
    mask = jnp.broadcast_to(mask, x.shape)
    ranks = jnp.cumsum(mask.ravel(), dtype=np.int32).reshape(x.shape) - 1
    return jnp.where(mask, jnp.take(source, ranks, mode="fill"), x) if source.size else x


def _strides(shape: tuple[int, ...], order: str) -> list[int]:
    return [math.prod(shape[axis + 1 :] if order == "C" else shape[:axis]) for axis in range(len(shape))]


def unravel_index(indices: jax.Array, *, shape: tuple[int, ...], order: str) -> jax.Array:
    indices = into_range(indices, -math.prod(shape), math.prod(shape), "clip")
    return jnp.stack([indices // stride % size for stride, size in zip(_strides(shape, order), shape, strict=True)])


def ravel_multi_index(indices: list[jax.Array], *, shape: tuple[int, ...], mode: str, order: str) -> jax.Array:
    if len(indices) != len(shape):
        raise ValueError(f"'multi_index' must have one entry for each of the sizes {shape}, but has {len(indices)}")
    axes = zip(indices, shape, _strides(shape, order), strict=True)
    return functools.reduce(jnp.add, [into_range(index, 0, size, mode) * stride for index, size, stride in axes])


@kernel(wide=True)
def argwhere(x: jax.Array, *, count: int) -> jax.Array:
    """The coordinates of the nonzero elements, of which there must be `count`."""
    return jnp.argwhere(x, size=count).astype(np.int64)
