"""Moments, quantiles and histograms."""

import math
from collections.abc import Sequence

import jax
import jax.numpy as jnp
import numpy as np

from msjax._kernels.reduction import Pair, along, pick, reduced_shape
from msjax._kernels.spec import Axes, Promote, accumulator_dtype, kernel, normalize_axes, precise, require_rank


@kernel(Promote.FLOAT)
def moments(x: jax.Array, *, axis: Axes, keepdims: bool, ddof: float, root: bool, skip_nan: bool = False) -> Pair:
    """The variance, or with `root` the standard deviation, and the mean."""
    axes, wide = normalize_axes(axis, x.ndim), precise(x)
    present = ~jnp.isnan(x) if skip_nan else True
    count = jnp.sum(present, axes, wide.real.dtype, keepdims=True) if skip_nan else math.prod(x.shape[i] for i in axes)
    mean = jnp.where(present, wide, 0).sum(axes, keepdims=True) / count
    deviation = jnp.where(present, wide - mean, 0)
    variance = (deviation * deviation.conj()).real.sum(axes, keepdims=True) / jnp.maximum(count - ddof, 0)
    shape = reduced_shape(x, axis, keepdims)
    spread = jnp.sqrt(variance) if root else variance
    return spread.astype(x.real.dtype).reshape(shape), mean.astype(x.dtype).reshape(shape)


@kernel(Promote.COMMON)
def average(x: jax.Array, weights: jax.Array, *, axis: Axes) -> Pair:
    """The weighted mean, and the sum of the weights."""
    axes = normalize_axes(axis, x.ndim)
    if weights.shape != x.shape:
        if len(axes) != 1 or weights.shape != (x.shape[axes[0]],):
            raise ValueError("'weights' must have the input's shape, or be a vector along a single 'axis'")
        weights = weights.reshape([size if i in axes else 1 for i, size in enumerate(x.shape)])
    weights = jnp.broadcast_to(weights, x.shape).astype(accumulator_dtype(x))
    total = weights.sum(axes)
    return ((x * weights).sum(axes) / total).astype(x.dtype), total.astype(x.dtype)


@kernel(wide=True)
def median(x: jax.Array, *, axis: int | None, keepdims: bool, skip_nan: bool = False) -> Pair:
    """The lower of the middle elements, and its index. With no element at all that is NaN, or for integers 0."""
    if axis is None and not x.size:
        x = jnp.full((1,) * x.ndim, np.nan if jnp.issubdtype(x.dtype, jnp.floating) else 0, x.dtype)

    def find(lines: jax.Array, axis: int) -> jax.Array:
        numbers = jnp.sum(~jnp.isnan(lines), axis, keepdims=True)
        rank = jnp.maximum(numbers - 1, 0) // 2
        if not skip_nan:  # NaNs sort last, so `numbers` is the rank of the first
            rank = jnp.where(numbers < lines.shape[axis], numbers, rank)
        return jnp.take_along_axis(jnp.argsort(lines, axis), rank, axis).squeeze(axis)

    return pick(x, find, axis, keepdims)


@kernel(Promote.FLOAT, keep=["q"])
def quantile(x: jax.Array, q: jax.Array, *, axis: int | None, keepdims: bool, skip_nan: bool) -> jax.Array:
    lines, dimension = along(precise(x), axis)
    found = (jnp.nanquantile if skip_nan else jnp.quantile)(lines, q.astype(lines.dtype), dimension)
    return found.astype(x.dtype).reshape(q.shape + reduced_shape(x, axis, keepdims))


@kernel(Promote.FLOAT, keep=["fweights", "aweights"])
def cov(
    tables: Sequence[jax.Array], fweights: jax.Array | None, aweights: jax.Array | None, *, ddof: float, rowvar: bool
) -> jax.Array:
    if any(table.ndim > 2 for table in tables):
        raise ValueError("the input must have at most 2 dimensions")
    x = jnp.concatenate([table.T if table.ndim == 2 and not rowvar else jnp.atleast_2d(table) for table in tables])
    x = precise(x)
    if any(given is not None and given.shape != x.shape[1:] for given in (fweights, aweights)):
        raise ValueError(f"'fweights' and 'aweights' must have one element for each of the {x.shape[1]} observations")
    ones = jnp.ones(x.shape[1], x.real.dtype)
    frequency, importance = (ones if given is None else given.astype(ones.dtype) for given in (fweights, aweights))
    weights = frequency * importance
    total = weights.sum()
    centred = x - (x * weights).sum(1, keepdims=True) / total
    freedom = jnp.maximum(total - ddof * (weights * importance).sum() / total, 0)
    return (centred @ (centred * weights).conj().T / freedom).squeeze()


