"""Transforms as functions: of Pillow images, and after `to_tensor` of arrays of shape (C, H, W)."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from msjax.dataset import vision
from msjax.dataset.transforms._base import is_pil as is_pil
from msjax.dataset.vision._base import Fill, Picture, Size, to_pil as to_pil
from msjax.dataset.vision._enums import Border, Inter
from msjax.dataset.vision._spatial import crop as crop
from msjax.dataset.vision._tones import (
    brightness,
    contrast,
    equalize as equalize,
    gamma,
    hue,
    invert,
    saturation,
)

adjust_brightness, adjust_contrast, adjust_saturation = brightness, contrast, saturation
adjust_gamma, adjust_hue, invert_color = gamma, hue, invert

augment_error_message = "A Pillow image is needed, but got {}. Decode(to_pil=True) and ToPIL() make one."


def is_numpy(img: Any) -> bool:
    """Whether `img` is an array."""
    return isinstance(img, np.ndarray)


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
