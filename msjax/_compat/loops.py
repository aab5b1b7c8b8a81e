"""The private parts of `Model`, from which libraries build training and simulation loops of their own."""

import contextlib
from collections.abc import Callable
from typing import Any, Self

from msjax import runtime
from msjax._core.tensor import Tensor
from msjax.ops._primitives.summary import take_summaries
from msjax.train._callbacks.callback import Callback, Callbacks, RunContext, as_callbacks, mean_loss


class CallbackManager(Callback):
    """Several callbacks as one. Entering it enters them all, and each hook calls theirs in order."""

    def __init__(self, callbacks: Callbacks) -> None:
        self._callbacks = as_callbacks("CallbackManager", callbacks)
        self._entered = contextlib.ExitStack()

    def __enter__(self) -> Self:
        with contextlib.ExitStack() as stack:
            for place, callback in enumerate(self._callbacks):
                if isinstance(replacement := stack.enter_context(callback), Callback):
                    self._callbacks[place] = replacement
            self._entered = stack.pop_all()
        return self

    def __exit__(self, *err: Any) -> None:
        self._entered.__exit__(*err)


def _for_each(hook: str) -> Callable[[CallbackManager, RunContext], None]:
    def call(self: CallbackManager, run_context: RunContext) -> None:
        for callback in self._callbacks:
            getattr(callback, hook)(run_context)

    return call


for _hook in vars(Callback):
    if _hook.endswith(("begin", "end")) and not _hook.startswith("_"):
        setattr(CallbackManager, _hook, _for_each(_hook))

_CallbackManager = CallbackManager


class _StepSync(Callback):
    def step_end(self, run_context: RunContext) -> None:
        runtime.synchronize()


def _transfer_tensor_to_tuple(inputs: Any) -> Any:
    return (inputs,) if isinstance(inputs, Tensor) else inputs


def _get_summary_tensor_data() -> dict[str, Tensor]:
    return {f"{name}[:{kind.title()}]": Tensor(value) for (kind, name), value in take_summaries().items()}


def _handle_loss(loss: Any) -> Any:
    """The first Tensor of a step's outputs, or the mean of a lone Tensor as a float."""
    if isinstance(loss, tuple | list) and isinstance(loss[0], Tensor):
        return loss[0]
    return mean_loss(loss) if isinstance(loss, Tensor) else loss
