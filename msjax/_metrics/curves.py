"""The ROC curve, and the area under a curve."""

from typing import Any

import numpy as np

from msjax._core.arguments import check_int, check_type, reject
from msjax._metrics.metric import Metric, rearrange_inputs


def _roc(scores: np.ndarray, positive: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    if positive.all() or not positive.any():
        raise ValueError("For 'ROC', 'y' needs both positive and negative samples of each class.")
    thresholds, ranks = np.unique(scores, return_inverse=True)
    false, true = (
        np.bincount(ranks[side], minlength=len(thresholds) + 1)[::-1].cumsum() for side in (~positive, positive)
    )
    return false / false[-1], true / true[-1], np.concatenate([thresholds, thresholds[-1:] + 1])[::-1]


class ROC(Metric):
    """The false and the true positive rates, and the thresholds that give them.

    Scores shaped like the labels give one curve, for the label `pos_label` (by default 1). Scores (N, `class_num`, ...)
    give three lists, with each class against the rest.
    """

    def __init__(self, class_num: int | None = None, pos_label: int | None = None) -> None:
        self.class_num = None if class_num is None else check_int("ROC", "class_num", class_num, 1)
        self.pos_label = None if pos_label is None else check_int("ROC", "pos_label", pos_label)
        self.clear()

    def clear(self) -> None:
        self._batches: list[tuple[np.ndarray, np.ndarray]] = []

    @rearrange_inputs
    def update(self, *inputs: Any) -> None:
        scores, labels = self._arrays(inputs, "y_pred", "y")
        classes = scores.shape[1] if scores.ndim == labels.ndim + 1 > 1 else 1
        self._check_shapes(scores.size == labels.size * classes, scores, labels)
        if classes != (self.class_num or 1):
            reject(ValueError, "ROC", "class_num", f"{classes} for 'y_pred' of shape {scores.shape}", self.class_num)
        if classes > 1 and self.pos_label is not None:
            reject(ValueError, "ROC", "pos_label", "None for several classes", self.pos_label)
        rows = (np.moveaxis(scores, 1, -1) if classes > 1 else scores).reshape(-1, classes)
        self._batches.append((rows.copy(), labels.flatten()))

    def eval(self) -> tuple[Any, Any, Any]:
        self._check_updated(self._batches)
        scores, labels = map(np.concatenate, zip(*self._batches, strict=True))
        if scores.shape[1] == 1:
            return _roc(scores[:, 0], labels == (1 if self.pos_label is None else self.pos_label))
        curves = [_roc(column, labels == number) for number, column in enumerate(scores.T)]
        false, true, thresholds = map(list, zip(*curves, strict=True))
        return false, true, thresholds


def auc(x: np.ndarray, y: np.ndarray, reorder: bool = False) -> Any:
    """The area under a curve, by trapezoids. Unless `reorder` sorts the points, `x` must rise or fall throughout."""
    for name, values in (("x", x), ("y", y)):
        if check_type("auc", name, values, np.ndarray).shape not in ((x.size,), (x.size, 1)) or x.size < 2:
            reject(ValueError, "auc", name, "a vector of at least two points, like the other", values.shape)
    order = np.lexsort((y.ravel(), x.ravel())) if reorder else slice(None)
    x, y = x.ravel()[order], y.ravel()[order]
    falls, rises = (x[1:] < x[:-1]).any(), (x[1:] > x[:-1]).any()
    if falls and rises:
        reject(ValueError, "auc", "x", "rising or falling, unless reorder=True", x)
    return np.trapezoid(y[::-1], x[::-1]) if falls else np.trapezoid(y, x)
