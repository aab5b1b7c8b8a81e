"""Errors and similarities of real values."""

from typing import Any

import numpy as np

from msjax._core.arguments import check_bool, check_choice, reject
from msjax._metrics.metric import Metric, RunningMean, rearrange_inputs


class _Error(RunningMean):
    _power: int

    @rearrange_inputs
    def update(self, *inputs: Any) -> None:
        y_pred, y = self._arrays(inputs, "y_pred", "y")
        self._check_shapes(y_pred.size == y.size and y.ndim > 0, y_pred, y)
        self._add((np.abs(y_pred.ravel().astype(np.float64) - y.ravel()) ** self._power).sum(), len(y))


class MAE(_Error):
    """The absolute error, summed within each sample and averaged over samples."""

    _power = 1


class MSE(_Error):
    """The squared error, summed within each sample and averaged over samples."""

    _power = 2


class CosineSimilarity(Metric):
    """The similarity of each row of the last batch with each other row.

    Args:
        similarity: "cosine" or "dot".
        reduction: Give the matrix ("none"), or the "sum" or "mean" of each row.
        zero_diagonal: Count a row's similarity with itself as zero.
    """

    def __init__(self, similarity: str = "cosine", reduction: str = "none", zero_diagonal: bool = True) -> None:
        self.similarity = check_choice("CosineSimilarity", "similarity", similarity, ("cosine", "dot"))
        self.reduction = check_choice("CosineSimilarity", "reduction", reduction, ("none", "sum", "mean"))
        self.zero_diagonal = check_bool("CosineSimilarity", "zero_diagonal", zero_diagonal)
        self.clear()

    def clear(self) -> None:
        self._matrix = np.empty((0, 0))

    @rearrange_inputs
    def update(self, *inputs: Any) -> None:
        (rows,) = self._arrays(inputs, "inputs")
        if rows.ndim != 2:
            reject(ValueError, "CosineSimilarity", "inputs", "a matrix", rows.shape)
        if self.similarity == "cosine":
            rows = rows / np.linalg.norm(rows, axis=1, keepdims=True)
        self._matrix = rows @ rows.T
        if self.zero_diagonal:
            np.fill_diagonal(self._matrix, 0)

    def eval(self) -> np.ndarray:
        self._check_updated(self._matrix.size)
        return self._matrix if self.reduction == "none" else getattr(self._matrix, self.reduction)(axis=1)
