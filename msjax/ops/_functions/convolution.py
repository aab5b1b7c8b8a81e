"""Convolutions."""

from collections.abc import Sequence
from typing import Any

from msjax._core.arguments import check_int, check_ints, check_type, refuse_unless, reject
from msjax._core.dispatch import call
from msjax._core.tensor import Tensor
from msjax._kernels import convolution as kernels, sampling
from msjax.ops._functions.shape import expand_dims, squeeze
from msjax.ops._windows import Sizes, check_output_padding, conv_settings


def call_batched(kernel: Any, input: Tensor, weight: Tensor, bias: Tensor | None, **settings: Any) -> Tensor:
    """Run a convolution kernel on a batch, or on a single example."""
    if isinstance(input, Tensor) and input.ndim == len(settings["stride"]) + 1:
        return squeeze(call(kernel, expand_dims(input, 0), weight, bias, **settings), 0)
    return call(kernel, input, weight, bias, **settings)


def bias_add(input_x: Tensor, bias: Tensor) -> Tensor:
    """Add one number to each channel of an (N, C, ...) input."""
    return call(kernels.bias_add, input_x, bias)


def conv1d(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Sizes = 1,
    pad_mode: str = "valid",
    padding: Sizes = 0,
    dilation: Sizes = 1,
    groups: int = 1,
) -> Tensor:
    """Cross-correlate an (N, C, L) input with an (out, C / groups, length) weight."""
    return call(
        kernels.conv, input, weight, bias, **conv_settings("conv1d", 1, stride, pad_mode, padding, dilation, groups)
    )


def conv2d(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Sizes = 1,
    pad_mode: str = "valid",
    padding: Sizes = 0,
    dilation: Sizes = 1,
    groups: int = 1,
) -> Tensor:
    """Cross-correlate an (N, C, H, W) input with an (out, C / groups, height, width) weight.

    `padding` counts only with the `pad_mode` "pad".

    Args:
        bias: One number for each output channel.
        stride: The distance between windows, as one number or as (height, width).
        pad_mode: "valid" does not pad, "same" pads so that a size becomes ceil(size / stride), and "pad" uses
            `padding`.
        dilation: The distance between the cells of a window.
        groups: Into how many groups the channels are divided, each with a convolution of its own.

    Examples:
        >>> ops.conv2d(ops.ones((1, 3, 8, 8)), ops.ones((16, 3, 3, 3)), stride=2, pad_mode="same").shape
        (1, 16, 4, 4)
    """
    return call(
        kernels.conv, input, weight, bias, **conv_settings("conv2d", 2, stride, pad_mode, padding, dilation, groups)
    )


def conv3d(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Sizes = 1,
    pad_mode: str = "valid",
    padding: Sizes = 0,
    dilation: Sizes = 1,
    groups: int = 1,
) -> Tensor:
    """Cross-correlate an (N, C, D, H, W) input with an (out, C / groups, depth, height, width) weight."""
    return call(
        kernels.conv, input, weight, bias, **conv_settings("conv3d", 3, stride, pad_mode, padding, dilation, groups)
    )


def conv_transpose2d(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Sizes = 1,
    padding: Sizes = 0,
    output_padding: Sizes = 0,
    groups: int = 1,
    dilation: Sizes = 1,
) -> Tensor:
    """The transpose of a convolution, with a (C, out / groups, height, width) weight. The batch axis is optional."""
    settings = conv_settings("conv_transpose2d", 2, stride, "pad", padding, dilation, groups)
    extra = check_output_padding("conv_transpose2d", output_padding, settings)
    return call_batched(kernels.conv_transpose, input, weight, bias, **settings, output_padding=extra)


def conv3d_transpose(
    inputs: Tensor,
    weight: Tensor,
    pad_mode: str = "valid",
    padding: Sizes = 0,
    stride: Sizes = 1,
    dilation: Sizes = 1,
    group: int = 1,
    output_padding: Sizes = 0,
) -> Tensor:
    """The transpose of `conv3d`, with a (C, out / group, depth, height, width) weight."""
    settings = conv_settings("conv3d_transpose", 3, stride, pad_mode, padding, dilation, group)
    extra = check_output_padding("conv3d_transpose", output_padding, settings)
    return call(kernels.conv_transpose, inputs, weight, None, **settings, output_padding=extra)


def deformable_conv2d(
    x: Tensor,
    weight: Tensor,
    offsets: Tensor,
    kernel_size: Sequence[int],
    strides: Sequence[int],
    padding: Sequence[int],
    bias: Tensor | None = None,
    dilations: Sequence[int] = (1, 1, 1, 1),
    groups: int = 1,
    deformable_groups: int = 1,
    modulated: bool = True,
) -> Tensor:
    """A convolution whose taps are moved and scaled. The channels of `offsets` are all x, all y, then all masks."""
    name = "deformable_conv2d"
    refuse_unless(name, "modulated", modulated, True)
    if check_ints(name, "kernel_size", kernel_size, 2) != check_type(name, "weight", weight, Tensor).shape[2:]:
        reject(ValueError, name, "kernel_size", f"that of the weight, {weight.shape[2:]}", kernel_size)
    settings = conv_settings(name, 2, strides, "pad", padding, dilations, groups)
    offset_groups = check_int(name, "deformable_groups", deformable_groups, 1)
    return call(sampling.deformable_conv, x, weight, offsets, bias, **settings, offset_groups=offset_groups)
