"""Combining updates with the elements that indices select. An update whose index is out of range is dropped.

`how` is "set", "add", "subtract", "multiply", "divide", "max" or "min".
"""

import functools
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

from msjax._kernels.gather import as_int32, check_element_indices, coordinates
from msjax._kernels.spec import accumulator_dtype, kernel

Index = tuple[jax.Array, ...]


def _apply(x: jax.Array, index: Index, updates: jax.Array, how: str, axis: int) -> jax.Array:
    place = x.at[(slice(None),) * axis + index]
    return getattr(place, how)(updates, mode="drop", wrap_negative_indices=False)


@functools.partial(jax.custom_jvp, nondiff_argnums=(2, 3))
def _products(index: Index, factors: jax.Array, shape: tuple[int, ...], axis: int) -> jax.Array:
    """The product of the factors that land on each element. JAX cannot differentiate that where indices repeat."""
    return _apply(jnp.ones(shape, factors.dtype), index, factors, "multiply", axis)


@_products.defjvp
def _products_jvp(shape: tuple[int, ...], axis: int, primals: Any, tangents: Any) -> tuple[jax.Array, jax.Array]:
    (index, factors), (_, slopes) = primals, tangents

    def total(terms: jax.Array) -> jax.Array:
        return _apply(jnp.zeros(shape, terms.dtype), index, terms, "add", axis)

    is_zero = factors == 0
    nonzero, zeros = jnp.where(is_zero, 1, factors), total(is_zero.astype(np.int32))
    relative = jnp.where(zeros == 0, total(slopes / nonzero), total(slopes * is_zero) * (zeros == 1))
    return _products(index, factors, shape, axis), _products(index, nonzero, shape, axis) * relative


def _combine(x: jax.Array, index: Index, updates: jax.Array, how: str, axis: int = 0) -> jax.Array:
    """`index` selects along the axes from `axis` on. A 0-d `updates` goes to every selected element."""
    shape = x.shape[:axis] + jnp.broadcast_shapes(*(i.shape for i in index)) + x.shape[axis + len(index) :]
    if updates.ndim and updates.shape != shape:
        raise ValueError(f"the updates must have the shape {shape}, but have {updates.shape}")
    if updates.ndim and jnp.issubdtype(updates.dtype, jnp.inexact) and not jnp.issubdtype(x.dtype, jnp.inexact):
        raise TypeError(f"updates of dtype {updates.dtype} do not fit into {x.dtype}")
    updates = jnp.broadcast_to(updates.astype(x.dtype), shape)
    if how in ("multiply", "divide"):
        products = _products(index, updates, x.shape, axis)
        return x * products if how == "multiply" else lax.div(x, products)
    return _apply(x, index, updates, how, axis)


def _from_front(indices: jax.Array, size: int) -> jax.Array:
    indices = as_int32(indices)
    return jnp.where(indices < 0, indices + size, indices)


@kernel(edits=True)
def scatter_slices(x: jax.Array, indices: jax.Array, updates: jax.Array, *, how: str, axis: int) -> jax.Array:
    return _combine(x, (_from_front(indices, x.shape[axis]),), updates, how, axis)


@kernel(edits=True)
def scatter_nd(x: jax.Array, indices: jax.Array, updates: jax.Array, *, how: str) -> jax.Array:
    return _combine(x, coordinates(x, indices), updates, how)


@kernel(edits=True)
def scatter_elements(x: jax.Array, indices: jax.Array, updates: jax.Array, *, how: str, axis: int) -> jax.Array:
    target, indices = jnp.atleast_1d(x, indices)
    check_element_indices(target, indices, axis)
    if updates.ndim == indices.ndim:
        updates = updates[tuple(map(slice, indices.shape))]
    index = list(jnp.ix_(*(jnp.arange(size, dtype=np.int32) for size in indices.shape)))
    index[axis] = _from_front(indices, target.shape[axis])
    return _combine(target, tuple(index), updates, how).reshape(x.shape)


@kernel(edits=True)
def index_put(x: jax.Array, indices: list[jax.Array], updates: jax.Array, *, how: str) -> jax.Array:
    index = tuple(_from_front(chosen, size) for chosen, size in zip(indices, x.shape, strict=False))
    shape = jnp.broadcast_shapes(*(chosen.shape for chosen in index)) + x.shape[len(index) :]
    return _combine(x, index, jnp.broadcast_to(updates, shape), how)


def segment(x: jax.Array, ids: jax.Array, *, how: str, count: int, zero_if_empty: bool = False) -> jax.Array:
    """`how` may also be "mean"."""
    ids = as_int32(ids, "segment_ids")
    if x.shape[: ids.ndim] != ids.shape:
        raise ValueError(f"the shape of 'segment_ids' must begin the input's, but they are {ids.shape} and {x.shape}")
    shape = (count, *x.shape[ids.ndim :])
    sizes = _combine(jnp.zeros(count, np.int32), (ids,), jnp.int32(1), "add").reshape(count, *[1] * (len(shape) - 1))
    is_float = jnp.issubdtype(x.dtype, jnp.floating)
    if how in ("max", "min"):
        limits: Any = jnp.finfo(x.dtype) if is_float else jnp.iinfo(x.dtype)
        result = _combine(jnp.full(shape, limits.min if how == "max" else limits.max, x.dtype), (ids,), x, how)
        return jnp.where(sizes == 0, 0, result) if zero_if_empty else result
    start = jnp.full(shape, int(how == "multiply"), accumulator_dtype(x) if is_float else x.dtype)
    result = _combine(start, (ids,), x, "add" if how == "mean" else how)
    if how == "mean":
        result = lax.div(result, jnp.broadcast_to(sizes.clip(1).astype(result.dtype), shape))
    return result.astype(x.dtype)
