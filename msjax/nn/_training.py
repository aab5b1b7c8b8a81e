"""Cells that wrap a network into a training or evaluation step. They leave its Parameters' names alone."""

from collections.abc import Callable, Sequence
from typing import Any

from msjax._core import dtypes
from msjax._core.arguments import check_bool, check_float, reject
from msjax._core.tensor import Tensor
from msjax._distributed.groups import WORLD, get_group_size
from msjax._distributed.settings import get_auto_parallel_context, reduces_gradients
from msjax._transforms.autodiff.grad import Pullback
from msjax._transforms.tree import split
from msjax.nn._cell import Cell
from msjax.nn._reducers import DistributedGradReducer
from msjax.ops import _api as ops


class WithLossCell(Cell):
    """loss_fn(backbone(data), label).

    Examples:
        >>> print(nn.WithLossCell(nn.Identity(), nn.MSELoss())(ops.ones(2), ops.zeros(2)))
        1.0
    """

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
    """Gives (loss, network(data), label). `add_cast_fp32` first converts the floats of both to Float32.

    Examples:
        >>> loss, output, label = nn.WithEvalCell(nn.Identity(), nn.MSELoss())(ops.ones(2), ops.zeros(2))
        >>> print(loss, output)
        1.0 [1. 1.]
    """

    def __init__(self, network: Cell, loss_fn: Callable[..., Any], add_cast_fp32: bool = False) -> None:
        super().__init__(auto_prefix=False)
        self._network, self._loss_fn = network, loss_fn
        self.add_cast_fp32 = check_bool(self.cls_name, "add_cast_fp32", add_cast_fp32)

    def construct(self, data: Any, label: Any) -> tuple[Any, Any, Any]:
        outputs = self._network(data)
        if self.add_cast_fp32:
            outputs, label = ops.mixed_precision_cast(dtypes.float32, (outputs, label))
        return self._loss_fn(outputs, label), outputs, label


def _unchanged(gradients: Any) -> Any:
    return gradients


class TrainOneStepCell(Cell):
    """One step of `optimizer` on the loss that `network` gives. It returns that loss.

    In data-parallel mode, the gradients are first reduced over all ranks.

    Args:
        network: A Cell from a batch to a loss, such as a `WithLossCell`.
        optimizer: What updates the weights.
        sens: What to multiply the gradients by.
        return_grad: Also return the gradients, by the names of their Parameters.

    Examples:
        >>> net = nn.Dense(1, 1, "zeros", "zeros")
        >>> step = nn.TrainOneStepCell(nn.WithLossCell(net, nn.MSELoss()), nn.SGD(net.trainable_params(), 0.125))
        >>> [step(ops.ones((4, 1)), ops.ones((4, 1))).item() for _ in range(3)]
        [1.0, 0.25, 0.0625]
    """

    def __init__(self, network: Cell, optimizer: Cell, sens: float | None = None, return_grad: bool = False) -> None:
        super().__init__(auto_prefix=False)
        self.network, self.optimizer = network.set_grad(), optimizer
        self.weights = optimizer.parameters
        self.sense_flag = sens is not None
        self.sens = (
            sens if isinstance(sens, Tensor) else check_float(self.cls_name, "sens", 1 if sens is None else sens)
        )
        if not isinstance(sens, Tensor) and sens == 0:
            reject(ValueError, self.cls_name, "sens", "other than 0", sens)
        self.return_grad = check_bool(self.cls_name, "return_grad", return_grad)
        self.parallel_mode = get_auto_parallel_context("parallel_mode")
        self.reducer_flag = reduces_gradients()
        self.grad_reducer: Callable[[Any], Any] = _unchanged
        if self.reducer_flag:
            self._reduce_over_(getattr(optimizer, "_reducer_group", WORLD))
        # What subclasses with their own `construct` use.
        self.grad = ops.GradOperation(get_by_list=True, sens_param=True)
        self.grad_no_sens = ops.GradOperation(get_by_list=True)

    def _reduce_over_(self, group: str) -> None:
        self.grad_reducer = reducer = DistributedGradReducer(self.weights, degree=get_group_size(group), group=group)
        self.mean, self.degree = reducer.mean, reducer.degree

    def _differentiate_(self, inputs: tuple[Any, ...], sens: Tensor | float) -> tuple[Any, tuple[Tensor, ...]]:
        """The loss, and the gradients times `sens`, from one pass."""
        pullback = Pullback(lambda _: self.network(*inputs), (), self.weights, False)
        plain = not isinstance(sens, Tensor) and sens == 1
        _, gradients = pullback(None if plain else (sens,) * len(split(pullback.result)[0]))
        return pullback.result, tuple(gradients)

    def _update_(self, loss: Any, gradients: Sequence[Tensor], inputs: tuple[Any, ...]) -> None:
        self.optimizer(gradients)

    def construct(self, *inputs: Any) -> Any:
        loss, gradients = self._differentiate_(inputs, self.sens)
        gradients = self.grad_reducer(gradients)
        self._update_(loss, gradients, inputs)
        if self.return_grad:
            return loss, {weight.name: gradient for weight, gradient in zip(self.weights, gradients, strict=True)}
        return loss
