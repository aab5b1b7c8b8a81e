"""Schedulers: each `step()` assigns the next rates to an optimizer's groups.

Their state is in Parameters and they branch with `where`, so a step may be part of compiled code.
"""

import itertools
import math
from collections.abc import Callable, Sequence
from typing import Any

from msjax._core import dtypes
from msjax._core.arguments import check_choice, check_float, check_int, check_type, reject
from msjax._core.parameter import Parameter
from msjax._core.tensor import Tensor, as_tensor
from msjax._core.tracked import Tracked
from msjax.experimental.optim._optimizer import Optimizer
from msjax.ops import _api as ops
from msjax.ops._functions.state import advance

Factor = Callable[[Tensor], Any]


def _float(value: Any) -> Tensor:
    return as_tensor(value).astype(dtypes.float32)


def _choose(condition: Any, then: Any, otherwise: Any) -> Tensor:
    return ops.where(as_tensor(condition), _float(then), _float(otherwise))


class _Scheduler(Tracked):
    def __init__(self, optimizer: Optimizer, last_epoch: int) -> None:
        self.optimizer = check_type(self._name, "optimizer", optimizer, Optimizer)
        self.last_epoch = Parameter(_float(last_epoch), f"last_epoch_{self._name}")
        self._last_lr = list(optimizer.lrs)

    @property
    def _name(self) -> str:
        return type(self).__name__

    def get_last_lr(self) -> list[Tensor]:
        """The current rate of each group."""
        return [rate * 1 for rate in self._last_lr]

    def _for_each_group(self, optimizer: Optimizer, name: str, value: Any) -> list[Any]:
        count = len(check_type(self._name, "optimizer", optimizer, Optimizer).param_groups)
        if isinstance(value, list | tuple) and len(value) != count:
            reject(ValueError, self._name, name, f"one value, or one for each of the {count} groups", value)
        return list(value) if isinstance(value, list | tuple) else [value] * count

    def _assign(self, rates: Sequence[Any]) -> None:
        for parameter, rate in zip(self._last_lr, rates, strict=True):
            advance(parameter, rate)


class LRScheduler(_Scheduler):
    """The base of schedulers. A subclass defines `get_lr`, from `last_epoch` and `base_lrs` or `get_last_lr()`.

    Args:
        optimizer: One of `experimental.optim` or `mint.optim`.
        last_epoch: The epoch to resume after. Other than with -1, each group must hold its "initial_lr".
    """

    def __init__(self, optimizer: Optimizer, last_epoch: int = -1) -> None:
        super().__init__(optimizer, check_int(self._name, "last_epoch", last_epoch, -1))
        for number, group in enumerate(optimizer.param_groups):
            if last_epoch != -1 and "initial_lr" not in group:
                raise KeyError(f"For '{self._name}', group {number} needs an 'initial_lr' to resume from 'last_epoch'.")
            group.setdefault("initial_lr", group["lr"] * 1)
        self.base_lrs = [_float(group["initial_lr"]) for group in optimizer.param_groups]
        self.groups_num = len(self.base_lrs)
        self.step()

    def get_lr(self) -> list[Tensor]:
        """The rate of each group for `last_epoch`."""
        raise NotImplementedError(f"{self._name} must define get_lr(self).")

    def _get_closed_form_lr(self) -> list[Tensor]:
        return self.get_lr()

    def _rates_at(self, epoch: Any) -> list[Tensor]:
        advance(self.last_epoch, self.last_epoch + 1 if epoch is None else epoch)
        return self.get_lr() if epoch is None else self._get_closed_form_lr()

    def step(self, epoch: Any = None) -> bool:
        """Move on by one epoch, or jump to `epoch`."""
        self._assign(self._rates_at(epoch))
        return True


