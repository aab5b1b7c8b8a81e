"""Functions that change colours. Those that take a Pillow image as well as an array return the same kind."""

from collections.abc import Sequence

import cv2
import numpy as np
from PIL import Image, ImageEnhance, ImageOps

from msjax._core.arguments import reject
from msjax.dataset.vision._base import Picture, with_channels_of

_SMOOTHING = np.array([[1, 1, 1], [1, 5, 1], [1, 1, 1]], np.float32) / 13


def _rgb(owner: str, image: np.ndarray) -> np.ndarray:
    if image.shape[2:] != (3,):
        reject(RuntimeError, owner, "input", "an RGB image, of shape (H, W, 3)", image.shape)
    return image


def _whole(owner: str, image: np.ndarray) -> np.ndarray:
    if image.dtype.kind not in "iu":
        reject(RuntimeError, owner, "input", "an image of integers", image.dtype)
    return image


def _blend(image: np.ndarray, other: np.ndarray, factor: float) -> np.ndarray:
    factor = float(np.float32(factor))  # which decides how MindSpore rounds ties
    return with_channels_of(image, cv2.addWeighted(other, 1 - factor, image, factor, 0))


def brightness(image: Picture, factor: float) -> Picture:
    """Blend with black: 0 gives black, and 1 the image."""
    if isinstance(image, Image.Image):
        return ImageEnhance.Brightness(image).enhance(factor)
    return _blend(image, np.zeros_like(image), factor)


def contrast(image: Picture, factor: float) -> Picture:
    """Blend with the mean grey."""
    if isinstance(image, Image.Image):
        return ImageEnhance.Contrast(image).enhance(factor)
    mean = cv2.mean(cv2.cvtColor(_rgb("AdjustContrast", image), cv2.COLOR_RGB2GRAY))[0]
    return _blend(image, np.full_like(image, mean if image.dtype.kind == "f" else round(mean)), factor)


def saturation(image: Picture, factor: float) -> Picture:
    """Blend with the image in grey."""
    if isinstance(image, Image.Image):
        return ImageEnhance.Color(image).enhance(factor)
    grey = cv2.cvtColor(_rgb("AdjustSaturation", image), cv2.COLOR_RGB2GRAY)
    return _blend(image, cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB), factor)


def sharpness(image: Picture, factor: float) -> Picture:
    """Blend with the image smoothed, but for its edge."""
    if isinstance(image, Image.Image):
        return ImageEnhance.Sharpness(image).enhance(factor)
    smooth = image.copy()
    smooth[1:-1, 1:-1] = with_channels_of(image, cv2.filter2D(image, -1, _SMOOTHING))[1:-1, 1:-1]
    factor = float(np.float32(factor))  # `_blend` with its terms swapped, as MindSpore rounds here
    return with_channels_of(image, cv2.addWeighted(image, factor, smooth, 1 - factor, 0))


def hue(image: Picture, shift: float) -> Picture:
    """Turn the colour wheel by a share of a full turn."""
    steps = np.uint8(int(shift * 255) % 256)
    if isinstance(image, Image.Image):
        if len(image.getbands()) == 1 and image.mode != "P":
            return image
        hues, *rest = image.convert("HSV").split()
        return Image.merge("HSV", [Image.fromarray(np.asarray(hues) + steps), *rest]).convert(image.mode)
    hsv = cv2.cvtColor(_rgb("AdjustHue", image), cv2.COLOR_RGB2HSV_FULL)
    hsv[..., 0] = hsv[..., 0] + steps if image.dtype == np.uint8 else (hsv[..., 0] + shift * 360) % 360
    return cv2.cvtColor(hsv, cv2.COLOR_HSV2RGB_FULL)


def gamma(image: Picture, exponent: float, gain: float) -> Picture:
    """`gain * image ** exponent`, on a scale from 0 to 1."""
    table = np.clip(255.999 * gain * (np.arange(256) / 255) ** exponent, 0, 255).astype(np.uint8)
    if isinstance(image, Image.Image):
        return image.point(table.tolist() * len(image.getbands()))
    return np.clip(gain * image**exponent, 0, 1) if image.dtype.kind == "f" else table[image]


def auto_contrast(image: Picture, cutoff: float, ignore: Sequence[int] | None) -> Picture:
    """Stretch each channel to the full range, leaving out `cutoff` per cent at either end."""
    if isinstance(image, Image.Image):
        return ImageOps.autocontrast(image, cutoff, ignore)
    channels = cv2.split(_whole("AutoContrast", image))
    return with_channels_of(image, cv2.merge([_stretched(channel, cutoff, ignore) for channel in channels]))


def _stretched(channel: np.ndarray, cutoff: float, ignore: Sequence[int] | None) -> np.ndarray:
    counts = np.bincount(channel.ravel(), minlength=256)
    counts[list(ignore or ())] = 0
    totals = counts.cumsum()
    cut = int(totals[-1] * cutoff / 100)
    low, high = int(totals.searchsorted(cut, "right")), int(totals.searchsorted(totals[-1] - cut))
    if high <= low:
        return channel
    scale = np.float32(255 / (high - low))  # in double precision, as Pillow has it, some values would be one apart
    return np.clip(np.arange(256, dtype=np.float32) * scale - low * scale, 0, 255).astype(np.uint8)[channel]


def equalize(image: Picture) -> Picture:
    """Flatten each channel's histogram."""
    if isinstance(image, Image.Image):
        return ImageOps.equalize(image)
    return with_channels_of(image, cv2.merge([cv2.equalizeHist(channel) for channel in cv2.split(image)]))


def invert(image: Picture) -> Picture:
    """The negative."""
    return ImageOps.invert(image) if isinstance(image, Image.Image) else 255 - image


def posterize(image: np.ndarray, bits: int) -> np.ndarray:
    """Keep the highest `bits` of each value."""
    return _whole("Posterize", image) & np.uint8(256 - 2 ** (8 - bits))


def solarize(image: np.ndarray, low: float, high: float) -> np.ndarray:
    """Invert the values from `low` to `high`, or all from there up if the two are equal."""
    return np.where((image >= low) & ((image <= high) | (low == high)), 255 - image, image)
