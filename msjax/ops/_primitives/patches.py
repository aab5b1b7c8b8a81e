"""Primitives that rearrange images."""

from msjax._core.arguments import check_choice, check_int
from msjax._core.dispatch import call
from msjax._core.tensor import Tensor
from msjax._kernels import patches as kernels
from msjax.ops._functions import patches
from msjax.ops._primitives.primitive import Primitive
from msjax.ops._windows import Sizes, check_sizes


def _check_mode(owner: str, name: str, mode: str) -> str:
    return check_choice(owner, name, str(mode).upper(), ("VALID", "SAME"))


class Im2Col(Primitive):
    """The sliding patches of (N, C, H, W), as (N, C, cells of a patch, patches)."""

    def __init__(self, ksizes: Sizes, strides: Sizes = 1, dilations: Sizes = 1, pads: Sizes = 0) -> None:
        self._settings = patches.patch_settings(self.name, ksizes, dilations, pads, strides)

    def __call__(self, x: Tensor) -> Tensor:
        return call(kernels.unfold, x, **self._settings, merge=False)


class Col2Im(Primitive):
    """`ops.col2im` as a primitive."""

    def __init__(self, kernel_size: Sizes, dilation: Sizes = 1, padding: Sizes = 0, stride: Sizes = 1) -> None:
        self._settings = patches.patch_settings(self.name, kernel_size, dilation, padding, stride)

    def __call__(self, x: Tensor, output_size: Sizes | Tensor) -> Tensor:
        size = check_sizes(self.name, "output_size", output_size, 2)
        return call(kernels.fold, x, size=size, **self._settings, merge=False)


class ExtractImagePatches(Primitive):
    """The sliding patches of (N, C, H, W), as (N, cells of a patch * C, rows, columns)."""

    def __init__(self, ksizes: Sizes, strides: Sizes, rates: Sizes, padding: str = "VALID") -> None:
        self._settings = patches.patch_settings(self.name, ksizes, rates, 0, strides)
        self._settings["padding"] = _check_mode(self.name, "padding", padding)

    def __call__(self, input_x: Tensor) -> Tensor:
        return call(kernels.extract_patches, input_x, **self._settings)


class ExtractVolumePatches(Primitive):
    """`ExtractImagePatches` for (N, C, D, H, W)."""

    def __init__(self, kernel_size: Sizes, strides: Sizes, padding: str) -> None:
        self.kernel_size = check_sizes(self.name, "kernel_size", kernel_size, 3)
        self.strides = check_sizes(self.name, "strides", strides, 3)
        self.padding = _check_mode(self.name, "padding", padding)

    def __call__(self, input_x: Tensor) -> Tensor:
        return call(
            kernels.extract_patches,
            input_x,
            window=self.kernel_size,
            stride=self.strides,
            padding=self.padding,
            dilation=(1, 1, 1),
        )


class Dilation2D(Primitive):
    """Greyscale dilation: the maximum over each window of the input plus a (C, height, width) filter."""

    def __init__(self, stride: Sizes, dilation: Sizes, pad_mode: str = "SAME", data_format: str = "NCHW") -> None:
        self.stride = check_sizes(self.name, "stride", stride, 2)
        self.dilation = check_sizes(self.name, "dilation", dilation, 2)
        self.pad_mode = _check_mode(self.name, "pad_mode", pad_mode)
        self.data_format = check_choice(self.name, "data_format", data_format, ("NCHW",))

    def __call__(self, x: Tensor, filter: Tensor) -> Tensor:
        return call(kernels.grey_dilation, x, filter, stride=self.stride, padding=self.pad_mode, dilation=self.dilation)


class DepthToSpace(Primitive):
    """Rearrange (N, r²·C, H, W) into (N, C, H·r, W·r). Unlike in `pixel_shuffle`, the channel varies fastest."""

    def __init__(self, block_size: int) -> None:
        self.block_size = check_int(self.name, "block_size", block_size, 2)

    def __call__(self, x: Tensor) -> Tensor:
        return call(kernels.depth_to_space, x, block=self.block_size, channels_major=False)


class SpaceToDepth(Primitive):
    """The inverse of `DepthToSpace`."""

    def __init__(self, block_size: int) -> None:
        self.block_size = check_int(self.name, "block_size", block_size, 2)

    def __call__(self, x: Tensor) -> Tensor:
        return call(kernels.space_to_depth, x, block=self.block_size, channels_major=False)


class ChannelShuffle(Primitive):
    """`ops.channel_shuffle` as a primitive."""

    def __init__(self, group: int) -> None:
        self.group = check_int(self.name, "group", group, 1)

    def __call__(self, x: Tensor) -> Tensor:
        return patches.channel_shuffle(x, self.group)
