"""Pooling primitives."""

from collections.abc import Sequence
from typing import Any

from msjax._core import dtypes
from msjax._core.arguments import check_bool, check_choice, check_float, check_int, refuse_unless, reject
from msjax._core.dispatch import call
from msjax._core.random import host_generator, next_key
from msjax._core.tensor import Tensor
from msjax._kernels import adaptive_pooling, pooling as kernels
from msjax.ops import _pooling
from msjax.ops._functions.shape import transpose
from msjax.ops._pooling import Target
from msjax.ops._primitives.primitive import PlainPrimitive, Primitive
from msjax.ops._reducing import INT32
from msjax.ops._windows import Sizes, check_sizes, is_channels_last, pool_settings


class _Pool(Primitive):
    _kernel: Any

    def __init__(
        self,
        rank: int,
        kernel_size: Sizes,
        strides: Sizes | None,
        pad_mode: str,
        pad: Sizes,
        ceil_mode: bool,
        **more: Any,
    ) -> None:
        self._settings = pool_settings(self.name, rank, kernel_size, strides, pad_mode, pad, ceil_mode) | more
        self.kernel_size, self.strides = ((1, 1, *self._settings[name]) for name in ("window", "stride"))
        self.pad_mode = pad_mode.upper()

    def __call__(self, x: Tensor) -> Any:
        return call(type(self)._kernel, x, **self._settings)


class MaxPool(_Pool):
    """The maximum of each 2-d window.

    Examples:
        >>> ops.MaxPool(kernel_size=2, strides=2)(ops.ones((1, 3, 8, 8))).shape
        (1, 3, 4, 4)
    """

    _kernel = kernels.max_pool

    def __init__(
        self, kernel_size: Sizes = 1, strides: Sizes = 1, pad_mode: str = "valid", data_format: str = "NCHW"
    ) -> None:
        channels_last = is_channels_last(self.name, data_format, 2)
        super().__init__(2, kernel_size, strides, pad_mode, 0, False, dilation=(1, 1), channels_last=channels_last)
        self.data_format = data_format


class MaxPool3D(_Pool):
    """The maximum of each 3-d window."""

    _kernel = kernels.max_pool

    def __init__(
        self,
        kernel_size: Sizes = 1,
        strides: Sizes = 1,
        pad_mode: str = "VALID",
        pad_list: Sizes = 0,
        ceil_mode: bool | None = None,
        data_format: str = "NCDHW",
    ) -> None:
        more = {"dilation": (1, 1, 1), "channels_last": is_channels_last(self.name, data_format, 3)}
        super().__init__(3, kernel_size, strides, pad_mode, pad_list, False if ceil_mode is None else ceil_mode, **more)
        if ceil_mode and self.pad_mode != "PAD":
            reject(ValueError, self.name, "pad_mode", "'pad' with ceil_mode", pad_mode)


class MaxPoolWithArgmax(_Pool):
    """The maxima, and their Int32 positions in the flattened (C, H, W) of each example."""

    _kernel = kernels.max_pool_with_indices

    def __init__(
        self, kernel_size: Sizes = 1, strides: Sizes = 1, pad_mode: str = "valid", data_format: str = "NCHW"
    ) -> None:
        refuse_unless(self.name, "data_format", data_format, "NCHW")
        more = {"dilation": (1, 1), "dtype": INT32, "across_channels": True}
        super().__init__(2, kernel_size, strides, pad_mode, 0, False, **more)


def _index_settings(owner: str, rank: int, dilation: Sizes, argmax_type: dtypes.Type) -> dict[str, Any]:
    dtype = dtypes.as_numpy(check_choice(owner, "argmax_type", argmax_type, (dtypes.int32, dtypes.int64)))
    return {"dilation": check_sizes(owner, "dilation", dilation, rank), "dtype": dtype}


class MaxPoolWithArgmaxV2(_Pool):
    """The maxima, and their positions in the flattened (H, W) of each channel."""

    _kernel = kernels.max_pool_with_indices

    def __init__(
        self,
        kernel_size: Sizes,
        strides: Sizes | None = None,
        pads: Sizes = 0,
        dilation: Sizes = (1, 1),
        ceil_mode: bool = False,
        argmax_type: dtypes.Type = dtypes.int64,
    ) -> None:
        super().__init__(
            2, kernel_size, strides, "pad", pads, ceil_mode, **_index_settings(self.name, 2, dilation, argmax_type)
        )


