"""Saves that run while training goes on, one at a time."""

import concurrent.futures.thread  # noqa: F401  (its exit hook must be registered before ours)
import sys
import threading
from collections.abc import Callable

from msjax import log
from msjax._core.threads import Job, start_daemon

THREADS_START_AT_EXIT = not (3, 12) <= sys.version_info < (3, 12, 3)
"""Orbax starts threads as it writes, which these Pythons forbid once the program is ending."""

_pending: list[Job[None]] = []


def start_save(write: Callable[[], None]) -> None:
    """Call `write` in the background once the previous save has ended, so that at most one snapshot is held."""
    wait_for_save()
    save = Job(write)
    start_daemon("msjax-save", save.run)
    _pending.append(save)


def wait_for_save() -> None:
    """Wait for the background save, and raise its error if it failed."""
    for save in list(_pending):
        save.wait()
        _pending.clear()
        if save.error is not None:
            save.error.add_note("This happened in an earlier save, which ran in the background.")
            raise save.error


def async_ckpt_thread_status() -> bool:
    """Whether a checkpoint is being saved in the background. If that has failed, this raises its error."""
    if any(not save.done for save in _pending):
        return True
    wait_for_save()
    return False


def _finish_at_exit() -> None:
    try:
        wait_for_save()
    except Exception:
        log.error("The last checkpoint was not saved.", exc_info=True)


# Orbax needs thread pools, and they shut down before `atexit` runs. This hook runs before theirs.
threading._register_atexit(_finish_at_exit)  # type: ignore[attr-defined]
