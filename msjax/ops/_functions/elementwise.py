"""Elementwise functions. Operands broadcast, and their dtypes promote by MindSpore's rules."""

from msjax._core.arguments import check_choice
from msjax._core.dispatch import Operand, call
from msjax._core.tensor import Tensor
from msjax._kernels import elementwise as kernels

_DIVISIONS = {None: kernels.div, "floor": kernels.floor_divide, "trunc": kernels.truncate_div}


def add(input: Operand, other: Operand) -> Tensor:
    """input + other."""
    return call(kernels.add, input, other)


def sub(input: Operand, other: Operand) -> Tensor:
    """input - other."""
    return call(kernels.sub, input, other)


def mul(input: Operand, other: Operand) -> Tensor:
    """input * other."""
    return call(kernels.mul, input, other)


def floor_divide(input: Operand, other: Operand) -> Tensor:
    """input // other, rounded down as in Python."""
    return call(kernels.floor_divide, input, other)


def remainder(input: Operand, other: Operand) -> Tensor:
    """input % other, with the sign of `other` as in Python."""
    return call(kernels.remainder, input, other)


def maximum(input: Operand, other: Operand) -> Tensor:
    """The larger of each pair."""
    return call(kernels.maximum, input, other)


def minimum(input: Operand, other: Operand) -> Tensor:
    """The smaller of each pair."""
    return call(kernels.minimum, input, other)


def equal(input: Operand, other: Operand) -> Tensor:
    """input == other."""
    return call(kernels.equal, input, other)


def not_equal(input: Operand, other: Operand) -> Tensor:
    """input != other."""
    return call(kernels.not_equal, input, other)


def less(input: Operand, other: Operand) -> Tensor:
    """input < other."""
    return call(kernels.less, input, other)


def less_equal(input: Operand, other: Operand) -> Tensor:
    """input <= other."""
    return call(kernels.less_equal, input, other)


def greater(input: Operand, other: Operand) -> Tensor:
    """input > other."""
    return call(kernels.greater, input, other)


def greater_equal(input: Operand, other: Operand) -> Tensor:
    """input >= other."""
    return call(kernels.greater_equal, input, other)


def bitwise_and(input: Operand, other: Operand) -> Tensor:
    """input & other."""
    return call(kernels.bitwise_and, input, other)


def bitwise_or(input: Operand, other: Operand) -> Tensor:
    """input | other."""
    return call(kernels.bitwise_or, input, other)


def bitwise_xor(input: Operand, other: Operand) -> Tensor:
    """input ^ other."""
    return call(kernels.bitwise_xor, input, other)


def div(input: Operand, other: Operand, *, rounding_mode: str | None = None) -> Tensor:
    """input / other. Integers give Float32, unless `rounding_mode` is "floor" or "trunc"."""
    return call(_DIVISIONS[check_choice("div", "rounding_mode", rounding_mode, _DIVISIONS)], input, other)


def pow(input: Operand, exponent: Operand) -> Tensor:
    """input to the power of `exponent`."""
    if (
        isinstance(input, Tensor)
        and input.dtype.is_floating_point
        and type(exponent) in (int, float)
        and exponent in (2, 3)
    ):
        return call(kernels.integer_pow, input, exponent=int(exponent))  # type: ignore[arg-type]
    return call(kernels.pow_, input, exponent)


def where(condition: Tensor, input: Operand, other: Operand) -> Tensor:
    """`input` where `condition` is true, and `other` elsewhere."""
    return call(kernels.where, condition, input, other)


def sqrt(x: Tensor) -> Tensor:
    """The square root."""
    return call(kernels.sqrt, x)


def neg(input: Tensor) -> Tensor:
    """-input."""
    return call(kernels.neg, input)


def abs(input: Tensor) -> Tensor:
    """The absolute value. Its gradient at 0 is 0."""
    return call(kernels.abs_, input)


def square(input: Tensor) -> Tensor:
    """input²."""
    return call(kernels.square, input)


def exp(input: Tensor) -> Tensor:
    """e to the power of each element."""
    return call(kernels.exp, input)


def log(input: Tensor) -> Tensor:
    """The natural logarithm."""
    return call(kernels.log, input)


def sin(input: Tensor) -> Tensor:
    """The sine, of radians."""
    return call(kernels.sin, input)


def cos(input: Tensor) -> Tensor:
    """The cosine, of radians."""
    return call(kernels.cos, input)


def tanh(input: Tensor) -> Tensor:
    """The hyperbolic tangent."""
    return call(kernels.tanh, input)


def logical_not(input: Tensor) -> Tensor:
    """Whether each element is zero or false."""
    return call(kernels.logical_not, input)
