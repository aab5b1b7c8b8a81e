"""MindSpore's update rules as Optax transformations: descent with momentum, and rates that adapt to g².

Optax's own pieces are used wherever their formula and their state are MindSpore's. Adam's family is in `adam`.
"""

import jax
import jax.numpy as jnp
from jax import Array

from msjax._kernels.rules import Rule, Scalar, Step, counted, per_weight


def _shrunk(x: Array, by: Scalar) -> Array:
    return jnp.sign(x) * jnp.maximum(jnp.abs(x) - by, 0)


def _one(weight: Array) -> Array:
    return jnp.ones((), weight.dtype)


def momentum(lr: Scalar, decay: Scalar | None = None, nesterov: bool = False) -> Rule:
    """a = μa + g, then w -= lr·a. State: a, unless there is no `decay`."""
    import optax

    return optax.sgd(lr, decay, nesterov)


def keras_momentum(lr: Scalar, decay: Scalar, nesterov: bool) -> Rule:
    """a = μa - lr·g, then w += a. State: a."""
    import optax

    return optax.chain(optax.scale(-lr), optax.trace(decay, nesterov))


def _damped(g: Array, a: Array, first: Array, decay: Scalar, dampening: Scalar, nesterov: bool) -> Step:
    """The direction and the new accumulation. Without momentum MindSpore neither dampens nor accumulates."""
    stepped = jnp.where(first, g, decay * a + (1 - dampening) * g)
    return jnp.where(decay > 0, g + decay * stepped if nesterov else stepped, g), jnp.where(decay > 0, stepped, a)


def sgd(lr: Scalar, decay: Scalar, dampening: Scalar, weight_decay: Scalar | None, nesterov: bool) -> Rule:
    """As `momentum`, but gradients after the first count 1 - dampening. State: a, and 1 until the first step."""

    def step(w: Array, g: Array, a: Array, first: Array) -> Step:
        g = g if weight_decay is None else g + weight_decay * w
        direction, a = _damped(g, a, first > 0, decay, dampening, nesterov)
        return -lr * direction, a, jnp.where(decay > 0, 0, first)

    return per_weight(step, 0, 1)


def counted_sgd(lr: Scalar, decay: Scalar, dampening: Scalar, nesterov: bool) -> Rule:
    """`sgd` that knows the first step by counting. State: t, a."""

    def step(t: Array, g: Array, a: Array) -> Step:
        direction, a = _damped(g, a, t == 1, decay, dampening, nesterov)
        return -lr * direction, a

    return counted(lambda t: per_weight(lambda w, g, a: step(t, g, a), 0))


def averaged_sgd(lr: Scalar, lambd: float, alpha: float, t0: float) -> Rule:
    """w = w·(1 - λη) - η·g, with a falling rate η and an average of w from step t0 on. State: t, η, μ, the average."""

    def step(t: Array, w: Array, g: Array, eta: Array, mu: Array, average: Array) -> Step:
        update = -jnp.where(t == 1, lr, eta) * (lambd * w + g)
        average = jnp.where(mu == 1, w + update, average + (w + update - average) * mu)
        return update, lr / (1 + lambd * lr * t) ** alpha, 1 / jnp.maximum(1, t - t0), average

    return counted(lambda t: per_weight(lambda *arrays: step(t, *arrays), lambda w: 0 * _one(w), _one, 0))


def rprop(lr: Scalar, etas: tuple[float, float], step_sizes: tuple[float, float]) -> Rule:
    """Steps by the sign of g, which grow while it stays and shrink when it flips. State: t, the last g, the sizes."""

    def step(t: Array, g: Array, last: Array, size: Array) -> Step:
        agreement = g * last
        factor = jnp.where(agreement > 0, etas[1], jnp.where(agreement < 0, etas[0], 1))
        size = jnp.clip(jnp.where(t == 1, lr, size) * factor, *step_sizes)
        g = jnp.where(agreement < 0, 0, g)
        return -jnp.sign(g) * size, g, size

    return counted(lambda t: per_weight(lambda w, *arrays: step(t, *arrays), 0, 0))


def signed(lr: Scalar, base: Scalar, sign_decay: Scalar, beta: Scalar, exponential: bool) -> Rule:
    """AddSign or PowerSign: g counts more where its sign is that of its average m. State: m."""

    def step(w: Array, g: Array, m: Array) -> Step:
        m = beta * m + (1 - beta) * g
        agreement = sign_decay * jnp.sign(g) * jnp.sign(m)
        return -lr * (jnp.exp(base * agreement) if exponential else base + agreement) * g, m

    return per_weight(step, 0)


def proximal_descent(lr: Scalar, l1: Scalar, l2: Scalar) -> Rule:
    """A plain step, then the proximal map of the two penalties."""
    return per_weight(lambda w, g: (_proximal(w, g, lr, l1, l2),))


