"""Background threads that are safe to wait for when Ctrl-C comes.

`Future`, `Semaphore`, `Event` and `Thread.start` wait on a `Condition`, which is written in Python. An interrupt inside
one leaves its lock held for good, or becomes "RuntimeError: release unlocked lock". These wait only on locks in C.
"""

import _thread
import atexit
import functools
import os
import queue
import threading
import time
from collections.abc import Callable
from typing import Any, Generic, TypeVar

T = TypeVar("T")

EXIT_SECONDS = 10.0  # how long a job, which may be blocked for ever, can delay the end of the program

_unfinished: set["Job[Any]"] = set()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_unfinished.clear)  # their threads stay with the parent


class Job(Generic[T]):
    """A call that one thread makes, and that others wait for."""

    value: T

    def __init__(self, function: Callable[[], T]) -> None:
        self.done = False
        self.thread: int | None = None
        self.error: BaseException | None = None
        self._function, self._lock = function, threading.Lock()
        self._lock.acquire()

    def run(self) -> None:
        """Make the call, and keep its value or error."""
        self.thread = threading.get_ident()
        try:
            self.value = self._function()
        except BaseException as error:
            self.error = error
        del self._function
        self.done = True
        self._lock.release()

    def wait(self) -> None:
        """Return once the call has ended."""
        with self._lock:
            pass

    def result(self) -> T:
        """The call's value once it has ended, or else its error, raised."""
        self.wait()
        if self.error is not None:
            raise self.error
        return self.value


class _Marks(threading.local):
    is_own = False


_marks = _Marks()


def is_own() -> bool:
    """Whether this is one of msjax's background threads."""
    return _marks.is_own


def start_daemon(name: str, function: Callable[[], Any]) -> None:
    """Call `function` on a new daemon thread."""

    def run() -> None:
        _marks.is_own = True
        function()

    starting = Job(threading.Thread(target=run, name=name, daemon=True).start)
    _thread.start_new_thread(starting.run, ())
    starting.result()


class Threads:
    """`count` threads that take up jobs in order, until `close`."""

    def __init__(self, name: str, count: int = 1) -> None:
        self._jobs: queue.SimpleQueue[Job[Any] | None] = queue.SimpleQueue()
        self._closed = False
        for _ in range(count):
            start_daemon(name, self._serve)

    def submit(self, function: Callable[..., T], *arguments: Any) -> Job[T]:
        """Have `function(*arguments)` called."""
        job = Job(functools.partial(function, *arguments))
        _unfinished.add(job)
        self._jobs.put(job)
        return job

    def close(self) -> None:
        """Drop the jobs that have not begun, and let the threads end. It does not wait."""
        self._closed = True
        self._jobs.put(None)

    def _serve(self) -> None:
        while (job := self._jobs.get()) is not None:
            if not self._closed:
                job.run()
            _unfinished.discard(job)
            del job  # or its value would be held until the next one comes
        self._jobs.put(None)  # for the next thread


def let_jobs_end(seconds: float) -> None:
    """Wait for the jobs of all other threads, for `seconds` at most."""
    deadline, here = time.monotonic() + seconds, threading.get_ident()
    while any(job.thread != here for job in _unfinished.copy()) and time.monotonic() < deadline:
        time.sleep(0.005)


# A daemon thread that returns from C++, such as OpenCV or XLA, while Python shuts down aborts the process.
atexit.register(let_jobs_end, EXIT_SECONDS)
