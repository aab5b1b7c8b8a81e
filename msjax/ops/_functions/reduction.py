"""Reductions. With no axis they reduce all of them."""

from msjax._core import dtypes
from msjax._core.dispatch import call
from msjax._core.tensor import Tensor, as_tensor
from msjax._kernels import reduction as kernels
from msjax._kernels.spec import Axes
from msjax.ops._reducing import (
    AXIS,
    DIM,
    INT32,
    INT64,
    KEEP_DIMS,
    Pair,
    converted,
    extreme,
    index_of_extreme,
    over_axes,
    over_axis,
)


def sum(input: Tensor, dim: Axes = None, keepdim: bool = False, *, dtype: dtypes.Type | None = None) -> Tensor:
    """The sum. Integers and booleans give Int64, unless `dtype` says otherwise.

    Args:
        dim: An axis or a tuple of them, by default all.
        keepdim: Whether the reduced axes stay, with size 1.

    Examples:
        >>> print(ops.sum(ops.ones((2, 3)), dim=1))
        [3. 3.]
    """
    return call(kernels.sum_, input, **over_axes("sum", DIM, dim, keepdim), dtype=dtypes.as_numpy(dtype))


def reduce_sum(x: Tensor, axis: Axes = ()) -> Tensor:
    """The sum, in the input's dtype.

    Args:
        axis: An axis or a tuple of them, by default all.

    Examples:
        >>> print(ops.reduce_sum(ops.ones((2, 3)), 1))
        [3. 3.]
    """
    return sum(x, axis, dtype=as_tensor(x).dtype)


def prod(input: Tensor, axis: Axes = None, keep_dims: bool = False, dtype: dtypes.Type | None = None) -> Tensor:
    """The product. Integers give Int64, but keep their dtype if `axis` is a sequence."""
    own = as_tensor(input).dtype if isinstance(axis, tuple | list | Tensor) else None
    return call(kernels.prod, input, **over_axes("prod", KEEP_DIMS, axis, keep_dims), dtype=dtypes.as_numpy(dtype, own))


def mean(x: Tensor, axis: Axes = None, keep_dims: bool = False) -> Tensor:
    """The mean. That of integers is an integer, rounded towards zero.

    Args:
        axis: An axis or a tuple of them, by default all.
        keep_dims: Whether the reduced axes stay, with size 1.

    Examples:
        >>> print(ops.mean(Tensor([[1.0, 3.0], [5.0, 9.0]]), axis=1))
        [2. 7.]
    """
    return call(kernels.mean, x, **over_axes("mean", KEEP_DIMS, axis, keep_dims))


def reduce_mean(x: Tensor, axis: Axes = ()) -> Tensor:
    """The mean."""
    return mean(x, axis)


def nansum(input: Tensor, axis: Axes = None, keepdims: bool = False, *, dtype: dtypes.Type | None = None) -> Tensor:
    """The sum of the elements that are not NaN, in the input's dtype. Booleans give Int64."""
    own = as_tensor(input).dtype
    total = call(
        kernels.nansum,
        input,
        **over_axes("nansum", AXIS, axis, keepdims),
        dtype=None if own is dtypes.bool_ else own.dtype,
    )
    return converted(total, dtype)


def nanmean(input: Tensor, axis: Axes = None, keepdims: bool = False, *, dtype: dtypes.Type | None = None) -> Tensor:
    """The mean of the elements that are not NaN."""
    return converted(call(kernels.nanmean, input, **over_axes("nanmean", AXIS, axis, keepdims)), dtype)


def logsumexp(input: Tensor, dim: Axes, keepdim: bool = False) -> Tensor:
    """log(sum(exp(input))), without overflow."""
    return call(kernels.logsumexp, input, **over_axes("logsumexp", DIM, dim, keepdim))


def count_nonzero(x: Tensor, axis: Axes = (), keep_dims: bool = False, dtype: dtypes.Type = dtypes.int32) -> Tensor:
    """The number of elements that are not zero."""
    settings = over_axes("count_nonzero", KEEP_DIMS, axis, keep_dims)
    return call(kernels.count_nonzero, x, **settings, dtype=dtypes.as_numpy(dtype, dtypes.int32))


