"""The base of callbacks, and what they are told."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any, Self

from msjax._core.arguments import check_type


class _InternalCallbackParam(dict[str, Any]):
    """A dict whose keys are also attributes."""

    def __getattr__(self, key: str) -> Any:
        try:
            return self[key]
        except KeyError:
            raise AttributeError(f"The run has no '{key}'. It has: {', '.join(self)}.") from None

    def __setattr__(self, key: str, value: Any) -> None:
        self[key] = value


class RunContext:
    """The state of a run, as callbacks see it."""

    def __init__(self, original_args: dict[str, Any]) -> None:
        self._original_args = check_type("RunContext", "original_args", original_args, dict)
        self._stop_requested = False

    def original_args(self) -> Any:
        """The run's fields, such as `cur_step_num`, `cur_epoch_num`, `batch_num` and `net_outputs`."""
        return self._original_args

    def request_stop(self) -> None:
        """End the run after the current step or sink."""
        self._stop_requested = True

    def get_stop_requested(self) -> bool:
        """Whether a callback has asked to stop."""
        return self._stop_requested


class Callback:
    """Code to run during training or evaluation. Override the hooks that you need.

    `begin`, `epoch_begin`, `step_begin`, `step_end`, `epoch_end` and `end` serve both. Their `on_train_` and
    `on_eval_` forms serve one, and replace the shared hook there. A run also enters each callback as a context.
    """

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *err: Any) -> None:
        pass

    def begin(self, run_context: RunContext) -> None:
        """Before the run."""

    def epoch_begin(self, run_context: RunContext) -> None:
        """Before each epoch."""

    def step_begin(self, run_context: RunContext) -> None:
        """Before each step, or each sink."""

    def step_end(self, run_context: RunContext) -> None:
        """After each step, or each sink."""

    def epoch_end(self, run_context: RunContext) -> None:
        """After each epoch."""

    def end(self, run_context: RunContext) -> None:
        """After the run."""

    def on_train_begin(self, run_context: RunContext) -> None:
        """Before the training run."""
        self.begin(run_context)

    def on_train_epoch_begin(self, run_context: RunContext) -> None:
        """Before each training epoch."""
        self.epoch_begin(run_context)

    def on_train_step_begin(self, run_context: RunContext) -> None:
        """Before each training step, or each sink."""
        self.step_begin(run_context)

    def on_train_step_end(self, run_context: RunContext) -> None:
        """After each training step, or each sink."""
        self.step_end(run_context)

    def on_train_epoch_end(self, run_context: RunContext) -> None:
        """After each training epoch."""
        self.epoch_end(run_context)

    def on_train_end(self, run_context: RunContext) -> None:
        """After the training run."""
        self.end(run_context)

    def on_eval_begin(self, run_context: RunContext) -> None:
        """Before the evaluation run."""
        self.begin(run_context)

    def on_eval_epoch_begin(self, run_context: RunContext) -> None:
        """Before each evaluation epoch."""
        self.epoch_begin(run_context)

    def on_eval_step_begin(self, run_context: RunContext) -> None:
        """Before each evaluation step."""
        self.step_begin(run_context)

    def on_eval_step_end(self, run_context: RunContext) -> None:
        """After each evaluation step."""
        self.step_end(run_context)

    def on_eval_epoch_end(self, run_context: RunContext) -> None:
        """After each evaluation epoch."""
        self.epoch_end(run_context)

    def on_eval_end(self, run_context: RunContext) -> None:
        """After the evaluation run."""
        self.end(run_context)


Callbacks = Callback | Sequence[Callback] | None


class Run:
    """One training or evaluation run: its fields, and the calls to its callbacks."""

    def __init__(self, mode: str, callbacks: Callbacks, **fields: Any) -> None:
        listed: list[Any] = (
            [] if callbacks is None else list(callbacks) if isinstance(callbacks, list | tuple) else [callbacks]
        )
        self._callbacks = [check_type("Model", "callbacks", callback, Callback) for callback in listed]
        self._mode = mode
        self.fields = _InternalCallbackParam(mode=mode, list_callback=listed, cur_step_num=0, **fields)
        self.context = RunContext(self.fields)

    def notify(self, hook: str) -> None:
        """Call one hook, such as "step_end", of every callback."""
        for callback in self._callbacks:
            getattr(callback, f"on_{self._mode}_{hook}")(self.context)

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        """Enter the callbacks, and call `begin` and, unless something fails, `end`."""
        with contextlib.ExitStack() as stack:
            for callback in self._callbacks:
                stack.enter_context(callback)
            self.notify("begin")
            yield
            self.notify("end")
