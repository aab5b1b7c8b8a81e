"""Primitives that resize and sample images. By default they align the grids at the origin, unlike `interpolate`."""

from collections.abc import Sequence

from msjax._core.arguments import check_bool, check_choice, check_ints, reject
from msjax._core.dispatch import call
from msjax._core.tensor import Tensor
from msjax._kernels import resizing as kernels, sampling
from msjax.ops._functions import resizing
from msjax.ops._functions.resizing import Scales
from msjax.ops._primitives.primitive import PlainPrimitive, Primitive
from msjax.ops._windows import Sizes


class _Resize(Primitive):
    _method: str

    def __init__(self, align_corners: bool = False, half_pixel_centers: bool = False) -> None:
        self.align_corners = check_bool(self.name, "align_corners", align_corners)
        self.half_pixel_centers = check_bool(self.name, "half_pixel_centers", half_pixel_centers)
        if align_corners and half_pixel_centers:
            reject(ValueError, self.name, "half_pixel_centers", "False with 'align_corners'", half_pixel_centers)

    def _resize(self, x: Tensor, size: Sizes | Tensor) -> Tensor:
        alignment = "corners" if self.align_corners else "centers" if self.half_pixel_centers else "origin"
        sizes = check_ints(self.name, "size", size, 2, minimum=1)
        return call(kernels.resize, x, size=sizes, method=self._method, alignment=alignment)


class _ResizeToFixedSize(_Resize):
    def __init__(self, size: Sizes, align_corners: bool = False, half_pixel_centers: bool = False) -> None:
        super().__init__(align_corners, half_pixel_centers)
        self.size = check_ints(self.name, "size", size, 2, minimum=1)

    def __call__(self, input_x: Tensor) -> Tensor:
        return self._resize(input_x, self.size)


class _ResizeToGivenSize(_Resize):
    def __call__(self, image: Tensor, size: Sizes | Tensor) -> Tensor:
        return self._resize(image, size)


class ResizeNearestNeighbor(_ResizeToFixedSize):
    """Resize (N, C, H, W) to `size` by taking the nearest cell.

    Args:
        size: The new (height, width).
        align_corners: Let the centres of the corner cells coincide.
        half_pixel_centers: Measure from the centres of the cells, and not from their top left corners.

    Examples:
        >>> print(ops.ResizeNearestNeighbor((1, 4))(Tensor([[[[1.0, 2.0]]]])))
        [[[[1. 1. 2. 2.]]]]
    """

    _method = "nearest"


class ResizeBilinear(_ResizeToFixedSize):
    """Resize (N, C, H, W) to `size` bilinearly. MindSpore has retired it for `ResizeBilinearV2`."""

    _method = "linear"


class ResizeNearestNeighborV2(_ResizeToGivenSize):
    """Resize (N, C, H, W) by taking the nearest cell."""

    _method = "nearest"


class ResizeBilinearV2(_ResizeToGivenSize):
    """Resize (N, C, H, W) bilinearly."""

    _method = "linear"


class ResizeBicubic(_ResizeToGivenSize):
    """Resize (N, C, H, W) bicubically."""

    _method = "tabulated cubic"


class ResizeLinear1D(Primitive):
    """Resize (N, C, L) linearly."""

    def __init__(self, coordinate_transformation_mode: str = "align_corners") -> None:
        self.coordinate_transformation_mode = check_choice(
            self.name, "coordinate_transformation_mode", coordinate_transformation_mode, ("align_corners", "half_pixel")
        )

    def __call__(self, x: Tensor, size: Sizes | Tensor) -> Tensor:
        corners = self.coordinate_transformation_mode == "align_corners"
        return resizing.resize_by_mode(self.name, x, size, None, "linear", corners, None)


