"""Training: `Model`, callbacks, metrics and checkpoints."""

from typing import TYPE_CHECKING

from msjax._core.modules import submodule_getter
from msjax._metrics.classification import Accuracy as Accuracy
from msjax._metrics.metric import Loss as Loss, Metric as Metric
from msjax._metrics.names import get_metric_fn as get_metric_fn
from msjax.checkpoint import (
    load_checkpoint as load_checkpoint,
    load_param_into_net as load_param_into_net,
    save_checkpoint as save_checkpoint,
)
from msjax.train._callbacks.callback import Callback as Callback, RunContext as RunContext
from msjax.train._callbacks.monitors import LossMonitor as LossMonitor, TimeMonitor as TimeMonitor
from msjax.train._model import Model as Model

if not TYPE_CHECKING:
    __getattr__ = submodule_getter(__name__)