class MaxPool3DWithArgmax(_Pool):
    """The maxima, and their positions in the flattened (D, H, W) of each channel."""

    _kernel = kernels.max_pool_with_indices

    def __init__(
        self,
        ksize: Sizes,
        strides: Sizes,
        pads: Sizes,
        dilation: Sizes = (1, 1, 1),
        ceil_mode: bool = False,
        data_format: str = "NCDHW",
        argmax_type: dtypes.Type = dtypes.int64,
    ) -> None:
        check_choice(self.name, "data_format", data_format, ("NCDHW",))
        super().__init__(
            3, ksize, strides, "pad", pads, ceil_mode, **_index_settings(self.name, 3, dilation, argmax_type)
        )


class AvgPool(_Pool):
    """The mean of each 2-d window. Padding does not count.

    Examples:
        >>> ops.AvgPool(kernel_size=2, strides=2)(ops.ones((1, 3, 8, 8))).shape
        (1, 3, 4, 4)
    """

    _kernel = kernels.avg_pool

    def __init__(
        self, kernel_size: Sizes = 1, strides: Sizes = 1, pad_mode: str = "VALID", data_format: str = "NCHW"
    ) -> None:
        more = {"count_padding": False, "divisor": None, "channels_last": is_channels_last(self.name, data_format, 2)}
        super().__init__(2, kernel_size, strides, pad_mode, 0, False, **more)
        self.data_format = data_format


class AvgPool3D(_Pool):
    """The mean of each 3-d window. With `count_include_pad`, even the padding of "same" counts."""

    _kernel = kernels.avg_pool

    def __init__(
        self,
        kernel_size: Sizes = 1,
        strides: Sizes = 1,
        pad_mode: str = "valid",
        pad: Sizes = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
        divisor_override: int = 0,
        data_format: str = "NCDHW",
    ) -> None:
        more = _pooling.average_settings(self.name, count_include_pad, divisor_override or None)
        more["channels_last"] = is_channels_last(self.name, data_format, 3)
        super().__init__(3, kernel_size, strides, pad_mode, pad, ceil_mode, **more)


class _MaxUnpool(Primitive):
    def __init__(
        self, rank: int, ksize: Sizes, strides: Sizes, pads: Sizes, output_shape: Sequence[int], data_format: str
    ) -> None:
        self._channels_last = is_channels_last(self.name, data_format, rank)
        self.ksize = check_sizes(self.name, "ksize", ksize, rank)
        self.strides = check_sizes(self.name, "strides", strides, rank, minimum=0)
        self.pads = check_sizes(self.name, "pads", pads, rank, minimum=0)
        self.output_shape, self.data_format = output_shape, data_format

    def __call__(self, x: Tensor, argmax: Tensor) -> Tensor:
        shape, strides = self.output_shape, self.strides if any(self.strides) else None
        rank = len(self.ksize)
        if self._channels_last:
            order = (0, rank + 1, *range(1, rank + 1))
            x, argmax, shape = transpose(x, order), transpose(argmax, order), shape[1:-1]
        y = _pooling.max_unpool(self.name, rank, x, argmax, self.ksize, strides, self.pads, shape)
        return transpose(y, (0, *range(2, rank + 2), 1)) if self._channels_last else y


class MaxUnpool2D(_MaxUnpool):
    """`ops.max_unpool2d` as a primitive. A stride of 0 means the window's size."""

    def __init__(
        self,
        ksize: Sizes,
        strides: Sizes = 0,
        pads: Sizes = 0,
        output_shape: Sequence[int] = (),
        data_format: str = "NCHW",
    ) -> None:
        super().__init__(2, ksize, strides, pads, output_shape, data_format)


class MaxUnpool3D(_MaxUnpool):
    """`ops.max_unpool3d` as a primitive. A stride of 0 means the window's size."""

    def __init__(
        self,
        ksize: Sizes,
        strides: Sizes = 0,
        pads: Sizes = 0,
        output_shape: Sequence[int] = (),
        data_format: str = "NCDHW",
    ) -> None:
        super().__init__(3, ksize, strides, pads, output_shape, data_format)


class AdaptiveAvgPool2D(Primitive):
    """`ops.adaptive_avg_pool2d` as a primitive.

    Args:
        output_size: One number, or (height, width). `None` keeps that size.

    Examples:
        >>> ops.AdaptiveAvgPool2D((2, 3))(ops.ones((1, 8, 17, 17))).shape
        (1, 8, 2, 3)
    """

    def __init__(self, output_size: Target) -> None:
        self.output_size = _pooling.check_target(self.name, output_size, 2)

    def __call__(self, input_x: Tensor) -> Tensor:
        return call(adaptive_pooling.adaptive_avg_pool, input_x, size=self.output_size)


