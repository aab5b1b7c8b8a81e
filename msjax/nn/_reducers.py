"""Cells that combine the work of several ranks."""

from collections.abc import Iterable, Sequence

from msjax._core.arguments import check_bool, check_int, check_type, reject
from msjax._core.parameter import Parameter
from msjax._core.tensor import Tensor
from msjax._distributed import collectives, groups, mesh
from msjax._distributed.settings import get_auto_parallel_context
from msjax.nn._cell import Cell


class DistributedGradReducer(Cell):
    """Adds each gradient over the ranks of `group`, except those of `layerwise_parallel` Parameters.

    Within one process, and in the two automatic modes, there is nothing to add: the gradient of a split batch is
    already that of the whole.

    Args:
        parameters: Those that the gradients belong to. With `parameter_broadcast` they take rank 0's values now.
        mean: Whether to divide by `degree`. By default, the setting `gradients_mean`.
        degree: By default, the number of ranks in the world.
        fusion_type: Ignored: gradients always travel in a few large messages.
        group: The ranks that take part.

    Examples:
        >>> ms.communication.init()
        >>> net = nn.Dense(1, 1)
        >>> print(*nn.DistributedGradReducer(net.trainable_params(), mean=True)((ops.ones((1, 1)), ops.ones(1))))
        [[1.]] [1.]
    """

    def __init__(
        self,
        parameters: Iterable[Parameter],
        mean: bool | None = None,
        degree: int | None = None,
        fusion_type: int = 1,
        group: str = groups.WORLD,
    ) -> None:
        super().__init__(auto_prefix=False)
        weights = [check_type(self.cls_name, "parameters", weight, Parameter) for weight in parameters]
        self.mean = (
            get_auto_parallel_context("gradients_mean") if mean is None else check_bool(self.cls_name, "mean", mean)
        )
        self.degree = groups.get_group_size() if degree is None else check_int(self.cls_name, "degree", degree, 1)
        self.allreduce_filter, self.group = tuple(not weight.layerwise_parallel for weight in weights), group
        if mesh.has_several_devices() and groups.get_group_size() == 1:
            self.degree = 1  # it counts devices, whose mean the loss has already taken
        if get_auto_parallel_context("parameter_broadcast"):
            collectives.broadcast_parameters(weights)

    def construct(self, grads: Sequence[Tensor]) -> tuple[Tensor, ...]:
        if len(check_type(self.cls_name, "grads", grads, tuple, list)) != (count := len(self.allreduce_filter)):
            reject(ValueError, self.cls_name, "grads", f"one for each of {count} Parameters", len(grads))
        divisor = self.degree if self.mean else 1
        if divisor == groups.get_group_size(self.group) == 1 or mesh.spans_ranks():
            return tuple(grads)
        shared = [grad for grad, reduced in zip(grads, self.allreduce_filter, strict=True) if reduced]
        totals = iter(collectives.summed(shared, self.group, divisor))
        return tuple(
            next(totals) if reduced else grad for grad, reduced in zip(grads, self.allreduce_filter, strict=True)
        )
