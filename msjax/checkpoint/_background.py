"""Saves that run while training goes on, one at a time."""

import functools
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from msjax import log

THREADS_START_AT_EXIT = not (3, 12) <= sys.version_info < (3, 12, 3)
"""Orbax starts threads as it writes, which these Pythons forbid once the program is ending."""

_pending: list[Future[None]] = []


@functools.cache
def _worker() -> ThreadPoolExecutor:
    # Orbax needs thread pools, and they shut down before `atexit` runs. This hook runs before theirs.
    threading._register_atexit(_finish_at_exit)  # type: ignore[attr-defined]
    return ThreadPoolExecutor(1, "msjax-save")


def start_save(job: Callable[[], None]) -> None:
    """Run `job` in the background once the previous one has ended, so that at most one snapshot is held."""
    wait_for_save()
    _pending.append(_worker().submit(job))


def wait_for_save() -> None:
    """Wait for the background save, and raise its error if it failed."""
    for save in list(_pending):
        error = save.exception()
        _pending.clear()
        if error is not None:
            error.add_note("This happened in an earlier save, which ran in the background.")
            raise error


def async_ckpt_thread_status() -> bool:
    """Whether a checkpoint is being saved in the background. If that has failed, this raises its error."""
    if any(not save.done() for save in _pending):
        return True
    wait_for_save()
    return False


def _finish_at_exit() -> None:
    try:
        wait_for_save()
    except Exception:
        log.error("The last checkpoint was not saved.", exc_info=True)
