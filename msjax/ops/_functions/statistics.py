"""Moments, quantiles and histograms."""

from typing import Any

import numpy as np

from msjax._core import dtypes
from msjax._core.arguments import check_float, check_int
from msjax._core.dispatch import call
from msjax._core.tensor import Tensor
from msjax._kernels import statistics as kernels
from msjax._kernels.spec import Axes
from msjax.ops._draws import check_values
from msjax.ops._reducing import AXIS, Pair, check_rank, over_axes, over_axis


def _moments(owner: str, x: Tensor, axis: Axes, ddof: int, keepdims: bool, root: bool) -> Pair:
    ddof = int(ddof) if isinstance(ddof, bool) else check_int(owner, "ddof", ddof)
    return call(kernels.moments, x, **over_axes(owner, AXIS, axis, keepdims), ddof=ddof, root=root)


def var(input: Tensor, axis: Axes = None, ddof: int = 0, keepdims: bool = False) -> Tensor:
    """The variance, with the divisor n - `ddof`."""
    return _moments("var", input, axis, ddof, keepdims, root=False)[0]


def std(input: Tensor, axis: Axes = None, ddof: int = 0, keepdims: bool = False) -> Tensor:
    """The standard deviation, with the divisor n - `ddof`."""
    return _moments("std", input, axis, ddof, keepdims, root=True)[0]


def var_mean(input: Tensor, axis: Axes = None, ddof: int = 0, keepdims: bool = False) -> Pair:
    """The variance and the mean."""
    return _moments("var_mean", input, axis, ddof, keepdims, root=False)


def std_mean(input: Tensor, axis: Axes = None, ddof: int = 0, keepdims: bool = False) -> Pair:
    """The standard deviation and the mean."""
    return _moments("std_mean", input, axis, ddof, keepdims, root=True)


def median(input: Tensor, axis: int | None = -1, keepdims: bool = False) -> Pair:
    """The median and its Int64 index. Of two middle elements it is the lower."""
    return call(kernels.median, input, **over_axis("median", AXIS, axis, keepdims))


def nanmedian(input: Tensor, axis: int | None = -1, keepdims: bool = False) -> Pair:
    """`median` of the elements that are not NaN."""
    return call(kernels.median, input, **over_axis("nanmedian", AXIS, axis, keepdims), skip_nan=True)


def _quantile(owner: str, x: Tensor, q: Tensor | float, axis: int | None, keepdims: bool, skip_nan: bool) -> Tensor:
    fractions = q if isinstance(q, Tensor) else check_float(owner, "q", q)
    check_values(owner, "q", fractions, "in [0, 1]", lambda values: (values >= 0) & (values <= 1))
    return call(kernels.quantile, x, q, **over_axis(owner, AXIS, axis, keepdims), skip_nan=skip_nan)


def quantile(input: Tensor, q: Tensor | float, axis: int | None = None, keepdims: bool = False) -> Tensor:
    """The `q`-quantiles, interpolated linearly. A vector `q` adds a first dimension."""
    return _quantile("quantile", input, q, axis, keepdims, skip_nan=False)


def nanquantile(input: Tensor, q: Tensor | float, axis: int | None = None, keepdims: bool = False) -> Tensor:
    """`quantile` of the elements that are not NaN."""
    return _quantile("nanquantile", input, q, axis, keepdims, skip_nan=True)


def cov(
    input: Tensor, *, correction: int = 1, fweights: Tensor | None = None, aweights: Tensor | None = None
) -> Tensor:
    """The covariance matrix of the rows, whose columns have frequencies `fweights` and importances `aweights`."""
    return call(kernels.cov, [input], fweights, aweights, ddof=check_int("cov", "correction", correction), rowvar=True)


def bincount_as(x: Tensor, weights: Tensor | None, minlength: int, dtype: Any) -> Tensor:
    """`bincount` with a result of `dtype`."""
    largest = check_rank("bincount", "input", x, 1)._host("bincount").astype(np.int64).max(initial=-1)
    length = max(int(largest) + 1, check_int("bincount", "minlength", minlength, 0))
    return call(kernels.bincount, x, weights, length=length, dtype=dtype)


def bincount(input: Tensor, weights: Tensor | None = None, minlength: int = 0) -> Tensor:
    """How often each of 0, 1, 2, ... occurs, in Float32. The shape depends on the values, so it runs eagerly."""
    return bincount_as(input, weights, minlength, dtypes.float32.dtype)


def histc(input: Tensor, bins: int = 100, min: float = 0.0, max: float = 0.0) -> Tensor:
    """The counts in `bins` equal bins from `min` to `max`, or across the input's range if those are equal."""
    low = check_float("histc", "min", min)
    high = check_float("histc", "max", max, f"[{low}, inf]")
    return call(kernels.histc, input, low, high, bins=check_int("histc", "bins", bins, 1))
