"""Layers that resize, crop and rearrange images."""

from collections.abc import Sequence

from msjax._core.arguments import check_bool, check_float, check_int, check_ints, check_type, reject
from msjax._core.tensor import Tensor
from msjax.nn._cell import Cell
from msjax.ops._functions import patches
from msjax.ops._functions.padding import pad
from msjax.ops._functions.resizing import Scales, interpolate
from msjax.ops._primitives.patches import ExtractImagePatches
from msjax.ops._primitives.resizing import ResizeBilinearV2
from msjax.ops._windows import Sizes


class Upsample(Cell):
    """`ops.interpolate` as a layer.

    It resizes the axes after (N, C). Give either `size` or `scale_factor`.

    Args:
        size: The new size, as one number or one for each axis.
        scale_factor: What to multiply each size by.
        mode: "nearest", "linear", "bilinear", "trilinear", "bicubic" or "area".
        align_corners: Let the centres of the corner cells coincide, and not their outer edges.

    Examples:
        >>> nn.Upsample(size=(8, 6), mode="bilinear")(ops.ones((1, 3, 4, 4))).shape
        (1, 3, 8, 6)
    """

    def __init__(
        self,
        size: Sizes | None = None,
        scale_factor: Scales | None = None,
        mode: str = "nearest",
        align_corners: bool | None = None,
        recompute_scale_factor: bool | None = None,
    ) -> None:
        super().__init__()
        self.size, self.scale_factor, self.mode = size, scale_factor, mode
        self.align_corners, self.recompute_scale_factor = align_corners, recompute_scale_factor

    def construct(self, x: Tensor) -> Tensor:
        return interpolate(x, self.size, self.scale_factor, self.mode, self.align_corners, self.recompute_scale_factor)


class ResizeBilinear(Cell):
    """Resize (N, C, H, W) to a size, or by a whole factor, given at the call. MindSpore has retired it."""

    def __init__(self, half_pixel_centers: bool = False) -> None:
        super().__init__()
        self.half_pixel_centers = check_bool(self.cls_name, "half_pixel_centers", half_pixel_centers)

    def construct(
        self, x: Tensor, size: Sizes | None = None, scale_factor: int | None = None, align_corners: bool = False
    ) -> Tensor:
        if (size is None) == (scale_factor is None):
            reject(ValueError, self.cls_name, "size", "given if and only if 'scale_factor' is None", size)
        if size is None:
            size = [length * check_int(self.cls_name, "scale_factor", scale_factor, 1) for length in x.shape[2:]]
        return ResizeBilinearV2(align_corners, self.half_pixel_centers)(x, size)


class CentralCrop(Cell):
    """Keep the middle of (C, H, W) or (N, C, H, W): at least `central_fraction` of the height and of the width."""

    def __init__(self, central_fraction: float) -> None:
        super().__init__()
        self.central_fraction = check_float(self.cls_name, "central_fraction", central_fraction, "(0, 1]")

    def construct(self, image: Tensor) -> Tensor:
        if check_type(self.cls_name, "image", image, Tensor).ndim not in (3, 4):
            reject(ValueError, self.cls_name, "image", "a Tensor of 3 or 4 dimensions", image)
        rows, columns = (int((length - length * self.central_fraction) / 2) for length in image.shape[-2:])
        return pad(image, (-columns, -columns, -rows, -rows))


class Unfold(Cell):
    """The sliding patches of (N, C, H, W), as (N, cells of a patch * C, rows, columns).

    `ksizes`, `strides` and `rates` each have the form (1, rows, columns, 1).
    """

    def __init__(
        self, ksizes: Sequence[int], strides: Sequence[int], rates: Sequence[int], padding: str = "valid"
    ) -> None:
        super().__init__()
        for name, value in (("ksizes", ksizes), ("strides", strides), ("rates", rates)):
            if check_ints(self.cls_name, name, check_type(self.cls_name, name, value, tuple, list), 4)[::3] != (1, 1):
                reject(ValueError, self.cls_name, name, "(1, rows, columns, 1)", value)
        self.extract_image_patches = ExtractImagePatches(ksizes[1:3], strides[1:3], rates[1:3], padding)

    def construct(self, input_x: Tensor) -> Tensor:
        return self.extract_image_patches(input_x)


class PixelShuffle(Cell):
    """`ops.pixel_shuffle` as a layer."""

    def __init__(self, upscale_factor: int) -> None:
        super().__init__()
        self.upscale_factor = upscale_factor

    def construct(self, input: Tensor) -> Tensor:
        return patches.pixel_shuffle(input, self.upscale_factor)


class PixelUnshuffle(Cell):
    """`ops.pixel_unshuffle` as a layer."""

    def __init__(self, downscale_factor: int) -> None:
        super().__init__()
        self.downscale_factor = downscale_factor

    def construct(self, input: Tensor) -> Tensor:
        return patches.pixel_unshuffle(input, self.downscale_factor)


class ChannelShuffle(Cell):
    """`ops.channel_shuffle` as a layer."""

    def __init__(self, groups: int) -> None:
        super().__init__()
        self.groups = check_int(self.cls_name, "groups", groups, 1)

    def construct(self, x: Tensor) -> Tensor:
        return patches.channel_shuffle(x, self.groups)
