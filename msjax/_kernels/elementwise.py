"""Arithmetic, comparisons and functions of one element."""

import jax
import jax.numpy as jnp
from jax import lax

from msjax._kernels.spec import Promote, kernel

common = kernel(Promote.COMMON)
floating = kernel(Promote.FLOAT)


@common
def add(x: jax.Array, y: jax.Array) -> jax.Array:
    return x + y


@common
def sub(x: jax.Array, y: jax.Array) -> jax.Array:
    return x ^ y if x.dtype == bool else x - y


@common
def mul(x: jax.Array, y: jax.Array) -> jax.Array:
    return x * y


@floating
def div(x: jax.Array, y: jax.Array) -> jax.Array:
    return x / y


@common
def floor_divide(x: jax.Array, y: jax.Array) -> jax.Array:
    return x // y


@common
def truncate_div(x: jax.Array, y: jax.Array) -> jax.Array:
    if jnp.issubdtype(x.dtype, jnp.integer):
        return lax.div(*jnp.broadcast_arrays(x, y))
    return jnp.trunc(x / y)


@common
def remainder(x: jax.Array, y: jax.Array) -> jax.Array:
    return x % y


@common
def pow_(x: jax.Array, y: jax.Array) -> jax.Array:
    if jnp.issubdtype(x.dtype, jnp.signedinteger):  # a negative power truncates to 0, unless the base is ±1
        return jnp.where((y < 0) & (jnp.abs(x) != 1), 0, x ** jnp.abs(y))
    return x**y


def integer_pow(x: jax.Array, *, exponent: int) -> jax.Array:
    return lax.integer_pow(x, exponent)


@common
def maximum(x: jax.Array, y: jax.Array) -> jax.Array:
    return jnp.maximum(x, y)


@common
def minimum(x: jax.Array, y: jax.Array) -> jax.Array:
    return jnp.minimum(x, y)


@common
def equal(x: jax.Array, y: jax.Array) -> jax.Array:
    return x == y


@common
def not_equal(x: jax.Array, y: jax.Array) -> jax.Array:
    return x != y


@common
def less(x: jax.Array, y: jax.Array) -> jax.Array:
    return x < y


@common
def less_equal(x: jax.Array, y: jax.Array) -> jax.Array:
    return x <= y


@common
def greater(x: jax.Array, y: jax.Array) -> jax.Array:
    return x > y


@common
def greater_equal(x: jax.Array, y: jax.Array) -> jax.Array:
    return x >= y


@common
def bitwise_and(x: jax.Array, y: jax.Array) -> jax.Array:
    return x & y


@common
def bitwise_or(x: jax.Array, y: jax.Array) -> jax.Array:
    return x | y


@common
def bitwise_xor(x: jax.Array, y: jax.Array) -> jax.Array:
    return x ^ y


def logical_not(x: jax.Array) -> jax.Array:
    return jnp.logical_not(x)


@kernel(Promote.COMMON, keep=["condition"])
def where(condition: jax.Array, x: jax.Array, y: jax.Array) -> jax.Array:
    if condition.dtype != bool:
        raise TypeError(f"'condition' must hold booleans, but has dtype {condition.dtype}")
    return jnp.where(condition, x, y)


@common
def neg(x: jax.Array) -> jax.Array:
    return -x


@jax.custom_jvp
def _real_abs(x: jax.Array) -> jax.Array:
    return jnp.abs(x)


_real_abs.defjvps(lambda tangent, _, x: tangent * jnp.sign(x))  # 0 at the kink, where JAX has 1


@common
def abs_(x: jax.Array) -> jax.Array:
    return _real_abs(x) if jnp.issubdtype(x.dtype, jnp.floating) else jnp.abs(x)


@common
def square(x: jax.Array) -> jax.Array:
    return x * x


@floating
def sqrt(x: jax.Array) -> jax.Array:
    return jnp.sqrt(x)


@floating
def exp(x: jax.Array) -> jax.Array:
    return jnp.exp(x)


@floating
def log(x: jax.Array) -> jax.Array:
    return jnp.log(x)


@floating
def sin(x: jax.Array) -> jax.Array:
    return jnp.sin(x)


@floating
def cos(x: jax.Array) -> jax.Array:
    return jnp.cos(x)


@floating
def tanh(x: jax.Array) -> jax.Array:
    return jnp.tanh(x)
