"""Work on all the gradients of a step at once: clipping, scaling and looking for overflow."""

import functools
import math
from collections.abc import Sequence

import jax
import jax.numpy as jnp
from jax import Array

from msjax._kernels.spec import Axes, kernel, normalize_axes, precise


def scaled(xs: Sequence[Array], factor: Array) -> list[Array]:
    """Multiplied in at least Float32, since a loss scale may not fit half precision."""
    return [(precise(x) * factor.reshape(())).astype(x.dtype) for x in xs]


def total_norm(xs: Sequence[Array], *, order: float) -> Array:
    if order == math.inf:
        return functools.reduce(jnp.maximum, [jnp.abs(precise(x)).max(initial=0) for x in xs], jnp.float32(0))
    return sum([(jnp.abs(precise(x)) ** order).sum() for x in xs], jnp.float32(0)) ** (1 / order)


def clip_by_global_norm(xs: Sequence[Array], limit: Array) -> list[Array]:
    squares = sum([jnp.square(precise(x)).sum() for x in xs], jnp.float32(0))
    return scaled([jnp.atleast_1d(x) for x in xs], limit / jnp.sqrt(jnp.maximum(squares, jnp.square(limit))))


def clip_by_total(xs: Sequence[Array], norm: Array, limit: Array) -> list[Array]:
    factor = limit / (norm + 1e-6)
    return scaled(xs, jnp.where(factor < 1, factor, 1))


def clip_by_norm(x: Array, limit: Array, *, axis: Axes) -> Array:
    x = precise(x)
    squares = jnp.square(x).sum(normalize_axes(axis, x.ndim), keepdims=True)
    norm = jnp.where(squares > 0, jnp.sqrt(jnp.where(squares > 0, squares, 1)), 0)
    return (x * limit / jnp.maximum(norm, limit)).astype(x.dtype).reshape(x.shape)


def all_finite(xs: Sequence[Array]) -> Array:
    return jnp.all(jnp.array([jnp.isfinite(x).all() for x in xs], bool))


@jax.custom_jvp
def _with_slope(x: Array, slope: Array) -> Array:
    return x


_with_slope.defjvps(lambda tangent, _, x, slope: scaled([tangent], slope)[0], None)


@kernel(keep=["before", "after"])
def rescale_gradient(x: Array, before: Array, after: Array) -> Array:
    """`x`, whose gradient arrives at the loss scale `after` and goes on at the scale `before`."""
    return _with_slope(x, before / after)
