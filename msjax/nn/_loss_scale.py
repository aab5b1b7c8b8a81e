"""A training step with a scaled loss, which keeps small gradients from vanishing in half precision."""

from collections.abc import Callable
from typing import Any

from msjax._core import dtypes
from msjax._core.arguments import check_float, check_int, check_type, reject
from msjax._core.dispatch import call
from msjax._core.parameter import Parameter
from msjax._core.tensor import Tensor, as_tensor
from msjax._kernels import gradients as kernels
from msjax._transforms.compile.jit import jit
from msjax._transforms.paths import joining_branches
from msjax._transforms.tree import join, split
from msjax.nn._cell import Cell
from msjax.nn._training import TrainOneStepCell
from msjax.ops import _api as ops
from msjax.ops._functions.state import advance


def scaled(inputs: Any, factor: Tensor) -> Any:
    """Each Tensor in `inputs` times `factor`, in its own dtype."""
    leaves, skeleton = split(inputs)
    return join(skeleton, call(kernels.scaled, leaves, factor))


def all_finite(inputs: Any) -> Tensor:
    """Whether the Tensors in `inputs` are free of NaN and infinity, as a 0-d Tensor.

    Examples:
        >>> print(ms.amp.all_finite((ops.ones(2), Tensor([float("inf")]))))
        False
    """
    return call(kernels.all_finite, split(inputs)[0])


def run_if(condition: Tensor, action: Callable[..., Any], *args: Any) -> None:
    """`if condition: action(*args)`. When compiled, only this is traced for each branch, not the step before it."""

    def branch() -> None:
        if condition:
            action(*args)

    joining_branches(branch)


class FixedLossScaleUpdateCell(Cell):
    """Keeps the loss scale at `loss_scale_value`. Called with the scale and the overflow flag, it returns the flag.

    Examples:
        >>> nn.FixedLossScaleUpdateCell(128).get_loss_scale()
        128
    """

    def __init__(self, loss_scale_value: float) -> None:
        super().__init__()
        self.loss_scale_value = loss_scale_value

    def get_loss_scale(self) -> float:
        """The scale."""
        return self.loss_scale_value

    def construct(self, _: Tensor, overflow: Tensor) -> Tensor:
        return overflow


class DynamicLossScaleUpdateCell(Cell):
    """Adapts the scale that it is called with, and returns the overflow flag.

    An overflow divides the scale by `scale_factor`, down to 1, and `scale_window` steps without one multiply it.

    Args:
        loss_scale_value: The first scale.

    Examples:
        >>> update, scale = nn.DynamicLossScaleUpdateCell(1024, 2, 100), ms.Parameter(Tensor(1024.0))
        >>> _ = update(scale, Tensor(True))  # after an overflow
        >>> scale.item()
        512.0
    """

    def __init__(self, loss_scale_value: float, scale_factor: float, scale_window: int) -> None:
        super().__init__()
        self.loss_scale_value = loss_scale_value
        self.scale_factor = check_float(self.cls_name, "scale_factor", scale_factor, "(0, inf)")
        self.scale_window = check_int(self.cls_name, "scale_window", scale_window, 1)
        self.cur_iter = Parameter(1, "current_iterator_step")
        self.last_overflow_iter = Parameter(0, "last_overflow_iterator_step")

    def get_loss_scale(self) -> float:
        """The first scale."""
        return self.loss_scale_value

    @jit
    def construct(self, loss_scale: Parameter, overflow: Tensor) -> Tensor:
        flag, due = as_tensor(overflow), self.cur_iter - self.last_overflow_iter >= self.scale_window
        grown = loss_scale * self.scale_factor
        kept = ops.where(due & ops.isfinite(grown), grown, loss_scale)
        advance(loss_scale, ops.where(flag, ops.maximum(loss_scale / self.scale_factor, 1), kept))
        advance(self.last_overflow_iter, ops.where(flag | due, self.cur_iter, self.last_overflow_iter))
        advance(self.cur_iter, self.cur_iter + 1)
        return overflow


