"""A callback that keeps an input pipeline in step with training."""

import queue

from msjax.dataset import config
from msjax.dataset._map import CallbackParam, DSCallback
from msjax.train._callbacks.callback import Callback, RunContext


class WaitedDSCallback(Callback, DSCallback):
    """Give it to both `Dataset.map` and `Model.train`, so that the operations can follow the loss so far.

    The map then waits for the training of each epoch, or of each `step_size` rows, before it calls the hook that you
    have overridden and goes on.
    """

    def __init__(self, step_size: int = 1) -> None:
        DSCallback.__init__(self, step_size)
        self._ended = {
            "sync_epoch_begin": queue.SimpleQueue[RunContext](),
            "sync_step_begin": queue.SimpleQueue[RunContext](),
        }
        self._last_run: RunContext | None = None

    def sync_epoch_begin(self, train_run_context: RunContext, ds_run_context: CallbackParam) -> None:
        """Before each epoch but the first."""

    def sync_step_begin(self, train_run_context: RunContext, ds_run_context: CallbackParam) -> None:
        """Before each step but the first."""

    def _is_wanted_(self, hook: str) -> bool:
        return getattr(type(self), hook) is not getattr(WaitedDSCallback, hook)

    def _release_(self, hook: str, run_context: RunContext) -> None:
        if self._ended[hook].empty():
            self._ended[hook].put(run_context)

    def _wait_(self, hook: str, ds_run_context: CallbackParam) -> None:
        if self._is_wanted_(hook):
            try:
                run_context = self._last_run or self._ended[hook].get(timeout=config.get_callback_timeout())
            except queue.Empty:
                advice = "Give the callback to Model.train too, with the size of a batch as its step_size."
                raise RuntimeError(f"'{hook}' waited in vain for the training. {advice}") from None
            getattr(self, hook)(run_context, ds_run_context)

    def ds_epoch_begin(self, ds_run_context: CallbackParam) -> None:
        if ds_run_context.cur_epoch_num > 1:
            self._wait_("sync_epoch_begin", ds_run_context)

    def ds_step_begin(self, ds_run_context: CallbackParam) -> None:
        if ds_run_context.cur_step_num > self.step_size:
            self._wait_("sync_step_begin", ds_run_context)

    def begin(self, run_context: RunContext) -> None:
        self._ended, self._last_run = {hook: queue.SimpleQueue() for hook in self._ended}, None

    def epoch_end(self, run_context: RunContext) -> None:
        self._release_("sync_epoch_begin", run_context)

    def step_end(self, run_context: RunContext) -> None:
        self._release_("sync_step_begin", run_context)

    def end(self, run_context: RunContext) -> None:
        self._last_run = run_context
        self.epoch_end(run_context)
        self.step_end(run_context)
