"""Collectives that write into their arguments. `src` and `dst` are world ranks."""

from collections.abc import Sequence

from msjax._core import writes
from msjax._core.arguments import check_type, reject
from msjax._core.tensor import Tensor
from msjax._distributed import collectives, groups, uneven
from msjax._distributed.collectives import Group, ReduceOp
from msjax._distributed.uneven import Sizes
from msjax.communication.comm_func import CommHandle
from msjax.ops import _api as ops

Handle = CommHandle | None


def deliver(owner: str, outputs: Sequence[Tensor], results: Sequence[Tensor], async_op: bool) -> Handle:
    """Write the results into the outputs, which must have their dtypes and numbers of elements."""
    for output, result in zip(outputs, results, strict=True):
        if check_type(owner, "output", output, Tensor).dtype != result.dtype:
            reject(TypeError, owner, "output", f"of the input's dtype, {result.dtype}", output)
        if output.size != result.size:
            reject(ValueError, owner, "output", f"of {result.size} elements", output)
    for output, result in zip(outputs, results, strict=True):
        writes.overwrite(output, result.reshape(output.shape))
    return CommHandle(results[-1] if results else Tensor(0)) if async_op else None


def is_root(rank: int, group: Group) -> bool:
    """Whether this process has that world rank, which must be in `group`."""
    return groups.get_group_rank_from_world_rank(rank, group) == groups.get_rank(group)


def _one_per_rank(owner: str, name: str, tensors: Sequence[Tensor], group: Group) -> list[Tensor]:
    if len(check_type(owner, name, tensors, list, tuple)) != (count := groups.get_group_size(group)):
        reject(ValueError, owner, name, f"of one Tensor for each of the {count} ranks", len(tensors))
    return [check_type(owner, name, tensor, Tensor) for tensor in tensors]


def _gathered(owner: str, x: Tensor, likes: Sequence[Tensor], group: Group) -> list[Tensor]:
    return uneven.gathered(owner, x, [like.size for like in likes], group)


def _swapped(owner: str, pieces: Sequence[Tensor], likes: Sequence[Tensor], group: Group) -> list[Tensor]:
    return uneven.swapped(owner, pieces, [like.size for like in likes], uneven.sizes_of_all(pieces, group), group)


def all_reduce(tensor: Tensor, op: str = ReduceOp.SUM, group: Group = None, async_op: bool = False) -> Handle:
    """Replace `tensor` by those of all ranks, combined by `op`."""
    return deliver("all_reduce", [tensor], [collectives.all_reduce(tensor, op, group)], async_op)


def reduce(tensor: Tensor, dst: int, op: str = ReduceOp.SUM, group: Group = None, async_op: bool = False) -> Handle:
    """`all_reduce` that changes only the `tensor` of the rank `dst`."""
    receives, result = is_root(dst, group), collectives.all_reduce(tensor, op, group)
    return deliver("reduce", [tensor] * receives, [result] * receives, async_op)


def broadcast(tensor: Tensor, src: int, group: Group = None, async_op: bool = False) -> Handle:
    """Replace `tensor` by that of the rank `src`."""
    root = groups.get_group_rank_from_world_rank(src, group)
    return deliver("broadcast", [tensor], collectives.broadcast([tensor], root, group), async_op)


def barrier(group: Group = None, async_op: bool = False, device_ids: Sequence[int] | None = None) -> Handle:
    """Wait for all ranks of `group`, or with `async_op` return a handle that does."""
    handle = CommHandle(collectives.all_reduce(Tensor(0.0), ReduceOp.SUM, group))
    if async_op:
        return handle
    handle.wait()
    return None


def all_gather(tensor_list: Sequence[Tensor], tensor: Tensor, group: Group = None, async_op: bool = False) -> Handle:
    """Fill `tensor_list` with the `tensor` of each rank. Their shapes may differ."""
    outputs = _one_per_rank("all_gather", "tensor_list", tensor_list, group)
    return deliver("all_gather", outputs, _gathered("all_gather", tensor, outputs, group), async_op)


def all_gather_into_tensor(
    output_tensor: Tensor, input_tensor: Tensor, group: Group = None, async_op: bool = False
) -> Handle:
    """Fill `output_tensor` with the inputs of all ranks, one after another."""
    owner = "all_gather_into_tensor"
    result = collectives.stacked(check_type(owner, "input_tensor", input_tensor, Tensor), group)
    return deliver(owner, [output_tensor], [result], async_op)


def all_gather_into_tensor_uneven(
    output: Tensor, input: Tensor, output_split_sizes: Sizes = None, group: Group = None, async_op: bool = False
) -> Handle:
    """`all_gather_into_tensor` where the ranks have `output_split_sizes` rows."""
    owner = "all_gather_into_tensor_uneven"
    shares = uneven.shares(owner, "output_split_sizes", output, output_split_sizes, group)
    return deliver(owner, [output], [ops.cat(_gathered(owner, input, shares, group))], async_op)


