"""Transforms that change colours. A factor of 1 changes nothing."""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
from PIL import Image

from msjax._core.arguments import check_choice, check_float, check_ints, reject
from msjax.dataset._seeding import draws
from msjax.dataset.vision import _tones
from msjax.dataset.vision._base import (
    DualTransform,
    ImageTransform,
    Picture,
    PillowTransform,
    Range,
    Size,
    with_channels_of,
)

# ImageNet's principal components of colour (the columns), scaled by their eigenvalues.
_LIGHTING = np.array([[-0.5675, 0.7192, 0.4009], [-0.5808, -0.0045, -0.814], [-0.5836, -0.6948, 0.4203]])
_LIGHTING *= [55.46, 4.794, 1.148]


class AdjustBrightness(DualTransform):
    """Blends with black."""

    def __init__(self, brightness_factor: float) -> None:
        self.factor = check_float(self._name, "brightness_factor", brightness_factor, "[0, inf)")

    def _apply(self, image: Picture) -> Picture:
        return _tones.brightness(image, self.factor)


class AdjustContrast(DualTransform):
    """Blends with the mean grey."""

    def __init__(self, contrast_factor: float) -> None:
        self.factor = check_float(self._name, "contrast_factor", contrast_factor, "[0, inf)")

    def _apply(self, image: Picture) -> Picture:
        return _tones.contrast(image, self.factor)


class AdjustSaturation(DualTransform):
    """Blends with the image in grey."""

    def __init__(self, saturation_factor: float) -> None:
        self.factor = check_float(self._name, "saturation_factor", saturation_factor, "[0, inf)")

    def _apply(self, image: Picture) -> Picture:
        return _tones.saturation(image, self.factor)


class AdjustSharpness(ImageTransform):
    """Blends with the image smoothed."""

    def __init__(self, sharpness_factor: float) -> None:
        self.factor = check_float(self._name, "sharpness_factor", sharpness_factor, "[0, inf)")

    def _apply(self, image: Picture) -> Picture:
        return _tones.sharpness(image, self.factor)


class AdjustHue(DualTransform):
    """Turns the colour wheel by a share of a full turn."""

    def __init__(self, hue_factor: float) -> None:
        self.factor = check_float(self._name, "hue_factor", hue_factor, "[-0.5, 0.5]")

    def _apply(self, image: Picture) -> Picture:
        return _tones.hue(image, self.factor)


class AdjustGamma(DualTransform):
    """`gain * image ** gamma`, on a scale from 0 to 1."""

    def __init__(self, gamma: float, gain: float = 1) -> None:
        self.gamma = check_float(self._name, "gamma", gamma, "[0, inf)")
        self.gain = check_float(self._name, "gain", gain)

    def _apply(self, image: Picture) -> Picture:
        return _tones.gamma(image, self.gamma, self.gain)


class RandomColorAdjust(DualTransform):
    """Adjusts four things in a random order, each by a factor in a range or within a distance of no change.

    Args:
        brightness: A number b for factors from 1 - b to 1 + b, or the pair of the bounds. `contrast` and `saturation`
            are alike.
        hue: A number h for shifts from -h to h turns of the colour wheel, or the pair of the bounds. They lie within
            ±0.5.

    Examples:
        >>> vision.RandomColorAdjust(brightness=(2, 2))(np.full((1, 1, 3), 50, np.uint8)).tolist()
        [[[100, 100, 100]]]
    """

    def __init__(
        self, brightness: Range = (1, 1), contrast: Range = (1, 1), saturation: Range = (1, 1), hue: Range = (0, 0)
    ) -> None:
        self.brightness = self._range("brightness", brightness, "[0, inf)", center=1)
        self.contrast = self._range("contrast", contrast, "[0, inf)", center=1)
        self.saturation = self._range("saturation", saturation, "[0, inf)", center=1)
        self.hue = self._range("hue", hue, "[-0.5, 0.5]", center=0)

    def _apply(self, image: Picture) -> Picture:
        changes: list[tuple[Any, tuple[float, float], int]] = [
            (_tones.brightness, self.brightness, 1),
            (_tones.contrast, self.contrast, 1),
            (_tones.saturation, self.saturation, 1),
            (_tones.hue, self.hue, 0),
        ]
        for change, limits, neutral in draws().sample(changes, 4):
            # A neutral hue still rounds through HSV, which MindSpore skips only for arrays.
            if limits != (neutral, neutral) or isinstance(image, Image.Image):
                image = change(image, draws().uniform(*limits))
        return image


class RandomColor(DualTransform):
    """Adjusts the saturation by a factor in the range `degrees`."""

    def __init__(self, degrees: Sequence[float] = (0.1, 1.9)) -> None:
        self.degrees = self._range("degrees", degrees, "[0, inf)")

    def _apply(self, image: Picture) -> Picture:
        return _tones.saturation(image, draws().uniform(*self.degrees))


class RandomSharpness(RandomColor):
    """Adjusts the sharpness by a factor in the range `degrees`."""

    def _apply(self, image: Picture) -> Picture:
        return _tones.sharpness(image, draws().uniform(*self.degrees))


class AutoContrast(DualTransform):
    """Stretches each channel to the full range, leaving out `cutoff` per cent at each end and the values `ignore`."""

    def __init__(self, cutoff: float = 0.0, ignore: Size | None = None) -> None:
        self.cutoff = check_float(self._name, "cutoff", cutoff, "[0, 50)")
        self.ignore = None if ignore is None else check_ints(self._name, "ignore", ignore, minimum=0)

    def _apply(self, image: Picture) -> Picture:
        return _tones.auto_contrast(image, self.cutoff, self.ignore)


