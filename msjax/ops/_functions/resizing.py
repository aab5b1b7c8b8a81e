"""Resizing images, and sampling them on grids and in boxes."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from jax.export import is_symbolic_dim

from msjax._core.arguments import check_bool, check_choice, check_float, check_ints, check_type, reject
from msjax._core.checks import check_indices
from msjax._core.dispatch import call
from msjax._core.tensor import Tensor
from msjax._kernels import adaptive_pooling, resizing as kernels, sampling
from msjax.ops._windows import Sizes

Scales = float | Sequence[float]

# Each mode's method, and the numbers of spatial axes that it takes.
_MODES = {
    "nearest": ("nearest", (1, 2, 3)),
    "nearest-exact": ("nearest", (1, 2, 3)),
    "linear": ("linear", (1,)),
    "bilinear": ("linear", (2,)),
    "trilinear": ("linear", (3,)),
    "bicubic": ("cubic", (2,)),
    "area": ("area", (1, 2, 3)),
}


def _scaled(length: int, scale: float, precision: type) -> int:
    if is_symbolic_dim(length):  # in an export
        ratio = Fraction(scale).limit_denominator(1000)
        return length * ratio.numerator // ratio.denominator
    return math.floor(precision(length) * precision(scale))


def _output_size(
    owner: str, lengths: tuple[int, ...], size: Any, scale_factor: Any, precision: type
) -> tuple[tuple[int, ...], Any]:
    """The output's size, and the factors if it came from them."""
    if (size is None) == (scale_factor is None):
        reject(ValueError, owner, "size", "given if and only if 'scale_factor' is None", size)
    if size is not None:
        return check_ints(owner, "size", size, len(lengths), minimum=1), None
    factors = scale_factor if isinstance(scale_factor, list | tuple) else [scale_factor] * len(lengths)
    if len(factors) != len(lengths):
        reject(ValueError, owner, "scale_factor", f"a float or {len(lengths)} floats", scale_factor)
    scales = tuple([check_float(owner, "scale_factor", factor, "(0, inf)") for factor in factors])
    sizes = tuple([_scaled(length, scale, precision) for length, scale in zip(lengths, scales, strict=True)])
    if 0 in sizes:
        reject(ValueError, owner, "scale_factor", f"large enough to leave a cell of {lengths}", scale_factor)
    return sizes, scales


def resize_by_mode(
    owner: str,
    x: Tensor,
    size: Any,
    scale_factor: Any,
    mode: str,
    align_corners: bool | None,
    recompute_scale_factor: bool | None,
    cubic: str = "cubic",
    float32_ranks: tuple[int, ...] = (3, 4, 5),
) -> Tensor:
    """`interpolate`, with a choice of the kernel's method for "bicubic".

    For inputs of the `float32_ranks`, MindSpore hands the factors to a kernel, which computes the sizes in Float32.
    """
    method, ranks = _MODES[check_choice(owner, "mode", mode, _MODES)]
    if check_type(owner, "input", x, Tensor).ndim - 2 not in ranks:
        reject(ValueError, owner, "input", f"of rank {' or '.join(str(rank + 2) for rank in ranks)} for {mode!r}", x)
    is_float32 = x.ndim in float32_ranks and not recompute_scale_factor and method != "area"
    sizes, scales = _output_size(owner, x.shape[2:], size, scale_factor, np.float32 if is_float32 else float)
    if recompute_scale_factor and size is not None:
        reject(ValueError, owner, "recompute_scale_factor", "None if 'size' is given", recompute_scale_factor)
    if align_corners is not None and method in ("nearest", "area"):
        reject(ValueError, owner, "align_corners", f"None for {mode!r}", align_corners)
    if method == "area":
        return call(adaptive_pooling.adaptive_avg_pool, x, size=sizes)
    corners = align_corners is not None and check_bool(owner, "align_corners", align_corners)
    return call(
        kernels.resize,
        x,
        size=sizes,
        method=cubic if method == "cubic" else method,
        alignment="corners" if corners else "origin" if mode == "nearest" else "centers",
        scales=None if recompute_scale_factor else scales,
    )


def interpolate(
    input: Tensor,
    size: Sizes | None = None,
    scale_factor: Scales | None = None,
    mode: str = "nearest",
    align_corners: bool | None = None,
    recompute_scale_factor: bool | None = None,
) -> Tensor:
    """Resize the axes after (N, C), to `size` or by `scale_factor`.

    The modes are "nearest", "nearest-exact", "area", "linear", "bilinear", "trilinear" and "bicubic". The last is
    TensorFlow's; `mint.nn.functional.interpolate` has PyTorch's.

    Args:
        align_corners: Let the centres of the corner cells coincide, and not their outer edges.
        recompute_scale_factor: Round the new sizes first, and take the scale from those.

    Examples:
        >>> ops.interpolate(ops.ones((1, 3, 4, 4)), size=(8, 6), mode="bilinear").shape
        (1, 3, 8, 6)
    """
    return resize_by_mode(
        "interpolate", input, size, scale_factor, mode, align_corners, recompute_scale_factor, "tabulated cubic", (5,)
    )


upsample = interpolate


def grid_settings(owner: str, mode: str, padding_mode: str, align_corners: bool) -> dict[str, Any]:
    """The settings of the `grid_sample` kernel."""
    return {
        "nearest": check_choice(owner, "mode", mode, ("bilinear", "nearest")) == "nearest",
        "padding": check_choice(owner, "padding_mode", padding_mode, ("zeros", "border", "reflection")),
        "align_corners": check_bool(owner, "align_corners", align_corners),
    }


def grid_sample(
    input: Tensor, grid: Tensor, mode: str = "bilinear", padding_mode: str = "zeros", align_corners: bool | None = None
) -> Tensor:
    """Read an image or volume at the (x, y) or (x, y, z) of `grid`, which run from -1 to 1."""
    settings = grid_settings("grid_sample", mode, padding_mode, False if align_corners is None else align_corners)
    return call(sampling.grid_sample, input, grid, **settings)


def affine_grid(theta: Tensor, size: Sequence[int], align_corners: bool = False) -> Tensor:
    """The grid with which `grid_sample` applies the affine maps `theta`, for an output of shape `size`."""
    shape = check_ints("affine_grid", "size", size, minimum=1)
    if len(shape) not in (4, 5):
        reject(ValueError, "affine_grid", "size", "(N, C, H, W) or (N, C, D, H, W)", size)
    return call(
        sampling.affine_grid, theta, size=shape, align_corners=check_bool("affine_grid", "align_corners", align_corners)
    )


def crop_and_resize(
    image: Tensor,
    boxes: Tensor,
    box_indices: Tensor,
    crop_size: Sequence[int],
    method: str = "bilinear",
    extrapolation_value: float = 0.0,
) -> Tensor:
    """Resize boxes of (N, H, W, C) images. A box is (y1, x1, y2, x2), with the image running from 0 to 1."""
    name = "crop_and_resize"
    check_choice(name, "method", method, ("bilinear", "nearest", "bilinear_v2"))
    count = len(check_type(name, "image", image, Tensor))
    check_indices(name, "box_indices", check_type(name, "box_indices", box_indices, Tensor), 0, count, ValueError)
    fill = check_type(name, "extrapolation_value", extrapolation_value, float, int)
    size = check_ints(name, "crop_size", crop_size, 2, minimum=1)
    return call(sampling.crop_and_resize, image, boxes, box_indices, float(fill), size=size, method=method)
