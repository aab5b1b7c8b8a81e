"""Rearranging images: into sliding patches and back, and between space and channels."""

from typing import Any

from msjax._core.arguments import check_int
from msjax._core.dispatch import call
from msjax._core.tensor import Tensor
from msjax._kernels import patches as kernels
from msjax.ops._windows import Sizes, check_padding, check_sizes


def patch_settings(owner: str, kernel_size: Sizes, dilation: Sizes, padding: Sizes, stride: Sizes) -> dict[str, Any]:
    """The settings of the `fold` and `unfold` kernels."""
    return {
        "window": check_sizes(owner, "kernel_size", kernel_size, 2),
        "dilation": check_sizes(owner, "dilation", dilation, 2),
        "padding": check_padding(owner, "pad", padding, 2),
        "stride": check_sizes(owner, "stride", stride, 2),
    }


def unfold(input: Tensor, kernel_size: Sizes, dilation: Sizes = 1, padding: Sizes = 0, stride: Sizes = 1) -> Tensor:
    """The sliding patches of (N, C, H, W), as (N, C * cells of a patch, patches)."""
    return call(kernels.unfold, input, **patch_settings("unfold", kernel_size, dilation, padding, stride), merge=True)


def fold(
    input: Tensor,
    output_size: Sizes | Tensor,
    kernel_size: Sizes,
    dilation: Sizes = 1,
    padding: Sizes = 0,
    stride: Sizes = 1,
) -> Tensor:
    """Add up the patches that `unfold` gives into images of `output_size`."""
    size = check_sizes("fold", "output_size", output_size, 2)
    return call(
        kernels.fold, input, size=size, **patch_settings("fold", kernel_size, dilation, padding, stride), merge=True
    )


def col2im(
    input_x: Tensor,
    output_size: Sizes | Tensor,
    kernel_size: Sizes,
    dilation: Sizes,
    padding_value: Sizes,
    stride: Sizes,
) -> Tensor:
    """`fold` for patches of shape (N, C, cells of a patch, patches). `padding_value` is the padding's size."""
    settings = patch_settings("col2im", kernel_size, dilation, padding_value, stride)
    return call(
        kernels.fold, input_x, size=check_sizes("col2im", "output_size", output_size, 2), **settings, merge=False
    )


def pixel_shuffle(input: Tensor, upscale_factor: int) -> Tensor:
    """Rearrange (..., C·r², H, W) into (..., C, H·r, W·r)."""
    block = check_int("pixel_shuffle", "upscale_factor", upscale_factor, 1)
    return call(kernels.depth_to_space, input, block=block, channels_major=True)


def pixel_unshuffle(input: Tensor, downscale_factor: int) -> Tensor:
    """The inverse of `pixel_shuffle`."""
    block = check_int("pixel_unshuffle", "downscale_factor", downscale_factor, 1)
    return call(kernels.space_to_depth, input, block=block, channels_major=True)


def channel_shuffle(x: Tensor, groups: int) -> Tensor:
    """Interleave the channels of `groups` equal groups."""
    return call(kernels.channel_shuffle, x, groups=check_int("channel_shuffle", "groups", groups, 1))
