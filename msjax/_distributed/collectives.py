"""Collectives on Tensors, with MindSpore's gradients. Ranks are counted within the group."""

import collections
from collections.abc import Sequence
from typing import Any

import numpy as np

from msjax._backend import tracing
from msjax._backend.eager.held import exported
from msjax._core.arguments import check_choice, check_type, reject
from msjax._core.dispatch import call
from msjax._core.scope import current
from msjax._core.tensor import Tensor, wrap
from msjax._distributed import exchange, groups, mesh, settings
from msjax._kernels import collectives as kernels
from msjax._transforms.autodiff.linearize import no_grad

Group = str | None
_MESSAGE_ELEMENTS = 2**24


class ReduceOp:
    """How a collective combines the values of the ranks."""

    SUM = "sum"
    MAX = "max"
    MIN = "min"
    PROD = "prod"
    AVG = "avg"


def check_op(owner: str, op: Any) -> str:
    """`op`, which must be a `ReduceOp`."""
    return check_choice(owner, "op", check_type(owner, "op", op, str), ("sum", "max", "min", "prod", "avg"))


def _stood_for(group: Group) -> int:
    """How many ranks this process stands for. With full batches, a script takes each of its devices for one."""
    plan = settings.plan
    if plan is None or not plan.honours_strategies or plan.dataset != "full_batch" or not groups.is_world(group):
        return 1
    grid = mesh.grid()
    return grid.whole.size if grid is not None and grid.ranks == 1 else 1


def get_group_size(group: Group = groups.WORLD) -> int:
    """The number of ranks in `group`.

    In an automatic parallel mode with `full_batch`, a single process counts each of its devices as a rank of the world.

    Examples:
        >>> ms.communication.init()
        >>> ms.communication.get_group_size()
        1
    """
    return groups.get_group_size(group) * _stood_for(group)


def is_joint() -> bool:
    """Whether the running code is part of a program that all ranks run together, in which they see the same values."""
    return current().compiling and mesh.spans_ranks()


def refuse_if_joint() -> None:
    """Raise in such a program."""
    if is_joint():
        raise NotImplementedError(
            "In a step that the ranks run together, every Tensor is the whole one, and XLA moves its parts. "
            "Of the collectives only AllReduce can be used there. Call others outside the compiled step."
        )


def _exchanged(x: Tensor, pattern: exchange.Pattern, group: Group) -> Tensor:
    ranks = groups.members(group)
    groups.get_rank(group)  # a rank outside the group would wait for ever
    if len(ranks) == 1:
        return wrap(x._read())
    refuse_if_joint()
    if x.dtype.dtype == np.bool_:
        return _exchanged(x.astype(np.int32), pattern, group).astype(np.bool_)
    return among(ranks, pattern, x)


def among(ranks: tuple[int, ...], pattern: exchange.Pattern, x: Tensor) -> Tensor:
    """`exchange.among` for a Tensor."""
    scope = current()
    with scope.wide():
        return wrap(
            exchange.among(ranks, pattern, exported(tracing.constant(x._read())) if scope.no_grad else x._read())
        )


def _check_rows(owner: str, x: Any, multiple: int = 1) -> Tensor:
    if not check_type(owner, "input", x, Tensor).ndim or len(x) % multiple:
        expected = "of at least one dimension" + f", with a multiple of {multiple} rows" * (multiple > 1)
        reject(ValueError, owner, "input", expected, x)
    return x


def stacked(x: Tensor, group: Group) -> Tensor:
    """The `x` of all ranks, along a new first axis."""
    return _exchanged(x.reshape(1, *x.shape), "gather", group)


def all_reduce(x: Tensor, op: str, group: Group) -> Tensor:
    """The `x` of all ranks, combined by `op`."""
    shape = check_type("AllReduce", "input", x, Tensor).shape
    if is_joint() or _stood_for(group) > 1:
        return call(
            kernels.combine, call(kernels.repeated, x, count=get_group_size(group)), op=check_op("AllReduce", op)
        )
    if check_op("AllReduce", op) == ReduceOp.SUM:
        return _exchanged(x.reshape(1, *shape), "sum", group).reshape(shape)
    return call(kernels.combine, stacked(x, group), op=op)


def all_gather(x: Tensor, group: Group) -> Tensor:
    """The `x` of all ranks, joined along the first axis."""
    _check_rows("AllGather", x)
    if (count := _stood_for(group)) > 1:
        return call(kernels.repeated, x, count=count).reshape(count * len(x), *x.shape[1:])
    return _exchanged(x, "gather", group)


def reduce_scatter(x: Tensor, op: str, group: Group) -> Tensor:
    """This rank's rows of `all_reduce`."""
    size = get_group_size(group)
    _check_rows("ReduceScatter", x, size)
    if _stood_for(group) > 1:
        return all_reduce(x[: len(x) // size], op, group)
    if check_op("ReduceScatter", op) == ReduceOp.SUM:
        return _exchanged(x, "scatter", group)
    return call(kernels.combine, _exchanged(x, "swap", group).reshape(size, len(x) // size, *x.shape[1:]), op=op)


def all_to_all(x: Tensor, group: Group) -> Tensor:
    """This rank's rows of the `x` of all ranks, joined."""
    return _exchanged(_check_rows("AlltoAll", x, groups.get_group_size(group)), "swap", group)


def only_on(rank: int, x: Tensor, group: Group) -> Tensor:
    """`x` on one rank, and zeros on the others, whose gradients still take part in the exchanges before."""
    return call(kernels.kept_if, check_type("communication", "input", x, Tensor), groups.get_rank(group) == rank)


def summed(tensors: Sequence[Tensor], group: Group, divisor: int = 1) -> list[Tensor]:
    """The sum over the ranks of each Tensor, sent in few messages. Floats are added in at least Float32."""
    messages: dict[tuple[np.dtype, int], list[int]] = collections.defaultdict(list)
    sent = 0
    for index, tensor in enumerate(tensors):
        dtype = tensor.dtype.dtype
        widened = np.dtype(np.float32) if tensor.dtype.is_floating_point and dtype.itemsize < 4 else dtype
        messages[widened, sent // _MESSAGE_ELEMENTS].append(index)
        sent += tensor.size
    results: dict[int, Tensor] = {}
    for (dtype, _), indices in messages.items():
        members = [wrap(tensors[index]._read()) for index in indices]
        total = _exchanged(call(kernels.packed, members, dtype=dtype), "sum", group)
        results.update(zip(indices, call(kernels.unpacked, total, members, divisor=divisor), strict=True))
    return [results[index] for index in range(len(tensors))]


def broadcast(tensors: Sequence[Tensor], root: int, group: Group) -> list[Tensor]:
    """The `tensors` of the rank `root`. As in MindSpore, each rank's gradient passes to its own inputs."""
    with no_grad():
        values = summed([only_on(root, tensor, group) for tensor in tensors], group)
    return [call(kernels.with_slope_of, value, tensor) for value, tensor in zip(values, tensors, strict=True)]


def broadcast_parameters(parameters: Sequence[Any]) -> None:
    """Give Parameters the values that rank 0 has, except those that are `layerwise_parallel`."""
    shared = [parameter for parameter in parameters if not parameter.layerwise_parallel]
    if groups.get_group_size() > 1 and not mesh.spans_ranks():  # where a program's first call sees to it
        for parameter, value in zip(shared, broadcast(shared, 0, None), strict=True):
            parameter.set_data(value)
