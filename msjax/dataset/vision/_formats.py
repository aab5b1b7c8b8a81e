"""Transforms between layouts, dtypes, scales and colour spaces."""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np

from msjax._core import dtypes
from msjax._core.arguments import check_bool, check_choice, check_float, check_type, reject
from msjax.dataset.transforms._arrays import TypeCast
from msjax.dataset.transforms._base import TensorOperation
from msjax.dataset.vision._base import ImageTransform, Picture, to_pil
from msjax.dataset.vision._enums import ConvertMode


class ToPIL(TensorOperation):
    """Makes a Pillow image, so that the transforms after it go through Pillow.

    Examples:
        >>> vision.ToPIL()(np.zeros((4, 6, 3), np.uint8)).size
        (6, 4)
    """

    _pillow = True

    def __call__(self, img: Picture) -> Picture:  # type: ignore[override]
        return to_pil(img)


class ToNumpy(TensorOperation):
    """Makes an array of a Pillow image."""

    _pillow = True

    def _apply(self, image: np.ndarray) -> np.ndarray:
        return image.copy()


class ToType(TypeCast):
    """`TypeCast`."""


class HWC2CHW(ImageTransform):
    """Moves the channels to the front. An image without a channel axis stays as it is.

    Examples:
        >>> vision.HWC2CHW()(np.zeros((4, 6, 3))).shape
        (3, 4, 6)
    """

    def _apply(self, image: np.ndarray) -> np.ndarray:
        return np.moveaxis(image, 2, 0).copy() if image.ndim == 3 else image


class ToTensor(ImageTransform):
    """Makes an array of shape (C, H, W), divided by 255.

    It takes a Pillow image, or an array of shape (H, W, C).

    Args:
        output_type: The dtype of the result.

    Examples:
        >>> image = vision.ToTensor()(np.full((4, 6, 3), 255, np.uint8))
        >>> image.shape, float(image.max())
        ((3, 4, 6), 1.0)
    """

    def __init__(self, output_type: Any = np.float32) -> None:
        self.output_type = dtypes.as_type(output_type).dtype

    def _apply(self, image: np.ndarray) -> np.ndarray:
        scaled = np.multiply(np.moveaxis(np.atleast_3d(image), 2, 0), 1 / 255, dtype=np.float32, order="C")
        return scaled.astype(self.output_type, copy=False)


class Rescale(TensorOperation):
    """`image * rescale + shift`, as Float32.

    Examples:
        >>> vision.Rescale(0.5, shift=-1.0)(np.uint8([[0, 4]])).tolist()
        [[-1.0, 1.0]]
    """

    def __init__(self, rescale: float, shift: float) -> None:
        self.rescale, self.shift = check_float("Rescale", "rescale", rescale), check_float("Rescale", "shift", shift)

    def _apply(self, image: np.ndarray) -> np.ndarray:
        return image.astype(np.float32) * self.rescale + self.shift


class Normalize(ImageTransform):
    """`(image - mean) / std` for each channel, as Float32. The channels are last, or first without `is_hwc`.

    Examples:
        >>> vision.Normalize(mean=[128], std=[64])(np.full((1, 2, 1), 192, np.uint8)).tolist()
        [[[1.0], [1.0]]]
    """

    def __init__(self, mean: Sequence[float], std: Sequence[float], is_hwc: bool = True) -> None:
        for name, values in (("mean", mean), ("std", std)):
            check_type(self._name, name, values, list, tuple, np.ndarray)
        self.mean = np.array([check_float(self._name, "mean", value) for value in mean], np.float32)
        self.std = np.array([check_float(self._name, "std", value, "(0, inf)") for value in std], np.float32)
        if len(mean) != len(std):
            reject(ValueError, self._name, "std", f"{len(mean)} numbers, like 'mean'", std)
        self.is_hwc = check_bool(self._name, "is_hwc", is_hwc)
        self._table = (np.arange(256, dtype=np.float32)[:, None, None] - self.mean) / self.std

    def _apply(self, image: np.ndarray) -> np.ndarray:
        channels = 1 if image.ndim == 2 else image.shape[2 if self.is_hwc else 0]
        if len(self.mean) not in (1, channels):
            raise RuntimeError(
                f"{self._name} has {len(self.mean)} means, but with is_hwc={self.is_hwc} an image of shape "
                f"{image.shape} has {channels} channels."
            )
        if self.is_hwc and image.dtype == np.uint8 and channels == 3:  # NumPy is slow along so short an axis
            return cv2.LUT(image, self._table)
        shape = (-1,) if self.is_hwc or image.ndim == 2 else (-1, 1, 1)
        result = np.subtract(image, self.mean.reshape(shape), dtype=np.float32)
        return np.divide(result, self.std.reshape(shape), out=result)