class TrainOneStepWithLossScaleCell(TrainOneStepCell):
    """A step whose gradients are computed scaled. If one overflows, the optimizer is skipped.

    It returns the loss, whether there was an overflow, and the scale for the next step.

    Args:
        network: A Cell from a batch to a loss.
        optimizer: What updates the weights.
        scale_sense: The scale as a Tensor with one element, or a Cell such as `DynamicLossScaleUpdateCell`.

    Examples:
        >>> net = nn.Dense(1, 1, "zeros", "zeros")
        >>> with_loss, optimizer = nn.WithLossCell(net, nn.MSELoss()), nn.SGD(net.trainable_params())
        >>> step = nn.TrainOneStepWithLossScaleCell(with_loss, optimizer, nn.FixedLossScaleUpdateCell(128))
        >>> print(*step(ops.ones((4, 1)), ops.ones((4, 1))))  # the loss, whether it overflowed, and the scale
        1.0 False 128.0
    """

    def __init__(self, network: Cell, optimizer: Cell, scale_sense: Tensor | Cell) -> None:
        super().__init__(network, optimizer)
        self.loss_scaling_manager: Cell | None = None
        if isinstance(check_type(self.cls_name, "scale_sense", scale_sense, Cell, Tensor), Cell):
            self.loss_scaling_manager = scale_sense  # type: ignore[assignment]
            scale_sense = Tensor(scale_sense.get_loss_scale(), dtypes.float32)  # type: ignore[union-attr]
        elif scale_sense.shape not in ((), (1,)):
            reject(ValueError, self.cls_name, "scale_sense", "of shape () or (1,)", scale_sense)
        self.scale_sense = Parameter(scale_sense, "scale_sense")
        # What subclasses with their own `construct` use.
        self.hyper_map, self.base, self.is_distributed = ops.HyperMap(), Tensor(1.0), self.reducer_flag
        self.reduce_sum, self.less_equal = ops.ReduceSum(), ops.LessEqual()

    def set_sense_scale(self, sens: Tensor) -> None:
        """Replace the scale."""
        self.scale_sense.set_data(check_type(self.cls_name, "sens", sens, Tensor))

    def start_overflow_check(self, pre_cond: Any, compute_input: Any) -> tuple[Tensor, Any]:
        """A status for `get_overflow_status`, and `compute_input`. There are no hardware flags to clear."""
        return Tensor([0] * 8, dtypes.int32), compute_input

    def get_overflow_status(self, status: Any, compute_output: Any) -> Tensor:
        """Whether a Tensor in `compute_output` holds NaN or infinity, on this rank or another."""
        overflow = ~all_finite(compute_output)
        return ops.AllReduce()(overflow) if self.is_distributed else overflow

    def process_loss_scale(self, overflow: Tensor) -> Tensor:
        """Let the scale adapt, and return whether to skip the update."""
        return overflow if self.loss_scaling_manager is None else self.loss_scaling_manager(self.scale_sense, overflow)

    def construct(self, *inputs: Any) -> tuple[Any, Tensor, Tensor]:
        loss, gradients = self._differentiate_(inputs, self.scale_sense)
        gradients = self.grad_reducer(scaled(gradients, 1 / self.scale_sense))
        overflow = self.get_overflow_status(None, gradients)
        run_if(~as_tensor(self.process_loss_scale(overflow)), self._update_, loss, gradients, inputs)
        return loss, overflow, self.scale_sense * 1


# Users' own steps import these to map over their gradients.
_grad_scale = ops.MultitypeFuncGraph("grad_scale")
_grad_scale.register("Tensor", "Tensor")(lambda scale, grad: scaled(grad, 1 / scale))
_grad_overflow = ops.MultitypeFuncGraph("_grad_overflow")
_grad_overflow.register("Tensor")(ops.FloatStatus())
grad_scale, shard_grad_scale = ops.MultitypeFuncGraph("grad_scale"), ops.MultitypeFuncGraph("shard_grad_scale")


@shard_grad_scale.register("Tensor", "Tensor", "Tensor")
def _unscale_and_clear(scale: Tensor, grad: Tensor, accu_grad: Tensor) -> Tensor:
    unscaled = _grad_scale(scale, grad)
    advance(accu_grad, 0)
    return unscaled


@grad_scale.register("Tensor", "Tensor", "Tensor")
def _take_accumulated(scale: Tensor, grad: Tensor, accu_grad: Tensor) -> Tensor:
    return _unscale_and_clear(scale, accu_grad, accu_grad)
