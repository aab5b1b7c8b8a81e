"""Error, gamma and Bessel functions. Integers give Float32."""

from msjax._core.arguments import check_int
from msjax._core.dispatch import Operand, call
from msjax._core.tensor import Tensor
from msjax._kernels import special as kernels


def erf(input: Tensor) -> Tensor:
    """The error function."""
    return call(kernels.erf, input)


def erfc(input: Tensor) -> Tensor:
    """1 - erf(input), precise for large inputs."""
    return call(kernels.erfc, input)


def erfinv(input: Tensor) -> Tensor:
    """The inverse of `erf`."""
    return call(kernels.erfinv, input)


def lgamma(input: Tensor) -> Tensor:
    """log |Γ(input)|."""
    return call(kernels.lgamma, input)


def digamma(input: Tensor) -> Tensor:
    """The derivative of `lgamma`."""
    return call(kernels.digamma, input)


def polygamma(n: Operand, input: Operand) -> Tensor:
    """The n-th derivative of `digamma`."""
    return call(kernels.polygamma, n, input)


def igamma(input: Operand, other: Operand) -> Tensor:
    """The regularised lower incomplete gamma function P(input, other)."""
    return call(kernels.igamma, input, other)


def igammac(input: Operand, other: Operand) -> Tensor:
    """The regularised upper incomplete gamma function, 1 - igamma(input, other)."""
    return call(kernels.igammac, input, other)


def zeta(input: Operand, other: Operand) -> Tensor:
    """The Hurwitz zeta function: the sum of (k + other)^-input over k = 0, 1, ..."""
    return call(kernels.zeta, input, other)


def i0(input: Tensor) -> Tensor:
    """`bessel_i0`, whose argument has another name."""
    return call(kernels.i0, input)


def bessel_i0(x: Tensor) -> Tensor:
    """The modified Bessel function of the first kind, of order 0."""
    return call(kernels.i0, x)


def bessel_i0e(x: Tensor) -> Tensor:
    """exp(-|x|) · bessel_i0(x)."""
    return call(kernels.i0e, x)


def bessel_j0(x: Tensor) -> Tensor:
    """The Bessel function of the first kind, of order 0."""
    return call(kernels.bessel_j, x, order=0)


def bessel_y0(x: Tensor) -> Tensor:
    """The Bessel function of the second kind, of order 0."""
    return call(kernels.bessel_y, x, order=0)


def bessel_k0(x: Tensor) -> Tensor:
    """The modified Bessel function of the second kind, of order 0."""
    return call(kernels.bessel_k, x, order=0, scaled=False)


def bessel_k0e(x: Tensor) -> Tensor:
    """exp(x) · bessel_k0(x)."""
    return call(kernels.bessel_k, x, order=0, scaled=True)


def bessel_i1(x: Tensor) -> Tensor:
    """The modified Bessel function of the first kind, of order 1."""
    return call(kernels.i1, x)


def bessel_i1e(x: Tensor) -> Tensor:
    """exp(-|x|) · bessel_i1(x)."""
    return call(kernels.i1e, x)


def bessel_j1(x: Tensor) -> Tensor:
    """The Bessel function of the first kind, of order 1."""
    return call(kernels.bessel_j, x, order=1)


def bessel_y1(x: Tensor) -> Tensor:
    """The Bessel function of the second kind, of order 1."""
    return call(kernels.bessel_y, x, order=1)


def bessel_k1(x: Tensor) -> Tensor:
    """The modified Bessel function of the second kind, of order 1."""
    return call(kernels.bessel_k, x, order=1, scaled=False)


def bessel_k1e(x: Tensor) -> Tensor:
    """exp(x) · bessel_k1(x)."""
    return call(kernels.bessel_k, x, order=1, scaled=True)


def mvlgamma(input: Tensor, p: int) -> Tensor:
    """The logarithm of the gamma function of dimension `p`, for inputs above (p - 1) / 2."""
    return call(kernels.mvlgamma, input, p=check_int("mvlgamma", "p", p, 1))
