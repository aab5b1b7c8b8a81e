"""Normalisation layers. Statistics are computed in at least Float32, whatever the input's dtype."""

import math

import jax
import jax.numpy as jnp
from jax import lax

from msjax._kernels.spec import accumulator_dtype


def _check_channels(x: jax.Array, axis: int, *vectors: jax.Array) -> None:
    if not jnp.issubdtype(x.dtype, jnp.floating):
        raise TypeError(f"the input must hold floating-point numbers, but has dtype {x.dtype}")
    for vector in vectors:
        if x.ndim < 2 or vector.shape != (x.shape[axis],):
            raise ValueError(
                f"the channels of an input of shape {x.shape} do not fit parameters of shape {vector.shape}"
            )


def _other_axes(x: jax.Array, axis: int) -> tuple[int, ...]:
    return tuple(i for i in range(x.ndim) if i != axis % x.ndim)


def batch_norm(
    x: jax.Array, gamma: jax.Array, beta: jax.Array, mean: jax.Array, variance: jax.Array, *, eps: float, axis: int
) -> jax.Array:
    _check_channels(x, axis, gamma, beta, mean, variance)
    dtype = accumulator_dtype(x)
    gamma, beta, mean, variance = (
        jnp.expand_dims(vector.astype(dtype), _other_axes(x, axis)) for vector in (gamma, beta, mean, variance)
    )
    return ((x.astype(dtype) - mean) * (gamma * lax.rsqrt(variance + eps)) + beta).astype(x.dtype)


def batch_norm_training(
    x: jax.Array,
    gamma: jax.Array,
    beta: jax.Array,
    moving_mean: jax.Array,
    moving_variance: jax.Array,
    *,
    eps: float,
    momentum: float,
    axis: int,
) -> tuple[jax.Array, jax.Array, jax.Array]:
    """The output, and the moving statistics after they move the share `momentum` towards the batch's."""
    _check_channels(x, axis, gamma, beta, moving_mean, moving_variance)
    axes, wide = _other_axes(x, axis), x.astype(accumulator_dtype(x))
    mean = wide.mean(axes)
    variance = jnp.square(wide - jnp.expand_dims(mean, axes)).mean(axes)
    count = math.prod(x.shape[i] for i in axes)
    unbiased = variance * (count / max(count - 1, 1))

    def moved(old: jax.Array, new: jax.Array) -> jax.Array:
        return lax.stop_gradient((1 - momentum) * old + momentum * new).astype(old.dtype)

    y = batch_norm(x, gamma, beta, mean, variance, eps=eps, axis=axis)
    return y, moved(moving_mean, mean), moved(moving_variance, unbiased)
