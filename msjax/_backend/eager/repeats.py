"""Which of the calls that NumPy could run are compiled. XLA runs them faster, which pays if they come again.

Time is counted in passes. One ends with a backward pass, or when the program calls one of its models again.
"""

import contextlib
import threading
from collections.abc import Iterator
from typing import Any, NamedTuple

from msjax._backend.eager import history
from msjax._support import threads

COMPILING = 5e7
"""Roughly the nanoseconds that compiling a kernel takes."""
_RECENT, _OFTEN = 6, 3  # a call repeats once it has come in three of the last six passes
_FIRST_SHAPES = 32, 8  # that one kernel may have in a pass, without and with the same weights

_PASS, _IS_TRAINING, _LAST_PROMOTION, _LAST_FIRST = range(4)
_state = history.Table("passes")
_compiled = history.Table("compiled calls", 4096)
_lost = history.Table("time lost on the host", 4096)
_recent = history.Table("recent passes", 4096)  # the last pass, above a bit for each recent one
_first = history.Table("first passes", 4096)  # the pass, above the count of the shapes in it
_models: set[int] = set()
history.listeners.add(_models.clear)


def begin_training() -> None:
    """From now on a kernel's first shapes are compiled at once. If they stay, no step differs from another."""
    if not threads.is_own():
        _state[_IS_TRAINING] = 1


class _Thread(threading.local):
    is_passing = False


_thread = _Thread()


@contextlib.contextmanager
def passing() -> Iterator[None]:
    """The context of calls that will not come again, as when a trace has stopped."""
    before, _thread.is_passing = _thread.is_passing, True
    try:
        yield
    finally:
        _thread.is_passing = before


def end_pass() -> None:
    """Count a pass."""
    if not threads.is_own():
        _state[_PASS] += 1
        _models.clear()


def call_model(model: Any) -> None:
    """Note that the program, and no other Cell, calls this one."""
    if not threads.is_own():
        if id(model) in _models or len(_models) > 1000:  # the latter if they are made anew for each call
            end_pass()
        _models.add(id(model))


def demotions() -> int:
    """A number that grows whenever a call that was compiled may go back to the host."""
    return _compiled.losses


class Repeat(NamedTuple):
    """One kernel with one set of shapes."""

    number: int
    kernel: int
    """The number of the kernel and of its weights' shapes."""
    has_weights: bool
    loss: int
    """The nanoseconds that a call loses on the host, or 0 if those are not worth compiling for."""
    follows_compiled: bool
    """Whether an operand comes from a compiled kernel, for which the host would have to wait."""
    executable: int
    """The number of what would be compiled, which other shapes share if it takes padded buffers."""

    @property
    def is_settled(self) -> bool:
        """Whether it is compiled from now on."""
        return self.number in _compiled

    def is_compiled(self) -> bool:
        """Count the call, and say how it runs. An input pipeline's threads must leave no mark, as they race."""
        if threads.is_own():
            return False
        if self.number in _compiled:
            return True
        if _thread.is_passing:
            return False
        now = _state[_PASS] + 1
        if not (self._is_first(now) or self._repeats(now)):
            return False
        _compiled.put(self.number, 1)
        return True

    def _is_first(self, now: int) -> bool:
        if not _state[_IS_TRAINING]:
            return False
        first, count = divmod(_first[self.kernel] or now << 8, 1 << 8)
        if first == now:
            _state[_LAST_FIRST] = now
        elif self.follows_compiled and _state[_LAST_FIRST] == now:  # a new model, with a kernel that another has too
            first, count = now, 0
        if first != now or count == _FIRST_SHAPES[self.has_weights]:
            return False
        return bool(_first.put(self.kernel, first << 8 | count + 1))

    def _repeats(self, now: int) -> bool:
        if not (self.loss or self.follows_compiled or _state[_IS_TRAINING]):
            return False
        last, bits = divmod(_recent[self.number], 1 << _RECENT)
        bits = (bits << min(now - last, _RECENT) | 1) % (1 << _RECENT)
        _recent.put(self.number, now << _RECENT | bits)
        if bits.bit_count() >= _OFTEN:
            _state[_LAST_PROMOTION] = now
            return True
        is_downstream = self.follows_compiled and _state[_LAST_PROMOTION] == now
        return is_downstream or _lost.put(self.executable, _lost[self.executable] + self.loss) > 2 * COMPILING
