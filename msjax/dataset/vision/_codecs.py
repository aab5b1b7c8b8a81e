"""Images from and to bytes and files."""

import io
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PIL import Image

from msjax._core.arguments import check_bool, check_choice, check_int, check_type, reject
from msjax.dataset._files import FilePath, reading
from msjax.dataset.transforms._base import TensorOperation
from msjax.dataset.vision._base import Picture, height_and_width
from msjax.dataset.vision._enums import ImageReadMode


def _as_bytes(data: Any) -> np.ndarray:
    if isinstance(data, bytes | bytearray | memoryview):
        return np.frombuffer(data, np.uint8)
    if check_type("Decode", "input", data, np.ndarray, bytes).ndim > 1 or data.dtype.kind not in "Sui":
        reject(TypeError, "Decode", "input", "an encoded image, as bytes or a vector of them", (data.dtype, data.shape))
    return np.ascontiguousarray(data).view(np.uint8)


def decode(data: Any, flags: int = cv2.IMREAD_COLOR_RGB | cv2.IMREAD_IGNORE_ORIENTATION) -> np.ndarray:
    """The pixels of an encoded image, by default as RGB. Like MindSpore, it leaves the EXIF orientation unapplied."""
    content = _as_bytes(data)
    image = cv2.imdecode(content, flags) if content.size else None
    if image is None:
        raise RuntimeError(f"Cannot decode these {content.size} bytes: they are damaged, or not an image.")
    return image


class Decode(TensorOperation):
    """Decodes to an RGB array, or with `to_pil` to a Pillow image.

    Examples:
        >>> png = vision.encode_png(np.zeros((4, 6, 3), np.uint8))
        >>> vision.Decode()(png).shape
        (4, 6, 3)
    """

    def __init__(self, to_pil: bool = False) -> None:
        self.to_pil = self._pillow = check_bool("Decode", "to_pil", to_pil)

    def __call__(self, img: Any) -> Picture:  # type: ignore[override]
        if not self.to_pil:
            return decode(img)
        try:
            return Image.open(io.BytesIO(_as_bytes(img).tobytes())).convert("RGB")
        except OSError as error:
            raise ValueError(f"Cannot decode these bytes: they are damaged, or not an image ({error}).") from error


def _encode(owner: str, suffix: str, image: np.ndarray, *options: int) -> np.ndarray:
    if check_type(owner, "image", image, np.ndarray).dtype != np.uint8 or image.shape[2:] not in ((), (1,), (3,)):
        reject(RuntimeError, owner, "image", "UInt8 with 1 or 3 channels", (image.dtype, image.shape))
    return cv2.imencode(suffix, image[..., ::-1] if image.ndim == 3 else image, options)[1].ravel()


def encode_jpeg(image: np.ndarray, quality: int = 75) -> np.ndarray:
    """An RGB or grey image as the bytes of a JPEG file."""
    if check_int("encode_jpeg", "quality", quality) not in range(1, 101):
        reject(RuntimeError, "encode_jpeg", "quality", "from 1 to 100", quality)
    return _encode("encode_jpeg", ".jpg", image, cv2.IMWRITE_JPEG_QUALITY, quality)


def encode_png(image: np.ndarray, compression_level: int = 6) -> np.ndarray:
    """An RGB or grey image as the bytes of a PNG file."""
    level = check_choice("encode_png", "compression_level", compression_level, range(10))
    return _encode(
        "encode_png",
        ".png",
        image,
        cv2.IMWRITE_PNG_COMPRESSION,
        level,
        cv2.IMWRITE_PNG_STRATEGY,
        cv2.IMWRITE_PNG_STRATEGY_RLE,
    )


def read_file(filename: FilePath) -> np.ndarray:
    """The bytes of a file."""
    with reading(filename):
        return np.fromfile(filename, np.uint8)


def write_file(filename: FilePath, data: np.ndarray) -> None:
    """Write a vector of bytes."""
    Path(filename).write_bytes(_as_bytes(data).tobytes())


def read_image(filename: FilePath, mode: ImageReadMode = ImageReadMode.UNCHANGED) -> np.ndarray:
    """An image file as an array of shape (H, W, C)."""
    check_type("read_image", "mode", mode, ImageReadMode)
    flags = [cv2.IMREAD_ANYCOLOR, cv2.IMREAD_GRAYSCALE, cv2.IMREAD_COLOR][mode]
    content = read_file(filename)
    try:
        return np.atleast_3d(decode(content, flags))[..., ::-1].copy()
    except RuntimeError as error:
        raise RuntimeError(f"'{filename}': {error}") from None


def write_jpeg(filename: FilePath, image: np.ndarray, quality: int = 75) -> None:
    """Write an image as a JPEG file."""
    write_file(filename, encode_jpeg(image, quality))


def write_png(filename: FilePath, image: np.ndarray, compression_level: int = 6) -> None:
    """Write an image as a PNG file."""
    write_file(filename, encode_png(image, compression_level))


def get_image_size(image: Picture) -> list[int]:
    """[height, width]."""
    return list(height_and_width(image))


def get_image_num_channels(image: Picture) -> int:
    """The number of channels."""
    return len(image.getbands()) if isinstance(image, Image.Image) else np.atleast_3d(image).shape[-1]
