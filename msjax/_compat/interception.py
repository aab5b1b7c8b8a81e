"""MindSpore's hook into its dispatcher."""

import contextlib
import functools
from collections.abc import Callable
from typing import Any, Self

from msjax import ops
from msjax._core.dispatch import call
from msjax._core.scope import thread

_NAMES = {name.lower(): name for name in dir(ops) if name[0].isupper()}


class MsDispatchMode(contextlib.ContextDecorator):
    """A context in which each eager operation goes through `__ms_dispatch__`. Only the innermost mode is asked."""

    def __ms_dispatch__(self, func: Any, args: tuple[Any, ...], kwargs: None = None) -> Any:
        """The operation's result. `func(*args)` computes it, and `func.name` is that of its kernel, such as "Add"."""
        return func(*args)

    def _intercept_(self, kernel: Callable[..., Any], operands: tuple[Any, ...], settings: dict[str, Any]) -> Any:
        func: Any = functools.partial(call, kernel, **settings)
        name = kernel.__name__.title().replace("_", "")
        func.name = _NAMES.get(name.lower(), name)
        waiting, thread.interceptors = thread.interceptors, ()
        try:
            return self.__ms_dispatch__(func, operands, None)
        finally:
            thread.interceptors = waiting

    def __enter__(self) -> Self:
        thread.interceptors += (self._intercept_,)
        return self

    def __exit__(self, *error: object) -> None:
        thread.interceptors = thread.interceptors[:-1]
