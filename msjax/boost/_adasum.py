"""Adaptive summation for training steps of one's own."""

from collections.abc import Sequence

from msjax import nn
from msjax._core.arguments import check_int, reject
from msjax._core.parameter import Parameter
from msjax._core.tensor import Tensor
from msjax.nn._adasum import combine_steps, pairs_up, peer_group


class AdaSum(nn.Cell):
    """Combines the steps that `group_number` hosts of `device_number` ranks each took from the same weights.

    Two steps a and b become (1 - a·b / 2|a|²) a + (1 - a·b / 2|b|²) b, and more are combined pair by pair. A call
    takes the steps (old less new), the Parameters and their old values, and sets and returns the Parameters.
    """

    def __init__(self, rank: int, device_number: int, group_number: int, parameter_tuple: Sequence[Parameter]) -> None:
        super().__init__(auto_prefix=False)
        self.rank = check_int(self.cls_name, "rank", rank, 0)
        self.device_number = check_int(self.cls_name, "device_number", device_number, 1)
        self.group_number, self.parameter_tuple = group_number, parameter_tuple
        if check_int(self.cls_name, "group_number", group_number, 1) > 1 and not pairs_up(group_number):
            reject(ValueError, self.cls_name, "group_number", "a power of two", group_number)
        self._peers = peer_group(rank, device_number, group_number)

    def construct(
        self, delta_weights: Sequence[Tensor], parameters: Sequence[Parameter], old_parameters: Sequence[Tensor]
    ) -> tuple[Parameter, ...]:
        combine_steps(parameters, old_parameters, delta_weights, self._peers)
        return tuple(parameters)
