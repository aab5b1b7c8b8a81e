"""Tensors, Parameters, dtypes and initializers, where MindSpore has them."""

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
from msjax._core.tensor import Tensor as Tensor
from msjax._transforms.autodiff.linearize import no_grad as no_grad
from msjax._transforms.compile.annotations import (
    JitConfig as JitConfig,
    constexpr as constexpr,
    jit_class as jit_class,
    lazy_inline as lazy_inline,
    no_inline as no_inline,
)
from msjax._transforms.compile.jit import jit as jit
from msjax._transforms.mutable import mutable as mutable
from msjax.common import dtype as dtype, initializer as initializer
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
from msjax.ops._sparse.tensors import (
    COOTensor as COOTensor,
    CSRTensor as CSRTensor,
    RowTensor as RowTensor,
    SparseTensor as SparseTensor,
)
