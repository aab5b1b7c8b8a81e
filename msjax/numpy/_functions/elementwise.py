"""Arithmetic, rounding and selection. `dtype` converts the result."""

from collections.abc import Callable
from functools import partial
from typing import Any

from msjax._core import dtypes
from msjax._core.arguments import reject
from msjax._core.dispatch import call
from msjax._core.dtypes import DTypeLike
from msjax._core.tensor import Tensor, as_tensor
from msjax._kernels import division, elementwise as kernels
from msjax.numpy._functions._arrays import as_array
from msjax.numpy._functions._ufuncs import apply
from msjax.ops import _api as ops


def add(x1: Any, x2: Any, dtype: DTypeLike | None = None) -> Tensor:
    """x1 + x2."""
    return apply(ops.add, x1, x2, dtype=dtype)


def subtract(x1: Any, x2: Any, dtype: DTypeLike | None = None) -> Tensor:
    """x1 - x2."""
    return apply(ops.sub, x1, x2, dtype=dtype)


def multiply(x1: Any, x2: Any, dtype: DTypeLike | None = None) -> Tensor:
    """x1 * x2."""
    return apply(partial(call, kernels.multiply), x1, x2, dtype=dtype)


def divide(x1: Any, x2: Any, dtype: DTypeLike | None = None) -> Tensor:
    """x1 / x2. Integers give Float32."""
    return apply(partial(call, division.true_divide), x1, x2, dtype=dtype)


def floor_divide(x1: Any, x2: Any, dtype: DTypeLike | None = None) -> Tensor:
    """x1 // x2."""
    return apply(ops.floor_divide, x1, x2, dtype=dtype)


def remainder(x1: Any, x2: Any, dtype: DTypeLike | None = None) -> Tensor:
    """x1 % x2, with the sign of x2."""
    return apply(ops.remainder, x1, x2, dtype=dtype)


def fmod(x1: Any, x2: Any, dtype: DTypeLike | None = None) -> Tensor:
    """The remainder with the sign of x1."""
    return apply(ops.truncate_mod, x1, x2, dtype=dtype)


def power(x1: Any, x2: Any, dtype: DTypeLike | None = None) -> Tensor:
    """x1 to the power of x2."""
    return apply(ops.pow, x1, x2, dtype=dtype)


def gcd(x1: Any, x2: Any, dtype: DTypeLike | None = None) -> Tensor:
    """The greatest common divisor."""
    return apply(ops.gcd, x1, x2, dtype=dtype)


def lcm(x1: Any, x2: Any, dtype: DTypeLike | None = None) -> Tensor:
    """The least common multiple."""
    return apply(ops.lcm, x1, x2, dtype=dtype)


def heaviside(x1: Any, x2: Any, dtype: DTypeLike | None = None) -> Tensor:
    """0 where x1 is negative, 1 where it is positive, and x2 where it is 0."""
    return apply(ops.heaviside, x1, x2, dtype=dtype)


def negative(a: Any, dtype: DTypeLike | None = None) -> Tensor:
    """-a."""
    return apply(ops.negative, a, dtype=dtype)


def positive(a: Any, dtype: DTypeLike | None = None) -> Tensor:
    """a itself."""
    return apply(ops.positive, a, dtype=dtype)


def absolute(x: Any, dtype: DTypeLike | None = None) -> Tensor:
    """The absolute value."""
    return apply(ops.absolute, x, dtype=dtype)


def sign(x: Any, dtype: DTypeLike | None = None) -> Tensor:
    """-1, 0 or 1. Integers give Float32."""
    return apply(fix, apply(ops.sign, x), dtype=dtype)


def square(x: Any, dtype: DTypeLike | None = None) -> Tensor:
    """x²."""
    return apply(ops.square, x, dtype=dtype)


def reciprocal(x: Any, dtype: DTypeLike | None = None) -> Tensor:
    """1 / x in the dtype of x."""
    return apply(ops.inv, x, dtype=dtype)


