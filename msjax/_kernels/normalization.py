"""Normalisation. Statistics are computed in at least Float32, whatever the input's dtype."""

import math

import jax
import jax.numpy as jnp
from jax import lax

from msjax._kernels.spec import accumulator_dtype, kernel, normalize_axis, require_floats, require_rank


def _widened(x: jax.Array) -> jax.Array:
    require_floats(x, "input")
    return x.astype(accumulator_dtype(x))


def _require_channels(x: jax.Array, axis: int, *vectors: jax.Array | None) -> None:
    if x.ndim < 2:
        raise ValueError(f"the input must have a batch and a channel axis, but has shape {x.shape}")
    for vector in vectors:
        if vector is not None and vector.shape != (x.shape[axis],):
            raise ValueError(
                f"the channels of an input of shape {x.shape} do not fit parameters of shape {vector.shape}"
            )


def _channels_last(x: jax.Array, axis: int, *vectors: jax.Array | None) -> jax.Array:
    """XLA convolves in this layout, so normalising in it too lets the transposes on either side cancel."""
    _require_channels(x, axis, *vectors)
    return _widened(jnp.moveaxis(x, axis, -1))


def _normalized(
    x: jax.Array, gamma: jax.Array | None, beta: jax.Array | None, mean: jax.Array, variance: jax.Array, eps: float
) -> jax.Array:
    scale = lax.rsqrt(variance.astype(x.dtype) + eps)
    y = (x - mean) * (scale if gamma is None else gamma * scale)
    return y if beta is None else y + beta


def moments(x: jax.Array, axes: tuple[int, ...]) -> tuple[jax.Array, jax.Array]:
    """The mean and the biased variance over `axes`."""
    mean = x.mean(axes)
    # Centring on a constant is as precise as centring on the mean, and saves the gradient a pass over `x`.
    centre = lax.stop_gradient(mean)
    return mean, jnp.square(x - jnp.expand_dims(centre, axes)).mean(axes) - jnp.square(mean - centre)


def _kept_moments(x: jax.Array, axes: tuple[int, ...]) -> tuple[jax.Array, jax.Array]:
    mean, variance = moments(x, axes)
    return jnp.expand_dims(mean, axes), jnp.expand_dims(variance, axes)


def _moved(old: jax.Array, new: jax.Array, share: jax.Array | float) -> jax.Array:
    return lax.stop_gradient((1 - share) * old + share * new).astype(old.dtype)


def _unbiased(variance: jax.Array, count: int) -> jax.Array:
    return variance * (count / max(count - 1, 1))


def batch_moments(x: jax.Array, *, axis: int) -> tuple[jax.Array, jax.Array]:
    return moments(_channels_last(x, axis), tuple(range(x.ndim - 1)))


@kernel(keep=["gamma", "beta", "mean", "variance"])
def batch_norm(
    x: jax.Array,
    gamma: jax.Array | None,
    beta: jax.Array | None,
    mean: jax.Array,
    variance: jax.Array,
    *,
    eps: float,
    axis: int,
) -> jax.Array:
    wide = _channels_last(x, axis, gamma, beta, mean, variance)
    return jnp.moveaxis(_normalized(wide, gamma, beta, mean, variance, eps), -1, axis).astype(x.dtype)


@kernel(keep=["gamma", "beta", "moving", "momentum"])
def batch_norm_training(
    x: jax.Array,
    gamma: jax.Array | None,
    beta: jax.Array | None,
    moving: list[jax.Array],
    momentum: jax.Array,
    *,
    eps: float,
    axis: int,
) -> tuple[jax.Array, ...]:
    """The output, and the `moving` mean and variance, if any, after they move the share `momentum` to the batch's."""
    wide = _channels_last(x, axis, gamma, beta, *moving)
    mean, variance = moments(wide, tuple(range(x.ndim - 1)))
    # Entering with `beta`, the mean gets its gradient from the same sum, which saves two passes over `x`.
    centre = lax.stop_gradient(mean)
    offset = _normalized(centre, gamma, beta, mean, variance, eps)
    y = jnp.moveaxis(_normalized(wide, gamma, offset, centre, variance, eps), -1, axis).astype(x.dtype)
    batch = (mean, _unbiased(variance, math.prod(wide.shape[:-1])))
    return y, *(_moved(old, new, momentum) for old, new in zip(moving, batch, strict=False))


