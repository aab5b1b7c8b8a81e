"""Pooling over the last axes of an array."""

import functools
import math
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.export import is_symbolic_dim

from msjax._kernels.spec import Promote, accumulator_dtype, kernel, require_integers
from msjax._kernels.windows import (
    Padding,
    Pairs,
    Sizes,
    ceil_padding,
    explicit_padding,
    extents,
    lowest,
    require_spatial_axes,
    taps,
)


def _padding(x: jax.Array, extent: list[int], stride: Sizes, padding: Padding, ceil_mode: bool) -> tuple[Pairs, Pairs]:
    """The padding that was asked for, and that padding with what `ceil_mode` adds."""
    rank = len(stride)
    require_spatial_axes(x, rank)
    pairs = explicit_padding(x.shape[-rank:], extent, stride, padding)
    return pairs, ceil_padding(x.shape[-rank:], extent, stride, pairs) if ceil_mode else pairs


def _reduce(
    x: Any, start: Any, combine: Callable[..., Any], window: Sizes, stride: Sizes, pairs: Pairs, dilation: Sizes
) -> jax.Array:
    ones = (1,) * (x.ndim - len(window))
    padding = ((0, 0),) * len(ones) + pairs
    return lax.reduce_window(x, start, combine, ones + window, ones + stride, padding, window_dilation=ones + dilation)


def _first_maxima(x: jax.Array, *geometry: Any) -> tuple[jax.Array, jax.Array]:
    """Each window's first maximum, and its position among the flattened spatial axes."""
    spatial = x.shape[-len(geometry[0]) :]
    places = jnp.arange(math.prod(spatial), dtype=np.int32).reshape(spatial)
    seen = zip(taps(x, lowest(x.dtype), *geometry), taps(places, -1, *geometry), strict=True)
    best, where = next(seen)
    for value, place in seen:
        better = (value > best) | (value != value) | (where < 0)
        best, where = jnp.where(better, value, best), jnp.where(better, place, where)
    return best, jnp.broadcast_to(where, best.shape)


def max_pool(
    x: jax.Array,
    *,
    window: Sizes,
    stride: Sizes,
    padding: Padding,
    dilation: Sizes,
    ceil_mode: bool,
    channels_last: bool = False,
) -> jax.Array:
    x = jnp.moveaxis(x, -1, -1 - len(window)) if channels_last else x
    _, pairs = _padding(x, extents(window, dilation), stride, padding, ceil_mode)
    if max(dilation) > 1:  # JAX cannot differentiate a dilated `reduce_window`
        y = _first_maxima(x, window, stride, pairs, dilation)[0]
    else:
        y = _reduce(x, lowest(x.dtype), lax.max, window, stride, pairs, dilation)
    return jnp.moveaxis(y, -1 - len(window), -1) if channels_last else y


def max_pool_with_indices(
    x: jax.Array,
    *,
    window: Sizes,
    stride: Sizes,
    padding: Padding,
    dilation: Sizes,
    ceil_mode: bool,
    dtype: np.dtype,
    across_channels: bool = False,
) -> tuple[jax.Array, jax.Array]:
    """The maxima and their flat positions, within a channel or `across_channels`."""
    _, pairs = _padding(x, extents(window, dilation), stride, padding, ceil_mode)
    values, indices = _first_maxima(x, window, stride, pairs, dilation)
    if across_channels:
        channel = lax.broadcasted_iota(indices.dtype, indices.shape, x.ndim - len(window) - 1)
        indices += channel * math.prod(x.shape[-len(window) :])
    return values, indices.astype(dtype)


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
    channels_last: bool = False,
) -> jax.Array:
    x = jnp.moveaxis(x, -1, -1 - len(window)) if channels_last else x
    asked, pairs = _padding(x, list(window), stride, padding, ceil_mode)
    wide = x.astype(accumulator_dtype(x))
    total = _reduce(wide, np.zeros((), wide.dtype), lax.add, window, stride, pairs, (1,) * len(window))
    xp: Any = jnp if any(map(is_symbolic_dim, x.shape[-len(window) :])) else np
    counts = xp.ones((), wide.dtype)
    for axis, (size, step, (low, high)) in enumerate(zip(window, stride, asked, strict=True), -len(window)):
        starts = xp.arange(total.shape[axis]) * step - low
        first, last = (-low, x.shape[axis] + high) if count_padding else (0, x.shape[axis])
        counts = counts[..., None] * (xp.minimum(starts + size, last) - xp.maximum(starts, first)).astype(wide.dtype)
    y = (total / (divisor or lax.broadcast_to_rank(counts, x.ndim))).astype(x.dtype)
    return jnp.moveaxis(y, -1 - len(window), -1) if channels_last else y


@kernel(Promote.FLOAT)
def lp_pool(x: jax.Array, *, power: float, window: Sizes, stride: Sizes, ceil_mode: bool) -> jax.Array:
    """A partial window is scaled up to a whole one."""
    powers = x.astype(accumulator_dtype(x)) ** power
    mean = avg_pool(
        powers, window=window, stride=stride, padding="VALID", ceil_mode=ceil_mode, count_padding=False, divisor=None
    )
    return ((mean * math.prod(window)) ** (1 / power)).astype(x.dtype)


def max_unpool(x: jax.Array, indices: jax.Array, *, size: Sizes) -> jax.Array:
    require_spatial_axes(x, len(size))
    require_integers(indices, "indices")
    if indices.shape != x.shape:
        raise ValueError(f"'indices' must have the input's shape {x.shape}, but has shape {indices.shape}")
    lead = x.shape[: -len(size)]
    rows = (math.prod(lead), math.prod(x.shape[-len(size) :]))
    return _place(x.reshape(rows), indices.reshape(rows), math.prod(size)).reshape(*lead, *size)


def _slots(values: jax.Array, indices: jax.Array, length: int) -> Any:
    rows = jnp.arange(values.shape[0], dtype=np.int32)[:, None]
    return jnp.zeros((values.shape[0], length), values.dtype).at[rows, indices]


@functools.partial(jax.custom_jvp, nondiff_argnums=(2,))
def _place(values: jax.Array, indices: jax.Array, length: int) -> jax.Array:
    return _slots(values, indices, length).set(values, mode="drop", wrap_negative_indices=False)


@_place.defjvp
def _place_jvp(length: int, primals: Any, tangents: Any) -> tuple[jax.Array, jax.Array]:
    """Where overlapping windows chose one cell, each of them gets that cell's gradient."""
    values, indices = primals
    moved = _slots(values, indices, length).add(tangents[0], mode="drop", wrap_negative_indices=False)
    return _place(values, indices, length), moved
