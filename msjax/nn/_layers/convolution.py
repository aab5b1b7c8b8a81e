"""Convolution layers.

By default they pad to keep the size, with the odd cell at the end, and have no bias. `padding` needs
`pad_mode="pad"`, and may give both sides of each axis: top, bottom, left, right. Weights and biases start uniform on
±1/√fan_in.
"""

import math
from typing import Any

import numpy as np

from msjax._core import dtypes
from msjax._core.arguments import check_bool, check_choice, check_int, check_ints, reject
from msjax._core.dispatch import call
from msjax._core.tensor import Tensor
from msjax._kernels import convolution as kernels
from msjax.nn._cell import Cell
from msjax.nn._layers._weights import adds_bias_apart, new_parameter, or_fan_in_uniform
from msjax.nn._layers.activation import Activation, as_activation
from msjax.nn._layers.normalization import BatchNorm2d
from msjax.ops._functions.padding import pad
from msjax.ops._primitives.convolution import BiasAdd, Conv2D
from msjax.ops._windows import Sizes, check_output_padding, check_sizes, conv_settings, is_channels_last


class _Conv(Cell):
    """The attributes and Parameters of a convolution. Users subclass it, so its signature is MindSpore's."""

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: tuple[int, ...],
        stride: Sizes,
        pad_mode: str,
        padding: Sizes,
        dilation: Sizes,
        group: int,
        has_bias: bool,
        weight_init: Any,
        bias_init: Any,
        data_format: str = "NCHW",
        transposed: bool = False,
        dtype: dtypes.Type = dtypes.float32,
    ) -> None:
        super().__init__()
        name, rank = self.cls_name, len(kernel_size)
        self.in_channels = check_int(name, "in_channels", in_channels, 1)
        self.out_channels = check_int(name, "out_channels", out_channels, 1)
        self.group = check_int(name, "group", group, 1)
        if in_channels % group or out_channels % group:
            reject(ValueError, name, "group", f"a divisor of the channels, {in_channels} and {out_channels}", group)
        self._settings = conv_settings(name, rank, stride, pad_mode, padding, dilation, group)
        self._settings["channels_last"] = channels_last = is_channels_last(name, data_format, rank)
        self._kernel = kernels.conv_transpose if transposed else kernels.conv
        self.kernel_size, self.stride, self.dilation = kernel_size, self._settings["stride"], self._settings["dilation"]
        self.pad_mode, self.padding, self.data_format = pad_mode, padding, data_format
        self.has_bias = check_bool(name, "has_bias", has_bias)
        whole, split = (self.in_channels, self.out_channels) if transposed else (self.out_channels, self.in_channels)
        split //= self.group
        shape = (whole, *kernel_size, split) if channels_last else (whole, split, *kernel_size)
        self.weight_init = or_fan_in_uniform(weight_init, math.prod(shape[1:]))
        self.bias_init = or_fan_in_uniform(bias_init, math.prod(shape[1:])) if has_bias else bias_init
        self.weight = new_parameter("weight", self.weight_init, shape, dtype)
        self.bias = new_parameter("bias", self.bias_init, (self.out_channels,), dtype) if has_bias else None

    def construct(self, x: Tensor) -> Tensor:
        bias = self.bias if self.has_bias else None
        if adds_bias_apart(bias):
            y = call(self._kernel, x, self.weight, None, **self._settings)
            return call(kernels.bias_add, y, bias, channels_last=self.data_format.endswith("C"))
        return call(self._kernel, x, self.weight, bias, **self._settings)

    def extend_repr(self) -> str:
        names = ("kernel_size", "stride", "pad_mode", "padding", "dilation", "group", "has_bias")
        settings = ", ".join(f"{name}={getattr(self, name)}" for name in (*names, "weight_init", "bias_init"))
        channels = f"input_channels={self.in_channels}, output_channels={self.out_channels}"
        return f"{channels}, {settings}, format={self.data_format}"


