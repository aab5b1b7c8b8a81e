"""Collectives among the ranks of a group. Every rank of the group must call them in the same order."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from msjax._core.arguments import check_bool, check_int, check_ints, check_type, reject
from msjax._core.dtypes import Type, as_type
from msjax._core.tensor import Tensor
from msjax._distributed import collectives, groups, pairs, uneven
from msjax._distributed.collectives import ReduceOp, check_op
from msjax._distributed.groups import WORLD
from msjax._kernels.spec import normalize_axis
from msjax.ops._functions.creation import zeros
from msjax.ops._functions.shape import cat
from msjax.ops._primitives.primitive import Primitive


class _Collective(Primitive):
    def __init__(self, group: str = WORLD) -> None:
        self.group = check_type(self.name, "group", group, str)

    def _member(self, name: str) -> int:
        return groups.check_member(self.name, name, getattr(self, name), self.group)


class _Reduction(_Collective):
    def __init__(self, op: str = ReduceOp.SUM, group: str = WORLD) -> None:
        self.op = check_op(self.name, op)
        super().__init__(group)


class AllReduce(_Reduction):
    """The inputs of all ranks, combined by `op`.

    Args:
        op: "sum", "max", "min", "prod" or "avg", which `ReduceOp` names.
        group: The name of the ranks that take part, by default all. Each must call it, with the same shape.

    Examples:
        >>> ms.communication.init()
        >>> print(ops.AllReduce()(ops.ones(2)))  # with one rank, nothing is added
        [1. 1.]
    """

    def __call__(self, input_x: Tensor) -> Tensor:
        return collectives.all_reduce(input_x, self.op, self.group)


class AllGather(_Collective):
    """The inputs of all ranks, joined along the first axis."""

    def __call__(self, input_x: Tensor) -> Tensor:
        return collectives.all_gather(input_x, self.group)


class ReduceScatter(_Reduction):
    """This rank's share of the rows that `AllReduce` would give."""

    def __call__(self, input_x: Tensor) -> Tensor:
        return collectives.reduce_scatter(input_x, self.op, self.group)


class Broadcast(_Collective):
    """The tuple of Tensors that the group's rank `root_rank` has. Each rank's gradient passes to its own inputs."""

    def __init__(self, root_rank: int, group: str = WORLD) -> None:
        self.root_rank = check_int(self.name, "root_rank", root_rank, 0)
        super().__init__(group)

    def __call__(self, input_x: Sequence[Tensor]) -> tuple[Tensor, ...]:
        tensors = check_type(self.name, "input_x", input_x, tuple, list)
        return tuple(collectives.broadcast(tensors, self._member("root_rank"), self.group))


class Reduce(_Reduction):
    """What `AllReduce` gives, on the group's rank `dest_rank`. The others get zeros."""

    def __init__(self, dest_rank: int, op: str = ReduceOp.SUM, group: str = WORLD) -> None:
        self.dest_rank = check_int(self.name, "dest_rank", dest_rank, 0)
        super().__init__(op, group)

    def __call__(self, input_x: Tensor) -> Tensor:
        rank = self._member("dest_rank")
        return collectives.only_on(rank, collectives.all_reduce(input_x, self.op, self.group), self.group)


class CollectiveGather(_Collective):
    """What `AllGather` gives, on the group's rank `dest_rank`. The others get zeros."""

    def __init__(self, dest_rank: int, group: str = WORLD) -> None:
        self.dest_rank = check_int(self.name, "dest_rank", dest_rank, 0)
        super().__init__(group)

    def __call__(self, input_x: Tensor) -> Tensor:
        rank = self._member("dest_rank")
        return collectives.only_on(rank, collectives.all_gather(input_x, self.group), self.group)


class CollectiveScatter(_Collective):
    """This rank's share of the rows that the group's rank `src_rank` has. All must pass the same shape."""

    def __init__(self, src_rank: int = 0, group: str = WORLD) -> None:
        self.src_rank = check_int(self.name, "src_rank", src_rank, 0)
        super().__init__(group)

    def __call__(self, input_x: Tensor) -> Tensor:
        source = collectives.only_on(self._member("src_rank"), input_x, self.group)
        return collectives.reduce_scatter(source, ReduceOp.SUM, self.group)


