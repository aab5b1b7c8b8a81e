"""Steps that leave the first layers frozen, and so skip their gradients."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from msjax import nn
from msjax._core import dtypes
from msjax._core.arguments import check_choice, check_ints, check_type, reject
from msjax._core.parameter import Parameter
from msjax._core.tensor import Tensor
from msjax.boost._accumulation import accumulate
from msjax.boost._groups import OptimizerProcess, ParameterProcess


class FreezeOpt(nn.Cell):
    """An optimizer like `opt` for each of `train_parameter_groups`. `train_strategy` lists which one each step uses."""

    def __init__(
        self,
        opt: nn.Optimizer,
        train_parameter_groups: Sequence[Sequence[Any]] | None = None,
        train_strategy: Sequence[int] | Tensor | None = None,
    ) -> None:
        super().__init__(auto_prefix=False)
        name, process = self.cls_name, OptimizerProcess(opt)
        if train_parameter_groups is None and train_strategy is not None:
            reject(ValueError, name, "train_parameter_groups", "given with 'train_strategy'", None)
        groups = [opt.parameters] if train_parameter_groups is None else train_parameter_groups
        order = () if train_strategy is None else check_ints(name, "train_strategy", train_strategy, minimum=0)
        if max(order, default=0) >= len(check_type(name, "train_parameter_groups", groups, list, tuple)):
            reject(ValueError, name, "train_strategy", f"numbers below {len(groups)}", max(order))
        self.parameters, self.groups_num = opt.parameters, len(groups)
        self.train_strategy = None if train_strategy is None else Tensor(order, dtypes.int32)
        self.opts = nn.CellList(auto_prefix=False)
        rates = process.learning_rate
        for number, group in enumerate(groups):
            if isinstance(rates, list) and len(rates) <= len(order):  # each counts only its own steps
                process.learning_rate = [r for r, user in zip(rates, order, strict=False) if user == number] or rates
            process.origin_params = check_type(name, "train_parameter_groups", group, list, tuple)
            made = process.generate_new_optimizer()
            _prefix_state(made, number)
            self.opts.append(made)


def _prefix_state(cell: nn.Cell, number: int) -> None:
    weights = set(cell.parameters)
    for parameter in cell.get_parameters():
        if parameter not in weights and not parameter.name.startswith("boost_"):
            parameter.name = f"boost_{number}{parameter.name}"


class GradientFreeze:
    """Plans which layers each step freezes.

    Args:
        param_groups: Into how many ever shorter tails the network is cut.
        freeze_type: 0 for a run of full steps and then each tail in turn; 1 for tails drawn at random in between.
        freeze_p: The share of steps that train everything.
        total_steps: For how many steps to plan, after which the plan repeats.
    """

    def __init__(self, param_groups: int, freeze_type: int, freeze_p: float, total_steps: int) -> None:
        self._count, self._plan = param_groups, (freeze_type, freeze_p, total_steps)

    def split_parameters_groups(self, net: nn.Cell, freeze_para_groups_number: int) -> list[list[Parameter]]:
        """Ever shorter tails of the trainable Parameters, cut so that a weight stays with its bias and BatchNorm."""
        weights, starts = net.trainable_params(), [0]
        for index, weight in enumerate(weights):
            if index - starts[-1] >= 3 and "bn" not in weight.name and "bias" not in weight.name:
                starts.append(index)
        stride = len(starts) // freeze_para_groups_number
        return [weights[starts[number * stride] :] for number in range(freeze_para_groups_number)]

    def generate_freeze_index_sequence(
        self, parameter_groups_number: int, freeze_strategy: int, freeze_p: float, total_steps: int
    ) -> list[int]:
        """The tail for each step, where 0 is the whole network. Random ones come from NumPy's global generator."""
        length, tails = int(total_steps * 1.01), list(range(1, parameter_groups_number))
        if not tails:
            return [0] * length
        if check_choice("GradientFreeze", "freeze_strategy", freeze_strategy, (0, 1)) == 0:
            cycle = [0] * int(freeze_p * len(tails) // (1 - freeze_p) + 0.5) + tails
            return cycle * -(-length // len(cycle))
        draws = iter(np.random.choice(tails[::-1], length, p=np.divide(tails, sum(tails))).tolist())
        plan, frozen = [0], 0
        for step in range(1, length):
            freezes = frozen / step < 1 - freeze_p
            plan.append(next(draws) if freezes else 0)
            frozen += freezes
        return plan

    def freeze_generate(self, network: nn.Cell, optimizer: nn.Optimizer) -> tuple[nn.Cell, FreezeOpt]:
        """`network`, and the optimizers that follow the plan."""
        tails, origin = self.split_parameters_groups(network, self._count), OptimizerProcess(optimizer).origin_params
        groups = [ParameterProcess.generate_group_params(tail, origin) for tail in tails]
        return network, FreezeOpt(optimizer, groups, self.generate_freeze_index_sequence(self._count, *self._plan))


class _AccumulatingStep(nn.TrainOneStepCell):
    def __init__(self, network: nn.Cell, optimizer: nn.Cell, sens: float | None, steps: int, number: int) -> None:
        super().__init__(network, optimizer, sens)
        self.totals = self.weights.clone(f"boost_{number}grad_accumulation", "zeros")
        self.count, self.steps = Parameter(0, f"boost_{number}accumulation_step"), steps

    def _update_(self, loss: Any, gradients: Sequence[Tensor], inputs: tuple[Any, ...]) -> None:
        accumulate(self.totals, self.count, self.steps, gradients, self.optimizer)


def freeze_cell(
    reducer_flag: bool,
    network: nn.Cell,
    optimizer: FreezeOpt,
    sens: float | None,
    grad: Any,
    use_grad_accumulation: bool,
    mean: bool | None = None,
    degree: int | None = None,
    max_accumulation_step: int = 1,
) -> tuple[nn.Cell, ...]:
    """A training step for each optimizer in `optimizer`, which reduces gradients if asked. `grad` is not needed."""
    steps = [
        _AccumulatingStep(network, opt, sens, max_accumulation_step, number)
        if use_grad_accumulation
        else nn.TrainOneStepCell(network, opt, sens)
        for number, opt in enumerate(optimizer.opts)
    ]
    for step in steps:
        step.grad_reducer = nn.DistributedGradReducer(step.weights, mean, degree) if reducer_flag else nn.Identity()
    return tuple(steps)
