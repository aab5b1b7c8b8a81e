"""Metrics by name."""

from collections.abc import Callable
from typing import Any

from msjax._core.arguments import check_choice
from msjax._metrics.classification import Accuracy
from msjax._metrics.metric import Loss, Metric

_BY_NAME: dict[str, Callable[..., Metric]] = {"accuracy": Accuracy, "acc": Accuracy, "loss": Loss}


def get_metric_fn(name: str, *args: Any, **kwargs: Any) -> Metric:
    """A new metric of this name, made with the other arguments."""
    return _BY_NAME[check_choice("get_metric_fn", "name", name, _BY_NAME)](*args, **kwargs)
