"""Choosing how a call runs. No choice depends on a clock or on a cache, so a seeded program repeats to the bit."""

import functools
import math
from collections.abc import Callable, Hashable, Sequence
from typing import Any

import jax

from msjax._backend import tpu
from msjax._backend.eager import deferring, history, host, padded, patterns, repeats, runners, ways
from msjax._backend.eager.forms import Form, is_local
from msjax._backend.eager.graph import Sizes, Type
from msjax._backend.eager.held import forms_of
from msjax._backend.eager.repeats import COMPILING, Repeat
from msjax._backend.eager.routines import Routine, Trace
from msjax._backend.eager.runners import Call, Runner
from msjax._backend.precision import switches

_BRIEF = 5e4  # nanoseconds on the host, not much more than it takes to start a compiled kernel and to get at its result
_PER_TRANSFER, _PER_BYTE = 2e5, 0.25  # nanoseconds to move an array from or to an accelerator
_MOST_MOVED = 2**24  # bytes, of which JAX keeps a copy on the host for as long as their arrays live
_RUNNERS_KEPT = 4096

_X64, _PRECISION, _DEVICE = jax.enable_x64, jax.default_matmul_precision, jax.default_device
_PARTITIONABLE, _DEBUG_NANS = jax.threefry_partitionable, jax.debug_nans


class _Choices:
    forgotten = 0
    """How often they have been."""


def _modes() -> tuple[Any, ...]:
    return _X64.value, _PRECISION.value, switches.value, _DEVICE.value, _PARTITIONABLE.value, _DEBUG_NANS.value


def run(routine: Routine, arrays: Sequence[Any], *, owns_first: bool = False) -> Any:
    """Call `routine` on concrete arrays. With `owns_first` it may overwrite the first, which has to be `Held`."""
    return _runner(routine, owns_first, _modes(), *forms_of(arrays))(arrays)


def runner_for(routine: Routine, arrays: Sequence[Any]) -> Runner:
    """What `run` would give these arrays to."""
    return _runner(routine, False, _modes(), *forms_of(arrays))


def lasting(runner: Runner) -> Runner | None:
    """What `runner` comes down to for as long as the `circumstances` stay, unless that is still open."""
    return runner.lasting() if isinstance(runner, _Contested) else runner


def circumstances() -> Hashable:
    """All but the forms of its operands that the way of a call depends on."""
    return _modes(), deferring.takes_brief_calls(), _Choices.forgotten, repeats.demotions()


@functools.lru_cache(maxsize=_RUNNERS_KEPT)
def _runner(routine: Routine, owns_first: bool, modes: tuple[Any, ...], *forms: Form) -> Runner:
    call = Call(routine.family, routine.sizes, forms, modes, owns_first)
    local = is_local(forms)
    way = ways.preferred() if local and not routine.family.is_program and not _DEBUG_NANS.value else "compiled"
    runner = _for_cpu(call) if way == "host" else _for_accelerator(call) if way == "padded" else None
    return runner or runners.compiled(call, is_local=local)


def _traces(call: Call) -> tuple[patterns.Traces, patterns.Vector]:
    types = [Type(form.shape, form.dtype) for form in call.forms]
    return patterns.traces_of(call.family, types, call.sizes, call.modes), patterns.vector_of(types, call.sizes)


def _any_trace(call: Call) -> tuple[Trace, Sizes]:
    if found := call.family.given_trace(call.sizes, padded=False):
        return found
    traces, vector = _traces(call)
    return traces.for_host(vector, is_general=call.family.is_general)


def _on_host(call: Call, budget: float) -> tuple[Runner, host.Bound] | None:
    result = runners.on_host(call, *_any_trace(call))
    return result if result is not None and result[1].cost <= budget else None


def _for_cpu(call: Call) -> Runner | None:
    """Brief calls run on the host, and long ones are compiled. Those between are compiled if they repeat."""
    if (found := _on_host(call, COMPILING)) is None:
        return None
    runner, bound = found
    is_brief = bound.cost <= _BRIEF and not _follows_compiled(call)
    if is_brief and not _has_weights(call):
        return runner
    repeat = _repeat(call, int(bound.loss) if bound.loss > _BRIEF else 0)
    return _Contested(runner, functools.partial(runners.compiled, call), repeat, is_brief)


def _for_accelerator(call: Call) -> Runner | None:
    """The same, but moving an operand to the host is never brief, and sizes that keep changing are padded."""
    on_device = [math.prod(form.room) * form.dtype.itemsize for form in call.forms if form.room is not None]
    moving = _PER_BYTE * sum(on_device)
    found = _on_host(call, COMPILING - moving) if sum(on_device) <= _MOST_MOVED else None
    if found is not None and found[1].cost <= _BRIEF and not on_device:
        return found[0]
    if tpu.is_in_use() and tpu.cannot_run(_any_trace(call)[0].jaxpr):
        return runners.on_cpu(call)
    pads = _padded_trace(call)

    def compiled() -> Runner:
        return (pads and runners.on_padded_buffers(call, *pads)) or runners.compiled(call)

    if found is None:
        return compiled()
    loss = int(found[1].cost + moving + _PER_TRANSFER * (len(on_device) + 1))
    return _Contested(found[0], compiled, _repeat(call, loss, pads and padded.buffer_shapes(*pads)), is_brief=False)


def _padded_trace(call: Call) -> tuple[Trace, Sizes] | None:
    if not call.family.is_general:
        return call.family.given_trace(call.sizes, padded=True)
    history.listeners.add(forget_choices)  # this choice alone is kept although it depends on the history
    return padded.trace_for(call.family, call.forms, *_traces(call))


def _follows_compiled(call: Call) -> bool:
    return any(form.room is not None and form.sharding is None for form in call.forms)


def _has_weights(call: Call) -> bool:
    return any(form.sharding for form in call.forms)


def _repeat(call: Call, loss: int, buffers: Any = None) -> Repeat:
    """`buffers` has the shapes for which a padded call is compiled."""
    weights = [form.shape if form.sharding else len(form.shape) for form in call.forms]
    kernel = history.number_of((call.family.name, weights, [form.dtype.char for form in call.forms]))
    number = history.number_of((kernel, [form.shape for form in call.forms], call.sizes))
    executable = history.number_of((kernel, buffers)) if buffers else number
    return Repeat(number, kernel, _has_weights(call), loss, _follows_compiled(call), executable)


class _Contested:
    """Runs a call on the host until it is worth compiling. A brief one can be that only as a part of a step."""

    __slots__ = ("_compile", "_compiled", "_is_brief", "_on_host", "_repeat")

    def __init__(self, on_host: Runner, compile: Callable[[], Runner], repeat: Repeat, is_brief: bool) -> None:
        self._on_host, self._compile, self._repeat, self._is_brief = on_host, compile, repeat, is_brief
        self._compiled: Runner | None = None

    def __call__(self, arrays: Sequence[Any]) -> Any:
        if (self._is_brief and not deferring.takes_brief_calls()) or not self._repeat.is_compiled():
            return self._on_host(arrays)
        if self._compiled is None:
            self._compiled = self._compile()
        return self._compiled(arrays)

    def lasting(self) -> Runner | None:
        if self._is_brief and not deferring.takes_brief_calls():
            return self._on_host
        return self._compiled if self._repeat.is_settled else None


def forget_choices() -> None:
    """Choose anew how each call runs. Traces and executables stay."""
    _runner.cache_clear()
    ways.forget()
    _Choices.forgotten += 1
