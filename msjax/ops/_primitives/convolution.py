"""Convolution primitives. With "NHWC", the weight has its channels last too."""

from collections.abc import Sequence
from typing import Any

from msjax._core.arguments import check_choice, check_int, check_ints, refuse_unless, reject
from msjax._core.dispatch import call
from msjax._core.tensor import Tensor
from msjax._kernels import convolution as kernels, sampling
from msjax.ops._functions.shape import swapaxes
from msjax.ops._primitives.primitive import Primitive
from msjax.ops._windows import Sizes, check_output_padding, check_sizes, conv_settings, is_channels_last


class BiasAdd(Primitive):
    """Add one number to each channel.

    A call takes (N, C, ...) and a bias of shape (C,).

    Args:
        data_format: With "NHWC", the channels are the last axis.

    Examples:
        >>> print(ops.BiasAdd()(ops.zeros((1, 2)), Tensor([1.0, 2.0])))
        [[1. 2.]]
    """

    def __init__(self, data_format: str = "NCHW") -> None:
        self.data_format = check_choice("BiasAdd", "data_format", data_format, ("NCHW", "NHWC", "NCDHW"))

    def __call__(self, input_x: Tensor, bias: Tensor) -> Tensor:
        return call(kernels.bias_add, input_x, bias, channels_last=self.data_format == "NHWC")


