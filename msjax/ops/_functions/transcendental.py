"""Roots, exponentials, logarithms, trigonometry and complex numbers. Integers give Float32, and angles are radians."""

from msjax._core import dtypes
from msjax._core.arguments import check_float
from msjax._core.dispatch import Operand, call
from msjax._core.tensor import Tensor
from msjax._kernels import shape as shape_kernels, transcendental as kernels


def sqrt(x: Tensor) -> Tensor:
    """The square root.

    Examples:
        >>> print(ops.sqrt(Tensor([4.0, 9.0])))
        [2. 3.]
    """
    return call(kernels.sqrt, x)


def rsqrt(input: Tensor) -> Tensor:
    """1 / sqrt(input)."""
    return call(kernels.rsqrt, input)


def hypot(input: Operand, other: Operand) -> Tensor:
    """sqrt(input² + other²), without overflow on the way."""
    return call(kernels.hypot, input, other)


def exp(input: Tensor) -> Tensor:
    """e to the power of each element.

    Examples:
        >>> print(ops.exp(Tensor([0.0, 1.0])))
        [1.       2.718282]
    """
    return call(kernels.exp, input)


def exp2(input: Tensor) -> Tensor:
    """2 to the power of each element."""
    return call(kernels.exp2, input)


def expm1(input: Tensor) -> Tensor:
    """exp(input) - 1, precise near 0."""
    return call(kernels.expm1, input)


def ldexp(x: Operand, other: Operand) -> Tensor:
    """x · 2^other."""
    return call(kernels.ldexp, x, other)


def log(input: Tensor) -> Tensor:
    """The natural logarithm.

    Examples:
        >>> print(ops.log(Tensor([1.0, 10.0])))
        [0.        2.3025851]
    """
    return call(kernels.log, input)


def log2(input: Tensor) -> Tensor:
    """The logarithm to base 2."""
    return call(kernels.log2, input)


def log10(input: Tensor) -> Tensor:
    """The logarithm to base 10."""
    return call(kernels.log10, input)


def log1p(input: Tensor) -> Tensor:
    """log(1 + input), precise near 0."""
    return call(kernels.log1p, input)


def logaddexp(input: Operand, other: Operand) -> Tensor:
    """log(exp(input) + exp(other)), computed stably."""
    return call(kernels.logaddexp, input, other)


def logaddexp2(input: Operand, other: Operand) -> Tensor:
    """log2(2^input + 2^other), computed stably."""
    return call(kernels.logaddexp2, input, other)


def xlogy(input: Operand, other: Operand) -> Tensor:
    """input · log(other), and 0 wherever `input` is 0. A number widens half precision to Float32."""
    if isinstance(input, Tensor) != isinstance(other, Tensor):
        input, other = _beyond_half(input), _beyond_half(other)
    return call(kernels.xlogy, input, other)


def _beyond_half(x: Operand) -> Operand:
    return x.astype(dtypes.float32) if isinstance(x, Tensor) and x.dtype in (dtypes.float16, dtypes.bfloat16) else x


def sin(input: Tensor) -> Tensor:
    """The sine.

    Examples:
        >>> print(ops.sin(Tensor([0.0, 1.0])))
        [0.       0.841471]
    """
    return call(kernels.sin, input)


def cos(input: Tensor) -> Tensor:
    """The cosine.

    Examples:
        >>> print(ops.cos(Tensor([0.0, 1.0])))
        [1.        0.5403023]
    """
    return call(kernels.cos, input)


def tan(input: Tensor) -> Tensor:
    """The tangent."""
    return call(kernels.tan, input)


def asin(input: Tensor) -> Tensor:
    """The inverse sine."""
    return call(kernels.asin, input)


def arcsin(x: Tensor) -> Tensor:
    """`asin`, whose argument has another name."""
    return call(kernels.asin, x)


def acos(input: Tensor) -> Tensor:
    """The inverse cosine."""
    return call(kernels.acos, input)


def atan(input: Tensor) -> Tensor:
    """The inverse tangent."""
    return call(kernels.atan, input)


def atan2(input: Operand, other: Operand) -> Tensor:
    """The angle of the point (other, input), in [-π, π]."""
    return call(kernels.atan2, input, other)


def sinh(input: Tensor) -> Tensor:
    """The hyperbolic sine."""
    return call(kernels.sinh, input)


def cosh(input: Tensor) -> Tensor:
    """The hyperbolic cosine."""
    return call(kernels.cosh, input)


def tanh(input: Tensor) -> Tensor:
    """The hyperbolic tangent.

    Examples:
        >>> print(ops.tanh(Tensor([0.0, 1.0])))
        [0.        0.7615942]
    """
    return call(kernels.tanh, input)


def asinh(input: Tensor) -> Tensor:
    """The inverse hyperbolic sine."""
    return call(kernels.asinh, input)


def acosh(input: Tensor) -> Tensor:
    """The inverse hyperbolic cosine."""
    return call(kernels.acosh, input)


def atanh(input: Tensor) -> Tensor:
    """The inverse hyperbolic tangent."""
    return call(kernels.atanh, input)


def sinc(input: Tensor) -> Tensor:
    """sin(π · input) / (π · input), and 1 at 0."""
    return call(kernels.sinc, input)


def deg2rad(x: Tensor) -> Tensor:
    """Degrees as radians."""
    return call(kernels.deg2rad, x)


def rad2deg(x: Tensor) -> Tensor:
    """Radians as degrees."""
    return call(kernels.rad2deg, x)


def real(input: Tensor) -> Tensor:
    """The real part."""
    return call(kernels.real, input)


def imag(input: Tensor) -> Tensor:
    """The imaginary part."""
    return call(kernels.imag, input)


def conj(input: Tensor) -> Tensor:
    """The complex conjugate."""
    return call(shape_kernels.conjugate, input)


def angle(input: Tensor) -> Tensor:
    """The argument of a complex number."""
    return call(kernels.angle, input)


def isreal(input: Tensor) -> Tensor:
    """Whether each imaginary part is 0."""
    return call(kernels.isreal, input)


def polar(abs: Operand, angle: Operand) -> Tensor:
    """The complex numbers of this modulus and argument."""
    return call(kernels.polar, abs, angle)


def view_as_real(input: Tensor) -> Tensor:
    """A copy with the real and imaginary parts along a new last axis."""
    return call(kernels.view_as_real, input)


def logit(input: Tensor, eps: float | None = None) -> Tensor:
    """log(input / (1 - input)). An `eps` of 0 or more first limits the input to [eps, 1 - eps]."""
    return call(kernels.logit, input, -1.0 if eps is None else check_float("logit", "eps", eps))


arccos = acos
arccosh = acosh
arcsinh = asinh
arctan = atan
arctan2 = atan2
arctanh = atanh
tensor_exp = exp
tensor_expm1 = expm1
