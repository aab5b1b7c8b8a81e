"""Functions that rearrange or convert elements. Those that only rearrange one Tensor return a view of it."""

from collections.abc import Sequence

from msjax._core import dtypes
from msjax._core.arguments import check_axes, check_choice, check_int, check_ints, check_type
from msjax._core.dispatch import Operand, call
from msjax._core.tensor import Tensor
from msjax._core.views import alias, call_view
from msjax._kernels import shape as kernels


def cast(input: Operand, dtype: dtypes.DTypeLike) -> Tensor:
    """`input` in another dtype. A Tensor that has the dtype already is aliased."""
    if not isinstance(input, Tensor):
        return Tensor(input, dtype)
    target = dtypes.as_type(dtype)
    return alias(input) if input.dtype is target else call(kernels.cast, input, dtype=target.dtype)


def reshape(input: Tensor, shape: Sequence[int] | Tensor) -> Tensor:
    """The same elements in `shape`, where one size may be -1."""
    return call_view(kernels.reshape, input, shape=check_ints("reshape", "shape", shape))


def flatten(input: Tensor, order: str = "C", *, start_dim: int = 1, end_dim: int = -1) -> Tensor:
    """Merge the axes from `start_dim` to `end_dim`. By default the batch axis stays; order "F" reverses axes first."""
    check_type("flatten", "input", input, Tensor)
    start, end = check_int("flatten", "start_dim", start_dim), check_int("flatten", "end_dim", end_dim)
    if check_choice("flatten", "order", order, "CF") == "F":
        input = transpose(input, range(input.ndim)[::-1])
    return call_view(kernels.flatten, input, start=0 if input.ndim < 2 and (start, end) == (1, -1) else start, end=end)


def transpose(input: Tensor, dims: Sequence[int]) -> Tensor:
    """The axes in the order `dims`."""
    return call_view(kernels.transpose, input, axes=check_ints("transpose", "dims", dims))


def swapaxes(input: Tensor, axis0: int, axis1: int) -> Tensor:
    """Exchange two axes."""
    first, second = check_int("swapaxes", "axis0", axis0), check_int("swapaxes", "axis1", axis1)
    return call_view(kernels.swapaxes, input, first=first, second=second)


def expand_dims(input_x: Tensor, axis: int) -> Tensor:
    """Insert an axis of size 1."""
    return call_view(kernels.expand_dims, input_x, axis=check_int("expand_dims", "axis", axis))


def squeeze(input: Tensor, axis: int | Sequence[int] | None = None) -> Tensor:
    """Remove the axes of size 1, or those of them that `axis` names."""
    return call_view(kernels.squeeze, input, axis=check_axes("squeeze", "axis", axis))


def broadcast_to(input: Tensor, shape: Sequence[int]) -> Tensor:
    """`input` repeated to fill `shape`, where -1 keeps a size."""
    return call(kernels.broadcast_to, input, shape=check_ints("broadcast_to", "shape", shape))


def cat(tensors: Sequence[Tensor], axis: int = 0) -> Tensor:
    """Join Tensors of one dtype along an existing axis."""
    return call(kernels.cat, check_type("cat", "tensors", tensors, tuple, list), axis=check_int("cat", "axis", axis))


def stack(tensors: Sequence[Tensor], axis: int = 0) -> Tensor:
    """Join Tensors of one shape and dtype along a new axis."""
    check_type("stack", "tensors", tensors, tuple, list)
    return call(kernels.stack, tensors, axis=check_int("stack", "axis", axis))
