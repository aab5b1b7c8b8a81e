"""Products and norms."""

from collections.abc import Sequence
from typing import Any

from msjax._core import dtypes
from msjax._core.arguments import check_ints
from msjax._core.dispatch import call
from msjax._core.dtypes import DTypeLike
from msjax._core.tensor import Tensor
from msjax._kernels import linalg as kernels
from msjax._kernels.spec import Axes
from msjax.numpy._functions._arrays import as_array, as_dtype
from msjax.ops import _api as ops


def matmul(x1: Any, x2: Any, dtype: DTypeLike | None = None) -> Tensor:
    """The matrix product."""
    return as_array(ops.matmul(as_array(x1), as_array(x2)), dtype)


def dot(a: Any, b: Any) -> Tensor:
    """The sum of products over the last axis of `a` and the last but one of `b`."""
    return ops.dot(as_array(a), as_array(b))


def multi_dot(arrays: Sequence[Any] | Tensor) -> Tensor:
    """The product of a chain of matrices, in the cheapest order. The first and last may be vectors."""
    return call(kernels.multi_dot, [as_array(array) for array in arrays])


def inner(a: Any, b: Any) -> Tensor:
    """The sum of products over the last axes."""
    return ops.inner(as_array(a), as_array(b))


def outer(a: Any, b: Any) -> Tensor:
    """The outer product of the flattened inputs."""
    return call(kernels.outer, as_array(a), as_array(b))


def tensordot(a: Any, b: Any, axes: int | Sequence[Any] = 2) -> Tensor:
    """The sum of products over a pair of axis lists, or over the last `axes` axes of `a` and the first of `b`."""
    return ops.tensor_dot(as_array(a), as_array(b), axes)


def kron(a: Any, b: Any) -> Tensor:
    """The Kronecker product."""
    return ops.kron(as_array(a), as_array(b))


def cross(a: Any, b: Any, axisa: int = -1, axisb: int = -1, axisc: int = -1, axis: int | None = None) -> Tensor:
    """The cross product. Two vectors of 2 elements give only its z component."""
    axes = check_ints("cross", "axis", (axisa, axisb, axisc) if axis is None else axis, 3)
    return call(kernels.cross, as_array(a), as_array(b), axes=axes)


def trace(a: Any, offset: int = 0, axis1: int = 0, axis2: int = 1, dtype: DTypeLike | None = None) -> Tensor:
    """The sum of a diagonal."""
    return as_array(a).trace(offset, axis1, axis2, None if dtype is None else as_dtype(dtype))


def matrix_power(a: Any, n: int) -> Tensor:
    """The `n`-th power of a square matrix."""
    return ops.matrix_power(as_array(a), n)


def norm(x: Any, ord: float | str | None = None, axis: Axes = None, keepdims: bool = False) -> Tensor:
    """A vector norm over one axis, or a matrix norm over two. With no `ord`, the root of the sum of squares."""
    x = as_array(x)
    return ops.norm(
        x.astype(dtypes.float32) if x.dtype in (dtypes.float16, dtypes.bfloat16) else x, ord, axis, keepdims
    )
