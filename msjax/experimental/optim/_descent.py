"""Optimizers outside Adam's family."""

import functools
from collections.abc import Mapping, Sequence
from typing import Any

from jax import Array

from msjax._core.arguments import check_bool, reject
from msjax._kernels import optimizers as rules
from msjax._kernels.rules import Rule
from msjax.experimental.optim._optimizer import Group, Optimizer, Params, Rate, step_counter
from msjax.nn._optim.state import Slot, check_pair, scalars


class DampedDescent(Optimizer):
    """The arguments that `SGD` shares with its namesake in `mint`."""

    def __init__(
        self,
        params: Params,
        lr: Rate,
        momentum: float = 0,
        dampening: float = 0,
        weight_decay: float = 0.0,
        nesterov: bool = False,
        *,
        maximize: bool = False,
    ) -> None:
        settings = {"lr": lr, "momentum": momentum, "dampening": dampening, "weight_decay": weight_decay}
        super().__init__(params, settings | {"nesterov": nesterov, "maximize": maximize})

    def _check(self, group: Mapping[str, Any]) -> None:
        self._check_floats(group, momentum="[0, inf)", dampening="(-inf, inf)")
        if check_bool(self.cls_name, "nesterov", group["nesterov"]) and (group["dampening"] or not group["momentum"]):
            reject(ValueError, self.cls_name, "nesterov", "False with dampening or without momentum", True)


class SGD(DampedDescent):
    """a = momentum · a + (1 - dampening) · g, from a = g, then w -= lr · a."""

    def _make_state(self) -> None:
        self.accum = self._slot("accum")
        self.stat = self._slot("stat", 1.0)

    def _rule(self, lr: Array, group: Group) -> tuple[Rule, Sequence[Slot]]:
        rule = rules.sgd(lr, group["momentum"], group["dampening"], None, group["nesterov"])
        return rule, (self.accum, self.stat)


class ASGD(Optimizer):
    """Descent at the rate lr / (1 + lambd · lr · t)^alpha. `ax` averages the weights from step `t0` on."""

    def __init__(
        self,
        params: Params,
        lr: Rate = 1e-2,
        lambd: float = 1e-4,
        alpha: float = 0.75,
        t0: float = 1e6,
        weight_decay: float = 0.0,
        maximize: bool = False,
    ) -> None:
        super().__init__(
            params,
            {"lr": lr, "lambd": lambd, "alpha": alpha, "t0": t0, "weight_decay": weight_decay, "maximize": maximize},
        )
        self.mu = self._slot("mu", functools.partial(scalars, "mu_", 1))
        self.eta = self._slot("eta", functools.partial(scalars, "eta_", 0))
        self.ax = self._slot("ax")
        self.step_t = step_counter("step_t")

    def _check(self, group: Mapping[str, Any]) -> None:
        self._check_floats(group, lambd="(-inf, inf)", alpha="(-inf, inf)", t0="[-inf, inf]")

    def _rule(self, lr: Array, group: Group) -> tuple[Rule, Sequence[Slot]]:
        rule = rules.averaged_sgd(lr, group["lambd"], group["alpha"], group["t0"])
        return rule, (self.step_t, self.eta, self.mu, self.ax)


class Rprop(Optimizer):
    """Steps by the sign of g. A step is multiplied by etas[1] while the sign stays, and by etas[0] when it flips."""

    def __init__(
        self,
        params: Params,
        lr: Rate = 1e-2,
        etas: tuple[float, float] = (0.5, 1.2),
        step_sizes: tuple[float, float] = (1e-6, 50),
        *,
        maximize: bool = False,
    ) -> None:
        super().__init__(params, {"lr": lr, "etas": etas, "step_sizes": step_sizes, "maximize": maximize})
        self.prev = self._slot("prev")
        self.step_size = self._slot("step_size")
        self.step_t = step_counter("step_t")

    def _check(self, group: Mapping[str, Any]) -> None:
        check_pair(self.cls_name, "etas", group["etas"], "(0, 1)", "(1, inf)")
        check_pair(self.cls_name, "step_sizes", group["step_sizes"])

    def _rule(self, lr: Array, group: Group) -> tuple[Rule, Sequence[Slot]]:
        rule = rules.rprop(lr, group["etas"], group["step_sizes"])
        return rule, (self.step_t, self.prev, self.step_size)


