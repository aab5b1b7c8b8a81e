"""The dtypes under all of their names."""

import builtins
import enum

from msjax._core.dtypes import (
    Type as Type,
    bfloat16 as bfloat16,
    bool_ as bool_,
    complex64 as complex64,
    complex128 as complex128,
    dtype_to_nptype as dtype_to_nptype,
    dtype_to_pytype as dtype_to_pytype,
    float16 as float16,
    float32 as float32,
    float64 as float64,
    int8 as int8,
    int16 as int16,
    int32 as int32,
    int64 as int64,
    pytype_to_dtype as pytype_to_dtype,
    uint8 as uint8,
    uint16 as uint16,
    uint32 as uint32,
    uint64 as uint64,
)
from msjax.ops._types import (
    List as List,
    String as String,
    TensorType as TensorType,
    Tuple as Tuple,
    float_ as float_,
    function as function,
    get_py_obj_dtype as get_py_obj_dtype,
    int_ as int_,
    list_ as list_,
    number as number,
    string as string,
    tensor_type as tensor_type,
    tuple_ as tuple_,
    type_none as type_none,
    type_type as type_type,
    uint as uint,
)

bool = bool_
byte, short, int, intc, long, intp = int8, int16, int32, int32, int64, int64
ubyte, ushort, uintc, uintp = uint8, uint16, uint32, uint64
half, float, single, double = float16, float32, float32, float64
cfloat, cdouble = complex64, complex128

int_type = (int8, int16, int32, int64)
uint_type = (uint8, uint16, uint32, uint64)
float_type = (float16, float32, float64, bfloat16)
complex_type = (complex64, complex128)
number_type = int_type + uint_type + float_type + complex_type
signed_type = int_type + float_type + complex_type
all_types = (bool_, *number_type)


class _Family(type):
    """Makes a class stand for some dtypes: they are its instances, and calling it with a width picks one."""

    members: tuple[Type, ...]

    def __instancecheck__(cls, instance: object) -> builtins.bool:
        return any(instance is member for member in cls.members)

    def __call__(cls, nbits: builtins.int) -> Type:
        for member in cls.members:
            if member.itemsize * 8 == nbits:
                return member
        raise ValueError(f"There is no dtype {cls.__name__}{nbits}.")


class Int(metaclass=_Family):
    """The signed integer dtypes."""

    members = int_type


class Float(metaclass=_Family):
    """Float16, Float32 and Float64."""

    members = (float16, float32, float64)


class BFloat(metaclass=_Family):
    """BFloat16."""

    members = (bfloat16,)


@enum.unique
class QuantDtype(enum.Enum):
    """The integer widths of quantization."""

    INT1, INT2, INT3, INT4, INT5, INT6, INT7, INT8 = range(8)
    INT9, INT10, INT11, INT12, INT13, INT14, INT15, INT16 = range(8, 16)
    UINT1, UINT2, UINT3, UINT4, UINT5, UINT6, UINT7, UINT8 = range(100, 108)
    UINT9, UINT10, UINT11, UINT12, UINT13, UINT14, UINT15, UINT16 = range(108, 116)

    def __str__(self) -> str:
        return self.name

    def value(self) -> builtins.int:  # type: ignore[override]
        """MindSpore's code for the width."""
        return self._value_


def type_size_in_bytes(dtype: Type) -> builtins.int:
    """The bytes in one element."""
    return pytype_to_dtype(dtype).itemsize
