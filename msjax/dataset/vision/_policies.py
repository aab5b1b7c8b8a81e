"""Transforms that choose among other transforms at random."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from msjax._core.arguments import check_float, check_int, check_type, reject
from msjax.dataset._seeding import draws
from msjax.dataset.transforms._base import Compound, apply_in_turn
from msjax.dataset.vision import _spatial, _tones
from msjax.dataset.vision._base import Fill, ImageTransform
from msjax.dataset.vision._enums import AutoAugmentPolicy, Inter

# From Cubuk et al., "AutoAugment" (2019). Each pair is: operation, probability in tenths, magnitude from 0 to 9.
_POLICIES = {
    AutoAugmentPolicy.IMAGENET: """
        posterize 4 8 rotate 6 9, solarize 6 5 stretch 6 0, equalize 8 0 equalize 6 0, posterize 6 7 posterize 6 6,
        equalize 4 0 solarize 2 4, equalize 4 0 rotate 8 8, solarize 6 3 equalize 6 0, posterize 8 5 equalize 10 0,
        rotate 2 3 solarize 6 8, equalize 6 0 posterize 4 6, rotate 8 8 color 4 0, rotate 4 9 equalize 6 0,
        equalize 0 0 equalize 8 0, invert 6 0 equalize 10 0, color 6 4 contrast 10 8, rotate 8 8 color 10 2,
        color 8 8 solarize 8 7, sharpness 4 7 invert 6 0, shear_x 6 5 equalize 10 0, color 4 0 equalize 6 0,
        equalize 4 0 solarize 2 4, solarize 6 5 stretch 6 0, invert 6 0 equalize 10 0, color 6 4 contrast 10 8,
        equalize 8 0 equalize 6 0""",
    AutoAugmentPolicy.CIFAR10: """
        invert 1 0 contrast 2 6, rotate 7 2 shift_x 3 9, sharpness 8 1 sharpness 9 3, shear_y 5 8 shift_y 7 9,
        stretch 5 0 equalize 9 0, shear_y 2 7 posterize 3 7, color 4 3 brightness 6 7, sharpness 3 9 brightness 7 9,
        equalize 6 0 equalize 5 0, contrast 6 7 sharpness 6 5, color 7 7 shift_x 5 8, equalize 3 0 stretch 4 0,
        shift_y 4 3 sharpness 2 6, brightness 9 6 color 2 8, solarize 5 2 invert 0 0, equalize 2 0 stretch 6 0,
        equalize 2 0 equalize 6 0, color 9 9 equalize 6 0, stretch 8 0 solarize 2 8, brightness 1 3 color 7 0,
        solarize 4 5 stretch 9 0, shift_y 9 9 shift_y 7 9, stretch 9 0 solarize 8 3, equalize 8 0 invert 1 0,
        shift_y 7 9 stretch 9 0""",
    AutoAugmentPolicy.SVHN: """
        shear_x 9 4 invert 2 0, shear_y 9 8 invert 7 0, equalize 6 0 solarize 6 6, invert 9 0 equalize 6 0,
        equalize 6 0 rotate 9 3, shear_x 9 4 stretch 8 0, shear_y 9 8 invert 4 0, shear_y 9 5 solarize 2 6,
        invert 9 0 stretch 8 0, equalize 6 0 rotate 9 3, shear_x 9 4 solarize 3 3, shear_y 8 8 invert 7 0,
        equalize 9 0 shift_y 6 6, invert 9 0 equalize 6 0, contrast 3 3 rotate 8 4, invert 8 0 shift_y 0 2,
        shear_y 7 6 solarize 4 8, invert 6 0 rotate 8 4, shear_y 3 7 shift_x 9 3, shear_x 1 6 invert 6 0,
        solarize 7 2 shift_y 6 7, shear_y 8 4 invert 8 0, shear_x 7 9 shift_y 8 3, shear_y 8 5 stretch 7 0,
        shear_x 7 2 invert 1 0""",
}
_BLENDS = {
    "brightness": _tones.brightness,
    "color": _tones.saturation,
    "contrast": _tones.contrast,
    "sharpness": _tones.sharpness,
}
_OPERATIONS = (
    *("identity", "shear_x", "shear_y", "shift_x", "shift_y", "rotate"),
    *_BLENDS,
    *("posterize", "solarize", "stretch", "equalize"),
)


class _Augmenter(ImageTransform):
    _wide = False  # whether it has the larger ranges of TrivialAugment
    _solarize_from = 255  # the threshold at strength 0

    def __init__(self, interpolation: Inter, fill_value: Fill) -> None:
        self.interpolation, self.fill_value = self._inter(interpolation), self._fill(fill_value)

    def _operate(self, image: np.ndarray, name: str, strength: float) -> np.ndarray:
        """One operation, at a strength from 0 to 1 and in a random direction."""
        signed, wide, look = strength * draws().choice((-1, 1)), self._wide, (self.interpolation, self.fill_value)
        axes = np.array([name.endswith("x"), name.endswith("y")])
        match name:
            case "shear_x" | "shear_y":
                return _spatial.affine(image, 0, (0, 0), 1, axes * np.degrees(signed * (0.99 if wide else 0.3)), *look)
            case "shift_x" | "shift_y":
                shift = np.trunc(axes * signed * (32 if wide else np.multiply(image.shape[1::-1], 150 / 331)))
                return _spatial.affine(image, 0, shift, 1, (0, 0), *look)
            case "rotate":
                return _spatial.rotate(image, signed * (135 if wide else 30), look[0], False, None, look[1])
            case "posterize":
                return _tones.posterize(image, 8 - round(strength * (6 if wide else 4)))
            case "solarize":
                return _tones.solarize(image, self._solarize_from * (1 - strength), 255)
            case "stretch":
                return _tones.auto_contrast(image, 0, None)
            case "equalize":
                return _tones.equalize(image)
            case "invert":
                return _tones.invert(image)
        return _BLENDS[name](image, 1 + signed * (0.99 if wide else 0.9)) if name in _BLENDS else image


class AutoAugment(_Augmenter):
    """Applies one of the 25 pairs of operations that were learnt for a data set."""

    _solarize_from = 256

    def __init__(
        self,
        policy: AutoAugmentPolicy = AutoAugmentPolicy.IMAGENET,
        interpolation: Inter = Inter.NEAREST,
        fill_value: Fill = 0,
    ) -> None:
        super().__init__(interpolation, fill_value)
        self.policy = check_type("AutoAugment", "policy", policy, AutoAugmentPolicy)
        self._pairs = [pair.split() for pair in _POLICIES[policy].split(",")]

    def _apply(self, image: np.ndarray) -> np.ndarray:
        pair = draws().choice(self._pairs)
        for name, tenths, magnitude in (pair[:3], pair[3:]):
            if draws().random() < int(tenths) / 10:
                image = self._operate(image, name, int(magnitude) / 9)
        return image


class RandAugment(_Augmenter):
    """Applies `num_ops` random operations, all at one magnitude."""

    def __init__(
        self,
        num_ops: int = 2,
        magnitude: int = 9,
        num_magnitude_bins: int = 31,
        interpolation: Inter = Inter.NEAREST,
        fill_value: Fill = 0,
    ) -> None:
        super().__init__(interpolation, fill_value)
        self.num_ops, self.magnitude = self._count("num_ops", num_ops, 0), self._count("magnitude", magnitude, 0)
        self.num_magnitude_bins = self._count("num_magnitude_bins", num_magnitude_bins, max(2, magnitude + 1))

    def _apply(self, image: np.ndarray) -> np.ndarray:
        for name in draws().choices(_OPERATIONS, k=self.num_ops):
            image = self._operate(image, name, self.magnitude / (self.num_magnitude_bins - 1))
        return image


class TrivialAugmentWide(_Augmenter):
    """Applies one random operation at a random magnitude."""

    _wide = True

    def __init__(
        self, num_magnitude_bins: int = 31, interpolation: Inter = Inter.NEAREST, fill_value: Fill = 0
    ) -> None:
        super().__init__(interpolation, fill_value)
        self.num_magnitude_bins = self._count("num_magnitude_bins", num_magnitude_bins, 2)

    def _apply(self, image: np.ndarray) -> np.ndarray:
        bins = self.num_magnitude_bins
        return self._operate(image, draws().choice(_OPERATIONS), draws().randrange(bins) / (bins - 1))


class UniformAugment(Compound):
    """Chooses `num_ops` of the transforms, and applies each with probability one half."""

    def __init__(self, transforms: Sequence[Callable[..., Any]], num_ops: int = 2) -> None:
        super().__init__(transforms)
        self.num_ops = check_int(self._name, "num_ops", num_ops, 1)
        if num_ops > len(transforms):
            reject(ValueError, self._name, "num_ops", f"at most {len(transforms)}", num_ops)

    def __call__(self, *inputs: Any) -> Any:
        chosen = draws().sample(self.transforms, self.num_ops)
        return apply_in_turn([transform for transform in chosen if draws().random() < 0.5], inputs)


class RandomSelectSubpolicy(Compound):
    """Chooses one list of (transform, probability) pairs, and applies each transform with its probability."""

    def __init__(self, policy: Sequence[Sequence[tuple[Callable[..., Any], float]]]) -> None:
        self.policy = [
            [(transform, check_float(self._name, "prob", prob, "[0, 1]")) for transform, prob in pairs]
            for pairs in check_type(self._name, "policy", policy, list)
        ]
        super().__init__([transform for pairs in self.policy for transform, _ in pairs])

    def __call__(self, *inputs: Any) -> Any:
        pairs = draws().choice(self.policy)
        return apply_in_turn([transform for transform, prob in pairs if draws().random() < prob], inputs)