class _Conv1d(_Conv):
    """Its attributes and weight are those of a 2-d convolution of height 1."""

    _transposed = False

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: int,
        stride: int = 1,
        pad_mode: str = "same",
        padding: int = 0,
        dilation: int = 1,
        group: int = 1,
        has_bias: bool = False,
        weight_init: Any = None,
        bias_init: Any = None,
        dtype: dtypes.Type = dtypes.float32,
    ) -> None:
        name = type(self).__name__
        settings = conv_settings(name, 1, stride, pad_mode, padding, dilation, group)
        window = (1, *check_sizes(name, "kernel_size", kernel_size, 1))
        sides = (0, 0, *check_sizes(name, "padding", padding, 2, minimum=0))
        if isinstance(weight_init, Tensor | np.ndarray) and weight_init.ndim == 3:
            weight_init = weight_init[:, :, None]
        strides, dilations = (1, *settings["stride"]), (1, *settings["dilation"])
        geometry = in_channels, out_channels, window, strides, pad_mode, sides, dilations, group
        super().__init__(*geometry, has_bias, weight_init, bias_init, "NCHW", self._transposed, dtype)
        self._settings = settings


class Conv1d(_Conv1d):
    """A convolution over (N, C, L), with a weight of shape (out_channels, in_channels / group, 1, kernel_size).

    By default it pads to keep the length and has no bias. The arguments are those of `Conv2d`, for one axis.

    Examples:
        >>> nn.Conv1d(3, 8, 5, stride=2)(ops.ones((1, 3, 16))).shape
        (1, 8, 8)
    """


class Conv1dTranspose(_Conv1d):
    """The transpose of `Conv1d`, with a weight of shape (in_channels, out_channels / group, 1, kernel_size)."""

    _transposed = True


class Conv2d(_Conv):
    """A convolution over (N, C, H, W), with a weight of shape (out_channels, in_channels / group, *kernel_size).

    By default it pads to keep the size and has no bias. With "NHWC", the weight has its channels last too.

    `padding` counts only with the mode "pad".

    Args:
        kernel_size: The window, as one number or as (height, width). `stride` and `dilation` take the same forms.
        pad_mode: "same" pads so that a size becomes ceil(size / stride), "valid" does not pad, and "pad" uses
            `padding`.
        padding: One number, or (top, bottom, left, right).
        group: Into how many groups the channels are divided, each with a convolution of its own.
        weight_init: The weight's first values: an `Initializer`, its name such as "he_normal", a number or a Tensor.
        bias_init: The same for the bias.

    Examples:
        >>> images = ops.ones((1, 3, 32, 32))
        >>> nn.Conv2d(3, 8, 3, stride=2)(images).shape
        (1, 8, 16, 16)
        >>> nn.Conv2d(3, 8, 3, pad_mode="valid")(images).shape
        (1, 8, 30, 30)
    """

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Sizes,
        stride: Sizes = 1,
        pad_mode: str = "same",
        padding: Sizes = 0,
        dilation: Sizes = 1,
        group: int = 1,
        has_bias: bool = False,
        weight_init: Any = None,
        bias_init: Any = None,
        data_format: str = "NCHW",
        dtype: dtypes.Type = dtypes.float32,
    ) -> None:
        window = check_ints(type(self).__name__, "kernel_size", kernel_size, 2, minimum=1)
        geometry = in_channels, out_channels, window, stride, pad_mode, padding, dilation, group
        super().__init__(*geometry, has_bias, weight_init, bias_init, data_format, False, dtype)
        # Subclasses that transform the weight first, as in weight standardisation, call these.
        self.conv2d = Conv2D(out_channels, window, 1, pad_mode, padding, stride, dilation, group, data_format)
        self.bias_add = BiasAdd(data_format)


class Conv3d(_Conv):
    """A convolution over (N, C, D, H, W), with a weight of shape (out_channels, in_channels / group, *kernel_size).

    By default it pads to keep the size and has no bias. The arguments are those of `Conv2d`, except that `padding` is
    one number or six: front, back, top, bottom, left and right.

    Examples:
        >>> nn.Conv3d(1, 4, 3)(ops.ones((1, 1, 4, 8, 8))).shape
        (1, 4, 4, 8, 8)
    """

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Sizes,
        stride: Sizes = 1,
        pad_mode: str = "same",
        padding: Sizes = 0,
        dilation: Sizes = 1,
        group: int = 1,
        has_bias: bool = False,
        weight_init: Any = None,
        bias_init: Any = None,
        data_format: str = "NCDHW",
        dtype: dtypes.Type = dtypes.float32,
    ) -> None:
        window = check_ints(type(self).__name__, "kernel_size", kernel_size, 3, minimum=1)
        geometry = in_channels, out_channels, window, stride, pad_mode, padding, dilation, group
        super().__init__(*geometry, has_bias, weight_init, bias_init, data_format, False, dtype)