class ResizeArea(Primitive):
    """Resize (N, H, W, C) by averaging the area that each output cell covers. The result is Float32."""

    def __init__(self, align_corners: bool = False) -> None:
        self.align_corners = check_bool(self.name, "align_corners", align_corners)

    def __call__(self, images: Tensor, size: Sizes | Tensor) -> Tensor:
        sizes = check_ints(self.name, "size", size, 2, minimum=1)
        return call(kernels.resize_area, images, size=sizes, align_corners=self.align_corners)


class ScaleAndTranslate(Primitive):
    """Scale (N, H, W, C), then move it, onto a canvas of `size`. The result is Float32."""

    def __init__(self, kernel_type: str = "lanczos3", antialias: bool = True) -> None:
        if kernel_type in ("lanczos1", "gaussian", "box", "mitchellcubic"):
            reject(
                NotImplementedError,
                self.name,
                "kernel_type",
                "lanczos3, lanczos5, triangle or keyscubic in msjax",
                kernel_type,
            )
        self.kernel_type = check_choice(
            self.name, "kernel_type", kernel_type, ("lanczos3", "lanczos5", "triangle", "keyscubic")
        )
        self.antialias = check_bool(self.name, "antialias", antialias)

    def __call__(self, images: Tensor, size: Sizes | Tensor, scale: Tensor, translation: Tensor) -> Tensor:
        sizes, method = check_ints(self.name, "size", size, 2, minimum=1), self.kernel_type.removeprefix("keys")
        return call(
            kernels.scale_and_translate, images, scale, translation, size=sizes, method=method, antialias=self.antialias
        )


class UpsampleNearest3D(PlainPrimitive):
    """Resize (N, C, D, H, W) by taking the nearest cell."""

    def __call__(self, x: Tensor, output_size: Sizes | None = None, scales: Scales | None = None) -> Tensor:
        return resizing.resize_by_mode(self.name, x, output_size, scales, "nearest", None, None)


class UpsampleTrilinear3D(Primitive):
    """Resize (N, C, D, H, W) as `interpolate` does with "trilinear"."""

    def __init__(self, align_corners: bool = False) -> None:
        self.align_corners = check_bool(self.name, "align_corners", align_corners)

    def __call__(self, x: Tensor, output_size: Sizes | None = None, scales: Scales | None = None) -> Tensor:
        return resizing.resize_by_mode(self.name, x, output_size, scales, "trilinear", self.align_corners, None)


class _GridSampler(Primitive):
    def __init__(
        self, interpolation_mode: str = "bilinear", padding_mode: str = "zeros", align_corners: bool = False
    ) -> None:
        self._settings = resizing.grid_settings(self.name, interpolation_mode, padding_mode, align_corners)
        self.interpolation_mode, self.padding_mode, self.align_corners = interpolation_mode, padding_mode, align_corners

    def __call__(self, input_x: Tensor, grid: Tensor) -> Tensor:
        return call(sampling.grid_sample, input_x, grid, **self._settings)


class GridSampler2D(_GridSampler):
    """`ops.grid_sample` of images as a primitive."""


class GridSampler3D(_GridSampler):
    """`ops.grid_sample` of volumes as a primitive."""


class AffineGrid(Primitive):
    """`ops.affine_grid` as a primitive."""

    def __init__(self, align_corners: bool = False) -> None:
        self.align_corners = check_bool(self.name, "align_corners", align_corners)

    def __call__(self, theta: Tensor, output_size: Sequence[int]) -> Tensor:
        return resizing.affine_grid(theta, output_size, self.align_corners)


class CropAndResize(Primitive):
    """`ops.crop_and_resize` as a primitive."""

    def __init__(self, method: str = "bilinear", extrapolation_value: float = 0.0) -> None:
        self.method = check_choice(self.name, "method", method, ("bilinear", "nearest", "bilinear_v2"))
        self.extrapolation_value = extrapolation_value

    def __call__(self, x: Tensor, boxes: Tensor, box_index: Tensor, crop_size: Sequence[int]) -> Tensor:
        return resizing.crop_and_resize(x, boxes, box_index, crop_size, self.method, self.extrapolation_value)
