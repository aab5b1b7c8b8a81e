"""Argument handling that the spellings of reductions and matrix operations share."""

from collections.abc import Callable
from typing import Any

from msjax._core import dtypes
from msjax._core.arguments import check_axes, check_bool, check_int, reject
from msjax._core.dispatch import call
from msjax._core.tensor import Tensor, as_tensor
from msjax.ops._shaping import check_ndim

Pair = tuple[Tensor, Tensor]

INT32, INT64 = dtypes.int32.dtype, dtypes.int64.dtype

# What an interface calls the axes and the flag that keeps them, for error messages.
AXIS, DIM, KEEP_DIMS = ("axis", "keepdims"), ("dim", "keepdim"), ("axis", "keep_dims")


def over_axes(owner: str, names: tuple[str, str], axis: Any, keepdims: Any) -> dict[str, Any]:
    """A kernel's checked settings for a reduction over any number of axes."""
    return {"axis": check_axes(owner, names[0], axis), "keepdims": check_bool(owner, names[1], keepdims)}


def over_axis(owner: str, names: tuple[str, str], axis: Any, keepdims: Any) -> dict[str, Any]:
    """A kernel's checked settings for a reduction over one axis, or over the flattened input."""
    return {"axis": optional_int(owner, names[0], axis), "keepdims": check_bool(owner, names[1], keepdims)}


def optional_int(owner: str, name: str, value: Any, minimum: int | None = None) -> int | None:
    """`value` as a Python int, or `None`."""
    return None if value is None else check_int(owner, name, value, minimum)


def converted(x: Tensor, dtype: dtypes.DTypeLike | None) -> Tensor:
    """`x` in `dtype`, if there is one."""
    return x if dtype is None else as_tensor(x).astype(dtype)


def widened(x: Tensor, dtype: dtypes.DTypeLike | None, integers: dtypes.Type = dtypes.int64) -> Any:
    """The NumPy dtype of a total: `dtype`, or else the input's, with narrower integers made `integers`."""
    own = as_tensor(x).dtype
    narrow = not dtypes.is_inexact(own.dtype) and own.itemsize < integers.itemsize
    return dtypes.as_numpy(dtype, integers if narrow else own)


def check_rank(owner: str, name: str, x: Any, rank: int) -> Tensor:
    """`x` as a Tensor, which must have `rank` dimensions."""
    return check_ndim(owner, name, as_tensor(x), rank, rank)


def extreme(
    owner: str, kernel: Callable[..., Any], x: Tensor, initial: Any, where: Any, settings: dict[str, Any]
) -> Any:
    """Run a kernel for maxima or minima that starts from `initial`, and looks only at `where`."""
    if where is None or where is True:
        return call(kernel, x, initial, None, **settings)
    if initial is None:
        reject(ValueError, owner, "initial", "given along with 'where'", initial)
    return call(kernel, x, initial, as_tensor(where).astype(dtypes.bool_), **settings)


def index_of_extreme(
    owner: str, names: tuple[str, str], kernel: Callable[..., Any], x: Tensor, axis: Any, keepdims: Any, dtype: Any
) -> Tensor:
    """Run `argmax` or `argmin`. With no axis, MindSpore ignores `keepdims`."""
    settings = over_axis(owner, names, axis, keepdims)
    return call(kernel, x, axis=settings["axis"], keepdims=settings["keepdims"] and axis is not None, dtype=dtype)
