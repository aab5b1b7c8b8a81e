"""Moving data between Python, NumPy and JAX without losing 64-bit types by accident."""

from collections.abc import Iterator, Sequence
from typing import Any

import jax
import numpy as np
from jax.export import is_symbolic_dim

from msjax._backend.eager.held import copies as copies, to_device as to_device
from msjax._core import dtypes
from msjax._core.promotion import DEFAULTS


def host_array(data: Any, dtype: np.dtype | None = None) -> np.ndarray:
    """A new NumPy array of `data`, with MindSpore's default dtype unless one is given."""
    if not isinstance(data, bool | int | float | complex | list | tuple | range) and not hasattr(data, "__array__"):
        raise TypeError(f"A Tensor is made from numbers, lists or arrays, but got {type(data).__name__}.")
    try:
        array = np.asarray(data)
    except ValueError as error:
        raise TypeError(f"A Tensor needs nested lists of equal lengths: {error}") from None
    if array.dtype.kind in "OSUMm":
        raise TypeError(f"A Tensor holds numbers, but got data of dtype {array.dtype}.")
    if dtype is None:
        dtype = array.dtype.newbyteorder("=")
        if isinstance(data, list | tuple):
            dtype = _dtype_of_nested(data, dtype)
        elif type(data) is float:
            dtype = DEFAULTS[float]
    return array.astype(dtypes.as_numpy(dtype), order="C")


def _dtype_of_nested(data: Sequence[Any], found: np.dtype) -> np.dtype:
    """Lists give Float32 and Int64 whatever the width of the arrays in them; only NumPy scalars keep theirs."""
    if found.kind not in "if" or (isinstance(first := next(_leaves(data), None), np.generic) and first.dtype == found):
        return found
    return DEFAULTS[float if found.kind == "f" else int]


def _leaves(data: Any) -> Iterator[Any]:
    if isinstance(data, list | tuple):
        for item in data:
            yield from _leaves(item)
    else:
        yield data


def narrowed(array: Any) -> Any:
    """`array` in the width that the caller's x64 setting allows. Known integers that would not fit raise."""
    if array.dtype not in dtypes.WIDE or jax.enable_x64.value:
        return array
    target = np.dtype(jax.dtypes.canonicalize_dtype(array.dtype))
    if isinstance(array, jax.core.Tracer):
        return jax.lax.convert_element_type(array, target)
    wide = np.asarray(array)
    narrow = wide.astype(target)
    if target.kind in "iu" and not np.array_equal(narrow, wide):
        raise OverflowError(
            f"{wide[narrow != wide].flat[0]} does not fit in {target}, the widest integer that this JAX code has. "
            "Run it under jax.enable_x64(True), or use msjax's own jit, grad and vmap."
        )
    return to_device(narrow)


def has_symbolic_size(value: Any) -> bool:
    """Whether `value` is an unknown size, as an export has them, or a shape with one."""
    is_shape = isinstance(value, tuple | list) and len(value) <= 32
    return any(map(is_symbolic_dim, value)) if is_shape else is_symbolic_dim(value)


def of_size(size: Any, dtype: np.dtype | None) -> jax.Array:
    """A symbolic size or shape as an array, by default of Int64."""
    with jax.enable_x64(True):
        is_shape = isinstance(size, tuple | list)
        array = jax.numpy.stack(list(map(jax.numpy.asarray, size))) if is_shape else jax.numpy.asarray(size)
        return jax.lax.convert_element_type(array, np.int64 if dtype is None else dtype)