@kernel(Promote.FLOAT)
def corrcoef(tables: Sequence[jax.Array], *, rowvar: bool) -> jax.Array:
    covariance = cov(tables, None, None, ddof=1, rowvar=rowvar)
    deviation = jnp.sqrt(jnp.diag(jnp.atleast_2d(covariance)))
    ratio = covariance / jnp.outer(deviation, deviation).reshape(covariance.shape)
    return ratio if jnp.iscomplexobj(ratio) else jnp.clip(ratio, -1, 1)


def bincount(x: jax.Array, weights: jax.Array | None, *, length: int, dtype: np.dtype) -> jax.Array:
    """Elements that name none of the `length` bins are not counted."""
    if weights is not None and weights.shape != x.shape:
        raise ValueError("'weights' must have the input's shape")
    bins = x.astype(jnp.promote_types(x.dtype, np.int32) if jnp.issubdtype(x.dtype, jnp.signedinteger) else np.int32)
    bins = jnp.where((bins >= 0) & (bins == x), bins, length)
    # Counting in Float32 would stall at 2**24.
    amounts = (
        jnp.ones(x.shape, np.int32) if weights is None else weights.astype(jnp.promote_types(weights.dtype, dtype))
    )
    return jnp.zeros(length, amounts.dtype).at[bins].add(amounts, mode="drop").astype(dtype)


def _count_evenly(x: jax.Array, low: jax.Array, high: jax.Array, counted: jax.Array, bins: int) -> jax.Array:
    index = jnp.clip((x - low) * bins / (high - low), 0, bins - 1).astype(np.int32)
    return bincount(jnp.where(counted, index, -1), None, length=bins, dtype=np.dtype(np.int32))


def histc(x: jax.Array, low: jax.Array, high: jax.Array, *, bins: int) -> jax.Array:
    """Equal bounds stand for the range of `x`. Elements outside the bounds are not counted."""
    values = precise(x)
    low, high = low.astype(values.dtype), high.astype(values.dtype)
    if x.size:
        low, high = jnp.where(low == high, values.min(), low), jnp.where(low == high, values.max(), high)
    low, high = low - (low == high), high + (low == high)
    return _count_evenly(values, low, high, (low <= values) & (values <= high), bins).astype(
        values.dtype if x.dtype == np.float16 else x.dtype
    )


@kernel(Promote.FLOAT)
def histogram_fixed_width(x: jax.Array, bounds: jax.Array, *, bins: int) -> jax.Array:
    """Elements outside the bounds count towards the outermost bins."""
    if bounds.shape != (2,):
        raise ValueError("'range' must hold two numbers")
    low, high = bounds.astype(accumulator_dtype(x))
    return _count_evenly(x.astype(low.dtype), low, high, ~jnp.isnan(x), bins)


def histogram_bin_edges(x: jax.Array, bounds: Sequence[jax.Array] | None, *, bins: int) -> jax.Array:
    limits = None if bounds is None else [bound.astype(np.float32) for bound in bounds]
    return jnp.histogram_bin_edges(x.astype(np.float32), bins, limits).astype(np.float32)


def histogram(
    columns: Sequence[jax.Array], edges: Sequence[jax.Array], weights: jax.Array | None, *, density: bool
) -> jax.Array:
    """A column of samples and a vector of edges for each dimension. Both are compared in Float32."""
    for vector in edges:
        require_rank(vector, 1, "bins")
    if weights is not None and weights.shape != columns[0].shape:
        raise ValueError("'weights' must have one element for each sample")
    sample = jnp.stack([column.ravel().astype(np.float32) for column in columns], -1)
    bins = [vector.astype(np.float32) for vector in edges]
    weights = None if weights is None else weights.ravel().astype(np.float32)
    return jnp.histogramdd(sample, bins, weights=weights, density=density)[0].astype(np.float32)
