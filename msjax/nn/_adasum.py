"""Adaptive summation: ranks average within a host, and hosts combine by how far their directions agree."""

from collections.abc import Sequence
from typing import Any

from msjax._core.arguments import check_type
from msjax._core.dispatch import call
from msjax._core.parameter import Parameter
from msjax._core.tensor import Tensor
from msjax._distributed import collectives, groups
from msjax._distributed.settings import reduces_gradients
from msjax._kernels import collectives as kernels
from msjax.nn._cell import Cell
from msjax.nn._optim.optimizer import Optimizer
from msjax.ops._functions.state import advance

RANKS_PER_HOST = 8


def pairs_up(hosts: float) -> bool:
    """Whether so many hosts can be combined pair by pair."""
    return hosts >= 2 and hosts == 2 ** (int(hosts).bit_length() - 1)


def host_and_peers(ranks_per_host: int) -> tuple[str, str]:
    """The group of this host's ranks, and this rank's `peer_group`."""
    rank = groups.get_rank()
    first, hosts = rank - rank % ranks_per_host, groups.get_group_size() // ranks_per_host
    return groups.group_of(list(range(first, first + ranks_per_host))), peer_group(rank, ranks_per_host, hosts)


def peer_group(rank: int, ranks_per_host: int, hosts: int) -> str:
    """The ranks that have the same place as `rank` on each host."""
    return groups.group_of([host * ranks_per_host + rank % ranks_per_host for host in range(hosts)])


def adaptive_sums(tensors: Sequence[Tensor], group: str) -> tuple[Tensor, ...]:
    """Each Tensor combined over `group`."""
    return tuple(call(kernels.adaptive_sum, collectives.stacked(tensor, group)) for tensor in tensors)


def combine_steps(weights: Sequence[Parameter], before: Sequence[Tensor], steps: Sequence[Tensor], group: str) -> None:
    """Set each weight to its value `before`, less the combination of the `steps` that the hosts took from it."""
    for weight, old, step in zip(weights, before, adaptive_sums(steps, group), strict=True):
        advance(weight, old - step)


def step_together(optimizer: Cell, gradients: Sequence[Tensor], group: str) -> None:
    """Take a step of `optimizer`, and replace it by the combination of all hosts' steps."""
    weights = optimizer.parameters
    before = [weight.value() for weight in weights]
    optimizer(gradients)
    combine_steps(weights, before, [old - weight for old, weight in zip(before, weights, strict=True)], group)


class _AdaSumOptimizer(Cell):
    def __init__(self, optimizer: Optimizer) -> None:
        super().__init__(auto_prefix=False)
        size = groups.get_group_size()
        if not (reduces_gradients() and pairs_up(size / RANKS_PER_HOST)):
            raise RuntimeError(
                f"'{self.cls_name}' needs data-parallel mode, and {2 * RANKS_PER_HOST} ranks or a higher power of two, "
                f"but there are {size}."
            )
        self.optimizer = check_type(self.cls_name, "optimizer", optimizer, Optimizer)
        self.parameters = optimizer.parameters
        self._reducer_group, self._peers = host_and_peers(RANKS_PER_HOST)


class AdaSumByGradWrapCell(_AdaSumOptimizer):
    """`optimizer` on the adaptive sum of the gradients of hosts with 8 ranks each."""

    def construct(self, grads: Sequence[Tensor]) -> Any:
        return self.optimizer(adaptive_sums(grads, self._peers))


class AdaSumByDeltaWeightWrapCell(_AdaSumOptimizer):
    """The adaptive sum of the steps that `optimizer` takes on hosts with 8 ranks each."""

    def construct(self, grads: Sequence[Tensor]) -> Any:
        step_together(self.optimizer, grads, self._peers)
        return self.parameters