class _Scaling(LRScheduler):
    """The rate is the first one times `_total(epoch)`. A step multiplies the current one, so schedulers chain."""

    def _total(self, epoch: Tensor) -> Any:
        raise NotImplementedError

    def _ratio(self, epoch: Tensor) -> Any:
        before = self._total(epoch - 1)
        return _choose(before == 0, 1, self._total(epoch) / before)

    def get_lr(self) -> list[Tensor]:
        epoch = self.last_epoch
        factor = _choose(epoch == 0, self._total(epoch), self._ratio(epoch))
        return [rate * factor for rate in self._last_lr]

    def _get_closed_form_lr(self) -> list[Tensor]:
        return [rate * self._total(self.last_epoch) for rate in self.base_lrs]


class _Geometric(_Scaling):
    """The rate is the first one times gamma^`_decays(epoch)`."""

    gamma: float

    def _decays(self, epoch: Tensor) -> Any:
        return epoch

    def _total(self, epoch: Tensor) -> Any:
        return self.gamma ** self._decays(epoch)

    def _ratio(self, epoch: Tensor) -> Any:
        return self.gamma ** (self._decays(epoch) - self._decays(epoch - 1))


class ExponentialLR(_Geometric):
    """Multiplies the rate by `gamma` every epoch."""

    def __init__(self, optimizer: Optimizer, gamma: float, last_epoch: int = -1) -> None:
        self.gamma = check_float(self._name, "gamma", gamma)
        super().__init__(optimizer, last_epoch)


class StepLR(_Geometric):
    """Multiplies the rate by `gamma` every `step_size` epochs."""

    def __init__(self, optimizer: Optimizer, step_size: int, gamma: float = 0.1, last_epoch: int = -1) -> None:
        self.step_size = check_int(self._name, "step_size", step_size, 1)
        self.gamma = check_float(self._name, "gamma", gamma)
        super().__init__(optimizer, last_epoch)

    def _decays(self, epoch: Tensor) -> Any:
        return epoch // self.step_size


class MultiStepLR(_Geometric):
    """Multiplies the rate by `gamma` at each of the epochs `milestones`."""

    def __init__(self, optimizer: Optimizer, milestones: list[int], gamma: float = 0.1, last_epoch: int = -1) -> None:
        listed = check_type(self._name, "milestones", milestones, list, tuple)
        self.milestones = [check_int(self._name, "milestones", milestone) for milestone in listed]
        self.gamma = check_float(self._name, "gamma", gamma)
        super().__init__(optimizer, last_epoch)

    def _decays(self, epoch: Tensor) -> Any:
        return _float(_float(self.milestones) <= epoch).sum()


class LinearLR(_Scaling):
    """Multiplies the rate by a factor that goes from `start_factor` to `end_factor` over `total_iters` epochs."""

    def __init__(
        self,
        optimizer: Optimizer,
        start_factor: float = 1.0 / 3,
        end_factor: float = 1.0,
        total_iters: int = 5,
        last_epoch: int = -1,
    ) -> None:
        self.start_factor = check_float(self._name, "start_factor", start_factor, "(0, 1]")
        self.end_factor = check_float(self._name, "end_factor", end_factor, "[0, 1]")
        self.total_iters = check_int(self._name, "total_iters", total_iters, 0)
        super().__init__(optimizer, last_epoch)

    def _total(self, epoch: Tensor) -> Any:
        done = ops.minimum(epoch, self.total_iters) / max(self.total_iters, 1)
        return self.start_factor + (self.end_factor - self.start_factor) * done


class ConstantLR(_Scaling):
    """Multiplies the rate by `factor` for the first `total_iters` epochs."""

    def __init__(
        self, optimizer: Optimizer, factor: float = 1.0 / 3, total_iters: int = 5, last_epoch: int = -1
    ) -> None:
        self.factor = check_float(self._name, "factor", factor, "[0, 1]")
        self.total_iters = check_int(self._name, "total_iters", total_iters)
        super().__init__(optimizer, last_epoch)

    def _total(self, epoch: Tensor) -> Any:
        return _choose(epoch < self.total_iters, self.factor, 1)


