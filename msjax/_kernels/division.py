"""Quotients and remainders. For integers divided by 0, each spelling has the result that it has in MindSpore."""

import functools
from collections.abc import Callable

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

from msjax._kernels.pointwise import Kernel, adopt, common, product, quotient

true_divide = adopt(jnp.true_divide)


def not_a_number(dtype: np.dtype) -> np.integer:
    """What an integer result holds where MindSpore computed NaN or infinity in floats, and converted that."""
    return dtype.type(np.iinfo(dtype).min if dtype.itemsize >= 4 else 0)


def _saturated(x: jax.Array) -> jax.Array:
    """The integer nearest to x / 0, and 0 for 0 / 0."""
    limits, number = np.iinfo(x.dtype), x.dtype.type
    return jnp.where(x > 0, number(limits.max), jnp.where(x < 0, number(limits.min), number(0)))


def _by_zero(result: Callable[[jax.Array], jax.typing.ArrayLike]) -> Callable[[Kernel], Kernel]:
    """Make a kernel give `result(x)` where an integer is divided by 0. A boolean divided by False stays."""

    def decorate(function: Kernel) -> Kernel:
        @functools.wraps(function)
        def run(x: jax.Array, y: jax.Array) -> jax.Array:
            if x.dtype == bool:
                return jnp.where(y, function(x.astype(np.uint8), y.astype(np.uint8)).astype(bool), x)
            return jnp.where(y == 0, result(x), function(x, y)) if x.dtype.kind in "iu" else function(x, y)

        return run

    return decorate


@quotient
def div(x: jax.Array, y: jax.Array) -> jax.Array:
    return x / y


@common
@_by_zero(_saturated)
def real_div(x: jax.Array, y: jax.Array) -> jax.Array:
    return lax.div(*jnp.broadcast_arrays(x, y))


@common
@_by_zero(_saturated)
def floor_divide(x: jax.Array, y: jax.Array) -> jax.Array:
    if not jnp.issubdtype(x.dtype, jnp.floating):
        return x // y
    return lax.stop_gradient(jnp.where(y == 0, x / y, x // y))  # JAX gives NaN where this gives ±inf


def _number(x: jax.Array) -> jax.Array:
    if x.dtype == bool:
        raise TypeError("the inputs cannot both be bools")
    return x


@common
def truncate_div(x: jax.Array, y: jax.Array) -> jax.Array:
    return jnp.trunc(real_div(_number(x), y))


@common
@_by_zero(lambda x: not_a_number(x.dtype))
def div_towards_zero(x: jax.Array, y: jax.Array) -> jax.Array:
    return jnp.trunc(lax.div(*jnp.broadcast_arrays(x, y)))


@product
def rounded_div(x: jax.Array, y: jax.Array, *, down: bool) -> jax.Array:
    return floor_divide(x, y) if down else div_towards_zero(x, y)


@common
def inv(x: jax.Array) -> jax.Array:
    return div_towards_zero(jnp.ones_like(x), x) if x.dtype.kind in "biu" else 1 / x


@common
@_by_zero(lambda x: not_a_number(x.dtype))
def floor_mod(x: jax.Array, y: jax.Array) -> jax.Array:
    return jnp.remainder(x, y)


@common
@_by_zero(lambda x: x)
def remainder(x: jax.Array, y: jax.Array) -> jax.Array:
    return jnp.remainder(x, y)


@common
def truncate_mod(x: jax.Array, y: jax.Array) -> jax.Array:
    return _by_zero(jnp.zeros_like)(jnp.fmod)(_number(x), y)


@product
@_by_zero(lambda x: x)
def fmod(x: jax.Array, y: jax.Array) -> jax.Array:
    return jnp.fmod(x, y)
