"""The update rules of Adam's family as Optax transformations. In all of them m averages g, and v averages g²."""

import functools

import jax
import jax.numpy as jnp
from jax import Array

from msjax._kernels.rules import Rule, Scalar, Step, counted, per_weight, timed

Betas = tuple[float, float]


def _toward(average: Array, value: Array, beta: Scalar) -> Array:
    return average + (1 - beta) * (value - average)


def _adaptive(
    lr: Scalar, beta1: Scalar, beta2: Scalar, eps: Scalar, shrink: Scalar | None, nesterov: bool, amsgrad: bool
) -> Rule:
    """w -= lr·m/(√v + eps) + shrink·w. State: m, v, and with AMSGrad the peak of v, which then takes its place."""

    def step(w: Array, g: Array, m: Array, v: Array, *peak: Array) -> Step:
        m, v = _toward(m, g, beta1), _toward(v, g * g, beta2)
        peak = tuple(jnp.maximum(earlier, v) for earlier in peak)
        update = -lr * (_toward(m, g, beta1) if nesterov else m) / (jnp.sqrt(peak[0] if amsgrad else v) + eps)
        return update if shrink is None else update - shrink * w, m, v, *peak

    return per_weight(step, *[0] * (3 if amsgrad else 2))


def adam_at(
    power1: Scalar, power2: Scalar, lr: Scalar, beta1: Scalar, beta2: Scalar, eps: Scalar, nesterov: bool, amsgrad: bool
) -> Rule:
    """w -= lr·√(1 - β2^t)/(1 - β1^t) · m/(√v + eps), given the powers. State: m, v, with AMSGrad the peak of v.

    Unlike in `optax.adam`, eps is added to the uncorrected √v, which matters when gradients are tiny.
    """
    return _adaptive(lr * jnp.sqrt(1 - power2) / (1 - power1), beta1, beta2, eps, None, nesterov, amsgrad)


def adam(lr: Scalar, beta1: Scalar, beta2: Scalar, eps: Scalar, nesterov: bool, amsgrad: bool) -> Rule:
    """`adam_at`, keeping the powers. State: β1^t, β2^t, then as there."""
    return timed(
        lambda power1, power2: adam_at(power1, power2, lr, beta1, beta2, eps, nesterov, amsgrad),
        (1.0, 1.0),
        lambda power1, power2: (power1 * beta1, power2 * beta2),
    )


def counted_adam(lr: Scalar, betas: Betas, eps: float, amsgrad: bool) -> Rule:
    """`adam_at`, counting the steps. State: t, then as there."""
    return counted(lambda t: adam_at(betas[0] ** t, betas[1] ** t, lr, *betas, eps, False, amsgrad))


def adam_weight_decay(lr: Scalar, beta1: Scalar, beta2: Scalar, eps: Scalar, weight_decay: Scalar | None) -> Rule:
    """w -= lr·(m/(√v + eps) + wd·w). Unlike `optax.adamw` it has no bias correction. State: m, v."""
    return _adaptive(lr, beta1, beta2, eps, None if weight_decay is None else lr * weight_decay, False, False)


def adamw_at(
    t: Scalar, lr: Scalar, beta1: Scalar, beta2: Scalar, eps: Scalar, weight_decay: Scalar | None, amsgrad: bool
) -> Rule:
    """Step `t` of PyTorch's AdamW, with eps added to the corrected √v. State: as in `adam_at`."""
    root = jnp.sqrt(1 - beta2**t)
    shrink = None if weight_decay is None else lr * weight_decay
    return _adaptive(lr * root / (1 - beta1**t), beta1, beta2, eps * root, shrink, False, amsgrad)


def adamw(lr: Scalar, betas: Betas, eps: float, weight_decay: float, amsgrad: bool, start: int = 0) -> Rule:
    """`adamw_at`, counting the steps. State: a count from `start`, then as there."""
    return counted(lambda t: adamw_at(t, lr, *betas, eps, weight_decay or None, amsgrad), start)


def lamb(lr: Scalar, beta1: Scalar, beta2: Scalar, eps: Scalar, weight_decay: Scalar | None) -> Rule:
    """r = m̂/(√v̂ + eps) + wd·w, then w -= lr·r·‖w‖/‖r‖. State: t, m, v."""
    import optax

    return optax.lamb(lr, beta1, beta2, eps, weight_decay=0.0 if weight_decay is None else weight_decay)


def adamax_at(power: Scalar, lr: Scalar, beta1: Scalar, beta2: Scalar, eps: Scalar) -> Rule:
    """u = max(β2·u, |g|), then w -= lr/(1 - β1^t) · m/(u + eps), given the power. State: m, u."""

    def step(w: Array, g: Array, m: Array, u: Array) -> Step:
        m, u = _toward(m, g, beta1), jnp.maximum(beta2 * u, jnp.abs(g))
        return -lr / (1 - power) * m / (u + eps), m, u

    return per_weight(step, 0, 0)


