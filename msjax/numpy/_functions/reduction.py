"""Reductions, running totals and differences."""

import math
from typing import Any

from msjax._core import dtypes
from msjax._core.arguments import check_axes, check_float, check_int, refuse_unless
from msjax._core.dispatch import call
from msjax._core.dtypes import DTypeLike
from msjax._core.tensor import Tensor
from msjax._kernels import cumulative, reduction as kernels, statistics
from msjax._kernels.spec import Axes
from msjax.numpy._functions._arrays import as_array, as_dtype, optional_array
from msjax.ops import _api as ops
from msjax.ops._reducing import AXIS, optional_int, over_axes, widened


def _over(owner: str, axis: Axes, keepdims: bool | int) -> dict[str, Any]:
    return over_axes(owner, AXIS, axis, bool(keepdims) if isinstance(keepdims, int) else keepdims)


def sum(
    a: Any, axis: Axes = None, dtype: DTypeLike | None = None, keepdims: bool = False, initial: float | None = None
) -> Tensor:
    """The sum. Integers and booleans give Int64, unless `dtype` says otherwise.

    Args:
        axis: An axis or a tuple of them, by default all.
        keepdims: Whether the reduced axes stay, with size 1.
        initial: A number to add.

    Examples:
        >>> print(ms.numpy.sum(ops.ones((2, 3)), axis=1))
        [3. 3.]
    """
    return as_array(a).sum(
        axis, keepdims=bool(keepdims), initial=initial, dtype=None if dtype is None else as_dtype(dtype)
    )


def mean(a: Any, axis: Axes = None, keepdims: bool = False, dtype: DTypeLike | None = None) -> Tensor:
    """The mean. That of integers is an integer, unless `dtype` says otherwise."""
    if dtype is not None and dtypes.is_inexact(as_dtype(dtype).dtype):
        a = as_array(a, dtype)
    return as_array(ops.mean(as_array(a), axis, keepdims), dtype)


def average(x: Any, axis: Axes = None, weights: Any = None, returned: bool = False) -> Any:
    """The weighted mean, and with `returned` also the sum of the weights."""
    x = as_array(x)
    weights = ops.ones_like(x) if weights is None else as_array(weights)
    found = call(statistics.average, x, weights, axis=check_axes("average", "axis", axis))
    return found if returned else found[0]


def var(x: Any, axis: Axes = None, ddof: int = 0, keepdims: bool = False) -> Tensor:
    """The variance, with the divisor n - `ddof`."""
    return ops.var(as_array(x), axis, ddof, keepdims)


def std(x: Any, axis: Axes = None, ddof: int = 0, keepdims: bool = False) -> Tensor:
    """The standard deviation, with the divisor n - `ddof`."""
    return ops.std(as_array(x), axis, ddof, keepdims)


def amax(a: Any, axis: Axes = None, keepdims: bool = False, initial: float | None = None, where: Any = True) -> Tensor:
    """The maximum of `initial` and the elements at `where`."""
    return ops.amax(as_array(a), axis, keepdims, initial=initial, where=where)


def amin(a: Any, axis: Axes = None, keepdims: bool = False, initial: float | None = None, where: Any = True) -> Tensor:
    """The minimum of `initial` and the elements at `where`."""
    return ops.amin(as_array(a), axis, keepdims, initial=initial, where=where)


max = amax
min = amin


def argmax(a: Any, axis: int | None = None) -> Tensor:
    """The Int64 index of the first maximum."""
    return ops.argmax(as_array(a), axis)


def argmin(a: Any, axis: int | None = None) -> Tensor:
    """The Int32 index of the first minimum."""
    return ops.argmin(as_array(a), axis)


def ptp(x: Any, axis: Axes = None, keepdims: bool = False) -> Tensor:
    """The maximum less the minimum."""
    return as_array(x).ptp(axis, keepdims)


def count_nonzero(x: Any, axis: Axes = None, keepdims: bool = False) -> Tensor:
    """The Int32 number of elements that are not zero."""
    return ops.count_nonzero(as_array(x), axis, keepdims)


def sometrue(a: Any, axis: Axes = None, keepdims: bool = False) -> Tensor:
    """Whether some element is true."""
    return call(kernels.any_, as_array(a), **_over("sometrue", axis, keepdims))


def nansum(a: Any, axis: Axes = None, dtype: DTypeLike | None = None, keepdims: bool = False) -> Tensor:
    """The sum of the elements that are not NaN."""
    return as_array(ops.nansum(as_array(a), axis, keepdims), dtype)


