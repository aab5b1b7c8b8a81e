"""Functions that make Tensors."""

import builtins
import itertools
from typing import Any

import jax.numpy as jnp
import numpy as np

from msjax._core import dtypes
from msjax._core.arguments import check_bool, check_choice, check_int, check_type, reject
from msjax._core.dispatch import Operand, call
from msjax._core.dtypes import Type
from msjax._core.tensor import Tensor
from msjax._kernels import creation as kernels
from msjax.ops._functions.shape import stack
from msjax.ops._shaping import Shape, check_ndim, check_tensors, filled, stepped


def zeros(size: Shape, dtype: Type | None = None) -> Tensor:
    """Zeros, Float32 by default.

    Examples:
        >>> print(ops.zeros((1, 2)))
        [[0. 0.]]
    """
    return filled("zeros", 0, size, dtype)


def ones(shape: Shape, dtype: Type | None = None) -> Tensor:
    """Ones, Float32 by default.

    Examples:
        >>> print(ops.ones((1, 2), ms.int32))
        [[1 1]]
    """
    return filled("ones", 1, shape, dtype)


def zeros_like(input: Tensor, *, dtype: Type | None = None) -> Tensor:
    """Zeros with the shape of `input`, and by default its dtype.

    Examples:
        >>> print(ops.zeros_like(Tensor([4, 5]), dtype=ms.float32))
        [0. 0.]
    """
    return zeros(check_type("zeros_like", "input", input, Tensor).shape, dtype or input.dtype)


def ones_like(input: Tensor, *, dtype: Type | None = None) -> Tensor:
    """Ones with the shape of `input`, and by default its dtype.

    Examples:
        >>> print(ops.ones_like(Tensor([4, 5])))
        [1 1]
    """
    return ones(check_type("ones_like", "input", input, Tensor).shape, dtype or input.dtype)


def arange(
    start: float | Tensor = 0, end: float | Tensor | None = None, step: float | Tensor = 1, *, dtype: Type | None = None
) -> Tensor:
    """start, start + step, and so on, short of `end`. Ints give Int64 and floats Float32.

    As in MindSpore, the elements are counted in Float32. Tensors as bounds decide the shape, so they run eagerly.

    Examples:
        >>> print(ops.arange(1, 7, 2))
        [1 3 5]
    """
    return stepped(start, end, step, dtype, np.float32)


def one_hot(indices: Tensor, depth: int, on_value: Operand = 1, off_value: Operand = 0, axis: int = -1) -> Tensor:
    """A new axis of size `depth` with `on_value` at each index. An index out of range gives only `off_value`.

    Examples:
        >>> print(ops.one_hot(Tensor([2, 0]), 3))
        [[0 0 1]
         [1 0 0]]
    """
    depth, axis = check_int("one_hot", "depth", depth, 0), check_int("one_hot", "axis", axis)
    return call(kernels.one_hot, indices, on_value, off_value, depth=depth, axis=axis)


def range(start: float | Tensor, end: float | Tensor, step: float | Tensor, maxlen: int = 1000000) -> Tensor:
    """`arange` with all three bounds. `maxlen` only tells MindSpore how much memory to reserve."""
    return arange(start, end, step)


def fill(type: Type, shape: Shape, value: Operand) -> Tensor:
    """A Tensor of dtype `type` with `value` everywhere.

    Examples:
        >>> print(ops.fill(ms.int32, (3,), 7))
        [7 7 7]
    """
    return filled("fill", value, shape, dtypes.as_type(type))


def full(size: Shape, fill_value: Operand, *, dtype: Type | None = None) -> Tensor:
    """`fill_value` everywhere. As in MindSpore, the default dtype is Int64 even for a float."""
    return filled("full", fill_value, size, dtype or dtypes.int64)


def full_like(input: Tensor, fill_value: Operand, *, dtype: Type | None = None) -> Tensor:
    """`fill_value` in the shape of `input`, and by default its dtype."""
    return filled("full_like", fill_value, check_type("full_like", "input", input, Tensor).shape, dtype or input.dtype)


