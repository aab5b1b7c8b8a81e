"""Primitives for comparisons, tests of elements, and logical and bitwise operations."""

from msjax._core.checks import check_elements
from msjax._core.dispatch import Operand, call
from msjax._core.tensor import Tensor
from msjax._kernels import elementwise as kernels
from msjax.ops._functions import logic
from msjax.ops._primitives.primitive import PlainPrimitive, Primitive


class Equal(PlainPrimitive):
    """`ops.equal` as a primitive.

    Examples:
        >>> print(ops.Equal()(Tensor([1, 2]), 2))
        [False  True]
    """

    __call__ = staticmethod(logic.equal)


class NotEqual(PlainPrimitive):
    """`ops.not_equal` as a primitive.

    Examples:
        >>> print(ops.NotEqual()(Tensor([1, 2]), 2))
        [ True False]
    """

    __call__ = staticmethod(logic.not_equal)


class Less(PlainPrimitive):
    """`ops.less` as a primitive.

    Examples:
        >>> print(ops.Less()(Tensor([1, 2, 3]), 2))
        [ True False False]
    """

    __call__ = staticmethod(logic.less)


class LessEqual(PlainPrimitive):
    """`ops.less_equal` as a primitive.

    Examples:
        >>> print(ops.LessEqual()(Tensor([1, 2, 3]), 2))
        [ True  True False]
    """

    __call__ = staticmethod(logic.less_equal)


class Greater(PlainPrimitive):
    """`ops.greater` as a primitive.

    Examples:
        >>> print(ops.Greater()(Tensor([1, 2, 3]), 2))
        [False False  True]
    """

    __call__ = staticmethod(logic.greater)


class GreaterEqual(PlainPrimitive):
    """`ops.greater_equal` as a primitive.

    Examples:
        >>> print(ops.GreaterEqual()(Tensor([1, 2, 3]), 2))
        [False  True  True]
    """

    __call__ = staticmethod(logic.greater_equal)


class IsNan(PlainPrimitive):
    """`ops.isnan` as a primitive."""

    __call__ = staticmethod(logic.isnan)


class IsInf(PlainPrimitive):
    """`ops.isinf` as a primitive."""

    __call__ = staticmethod(logic.isinf)


class IsFinite(PlainPrimitive):
    """`ops.isfinite` as a primitive."""

    __call__ = staticmethod(logic.isfinite)


class LogicalAnd(PlainPrimitive):
    """`ops.logical_and` as a primitive.

    Examples:
        >>> print(ops.LogicalAnd()(Tensor([True, True]), Tensor([True, False])))
        [ True False]
    """

    def __call__(self, x: Operand, y: Operand) -> Tensor:
        return logic.logical_and(x, y)


class LogicalOr(PlainPrimitive):
    """`ops.logical_or` as a primitive."""

    def __call__(self, x: Operand, y: Operand) -> Tensor:
        return logic.logical_or(x, y)


class LogicalXor(PlainPrimitive):
    """`ops.logical_xor` as a primitive."""

    __call__ = staticmethod(logic.logical_xor)


class LogicalNot(PlainPrimitive):
    """`ops.logical_not` as a primitive."""

    __call__ = staticmethod(logic.logical_not)


class BitwiseAnd(PlainPrimitive):
    """`ops.bitwise_and` as a primitive."""

    __call__ = staticmethod(logic.bitwise_and)


class BitwiseOr(PlainPrimitive):
    """`ops.bitwise_or` as a primitive."""

    __call__ = staticmethod(logic.bitwise_or)


class BitwiseXor(PlainPrimitive):
    """`ops.bitwise_xor` as a primitive."""

    __call__ = staticmethod(logic.bitwise_xor)


class Invert(PlainPrimitive):
    """`ops.invert` as a primitive."""

    __call__ = staticmethod(logic.invert)


class LeftShift(PlainPrimitive):
    """`ops.bitwise_left_shift` as a primitive."""

    def __call__(self, x1: Operand, x2: Operand) -> Tensor:
        return logic.bitwise_left_shift(x1, x2)


class RightShift(PlainPrimitive):
    """`ops.bitwise_right_shift` as a primitive."""

    def __call__(self, input_x: Operand, input_y: Operand) -> Tensor:
        return logic.bitwise_right_shift(input_x, input_y)


class PopulationCount(PlainPrimitive):
    """`ops.population_count` as a primitive."""

    __call__ = staticmethod(logic.population_count)


class EqualCount(PlainPrimitive):
    """The number of equal elements, in the inputs' dtype and with shape (1,)."""

    def __call__(self, x: Tensor, y: Tensor) -> Tensor:
        return call(kernels.equal_count, x, y)


class CompareAndBitpack(PlainPrimitive):
    """x > threshold, packed eight to a UInt8 along the last axis. Booleans are packed as they are."""

    def __call__(self, x: Tensor, threshold: Tensor) -> Tensor:
        return call(kernels.compare_and_bitpack, x, threshold)


class FloatStatus(PlainPrimitive):
    """Float32 [1] if some element is NaN or infinite, and otherwise [0].

    Examples:
        >>> print(ops.FloatStatus()(Tensor([1.0, float("nan")])))
        [1.]
    """

    def __call__(self, x: Tensor) -> Tensor:
        return call(kernels.float_status, x)


class IsClose(Primitive):
    """`ops.isclose` with fixed tolerances."""

    def __init__(self, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False) -> None:
        self.rtol, self.atol, self.equal_nan = rtol, atol, equal_nan

    def __call__(self, input: Tensor, other: Tensor) -> Tensor:
        return logic.isclose(input, other, self.rtol, self.atol, self.equal_nan)


class ApproximateEqual(Primitive):
    """`ops.approximate_equal` with a fixed tolerance."""

    def __init__(self, tolerance: float = 1e-5) -> None:
        self.tolerance = tolerance

    def __call__(self, x: Tensor, y: Tensor) -> Tensor:
        return logic.approximate_equal(x, y, self.tolerance)


class CheckNumerics(PlainPrimitive):
    """Its input, which must be finite."""

    def __call__(self, x: Tensor) -> Tensor:
        expected, status = "free of NaN and infinity", call(kernels.float_status, x)
        check_elements(RuntimeError, self.name, "x", expected, lambda _, status: status.any(), x, status)
        return x
