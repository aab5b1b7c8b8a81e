"""Collectives among the ranks of a group. Every rank of the group must call them in the same order."""

from collections.abc import Sequence

from msjax._core.arguments import check_int, check_type, reject
from msjax._core.tensor import Tensor
from msjax._distributed import collectives, groups
from msjax._distributed.collectives import ReduceOp, check_op
from msjax._distributed.groups import WORLD
from msjax._kernels.spec import normalize_axis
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
