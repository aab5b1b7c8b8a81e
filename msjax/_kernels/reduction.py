"""Reductions over axes. `None` and `()` both mean all axes."""

import math
from collections.abc import Callable

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

from msjax._kernels import scores
from msjax._kernels.spec import (
    Axes,
    Promote,
    kernel,
    long_dtype,
    normalize_axes,
    normalize_axis,
    precise,
)

Pair = tuple[jax.Array, jax.Array]


def total_dtype(x: jax.Array) -> np.dtype:
    """The dtype of a sum or product: integers and booleans give Int64."""
    return x.dtype if jnp.issubdtype(x.dtype, jnp.inexact) else long_dtype()


def along(x: jax.Array, axis: int | None) -> tuple[jax.Array, int]:
    """`x` with at least one dimension, and `axis` counted from the front. `None` flattens `x`."""
    return (x.ravel(), 0) if axis is None else (jnp.atleast_1d(x), normalize_axis(axis, x.ndim))


def reduced_shape(x: jax.Array, axis: Axes, keepdims: bool) -> tuple[int, ...]:
    axes = normalize_axes(axis, x.ndim)
    return tuple(1 if i in axes else size for i, size in enumerate(x.shape) if keepdims or i not in axes)


@kernel(wide=True)
def sum_(x: jax.Array, *, axis: Axes, keepdims: bool, dtype: np.dtype | None = None) -> jax.Array:
    dtype = total_dtype(x) if dtype is None else dtype
    return jnp.sum(x.astype(dtype), normalize_axes(axis, x.ndim), keepdims=keepdims).astype(dtype)


@kernel(wide=True)
def prod(x: jax.Array, *, axis: Axes, keepdims: bool, dtype: np.dtype | None = None) -> jax.Array:
    dtype = total_dtype(x) if dtype is None else dtype
    return jnp.prod(x.astype(dtype), normalize_axes(axis, x.ndim), keepdims=keepdims).astype(dtype)


@kernel(wide=True)
def mean(x: jax.Array, *, axis: Axes, keepdims: bool) -> jax.Array:
    axes = normalize_axes(axis, x.ndim)
    if jnp.issubdtype(x.dtype, jnp.inexact):
        return jnp.mean(x, axes, keepdims=keepdims)
    total = sum_(x, axis=axis, keepdims=keepdims)
    return lax.div(total, jnp.full_like(total, math.prod(x.shape[i] for i in axes))).astype(x.dtype)


@kernel(wide=True)
def nansum(x: jax.Array, *, axis: Axes, keepdims: bool, dtype: np.dtype | None = None) -> jax.Array:
    return sum_(without_nans(x), axis=axis, keepdims=keepdims, dtype=dtype)


def without_nans(x: jax.Array) -> jax.Array:
    return jnp.where(jnp.isnan(x), jnp.zeros_like(x), x)


@kernel(Promote.FLOAT)
def nanmean(x: jax.Array, *, axis: Axes, keepdims: bool) -> jax.Array:
    return jnp.nanmean(precise(x), normalize_axes(axis, x.ndim), keepdims=keepdims).astype(x.dtype)


def nans_as_infinities(x: jax.Array, *, axis: int | None) -> tuple[jax.Array, jax.Array]:
    """`x` with infinity for NaN, and with its negative. Where all along `axis` are NaN, they stay."""
    gaps = jnp.isnan(x)
    gaps &= ~gaps.all(None if axis is None or not x.ndim else normalize_axis(axis, x.ndim), keepdims=True)
    return jnp.where(gaps, jnp.inf, x), jnp.where(gaps, -jnp.inf, x)


def nanmax(x: jax.Array, *, axis: Axes, keepdims: bool) -> jax.Array:
    return jnp.nanmax(x, normalize_axes(axis, x.ndim), keepdims=keepdims)


def nanmin(x: jax.Array, *, axis: Axes, keepdims: bool) -> jax.Array:
    return jnp.nanmin(x, normalize_axes(axis, x.ndim), keepdims=keepdims)


