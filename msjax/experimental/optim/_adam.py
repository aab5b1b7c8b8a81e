"""Adam's family."""

import functools
from collections.abc import Mapping, Sequence
from typing import Any

from jax import Array

from msjax._kernels import adam as rules
from msjax._kernels.rules import Rule
from msjax.experimental.optim._optimizer import Group, Optimizer, Params, Rate, step_counter
from msjax.nn._optim.state import Slot, check_pair, scalars


class Moments(Optimizer):
    """What the family shares: averages of g and of g², and their settings."""

    def _check(self, group: Mapping[str, Any]) -> None:
        check_pair(self.cls_name, "betas", group["betas"], "[0, 1)")
        self._check_floats(group, eps="[0, inf)")


class AdamBase(Moments):
    """The arguments and state that `Adam` shares with its namesake in `mint`."""

    def __init__(
        self,
        params: Params,
        lr: Rate = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0.0,
        amsgrad: bool = False,
        *,
        maximize: bool = False,
    ) -> None:
        settings = {"lr": lr, "betas": betas, "eps": eps, "weight_decay": weight_decay}
        super().__init__(params, settings | {"amsgrad": amsgrad, "maximize": maximize})

    def _make_state(self) -> None:
        self.exp_avg = self._slot("exp_avg")
        self.exp_avg_sq = self._slot("exp_avg_sq")
        self.max_exp_avg_sq = self._slot("max_exp_avg_sq")
        self.state_step = step_counter("state_step")

    def _adam_slots(self, group: Group) -> list[Slot]:
        return [self.state_step, self.exp_avg, self.exp_avg_sq, *([self.max_exp_avg_sq] if group["amsgrad"] else [])]


class AdamWBase(AdamBase):
    """The same for `AdamW`, whose weight decay is on by default."""

    _decoupled = True

    def __init__(
        self,
        params: Params,
        lr: Rate = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 1e-2,
        amsgrad: bool = False,
        *,
        maximize: bool = False,
    ) -> None:
        super().__init__(params, lr, betas, eps, weight_decay, amsgrad, maximize=maximize)


class Adam(AdamBase):
    """The rule of `nn.Adam`: unlike in PyTorch and `mint.optim.Adam`, eps is added before the bias correction."""

    def _rule(self, lr: Array, group: Group) -> tuple[Rule, Sequence[Slot]]:
        rule = rules.counted_adam(lr, group["betas"], group["eps"], bool(group["amsgrad"]))
        return rule, self._adam_slots(group)


class AdamW(AdamWBase):
    """w -= lr · (m̂ / (√v̂ + eps) + weight_decay · w), for the bias-corrected averages of g and g²."""

    def _rule(self, lr: Array, group: Group) -> tuple[Rule, Sequence[Slot]]:
        rule = rules.adamw(lr, group["betas"], group["eps"], group["weight_decay"], bool(group["amsgrad"]))
        return rule, self._adam_slots(group)


class Adamax(Moments):
    """w -= lr · m̂ / u, where u = max(betas[1] · u, |g| + eps)."""

    def __init__(
        self,
        params: Params,
        lr: Rate = 2e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0.0,
        *,
        maximize: bool = False,
    ) -> None:
        super().__init__(
            params, {"lr": lr, "betas": betas, "eps": eps, "weight_decay": weight_decay, "maximize": maximize}
        )
        self.step_t = step_counter("step_t")
        self.exp_avg = self._slot("exp_avg")
        self.exp_inf = self._slot("exp_inf")

    def _rule(self, lr: Array, group: Group) -> tuple[Rule, Sequence[Slot]]:
        rule = rules.torch_adamax(lr, group["betas"], group["eps"])
        return rule, (self.step_t, self.exp_avg, self.exp_inf)


class NAdam(Moments):
    """Adam with Nesterov momentum, which rises toward betas[0] at the pace `momentum_decay`."""

    def __init__(
        self,
        params: Params,
        lr: Rate = 2e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0.0,
        momentum_decay: float = 4e-3,
    ) -> None:
        super().__init__(
            params,
            {"lr": lr, "betas": betas, "eps": eps, "weight_decay": weight_decay, "momentum_decay": momentum_decay},
        )
        self.step_t = step_counter("step_t")
        self.exp_avg = self._slot("exp_avg")
        self.exp_avg_sq = self._slot("exp_avg_sq")
        self.mu_product = self._slot("mu_product", functools.partial(scalars, "mu_product_", 1))

    def _check(self, group: Mapping[str, Any]) -> None:
        super()._check(group)
        self._check_floats(group, momentum_decay="[0, inf)")

    def _rule(self, lr: Array, group: Group) -> tuple[Rule, Sequence[Slot]]:
        rule = rules.nadam(lr, group["betas"], group["eps"], group["momentum_decay"])
        return rule, (self.step_t, self.exp_avg, self.exp_avg_sq, self.mu_product)


class RAdam(Moments):
    """Adam with a rectified rate, which takes plain momentum steps until v has averaged enough gradients."""

    def __init__(
        self,
        params: Params,
        lr: Rate = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0.0,
    ) -> None:
        super().__init__(params, {"lr": lr, "betas": betas, "eps": eps, "weight_decay": weight_decay})
        self.step_t = step_counter("step_t")
        self.exp_avg = self._slot("exp_avg")
        self.exp_avg_sq = self._slot("exp_avg_sq")

    def _rule(self, lr: Array, group: Group) -> tuple[Rule, Sequence[Slot]]:
        rule = rules.radam(lr, group["betas"], group["eps"])
        return rule, (self.step_t, self.exp_avg, self.exp_avg_sq)
