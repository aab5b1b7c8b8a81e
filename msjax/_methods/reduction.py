"""Reduction methods. MindSpore overloads them with both NumPy's and PyTorch's argument names."""

from collections.abc import Callable
from typing import Any

import numpy as np

from msjax._core import dtypes
from msjax._core.arguments import check_ints
from msjax._core.dispatch import call
from msjax._core.dtypes import Type
from msjax._core.scope import MISSING, thread
from msjax._core.tensor import Tensor
from msjax._kernels import cumulative, reduction as kernels
from msjax._kernels.spec import Axes
from msjax._methods.overloads import also_takes, either
from msjax.ops import _api as ops
from msjax.ops._reducing import Pair, converted, optional_int, widened
from msjax.ops._shaping import spread


def _extreme(
    indexed: Callable[..., Pair],
    plain: Callable[..., Tensor],
    x: Tensor,
    axis: Axes,
    keep: bool,
    paired: bool,
    **start: Any,
) -> Any:
    """One axis sends the gradient to the first tie even when no index is asked for; several share it."""
    start["initial"] = None if start["initial"] is MISSING else start["initial"]
    if isinstance(axis, tuple | list) and not paired:
        return plain(x, axis, keep, **start)
    found = indexed(x, axis, keep, **start) if paired or axis is not None else (plain(x, **start),)
    return found if paired else found[0]


def _asks_for_pair(positional: Axes, dim: Axes, keepdim: bool | None, initial: Any, *axis_overload: Any) -> bool:
    """Whether the call is `max(dim, keepdim)`: it has one axis, and no argument that only the other overload has.

    A call that fits both overloads is this one when eager, and `max(axis, keepdims)` in a graph.
    """
    if thread.in_graph and keepdim is None:
        return dim is not None
    single = positional is not None and not isinstance(positional, tuple | list)
    return dim is not None or (single and initial is MISSING and all(argument is None for argument in axis_overload))


def _ddof(ddof: int | None, correction: int | None, *dim_overload: Any) -> int:
    """`(axis, ddof, keepdims)` divides by n by default, and `(dim, correction=, keepdim=)` by n - 1."""
    return either(either(ddof, correction), int(any(argument is not None for argument in dim_overload)))


