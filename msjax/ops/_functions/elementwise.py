"""Arithmetic, rounding and selection. Operands broadcast, and their dtypes promote by MindSpore's rules."""

from collections.abc import Sequence
from typing import Any

from msjax._core import dtypes
from msjax._core.arguments import check_choice, check_int, check_type, reject
from msjax._core.dispatch import Operand, call
from msjax._core.scope import thread
from msjax._core.tensor import Tensor
from msjax._kernels import division, elementwise as kernels


def add(input: Operand, other: Operand) -> Tensor:
    """input + other."""
    return call(kernels.add, input, other)


def sub(input: Operand, other: Operand) -> Tensor:
    """input - other."""
    return call(kernels.sub, input, other)


def mul(input: Operand, other: Operand) -> Tensor:
    """input * other. As in `div`, a 0-d Tensor does not widen one of its kind that has axes.

    Examples:
        >>> print(ops.mul(Tensor([1.0, 2.0]), 3))
        [3. 6.]
    """
    return call(kernels.mul, input, other)


def true_divide(dividend: Operand, divisor: Operand) -> Tensor:
    """dividend / divisor. Integers give Float32."""
    return call(division.div, dividend, divisor)


def tensor_div(x: Operand, y: Operand) -> Tensor:
    """x / y in the operands' dtype, so integers are rounded towards 0."""
    return call(division.real_div, x, y)


def floor_divide(input: Operand, other: Operand) -> Tensor:
    """input // other, rounded down as in Python."""
    return call(division.floor_divide, input, other)


def floor_div(x: Operand, y: Operand) -> Tensor:
    """`floor_divide`, with its older argument names."""
    return call(division.floor_divide, x, y)


def truncate_div(x: Operand, y: Operand) -> Tensor:
    """x / y, rounded towards 0."""
    return call(division.truncate_div, x, y)


def xdivy(x: Operand, y: Operand) -> Tensor:
    """x / y, and 0 wherever x is 0."""
    return call(kernels.xdivy, x, y)


def remainder(input: Operand, other: Operand) -> Tensor:
    """input % other, with the sign of `other` as in Python."""
    return call(division.remainder, input, other)


def floor_mod(x: Operand, y: Operand) -> Tensor:
    """x % y, with the sign of `y` as in Python."""
    return call(division.floor_mod, x, y)


def fmod(input: Operand, other: Operand) -> Tensor:
    """The remainder with the sign of `input`, as in C."""
    return call(division.fmod, input, other)


def truncate_mod(x: Operand, y: Operand) -> Tensor:
    """`fmod`, except that a 0-d operand promotes like any other."""
    return call(division.truncate_mod, x, y)


def reciprocal(input: Tensor) -> Tensor:
    """1 / input. Integers give Float32."""
    return call(kernels.reciprocal, input)


def neg(input: Tensor) -> Tensor:
    """-input."""
    return call(kernels.neg, input)


def abs(input: Tensor) -> Tensor:
    """The absolute value, in the input's dtype even if that is complex. Its gradient at 0 is 0.

    Examples:
        >>> print(ops.abs(Tensor([-2, 3])))
        [2 3]
    """
    return call(kernels.abs_, input)


def sign(input: Tensor) -> Tensor:
    """-1, 0 or 1; for a complex number, itself scaled to modulus 1."""
    return call(kernels.sign, input)


def square(input: Tensor) -> Tensor:
    """input².

    Examples:
        >>> print(ops.square(Tensor([-2.0, 3.0])))
        [4. 9.]
    """
    return call(kernels.square, input)


def gcd(input: Operand, other: Operand) -> Tensor:
    """The greatest common divisor."""
    return call(kernels.gcd, input, other)


def lcm(input: Operand, other: Operand) -> Tensor:
    """The least common multiple."""
    return call(kernels.lcm, input, other)


def nextafter(input: Operand, other: Operand) -> Tensor:
    """The floating-point number next to `input`, in the direction of `other`."""
    return call(kernels.nextafter, input, other)


