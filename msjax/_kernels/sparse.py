"""Sparse matrices as their parts. Duplicate entries add up, and entries need not be sorted.

Indices that were not checked, because they were traced, never reach a neighbouring element.
"""

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

from msjax._kernels.spec import Promote, kernel

Shape = tuple[int, ...]


def _columns(indices: jax.Array) -> tuple[jax.Array, ...]:
    return tuple(indices.T)


def rows_of(indptr: jax.Array, *, count: int) -> jax.Array:
    """The row of each of `count` entries."""
    return jnp.cumsum(jnp.zeros(count, indptr.dtype).at[indptr[1:]].add(1, mode="drop"), dtype=indptr.dtype)


def pointers_of(rows: jax.Array, *, height: int) -> jax.Array:
    counts = jnp.zeros(height + 1, rows.dtype).at[rows + 1].add(1, mode="drop")
    return jnp.cumsum(counts, dtype=rows.dtype)


def coordinates(indptr: jax.Array, indices: jax.Array) -> jax.Array:
    return jnp.stack([rows_of(indptr, count=indices.shape[0]).astype(indices.dtype), indices], axis=1)


def in_row_major_order(indices: jax.Array, values: jax.Array) -> tuple[jax.Array, jax.Array]:
    order = jnp.lexsort(_columns(indices)[::-1])
    return indices[order], values[order]


def to_dense(indices: jax.Array, values: jax.Array, *, shape: Shape) -> jax.Array:
    place = jnp.zeros(shape, values.dtype).at[_columns(indices)]
    return (place.max if values.dtype == bool else place.add)(values, mode="drop", wrap_negative_indices=False)


def at_entries(dense: jax.Array, indices: jax.Array, *, shape: Shape) -> jax.Array:
    """What `dense`, broadcast to `shape` without being copied, has at each entry."""
    sizes = (1,) * (len(shape) - dense.ndim) + dense.shape
    if len(sizes) != len(shape) or any(size not in (1, full) for size, full in zip(sizes, shape, strict=True)):
        raise ValueError(f"a dense Tensor of shape {dense.shape} does not broadcast to the sparse shape {shape}")
    index = tuple(c if n == full else c * 0 for c, n, full in zip(_columns(indices), sizes, shape, strict=False))
    found = dense.reshape(sizes).at[index].get(mode="fill", wrap_negative_indices=False)
    return jnp.broadcast_to(found, (indices.shape[0], *shape[indices.shape[1] :]))


def sum_by(values: jax.Array, groups: jax.Array, *, count: int) -> jax.Array:
    return to_dense(groups[:, None], values, shape=(count, *values.shape[1:]))


def _softmax_by(values: jax.Array, rows: jax.Array, height: int) -> jax.Array:
    weights = jnp.exp(values - lax.stop_gradient(jax.ops.segment_max(values, rows, height))[rows])
    return weights / jax.ops.segment_sum(weights, rows, height)[rows]


@kernel(Promote.FLOAT, keep=["indptr"])
def csr_softmax(indptr: jax.Array, values: jax.Array) -> jax.Array:
    return _softmax_by(values, rows_of(indptr, count=values.shape[0]), indptr.shape[0] - 1)


@kernel(Promote.FLOAT, keep=["indices"])
def coo_softmax(indices: jax.Array, values: jax.Array) -> jax.Array:
    """Along the last axis, for entries in row-major order."""
    is_new_row = (indices[:, :-1] != jnp.roll(indices[:, :-1], 1, 0)).any(1)
    return _softmax_by(values, jnp.cumsum(is_new_row, dtype=np.int32), values.shape[0] + 1)


def _check_product(shape: Shape, dense: jax.Array) -> None:
    if len(shape) != 2 or dense.ndim not in (1, 2) or shape[1] != dense.shape[0]:
        raise ValueError(f"a sparse shape {shape} and a dense shape {dense.shape} cannot be multiplied")


@kernel(Promote.COMMON, keep=["indptr", "indices"])
def csr_matmul(
    indptr: jax.Array, indices: jax.Array, values: jax.Array, dense: jax.Array, *, shape: Shape
) -> jax.Array:
    from jax.experimental.sparse import BCSR  # slow to import

    _check_product(shape, dense)
    result_shape = shape[0], *dense.shape[1:]
    if not values.size or not dense.size:
        return jnp.zeros(result_shape, values.dtype)
    # The routine behind BCSR trusts its indices with memory. Reading them once costs less than repairing a copy.
    inside = (indices >= 0) & (indices <= min(shape[1] - 1, jnp.iinfo(indices.dtype).max))
    valid = inside.all() & (indptr[0] == 0) & (indptr[1:] >= indptr[:-1]).all() & (indptr[-1] == values.shape[0])
    index_dtype = np.int32 if max(*shape, values.shape[0]) < 2**31 else np.int64
    pointers = jnp.where(valid, indptr, 0).astype(index_dtype)  # `vmap` runs both branches
    return lax.cond(
        valid,
        lambda: BCSR((values, indices.astype(index_dtype), pointers), shape=shape) @ dense,
        lambda: jnp.full(result_shape, np.nan if jnp.issubdtype(values.dtype, jnp.inexact) else 0, values.dtype),
    )


@kernel(Promote.COMMON, keep=["indices"])
def coo_matmul(indices: jax.Array, values: jax.Array, dense: jax.Array, *, shape: Shape) -> jax.Array:
    from jax.experimental.sparse import BCOO  # slow to import

    _check_product(shape, dense)
    if not jnp.issubdtype(values.dtype, jnp.inexact):  # in primitives that have gradients by integers
        rows = dense.at[indices[:, 1]].get(mode="fill", fill_value=0, wrap_negative_indices=False)
        return sum_by(rows * values.reshape(-1, *(1,) * (dense.ndim - 1)), indices[:, 0], count=shape[0])
    return BCOO((values, indices), shape=shape) @ dense


def sum_of_rows(x: jax.Array, indices: jax.Array, groups: jax.Array, *, count: int, exponent: float) -> jax.Array:
    """The sum of `x[indices]` in each group, divided by a power of the group's length."""
    total = sum_by(x[indices], groups, count=count)
    if not exponent:
        return total
    lengths = jnp.maximum(sum_by(jnp.ones(groups.shape, x.dtype), groups, count=count), 1)
    return (total / lengths.reshape(-1, *(1,) * (x.ndim - 1)) ** exponent).astype(x.dtype)