class AdaptiveAvgPool3D(Primitive):
    """`ops.adaptive_avg_pool3d` as a primitive."""

    def __init__(self, output_size: Target) -> None:
        self.output_size = _pooling.check_target(self.name, output_size, 3)

    def __call__(self, x: Tensor) -> Tensor:
        return call(adaptive_pooling.adaptive_avg_pool, x, size=self.output_size)


class AdaptiveMaxPool2D(Primitive):
    """`ops.adaptive_max_pool2d` as a primitive, which always returns the indices too."""

    def __init__(self, output_size: Target) -> None:
        self.output_size = _pooling.check_target(self.name, output_size, 2)

    def __call__(self, input: Tensor) -> tuple[Tensor, Tensor]:
        return _pooling.adaptive_max_pool(self.name, 2, input, self.output_size, True)


class AdaptiveMaxPool3D(PlainPrimitive):
    """`ops.adaptive_max_pool3d` as a primitive, which always returns the indices too."""

    def __call__(self, x: Tensor, output_size: Target | Tensor) -> tuple[Tensor, Tensor]:
        return _pooling.adaptive_max_pool(self.name, 3, x, output_size, True)


class FractionalMaxPoolWithFixedKsize(Primitive):
    """`ops.fractional_max_pool2d` as a primitive, which always returns the indices too."""

    def __init__(self, ksize: Sizes, output_shape: Sizes, data_format: str = "NCHW") -> None:
        self.ksize = check_sizes(self.name, "ksize", ksize, 2)
        self.output_shape = check_sizes(self.name, "output_shape", output_shape, 2)
        self.data_format = check_choice(self.name, "data_format", data_format, ("NCHW",))

    def __call__(self, input_x: Tensor, random_samples: Tensor) -> tuple[Tensor, Tensor]:
        return call(
            adaptive_pooling.fractional_max_pool, input_x, random_samples, window=self.ksize, size=self.output_shape
        )


class FractionalMaxPool3DWithFixedKsize(Primitive):
    """`ops.fractional_max_pool3d` as a primitive, which always returns the indices too."""

    def __init__(self, ksize: Sizes, output_shape: Sizes, data_format: str = "NCDHW") -> None:
        refuse_unless(self.name, "data_format", data_format, "NCDHW")
        self.ksize = check_sizes(self.name, "ksize", ksize, 3)
        self.output_shape = check_sizes(self.name, "output_shape", output_shape, 3)

    def __call__(self, x: Tensor, random_samples: Tensor) -> tuple[Tensor, Tensor]:
        return call(adaptive_pooling.fractional_max_pool, x, random_samples, window=self.ksize, size=self.output_shape)


class _FractionalPool(Primitive):
    _average: bool

    def __init__(
        self,
        pooling_ratio: Sequence[float],
        pseudo_random: bool = False,
        overlapping: bool = False,
        deterministic: bool = False,
        seed: int = 0,
        seed2: int = 0,
    ) -> None:
        self.pooling_ratio = tuple(check_float(self.name, "pooling_ratio", r, "[1, inf)") for r in pooling_ratio)
        if len(self.pooling_ratio) != 4 or self.pooling_ratio[::3] != (1, 1):
            reject(ValueError, self.name, "pooling_ratio", "[1.0, rows, columns, 1.0]", pooling_ratio)
        self.pseudo_random = check_bool(self.name, "pseudo_random", pseudo_random)
        self.overlapping = check_bool(self.name, "overlapping", overlapping)
        self._seed = check_int(self.name, "seed", seed, 0) << 32 | check_int(self.name, "seed2", seed2, 0) or None
        if check_bool(self.name, "deterministic", deterministic) and self._seed is None:
            self._seed = int(host_generator().integers(2**32))

    def __call__(self, x: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        settings = {"pseudo_random": self.pseudo_random, "overlapping": self.overlapping, "average": self._average}
        return call(
            adaptive_pooling.fractional_pool, x, next_key(self._seed), ratios=self.pooling_ratio[1:3], **settings
        )


class FractionalMaxPool(_FractionalPool):
    """The maxima of random regions that tile (N, H, W, C), and the edges of their rows and columns."""

    _average = False


class FractionalAvgPool(_FractionalPool):
    """The means of random regions that tile (N, H, W, C), and the edges of their rows and columns."""

    _average = True
