"""Functions that move pixels. Each takes an array or a Pillow image, and returns the same kind."""

import contextlib
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import cv2
import numpy as np
from PIL import Image, ImageOps

from msjax._core.arguments import reject
from msjax.dataset._seeding import draws
from msjax.dataset.vision._base import Picture, height_and_width, to_pil, with_channels_of
from msjax.dataset.vision._enums import Border, Inter

Window = tuple[int, int, int, int]  # top, left, height, width

_OPENCV = {
    Inter.NEAREST: cv2.INTER_NEAREST,
    Inter.LINEAR: cv2.INTER_LINEAR,
    Inter.CUBIC: cv2.INTER_CUBIC,
    Inter.AREA: cv2.INTER_AREA,
}


@contextlib.contextmanager
def _without_ipp() -> Iterator[None]:
    """Intel's routines, which only some builds of OpenCV have, round differently. The setting is this thread's."""
    before = cv2.ipp.useIPP()
    cv2.ipp.setUseIPP(False)
    try:
        yield
    finally:
        cv2.ipp.setUseIPP(before)


def _by_opencv(function: Callable[..., np.ndarray], image: np.ndarray, *args: Any, **kwargs: Any) -> np.ndarray:
    """The result in the image's dtype. OpenCV has no bools and narrows 64-bit integers, which masks often are."""
    result = function(image.view(np.uint8) if image.dtype == bool else image, *args, **kwargs)
    return with_channels_of(image, result).astype(image.dtype, copy=False)


def _pillow_filter(interpolation: Inter) -> Image.Resampling:
    return Image.Resampling(Inter.CUBIC if interpolation == Inter.PILCUBIC else interpolation)


def _opencv_filter(interpolation: Inter) -> int:
    if interpolation not in _OPENCV:
        reject(RuntimeError, "warp", "interpolation", "NEAREST, LINEAR, CUBIC or AREA for an array", interpolation)
    return _OPENCV[interpolation]


def _pillow_fill(image: Image.Image, fill: Sequence[int]) -> Any:
    return tuple(fill) if len(image.getbands()) > 2 else fill[0]


def resize(image: Picture, size: Sequence[int], interpolation: Inter) -> Picture:
    """Scale to (height, width), or so that the shorter side has the one size given."""
    if len(size) == 1:
        height, width = height_and_width(image)
        if not isinstance(image, Image.Image):  # MindSpore rounds in single precision here
            longer = int(np.float32(max(height, width)) / np.float32(min(height, width)) * np.float32(size[0]))
        else:
            longer = int(size[0] / (width / height) if width < height else size[0] * (width / height))
        size = (longer, size[0]) if width < height else (size[0], longer)
    if isinstance(image, Image.Image):
        if interpolation not in (Inter.AREA, Inter.PILCUBIC):
            return image.resize((size[1], size[0]), _pillow_filter(interpolation))
        image = np.asarray(image)
    if interpolation in _OPENCV:
        with _without_ipp():
            return _by_opencv(cv2.resize, image, (size[1], size[0]), interpolation=_OPENCV[interpolation])
    return with_channels_of(image, np.array(to_pil(image).resize((size[1], size[0]), _pillow_filter(interpolation))))


def crop(image: Picture, top: int, left: int, height: int, width: int) -> Picture:
    """A window. Pillow fills what lies outside the image with black; for an array that is an error."""
    if isinstance(image, Image.Image):
        return image.crop((left, top, left + width, top + height))
    if top + height > image.shape[0] or left + width > image.shape[1]:
        raise RuntimeError(f"Cannot crop {height}x{width} at ({top}, {left}) from an image of shape {image.shape}.")
    return image[top : top + height, left : left + width].copy()


