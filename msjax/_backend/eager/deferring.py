"""When the compiled kernels of an eager training step wait, so that the whole step can run as one program.

A step begins with a tape, and ends with the call that updates the weights or with a read outside any tape. Shapes and
dtypes are known without running anything, so their errors are raised as ever. Only the main thread defers.
"""

import contextlib
import threading
from collections.abc import Iterator, Sequence
from typing import Any

from msjax._backend.eager import fusing, held, stretches, ways
from msjax._backend.eager.held import Held
from msjax._backend.eager.stretches import Stretch
from msjax._backend.eager.work import Bundle, Work

_LONGEST = 20_000  # operations in a stretch, which keeps their inputs alive
_LARGE_WEIGHT, _LARGE_MODEL = 2**12, 2**15  # elements, up to which an optimizer's step is likely to run on the host


class _Step:
    is_allowed = True
    thread: int | None = None
    """The one whose step is under way."""
    depth = 0
    weights = largest_weight = 0
    has_update = False
    stretch: Stretch | None = None


_step = _Step()


def allow(is_allowed: bool) -> None:
    """Say whether anything may be deferred."""
    finish()
    _step.is_allowed = is_allowed


def is_on() -> bool:
    """Whether the running code is within a step."""
    if _step.thread != threading.get_ident():
        return False
    return _step.depth > 0 or (_step.stretch is not None and _step.stretch.is_open)


def takes_brief_calls() -> bool:
    """Whether a step is under way whose weights XLA updates. The host would have to wait for those."""
    return _step.weights > _LARGE_MODEL and _step.largest_weight > _LARGE_WEIGHT and is_on()


def note_weight(size: int) -> None:
    """The tape follows a weight of so many elements."""
    if _step.thread == threading.get_ident():
        _step.weights, _step.largest_weight = _step.weights + size, max(size, _step.largest_weight)


def would_wait_for(array: Any) -> bool:
    """Whether reading `array` on the host would hold up a step."""
    if held.is_on_host(array):
        return False
    return is_deferred(array) or takes_brief_calls() or (is_on() and ways.is_accelerated())


@contextlib.contextmanager
def step(*, begins: bool) -> Iterator[None]:
    """The context of a pass, or of a function with graph breaks. Unless it is within another, it may begin a step."""
    if not _step.is_allowed or threading.current_thread() is not threading.main_thread():
        yield
        return
    if begins and not _step.depth:
        finish()
        fusing.count_step()
        _step.weights = _step.largest_weight = 0
    before = _step.depth
    try:
        _step.thread, _step.depth = threading.get_ident(), before + 1
        yield
    finally:
        _step.depth = before


def defer(work: Work | Bundle, arrays: Sequence[Any], place: tuple[Any, bool]) -> list[Held]:
    """The results of `work` on `arrays`, which are computed when the first is needed."""
    with stretches.lock:
        stretch = _step.stretch
        if stretch is None or not stretch.is_open or stretch.place != place or stretch.length > _LONGEST:
            finish()
            stretch = _step.stretch = Stretch(place)
        return stretch.add(work, arrays)


def has_room_for(bundle: Bundle) -> bool:
    """Whether no stretch would end among its works, were they deferred one by one."""
    return (_step.stretch.length if _step.stretch else 0) + bundle.length <= _LONGEST


def is_deferred(array: Any) -> bool:
    """Whether `array` is a result that the running code can add further work to."""
    return type(array) is Held and array.promise is not None and array.promise.is_open and is_on()


def as_state(new: Any, old: Any) -> Any:
    """`new` in the form in which a Parameter keeps it in place of `old`."""
    with stretches.lock:
        if is_deferred(new):
            return new.promise.succeeding(new, old)
    return held.sent(new)


def note_update() -> None:
    """An optimizer's step has been deferred."""
    _step.has_update = True


def end_call(*, is_last: bool = False) -> None:
    """Start the work, if the call that now returns to the program has updated the weights or `is_last` in a step."""
    if (_step.has_update or is_last) and not _step.depth and _step.thread == threading.get_ident():
        finish()


def finish() -> None:
    """Start all that is waiting."""
    with stretches.lock:
        stretch, _step.stretch, _step.has_update = _step.stretch, None, False
        if stretch is not None and stretch.is_open:
            stretch.run()
