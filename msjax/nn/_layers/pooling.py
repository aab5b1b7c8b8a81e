"""Pooling layers with evenly spaced windows. Unlike PyTorch's, max and average pooling default to a stride of 1."""

from collections.abc import Sequence
from typing import Any

from msjax._core.arguments import check_bool, reject
from msjax._core.dispatch import call
from msjax._core.tensor import Tensor
from msjax._kernels import pooling as kernels
from msjax.nn._cell import Cell
from msjax.ops import _pooling
from msjax.ops._reducing import INT64
from msjax.ops._windows import Sizes, check_sizes, is_channels_last, pool_settings


class _Pool(Cell):
    _rank: int

    def __init__(self, kernel_size: Sizes, stride: Sizes, pad_mode: str, padding: Sizes, ceil_mode: bool) -> None:
        super().__init__()
        self._settings = pool_settings(self.cls_name, self._rank, kernel_size, stride, pad_mode, padding, ceil_mode)
        self.kernel_size, self.stride, self.pad_mode = kernel_size, stride, pad_mode.upper()
        if self._rank == 1 and self.pad_mode != "PAD":
            self.kernel_size, self.stride = ((1, *self._settings[name]) for name in ("window", "stride"))

    def extend_repr(self) -> str:
        return f"kernel_size={self.kernel_size}, stride={self.stride}, pad_mode={self.pad_mode}"


class _MaxPool(_Pool):
    def __init__(
        self,
        kernel_size: Sizes = 1,
        stride: Sizes = 1,
        pad_mode: str = "valid",
        padding: Sizes = 0,
        dilation: Sizes = 1,
        return_indices: bool = False,
        ceil_mode: bool = False,
    ) -> None:
        super().__init__(kernel_size, stride, pad_mode, padding, ceil_mode)
        self._settings["dilation"] = check_sizes(self.cls_name, "dilation", dilation, self._rank)
        self.return_indices = check_bool(self.cls_name, "return_indices", return_indices)
        if self.pad_mode != "PAD" and (ceil_mode or return_indices or max(self._settings["dilation"]) > 1):
            reject(ValueError, self.cls_name, "pad_mode", "'pad' with dilation, return_indices or ceil_mode", pad_mode)

    def construct(self, x: Tensor) -> Any:
        if self.return_indices:
            return call(kernels.max_pool_with_indices, x, **self._settings, dtype=INT64)
        return call(kernels.max_pool, x, **self._settings)


class MaxPool1d(_MaxPool):
    """The maximum of each window of (N, C, L). `return_indices` adds its position.

    Examples:
        >>> print(nn.MaxPool1d(2, 2)(Tensor([[[1.0, 3.0, 2.0, 0.0]]])))
        [[[3. 2.]]]
    """

    _rank = 1


class MaxPool2d(_MaxPool):
    """The maximum of each window. `return_indices` adds its position in the flattened (H, W) plane.

    The input is (N, C, H, W). Unlike in PyTorch, `stride` is 1 by default.

    Args:
        kernel_size: The window, as one number or as (height, width). `stride` takes the same forms.
        pad_mode: "valid" does not pad, "same" pads so that a size becomes ceil(size / stride), and "pad" uses
            `padding`.
        dilation: The distance between the cells of a window.
        ceil_mode: With the mode "pad", keep a last window that reaches past the end.
        data_format: "NCHW", or "NHWC" for channels last.

    Examples:
        >>> nn.MaxPool2d(2, stride=2)(ops.ones((1, 3, 8, 8))).shape
        (1, 3, 4, 4)
    """

    _rank = 2

    def __init__(
        self,
        kernel_size: Sizes = 1,
        stride: Sizes = 1,
        pad_mode: str = "valid",
        padding: Sizes = 0,
        dilation: Sizes = 1,
        return_indices: bool = False,
        ceil_mode: bool = False,
        data_format: str = "NCHW",
    ) -> None:
        super().__init__(kernel_size, stride, pad_mode, padding, dilation, return_indices, ceil_mode)
        self.format = data_format
        if is_channels_last(self.cls_name, data_format, 2):
            if return_indices:
                reject(ValueError, self.cls_name, "data_format", "'NCHW' with return_indices", data_format)
            self._settings["channels_last"] = True


class MaxPool3d(_MaxPool):
    """The maximum of each window. `return_indices` adds its position in the flattened (D, H, W) volume."""

    _rank = 3


