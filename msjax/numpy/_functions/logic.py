"""Comparisons, tests of elements, and logical and bitwise operations. `dtype` converts the result."""

from typing import Any

from msjax._core.arguments import check_bool
from msjax._core.dispatch import call
from msjax._core.dtypes import DTypeLike
from msjax._core.tensor import Tensor
from msjax._kernels import elementwise as kernels
from msjax.numpy._functions._arrays import as_array
from msjax.numpy._functions._ufuncs import apply
from msjax.ops import _api as ops


def equal(x1: Any, x2: Any, dtype: DTypeLike | None = None) -> Tensor:
    """x1 == x2."""
    return apply(ops.equal, x1, x2, dtype=dtype)


def not_equal(x1: Any, x2: Any, dtype: DTypeLike | None = None) -> Tensor:
    """x1 != x2."""
    return apply(ops.not_equal, x1, x2, dtype=dtype)


def less(x1: Any, x2: Any, dtype: DTypeLike | None = None) -> Tensor:
    """x1 < x2."""
    return apply(ops.less, x1, x2, dtype=dtype)


def less_equal(x1: Any, x2: Any, dtype: DTypeLike | None = None) -> Tensor:
    """x1 <= x2."""
    return apply(ops.less_equal, x1, x2, dtype=dtype)


def greater(x1: Any, x2: Any, dtype: DTypeLike | None = None) -> Tensor:
    """x1 > x2."""
    return apply(ops.greater, x1, x2, dtype=dtype)


def greater_equal(x1: Any, x2: Any, dtype: DTypeLike | None = None) -> Tensor:
    """x1 >= x2."""
    return apply(ops.greater_equal, x1, x2, dtype=dtype)


def logical_and(x1: Any, x2: Any, dtype: DTypeLike | None = None) -> Tensor:
    """Whether both elements are nonzero."""
    return apply(ops.logical_and, x1, x2, dtype=dtype)


def logical_or(x1: Any, x2: Any, dtype: DTypeLike | None = None) -> Tensor:
    """Whether either element is nonzero."""
    return apply(ops.logical_or, x1, x2, dtype=dtype)


def logical_xor(x1: Any, x2: Any, dtype: DTypeLike | None = None) -> Tensor:
    """Whether exactly one of the elements is nonzero."""
    return apply(ops.logical_xor, x1, x2, dtype=dtype)


def logical_not(a: Any, dtype: DTypeLike | None = None) -> Tensor:
    """Whether each element is zero."""
    return apply(ops.logical_not, a, dtype=dtype)


def bitwise_and(x1: Any, x2: Any, dtype: DTypeLike | None = None) -> Tensor:
    """x1 & x2."""
    return apply(ops.bitwise_and, x1, x2, dtype=dtype)


def bitwise_or(x1: Any, x2: Any, dtype: DTypeLike | None = None) -> Tensor:
    """x1 | x2."""
    return apply(ops.bitwise_or, x1, x2, dtype=dtype)


def bitwise_xor(x1: Any, x2: Any, dtype: DTypeLike | None = None) -> Tensor:
    """x1 ^ x2."""
    return apply(ops.bitwise_xor, x1, x2, dtype=dtype)


def invert(x: Any, dtype: DTypeLike | None = None) -> Tensor:
    """Every bit flipped."""
    return apply(ops.invert, x, dtype=dtype)


def isnan(x: Any, dtype: DTypeLike | None = None) -> Tensor:
    """Whether each element is NaN."""
    return apply(ops.isnan, x, dtype=dtype)


def isinf(x: Any, dtype: DTypeLike | None = None) -> Tensor:
    """Whether each element is infinite."""
    return apply(ops.isinf, x, dtype=dtype)


def isfinite(x: Any, dtype: DTypeLike | None = None) -> Tensor:
    """Whether each element is neither infinite nor NaN."""
    return apply(ops.isfinite, x, dtype=dtype)


def signbit(x: Any, dtype: DTypeLike | None = None) -> Tensor:
    """Whether each element is below 0."""
    return apply(ops.signbit, x, dtype=dtype)


def isposinf(x: Any) -> Tensor:
    """Whether each element is +inf."""
    return apply(ops.isposinf, x)


def isneginf(x: Any) -> Tensor:
    """Whether each element is -inf."""
    return apply(ops.isneginf, x)


def isscalar(element: Any) -> bool:
    """Whether `element` is a Python number or string. No Tensor is, even a 0-d one."""
    return isinstance(element, int | float | complex | str)


def isclose(a: Any, b: Any, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False) -> Tensor:
    """Whether |a - b| <= atol + rtol · |b|."""
    return ops.isclose(as_array(a), as_array(b), rtol, atol, equal_nan)


def array_equal(a1: Any, a2: Any, equal_nan: bool = False) -> Tensor:
    """Whether the shapes and all elements agree."""
    equal_nan = check_bool("array_equal", "equal_nan", equal_nan)
    return call(kernels.array_equal, as_array(a1), as_array(a2), equal_nan=equal_nan)


def array_equiv(a1: Any, a2: Any) -> Tensor:
    """Whether the shapes broadcast and all elements then agree."""
    return call(kernels.array_equiv, as_array(a1), as_array(a2))


bitwise_not = invert