def center_crop(image: Picture, height: int, width: int) -> Picture:
    """The middle of an image, which is padded with black if it is too small."""
    rows, columns = np.subtract(height_and_width(image), (height, width)).tolist()
    if isinstance(image, Image.Image):
        return crop(image, round(rows / 2), round(columns / 2), height, width)
    if rows < 0 or columns < 0:
        across, down = max(0, -columns), max(0, -rows)
        image = pad(image, (across - across // 2, down - down // 2, across // 2, down // 2), (0, 0, 0), Border.CONSTANT)
    return crop(image, max(0, rows) // 2, max(0, columns) // 2, height, width)


def random_window(image: Picture, scale: Sequence[float], ratio: Sequence[float], attempts: int) -> Window:
    """A window with a random share of the area and a random aspect ratio, or a central one if no attempt fits."""
    (rows, columns), draw = height_and_width(image), draws()
    for _ in range(attempts):
        aspect = math.exp(draw.uniform(math.log(ratio[0]), math.log(ratio[1])))
        width = round(math.sqrt(rows * columns * draw.uniform(*scale) * aspect))
        height = round(width / aspect)
        if 0 < width <= columns and 0 < height <= rows:
            return draw.randint(0, rows - height), draw.randint(0, columns - width), height, width
    height, width = max(1, min(rows, round(columns / ratio[0]))), max(1, min(columns, round(rows * ratio[1])))
    rounded: Any = round if isinstance(image, Image.Image) else math.ceil  # as MindSpore's two ways do
    return rounded((rows - height) / 2), rounded((columns - width) / 2), height, width


def pad(image: Picture, padding: Sequence[int], fill: Sequence[int], mode: Border) -> Picture:
    """Add (left, top, right, bottom) pixels."""
    left, top, right, bottom = padding
    if isinstance(image, Image.Image):
        if mode == Border.CONSTANT:
            return ImageOps.expand(image, (left, top, right, bottom), _pillow_fill(image, fill))
        padded = Image.fromarray(pad(np.asarray(image), padding, fill, mode))
        if image.palette is not None:
            padded.putpalette(image.palette)
        return padded
    kind = {
        Border.CONSTANT: cv2.BORDER_CONSTANT,
        Border.EDGE: cv2.BORDER_REPLICATE,
        Border.REFLECT: cv2.BORDER_REFLECT_101,
        Border.SYMMETRIC: cv2.BORDER_REFLECT,
    }[mode]
    return _by_opencv(cv2.copyMakeBorder, image, top, bottom, left, right, kind, value=fill)


def flip(image: Picture, vertically: bool) -> Picture:
    """The mirror image."""
    if isinstance(image, Image.Image):
        return ImageOps.flip(image) if vertically else ImageOps.mirror(image)
    if image.dtype == np.uint8 and image.shape[2:] in ((), (3,)):  # several times faster than NumPy's strided copy
        return cv2.flip(image, 0 if vertically else 1)
    return np.flip(image, 0 if vertically else 1).copy()


def _warp(image: np.ndarray, matrix: Any, size: tuple[int, int], interpolation: Inter, fill: Sequence[int]) -> Picture:
    return _by_opencv(cv2.warpAffine, image, matrix, size, flags=_opencv_filter(interpolation), borderValue=fill)


def rotate(
    image: Picture, degrees: float, interpolation: Inter, expand: bool, center: Any, fill: Sequence[int]
) -> Picture:
    """Turn anticlockwise about `center` (x, y). With `expand` the result is large enough to hold everything."""
    if isinstance(image, Image.Image):
        return image.rotate(degrees, _pillow_filter(interpolation), expand, center, fillcolor=_pillow_fill(image, fill))
    height, width = image.shape[:2]
    matrix = cv2.getRotationMatrix2D(center or ((width - 1) / 2, (height - 1) / 2), degrees, 1.0)
    size = np.array([width, height])
    if expand:
        bounds = np.abs(matrix[:, :2]) @ size
        matrix[:, 2] = matrix[:, 2] + (bounds - size) / 2
        size = np.rint(bounds).astype(int)
    return _warp(image, matrix, (size[0], size[1]), interpolation, fill)


def affine(
    image: Picture,
    degrees: float,
    shift: Sequence[float],
    scale: float,
    shear: Sequence[float],
    interpolation: Inter,
    fill: Sequence[int],
) -> Picture:
    """Shear, turn clockwise and scale about the middle, and then shift by (x, y) pixels."""
    height, width = height_and_width(image)
    angle, shear_x, shear_y = np.radians([degrees, *shear])
    if isinstance(image, Image.Image):  # MindSpore's two ways differ in the shear and in the middle
        first, second = angle + shear_x, angle + shear_y
        inverse = np.array([[np.cos(first), np.sin(first)], [-np.sin(second), np.cos(second)]])
        inverse /= scale * np.cos(first - second)
        middle = np.array([width + 1, height + 1]) / 2
        coefficients = np.column_stack([inverse, middle - inverse @ (middle + shift)]).ravel().tolist()
        resample, color = _pillow_filter(interpolation), _pillow_fill(image, fill)
        return image.transform(image.size, Image.Transform.AFFINE, coefficients, resample, fillcolor=color)
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    linear = scale * turn @ [[1, 0], [-np.tan(shear_y), 1]] @ [[1, -np.tan(shear_x)], [0, 1]]
    middle = np.array([width - 1, height - 1]) / 2
    matrix = np.column_stack([linear, middle + shift - linear @ middle]).astype(np.float32)
    return _warp(image, matrix, (width, height), interpolation, fill)


def perspective(image: Picture, starts: Any, ends: Any, interpolation: Inter) -> Picture:
    """Move four (x, y) points to four others."""
    starts, ends = np.array(starts, np.float32), np.array(ends, np.float32)
    if isinstance(image, Image.Image):
        coefficients = cv2.getPerspectiveTransform(ends, starts).ravel()[:8].tolist()
        return image.transform(image.size, Image.Transform.PERSPECTIVE, coefficients, _pillow_filter(interpolation))
    matrix, size = cv2.getPerspectiveTransform(starts, ends), (image.shape[1], image.shape[0])
    return _by_opencv(cv2.warpPerspective, image, matrix, size, flags=_opencv_filter(interpolation))