class Conv2dTranspose(_Conv):
    """The transpose of `Conv2d`, with a weight of shape (in_channels, out_channels / group, *kernel_size).

    "same" multiplies the size by the stride. `output_padding` appends zeros, after the bias is added.

    The other arguments are those of `Conv2d`. With "pad", a size becomes (size - 1) · stride + dilation · (kernel_size
    - 1) + 1, less the padding of both sides.

    Examples:
        >>> nn.Conv2dTranspose(8, 3, 4, stride=2)(ops.ones((1, 8, 16, 16))).shape
        (1, 3, 32, 32)
    """

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Sizes,
        stride: Sizes = 1,
        pad_mode: str = "same",
        padding: Sizes = 0,
        output_padding: Sizes = 0,
        dilation: Sizes = 1,
        group: int = 1,
        has_bias: bool = False,
        weight_init: Any = None,
        bias_init: Any = None,
        dtype: dtypes.Type = dtypes.float32,
    ) -> None:
        window = check_ints(type(self).__name__, "kernel_size", kernel_size, 2, minimum=1)
        geometry = in_channels, out_channels, window, stride, pad_mode, padding, dilation, group
        super().__init__(*geometry, has_bias, weight_init, bias_init, "NCHW", True, dtype)
        self.output_padding = output_padding
        self._zeros = check_output_padding(self.cls_name, output_padding, self._settings)

    def construct(self, x: Tensor) -> Tensor:
        rows, columns = self._zeros
        y = super().construct(x)
        return pad(y, (0, columns, 0, rows)) if rows or columns else y


class Conv3dTranspose(_Conv):
    """The transpose of `Conv3d`. Unlike in `Conv2dTranspose`, the cells of `output_padding` are computed."""

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Sizes,
        stride: Sizes = 1,
        pad_mode: str = "same",
        padding: Sizes = 0,
        dilation: Sizes = 1,
        group: int = 1,
        output_padding: Sizes = 0,
        has_bias: bool = False,
        weight_init: Any = None,
        bias_init: Any = None,
        data_format: str = "NCDHW",
        dtype: dtypes.Type = dtypes.float32,
    ) -> None:
        window = check_ints(type(self).__name__, "kernel_size", kernel_size, 3, minimum=1)
        check_choice(type(self).__name__, "data_format", data_format, ("NCDHW",))
        geometry = in_channels, out_channels, window, stride, pad_mode, padding, dilation, group
        super().__init__(*geometry, has_bias, weight_init, bias_init, data_format, True, dtype)
        self.output_padding = check_output_padding(self.cls_name, output_padding, self._settings)
        self._settings["output_padding"] = self.output_padding


class Conv2dBnAct(Cell):
    """`Conv2d`, then optionally `BatchNorm2d` and an activation. `alpha` is the slope of "leakyrelu"."""

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Sizes,
        stride: Sizes = 1,
        pad_mode: str = "same",
        padding: Sizes = 0,
        dilation: Sizes = 1,
        group: int = 1,
        has_bias: bool = False,
        weight_init: Any = "normal",
        bias_init: Any = "zeros",
        has_bn: bool = False,
        momentum: float = 0.997,
        eps: float = 1e-5,
        activation: Activation = None,
        alpha: float = 0.2,
        after_fake: bool = True,
    ) -> None:
        super().__init__()
        geometry = in_channels, out_channels, kernel_size, stride, pad_mode, padding, dilation, group
        self.conv = Conv2d(*geometry, has_bias, weight_init, bias_init)
        self.has_bn, self.has_act = check_bool(self.cls_name, "has_bn", has_bn), activation is not None
        self.after_fake = check_bool(self.cls_name, "after_fake", after_fake)
        if has_bn:
            self.batchnorm = BatchNorm2d(out_channels, eps, momentum)
        self.activation = as_activation(self.cls_name, activation, alpha)

    def construct(self, x: Tensor) -> Tensor:
        y = self.batchnorm(self.conv(x)) if self.has_bn else self.conv(x)
        return y if self.activation is None else self.activation(y)
