"""MindSpore's Python API on JAX."""

from typing import TYPE_CHECKING

import lazy_loader as _lazy_loader

from msjax import _methods, common as common, context as context, log as log, ops as ops, version as version
from msjax._compat.finders import alias_mindspore as alias_mindspore, serve_deep_paths as _serve_deep_paths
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

if TYPE_CHECKING:
    from msjax._lazy import *  # noqa: F403
else:
    __getattr__, _, _LAZY = _lazy_loader.attach_stub(__name__, __file__.removesuffix("__init__.py") + "_lazy.pyi")

    def __dir__() -> list[str]:
        return list({*globals(), *_LAZY})


__version__ = version.msjax_version

ms_class = jit_class
ms_function = jit
from_numpy = Tensor.from_numpy

_methods.attach()
_serve_deep_paths()
