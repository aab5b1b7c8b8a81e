"""Norms, and the distances and rescalings that are made of them. Half precision is summed in Float32."""

import math

import jax
import jax.numpy as jnp
import numpy as np

from msjax._kernels.reduction import max_, min_, reduced_shape
from msjax._kernels.spec import (
    Axes,
    Promote,
    kernel,
    normalize_axes,
    normalize_axis,
    precise,
    require_rank,
)


def _squares(x: jax.Array) -> jax.Array:
    return (x * x.conj()).real


def _magnitudes(x: jax.Array) -> jax.Array:
    return jnp.where(x == 0, 0, jnp.abs(x))  # with MindSpore's gradient at 0, which is 0


@kernel(Promote.FLOAT)
def vector_norm(x: jax.Array, *, axis: Axes, keepdims: bool, p: float, flat_at_zero: bool = True) -> jax.Array:
    """Without `flat_at_zero`, the gradient of a zero vector's 2-norm is NaN, as that of `ops.norm` is."""
    axes, values = normalize_axes(axis, x.ndim), precise(x)
    if p == 0:
        norm = jnp.sum(values != 0, axes, values.real.dtype, keepdims=True)
    elif p == 1:
        norm = _magnitudes(values).sum(axes, keepdims=True)
    elif math.isinf(p):
        norm = _magnitudes(values)
        for dimension in axes:
            norm, _ = (max_ if p > 0 else min_)(norm, axis=dimension, keepdims=True)
    else:
        total = (_squares(values) if p == 2 else _magnitudes(values) ** p).sum(axes, keepdims=True)
        flat = total == 0 if flat_at_zero and p > 0 else False
        total = jnp.where(flat, 1, total)
        norm = jnp.where(flat, 0, jnp.sqrt(total) if p == 2 else total ** (1 / p))
    return norm.astype(x.real.dtype).reshape(reduced_shape(x, axis, keepdims))


@kernel(Promote.FLOAT)
def matrix_norm(x: jax.Array, *, axis: tuple[int, ...], keepdims: bool, p: float | str) -> jax.Array:
    axes = normalize_axes(axis, x.ndim)
    if len(axes) != 2:
        raise ValueError(f"a matrix norm needs two axes, but got {axis}")
    if p == "fro":
        return vector_norm(x, axis=axes, keepdims=keepdims, p=2, flat_at_zero=False)
    matrices = jnp.moveaxis(precise(x), axes, (-2, -1))
    if p in ("nuc", 2, -2):
        parts = jnp.linalg.svdvals(matrices)
    elif p in (1, -1, math.inf, -math.inf):
        parts = _magnitudes(matrices).sum(-2 if p in (1, -1) else -1)
    else:
        raise ValueError(f"a matrix's 'ord' must be 'fro', 'nuc', ±1, ±2 or ±inf, but got {p!r}")
    norm = parts.sum(-1) if isinstance(p, str) else (max_ if p > 0 else min_)(parts, axis=-1, keepdims=False)[0]
    return norm.astype(x.real.dtype).reshape(reduced_shape(x, axes, keepdims))


@kernel(Promote.FLOAT)
def lp_norm(x: jax.Array, floor: jax.Array, *, axis: Axes, keepdims: bool, p: float) -> jax.Array:
    return jnp.maximum(vector_norm(x, axis=axis, keepdims=keepdims, p=p), floor)


@kernel(Promote.FLOAT)
def sum_of_squares(x: jax.Array, *, scale: float = 1) -> jax.Array:
    return (_squares(precise(x)).sum() * scale).astype(x.dtype)


@kernel(Promote.FLOAT, keep=["floor"])
def normalize(x: jax.Array, floor: jax.Array, *, axis: Axes, p: float) -> jax.Array:
    norm = vector_norm(precise(x), axis=axis, keepdims=True, p=p)
    return (x / jnp.maximum(norm, floor)).astype(x.dtype)


@kernel(Promote.FLOAT, keep=["limit"])
def renorm(x: jax.Array, limit: jax.Array, *, axis: int, p: float) -> jax.Array:
    slices = jnp.moveaxis(precise(x), normalize_axis(axis, x.ndim), 0)
    norm = vector_norm(slices[..., None], axis=tuple(range(1, x.ndim + 1)), keepdims=True, p=p)[..., 0]
    scale = jnp.where(norm > limit, limit / (norm + 1e-7), 1)
    return jnp.moveaxis(slices * scale, 0, axis).astype(x.dtype)


@kernel(Promote.FLOAT, keep=["floor"])
def cosine_similarity(x: jax.Array, y: jax.Array, floor: jax.Array, *, axis: int) -> jax.Array:
    left, right = jnp.broadcast_arrays(precise(x), precise(y))
    first, second = (vector_norm(side, axis=axis, keepdims=False, p=2) for side in (left, right))
    return ((left * right).sum(normalize_axes(axis, left.ndim)) / jnp.maximum(first * second, floor)).astype(x.dtype)


@kernel(Promote.FLOAT)
def cdist(x: jax.Array, y: jax.Array, *, p: float) -> jax.Array:
    if min(x.ndim, y.ndim) < 2 or x.shape[-1] != y.shape[-1]:
        raise ValueError("the inputs must be matrices, or batches of them, with equally long rows")
    return vector_norm(x[..., :, None, :] - y[..., None, :, :], axis=-1, keepdims=False, p=p)


@kernel(Promote.FLOAT)
def pdist(x: jax.Array, *, p: float) -> jax.Array:
    require_rank(x, 2)
    first, second = (index.astype(np.int32) for index in jnp.triu_indices(x.shape[0], 1))
    return vector_norm(x[first] - x[second], axis=-1, keepdims=False, p=p)
