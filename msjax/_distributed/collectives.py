"""Collectives on Tensors, with MindSpore's gradients. Ranks are counted within the group."""

import collections
from collections.abc import Sequence
from typing import Any

import numpy as np

from msjax._backend import tracing
from msjax._core.arguments import check_choice, check_type, reject
from msjax._core.dispatch import call
from msjax._core.scope import current
from msjax._core.tensor import Tensor, wrap
from msjax._distributed import exchange, groups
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


def _exchanged(x: Tensor, pattern: exchange.Pattern, group: Group) -> Tensor:
    ranks, scope = groups.members(group), current()
    groups.get_rank(group)  # a rank outside the group would wait for ever
    if len(ranks) == 1:
        return wrap(x._read())
    if x.dtype.dtype == np.bool_:
        return _exchanged(x.astype(np.int32), pattern, group).astype(np.bool_)
    with scope.wide():
        return wrap(exchange.among(ranks, pattern, tracing.constant(x._read()) if scope.no_grad else x._read()))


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
    if check_op("AllReduce", op) == ReduceOp.SUM:
        return _exchanged(x.reshape(1, *shape), "sum", group).reshape(shape)
    return call(kernels.combine, stacked(x, group), op=op)


def all_gather(x: Tensor, group: Group) -> Tensor:
    """The `x` of all ranks, joined along the first axis."""
    return _exchanged(_check_rows("AllGather", x), "gather", group)


def reduce_scatter(x: Tensor, op: str, group: Group) -> Tensor:
    """This rank's rows of `all_reduce`."""
    size = groups.get_group_size(group)
    _check_rows("ReduceScatter", x, size)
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
    if groups.get_group_size() > 1:
        for parameter, value in zip(shared, broadcast(shared, 0, None), strict=True):
            parameter.set_data(value)
