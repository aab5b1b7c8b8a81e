"""The optimizers of `mint`."""

from collections.abc import Mapping, Sequence
from typing import Any

from jax import Array

from msjax._core.parameter import Parameter
from msjax._kernels import adam, optimizers
from msjax._kernels.rules import Rule
from msjax.experimental.optim._adam import AdamBase, AdamWBase
from msjax.experimental.optim._descent import DampedDescent
from msjax.experimental.optim._optimizer import Group, step_counter
from msjax.nn._optim.state import Slot


class _Corrected(AdamBase):
    """Adam with eps added after the bias correction. The peaks for AMSGrad exist only once a group asks for them."""

    _first_count = 0

    def _make_state(self) -> None:
        self.exp_avg = self._slot("exp_avg")
        self.exp_avg_sq = self._slot("exp_avg_sq")
        self.state_step = Parameter([float(self._first_count)], "state_step")

    def add_param_group(self, param_group: Mapping[str, Any]) -> None:
        super().add_param_group(param_group)
        if self.param_groups[-1]["amsgrad"] and "max_exp_avg_sq" not in self._slot_makers:
            self.max_exp_avg_sq = self._slot("max_exp_avg_sq")

    def _rule(self, lr: Array, group: Group) -> tuple[Rule, Sequence[Slot]]:
        decay = group["weight_decay"] if self._decoupled else 0.0
        rule = adam.adamw(lr, group["betas"], group["eps"], decay, bool(group["amsgrad"]), self._first_count)
        return rule, self._adam_slots(group)


class Adam(_Corrected):
    """w -= lr · m̂ / (√v̂ + eps), for the bias-corrected averages of g and g². The weight decay joins g."""


class AdamW(_Corrected, AdamWBase):
    """w -= lr · (m̂ / (√v̂ + eps) + weight_decay · w), for the bias-corrected averages of g and g²."""

    _first_count = -1


class FusedAdamW(AdamW):
    """`AdamW`, whose step XLA fuses in any case."""


class SGD(DampedDescent):
    """a = momentum · a + (1 - dampening) · g, from a = g, then w -= lr · a."""

    def _make_state(self) -> None:
        self.momentum_buf = self._slot("momentum_buf")
        self.step_t = step_counter("step_t")

    def _rule(self, lr: Array, group: Group) -> tuple[Rule, Sequence[Slot]]:
        rule = optimizers.counted_sgd(lr, group["momentum"], group["dampening"], group["nesterov"])
        return rule, (self.step_t, self.momentum_buf)
