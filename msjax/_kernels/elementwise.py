"""Arithmetic, comparisons, logic, rounding and selection."""

import functools
import operator
from collections.abc import Callable

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

from msjax._kernels.division import not_a_number, real_div
from msjax._kernels.pointwise import adopt, common, floating, product, widened
from msjax._kernels.spec import Promote, kernel, require_integers

multiply = adopt(jnp.multiply, Promote.COMMON)

equal = adopt(jnp.equal, Promote.COMMON)
not_equal = adopt(jnp.not_equal, Promote.COMMON)
less = adopt(jnp.less, Promote.COMMON)
less_equal = adopt(jnp.less_equal, Promote.COMMON)
greater = adopt(jnp.greater, Promote.COMMON)
greater_equal = adopt(jnp.greater_equal, Promote.COMMON)
isnan = adopt(jnp.isnan, Promote.NONE)
isinf = adopt(jnp.isinf, Promote.NONE)
isfinite = adopt(jnp.isfinite, Promote.NONE)
isposinf = adopt(jnp.isposinf, Promote.NONE)
isneginf = adopt(jnp.isneginf, Promote.NONE)

logical_and = adopt(jnp.logical_and, Promote.NONE)
logical_or = adopt(jnp.logical_or, Promote.NONE)
logical_xor = adopt(jnp.logical_xor, Promote.NONE)
logical_not = adopt(jnp.logical_not, Promote.NONE)
bitwise_and = adopt(jnp.bitwise_and, Promote.COMMON)
bitwise_or = adopt(jnp.bitwise_or, Promote.COMMON)
bitwise_xor = adopt(jnp.bitwise_xor, Promote.COMMON)
invert = adopt(jnp.invert, Promote.COMMON)
left_shift = adopt(jnp.left_shift, Promote.COMMON)
right_shift = adopt(jnp.right_shift, Promote.COMMON)

floor = adopt(jnp.floor, Promote.COMMON)
ceil = adopt(jnp.ceil, Promote.COMMON)
trunc = adopt(jnp.trunc, Promote.COMMON)


def less_than_number(x: jax.Array, number: jax.Array) -> jax.Array:
    """Unlike the other comparisons, MindSpore's eager `<` does not first fit the number into a narrow dtype."""
    dtype = x.dtype if x.dtype in (np.uint32, np.uint64) and number.dtype == np.int32 else jnp.result_type(x, number)
    dtype = jnp.promote_types(dtype, np.float32) if jnp.issubdtype(dtype, jnp.floating) else dtype
    return x.astype(dtype) < number.astype(dtype)


@common
def add(x: jax.Array, y: jax.Array) -> jax.Array:
    return x + y


@common
def sub(x: jax.Array, y: jax.Array) -> jax.Array:
    return x ^ y if x.dtype == bool else x - y


@common
def sub_scaled(x: jax.Array, y: jax.Array, alpha: jax.Array) -> jax.Array:
    return sub(x, alpha * y)


@kernel(Promote.SAME)
def addn(xs: list[jax.Array]) -> jax.Array:
    if len({x.shape for x in xs}) != 1:
        raise ValueError("'x' must hold one or more Tensors of one shape")
    return functools.reduce(operator.add, xs)


@product
def mul(x: jax.Array, y: jax.Array) -> jax.Array:
    return x * y


@common
def mul_no_nan(x: jax.Array, y: jax.Array) -> jax.Array:
    return jnp.where(y == 0, jnp.nan_to_num(x, posinf=0, neginf=0), x) * y


@floating
def div_no_nan(x: jax.Array, y: jax.Array) -> jax.Array:
    return jnp.where(y == 0, 0, x / jnp.where(y == 0, 1, y))


@floating
def xdivy(x: jax.Array, y: jax.Array) -> jax.Array:
    return jnp.where(x == 0, 0, x / jnp.where(x == 0, 1, y))


@floating
def reciprocal(x: jax.Array) -> jax.Array:
    return 1 / x


