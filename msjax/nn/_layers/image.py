"""Measures of (N, C, H, W) images. `max_val` is the range of the pixel values, such as 1.0 or 255."""

from collections.abc import Sequence

import numpy as np

from msjax._core.arguments import check_float, check_int, check_type, reject
from msjax._core.dispatch import call
from msjax._core.tensor import Tensor
from msjax._kernels import image as kernels
from msjax.nn._cell import Cell
from msjax.nn._containers import CellList
from msjax.nn._layers.convolution import Conv2d


class ImageGradients(Cell):
    """The differences to the next row and to the next column, which are 0 in the last."""

    def construct(self, images: Tensor) -> tuple[Tensor, Tensor]:
        return call(kernels.image_gradients, images)


class PSNR(Cell):
    """The peak signal-to-noise ratio of each pair of images, in decibels."""

    def __init__(self, max_val: float = 1.0) -> None:
        super().__init__()
        self.max_val = check_float(self.cls_name, "max_val", max_val, "(0, inf)")

    def construct(self, img1: Tensor, img2: Tensor) -> Tensor:
        return call(kernels.psnr, img1, img2, peak=self.max_val)


class _Similarity(Cell):
    def __init__(self, max_val: float, filter_size: int, filter_sigma: float, k1: float, k2: float) -> None:
        super().__init__()
        self.max_val = check_float(self.cls_name, "max_val", max_val, "(0, inf)")
        self.filter_size = check_int(self.cls_name, "filter_size", filter_size, 1)
        self.filter_sigma = check_float(self.cls_name, "filter_sigma", filter_sigma, "(0, inf)")
        self.k1, self.k2 = check_float(self.cls_name, "k1", k1), check_float(self.cls_name, "k2", k2)

    def _gaussian(self) -> Conv2d:
        """The filter is a frozen convolution because MindSpore's checkpoints hold it as one."""
        offsets = np.arange(self.filter_size) - (self.filter_size - 1) // 2
        bell = np.exp(-(offsets**2) / (2 * self.filter_sigma**2))
        window = np.outer(bell, bell)[None, None] / bell.sum() ** 2
        conv = Conv2d(1, 1, self.filter_size, pad_mode="valid", weight_init=window)
        conv.weight.requires_grad = False
        return conv

    def _constants(self) -> dict[str, float]:
        return {"c1": (self.k1 * self.max_val) ** 2, "c2": (self.k2 * self.max_val) ** 2}


class SSIM(_Similarity):
    """The structural similarity of each pair of images, averaged over the channels."""

    def __init__(
        self, max_val: float = 1.0, filter_size: int = 11, filter_sigma: float = 1.5, k1: float = 0.01, k2: float = 0.03
    ) -> None:
        super().__init__(max_val, filter_size, filter_sigma, k1, k2)
        self.conv = self._gaussian()

    def construct(self, img1: Tensor, img2: Tensor) -> Tensor:
        return call(kernels.ssim, img1, img2, self.conv.weight, **self._constants())


class MSSSIM(_Similarity):
    """Structural similarity over several scales, each half the last, weighted by `power_factors`."""

    def __init__(
        self,
        max_val: float = 1.0,
        power_factors: Sequence[float] = (0.0448, 0.2856, 0.3001, 0.2363, 0.1333),
        filter_size: int = 11,
        filter_sigma: float = 1.5,
        k1: float = 0.01,
        k2: float = 0.03,
    ) -> None:
        super().__init__(max_val, filter_size, filter_sigma, k1, k2)
        if not check_type(self.cls_name, "power_factors", power_factors, tuple, list):
            reject(ValueError, self.cls_name, "power_factors", "at least one number", power_factors)
        self._powers = tuple(check_float(self.cls_name, "power_factors", power) for power in power_factors)
        self.multi_convs_list = CellList([self._gaussian() for _ in power_factors])

    def construct(self, img1: Tensor, img2: Tensor) -> Tensor:
        windows = [conv.weight for conv in self.multi_convs_list]
        return call(kernels.multiscale_ssim, img1, img2, windows, powers=self._powers, **self._constants())
