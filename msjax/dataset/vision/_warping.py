"""Transforms that rotate, shear and distort. Angles are in degrees."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from msjax._core.arguments import check_bool, check_float, check_type, reject
from msjax.dataset._seeding import draws
from msjax.dataset.vision import _spatial
from msjax.dataset.vision._base import (
    DualTransform,
    Fill,
    ImageTransform,
    Picture,
    PillowTransform,
    Range,
    height_and_width,
)
from msjax.dataset.vision._enums import Inter


def _numbers(owner: str, name: str, values: Any, lengths: Sequence[int], interval: str) -> list[float]:
    if len(check_type(owner, name, values, list, tuple)) not in lengths:
        reject(TypeError, owner, name, f"{' or '.join(map(str, lengths))} numbers", values)
    return [check_float(owner, name, value, interval) for value in values]


class RandomRotation(DualTransform):
    """Turns anticlockwise about `center` (x, y), by an angle in a range or within plus or minus `degrees`."""

    def __init__(
        self,
        degrees: Range,
        resample: Inter = Inter.NEAREST,
        expand: bool = False,
        center: tuple[float, float] | None = None,
        fill_value: Fill = 0,
    ) -> None:
        self.degrees = self._range("degrees", degrees, "[-inf, inf]", center=0)
        self.resample, self.fill_value = self._inter(resample), self._fill(fill_value)
        self.expand = check_bool(self._name, "expand", expand)
        self.center = center and tuple(_numbers(self._name, "center", center, [2], "[-inf, inf]"))

    def _apply(self, image: Picture) -> Picture:
        angle = draws().uniform(*self.degrees)
        return _spatial.rotate(image, angle, self.resample, self.expand, self.center, self.fill_value)


class Rotate(RandomRotation):
    """Turns anticlockwise about `center` (x, y). With `expand` the result is large enough to hold everything."""

    _keeps_pil = False

    def __init__(
        self,
        degrees: float,
        resample: Inter = Inter.NEAREST,
        expand: bool = False,
        center: tuple[float, float] | None = None,
        fill_value: Fill = 0,
    ) -> None:
        super().__init__([check_float("Rotate", "degrees", degrees)] * 2, resample, expand, center, fill_value)


class Affine(ImageTransform):
    """Shears, turns clockwise and scales about the middle, and shifts by (x, y) shares of the size."""

    def __init__(
        self,
        degrees: float,
        translate: Sequence[float],
        scale: float,
        shear: Range,
        resample: Inter = Inter.NEAREST,
        fill_value: Fill = 0,
    ) -> None:
        self.degrees = check_float("Affine", "degrees", degrees, "[-180, 180]")
        self.translate = _numbers("Affine", "translate", translate, [2], "[-1, 1]")
        self.scale = check_float("Affine", "scale", scale, "(0, inf)")
        self.shear = _numbers(
            "Affine", "shear", shear if isinstance(shear, Sequence) else [shear, 0], [2], "[-180, 180]"
        )
        self.resample, self.fill_value = self._inter(resample), self._fill(fill_value)

    def _apply(self, image: np.ndarray) -> np.ndarray:
        shift = [self.translate[0] * image.shape[1], self.translate[1] * image.shape[0]]
        return _spatial.affine(image, self.degrees, shift, self.scale, self.shear, self.resample, self.fill_value)


class RandomAffine(DualTransform):
    """`Affine` with each setting drawn from a range.

    `translate` and `shear` are ranges along x and then, if given, along y. For a Pillow image, as in MindSpore, the
    first two numbers of `translate` are instead the largest shifts along x and y.
    """

    def __init__(
        self,
        degrees: Range,
        translate: Sequence[float] | None = None,
        scale: Sequence[float] | None = None,
        shear: Range | None = None,
        resample: Inter = Inter.NEAREST,
        fill_value: Fill = 0,
    ) -> None:
        self.degrees = self._range("degrees", degrees, "[-inf, inf]", center=0)
        self.translate = [*_numbers(self._name, "translate", translate or (0, 0), [2, 4], "[-1, 1]"), 0, 0][:4]
        self.scale = self._range("scale", scale or (1, 1), "[0, inf)")
        shears = shear if isinstance(shear, Sequence) else self._range("shear", shear or 0, "[-inf, inf]", center=0)
        self.shear = [*_numbers(self._name, "shear", shears, [2, 4], "[-inf, inf]"), 0, 0][:4]
        self.resample, self.fill_value = self._inter(resample), self._fill(fill_value)

    def _apply(self, image: Picture) -> Picture:
        uniform, (height, width), limits = draws().uniform, height_and_width(image), self.translate
        if isinstance(image, np.ndarray):
            shift = [uniform(*limits[:2]) * width, uniform(*limits[2:]) * height]
        else:
            shift = [round(uniform(-1, 1) * limits[0] * width), round(uniform(-1, 1) * limits[1] * height)]
        angle, scale = uniform(*self.degrees), uniform(*self.scale)
        shear = [uniform(*self.shear[:2]), uniform(*self.shear[2:])]
        return _spatial.affine(image, angle, shift, scale, shear, self.resample, self.fill_value)


class Perspective(DualTransform):
    """Moves four (x, y) points to four others."""

    def __init__(self, start_points: Any, end_points: Any, interpolation: Inter = Inter.BILINEAR) -> None:
        for name, points in (("start_points", start_points), ("end_points", end_points)):
            if np.shape(points) != (4, 2):
                reject(TypeError, "Perspective", name, "four (x, y) points", points)
        self.start_points, self.end_points, self.interpolation = start_points, end_points, self._inter(interpolation)

    def _apply(self, image: Picture) -> Picture:
        return _spatial.perspective(image, self.start_points, self.end_points, self.interpolation)


class RandomPerspective(PillowTransform):
    """With probability `prob`, moves each corner inwards by up to `distortion_scale` of the way to the middle."""

    def __init__(self, distortion_scale: float = 0.5, prob: float = 0.5, interpolation: Inter = Inter.BICUBIC) -> None:
        self.distortion_scale = check_float(self._name, "distortion_scale", distortion_scale, "[0, 1]")
        self.prob, self.interpolation = self._probability(prob), self._inter(interpolation)

    def _apply(self, image: Picture) -> Picture:
        if draws().random() >= self.prob:
            return image
        far = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
        moves = [[draws().randint(0, int(side / 2 * self.distortion_scale)) for side in image.size] for _ in far]
        corners = far * np.subtract(image.size, 1)
        return _spatial.perspective(image, corners, corners + (1 - 2 * far) * moves, self.interpolation)