@kernel(Promote.COMMON, keep=["value"])
def addcmul(x: jax.Array, first: jax.Array, second: jax.Array, value: jax.Array) -> jax.Array:
    return x + value.astype(x.dtype) * first * second


@kernel(Promote.COMMON, keep=["value"])
def addcdiv(x: jax.Array, first: jax.Array, second: jax.Array, value: jax.Array) -> jax.Array:
    return x + real_div(value.astype(x.dtype) * first, second)


@kernel(Promote.FLOAT, keep=["weight"])
@widened
def lerp(start: jax.Array, end: jax.Array, weight: jax.Array) -> jax.Array:
    return start + weight * (end - start)


@common
def squared_difference(x: jax.Array, y: jax.Array) -> jax.Array:
    return (x - y) * jnp.conj(x - y)


@common
def pow_(x: jax.Array, y: jax.Array) -> jax.Array:
    if jnp.issubdtype(x.dtype, jnp.signedinteger):  # a negative power truncates to 0, unless the base is ±1
        power = jnp.where((y < 0) & (jnp.abs(x) != 1), 0, x ** jnp.abs(y))
        return jnp.where((y < 0) & (x == 0), not_a_number(x.dtype), power)
    return x**y


def integer_pow(x: jax.Array, *, exponent: int) -> jax.Array:
    return lax.integer_pow(x, exponent)


@common
def square(x: jax.Array) -> jax.Array:
    return x * x


@common
def neg(x: jax.Array) -> jax.Array:
    return -x


@jax.custom_jvp
def _real_abs(x: jax.Array) -> jax.Array:
    return jnp.abs(x)


_real_abs.defjvps(lambda tangent, _, x: tangent * jnp.sign(x))  # 0 at the kink, where JAX has 1


@common
def abs_(x: jax.Array) -> jax.Array:
    return _real_abs(x) if jnp.issubdtype(x.dtype, jnp.floating) else jnp.abs(x).astype(x.dtype)


@common
def sign(x: jax.Array) -> jax.Array:
    return x if x.dtype == bool else jnp.where(jnp.isnan(x), 0, jnp.sign(x))


@jax.custom_jvp
def _nextafter(x: jax.Array, y: jax.Array) -> jax.Array:
    return jnp.nextafter(x, y)


_nextafter.defjvps(lambda dx, result, x, y: jnp.broadcast_to(dx, result.shape), None)


@kernel(Promote.FLOAT)
def nextafter(x: jax.Array, y: jax.Array) -> jax.Array:
    return _nextafter(x, y)


@kernel(Promote.COMMON, keep=["y"])
def copysign(x: jax.Array, y: jax.Array) -> jax.Array:
    return jnp.where(y < 0, -abs_(x), abs_(x))


@common
def heaviside(x: jax.Array, values: jax.Array) -> jax.Array:
    return jnp.where(x == 0, values, x > 0)


@common
def gcd(x: jax.Array, y: jax.Array) -> jax.Array:
    require_integers(x, "input")
    return jnp.gcd(x, y)


@common
def lcm(x: jax.Array, y: jax.Array) -> jax.Array:
    require_integers(x, "input")
    return jnp.lcm(x, y)


