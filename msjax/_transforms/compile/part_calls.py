"""The calls that a function with graph breaks makes through programs of their own."""

from collections.abc import Callable, Hashable
from typing import Any

from msjax._core import overflow
from msjax._core.scope import current, thread
from msjax._transforms.compile import parts
from msjax._transforms.compile.jit import Call, cache_on, has_cache


def call_part(
    function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any], holder: Any, key: Hashable = "part"
) -> Any:
    """Call `function` through a program, if it can have one. `holder` is its Cell, or whatever else it belongs to."""
    scope, broken = current(), thread.broken
    is_whole = broken is not None and type(holder) not in broken and not scope.abstract and scope.capture is None
    if is_whole and overflow.open_watch() is None and all(map(parts.can_pass, (*args, *kwargs.values()))):
        return Call(function, args, kwargs, holder, key, is_part=True).run()
    return function(*args, **kwargs)


def call_lasting_part(
    function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any], holder: Any, key: Hashable
) -> Any:
    """`call_part` for a `holder` that may be made anew each time, as a lambda is, and would then compile each time.

    So it is a part only if an earlier trace has called it, and has not stopped within it.
    """
    capture, key = thread.scope.capture, ("part", key)
    if capture is None:
        return call_part(function, args, kwargs, holder, key) if has_cache(holder, key) else function(*args, **kwargs)
    was_recording = capture.is_recording
    result = function(*args, **kwargs)
    if capture.is_recording == was_recording:
        cache_on(holder, key, function)
    return result
