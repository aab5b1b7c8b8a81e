"""Pooling. The batch axis is optional, and indices count through the flattened spatial axes of one channel."""

from collections.abc import Sequence
from typing import Any

from msjax._core.tensor import Tensor
from msjax.ops import _pooling
from msjax.ops._pooling import Target
from msjax.ops._windows import Sizes


def avg_pool1d(
    input_x: Tensor,
    kernel_size: Sizes = 1,
    stride: Sizes = 1,
    padding: Sizes = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
) -> Tensor:
    """The mean of each window of (N, C, L). The stride defaults to 1."""
    return _pooling.avg_pool("avg_pool1d", 1, input_x, kernel_size, stride, padding, ceil_mode, count_include_pad, None)


def avg_pool2d(
    input_x: Tensor,
    kernel_size: Sizes = 1,
    stride: Sizes = 1,
    padding: Sizes = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    divisor_override: int = 0,
) -> Tensor:
    """The mean of each window of (N, C, H, W). The stride defaults to 1."""
    return _pooling.avg_pool(
        "avg_pool2d", 2, input_x, kernel_size, stride, padding, ceil_mode, count_include_pad, divisor_override or None
    )


def avg_pool3d(
    input_x: Tensor,
    kernel_size: Sizes = 1,
    stride: Sizes = 1,
    padding: Sizes = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    divisor_override: int = 0,
) -> Tensor:
    """The mean of each window of (N, C, D, H, W). The stride defaults to 1."""
    return _pooling.avg_pool(
        "avg_pool3d", 3, input_x, kernel_size, stride, padding, ceil_mode, count_include_pad, divisor_override or None
    )


def max_pool2d(
    x: Tensor,
    kernel_size: Sizes,
    stride: Sizes | None = None,
    padding: Sizes = 0,
    dilation: Sizes = 1,
    return_indices: bool = False,
    ceil_mode: bool = False,
) -> Any:
    """The maximum of each window of (N, C, H, W). The stride defaults to the window's size."""
    return _pooling.max_pool("max_pool2d", 2, x, kernel_size, stride, padding, dilation, ceil_mode, return_indices)


def max_pool3d(
    x: Tensor,
    kernel_size: Sizes,
    stride: Sizes | None = None,
    padding: Sizes = 0,
    dilation: Sizes = 1,
    ceil_mode: bool = False,
    return_indices: bool = False,
) -> Any:
    """The maximum of each window of (N, C, D, H, W). The stride defaults to the window's size."""
    return _pooling.max_pool("max_pool3d", 3, x, kernel_size, stride, padding, dilation, ceil_mode, return_indices)


def lp_pool1d(
    x: Tensor, norm_type: float, kernel_size: Sizes, stride: Sizes | None = None, ceil_mode: bool = False
) -> Tensor:
    """(Σ xᵖ)^(1/p) over each window of (N, C, L), with p = `norm_type`."""
    return _pooling.lp_pool("lp_pool1d", 1, x, norm_type, kernel_size, stride, ceil_mode)


def lp_pool2d(
    x: Tensor, norm_type: float, kernel_size: Sizes, stride: Sizes | None = None, ceil_mode: bool = False
) -> Tensor:
    """(Σ xᵖ)^(1/p) over each window of (N, C, H, W), with p = `norm_type`."""
    return _pooling.lp_pool("lp_pool2d", 2, x, norm_type, kernel_size, stride, ceil_mode)


def max_unpool1d(
    x: Tensor,
    indices: Tensor,
    kernel_size: Sizes,
    stride: Sizes | None = None,
    padding: Sizes = 0,
    output_size: Sequence[int] | None = None,
) -> Tensor:
    """Put the maxima of (N, C, L) back at their `indices`, among zeros."""
    return _pooling.max_unpool("max_unpool1d", 1, x, indices, kernel_size, stride, padding, output_size)


def max_unpool2d(
    x: Tensor,
    indices: Tensor,
    kernel_size: Sizes,
    stride: Sizes | None = None,
    padding: Sizes = 0,
    output_size: Sequence[int] | None = None,
) -> Tensor:
    """Put the maxima of (N, C, H, W) back at their `indices`, among zeros."""
    return _pooling.max_unpool("max_unpool2d", 2, x, indices, kernel_size, stride, padding, output_size)


def max_unpool3d(
    x: Tensor,
    indices: Tensor,
    kernel_size: Sizes,
    stride: Sizes | None = None,
    padding: Sizes = 0,
    output_size: Sequence[int] | None = None,
) -> Tensor:
    """Put the maxima of (N, C, D, H, W) back at their `indices`, among zeros."""
    return _pooling.max_unpool("max_unpool3d", 3, x, indices, kernel_size, stride, padding, output_size)


def adaptive_avg_pool1d(input: Tensor, output_size: Target) -> Tensor:
    """Average (N, C, L) down to `output_size`."""
    return _pooling.adaptive_avg_pool("adaptive_avg_pool1d", 1, input, output_size)


def adaptive_avg_pool2d(input: Tensor, output_size: Target) -> Tensor:
    """Average (N, C, H, W) down to `output_size`. A size of `None` keeps its axis."""
    return _pooling.adaptive_avg_pool("adaptive_avg_pool2d", 2, input, output_size)


def adaptive_avg_pool3d(input: Tensor, output_size: Target) -> Tensor:
    """Average (N, C, D, H, W) down to `output_size`. A size of `None` keeps its axis."""
    return _pooling.adaptive_avg_pool("adaptive_avg_pool3d", 3, input, output_size)


def adaptive_max_pool1d(input: Tensor, output_size: Target) -> Tensor:
    """Reduce (N, C, L) to `output_size` by maxima."""
    return _pooling.adaptive_max_pool("adaptive_max_pool1d", 1, input, output_size, False)


def adaptive_max_pool2d(input: Tensor, output_size: Target, return_indices: bool = False) -> Any:
    """Reduce (N, C, H, W) to `output_size` by maxima. A size of `None` keeps its axis."""
    return _pooling.adaptive_max_pool("adaptive_max_pool2d", 2, input, output_size, return_indices)


def adaptive_max_pool3d(input: Tensor, output_size: Target, return_indices: bool = False) -> Any:
    """Reduce (N, C, D, H, W) to `output_size` by maxima. A size of `None` keeps its axis."""
    return _pooling.adaptive_max_pool("adaptive_max_pool3d", 3, input, output_size, return_indices)


def fractional_max_pool2d(
    input: Tensor,
    kernel_size: Sizes,
    output_size: Sizes | None = None,
    output_ratio: float | Sequence[float] | None = None,
    return_indices: bool = False,
    _random_samples: Tensor | None = None,
) -> Any:
    """The maxima of randomly spaced windows of (N, C, H, W). `_random_samples`, of shape (N, C, 2), fixes them."""
    return _pooling.fractional_max_pool(
        "fractional_max_pool2d", 2, input, kernel_size, output_size, output_ratio, return_indices, _random_samples
    )


def fractional_max_pool3d(
    input: Tensor,
    kernel_size: Sizes,
    output_size: Sizes | None = None,
    output_ratio: float | Sequence[float] | None = None,
    return_indices: bool = False,
    _random_samples: Tensor | None = None,
) -> Any:
    """The maxima of randomly spaced windows of (N, C, D, H, W). `_random_samples`, of shape (N, C, 3), fixes them."""
    return _pooling.fractional_max_pool(
        "fractional_max_pool3d", 3, input, kernel_size, output_size, output_ratio, return_indices, _random_samples
    )
