"""Convolution layers."""

import math
from collections.abc import Sequence
from typing import Any

from msjax._core import dtypes
from msjax._core.arguments import check_bool, check_int, check_ints, refuse_unless, reject
from msjax._core.dispatch import call
from msjax._core.tensor import Tensor
from msjax._kernels import convolution as kernels
from msjax.nn._cell import Cell
from msjax.nn._layers._weights import new_parameter, or_fan_in_uniform
from msjax.ops._windows import check_padding

Sizes = int | Sequence[int]


class Conv2d(Cell):
    """A convolution over (N, C, H, W), with a weight of shape (out_channels, in_channels / group, *kernel_size).

    By default it pads to keep the size, with the odd cell at the bottom and right, and has no bias. `padding` needs
    `pad_mode="pad"`, and as four ints is top, bottom, left, right. Weight and bias start uniform on ±1/√fan_in.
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
        super().__init__()
        name = self.cls_name
        refuse_unless(name, "data_format", data_format, "NCHW")
        self.in_channels = check_int(name, "in_channels", in_channels, 1)
        self.out_channels = check_int(name, "out_channels", out_channels, 1)
        self.kernel_size = check_ints(name, "kernel_size", kernel_size, 2, minimum=1)
        self.stride = check_ints(name, "stride", stride, 2, minimum=1)
        self.dilation = check_ints(name, "dilation", dilation, 2, minimum=1)
        self.group = check_int(name, "group", group, 1)
        if in_channels % group or out_channels % group:
            reject(ValueError, name, "group", f"a divisor of the channels, {in_channels} and {out_channels}", group)
        self._padding = check_padding(name, pad_mode, padding, 2)
        self.pad_mode, self.padding, self.data_format = pad_mode, padding, data_format
        self.has_bias = check_bool(name, "has_bias", has_bias)
        shape = (self.out_channels, self.in_channels // self.group, *self.kernel_size)
        self.weight_init = or_fan_in_uniform(weight_init, math.prod(shape[1:]))
        self.bias_init = or_fan_in_uniform(bias_init, math.prod(shape[1:])) if has_bias else bias_init
        self.weight = new_parameter("weight", self.weight_init, shape, dtype)
        self.bias = new_parameter("bias", self.bias_init, shape[:1], dtype) if has_bias else None

    def construct(self, x: Tensor) -> Tensor:
        settings = {"stride": self.stride, "padding": self._padding, "dilation": self.dilation, "groups": self.group}
        return call(kernels.conv, x, self.weight, self.bias, **settings)

    def extend_repr(self) -> str:
        names = ("kernel_size", "stride", "pad_mode", "padding", "dilation", "group", "has_bias")
        settings = ", ".join(f"{name}={getattr(self, name)}" for name in (*names, "weight_init", "bias_init"))
        channels = f"input_channels={self.in_channels}, output_channels={self.out_channels}"
        return f"{channels}, {settings}, format={self.data_format}"
