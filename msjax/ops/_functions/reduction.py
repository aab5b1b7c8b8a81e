"""Reductions. With no axis they reduce all of them."""

from msjax._core import dtypes
from msjax._core.arguments import check_axes, check_bool, check_int
from msjax._core.dispatch import call
from msjax._core.tensor import Tensor
from msjax._kernels import reduction as kernels
from msjax._kernels.spec import Axes


def sum(input: Tensor, dim: Axes = None, keepdim: bool = False, *, dtype: dtypes.Type | None = None) -> Tensor:
    """The sum. Integers and booleans give Int64, unless `dtype` says otherwise."""
    axis, keepdims = check_axes("sum", "dim", dim), check_bool("sum", "keepdim", keepdim)
    return call(kernels.sum_, input, axis=axis, keepdims=keepdims, dtype=dtypes.as_numpy(dtype))


def mean(x: Tensor, axis: Axes = None, keep_dims: bool = False) -> Tensor:
    """The mean. That of integers is an integer, rounded towards zero."""
    return call(
        kernels.mean, x, axis=check_axes("mean", "axis", axis), keepdims=check_bool("mean", "keep_dims", keep_dims)
    )


def all(input: Tensor, axis: Axes = None, keep_dims: bool = False) -> Tensor:
    """Whether every element is true."""
    return call(
        kernels.all_, input, axis=check_axes("all", "axis", axis), keepdims=check_bool("all", "keep_dims", keep_dims)
    )


def any(input: Tensor, axis: Axes = None, keep_dims: bool = False) -> Tensor:
    """Whether some element is true."""
    return call(
        kernels.any_, input, axis=check_axes("any", "axis", axis), keepdims=check_bool("any", "keep_dims", keep_dims)
    )


def argmax(input: Tensor, dim: int | None = None, keepdim: bool = False) -> Tensor:
    """The Int64 index of the first maximum. With no `dim` it indexes the flattened input."""
    axis, keepdims = None if dim is None else check_int("argmax", "dim", dim), check_bool("argmax", "keepdim", keepdim)
    return call(kernels.argmax, input, axis=axis, keepdims=keepdims, dtype=dtypes.int64.dtype)
