"""Callbacks that print progress."""

import math
import time
from typing import Any

import jax
import numpy as np

from msjax._core.arguments import check_bool, check_int
from msjax.train._callbacks.callback import Callback, RunContext


def mean_loss(outputs: Any) -> float:
    """The loss of a step, which is its first output."""
    return float(np.mean(np.asarray(outputs[0] if isinstance(outputs, tuple | list) else outputs)))


class LossMonitor(Callback):
    """Prints the loss every `per_print_times` steps, or never for 0. A loss that is not finite stops the run."""

    def __init__(self, per_print_times: int = 1) -> None:
        self._per_print_times = check_int("LossMonitor", "per_print_times", per_print_times, 0)
        self._printed_at = 0

    def step_end(self, run_context: RunContext) -> None:
        run = run_context.original_args()
        loss = mean_loss(run.net_outputs)
        place = f"epoch: {run.get('cur_epoch_num', 1)} step: {(run.cur_step_num - 1) % run.batch_num + 1}"
        if not math.isfinite(loss):
            raise ValueError(f"At {place} the loss is {loss}, so training stops.")
        if run.cur_step_num <= self._printed_at:  # another run has begun
            self._printed_at = 0
        if 0 < self._per_print_times <= run.cur_step_num - self._printed_at:
            self._printed_at = run.cur_step_num
            print(f"{place}, loss is {loss}", flush=True)


class TimeMonitor(Callback):
    """Prints the time of each epoch and of its mean step.

    Args:
        data_size: The steps in an epoch, for runs that do not say.
        data_time: Also print how long a step waited for its data.
    """

    def __init__(self, data_size: int | None = None, data_time: bool = False) -> None:
        self.data_size = data_size
        self.data_time = check_bool("TimeMonitor", "data_time", data_time)
        self._started = time.perf_counter()

    def epoch_begin(self, run_context: RunContext) -> None:
        self._started = time.perf_counter()

    def epoch_end(self, run_context: RunContext) -> None:
        run = run_context.original_args()
        jax.block_until_ready(run.get("net_outputs"))  # steps run asynchronously
        elapsed = (time.perf_counter() - self._started) * 1000
        steps = check_int("TimeMonitor", "data_size", run.get("batch_num") or self.data_size, 1)
        line = f"{run.get('mode', '').title()} epoch time: {elapsed:5.3f} ms, per step time: {elapsed / steps:5.3f} ms"
        if self.data_time:
            line += f" (data time: {run.get('data_seconds', 0) * 1000 / steps:5.3f} ms)"
        print(line, flush=True)
