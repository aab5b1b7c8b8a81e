"""Convolutions."""

from collections.abc import Sequence

from msjax._core.arguments import check_int, check_ints
from msjax._core.dispatch import call
from msjax._core.tensor import Tensor
from msjax._kernels import convolution as kernels
from msjax.ops._windows import check_padding

Sizes = int | Sequence[int]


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
    """Cross-correlate an (N, C, H, W) input with an (out, C / groups, height, width) weight."""
    return call(
        kernels.conv,
        input,
        weight,
        bias,
        stride=check_ints("conv2d", "stride", stride, 2, minimum=1),
        padding=check_padding("conv2d", pad_mode, padding, 2),
        dilation=check_ints("conv2d", "dilation", dilation, 2, minimum=1),
        groups=check_int("conv2d", "groups", groups, 1),
    )
