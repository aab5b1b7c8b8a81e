"""The bridge from functions of Tensors to SciPy's solvers."""

from collections.abc import Callable
from typing import Any

import numpy as np

from msjax._core import dtypes
from msjax._core.tensor import Tensor, as_tensor
from msjax._transforms.autodiff.grad import grad


class Objective:
    """A function of Tensors and its gradient, as SciPy calls them, with counts of the calls."""

    def __init__(
        self, function: Callable[..., Any], jac: Callable[..., Any] | None, args: tuple[Any, ...], start: Tensor
    ) -> None:
        self._function = lambda x: function(x, *args)
        self._gradient = grad(self._function) if jac is None else lambda x: jac(x, *args)
        self.dtype = start.dtype if start.dtype.is_floating_point else dtypes.float32
        self.values = self.gradients = 0

    def value(self, x: np.ndarray) -> float:
        self.values += 1
        return float(self._function(Tensor(x, self.dtype)))

    def gradient(self, x: np.ndarray) -> np.ndarray:
        self.gradients += 1
        return on_host(self._gradient(Tensor(x, self.dtype)))


def on_host(x: Any) -> np.ndarray:
    """The values in Float64, for SciPy."""
    return as_tensor(x)._host("SciPy's solver").astype(np.float64)
