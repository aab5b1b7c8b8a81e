"""The results in which to look for an overflow, in place of Ascend's register."""

import threading
import weakref

from msjax._core.scope import current
from msjax._core.tensor import Tensor


class Watch:
    """Collects results until it is ended, or until nobody holds it."""

    def __init__(self) -> None:
        self.scope, self.results = current(), list[Tensor]()
        _thread.watch = weakref.ref(self)


class _Thread(threading.local):
    watch: "weakref.ref[Watch] | None" = None


_thread = _Thread()


def open_watch() -> Watch | None:
    """The one that the running code may add to. The results of an inner transform would not outlive that."""
    watch = None if _thread.watch is None else _thread.watch()
    return watch if watch is not None and watch.scope is current() else None


def end_watch() -> list[Tensor]:
    """What it has collected."""
    watch, _thread.watch = open_watch(), None
    if watch is None:
        return []
    results, watch.results = watch.results, []
    return results
