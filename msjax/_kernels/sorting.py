"""Sorting, searching and sets. Sorts are stable, and NaN is greater than every number."""

from typing import Literal

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

from msjax._kernels.reduction import Pair, along, pick
from msjax._kernels.spec import Promote, exact, kernel, require_integers, require_rank

Order = Literal["sorted", "first seen", "consecutive"]


def sort(x: jax.Array, *, axis: int, descending: bool, dtype: np.dtype) -> Pair:
    lines, dimension = along(x, axis)
    order = jnp.argsort(lax.stop_gradient(lines), dimension, descending=descending)
    values = jnp.take_along_axis(lines, order, dimension, mode="promise_in_bounds")
    return values.reshape(x.shape), order.astype(dtype).reshape(x.shape)


def topk(x: jax.Array, *, k: int, axis: int, largest: bool, dtype: np.dtype, is_sorted: bool = True) -> Pair:
    lines, dimension = along(x, axis)
    if not is_sorted and x.ndim and exact(k) == exact(x.shape[dimension]):  # any order will do, so there is no work
        return x, lax.broadcasted_iota(dtype, x.shape, dimension)
    if k > lines.shape[dimension]:
        raise ValueError(f"'k' must be at most {lines.shape[dimension]}, but got {k}")
    lines = jnp.moveaxis(lines, dimension, -1)
    keys = lax.stop_gradient(lines)
    if jnp.issubdtype(x.dtype, jnp.floating):
        keys = jnp.where(jnp.isnan(keys), jnp.nan, keys)  # `top_k` orders NaNs by their sign bit
        keys = keys if largest else -keys
    elif not largest:
        keys = ~keys  # unlike negation, this reverses the order of all integers
    index = lax.top_k(keys, k)[1]
    values = jnp.take_along_axis(lines, index, -1, mode="promise_in_bounds")
    values, index = (jnp.moveaxis(part, -1, dimension) for part in (values, index.astype(dtype)))
    return (values, index) if x.ndim else (values.squeeze(), index.squeeze())


@kernel(wide=True)
def kthvalue(x: jax.Array, *, k: int, axis: int, keepdims: bool) -> Pair:
    def find(lines: jax.Array, axis: int) -> jax.Array:
        if k > lines.shape[axis]:
            raise ValueError(f"'k' must be at most {lines.shape[axis]}, but got {k}")
        return lax.index_in_dim(jnp.argsort(lines, axis), k - 1, axis, keepdims=False)

    return pick(x, find, axis, keepdims)


def in_top_k(scores: jax.Array, labels: jax.Array, *, k: int) -> jax.Array:
    """Ties count as hits. A label out of range, or a row that is not finite, is a miss."""
    require_rank(scores, 2, "x1")
    require_integers(labels, "x2")
    if labels.shape != scores.shape[:1]:
        raise ValueError("'x2' must hold one label for each row of 'x1'")
    better = scores > jnp.take_along_axis(scores, labels[:, None], 1, mode="clip")
    return (better.sum(1) < k) & (labels >= 0) & (labels < scores.shape[1]) & jnp.isfinite(scores).all(1)


@kernel(Promote.COMMON, keep=["sorter"])
def searchsorted(
    sequence: jax.Array, values: jax.Array, sorter: jax.Array | None = None, *, right: bool, dtype: np.dtype
) -> jax.Array:
    """A sequence with batch dimensions needs values with the same ones."""
    if not sequence.ndim or (sequence.ndim > 1 and sequence.shape[:-1] != values.shape[:-1]):
        raise ValueError("the sorted sequence must be a vector, or match the values in all but the last dimension")
    if sorter is not None:
        if sorter.shape != sequence.shape:
            raise ValueError("'sorter' must have the sorted sequence's shape")
        sequence = jnp.take_along_axis(sequence, sorter, -1)

    def search(line: jax.Array, wanted: jax.Array) -> jax.Array:
        if line.ndim > 1:
            return jax.vmap(search)(line, wanted)
        return jnp.searchsorted(line, wanted, "right" if right else "left")

    return search(sequence, values).astype(dtype)


@kernel(Promote.COMMON)
def digitize(x: jax.Array, bins: jax.Array, *, right: bool) -> jax.Array:
    return jnp.digitize(x, bins, right).astype(np.int32)


@kernel(Promote.COMMON)
def isin(x: jax.Array, members: jax.Array, *, invert: bool) -> jax.Array:
    return jnp.isin(x, members, invert=invert)


def unique(x: jax.Array, *, axis: int | None, order: Order, dtype: np.dtype) -> tuple[jax.Array, ...]:
    """The distinct slices, where each first occurs, how often, and which of them each slice of `x` is.

    The first three are padded to the length of the axis, with counts of 0. NaNs are all distinct.
    """
    lines, dimension = along(x, axis)
    size = lines.shape[dimension]
    rows = lax.stop_gradient(jnp.moveaxis(lines, dimension, 0)).reshape(size, lines.size // max(size, 1))
    positions = jnp.arange(size, dtype=np.int32)
    ranking = positions if order == "consecutive" or not rows.size else jnp.lexsort(rows.T[::-1]).astype(np.int32)
    rows = rows[ranking]
    starts = (rows != jnp.roll(rows, 1, 0)).any(1) | (positions == 0)
    inverse = jnp.zeros_like(positions).at[ranking].set(jnp.cumsum(starts, dtype=np.int32) - 1)
    first = jnp.full_like(positions, size).at[inverse].min(positions)
    if order == "first seen":
        arrival = jnp.argsort(first)
        first, inverse = first[arrival], jnp.zeros_like(positions).at[arrival].set(positions)[inverse]
    counts = jnp.zeros(size, dtype).at[inverse].add(1)
    values = jnp.take(lines, first, dimension, mode="clip")
    return values, first.astype(dtype), counts, inverse.astype(dtype).reshape(x.shape if axis is None else size)


@kernel(Promote.SAME)
def unique_with_pad(x: jax.Array, padding: jax.Array, *, dtype: np.dtype) -> Pair:
    require_rank(x, 1, "x")
    values, _, counts, inverse = unique(x, axis=None, order="first seen", dtype=dtype)
    return jnp.where(counts > 0, values, padding), inverse


def unpad(values: jax.Array, first: jax.Array, counts: jax.Array, *, size: int, axis: int) -> tuple[jax.Array, ...]:
    """The first three results of `unique` without their padding."""
    return lax.slice_in_dim(values, 0, size, axis=axis), first[:size], counts[:size]