class ReductionMethods:
    """With no axis they reduce all of them."""

    def sum(
        self: Tensor,
        dim: Axes = None,
        keepdim: Any = False,
        keepdims: bool = False,
        initial: float | None = None,
        *,
        axis: Axes = None,
        dtype: Type | None = None,
    ) -> Tensor:
        """The sum, as `sum(dim, keepdim, dtype=...)` or `sum(axis, dtype, keepdims, initial)`."""
        if not isinstance(keepdim, int | np.bool_):
            keepdim, dtype = False, either(keepdim, dtype)
        total = ops.sum(self, either(dim, axis), keepdim or keepdims, dtype=dtype)
        if initial is None:
            return total
        return converted(total + initial, dtypes.bool_ if total.dtype is dtypes.bool_ else None)

    def mean(
        self: Tensor,
        axis: Axes = None,
        keep_dims: bool = False,
        *,
        dim: Axes = None,
        keepdim: bool = False,
        dtype: Type | None = None,
    ) -> Tensor:
        """The mean. `dtype` converts the input first."""
        return ops.mean(converted(self, dtype), either(axis, dim), keep_dims or keepdim)

    def all(
        self: Tensor, axis: Axes = None, keep_dims: bool = False, *, dim: Axes = None, keepdim: bool = False
    ) -> Tensor:
        """Whether every element is true."""
        return ops.all(self, either(axis, dim), keep_dims or keepdim)

    def any(
        self: Tensor, axis: Axes = None, keep_dims: bool = False, *, dim: Axes = None, keepdim: bool = False
    ) -> Tensor:
        """Whether some element is true."""
        return ops.any(self, either(axis, dim), keep_dims or keepdim)

    def argmax(
        self: Tensor, axis: int | None = None, keepdims: bool = False, *, dim: int | None = None, keepdim: bool = False
    ) -> Tensor:
        """The Int64 index of the first maximum."""
        return ops.argmax(self, either(axis, dim), keepdims or keepdim)

    def argmin(
        self: Tensor, axis: int | None = None, keepdims: bool = False, *, dim: int | None = None, keepdim: bool = False
    ) -> Tensor:
        """The Int32 index of the first minimum."""
        return ops.argmin(self, either(axis, dim), keepdims or keepdim)

    def max(
        self: Tensor,
        over: Axes = None,
        keep: bool = False,
        /,
        *,
        dim: int | None = None,
        keepdim: bool | None = None,
        axis: Axes = None,
        keepdims: bool | None = None,
        initial: float | None = MISSING,
        where: Tensor | bool | None = None,
        return_indices: bool | None = None,
    ) -> Any:
        """The maximum. `max(dim=0)` also gives its index, and `max(axis=0)` only with `return_indices`.

        As in MindSpore, `max(0)` is the first of these in eager code and the second in compiled code.
        """
        paired = bool(return_indices) or _asks_for_pair(over, dim, keepdim, initial, keepdims, where, return_indices)
        axis, keep = either(over, either(dim, axis)), keep or bool(keepdim) or bool(keepdims)
        return _extreme(ops.max, ops.amax, self, axis, keep, paired, initial=initial, where=where)

    def argmax_with_value(self: Tensor, axis: int | None = 0, keep_dims: bool = False) -> Pair:
        """The first maximum, and its index."""
        return ops.max(self, axis, keep_dims)

    def min(
        self: Tensor,
        over: Axes = None,
        keep: bool = False,
        /,
        *,
        dim: int | None = None,
        keepdim: bool | None = None,
        axis: Axes = None,
        keepdims: bool | None = None,
        initial: float | None = MISSING,
        where: Tensor | bool | None = None,
        return_indices: bool | None = None,
    ) -> Any:
        """The minimum. `min(dim=0)` also gives its index, and `min(axis=0)` only with `return_indices`.

        As in MindSpore, `min(0)` is the first of these in eager code and the second in compiled code.
        """
        paired = bool(return_indices) or _asks_for_pair(over, dim, keepdim, initial, keepdims, where, return_indices)
        axis, keep = either(over, either(dim, axis)), keep or bool(keepdim) or bool(keepdims)
        return _extreme(ops.min, ops.amin, self, axis, keep, paired, initial=initial, where=where)

    def argmin_with_value(self: Tensor, axis: int | None = 0, keep_dims: bool = False) -> Pair:
        """The first minimum, and its index."""
        return ops.min(self, axis, keep_dims)

    def var(
        self: Tensor,
        axis: Axes = None,
        ddof: int | None = None,
        keepdims: bool = False,
        *,
        dim: Axes = None,
        correction: int | None = None,
        keepdim: bool | None = None,
    ) -> Tensor:
        """The variance. The divisor is n by default, but n - 1 if `dim` or `keepdim` is named."""
        return ops.var(self, either(axis, dim), _ddof(ddof, correction, dim, keepdim), keepdims or bool(keepdim))

    def std(
        self: Tensor,
        axis: Axes = None,
        ddof: int | None = None,
        keepdims: bool = False,
        *,
        dim: Axes = None,
        correction: int | None = None,
        keepdim: bool | None = None,
    ) -> Tensor:
        """The standard deviation. The divisor is n by default, but n - 1 if `dim` or `keepdim` is named."""
        return ops.std(self, either(axis, dim), _ddof(ddof, correction, dim, keepdim), keepdims or bool(keepdim))

    def prod(
        self: Tensor,
        dim: Axes = None,
        keepdim: bool = False,
        dtype: Type | None = None,
        *,
        axis: Axes = None,
        keep_dims: bool = False,
    ) -> Tensor:
        """The product. Integers give Int64, unless `dtype` says otherwise."""
        return ops.prod(self, either(dim, axis), keepdim or keep_dims, dtype)

    def nansum(
        self: Tensor,
        dim: Axes = None,
        keepdim: bool = False,
        *,
        axis: Axes = None,
        keepdims: bool = False,
        dtype: Type | None = None,
    ) -> Tensor:
        """The sum of the elements that are not NaN."""
        return ops.nansum(self, either(dim, axis), keepdim or keepdims, dtype=dtype)

    def count_nonzero(
        self: Tensor, axis: Axes = None, keep_dims: bool = False, dtype: Type | None = None, *, dim: Axes = None
    ) -> Tensor:
        """The number of elements that are not zero: Int32 by default, but Int64 if `dim` is named."""
        return ops.count_nonzero(
            self, either(axis, dim), keep_dims, dtype or (dtypes.int32 if dim is None else dtypes.int64)
        )

    def median(
        self: Tensor, axis: int = -1, keepdims: bool = False, *, dim: int | None = None, keepdim: bool = False
    ) -> Pair:
        """The lower median along one axis, by default the last, and its index."""
        return ops.median(self, either(dim, axis), keepdims or keepdim)

    def ptp(self: Tensor, axis: Axes = None, keepdims: bool = False) -> Tensor:
        """The maximum less the minimum."""
        return ops.amax(self, axis, keepdims) - ops.amin(self, axis, keepdims)

    def cumsum(self: Tensor, axis: int | None = None, dtype: Type | None = None, *, dim: int | None = None) -> Tensor:
        """The running sum, by default of the flattened Tensor. Booleans and narrow integers give Int32."""
        axis = optional_int("cumsum", "axis", either(axis, dim))
        return call(cumulative.cumsum, self, axis=axis, dtype=widened(self, dtype, dtypes.int32))

    def sum_to_size(self: Tensor, *size: Any) -> Tensor:
        """The sum over the axes along which `size` would be broadcast to this Tensor's shape."""
        return call(kernels.sum_to_size, self, shape=check_ints("sum_to_size", "size", spread(size)))

    amax = also_takes(keep_dims="keepdims")(ops.amax)
    amin = also_takes(keep_dims="keepdims")(ops.amin)
    aminmax = ops.aminmax
    bincount = ops.bincount
    cov = ops.cov
    cummax = ops.cummax
    cummin = ops.cummin
    cumprod = ops.cumprod
    diff = ops.diff
    histc = ops.histc
    logcumsumexp = ops.logcumsumexp
    logsumexp = ops.logsumexp
    nanmean = ops.nanmean
    nanmedian = ops.nanmedian
    nanquantile = ops.nanquantile
    norm = ops.norm
    quantile = ops.quantile
    renorm = also_takes(dim="axis")(ops.renorm)
