"""Convolution layers with PyTorch's arguments: no padding and a bias by default, both uniform on ±1/√fan_in."""

import math
from collections.abc import Sequence
from typing import Any

from msjax._core import dtypes
from msjax._core.arguments import check_bool, check_choice, check_int, check_ints, reject
from msjax._core.tensor import Tensor
from msjax._kernels import convolution as kernels
from msjax._kernels.windows import extents
from msjax.mint._functions import spatial
from msjax.mint._functions.spatial import settings_of
from msjax.nn._cell import Cell
from msjax.nn._layers._weights import new_parameter, or_fan_in_uniform
from msjax.ops._functions.convolution import call_batched
from msjax.ops._functions.padding import pad
from msjax.ops._windows import Sizes, check_output_padding, check_sizes


class _Conv(Cell):
    _rank: int
    transposed = False

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Sizes,
        stride: Sizes = 1,
        padding: Sizes | str = 0,
        dilation: Sizes = 1,
        groups: int = 1,
        bias: bool = True,
        padding_mode: str = "zeros",
        dtype: dtypes.Type | None = None,
    ) -> None:
        super().__init__()
        name = self.cls_name
        settings = settings_of(name, self._rank, stride, padding, dilation, groups)
        self.in_channels = check_int(name, "in_channels", in_channels, 1)
        self.out_channels = check_int(name, "out_channels", out_channels, 1)
        if in_channels % groups or out_channels % groups:
            reject(ValueError, name, "groups", f"a divisor of the channels, {in_channels} and {out_channels}", groups)
        self.kernel_size = check_sizes(name, "kernel_size", kernel_size, self._rank)
        self.stride, self.dilation, self.groups = settings["stride"], settings["dilation"], groups
        self.padding = padding if isinstance(padding, str) else check_sizes(name, "padding", padding, self._rank, 0)
        self.output_padding = (0,) * self._rank
        self.padding_mode = check_choice(
            name, "padding_mode", padding_mode, ("zeros", "reflect", "replicate", "circular")
        )
        whole, split = (
            (self.in_channels, self.out_channels) if self.transposed else (self.out_channels, self.in_channels)
        )
        shape, dtype = (whole, split // groups, *self.kernel_size), dtype or dtypes.float32
        init = or_fan_in_uniform(None, math.prod(shape[1:]))
        self.weight = new_parameter("weight", init, shape, dtype)
        self.bias = new_parameter("bias", init, (self.out_channels,), dtype) if check_bool(name, "bias", bias) else None
        # Subclasses in the wild write their own `construct` with these.
        self._reversed_padding = self._sides()
        if not self.transposed:
            setattr(self, f"conv{self._rank}d", getattr(spatial, f"conv{self._rank}d"))

    def _settings(self) -> dict[str, Any]:
        """The kernel's settings. As in MindSpore they follow the attributes, by which code dilates a built network."""
        return settings_of(self.cls_name, self._rank, self.stride, self.padding, self.dilation, self.groups)

    def _sides(self) -> tuple[int, ...]:
        """The padding as `pad` takes it."""
        settings = self._settings()
        if self.padding == "same":
            pairs = [((extent - 1) // 2, extent // 2) for extent in extents(self.kernel_size, settings["dilation"])]
        else:
            pairs = [(0, 0)] * self._rank if self.padding == "valid" else settings["padding"]
        return tuple(side for pair in reversed(pairs) for side in pair)

    def construct(self, input: Tensor) -> Tensor:
        settings = self._settings()
        if self.padding_mode == "zeros" or self.padding == "valid":
            return call_batched(kernels.conv, input, self.weight, self.bias, **settings)
        padded = pad(input, self._sides(), self.padding_mode)
        return call_batched(kernels.conv, padded, self.weight, self.bias, **settings | {"padding": "VALID"})

    def extend_repr(self) -> str:
        names = ("kernel_size", "stride", "padding", "dilation", "groups")
        settings = ", ".join(f"{name}={getattr(self, name)}" for name in names)
        channels = f"input_channels={self.in_channels}, output_channels={self.out_channels}"
        return f"{channels}, {settings}, bias={self.bias is not None}"


class Conv1d(_Conv):
    """A convolution over (N, C, L), with a weight of shape (out_channels, in_channels / groups, kernel_size)."""

    _rank = 1


class Conv2d(_Conv):
    """A convolution over (N, C, H, W), with a weight of shape (out_channels, in_channels / groups, *kernel_size)."""

    _rank = 2


class Conv3d(_Conv):
    """A convolution over (N, C, D, H, W), with a weight of shape (out_channels, in_channels / groups, *kernel_size)."""

    _rank = 3


class ConvTranspose2d(_Conv):
    """The transpose of `Conv2d`. An `output_size` at the call takes the place of `output_padding`."""

    _rank, transposed = 2, True

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Sizes,
        stride: Sizes = 1,
        padding: Sizes = 0,
        output_padding: Sizes = 0,
        groups: int = 1,
        bias: bool = True,
        dilation: Sizes = 1,
        padding_mode: str = "zeros",
        dtype: dtypes.Type | None = None,
    ) -> None:
        check_choice(type(self).__name__, "padding_mode", padding_mode, ("zeros",))
        padding = check_sizes(type(self).__name__, "padding", padding, 2, minimum=0)
        super().__init__(
            in_channels, out_channels, kernel_size, stride, padding, dilation, groups, bias, padding_mode, dtype
        )
        self.output_padding = check_output_padding(self.cls_name, output_padding, self._settings())

    def _output_padding(
        self,
        input: Tensor,
        output_size: Sequence[int] | None,
        stride: Sequence[int],
        padding: Sequence[int],
        kernel_size: Sequence[int],
        num_spatial_dims: int,
        dilation: Sequence[int] | None,
    ) -> tuple[int, ...]:
        """The `output_padding` that gives `output_size`, for subclasses that call the function themselves."""
        if output_size is None:
            return tuple(self.output_padding)
        windows = extents(kernel_size, dilation or (1,) * num_spatial_dims)
        axes = zip(
            output_size[-num_spatial_dims:], input.shape[-num_spatial_dims:], stride, padding, windows, strict=True
        )
        extra = tuple(wanted - ((size - 1) * step - 2 * side + window) for wanted, size, step, side, window in axes)
        if not all(0 <= cells < step for cells, step in zip(extra, stride, strict=True)):
            reject(ValueError, self.cls_name, "output_size", f"reachable from the shape {input.shape}", output_size)
        return extra

    def construct(self, input: Tensor, output_size: Sequence[int] | None = None) -> Tensor:
        size = None if output_size is None else check_ints(self.cls_name, "output_size", output_size[-2:], 2, minimum=1)
        settings = self._settings() | {"output_padding": self.output_padding, "size": size}
        return call_batched(kernels.conv_transpose, input, self.weight, self.bias, **settings)
