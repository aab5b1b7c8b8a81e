"""MindSpore 1's transforms of Pillow images. After `ToTensor`, images are arrays of shape (C, H, W).

Two numbers of padding are (left and top, right and bottom), as in `c_transforms`.
"""

from collections.abc import Sequence

import numpy as np

from msjax._core.arguments import check_bool
from msjax.dataset import vision
from msjax.dataset.vision import (
    HWC2CHW as HWC2CHW,
    Border as Border,
    FiveCrop as FiveCrop,
    Grayscale as Grayscale,
    HsvToRgb as HsvToRgb,
    Inter as Inter,
    LinearTransformation as LinearTransformation,
    MixUp as MixUp,
    RandomErasing as RandomErasing,
    RandomGrayscale as RandomGrayscale,
    RandomPerspective as RandomPerspective,
    RgbToHsv as RgbToHsv,
    TenCrop as TenCrop,
    ToPIL as ToPIL,
    ToTensor as ToTensor,
    ToType as ToType,
    UniformAugment as UniformAugment,
    c_transforms,
)
from msjax.dataset.vision._base import ImageTransform


class Decode(vision.Decode):
    """Decodes to a Pillow image."""

    def __init__(self) -> None:
        super().__init__(to_pil=True)


class Normalize(vision.Normalize):
    """`vision.Normalize` with the channels first."""

    def __init__(self, mean: Sequence[float], std: Sequence[float]) -> None:
        super().__init__(mean, std, is_hwc=False)


class NormalizePad(vision.NormalizePad):
    """`vision.NormalizePad` with the channels first."""

    def __init__(self, mean: Sequence[float], std: Sequence[float], dtype: str = "float32") -> None:
        super().__init__(mean, std, dtype, is_hwc=False)


class Cutout(vision.CutOut):
    """`vision.CutOut` with the channels first."""

    def __init__(self, length: int, num_patches: int = 1) -> None:
        super().__init__(length, num_patches, is_hwc=False)


class RgbToBgr(ImageTransform):
    """Reverses the channels, which are first, or last with `is_hwc`."""

    _pillow = True

    def __init__(self, is_hwc: bool = False) -> None:
        self.is_hwc = check_bool("RgbToBgr", "is_hwc", is_hwc)

    def _apply(self, image: np.ndarray) -> np.ndarray:
        return np.flip(image, 2 if self.is_hwc else 0).copy()


class _Pillow:
    _pillow = True  # so a Pillow image stays one, even if it comes from a user's function


class AdjustGamma(_Pillow, vision.AdjustGamma):
    """`vision.AdjustGamma` through Pillow."""


class AutoContrast(_Pillow, vision.AutoContrast):
    """`vision.AutoContrast` through Pillow."""


class CenterCrop(_Pillow, vision.CenterCrop):
    """`vision.CenterCrop` through Pillow."""


class Equalize(_Pillow, vision.Equalize):
    """`vision.Equalize` through Pillow."""


class Invert(_Pillow, vision.Invert):
    """`vision.Invert` through Pillow."""


class Pad(_Pillow, c_transforms.Pad):
    """`c_transforms.Pad` through Pillow."""


class RandomAffine(_Pillow, vision.RandomAffine):
    """`vision.RandomAffine` through Pillow."""


class RandomColor(_Pillow, vision.RandomColor):
    """`vision.RandomColor` through Pillow."""


class RandomColorAdjust(_Pillow, vision.RandomColorAdjust):
    """`vision.RandomColorAdjust` through Pillow."""


class RandomCrop(_Pillow, c_transforms.RandomCrop):
    """`c_transforms.RandomCrop` through Pillow."""


class RandomHorizontalFlip(_Pillow, vision.RandomHorizontalFlip):
    """`vision.RandomHorizontalFlip` through Pillow."""


class RandomLighting(_Pillow, vision.RandomLighting):
    """`vision.RandomLighting` through Pillow."""


class RandomResizedCrop(_Pillow, vision.RandomResizedCrop):
    """`vision.RandomResizedCrop` through Pillow."""


class RandomRotation(_Pillow, vision.RandomRotation):
    """`vision.RandomRotation` through Pillow."""


class RandomSharpness(_Pillow, vision.RandomSharpness):
    """`vision.RandomSharpness` through Pillow."""


class RandomVerticalFlip(_Pillow, vision.RandomVerticalFlip):
    """`vision.RandomVerticalFlip` through Pillow."""


class Resize(_Pillow, vision.Resize):
    """`vision.Resize` through Pillow."""
