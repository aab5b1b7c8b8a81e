"""Polynomials, as vectors of coefficients from the highest power down, and other operations on sampled curves."""

import jax
import jax.numpy as jnp

from msjax._kernels.spec import Promote, kernel, require_rank


def _vector(x: jax.Array) -> jax.Array:
    x = jnp.atleast_1d(x)
    require_rank(x, 1)
    return x


@kernel(Promote.COMMON)
def polyadd(p: jax.Array, q: jax.Array, *, subtract: bool) -> jax.Array:
    return (jnp.polysub if subtract else jnp.polyadd)(_vector(p), _vector(q))


def polyder(p: jax.Array, *, order: int) -> jax.Array:
    p = _vector(p)
    for _ in range(order):
        p = p[:-1] * jnp.arange(p.shape[0] - 1, 0, -1).astype(p.dtype)
    return p


@kernel(Promote.FLOAT)
def polyint(p: jax.Array, constants: jax.Array | None, *, order: int) -> jax.Array:
    return jnp.polyint(_vector(p), order, constants).astype(p.dtype)


@kernel(Promote.FLOAT)
def polyval(p: jax.Array, x: jax.Array) -> jax.Array:
    return jnp.polyval(_vector(p), x)


@kernel(Promote.COMMON)
def convolve(x: jax.Array, y: jax.Array, *, mode: str) -> jax.Array:
    return jnp.convolve(_vector(x), _vector(y), mode, precision="highest").astype(x.dtype)


@kernel(Promote.COMMON)
def correlate(x: jax.Array, y: jax.Array, *, mode: str) -> jax.Array:
    """Integers give Float32, or Float64 if they have 64 bits."""
    return jnp.correlate(_vector(x), _vector(y), mode, precision="highest")


@kernel(Promote.FLOAT)
def interp(
    x: jax.Array, points: jax.Array, values: jax.Array, left: jax.Array | None, right: jax.Array | None
) -> jax.Array:
    return jnp.interp(x, points, values, left, right).astype(x.dtype)
