"""The base of image transforms, and checks of the arguments that they share."""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
from PIL import Image

from msjax._core.arguments import check_float, check_int, check_ints, check_type, reject
from msjax._core.tensor import Tensor
from msjax.dataset._seeding import draws
from msjax.dataset.transforms._base import TensorOperation
from msjax.dataset.vision._enums import Inter

Picture = Any  # an array of shape (H, W) or (H, W, C), or a Pillow image
Size = int | Sequence[int]
Fill = int | Sequence[int]
Range = float | Sequence[float]


class ImageTransform(TensorOperation):
    """A function of one image. Several images, or a stack of them, all get the same random draws."""

    _keeps_pil = False  # whether a Pillow image goes through Pillow and stays one, rather than becoming an array

    def __call__(self, *images: Any) -> Any:
        if len(images) == 1:
            return self._one(images[0])
        return tuple(self._alike(images))

    def _alike(self, images: Any) -> list[Any]:
        results, state = [], draws().getstate()
        for image in images:
            draws().setstate(state)
            results.append(self._one(image))
        return results

    def _one(self, image: Any) -> Any:
        if isinstance(image, Image.Image) and self._keeps_pil:
            return self._apply(image)
        array = np.asarray(check_type(self._name, "input", image, np.ndarray, Image.Image, Tensor))
        if array.ndim < 2:
            reject(RuntimeError, self._name, "input", "a decoded image, of shape (H, W) or (H, W, C)", array.shape)
        try:
            return np.stack(self._alike(array)) if array.ndim > 3 else self._apply(array)
        except cv2.error as error:
            message = f"'{self._name}' cannot take an image of dtype {array.dtype} and shape {array.shape}."
            raise RuntimeError(message) from error

    def _probability(self, prob: float) -> float:
        return check_float(self._name, "prob", prob, "[0, 1]")

    def _pair(self, name: str, size: Size) -> tuple[int, int]:
        height, width = check_ints(self._name, name, size, 2, 1)
        return height, width

    def _fill(self, fill_value: Fill) -> tuple[int, ...]:
        if max(fill := check_ints(self._name, "fill_value", fill_value, 3, 0)) > 255:
            reject(ValueError, self._name, "fill_value", "at most 255", fill_value)
        return fill

    def _inter(self, interpolation: Inter) -> Inter:
        return check_type(self._name, "interpolation", interpolation, Inter)

    def _count(self, name: str, value: int, minimum: int = 1) -> int:
        return check_int(self._name, name, value, minimum)

    def _range(self, name: str, value: Any, interval: str, center: float | None = None) -> tuple[float, float]:
        """A (low, high) pair within `interval`. With a `center`, a single number is the distance from it."""
        if center is not None and not isinstance(value, list | tuple):
            distance = check_float(self._name, name, value, "[0, inf)")
            value = (max(center - distance, float(interval[1:].split(",")[0])), center + distance)
        if len(check_type(self._name, name, value, list, tuple)) != 2 or value[0] > value[1]:
            reject(ValueError, self._name, name, "a pair (low, high)", value)
        return check_float(self._name, name, value[0], interval), check_float(self._name, name, value[1], interval)


class DualTransform(ImageTransform):
    """A transform with a way for arrays and one for Pillow images, whose pixels differ as they do in MindSpore."""

    _keeps_pil = True


class PillowTransform(DualTransform):
    """A transform that MindSpore has only for Pillow images. An array is converted and converted back."""

    _pillow = True

    def _one(self, image: Any) -> Any:
        if isinstance(image, Image.Image):
            return self._apply(image)
        result = self._apply(to_pil(image))
        return tuple(map(np.array, result)) if isinstance(result, tuple) else np.array(result)


def to_pil(image: Picture) -> Image.Image:
    """`image` as a Pillow image."""
    if isinstance(check_type("ToPIL", "input", image, np.ndarray, Image.Image), Image.Image):
        return image
    if image.ndim not in (2, 3) or (image.ndim == 3 and image.shape[2] > 4):
        reject(ValueError, "ToPIL", "input", "of shape (H, W) or (H, W, C) with at most 4 channels", image.shape)
    return Image.fromarray(image[..., 0] if image.shape[2:] == (1,) else image)


def height_and_width(image: Picture) -> tuple[int, int]:
    """The size of an image."""
    return (image.height, image.width) if isinstance(image, Image.Image) else image.shape[:2]


def with_channels_of(image: np.ndarray, result: np.ndarray) -> np.ndarray:
    """`result` with the single channel of `image`, an axis that OpenCV drops."""
    return result[..., None] if result.ndim < image.ndim else result