def all(input: Tensor, axis: Axes = None, keep_dims: bool = False) -> Tensor:
    """Whether every element is true."""
    return call(kernels.all_, input, **over_axes("all", KEEP_DIMS, axis, keep_dims))


def any(input: Tensor, axis: Axes = None, keep_dims: bool = False) -> Tensor:
    """Whether some element is true. UInt8 gives UInt8."""
    return call(kernels.any_, input, **over_axes("any", KEEP_DIMS, axis, keep_dims))


def amax(
    input: Tensor,
    axis: Axes = None,
    keepdims: bool = False,
    *,
    initial: float | None = None,
    where: Tensor | bool | None = None,
) -> Tensor:
    """The maximum of `initial` and the elements at `where`. Ties share the gradient."""
    return extreme("amax", kernels.amax, input, initial, where, over_axes("amax", AXIS, axis, keepdims))


def amin(
    input: Tensor,
    axis: Axes = None,
    keepdims: bool = False,
    *,
    initial: float | None = None,
    where: Tensor | bool | None = None,
) -> Tensor:
    """The minimum of `initial` and the elements at `where`. Ties share the gradient."""
    return extreme("amin", kernels.amin, input, initial, where, over_axes("amin", AXIS, axis, keepdims))


def reduce_max(x: Tensor, axis: Axes = ()) -> Tensor:
    """The maximum."""
    return amax(x, axis)


def reduce_min(x: Tensor, axis: Axes = ()) -> Tensor:
    """The minimum."""
    return amin(x, axis)


def max(
    input: Tensor,
    axis: int | None = None,
    keepdims: bool = False,
    *,
    initial: float | None = None,
    where: Tensor | bool | None = None,
) -> Pair:
    """The first maximum, which gets all of the gradient, and its Int64 index. With no axis, a 0-d `amax` and 0.

    Args:
        keepdims: Whether the reduced axis stays, with size 1.
        initial: A value that takes part as one more element.
        where: A mask of the elements that take part. It needs `initial`.

    Examples:
        >>> print(*ops.max(Tensor([[1, 9], [7, 2]]), axis=1))
        [9 7] [1 0]
    """
    if axis is None:
        return amax(input, initial=initial, where=where), Tensor(0)
    return extreme("max", kernels.max_, input, initial, where, over_axis("max", AXIS, axis, keepdims))


def min(
    input: Tensor,
    axis: int | None = None,
    keepdims: bool = False,
    *,
    initial: float | None = None,
    where: Tensor | bool | None = None,
) -> Pair:
    """The first minimum, which gets all of the gradient, and its Int64 index. With no axis, a 0-d `amin` and 0."""
    if axis is None:
        return amin(input, initial=initial, where=where), Tensor(0)
    return extreme("min", kernels.min_, input, initial, where, over_axis("min", AXIS, axis, keepdims))


def aminmax(input: Tensor, *, axis: int | None = 0, keepdims: bool = False) -> Pair:
    """The minimum and the maximum, of the elements that are not NaN."""
    lows = highs = input
    if as_tensor(input).dtype.is_floating_point:
        lows, highs = call(kernels.nans_as_infinities, input, axis=axis)
    if axis is None:
        return amin(lows, None, keepdims), amax(highs, None, keepdims)
    return min(lows, axis, keepdims)[0], max(highs, axis, keepdims)[0]


def argmax(input: Tensor, dim: int | None = None, keepdim: bool = False) -> Tensor:
    """The Int64 index of the first maximum. With no `dim` it is a 0-d index into the flattened input.

    Examples:
        >>> print(ops.argmax(Tensor([[1, 5], [7, 3]]), 1))
        [1 0]
    """
    return index_of_extreme("argmax", DIM, kernels.argmax, input, dim, keepdim, INT64)


def argmin(input: Tensor, axis: int | None = None, keepdims: bool = False) -> Tensor:
    """The Int32 index of the first minimum. With no `axis` it is a 0-d index into the flattened input."""
    return index_of_extreme(
        "argmin", AXIS, kernels.argmin, input, axis, keepdims, INT32 if as_tensor(input).ndim else INT64
    )
