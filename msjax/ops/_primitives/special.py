"""Primitives for error, gamma and Bessel functions."""

from msjax._core.arguments import check_int
from msjax._core.dispatch import call
from msjax._core.tensor import Tensor
from msjax._kernels import special as kernels
from msjax.ops._functions import special
from msjax.ops._primitives.primitive import PlainPrimitive, Primitive


class Erf(PlainPrimitive):
    """`ops.erf` as a primitive."""

    __call__ = staticmethod(special.erf)


class Erfc(PlainPrimitive):
    """`ops.erfc` as a primitive."""

    __call__ = staticmethod(special.erfc)


class Erfinv(PlainPrimitive):
    """`ops.erfinv` as a primitive."""

    __call__ = staticmethod(special.erfinv)


class Lgamma(PlainPrimitive):
    """`ops.lgamma` as a primitive."""

    __call__ = staticmethod(special.lgamma)


class Digamma(PlainPrimitive):
    """`ops.digamma` as a primitive."""

    __call__ = staticmethod(special.digamma)


class Polygamma(PlainPrimitive):
    """`ops.polygamma` as a primitive."""

    __call__ = staticmethod(special.polygamma)


class Igamma(PlainPrimitive):
    """`ops.igamma` as a primitive."""

    __call__ = staticmethod(special.igamma)


class Igammac(PlainPrimitive):
    """`ops.igammac` as a primitive."""

    __call__ = staticmethod(special.igammac)


class Zeta(PlainPrimitive):
    """`ops.zeta` as a primitive."""

    __call__ = staticmethod(special.zeta)


class BesselI0(PlainPrimitive):
    """`ops.bessel_i0` as a primitive."""

    __call__ = staticmethod(special.bessel_i0)


class BesselI0e(PlainPrimitive):
    """`ops.bessel_i0e` as a primitive."""

    __call__ = staticmethod(special.bessel_i0e)


class BesselI1(PlainPrimitive):
    """`ops.bessel_i1` as a primitive."""

    __call__ = staticmethod(special.bessel_i1)


class BesselI1e(PlainPrimitive):
    """`ops.bessel_i1e` as a primitive."""

    __call__ = staticmethod(special.bessel_i1e)


class BesselJ0(PlainPrimitive):
    """`ops.bessel_j0` as a primitive."""

    __call__ = staticmethod(special.bessel_j0)


class BesselJ1(PlainPrimitive):
    """`ops.bessel_j1` as a primitive."""

    __call__ = staticmethod(special.bessel_j1)


class BesselK0(PlainPrimitive):
    """`ops.bessel_k0` as a primitive."""

    __call__ = staticmethod(special.bessel_k0)


class BesselK0e(PlainPrimitive):
    """`ops.bessel_k0e` as a primitive."""

    __call__ = staticmethod(special.bessel_k0e)


class BesselK1(PlainPrimitive):
    """`ops.bessel_k1` as a primitive."""

    __call__ = staticmethod(special.bessel_k1)


class BesselK1e(PlainPrimitive):
    """`ops.bessel_k1e` as a primitive."""

    __call__ = staticmethod(special.bessel_k1e)


class BesselY0(PlainPrimitive):
    """`ops.bessel_y0` as a primitive."""

    __call__ = staticmethod(special.bessel_y0)


class BesselY1(PlainPrimitive):
    """`ops.bessel_y1` as a primitive."""

    __call__ = staticmethod(special.bessel_y1)


class Betainc(PlainPrimitive):
    """The regularised incomplete beta function. Only `x` has a gradient."""

    def __call__(self, a: Tensor, b: Tensor, x: Tensor) -> Tensor:
        return call(kernels.betainc, a, b, x)


class Mvlgamma(Primitive):
    """`ops.mvlgamma` of dimension `p`."""

    def __init__(self, p: int) -> None:
        self.p = check_int(self.name, "p", p, 1)

    def __call__(self, x: Tensor) -> Tensor:
        return special.mvlgamma(x, self.p)