class AlltoAll(_Collective):
    """Sends each rank one of `split_count` blocks along `split_dim`, and joins those received along `concat_dim`."""

    def __init__(self, split_count: int, split_dim: int, concat_dim: int, group: str = WORLD) -> None:
        self.split_count = check_int(self.name, "split_count", split_count, 1)
        self.split_dim = check_int(self.name, "split_dim", split_dim)
        self.concat_dim = check_int(self.name, "concat_dim", concat_dim)
        super().__init__(group)

    def __call__(self, input_x: Tensor) -> Tensor:
        count, shape = groups.get_group_size(self.group), check_type(self.name, "input_x", input_x, Tensor).shape
        split, join = (normalize_axis(getattr(self, name), len(shape), name) for name in ("split_dim", "concat_dim"))
        if self.split_count != count or shape[split] % count:
            reject(
                ValueError, self.name, "split_count", f"the {count} ranks, and divide {shape[split]}", self.split_count
            )
        blocks = input_x.reshape(*shape[:split], count, shape[split] // count, *shape[split + 1 :]).movedim(split, 0)
        received = collectives.all_to_all(blocks, self.group)
        joined = [size * count if axis == join else size for axis, size in enumerate(received.shape[1:])]
        return received.movedim(0, join).reshape(*joined)


class Barrier(_Collective):
    """Waits for all ranks. In compiled code, where nothing waits for a result, it has no effect on the host."""

    def __call__(self) -> None:
        collectives.all_reduce(Tensor(0.0), ReduceOp.SUM, self.group)._known()


def _listed(owner: str, name: str, sizes: Any, count: int, unit: int = 1) -> list[int]:
    given = sizes.reshape(-1).tolist() if isinstance(sizes, Tensor) else sizes
    return [size * unit for size in check_ints(owner, name, check_type(owner, name, given, list, tuple), count, 0)]


class AllGatherV(_Collective):
    """The flat inputs of all ranks, joined. `output_split_sizes` has the length of each rank's."""

    def __call__(self, input_x: Tensor, output_split_sizes: Sequence[int] | Tensor) -> Tensor:
        sizes = _listed(self.name, "output_split_sizes", output_split_sizes, groups.get_group_size(self.group))
        return cat(uneven.gathered(self.name, input_x, sizes, self.group))


class ReduceScatterV(_Reduction):
    """This rank's share of what `AllReduce` would give for a flat input. `input_split_sizes` has their lengths."""

    def __call__(self, input_x: Tensor, input_split_sizes: Sequence[int] | Tensor) -> Tensor:
        sizes = _listed(self.name, "input_split_sizes", input_split_sizes, groups.get_group_size(self.group))
        pieces = uneven.shares(self.name, "input_split_sizes", input_x, sizes, self.group)
        return uneven.reduced_share(pieces, self.op, self.group)


class AlltoAllV(_Collective):
    """Sends each rank some blocks of `block_size` elements of a flat input, and joins those received.

    The ranks first tell each other their sizes, so several cannot compile it. They can `AlltoAllVC`.
    """

    def __init__(self, group: str | None = WORLD, block_size: int = 1) -> None:
        self.block_size = check_int(self.name, "block_size", block_size, 1)
        super().__init__(WORLD if group is None else group)

    def __call__(self, input_x: Tensor, send_numel_list: Any, recv_numel_list: Any) -> Tensor:
        count = groups.get_group_size(self.group)
        sent = _listed(self.name, "send_numel_list", send_numel_list, count, self.block_size)
        expected = _listed(self.name, "recv_numel_list", recv_numel_list, count, self.block_size)
        pieces = uneven.shares(self.name, "send_numel_list", input_x, sent, self.group)
        return cat(uneven.swapped(self.name, pieces, expected, uneven.sizes_of_all(pieces, self.group), self.group))


class AlltoAllVC(_Collective):
    """`AlltoAllV`, with a matrix of the blocks that each rank sends to each, or with `transpose` receives from each."""

    def __init__(self, group: str | None = WORLD, block_size: int = 1, transpose: bool = False) -> None:
        self.block_size = check_int(self.name, "block_size", block_size, 1)
        self.transpose = check_bool(self.name, "transpose", transpose)
        super().__init__(WORLD if group is None else group)

    def __call__(self, input_x: Tensor, send_count_matrix: Any) -> Tensor:
        count, rank = groups.get_group_size(self.group), groups.get_rank(self.group)
        given = send_count_matrix if isinstance(send_count_matrix, Tensor) else np.ravel(send_count_matrix).tolist()
        matrix = np.reshape(_listed(self.name, "send_count_matrix", given, count**2, self.block_size), (count, count))
        matrix = matrix.T if self.transpose else matrix
        pieces = uneven.shares(self.name, "send_count_matrix", input_x, matrix[rank].tolist(), self.group)
        return cat(uneven.swapped(self.name, pieces, matrix[:, rank].tolist(), matrix.tolist(), self.group))


class _Message(_Collective):
    def __init__(self, sr_tag: int, rank: int, group: str) -> None:
        self.sr_tag, self.rank = check_int(self.name, "sr_tag", sr_tag), check_int(self.name, "rank", rank, 0)
        super().__init__(group)

    def _peer(self) -> int:
        if (peer := groups.members(self.group)[self._member("rank")]) == groups.get_rank():
            reject(ValueError, self.name, "rank", "another than this one", self.rank)
        pairs.flush()
        return peer


class Send(_Message):
    """Sends its input to the `Receive` of the group's rank `dest_rank`, and gives zeros.

    If a gradient is taken through both, that of what was received comes back to the input.
    """

    def __init__(self, sr_tag: int, dest_rank: int, group: str = WORLD, group_back: str = WORLD) -> None:
        super().__init__(sr_tag, dest_rank, group)

    def __call__(self, input_x: Tensor) -> Tensor:
        check_type(self.name, "input_x", input_x, Tensor)
        return pairs.transferred(groups.get_rank(), self._peer(), input_x, self.sr_tag)


class Receive(_Message):
    """What the group's rank `src_rank` sends. To send a gradient back, take it by a Tensor that is passed in."""

    def __init__(
        self, sr_tag: int, src_rank: int, shape: Sequence[int], dtype: Type, group: str = WORLD, group_back: str = WORLD
    ) -> None:
        self.shape, self.dtype = check_ints(self.name, "shape", shape, minimum=0), as_type(dtype)
        super().__init__(sr_tag, src_rank, group)

    def __call__(self, input_x: Tensor | None = None) -> Tensor:
        blank = zeros(self.shape, self.dtype)
        if input_x is not None and self.dtype.is_floating_point:
            blank = blank + input_x.sum().astype(self.dtype)  # whose values go nowhere
        return pairs.transferred(self._peer(), groups.get_rank(), blank, self.sr_tag)
