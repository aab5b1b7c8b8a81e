"""Pooling to a given output size, with windows that are unevenly spaced: adaptive and fractional."""

import math
from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

from msjax._kernels.random import as_key
from msjax._kernels.resizing import weighted_taps
from msjax._kernels.spec import Promote, accumulator_dtype, exact, kernel, long_dtype, require_rank
from msjax._kernels.windows import Sizes, require_spatial_axes

Target = tuple[int | None, ...]
"""An output size, in which `None` keeps an axis as it is."""


def _spans(starts: Any, ends: Any, width: int) -> tuple[Any, Any]:
    """Each window's cells, with its last one repeated up to `width`, and which of them are no repeats."""
    positions = starts[:, None] + np.arange(width, dtype=np.int32)[None]
    return positions.clip(max=ends[:, None] - 1), positions < ends[:, None]


def _adaptive_spans(length: int, count: int | None) -> tuple[np.ndarray, np.ndarray]:
    if not length:
        raise ValueError("the input has an empty spatial axis")
    count = count or length
    edges = np.arange(count + 1) * length
    starts, ends = edges[:-1] // count, -(-edges[1:] // count)
    cells, inside = _spans(starts, ends, (ends - starts).max())
    return cells.astype(np.int32), inside / (ends - starts)[:, None]


def _first_maxima(x: jax.Array, windows: Sequence[Any]) -> tuple[jax.Array, jax.Array]:
    """Each window's first maximum and its flat position, for cells of shape (..., count, width) on each last axis.

    One axis is reduced at a time, from the last, which finds the first maximum in row-major order.
    """
    spatial = x.shape[-len(windows) :]
    places = jnp.broadcast_to(jnp.arange(math.prod(spatial), dtype=np.int32).reshape(spatial), x.shape)
    for cells in reversed(windows):
        *lead, count, width = cells.shape
        flat = jnp.reshape(cells, (*lead, *(1,) * (x.ndim - len(lead) - 1), count * width))
        seen = jnp.take_along_axis(x, flat, -1).reshape(*x.shape[:-1], count, width)
        best = lax.argmax(seen, x.ndim, np.int32)
        chosen = jnp.take_along_axis(flat, lax.broadcasted_iota(np.int32, best.shape, x.ndim - 1) * width + best, -1)
        x, places = (jnp.moveaxis(jnp.take_along_axis(array, chosen, -1), -1, -len(windows)) for array in (x, places))
    return x, places


@kernel(Promote.FLOAT)
def adaptive_avg_pool(x: jax.Array, *, size: Target) -> jax.Array:
    require_spatial_axes(x, len(size))
    y = x.astype(accumulator_dtype(x))
    lead, lengths = x.shape[: -len(size)], x.shape[-len(size) :]
    counts = [count or length for count, length in zip(size, lengths, strict=True)]
    if all(
        length and (count == 1 or exact(length) % exact(count) == 0)
        for count, length in zip(counts, lengths, strict=True)
    ):
        blocks = [n for count, length in zip(counts, lengths, strict=True) for n in (count, length // count)]
        return y.reshape(*lead, *blocks).mean(tuple(range(-1, -len(blocks), -2))).astype(x.dtype)
    for axis, count in enumerate(counts, len(lead)):
        y = weighted_taps(y, axis, *_adaptive_spans(x.shape[axis], count))
    return y.astype(x.dtype)


def adaptive_max_pool(x: jax.Array, *, size: Target, dtype: np.dtype | None) -> Any:
    """With a `dtype` for them, the maxima's positions are returned too."""
    require_spatial_axes(x, len(size))
    windows = [_adaptive_spans(length, count)[0] for length, count in zip(x.shape[-len(size) :], size, strict=True)]
    values, places = _first_maxima(x, windows)
    return values if dtype is None else (values, places.astype(dtype))


@kernel(wide=True)
def fractional_max_pool(x: jax.Array, samples: jax.Array, *, window: Sizes, size: Sizes) -> tuple[jax.Array, jax.Array]:
    """Windows of one size, spaced as in Graham's "Fractional Max-Pooling" by one sample per channel and axis."""
    rank = len(size)
    require_spatial_axes(x, rank)
    lead = x.shape[:-rank]
    if samples.shape not in ((*lead, rank), (1, lead[-1], rank)):
        raise ValueError(f"the random samples must have shape {(*lead, rank)}, but have shape {samples.shape}")
    samples = lax.stop_gradient(samples).astype(accumulator_dtype(samples)).reshape(samples.shape[-len(lead) - 1 :])
    samples = samples[..., ::-1] if rank == 2 else samples  # the width's comes first
    windows = []
    for axis, (length, width, count) in enumerate(zip(x.shape[-rank:], window, size, strict=True)):
        if count + width - 1 > length:
            raise ValueError(f"{size} windows of size {window} do not fit into {x.shape[-rank:]}")
        spacing, shift = (length - width) / max(count - 1, 1), samples[..., axis, None]
        steps = lax.broadcasted_iota(shift.dtype, (*shift.shape[:-1], count), shift.ndim - 1)
        starts = (jnp.floor((steps + shift) * spacing) - jnp.floor(shift * spacing)).astype(np.int32)
        starts = starts.at[..., -1].set(length - width)
        windows.append(starts[..., None] + lax.broadcasted_iota(np.int32, (*starts.shape, width), starts.ndim))
    values, places = _first_maxima(x, windows)
    return values, places.astype(long_dtype())


def _random_edges(key: jax.Array, length: int, count: int, pseudo_random: bool) -> jax.Array:
    """The `count` + 1 edges of regions whose lengths differ by at most one."""
    least, longer = divmod(length, count)
    if pseudo_random:
        shift = jax.random.randint(key, (), 0, count, np.int32)
        return (jnp.arange(count + 1, dtype=np.int32) * length + shift) // count
    lengths = least + (jax.random.permutation(key, jnp.arange(count, dtype=np.int32)) < longer).astype(np.int32)
    return jnp.cumulative_sum(lengths, dtype=np.int32, include_initial=True)


@kernel(wide=True)
def fractional_pool(
    x: jax.Array, key: jax.Array, *, ratios: tuple[float, ...], pseudo_random: bool, overlapping: bool, average: bool
) -> tuple[jax.Array, ...]:
    """Pool (N, H, W, C) over random regions that tile it. The regions' edges are returned too."""
    require_rank(x, 4)
    y, found, lengths = x, [], []
    for axis, ratio, subkey in zip((1, 2), ratios, jax.random.split(as_key(key)), strict=True):
        length, count = x.shape[axis], int(x.shape[axis] / ratio)
        if not count:
            raise ValueError(f"the pooling ratio {ratio} is larger than the axis of length {length}")
        edges = _random_edges(subkey, length, count, pseudo_random)
        ends = jnp.minimum(edges[1:] + int(overlapping), length)
        cells, inside = _spans(edges[:-1], ends, -(-length // count) + overlapping)
        y = weighted_taps(y, axis, cells, inside) if average else jnp.take(y, cells, axis).max(axis + 1)
        lengths.append((ends - edges[:-1]).astype(y.dtype))
        found.append(edges.astype(long_dtype()))
    if average:
        areas = jnp.broadcast_to(jnp.outer(lengths[0], lengths[1])[None, :, :, None], y.shape)
        y = lax.div(y, areas)  # truncates for integers
    return y.astype(x.dtype), *found
