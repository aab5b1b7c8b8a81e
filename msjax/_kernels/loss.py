"""Losses that compare a prediction with a target element by element. `reduction` is "none", "mean" or "sum"."""

import math

import jax
import jax.numpy as jnp

from msjax._kernels.elementwise import abs_
from msjax._kernels.spec import Promote, accumulator_dtype, kernel, precise

_TINY = 1e-12
_HALF_LOG_TAU = 0.5 * math.log(math.tau)


def reduce(losses: jax.Array, reduction: str) -> jax.Array:
    if reduction == "none":
        return losses
    wide = precise(losses)
    return (wide.mean() if reduction == "mean" else wide.sum()).astype(losses.dtype)


def require_same_shape(x: jax.Array, target: jax.Array) -> None:
    if x.shape != target.shape:
        raise ValueError(f"an input of shape {x.shape} needs a target of that shape, not {target.shape}")


def _weighted(losses: jax.Array, weight: jax.Array | None) -> jax.Array:
    return losses if weight is None else losses * jnp.broadcast_to(weight, losses.shape).astype(losses.dtype)


@kernel(Promote.FLOAT)
def mse_loss(x: jax.Array, target: jax.Array, *, reduction: str) -> jax.Array:
    return reduce(jnp.square(x - target), reduction)


@kernel(Promote.COMMON)
def l1_loss(x: jax.Array, target: jax.Array, *, reduction: str) -> jax.Array:
    return reduce(abs_(x - target), reduction)


def _huber(error: jax.Array, delta: float) -> jax.Array:
    size = abs_(error)
    return jnp.where(size < delta, 0.5 * jnp.square(error), delta * (size - 0.5 * delta))


@kernel(Promote.FLOAT)
def huber_loss(x: jax.Array, target: jax.Array, *, delta: float, reduction: str) -> jax.Array:
    return reduce(_huber(x - target, delta), reduction)


@kernel(Promote.FLOAT)
def smooth_l1_loss(x: jax.Array, target: jax.Array, *, beta: float, reduction: str) -> jax.Array:
    require_same_shape(x, target)
    return reduce(_huber(x - target, beta) / beta if beta else abs_(x - target), reduction)


@jax.custom_jvp
def _binary_entropy(p: jax.Array, target: jax.Array) -> jax.Array:
    return -(target * jnp.log(p + _TINY) + (1 - target) * jnp.log(jnp.where(p == 1, _TINY, 1 - p)))


@_binary_entropy.defjvp
def _binary_entropy_jvp(primals: tuple[jax.Array, ...], tangents: tuple[jax.Array, ...]) -> tuple[jax.Array, jax.Array]:
    """In this form the slope is 0 where a saturated prediction is right."""
    (p, target), (dp, dtarget) = primals, tangents
    log_odds = jnp.log(jnp.maximum(p, _TINY)) - jnp.log(jnp.maximum(1 - p, _TINY))
    return _binary_entropy(p, target), dp * ((p - target) / jnp.maximum(p * (1 - p), _TINY)) - dtarget * log_odds


@kernel(Promote.FLOAT, keep=["weight"])
def binary_cross_entropy(p: jax.Array, target: jax.Array, weight: jax.Array | None, *, reduction: str) -> jax.Array:
    require_same_shape(p, target)
    wide = accumulator_dtype(p)
    return reduce(_weighted(_binary_entropy(p.astype(wide), target.astype(wide)), weight), reduction).astype(p.dtype)


def _logistic(x: jax.Array, target: jax.Array, pos_weight: jax.Array | None) -> jax.Array:
    require_same_shape(x, target)
    return _weighted(target * jax.nn.softplus(-x), pos_weight) + (1 - target) * jax.nn.softplus(x)


@kernel(Promote.FLOAT, keep=["target", "weight", "pos_weight"])
def binary_cross_entropy_with_logits(
    x: jax.Array, target: jax.Array, weight: jax.Array | None, pos_weight: jax.Array | None, *, reduction: str
) -> jax.Array:
    return reduce(_weighted(_logistic(x, target.astype(x.dtype), pos_weight), weight), reduction)


@kernel(Promote.FLOAT)
def multilabel_soft_margin_loss(
    x: jax.Array, target: jax.Array, weight: jax.Array | None, *, reduction: str
) -> jax.Array:
    return reduce(_weighted(_logistic(x, target, None), weight).mean(-1), reduction)


@kernel(Promote.FLOAT)
def soft_margin_loss(x: jax.Array, target: jax.Array, *, reduction: str) -> jax.Array:
    require_same_shape(x, target)
    return reduce(jax.nn.softplus(-x * target), reduction)


@kernel(Promote.FLOAT)
def kl_div(log_p: jax.Array, target: jax.Array, *, log_target: bool, reduction: str) -> jax.Array:
    """`reduction` may also be "batchmean"."""
    if log_target:
        terms = jnp.exp(target) * (target - log_p)
    else:
        counted = target > 0
        terms = jnp.where(counted, target * (jnp.log(jnp.where(counted, target, 1)) - jnp.where(counted, log_p, 0)), 0)
    if reduction == "batchmean":
        return reduce(terms, "sum") / math.prod(log_p.shape[:1])
    return reduce(terms, reduction)


@kernel(Promote.FLOAT, keep=["target"])
def poisson_nll_loss(
    x: jax.Array, target: jax.Array, *, log_input: bool, full: bool, eps: float, reduction: str
) -> jax.Array:
    count = target.astype(x.dtype)
    losses = jnp.exp(x) - count * x if log_input else x - count * jnp.log(x + eps)
    if full:
        large = jnp.where(count > 1, count, 1)
        losses += jnp.where(count > 1, (large + 0.5) * jnp.log(large) - large + _HALF_LOG_TAU, 0)
    return reduce(losses, reduction)


@kernel(Promote.FLOAT)
def gaussian_nll_loss(
    x: jax.Array, target: jax.Array, variance: jax.Array, *, full: bool, eps: float, reduction: str
) -> jax.Array:
    variance = jnp.maximum(variance[..., None] if x.ndim and variance.shape == x.shape[:-1] else variance, eps)
    return reduce(0.5 * (jnp.log(variance) + jnp.square(x - target) / variance) + full * _HALF_LOG_TAU, reduction)


def _dice(x: jax.Array, target: jax.Array, axes: list[int] | None, smooth: float) -> jax.Array:
    require_same_shape(x, target)
    p, q = precise(x), target.astype(accumulator_dtype(x))
    return (1 - 2 * (p * q).sum(axes) / ((p * p + q * q).sum(axes) + smooth)).astype(x.dtype)


@kernel(Promote.FLOAT)
def dice_loss(x: jax.Array, target: jax.Array, *, smooth: float) -> jax.Array:
    return _dice(x, target, None, smooth)


@kernel(Promote.FLOAT)
def multi_class_dice_loss(x: jax.Array, target: jax.Array, weights: jax.Array | None, *, ignored: int) -> jax.Array:
    """The mean of the classes' losses, in which the `ignored` class counts as 0. Each has a row of `weights`."""
    if x.ndim < 2 or (weights is not None and weights.shape[0] != x.shape[1]):
        raise ValueError("the input must have the shape (N, C, *), and the weights C rows")
    losses = jnp.where(jnp.arange(x.shape[1]) == ignored, 0, _dice(x, target, [0, *range(2, x.ndim)], 1e-5))
    return losses.mean() if weights is None else (losses[:, None] * weights).mean(0)
