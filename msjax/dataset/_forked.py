"""The life of a worker process, which is a fork of the program.

A fork has all of the program's state, but only one of its threads, and JAX needs the others. So a worker ends with
`DECLINED` before it would enter JAX, and the program does the work itself. An exception would not do: users' code
often catches them all, and goes on with another sample.
"""

import contextlib
import gc
import os
import pickle
import signal
import socket
import stat
import sys
import time
import traceback
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import IO, Any, NoReturn

import jax

from msjax._backend import extend
from msjax._core.tensor import Tensor

DECLINED = 86  # an exit status
READY = pickle.dumps(None)


def _decline(*arguments: Any, **keywords: Any) -> NoReturn:
    os._exit(DECLINED)


class _DecliningTrace(jax.core.Trace):  # type: ignore[misc]
    process_primitive = stage_value = _decline


def _fence_off_jax() -> None:
    gc.freeze()  # the program's garbage may hold device memory
    gc.callbacks.clear()
    for kind in (Tensor, *jax.Array.__subclasses__()):
        for name in ("__getattribute__", "__setattr__"):
            setattr(kind, name, _decline)
    jax.device_put = _decline


def _own_file_positions() -> None:
    """Open the program's files again, since forks share one position in each, and would read each other's rows."""
    import fcntl

    for link in list(Path("/proc/self/fd").iterdir()):
        with contextlib.suppress(OSError):  # such as the descriptor of the listing itself
            descriptor = int(link.name)
            flags = fcntl.fcntl(descriptor, fcntl.F_GETFL)
            if descriptor > 2 and not flags & os.O_WRONLY and stat.S_ISREG(os.fstat(descriptor).st_mode):
                position, own = os.lseek(descriptor, 0, os.SEEK_CUR), os.open(link, flags & (os.O_RDWR | os.O_APPEND))
                os.lseek(own, position, os.SEEK_SET)
                os.dup2(own, descriptor, os.get_inheritable(descriptor))
                os.close(own)


def _answer(function: Callable[[Any], Any], requests: IO[bytes], replies: IO[bytes]) -> None:
    argument, result, failure = pickle.load(requests), None, None
    started = time.perf_counter()
    try:
        result = function(argument)
    except Exception as error:
        failure = f"{error}\n\nIn the worker process:\n{traceback.format_exc()}"
    for stream in filter(None, (sys.stdout, sys.stderr)):
        stream.flush()
    pickle.dump((result, time.perf_counter() - started, failure), replies, pickle.HIGHEST_PROTOCOL)
    replies.flush()


def serve(function: Callable[[Any], Any], end: socket.socket, programs_ends: Iterable[socket.socket]) -> NoReturn:
    """Apply `function` to each request, until the program closes its end of the connection or dies."""
    try:
        for number in (signal.SIGINT, signal.SIGTERM):  # these are for the program, which may want to finish a step
            signal.signal(number, lambda *_: None)
        signal.set_wakeup_fd(-1)
        _fence_off_jax()
        for other in programs_ends:
            os.close(other.detach())
        _own_file_positions()
        if "cv2" in sys.modules:
            sys.modules["cv2"].setNumThreads(0)  # its threads are gone too
        requests, replies = end.makefile("rb"), end.makefile("wb")
        end.sendall(READY)
        with extend.in_trace(_DecliningTrace()):
            while True:
                _answer(function, requests, replies)
    except Exception:  # a row cannot be pickled, or the program has gone
        _decline()
    finally:
        os._exit(1)  # the program's exit hooks are not ours to run
