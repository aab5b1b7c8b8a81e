"""MindSpore 1's transforms written in Python."""

import numpy as np

from msjax.dataset import transforms
from msjax.dataset.transforms import (
    PyTensorOperation as PyTensorOperation,
    RandomApply as RandomApply,
    RandomChoice as RandomChoice,
    RandomOrder as RandomOrder,
)


class Compose(transforms.Compose):
    """Applies transforms in turn. A direct call returns a tuple."""

    _pillow = True


class OneHotOp(transforms.OneHot):
    """`OneHot`, whose result is always Float64, and keeps the labels' axes of length one."""

    def _apply(self, labels: np.ndarray) -> np.ndarray:
        return super()._apply(labels).astype(np.float64).reshape(*labels.shape, self.num_classes)
