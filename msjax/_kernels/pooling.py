"""Pooling over the last axes of an array."""

import itertools
import math
from collections.abc import Callable, Iterator
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

from msjax._kernels.spec import Promote, accumulator_dtype, kernel, long_dtype
from msjax._kernels.windows import Padding, Pairs, ceil_padding, explicit_padding, extents

Sizes = tuple[int, ...]


def _padding(x: jax.Array, extent: list[int], stride: Sizes, padding: Padding, ceil_mode: bool) -> tuple[Pairs, Pairs]:
    """The padding that was asked for, and that padding with what `ceil_mode` adds."""
    rank = len(stride)
    if x.ndim not in (rank + 1, rank + 2):
        raise ValueError(f"the input must have {rank + 1} or {rank + 2} dimensions, but has shape {x.shape}")
    pairs = explicit_padding(x.shape[-rank:], extent, stride, padding)
    return pairs, ceil_padding(x.shape[-rank:], extent, stride, pairs) if ceil_mode else pairs


def _reduce(
    x: Any, start: Any, combine: Callable[..., Any], window: Sizes, stride: Sizes, pairs: Pairs, dilation: Sizes
) -> jax.Array:
    ones = (1,) * (x.ndim - len(window))
    padding = ((0, 0),) * len(ones) + pairs
    return lax.reduce_window(x, start, combine, ones + window, ones + stride, padding, window_dilation=ones + dilation)


def _lowest(dtype: np.dtype) -> np.ndarray:
    return np.array(-np.inf if jnp.issubdtype(dtype, jnp.floating) else jnp.iinfo(dtype).min, dtype)


def _taps(x: jax.Array, fill: Any, window: Sizes, stride: Sizes, pairs: Pairs, dilation: Sizes) -> Iterator[jax.Array]:
    """For each cell of the window, in row-major order, what that cell sees at every output position."""
    padded = jnp.pad(x, ((0, 0),) * (x.ndim - len(window)) + pairs, constant_values=fill)
    room = np.array(padded.shape[-len(window) :]) - extents(window, dilation) + 1
    for cell in itertools.product(*map(range, window)):
        starts = np.multiply(cell, dilation)
        yield padded[(..., *map(slice, starts.tolist(), (starts + room).tolist(), stride))]


def _first_maxima(x: jax.Array, *geometry: Any) -> tuple[jax.Array, jax.Array]:
    """Each window's first maximum, and its position among the flattened spatial axes."""
    spatial = x.shape[-len(geometry[0]) :]
    places = jnp.arange(math.prod(spatial), dtype=np.int32).reshape(spatial)
    taps = zip(_taps(x, _lowest(x.dtype), *geometry), _taps(places, -1, *geometry), strict=True)
    best, where = next(taps)
    for value, place in taps:
        better = (value > best) | (value != value) | (where < 0)
        best, where = jnp.where(better, value, best), jnp.where(better, place, where)
    return best, jnp.broadcast_to(where, best.shape)


def max_pool(
    x: jax.Array, *, window: Sizes, stride: Sizes, padding: Padding, dilation: Sizes, ceil_mode: bool
) -> jax.Array:
    _, pairs = _padding(x, extents(window, dilation), stride, padding, ceil_mode)
    if max(dilation) > 1:  # JAX cannot differentiate a dilated `reduce_window`
        return _first_maxima(x, window, stride, pairs, dilation)[0]
    return _reduce(x, _lowest(x.dtype), lax.max, window, stride, pairs, dilation)


@kernel(wide=True)
def max_pool_with_indices(
    x: jax.Array, *, window: Sizes, stride: Sizes, padding: Padding, dilation: Sizes, ceil_mode: bool
) -> tuple[jax.Array, jax.Array]:
    _, pairs = _padding(x, extents(window, dilation), stride, padding, ceil_mode)
    values, indices = _first_maxima(x, window, stride, pairs, dilation)
    return values, indices.astype(long_dtype())


@kernel(Promote.FLOAT)
def avg_pool(
    x: jax.Array,
    *,
    window: Sizes,
    stride: Sizes,
    padding: Padding,
    ceil_mode: bool,
    count_padding: bool,
    divisor: int | None,
) -> jax.Array:
    asked, pairs = _padding(x, list(window), stride, padding, ceil_mode)
    wide = x.astype(accumulator_dtype(x))
    total = _reduce(wide, np.zeros((), wide.dtype), lax.add, window, stride, pairs, (1,) * len(window))
    if divisor:
        return (total / divisor).astype(x.dtype)
    counts = np.ones((), wide.dtype)
    for axis, (size, step, (low, high)) in enumerate(zip(window, stride, asked, strict=True), -len(window)):
        starts = np.arange(total.shape[axis]) * step - low
        first, last = (-low, x.shape[axis] + high) if count_padding else (0, x.shape[axis])
        counts = np.multiply.outer(
            counts, (np.minimum(starts + size, last) - np.maximum(starts, first)), dtype=wide.dtype
        )
    return (total / np.broadcast_to(counts, (1,) * (x.ndim - counts.ndim) + counts.shape)).astype(x.dtype)
