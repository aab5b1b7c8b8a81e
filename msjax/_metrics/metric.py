"""The base of metrics, and the mean loss."""

from typing import Any

import numpy as np

from msjax._core.arguments import reject


class Metric:
    """A figure accumulated over batches, on the host. A subclass defines `clear`, `update` and `eval`."""

    def clear(self) -> None:
        """Forget all batches."""
        raise NotImplementedError(f"{type(self).__name__} must define clear().")

    def update(self, *inputs: Any) -> None:
        """Take in one batch."""
        raise NotImplementedError(f"{type(self).__name__} must define update().")

    def eval(self) -> Any:
        """The figure for the batches so far."""
        raise NotImplementedError(f"{type(self).__name__} must define eval().")

    def __call__(self, *inputs: Any) -> Any:
        self.clear()
        self.update(*inputs)
        return self.eval()

    def _convert_data(self, data: Any) -> np.ndarray:
        if not isinstance(data, list) and not hasattr(data, "__array__"):
            reject(TypeError, type(self).__name__, "inputs", "Tensors, arrays or lists", data)
        return np.asarray(data)

    def _arrays(self, inputs: tuple[Any, ...], *names: str) -> list[np.ndarray]:
        if len(inputs) != len(names):
            raise ValueError(f"{type(self).__name__} needs the inputs {names}, but got {len(inputs)} values.")
        return [self._convert_data(value) for value in inputs]


class RunningMean(Metric):
    """A metric that is a sum over samples, divided by their number."""

    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        self._total, self._count = 0.0, 0

    def _add(self, total: Any, count: int) -> None:
        self._total += float(total)
        self._count += count

    def eval(self) -> float:
        if not self._count:
            raise RuntimeError(f"{type(self).__name__} has seen no samples. Call update() before eval().")
        return self._total / self._count


class Loss(RunningMean):
    """The mean of the batches' losses."""

    def update(self, *inputs: Any) -> None:
        (loss,) = self._arrays(inputs, "loss")
        if loss.ndim > 1:
            reject(ValueError, "Loss", "loss", "a number or a vector", loss.shape)
        self._add(loss.astype(np.float64).mean(), 1)
