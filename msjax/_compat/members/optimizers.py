"""`nn.Optimizer` and its subclasses."""

from collections.abc import Iterable
from typing import Any

from msjax import nn, ops
from msjax._compat.members import fixed, fresh, give_attributes, lent_to, second_name
from msjax._core.arguments import check_type, reject


@lent_to(nn.Optimizer)
class _Optimizer:
    _unique = second_name("unique")

    @staticmethod
    def _parameters_base_check(parameters: Iterable[Any], param_info: str) -> list[Any]:
        if parameters is None or not (listed := list(check_type("Optimizer", param_info, parameters, Iterable))):
            reject(ValueError, "Optimizer", param_info, "a list that is not empty", parameters)
        return listed

    def _set_base_target(self: nn.Optimizer, value: str) -> None:
        vars(nn.Optimizer)["target"].fset(self, value)

    def _preprocess_weight_decay(self: nn.Optimizer, weight_decay: Any) -> Any:
        return self._as_decay_(weight_decay)

    def _preprocess_single_lr(self: nn.Optimizer, learning_rate: Any) -> Any:
        return learning_rate  # the next step checks it

    def _build_single_lr(self: nn.Optimizer, learning_rate: Any, name: str) -> Any:
        return self._as_rate_(learning_rate, name)

    def broadcast_params(self: nn.Optimizer, optim_result: Any) -> list[Any]:
        """Nothing: with `use_parallel` false, every rank has updated all weights."""
        return []


def _rates(optimizer: nn.Optimizer) -> list[Any]:
    return list(optimizer.learning_rate if optimizer.is_group_lr else optimizer._each_(optimizer.learning_rate))


def _decays(optimizer: nn.Optimizer) -> list[Any]:
    return [each if isinstance(each, nn.Cell) else float(each) for each in optimizer._each_(optimizer.weight_decay)]


def _are_schedules(optimizer: nn.Optimizer) -> bool | tuple[bool, ...]:
    flags = tuple(isinstance(each, nn.Cell) for each in optimizer._each_(optimizer.weight_decay))
    return flags if optimizer.is_group else flags[0]


give_attributes(
    nn.Optimizer,
    _is_device=fixed(True),
    _support_parallel_optimizer=fixed(False),
    dynamic_decay_flags=_are_schedules,
    enable_tuple_broaden=fixed(True),
    grad_centralization=lambda optimizer: any(optimizer.grad_centralization_flags),
    group_grad_centralization=lambda optimizer: list(optimizer.grad_centralization_flags),
    group_lr=_rates,
    group_params=lambda optimizer: list(optimizer.parameters),
    group_weight_decay=_decays,
    param_rank=fixed(None),
)
give_attributes(nn.Adam, opt=lambda adam: ops.Adam(False, adam.use_nesterov), use_offload=fixed(False))
give_attributes(nn.AdamWeightDecay, fused_opt=fresh(ops.AdamWeightDecay), use_fused_opt=fixed(True))
give_attributes(nn.Adagrad, opt=lambda adagrad: ops.ApplyAdagrad(adagrad.update_slots))
give_attributes(nn.Momentum, opt=lambda momentum: ops.ApplyMomentum(momentum.use_nesterov))
give_attributes(nn.RMSProp, opt=lambda prop: ops.ApplyCenteredRMSProp() if prop.centered else ops.ApplyRMSProp())
