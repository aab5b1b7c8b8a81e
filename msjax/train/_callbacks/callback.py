"""The base of callbacks, and what they are told."""

import contextlib
import time
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Self, TypeVar

import numpy as np

from msjax._core.arguments import check_type
from msjax._distributed.settings import get_auto_parallel_context
from msjax.train._feed import Position

T = TypeVar("T")


def mean_loss(outputs: Any) -> float:
    """The loss of a step, which is its first output."""
    return float(np.mean(np.asarray(outputs[0] if isinstance(outputs, tuple | list) else outputs)))


def step_in_epoch(fields: Any) -> int:
    """The current step, counted from 1 in its epoch."""
    return (fields.cur_step_num - 1) % (fields.batch_num or 1) + 1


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
    """The state of a run, as callbacks see it.

    Examples:
        >>> class Stopping(ms.train.Callback):
        ...     def on_train_epoch_end(self, run_context):
        ...         print("epoch", run_context.original_args().cur_epoch_num)
        ...         run_context.request_stop()
        >>> ms.Model(nn.Identity()).train(9, ms.dataset.NumpySlicesDataset([1.0]), callbacks=Stopping())
        epoch 1
    """

    def __init__(self, original_args: dict[str, Any]) -> None:
        self._original_args = check_type("RunContext", "original_args", original_args, dict)
        self._stop_requested = False
        self._interrupted = False  # stopped from outside, to be resumed later
        self._position = Position()
        self._sunk_batch: list[Any] = []  # Tensors without values, like the last batch that went into a sink

    def original_args(self) -> Any:
        """The run's fields, such as `cur_step_num`, `cur_epoch_num`, `batch_num` and `net_outputs`."""
        return self._original_args

    def request_stop(self) -> None:
        """End the run after the current step or sink."""
        self._stop_requested = True

    def get_stop_requested(self) -> bool:
        """Whether a callback has asked to stop."""
        return self._stop_requested or self._interrupted


class Callback:
    """Code to run during training or evaluation. Override the hooks that you need.

    `begin`, `epoch_begin`, `step_begin`, `step_end`, `epoch_end` and `end` serve both. Their `on_train_` and
    `on_eval_` forms serve one, and replace the shared hook there. A run also enters each callback as a context.

    Examples:
        >>> class Counting(ms.train.Callback):
        ...     def on_train_epoch_end(self, run_context):
        ...         print("epoch", run_context.original_args().cur_epoch_num)
        >>> ms.Model(nn.Identity()).train(2, ms.dataset.NumpySlicesDataset([1.0]), callbacks=Counting())
        epoch 1
        epoch 2
    """

    _sees_validation_ = True  # whether `Model.fit` calls the shared hooks, and enters it, when it evaluates
    _resumable_: tuple[str, ...] = ()  # attributes that a backup keeps: numbers, or dicts of Tensors

    def _before_epochs_(self, run_context: RunContext) -> None:
        """Once every callback has begun to train."""

    def _between_epochs_(self, run_context: RunContext) -> None:
        """Once every callback has ended a training epoch, unless the run is stopping."""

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


def as_callbacks(owner: str, callbacks: Callbacks) -> list[Callback]:
    """None, one or several callbacks as a new list."""
    listed: Any = () if callbacks is None else callbacks if isinstance(callbacks, list | tuple) else (callbacks,)
    return [check_type(owner, "callbacks", callback, Callback) for callback in listed]


class Run:
    """One training or evaluation run: its fields, and the calls to its callbacks."""

    def __init__(self, mode: str, callbacks: Callbacks, is_validation: bool = False, **fields: Any) -> None:
        self.callbacks = as_callbacks("Model", callbacks)
        self._mode, self._is_validation = mode, is_validation
        self.fields = _InternalCallbackParam(mode=mode, list_callback=list(self.callbacks), cur_step_num=0, **fields)
        self.fields.update(parallel_mode=get_auto_parallel_context("parallel_mode"), data_seconds=0.0)
        self.fields.device_number = get_auto_parallel_context("device_num")
        self.context = RunContext(self.fields)

    def notify(self, hook: str) -> None:
        """Call one hook, such as "step_end", of every callback."""
        name = f"on_{self._mode}_{hook}"
        for callback in self.callbacks:
            if self._includes(callback) or getattr(type(callback), name) is not getattr(Callback, name):
                getattr(callback, name)(self.context)

    def watches_steps(self) -> bool:
        """Whether any callback has a hook for single steps."""
        names = [f"{prefix}step_{edge}" for prefix in ("", f"on_{self._mode}_") for edge in ("begin", "end")]
        hooks = ((getattr(callback, name), name) for callback in self.callbacks for name in names)
        return any(getattr(hook, "__func__", hook) is not getattr(Callback, name) for hook, name in hooks)

    def _includes(self, callback: Callback) -> bool:
        return callback._sees_validation_ or not self._is_validation

    def timed(self, items: Iterable[T]) -> Iterator[T]:
        """`items`, with the time spent waiting for them summed in `data_seconds`."""
        started = time.perf_counter()
        for item in items:
            self.fields.data_seconds += time.perf_counter() - started
            yield item
            started = time.perf_counter()

    @contextlib.contextmanager
    def entered(self) -> Iterator[None]:
        """Enter the callbacks as contexts. One that gives another callback is replaced by it."""
        with contextlib.ExitStack() as stack:
            for place, callback in enumerate(self.callbacks):
                if self._includes(callback) and isinstance(entered := stack.enter_context(callback), Callback):
                    self.callbacks[place] = entered
            yield