class _Convolution(Primitive):
    def __init__(
        self,
        rank: int,
        out_channel: int,
        kernel_size: Sizes,
        mode: int,
        pad_mode: str,
        pad: Sizes,
        stride: Sizes,
        dilation: Sizes,
        group: int,
        data_format: str,
    ) -> None:
        self._settings = conv_settings(self.name, rank, stride, pad_mode, pad, dilation, group)
        self._settings["channels_last"] = is_channels_last(self.name, data_format, rank)
        self.out_channel = check_int(self.name, "out_channel", out_channel, 1)
        self.kernel_size = check_sizes(self.name, "kernel_size", kernel_size, rank)
        self.mode = check_choice(self.name, "mode", mode, (1,))
        self.pad_mode, self.group, self.data_format = pad_mode.lower(), group, data_format
        self.pad = self.padding = sum(self._settings["padding"], ()) if self.pad_mode == "pad" else (0, 0) * rank
        self.stride, self.dilation = ((1, 1, *self._settings[name]) for name in ("stride", "dilation"))

    def _run(self, kernel: Any, x: Tensor, weight: Tensor, bias: Tensor | None, **more: Any) -> Tensor:
        if isinstance(weight, Tensor):
            window = weight.shape[1:-1] if self._settings["channels_last"] else weight.shape[2:]
            if window != self.kernel_size:
                reject(RuntimeError, self.name, "weight", f"a filter of size {self.kernel_size}", weight)
        return call(kernel, x, weight, bias, **self._settings | more)

    def _convolve(self, x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        if isinstance(weight, Tensor) and weight.shape[:1] != (self.out_channel,):
            reject(RuntimeError, self.name, "weight", f"{self.out_channel} filters, as 'out_channel' says", weight)
        return self._run(kernels.conv, x, weight, bias)


class Conv2D(_Convolution):
    """`ops.conv2d` as a primitive.

    A call takes an input (N, C, H, W) and a weight (out_channel, C / group, *kernel_size).

    Args:
        pad_mode: "valid" does not pad, "same" pads so that a size becomes ceil(size / stride), and "pad" uses `pad`.
        pad: One number, or (top, bottom, left, right).
        group: Into how many groups the channels are divided, each with a convolution of its own.

    Examples:
        >>> ops.Conv2D(out_channel=16, kernel_size=3)(ops.ones((1, 3, 8, 8)), ops.ones((16, 3, 3, 3))).shape
        (1, 16, 6, 6)
    """

    def __init__(
        self,
        out_channel: int,
        kernel_size: Sizes,
        mode: int = 1,
        pad_mode: str = "valid",
        pad: Sizes = 0,
        stride: Sizes = 1,
        dilation: Sizes = 1,
        group: int = 1,
        data_format: str = "NCHW",
    ) -> None:
        super().__init__(2, out_channel, kernel_size, mode, pad_mode, pad, stride, dilation, group, data_format)

    def __call__(self, x: Tensor, weight: Tensor) -> Tensor:
        return self._convolve(x, weight, None)


class Conv3D(_Convolution):
    """`ops.conv3d` as a primitive."""

    def __init__(
        self,
        out_channel: int,
        kernel_size: Sizes,
        mode: int = 1,
        pad_mode: str = "valid",
        pad: Sizes = 0,
        stride: Sizes = 1,
        dilation: Sizes = 1,
        group: int = 1,
        data_format: str = "NCDHW",
    ) -> None:
        super().__init__(3, out_channel, kernel_size, mode, pad_mode, pad, stride, dilation, group, data_format)

    def __call__(self, x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
        return self._convolve(x, weight, bias)


class DepthwiseConv2dNative(_Convolution):
    """Convolve each channel on its own, with a (1, C, height, width) weight."""

    def __init__(
        self,
        channel_multiplier: int,
        kernel_size: Sizes,
        mode: int = 3,
        pad_mode: str = "valid",
        pad: Sizes = 0,
        stride: Sizes = 1,
        dilation: Sizes = 1,
        group: int = 1,
    ) -> None:
        super().__init__(2, 1, kernel_size, 1, pad_mode, pad, stride, dilation, group, "NCHW")
        self.mode = check_choice(self.name, "mode", mode, (3,))
        self.channel_multiplier = check_choice(self.name, "channel_multiplier", channel_multiplier, (1,))

    def __call__(self, x: Tensor, weight: Tensor) -> Tensor:
        return self._run(kernels.conv, x, swapaxes(weight, 0, 1), None, groups=weight.shape[1])


class Conv2DBackpropInput(_Convolution):
    """The gradient of `Conv2D` for an input of shape `input_size`. `pad_list` fixes the padding of "same"."""

    def __init__(
        self,
        out_channel: int,
        kernel_size: Sizes,
        pad_mode: str = "valid",
        pad: Sizes = 0,
        pad_list: Sequence[int] | None = None,
        mode: int = 1,
        stride: Sizes = 1,
        dilation: Sizes = 1,
        group: int = 1,
        data_format: str = "NCHW",
    ) -> None:
        super().__init__(2, out_channel, kernel_size, mode, pad_mode, pad, stride, dilation, group, data_format)
        self.pad_list = pad_list
        if pad_list and self.pad_mode == "same" and -1 not in pad_list:
            top, bottom, left, right = check_ints(self.name, "pad_list", pad_list, 4, minimum=0)
            self._settings["padding"] = ((top, bottom), (left, right))

    def __call__(self, dout: Tensor, weight: Tensor, input_size: Sequence[int] | Tensor) -> Tensor:
        shape = check_ints(self.name, "input_size", input_size, 4, minimum=0)
        size = shape[1:3] if self._settings["channels_last"] else shape[2:]
        result = self._run(kernels.conv_transpose, dout, weight, None, size=size)
        if result.shape != shape:
            reject(ValueError, self.name, "input_size", f"{result.shape} for this input and weight", input_size)
        return result


class Conv2DTranspose(Conv2DBackpropInput):
    """The transpose of `Conv2D`, which is its gradient."""


class Conv3DTranspose(_Convolution):
    """`ops.conv3d_transpose` as a primitive."""

    def __init__(
        self,
        in_channel: int,
        out_channel: int,
        kernel_size: Sizes,
        mode: int = 1,
        pad_mode: str = "valid",
        pad: Sizes = 0,
        stride: Sizes = 1,
        dilation: Sizes = 1,
        group: int = 1,
        output_padding: Sizes = 0,
        data_format: str = "NCDHW",
    ) -> None:
        super().__init__(3, out_channel, kernel_size, mode, pad_mode, pad, stride, dilation, group, data_format)
        self.in_channel = check_int(self.name, "in_channel", in_channel, 1)
        self.output_padding = check_output_padding(self.name, output_padding, self._settings)

    def __call__(self, dout: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
        return self._run(kernels.conv_transpose, dout, weight, bias, output_padding=self.output_padding)


class DeformableOffsets(Primitive):
    """The windows that `ops.deformable_conv2d` weighs, side by side in one image."""

    def __init__(
        self,
        strides: Sequence[int],
        pads: Sequence[int],
        ksize: Sequence[int],
        dilations: Sequence[int] = (1, 1, 1, 1),
        data_format: str = "NCHW",
        deformable_groups: int = 1,
        modulated: bool = True,
    ) -> None:
        refuse_unless(self.name, "data_format", data_format, "NCHW")
        refuse_unless(self.name, "modulated", modulated, True)
        self.strides, self.pads, self.dilations = strides, pads, dilations
        self.data_format, self.modulated = data_format, modulated
        self.ksize = check_ints(self.name, "ksize", ksize, 2)
        self.deformable_groups = check_int(self.name, "deformable_groups", deformable_groups, 1)
        self._settings = conv_settings(self.name, 2, strides, "pad", pads, dilations, 1)
        del self._settings["groups"]

    def __call__(self, x: Tensor, offsets: Tensor) -> Tensor:
        settings = {**self._settings, "window": self.ksize, "offset_groups": self.deformable_groups}
        return call(sampling.deformable_offsets, x, offsets, **settings)
