"""Detection primitives."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from msjax._core.arguments import check_bool, check_choice, check_float, check_int, check_ints, check_type, reject
from msjax._core.checks import check_indices
from msjax._core.dispatch import Operand, call
from msjax._core.tensor import Tensor
from msjax._kernels import detection as kernels, sampling
from msjax.ops._functions import detection
from msjax.ops._primitives.primitive import PlainPrimitive, Primitive


class IOU(Primitive):
    """`ops.iou` as a primitive."""

    def __init__(self, mode: str = "iou") -> None:
        self.mode = detection.check_mode(self.name, mode)

    def __call__(self, anchor_boxes: Tensor, gt_boxes: Tensor) -> Tensor:
        return detection.iou(anchor_boxes, gt_boxes, self.mode)


class BoundingBoxEncode(Primitive):
    """`ops.bounding_box_encode` as a primitive."""

    def __init__(
        self, means: Sequence[float] = (0.0, 0.0, 0.0, 0.0), stds: Sequence[float] = (1.0, 1.0, 1.0, 1.0)
    ) -> None:
        self.means = detection.check_four(self.name, "means", means)
        self.stds = detection.check_four(self.name, "stds", stds)

    def __call__(self, anchor_box: Tensor, groundtruth_box: Tensor) -> Tensor:
        return detection.bounding_box_encode(anchor_box, groundtruth_box, self.means, self.stds)


class BoundingBoxDecode(Primitive):
    """`ops.bounding_box_decode` as a primitive."""

    def __init__(
        self,
        max_shape: Sequence[int],
        means: Sequence[float] = (0.0, 0.0, 0.0, 0.0),
        stds: Sequence[float] = (1.0, 1.0, 1.0, 1.0),
        wh_ratio_clip: float = 0.016,
    ) -> None:
        self.max_shape = check_ints(self.name, "max_shape", max_shape, 2)
        self.means = detection.check_four(self.name, "means", means)
        self.stds = detection.check_four(self.name, "stds", stds)
        self.wh_ratio_clip = check_float(self.name, "wh_ratio_clip", wh_ratio_clip, "(0, inf)")

    def __call__(self, anchor_box: Tensor, deltas: Tensor) -> Tensor:
        return detection.bounding_box_decode(
            anchor_box, deltas, self.max_shape, self.means, self.stds, self.wh_ratio_clip
        )


class CheckValid(PlainPrimitive):
    """`ops.check_valid` as a primitive."""

    def __call__(self, bboxes: Tensor, img_metas: Tensor) -> Tensor:
        return detection.check_valid(bboxes, img_metas)


class ROIAlign(Primitive):
    """Pool regions of (N, C, H, W) features, each given as (image, x1, y1, x2, y2), from bilinear samples.

    `roi_end_mode=1` includes a region's last pixel. With `sample_num=0` the number of samples follows each region's
    size, which works only eagerly.
    """

    def __init__(
        self, pooled_height: int, pooled_width: int, spatial_scale: float, sample_num: int = 2, roi_end_mode: int = 1
    ) -> None:
        self.pooled_height = check_int(self.name, "pooled_height", pooled_height, 1)
        self.pooled_width = check_int(self.name, "pooled_width", pooled_width, 1)
        self.spatial_scale = check_float(self.name, "spatial_scale", spatial_scale)
        self.sample_num = check_int(self.name, "sample_num", sample_num)
        self.roi_end_mode = check_choice(self.name, "roi_end_mode", roi_end_mode, (0, 1))

    def __call__(self, features: Tensor, rois: Tensor) -> Tensor:
        count = len(check_type(self.name, "features", features, Tensor))
        if check_type(self.name, "rois", rois, Tensor).ndim == 2:
            check_indices(self.name, "rois[:, 0]", rois[:, :1].astype(np.int32), 0, count, RuntimeError)
        bins = {
            "size": (self.pooled_height, self.pooled_width),
            "scale": self.spatial_scale,
            "end_mode": self.roi_end_mode,
        }
        samples = self.sample_num
        if samples <= 0:
            samples = int(call(sampling.roi_bins, rois, **bins)[1]._host("ROIAlign with sample_num=0").max(initial=1))
        return call(sampling.roi_align, features, rois, **bins, samples=samples, adaptive=self.sample_num <= 0)


class NMSWithMask(Primitive):
    """Non-maximum suppression of rows (x1, y1, x2, y2, score).

    It returns the rows by falling score, their positions in that order, and the mask of those that survive.
    """

    def __init__(self, iou_threshold: float = 0.5) -> None:
        self.iou_threshold = check_float(self.name, "iou_threshold", iou_threshold)

    def __call__(self, bboxes: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        return call(kernels.nms_with_mask, bboxes, self.iou_threshold)


def _selected(owner: str, kernel: Any, most: int | Tensor, *operands: Operand) -> Tensor:
    order, kept = call(kernel, *operands)
    if isinstance(most, Tensor) and most._known() is None:
        return order[kept & (kept.astype(np.int32).cumsum(0) <= most.reshape(()))]
    return order[kept][: check_int(owner, "max_output_size", most, 0)].copy()


class NonMaxSuppressionV3(PlainPrimitive):
    """The indices of the boxes that survive, by falling score. Their number varies, so it works only eagerly."""

    def __call__(
        self,
        boxes: Tensor,
        scores: Tensor,
        max_output_size: int | Tensor,
        iou_threshold: Operand,
        score_threshold: Operand,
    ) -> Tensor:
        return _selected(self.name, kernels.nms, max_output_size, boxes, scores, iou_threshold, score_threshold)


class NonMaxSuppressionWithOverlaps(PlainPrimitive):
    """`NonMaxSuppressionV3` for a matrix of overlaps. It works only eagerly."""

    def __call__(
        self,
        overlaps: Tensor,
        scores: Tensor,
        max_output_size: int | Tensor,
        overlap_threshold: Operand,
        score_threshold: Operand,
    ) -> Tensor:
        return _selected(
            self.name, kernels.nms_with_overlaps, max_output_size, overlaps, scores, overlap_threshold, score_threshold
        )


class CombinedNonMaxSuppression(Primitive):
    """Suppress within each class, then return each image's best boxes, scores and classes, and how many are valid."""

    def __init__(self, pad_per_class: bool = False, clip_boxes: bool = True) -> None:
        self.pad_per_class = check_bool(self.name, "pad_per_class", pad_per_class)
        self.clip_boxes = check_bool(self.name, "clip_boxes", clip_boxes)

    def __call__(
        self,
        boxes: Tensor,
        scores: Tensor,
        max_output_size_per_class: int | Tensor,
        max_total_size: int | Tensor,
        iou_threshold: Operand,
        score_threshold: Operand,
    ) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        per_class = check_int(self.name, "max_output_size_per_class", max_output_size_per_class, 1)
        total = check_int(self.name, "max_total_size", max_total_size, 1)
        if self.pad_per_class:
            total = min(total, per_class * scores.shape[-1])
        return call(
            kernels.combined_nms,
            boxes,
            scores,
            iou_threshold,
            score_threshold,
            per_class=per_class,
            total=total,
            clip=self.clip_boxes,
        )


class PSROIPooling(Primitive):
    """Position-sensitive pooling (Dai et al., 2016): each cell of a box averages a channel of its own.

    `rois` has the shape (batch, 5, boxes), where a box is the number of its image and then x1, y1, x2, y2.
    """

    def __init__(self, spatial_scale: float, group_size: int, output_dim: int) -> None:
        self.spatial_scale = check_float(self.name, "spatial_scale", spatial_scale, "(0, inf)")
        self.group_size = check_int(self.name, "group_size", group_size, 1)
        self.output_dim = check_int(self.name, "output_dim", output_dim, 1)

    def __call__(self, features: Tensor, rois: Tensor) -> Tensor:
        if check_type(self.name, "rois", rois, Tensor).ndim != 3 or rois.shape[1] != 5:
            reject(ValueError, self.name, "rois", "of the shape (batch, 5, boxes)", rois)
        check_indices(self.name, "the images of 'rois'", rois[:, 0], 0, len(features), ValueError)
        settings = {"scale": self.spatial_scale, "side": self.group_size, "channels": self.output_dim}
        return call(sampling.position_sensitive_pool, features, rois, **settings)
