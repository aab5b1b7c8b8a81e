"""Functions that pick elements. An index out of range raises eagerly; compiled, it gives NaN or an extreme integer."""

import numpy as np
from jax import lax

from msjax._core import dtypes
from msjax._core.arguments import check_bool, check_int, check_type, reject
from msjax._core.dispatch import Operand, call
from msjax._core.scope import current
from msjax._core.tensor import Tensor, as_tensor
from msjax._kernels import gather as kernels
from msjax.ops._functions.shape import broadcast_to, ravel
from msjax.ops._shaping import axis_of, check_ndim, coordinates_into, element_axis, exact, indices_into


def gather(input_params: Tensor, input_indices: Tensor, axis: int | Tensor, batch_dims: int = 0) -> Tensor:
    """The slices along `axis` at `input_indices`. The first `batch_dims` axes of the two inputs are paired.

    Examples:
        >>> print(ops.gather(Tensor([[1, 2], [3, 4]]), Tensor([1]), 1))
        [[2]
         [4]]
    """
    place = axis_of("gather", "axis", input_params, axis)
    indices = indices_into("gather", "input_indices", input_indices, input_params.shape[place])
    paired = check_int("gather", "batch_dims", batch_dims)
    return call(kernels.gather, input_params, indices, axis=place, batch_dims=paired + indices.ndim * (paired < 0))


def index_select(input: Tensor, axis: int, index: Tensor) -> Tensor:
    """The slices along `axis` at a vector of indices."""
    return gather(input, check_ndim("index_select", "index", index, 1, 1), axis_of("index_select", "axis", input, axis))


def take(input: Tensor, index: Tensor) -> Tensor:
    """The elements at `index` in flat order."""
    return gather(ravel(input), index, 0)


def gather_elements(input: Tensor, dim: int, index: Tensor) -> Tensor:
    """For each element of `index`, the one of `input` at the same place but for that index along `dim`."""
    axis, size = element_axis("gather_elements", "dim", input, dim)
    return call(kernels.gather_elements, input, indices_into("gather_elements", "index", index, size), axis=axis)


def gather_d(x: Tensor, dim: int, index: Tensor) -> Tensor:
    """The same as `gather_elements`."""
    return gather_elements(x, dim, index)


def gather_nd(input_x: Tensor, indices: Tensor) -> Tensor:
    """The elements or slices at the coordinates that the last axis of `indices` holds."""
    return call(kernels.gather_nd, input_x, coordinates_into("gather_nd", indices, input_x))


def masked_fill(input_x: Tensor, mask: Tensor, value: Operand) -> Tensor:
    """A copy of `input_x` with `value` where `mask` is true."""
    dtype = check_type("masked_fill", "input_x", input_x, Tensor).dtype
    return call(kernels.masked_fill, input_x, mask, exact(value, dtype))


def masked_select(input: Tensor, mask: Tensor) -> Tensor:
    """The elements where `mask` is true, as a vector. Its length depends on values, so this runs eagerly."""
    mask, own = as_tensor(mask), check_type("masked_select", "input", input, Tensor).shape
    if mask.dtype is not dtypes.bool_:
        reject(TypeError, "masked_select", "mask", "bools", mask)
    if any(a != b and 1 not in (a, b) for a, b in zip(own[::-1], mask.shape[::-1], strict=False)):
        reject(ValueError, "masked_select", "mask", f"of a shape that broadcasts with {own}", mask)
    shape = lax.broadcast_shapes(own, mask.shape)
    if current().compiling and (rows := current().nonzero(ravel(broadcast_to(mask, shape)))) is not None:
        return call(kernels.gather, ravel(broadcast_to(input, shape)), rows[:, 0], axis=0)
    chosen = np.flatnonzero(np.broadcast_to(mask._host("masked_select"), shape))
    return call(kernels.gather, ravel(broadcast_to(input, shape)), chosen.astype(np.int32), axis=0)


def argwhere(input: Tensor) -> Tensor:
    """One Int64 row of coordinates for each nonzero element. Their number depends on values, so this runs eagerly."""
    rows = current().nonzero(check_type("nonzero", "input", input, Tensor))
    return Tensor(np.argwhere(input._host("nonzero")), dtypes.int64) if rows is None else rows


def nonzero(input: Tensor, *, as_tuple: bool = False) -> Tensor | tuple[Tensor, ...]:
    """`argwhere`, or with `as_tuple` its columns. This runs eagerly."""
    if not check_bool("nonzero", "as_tuple", as_tuple):
        return argwhere(input)
    if check_type("nonzero", "input", input, Tensor).ndim and (rows := current().nonzero(input)) is not None:
        return tuple([rows[:, axis] for axis in range(input.ndim)])
    values = np.atleast_1d(input._host("nonzero"))
    return tuple([Tensor(column, dtypes.int64) for column in values.nonzero()])