class Equalize(DualTransform):
    """Flattens each channel's histogram."""

    def _apply(self, image: Picture) -> Picture:
        return _tones.equalize(image)


class Invert(DualTransform):
    """Gives the negative."""

    def _apply(self, image: Picture) -> Picture:
        return _tones.invert(image)


class _Sometimes(ImageTransform):
    def __init__(self, transform: ImageTransform, prob: float) -> None:
        self._transform, self.prob = transform, self._probability(prob)

    def _apply(self, image: np.ndarray) -> np.ndarray:
        return self._transform(image) if draws().random() < self.prob else image


class RandomAdjustSharpness(_Sometimes):
    """`AdjustSharpness`, with probability `prob`."""

    def __init__(self, degree: float, prob: float = 0.5) -> None:
        super().__init__(AdjustSharpness(degree), prob)


class RandomAutoContrast(_Sometimes):
    """`AutoContrast`, with probability `prob`."""

    def __init__(self, cutoff: float = 0.0, ignore: Size | None = None, prob: float = 0.5) -> None:
        super().__init__(AutoContrast(cutoff, ignore), prob)


class RandomEqualize(_Sometimes):
    """`Equalize`, with probability `prob`."""

    def __init__(self, prob: float = 0.5) -> None:
        super().__init__(Equalize(), prob)


class RandomInvert(_Sometimes):
    """`Invert`, with probability `prob`."""

    def __init__(self, prob: float = 0.5) -> None:
        super().__init__(Invert(), prob)


class Posterize(ImageTransform):
    """Keeps the highest `bits` of each value."""

    def __init__(self, bits: int) -> None:
        self.bits = check_choice("Posterize", "bits", self._count("bits", bits, 0), range(9))

    def _apply(self, image: np.ndarray) -> np.ndarray:
        return _tones.posterize(image, self.bits)


class RandomPosterize(ImageTransform):
    """`Posterize` with a number of bits in a range."""

    def __init__(self, bits: Size = (8, 8)) -> None:
        self.bits = check_ints(self._name, "bits", bits, 2)
        self._range("bits", self.bits, "[1, 8]")

    def _apply(self, image: np.ndarray) -> np.ndarray:
        return _tones.posterize(image, draws().randint(*self.bits))


class Solarize(ImageTransform):
    """Inverts the values in a range. One number, or two equal ones, mean all values from there up."""

    def __init__(self, threshold: Range) -> None:
        limits = threshold if isinstance(threshold, Sequence) else (threshold, threshold)
        self.threshold = self._range("threshold", limits, "[0, 255]")

    def _apply(self, image: np.ndarray) -> np.ndarray:
        return _tones.solarize(image, *self.threshold)


class RandomSolarize(Solarize):
    """Inverts the values in a random part of the range `threshold`."""

    def __init__(self, threshold: Sequence[int] = (0, 255)) -> None:
        super().__init__(threshold)

    def _apply(self, image: np.ndarray) -> np.ndarray:
        return _tones.solarize(image, *sorted(draws().randint(*map(int, self.threshold)) for _ in range(2)))


class Grayscale(PillowTransform):
    """Converts to grey, in one channel or three equal ones."""

    def __init__(self, num_output_channels: int = 1) -> None:
        self.num_output_channels = check_choice("Grayscale", "num_output_channels", num_output_channels, [1, 3])

    def _apply(self, image: Picture) -> Picture:
        return image.convert("L").convert("L" if self.num_output_channels == 1 else "RGB")


class RandomGrayscale(PillowTransform):
    """Converts to grey with probability `prob`, keeping the number of channels."""

    def __init__(self, prob: float = 0.1) -> None:
        self.prob = self._probability(prob)

    def _apply(self, image: Picture) -> Picture:
        return image.convert("L").convert("RGB") if draws().random() < self.prob and image.mode != "L" else image


class RandomLighting(DualTransform):
    """Adds AlexNet's colour noise, with the standard deviation `alpha`."""

    def __init__(self, alpha: float = 0.05) -> None:
        self.alpha = check_float(self._name, "alpha", alpha, "[0, inf)")

    def _apply(self, image: Picture) -> Picture:
        if isinstance(image, Image.Image):
            return Image.fromarray(self._apply(np.asarray(image.convert("RGB"))))
        noise = _LIGHTING @ [draws().gauss(0, self.alpha) for _ in range(3)]
        return np.clip(image + noise, 0, 255).astype(image.dtype)


class GaussianBlur(ImageTransform):
    """Blurs with a kernel of odd (width, height). By default `sigma` follows from the size."""

    def __init__(self, kernel_size: Size, sigma: Range | None = None) -> None:
        self.kernel_size = self._pair("kernel_size", kernel_size)
        if not all(size % 2 for size in self.kernel_size):
            reject(ValueError, "GaussianBlur", "kernel_size", "odd", kernel_size)
        # As in MindSpore, one default serves both directions, and follows from the width.
        sigmas = sigma if isinstance(sigma, Sequence) else [sigma or 0] * 2
        sizes = self.kernel_size if isinstance(sigma, Sequence) else self.kernel_size[:1] * 2
        if len(sigmas) != 2:
            reject(TypeError, "GaussianBlur", "sigma", "a number or two", sigma)
        self.sigma = [
            check_float("GaussianBlur", "sigma", value, "[0, inf)") or size * 0.15 + 0.35
            for value, size in zip(sigmas, sizes, strict=True)
        ]

    def _apply(self, image: np.ndarray) -> np.ndarray:
        return with_channels_of(image, cv2.GaussianBlur(image, self.kernel_size, self.sigma[0], sigmaY=self.sigma[1]))