class Adagrad(Optimizer):
    """s += g², then w -= lr / (1 + (t - 1) · lr_decay) · g / (√s + eps)."""

    def __init__(
        self,
        params: Params,
        lr: Rate = 1e-2,
        lr_decay: float = 0.0,
        weight_decay: float = 0.0,
        initial_accumulator_value: float = 0.0,
        eps: float = 1e-10,
        *,
        maximize: bool = False,
    ) -> None:
        super().__init__(
            params,
            {
                "lr": lr,
                "lr_decay": lr_decay,
                "weight_decay": weight_decay,
                "initial_accumulator_value": initial_accumulator_value,
                "eps": eps,
                "maximize": maximize,
            },
        )
        self.accum = self._slot("accum", initial_accumulator_value)
        self.step_t = step_counter("step_t")

    def _check(self, group: Mapping[str, Any]) -> None:
        self._check_floats(group, eps="(0, inf)", lr_decay="[0, inf)", initial_accumulator_value="[0, inf)")

    def _rule(self, lr: Array, group: Group) -> tuple[Rule, Sequence[Slot]]:
        rule = rules.decaying_adagrad(lr, group["lr_decay"], group["eps"], group["initial_accumulator_value"])
        return rule, (self.step_t, self.accum)


class Adadelta(Optimizer):
    """w -= lr · g · √(u + eps) / √(s + eps), where s averages g² and u the squared steps."""

    def __init__(
        self,
        params: Params,
        lr: Rate = 1.0,
        rho: float = 0.9,
        eps: float = 1e-6,
        weight_decay: float = 0.0,
        *,
        maximize: bool = False,
    ) -> None:
        super().__init__(params, {"lr": lr, "rho": rho, "eps": eps, "weight_decay": weight_decay, "maximize": maximize})
        self.accum = self._slot("accum")
        self.accum_update = self._slot("accum_update")

    def _check(self, group: Mapping[str, Any]) -> None:
        self._check_floats(group, eps="(0, inf)", rho="[0, 1]")

    def _rule(self, lr: Array, group: Group) -> tuple[Rule, Sequence[Slot]]:
        rule = rules.adadelta(lr, group["rho"], group["eps"])
        return rule, (self.accum, self.accum_update)


class RMSprop(Optimizer):
    """a = momentum · a + g / (√s + eps), then w -= lr · a. s averages g², or if `centered` is g's variance."""

    def __init__(
        self,
        params: Params,
        lr: Rate = 1e-2,
        alpha: float = 0.99,
        eps: float = 1e-8,
        weight_decay: float = 0.0,
        momentum: float = 0.0,
        centered: bool = False,
        maximize: bool = False,
    ) -> None:
        super().__init__(
            params,
            {
                "lr": lr,
                "alpha": alpha,
                "eps": eps,
                "weight_decay": weight_decay,
                "momentum": momentum,
                "centered": centered,
                "maximize": maximize,
            },
        )
        self.mean_grad = self._slot("mean_grad")
        self.mean_square = self._slot("mean_square")
        self.moment = self._slot("moment")

    def _check(self, group: Mapping[str, Any]) -> None:
        self._check_floats(group, eps="(0, inf)", alpha="[0, inf)", momentum="[0, inf)")

    def _rule(self, lr: Array, group: Group) -> tuple[Rule, Sequence[Slot]]:
        rule = rules.torch_rmsprop(lr, group["alpha"], group["momentum"], group["eps"], group["centered"])
        slots = (self.mean_grad, group["centered"]), (self.mean_square, True), (self.moment, group["momentum"])
        return rule, [slot for slot, is_used in slots if is_used]
