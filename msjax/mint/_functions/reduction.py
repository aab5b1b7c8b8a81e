"""Reductions, running totals and sorting, with PyTorch's argument names. Indices are Int64."""

from typing import Any

from msjax._core import dtypes
from msjax._core.arguments import check_int, reject
from msjax._core.checks import check_indices
from msjax._core.dispatch import call
from msjax._core.dtypes import Type
from msjax._core.tensor import Tensor, as_tensor
from msjax._kernels import cumulative, reduction as kernels
from msjax._kernels.spec import Axes
from msjax.ops import _api as ops
from msjax.ops._functions.sorting import sort_as, topk_as
from msjax.ops._functions.statistics import bincount_as
from msjax.ops._reducing import DIM, INT64, Pair, converted, index_of_extreme, over_axes, widened


def mean(input: Tensor, dim: Axes = None, keepdim: bool = False, *, dtype: Type | None = None) -> Tensor:
    """The mean. `dtype` converts the input first."""
    return ops.mean(converted(input, dtype), dim, keepdim)


def prod(input: Tensor, dim: Axes = None, keepdim: bool = False, *, dtype: Type | None = None) -> Tensor:
    """The product. Integers and booleans give Int64, unless `dtype` says otherwise."""
    return call(kernels.prod, input, **over_axes("prod", DIM, dim, keepdim), dtype=dtypes.as_numpy(dtype))


def nansum(input: Tensor, dim: Axes = None, keepdim: bool = False, *, dtype: Type | None = None) -> Tensor:
    """`sum` of the elements that are not NaN."""
    return call(kernels.nansum, input, **over_axes("nansum", DIM, dim, keepdim), dtype=dtypes.as_numpy(dtype))


def count_nonzero(input: Tensor, dim: Axes = None) -> Tensor:
    """The Int64 number of elements that are not zero."""
    return ops.count_nonzero(input, dim, dtype=dtypes.int64)


def all(input: Tensor, dim: Axes = None, keepdim: bool = False) -> Tensor:
    """Whether every element is true."""
    return ops.all(input, dim, keepdim)


def any(input: Tensor, dim: Axes = None, keepdim: bool = False) -> Tensor:
    """Whether some element is true."""
    return ops.any(input, dim, keepdim)


def amax(input: Tensor, dim: Axes = (), keepdim: bool = False) -> Tensor:
    """The maximum. Ties share the gradient."""
    return ops.amax(input, dim, keepdim)


def amin(input: Tensor, dim: Axes = (), keepdim: bool = False) -> Tensor:
    """The minimum. Ties share the gradient."""
    return ops.amin(input, dim, keepdim)


def max(input: Tensor, dim: int | Tensor | None = None, keepdim: bool = False, *, other: Tensor | None = None) -> Any:
    """The maximum of all elements; with `dim`, the maxima and their indices; with a second Tensor, `maximum`."""
    second = dim if isinstance(dim, Tensor) else other
    if second is not None:
        return ops.maximum(input, second)
    return ops.amax(input) if dim is None else ops.max(input, check_int("max", "dim", dim), keepdim)


def min(input: Tensor, dim: int | Tensor | None = None, keepdim: bool = False, *, other: Tensor | None = None) -> Any:
    """The minimum of all elements; with `dim`, the minima and their indices; with a second Tensor, `minimum`."""
    second = dim if isinstance(dim, Tensor) else other
    if second is not None:
        return ops.minimum(input, second)
    return ops.amin(input) if dim is None else ops.min(input, check_int("min", "dim", dim), keepdim)


def argmin(input: Tensor, dim: int | None = None, keepdim: bool = False) -> Tensor:
    """The index of the first minimum. With no `dim` it is a 0-d index into the flattened input."""
    return index_of_extreme("argmin", DIM, kernels.argmin, input, dim, keepdim, INT64)


def var(input: Tensor, dim: Axes = None, *, correction: int = 1, keepdim: bool = False) -> Tensor:
    """The variance, with the divisor n - `correction`."""
    return ops.var(input, dim, correction, keepdim)


