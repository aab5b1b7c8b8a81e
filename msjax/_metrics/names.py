"""Metrics by name."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from msjax._core.arguments import check_type, reject
from msjax._metrics import classification, confusion, curves, occlusion, regression, segmentation, text
from msjax._metrics.metric import Loss, Metric

_BY_NAME: dict[str, Callable[..., Any]] = {
    "F1": classification.F1,
    "acc": classification.Accuracy,
    "accuracy": classification.Accuracy,
    "auc": curves.auc,
    "bleu_score": text.BleuScore,
    "confusion_matrix": confusion.ConfusionMatrix,
    "confusion_matrix_metric": confusion.ConfusionMatrixMetric,
    "cosine_similarity": regression.CosineSimilarity,
    "dice": segmentation.Dice,
    "hausdorff_distance": segmentation.HausdorffDistance,
    "loss": Loss,
    "mae": regression.MAE,
    "mean_surface_distance": segmentation.MeanSurfaceDistance,
    "mse": regression.MSE,
    "occlusion_sensitivity": occlusion.OcclusionSensitivity,
    "perplexity": text.Perplexity,
    "precision": classification.Precision,
    "recall": classification.Recall,
    "roc": curves.ROC,
    "root_mean_square_distance": segmentation.RootMeanSquareDistance,
    "top_1_accuracy": classification.Top1CategoricalAccuracy,
    "top_5_accuracy": classification.Top5CategoricalAccuracy,
    "topk": classification.TopKCategoricalAccuracy,
}


def names() -> list[str]:
    """The names that `get_metric_fn` knows."""
    return list(_BY_NAME)


def get_metric_fn(name: str, *args: Any, **kwargs: Any) -> Metric:
    """A new metric of this name, made with the other arguments."""
    if name not in _BY_NAME:
        reject(KeyError, "get_metric_fn", "name", f"one of {names()}", name)
    return _BY_NAME[name](*args, **kwargs)


def get_metrics(metrics: Mapping[str, Metric] | Iterable[str] | None) -> dict[str, Metric] | None:
    """A dict of metrics, from one or from a set of names."""
    if metrics is None:
        return None
    if isinstance(metrics, Mapping):
        return {name: check_type("Model", f"metrics[{name!r}]", metric, Metric) for name, metric in metrics.items()}
    return {name: get_metric_fn(name) for name in check_type("Model", "metrics", metrics, set, list, tuple)}
