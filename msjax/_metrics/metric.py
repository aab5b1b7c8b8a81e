"""The base of metrics, and the mean loss."""

import functools
from collections.abc import Callable
from typing import Any, Self, TypeVar, cast

import numpy as np

from msjax._core import dtypes
from msjax._core.arguments import reject

F = TypeVar("F", bound=Callable[..., Any])


def rearrange_inputs(func: F) -> F:
    """Decorate a metric's `update`, so that it gets the inputs that `set_indexes` chose."""

    @functools.wraps(func)
    def update(self: "Metric", *inputs: Any) -> Any:
        return func(self, *([inputs[index] for index in self.indexes] if self.indexes else inputs))

    return cast(F, update)


class Metric:
    """A figure accumulated over batches, on the host. A subclass defines `clear`, `update` and `eval`.

    Examples:
        >>> class Rows(ms.train.Metric):
        ...     def clear(self):
        ...         self.count = 0
        ...     def update(self, logits, labels):
        ...         self.count += len(labels)
        ...     def eval(self):
        ...         return self.count
        >>> Rows()(ops.ones((5, 2)), ops.ones(5))
        5
    """

    _indexes: list[int] | None = None

    @property
    def indexes(self) -> list[int] | None:
        """What `set_indexes` was given."""
        return self._indexes

    def set_indexes(self, indexes: list[int]) -> Self:
        """Choose, by position, which inputs `update` gets and in what order."""
        if not isinstance(indexes, list) or not all(isinstance(index, int) for index in indexes):
            reject(ValueError, "set_indexes", "indexes", "a list of ints", indexes)
        self._indexes = indexes
        return self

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
        array = np.asarray(data)
        return array.astype(np.float32) if array.dtype == dtypes.bfloat16.dtype else array

    def _check_count(self, inputs: tuple[Any, ...], *names: str) -> tuple[Any, ...]:
        if len(inputs) != len(names):
            raise ValueError(f"{type(self).__name__} needs the inputs {names}, but got {len(inputs)} values.")
        return inputs

    def _arrays(self, inputs: tuple[Any, ...], *names: str) -> list[np.ndarray]:
        return [self._convert_data(value) for value in self._check_count(inputs, *names)]

    def _check_shapes(self, fit: bool, y_pred: np.ndarray, y: np.ndarray) -> None:
        if not fit:
            name = type(self).__name__
            raise ValueError(f"For '{name}', 'y_pred' of shape {y_pred.shape} does not fit 'y' of shape {y.shape}.")

    def _check_classes(self, name: str, classes: np.ndarray, count: int) -> np.ndarray:
        if (outside := (classes < 0) | (classes >= count)).any():
            reject(ValueError, type(self).__name__, name, f"in [0, {count})", classes[outside][0].item())
        return classes.astype(np.int64)

    def _check_updated(self, updated: Any) -> None:
        if not updated:
            raise RuntimeError(f"{type(self).__name__} has seen no samples. Call update() before eval().")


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
        self._check_updated(self._count)
        return self._total / self._count


class Loss(RunningMean):
    """The mean of the batches' losses.

    Examples:
        >>> metric = ms.train.Loss()
        >>> metric.update(Tensor(1.0))
        >>> metric.update(Tensor(3.0))
        >>> float(metric.eval())
        2.0
    """

    @rearrange_inputs
    def update(self, *inputs: Any) -> None:
        (loss,) = self._arrays(inputs, "loss")
        if loss.ndim > 1:
            reject(ValueError, "Loss", "loss", "a number or a vector", loss.shape)
        self._add(loss.astype(np.float64).mean(), 1)


def ratio(numerator: Any, denominator: Any, otherwise: float) -> np.ndarray:
    """The quotient, with `otherwise` where the denominator is zero."""
    out = np.full(np.broadcast(numerator, denominator).shape, otherwise)
    return np.divide(numerator, denominator, out=out, where=denominator != 0)