def heaviside(input: Operand, values: Operand) -> Tensor:
    """0 where `input` is negative, 1 where it is positive, and `values` where it is 0."""
    return call(kernels.heaviside, input, values)


def lerp(input: Operand, end: Operand, weight: Operand) -> Tensor:
    """input + weight · (end - input)."""
    return call(kernels.lerp, input, end, weight)


def floor(input: Tensor) -> Tensor:
    """The nearest whole number below."""
    return call(kernels.floor, input)


def ceil(input: Tensor) -> Tensor:
    """The nearest whole number above."""
    return call(kernels.ceil, input)


def trunc(input: Tensor) -> Tensor:
    """The nearest whole number towards 0."""
    return call(kernels.trunc, input)


def maximum(input: Operand, other: Operand) -> Tensor:
    """The larger of each pair.

    Examples:
        >>> print(ops.maximum(Tensor([1.0, 5.0]), 3))
        [3. 5.]
    """
    return call(kernels.maximum, input, other)


def minimum(input: Operand, other: Operand) -> Tensor:
    """The smaller of each pair."""
    return call(kernels.minimum, input, other)


def fmax(input: Operand, other: Operand) -> Tensor:
    """The larger of each pair, ignoring a NaN."""
    return call(kernels.fmax, input, other)


def fmin(input: Operand, other: Operand) -> Tensor:
    """The smaller of each pair, ignoring a NaN."""
    return call(kernels.fmin, input, other)


def subtract(input: Operand, other: Operand, *, alpha: float = 1) -> Tensor:
    """input - alpha · other."""
    if alpha == 1:
        return sub(input, other)
    are_bools = all(isinstance(x, Tensor) and x.dtype is dtypes.bool_ for x in (input, other))
    return call(kernels.sub_scaled, input, other, bool(alpha) if are_bools else alpha)


def div(input: Operand, other: Operand, *, rounding_mode: str | None = None) -> Tensor:
    """input / other. Integers give Float32, unless `rounding_mode` is "floor" or "trunc"."""
    if rounding_mode is None:
        return call(division.div, input, other)
    down = check_choice("div", "rounding_mode", rounding_mode, (None, "floor", "trunc")) == "floor"
    has_floats = any(isinstance(x, Tensor) and x.dtype.is_floating_point for x in (input, other))
    if thread.in_graph and (down or not has_floats):  # where MindSpore lets a 0-d operand widen the result
        return call(division.floor_divide if down else division.div_towards_zero, input, other)
    return call(division.rounded_div, input, other, down=down)


def inv(x: Tensor) -> Tensor:
    """1 / x in the dtype of `x`."""
    return call(division.inv, x)


def positive(input: Tensor) -> Tensor:
    """`input` itself."""
    return check_type("positive", "input", input, Tensor)


def copysign(x: Tensor, other: Operand) -> Tensor:
    """|x|, negated where `other` is below 0. Integers give Float32."""
    check_type("copysign", "x", x, Tensor)
    return call(kernels.copysign, x if x.dtype.is_floating_point else x.astype(dtypes.float32), other)


def pow(input: Operand, exponent: Operand) -> Tensor:
    """input to the power of `exponent`.

    Examples:
        >>> print(ops.pow(Tensor([4.0, 9.0]), 0.5))
        [2. 3.]
    """
    if (
        isinstance(input, Tensor)
        and input.dtype.is_floating_point
        and type(exponent) in (int, float)
        and exponent in (2, 3)
    ):
        return call(kernels.integer_pow, input, exponent=int(exponent))  # type: ignore[arg-type]
    return call(kernels.pow_, input, exponent)


def float_power(input: Operand, exponent: Operand) -> Tensor:
    """`pow` in Float64, or in Complex128 if either operand is complex."""
    if not isinstance(input, Tensor):
        check_type("float_power", "exponent", exponent, Tensor)
    return pow(*(x.astype(_widest(x)) if isinstance(x, Tensor) else x for x in (input, exponent)))