class PolynomialLR(_Scaling):
    """Multiplies the rate by (1 - epoch / total_iters)^power, which ends at 0."""

    def __init__(self, optimizer: Optimizer, total_iters: int = 5, power: float = 1.0, last_epoch: int = -1) -> None:
        self.total_iters = check_int(self._name, "total_iters", total_iters, 1)
        self.power = check_float(self._name, "power", power, "[0, inf)")
        super().__init__(optimizer, last_epoch)

    def _total(self, epoch: Tensor) -> Any:
        return (ops.maximum(self.total_iters - epoch, 0) / self.total_iters) ** self.power


class LambdaLR(LRScheduler):
    """The first rate times `lr_lambda(epoch)`. A list has a function for each group."""

    def __init__(self, optimizer: Optimizer, lr_lambda: Factor | Sequence[Factor], last_epoch: int = -1) -> None:
        self.lr_lambdas = self._for_each_group(optimizer, "lr_lambda", lr_lambda)
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> list[Tensor]:
        return [rate * factor(self.last_epoch) for rate, factor in zip(self.base_lrs, self.lr_lambdas, strict=True)]


class MultiplicativeLR(LambdaLR):
    """Multiplies the current rate by `lr_lambda(epoch)` from epoch 1 on. A list has a function for each group."""

    def get_lr(self) -> list[Tensor]:
        if self.last_epoch <= 0:  # not `where`, since a function need not be defined at 0
            return self.get_last_lr()
        return [rate * factor(self.last_epoch) for rate, factor in zip(self._last_lr, self.lr_lambdas, strict=True)]


def _cosine(phase: Any) -> Tensor:
    """From 1 at phase 0 to 0 at phase 1. Unlike (1 + cos) / 2 it keeps its precision near the end."""
    return ops.cos(_float(phase) * (math.pi / 2)) ** 2


class CosineAnnealingLR(LRScheduler):
    """A cosine from the first rate down to `eta_min` over `T_max` epochs, and then up again."""

    def __init__(self, optimizer: Optimizer, T_max: int, eta_min: float = 0.0, last_epoch: int = -1) -> None:
        self.T_max = check_int(self._name, "T_max", T_max, 1)
        self.eta_min = check_float(self._name, "eta_min", eta_min)
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> list[Tensor]:
        epoch, low = self.last_epoch, self.eta_min
        height = _cosine(epoch / self.T_max)
        ratio = _choose(epoch == 0, 1, height / _cosine((epoch - 1) / self.T_max))
        leaves_bottom = (epoch - 1 - self.T_max) % (2 * self.T_max) == 0
        return [
            _choose(leaves_bottom & (epoch != 0), rate + (base - low) * height, low + (rate - low) * ratio)
            for rate, base in zip(self._last_lr, self.base_lrs, strict=True)
        ]

    def _get_closed_form_lr(self) -> list[Tensor]:
        return [self.eta_min + (base - self.eta_min) * _cosine(self.last_epoch / self.T_max) for base in self.base_lrs]


