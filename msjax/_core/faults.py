"""Errors that depend on values, such as an index out of range, in code that runs without the host.

Such code carries a flag as part of its state. Once it has run, the flag waits here for the next read on the host.
"""

import atexit
import collections
import contextlib
import functools
import operator
import os
import traceback
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import jax
import numpy as np

from msjax._backend import extend
from msjax._backend.eager import ways
from msjax._backend.eager.held import Held, exported, is_lost, is_on_host
from msjax._core import arrays
from msjax._core.scope import ROOT, Scope, current, thread
from msjax._support import errors
from msjax._support.exits import fail_the_process

if TYPE_CHECKING:
    from msjax._core.tensor import Tensor

_MOST_WAITING = 64  # the oldest of that many flags has long been computed, so looking at it costs no wait
_MOST_FETCHED = 4  # one by one from an accelerator, where each takes as long as a small step does


class Fault(NamedTuple):
    """An error that code may turn out to have."""

    kind: type[Exception]
    requirement: str
    place: tuple[str, int]


NO_VALUE, INTEGER, FLOAT = _CULPRITS = range(3)
"""How a flag holds the offending value, which is added to the fault's number."""
_numbers: dict[Fault, int] = {}
waiting: collections.deque[jax.Array] = collections.deque()
unheeded: collections.deque[Any] = collections.deque(maxlen=_MOST_WAITING)
"""Those of them that no update of the weights has been made to depend on."""
if hasattr(os, "register_at_fork"):
    for queue in (waiting, unheeded):
        os.register_at_fork(after_in_child=queue.clear)  # a fork cannot wait for the device


@functools.cache
def _all_clear() -> jax.Array:
    return arrays.to_device(np.zeros(2, np.int32))


class _Flag:
    """Stands where a Tensor would in a scope's state, and holds a fault's number, or 0, and the offending value.

    Outside all scopes it is always clear, and what it is given joins the queue.
    """

    _home, _view, _mirror, _exclusive = ROOT, None, None, False

    @property
    def _array(self) -> jax.Array:
        return _all_clear()

    @_array.setter
    def _array(self, flag: jax.Array) -> None:
        waiting.append(flag)
        unheeded.append(flag)

    def _read(self, scope: Scope | None = None) -> Any:
        return (scope or current()).read(FLAG)

    _stored = _read


FLAG = cast("Tensor", _Flag())


def number_of(fault: Fault) -> int:
    """The number that stands for `fault` in a flag."""
    if not _numbers:  # only now, so that the hook runs before JAX shuts its backends down
        atexit.register(_report_at_exit)
    return _numbers.setdefault(fault, (len(_numbers) + 1) * len(_CULPRITS))


@functools.partial(jax.jit, inline=True)
def unless_faulty(new: jax.Array, old: jax.Array, flag: jax.Array) -> jax.Array:
    """`new`, or `old` if the flag shows a fault."""
    return jax.lax.select(are_clear(flag), new, old)


def are_clear(*flags: jax.Array) -> jax.Array:
    """Whether none of them shows a fault."""
    return functools.reduce(operator.and_, [flag[0] == 0 for flag in flags])


def first_of(flags: jax.Array) -> jax.Array:
    """Of a stack of flags, the first that shows a fault."""
    return flags[(flags[:, 0] != 0).argmax()] if len(flags) else FLAG._read()


def raise_pending() -> None:
    """Wait for the code that may have found a fault, and raise the first."""
    for scope in thread.scope.chain():
        if FLAG in scope.written and (flag := extend.concrete_value(scope.values[FLAG])) is not None:
            waiting.append(flag)
            scope.values[FLAG] = _all_clear()
    if waiting:
        unheeded.clear()
        fetch()
        _raise_from(len(waiting))


def heed() -> None:
    """Before a Parameter is changed by hand, raise what the checks of an eager step have found."""
    if unheeded and any(type(flag) is Held for flag in unheeded):
        raise_pending()


def raise_overdue() -> None:
    """Keep the queue short in a loop that reads nothing."""
    if len(waiting) > _MOST_WAITING:
        _raise_from(len(waiting) - _MOST_WAITING)
        fetch(also_deferred=False)


def fetch(*, also_deferred: bool = True) -> None:
    """On an accelerator, start to bring the waiting flags to the host. Many become one first."""
    if not ways.is_accelerated():
        return
    if len(waiting) > _MOST_FETCHED:
        _merge_oldest()
    for flag in tuple(waiting):
        is_deferred = type(flag) is Held and flag.promise is not None
        if not (is_on_host(flag) or is_lost(flag)) and (also_deferred or not is_deferred):
            exported(flag).copy_to_host_async()


@jax.jit
def _first_among(flags: list[jax.Array]) -> jax.Array:
    return first_of(jax.numpy.stack(flags))


def _can_be_merged(flag: Any) -> bool:
    return flag.promise is None if type(flag) is Held else _own_copy(flag).devices() == {ways.default_device()}


def _own_copy(flag: Any) -> jax.Array:
    """Each device of a mesh has the whole flag."""
    array = exported(flag)
    return array if len(array.sharding.device_set) == 1 else array.addressable_data(0)


def _merge_oldest() -> None:
    flags: list[jax.Array] = []
    with contextlib.suppress(IndexError):  # another thread may look too
        while len(flags) < _MOST_WAITING and _can_be_merged(waiting[0]):
            flag = waiting.popleft()
            if not is_on_host(flag) or np.asarray(flag)[0]:  # a clear one on the host is done with
                flags.append(_own_copy(flag))
    if len(flags) > _MOST_FETCHED:
        with extend.in_trace(extend.EAGER_TRACE):
            flags = [_first_among(flags + flags[-1:] * (_MOST_WAITING - len(flags)))]
    waiting.extendleft(reversed(flags))


def _report_at_exit() -> None:
    try:
        raise_pending()
    except Exception as error:
        traceback.print_exception(error, limit=0)
        fail_the_process()


def _raise_from(count: int) -> None:
    for _ in range(count):
        try:
            flag = waiting.popleft()
        except IndexError:  # another thread has looked
            return
        number, value = (0, 0) if is_lost(flag) else np.asarray(flag)
        if number:
            waiting.clear()
            unheeded.clear()
            index, how = divmod(number, len(_CULPRITS))
            kind, requirement, place = list(_numbers)[index - 1]
            found = (
                "" if how == NO_VALUE else f", but got {np.int32(value).view(np.float32) if how == FLOAT else value}"
            )
            where = "Compiled code found this at {}, line {}, and left its Parameters as they were.".format(*place)
            raise errors.explained(kind, f"{requirement}{found}. {where}")
