"""Arrays made from a shape and a rule."""

import jax
import jax.numpy as jnp
import numpy as np

from msjax._kernels.spec import Promote, kernel, normalize_axis, require_integers


def full(value: jax.Array, *, shape: tuple[int, ...], dtype: np.dtype) -> jax.Array:
    return jnp.broadcast_to(value.astype(dtype), shape)


@kernel(Promote.COMMON)
def arange(start: jax.Array, step: jax.Array, *, count: int, dtype: np.dtype) -> jax.Array:
    return (start + step * jnp.arange(count, dtype=start.dtype)).astype(dtype)


@kernel(Promote.COMMON, keep=["indices"])
def one_hot(indices: jax.Array, on: jax.Array, off: jax.Array, *, depth: int, axis: int) -> jax.Array:
    require_integers(indices, "indices")
    return jnp.where(jax.nn.one_hot(indices, depth, dtype=bool, axis=normalize_axis(axis, indices.ndim + 1)), on, off)