@common
def round_(x: jax.Array, *, decimals: int) -> jax.Array:
    if jnp.issubdtype(x.dtype, jnp.inexact):
        return jnp.round(x, decimals)
    if decimals >= 0:
        return x
    unit = 10**-decimals
    if unit > jnp.iinfo(x.dtype).max:
        return jnp.zeros_like(x)
    quotient, rest = jnp.divmod(x, unit)
    return (quotient + (rest + quotient % 2 > unit // 2)) * unit  # halves go to the even neighbour


@common
def fmax(x: jax.Array, y: jax.Array) -> jax.Array:
    return jnp.where((x >= y) | jnp.isnan(y), x, y)


@common
def fmin(x: jax.Array, y: jax.Array) -> jax.Array:
    return jnp.where((x <= y) | jnp.isnan(y), x, y)


@common
def clamp(x: jax.Array, low: jax.Array | float | None, high: jax.Array | float | None) -> jax.Array:
    """On an edge, `x` gets all of the gradient."""
    x = x if low is None else jnp.where(x < low, low, x)
    return x if high is None else jnp.where(x > high, high, x)


def clip_by_value(x: jax.Array, low: jax.Array | None, high: jax.Array | None) -> jax.Array:
    """Keeps the dtype of `x`. On an edge, `x` and the bound share the gradient."""
    return jnp.clip(x, *(None if bound is None else bound.astype(x.dtype) for bound in (low, high)))


@kernel(Promote.COMMON, keep=["condition"])
def where(condition: jax.Array, x: jax.Array, y: jax.Array) -> jax.Array:
    if condition.dtype != bool:
        raise TypeError(f"'condition' must hold booleans, but has dtype {condition.dtype}")
    return jnp.where(condition, x, y)


def nan_to_num(x: jax.Array, nan: jax.Array, posinf: jax.Array | None, neginf: jax.Array | None) -> jax.Array:
    return jnp.nan_to_num(x, nan=nan, posinf=posinf, neginf=neginf)


@kernel(Promote.COMMON, keep=["rtol", "atol"])
def isclose(x: jax.Array, y: jax.Array, rtol: jax.Array, atol: jax.Array, *, equal_nan: bool) -> jax.Array:
    return jnp.isclose(x, y, rtol, atol, equal_nan)


@floating
def approximate_equal(x: jax.Array, y: jax.Array, tolerance: jax.Array) -> jax.Array:
    return jnp.abs(x - y) < tolerance


@common
def array_equal(x: jax.Array, y: jax.Array, *, equal_nan: bool) -> jax.Array:
    return jnp.array_equal(x, y, equal_nan)


@common
def array_equiv(x: jax.Array, y: jax.Array) -> jax.Array:
    return jnp.array_equiv(x, y)


@kernel(Promote.SAME)
def equal_count(x: jax.Array, y: jax.Array) -> jax.Array:
    if x.shape != y.shape:
        raise ValueError("'x' and 'y' must have one shape")
    return jnp.count_nonzero(x == y).astype(x.dtype)[None]


def float_status(x: jax.Array) -> jax.Array:
    return (~jnp.isfinite(x).all()).astype(np.float32)[None]


def population_count(x: jax.Array) -> jax.Array:
    require_integers(x, "input_x")
    return lax.population_count(x).astype(np.uint8)


@common
def compare_and_bitpack(x: jax.Array, threshold: jax.Array) -> jax.Array:
    if not x.ndim or x.shape[-1] % 8 or threshold.ndim:
        raise ValueError("the last dimension of 'x' must be a multiple of 8, and 'threshold' must be 0-d")
    return jnp.packbits(x if x.dtype == bool else x > threshold, axis=-1)


def _choosing(choose: Callable[..., jax.Array], loses: Callable[..., jax.Array]) -> Callable[..., jax.Array]:
    """Equal operands share the gradient. Beside a NaN both get all of it, as in MindSpore, where JAX gives none."""

    def slope(tangent: jax.Array, _: jax.Array, own: jax.Array, other: jax.Array) -> jax.Array:
        return jnp.where(loses(own, other), 0, jnp.where(own == other, tangent / 2, tangent))

    function = jax.custom_jvp(lambda x, y: choose(x, y))
    function.defjvps(slope, lambda tangent, result, x, y: slope(tangent, result, y, x))
    return lambda x, y: (function if jnp.issubdtype(x.dtype, jnp.floating) else choose)(x, y)


_larger, _smaller = _choosing(jnp.maximum, jnp.less), _choosing(jnp.minimum, jnp.greater)


@kernel(Promote.COMMON)
def maximum(x: jax.Array, y: jax.Array) -> jax.Array:
    return _larger(x, y)


@kernel(Promote.COMMON)
def minimum(x: jax.Array, y: jax.Array) -> jax.Array:
    return _smaller(x, y)
