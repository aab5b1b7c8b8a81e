"""MindIR's encoding of arrays, attributes and constants."""

import math
from typing import Any

import numpy as np

from msjax._core import dtypes
from msjax._export._sizes import is_symbolic
from msjax._proto.mind_ir_pb2 import AttributeProto as Attribute, TensorProto
from msjax._support.errors import FormatError

MONAD: Any = type("Monad", (), {})()
"""Stands for the state of the world, through which MindSpore orders effects. Here the order of nodes does that."""

REQUIREMENT = "Requires/"
"""Starts the `domain` of a node that fails for unfit sizes. What it requires follows."""

_NAMES = (
    "float32 uint8 int8 uint16 int16 int32 int64 - bool float16 float64 uint32 uint64 complex64 complex128 bfloat16"
)
_DTYPES = {code: np.dtype(name) for code, name in enumerate(_NAMES.split(), 1) if name != "-"}
_CODES = {dtype: code for code, dtype in _DTYPES.items()}
_DTYPES[17] = np.dtype(np.float64)
_SCALARS = {bool: Attribute.BOOL, int: Attribute.INT64, float: Attribute.FLOAT, str: Attribute.STRING}
_FIELDS = {Attribute.FLOAT: ("f", "floats"), Attribute.DOUBLE: ("d", "doubles"), Attribute.STRING: ("s", "strings")}


def describe(shape: tuple[Any, ...], dtype: np.dtype, **fields: Any) -> TensorProto:
    """A tensor of this shape and dtype."""
    return TensorProto(dims=[-1 if is_symbolic(size) else size for size in shape], data_type=_CODES[dtype], **fields)


def dtype_of(tensor: TensorProto) -> np.dtype:
    """The dtype of a tensor in a file."""
    if tensor.data_type not in _DTYPES or tensor.compression_type:
        raise FormatError(f"the tensor {tensor.name!r} is compressed, or has the unknown dtype {tensor.data_type}")
    return _DTYPES[tensor.data_type]


def check_size(tensor: TensorProto, size: int) -> None:
    """Raise unless `tensor` takes `size` bytes."""
    if min(tensor.dims, default=0) < 0 or math.prod(tensor.dims) * dtype_of(tensor).itemsize != size:
        raise FormatError(f"the tensor {tensor.name!r} of shape {tuple(tensor.dims)} cannot have {size} bytes")


def array_of(tensor: TensorProto, data: Any) -> np.ndarray:
    """The array that `tensor` describes, on the buffer `data`."""
    check_size(tensor, len(data))
    return np.frombuffer(data, dtype_of(tensor)).reshape(tensor.dims)


def encode(value: Any, name: str | None = None) -> Attribute:
    """A named attribute, or without a name a member of one."""
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, np.ndarray):
        tensor = describe(value.shape, value.dtype, name="value0", raw_data=value.tobytes())
        return Attribute(name=name, type=Attribute.TENSORS, tensors=[tensor])
    if isinstance(value, tuple):
        return Attribute(name=name, type=Attribute.TUPLE, values=list(map(encode, value)))
    if value is None or value is MONAD:
        return Attribute(name=name, type=Attribute.NONE if value is None else Attribute.UMONAD)
    kind = _SCALARS[type(value)]
    single, repeated = _FIELDS.get(kind, ("i", "ints"))
    value = value.encode() if isinstance(value, str) else value + 0
    return Attribute(name=name, type=kind, **({single: value} if name else {repeated: [value]}))


def decode(attribute: Attribute) -> Any:
    """The value of an attribute: a number, a string, a dtype, a NumPy array, or a sequence of those."""
    kind = attribute.type
    if kind in (Attribute.TUPLE, Attribute.LIST):
        return (tuple if kind == Attribute.TUPLE else list)(map(decode, attribute.values))
    if kind in (Attribute.NONE, Attribute.UMONAD, Attribute.IOMONAD):
        return None if kind == Attribute.NONE else MONAD
    if kind in (Attribute.TENSOR, Attribute.TENSORS):
        tensor = attribute.tensors[0] if attribute.tensors else attribute.t
        is_type = attribute.ref_attr_name.startswith("type:") or tensor.name == "tensor0"
        return dtypes.as_type(dtype_of(tensor)) if is_type else array_of(tensor, tensor.raw_data)
    if not Attribute.FLOAT <= kind <= Attribute.UINT64:
        raise FormatError(f"it has a value of the type {Attribute.AttributeType.Name(kind)}, which msjax cannot read")
    single, repeated = _FIELDS.get(kind, ("i", "ints"))
    value = next(iter(getattr(attribute, repeated)), getattr(attribute, single))
    if kind == Attribute.STRING:
        return value.decode(errors="replace")
    return bool(value) if kind == Attribute.BOOL else value