def eps(x: Tensor) -> Tensor:
    """The machine epsilon of the dtype of `x`, in its shape."""
    if not check_type("eps", "x", x, Tensor).dtype.is_floating_point:
        reject(TypeError, "eps", "x", "a floating-point Tensor", x)
    return full_like(x, float(jnp.finfo(x.dtype.dtype).eps))


def eye(n: int, m: int | None = None, dtype: Type | None = None) -> Tensor:
    """`n` rows and `m` columns with ones on the diagonal, Float32 by default.

    Examples:
        >>> print(ops.eye(2, 3))
        [[1. 0. 0.]
         [0. 1. 0.]]
    """
    rows, columns = check_int("eye", "n", n, 0), check_int("eye", "m", n if m is None else m, 0)
    return call(kernels.eye, rows=rows, columns=columns, offset=0, dtype=dtypes.as_numpy(dtype, dtypes.float32))


def linspace(start: Operand, end: Operand, steps: int | Tensor) -> Tensor:
    """`steps` evenly spaced values from `start` to `end`, both included.

    Examples:
        >>> print(ops.linspace(0, 1, 3))
        [0.  0.5 1. ]
    """
    return call(kernels.linspace, start, end, count=check_int("linspace", "steps", steps, 1))


def logspace(start: Operand, end: Operand, steps: int, base: float = 10, *, dtype: Type = dtypes.float32) -> Tensor:
    """`base` to the powers `linspace(start, end, steps)`."""
    first = Tensor(start, dtype) if dtype is dtypes.float64 else start
    return call(kernels.logspace, first, end, base, count=check_int("logspace", "steps", steps, 0)).astype(dtype)


def meshgrid(*inputs: Tensor, indexing: str = "xy") -> tuple[Tensor, ...]:
    """Each vector broadcast over the grid of all. "xy" exchanges the first two axes, and "ij" does not.

    Examples:
        >>> [grid.shape for grid in ops.meshgrid(ops.arange(2), ops.arange(3), indexing="ij")]
        [(2, 3), (2, 3)]
    """
    check_choice("meshgrid", "indexing", indexing, ("xy", "ij"))
    return call(kernels.meshgrid, check_tensors("meshgrid", "inputs", inputs), indexing=indexing)


def cartesian_prod(*inputs: Tensor) -> Tensor:
    """One row for each way to take an element from every vector."""
    return stack(meshgrid(*inputs, indexing="ij"), -1).reshape(-1, len(inputs))


def combinations(input: Tensor, r: int = 2, with_replacement: bool = False) -> Tensor:
    """One row for each way to choose `r` elements of a vector."""
    places = builtins.range(len(check_ndim("combinations", "input", input, 1, 1)))
    repeats = check_bool("combinations", "with_replacement", with_replacement)
    choose = itertools.combinations_with_replacement if repeats else itertools.combinations
    chosen = np.array(list(choose(places, check_int("combinations", "r", r, 0))))
    return input[chosen] if chosen.size else input[:0].copy()


def vander(x: Tensor, N: int | None = None) -> Tensor:
    """The powers of a vector as columns, from N - 1 down to 0. Integers give Int64."""
    count = len(check_ndim("vander", "x", x, 1, 1)) if N is None else N
    wide = x if dtypes.is_inexact(x.dtype.dtype) else x.astype(dtypes.int64)
    return call(kernels.vander, wide, columns=check_int("vander", "N", count, 1), increasing=False)


def frombuffer(buffer: Any, dtype: Type, count: int = -1, offset: int = 0) -> Tensor:
    """A vector that shares `count` elements of a buffer, by default all, from the byte `offset` on."""
    return Tensor.from_numpy(np.frombuffer(buffer, dtypes.as_numpy(dtype), count, offset))


def sequence_mask(lengths: Tensor, maxlen: int | None = None) -> Tensor:
    """A new last axis that is true before each length. Without `maxlen` its size depends on values: eager only."""
    check_type("sequence_mask", "lengths", lengths, Tensor)
    if maxlen is None:
        width = int(lengths._host("sequence_mask without 'maxlen'").max(initial=0))
    else:
        width = check_int("sequence_mask", "maxlen", maxlen, 1)
    return call(kernels.sequence_mask, lengths, width=width)
