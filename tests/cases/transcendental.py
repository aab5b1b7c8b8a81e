"""Roots, exponentials, trigonometry, complex numbers and special functions, in every spelling."""

import re

from harness import Case, floats, given, ints

X, Y, UNIT, POSITIVE = floats(4), floats(2, 1), floats(4, low=-0.9, high=0.9), floats(4, low=0.2, high=4)
AROUND_TWO = given([0.3, 1.9, 2, 7.5])  # where the Bessel functions change their method
Z = floats(3, dtype="complex64")


def spellings(*names):
    return ", ".join(
        f"ops.{name}(x), x.{name}(), ops.{name.capitalize()}()(x), mnp.{re.sub('^a', 'arc', name)}(x)" for name in names
    )


CASES = [
    Case(spellings("exp", "expm1", "sin", "cos", "tan", "sinh", "cosh", "tanh"), x=UNIT),
    Case(spellings("sqrt", "log", "log1p", "acosh"), x=floats(4, low=1.1, high=4)),
    Case(spellings("asin", "atan", "asinh", "atanh") + ", ops.ACos()(x), mnp.arccos(x)", x=UNIT),
    Case("ops.rsqrt(x), ops.Rsqrt()(x), ops.log2(x), x.log10(), mnp.log2(x), mnp.log10(x), mnp.cbrt(-x)", x=POSITIVE),
    Case("ops.exp2(x), ops.sinc(x), ops.deg2rad(x), x.rad2deg(), mnp.radians(x), mnp.rad2deg(x)", x=X),
    Case("ops.sqrt(n), mnp.sin(n), ops.ldexp(n, n), ops.lgamma(n + 1)", n=ints(3, low=0, dtype="int32")),
    Case("ops.exp(x), ops.tanh(x), ops.erf(x)", x=floats(3, dtype="float16")),
    Case("ops.exp(x), ops.sqrt(x), ops.log(x)", x=floats(low=1, dtype="float64")),
    Case("ops.exp(x), ops.sin(x)", x=floats(0, 2)),
    Case("ops.atan2(x, y), ops.hypot(x, y), ops.logaddexp(x, y), x.logaddexp2(y), ops.ldexp(x, y)", x=X, y=Y),
    Case("mnp.arctan2(x, y), mnp.hypot(x, y), mnp.logaddexp(x, y), mnp.logaddexp2(x, y)", x=X, y=Y),
    Case("ops.xlogy(y, x), ops.Xlogy()(y, x), ops.xlogy(2.0, x)", x=POSITIVE, y=Y),
    Case("ops.logit(x), ops.logit(x, 0.25), ops.Logit(0.6)(x)", x=given([0.1, 0.25, 0.5, 0.9]), no_grad="eps above ½"),
    Case("x.logit(), ops.logit(x, 0.25)", x=given([0.1, 0.25, 0.5, 0.9])),
    Case("ops.real(z), z.imag(), ops.conj(z), ops.angle(z), ops.ComplexAbs()(z), ops.sgn(z), ops.view_as_real(z)", z=Z),
    Case(
        "ops.Complex()(x, -x), ops.polar(x, x), ops.isreal(x), ops.imag(x), ops.isreal(z)", x=X, z=Z, no_grad="complex"
    ),
    Case("ops.view_as_real(x)", x=X, raises=True),
    Case("ops.erf(x), x.erfc(), ops.Erfinv()(x), mint.special.erfc(x)", x=UNIT),
    Case("ops.lgamma(x), ops.digamma(x), ops.polygamma(Tensor(2), x), ops.mvlgamma(x + 1, 3)", x=POSITIVE),
    Case("ops.digamma(x), ops.polygamma(Tensor(1), x - 0.25)", x=given([0, -1, -1.5]), no_grad="poles"),
    Case("ops.igamma(a, x), ops.igammac(a, x)", a=floats(2, 1, low=0.5), x=POSITIVE),
    Case("nn.LGamma()(x), nn.DiGamma()(x), nn.LBeta()(a, x)", a=POSITIVE, x=POSITIVE, numeric_grad="NaN in MindSpore"),
    Case("ops.zeta(Tensor([2.0, 3.0, 1.5, 4.0]), x)", x=POSITIVE),
    Case("ops.Betainc()(a, b, x)", a=POSITIVE, b=POSITIVE, x=floats(4, low=0.1, high=0.9)),
    Case("ops.bessel_i0(x), ops.bessel_i0e(x), ops.bessel_i1(x), ops.BesselI1e()(x), x.i0()", x=X),
    Case("ops.bessel_j0(x), ops.BesselJ1()(x), ops.bessel_y0(x), ops.BesselY1()(x)", x=AROUND_TWO),
    Case("ops.bessel_k0(x), ops.BesselK1()(x), ops.BesselK0e()(x), ops.bessel_k1e(x)", x=AROUND_TWO),
    Case(
        "ops.bessel_j0(x), ops.bessel_j1(x - 1), ops.bessel_y0(x), ops.bessel_k1(x)",
        x=given([0]),
        no_grad="poles",
    ),
]
