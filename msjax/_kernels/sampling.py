"""Reading images at positions that are themselves data: grids, boxes and offsets."""

import functools
import itertools
import math
import operator
from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

from msjax._kernels.convolution import bias_add
from msjax._kernels.spec import (
    Promote,
    accumulator_dtype,
    kernel,
    precise,
    require_floats,
    require_integers,
    require_rank,
)
from msjax._kernels.windows import Pairs, Sizes, explicit_padding, extents, window_counts


def _read(images: jax.Array, index: jax.Array, cells: Sequence[jax.Array]) -> jax.Array:
    """The pixels of channels-last `images`: zeros outside an image, and NaN where there is no image `index`."""
    sizes = images.shape[1:-1]
    inside = functools.reduce(operator.and_, [(c >= 0) & (c < n) for c, n in zip(cells, sizes, strict=True)])
    places = [jnp.clip(c, 0, n - 1).astype(np.int32) for c, n in zip(cells, sizes, strict=True)]
    pixels = images.at[(index, *places)].get(mode="fill", wrap_negative_indices=False)
    return jnp.where(inside[..., None], pixels, 0)


def sample(images: jax.Array, index: jax.Array, positions: Sequence[jax.Array], nearest: bool = False) -> jax.Array:
    """Interpolate channels-last `images` linearly. `index` and the `positions` on each axis broadcast together."""
    if nearest:
        return _read(images, index, [lax.round(lax.stop_gradient(position)) for position in positions])
    below = [jnp.floor(position) for position in positions]
    sides = [((low, low + 1 - p), (low + 1, p - low)) for p, low in zip(positions, below, strict=True)]
    total: Any = 0
    for corner in itertools.product(*sides):
        cells, weights = zip(*corner, strict=True)
        total += _read(images, index, cells) * functools.reduce(operator.mul, weights)[..., None]
    return total


def _clamp(position: jax.Array, size: int) -> jax.Array:
    """Unlike `jnp.clip`, it has no gradient on the edges."""
    return jnp.where(position <= 0, 0, jnp.where(position >= size - 1, size - 1, position))


def _grid_position(coordinate: jax.Array, size: int, padding: str, align_corners: bool) -> jax.Array:
    start, span = (0, size - 1) if align_corners else (-0.5, size)
    offset = (coordinate + 1) / 2 * span
    if padding == "reflection" and span:
        offset = offset % (2 * span)
        offset = jnp.where(offset > span, 2 * span - offset, offset)
    return offset + start if padding == "zeros" else _clamp(offset + start, size)


@kernel(Promote.SAME)
def grid_sample(x: jax.Array, grid: jax.Array, *, nearest: bool, padding: str, align_corners: bool) -> jax.Array:
    rank = x.ndim - 2
    if rank not in (2, 3) or grid.ndim != x.ndim or (grid.shape[0], grid.shape[-1]) != (x.shape[0], rank):
        raise ValueError(
            "the input must be (N, C, H, W) with an (N, h, w, 2) grid, or (N, C, D, H, W) with (N, d, h, w, 3)"
        )
    wide = precise(grid)
    positions = [_grid_position(wide[..., -1 - i], size, padding, align_corners) for i, size in enumerate(x.shape[2:])]
    index = lax.broadcasted_iota(np.int32, grid.shape[:-1], 0)
    return jnp.moveaxis(sample(jnp.moveaxis(x, 1, -1), index, positions, nearest), -1, 1).astype(x.dtype)


@kernel(Promote.FLOAT)
def affine_grid(theta: jax.Array, *, size: Sizes, align_corners: bool) -> jax.Array:
    batch, _, *spatial = size
    if theta.shape != (batch, len(spatial), len(spatial) + 1):
        raise ValueError(f"for the size {size}, 'theta' must have shape {(batch, len(spatial), len(spatial) + 1)}")
    dtype = accumulator_dtype(theta)
    axes = [(2 * jnp.arange(n, dtype=dtype) - (n - 1)) / max(n - align_corners, 1) for n in spatial]
    points = jnp.stack([*reversed(jnp.meshgrid(*axes, indexing="ij")), jnp.ones(spatial, dtype)], -1)
    return jnp.einsum("...j,nij->n...i", points, theta.astype(dtype), precision="highest").astype(theta.dtype)


