"""Transforms that resize, crop, pad and flip. A `size` is (height, width)."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from msjax._core.arguments import check_bool, check_ints, check_type, reject
from msjax.dataset._seeding import draws
from msjax.dataset.vision import _spatial
from msjax.dataset.vision._base import (
    DualTransform,
    Fill,
    ImageTransform,
    Picture,
    PillowTransform,
    Size,
    height_and_width,
)
from msjax.dataset.vision._codecs import decode
from msjax.dataset.vision._enums import Border, Inter, SliceMode


class Resize(DualTransform):
    """Scales to `size`. One number is the size of the shorter side.

    Args:
        size: One number, or (height, width).
        interpolation: A member of `Inter`.

    Examples:
        >>> image = np.zeros((20, 40, 3), np.uint8)
        >>> vision.Resize(10)(image).shape, vision.Resize((8, 8))(image).shape
        ((10, 20, 3), (8, 8, 3))
    """

    def __init__(self, size: Size, interpolation: Inter = Inter.LINEAR) -> None:
        self.size, self.interpolation = check_ints(self._name, "size", size, minimum=1), self._inter(interpolation)
        if len(self.size) not in (1, 2):
            reject(TypeError, self._name, "size", "an int or two", size)
        self._pillow = self._pillow or interpolation == Inter.ANTIALIAS

    def _apply(self, image: Picture) -> Picture:
        return _spatial.resize(image, self.size, self.interpolation)


class RandomResize(Resize):
    """`Resize` with a random interpolation."""

    _keeps_pil = False

    def __init__(self, size: Size) -> None:
        super().__init__(size)

    def _apply(self, image: Picture) -> Picture:
        return _spatial.resize(image, self.size, draws().choice([Inter.LINEAR, Inter.NEAREST, Inter.CUBIC, Inter.AREA]))


class Crop(ImageTransform):
    """Cuts out `size` pixels from `coordinates`, which are (top, left)."""

    def __init__(self, coordinates: Sequence[int], size: Size) -> None:
        self.coordinates, self.size = check_ints("Crop", "coordinates", coordinates, 2, 0), self._pair("size", size)

    def _apply(self, image: Picture) -> Picture:
        return _spatial.crop(image, self.coordinates[0], self.coordinates[1], *self.size)


class CenterCrop(DualTransform):
    """Cuts out the middle. An image that is too small is padded with black.

    Args:
        size: One number for a square, or (height, width).

    Examples:
        >>> vision.CenterCrop((2, 4))(np.zeros((8, 8, 3), np.uint8)).shape
        (2, 4, 3)
    """

    def __init__(self, size: Size) -> None:
        self.size = self._pair("size", size)

    def _apply(self, image: Picture) -> Picture:
        return _spatial.center_crop(image, *self.size)


class ResizedCrop(Resize):
    """Cuts out a window and scales it to `size`."""

    _keeps_pil = False

    def __init__(
        self, top: int, left: int, height: int, width: int, size: Size, interpolation: Inter = Inter.BILINEAR
    ) -> None:
        super().__init__(size, interpolation)
        self._crop = Crop((top, left), (height, width))

    def _apply(self, image: Picture) -> Picture:
        return super()._apply(self._crop(image))


class Pad(DualTransform):
    """Adds a border: one width, (left and right, top and bottom), or (left, top, right, bottom)."""

    def __init__(self, padding: Size, fill_value: Fill = 0, padding_mode: Border = Border.CONSTANT) -> None:
        widths = check_ints(self._name, "padding", padding, minimum=0)
        if len(widths) not in (1, 2, 4):
            reject(ValueError, self._name, "padding", "1, 2 or 4 ints", padding)
        self.padding, self.fill_value = self._sides(widths), self._fill(fill_value)
        self.padding_mode = check_type(self._name, "padding_mode", padding_mode, Border)

    def _sides(self, widths: tuple[int, ...]) -> tuple[int, ...]:
        return widths * (4 // len(widths))

    def _apply(self, image: Picture) -> Picture:
        return _spatial.pad(image, self.padding, self.fill_value, self.padding_mode)


class PadToSize(Pad):
    """Pads to `size`, with the image at `offset` (top, left) or in the middle."""

    _keeps_pil = False

    def __init__(
        self, size: Size, offset: Size | None = None, fill_value: Fill = 0, padding_mode: Border = Border.CONSTANT
    ) -> None:
        super().__init__(0, fill_value, padding_mode)
        self.size = self._pair("size", size)
        self.offset = None if offset in (None, (), []) else check_ints("PadToSize", "offset", offset, 2, 0)

    def _apply(self, image: Picture) -> Picture:
        down, across = self.size[0] - image.shape[0], self.size[1] - image.shape[1]
        top, left = self.offset or (down // 2, across // 2)
        if min(padding := (left, top, across - left, down - top)) < 0:
            reject(RuntimeError, "PadToSize", "size", f"large enough for an image of shape {image.shape}", self.size)
        return _spatial.pad(image, padding, self.fill_value, self.padding_mode)


class RandomCrop(Pad):
    """Cuts out `size` pixels at a random place, after padding as `Pad` does.

    Args:
        pad_if_needed: Pad an image that is smaller than `size`, which is otherwise an error.
        fill_value: The colour of constant padding, as one number or as (red, green, blue).
        padding_mode: A member of `Border`.

    Examples:
        >>> vision.RandomCrop(32, padding=4)(np.zeros((32, 32, 3), np.uint8)).shape
        (32, 32, 3)
    """

    def __init__(
        self,
        size: Size,
        padding: Size | None = None,
        pad_if_needed: bool = False,
        fill_value: Fill = 0,
        padding_mode: Border = Border.CONSTANT,
    ) -> None:
        super().__init__(0 if padding is None else padding, fill_value, padding_mode)
        self.size = self._pair("size", size)
        self.pad_if_needed = check_bool(self._name, "pad_if_needed", pad_if_needed)

    def _cut(self, image: Picture) -> tuple[Picture, int, int]:
        """The crop, and where it starts in the image as given."""
        image = super()._apply(image) if any(self.padding) else image
        (rows, columns), (height, width) = height_and_width(image), self.size
        down, across = max(0, height - rows), max(0, width - columns)
        if down or across:
            if not self.pad_if_needed:
                kind = RuntimeError if isinstance(image, np.ndarray) else ValueError
                reject(kind, self._name, "size", f"within the image's {(rows, columns)}", self.size)
            image = _spatial.pad(image, (across, down, across, down), self.fill_value, self.padding_mode)
        top, left = draws().randint(0, rows + 2 * down - height), draws().randint(0, columns + 2 * across - width)
        return (
            _spatial.crop(image, top, left, *self.size),
            top - down - self.padding[1],
            left - across - self.padding[0],
        )

    def _apply(self, image: Picture) -> Picture:
        return self._cut(image)[0]


class RandomResizedCrop(DualTransform):
    """Cuts out a random share `scale` of the area, with a random aspect `ratio`, and scales it to `size`.

    Args:
        interpolation: A member of `Inter`.
        max_attempts: How often to draw a window that fits, before the middle is taken.

    Examples:
        >>> vision.RandomResizedCrop(16, scale=(0.5, 1.0))(np.zeros((30, 40, 3), np.uint8)).shape
        (16, 16, 3)
    """

    def __init__(
        self,
        size: Size,
        scale: Sequence[float] = (0.08, 1.0),
        ratio: Sequence[float] = (3.0 / 4.0, 4.0 / 3.0),
        interpolation: Inter = Inter.BILINEAR,
        max_attempts: int = 10,
    ) -> None:
        self.size, self.interpolation = self._pair("size", size), self._inter(interpolation)
        self.scale, self.ratio = self._range("scale", scale, "[0, inf)"), self._range("ratio", ratio, "(0, inf)")
        self.max_attempts = self._count("max_attempts", max_attempts)
        self._pillow = self._pillow or interpolation == Inter.ANTIALIAS

    def _cut(self, image: Picture) -> tuple[Picture, _spatial.Window]:
        top, left, height, width = window = _spatial.random_window(image, self.scale, self.ratio, self.max_attempts)
        as_view = isinstance(image, np.ndarray)
        part = image[top : top + height, left : left + width] if as_view else _spatial.crop(image, *window)
        return _spatial.resize(part, self.size, self.interpolation), window

    def _apply(self, image: Picture) -> Picture:
        return self._cut(image)[0]


class RandomCropDecodeResize(RandomResizedCrop):
    """`Decode`, and then `RandomResizedCrop`.

    It takes the bytes of an image file, and gives an array of shape (height, width, 3). The arguments are those of
    `RandomResizedCrop`.

    Examples:
        >>> jpeg = vision.encode_jpeg(np.zeros((30, 40, 3), np.uint8))
        >>> vision.RandomCropDecodeResize(16)(jpeg).shape
        (16, 16, 3)
    """

    def _one(self, image: Any) -> Picture:
        return self._apply(decode(image))


class FiveCrop(PillowTransform):
    """The four corners and the middle, as a tuple."""

    def __init__(self, size: Size) -> None:
        self.size = self._pair("size", size)

    def _apply(self, image: Picture) -> tuple[Picture, ...]:
        bottom, right = image.height - self.size[0], image.width - self.size[1]
        if bottom < 0 or right < 0:
            reject(ValueError, self._name, "size", f"within the image's {height_and_width(image)}", self.size)
        corners = [_spatial.crop(image, top, left, *self.size) for top in (0, bottom) for left in (0, right)]
        return (*corners, _spatial.center_crop(image, *self.size))


class TenCrop(FiveCrop):
    """`FiveCrop` of the image and of its mirror image."""

    def __init__(self, size: Size, use_vertical_flip: bool = False) -> None:
        super().__init__(size)
        self.use_vertical_flip = check_bool("TenCrop", "use_vertical_flip", use_vertical_flip)

    def _apply(self, image: Picture) -> tuple[Picture, ...]:
        return super()._apply(image) + super()._apply(_spatial.flip(image, self.use_vertical_flip))


class SlicePatches(ImageTransform):
    """Cuts into a grid of equal patches, which are returned row by row."""

    def __init__(
        self, num_height: int = 1, num_width: int = 1, slice_mode: SliceMode = SliceMode.PAD, fill_value: int = 0
    ) -> None:
        self.grid = self._count("num_height", num_height), self._count("num_width", num_width)
        self.slice_mode = check_type("SlicePatches", "slice_mode", slice_mode, SliceMode)
        self.fill_value = self._fill(fill_value)

    def _apply(self, image: np.ndarray) -> Any:
        down, across = self.grid
        if down > image.shape[0] or across > image.shape[1]:
            raise RuntimeError(f"Cannot cut an image of shape {image.shape} into {down}x{across} patches.")
        if self.slice_mode == SliceMode.PAD:
            padding = (0, 0, -image.shape[1] % across, -image.shape[0] % down)
            image = _spatial.pad(image, padding, self.fill_value, Border.CONSTANT)
        height, width = image.shape[0] // down, image.shape[1] // across
        patches = [_spatial.crop(image, i * height, j * width, height, width) for i, j in np.ndindex(down, across)]
        return patches[0] if len(patches) == 1 else tuple(patches)


class HorizontalFlip(ImageTransform):
    """Swaps left and right."""

    def _apply(self, image: Picture) -> Picture:
        return _spatial.flip(image, vertically=False)


class VerticalFlip(ImageTransform):
    """Swaps top and bottom."""

    def _apply(self, image: Picture) -> Picture:
        return _spatial.flip(image, vertically=True)


class _RandomFlip(DualTransform):
    _vertically = False

    def __init__(self, prob: float = 0.5) -> None:
        self.prob = self._probability(prob)

    def _apply(self, image: Picture) -> Picture:
        return _spatial.flip(image, self._vertically) if draws().random() < self.prob else image


class RandomHorizontalFlip(_RandomFlip):
    """Swaps left and right, with probability `prob`.

    Examples:
        >>> vision.RandomHorizontalFlip(prob=1.0)(np.uint8([[1, 2, 3]])).tolist()
        [[3, 2, 1]]
    """


class RandomVerticalFlip(_RandomFlip):
    """Swaps top and bottom, with probability `prob`."""

    _vertically = True
