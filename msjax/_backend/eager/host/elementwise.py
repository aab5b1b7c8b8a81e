"""Arithmetic, comparisons, conversions and selection."""

import functools
import math

import numpy as np
from jax import lax

from msjax._backend.eager.graph import Unsupported
from msjax._backend.eager.host import tiles
from msjax._backend.eager.host.rules import LONG, Array, Call, Function, Memory, rule, unsigned

_QUICK = {
    "add": np.add,
    "add_any": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "neg": np.negative,
    "abs": np.abs,
    "max": np.maximum,
    "min": np.minimum,
    "square": np.square,
    "sqrt": np.sqrt,
    "floor": np.floor,
    "ceil": np.ceil,
    "eq": np.equal,
    "ne": np.not_equal,
    "lt": np.less,
    "le": np.less_equal,
    "gt": np.greater,
    "ge": np.greater_equal,
    "is_finite": np.isfinite,
    "shift_left": np.left_shift,
    "and": np.bitwise_and,
    "or": np.bitwise_or,
    "xor": np.bitwise_xor,
    "not": np.invert,
}
_TRANSCENDENTAL = {
    "exp": np.exp,
    "exp2": np.exp2,
    "expm1": np.expm1,
    "log": np.log,
    "log1p": np.log1p,
    "cbrt": np.cbrt,
    "sin": np.sin,
    "cos": np.cos,
    "tan": np.tan,
    "asin": np.arcsin,
    "acos": np.arccos,
    "atan": np.arctan,
    "sinh": np.sinh,
    "cosh": np.cosh,
    "tanh": np.tanh,
    "asinh": np.arcsinh,
    "acosh": np.arccosh,
    "atanh": np.arctanh,
    "atan2": np.arctan2,
    "log2": np.log2,
}

elementwise = functools.partial(rule, ignores_sizes=True)


def _ufunc(function: Function, call: Call) -> Function:
    return function


for _table, _cost in (_QUICK, 0.2), (_TRANSCENDENTAL, 1.0):
    for _name, _function in _table.items():
        elementwise(_name, memory=Memory.ANY, cost=_cost)(functools.partial(_ufunc, _function))


def _by_xla(tile: Function, call: Call) -> Function:
    return functools.partial(tiles.mapped, tile)


for _name in ("erf", "erfc", "erf_inv", "lgamma", "digamma"):
    elementwise(_name, cost=1.5)(functools.partial(_by_xla, lambda _, x, name=_name: getattr(lax, name)(x)))


@elementwise("logistic", memory=Memory.ANY, cost=1.0)
def _logistic(call: Call) -> Function:
    one = np.ones((), call.out.dtype)
    if not call.out.shape:
        return lambda x: one / (one + np.exp(-x))

    def run(x: Array, out: Array | None = None) -> Array:
        y = np.negative(x, out)
        return np.divide(one, np.add(np.exp(y, y), one, y), y)

    return run


@elementwise("rsqrt", memory=Memory.ANY, cost=0.5)
def _rsqrt(call: Call) -> Function:
    one = np.ones((), call.out.dtype)
    return lambda x, out=None: np.divide(one, np.sqrt(x, out), out)


@elementwise("one_minus_square", cost=0.6)
def _one_minus_square(call: Call) -> Function:
    return lambda x: (1 + x) * (1 - x)


@elementwise("polynomial", cost=2.0)
def _polynomial(call: Call) -> Function:
    def run(x: Array, *coefficients: Array) -> Array:
        if len(coefficients) == 1:
            return coefficients[0] * np.ones_like(x)
        return functools.reduce(lambda total, coefficient: total * x + coefficient, reversed(coefficients))

    return run


@elementwise("pow", cost=3.0)
def _pow(call: Call) -> Function:
    if call.out.dtype.kind != "f":
        raise Unsupported("a power of integers")
    return lambda x, y: np.power(x, y.astype(x.dtype, copy=False))