class _AvgPool(_Pool):
    def __init__(
        self,
        kernel_size: Sizes = 1,
        stride: Sizes = 1,
        pad_mode: str = "valid",
        padding: Sizes = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
        divisor_override: int | None = None,
    ) -> None:
        super().__init__(kernel_size, stride, pad_mode, padding, ceil_mode)
        self._settings |= _pooling.average_settings(self.cls_name, count_include_pad, divisor_override)
        if self._rank < 3 and self.pad_mode == "SAME" and not ceil_mode:
            self._settings["count_padding"] = False

    def construct(self, x: Tensor) -> Tensor:
        return call(kernels.avg_pool, x, **self._settings)


class AvgPool1d(_AvgPool):
    """The mean of each window. "same" padding does not count, and "pad" padding does with `count_include_pad`."""

    _rank = 1

    def __init__(
        self,
        kernel_size: Sizes = 1,
        stride: Sizes = 1,
        pad_mode: str = "valid",
        padding: Sizes = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
    ) -> None:
        super().__init__(kernel_size, stride, pad_mode, padding, ceil_mode, count_include_pad)


class AvgPool2d(_AvgPool):
    """The mean of each window. "same" padding does not count, and "pad" padding does with `count_include_pad`.

    The input is (N, C, H, W). Unlike in PyTorch, `stride` is 1 by default.

    Args:
        kernel_size: The window, as one number or as (height, width). `stride` takes the same forms.
        pad_mode: "valid" does not pad, "same" pads so that a size becomes ceil(size / stride), and "pad" uses
            `padding`.
        ceil_mode: With the mode "pad", keep a last window that reaches past the end.
        divisor_override: Divide each sum by this, and not by the number of cells.
        data_format: "NCHW", or "NHWC" for channels last.

    Examples:
        >>> print(nn.AvgPool2d(2, stride=2)(ops.arange(8.0).reshape(1, 1, 2, 4)))
        [[[[2.5 4.5]]]]
    """

    _rank = 2

    def __init__(
        self,
        kernel_size: Sizes = 1,
        stride: Sizes = 1,
        pad_mode: str = "valid",
        padding: Sizes = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
        divisor_override: int | None = None,
        data_format: str = "NCHW",
    ) -> None:
        super().__init__(kernel_size, stride, pad_mode, padding, ceil_mode, count_include_pad, divisor_override)
        self.format = data_format
        self._settings["channels_last"] = is_channels_last(self.cls_name, data_format, 2)


class AvgPool3d(_AvgPool):
    """The mean of each window. With `count_include_pad`, even the padding of "same" counts."""

    _rank = 3


class _LPPool(Cell):
    _rank: int

    def __init__(
        self, norm_type: float, kernel_size: Sizes, stride: Sizes | None = None, ceil_mode: bool = False
    ) -> None:
        super().__init__()
        self.norm_type, self.kernel_size, self.stride, self.ceil_mode = norm_type, kernel_size, stride, ceil_mode

    def construct(self, x: Tensor) -> Tensor:
        return _pooling.lp_pool(
            self.cls_name, self._rank, x, self.norm_type, self.kernel_size, self.stride, self.ceil_mode
        )


class LPPool1d(_LPPool):
    """`ops.lp_pool1d` as a layer."""

    _rank = 1


class LPPool2d(_LPPool):
    """`ops.lp_pool2d` as a layer."""

    _rank = 2


class _MaxUnpool(Cell):
    _rank: int

    def __init__(self, kernel_size: Sizes, stride: Sizes | None = None, padding: Sizes = 0) -> None:
        super().__init__()
        self.kernel_size, self.stride, self.padding = kernel_size, kernel_size if stride is None else stride, padding

    def construct(self, x: Tensor, indices: Tensor, output_size: Sequence[int] | None = None) -> Tensor:
        return _pooling.max_unpool(
            self.cls_name, self._rank, x, indices, self.kernel_size, self.stride, self.padding, output_size
        )


class MaxUnpool1d(_MaxUnpool):
    """`ops.max_unpool1d` as a layer."""

    _rank = 1


class MaxUnpool2d(_MaxUnpool):
    """`ops.max_unpool2d` as a layer."""

    _rank = 2


class MaxUnpool3d(_MaxUnpool):
    """`ops.max_unpool3d` as a layer."""

    _rank = 3
