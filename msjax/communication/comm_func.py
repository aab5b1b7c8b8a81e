"""The collectives as functions. `src` and `dst` are world ranks."""

from collections.abc import Sequence

from msjax._core.tensor import Tensor
from msjax._distributed import collectives, uneven
from msjax._distributed.collectives import ReduceOp
from msjax._distributed.groups import WORLD, get_group_rank_from_world_rank
from msjax.ops import _api as ops


class CommHandle:
    """What `async_op=True` gives. JAX orders the uses of a result by itself, so waiting is optional."""

    def __init__(self, result: Tensor) -> None:
        self._result = result

    def wait(self) -> None:
        """Return once the result has arrived."""
        self._result._known()


Started = tuple[Tensor, CommHandle | None]


def _started(result: Tensor, async_op: bool) -> Started:
    return result, CommHandle(result) if async_op else None


def all_reduce(tensor: Tensor, op: str = ReduceOp.SUM, group: str = WORLD, async_op: bool = False) -> Started:
    """`ops.AllReduce`, and a handle if `async_op`."""
    return _started(collectives.all_reduce(tensor, op, group), async_op)


def all_gather_into_tensor(tensor: Tensor, group: str = WORLD, async_op: bool = False) -> Started:
    """`ops.AllGather`, and a handle if `async_op`."""
    return _started(collectives.all_gather(tensor, group), async_op)


def reduce_scatter_tensor(
    tensor: Tensor, op: str = ReduceOp.SUM, group: str = WORLD, async_op: bool = False
) -> Started:
    """`ops.ReduceScatter`, and a handle if `async_op`."""
    return _started(collectives.reduce_scatter(tensor, op, group), async_op)


def all_to_all_single_with_output_shape(
    output_shape: Tensor | Sequence[int],
    tensor: Tensor,
    output_split_sizes: Sequence[int] | None = None,
    input_split_sizes: Sequence[int] | None = None,
    group: str | None = None,
    async_op: bool = False,
) -> Started:
    """Send each rank a share of the rows, by default an equal one, and join those received."""
    owner = "all_to_all_single_with_output_shape"
    shape = output_shape.shape if isinstance(output_shape, Tensor) else tuple(output_shape)
    if not (output_split_sizes or input_split_sizes) and shape == tensor.shape:
        return _started(collectives.all_to_all(tensor, group), async_op)
    pieces = uneven.shares(owner, "input_split_sizes", tensor, input_split_sizes, group)
    likes = uneven.shares(owner, "output_split_sizes", ops.zeros(shape), output_split_sizes, group)
    received = uneven.swapped(owner, pieces, [like.size for like in likes], uneven.sizes_of_all(pieces, group), group)
    return _started(ops.cat(received).reshape(shape), async_op)


def send(tensor: Tensor, dst: int = 0, group: str = WORLD, tag: int = 0) -> None:
    """`ops.Send` to the rank `dst`."""
    isend(tensor, dst, group, tag).wait()


def isend(tensor: Tensor, dst: int = 0, group: str = WORLD, tag: int = 0) -> CommHandle:
    """`send`, which gives a handle."""
    return CommHandle(ops.Send(tag, get_group_rank_from_world_rank(dst, group), group)(tensor))


def recv(tensor: Tensor, src: int = 0, group: str = WORLD, tag: int = 0) -> Tensor:
    """What the rank `src` sends, which has the shape and dtype of `tensor`."""
    return ops.Receive(tag, get_group_rank_from_world_rank(src, group), tensor.shape, tensor.dtype, group)()


def irecv(tensor: Tensor, src: int = 0, group: str = WORLD, tag: int = 0) -> Started:
    """`recv`, and a handle."""
    return _started(recv(tensor, src, group, tag), True)


def broadcast(tensor: Tensor, src: int = 0, group: str = WORLD) -> Tensor:
    """The `tensor` of the rank `src`."""
    return ops.Broadcast(get_group_rank_from_world_rank(src, group), group)((tensor,))[0]


def reduce(tensor: Tensor, dst: int, op: str = ReduceOp.SUM, group: str = WORLD) -> Tensor:
    """`ops.Reduce` to the rank `dst`."""
    return ops.Reduce(get_group_rank_from_world_rank(dst, group), op, group)(tensor)


def gather_into_tensor(tensor: Tensor, dst: int = 0, group: str = WORLD) -> Tensor:
    """`ops.CollectiveGather` to the rank `dst`."""
    return ops.CollectiveGather(get_group_rank_from_world_rank(dst, group), group)(tensor)


def scatter_tensor(tensor: Tensor, src: int = 0, group: str = WORLD) -> Tensor:
    """`ops.CollectiveScatter` from the rank `src`."""
    return ops.CollectiveScatter(get_group_rank_from_world_rank(src, group), group)(tensor)


def barrier(group: str = WORLD) -> None:
    """Wait for all ranks of `group`."""
    ops.Barrier(group)()
