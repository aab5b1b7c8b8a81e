"""Saves that run while training goes on, one at a time."""

import concurrent.futures.thread  # noqa: F401  (its exit hook must be registered before ours)
import contextlib
import os
import sys
import threading
from collections.abc import Callable

from msjax import log
from msjax._support.exits import fail_the_process
from msjax._support.threads import Job, start_daemon

THREADS_START_AT_EXIT = not (3, 12) <= sys.version_info < (3, 12, 3)
"""Orbax starts threads as it writes, which these Pythons forbid once the program is ending."""

_pending: list[Job[None]] = []
_is_ending = False


def can_save_in_background() -> bool:
    """False once the program is ending, when nothing would wait for the save."""
    return not _is_ending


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
        with contextlib.suppress(ValueError):  # another thread has waited for it too
            _pending.remove(save)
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
    global _is_ending
    _is_ending = True
    try:
        wait_for_save()
    except BaseException:  # or Ctrl-C, which abandons the save
        log.error("The last checkpoint was not saved.", exc_info=True)
        fail_the_process()


# Orbax needs thread pools, and they shut down before `atexit` runs. This hook runs before theirs.
threading._register_atexit(_finish_at_exit)  # type: ignore[attr-defined]
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pending.clear)  # a child would wait for a thread that it does not have
