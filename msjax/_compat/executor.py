"""The switches of MindSpore's eager executor, and its context object."""

import contextlib
from collections.abc import Callable
from typing import Any, Self, TypeVar

from msjax import runtime
from msjax._core.context import get_context
from msjax._core.scope import current, thread
from msjax._transforms.autodiff.linearize import no_grad, set_recording

F = TypeVar("F", bound=Callable[..., Any])


class _no_grad(contextlib.ContextDecorator):
    """`no_grad` as a class, so that it can be subclassed and entered many times."""

    def __enter__(self) -> None:
        vars(self).setdefault("_entered_", []).append(context := no_grad())
        context.__enter__()

    def __exit__(self, *error: Any) -> None:
        vars(self)["_entered_"].pop().__exit__(None, None, None)


class _PyNativeExecutor:
    sync = staticmethod(runtime.synchronize)
    set_enable_grad = staticmethod(set_recording)

    def enable_grad(self) -> bool:
        return thread.records_calls and not current().no_grad

    def grad_flag(self) -> bool:
        return current().differentiating is not None

    def requires_grad(self) -> bool:
        return self.grad_flag() and not current().no_grad

    def set_grad_flag(self, flag: bool) -> None:
        """Ignored: `grad` records what it needs, and does not depend on this."""

    def set_async_for_graph(self, flag: bool) -> None:
        """Ignored: JAX always runs ahead of the device."""

    def clear_res(self) -> None:
        """Ignored: a tape is freed with its last result."""


_pynative_executor = _PyNativeExecutor()


class MSContext:
    """What libraries ask about the chip."""

    @classmethod
    def get_instance(cls) -> Self:
        """The context."""
        return cls()

    def get_ascend_soc_version(self) -> str:
        """Empty, since the chip is never an Ascend."""
        return ""

    def is_ascend_plugin_loaded(self) -> bool:
        """Never."""
        return False


def _framework_profiler_step_start() -> None:
    """Ignored: it marks a step for the profiler of MindSpore's own runtime."""


_framework_profiler_step_end = _framework_profiler_step_start


def _get_mode() -> int:
    return get_context("mode")


def _function_forbid_reuse(func: F) -> F:
    return func  # random operations in compiled code draw afresh anyway
