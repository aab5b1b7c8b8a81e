"""Rearranging images: into sliding patches and back, and between space and channels."""

import math
from typing import Any

import jax
import jax.numpy as jnp
from jax import lax

from msjax._kernels.padding import pad
from msjax._kernels.spec import Promote, kernel, require_rank
from msjax._kernels.windows import (
    Padding,
    Pairs,
    Sizes,
    explicit_padding,
    extents,
    lowest,
    require_spatial_axes,
    taps,
    window_counts,
)


def patches_of(x: jax.Array, fill: Any, window: Sizes, stride: Sizes, padding: Padding, dilation: Sizes) -> jax.Array:
    """(..., *sizes) as (..., *window, *positions). Going axis by axis needs the sum of slices, not their product."""
    rank, lead = len(window), x.ndim - len(window)
    pairs = explicit_padding(x.shape[lead:], extents(window, dilation), stride, padding)
    x = pad(x, fill, pairs=pairs, mode="constant")
    for axis in range(rank):
        size, step = ((*(1,) * axis, values[axis], *(1,) * (rank - axis - 1)) for values in (window, stride))
        x = jnp.stack(list(taps(x, 0, size, step, ((0, 0),) * rank, dilation)), lead + axis)
    return x


def unfold(x: jax.Array, *, window: Sizes, stride: Sizes, padding: Pairs, dilation: Sizes, merge: bool) -> jax.Array:
    """(N, C, H, W) as (N, C, window, positions), or with the channels and the window merged."""
    require_spatial_axes(x, 2)
    patches = lax.collapse(patches_of(x, 0, window, stride, padding, dilation), x.ndim, x.ndim + 2)
    return lax.collapse(patches, x.ndim - 2 - merge, x.ndim)


def fold(
    x: jax.Array, *, size: Sizes, window: Sizes, stride: Sizes, padding: Pairs, dilation: Sizes, merge: bool
) -> jax.Array:
    """The transpose of `unfold`: where patches overlap, they add up."""
    extent, area = extents(window, dilation), math.prod(window)
    positions = math.prod(window_counts(size, extent, stride, explicit_padding(size, extent, stride, padding)))
    fits = x.ndim in (2, 3) and x.shape[-2] % area == 0 if merge else x.ndim == 4 and x.shape[-2] == area
    if not fits or x.shape[-1] != positions:
        raise ValueError(f"an output of size {size} is made of {positions} patches of {area} cells for each channel")
    lead = (*x.shape[:-2], x.shape[-2] // area) if merge else x.shape[:-2]

    def forward(image: jax.Array) -> jax.Array:
        return unfold(image, window=window, stride=stride, padding=padding, dilation=dilation, merge=merge)

    return jax.linear_transpose(forward, jax.ShapeDtypeStruct((*lead, *size), x.dtype))(x)[0]


def extract_patches(x: jax.Array, *, window: Sizes, stride: Sizes, padding: Padding, dilation: Sizes) -> jax.Array:
    """(N, C, *sizes) as (N, window * C, *positions)."""
    rank = len(window)
    require_rank(x, rank + 2)
    return lax.collapse(jnp.moveaxis(patches_of(x, 0, window, stride, padding, dilation), 1, rank + 1), 1, rank + 2)


@kernel(Promote.SAME)
def grey_dilation(x: jax.Array, weight: jax.Array, *, stride: Sizes, padding: Padding, dilation: Sizes) -> jax.Array:
    require_rank(x, 4)
    if weight.ndim != 3 or weight.shape[0] != x.shape[1]:
        raise ValueError(f"the filter must have shape ({x.shape[1]}, height, width), but has shape {weight.shape}")
    floor = lowest(x.dtype)
    patches = patches_of(x, floor, weight.shape[1:], stride, padding, dilation)
    return jnp.where(patches == floor, floor, patches + weight[None, ..., None, None]).max((2, 3))


def depth_to_space(x: jax.Array, *, block: int, channels_major: bool) -> jax.Array:
    """With `channels_major`, the cells of an output block come from neighbouring channels."""
    if x.ndim < 3 or x.shape[-3] % block**2:
        raise ValueError(f"the input must have shape (..., C, H, W), with C a multiple of {block**2}")
    *lead, depth, height, width = x.shape
    channels = depth // block**2
    split, order = ((channels, block, block), "cij") if channels_major else ((block, block, channels), "ijc")
    blocks = jnp.einsum(f"...{order}hw->...chiwj", x.reshape(*lead, *split, height, width))
    return blocks.reshape(*lead, channels, height * block, width * block)


def space_to_depth(x: jax.Array, *, block: int, channels_major: bool) -> jax.Array:
    if x.ndim < 3 or x.shape[-2] % block or x.shape[-1] % block:
        raise ValueError(f"the input must have shape (..., C, H, W), with H and W multiples of {block}")
    *lead, channels, height, width = x.shape
    blocks = x.reshape(*lead, channels, height // block, block, width // block, block)
    stacked = jnp.einsum(f"...chiwj->...{'cij' if channels_major else 'ijc'}hw", blocks)
    return lax.collapse(stacked, len(lead), len(lead) + 3)


def channel_shuffle(x: jax.Array, *, groups: int) -> jax.Array:
    if x.ndim < 3 or x.shape[1] % groups:
        raise ValueError(f"the input must have shape (N, C, *), with C a multiple of {groups}")
    return x.reshape(x.shape[0], groups, x.shape[1] // groups, *x.shape[2:]).swapaxes(1, 2).reshape(x.shape)
