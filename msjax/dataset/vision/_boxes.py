"""Transforms of an image together with its boxes, which are rows that start with x, y, width and height."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from msjax._core.arguments import check_float, reject
from msjax.dataset._seeding import draws
from msjax.dataset.transforms._base import check_operations
from msjax.dataset.vision import _spatial
from msjax.dataset.vision._base import ImageTransform
from msjax.dataset.vision._cropping import (
    RandomCrop,
    RandomHorizontalFlip,
    RandomResize,
    RandomResizedCrop,
    RandomVerticalFlip,
    Resize,
)
from msjax.dataset.vision._enums import Inter

Boxed = tuple[np.ndarray, np.ndarray]


def _scaled(boxes: np.ndarray, old: Any, new: Any) -> np.ndarray:
    boxes[:, :4] *= np.tile(np.divide(new[:2], old[:2], dtype=np.float32)[::-1], 2)
    return boxes


def _cropped(boxes: np.ndarray, top: int, left: int, height: int, width: int) -> np.ndarray:
    """The parts of the boxes within a window. As in MindSpore, one that just touches it stays, with a size of 0."""
    starts = boxes[:, :2] - (left, top)
    ends = starts + boxes[:, 2:4]
    kept = ((ends >= 0) & (starts <= (width, height))).all(1)
    starts, ends = np.clip([starts, ends], 0, (width, height))
    boxes[:, :2], boxes[:, 2:4] = starts, ends - starts
    return boxes[kept]


class _WithBoxes(ImageTransform):
    def __call__(self, image: Any, boxes: Any) -> Boxed:  # type: ignore[override]
        image, boxes = np.asarray(image), np.array(boxes, np.float32)
        if boxes.ndim != 2 or boxes.shape[1] < 4:
            reject(RuntimeError, self._name, "boxes", "of shape (N, 4) or wider", boxes.shape)
        if (boxes[:, :4] < 0).any() or (boxes[:, :2] + boxes[:, 2:4] > image.shape[1::-1]).any():
            reject(RuntimeError, self._name, "boxes", f"within the image of shape {image.shape}", boxes.tolist())
        return self._move(image, boxes)

    def _move(self, image: np.ndarray, boxes: np.ndarray) -> Boxed:
        resized = self._apply(image)
        return resized, _scaled(boxes, image.shape, resized.shape)


class ResizeWithBBox(_WithBoxes, Resize):
    """`Resize` with boxes."""


class RandomResizeWithBBox(_WithBoxes, RandomResize):
    """`RandomResize` with boxes."""


class RandomCropWithBBox(_WithBoxes, RandomCrop):
    """`RandomCrop` with boxes, which are cut to the crop or dropped."""

    def _move(self, image: np.ndarray, boxes: np.ndarray) -> Boxed:
        image, top, left = self._cut(image)
        return image, _cropped(boxes, top, left, *self.size)


class RandomResizedCropWithBBox(_WithBoxes, RandomResizedCrop):
    """`RandomResizedCrop` with boxes, which are cut to the crop or dropped."""

    def _move(self, image: np.ndarray, boxes: np.ndarray) -> Boxed:
        image, window = self._cut(image)
        return image, _scaled(_cropped(boxes, *window), window[2:], self.size)


class _FlipWithBoxes(_WithBoxes):
    prob: float
    _vertically: bool

    def _move(self, image: np.ndarray, boxes: np.ndarray) -> Boxed:
        if draws().random() >= self.prob:
            return image, boxes
        axis = int(self._vertically)
        boxes[:, axis] = image.shape[1 - axis] - boxes[:, axis] - boxes[:, axis + 2]
        return _spatial.flip(image, self._vertically), boxes


class RandomHorizontalFlipWithBBox(_FlipWithBoxes, RandomHorizontalFlip):
    """`RandomHorizontalFlip` with boxes."""


class RandomVerticalFlipWithBBox(_FlipWithBoxes, RandomVerticalFlip):
    """`RandomVerticalFlip` with boxes."""


class BoundingBoxAugment(_WithBoxes):
    """Applies `transform` to the pixels of each box with probability `ratio`, and scales the result to the box."""

    def __init__(self, transform: Callable[..., Any], ratio: float = 0.3) -> None:
        (self.transform,) = check_operations(self._name, [transform])
        self.ratio = check_float(self._name, "ratio", ratio, "[0, 1]")

    def _parts(self) -> Sequence[Callable[..., Any]]:
        return [self.transform]

    def _move(self, image: np.ndarray, boxes: np.ndarray) -> Boxed:
        image = image.copy()
        for left, top, width, height in boxes[:, :4].astype(int).tolist():
            if draws().random() < self.ratio:
                changed = np.asarray(self.transform(_spatial.crop(image, top, left, height, width)))
                image[top : top + height, left : left + width] = _spatial.resize(changed, (height, width), Inter.LINEAR)
        return image, boxes
