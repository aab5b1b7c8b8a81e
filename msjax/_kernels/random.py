"""Random draws. A key travels as its raw data, so that it can live in a Tensor."""

import jax
import jax.numpy as jnp
import numpy as np

from msjax._kernels.spec import Promote, kernel


def as_key(data: jax.Array) -> jax.Array:
    return jax.random.wrap_key_data(data, impl="threefry2x32")


def split(data: jax.Array) -> tuple[jax.Array, jax.Array]:
    first, second = jax.random.key_data(jax.random.split(as_key(data)))
    return first, second


def fold_in(data: jax.Array, index: jax.Array) -> jax.Array:
    return jax.random.key_data(jax.random.fold_in(as_key(data), index))


def rand(key: jax.Array, *, shape: tuple[int, ...], dtype: np.dtype) -> jax.Array:
    return jax.random.uniform(as_key(key), shape, dtype)


def randn(key: jax.Array, *, shape: tuple[int, ...], dtype: np.dtype) -> jax.Array:
    return jax.random.normal(as_key(key), shape, dtype)


@kernel(Promote.FLOAT, keep=["key", "p"])
def dropout(x: jax.Array, key: jax.Array, p: jax.Array) -> jax.Array:
    kept = jax.random.uniform(as_key(key), x.shape, np.float32) >= p
    scale = jnp.where(p < 1, 1 / (1 - p), 0).astype(x.dtype)
    return jnp.where(kept, x * scale, 0)
