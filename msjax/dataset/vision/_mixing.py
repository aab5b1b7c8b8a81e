"""Transforms that hide parts of an image, or mix the images of a batch."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from msjax._core.arguments import check_bool, check_float, check_int, check_type, reject
from msjax.dataset._seeding import draws
from msjax.dataset.transforms._base import TensorOperation
from msjax.dataset.vision._base import ImageTransform
from msjax.dataset.vision._enums import ImageBatchFormat


def _box_around_a_point(rows: int, columns: int, height: int, width: int) -> tuple[slice, slice]:
    top, left = draws().randrange(rows) - height // 2, draws().randrange(columns) - width // 2
    return slice(max(0, top), min(rows, top + height)), slice(max(0, left), min(columns, left + width))


class Erase(ImageTransform):
    """Fills a window with `value`."""

    def __init__(self, top: int, left: int, height: int, width: int, value: Any = 0.0, inplace: bool = False) -> None:
        rows = slice(self._count("top", top, 0), top + self._count("height", height))
        self._window = rows, slice(self._count("left", left, 0), left + self._count("width", width))
        self.value, self.inplace = value, check_bool("Erase", "inplace", inplace)

    def _apply(self, image: np.ndarray) -> np.ndarray:
        image = image if self.inplace and image.flags.writeable else image.copy()
        image[self._window] = self.value
        return image


class CutOut(ImageTransform):
    """Blackens random squares, which may reach over the edge."""

    def __init__(self, length: int, num_patches: int = 1, is_hwc: bool = True) -> None:
        self.length, self.num_patches = self._count("length", length), self._count("num_patches", num_patches)
        self.is_hwc = check_bool(self._name, "is_hwc", is_hwc)

    def _apply(self, image: np.ndarray) -> np.ndarray:
        image = image.copy()
        pixels = image if self.is_hwc else np.moveaxis(image, 0, 2)
        if self.length > min(pixels.shape[:2]):
            reject(RuntimeError, self._name, "length", f"within the image's {pixels.shape[:2]}", self.length)
        for _ in range(self.num_patches):
            pixels[_box_around_a_point(pixels.shape[0], pixels.shape[1], self.length, self.length)] = 0
        return image


class RandomErasing(ImageTransform):
    """With probability `prob`, fills a random window of a (C, H, W) array with `value`, or with noise for "random"."""

    _pillow = True

    def __init__(
        self,
        prob: float = 0.5,
        scale: Sequence[float] = (0.02, 0.33),
        ratio: Sequence[float] = (0.3, 3.3),
        value: Any = 0,
        inplace: bool = False,
        max_attempts: int = 10,
    ) -> None:
        self.prob, self.max_attempts = self._probability(prob), self._count("max_attempts", max_attempts)
        self.scale, self.ratio = self._range("scale", scale, "[0, inf)"), self._range("ratio", ratio, "(0, inf)")
        if isinstance(value, str) and value != "random":
            reject(ValueError, self._name, "value", "a number, one for each channel, or 'random'", value)
        self.value, self.inplace = value, check_bool(self._name, "inplace", inplace)

    def _apply(self, image: np.ndarray) -> np.ndarray:
        (channels, rows, columns), draw = image.shape, draws()
        for _ in range(self.max_attempts if draw.random() < self.prob else 0):
            aspect = draw.uniform(*self.ratio)
            width = round(math.sqrt(rows * columns * draw.uniform(*self.scale) * aspect))
            if (height := round(width / aspect)) < rows and width < columns:
                top, left = draw.randint(0, rows - height), draw.randint(0, columns - width)
                if isinstance(self.value, str):
                    values = np.random.default_rng(draw.getrandbits(64)).normal(size=(channels, height, width))
                else:
                    values = np.reshape(self.value, (-1, 1, 1))
                image = image if self.inplace else image.copy()
                image[:, top : top + height, left : left + width] = values
                break
        return image


class _BatchMixer(TensorOperation):
    def __init__(self, alpha: float) -> None:
        self.alpha = check_float(self._name, "alpha", alpha, "(0, inf)")

    def _check(self, images: np.ndarray, labels: np.ndarray) -> None:
        if images.ndim != 4 or labels.ndim < 2 or len(images) != len(labels):
            reject(
                RuntimeError, self._name, "input", "batches of images and one-hot labels", (images.shape, labels.shape)
            )

    def _share(self) -> float:
        return draws().betavariate(self.alpha, self.alpha)


class MixUpBatch(_BatchMixer):
    """Blends a batch of images and one-hot labels with itself reordered, by one share from Beta(alpha, alpha)."""

    def __init__(self, alpha: float = 1.0) -> None:
        super().__init__(alpha)

    def _apply(self, images: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        self._check(images, labels)
        share, others = self._share(), draws().sample(range(len(images)), len(images))
        mixed = (share * images + (1 - share) * images[others]).astype(images.dtype)
        return mixed, (share * labels + (1 - share) * labels[others]).astype(np.float32)


class CutMixBatch(_BatchMixer):
    """Pastes into each image, with probability `prob`, a window of another, and blends their one-hot labels."""

    def __init__(self, image_batch_format: ImageBatchFormat, alpha: float = 1.0, prob: float = 1.0) -> None:
        super().__init__(alpha)
        self.image_batch_format = check_type(self._name, "image_batch_format", image_batch_format, ImageBatchFormat)
        self.prob = check_float(self._name, "prob", prob, "[0, 1]")

    def _apply(self, images: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        self._check(images, labels)
        axis = 3 if self.image_batch_format == ImageBatchFormat.NHWC else 1
        mixed, mixed_labels = images.copy(), labels.astype(np.float32)
        source, target = np.moveaxis(images, axis, 3), np.moveaxis(mixed, axis, 3)
        rows, columns = source.shape[1:3]
        for index, other in enumerate(draws().sample(range(len(images)), len(images))):
            if draws().random() < self.prob:
                side = math.sqrt(1 - self._share())
                box = _box_around_a_point(rows, columns, int(rows * side), int(columns * side))
                target[index][box] = patch = source[other][box]
                share = patch.size / source[other].size
                mixed_labels[index] = (1 - share) * labels[index] + share * labels[other]
        return mixed, mixed_labels


class MixUp(_BatchMixer):
    """Blends each image and one-hot label with the next in the batch, or without `is_single` with the last result."""

    _pillow = True

    def __init__(self, batch_size: int, alpha: float, is_single: bool = True) -> None:
        super().__init__(alpha)
        self.batch_size = check_int("MixUp", "batch_size", batch_size, 1)
        self._ordered = not check_bool("MixUp", "is_single", is_single)
        self._last: tuple[np.ndarray, ...] = ()

    def _apply(self, images: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, ...]:
        shares, mixed = np.array([self._share() for _ in range(self.batch_size)]), []
        for place, (batch, rank) in enumerate([(images, 4), (labels, 2)]):
            other = np.roll(batch, -1, 0) if not self._ordered else self._last[place] if self._last else batch
            share = shares.reshape(-1, *[1] * (rank - 1))
            mixed.append(share * batch + (1 - share) * other)
        self._last = tuple(mixed) if self._ordered else ()
        return tuple(mixed)