def floor(x: Any, dtype: DTypeLike | None = None) -> Tensor:
    """The nearest whole number below."""
    return apply(ops.floor, x, dtype=dtype)


def rint(x: Any, dtype: DTypeLike | None = None) -> Tensor:
    """The nearest whole number. Halves go to the even neighbour."""
    return apply(ops.round, x, dtype=dtype)


def trunc(x: Any, dtype: DTypeLike | None = None) -> Tensor:
    """`fix`, with a `dtype`."""
    return apply(fix, x, dtype=dtype)


def ceil(x: Any, dtype: DTypeLike | None = None) -> Tensor:
    """The nearest whole number above. As in MindSpore, it is Float32 unless `dtype` is given."""
    return apply(ops.ceil, x, dtype=dtype or dtypes.float32)


def fix(x: Any) -> Tensor:
    """The nearest whole number towards 0. Integers give Float32."""
    x = as_array(x)
    return ops.trunc(x) if x.dtype.is_floating_point else x.astype(dtypes.float32)


def around(a: Any, decimals: int = 0) -> Tensor:
    """The nearest multiple of 10^-decimals. Halves go to the even neighbour."""
    return ops.round(as_tensor(a), decimals=decimals)


def divmod(x1: Any, x2: Any, dtype: DTypeLike | None = None) -> tuple[Tensor, Tensor]:
    """x1 // x2 and x1 % x2."""
    return floor_divide(x1, x2, dtype), remainder(x1, x2, dtype)


def float_power(x1: Any, x2: Any, dtype: DTypeLike | None = None) -> Tensor:
    """`power` in Float32."""
    return power(as_array(x1).astype(dtypes.float32), as_array(x2).astype(dtypes.float32), dtype)


def copysign(x1: Any, x2: Any, dtype: DTypeLike | None = None) -> Tensor:
    """|x1|, negated where x2 is below 0."""
    return as_array(call(kernels.copysign, as_array(x1), as_array(x2)), dtype)


def _extreme(function: Callable[..., Tensor], x1: Tensor, x2: Tensor, dtype: DTypeLike | None) -> Tensor:
    if dtype is None and (x1.ndim == 0) != (x2.ndim == 0):
        dtype = (x1 if x1.ndim else x2).dtype
    return as_array(function(x1, x2), dtype)


def maximum(x1: Any, x2: Any, dtype: DTypeLike | None = None) -> Tensor:
    """The larger of each pair. Against a scalar, a Tensor keeps its dtype."""
    return _extreme(ops.maximum, as_array(x1), as_array(x2), dtype)


def minimum(x1: Any, x2: Any, dtype: DTypeLike | None = None) -> Tensor:
    """The smaller of each pair. Against a scalar, a Tensor keeps its dtype."""
    return _extreme(ops.minimum, as_array(x1), as_array(x2), dtype)


def clip(x: Any, xmin: Any, xmax: Any, dtype: DTypeLike | None = None) -> Tensor:
    """x limited to [xmin, xmax]. A bound of `None` does not limit."""
    if xmin is None and xmax is None:
        reject(ValueError, "clip", "xmax", "given when 'xmin' is not", xmax)
    x = x if xmin is None else maximum(x, xmin, dtype)
    return x if xmax is None else minimum(x, xmax, dtype)


def where(condition: Any, x: Any = None, y: Any = None) -> Tensor:
    """x where `condition` is nonzero, and y elsewhere.

    Examples:
        >>> print(ms.numpy.where(Tensor([True, False]), Tensor([1, 2]), 0))
        [1 0]
    """
    if x is None or y is None:
        reject(TypeError, "where", "x" if x is None else "y", "a Tensor, a number or a list", None)
    return apply(ops.where, as_array(condition).astype(dtypes.bool_), x, y)


abs = absolute
fabs = absolute
mod = remainder
round = around
true_divide = divide
