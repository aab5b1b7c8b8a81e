"""Primitives for roots, exponentials, logarithms, trigonometry and complex numbers."""

from msjax._core.dispatch import call
from msjax._core.tensor import Tensor
from msjax._kernels import transcendental as kernels
from msjax.ops._functions import transcendental
from msjax.ops._primitives.primitive import PlainPrimitive, Primitive


class Sqrt(PlainPrimitive):
    """`ops.sqrt` as a primitive.

    Examples:
        >>> print(ops.Sqrt()(Tensor([4.0, 9.0])))
        [2. 3.]
    """

    __call__ = staticmethod(transcendental.sqrt)


class Rsqrt(PlainPrimitive):
    """`ops.rsqrt` as a primitive."""

    __call__ = staticmethod(transcendental.rsqrt)


class Hypot(PlainPrimitive):
    """`ops.hypot` as a primitive."""

    __call__ = staticmethod(transcendental.hypot)


class Exp(PlainPrimitive):
    """`ops.exp` as a primitive.

    Examples:
        >>> print(ops.Exp()(Tensor([0.0, 1.0])))
        [1.       2.718282]
    """

    __call__ = staticmethod(transcendental.exp)


class Expm1(PlainPrimitive):
    """`ops.expm1` as a primitive."""

    __call__ = staticmethod(transcendental.expm1)


class Log(PlainPrimitive):
    """`ops.log` as a primitive.

    Examples:
        >>> print(ops.Log()(Tensor([1.0, 10.0])))
        [0.        2.3025851]
    """

    __call__ = staticmethod(transcendental.log)


class Log1p(PlainPrimitive):
    """`ops.log1p` as a primitive."""

    __call__ = staticmethod(transcendental.log1p)


class Xlogy(PlainPrimitive):
    """`ops.xlogy` as a primitive."""

    __call__ = staticmethod(transcendental.xlogy)


class Sin(PlainPrimitive):
    """`ops.sin` as a primitive.

    Examples:
        >>> print(ops.Sin()(Tensor([0.0, 1.0])))
        [0.       0.841471]
    """

    __call__ = staticmethod(transcendental.sin)


class Cos(PlainPrimitive):
    """`ops.cos` as a primitive.

    Examples:
        >>> print(ops.Cos()(Tensor([0.0, 1.0])))
        [1.        0.5403023]
    """

    __call__ = staticmethod(transcendental.cos)


class Tan(PlainPrimitive):
    """`ops.tan` as a primitive."""

    __call__ = staticmethod(transcendental.tan)


class Asin(PlainPrimitive):
    """`ops.asin` as a primitive."""

    __call__ = staticmethod(transcendental.asin)


class ACos(PlainPrimitive):
    """`ops.acos` as a primitive."""

    __call__ = staticmethod(transcendental.acos)


class Atan(PlainPrimitive):
    """`ops.atan` as a primitive."""

    __call__ = staticmethod(transcendental.atan)


class Atan2(PlainPrimitive):
    """`ops.atan2` as a primitive."""

    __call__ = staticmethod(transcendental.atan2)


class Sinh(PlainPrimitive):
    """`ops.sinh` as a primitive."""

    __call__ = staticmethod(transcendental.sinh)


class Cosh(PlainPrimitive):
    """`ops.cosh` as a primitive."""

    __call__ = staticmethod(transcendental.cosh)


class Tanh(PlainPrimitive):
    """`ops.tanh` as a primitive.

    Examples:
        >>> print(ops.Tanh()(Tensor([0.0, 1.0])))
        [0.        0.7615942]
    """

    __call__ = staticmethod(transcendental.tanh)


class Asinh(PlainPrimitive):
    """`ops.asinh` as a primitive."""

    __call__ = staticmethod(transcendental.asinh)


class Acosh(PlainPrimitive):
    """`ops.acosh` as a primitive."""

    __call__ = staticmethod(transcendental.acosh)


class Atanh(PlainPrimitive):
    """`ops.atanh` as a primitive."""

    __call__ = staticmethod(transcendental.atanh)


class Sinc(PlainPrimitive):
    """`ops.sinc` as a primitive."""

    __call__ = staticmethod(transcendental.sinc)


class Real(PlainPrimitive):
    """`ops.real` as a primitive."""

    __call__ = staticmethod(transcendental.real)


class Imag(PlainPrimitive):
    """`ops.imag` as a primitive."""

    __call__ = staticmethod(transcendental.imag)


class Conj(PlainPrimitive):
    """`ops.conj` as a primitive."""

    __call__ = staticmethod(transcendental.conj)


class Angle(PlainPrimitive):
    """`ops.angle` as a primitive."""

    __call__ = staticmethod(transcendental.angle)


class Polar(PlainPrimitive):
    """`ops.polar` as a primitive."""

    __call__ = staticmethod(transcendental.polar)


class Complex(PlainPrimitive):
    """The complex numbers with these parts."""

    def __call__(self, real: Tensor, imag: Tensor) -> Tensor:
        return call(kernels.complex_, real, imag)


class Logit(Primitive):
    """`ops.logit` with a fixed `eps`."""

    def __init__(self, eps: float = -1.0) -> None:
        self.eps = eps

    def __call__(self, input: Tensor) -> Tensor:
        return transcendental.logit(input, self.eps)