def gather(
    tensor: Tensor, gather_list: Sequence[Tensor], dst: int = 0, group: Group = None, async_op: bool = False
) -> Handle:
    """Fill the `gather_list` of the rank `dst` with the `tensor` of each rank."""
    outputs = _one_per_rank("gather", "gather_list", gather_list, group) if is_root(dst, group) else []
    rows = collectives.stacked(check_type("gather", "tensor", tensor, Tensor), group)
    return deliver("gather", outputs, [rows[rank] for rank in range(len(outputs))], async_op)


def gather_into_tensor(
    output_tensor: Tensor, input_tensor: Tensor, dst: int = 0, group: Group = None, async_op: bool = False
) -> Handle:
    """`all_gather_into_tensor` that changes only the output of the rank `dst`."""
    owner, receives = "gather_into_tensor", is_root(dst, group)
    result = collectives.stacked(check_type(owner, "input_tensor", input_tensor, Tensor), group)
    return deliver(owner, [output_tensor] * receives, [result] * receives, async_op)


def scatter(
    tensor: Tensor, scatter_list: Sequence[Tensor], src: int = 0, group: Group = None, async_op: bool = False
) -> Handle:
    """Fill each rank's `tensor` with its item of the `scatter_list` of the rank `src`."""
    if is_root(src, group):
        pieces = _one_per_rank("scatter", "scatter_list", scatter_list, group)
    else:
        pieces = [ops.zeros_like(tensor)] * groups.get_group_size(group)
    return deliver("scatter", [tensor], [uneven.reduced_share(pieces, ReduceOp.SUM, group)], async_op)


def scatter_tensor(
    output_tensor: Tensor, input_tensor: Tensor, src: int = 0, group: Group = None, async_op: bool = False
) -> Handle:
    """Fill each rank's output with its share of the rows that the rank `src` has."""
    source = collectives.only_on(groups.get_group_rank_from_world_rank(src, group), input_tensor, group)
    result = collectives.reduce_scatter(source, ReduceOp.SUM, group)
    return deliver("scatter_tensor", [output_tensor], [result], async_op)


def reduce_scatter(
    output: Tensor, input_list: Sequence[Tensor], op: str = ReduceOp.SUM, group: Group = None, async_op: bool = False
) -> Handle:
    """Fill `output` with the items that all ranks list for this one, combined by `op`."""
    pieces = _one_per_rank("reduce_scatter", "input_list", input_list, group)
    return deliver("reduce_scatter", [output], [uneven.reduced_share(pieces, op, group)], async_op)


def reduce_scatter_tensor(
    output: Tensor, input: Tensor, op: str = ReduceOp.SUM, group: Group = None, async_op: bool = False
) -> Handle:
    """Fill `output` with this rank's share of the rows of all inputs, combined by `op`."""
    return deliver("reduce_scatter_tensor", [output], [collectives.reduce_scatter(input, op, group)], async_op)


def reduce_scatter_tensor_uneven(
    output: Tensor,
    input: Tensor,
    input_split_sizes: Sizes = None,
    op: str = ReduceOp.SUM,
    group: Group = None,
    async_op: bool = False,
) -> Handle:
    """`reduce_scatter_tensor` where the ranks get `input_split_sizes` rows."""
    owner = "reduce_scatter_tensor_uneven"
    pieces = uneven.shares(owner, "input_split_sizes", input, input_split_sizes, group)
    return deliver(owner, [output], [uneven.reduced_share(pieces, op, group)], async_op)


def all_to_all(
    output_tensor_list: Sequence[Tensor],
    input_tensor_list: Sequence[Tensor],
    group: Group = None,
    async_op: bool = False,
) -> Handle:
    """Send each rank its item of the inputs, and fill the outputs with what each sends to this one."""
    owner = "all_to_all"
    outputs = _one_per_rank(owner, "output_tensor_list", output_tensor_list, group)
    pieces = _one_per_rank(owner, "input_tensor_list", input_tensor_list, group)
    return deliver(owner, outputs, _swapped(owner, pieces, outputs, group), async_op)


def all_to_all_single(
    output: Tensor,
    input: Tensor,
    output_split_sizes: Sizes = None,
    input_split_sizes: Sizes = None,
    group: Group = None,
    async_op: bool = False,
) -> Handle:
    """`all_to_all` on shares of the rows, which are equal unless sizes are given. All ranks give sizes, or none."""
    owner = "all_to_all_single"
    if not any(sizes is not None and len(sizes) for sizes in (output_split_sizes, input_split_sizes)):
        return deliver(owner, [output], [collectives.all_to_all(input, group)], async_op)
    pieces = uneven.shares(owner, "input_split_sizes", input, input_split_sizes, group)
    likes = uneven.shares(owner, "output_split_sizes", output, output_split_sizes, group)
    return deliver(owner, [output], [ops.cat(_swapped(owner, pieces, likes, group))], async_op)
