"""Primitives for arithmetic, rounding and selection."""

from msjax._core.dispatch import call
from msjax._core.tensor import Tensor
from msjax._kernels import elementwise as kernels
from msjax.ops._functions import elementwise
from msjax.ops._primitives.primitive import PlainPrimitive, Primitive


class Add(PlainPrimitive):
    """`ops.add` as a primitive.

    Examples:
        >>> print(ops.Add()(Tensor([[1], [2]]), Tensor([10, 20])))
        [[11 21]
         [12 22]]
    """

    __call__ = staticmethod(elementwise.add)


class TensorAdd(PlainPrimitive):
    """`ops.add` as a primitive."""

    __call__ = staticmethod(elementwise.add)


class AddN(PlainPrimitive):
    """`ops.addn` as a primitive."""

    __call__ = staticmethod(elementwise.addn)


class AccumulateNV2(PlainPrimitive):
    """`ops.addn` as a primitive."""

    __call__ = staticmethod(elementwise.addn)


class Addcmul(PlainPrimitive):
    """`ops.addcmul` as a primitive."""

    __call__ = staticmethod(elementwise.addcmul)


class Addcdiv(PlainPrimitive):
    """`ops.addcdiv` as a primitive."""

    __call__ = staticmethod(elementwise.addcdiv)


class Sub(PlainPrimitive):
    """`ops.sub` as a primitive.

    Examples:
        >>> print(ops.Sub()(Tensor([5, 7]), 2))
        [3 5]
    """

    __call__ = staticmethod(elementwise.sub)


class Mul(PlainPrimitive):
    """`ops.mul` as a primitive.

    Examples:
        >>> print(ops.Mul()(Tensor([1.0, 2.0]), 3))
        [3. 6.]
    """

    __call__ = staticmethod(elementwise.mul)


class Div(PlainPrimitive):
    """`ops.div` as a primitive.

    Examples:
        >>> print(ops.Div()(Tensor([1.0, 3.0]), 2))
        [0.5 1.5]
    """

    __call__ = staticmethod(elementwise.div)


class RealDiv(PlainPrimitive):
    """`ops.tensor_div` as a primitive.

    Examples:
        >>> print(ops.RealDiv()(Tensor([1.0, 3.0]), 2))
        [0.5 1.5]
    """

    __call__ = staticmethod(elementwise.tensor_div)


class FloorDiv(PlainPrimitive):
    """`ops.floor_divide` as a primitive."""

    __call__ = staticmethod(elementwise.floor_divide)


class TruncateDiv(PlainPrimitive):
    """`ops.truncate_div` as a primitive."""

    __call__ = staticmethod(elementwise.truncate_div)


class Xdivy(PlainPrimitive):
    """`ops.xdivy` as a primitive."""

    __call__ = staticmethod(elementwise.xdivy)


class FloorMod(PlainPrimitive):
    """`ops.floor_mod` as a primitive."""

    __call__ = staticmethod(elementwise.floor_mod)


class Mod(PlainPrimitive):
    """`ops.truncate_mod` as a primitive."""

    __call__ = staticmethod(elementwise.truncate_mod)


class TruncateMod(PlainPrimitive):
    """`ops.truncate_mod` as a primitive."""

    __call__ = staticmethod(elementwise.truncate_mod)


class Reciprocal(PlainPrimitive):
    """`ops.reciprocal` as a primitive.

    Examples:
        >>> print(ops.Reciprocal()(Tensor([2.0, 4.0])))
        [0.5  0.25]
    """

    __call__ = staticmethod(elementwise.reciprocal)


class Inv(PlainPrimitive):
    """`ops.inv` as a primitive."""

    __call__ = staticmethod(elementwise.inv)


class Pow(PlainPrimitive):
    """`ops.pow` as a primitive.

    Examples:
        >>> print(ops.Pow()(Tensor([2.0, 3.0]), 2))
        [4. 9.]
    """

    __call__ = staticmethod(elementwise.pow)


class Square(PlainPrimitive):
    """`ops.square` as a primitive.

    Examples:
        >>> print(ops.Square()(Tensor([-2.0, 3.0])))
        [4. 9.]
    """

    __call__ = staticmethod(elementwise.square)


class Neg(PlainPrimitive):
    """`ops.neg` as a primitive."""

    __call__ = staticmethod(elementwise.neg)


