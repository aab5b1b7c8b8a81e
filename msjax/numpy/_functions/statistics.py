"""Covariances, histograms, searching and sets. Counts are Float32, as in MindSpore."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from msjax._core import dtypes
from msjax._core.arguments import check_bool, check_int, reject
from msjax._core.dispatch import call
from msjax._core.dtypes import DTypeLike
from msjax._core.tensor import Tensor
from msjax._kernels import sorting, statistics as kernels
from msjax.numpy._functions._arrays import as_array, optional_array
from msjax.ops import _api as ops
from msjax.ops._functions.sorting import distinct
from msjax.ops._reducing import INT32, Pair, check_rank


def _tables(x: Any, y: Any) -> list[Tensor]:
    return [as_array(table, dtypes.float32) for table in (x, y) if table is not None]


def cov(
    m: Any,
    y: Any = None,
    rowvar: bool = True,
    bias: bool = False,
    ddof: int | None = None,
    fweights: Any = None,
    aweights: Any = None,
    dtype: DTypeLike | None = None,
) -> Tensor:
    """The covariance matrix of the variables in `m` and `y`, computed in Float32."""
    ddof = int(not bias) if ddof is None else check_int("cov", "ddof", ddof)
    weights = optional_array(fweights), optional_array(aweights)
    return as_array(call(kernels.cov, _tables(m, y), *weights, ddof=ddof, rowvar=bool(rowvar)), dtype)


def corrcoef(x: Any, y: Any = None, rowvar: bool = True, dtype: DTypeLike | None = None) -> Tensor:
    """Pearson's correlations of the variables in `x` and `y`, computed in Float32."""
    return as_array(call(kernels.corrcoef, _tables(x, y), rowvar=bool(rowvar)), dtype)


def bincount(x: Any, weights: Any = None, minlength: int = 0, length: int | None = None) -> Tensor:
    """How often each of 0, 1, 2, ... occurs, with negative numbers taken as 0. Without `length` it runs eagerly."""
    x = check_rank("bincount", "x", as_array(x), 1)
    if x.dtype.dtype.kind not in "iu":
        reject(TypeError, "bincount", "x", "a Tensor of integers", x)
    x, weights = ops.maximum(x, 0), optional_array(weights)
    if length is None:
        return ops.bincount(x, weights, minlength)
    return call(
        kernels.bincount, x, weights, length=check_int("bincount", "length", length, 0), dtype=dtypes.float32.dtype
    )


def histogram_bin_edges(a: Any, bins: Any = 10, range: Sequence[float] | None = None, weights: Any = None) -> Tensor:
    """`bins` itself if it is a sequence, or else the edges of that many equal bins across `range` or the input."""
    if isinstance(bins, tuple | list | Tensor | np.ndarray):
        return check_rank("histogram", "bins", as_array(bins), 1)
    if range is not None and (len(range) != 2 or range[0] > range[1]):
        reject(ValueError, "histogram", "range", "a lower and an upper bound", range)
    return call(kernels.histogram_bin_edges, as_array(a), range, bins=check_int("histogram", "bins", bins, 1))


def histogram(
    a: Any, bins: Any = 10, range: Sequence[float] | None = None, weights: Any = None, density: bool = False
) -> Pair:
    """The count or density in each bin, and the bins' edges. Only the last bin includes its upper edge."""
    counts, (edges,) = histogramdd([a], [bins], [range], weights, density)
    return counts, edges


def histogram2d(
    x: Any, y: Any, bins: Any = 10, range: Any = None, weights: Any = None, density: bool = False
) -> tuple[Tensor, Tensor, Tensor]:
    """The histogram of points in a plane, and the edges along each axis."""
    counts, (rows, columns) = histogramdd((x, y), bins, range, weights, density)
    return counts, rows, columns


def histogramdd(
    sample: Any, bins: Any = 10, range: Any = None, weights: Any = None, density: bool = False
) -> tuple[Tensor, list[Tensor]]:
    """The histogram of a matrix's rows, or of a sequence of coordinate vectors, and the edges along each axis."""
    if not isinstance(sample, tuple | list):
        sample = check_rank("histogramdd", "sample", as_array(sample), 2).T
    columns = [as_array(column) for column in sample]
    bins = [bins] * len(columns) if isinstance(bins, int | np.integer) else bins
    range = [None] * len(columns) if range is None else range
    for name, given in (("bins", bins), ("range", range)):
        if len(given) != len(columns):
            reject(ValueError, "histogramdd", name, f"given for each of the {len(columns)} dimensions", given)
    edges = [histogram_bin_edges(*each) for each in zip(columns, bins, range, strict=True)]
    return call(kernels.histogram, columns, edges, optional_array(weights), density=bool(density)), edges


def searchsorted(a: Any, v: Any, side: str = "left", sorter: Any = None) -> Tensor:
    """The Int32 places in a sorted vector at which `v` would be inserted."""
    return check_rank("searchsorted", "a", as_array(a), 1).searchsorted(as_array(v), side, optional_array(sorter))


def digitize(x: Any, bins: Any, right: bool = False) -> Tensor:
    """The Int32 index of the bin that holds each element. `bins` may ascend or descend."""
    return call(sorting.digitize, as_array(x), check_rank("digitize", "bins", as_array(bins), 1), right=bool(right))


def isin(element: Any, test_elements: Any, invert: bool = False) -> Tensor:
    """Whether each element is among `test_elements`, or with `invert` is not."""
    return call(sorting.isin, as_array(element), as_array(test_elements), invert=bool(invert))


def in1d(ar1: Any, ar2: Any, invert: bool = False) -> Tensor:
    """`isin` of the flattened input."""
    return isin(as_array(ar1).reshape(-1), ar2, invert)


def unique(x: Any, return_inverse: bool = False) -> Any:
    """The distinct elements in order of appearance, and on request each element's index among them.

    The shape depends on the values, so it runs eagerly.
    """
    found = ops.unique(as_array(x).reshape(-1))
    return found if return_inverse else found[0]


def intersect1d(ar1: Any, ar2: Any, assume_unique: bool = False, return_indices: bool = False) -> Any:
    """The sorted common elements, and on request where each first occurs in either input.

    The shape depends on the values, so it runs eagerly.
    """
    check_bool("intersect1d", "assume_unique", assume_unique)  # only a promise that would save work
    left, right = (distinct("intersect1d", as_array(x), None, "sorted", INT32) for x in (ar1, ar2))
    shared = isin(left.values, right.values)
    if not check_bool("intersect1d", "return_indices", return_indices):
        return left.values[shared]
    return left.values[shared], left.first[shared], right.first[isin(right.values, left.values)]


def setdiff1d(ar1: Any, ar2: Any, assume_unique: bool = False) -> Tensor:
    """The distinct elements of `ar1` that are not in `ar2`, sorted unless `assume_unique`.

    The shape depends on the values, so it runs eagerly.
    """
    values = as_array(ar1).reshape(-1)
    if not check_bool("setdiff1d", "assume_unique", assume_unique):
        values = values.unique()
    return values[isin(values, ar2, invert=True)]