class CosineAnnealingWarmRestarts(LRScheduler):
    """Cosines from the first rate down to `eta_min`. The first lasts `T_0` epochs, and each next `T_mult` times more.

    `step` takes fractions of an epoch too.
    """

    def __init__(
        self, optimizer: Optimizer, T_0: int, T_mult: int = 1, eta_min: float = 0, last_epoch: int = -1
    ) -> None:
        self.T_0, self.T_mult = check_int(self._name, "T_0", T_0, 1), check_int(self._name, "T_mult", T_mult, 1)
        self.eta_min = check_float(self._name, "eta_min", eta_min)
        self.T_i, self.T_cur = Parameter(_float(T_0), "T_i"), Parameter(_float(last_epoch), "T_cur")
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> list[Tensor]:
        return [self.eta_min + (base - self.eta_min) * _cosine(self.T_cur / self.T_i) for base in self.base_lrs]

    def _rates_at(self, epoch: Any) -> list[Tensor]:
        if isinstance(epoch, int | float) and epoch < 0:
            reject(ValueError, self._name, "epoch", "at least 0", epoch)
        now = self.last_epoch + 1 if epoch is None else _float(epoch)
        if epoch is None:  # from T_cur, which keeps the fraction of an earlier jump
            into = self.T_cur + 1
            restarts = into >= self.T_i
            into, length = _choose(restarts, into - self.T_i, into), self.T_i * _choose(restarts, self.T_mult, 1)
        elif self.T_mult == 1:
            into, length = now % self.T_0, _float(self.T_0)
        else:  # a table, since a logarithm would round the wrong way at a restart
            lengths = [float(self.T_0 * self.T_mult**n) for n in range(math.ceil(math.log(2**31, self.T_mult)) + 1)]
            starts = _float([0.0, *itertools.accumulate(lengths[:-1])])
            cycle = (starts <= now).sum() - 1
            into, length = now - starts[cycle], _float(lengths)[cycle]
        for parameter, value in ((self.T_cur, into), (self.T_i, length), (self.last_epoch, ops.floor(now))):
            advance(parameter, value)
        return self.get_lr()


class CyclicLR(LRScheduler):
    """Triangles from `base_lr` up to `max_lr` and back, which take `step_size_up` and `step_size_down` steps.

    "triangular2" halves their height each cycle, and "exp_range" multiplies it by gamma^step. In place of a `mode`,
    `scale_fn` gives the height from the cycle or, if `scale_mode` is "iterations", from the step.
    """

    def __init__(
        self,
        optimizer: Optimizer,
        base_lr: float | Sequence[float],
        max_lr: float | Sequence[float],
        step_size_up: int = 2000,
        step_size_down: int | None = None,
        mode: str = "triangular",
        gamma: float = 1.0,
        scale_fn: Factor | None = None,
        scale_mode: str = "cycle",
        last_epoch: int = -1,
    ) -> None:
        self._lows = self._for_each_group(optimizer, "base_lr", base_lr)
        self.max_lrs = self._for_each_group(optimizer, "max_lr", max_lr)
        self._up = check_float(self._name, "step_size_up", step_size_up, "(0, inf)")
        down = step_size_up if step_size_down is None else step_size_down
        self._down = check_float(self._name, "step_size_down", down, "[0, inf)")
        self.mode, self.gamma, self._scale_fn, self.scale_mode = mode, gamma, scale_fn, scale_mode
        if scale_fn is None:
            check_choice(self._name, "mode", mode, ("triangular", "triangular2", "exp_range"))
            self.scale_mode = "iterations" if mode == "exp_range" else "cycle"
        if last_epoch == -1:
            for group, low in zip(optimizer.param_groups, self._lows, strict=True):
                group["lr"] = low
        super().__init__(optimizer, last_epoch)

    def scale_fn(self, x: Tensor) -> Any:
        """The height of the triangle, as a fraction of the whole."""
        if self._scale_fn is not None:
            return self._scale_fn(x)
        return 1.0 if self.mode == "triangular" else 0.5 ** (x - 1) if self.mode == "triangular2" else self.gamma**x

    def get_lr(self) -> list[Tensor]:
        period = self._up + self._down
        cycle, into = self.last_epoch // period + 1, self.last_epoch % period
        height = _choose(into <= self._up, into / self._up, (period - into) / self._down)
        height = height * self.scale_fn(cycle if self.scale_mode == "cycle" else self.last_epoch)
        return [low + (high - low) * height for low, high in zip(self._lows, self.max_lrs, strict=True)]


