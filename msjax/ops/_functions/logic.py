"""Comparisons, tests of elements, and logical and bitwise operations."""

from msjax._core.arguments import check_bool, check_float
from msjax._core.dispatch import Operand, call
from msjax._core.scope import thread
from msjax._core.tensor import Tensor
from msjax._kernels import elementwise as kernels


def equal(input: Operand, other: Operand) -> Tensor:
    """input == other.

    Examples:
        >>> print(ops.equal(Tensor([1, 2]), 2))
        [False  True]
    """
    return call(kernels.equal, input, other)


def not_equal(input: Operand, other: Operand) -> Tensor:
    """input != other."""
    return call(kernels.not_equal, input, other)


def less(input: Operand, other: Operand) -> Tensor:
    """input < other."""
    is_exact = other.__class__ in (int, float) and isinstance(input, Tensor) and not thread.in_graph
    return call(kernels.less_than_number if is_exact else kernels.less, input, other)


def less_equal(input: Operand, other: Operand) -> Tensor:
    """input <= other."""
    return call(kernels.less_equal, input, other)


def greater(input: Operand, other: Operand) -> Tensor:
    """input > other."""
    return call(kernels.greater, input, other)


def greater_equal(input: Operand, other: Operand) -> Tensor:
    """input >= other."""
    return call(kernels.greater_equal, input, other)


def isnan(input: Tensor) -> Tensor:
    """Whether each element is NaN."""
    return call(kernels.isnan, input)


def isinf(input: Tensor) -> Tensor:
    """Whether each element is infinite."""
    return call(kernels.isinf, input)


def isposinf(input: Tensor) -> Tensor:
    """Whether each element is +inf."""
    return call(kernels.isposinf, input)


def isneginf(input: Tensor) -> Tensor:
    """Whether each element is -inf."""
    return call(kernels.isneginf, input)


def isfinite(input: Tensor) -> Tensor:
    """Whether each element is neither infinite nor NaN."""
    return call(kernels.isfinite, input)


def signbit(input: Tensor) -> Tensor:
    """Whether each element is below 0. As in MindSpore, -0.0 is not."""
    return call(kernels.less, input, 0)


def logical_and(input: Operand, other: Operand) -> Tensor:
    """Whether both elements are nonzero."""
    return call(kernels.logical_and, input, other)


def logical_or(input: Operand, other: Operand) -> Tensor:
    """Whether either element is nonzero."""
    return call(kernels.logical_or, input, other)


def logical_xor(input: Operand, other: Operand) -> Tensor:
    """Whether exactly one of the elements is nonzero."""
    return call(kernels.logical_xor, input, other)


def logical_not(input: Tensor) -> Tensor:
    """Whether each element is zero or false."""
    return call(kernels.logical_not, input)


def bitwise_and(input: Operand, other: Operand) -> Tensor:
    """input & other."""
    return call(kernels.bitwise_and, input, other)


def bitwise_or(input: Operand, other: Operand) -> Tensor:
    """input | other."""
    return call(kernels.bitwise_or, input, other)


def bitwise_xor(input: Operand, other: Operand) -> Tensor:
    """input ^ other."""
    return call(kernels.bitwise_xor, input, other)


def invert(x: Tensor) -> Tensor:
    """Every bit flipped."""
    return call(kernels.invert, x)


def bitwise_left_shift(input: Operand, other: Operand) -> Tensor:
    """input << other."""
    return call(kernels.left_shift, input, other)


def bitwise_right_shift(input: Operand, other: Operand) -> Tensor:
    """input >> other, keeping the sign."""
    return call(kernels.right_shift, input, other)


def population_count(input_x: Tensor) -> Tensor:
    """The number of set bits, as UInt8."""
    return call(kernels.population_count, input_x)


def isclose(input: Tensor, other: Tensor, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False) -> Tensor:
    """Whether |input - other| <= atol + rtol · |other|."""
    tolerances = check_float("isclose", "rtol", rtol, "[0, inf]"), check_float("isclose", "atol", atol, "[0, inf]")
    return call(kernels.isclose, input, other, *tolerances, equal_nan=check_bool("isclose", "equal_nan", equal_nan))


def approximate_equal(x: Tensor, y: Tensor, tolerance: float = 1e-5) -> Tensor:
    """Whether |x - y| < tolerance."""
    return call(kernels.approximate_equal, x, y, check_float("approximate_equal", "tolerance", tolerance))


eq = equal
ne = not_equal
lt = less
tensor_lt = less
le = less_equal
tensor_le = less_equal
gt = greater
tensor_gt = greater
ge = greater_equal
tensor_ge = greater_equal