def adamax(lr: Scalar, beta1: Scalar, beta2: Scalar, eps: Scalar) -> Rule:
    """`adamax_at`, keeping the power. State: β1^t, m, u."""
    return timed(lambda power: adamax_at(power, lr, beta1, beta2, eps), (1.0,), lambda power: (power * beta1,))


def torch_adamax(lr: Scalar, betas: Betas, eps: float) -> Rule:
    """As `adamax`, but u = max(β2·u, |g| + eps). State: t, m, u."""
    import optax

    return optax.adamax(lr, *betas, eps)


def nadam(lr: Scalar, betas: Betas, eps: float, momentum_decay: float) -> Rule:
    """Adam with Nesterov momentum μ that rises on Dozat's schedule. State: t, m, v, the product of all μ."""

    def step(t: Array, w: Array, g: Array, m: Array, v: Array, product: Array) -> Step:
        mu, upcoming = (betas[0] * (1 - 0.5 * 0.96 ** (time * momentum_decay)) for time in (t, t + 1))
        m, v, product = _toward(m, g, betas[0]), _toward(v, g * g, betas[1]), product * mu
        direction = (1 - mu) / (1 - product) * g + upcoming / (1 - product * upcoming) * m
        return -lr * direction / (jnp.sqrt(v / (1 - betas[1] ** t)) + eps), m, v, product

    return counted(lambda t: per_weight(functools.partial(step, t), 0, 0, lambda w: jnp.ones((), w.dtype)))


def radam(lr: Scalar, betas: Betas, eps: float) -> Rule:
    """Adam with a rectified rate, and plain momentum until v has averaged enough steps. State: t, m, v."""
    longest = 2 / (1 - betas[1]) - 1

    def step(t: Array, w: Array, g: Array, m: Array, v: Array) -> Step:
        m, v, power = _toward(m, g, betas[0]), _toward(v, g * g, betas[1]), betas[1] ** t
        length = longest - 2 * t * power / (1 - power)
        variance = (length - 4) * (length - 2) * longest / ((longest - 4) * (longest - 2) * length)
        scale = jnp.where(length > 5, jnp.sqrt(jnp.abs(variance) * (1 - power)) / (jnp.sqrt(v) + eps), 1)
        return -lr * scale * m / (1 - betas[0] ** t), m, v

    return counted(lambda t: per_weight(functools.partial(step, t), 0, 0))


def factor_shapes(shape: tuple[int, ...]) -> tuple[tuple[int, ...], ...]:
    """The shapes of Adafactor's averages of g² by row, by column and in full. Those it does not use are (1,)."""
    return (shape[:-1], shape[:-2] + shape[-1:], (1,)) if len(shape) > 1 else ((1,), (1,), shape)


def _rms(x: Array) -> Array:
    return jnp.sqrt(jnp.mean(x * x))


def adafactor_at(
    floor: Scalar,
    least_scale: Scalar,
    threshold: Scalar,
    beta1: Scalar,
    beta2: Scalar,
    weight_decay: Scalar | None,
    lr: Scalar,
    scaled: bool,
    first_moment: bool,
) -> Rule:
    """Adafactor (Shazeer and Stern, 2018). State: those of `factor_shapes`, then any average of the steps."""

    def step(w: Array, g: Array, rows: Array, columns: Array, v: Array, *m: Array) -> Step:
        squares = g * g + floor
        if w.ndim > 1:
            rows, columns = _toward(rows, squares.mean(-1), beta2), _toward(columns, squares.mean(-2), beta2)
            by_row = jax.lax.rsqrt(rows / rows.mean(-1, keepdims=True))
            direction = g * by_row[..., None] * jax.lax.rsqrt(columns)[..., None, :]
        else:
            v = _toward(v, squares, beta2)
            direction = g * jax.lax.rsqrt(v)
        rate = lr * jnp.maximum(least_scale, _rms(w)) if scaled else lr
        descent = rate * direction / jnp.maximum(1, _rms(direction) / threshold)
        m = tuple(_toward(average, descent, beta1) for average in m)
        descent = m[0] if first_moment else descent
        return -descent if weight_decay is None else -descent - weight_decay * rate * w, rows, columns, v, *m

    def zeros(number: int, w: Array) -> Array:
        return jnp.zeros(factor_shapes(w.shape)[number], w.dtype)

    return per_weight(step, *(functools.partial(zeros, number) for number in range(3)), *[0] * first_moment)