class Abs(PlainPrimitive):
    """`ops.abs` as a primitive.

    Examples:
        >>> print(ops.Abs()(Tensor([-2, 3])))
        [2 3]
    """

    __call__ = staticmethod(elementwise.abs)


class ComplexAbs(PlainPrimitive):
    """The magnitudes of complex numbers, in a real dtype."""

    def __call__(self, x: Tensor) -> Tensor:
        return elementwise.abs(x).real()


class Sign(PlainPrimitive):
    """`ops.sign` as a primitive."""

    __call__ = staticmethod(elementwise.sign)


class Gcd(PlainPrimitive):
    """`ops.gcd` as a primitive."""

    __call__ = staticmethod(elementwise.gcd)


class Lcm(PlainPrimitive):
    """`ops.lcm` as a primitive."""

    __call__ = staticmethod(elementwise.lcm)


class NextAfter(PlainPrimitive):
    """`ops.nextafter` as a primitive."""

    __call__ = staticmethod(elementwise.nextafter)


class Heaviside(PlainPrimitive):
    """`ops.heaviside` as a primitive."""

    __call__ = staticmethod(elementwise.heaviside)


class Lerp(PlainPrimitive):
    """`ops.lerp` as a primitive."""

    __call__ = staticmethod(elementwise.lerp)


class LerpScalar(PlainPrimitive):
    """`ops.lerp` as a primitive."""

    __call__ = staticmethod(elementwise.lerp)


class Floor(PlainPrimitive):
    """`ops.floor` as a primitive.

    Examples:
        >>> print(ops.Floor()(Tensor([-1.5, 1.5])))
        [-2.  1.]
    """

    __call__ = staticmethod(elementwise.floor)


class Ceil(PlainPrimitive):
    """`ops.ceil` as a primitive."""

    __call__ = staticmethod(elementwise.ceil)


class Trunc(PlainPrimitive):
    """`ops.trunc` as a primitive."""

    __call__ = staticmethod(elementwise.trunc)


class Rint(PlainPrimitive):
    """`ops.round` as a primitive."""

    __call__ = staticmethod(elementwise.round)


class Maximum(PlainPrimitive):
    """`ops.maximum` as a primitive.

    Examples:
        >>> print(ops.Maximum()(Tensor([1.0, 5.0]), 3))
        [3. 5.]
    """

    __call__ = staticmethod(elementwise.maximum)


class Minimum(PlainPrimitive):
    """`ops.minimum` as a primitive.

    Examples:
        >>> print(ops.Minimum()(Tensor([1.0, 5.0]), 3))
        [1. 3.]
    """

    __call__ = staticmethod(elementwise.minimum)


class Fmax(PlainPrimitive):
    """`ops.fmax` as a primitive."""

    __call__ = staticmethod(elementwise.fmax)


class Fmin(PlainPrimitive):
    """`ops.fmin` as a primitive."""

    __call__ = staticmethod(elementwise.fmin)


class Select(PlainPrimitive):
    """`ops.select` as a primitive.

    Examples:
        >>> print(ops.Select()(Tensor([True, False]), Tensor([1, 2]), Tensor([8, 9])))
        [1 9]
    """

    __call__ = staticmethod(elementwise.select)


class MulNoNan(PlainPrimitive):
    """x · y, and 0 wherever y is 0, even if x is NaN or infinite."""

    def __call__(self, x: Tensor, y: Tensor) -> Tensor:
        return call(kernels.mul_no_nan, x, y)


class DivNoNan(PlainPrimitive):
    """x1 / x2, and 0 wherever x2 is 0."""

    def __call__(self, x1: Tensor, x2: Tensor) -> Tensor:
        return call(kernels.div_no_nan, x1, x2)


class SquaredDifference(PlainPrimitive):
    """|x - y|²."""

    def __call__(self, x: Tensor, y: Tensor) -> Tensor:
        return call(kernels.squared_difference, x, y)


class Round(PlainPrimitive):
    """`ops.round` as a primitive."""

    def __call__(self, input: Tensor, decimals: int = 0) -> Tensor:
        return elementwise.round(input, decimals=decimals)


class NanToNum(Primitive):
    """`ops.nan_to_num` with fixed replacements."""

    def __init__(self, nan: float | None = None, posinf: float | None = None, neginf: float | None = None) -> None:
        self.nan, self.posinf, self.neginf = nan, posinf, neginf

    def __call__(self, input: Tensor) -> Tensor:
        return elementwise.nan_to_num(input, self.nan, self.posinf, self.neginf)