def _crop_positions(start: jax.Array, end: jax.Array, size: int, count: int, method: str) -> jax.Array:
    steps = jnp.arange(count, dtype=start.dtype)[None]
    if method == "bilinear_v2":  # resizes the whole cells that the box touches
        first = jnp.trunc(start * size)
        length = jnp.maximum(jnp.trunc(end * size) - first + 1, 1)
        return jnp.clip(first + jnp.clip((steps + 0.5) * (length / count) - 0.5, 0, length - 1), 0, size - 1)
    if count == 1:
        return (start + end) / 2 * (size - 1)
    return start * (size - 1) + steps * ((end - start) * (size - 1) / (count - 1))


def crop_and_resize(
    images: jax.Array, boxes: jax.Array, index: jax.Array, fill: jax.Array, *, size: Sizes, method: str
) -> jax.Array:
    require_rank(images, 4, "image")
    require_integers(index, "box_indices")
    if index.ndim != 1 or boxes.shape != (index.shape[0], 4):
        raise ValueError("the boxes must have shape (n, 4), and their indices shape (n,)")
    dtype = accumulator_dtype(boxes)
    top, left, bottom, right = jnp.split(boxes.astype(dtype), 4, 1)
    _, height, width, _ = images.shape
    rows = _crop_positions(top, bottom, height, size[0], method)[:, :, None]
    columns = _crop_positions(left, right, width, size[1], method)[:, None]
    crops = sample(images.astype(dtype), index[:, None, None], (rows, columns), method == "nearest")
    # A box that ends on the edge must not fall off it by rounding.
    slack = 2 * jnp.finfo(dtype).eps * max(height, width)
    outside = (rows < -slack) | (rows > height - 1 + slack) | (columns < -slack) | (columns > width - 1 + slack)
    return jnp.where(outside[..., None], fill, crops).astype(dtype)


def roi_bins(rois: jax.Array, *, size: Sizes, scale: float, end_mode: int) -> tuple[jax.Array, jax.Array]:
    """The (y, x) at which each region starts on the feature map, and the size of its bins."""
    if rois.ndim != 2 or rois.shape[1] != 5:
        raise ValueError(f"'rois' must have shape (n, 5), but has shape {rois.shape}")
    wide = lax.stop_gradient(rois).astype(accumulator_dtype(rois))
    start, end = wide[:, 2:0:-1] * scale, (wide[:, 4:2:-1] + end_mode) * scale
    return start, (end - start if end_mode else jnp.maximum(end - start, 1)) / np.array([size], wide.dtype)


def roi_align(
    features: jax.Array, rois: jax.Array, *, size: Sizes, scale: float, end_mode: int, samples: int, adaptive: bool
) -> jax.Array:
    """Each bin averages `samples` points along each axis. If `adaptive`, one point per cell, and at most that many."""
    require_rank(features, 4, "features")
    require_floats(features, "features")
    start, bins = roi_bins(rois, size=size, scale=scale, end_mode=end_mode)
    counts = jnp.maximum(jnp.floor(bins), 1) if adaptive else jnp.full_like(bins, samples)
    positions, weights = [], []
    for axis, length in enumerate(features.shape[2:]):
        first, step, count = (value[:, axis, None, None] for value in (start, bins, counts))
        shape = (1, size[axis], samples)
        cell, point = (lax.broadcasted_iota(bins.dtype, shape, dimension) for dimension in (1, 2))
        position = first + cell * step + (point + 0.5) * step / count
        positions.append(jnp.clip(position, 0, length - 1))
        weights.append(((position >= -1) & (position <= length) & (point < count)) / count)
    index = rois[:, 0].astype(np.int32).reshape(-1, 1, 1, 1, 1)
    points = sample(jnp.moveaxis(features, 1, -1), index, (positions[0][..., None, None], positions[1][:, None, None]))
    weight = weights[0][..., None, None] * weights[1][:, None, None]
    return jnp.moveaxis((points * weight[..., None]).sum((2, 4)), -1, 1).astype(features.dtype)


