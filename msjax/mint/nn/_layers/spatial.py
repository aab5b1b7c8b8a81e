"""Pooling, resizing and patch layers with PyTorch's arguments. A stride defaults to the window's size."""

from typing import Any

from msjax._core.tensor import Tensor
from msjax.mint._functions import spatial
from msjax.nn._cell import Cell
from msjax.nn._layers import adaptive_pooling, resizing
from msjax.ops import _pooling
from msjax.ops._functions import patches
from msjax.ops._windows import Sizes


class _AvgPool(Cell):
    _rank: int

    def __init__(
        self,
        kernel_size: Sizes,
        stride: Sizes | None = None,
        padding: Sizes = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
        divisor_override: int | None = None,
    ) -> None:
        super().__init__()
        self.kernel_size, self.stride, self.padding, self.ceil_mode = kernel_size, stride, padding, ceil_mode
        self.count_include_pad, self.divisor_override = count_include_pad, divisor_override

    def construct(self, input: Tensor) -> Tensor:
        window = self.kernel_size, self.stride, self.padding, self.ceil_mode
        return _pooling.avg_pool(
            self.cls_name, self._rank, input, *window, self.count_include_pad, self.divisor_override
        )


class AvgPool1d(_AvgPool):
    """`mint.nn.functional.avg_pool1d` as a layer."""

    _rank = 1


class AvgPool2d(_AvgPool):
    """`mint.nn.functional.avg_pool2d` as a layer."""

    _rank = 2


class AvgPool3d(_AvgPool):
    """`mint.nn.functional.avg_pool3d` as a layer."""

    _rank = 3


class MaxPool2d(Cell):
    """`mint.nn.functional.max_pool2d` as a layer."""

    def __init__(
        self,
        kernel_size: Sizes = 1,
        stride: Sizes | None = None,
        padding: Sizes = 0,
        dilation: Sizes = 1,
        return_indices: bool = False,
        ceil_mode: bool = False,
    ) -> None:
        super().__init__()
        self.kernel_size, self.stride, self.padding, self.dilation = kernel_size, stride, padding, dilation
        self.return_indices, self.ceil_mode = return_indices, ceil_mode

    def construct(self, input: Tensor) -> Any:
        window = self.kernel_size, self.stride, self.padding, self.dilation
        return spatial.max_pool2d(input, *window, self.ceil_mode, self.return_indices)


class Upsample(resizing.Upsample):
    """`mint.nn.functional.interpolate` as a layer."""

    def construct(self, input: Tensor) -> Tensor:
        return spatial.interpolate(
            input, self.size, self.scale_factor, self.mode, self.align_corners, self.recompute_scale_factor
        )


class UpsamplingNearest2d(Upsample):
    """`Upsample` in the mode "nearest"."""

    def __init__(self, size: Sizes | None = None, scale_factor: float | tuple[float, ...] | None = None) -> None:
        super().__init__(size, scale_factor, "nearest")


class UpsamplingBilinear2d(Upsample):
    """`Upsample` in the mode "bilinear", with the corners aligned."""

    def __init__(self, size: Sizes | None = None, scale_factor: float | tuple[float, ...] | None = None) -> None:
        super().__init__(size, scale_factor, "bilinear", True)


class Unfold(Cell):
    """`ops.unfold` as a layer."""

    def __init__(self, kernel_size: Sizes, dilation: Sizes = 1, padding: Sizes = 0, stride: Sizes = 1) -> None:
        super().__init__()
        self.kernel_size, self.dilation, self.padding, self.stride = kernel_size, dilation, padding, stride

    def construct(self, input: Tensor) -> Tensor:
        return patches.unfold(input, self.kernel_size, self.dilation, self.padding, self.stride)


class Fold(Cell):
    """`ops.fold` as a layer."""

    def __init__(
        self, output_size: Sizes, kernel_size: Sizes, dilation: Sizes = 1, padding: Sizes = 0, stride: Sizes = 1
    ) -> None:
        super().__init__()
        self.output_size, self.kernel_size = output_size, kernel_size
        self.dilation, self.padding, self.stride = dilation, padding, stride

    def construct(self, input: Tensor) -> Tensor:
        return patches.fold(input, self.output_size, self.kernel_size, self.dilation, self.padding, self.stride)


class AdaptiveAvgPool2d(adaptive_pooling.AdaptiveAvgPool2d):
    """`nn.AdaptiveAvgPool2d`, whose `output_size` can be changed."""

    _is_fixed = False


class AdaptiveAvgPool3d(adaptive_pooling.AdaptiveAvgPool3d):
    """`nn.AdaptiveAvgPool3d`, whose `output_size` can be changed."""

    _is_fixed = False