class SequentialLR(_Scheduler):
    """Runs `schedulers` one after another. At each of the epochs `milestones` the next starts from its epoch 0."""

    def __init__(
        self, optimizer: Optimizer, schedulers: Sequence[LRScheduler], milestones: Sequence[int], last_epoch: int = -1
    ) -> None:
        super().__init__(optimizer, last_epoch + 1)
        if any(scheduler.optimizer is not optimizer for scheduler in schedulers):
            raise ValueError(f"For '{self._name}', all 'schedulers' must belong to 'optimizer'.")
        if len(milestones) != len(schedulers) - 1:
            expected = f"{len(schedulers) - 1} epochs, between the schedulers"
            reject(ValueError, self._name, "milestones", expected, milestones)
        self._schedulers, self.milestones = list(schedulers), list(milestones)
        self._assign([group["initial_lr"] for group in optimizer.param_groups])  # each scheduler took a first step
        for scheduler in schedulers:
            advance(scheduler.last_epoch, scheduler.last_epoch - 1)
        schedulers[0].step()

    def step(self) -> None:
        """Move on by one epoch."""
        advance(self.last_epoch, self.last_epoch + 1)
        for milestone, scheduler in reversed(list(zip(self.milestones, self._schedulers[1:], strict=True))):
            if self.last_epoch >= milestone:
                scheduler.step(0 if self.last_epoch == milestone else None)
                return
        self._schedulers[0].step()


class ReduceLROnPlateau(_Scheduler):
    """Multiplies the rate by `factor` once a metric has not improved for more than `patience` epochs.

    Args:
        optimizer: One of `experimental.optim` or `mint.optim`.
        mode: Whether the "min" or the "max" is best.
        factor: Below 1.
        patience: The epochs without improvement that are let pass.
        threshold: The least change that counts.
        threshold_mode: Whether that is "rel" to the best value, or "abs".
        cooldown: The epochs after a reduction that are not counted.
        min_lr: The lowest rate, or one for each group.
        eps: Smaller reductions are not made.
    """

    def __init__(
        self,
        optimizer: Optimizer,
        mode: str = "min",
        factor: float = 0.1,
        patience: int = 10,
        threshold: float = 1e-4,
        threshold_mode: str = "rel",
        cooldown: int = 0,
        min_lr: float | Sequence[float] = 0,
        eps: float = 1e-8,
    ) -> None:
        super().__init__(optimizer, 0)
        self.last_epoch = Parameter(0, self.last_epoch.name)
        self.mode = check_choice(self._name, "mode", mode, ("min", "max"))
        self.threshold_mode = check_choice(self._name, "threshold_mode", threshold_mode, ("rel", "abs"))
        self.factor = check_float(self._name, "factor", factor, "(-inf, 1)")
        self.patience, self.threshold, self.cooldown, self.eps = patience, threshold, cooldown, eps
        self.min_lrs = self._for_each_group(optimizer, "min_lr", min_lr)
        self.best = Parameter(math.inf if mode == "min" else -math.inf, "best")
        self.wait, self.cooldown_counter = Parameter(0.0, "wait"), Parameter(0.0, "cooldown_counter")

    def in_cooldown(self) -> Tensor:
        """Whether the epochs after a reduction are still passing."""
        return self.cooldown_counter > 0

    def step(self, metrics: Tensor | float) -> bool:
        """Take note of one epoch's metric."""
        value, margin = _float(metrics).reshape(()), -self.threshold if self.mode == "min" else self.threshold
        bar = self.best * (1 + margin) if self.threshold_mode == "rel" else self.best + margin
        better, cooling = value < bar if self.mode == "min" else value > bar, self.in_cooldown()
        waited = _choose(better | cooling, 0, self.wait + 1)
        due = waited > self.patience
        for rate, least in zip(self._last_lr, self.min_lrs, strict=True):
            lowered = ops.maximum(rate * self.factor, least)
            advance(rate, _choose(due & (rate > lowered + self.eps), lowered, rate))
        advance(self.best, _choose(better, value, self.best))
        advance(self.wait, _choose(due, 0, waited))
        advance(self.cooldown_counter, _choose(due, self.cooldown, self.cooldown_counter - _float(cooling)))
        advance(self.last_epoch, self.last_epoch + 1)
        return True