def _moved_taps(
    x: jax.Array, offsets: jax.Array, window: Sizes, stride: Sizes, padding: Pairs, dilation: Sizes, offset_groups: int
) -> jax.Array:
    """What each tap of each window sees, with the axes (batch, channel, *window, *windows)."""
    require_rank(x, 4)
    batch, channels, *sizes = x.shape
    extent = extents(window, dilation)
    counts = window_counts(sizes, extent, stride, explicit_padding(sizes, extent, stride, padding))
    if offsets.shape != (needed := (batch, 3 * offset_groups * math.prod(window), *counts)):
        raise ValueError(f"'offsets' must have shape {needed}, but has shape {offsets.shape}")
    if channels % offset_groups:
        raise ValueError(f"the channels do not fit deformable_groups={offset_groups}")
    # Each group of offsets, with its channels, is sampled as an image of its own.
    moves = offsets.astype(accumulator_dtype(x)).reshape(batch, 3, offset_groups, *window, *counts)
    right, down, mask = (lax.collapse(moves[:, part], 0, 2) for part in range(3))
    iota = functools.partial(lax.broadcasted_iota, np.int32, mask.shape)
    positions = [
        move + (iota(1 + axis) * dilation[axis] + iota(3 + axis) * stride[axis] - padding[axis][0]).astype(move.dtype)
        for axis, move in enumerate((down, right))
    ]
    images = jnp.moveaxis(x.reshape(batch * offset_groups, -1, *sizes), 1, -1)
    seen = jnp.moveaxis(sample(images, iota(0), positions) * mask[..., None], -1, 1).astype(x.dtype)
    return seen.reshape(batch, channels, *window, *counts)


@kernel(Promote.SAME)
def deformable_offsets(
    x: jax.Array,
    offsets: jax.Array,
    *,
    window: Sizes,
    stride: Sizes,
    padding: Pairs,
    dilation: Sizes,
    offset_groups: int,
) -> jax.Array:
    """An image of the moved windows, side by side."""
    taps = _moved_taps(x, offsets, window, stride, padding, dilation, offset_groups).transpose(0, 1, 4, 2, 5, 3)
    return lax.collapse(lax.collapse(taps, 4, 6), 2, 4)


@kernel(Promote.SAME)
def deformable_conv(
    x: jax.Array,
    weight: jax.Array,
    offsets: jax.Array,
    bias: jax.Array | None,
    *,
    stride: Sizes,
    padding: Pairs,
    dilation: Sizes,
    groups: int,
    offset_groups: int,
) -> jax.Array:
    seen = _moved_taps(x, offsets, weight.shape[2:], stride, padding, dilation, offset_groups)
    (batch, channels), counts = seen.shape[:2], seen.shape[4:]
    if channels != weight.shape[1] * groups or weight.shape[0] % groups:
        raise ValueError(f"the channels do not fit groups={groups}")
    filters = weight.reshape(groups, weight.shape[0] // groups, -1)
    y = jnp.einsum("ngkp,gok->ngop", seen.reshape(batch, groups, filters.shape[-1], -1), filters)
    y = y.reshape(batch, weight.shape[0], *counts)
    return y if bias is None else bias_add(y, bias)


@kernel(Promote.FLOAT, keep=["rois"])
def position_sensitive_pool(x: jax.Array, rois: jax.Array, *, scale: float, side: int, channels: int) -> jax.Array:
    if x.ndim != 4 or x.shape[1] != channels * side * side:
        raise ValueError(f"the features must have the shape (N, {channels * side * side}, H, W), but have {x.shape}")
    boxes = jax.lax.stop_gradient(precise(rois)).mT.reshape(-1, 5)
    corners = jax.lax.round(boxes[:, 1:] * scale)

    def shares(start: jax.Array, end: jax.Array, size: int) -> jax.Array:
        """For each box and cell, the weight of each position in the cell's mean."""
        edges = start[:, None] + jnp.arange(side + 1) * (jnp.maximum(end - start, 0.1) / side)[:, None]
        positions, edges = jnp.arange(size), edges.clip(0, size - 1)  # as in MindSpore and torchvision
        inside = (jnp.floor(edges[:, :-1, None]) <= positions) & (positions < jnp.ceil(edges[:, 1:, None]))
        return inside.astype(boxes.dtype) / jnp.maximum(inside.sum(-1, boxes.dtype, keepdims=True), 1)

    def pool(image: jax.Array, rows: jax.Array, columns: jax.Array) -> jax.Array:
        maps = precise(x[image.astype(np.int32)]).reshape(channels, side, side, *x.shape[2:])
        return jnp.einsum("cijw,jw->cij", jnp.einsum("cijhw,ih->cijw", maps, rows), columns)

    rows, columns = shares(corners[:, 1], corners[:, 3], x.shape[2]), shares(corners[:, 0], corners[:, 2], x.shape[3])
    return jax.lax.map(lambda box: jax.checkpoint(pool)(*box), (boxes[:, 0], rows, columns)).astype(x.dtype)
