"""The training steps that apply `boost`'s methods."""

from collections.abc import Sequence
from typing import Any

from msjax import nn
from msjax._core.arguments import reject
from msjax._core.parameter import Parameter
from msjax._core.tensor import Tensor
from msjax._distributed.groups import get_group_size, get_rank
from msjax.boost._accumulation import accumulate
from msjax.boost._auto import AutoBoost
from msjax.boost._dim_reduce import DimReduce
from msjax.boost._freeze import FreezeOpt, freeze_cell
from msjax.boost._group_scales import GroupLossScaleManager
from msjax.nn._adasum import host_and_peers, pairs_up, step_together
from msjax.nn._loss_scale import run_if
from msjax.ops._functions.state import advance


class BoostTrainOneStepCell(nn.TrainOneStepCell):
    """`nn.TrainOneStepCell` that accumulates gradients as `AutoBoost` says, and takes the optimizers that it makes."""

    def __init__(self, network: nn.Cell, optimizer: nn.Cell, sens: float | None = None) -> None:
        nn.TrainOneStepCell.__init__(self, network, optimizer, sens)
        self._set_up_boost()

    def _set_up_boost(self) -> None:
        self.auto_boost = AutoBoost.latest or AutoBoost()
        settings, optimizer = self.auto_boost.settings, self.optimizer
        self.max_accumulation_step = steps = max(settings["grad_accumulation_step"], 1)
        self.use_grad_accumulation, self.freeze = steps > 1, isinstance(optimizer, FreezeOpt)
        self.accumulation_step, self.step = Parameter(0, "accumulation_step"), Parameter(0, "step")
        if isinstance(optimizer, FreezeOpt):
            nets = freeze_cell(
                self.reducer_flag, self.network, optimizer, self.sens, None, steps > 1, None, None, steps
            )
            self.freeze_nets = nn.CellList(nets, auto_prefix=False)
        elif steps > 1:
            self.grad_accumulation = self.weights.clone("grad_accumulation", "zeros")
        self.enable_adasum = self.check_adasum_enable()
        if self.enable_adasum:
            host, self._peers = host_and_peers(settings["device_number"])
            self._reduce_over_(host)
        if self.check_dim_reduce_enable():
            search = [settings[name] for name in ("n_components", "rho", "gamma", "alpha", "sigma")]
            search += [get_rank(), get_group_size()] if self.reducer_flag else [0, 1]
            self.dim_reduce = DimReduce(self.network, optimizer, self.weights, optimizer.dim_reduce, *search)

    def check_dim_reduce_enable(self) -> bool:
        """Whether steps are taken by `DimReduce`."""
        return getattr(self.optimizer, "dim_reduce", None) is not None

    def check_adasum_enable(self) -> bool:
        """Whether `AdaSum` combines the steps, which needs a power of two of hosts in data-parallel mode."""
        is_asked = self.auto_boost.boost_config["adasum"] and self.reducer_flag and not self.freeze
        return is_asked and pairs_up(get_group_size() / self.auto_boost.settings["device_number"])

    def gradient_freeze_process(self, *inputs: Any) -> Any:
        """Take the step that the plan of the `FreezeOpt` has next, and return its loss."""
        plan, nets = self.optimizer.train_strategy, self.freeze_nets
        chosen = self.step * 1 if plan is None else plan[self.step]
        advance(self.step, (self.step + 1) % len(nets if plan is None else plan))
        return next((net for number, net in enumerate(nets[:-1]) if chosen == number), nets[-1])(*inputs)

    def _update_(self, loss: Any, gradients: Sequence[Tensor], inputs: tuple[Any, ...]) -> None:
        def update(gradients: Sequence[Tensor]) -> None:
            if self.check_dim_reduce_enable():
                self.dim_reduce(loss, gradients, self.sens, self.weights, (), *inputs)
            elif self.enable_adasum:
                step_together(self.optimizer, gradients, self._peers)
            else:
                self.optimizer(gradients)

        if self.use_grad_accumulation:
            accumulate(self.grad_accumulation, self.accumulation_step, self.max_accumulation_step, gradients, update)
        else:
            update(gradients)

    def construct(self, *inputs: Any) -> Any:
        return self.gradient_freeze_process(*inputs) if self.freeze else super().construct(*inputs)


class BoostTrainOneStepWithLossScaleCell(BoostTrainOneStepCell, nn.TrainOneStepWithLossScaleCell):
    """`nn.TrainOneStepWithLossScaleCell` that accumulates gradients as `AutoBoost` says. Overflows are not counted.

    With "loss_scale_group", `scale_sense` is a `GroupLossScaleManager`. A step then returns the loss, the number of
    groups that overflowed, and the first group's next scale.
    """

    def __init__(self, network: nn.Cell, optimizer: nn.Cell, scale_sense: Tensor | nn.Cell) -> None:
        if isinstance(optimizer, FreezeOpt):
            reject(NotImplementedError, type(self).__name__, "optimizer", "one without gradient freezing", "FreezeOpt")
        self_scaling = isinstance(scale_sense, GroupLossScaleManager)
        nn.TrainOneStepWithLossScaleCell.__init__(
            self, network, optimizer, Tensor(1.0) if self_scaling else scale_sense
        )
        self._set_up_boost()
        self.enable_enhanced_amp = self.auto_boost.boost_config["loss_scale_group"]
        if self.enable_enhanced_amp != self_scaling:
            expected = "a GroupLossScaleManager if, and only if, 'loss_scale_group' is on"
            reject(TypeError, self.cls_name, "scale_sense", expected, type(scale_sense).__name__)
        if isinstance(scale_sense, GroupLossScaleManager):
            self.loss_scaling_manager, self._members = scale_sense, scale_sense._set_up(self.weights)

    def construct(self, *inputs: Any) -> Any:
        manager = self.loss_scaling_manager
        if not isinstance(manager, GroupLossScaleManager):
            return super().construct(*inputs)
        loss, gradients = self._differentiate_(inputs, 1.0)
        gradients, overflows = manager._unscale_and_adapt(self.grad_reducer(gradients), self._members)
        run_if(overflows == 0, self._update_, loss, gradients, inputs)
        return loss, overflows, manager.dynamic_loss_scale[1] * 1
