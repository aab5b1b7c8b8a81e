"""Confusion matrices, and the rates derived from them."""

from typing import Any

import numpy as np

from msjax._core.arguments import check_bool, check_choice, check_float, check_int, check_type, reject
from msjax._metrics.metric import Metric, ratio, rearrange_inputs

_NORMALIZED_AXES = {"no_norm": (), "target": (1,), "prediction": (0,), "all": (0, 1)}
_REDUCED_AXES = {"none": (), "batch": (0,), "channel": (1,), "": (1, 0)}
_REDUCTIONS = ("none", "mean", "sum", "mean_batch", "sum_batch", "mean_channel", "sum_channel")
_SYNONYMS = {
    "tpr": "sensitivity recall hit_rate true_positive_rate",
    "tnr": "specificity selectivity true_negative_rate",
    "ppv": "precision positive_predictive_value",
    "npv": "negative_predictive_value",
    "fnr": "miss_rate false_negative_rate",
    "fpr": "fall_out false_positive_rate",
    "fdr": "false_discovery_rate",
    "for": "false_omission_rate",
    "pt": "prevalence_threshold",
    "ts": "threat_score critical_success_index csi",
    "acc": "accuracy",
    "ba": "balanced_accuracy",
    "f1": "f1_score",
    "mcc": "matthews_correlation_coefficient",
    "fm": "fowlkes_mallows_index",
    "bm": "informedness bookmaker_informedness",
    "mk": "markedness deltap",
}
_RATES = {name: rate for rate, names in _SYNONYMS.items() for name in (rate, *names.split())}


class ConfusionMatrix(Metric):
    """How often each class (row) is predicted as each class (column).

    Args:
        num_classes: The number of classes.
        normalize: Make each row ("target"), each column ("prediction") or "all" sum to one, or "no_norm".
        threshold: From which probability on the class is 1. Predictions may also be classes, or scores (N, C, ...).
    """

    def __init__(self, num_classes: int, normalize: str = "no_norm", threshold: float = 0.5) -> None:
        self.num_classes = check_int("ConfusionMatrix", "num_classes", num_classes, 1)
        self.normalize = check_choice("ConfusionMatrix", "normalize", normalize, _NORMALIZED_AXES)
        self.threshold = check_float("ConfusionMatrix", "threshold", threshold)
        self.clear()

    def clear(self) -> None:
        self.confusion_matrix = np.zeros((self.num_classes, self.num_classes))

    @rearrange_inputs
    def update(self, *inputs: Any) -> None:
        y_pred, y = self._arrays(inputs, "y_pred", "y")
        if y_pred.ndim == y.ndim + 1:
            classes = y_pred.argmax(axis=1)
        else:
            classes = y_pred >= self.threshold if y_pred.dtype.kind == "f" else y_pred
        self._check_shapes(classes.shape == y.shape, y_pred, y)
        cells = self._check_classes("y", y, self.num_classes), self._check_classes("y_pred", classes, self.num_classes)
        np.add.at(self.confusion_matrix, cells, 1)

    def eval(self) -> np.ndarray:
        self._check_updated(self.confusion_matrix.any())
        axes = _NORMALIZED_AXES[self.normalize]
        return ratio(self.confusion_matrix, self.confusion_matrix.sum(axes, keepdims=True) if axes else 1, 0.0)


def _rate(name: str, tp: Any, fp: Any, tn: Any, fn: Any) -> np.ndarray:
    """A rate from the counts of true and false positives and negatives. It is NaN where it is undefined."""

    def share(part: Any, rest: Any) -> np.ndarray:
        return ratio(part, part + rest, np.nan)

    tpr, tnr, ppv, npv = share(tp, fn), share(tn, fp), share(tp, fp), share(tn, fn)
    return {
        "tpr": tpr,
        "tnr": tnr,
        "ppv": ppv,
        "npv": npv,
        "fnr": share(fn, tp),
        "fpr": share(fp, tn),
        "fdr": share(fp, tp),
        "for": share(fn, tn),
        "ts": share(tp, fp + fn),
        "acc": share(tp + tn, fp + fn),
        "f1": share(2 * tp, fp + fn),
        "ba": (tpr + tnr) / 2,
        "fm": np.sqrt(ppv * tpr),
        "bm": tpr + tnr - 1,
        "mk": ppv + npv - 1,
        "pt": ratio(np.sqrt(tpr * (1 - tnr)) + tnr - 1, tpr + tnr - 1, np.nan),
        "mcc": ratio(tp * tn - fp * fn, np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)), np.nan),
    }[name]


class ConfusionMatrixMetric(Metric):
    """A rate such as "sensitivity", "f1 score" or "mcc", from predictions and labels (N, C, ...) of 0s and 1s.

    Args:
        skip_channel: Leave out channel 0, usually the background, unless it is the only one.
        metric_name: The rate.
        calculation_method: Compute the rate for each sample and channel, rather than from the total counts.
        decrease: How those rates are then reduced. The result must be one number for each batch.
    """

    def __init__(
        self,
        skip_channel: bool = True,
        metric_name: str = "sensitivity",
        calculation_method: bool = False,
        decrease: str = "mean",
    ) -> None:
        owner = "ConfusionMatrixMetric"
        self.skip_channel = check_bool(owner, "skip_channel", skip_channel)
        self.metric_name = check_type(owner, "metric_name", metric_name, str)
        self.calculation_method = check_bool(owner, "calculation_method", calculation_method)
        self.decrease = check_choice(owner, "decrease", decrease, _REDUCTIONS)
        if (name := metric_name.lower().replace(" ", "_")) not in _RATES:
            reject(NotImplementedError, owner, "metric_name", f"one of {list(_SYNONYMS)} or a synonym", metric_name)
        self._rate = _RATES[name]
        self.clear()

    def clear(self) -> None:
        self._counts, self._total, self._weight = np.zeros((4, 1)), 0.0, 0

    @rearrange_inputs
    def update(self, *inputs: Any) -> None:
        y_pred, y = self._arrays(inputs, "y_pred", "y")
        self._check_shapes(y_pred.shape == y.shape and y.ndim > 1, y_pred, y)
        if not np.isin(y, (0, 1)).all():
            raise ValueError("For 'ConfusionMatrixMetric', 'y' must hold only 0s and 1s.")
        first = int(self.skip_channel and y.shape[1] > 1)
        y_pred, y = (each.reshape(*y.shape[:2], -1)[:, first:] for each in (y_pred, y))
        right, positive = y_pred == y, y == 1
        counts = np.stack([right & positive, ~right & ~positive, right & ~positive, ~right & positive]).sum(-1, float)
        self._counts += counts.sum(axis=(1, 2))[:, None]
        if self.calculation_method:
            self._add_reduced(_rate(self._rate, *counts))

    def _add_reduced(self, rates: np.ndarray) -> None:
        how, _, over = self.decrease.partition("_")
        weights, rates = ~np.isnan(rates), np.nan_to_num(rates)
        for axis in _REDUCED_AXES["none" if how == "none" else over]:
            weights, rates = (weights > 0 if how == "mean" else weights).sum(axis), rates.sum(axis)
            rates = ratio(rates, weights, 0.0) if how == "mean" else rates
        if rates.size != 1:
            reject(ValueError, "ConfusionMatrixMetric", "decrease", "a reduction to one number", self.decrease)
        self._total += rates.item() * weights.item()
        self._weight += weights.item()

    def eval(self) -> Any:
        if not self.calculation_method:
            return _rate(self._rate, *self._counts)
        self._check_updated(self._weight)
        return self._total / self._weight
