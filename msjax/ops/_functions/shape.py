"""Functions that rearrange or convert elements. Those that only regroup or reorder axes return a view."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from msjax._core import dtypes
from msjax._core.arguments import check_axes, check_choice, check_int, check_ints, check_type, reject
from msjax._core.checks import check_indices
from msjax._core.dispatch import Operand, call
from msjax._core.parameter import Parameter
from msjax._core.scope import thread
from msjax._core.tensor import Tensor, wrap
from msjax._core.views import call_view, plain_alias
from msjax._kernels import shape as kernels
from msjax.ops._shaping import axis_of, check_ndim, check_tensors


def cast(input: Operand, dtype: dtypes.DTypeLike) -> Tensor:
    """`input` in another dtype, or outside graph code itself if it has that already.

    Examples:
        >>> print(ops.cast(Tensor([1.9, -1.9]), ms.int32))
        [ 1 -1]
    """
    if not isinstance(input, Tensor):
        return Tensor(input, dtype)
    target = dtypes.as_type(dtype)
    if thread.in_graph:
        result = wrap(input._stored()) if input.dtype is target else call(kernels.cast, input, dtype=target.dtype)
        if (source := input if isinstance(input, Parameter) else input._cast_from) is not None:
            result._cast_from = source
        return result
    if input.dtype is not target:
        return call(kernels.cast, input, dtype=target.dtype)
    return plain_alias(input) if isinstance(input, Parameter) else input


def reshape(input: Tensor, shape: Sequence[int] | Tensor) -> Tensor:
    """The same elements in `shape`, where one size may be -1.

    Examples:
        >>> ops.reshape(ops.ones((2, 6)), (3, -1)).shape
        (3, 4)
    """
    return call_view(kernels.reshape, input, shape=check_ints("reshape", "shape", shape))


def flatten(input: Tensor, order: str = "C", *, start_dim: int = 1, end_dim: int = -1) -> Tensor:
    """Merge the axes from `start_dim` to `end_dim`. By default the batch axis stays; order "F" reverses axes first.

    Examples:
        >>> ops.flatten(ops.ones((2, 3, 4))).shape
        (2, 12)
    """
    check_type("flatten", "input", input, Tensor)
    start, end = check_int("flatten", "start_dim", start_dim), check_int("flatten", "end_dim", end_dim)
    if check_choice("flatten", "order", order, "CF") == "F":
        input = transpose(input, range(input.ndim)[::-1])
    if start != 1 or end not in (-1, input.ndim - 1):
        return call_view(kernels.flatten, input, start=start, end=end)
    # MindSpore runs this one case through its primitive `Flatten`, which copies.
    return call(kernels.flatten, input, start=1, end=-1) if input.ndim > 1 else reshape(input, (input.size,))


def transpose(input: Tensor, dims: Sequence[int]) -> Tensor:
    """The axes in the order `dims`.

    Examples:
        >>> ops.transpose(ops.ones((2, 3, 4)), (2, 0, 1)).shape
        (4, 2, 3)
    """
    return call_view(kernels.transpose, input, axes=check_ints("transpose", "dims", dims))


def swapaxes(input: Tensor, axis0: int, axis1: int) -> Tensor:
    """Exchange two axes."""
    first, second = check_int("swapaxes", "axis0", axis0), check_int("swapaxes", "axis1", axis1)
    return call_view(kernels.swapaxes, input, first=first, second=second)


def expand_dims(input_x: Tensor, axis: int) -> Tensor:
    """Insert an axis of size 1.

    Examples:
        >>> ops.expand_dims(ops.ones((2, 3)), -1).shape
        (2, 3, 1)
    """
    return call_view(kernels.expand_dims, input_x, axis=check_int("expand_dims", "axis", axis))


def squeeze(input: Tensor, axis: int | Sequence[int] | None = None) -> Tensor:
    """Remove the axes of size 1, or those of them that `axis` names.

    Examples:
        >>> ops.squeeze(ops.ones((1, 3, 1))).shape
        (3,)
    """
    return call_view(kernels.squeeze, input, axis=check_axes("squeeze", "axis", axis))


def broadcast_to(input: Tensor, shape: Sequence[int]) -> Tensor:
    """`input` repeated to fill `shape`, where -1 keeps a size.

    Examples:
        >>> ops.broadcast_to(ops.ones(3), (4, 3)).shape
        (4, 3)
    """
    return call_view(kernels.broadcast_to, input, shape=check_ints("broadcast_to", "shape", shape))


def cat(tensors: Sequence[Tensor], axis: int = 0) -> Tensor:
    """Join Tensors of one dtype along an existing axis.

    Examples:
        >>> print(ops.cat([ops.ones((1, 2)), ops.zeros((1, 1))], axis=1))
        [[1. 1. 0.]]
    """
    return call(kernels.cat, check_type("cat", "tensors", tensors, tuple, list), axis=check_int("cat", "axis", axis))


def stack(tensors: Sequence[Tensor] | Tensor, axis: int = 0) -> Tensor:
    """Join Tensors of one shape and dtype along a new axis. As in MindSpore, a lone Tensor counts as a list of one.

    Examples:
        >>> ops.stack([ops.ones(3), ops.ones(3)]).shape
        (2, 3)
    """
    parts = [tensors] if isinstance(tensors, Tensor) else check_type("stack", "tensors", tensors, tuple, list)
    return call(kernels.stack, parts, axis=check_int("stack", "axis", axis))


concat = cat


def type_as(input: Tensor, other: Tensor) -> Tensor:
    """`input` in the dtype of `other`."""
    return cast(input, check_type("type_as", "other", other, Tensor).dtype)


def deepcopy(input_x: Tensor) -> Tensor:
    """A Tensor with the same values, which later writes to either do not connect."""
    return Tensor.copy(check_type("deepcopy", "input_x", input_x, Tensor))


def ravel(input: Tensor) -> Tensor:
    """All elements along one axis."""
    return flatten(input, start_dim=0)


def view_as(input: Tensor, other: Tensor) -> Tensor:
    """The same elements in the shape of `other`."""
    return reshape(input, check_type("view_as", "other", other, Tensor).shape)


def unsqueeze(input: Tensor, dim: int) -> Tensor:
    """Insert an axis of size 1."""
    return expand_dims(input, check_int("unsqueeze", "dim", dim))


def permute(input: Tensor, axis: Sequence[int]) -> Tensor:
    """The axes in the order `axis`."""
    return transpose(input, axis)


def swapdims(input: Tensor, dim0: int, dim1: int) -> Tensor:
    """Exchange two axes."""
    return swapaxes(input, dim0, dim1)


def t(input: Tensor) -> Tensor:
    """The transpose of a matrix. As in MindSpore, a Tensor of any other rank stays as it is."""
    return swapaxes(input, 0, 1) if check_type("t", "input", input, Tensor).ndim == 2 else input


def adjoint(x: Tensor) -> Tensor:
    """The conjugate transpose over the last two axes."""
    swapped = swapaxes(x, -1, -2)
    return call(kernels.conjugate, swapped) if x.dtype.is_complex else swapped


def moveaxis(x: Tensor, source: int | Sequence[int], destination: int | Sequence[int]) -> Tensor:
    """Move axes to new places, while the others keep their order."""
    old, new = check_ints("moveaxis", "source", source), check_ints("moveaxis", "destination", destination)
    return call_view(kernels.moveaxis, x, source=old, destination=new)


movedim = moveaxis


def expand(input_x: Tensor, size: Sequence[int] | Tensor) -> Tensor:
    """The same as `broadcast_to`."""
    return broadcast_to(input_x, check_ints("expand", "size", size))


def expand_as(input: Tensor, other: Tensor) -> Tensor:
    """`input` repeated to fill the shape of `other`."""
    return broadcast_to(input, check_type("expand_as", "other", other, Tensor).shape)


def _reshape_each(owner: str, inputs: Any, grown: Callable[[tuple[int, ...]], tuple[int, ...]]) -> Any:
    if isinstance(inputs, Tensor):
        return reshape(inputs, grown(inputs.shape))
    return tuple([reshape(tensor, grown(tensor.shape)) for tensor in check_tensors(owner, "inputs", inputs)])


def atleast_1d(inputs: Tensor | Sequence[Tensor]) -> Any:
    """A Tensor, or a tuple of them, with at least one axis."""
    return _reshape_each("atleast_1d", inputs, lambda sizes: sizes or (1,))


def atleast_2d(inputs: Tensor | Sequence[Tensor]) -> Any:
    """A Tensor, or a tuple of them, with at least two axes. A vector becomes a row."""
    return _reshape_each("atleast_2d", inputs, lambda sizes: (1,) * (2 - len(sizes)) + sizes)


def atleast_3d(inputs: Tensor | Sequence[Tensor]) -> Any:
    """A Tensor, or a tuple of them, with at least three axes. (n,) becomes (1, n, 1), and (m, n) becomes (m, n, 1)."""
    return _reshape_each("atleast_3d", inputs, lambda s: s if len(s) > 2 else (1,) * (2 - len(s)) + s + (1,))


def hstack(tensors: Sequence[Tensor]) -> Tensor:
    """Join along axis 1, or vectors along their only axis."""
    parts = atleast_1d(check_tensors("hstack", "tensors", tensors))
    return cat(parts, int(parts[0].ndim > 1))


def vstack(inputs: Sequence[Tensor]) -> Tensor:
    """Join along axis 0, with vectors as rows."""
    return cat(atleast_2d(check_tensors("vstack", "inputs", inputs)))


def row_stack(tensors: Sequence[Tensor]) -> Tensor:
    """The same as `vstack`."""
    return vstack(tensors)


def dstack(tensors: Sequence[Tensor]) -> Tensor:
    """Join along axis 2, after `atleast_3d`."""
    return cat(atleast_3d(check_tensors("dstack", "tensors", tensors)), 2)


def column_stack(tensors: Sequence[Tensor]) -> Tensor:
    """Join along axis 1, with vectors as columns."""
    parts = check_tensors("column_stack", "tensors", tensors)
    return cat([part if part.ndim > 1 else reshape(part, (part.size, 1)) for part in parts], 1)


def flip(input: Tensor, dims: Sequence[int]) -> Tensor:
    """Reverse the order of the elements along `dims`."""
    return call(kernels.flip, input, axes=check_ints("flip", "dims", dims))


def reverse(x: Tensor, axis: Sequence[int]) -> Tensor:
    """The same as `flip`."""
    return flip(x, check_ints("reverse", "axis", axis))


def flipud(input: Tensor) -> Tensor:
    """Reverse the rows."""
    return flip(check_ndim("flipud", "input", input, 1), (0,))


def fliplr(input: Tensor) -> Tensor:
    """Reverse the columns."""
    return flip(check_ndim("fliplr", "input", input, 2), (1,))


def rot90(input: Tensor, k: int, dims: Sequence[int]) -> Tensor:
    """Turn by `k` right angles, from the first axis of `dims` towards the second."""
    axes = tuple([axis_of("rot90", "dims", input, axis) for axis in check_ints("rot90", "dims", dims, 2)])
    return call(kernels.rot90, input, turns=check_int("rot90", "k", k) % 4, axes=axes)


def roll(input: Tensor, shifts: int | Sequence[int], dims: int | Sequence[int] | None = None) -> Tensor:
    """Shift elements along `dims`, those that fall off coming back at the start. With no `dims`, in flat order."""
    return call(kernels.roll, input, check_ints("roll", "shifts", shifts), axes=check_axes("roll", "dims", dims))


def reverse_sequence(x: Tensor, seq_lengths: Tensor, seq_dim: int, batch_dim: int = 0) -> Tensor:
    """Reverse the first `seq_lengths[i]` steps along `seq_dim`, for each index `i` of `batch_dim`."""
    owner = "reverse_sequence"
    axis, batch_axis = axis_of(owner, "seq_dim", x, seq_dim), axis_of(owner, "batch_dim", x, batch_dim)
    check_type(owner, "seq_lengths", seq_lengths, Tensor)
    check_indices(owner, "seq_lengths", seq_lengths, 0, x.shape[axis] + 1, RuntimeError)
    return call(kernels.reverse_sequence, x, seq_lengths, axis=axis, batch_axis=batch_axis)


def tile(input: Tensor, dims: Sequence[int]) -> Tensor:
    """Copies of `input` side by side: `dims` counts them along the last axes, or along new leading ones.

    Examples:
        >>> print(ops.tile(Tensor([1, 2]), (3,)))
        [1 2 1 2 1 2]
    """
    return call(kernels.tile, input, counts=check_ints("tile", "dims", dims, minimum=0))


def repeat_elements(x: Tensor, rep: int, axis: int = 0) -> Tensor:
    """Each slice along `axis` `rep` times in a row."""
    count = check_int("repeat_elements", "rep", rep, 1)
    return call(kernels.repeat, x, count=count, axis=axis_of("repeat_elements", "axis", x, axis))


def repeat_interleave(input: Tensor, repeats: int | Sequence[int] | Tensor, axis: int | None = None) -> Tensor:
    """Each slice along `axis` as often as its count says. A Tensor of counts decides the shape: eager only."""
    source, place = (ravel(input), 0) if axis is None else (input, axis_of("repeat_interleave", "axis", input, axis))
    counts, size = check_ints("repeat_interleave", "repeats", repeats, minimum=0), source.shape[place]
    if len(counts) == 1:
        return call(kernels.repeat, source, count=counts[0], axis=place)
    if len(counts) != size:
        reject(ValueError, "repeat_interleave", "repeats", f"one count or {size}", counts)
    return call(kernels.repeat_each, source, np.array(counts, np.int32), axis=place, total=sum(counts))


def _blocks(owner: str, block: Any, name: str, margins: Any) -> tuple[tuple[int, ...], tuple[tuple[int, ...], ...]]:
    listed = margins.tolist() if isinstance(margins, Tensor) else check_type(owner, name, margins, tuple, list)
    pairs = tuple([check_ints(owner, name, pair, 2, minimum=0) for pair in listed])
    return check_ints(owner, "block_shape", block, len(pairs), minimum=1), pairs


def space_to_batch_nd(input_x: Tensor, block_size: int | Sequence[int], paddings: Sequence[Sequence[int]]) -> Tensor:
    """Pad the last axes and cut them into blocks; each place within a block becomes a batch of its own."""
    block, pairs = _blocks("space_to_batch_nd", block_size, "paddings", paddings)
    return call(kernels.space_to_batch, input_x, block=block, paddings=pairs)


def batch_to_space_nd(input_x: Tensor, block_shape: int | Sequence[int], crops: Sequence[Sequence[int]]) -> Tensor:
    """The inverse of `space_to_batch_nd`."""
    block, pairs = _blocks("batch_to_space_nd", block_shape, "crops", crops)
    return call(kernels.batch_to_space, input_x, block=block, crops=pairs)