def batch_summary(x: jax.Array, *, axis: int) -> jax.Array:
    """The count, the mean and the variance of each channel, as three rows."""
    mean, variance = batch_moments(x, axis=axis)
    return jnp.stack([jnp.full_like(mean, x.size // x.shape[axis]), mean, variance])


@kernel(keep=["moving", "momentum"])
def pooled_moments(summaries: jax.Array, moving: list[jax.Array], momentum: jax.Array) -> tuple[jax.Array, ...]:
    """The mean and variance of several batches together, and the `moving` ones after they move towards those."""
    counts, means, variances = jnp.moveaxis(summaries, 1, 0)
    total = counts.sum(0)
    mean = (counts * means).sum(0) / total
    variance = (counts * (variances + jnp.square(means - mean))).sum(0) / total
    batch = (mean, variance * total / jnp.maximum(total - 1, 1))
    return mean, variance, *(_moved(old, new, momentum) for old, new in zip(moving, batch, strict=False))


def group_norm(x: jax.Array, gamma: jax.Array | None, beta: jax.Array | None, *, groups: int, eps: float) -> jax.Array:
    wide = _channels_last(x, 1, gamma, beta)
    batch, channels = x.shape[:2]
    if channels % groups:
        raise ValueError(f"{channels} channels cannot be split into {groups} groups")
    # Pooling the channels' moments keeps every pass over `x` in the layout that it has.
    spatial = tuple(range(1, x.ndim - 1))
    own, variances = moments(wide, spatial)
    means, variances = (m.reshape(batch, groups, channels // groups) for m in (own, variances))
    mean, between = moments(means, (2,))
    mean, variance = (jnp.repeat(m, channels // groups, 1) for m in (mean, variances.mean(2) + between))
    centre = lax.stop_gradient(own)  # as in `batch_norm_training`
    offset = _normalized(centre, gamma, beta, mean, variance, eps)
    offset, centre, variance = (jnp.expand_dims(m, spatial) for m in (offset, centre, variance))
    return jnp.moveaxis(_normalized(wide, gamma, offset, centre, variance, eps), -1, 1).astype(x.dtype)


def instance_statistics(
    x: jax.Array, moving_mean: jax.Array, moving_variance: jax.Array, *, share: float
) -> tuple[jax.Array, jax.Array]:
    """The moving statistics after they move by `share` towards the average of the instances'."""
    mean, variance = moments(_channels_last(x, 1, moving_mean, moving_variance), tuple(range(1, x.ndim - 1)))
    unbiased = _unbiased(variance.mean(0), math.prod(x.shape[2:]))
    return _moved(moving_mean, mean.mean(0), share), _moved(moving_variance, unbiased, share)


def _axes_from(x: jax.Array, begin: int, name: str) -> tuple[int, ...]:
    return tuple(range(normalize_axis(begin, x.ndim, name), x.ndim))


def layer_moments(x: jax.Array, *, begin_norm_axis: int) -> tuple[jax.Array, jax.Array]:
    return _kept_moments(_widened(x), _axes_from(x, begin_norm_axis, "begin_norm_axis"))


def layer_norm(
    x: jax.Array,
    gamma: jax.Array | None,
    beta: jax.Array | None,
    *,
    begin_norm_axis: int,
    begin_params_axis: int,
    eps: float,
) -> jax.Array:
    expected = x.shape[normalize_axis(begin_params_axis, x.ndim, "begin_params_axis") :]
    for parameter in (gamma, beta):
        if parameter is not None and parameter.shape != expected:
            raise ValueError(f"an input of shape {x.shape} needs parameters of shape {expected}, not {parameter.shape}")
    mean, variance = layer_moments(x, begin_norm_axis=begin_norm_axis)
    return _normalized(_widened(x), gamma, beta, mean, variance, eps).astype(x.dtype)


def rms_norm(x: jax.Array, gamma: jax.Array, *, eps: float) -> tuple[jax.Array, jax.Array]:
    """The output, and the reciprocal of the root mean square over the axes of `gamma`."""
    if not gamma.ndim or x.shape[-gamma.ndim :] != gamma.shape:
        raise ValueError(f"the shape {x.shape} of the input must end in the shape {gamma.shape} of 'gamma'")
    wide = _widened(x)
    scale = lax.rsqrt(jnp.square(wide).mean(range(-gamma.ndim, 0), keepdims=True) + eps)
    return (wide * scale * gamma).astype(x.dtype), scale


def lrn(x: jax.Array, *, radius: int, bias: float, alpha: float, beta: float) -> jax.Array:
    require_rank(x, 4)
    wide, padding = _widened(x), ((0, 0), (radius, radius), (0, 0), (0, 0))
    sums = lax.reduce_window(jnp.square(wide), 0.0, lax.add, (1, 2 * radius + 1, 1, 1), (1, 1, 1, 1), padding)
    return (wide * (bias + alpha * sums) ** -beta).astype(x.dtype)
