"""Sorting, searching and distinct elements. Sorts are stable."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from msjax._core import dtypes
from msjax._core.arguments import check_bool, check_choice, check_int, reject
from msjax._core.checks import check_indices
from msjax._core.dispatch import Operand, call
from msjax._core.tensor import Tensor, as_tensor
from msjax._kernels import sorting as kernels
from msjax.ops._reducing import INT32, INT64, Pair, optional_int


def sort_as(owner: str, name: str, x: Tensor, axis: int, descending: bool, dtype: Any) -> Pair:
    """`sort` with indices of `dtype`."""
    axis, descending = check_int(owner, name, axis), check_bool(owner, "descending", descending)
    return call(kernels.sort, x, axis=axis, descending=descending, dtype=dtype)


def sort(input_x: Tensor, axis: int = -1, descending: bool = False) -> Pair:
    """The sorted values, and their Int32 indices in the input."""
    return sort_as("sort", "axis", input_x, axis, descending, INT32)


def argsort(input: Tensor, axis: int = -1, descending: bool = False) -> Tensor:
    """The Int32 indices that sort the input."""
    return sort_as("argsort", "axis", input, axis, descending, INT32)[1]


def msort(input: Tensor) -> Tensor:
    """The input sorted along its first axis."""
    return sort(input, 0)[0]


def topk_as(x: Tensor, k: int, dim: int | None, largest: bool, sorted: bool, dtype: Any) -> Pair:
    """`topk` with indices of `dtype`."""
    axis, largest = -1 if dim is None else check_int("topk", "dim", dim), check_bool("topk", "largest", largest)
    k, is_sorted = check_int("topk", "k", k, 0), check_bool("topk", "sorted", sorted)
    return call(kernels.topk, x, k=k, axis=axis, largest=largest, dtype=dtype, is_sorted=is_sorted)


def topk(input: Tensor, k: int, dim: int | None = None, largest: bool = True, sorted: bool = True) -> Pair:
    """The `k` largest or smallest values along `dim`, by default the last, in order, and their Int32 indices.

    Examples:
        >>> print(*ops.topk(Tensor([1.0, 5.0, 3.0]), 2))
        [5. 3.] [1 2]
    """
    return topk_as(input, k, dim, largest, sorted, INT32)


def top_k(input_x: Tensor, k: int, sorted: bool = True) -> Pair:
    """`topk` along the last axis."""
    return topk(input_x, k, sorted=sorted)


def intopk(x1: Tensor, x2: Tensor, k: int) -> Tensor:
    """Whether each label of `x2` is among the `k` highest scores in its row of `x1`. Ties count."""
    return call(kernels.in_top_k, x1, x2, k=check_int("intopk", "k", k))


def searchsorted(
    sorted_sequence: Tensor,
    values: Operand,
    *,
    out_int32: bool = False,
    right: bool = False,
    side: str | None = None,
    sorter: Tensor | None = None,
) -> Tensor:
    """Where along the last axis `values` would be inserted: before equal elements, or with `right` after them."""
    check_choice("searchsorted", "side", side, (None, "left", "right"))
    if check_bool("searchsorted", "right", right) and side == "left":
        reject(ValueError, "searchsorted", "side", "None or 'right' when 'right' is True", side)
    if sorter is not None:
        sorter = as_tensor(sorter)
        check_indices("searchsorted", "sorter", sorter, 0, max(sorter.shape[-1:], default=1), RuntimeError)
    dtype = INT32 if check_bool("searchsorted", "out_int32", out_int32) else INT64
    return call(
        kernels.searchsorted, sorted_sequence, values, sorter, right=bool(right) or side == "right", dtype=dtype
    )


def bucketize(input: Tensor, boundaries: Sequence[float] | Tensor, *, right: bool = False) -> Tensor:
    """The Int32 index of the bucket that holds each element. With `right`, a bucket includes its lower boundary."""
    dtype = dtypes.float64 if as_tensor(input).dtype is dtypes.float64 else dtypes.float32
    return searchsorted(Tensor(boundaries, dtype), input, out_int32=True, right=right)


class _Distinct(NamedTuple):
    values: Tensor
    first: Tensor
    counts: Tensor
    inverse: Tensor

    def asked_for(self, owner: str, return_inverse: bool, return_counts: bool) -> Any:
        inverse = [self.inverse] * check_bool(owner, "return_inverse", return_inverse)
        counts = [self.counts] * check_bool(owner, "return_counts", return_counts)
        return (self.values, *inverse, *counts) if inverse or counts else self.values


def distinct(owner: str, x: Tensor, dim: int | None, order: kernels.Order, dtype: Any) -> _Distinct:
    """The distinct elements or slices, with indices and counts of `dtype`."""
    axis = optional_int(owner, "dim", dim)
    values, first, counts, inverse = call(kernels.unique, x, axis=axis, order=order, dtype=dtype)
    size = int(np.count_nonzero(counts._host(owner)))
    values, first, counts = call(kernels.unpad, values, first, counts, size=size, axis=axis or 0)
    return _Distinct(values, first, counts, inverse)


def _index_dtype(x: Tensor) -> Any:
    return INT64 if as_tensor(x).dtype is dtypes.int64 else INT32


def unique(input: Tensor) -> Pair:
    """The distinct elements in order of appearance, and each element's index among them.

    The shape depends on the values, so it runs eagerly.
    """
    found = distinct("unique", input, None, "first seen", _index_dtype(input))
    return found.values, found.inverse


def unique_with_pad(x: Tensor, pad_num: float) -> Pair:
    """`unique` of a vector, padded to its length with `pad_num`."""
    return call(kernels.unique_with_pad, x, pad_num, dtype=_index_dtype(x))


def unique_consecutive(
    input: Tensor, return_inverse: bool = False, return_counts: bool = False, dim: int | None = None
) -> Any:
    """One of each run of equal elements or slices, and on request each one's run and the runs' lengths.

    The shape depends on the values, so it runs eagerly.
    """
    found = distinct("unique_consecutive", input, dim, "consecutive", INT64)
    return found.asked_for("unique_consecutive", return_inverse, return_counts)
