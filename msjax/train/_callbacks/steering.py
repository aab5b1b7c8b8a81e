"""Callbacks that steer a run: its learning rate, its end, or anything at all."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from msjax import log
from msjax._core.arguments import check_bool, check_choice, check_float, check_int, check_type, reject
from msjax._core.parameter import Parameter
from msjax._core.tensor import Tensor, wrap
from msjax._distributed.collectives import all_reduce
from msjax._distributed.groups import get_group_size
from msjax.checkpoint import load_param_into_net
from msjax.nn import Optimizer
from msjax.ops import _api as ops
from msjax.ops._functions.state import advance
from msjax.train._callbacks.callback import Callback, RunContext, mean_loss

Hook = Callable[[RunContext], Any] | None

_SMALLER_IS_BETTER = (
    *("loss", "eval_loss", "mae", "mse", "perplexity"),
    *("hausdorff_distance", "mean_surface_distance", "root_mean_square_distance"),
)


class LambdaCallback(Callback):
    """A callback whose hooks are the given functions of the `RunContext`."""

    def __init__(
        self,
        on_train_epoch_begin: Hook = None,
        on_train_epoch_end: Hook = None,
        on_train_step_begin: Hook = None,
        on_train_step_end: Hook = None,
        on_train_begin: Hook = None,
        on_train_end: Hook = None,
        on_eval_epoch_begin: Hook = None,
        on_eval_epoch_end: Hook = None,
        on_eval_step_begin: Hook = None,
        on_eval_step_end: Hook = None,
        on_eval_begin: Hook = None,
        on_eval_end: Hook = None,
    ) -> None:
        given = dict(locals())  # a copy, since a debugger changes the original during the loop
        vars(self).update({name: hook for name, hook in given.items() if name.startswith("on_") and hook})


def optimizer_of(run: Any) -> Any:
    """The Model's optimizer, or else the first one in its training network, or `None`."""
    inside = (cell for _, cell in run.train_network.cells_and_names() if isinstance(cell, Optimizer))
    return next(inside, None) if run.get("optimizer") is None else run.optimizer


def _rate_of(owner: Callback, run: Any) -> Parameter:
    rate = getattr(optimizer_of(run), "learning_rate", None)
    if not isinstance(rate, Parameter):
        raise ValueError(f"{type(owner).__name__} needs an optimizer with one constant rate for all Parameters.")
    return rate


class LearningRateScheduler(Callback):
    """After each step, sets the rate to `learning_rate_function(rate, cur_step_num)`. Nothing recompiles."""

    _sees_validation_ = False

    def __init__(self, learning_rate_function: Callable[[float, int], float]) -> None:
        self.learning_rate_function = learning_rate_function

    def step_end(self, run_context: RunContext) -> None:
        rate = _rate_of(self, run := run_context.original_args())
        shortest_decimal = float(str(rate.asnumpy()))
        advance(rate, Tensor(self.learning_rate_function(shortest_decimal, run.cur_step_num), rate.dtype))


class _Watching(Callback):
    """Counts in `wait` the epochs since a figure was at its `best`."""

    _sees_validation_ = False

    def __init__(self, monitor: str, min_delta: float, patience: int, verbose: bool, mode: str) -> None:
        owner = type(self).__name__
        self.monitor = check_type(owner, "monitor", monitor, str)
        self.min_delta = abs(check_float(owner, "min_delta", min_delta))
        self.patience = check_int(owner, "patience", patience, 0)
        self.verbose = check_bool(owner, "verbose", verbose)
        self.mode = check_choice(owner, "mode", mode, ("auto", "min", "max"))
        self._sign = -1 if mode == "min" or (mode == "auto" and monitor in _SMALLER_IS_BETTER) else 1
        self._reset()

    def _reset(self) -> None:
        self.wait, self.best = 0, -self._sign * math.inf

    def on_train_begin(self, run_context: RunContext) -> None:
        self._reset()

    def _beats(self, value: float, other: float) -> bool:
        return self._sign * value > self._sign * other + self.min_delta

    def _current(self, run: Any) -> float | None:
        figures = {**run.get("eval_results", {}), "loss": mean_loss(run.net_outputs)}
        if self.monitor not in figures:
            log.warning("%s watches %r, but this epoch has only %s.", type(self).__name__, self.monitor, list(figures))
            return None
        if np.ndim(figures[self.monitor]):
            reject(ValueError, type(self).__name__, "monitor", "the name of a single number", self.monitor)
        if run.get("parallel_mode", "stand_alone") == "stand_alone" or get_group_size() == 1:
            return float(figures[self.monitor])
        # Ranks must all stop, or lower their rate, in the same epoch.
        return float(all_reduce(Tensor(float(figures[self.monitor])), "sum", None)) / get_group_size()


