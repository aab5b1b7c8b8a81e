"""Arrays made from a shape and a rule."""

import jax
import jax.numpy as jnp
import numpy as np

from msjax._kernels.spec import Promote, accumulator_dtype, kernel, normalize_axis, require_integers, require_rank


def full(value: jax.Array, *, shape: tuple[int, ...], dtype: np.dtype) -> jax.Array:
    return jnp.broadcast_to(value.astype(dtype), shape)


@kernel(Promote.COMMON)
def arange(start: jax.Array, step: jax.Array, *, count: int, dtype: np.dtype) -> jax.Array:
    return (start + step * jnp.arange(count, dtype=start.dtype)).astype(dtype)


@kernel(Promote.COMMON, keep=["indices"])
def one_hot(indices: jax.Array, on: jax.Array, off: jax.Array, *, depth: int, axis: int) -> jax.Array:
    require_integers(indices, "indices")
    return jnp.where(jax.nn.one_hot(indices, depth, dtype=bool, axis=normalize_axis(axis, indices.ndim + 1)), on, off)


def eye(*, rows: int, columns: int, offset: int, dtype: np.dtype) -> jax.Array:
    return jnp.eye(rows, columns, offset, dtype)


@kernel(Promote.FLOAT)
def linspace(start: jax.Array, stop: jax.Array, *, count: int, endpoint: bool = True, axis: int = 0) -> jax.Array:
    return jnp.linspace(start, stop, count, endpoint, dtype=accumulator_dtype(start), axis=axis).astype(start.dtype)


@kernel(Promote.FLOAT)
def logspace(
    start: jax.Array, stop: jax.Array, base: jax.Array, *, count: int, endpoint: bool = True, axis: int = 0
) -> jax.Array:
    return base ** linspace(start, stop, count=count, endpoint=endpoint, axis=axis)


@kernel(Promote.FLOAT)
def geomspace(start: jax.Array, stop: jax.Array, *, count: int, endpoint: bool, axis: int) -> jax.Array:
    start, stop = (jnp.expand_dims(bound, axis) for bound in jnp.broadcast_arrays(start, stop))
    zero = jnp.zeros_like(start).squeeze(axis)
    return start * (stop / start) ** linspace(zero, zero + 1, count=count, endpoint=endpoint, axis=axis)


def meshgrid(vectors: list[jax.Array], *, indexing: str, sparse: bool = False) -> list[jax.Array]:
    return list(jnp.meshgrid(*map(jnp.atleast_1d, vectors), indexing=indexing, sparse=sparse))


def vander(x: jax.Array, *, columns: int, increasing: bool) -> jax.Array:
    require_rank(x, 1, "x")
    powers = np.arange(columns) if increasing else np.arange(columns)[::-1]
    return jnp.stack([x ** int(power) for power in powers], -1)


def sequence_mask(lengths: jax.Array, *, width: int) -> jax.Array:
    require_integers(lengths, "lengths")
    return jnp.arange(width, dtype=np.int32) < lengths[..., None]
