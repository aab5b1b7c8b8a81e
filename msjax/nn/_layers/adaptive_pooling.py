"""Pooling layers that are given the size of their output."""

from collections.abc import Sequence
from typing import Any

from msjax._core.tensor import Tensor
from msjax.nn._cell import Cell
from msjax.ops import _pooling
from msjax.ops._pooling import Target
from msjax.ops._windows import Sizes


class _AdaptiveAvgPool(Cell):
    _rank: int
    _is_fixed = False  # whether, as in MindSpore, assigning another `output_size` has no effect

    def __init__(self, output_size: Target) -> None:
        super().__init__()
        _pooling.check_target(self.cls_name, output_size, self._rank)
        self.output_size = self._output_size = output_size

    def construct(self, input: Tensor) -> Tensor:
        size = self._output_size if self._is_fixed else self.output_size
        return _pooling.adaptive_avg_pool(self.cls_name, self._rank, input, size)


class AdaptiveAvgPool1d(_AdaptiveAvgPool):
    """`ops.adaptive_avg_pool1d` as a layer."""

    _rank = 1


class AdaptiveAvgPool2d(_AdaptiveAvgPool):
    """`ops.adaptive_avg_pool2d` as a layer.

    It maps (N, C, H, W) to (N, C, *output_size), by the means of windows that cover the input evenly.

    Args:
        output_size: One number, or (height, width). `None` keeps that size.

    Examples:
        >>> nn.AdaptiveAvgPool2d((2, 3))(ops.ones((1, 8, 17, 17))).shape
        (1, 8, 2, 3)
    """

    _rank, _is_fixed = 2, True


class AdaptiveAvgPool3d(_AdaptiveAvgPool):
    """`ops.adaptive_avg_pool3d` as a layer."""

    _rank, _is_fixed = 3, True


class _AdaptiveMaxPool(Cell):
    _rank: int

    def __init__(self, output_size: Target, return_indices: bool = False) -> None:
        super().__init__()
        _pooling.check_target(self.cls_name, output_size, self._rank)
        self.output_size, self.return_indices = output_size, return_indices

    def construct(self, input: Tensor) -> Any:
        return _pooling.adaptive_max_pool(self.cls_name, self._rank, input, self.output_size, self.return_indices)


class AdaptiveMaxPool1d(_AdaptiveMaxPool):
    """`ops.adaptive_max_pool1d` as a layer, which can return indices too."""

    _rank = 1


class AdaptiveMaxPool2d(_AdaptiveMaxPool):
    """`ops.adaptive_max_pool2d` as a layer."""

    _rank = 2


class AdaptiveMaxPool3d(_AdaptiveMaxPool):
    """`ops.adaptive_max_pool3d` as a layer."""

    _rank = 3


class _FractionalMaxPool(Cell):
    _rank: int

    def __init__(
        self,
        kernel_size: Sizes,
        output_size: Sizes | None = None,
        output_ratio: float | Sequence[float] | None = None,
        return_indices: bool = False,
        _random_samples: Tensor | None = None,
    ) -> None:
        super().__init__()
        self.kernel_size, self.output_size, self.output_ratio = kernel_size, output_size, output_ratio
        self.return_indices, self._random_samples = return_indices, _random_samples

    def construct(self, input: Tensor) -> Any:
        sizes = self.kernel_size, self.output_size, self.output_ratio
        return _pooling.fractional_max_pool(
            self.cls_name, self._rank, input, *sizes, self.return_indices, self._random_samples
        )


class FractionalMaxPool2d(_FractionalMaxPool):
    """`ops.fractional_max_pool2d` as a layer."""

    _rank = 2


class FractionalMaxPool3d(_FractionalMaxPool):
    """`ops.fractional_max_pool3d` as a layer."""

    _rank = 3
