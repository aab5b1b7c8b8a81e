"""The names of `msjax` that are imported on first use. `lazy_loader` and type checkers both read this file."""

from . import (
    amp as amp,
    boost as boost,
    communication as communication,
    dataset as dataset,
    device_context as device_context,
    experimental as experimental,
    hal as hal,
    interop as interop,
    mindrecord as mindrecord,
    mint as mint,
    nn as nn,
    numpy as numpy,
    parallel as parallel,
    profiler as profiler,
    runtime as runtime,
    scipy as scipy,
    train as train,
)
from ._compat.selfcheck import run_check as run_check
from ._core.dlpack import from_dlpack as from_dlpack, to_dlpack as to_dlpack
from ._distributed.hints import (
    get_algo_parameters as get_algo_parameters,
    reset_algo_parameters as reset_algo_parameters,
    set_algo_parameters as set_algo_parameters,
)
from ._distributed.servers import (
    get_ps_context as get_ps_context,
    reset_ps_context as reset_ps_context,
    set_ps_context as set_ps_context,
)
from ._export import export as export, load as load
from .amp._scalers import (
    DynamicLossScaleManager as DynamicLossScaleManager,
    FixedLossScaleManager as FixedLossScaleManager,
    LossScaleManager as LossScaleManager,
)
from .amp._training import build_train_network as build_train_network
from .checkpoint import (
    async_ckpt_thread_status as async_ckpt_thread_status,
    ckpt_to_safetensors as ckpt_to_safetensors,
    load_checkpoint as load_checkpoint,
    load_checkpoint_async as load_checkpoint_async,
    load_param_into_net as load_param_into_net,
    safetensors_to_ckpt as safetensors_to_ckpt,
    save_checkpoint as save_checkpoint,
)
from .checkpoint._ranks import (
    load_distributed_checkpoint as load_distributed_checkpoint,
    load_segmented_checkpoints as load_segmented_checkpoints,
    merge_sliced_parameter as merge_sliced_parameter,
    parameter_broadcast as parameter_broadcast,
    rank_list_for_transform as rank_list_for_transform,
    sync_pipeline_shared_parameters as sync_pipeline_shared_parameters,
    transform_checkpoint_by_rank as transform_checkpoint_by_rank,
    transform_checkpoints as transform_checkpoints,
    unified_safetensors as unified_safetensors,
)
from .checkpoint._strategies import (
    build_searched_strategy as build_searched_strategy,
    merge_pipeline_strategys as merge_pipeline_strategys,
)
from .interop import pure as pure, write_back as write_back
from .nn._hooks import recompute as recompute
from .nn._overview import summarize as summarize
from .parallel import reshard as reshard, shard as shard
from .profiler import Profiler as Profiler
from .runtime import (
    dispatch_threads_num as dispatch_threads_num,
    empty_cache as empty_cache,
    launch_blocking as launch_blocking,
    max_memory_allocated as max_memory_allocated,
    max_memory_reserved as max_memory_reserved,
    memory_allocated as memory_allocated,
    memory_reserved as memory_reserved,
    memory_stats as memory_stats,
    ms_memory_recycle as ms_memory_recycle,
    set_cpu_affinity as set_cpu_affinity,
    set_memory as set_memory,
    set_recursion_limit as set_recursion_limit,
    synchronize as synchronize,
)
from .train import (
    F1 as F1,
    MAE as MAE,
    MSE as MSE,
    ROC as ROC,
    Accuracy as Accuracy,
    BackupAndRestore as BackupAndRestore,
    BleuScore as BleuScore,
    Callback as Callback,
    CheckpointConfig as CheckpointConfig,
    ConfusionMatrix as ConfusionMatrix,
    ConfusionMatrixMetric as ConfusionMatrixMetric,
    ConvertModelUtils as ConvertModelUtils,
    ConvertNetUtils as ConvertNetUtils,
    CosineSimilarity as CosineSimilarity,
    DatasetHelper as DatasetHelper,
    Dice as Dice,
    EarlyStopping as EarlyStopping,
    Fbeta as Fbeta,
    FlopsUtilizationCollector as FlopsUtilizationCollector,
    HausdorffDistance as HausdorffDistance,
    History as History,
    LambdaCallback as LambdaCallback,
    LearningRateScheduler as LearningRateScheduler,
    Loss as Loss,
    LossMonitor as LossMonitor,
    MeanSurfaceDistance as MeanSurfaceDistance,
    Metric as Metric,
    Model as Model,
    ModelCheckpoint as ModelCheckpoint,
    OcclusionSensitivity as OcclusionSensitivity,
    OnRequestExit as OnRequestExit,
    Perplexity as Perplexity,
    Precision as Precision,
    ProgressBar as ProgressBar,
    Recall as Recall,
    ReduceLROnPlateau as ReduceLROnPlateau,
    RootMeanSquareDistance as RootMeanSquareDistance,
    RunContext as RunContext,
    SummaryCollector as SummaryCollector,
    SummaryLandscape as SummaryLandscape,
    SummaryRecord as SummaryRecord,
    TimeMonitor as TimeMonitor,
    Top1CategoricalAccuracy as Top1CategoricalAccuracy,
    Top5CategoricalAccuracy as Top5CategoricalAccuracy,
    TopKCategoricalAccuracy as TopKCategoricalAccuracy,
    auc as auc,
    connect_network_with_dataset as connect_network_with_dataset,
    data_sink as data_sink,
    get_metric_fn as get_metric_fn,
    names as names,
    rearrange_inputs as rearrange_inputs,
)
