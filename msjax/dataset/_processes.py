"""Worker processes for users' Python code.

They are new interpreters, since JAX does not survive a fork. `multiprocessing` would run the user's script again in
each, and cannot send a lambda or a class from a notebook. A worker ends when its pipe closes, so none outlives us.
"""

import atexit
import contextlib
import functools
import os
import pickle
import queue
import subprocess
import sys
import traceback
import warnings
from collections.abc import Callable
from typing import IO, Any, cast

from msjax._core.threads import start_daemon

# Replies keep the pipe to themselves: whatever the worker prints goes to its stderr.
_START = """
import os, pickle, sys
replies = os.fdopen(os.dup(1), "wb")
os.dup2(2, 1)
sys.path[:], sys.argv[:], aliased = pickle.load(sys.stdin.buffer)
import msjax.dataset._processes
if aliased:
    msjax.alias_mindspore()
msjax.dataset._processes.serve(sys.stdin.buffer, replies)
"""


def serve(requests: IO[bytes], replies: IO[bytes]) -> None:
    """A worker's life: load the function, then apply it to each request."""
    function = None
    with contextlib.suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):  # the program has ended
        while True:
            request, result = pickle.load(requests), None
            try:
                if function is None:
                    function = pickle.loads(request)
                else:
                    result = function(request)
                reply = pickle.dumps((result, None), pickle.HIGHEST_PROTOCOL)
            except Exception as error:
                reply = pickle.dumps((None, f"{error}\n\nIn the worker process:\n{traceback.format_exc()}"))
            replies.write(reply)
            replies.flush()


def _ask(worker: subprocess.Popen[bytes], *requests: Any) -> Any:
    pipe = cast(IO[bytes], worker.stdin)
    try:
        for request in requests:
            pickle.dump(request, pipe, pickle.HIGHEST_PROTOCOL)
        pipe.flush()
        result, error = pickle.load(cast(IO[bytes], worker.stdout))
    except (EOFError, OSError, pickle.UnpicklingError):
        worker.kill()
        raise RuntimeError(f"A dataset worker died with exit code {worker.wait()}. Memory may have run out.") from None
    if error is not None:
        raise RuntimeError(error)
    return result


class ProcessPool:
    """Processes that apply one function. `run` blocks, so it takes a thread to keep each of them busy."""

    def __init__(self, name: str, function: Callable[[Any], Any]) -> None:
        self._name, self._function = name, function
        self._workers: list[subprocess.Popen[bytes]] = []
        self._idle: queue.SimpleQueue[subprocess.Popen[bytes]] = queue.SimpleQueue()
        self._problem: Exception | None = None
        self._given_up = False

    def ready(self, count: int) -> bool:
        """Whether `count` workers have loaded the function. The first call starts them."""
        if not self._workers and self._problem is None:
            self._start(count)
        if self._problem is not None and not self._given_up:
            self._given_up = True
            self.close()
            message = f"'{self._name}' runs without workers, since it cannot be sent to a process: {self._problem}"
            warnings.warn(message, RuntimeWarning, stacklevel=1)
        return self._idle.qsize() == count

    def _start(self, count: int) -> None:
        import cloudpickle

        try:
            function = cloudpickle.dumps(self._function)
        except Exception as error:
            self._problem = error
            return
        atexit.register(self.close)  # any later, a pipe that one of our threads is reading could not be closed
        for _ in range(count):
            worker = subprocess.Popen(
                [sys.executable, "-c", _START],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env={**os.environ, "JAX_PLATFORMS": "cpu"},  # the accelerator is ours
                start_new_session=True,  # and so is Ctrl-C
            )
            self._workers.append(worker)
            start_daemon("msjax-worker-start", functools.partial(self._load, worker, function))

    def _load(self, worker: subprocess.Popen[bytes], function: bytes) -> None:
        try:
            _ask(worker, (sys.path, sys.argv, sys.modules.get("mindspore") is sys.modules["msjax"]), function)
            self._idle.put(worker)
        except (RuntimeError, ValueError) as error:  # ValueError: `close` has closed the pipe
            self._problem = error

    def run(self, argument: Any) -> Any:
        """The function's result, from an idle worker."""
        worker = self._idle.get()
        try:
            return _ask(worker, argument)
        finally:
            self._idle.put(worker)

    def close(self) -> None:
        """End the workers at once."""
        atexit.unregister(self.close)
        for worker in self._workers:
            worker.kill()
        for worker in self._workers:
            worker.wait()
            for pipe in (worker.stdin, worker.stdout):
                with contextlib.suppress(OSError):
                    cast(IO[bytes], pipe).close()