def _proximal(w: Array, g: Array, rate: Scalar, l1: Scalar, l2: Scalar) -> Array:
    return _shrunk(w - rate * g, rate * l1) / (1 + rate * l2) - w


def adagrad(lr: Scalar, eps: Scalar | None, update_slots: bool = True, start: float = 0) -> Rule:
    """s += g², then w -= lr·g/(√s + eps), or without an eps w -= lr·g/√(s + 1e-8). State: s."""

    def step(w: Array, g: Array, s: Array) -> Step:
        s = s + g * g if update_slots else s
        return -lr * g / (jnp.sqrt(s + 1e-8) if eps is None else jnp.sqrt(s) + eps), s

    return per_weight(step, start)


def decaying_adagrad(lr: Scalar, lr_decay: float, eps: float, start: float) -> Rule:
    """`adagrad` at the rate lr / (1 + (t - 1)·lr_decay). State: t, s."""
    return counted(lambda t: adagrad(lr / (1 + (t - 1) * lr_decay), eps, True, start))


def proximal_adagrad(lr: Scalar, l1: Scalar, l2: Scalar, start: float = 0) -> Rule:
    """s += g², then `proximal_descent` at the rate lr/√s. State: s."""

    def step(w: Array, g: Array, s: Array) -> Step:
        s = s + g * g
        return _proximal(w, g, lr * jax.lax.rsqrt(s), l1, l2), s

    return per_weight(step, start)


def dual_adagrad(lr: Scalar, l1: Scalar, l2: Scalar, t: Scalar) -> Rule:
    """Dual averaging: w follows from the sums of g and g² alone. State: those sums."""

    def step(w: Array, g: Array, total: Array, s: Array) -> Step:
        total, s = total + g, s + g * g
        return -lr * _shrunk(total, l1 * t) / (l2 * t * lr + jnp.sqrt(s)) - w, total, s

    return per_weight(step, 0, 0)


def ftrl(lr: Scalar, l1: Scalar, l2: Scalar, lr_power: Scalar, shrinkage: Scalar = 0, start: float = 0) -> Rule:
    """Follow the regularised leader (McMahan et al., 2013). State: the sum of g², and the linear term."""

    def step(w: Array, g: Array, s: Array, linear: Array) -> Step:
        grown = s + g * g
        linear += g + 2 * shrinkage * w - (grown**-lr_power - s**-lr_power) / lr * w
        leader = -_shrunk(linear, l1) / (grown**-lr_power / lr + 2 * l2)
        return jnp.where(jnp.abs(linear) > l1, leader, 0) - w, grown, linear

    return per_weight(step, start, 0)


def adadelta(lr: Scalar, rho: Scalar, eps: Scalar) -> Rule:
    """w -= lr·g·√(u + eps)/√(s + eps), where s and u average g² and the squared steps. State: s, u."""
    import optax

    return optax.chain(optax.scale_by_adadelta(rho, eps), optax.scale(-lr))


def rmsprop(lr: Scalar, rho: Scalar, decay: Scalar, eps: Scalar, centered: bool) -> Rule:
    """a = μa + lr·g/√(s + eps), then w -= a, where s averages g² from 1. State: if centered the mean of g; s, a."""
    import optax

    scaled = (optax.scale_by_stddev if centered else optax.scale_by_rms)(rho, eps, initial_scale=1)
    return optax.chain(scaled, optax.scale(lr), optax.trace(decay), optax.scale(-1))


def torch_rmsprop(lr: Scalar, rho: float, decay: float, eps: float, centered: bool) -> Rule:
    """a = μa + g/(√s + eps), then w -= lr·a. State: if centered the mean of g; s; with momentum a."""
    import optax

    scaled = (optax.scale_by_stddev if centered else optax.scale_by_rms)(rho, eps, eps_in_sqrt=False)
    return optax.chain(scaled, momentum(lr, decay or None))


def lars(
    weight: Array,
    gradient: Array,
    weight_squares: Array,
    gradient_squares: Array,
    weight_decay: Array,
    lr: Array,
    *,
    epsilon: float,
    coefficient: float,
    clip: bool,
) -> Array:
    """The decayed gradient, scaled by the layer's ratio of weight to gradient."""
    size, slope = jnp.sqrt(weight_squares.reshape(())), jnp.sqrt(gradient_squares.reshape(()))
    weight_decay = weight_decay.reshape(())
    trust = jnp.where((size > 0) & (slope > 0), coefficient * size / (slope + weight_decay * size + epsilon), 1)
    trust = jnp.minimum(trust / lr.reshape(()), 1) if clip else trust
    return ((gradient + weight_decay * weight) * trust).astype(gradient.dtype)
