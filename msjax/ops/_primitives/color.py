"""Colour primitives, on images with their three channels last."""

from msjax._core.dispatch import Operand, call
from msjax._core.tensor import Tensor
from msjax._kernels import image as kernels
from msjax.ops._primitives.primitive import PlainPrimitive


class RGBToHSV(PlainPrimitive):
    """Red, green and blue as hue, saturation and value. A full turn of the hue is 1."""

    def __call__(self, images: Tensor) -> Tensor:
        return call(kernels.rgb_to_hsv, images)


class HSVToRGB(PlainPrimitive):
    """The inverse of `RGBToHSV`."""

    def __call__(self, x: Tensor) -> Tensor:
        return call(kernels.hsv_to_rgb, x)


class AdjustHue(PlainPrimitive):
    """Turn the hue of RGB images by `delta` full turns."""

    def __call__(self, image: Tensor, delta: Operand) -> Tensor:
        return call(kernels.adjust_colors, image, delta, 1.0)


class AdjustSaturation(PlainPrimitive):
    """Multiply the saturation of RGB images by `scale`, up to full saturation."""

    def __call__(self, image: Tensor, scale: Operand) -> Tensor:
        return call(kernels.adjust_colors, image, 0.0, scale)


class AdjustContrastv2(PlainPrimitive):
    """Multiply each pixel's distance from the mean of its image and channel by `contrast_factor`."""

    def __call__(self, images: Tensor, contrast_factor: Operand) -> Tensor:
        mean = images.mean((-3, -2), True)
        return ((images - mean) * contrast_factor + mean).astype(images.dtype)
