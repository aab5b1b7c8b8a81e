"""The base of audio transforms."""

import enum
from typing import Any, TypeVar

import numpy as np

from msjax._core.arguments import check_choice, check_float, check_int, reject
from msjax.dataset.transforms._base import TensorOperation

E = TypeVar("E", bound=enum.Enum)


class AudioTensorOperation(TensorOperation):
    """A function of an array whose last axis is time. Results are Float32, or Float64 for such an input.

    A spectrogram is (..., frequency, time). A complex one has a further axis for the real and imaginary parts.
    """

    _axes: tuple[str, ...] = ("time",)

    def __call__(self, *inputs: Any) -> Any:
        (array,) = map(np.asarray, inputs)
        paired = self._axes[-1] == "2"
        if array.dtype.kind not in "biuf" or array.ndim < len(self._axes) or (paired and array.shape[-1] != 2):
            expected = f"real numbers of shape (..., {', '.join(self._axes)})"
            reject(RuntimeError, self._name, "input", expected, (array.dtype, array.shape))
        wide = array.astype(np.float64)
        result = self._apply(wide[..., 0] + 1j * wide[..., 1] if paired else wide)
        dtype = np.float64 if array.dtype == np.float64 else np.float32
        return tuple(_real(part, dtype) for part in result) if isinstance(result, tuple) else _real(result, dtype)

    def _count(self, name: str, value: int, minimum: int = 1) -> int:
        return check_int(self._name, name, value, minimum)

    def _number(self, name: str, value: float, interval: str = "(-inf, inf)") -> float:
        return check_float(self._name, name, value, interval)

    def _member(self, name: str, value: Any, choices: type[E]) -> E:
        return choices(check_choice(self._name, name, value, [choice.value for choice in choices]))


def _real(values: np.ndarray, dtype: type) -> np.ndarray:
    if values.dtype.kind == "c":
        values = np.stack([values.real, values.imag], -1)
    return np.asarray(values, dtype if values.dtype.kind == "f" else None, order="C")
