"""Convolution, pooling, padding and resizing with PyTorch's arguments. The batch axis is optional."""

from collections.abc import Sequence
from typing import Any

from msjax._core.arguments import reject
from msjax._core.dispatch import Operand
from msjax._core.tensor import Tensor
from msjax._kernels import convolution as kernels
from msjax.ops import _pooling
from msjax.ops._functions import padding as padding_functions
from msjax.ops._functions.convolution import call_batched
from msjax.ops._functions.resizing import Scales, resize_by_mode
from msjax.ops._windows import Sizes, conv_settings


def settings_of(
    owner: str, rank: int, stride: Sizes, padding: Sizes | str, dilation: Sizes, groups: int
) -> dict[str, Any]:
    """The settings of the convolution kernel, for a `padding` that is sizes, "valid" or "same"."""
    if not isinstance(padding, str):
        return conv_settings(owner, rank, stride, "pad", padding, dilation, groups)
    if padding not in ("valid", "same"):
        reject(ValueError, owner, "padding", "'valid', 'same' or sizes", padding)
    settings = conv_settings(owner, rank, stride, padding, 0, dilation, groups)
    if padding == "same" and max(settings["stride"]) > 1:
        reject(ValueError, owner, "stride", "1 if 'padding' is 'same'", stride)
    return settings


def conv1d(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Sizes = 1,
    padding: Sizes | str = 0,
    dilation: Sizes = 1,
    groups: int = 1,
) -> Tensor:
    """Cross-correlate (N, C, L) with an (out, C / groups, *window) weight."""
    return call_batched(
        kernels.conv, input, weight, bias, **settings_of("conv1d", 1, stride, padding, dilation, groups)
    )


def conv2d(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Sizes = 1,
    padding: Sizes | str = 0,
    dilation: Sizes = 1,
    groups: int = 1,
) -> Tensor:
    """Cross-correlate (N, C, H, W) with an (out, C / groups, *window) weight."""
    return call_batched(
        kernels.conv, input, weight, bias, **settings_of("conv2d", 2, stride, padding, dilation, groups)
    )


def conv3d(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Sizes = 1,
    padding: Sizes | str = 0,
    dilation: Sizes = 1,
    groups: int = 1,
) -> Tensor:
    """Cross-correlate (N, C, D, H, W) with an (out, C / groups, *window) weight."""
    return call_batched(
        kernels.conv, input, weight, bias, **settings_of("conv3d", 3, stride, padding, dilation, groups)
    )


def avg_pool1d(
    input: Tensor,
    kernel_size: Sizes,
    stride: Sizes | None = None,
    padding: Sizes = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
) -> Tensor:
    """The mean of each window of (N, C, L). The stride defaults to the window's size."""
    return _pooling.avg_pool("avg_pool1d", 1, input, kernel_size, stride, padding, ceil_mode, count_include_pad, None)


def avg_pool2d(
    input: Tensor,
    kernel_size: Sizes,
    stride: Sizes | None = None,
    padding: Sizes = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    divisor_override: int | None = None,
) -> Tensor:
    """The mean of each window of (N, C, H, W). The stride defaults to the window's size."""
    return _pooling.avg_pool(
        "avg_pool2d", 2, input, kernel_size, stride, padding, ceil_mode, count_include_pad, divisor_override
    )


def avg_pool3d(
    input: Tensor,
    kernel_size: Sizes,
    stride: Sizes | None = None,
    padding: Sizes = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    divisor_override: int | None = None,
) -> Tensor:
    """The mean of each window of (N, C, D, H, W). The stride defaults to the window's size."""
    return _pooling.avg_pool(
        "avg_pool3d", 3, input, kernel_size, stride, padding, ceil_mode, count_include_pad, divisor_override
    )


def max_pool2d(
    input: Tensor,
    kernel_size: Sizes,
    stride: Sizes | None = None,
    padding: Sizes = 0,
    dilation: Sizes = 1,
    ceil_mode: bool = False,
    return_indices: bool = False,
) -> Any:
    """`ops.max_pool2d`, with the last two arguments swapped."""
    return _pooling.max_pool("max_pool2d", 2, input, kernel_size, stride, padding, dilation, ceil_mode, return_indices)


def max_unpool2d(
    input: Tensor,
    indices: Tensor,
    kernel_size: Sizes,
    stride: Sizes | None = None,
    padding: Sizes = 0,
    output_size: Sequence[int] | None = None,
) -> Tensor:
    """Put the maxima of (N, C, H, W) back at their `indices`, among zeros."""
    return _pooling.max_unpool("max_unpool2d", 2, input, indices, kernel_size, stride, padding, output_size)


def adaptive_max_pool1d(input: Tensor, output_size: Sizes, return_indices: bool = False) -> Any:
    """Reduce (N, C, L) to `output_size` by maxima."""
    return _pooling.adaptive_max_pool("adaptive_max_pool1d", 1, input, output_size, return_indices)


def pad(input: Tensor, pad: Sequence[int] | Tensor, mode: str = "constant", value: Operand | None = None) -> Tensor:
    """`ops.pad`, which here lets any mode have a `value` of 0."""
    return padding_functions.pad(input, pad, mode, None if isinstance(value, int | float) and value == 0 else value)


def interpolate(
    input: Tensor,
    size: Sizes | None = None,
    scale_factor: Scales | None = None,
    mode: str = "nearest",
    align_corners: bool | None = None,
    recompute_scale_factor: bool | None = None,
) -> Tensor:
    """`ops.interpolate`, with PyTorch's "bicubic"."""
    return resize_by_mode("interpolate", input, size, scale_factor, mode, align_corners, recompute_scale_factor)


def upsample(
    input: Tensor,
    size: Sizes | None = None,
    scale_factor: Scales | None = None,
    mode: str = "nearest",
    align_corners: bool | None = None,
) -> Tensor:
    """The older name of `interpolate`."""
    return interpolate(input, size, scale_factor, mode, align_corners)