@elementwise("integer_pow", cost=0.5)
def _integer_pow(call: Call, *, y: int) -> Function:
    def positive(x: Array, exponent: int) -> Array:
        if exponent < 2:
            return x.copy() if exponent else np.ones_like(x)
        even = np.square(x if exponent < 4 else positive(x, exponent // 2))
        return even * x if exponent % 2 else even

    return (lambda x: positive(x, y)) if y >= 0 else lambda x: np.reciprocal(positive(x, -y))


@elementwise("div", memory=Memory.ANY)
def _div(call: Call) -> Function:
    if call.out.dtype.kind in "fc":
        return np.divide
    all_ones = np.invert(call.out.dtype.type(0))  # XLA's quotient for a divisor of 0
    return lambda x, y, out=None: np.where(y == 0, all_ones, (x - np.fmod(x, y)) // y)


@elementwise("rem", cost=3.0)
def _rem(call: Call) -> Function:
    return np.fmod if call.out.dtype.kind == "f" else lambda x, y: np.where(y == 0, x, np.fmod(x, y))


@elementwise("sign")
def _sign(call: Call) -> Function:
    return (lambda x: np.copysign(np.sign(x), x)) if call.out.dtype.kind == "f" else np.sign


@elementwise("round", cost=1.0)
def _round(call: Call, *, rounding_method: lax.RoundingMethod) -> Function:
    if rounding_method == lax.RoundingMethod.TO_NEAREST_EVEN:
        return np.rint
    return lambda x: np.where(abs(x - np.trunc(x)) >= 0.5, np.trunc(x) + np.sign(x), np.trunc(x))


@elementwise("clamp", cost=0.4)
def _clamp(call: Call) -> Function:
    return lambda low, x, high: np.minimum(np.maximum(x, low), high)


@elementwise("complex")
def _complex(call: Call) -> Function:
    dtype = call.out.dtype
    return lambda *parts: np.ascontiguousarray(np.stack(np.broadcast_arrays(*parts), -1)).view(dtype)[..., 0]


@elementwise("conj")
def _conjugate(call: Call) -> Function:
    dtype = call.out.dtype
    return lambda x: np.conjugate(x, dtype=dtype)


elementwise("real", memory=Memory.SHARED, cost=0)(lambda call: np.real)
elementwise("imag", memory=Memory.SHARED, cost=0)(lambda call: np.imag)


def _shift_right(kind: str, call: Call) -> Function:
    seen = np.dtype(f"{kind}{call.out.dtype.itemsize}")
    return lambda x, count: np.right_shift(x.view(seen), count.view(seen)).view(x.dtype)


elementwise("shift_right_logical")(functools.partial(_shift_right, "u"))
elementwise("shift_right_arithmetic")(functools.partial(_shift_right, "i"))


@elementwise("convert_element_type", computes=False)
def _convert(call: Call) -> Function:
    old, new = call.inputs[0].dtype, call.out.dtype
    if old.kind == "c" and new.kind != "c":
        raise Unsupported("complex numbers become real")
    if new.kind not in "iu" or old.kind in "biu":
        return lambda x: x.astype(new)
    limits = np.iinfo(new)

    def saturated(x: Array) -> Array:
        """NumPy leaves open what becomes of a number that does not fit."""
        x = x.astype(np.promote_types(old, np.float32), copy=False)
        if not x.size or float(limits.min) <= float(x.min()) <= float(x.max()) < float(limits.max):
            return x.astype(new)
        x = x.astype(np.float64)
        inside = np.where(np.isnan(x), 0, np.maximum(x, limits.min)).astype(new)
        return np.where(x >= float(limits.max), new.type(limits.max), inside)

    return saturated


@rule("bitcast_convert_type", memory=Memory.SHARED, cost=0, computes=False)
def _bitcast(call: Call) -> Function:
    shape, dtype = call.out
    if dtype.itemsize == call.inputs[0].dtype.itemsize:
        return lambda x: x.view(dtype)
    return lambda x: np.ascontiguousarray(x).reshape(-1).view(dtype).reshape(shape)


def _is_zero(x: Array) -> bool:
    return not any(x.strides) and not x.flat[0]


@rule("select_n", cost=0.6, computes=False)
def _select(call: Call) -> Function:
    if call.inputs[0].dtype.kind != "b" or len(call.inputs) != 3:
        return lambda which, *cases: np.choose(which.astype(np.intp), cases, mode="clip")
    dtype = call.out.dtype
    if math.prod(call.out.shape) < LONG or dtype.itemsize > 8:
        return lambda which, no, yes: np.where(which, yes, no)
    bits = unsigned(dtype)

    def run(which: Array, no: Array, yes: Array) -> Array:
        """`np.where` branches for each element, which takes ten times as long on a mask such as ReLU's."""
        no, yes = no.view(bits), yes.view(bits)
        if _is_zero(no):
            return np.multiply(yes, which).view(dtype)
        if _is_zero(yes):
            return np.multiply(no, ~which).view(dtype)
        changes = np.bitwise_xor(no, yes)
        return np.bitwise_xor(np.multiply(changes, which, changes), no, changes).view(dtype)

    return run
