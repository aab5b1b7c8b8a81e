"""Metrics of classifiers."""

from typing import Any

import numpy as np

from msjax._core.arguments import check_choice
from msjax._metrics.metric import RunningMean


def _is_binary(values: np.ndarray) -> bool:
    return bool(np.isin(values, (0, 1)).all())


class Accuracy(RunningMean):
    """The share of samples that are right.

    For "classification", `update` takes scores (N, C, ...) and class indices or one-hot labels. For "multilabel" it
    takes zeros and ones in both, and a sample is right if all of its labels are.
    """

    def __init__(self, eval_type: str = "classification") -> None:
        super().__init__()
        self._type = check_choice("Accuracy", "eval_type", eval_type, ("classification", "multilabel"))

    def update(self, *inputs: Any) -> None:
        scores, labels = self._arrays(inputs, "y_pred", "y")
        if self._type == "multilabel":
            if scores.shape != labels.shape or scores.ndim < 2 or not (_is_binary(scores) and _is_binary(labels)):
                raise ValueError(f"Accuracy needs 0s and 1s of one shape, but got {scores.shape} and {labels.shape}.")
            right = (scores == labels).all(axis=1)
        else:
            if labels.shape == scores.shape and labels.ndim > 1 and _is_binary(labels) and (labels.sum(1) == 1).all():
                labels = labels.argmax(axis=1)
            if scores.ndim < 2 or labels.shape != scores.shape[:1] + scores.shape[2:]:
                raise ValueError(f"For 'Accuracy', scores of shape {scores.shape} do not fit labels {labels.shape}.")
            right = scores.argmax(axis=1) == labels
        self._add(right.sum(), right.size)
