"""What the functions that make, cut and index Tensors share."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from jax.core import max_dim
from jax.export import is_symbolic_dim

from msjax._core import dtypes
from msjax._core.arguments import check_int, check_ints, check_type, reject
from msjax._core.checks import check_elements, check_indices
from msjax._core.dispatch import Operand, call
from msjax._core.tensor import Tensor, as_tensor
from msjax._kernels import creation

Shape = int | Sequence[int] | Tensor


def spread(values: tuple[Any, ...]) -> Any:
    """The sizes or axes of a function that takes them either one by one or as one sequence."""
    return values[0] if len(values) == 1 else values


def axis_of(owner: str, name: str, tensor: Tensor, axis: Any) -> int:
    """`axis` of `tensor`, counted from the front."""
    rank = check_type(owner, "input", tensor, Tensor).ndim
    number = check_int(owner, name, axis)
    if not -rank <= number < rank:
        reject(ValueError, owner, name, f"an axis of the shape {tensor.shape}", number)
    return number % rank


def check_tensors(owner: str, name: str, tensors: Any) -> list[Tensor]:
    """A list or tuple of at least one Tensor, as a list."""
    if not check_type(owner, name, tensors, tuple, list):
        reject(ValueError, owner, name, "at least one Tensor", tensors)
    return [check_type(owner, name, tensor, Tensor) for tensor in tensors]


def check_ndim(owner: str, name: str, tensor: Tensor, low: int, high: int | None = None) -> Tensor:
    """`tensor`, which must have at least `low` dimensions, and at most `high`."""
    rank = check_type(owner, name, tensor, Tensor).ndim
    if rank < low or (high is not None and rank > high):
        expected = f"a {low}-d Tensor" if high in (None, low) else f"a {low}-d to {high}-d Tensor"
        reject(ValueError, owner, name, f"at least {expected}" if high is None else expected, tensor)
    return tensor


def indices_into(owner: str, name: str, indices: Any, size: int, *, negative: bool = True) -> Tensor:
    """`indices` as a Tensor of integers. They must lie on an axis of `size`."""
    indices = as_tensor(indices)
    if indices.dtype.dtype.kind not in "iu":
        reject(TypeError, owner, name, "integers", indices)
    check_indices(owner, name, indices, -size if negative else 0, size, RuntimeError)
    return indices


def coordinates_into(owner: str, indices: Any, tensor: Tensor) -> Tensor:
    """`indices` as a Tensor whose last axis holds coordinates. They must lie inside `tensor`."""
    indices, shape = as_tensor(indices), check_type(owner, "input_x", tensor, Tensor).shape
    if indices.ndim and indices.shape[-1] <= len(shape) and not any(map(is_symbolic_dim, shape)):
        sizes = Tensor(np.array(shape[: indices.shape[-1]], np.int32))
        expected = f"inside the shape {shape}"
        check_elements(RuntimeError, owner, "indices", expected, lambda at, end: (at < 0) | (at >= end), indices, sizes)
    return indices


def exact(value: Any, dtype: dtypes.Type) -> Any:
    """`value` as an operand that a kernel converts to `dtype`. A bare number would get there with only 32 bits."""
    value = value.item() if isinstance(value, np.generic) else value
    is_large = isinstance(value, int | float) and abs(value) >= 2**24
    loses_digits = is_large and (isinstance(value, int) or not dtypes.is_inexact(dtype.dtype))
    return Tensor(value, dtype) if loses_digits or isinstance(value, complex | list | tuple) else value


def filled(owner: str, value: Operand, shape: Shape, dtype: dtypes.DTypeLike | None) -> Tensor:
    """`value` broadcast to `shape`, as Float32 by default."""
    sizes, target = check_ints(owner, "shape", shape, minimum=0), dtypes.as_type(dtype or dtypes.float32)
    return call(creation.full, exact(value, target), shape=sizes, dtype=target.dtype)


def stepped(start: Any, end: Any, step: Any, dtype: dtypes.DTypeLike | None, counting: type[np.floating]) -> Tensor:
    """`arange`. For floats, whether `end` is reached depends on rounding, so on the precision used for `counting`."""
    bounds = {"start": 0, "end": start, "step": step} if end is None else {"start": start, "end": end, "step": step}
    first: Any
    stop: Any
    stride: Any
    first, stop, stride = (
        value
        if is_symbolic_dim(value)
        else check_type("arange", name, value.item() if hasattr(value, "item") else value, int, float)
        for name, value in bounds.items()
    )
    if stride == 0:
        reject(ValueError, "arange", "step", "nonzero", step)
    if float in map(type, (first, stop, stride)):
        default, count = dtypes.float32, math.ceil((counting(stop) - counting(first)) / counting(stride))
    else:
        default, count = dtypes.int64, -((first - stop) // stride)
    origin = Tensor(first, dtype) if dtype is dtypes.float64 else first
    return call(creation.arange, origin, stride, count=max_dim(count, 0), dtype=dtypes.as_numpy(dtype, default))


def element_axis(owner: str, name: str, tensor: Tensor, axis: Any) -> tuple[int, int]:
    """The axis along which single elements are indexed, and its size. A 0-d Tensor counts as a vector."""
    vector = tensor if check_type(owner, "input", tensor, Tensor).ndim else tensor.reshape(1)
    place = axis_of(owner, name, vector, axis)
    return place, vector.shape[place]


def check_device(owner: str, device: str | None) -> None:
    """Refuse what is not the name of a device. Which device has no effect: JAX moves data to where it is used."""
    if device is not None and str(device).partition(":")[0].lower() not in ("cpu", "gpu", "ascend", "npu"):
        reject(ValueError, owner, "device", "'CPU', 'GPU' or 'Ascend'", device)
