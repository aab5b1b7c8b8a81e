"""Running totals along an axis, and their inverses: differences and numerical calculus."""

from collections.abc import Callable

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

from msjax._kernels.reduction import Pair, along
from msjax._kernels.spec import Axes, Promote, accumulator_dtype, kernel, normalize_axes, normalize_axis


def _scan(
    scan: Callable[..., jax.Array], start: float, x: jax.Array, axis: int | None, exclusive: bool, reverse: bool
) -> jax.Array:
    lines, dimension = along(x, axis)
    if jnp.issubdtype(x.dtype, jnp.floating):
        lines = lines.astype(accumulator_dtype(x))
    if exclusive and x.size:
        shift = (-1, 1, 0) if reverse else (1, -1, 0)
        widths = [shift if i == dimension else (0, 0, 0) for i in range(lines.ndim)]
        lines = lax.pad(lines, jnp.array(start, lines.dtype), widths)
    return scan(lines, dimension, reverse).astype(x.dtype).reshape(-1 if axis is None else x.shape)


def cumsum(
    x: jax.Array, *, axis: int | None, dtype: np.dtype, exclusive: bool = False, reverse: bool = False
) -> jax.Array:
    return _scan(lax.cumsum, 0, x.astype(dtype), axis, exclusive, reverse)


def cumprod(
    x: jax.Array, *, axis: int | None, dtype: np.dtype, exclusive: bool = False, reverse: bool = False
) -> jax.Array:
    return _scan(lax.cumprod, 1, x.astype(dtype), axis, exclusive, reverse)


@kernel(Promote.FLOAT)
def logcumsumexp(x: jax.Array, *, axis: int, exclusive: bool = False, reverse: bool = False) -> jax.Array:
    return _scan(lax.cumlogsumexp, float(jnp.finfo(x.dtype).min), x, axis, exclusive, reverse)


def running_extreme(x: jax.Array, *, axis: int, largest: bool, dtype: np.dtype) -> Pair:
    """The extreme so far, and the last index at which it was seen. A NaN beats every number."""
    lines, dimension = along(x, axis)
    numbers = lax.stop_gradient(lines.astype(np.int8) if x.dtype == bool else lines)
    is_record = (numbers == (lax.cummax if largest else lax.cummin)(numbers, dimension)) | jnp.isnan(numbers)
    index = lax.cummax(jnp.where(is_record, lax.broadcasted_iota(np.int32, lines.shape, dimension), 0), dimension)
    return jnp.take_along_axis(lines, index, dimension).reshape(x.shape), index.astype(dtype).reshape(x.shape)


@kernel(Promote.COMMON)
def diff(x: jax.Array, prepend: jax.Array | None, append: jax.Array | None, *, n: int, axis: int) -> jax.Array:
    return jnp.diff(x, n, normalize_axis(axis, x.ndim), prepend, append)


def ediff1d(x: jax.Array, before: jax.Array | None, after: jax.Array | None) -> jax.Array:
    parts = [part.ravel().astype(x.dtype) for part in (before, jnp.diff(x.ravel()), after) if part is not None]
    return jnp.concatenate(parts)


@kernel(Promote.FLOAT, keep=["points", "step"])
def trapz(y: jax.Array, points: jax.Array | None, step: jax.Array, *, axis: int) -> jax.Array:
    points = None if points is None else points.astype(y.dtype)
    return jnp.trapezoid(y, points, step.astype(y.dtype), normalize_axis(axis, y.ndim))


@kernel(Promote.FLOAT)
def gradient(x: jax.Array, steps: list[jax.Array], *, axis: Axes) -> list[jax.Array]:
    axes = normalize_axes(axis, x.ndim)
    if len(steps) not in (0, 1, len(axes)):
        raise TypeError(f"there must be one spacing, or one for each of the {len(axes)} axes, but got {len(steps)}")
    found = jnp.gradient(x, *steps, axis=axes)
    return list(found) if isinstance(found, list | tuple) else [found]


@kernel(Promote.FLOAT)
def unwrap(x: jax.Array, jump: jax.Array, *, axis: int) -> jax.Array:
    return jnp.unwrap(x, jump, normalize_axis(axis, x.ndim)).astype(x.dtype)
