"""Pooling layers. Unlike PyTorch's, their stride defaults to 1."""

from collections.abc import Sequence
from typing import Any

from msjax._core.arguments import check_bool, check_int, check_ints, refuse_unless, reject
from msjax._core.dispatch import call
from msjax._core.tensor import Tensor
from msjax._kernels import pooling as kernels
from msjax.nn._cell import Cell
from msjax.ops._windows import check_padding

Sizes = int | Sequence[int]


class _Pool(Cell):
    def __init__(
        self, rank: int, kernel_size: Sizes, stride: Sizes, pad_mode: str, padding: Sizes, ceil_mode: bool
    ) -> None:
        super().__init__()
        self._settings: dict[str, Any] = {
            "window": check_ints(self.cls_name, "kernel_size", kernel_size, rank, minimum=1),
            "stride": check_ints(self.cls_name, "stride", stride, rank, minimum=1),
            "padding": check_padding(self.cls_name, pad_mode, padding, rank),
            "ceil_mode": check_bool(self.cls_name, "ceil_mode", ceil_mode),
        }
        self.kernel_size, self.stride, self.pad_mode = kernel_size, stride, pad_mode.upper()

    def extend_repr(self) -> str:
        return f"kernel_size={self.kernel_size}, stride={self.stride}, pad_mode={self.pad_mode}"


class MaxPool2d(_Pool):
    """The maximum of each window. `return_indices` adds its position in the flattened (H, W) plane."""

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
        super().__init__(2, kernel_size, stride, pad_mode, padding, ceil_mode)
        refuse_unless(self.cls_name, "data_format", data_format, "NCHW")
        self._settings["dilation"] = check_ints(self.cls_name, "dilation", dilation, 2, minimum=1)
        self.return_indices = check_bool(self.cls_name, "return_indices", return_indices)
        if self.pad_mode != "PAD" and (ceil_mode or return_indices or self._settings["dilation"] != (1, 1)):
            reject(ValueError, self.cls_name, "pad_mode", "'pad' with dilation, return_indices or ceil_mode", pad_mode)

    def construct(self, x: Tensor) -> Any:
        return call(kernels.max_pool_with_indices if self.return_indices else kernels.max_pool, x, **self._settings)


class AvgPool2d(_Pool):
    """The mean of each window. "same" padding never counts, and "pad" padding does with `count_include_pad`."""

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
        super().__init__(2, kernel_size, stride, pad_mode, padding, ceil_mode)
        refuse_unless(self.cls_name, "data_format", data_format, "NCHW")
        counted = check_bool(self.cls_name, "count_include_pad", count_include_pad) and self.pad_mode == "PAD"
        divisor = (
            None if divisor_override is None else check_int(self.cls_name, "divisor_override", divisor_override, 1)
        )
        self._settings.update(count_padding=counted, divisor=divisor)

    def construct(self, x: Tensor) -> Tensor:
        return call(kernels.avg_pool, x, **self._settings)
