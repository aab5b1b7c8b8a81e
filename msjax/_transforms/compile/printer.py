"""`print` in compiled code: what a trace prints is printed on every call, with that call's values."""

import contextlib
import re
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TextIO

import numpy as np

from msjax._backend import extend
from msjax._backend.callbacks import call_in_order
from msjax._core import printing
from msjax._core.scope import thread
from msjax._support import errors

_PLACEHOLDER = re.compile(r"<traced \S+\[[\d, ]*\] #(\d+)>")


def _is_replaying() -> bool:
    return any(getattr(scope, "replaying", False) for scope in thread.scope.chain())


class Printer:
    """Stands in for `sys.stdout` during a trace, and turns each line into a callback of the program."""

    def __init__(self) -> None:
        self._shown: list[tuple[Any, Callable[[np.ndarray], str]]] = []
        self._lines: list[str] = []
        self._partial = ""
        self._stdout: TextIO = sys.stdout
        self._thread: int | None = None

    def placeholder(self, array: Any, render: Callable[[np.ndarray], str]) -> str:
        """Text that `render` of the array's value replaces if it is printed. It also reads well in an error."""
        self._shown.append((array, render))
        return f"<traced {printing.summary(array)} #{len(self._shown) - 1}>"

    def shows_in(self, values: Iterable[Any]) -> bool:
        """Whether one of `values` is text with a placeholder."""
        return bool(self._shown) and any(isinstance(value, str) and _PLACEHOLDER.search(value) for value in values)

    def filled(self, text: Any) -> Any:
        """`text`, if that is what it is, with the values in place of the placeholders that are known."""

        def value_for(placeholder: re.Match[str]) -> str:
            array, render = self._shown[int(placeholder[1])]
            known = extend.concrete_value(array)
            return placeholder[0] if known is None else render(np.asarray(known))

        return _PLACEHOLDER.sub(value_for, text) if isinstance(text, str) else text

    def forget_lines(self) -> None:
        """The lines so far are about to be printed after all."""
        self._lines = []

    @contextlib.contextmanager
    def listening(self) -> Iterator[None]:
        """Take this thread's output. If the trace fails for good, its lines are shown as a help in debugging."""
        self._stdout, self._thread = sys.stdout, threading.get_ident()
        try:
            with contextlib.redirect_stdout(self):
                yield
        except errors.Uncompilable:
            raise
        except BaseException:
            self._stdout.write("".join(self._lines) + self._partial)
            raise
        finally:
            self._thread, self._shown, self._lines = None, [], []

    def write(self, text: str) -> int:
        """Take what `print` writes."""
        if threading.get_ident() != self._thread or thread.scope.capture is None:
            return self._stdout.write(text)
        if not _is_replaying():
            self._partial += text
            if text.endswith("\n"):
                self.emit()
        return len(text)

    def emit(self) -> None:
        """Put the text so far into the program."""
        line, self._partial = self._partial, ""
        if not line:
            return
        if not thread.scope.compiling:
            self._stdout.write(self.filled(line))
            return
        self._lines.append(line)
        shown = [self._shown[int(number)] for number in _PLACEHOLDER.findall(line)]
        renders = [render for _, render in shown]

        def show(*values: Any) -> None:
            texts = (render(np.asarray(value)) for render, value in zip(renders, values, strict=True))
            sys.stdout.write(_PLACEHOLDER.sub(lambda _: next(texts), line))

        with thread.scope.wide():
            call_in_order(show, *(array for array, _ in shown), is_compiled_by_caller=thread.scope.narrow)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stdout, name)
