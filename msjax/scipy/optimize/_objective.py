"""Functions of Tensors, as solvers on the host call them."""

from collections.abc import Callable
from typing import Any

import numpy as np

from msjax._core import dtypes
from msjax._core.tensor import Tensor, as_tensor
from msjax._transforms.autodiff.grad import grad


class Objective:
    """Gives a function's value and gradient, in the precision of `start`, and counts the calls."""

    def __init__(
        self, function: Callable[..., Any], jac: Callable[..., Any] | None, args: tuple[Any, ...], start: Tensor
    ) -> None:
        self._function = lambda x: function(x, *args)
        self._gradient = grad(self._function) if jac is None else lambda x: jac(x, *args)
        self.dtype = start.dtype if start.dtype.is_floating_point else dtypes.float32
        self.calls = 0

    def __call__(self, x: np.ndarray) -> tuple[np.floating, np.ndarray]:
        self.calls += 1
        return self.number(self._function(Tensor(x, self.dtype))), self.array(self._gradient(Tensor(x, self.dtype)))

    def array(self, x: Any) -> np.ndarray:
        return on_host(x).astype(np.float64 if self.dtype is dtypes.float64 else np.float32)

    def number(self, x: Any) -> np.floating:
        return self.array(x).reshape(1)[0]


def on_host(x: Any) -> np.ndarray:
    """The values in Float64."""
    return np.asarray(x, np.float64) if isinstance(x, float) else as_tensor(x)._host("The solver").astype(np.float64)
