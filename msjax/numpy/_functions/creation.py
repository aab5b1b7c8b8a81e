"""Functions that make arrays. Python's ints give Int32 here, and floats Float32."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from jax.export import is_symbolic_dim

from msjax._core import dtypes, promotion
from msjax._core.arguments import check_bool, check_choice, check_int, check_ints, reject
from msjax._core.dispatch import call
from msjax._core.dtypes import DTypeLike
from msjax._core.tensor import Tensor
from msjax._kernels import creation as kernels
from msjax.numpy._functions._arrays import as_array, as_dtype
from msjax.ops import _api as ops
from msjax.ops._shaping import Shape, check_ndim, filled, stepped

inf = PINF = math.inf
NINF = -math.inf
nan = math.nan
pi = math.pi
int_, uint, float_ = dtypes.int32, dtypes.uint32, dtypes.float32


def asarray(a: Any, dtype: DTypeLike | None = None) -> Tensor:
    """`a` as a Tensor, which is `a` itself if nothing has to change."""
    return as_array(a, dtype)


def array(obj: Any, dtype: DTypeLike | None = None, copy: bool = True, ndmin: int = 0) -> Tensor:
    """`obj` as a Tensor with at least `ndmin` axes."""
    result = as_array(obj, dtype)
    if check_int("array", "ndmin", ndmin) > result.ndim:
        result = result.reshape((1,) * (ndmin - result.ndim) + result.shape)
    return result.copy() if copy else result


def asfarray(a: Any, dtype: DTypeLike | None = dtypes.float32) -> Tensor:
    """`a` as a floating-point Tensor: in `dtype` if that is one, and otherwise Float32."""
    return as_array(a, dtype if dtype is None or as_dtype(dtype).is_floating_point else dtypes.float32)


def copy(a: Any) -> Tensor:
    """A Tensor with the values of `a`, which later writes to either do not connect."""
    return array(a)


def zeros(shape: Shape, dtype: DTypeLike = dtypes.float32) -> Tensor:
    """Zeros.

    Examples:
        >>> print(ms.numpy.zeros((1, 2)))
        [[0. 0.]]
    """
    return ops.zeros(shape, as_dtype(dtype))


empty = zeros


def ones(shape: Shape, dtype: DTypeLike = dtypes.float32) -> Tensor:
    """Ones.

    Examples:
        >>> print(ms.numpy.ones((1, 2), ms.int32))
        [[1 1]]
    """
    return ops.ones(shape, as_dtype(dtype))


def full(shape: Shape, fill_value: Any, dtype: DTypeLike | None = None) -> Tensor:
    """`fill_value` broadcast to `shape`, by default in its own dtype.

    Examples:
        >>> print(ms.numpy.full((3,), 7))
        [7 7 7]
    """
    value = as_array(fill_value, dtype)
    return filled("full", value, shape, value.dtype)


def full_like(a: Any, fill_value: Any, dtype: DTypeLike | None = None, shape: Shape | None = None) -> Tensor:
    """`fill_value` broadcast, by default to the shape and dtype of `a`."""
    like = as_array(a)
    sizes = () if shape is None else check_ints("full_like", "shape", shape)
    return filled("full_like", fill_value, sizes or like.shape, as_dtype(dtype, like.dtype))


def zeros_like(a: Any, dtype: DTypeLike | None = None, shape: Shape | None = None) -> Tensor:
    """Zeros, by default in the shape and dtype of `a`."""
    return full_like(a, 0, dtype, shape)


def ones_like(a: Any, dtype: DTypeLike | None = None, shape: Shape | None = None) -> Tensor:
    """Ones, by default in the shape and dtype of `a`."""
    return full_like(a, 1, dtype, shape)


def empty_like(prototype: Any, dtype: DTypeLike | None = None, shape: Shape | None = None) -> Tensor:
    """The same as `zeros_like`."""
    return zeros_like(prototype, dtype, shape)


def arange(start: Any, stop: Any = None, step: Any = None, dtype: DTypeLike | None = None) -> Tensor:
    """start, start + step, and so on, short of `stop`. Python ints give Int32; floats and Tensors Float32.

    Examples:
        >>> print(ms.numpy.arange(1, 7, 2))
        [1 3 5]
    """
    are_ints = all(
        isinstance(bound, int | np.integer | None) or is_symbolic_dim(bound) for bound in (start, stop, step)
    )
    return stepped(start, stop, 1 if step is None else step, as_dtype(dtype, int_ if are_ints else float_), np.float64)


def _spaced(
    kernel: Any, operands: Sequence[Any], num: int, endpoint: bool, dtype: DTypeLike | None, axis: int
) -> Tensor:
    owner, target = kernel.__name__, as_dtype(dtype)
    bounds = [as_array(operand, target if target is dtypes.float64 else float_) for operand in operands]
    count, endpoint = check_int(owner, "num", num, 0), check_bool(owner, "endpoint", endpoint)
    return call(kernel, *bounds, count=count, endpoint=endpoint, axis=check_int(owner, "axis", axis)).astype(target)


def linspace(
    start: Any,
    stop: Any,
    num: int = 50,
    endpoint: bool = True,
    retstep: bool = False,
    dtype: DTypeLike | None = None,
    axis: int = 0,
) -> Any:
    """`num` evenly spaced values along a new `axis`, and with `retstep` also their spacing."""
    values = _spaced(kernels.linspace, (start, stop), num, endpoint, dtype, axis)
    if not check_bool("linspace", "retstep", retstep):
        return values
    return values, (as_array(stop, float_) - as_array(start, float_)) / (num - endpoint) if num > endpoint else nan


def logspace(
    start: Any,
    stop: Any,
    num: int = 50,
    endpoint: bool = True,
    base: float = 10,
    dtype: DTypeLike | None = None,
    axis: int = 0,
) -> Tensor:
    """`base` to the powers that `linspace` gives."""
    return _spaced(kernels.logspace, (start, stop, base), num, endpoint, dtype, axis)


def geomspace(
    start: Any, stop: Any, num: int = 50, endpoint: bool = True, dtype: DTypeLike | None = None, axis: int = 0
) -> Tensor:
    """`num` values along a new `axis`, each a constant multiple of the one before."""
    return _spaced(kernels.geomspace, (start, stop), num, endpoint, dtype, axis)


def eye(N: int, M: int | None = None, k: int = 0, dtype: DTypeLike = dtypes.float32) -> Tensor:
    """`N` rows and `M` columns with ones on diagonal `k`."""
    rows, columns = check_int("eye", "N", N, 0), check_int("eye", "M", N if M is None else M, 0)
    return call(kernels.eye, rows=rows, columns=columns, offset=check_int("eye", "k", k), dtype=as_dtype(dtype).dtype)


def identity(n: int, dtype: DTypeLike = dtypes.float32) -> Tensor:
    """The identity matrix."""
    return eye(n, dtype=dtype)


def tri(N: int, M: int | None = None, k: int = 0, dtype: DTypeLike = dtypes.float32) -> Tensor:
    """Ones on and below diagonal `k`, and zeros above it."""
    return ops.tril(ones((N, N if M is None else M), dtype), k)


def _as_matrices(m: Any) -> Tensor:
    values = as_array(m)
    return values.broadcast_to(values.shape * 2) if values.ndim == 1 else values


def tril(m: Any, k: int = 0) -> Tensor:
    """Zeros above diagonal `k`. A vector is first repeated into a square."""
    return ops.tril(_as_matrices(m), k)


def triu(m: Any, k: int = 0) -> Tensor:
    """Zeros below diagonal `k`. A vector is first repeated into a square."""
    return ops.triu(_as_matrices(m), k)


def diag(v: Any, k: int = 0) -> Tensor:
    """Diagonal `k` of a matrix, or a matrix with a vector there."""
    return as_array(v).diag(k)


def diagflat(v: Any, k: int = 0) -> Tensor:
    """A square matrix with all elements of `v` on diagonal `k`."""
    return ops.diagflat(as_array(v), k)


def diagonal(a: Any, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Tensor:
    """The diagonal in the plane of two axes, as the last axis."""
    return ops.diagonal(as_array(a), offset, axis1, axis2)


def vander(x: Any, N: int | None = None, increasing: bool = False) -> Tensor:
    """The first `N` powers of a vector as columns, by default the highest first."""
    vector = as_array(x)
    columns, increasing = check_int("vander", "N", N or vector.size, 1), check_bool("vander", "increasing", increasing)
    return call(kernels.vander, vector, columns=columns, increasing=increasing)


def meshgrid(*xi: Any, sparse: bool = False, indexing: str = "xy") -> list[Tensor]:
    """Each vector broadcast over the grid of all, or with `sparse` only ready to be."""
    check_choice("meshgrid", "indexing", indexing, ("xy", "ij"))
    vectors = [as_array(x).ravel() for x in xi]
    return list(call(kernels.meshgrid, vectors, indexing=indexing, sparse=check_bool("meshgrid", "sparse", sparse)))


def indices(dimensions: Sequence[int], dtype: DTypeLike = dtypes.int32, sparse: bool = False) -> list[Tensor]:
    """For each axis of a grid, the index along it of every cell."""
    sizes = check_ints("indices", "dimensions", dimensions, minimum=0)
    return meshgrid(*(arange(size, dtype=dtype) for size in sizes), sparse=sparse, indexing="ij")


def ix_(*args: Any) -> tuple[Tensor, ...]:
    """Vectors of indices, shaped so that together they select their cross product."""
    return tuple(meshgrid(*(check_ndim("ix_", "args", as_array(x), 1, 1) for x in args), sparse=True, indexing="ij"))


class _Grid:
    """Makes a grid from slices. An imaginary step is a number of points, and includes the stop."""

    def __init__(self, sparse: bool) -> None:
        self.sparse = sparse

    def __getitem__(self, keys: slice | tuple[slice, ...]) -> Any:
        vectors = []
        for key in keys if isinstance(keys, tuple) else (keys,):
            if not isinstance(key, slice) or key.stop is None:
                reject(TypeError, "ogrid" if self.sparse else "mgrid", "keys", "slices with a stop", key)
            start, counted = key.start or 0, isinstance(key.step, complex)
            vectors.append(
                linspace(start, key.stop, int(abs(key.step))) if counted else arange(start, key.stop, key.step)
            )
        grids = meshgrid(*vectors, sparse=self.sparse, indexing="ij")
        return grids[0] if len(grids) == 1 else grids if self.sparse else as_array(grids)


mgrid = _Grid(sparse=False)
ogrid = _Grid(sparse=True)


def diag_indices(n: int, ndim: int = 2) -> tuple[Tensor, ...]:
    """The index that selects the main diagonal."""
    return (arange(check_int("diag_indices", "n", n)),) * check_int("diag_indices", "ndim", ndim, 0)


def tril_indices(n: int, k: int = 0, m: int | None = None) -> tuple[Tensor, ...]:
    """The rows and the columns of what `tril` keeps."""
    return ops.unstack(ops.tril_indices(n, n if m is None else m, k, dtype=int_))


def triu_indices(n: int, k: int = 0, m: int | None = None) -> tuple[Tensor, ...]:
    """The rows and the columns of what `triu` keeps."""
    return ops.unstack(ops.triu_indices(n, n if m is None else m, k, dtype=int_))


def tril_indices_from(arr: Any, k: int = 0) -> tuple[Tensor, ...]:
    """`tril_indices` for the shape of a matrix."""
    rows, columns = check_ndim("tril_indices_from", "arr", as_array(arr), 2, 2).shape
    return tril_indices(rows, k, columns)


def triu_indices_from(arr: Any, k: int = 0) -> tuple[Tensor, ...]:
    """`triu_indices` for the shape of a matrix."""
    rows, columns = check_ndim("triu_indices_from", "arr", as_array(arr), 2, 2).shape
    return triu_indices(rows, k, columns)


def result_type(*arrays_and_dtypes: Any) -> dtypes.Type:
    """The dtype to which these dtypes, and the dtypes of these arrays and numbers, are promoted."""
    named = str | type | np.dtype | dtypes.Type
    kinds = [as_dtype(x) if isinstance(x, named) else as_array(x).dtype for x in arrays_and_dtypes]
    if not kinds:
        reject(ValueError, "result_type", "arrays_and_dtypes", "at least one array or dtype", arrays_and_dtypes)
    return dtypes.as_type(promotion.result_type([kind.dtype for kind in kinds]))


def promote_types(type1: DTypeLike, type2: DTypeLike) -> dtypes.Type:
    """The dtype to which both are promoted."""
    return result_type(as_dtype(type1), as_dtype(type2))
