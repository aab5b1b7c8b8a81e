"""Keeping Ctrl-C out of a few lines."""

import contextlib
import signal
import threading
from collections.abc import Iterator
from types import FrameType


@contextlib.contextmanager
def postponed() -> Iterator[None]:
    """Python's signal handlers run only once this context has ended."""
    is_main = threading.current_thread() is threading.main_thread()  # where alone they run
    handlers = {number: signal.getsignal(number) for number in signal.valid_signals()} if is_main else {}
    arrived: dict[int, FrameType | None] = {}

    def deliver() -> None:
        for number in arrived:
            signal.raise_signal(number)

    with contextlib.ExitStack() as stack:
        stack.callback(deliver)
        for number, handler in handlers.items():
            if callable(handler):
                stack.callback(signal.signal, number, handler)
                signal.signal(number, arrived.__setitem__)
        yield