def std(input: Tensor, dim: Axes = None, *, correction: int = 1, keepdim: bool = False) -> Tensor:
    """The standard deviation, with the divisor n - `correction`."""
    return ops.std(input, dim, correction, keepdim)


def var_mean(input: Tensor, dim: Axes = None, *, correction: int = 1, keepdim: bool = False) -> Pair:
    """The variance and the mean."""
    return ops.var_mean(input, dim, correction, keepdim)


def std_mean(input: Tensor, dim: Axes = None, *, correction: int = 1, keepdim: bool = False) -> Pair:
    """The standard deviation and the mean."""
    return ops.std_mean(input, dim, correction, keepdim)


def median(input: Tensor, dim: int | None = None, keepdim: bool = False) -> Any:
    """The lower median of all elements, or with `dim` the medians and their indices."""
    return ops.median(input, None)[0] if dim is None else ops.median(input, dim, keepdim)


def bincount(input: Tensor, weights: Tensor | None = None, minlength: int = 0) -> Tensor:
    """How often each of 0, 1, 2, ... occurs, or the sum of its weights.

    The shape depends on the values, so it runs eagerly.
    """
    if as_tensor(input).dtype.dtype.kind not in "iu":
        reject(TypeError, "bincount", "input", "a Tensor of integers", input)
    check_indices("bincount", "input", as_tensor(input), 0, 2**31, RuntimeError)
    if weights is None:
        return bincount_as(input, None, minlength, INT64)
    dtype = dtypes.float32 if weights.dtype is dtypes.float32 else dtypes.float64
    return bincount_as(input, weights, minlength, dtype.dtype)


def cumsum(input: Tensor, dim: int, dtype: Type | None = None) -> Tensor:
    """The running sum. Integers and booleans give Int64, unless `dtype` says otherwise."""
    return ops.cumsum(input, dim, widened(input, dtype))


def cummax(input: Tensor, dim: int) -> Pair:
    """The running maximum, and the last index at which it was seen."""
    return ops.cummax(input, dim)


def cummin(input: Tensor, dim: int) -> Pair:
    """The running minimum, and the last index at which it was seen."""
    return call(cumulative.running_extreme, input, axis=check_int("cummin", "dim", dim), largest=False, dtype=INT64)


def diff(
    input: Tensor, n: int = 1, dim: int = -1, prepend: Tensor | None = None, append: Tensor | None = None
) -> Tensor:
    """The `n`-th differences of neighbours, after `prepend` and `append` are joined on."""
    return ops.diff(input, n, dim, prepend, append)


def sort(input: Tensor, *, dim: int = -1, descending: bool = False, stable: bool = False) -> Pair:
    """The sorted values, and their indices in the input. The sort is always stable."""
    return sort_as("sort", "dim", input, dim, descending, INT64)


def argsort(input: Tensor, dim: int = -1, descending: bool = False, stable: bool = False) -> Tensor:
    """The indices that sort the input. The sort is always stable."""
    return sort_as("argsort", "dim", input, dim, descending, INT64)[1]


def topk(input: Tensor, k: int, dim: int = -1, largest: bool = True, sorted: bool = True) -> Pair:
    """The `k` largest or smallest values, in order, and their indices."""
    return topk_as(input, k, dim, largest, sorted, INT64)


def kthvalue(input: Tensor, k: int, dim: int = -1, keepdim: bool = False) -> Pair:
    """The `k`-th smallest element, counted from 1, and its index."""
    return as_tensor(input).kthvalue(k, dim, keepdim)


def unique(
    input: Tensor,
    sorted: bool = True,
    return_inverse: bool = False,
    return_counts: bool = False,
    dim: int | None = None,
) -> Any:
    """The distinct elements or slices in order, and on request each one's index among them and their counts.

    The shape depends on the values, so it runs eagerly.
    """
    return as_tensor(input).unique(sorted, return_inverse, return_counts, dim)
