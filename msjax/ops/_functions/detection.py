"""Boxes for detection, as (x1, y1, x2, y2). They include their last pixel, so a width is x2 - x1 + 1."""

from collections.abc import Sequence

from msjax._core.arguments import check_float, check_ints, check_type, reject
from msjax._core.dispatch import call
from msjax._core.tensor import Tensor
from msjax._kernels import detection as kernels


def check_four(owner: str, name: str, value: Sequence[float]) -> tuple[float, ...]:
    """One number for each coordinate of a box."""
    if len(check_type(owner, name, value, tuple, list)) != 4:
        reject(ValueError, owner, name, "4 numbers", value)
    return tuple([check_float(owner, name, number) for number in value])


def check_mode(owner: str, mode: str) -> str:
    """The `mode` of `iou`."""
    if mode not in ("iou", "iof"):
        reject(KeyError, owner, "mode", "'iou' or 'iof'", mode)
    return mode


def iou(anchor_boxes: Tensor, gt_boxes: Tensor, mode: str = "iou") -> Tensor:
    """For each true box and each anchor, their intersection over their union, or for "iof" over the true box.

    As in MindSpore, its gradient is zero.
    """
    return call(kernels.iou, anchor_boxes, gt_boxes, over_truth=check_mode("iou", mode) == "iof")


def bounding_box_encode(
    anchor_box: Tensor,
    groundtruth_box: Tensor,
    means: Sequence[float] = (0.0, 0.0, 0.0, 0.0),
    stds: Sequence[float] = (1.0, 1.0, 1.0, 1.0),
) -> Tensor:
    """The standardised (dx, dy, log dw, log dh) that lead from each anchor to its true box."""
    name = "bounding_box_encode"
    return call(
        kernels.bounding_box_encode,
        anchor_box,
        groundtruth_box,
        means=check_four(name, "means", means),
        stds=check_four(name, "stds", stds),
    )


def bounding_box_decode(
    anchor_box: Tensor,
    deltas: Tensor,
    max_shape: Sequence[int],
    means: Sequence[float] = (0.0, 0.0, 0.0, 0.0),
    stds: Sequence[float] = (1.0, 1.0, 1.0, 1.0),
    wh_ratio_clip: float = 0.016,
) -> Tensor:
    """The inverse of `bounding_box_encode`, clipped to an image whose (height, width) is `max_shape`."""
    name = "bounding_box_decode"
    return call(
        kernels.bounding_box_decode,
        anchor_box,
        deltas,
        limits=check_ints(name, "max_shape", max_shape, 2),
        means=check_four(name, "means", means),
        stds=check_four(name, "stds", stds),
        ratio_clip=check_float(name, "wh_ratio_clip", wh_ratio_clip, "(0, inf)"),
    )


def check_valid(bboxes: Tensor, img_metas: Tensor) -> Tensor:
    """Whether each box lies inside an image that `img_metas` gives as (height, width, ratio)."""
    return call(kernels.check_valid, bboxes, img_metas)
