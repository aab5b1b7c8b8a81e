"""MindSpore's dtypes, and conversions to and from NumPy's."""

from typing import Any

import jax.numpy as jnp
import numpy as np

_BY_NUMPY: dict[np.dtype, "Type"] = {}


class Type:
    """A MindSpore dtype. Its `dtype` attribute lets NumPy and JAX take it as one of theirs."""

    def __init__(self, name: str, scalar_type: Any) -> None:
        self._name = name
        self.dtype = np.dtype(scalar_type)
        _BY_NUMPY[self.dtype] = self

    def __str__(self) -> str:
        return self._name

    def __repr__(self) -> str:
        return f"mindspore.{self._name.lower()}"

    def __reduce__(self) -> tuple[Any, ...]:
        return as_type, (self.dtype.name,)

    @property
    def itemsize(self) -> int:
        """The bytes in one element."""
        return self.dtype.itemsize

    @property
    def is_floating_point(self) -> bool:
        """Whether this is a real floating-point type."""
        return bool(jnp.issubdtype(self.dtype, jnp.floating))

    @property
    def is_complex(self) -> bool:
        """Whether this is a complex type."""
        return self.dtype.kind == "c"

    @property
    def is_signed(self) -> bool:
        """Whether it has negative values."""
        return self.dtype.kind not in "ub"


bool_ = Type("Bool", np.bool_)
int8 = Type("Int8", np.int8)
int16 = Type("Int16", np.int16)
int32 = Type("Int32", np.int32)
int64 = Type("Int64", np.int64)
uint8 = Type("UInt8", np.uint8)
uint16 = Type("UInt16", np.uint16)
uint32 = Type("UInt32", np.uint32)
uint64 = Type("UInt64", np.uint64)
bfloat16 = Type("BFloat16", jnp.bfloat16)
float16 = Type("Float16", np.float16)
float32 = Type("Float32", np.float32)
float64 = Type("Float64", np.float64)
complex64 = Type("Complex64", np.complex64)
complex128 = Type("Complex128", np.complex128)

ALL = tuple(_BY_NUMPY.values())
WIDE = frozenset(t.dtype for t in (int64, uint64, float64, complex128))
"""The dtypes that JAX has only with x64 enabled."""

DTypeLike = Type | np.dtype | type | str


def as_type(dtype: DTypeLike) -> Type:
    """The MindSpore dtype for one of MindSpore's, NumPy's, JAX's or Python's, or for its name."""
    if isinstance(dtype, Type):
        return dtype
    try:
        if dtype is not None:  # which NumPy would read as float64
            return _BY_NUMPY[np.dtype(dtype.lower() if isinstance(dtype, str) else dtype)]
    except (TypeError, KeyError):
        pass
    raise TypeError(f"{dtype!r} is not a dtype that a Tensor can have. They are: {', '.join(map(str, ALL))}.")


def as_numpy(dtype: DTypeLike | None, default: Type | None = None) -> Any:
    """The `np.dtype` that a kernel takes for `dtype`. `None` gives `default`'s, or else stays `None`."""
    chosen = default if dtype is None else dtype
    return None if chosen is None else as_type(chosen).dtype


def is_inexact(dtype: np.dtype) -> bool:
    """Whether `dtype` is floating-point or complex, and so has gradients."""
    return dtype.kind in "fc" or dtype == bfloat16.dtype


def dtype_to_nptype(type_: Type) -> type:
    """The NumPy scalar type for a MindSpore dtype."""
    return as_type(type_).dtype.type


def dtype_to_pytype(type_: Type) -> type:
    """The Python number type for a MindSpore dtype."""
    return {"b": bool, "i": int, "u": int, "c": complex}.get(as_type(type_).dtype.kind, float)


def pytype_to_dtype(obj: DTypeLike) -> Type:
    """The MindSpore dtype for a Python or NumPy type. Python's `int` and `float` are 64 bits wide."""
    return as_type(obj)
