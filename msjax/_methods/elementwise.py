"""Elementwise methods."""

from typing import Any

from msjax._core.arguments import check_int
from msjax._core.dispatch import Operand
from msjax._core.dtypes import Type, bool_
from msjax._core.tensor import Tensor
from msjax._methods.operators import listed_like
from msjax._methods.overloads import also_takes, one_of
from msjax.ops import _api as ops
from msjax.ops._shaping import axis_of


class ElementwiseMethods:
    """Most are functions of `ops`, with the Tensor as first argument."""

    abs = ops.abs
    absolute = ops.absolute
    acos = ops.acos
    acosh = ops.acosh
    addcdiv = ops.addcdiv
    addcmul = ops.addcmul
    angle = ops.angle
    arccos = ops.arccos
    arccosh = ops.arccosh
    arcsin = ops.arcsin
    arcsinh = ops.arcsinh
    arctan = ops.arctan
    arctan2 = ops.arctan2
    arctanh = ops.arctanh
    asin = ops.asin
    asinh = ops.asinh
    atan = ops.atan
    atan2 = ops.atan2
    atanh = ops.atanh
    bitwise_and = ops.bitwise_and
    bitwise_left_shift = also_takes(y="other")(ops.bitwise_left_shift)
    bitwise_or = ops.bitwise_or
    bitwise_xor = ops.bitwise_xor
    ceil = ops.ceil
    clamp = ops.clamp
    clip = ops.clip
    conj = ops.conj
    copysign = ops.copysign
    cos = ops.cos
    cosh = ops.cosh
    deg2rad = ops.deg2rad
    digamma = ops.digamma
    div = ops.div
    divide = ops.divide
    eq = ops.eq
    equal = also_takes(y="other")(ops.equal)
    erf = ops.erf
    erfc = ops.erfc
    erfinv = ops.erfinv
    exp = ops.exp
    expm1 = ops.expm1
    floor = ops.floor
    floor_divide = ops.floor_divide
    fmax = ops.fmax
    fmin = ops.fmin
    fmod = ops.fmod
    frac = ops.frac
    gcd = ops.gcd
    ge = ops.ge
    greater = ops.greater
    greater_equal = ops.greater_equal
    gt = ops.gt
    hardshrink = ops.hardshrink
    heaviside = ops.heaviside
    hypot = ops.hypot
    i0 = ops.i0
    igamma = ops.igamma
    igammac = ops.igammac
    imag = ops.imag
    inv = ops.inv
    invert = ops.invert
    isfinite = ops.isfinite
    isinf = ops.isinf
    isnan = ops.isnan
    isneginf = ops.isneginf
    isposinf = ops.isposinf
    isreal = ops.isreal
    lcm = ops.lcm
    ldexp = ops.ldexp
    le = ops.le
    lerp = ops.lerp
    less = ops.less
    less_equal = ops.less_equal
    lgamma = ops.lgamma
    log = ops.log
    log10 = ops.log10
    log1p = ops.log1p
    log2 = ops.log2
    logaddexp = ops.logaddexp
    logaddexp2 = ops.logaddexp2
    logical_not = ops.logical_not
    logical_xor = ops.logical_xor
    logit = ops.logit
    lt = ops.lt
    maximum = ops.maximum
    minimum = ops.minimum
    mul = ops.mul
    mvlgamma = ops.mvlgamma
    nan_to_num = ops.nan_to_num
    ne = ops.ne
    neg = ops.neg
    negative = ops.negative
    nextafter = ops.nextafter
    not_equal = ops.not_equal
    positive = ops.positive
    pow = ops.pow
    rad2deg = ops.rad2deg
    real = ops.real
    reciprocal = ops.reciprocal
    rsqrt = ops.rsqrt
    sgn = ops.sgn
    sigmoid = ops.sigmoid
    sign = ops.sign
    signbit = ops.signbit
    sin = ops.sin
    sinc = ops.sinc
    sinh = ops.sinh
    soft_shrink = ops.soft_shrink
    sqrt = ops.sqrt
    square = ops.square
    subtract = ops.subtract
    tan = ops.tan
    tanh = ops.tanh
    trunc = ops.trunc
    xdivy = ops.xdivy
    xlogy = ops.xlogy
    bitwise_not = ops.invert

    def add(self: Tensor, other: Operand, *, alpha: float = 1) -> Tensor:
        """self + alpha · other."""
        other = listed_like(self, other)
        is_union = alpha != 1 and alpha and isinstance(other, Tensor) and self.dtype is other.dtype is bool_
        return ops.add(self, other) if alpha == 1 or is_union else ops.subtract(self, other, alpha=-alpha)

    def sub(self: Tensor, other: Operand | None = None, *, alpha: float = 1, y: Operand | None = None) -> Tensor:
        """self - alpha · other. `y` is another name for `other`."""
        return ops.subtract(self, listed_like(self, one_of("sub", other=other, y=y)), alpha=alpha)

    @also_takes(y="other")
    def bitwise_right_shift(self: Tensor, other: Operand) -> Tensor:
        """self >> other, in this Tensor's dtype."""
        return ops.bitwise_right_shift(self, ops.cast(other, self.dtype))

    @also_takes(other="value")
    def multiply(self: Tensor, value: Operand) -> Tensor:
        """self * value."""
        return ops.mul(self, value)

    def true_divide(self: Tensor, other: Operand) -> Tensor:
        """self / other."""
        return ops.div(self, other)

    def remainder(self: Tensor, other: Operand | None = None, *, divisor: Operand | None = None) -> Tensor:
        """self % other. `divisor` is another name for `other`."""
        return ops.floor_mod(self, one_of("remainder", other=other, divisor=divisor))

    @also_takes(exponent="other")
    def float_power(self: Tensor, other: Operand) -> Tensor:
        """self to the power of `other`, in Float64 or Complex128."""
        return ops.float_power(self, other)

    def round(self: Tensor, decimals: int = 0) -> Tensor:
        """The nearest multiple of 10^-decimals. Halves go to the even neighbour."""
        return ops.round(self, decimals=decimals)

    __round__ = round

    def isclose(
        self: Tensor,
        other: Tensor | None = None,
        rtol: float = 1e-5,
        atol: float = 1e-8,
        equal_nan: bool = False,
        *,
        x2: Tensor | None = None,
    ) -> Tensor:
        """Whether |self - other| <= atol + rtol · |other|. `x2` is another name for `other`."""
        return ops.isclose(self, one_of("isclose", other=other, x2=x2), rtol, atol, equal_nan)

    def allclose(self: Tensor, other: Tensor, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False) -> bool:
        """Whether `isclose` holds everywhere. This needs the values."""
        return bool(ops.isclose(self, other, rtol, atol, equal_nan).all())

    def approximate_equal(self: Tensor, other: Tensor, tolerance: float = 1e-5) -> Tensor:
        """Whether |self - other| < tolerance."""
        return ops.approximate_equal(self, other, tolerance)

    def logical_and(self: Tensor, other: Operand | None = None, *, y: Operand | None = None) -> Tensor:
        """Whether both elements are nonzero. `y` is another name for `other`."""
        return ops.logical_and(self, one_of("logical_and", other=other, y=y))

    def logical_or(self: Tensor, other: Operand | None = None, *, y: Operand | None = None) -> Tensor:
        """Whether either element is nonzero. `y` is another name for `other`."""
        return ops.logical_or(self, one_of("logical_or", other=other, y=y))

    @also_takes(other="y")
    def where(self: Tensor, condition: Tensor, y: Operand) -> Tensor:
        """`self` where `condition` is true, and `y` elsewhere. `other` is another name for `y`."""
        return ops.where(condition, self, y)

    def select(self: Tensor, dim: Any = None, index: Any = None, *, condition: Any = None, y: Any = None) -> Tensor:
        """`select(dim, index)` is the view at `index` along `dim`, and `select(condition, y)` is `where`."""
        if condition is not None or isinstance(dim, Tensor):
            return ops.where(one_of("select", condition=condition, dim=dim), self, one_of("select", y=y, index=index))
        position = check_int("select", "index", index)
        return self[(*[slice(None)] * axis_of("select", "dim", self, dim), position)]

    @also_takes(dim="axis")
    def softmax(self: Tensor, axis: int, dtype: Type | None = None) -> Tensor:
        """exp(self), scaled to sum to 1 along `axis`. `dtype` converts the input first."""
        return ops.softmax(self, axis, dtype=dtype)
