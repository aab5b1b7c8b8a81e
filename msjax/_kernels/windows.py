"""The geometry of sliding windows, which convolution and pooling share."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.core import max_dim

Sizes = tuple[int, ...]
Pairs = tuple[tuple[int, int], ...]
Padding = str | Pairs
""""SAME", "VALID", or the cells added before and after each spatial axis."""


def extents(window: Sequence[int], dilation: Sequence[int]) -> list[int]:
    return [(size - 1) * rate + 1 for size, rate in zip(window, dilation, strict=True)]


def as_pairs(sizes: Sequence[int], extent: Sequence[int], stride: Sequence[int], padding: Padding) -> Pairs:
    """The padding before and after each axis."""
    return tuple(lax.padtype_to_pads(sizes, extent, stride, padding)) if isinstance(padding, str) else padding


def explicit_padding(sizes: Sequence[int], extent: Sequence[int], stride: Sequence[int], padding: Padding) -> Pairs:
    """`as_pairs`, which raises if no window fits."""
    pairs = as_pairs(sizes, extent, stride, padding)
    padded = tuple(size + low + high for size, (low, high) in zip(sizes, pairs, strict=True))
    if any(size < needed for size, needed in zip(padded, extent, strict=True)):
        raise ValueError(f"the window {tuple(extent)} is larger than the padded input {padded}")
    return pairs


def window_counts(sizes: Sequence[int], extent: Sequence[int], stride: Sequence[int], pairs: Pairs) -> Sizes:
    """How many windows fit along each axis."""
    axes = zip(sizes, extent, stride, pairs, strict=True)
    return tuple((size + low + high - needed) // step + 1 for size, needed, step, (low, high) in axes)


def taps(x: jax.Array, fill: Any, window: Sizes, stride: Sizes, pairs: Pairs, dilation: Sizes) -> Iterator[jax.Array]:
    """For each cell of the window, in row-major order, what that cell sees at every output position."""
    padded = jnp.pad(x, ((0, 0),) * (x.ndim - len(window)) + pairs, constant_values=fill)
    room = np.array(padded.shape[-len(window) :]) - extents(window, dilation) + 1
    for cell in itertools.product(*map(range, window)):
        starts = np.multiply(cell, dilation)
        yield padded[(..., *map(slice, starts.tolist(), (starts + room).tolist(), stride))]


def shifted(x: jax.Array, first_axis: int, shifts: Sizes, apart: Sizes, counts: Sizes, step: Sizes) -> list[jax.Array]:
    """Slices of `counts` pixels with `step` between them, whose starts form a grid of `shifts` that lie `apart`."""
    axes, slices = slice(first_axis, first_axis + len(shifts)), []
    for shift in itertools.product(*map(range, shifts)):
        start, stop, strides = np.zeros(x.ndim, int), np.array(x.shape), np.ones(x.ndim, int)
        start[axes], strides[axes] = np.multiply(shift, apart), step
        stop[axes] = start[axes] + extents(counts, step)
        slices.append(lax.slice(x, start.tolist(), stop.tolist(), strides.tolist()))
    return slices


def lowest(dtype: np.dtype) -> np.ndarray:
    """The padding that never wins a maximum."""
    return np.array(-np.inf if jnp.issubdtype(dtype, jnp.floating) else jnp.iinfo(dtype).min, dtype)


def require_spatial_axes(x: jax.Array, rank: int) -> None:
    """`x` must have channels and `rank` spatial axes, and may have a batch axis."""
    if x.ndim not in (rank + 1, rank + 2):
        raise ValueError(f"the input must have {rank + 1} or {rank + 2} dimensions, but has shape {x.shape}")


def ceil_padding(sizes: Sequence[int], extent: Sequence[int], stride: Sequence[int], pairs: Pairs) -> Pairs:
    """`pairs`, lengthened so that a last, partial window counts, provided that it starts before the end padding."""
    lengthened = []
    for size, needed, step, (low, high) in zip(sizes, extent, stride, pairs, strict=True):
        last_start = -(-(size + low + high - needed) // step) * step
        if last_start >= size + low:
            last_start -= step
        lengthened.append((low, max_dim(high, last_start + needed - size - low)))
    return tuple(lengthened)
