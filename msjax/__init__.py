"""MindSpore's Python API on JAX."""

from typing import TYPE_CHECKING

from msjax import _methods, common as common, context as context, log as log, ops as ops
from msjax._compat.finders import alias_mindspore as alias_mindspore, serve_deep_paths
from msjax._core.context import (
    COMPATIBLE as COMPATIBLE,
    GRAPH_MODE as GRAPH_MODE,
    LAX as LAX,
    PYNATIVE_MODE as PYNATIVE_MODE,
    STRICT as STRICT,
    get_context as get_context,
    get_current_device as get_current_device,
    set_context as set_context,
    set_deterministic as set_deterministic,
    set_device as set_device,
)
from msjax._core.parameter import Parameter as Parameter, ParameterTuple as ParameterTuple
from msjax._core.random import (
    Generator as Generator,
    default_generator as default_generator,
    get_rng_state as get_rng_state,
    get_seed as get_seed,
    initial_seed as initial_seed,
    manual_seed as manual_seed,
    seed as seed,
    set_rng_state as set_rng_state,
    set_seed as set_seed,
)
from msjax._core.symbols import Symbol as Symbol
from msjax._core.tensor import Tensor as Tensor, is_tensor as is_tensor, tensor as tensor
from msjax._distributed.settings import (
    ParallelMode as ParallelMode,
    get_auto_parallel_context as get_auto_parallel_context,
    reset_auto_parallel_context as reset_auto_parallel_context,
    set_auto_parallel_context as set_auto_parallel_context,
)
from msjax._distributed.strategies import Layout as Layout
from msjax._support.errors import CompileWarning as CompileWarning
from msjax._support.modules import defer_imports
from msjax._transforms.autodiff.grad import (
    get_grad as get_grad,
    grad as grad,
    value_and_grad as value_and_grad,
    vjp as vjp,
)
from msjax._transforms.autodiff.jacobians import jacfwd as jacfwd, jacrev as jacrev, jvp as jvp
from msjax._transforms.autodiff.linearize import no_grad as no_grad
from msjax._transforms.autodiff.saving import (
    register_saved_tensors_hooks as register_saved_tensors_hooks,
    saved_tensors_hooks as saved_tensors_hooks,
)
from msjax._transforms.compile.annotations import (
    JitConfig as JitConfig,
    constexpr as constexpr,
    jit_class as jit_class,
    lazy_inline as lazy_inline,
    no_inline as no_inline,
)
from msjax._transforms.compile.jit import jit as jit
from msjax._transforms.mutable import mutable as mutable
from msjax._transforms.vmap import vmap as vmap
from msjax.common import dtype as dtype
from msjax.common.dtype import (
    Int as Int,
    QuantDtype as QuantDtype,
    TensorType as TensorType,
    Type as Type,
    bfloat16 as bfloat16,
    bool as bool,
    bool_ as bool_,
    byte as byte,
    cdouble as cdouble,
    cfloat as cfloat,
    complex64 as complex64,
    complex128 as complex128,
    double as double,
    dtype_to_nptype as dtype_to_nptype,
    dtype_to_pytype as dtype_to_pytype,
    float as float,
    float16 as float16,
    float32 as float32,
    float64 as float64,
    float_ as float_,
    get_py_obj_dtype as get_py_obj_dtype,
    half as half,
    int as int,
    int8 as int8,
    int16 as int16,
    int32 as int32,
    int64 as int64,
    int_ as int_,
    intc as intc,
    intp as intp,
    list_ as list_,
    long as long,
    number as number,
    pytype_to_dtype as pytype_to_dtype,
    short as short,
    single as single,
    string as string,
    tensor_type as tensor_type,
    tuple_ as tuple_,
    type_none as type_none,
    ubyte as ubyte,
    uint as uint,
    uint8 as uint8,
    uint16 as uint16,
    uint32 as uint32,
    uint64 as uint64,
    uintc as uintc,
    uintp as uintp,
    ushort as ushort,
)
from msjax.log import get_level as get_level, get_log_config as get_log_config
from msjax.ops._functions.creation import frombuffer as frombuffer
from msjax.ops._sparse.tensors import (
    COOTensor as COOTensor,
    CSRTensor as CSRTensor,
    RowTensor as RowTensor,
    SparseTensor as SparseTensor,
)

if TYPE_CHECKING:  # each of these is imported on first use
    from msjax import (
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
        version as version,
    )
    from msjax._compat.selfcheck import run_check as run_check
    from msjax._distributed.hints import (
        get_algo_parameters as get_algo_parameters,
        get_ps_context as get_ps_context,
        reset_algo_parameters as reset_algo_parameters,
        set_algo_parameters as set_algo_parameters,
        set_ps_context as set_ps_context,
    )
    from msjax._export import export as export, load as load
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
        load_segmented_checkpoints as load_segmented_checkpoints,
        merge_sliced_parameter as merge_sliced_parameter,
        rank_list_for_transform as rank_list_for_transform,
        transform_checkpoint_by_rank as transform_checkpoint_by_rank,
        transform_checkpoints as transform_checkpoints,
        unified_safetensors as unified_safetensors,
    )
    from msjax.checkpoint._strategies import (
        build_searched_strategy as build_searched_strategy,
        merge_pipeline_strategys as merge_pipeline_strategys,
    )
    from msjax.interop import pure as pure, write_back as write_back
    from msjax.nn._hooks import recompute as recompute
    from msjax.nn._overview import summarize as summarize
    from msjax.parallel import reshard as reshard, shard as shard
    from msjax.profiler import Profiler as Profiler
    from msjax.runtime import (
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
    from msjax.train import (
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
        CosineSimilarity as CosineSimilarity,
        DatasetHelper as DatasetHelper,
        Dice as Dice,
        EarlyStopping as EarlyStopping,
        Fbeta as Fbeta,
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
else:
    defer_imports(__name__)

__version__ = version.msjax_version

ms_class = jit_class
ms_function = jit
from_numpy = Tensor.from_numpy

_methods.attach()
serve_deep_paths()