def _widest(x: Tensor) -> dtypes.Type:
    return dtypes.complex128 if x.dtype.is_complex else dtypes.float64


def addn(x: Sequence[Tensor]) -> Tensor:
    """The sum of Tensors of one shape and dtype."""
    return call(kernels.addn, check_type("addn", "x", x, tuple, list))


def addcmul(input: Tensor, tensor1: Tensor, tensor2: Tensor, value: Operand = 1) -> Tensor:
    """input + value · tensor1 · tensor2."""
    return call(kernels.addcmul, input, tensor1, tensor2, value)


def addcdiv(input: Tensor, tensor1: Tensor, tensor2: Tensor, value: Operand = 1) -> Tensor:
    """input + value · tensor1 / tensor2."""
    return call(kernels.addcdiv, input, tensor1, tensor2, value)


def round(input: Tensor, *, decimals: int = 0) -> Tensor:
    """The nearest multiple of 10^-decimals. Halves go to the even neighbour."""
    return call(kernels.round_, input, decimals=check_int("round", "decimals", decimals))


def frac(x: Tensor) -> Tensor:
    """The fractional part, with the sign of `x`."""
    return call(division.fmod, x, 1)


def where(condition: Tensor, input: Operand, other: Operand) -> Tensor:
    """`input` where `condition` is true, and `other` elsewhere.

    Examples:
        >>> print(ops.select(Tensor([True, False]), Tensor([1, 2]), 0))
        [1 0]
    """
    return call(kernels.where, condition, input, other)


def clamp(input: Tensor, min: Operand | None = None, max: Operand | None = None) -> Tensor:
    """`input` limited to [min, max]. A bound of `None` does not limit.

    Examples:
        >>> print(ops.clamp(Tensor([-2.0, 0.5, 3.0]), 0, 1))
        [0.  0.5 1. ]
    """
    if min is None and max is None:
        reject(ValueError, "clamp", "max", "given when 'min' is not", max)
    return call(kernels.clamp, input, min, max)


def clip_by_value(x: Any, clip_value_min: Operand | None = None, clip_value_max: Operand | None = None) -> Any:
    """`clamp` for a Tensor, or a tuple or list of them. The bounds are converted to each Tensor's dtype.

    Args:
        clip_value_min: The lower bound, as a number or a Tensor that broadcasts. `None` does not limit.
        clip_value_max: The same for the upper bound.

    Examples:
        >>> print(ops.clip_by_value(Tensor([-5.0, 0.5, 5.0]), -1, 1))
        [-1.   0.5  1. ]
    """
    if clip_value_min is None and clip_value_max is None:
        reject(ValueError, "clip_by_value", "clip_value_max", "given when 'clip_value_min' is not", None)
    if isinstance(check_type("clip_by_value", "x", x, Tensor, tuple, list), Tensor):
        return call(kernels.clip_by_value, x, clip_value_min, clip_value_max)
    clipped = [clip_by_value(item, clip_value_min, clip_value_max) for item in x]
    return tuple(clipped) if isinstance(x, tuple) else clipped


def nan_to_num(
    input: Tensor, nan: float | None = None, posinf: float | None = None, neginf: float | None = None
) -> Tensor:
    """Replace NaN and the infinities, by default with 0 and the extremes of the dtype."""
    return call(kernels.nan_to_num, input, 0.0 if nan is None else nan, posinf, neginf)


absolute = abs
accumulate_n = addn
clip = clamp
divide = div
multiply = mul
tensor_mul = mul
tensor_muls = mul
negative = neg
sgn = sign
select = where
tensor_add = add
tensor_sub = sub
pows = pow
tensor_pow = pow
floordiv = floor_div
tensor_floordiv = floor_div
floormod = floor_mod
tensor_mod = floor_mod