class NormalizePad(Normalize):
    """`Normalize`, and then one more channel of zeros."""

    def __init__(
        self, mean: Sequence[float], std: Sequence[float], dtype: str = "float32", is_hwc: bool = True
    ) -> None:
        super().__init__(mean, std, is_hwc)
        self.dtype = check_choice("NormalizePad", "dtype", dtype, ["float32", "float16"])

    def _apply(self, image: np.ndarray) -> np.ndarray:
        axis, result = 2 if self.is_hwc else 0, super()._apply(image).astype(self.dtype)
        result = np.expand_dims(result, axis) if result.ndim == 2 else result
        return np.insert(result, result.shape[axis], 0, axis)


class ConvertColor(ImageTransform):
    """Converts between RGB, BGR, grey and their forms with alpha."""

    def __init__(self, convert_mode: ConvertMode) -> None:
        self.convert_mode = check_type("ConvertColor", "convert_mode", convert_mode, ConvertMode)

    def _apply(self, image: np.ndarray) -> np.ndarray:
        return cv2.cvtColor(image, self.convert_mode)


class _ColorSpace(ImageTransform):
    _pillow = True

    def __init__(self, is_hwc: bool = False) -> None:
        self.is_hwc = check_bool(self._name, "is_hwc", is_hwc)

    def _apply(self, image: np.ndarray) -> np.ndarray:
        axis = 2 if self.is_hwc else 0
        if image.ndim != 3 or image.shape[axis] != 3:
            reject(TypeError, self._name, "input", f"an image with 3 channels on axis {axis}", image.shape)
        return np.stack(self._convert(*np.moveaxis(image.astype(np.float64), axis, 0)), axis)

    def _convert(self, *channels: Any, **unused: Any) -> list[np.ndarray]:
        raise NotImplementedError


class RgbToHsv(_ColorSpace):
    """Converts to hue and saturation from 0 to 1, and value, in Float64."""

    def _convert(self, red: np.ndarray, green: np.ndarray, blue: np.ndarray) -> list[np.ndarray]:
        value = np.maximum.reduce([red, green, blue])
        spread = value - np.minimum.reduce([red, green, blue])
        sixths = np.select(
            [value == red, value == green], [green - blue, 2 * spread + blue - red], 4 * spread + red - green
        )
        return [sixths / np.where(spread, spread, 1) / 6 % 1, spread / np.where(value, value, 1), value]


class HsvToRgb(_ColorSpace):
    """Undoes `RgbToHsv`."""

    def _convert(self, hue: np.ndarray, saturation: np.ndarray, value: np.ndarray) -> list[np.ndarray]:
        phases = [(start + hue * 6) % 6 for start in (5, 3, 1)]
        return [value * (1 - saturation * np.clip(np.minimum(phase, 4 - phase), 0, 1)) for phase in phases]


class LinearTransformation(TensorOperation):
    """`(image - mean_vector) @ transformation_matrix` on the flattened image, as for whitening."""

    _pillow = True

    def __init__(self, transformation_matrix: np.ndarray, mean_vector: np.ndarray) -> None:
        self.transformation_matrix, self.mean_vector = np.asarray(transformation_matrix), np.asarray(mean_vector)
        if (shape := self.transformation_matrix.shape) != self.mean_vector.shape * 2:
            reject(ValueError, self._name, "transformation_matrix", "square, and as long as 'mean_vector'", shape)

    def _apply(self, image: np.ndarray) -> np.ndarray:
        return ((image.ravel() - self.mean_vector) @ self.transformation_matrix).reshape(image.shape)
