"""Transforms as functions: of Pillow images, and after `to_tensor` of arrays of shape (C, H, W)."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from PIL import Image

from msjax.dataset import vision
from msjax.dataset.vision import _spatial
from msjax.dataset.vision._base import Fill, Picture, Size
from msjax.dataset.vision._enums import Border, Inter

augment_error_message = "A Pillow image is needed, but got {}. Decode(to_pil=True) and ToPIL() make one."


def is_numpy(img: Any) -> bool:
    """Whether `img` is an array."""
    return isinstance(img, np.ndarray)


def is_pil(img: Any) -> bool:
    """Whether `img` is a Pillow image."""
    return isinstance(img, Image.Image)


def to_pil(img: Picture) -> Picture:
    """`ToPIL`."""
    return vision.ToPIL()(img)


def decode(img: Any) -> Picture:
    """An encoded image as a Pillow image."""
    return vision.Decode(to_pil=True)(img)


def hwc_to_chw(img: np.ndarray) -> np.ndarray:
    """`HWC2CHW`."""
    return vision.HWC2CHW()(img)


def to_tensor(img: Picture, output_type: Any) -> np.ndarray:
    """`ToTensor`."""
    return vision.ToTensor(output_type)(img)


def normalize(
    img: np.ndarray, mean: Sequence[float], std: Sequence[float], pad_channel: bool = False, dtype: str = "float32"
) -> np.ndarray:
    """`Normalize`, or with `pad_channel` `NormalizePad`."""
    return (vision.NormalizePad(mean, std, dtype, False) if pad_channel else vision.Normalize(mean, std, False))(img)


def horizontal_flip(img: Picture) -> Picture:
    """Swap left and right."""
    return vision.RandomHorizontalFlip(1.0)(img)


def vertical_flip(img: Picture) -> Picture:
    """Swap top and bottom."""
    return vision.RandomVerticalFlip(1.0)(img)


def resize(img: Picture, size: Size, interpolation: Inter = Inter.BILINEAR) -> Picture:
    """`Resize`. Pillow's own filters are accepted too."""
    return vision.Resize(size, Inter(interpolation))(img)


def crop(img: Picture, top: int, left: int, height: int, width: int) -> Picture:
    """A window."""
    return _spatial.crop(img, top, left, height, width)


def center_crop(img: Picture, size: Size) -> Picture:
    """`CenterCrop`."""
    return vision.CenterCrop(size)(img)


def pad(img: Picture, padding: Size, fill_value: Fill, padding_mode: str) -> Picture:
    """`Pad`."""
    return vision.Pad(padding, fill_value, Border(padding_mode))(img)


def rotate(img: Picture, angle: float, resample: Inter, expand: bool, center: Any, fill_value: Fill) -> Picture:
    """Turn anticlockwise by `angle` degrees."""
    return vision.RandomRotation((angle, angle), Inter(resample), expand, center, fill_value)(img)


def grayscale(img: Picture, num_output_channels: int) -> Picture:
    """`Grayscale`."""
    return vision.Grayscale(num_output_channels)(img)


def adjust_brightness(img: Picture, brightness_factor: float) -> Picture:
    """`AdjustBrightness`."""
    return vision.AdjustBrightness(brightness_factor)(img)


def adjust_contrast(img: Picture, contrast_factor: float) -> Picture:
    """`AdjustContrast`."""
    return vision.AdjustContrast(contrast_factor)(img)


def adjust_saturation(img: Picture, saturation_factor: float) -> Picture:
    """`AdjustSaturation`."""
    return vision.AdjustSaturation(saturation_factor)(img)


def adjust_hue(img: Picture, hue_factor: float) -> Picture:
    """`AdjustHue`."""
    return vision.AdjustHue(hue_factor)(img)


def adjust_gamma(img: Picture, gamma: float, gain: float) -> Picture:
    """`AdjustGamma`."""
    return vision.AdjustGamma(gamma, gain)(img)


def equalize(img: Picture) -> Picture:
    """`Equalize`."""
    return vision.Equalize()(img)


def invert_color(img: Picture) -> Picture:
    """`Invert`."""
    return vision.Invert()(img)