@kernel(Promote.FLOAT)
def logsumexp(x: jax.Array, *, axis: Axes, keepdims: bool) -> jax.Array:
    axes = normalize_axes(axis, x.ndim)
    return scores.logsumexp(precise(x), axes, keepdims).astype(x.dtype)


def count_nonzero(x: jax.Array, *, axis: Axes, keepdims: bool, dtype: np.dtype) -> jax.Array:
    return jnp.count_nonzero(x, normalize_axes(axis, x.ndim), keepdims=keepdims).astype(dtype)


def all_(x: jax.Array, *, axis: Axes, keepdims: bool) -> jax.Array:
    return jnp.all(x, normalize_axes(axis, x.ndim), keepdims=keepdims)


def any_(x: jax.Array, *, axis: Axes, keepdims: bool) -> jax.Array:
    found = jnp.any(x, normalize_axes(axis, x.ndim), keepdims=keepdims)
    return found.astype(np.uint8) if x.dtype == np.uint8 else found


@kernel(Promote.SAME, keep=["where"])
def amax(
    x: jax.Array, initial: jax.Array | None = None, where: jax.Array | None = None, *, axis: Axes, keepdims: bool
) -> jax.Array:
    return jnp.max(x, normalize_axes(axis, x.ndim), keepdims=keepdims, initial=initial, where=where)


@kernel(Promote.SAME, keep=["where"])
def amin(
    x: jax.Array, initial: jax.Array | None = None, where: jax.Array | None = None, *, axis: Axes, keepdims: bool
) -> jax.Array:
    return jnp.min(x, normalize_axes(axis, x.ndim), keepdims=keepdims, initial=initial, where=where)


def argmax(x: jax.Array, *, axis: int | None, keepdims: bool, dtype: np.dtype) -> jax.Array:
    return jnp.argmax(*along(x, axis)).astype(dtype).reshape(reduced_shape(x, axis, keepdims))


def argmin(x: jax.Array, *, axis: int | None, keepdims: bool, dtype: np.dtype) -> jax.Array:
    return jnp.argmin(*along(x, axis)).astype(dtype).reshape(reduced_shape(x, axis, keepdims))


def pick(x: jax.Array, find: Callable[[jax.Array, int], jax.Array], axis: int | None, keepdims: bool) -> Pair:
    """The element that `find` locates on each line, and its Int64 index. That element gets all of the gradient."""
    lines, dimension = along(x, axis)
    if not lines.shape[dimension]:
        raise ValueError("the axis to reduce is empty")
    index = find(lax.stop_gradient(lines), dimension)
    values = jnp.take_along_axis(lines, jnp.expand_dims(index, dimension), dimension, mode="promise_in_bounds")
    shape = reduced_shape(x, axis, keepdims)
    return values.reshape(shape), index.astype(long_dtype()).reshape(shape)


@kernel(Promote.SAME, keep=["where"], wide=True)
def max_(
    x: jax.Array, initial: jax.Array | None = None, where: jax.Array | None = None, *, axis: int, keepdims: bool
) -> Pair:
    if initial is not None:
        x = jnp.maximum(x if where is None else jnp.where(where, x, initial), initial)
    return pick(x, jnp.argmax, axis, keepdims)


@kernel(Promote.SAME, keep=["where"], wide=True)
def min_(
    x: jax.Array, initial: jax.Array | None = None, where: jax.Array | None = None, *, axis: int, keepdims: bool
) -> Pair:
    if initial is not None:
        x = jnp.minimum(x if where is None else jnp.where(where, x, initial), initial)
    return pick(x, jnp.argmin, axis, keepdims)


@kernel(wide=True)
def sum_to_size(x: jax.Array, *, shape: tuple[int, ...]) -> jax.Array:
    padded = (1,) * (x.ndim - len(shape)) + shape
    if len(shape) > x.ndim or any(new not in (1, old) for new, old in zip(padded, x.shape, strict=True)):
        raise ValueError(f"'size' must broadcast to the input's shape, but got {shape}")
    axes = tuple(i for i, size in enumerate(padded) if size != x.shape[i])
    return (sum_(x, axis=axes, keepdims=False) if axes else x).reshape(shape)
