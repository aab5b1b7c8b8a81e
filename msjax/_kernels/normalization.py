"""Normalisation. Statistics are computed in at least Float32, whatever the input's dtype."""

import jax
import jax.numpy as jnp
from jax import lax

from msjax._kernels.spec import accumulator_dtype


def _channels_last(x: jax.Array, axis: int, *vectors: jax.Array) -> jax.Array:
    """XLA convolves in this layout, so normalising in it too lets the transposes on either side cancel."""
    if not jnp.issubdtype(x.dtype, jnp.floating):
        raise TypeError(f"the input must hold floating-point numbers, but has dtype {x.dtype}")
    for vector in vectors:
        if x.ndim < 2 or vector.shape != (x.shape[axis],):
            raise ValueError(
                f"the channels of an input of shape {x.shape} do not fit parameters of shape {vector.shape}"
            )
    return jnp.moveaxis(x, axis, -1).astype(accumulator_dtype(x))


def _normalized(
    x: jax.Array, gamma: jax.Array, beta: jax.Array, mean: jax.Array, variance: jax.Array, eps: float
) -> jax.Array:
    return (x - mean) * (gamma * lax.rsqrt(variance.astype(x.dtype) + eps)) + beta


def moments(x: jax.Array, axes: tuple[int, ...]) -> tuple[jax.Array, jax.Array]:
    """The mean and the biased variance over `axes`."""
    mean = x.mean(axes)
    # Centring on a constant is as precise as centring on the mean, and saves the gradient a pass over `x`.
    centre = lax.stop_gradient(mean)
    return mean, jnp.square(x - jnp.expand_dims(centre, axes)).mean(axes) - jnp.square(mean - centre)


def batch_norm(
    x: jax.Array, gamma: jax.Array, beta: jax.Array, mean: jax.Array, variance: jax.Array, *, eps: float, axis: int
) -> jax.Array:
    wide = _channels_last(x, axis, gamma, beta, mean, variance)
    return jnp.moveaxis(_normalized(wide, gamma, beta, mean, variance, eps), -1, axis).astype(x.dtype)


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
    wide = _channels_last(x, axis, gamma, beta, moving_mean, moving_variance)
    mean, variance = moments(wide, tuple(range(x.ndim - 1)))
    count = x.size // gamma.size
    unbiased = variance * (count / max(count - 1, 1))

    def moved(old: jax.Array, new: jax.Array) -> jax.Array:
        return lax.stop_gradient((1 - momentum) * old + momentum * new).astype(old.dtype)

    y = jnp.moveaxis(_normalized(wide, gamma, beta, mean, variance, eps), -1, axis).astype(x.dtype)
    return y, moved(moving_mean, mean), moved(moving_variance, unbiased)