def nanmax(a: Any, axis: Axes = None, dtype: DTypeLike | None = None, keepdims: bool = False) -> Tensor:
    """The maximum of the elements that are not NaN, or NaN if there is none."""
    return as_array(call(kernels.nanmax, as_array(a), **_over("nanmax", axis, keepdims)), dtype)


def nanmin(a: Any, axis: Axes = None, dtype: DTypeLike | None = None, keepdims: bool = False) -> Tensor:
    """The minimum of the elements that are not NaN, or NaN if there is none."""
    return as_array(call(kernels.nanmin, as_array(a), **_over("nanmin", axis, keepdims)), dtype)


def nanmean(a: Any, axis: Axes = None, dtype: DTypeLike | None = None, keepdims: bool = False) -> Tensor:
    """The mean of the elements that are not NaN, by default in Float32."""
    return ops.nanmean(as_array(a), axis, keepdims, dtype=as_dtype(dtype))


def _nan_spread(
    owner: str, a: Any, axis: Axes, dtype: DTypeLike | None, ddof: int, keepdims: bool, root: bool
) -> Tensor:
    settings = _over(owner, axis, keepdims) | {"ddof": check_int(owner, "ddof", ddof), "root": root}
    return call(statistics.moments, as_array(a), **settings, skip_nan=True)[0].astype(as_dtype(dtype))


def nanvar(a: Any, axis: Axes = None, dtype: DTypeLike | None = None, ddof: int = 0, keepdims: bool = False) -> Tensor:
    """The variance of the elements that are not NaN, by default in Float32."""
    return _nan_spread("nanvar", a, axis, dtype, ddof, keepdims, root=False)


def nanstd(a: Any, axis: Axes = None, dtype: DTypeLike | None = None, ddof: int = 0, keepdims: bool = False) -> Tensor:
    """The standard deviation of the elements that are not NaN, by default in Float32."""
    return _nan_spread("nanstd", a, axis, dtype, ddof, keepdims, root=True)


def cumsum(a: Any, axis: int | None = None, dtype: DTypeLike | None = None) -> Tensor:
    """The running sum, by default of the flattened input. Booleans and narrow integers give Int32."""
    return as_array(a).cumsum(axis, None if dtype is None else as_dtype(dtype))


def nancumsum(a: Any, axis: int | None = None, dtype: DTypeLike | None = None) -> Tensor:
    """`cumsum`, with NaN taken as 0."""
    return cumsum(call(kernels.without_nans, as_array(a)), axis, dtype)


def cumprod(a: Any, axis: int | None = None, dtype: DTypeLike | None = None) -> Tensor:
    """The running product, by default of the flattened input. Booleans and narrow integers give 32 bits."""
    a = as_array(a)
    integers = dtypes.uint32 if a.dtype.dtype.kind == "u" else dtypes.int32
    chosen = widened(a, None if dtype is None else as_dtype(dtype), integers)
    return call(cumulative.cumprod, a, axis=optional_int("cumprod", "axis", axis), dtype=chosen)


def diff(a: Any, n: int = 1, axis: int = -1, prepend: Any = None, append: Any = None) -> Tensor:
    """The `n`-th differences of neighbours, after `prepend` and `append` are joined on."""
    return ops.diff(as_array(a), n, axis, optional_array(prepend), optional_array(append))


def ediff1d(ary: Any, to_end: Any = None, to_begin: Any = None) -> Tensor:
    """The differences of neighbours in the flattened input, between `to_begin` and `to_end`."""
    return call(cumulative.ediff1d, as_array(ary), optional_array(to_begin), optional_array(to_end))


def gradient(f: Any, *varargs: Any, axis: Axes = None, edge_order: int = 1) -> Any:
    """Central differences along each axis, as a list if there are several. `varargs` are the spacings."""
    refuse_unless("gradient", "edge_order", edge_order, 1)
    slopes = call(cumulative.gradient, as_array(f), varargs, axis=check_axes("gradient", "axis", axis))
    return slopes[0] if len(slopes) == 1 else list(slopes)


def trapz(y: Any, x: Any = None, dx: float = 1.0, axis: int = -1) -> Tensor:
    """The integral by the trapezoidal rule, of samples at `x` or `dx` apart."""
    return ops.trapz(as_array(y), optional_array(x), dx=dx, dim=axis)


def unwrap(p: Any, discont: float = math.pi, axis: int = -1) -> Tensor:
    """Angles shifted by whole turns, so that no step between them exceeds `discont`."""
    jump = check_float("unwrap", "discont", discont)
    return call(cumulative.unwrap, as_array(p), jump, axis=check_int("unwrap", "axis", axis))
