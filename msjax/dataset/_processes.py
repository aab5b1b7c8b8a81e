"""Worker processes for users' Python code.

They are forks, since nothing else sees all of the program's state. What a fork cannot do, be it JAX or getting a lock
that another thread held, is left to the program itself.
"""

import atexit
import multiprocessing
import pickle
import queue
import socket
import sys
import warnings
import weakref
from collections.abc import Callable, Iterable
from multiprocessing.connection import wait
from multiprocessing.util import Finalize
from pathlib import Path
from typing import Any

from msjax._support.threads import let_jobs_end
from msjax.dataset import _forked

POLL_SECONDS = 1.0
STUCK_POLLS = 15  # a worker that has not computed for this many is taken to wait for ever
QUIET_SECONDS = 1.0  # how long a fork waits for our own threads to be done with their locks

_our_ends: weakref.WeakSet[socket.socket] = weakref.WeakSet()


class NoWorkers(Exception):
    """The pool has given up, and the caller must do the work."""


class _Worker:
    def __init__(self, function: Callable[[Any], Any]) -> None:
        self._end, theirs = socket.socketpair()
        for end in (self._end, theirs):
            end.setblocking(True)  # whatever `socket.setdefaulttimeout` says
        self._replies = self._end.makefile("rb")
        _our_ends.add(self._end)
        arguments = (function, theirs, list(_our_ends))
        self.process = multiprocessing.get_context("fork").Process(None, _forked.serve, "msjax-dataset", arguments)
        with theirs, warnings.catch_warnings():
            warnings.filterwarnings("ignore", r".*fork\(\)")  # JAX and Python warn of what `_forked` guards against
            self.process.start()
        weakref.finalize(self, self._end.close).atexit = False  # only now is no thread reading from it

    def send(self, request: bytes) -> None:
        self._end.sendall(request, socket.MSG_NOSIGNAL)

    def _processor_time(self) -> list[str]:
        return Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()[11:15]

    def receive(self) -> Any:
        still, spent = 0, None
        while not wait([self._end], POLL_SECONDS):
            before, spent = spent, self._processor_time()
            if (still := still + 1 if spent == before else 0) >= STUCK_POLLS:
                raise NoWorkers("a worker was stuck, perhaps at a lock that another thread held when it was forked")
        return pickle.load(self._replies)


def _end(workers: list[_Worker]) -> None:
    for worker in workers:
        worker.process.kill()
    for worker in workers:
        worker.process.join()


class ProcessPool:
    """`count` processes that apply one function. `run` blocks, so it takes a thread to keep each of them busy."""

    def __init__(self, name: str, function: Callable[[Any], Any], count: int) -> None:
        self.name, self._function, self._count = name, function, count
        self._workers: list[_Worker] = []
        self._idle: queue.SimpleQueue[_Worker] = queue.SimpleQueue()
        self.has_given_up = False
        # With a priority, this runs before `multiprocessing` waits for its processes at exit.
        self.close = Finalize(self, _end, [self._workers], exitpriority=0)

    def start(self) -> None:
        """Fork the workers."""
        if sys.platform != "linux":
            return self.give_up("only Linux can fork safely")
        if multiprocessing.current_process().daemon:
            return self.give_up("a daemonic process cannot have children")
        let_jobs_end(QUIET_SECONDS)
        try:
            for _ in range(self._count):
                self._workers.append(_Worker(self._function))
            for worker in self._workers:
                worker.receive()  # it has taken over the positions in open files
                self._idle.put(worker)
        except (OSError, EOFError, NoWorkers) as error:
            self.give_up(f"they could not be started ({error!r})")
        return None

    def give_up(self, reason: str) -> None:
        """End the workers, and say once why."""
        if not self.has_given_up:
            self.has_given_up = True
            self.close()
            warnings.warn(f"'{self.name}' runs without workers, since {reason}.", RuntimeWarning, stacklevel=1)

    def run(self, argument: Any) -> tuple[Any, float]:
        """The function's result from an idle worker, and the seconds that it took."""
        unfit = NoWorkers("it uses Tensors or JAX, which a forked process cannot, or its rows cannot be pickled")
        try:
            request = pickle.dumps(argument, pickle.HIGHEST_PROTOCOL)
        except Exception:
            raise unfit from None
        worker = self._idle.get()
        try:
            worker.send(request)
            result, seconds, error = worker.receive()
        except Exception as problem:
            _end([worker])  # or the rest of its reply would be taken for the next one
            if isinstance(problem, NoWorkers):
                raise
            has_hung_up = isinstance(problem, EOFError | OSError | pickle.UnpicklingError)
            status = worker.process.exitcode  # unknown if something else has waited for it
            if status in (_forked.DECLINED, None) or not has_hung_up:
                raise unfit from None
            raise RuntimeError(f"A dataset worker died with exit code {status}. Memory may have run out.") from None
        finally:
            self._idle.put(worker)
        if error is not None:
            raise RuntimeError(error)
        return result, seconds


class Workers:
    """The processes of one iterator. All are forked at its first row, and serve its epochs until it is dropped."""

    def __init__(self) -> None:
        self.pools: dict[object, ProcessPool] = {}  # by the operation that they work for

    def start(self, wanted: Iterable[tuple[object, ProcessPool]]) -> None:
        """Start each pool whose operation has none yet."""
        for operation, pool in wanted:
            if self.pools.setdefault(operation, pool) is pool:
                atexit.register(pool.close)  # before the program waits for the threads that wait for these
                pool.start()

    def close(self) -> None:
        """End all processes at once."""
        while self.pools:
            _, pool = self.pools.popitem()
            atexit.unregister(pool.close)
            pool.close()

    __del__ = close
