"""Updating once for several batches."""

from collections.abc import Callable, Sequence
from typing import Any

from msjax import nn
from msjax._core.arguments import check_int
from msjax._core.parameter import Parameter
from msjax._core.tensor import Tensor
from msjax.nn._loss_scale import run_if
from msjax.ops import _api as ops
from msjax.ops._functions.state import advance

gradient_accumulation_op = ops.MultitypeFuncGraph("gradient_accumulation_op")
gradient_clear_op = ops.MultitypeFuncGraph("gradient_clear_op")


@gradient_accumulation_op.register("Number", "Tensor", "Tensor")
def _add_share(steps: int, total: Tensor, gradient: Tensor) -> Tensor:
    return advance(total, total + gradient / steps)


@gradient_clear_op.register("Tensor")
def _clear(total: Tensor) -> Tensor:
    return advance(total, 0)


def accumulate(
    totals: Sequence[Parameter], count: Parameter, steps: int, gradients: Sequence[Tensor], update: Callable[..., Any]
) -> None:
    """Add a share of `gradients` to `totals`, and every `steps` calls give those to `update` and clear them."""
    for total, gradient in zip(totals, gradients, strict=True):
        _add_share(steps, total, gradient)

    def flush() -> None:
        update(tuple(total * 1 for total in totals))
        for tensor in (*totals, count):
            _clear(tensor)

    run_if(advance(count, count + 1) >= steps, flush)


class GradientAccumulation(nn.Cell):
    """Takes a loss, which it returns, and gradients. `optimizer` gets the mean of each `max_accumulation_step`."""

    def __init__(self, max_accumulation_step: int, optimizer: nn.Cell) -> None:
        super().__init__()
        self._max_accumulation_step = check_int(self.cls_name, "max_accumulation_step", max_accumulation_step, 1)
        self.optimizer, self.weights = optimizer, optimizer.parameters
        self._grad_accumulation = self.weights.clone("grad_accumulation", "zeros")
        self._accumulation_step = Parameter(0, "accumulation_step")
        self.hyper_map = ops.HyperMap()  # for subclasses with their own `construct`

    def construct(self, loss: Any, grads: Sequence[Tensor]) -> Any:
        accumulate(self._grad_accumulation, self._accumulation_step, self._max_accumulation_step, grads, self.optimizer)
        return loss