class EarlyStopping(_Watching):
    """Ends training once a figure has not improved for `patience` epochs.

    Args:
        monitor: "loss", or under `Model.fit` "eval_loss" or the name of a metric.
        min_delta: What an improvement must exceed.
        mode: Whether "min" or "max" is better; "auto" goes by the name.
        baseline: An improvement must also beat this to restart the count.
        restore_best_weights: On stopping, go back to the state of the best epoch.
    """

    _resumable_ = ("wait", "best", "best_weights_param_dict")

    def __init__(
        self,
        monitor: str = "eval_loss",
        min_delta: float = 0,
        patience: int = 0,
        verbose: bool = False,
        mode: str = "auto",
        baseline: float | None = None,
        restore_best_weights: bool = False,
    ) -> None:
        super().__init__(monitor, min_delta, patience, verbose, mode)
        self.baseline = None if baseline is None else check_float("EarlyStopping", "baseline", baseline)
        self.restore_best_weights = check_bool("EarlyStopping", "restore_best_weights", restore_best_weights)

    def _reset(self) -> None:
        super()._reset()
        self.stopped_epoch = 0
        self.best_weights_param_dict: dict[str, Tensor] = {}

    def on_train_epoch_end(self, run_context: RunContext) -> None:
        if (current := self._current(run := run_context.original_args())) is None:
            return
        improved = self._beats(current, self.best)
        if self.restore_best_weights and (improved or not self.best_weights_param_dict):
            self.best_weights_param_dict = {p.name: wrap(p._read()) for p in run.train_network.get_parameters()}
        self.best = current if improved else self.best
        self.wait = 0 if improved and (self.baseline is None or self._beats(current, self.baseline)) else self.wait + 1
        if self.wait >= self.patience:
            self.stopped_epoch = run.cur_epoch_num
            run_context.request_stop()
            if self.restore_best_weights:
                if self.verbose:
                    print("Restoring model weights from the end of the best epoch.")
                load_param_into_net(run.train_network, self.best_weights_param_dict)

    def on_train_end(self, run_context: RunContext) -> None:
        if self.stopped_epoch and self.verbose:
            print(f"Epoch {self.stopped_epoch:05d}: early stopping")


class ReduceLROnPlateau(_Watching):
    """Multiplies the rate by `factor`, down to `min_lr`, once a figure has not improved for `patience` epochs.

    It then waits `cooldown` epochs before it counts again. The other arguments are those of `EarlyStopping`.
    """

    _resumable_ = ("wait", "best", "cooldown_counter")

    def __init__(
        self,
        monitor: str = "eval_loss",
        factor: float = 0.1,
        patience: int = 10,
        verbose: bool = False,
        mode: str = "auto",
        min_delta: float = 1e-4,
        cooldown: int = 0,
        min_lr: float = 0,
    ) -> None:
        super().__init__(monitor, min_delta, patience, verbose, mode)
        self.factor = check_float("ReduceLROnPlateau", "factor", factor, "(0, 1)")
        self.cooldown = check_int("ReduceLROnPlateau", "cooldown", cooldown, 0)
        self.min_lr = check_float("ReduceLROnPlateau", "min_lr", min_lr)

    def _reset(self) -> None:
        super()._reset()
        self.cooldown_counter = 0

    def on_train_epoch_end(self, run_context: RunContext) -> None:
        rate = _rate_of(self, run := run_context.original_args())
        if (current := self._current(run)) is None:
            return
        self.cooldown_counter = max(0, self.cooldown_counter - 1)
        if self._beats(current, self.best):
            self.best, self.wait = current, 0
        elif not self.cooldown_counter:
            self.wait += 1
            if self.wait >= self.patience:
                self.wait, self.cooldown_counter = 0, self.cooldown
                self._reduce(rate, run.cur_epoch_num)

    def _reduce(self, rate: Parameter, epoch: int) -> None:
        if rate > self.min_lr:
            advance(rate, ops.maximum(rate * self.factor, self.min_lr))
            if self.verbose:
                print(f"Epoch {epoch:05d}: ReduceLROnPlateau reducing learning rate to {rate.asnumpy()!s}.")
