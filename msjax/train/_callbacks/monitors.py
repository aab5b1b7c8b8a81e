"""Callbacks that report progress."""

import math
import time
from typing import Any

import jax
import numpy as np

from msjax._core.arguments import check_bool, check_int
from msjax.train._callbacks.callback import Callback, RunContext, mean_loss, step_in_epoch


class LossMonitor(Callback):
    """Prints the loss every `per_print_times` steps, or never for 0. A loss that is not finite stops the run.

    Examples:
        >>> rows = ms.dataset.NumpySlicesDataset(np.float32([3, 2]), shuffle=False)
        >>> ms.Model(nn.Identity()).train(1, rows, callbacks=ms.train.LossMonitor(per_print_times=2))
        epoch: 1 step: 2, loss is 2.0
    """

    _sees_validation_, _resumable_ = False, ("_printed_at",)

    def __init__(self, per_print_times: int = 1) -> None:
        self._per_print_times = check_int("LossMonitor", "per_print_times", per_print_times, 0)
        self._printed_at = 0

    def step_end(self, run_context: RunContext) -> None:
        run = run_context.original_args()
        # Steps that give more than the loss scale it, and survive an overflow.
        loss = run.net_outputs[0] if isinstance(run.net_outputs, tuple | list) else mean_loss(run.net_outputs)
        place = f"epoch: {run.get('cur_epoch_num', 1)} step: {step_in_epoch(run)}"
        if isinstance(loss, float) and not math.isfinite(loss):
            raise ValueError(f"At {place} the loss is {loss}, so training stops.")
        if run.cur_step_num <= self._printed_at:  # another run has begun
            self._printed_at = 0
        if 0 < self._per_print_times <= run.cur_step_num - self._printed_at:
            self._printed_at = run.cur_step_num
            print(f"{place}, loss is {loss}", flush=True)

    def on_train_epoch_end(self, run_context: RunContext) -> None:
        super().on_train_epoch_end(run_context)
        if metrics := (run := run_context.original_args()).get("metrics"):
            print(f"Eval result: epoch {run.cur_epoch_num}, metrics: {metrics}")


class TimeMonitor(Callback):
    """Prints the time of each epoch and of its mean step.

    Args:
        data_size: The steps in an epoch, for runs that do not say.
        data_time: Also print how long a step waited for its data.

    Examples:
        >>> ms.Model(nn.Identity()).train(1, ms.dataset.NumpySlicesDataset([1.0]), callbacks=ms.train.TimeMonitor())
        Train epoch time: ... ms, per step time: ... ms
    """

    def __init__(self, data_size: int | None = None, data_time: bool = False) -> None:
        self.data_size = data_size
        self.data_time = check_bool("TimeMonitor", "data_time", data_time)
        self._started: dict[str | None, float] = {}  # by mode, since `fit` evaluates inside a training epoch

    def epoch_begin(self, run_context: RunContext) -> None:
        self._started[run_context.original_args().get("mode")] = time.perf_counter()

    def epoch_end(self, run_context: RunContext) -> None:
        run = run_context.original_args()
        jax.block_until_ready(run.get("net_outputs"))  # steps run asynchronously
        elapsed = (time.perf_counter() - self._started[run.get("mode")]) * 1000
        steps = check_int("TimeMonitor", "data_size", run.get("batch_num") or self.data_size, 1)
        line = f"{run.get('mode', '').title()} epoch time: {elapsed:5.3f} ms, per step time: {elapsed / steps:5.3f} ms"
        if self.data_time:
            line += f" (data time: {run.get('data_seconds', 0) * 1000 / steps:5.3f} ms)"
        print(line, flush=True)


class History(Callback):
    """Lists in `history` each epoch's last loss ("net_output") and metrics, and in `epoch` their numbers."""

    _sees_validation_ = False

    def __init__(self) -> None:
        self.history: dict[str, list[Any]] = {}
        self.epoch: dict[str, list[int]] = {"epoch": []}

    def begin(self, run_context: RunContext) -> None:
        self.epoch = {"epoch": []}

    def epoch_end(self, run_context: RunContext) -> None:
        run = run_context.original_args()
        self.epoch["epoch"].append(run.get("cur_epoch_num", 1))
        for name, value in {"net_output": mean_loss(run.net_outputs), **run.get("metrics", {})}.items():
            self.history.setdefault(name, []).append(value)


class ProgressBar(Callback):
    """Shows a bar for each training epoch, in a terminal or a notebook. `options` go to `tqdm`.

    Examples:
        >>> rows = ms.dataset.NumpySlicesDataset(np.float32([3, 2]))
        >>> ms.Model(nn.Identity()).train(1, rows, callbacks=ms.train.ProgressBar())
    """

    _sees_validation_ = False

    def __init__(self, **options: Any) -> None:
        self._options = options
        self._bar: Any = None

    def __exit__(self, *err: Any) -> None:
        if self._bar is not None:
            self._bar.close()

    def on_train_epoch_begin(self, run_context: RunContext) -> None:
        from tqdm.auto import tqdm

        run = run_context.original_args()
        options = {"desc": f"Epoch {run.cur_epoch_num}", "total": run.batch_num, "unit": "step", **self._options}
        self._bar = tqdm(initial=run_context._position.steps_in_epoch, **options)

    def on_train_step_end(self, run_context: RunContext) -> None:
        if self._bar.update(run_context._position.steps_in_epoch - self._bar.n):  # reading the loss waits for it
            self._bar.set_postfix(loss=mean_loss(run_context.original_args().net_outputs), refresh=False)

    def on_train_epoch_end(self, run_context: RunContext) -> None:
        run = run_context.original_args()
        figures = {name: value for name, value in run.get("eval_results", {}).items() if np.ndim(value) == 0}
        self._bar.set_postfix({"loss": mean_loss(run.net_outputs), **figures})
        self._bar.close()
