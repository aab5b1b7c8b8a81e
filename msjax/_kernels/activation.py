"""Activation functions. The strictness of each comparison gives MindSpore's gradient at that kink."""

import jax
import jax.numpy as jnp

from msjax._kernels import scores
from msjax._kernels.elementwise import clamp
from msjax._kernels.pointwise import floating, widened
from msjax._kernels.spec import normalize_axes, normalize_axis

_SELU_ALPHA, _SELU_SCALE = 1.6732632423543772, 1.0507009873554805


def relu(x: jax.Array) -> jax.Array:
    return jax.nn.relu(x)


def relu6(x: jax.Array) -> jax.Array:
    return clamp(relu(x), None, 6)


def leaky_relu(x: jax.Array, alpha: jax.Array) -> jax.Array:
    """The gradient at 0 is the mean of the two slopes."""
    return rectify(x, jnp.where(x == 0, (1 + alpha) / 2, alpha))


def rectify(x: jax.Array, slope: jax.Array) -> jax.Array:
    """The gradient at 0 is `slope`."""
    return jnp.where(x > 0, x, slope.astype(x.dtype) * x)


def prelu(x: jax.Array, weight: jax.Array) -> jax.Array:
    channels = x.shape[1] if x.ndim > 1 else 1
    if weight.ndim > 1 or weight.size not in (1, channels):
        raise ValueError(f"'weight' must have shape (1,) or ({channels},), but has shape {weight.shape}")
    return rectify(x, weight.reshape((-1, *[1] * (x.ndim - 2)) if x.ndim else ()))


@floating
def elu(x: jax.Array, alpha: jax.Array | float) -> jax.Array:
    return jnp.where(x >= 0, x, alpha * jnp.expm1(jnp.where(x >= 0, 0, x)))


@floating
@widened
def celu(x: jax.Array, alpha: jax.Array) -> jax.Array:
    return jnp.where(x >= 0, x, alpha * jnp.expm1(jnp.where(x >= 0, 0, x) / alpha))


@widened
def selu(x: jax.Array) -> jax.Array:
    return _SELU_SCALE * elu(x, _SELU_ALPHA)


@floating
@widened
def gelu(x: jax.Array, *, approximate: bool) -> jax.Array:
    return jax.nn.gelu(x, approximate)


@floating
@widened
def fast_gelu(x: jax.Array) -> jax.Array:
    return x * jax.nn.sigmoid(1.702 * x)


@floating
def sigmoid(x: jax.Array) -> jax.Array:
    return jax.nn.sigmoid(x)


@floating
def logsigmoid(x: jax.Array) -> jax.Array:
    return jax.nn.log_sigmoid(x)


@floating
def silu(x: jax.Array) -> jax.Array:
    return jax.nn.silu(x)


@floating
@widened
def mish(x: jax.Array) -> jax.Array:
    return jax.nn.mish(x)


@floating
@widened
def softplus(x: jax.Array, beta: jax.Array, threshold: jax.Array) -> jax.Array:
    return jnp.where(beta * x > threshold, x, jax.nn.softplus(beta * x) / beta)


@floating
def softsign(x: jax.Array) -> jax.Array:
    return jax.nn.soft_sign(x)


@floating
@widened
def tanhshrink(x: jax.Array) -> jax.Array:
    return x - jnp.tanh(x)


def strict_clamp(x: jax.Array, low: jax.Array | float, high: jax.Array | float) -> jax.Array:
    """The gradient on an edge is 0."""
    return jnp.where(x <= low, low, jnp.where(x >= high, high, x)).astype(x.dtype)


@widened
def hardsigmoid(x: jax.Array) -> jax.Array:
    return (strict_clamp(x, -3, 3) + 3) / 6


@widened
def hardswish(x: jax.Array) -> jax.Array:
    return x * (clamp(x, -3, 3) + 3) / 6


@floating
def hardshrink(x: jax.Array, lambd: jax.Array) -> jax.Array:
    return jnp.where(jnp.abs(x) <= lambd, 0, x)


@floating
def softshrink(x: jax.Array, lambd: jax.Array) -> jax.Array:
    return x - clamp(x, -lambd, lambd)


def threshold(x: jax.Array, limit: jax.Array, value: jax.Array) -> jax.Array:
    return jnp.where(x > limit, x, value.astype(x.dtype))


def _halves(x: jax.Array, axis: int) -> list[jax.Array]:
    axis = normalize_axis(axis, x.ndim)
    if not x.ndim or x.shape[axis] % 2:
        raise ValueError(f"the input must have an even size along axis {axis}")
    return jnp.split(x, 2, axis)


@floating
def glu(x: jax.Array, *, axis: int) -> jax.Array:
    values, gates = _halves(x, axis)
    return values * sigmoid(gates)


@floating
def swiglu(x: jax.Array, *, axis: int) -> jax.Array:
    gates, values = _halves(x, axis)
    return silu(gates) * values


@floating
def softmax(x: jax.Array, *, axis: tuple[int, ...]) -> jax.Array:
    return scores.softmax(x, normalize_axes(axis, x.ndim))


@floating
def log_softmax(x: jax.Array, *, axis: tuple[int, ...]) -> jax.Array:
    return scores.log_softmax(x, normalize_axes(axis, x.ndim))
