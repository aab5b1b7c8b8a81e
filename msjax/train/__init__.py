"""Training: `Model`, callbacks, metrics and checkpoints."""

from msjax._export import export as export, load as load
from msjax._metrics.classification import (
    F1 as F1,
    Accuracy as Accuracy,
    Fbeta as Fbeta,
    Precision as Precision,
    Recall as Recall,
    Top1CategoricalAccuracy as Top1CategoricalAccuracy,
    Top5CategoricalAccuracy as Top5CategoricalAccuracy,
    TopKCategoricalAccuracy as TopKCategoricalAccuracy,
)
from msjax._metrics.confusion import ConfusionMatrix as ConfusionMatrix, ConfusionMatrixMetric as ConfusionMatrixMetric
from msjax._metrics.curves import ROC as ROC, auc as auc
from msjax._metrics.metric import Loss as Loss, Metric as Metric, rearrange_inputs as rearrange_inputs
from msjax._metrics.names import get_metric_fn as get_metric_fn, get_metrics as get_metrics, names as names
from msjax._metrics.occlusion import OcclusionSensitivity as OcclusionSensitivity
from msjax._metrics.regression import MAE as MAE, MSE as MSE, CosineSimilarity as CosineSimilarity
from msjax._metrics.segmentation import (
    Dice as Dice,
    HausdorffDistance as HausdorffDistance,
    MeanSurfaceDistance as MeanSurfaceDistance,
    RootMeanSquareDistance as RootMeanSquareDistance,
)
from msjax._metrics.text import BleuScore as BleuScore, Perplexity as Perplexity
from msjax.amp._scalers import (
    DynamicLossScaleManager as DynamicLossScaleManager,
    FixedLossScaleManager as FixedLossScaleManager,
    LossScaleManager as LossScaleManager,
)
from msjax.amp._training import build_train_network as build_train_network
from msjax.checkpoint import (
    async_ckpt_thread_status as async_ckpt_thread_status,
    ckpt_to_safetensors as ckpt_to_safetensors,
    load_checkpoint as load_checkpoint,
    load_checkpoint_async as load_checkpoint_async,
    load_param_into_net as load_param_into_net,
    safetensors_to_ckpt as safetensors_to_ckpt,
    save_checkpoint as save_checkpoint,
)
from msjax.checkpoint._ranks import (
    load_distributed_checkpoint as load_distributed_checkpoint,
    merge_sliced_parameter as merge_sliced_parameter,
)
from msjax.checkpoint._strategies import build_searched_strategy as build_searched_strategy
from msjax.summary import SummaryLandscape as SummaryLandscape, SummaryRecord as SummaryRecord
from msjax.train._callbacks.callback import Callback as Callback, RunContext as RunContext
from msjax.train._callbacks.checkpoints import CheckpointConfig as CheckpointConfig, ModelCheckpoint as ModelCheckpoint
from msjax.train._callbacks.monitors import (
    History as History,
    LossMonitor as LossMonitor,
    ProgressBar as ProgressBar,
    TimeMonitor as TimeMonitor,
)
from msjax.train._callbacks.recovery import BackupAndRestore as BackupAndRestore, OnRequestExit as OnRequestExit
from msjax.train._callbacks.steering import (
    EarlyStopping as EarlyStopping,
    LambdaCallback as LambdaCallback,
    LearningRateScheduler as LearningRateScheduler,
    ReduceLROnPlateau as ReduceLROnPlateau,
)
from msjax.train._callbacks.summaries import SummaryCollector as SummaryCollector, TensorBoard as TensorBoard
from msjax.train._callbacks.utilization import FlopsUtilizationCollector as FlopsUtilizationCollector
from msjax.train._custom_loops import (
    DatasetHelper as DatasetHelper,
    connect_network_with_dataset as connect_network_with_dataset,
    data_sink as data_sink,
)
from msjax.train._model import Model as Model
from msjax.train._second_order import ConvertModelUtils as ConvertModelUtils, ConvertNetUtils as ConvertNetUtils
