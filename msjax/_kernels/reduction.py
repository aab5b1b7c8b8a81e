"""Reductions over axes. `None` and `()` both mean all axes."""

import math

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

from msjax._kernels.spec import Axes, kernel, long_dtype, normalize_axes, normalize_axis


@kernel(wide=True)
def sum_(x: jax.Array, *, axis: Axes, keepdims: bool, dtype: np.dtype | None = None) -> jax.Array:
    if dtype is None:
        dtype = x.dtype if jnp.issubdtype(x.dtype, jnp.inexact) else long_dtype()
    return jnp.sum(x.astype(dtype), normalize_axes(axis, x.ndim), keepdims=keepdims).astype(dtype)


@kernel(wide=True)
def mean(x: jax.Array, *, axis: Axes, keepdims: bool) -> jax.Array:
    axes = normalize_axes(axis, x.ndim)
    if jnp.issubdtype(x.dtype, jnp.inexact):
        return jnp.mean(x, axes, keepdims=keepdims)
    total = sum_(x, axis=axis, keepdims=keepdims)
    return lax.div(total, jnp.full_like(total, math.prod(x.shape[i] for i in axes))).astype(x.dtype)


def all_(x: jax.Array, *, axis: Axes, keepdims: bool) -> jax.Array:
    return jnp.all(x, normalize_axes(axis, x.ndim), keepdims=keepdims)


def any_(x: jax.Array, *, axis: Axes, keepdims: bool) -> jax.Array:
    return jnp.any(x, normalize_axes(axis, x.ndim), keepdims=keepdims)


def argmax(x: jax.Array, *, axis: int | None, keepdims: bool, dtype: np.dtype) -> jax.Array:
    along = None if axis is None else normalize_axis(axis, x.ndim)
    return jnp.argmax(x, along if x.ndim else None, keepdims=keepdims).astype(dtype)
