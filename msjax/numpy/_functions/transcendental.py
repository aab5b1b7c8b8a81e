"""Roots, exponentials, logarithms and trigonometry. Integers give Float32, and `dtype` converts the result."""

from typing import Any

from msjax._core import dtypes
from msjax._core.dispatch import call
from msjax._core.dtypes import DTypeLike
from msjax._core.tensor import Tensor
from msjax._kernels import transcendental
from msjax.numpy._functions._arrays import as_array
from msjax.numpy._functions._ufuncs import apply
from msjax.ops import _api as ops


def sqrt(x: Any, dtype: DTypeLike | None = None) -> Tensor:
    """The square root.

    Examples:
        >>> print(ms.numpy.sqrt(Tensor([4.0, 9.0])))
        [2. 3.]
    """
    return apply(ops.sqrt, x, dtype=dtype)


def hypot(x1: Any, x2: Any, dtype: DTypeLike | None = None) -> Tensor:
    """sqrt(x1² + x2²)."""
    return apply(ops.hypot, x1, x2, dtype=dtype)


def exp(x: Any, dtype: DTypeLike | None = None) -> Tensor:
    """e to the power of x."""
    return apply(ops.exp, x, dtype=dtype)


def expm1(x: Any, dtype: DTypeLike | None = None) -> Tensor:
    """exp(x) - 1, precise near 0."""
    return apply(ops.expm1, x, dtype=dtype)


def log(x: Any, dtype: DTypeLike | None = None) -> Tensor:
    """The natural logarithm."""
    return apply(ops.log, x, dtype=dtype)


def log2(x: Any, dtype: DTypeLike | None = None) -> Tensor:
    """The logarithm to base 2."""
    return apply(ops.log2, x, dtype=dtype)


def log10(x: Any, dtype: DTypeLike | None = None) -> Tensor:
    """The logarithm to base 10."""
    return apply(ops.log10, x, dtype=dtype)


def log1p(x: Any, dtype: DTypeLike | None = None) -> Tensor:
    """log(1 + x), precise near 0."""
    return apply(ops.log1p, x, dtype=dtype)


def logaddexp(x1: Any, x2: Any, dtype: DTypeLike | None = None) -> Tensor:
    """log(exp(x1) + exp(x2)), computed stably."""
    return apply(ops.logaddexp, x1, x2, dtype=dtype)


def logaddexp2(x1: Any, x2: Any, dtype: DTypeLike | None = None) -> Tensor:
    """log2(2^x1 + 2^x2), computed stably."""
    return apply(ops.logaddexp2, x1, x2, dtype=dtype)


def sin(x: Any, dtype: DTypeLike | None = None) -> Tensor:
    """The sine."""
    return apply(ops.sin, x, dtype=dtype)


def cos(x: Any, dtype: DTypeLike | None = None) -> Tensor:
    """The cosine."""
    return apply(ops.cos, x, dtype=dtype)


def tan(x: Any, dtype: DTypeLike | None = None) -> Tensor:
    """The tangent."""
    return apply(ops.tan, x, dtype=dtype)


def arcsin(x: Any, dtype: DTypeLike | None = None) -> Tensor:
    """The inverse sine."""
    return apply(ops.arcsin, x, dtype=dtype)


def arccos(input: Any, dtype: DTypeLike | None = None) -> Tensor:
    """The inverse cosine."""
    return apply(ops.arccos, input, dtype=dtype)


def arctan(x: Any, dtype: DTypeLike | None = None) -> Tensor:
    """The inverse tangent."""
    return apply(ops.arctan, x, dtype=dtype)


def arctan2(x1: Any, x2: Any, dtype: DTypeLike | None = None) -> Tensor:
    """The angle of the point (x2, x1), in [-π, π]."""
    return apply(ops.arctan2, x1, x2, dtype=dtype)


def sinh(x: Any, dtype: DTypeLike | None = None) -> Tensor:
    """The hyperbolic sine."""
    return apply(ops.sinh, x, dtype=dtype)


def cosh(x: Any, dtype: DTypeLike | None = None) -> Tensor:
    """The hyperbolic cosine."""
    return apply(ops.cosh, x, dtype=dtype)


def tanh(x: Any, dtype: DTypeLike | None = None) -> Tensor:
    """The hyperbolic tangent."""
    return apply(ops.tanh, x, dtype=dtype)


def arcsinh(x: Any, dtype: DTypeLike | None = None) -> Tensor:
    """The inverse hyperbolic sine."""
    return apply(ops.arcsinh, x, dtype=dtype)


def arccosh(x: Any, dtype: DTypeLike | None = None) -> Tensor:
    """The inverse hyperbolic cosine."""
    return apply(ops.arccosh, x, dtype=dtype)


def arctanh(x: Any, dtype: DTypeLike | None = None) -> Tensor:
    """The inverse hyperbolic tangent."""
    return apply(ops.arctanh, x, dtype=dtype)


def deg2rad(x: Any, dtype: DTypeLike | None = None) -> Tensor:
    """Degrees as radians."""
    return apply(ops.deg2rad, x, dtype=dtype)


def rad2deg(x: Any, dtype: DTypeLike | None = None) -> Tensor:
    """Radians as degrees."""
    return apply(ops.rad2deg, x, dtype=dtype)


def exp2(x: Any, dtype: DTypeLike | None = None) -> Tensor:
    """2 to the power of x. As in MindSpore, integers stay integers."""
    return as_array(ops.pow(2, as_array(x)), dtype)


def cbrt(x: Any, dtype: DTypeLike | None = None) -> Tensor:
    """The real cube root, in at least Float32."""
    x = as_array(x)
    return as_array(call(transcendental.cbrt, x if x.dtype is dtypes.float64 else x.astype(dtypes.float32)), dtype)


radians = deg2rad
