"""Cells that wrap a network into a training or evaluation step. They leave its Parameters' names alone."""

from collections.abc import Callable
from typing import Any

from msjax._core import dtypes
from msjax._core.arguments import check_bool, check_float
from msjax._core.tensor import Tensor
from msjax._transforms.grad import Pullback
from msjax._transforms.tree import map_tensors, split
from msjax.nn._cell import Cell


class WithLossCell(Cell):
    """loss_fn(backbone(data), label)."""

    def __init__(self, backbone: Cell, loss_fn: Callable[..., Any]) -> None:
        super().__init__(auto_prefix=False)
        self._backbone, self._loss_fn = backbone, loss_fn

    @property
    def backbone_network(self) -> Cell:
        """The network without the loss."""
        return self._backbone

    def construct(self, data: Any, label: Any) -> Any:
        return self._loss_fn(self._backbone(data), label)


class WithEvalCell(Cell):
    """Gives (loss, network(data), label). `add_cast_fp32` first converts the floats of both to Float32."""

    def __init__(self, network: Cell, loss_fn: Callable[..., Any], add_cast_fp32: bool = False) -> None:
        super().__init__(auto_prefix=False)
        self._network, self._loss_fn = network, loss_fn
        self.add_cast_fp32 = check_bool(self.cls_name, "add_cast_fp32", add_cast_fp32)

    def construct(self, data: Any, label: Any) -> tuple[Any, Any, Any]:
        outputs = self._network(data)
        if self.add_cast_fp32:
            outputs, label = map_tensors(_to_float32, (outputs, label))
        return self._loss_fn(outputs, label), outputs, label


def _to_float32(tensor: Tensor) -> Tensor:
    return tensor.astype(dtypes.float32) if tensor.dtype.is_floating_point else tensor


def _unchanged(gradients: Any) -> Any:
    return gradients


class TrainOneStepCell(Cell):
    """One step of `optimizer` on the loss that `network` gives. It returns that loss.

    Args:
        network: A Cell from a batch to a loss, such as a `WithLossCell`.
        optimizer: What updates the weights.
        sens: What to multiply the gradients by.
        return_grad: Also return the gradients, by the names of their Parameters.
    """

    def __init__(self, network: Cell, optimizer: Cell, sens: float | None = None, return_grad: bool = False) -> None:
        super().__init__(auto_prefix=False)
        self.network, self.optimizer = network, optimizer
        self.weights = optimizer.parameters
        self.sens = 1.0 if sens is None else check_float(self.cls_name, "sens", sens)
        self.return_grad = check_bool(self.cls_name, "return_grad", return_grad)
        self.grad_reducer: Callable[[Any], Any] = _unchanged

    def construct(self, *inputs: Any) -> Any:
        pullback = Pullback(lambda _: self.network(*inputs), (), self.weights, False, self.network)
        loss = pullback.result
        _, gradients = pullback(None if self.sens == 1 else (self.sens,) * len(split(loss)[0]))
        gradients = self.grad_reducer(tuple(gradients))
        self.optimizer(gradients)
        if self.return_grad:
            return loss, {weight.name: gradient for weight, gradient in zip(self.weights, gradients, strict=True)}
        return loss
