"""One pass for the idiom `loss = net(x)` followed by `grad(net)(x)`.

MindSpore takes the gradient of the call that it has just made, so statistics move once, and the loss and the gradient
see the same dropout. A call after `set_grad()` is therefore recorded on a tape. MindSpore's compiler does the same for
any Cell, and a tape for each would be wasteful: such a Cell is traced again from the state that the first call found,
with the second call's writes dropped, and XLA merges the two. Graph code that runs eagerly outside any scope cannot go
back to an earlier state, so it does use a tape, but only for a Cell that has had a gradient function.
"""

import contextlib
from collections.abc import Sequence
from typing import Any, NamedTuple

from msjax._backend import tracing
from msjax._core.scope import ROOT, Scope, current, thread
from msjax._core.tensor import Tensor
from msjax._core.tracked import Tracked, fields_of, same_setting
from msjax._transforms.autodiff.linearize import Pass, is_differentiable
from msjax._transforms.tree import split

_CALLS_KEPT = 2  # a discriminator sees a real and a made-up batch before either gradient is taken


class _Recorded(NamedTuple):
    args: tuple[Any, ...]
    after: dict[Tensor, Any]  # the arrays that the call left in its sources
    taped: Pass


class _Traced(NamedTuple):
    args: tuple[Any, ...]
    before: dict[Tensor, Any]  # the arrays that the call found in what it changed


def _calls_of(cell: Any, scope: Scope) -> list[_Recorded | _Traced]:
    """Eager records live on the Cell, so that they go when it goes. Those of a trace go with that."""
    return vars(cell).setdefault("_passes", []) if scope is ROOT else scope.last_calls.setdefault(cell, [])


def note_differentiated(fn: Any) -> None:
    """`fn` has a gradient function."""
    if isinstance(fn, Tracked):
        _calls_of(fn, ROOT)


def awaits_gradient(cell: Any) -> bool:
    """Whether `run_for_gradient` should make a call of `cell`."""
    if thread.in_graph and (thread.scope.capture is not None or "_passes" in fields_of(cell)):
        return True
    return thread.scope.compiling or cell.requires_grad


def run_for_gradient(cell: Any, args: tuple[Any, ...]) -> Any:
    """Run `cell`, and keep what a gradient of this very call would need."""
    scope = current()
    # A program that spans ranks or stages has no values, but is cut into pieces, across which XLA would merge nothing.
    can_tape = not scope.abstract or (not scope.transforms and getattr(scope.capture, "wide_call", None) is not None)
    wants_tape = cell.requires_grad or (thread.in_graph and scope is ROOT)
    is_taped = wants_tape and thread.records_calls and not scope.differentiating and can_tape
    is_repeatable = scope.compiling or (thread.in_graph and scope is not ROOT)
    if not (is_taped or is_repeatable) or scope is not thread.scope:
        return cell._run_(*args)
    calls = _calls_of(cell, scope)
    del calls[: 1 - _CALLS_KEPT]
    if is_taped:
        sources = filter(is_differentiable, split(args, keep_parameters=True)[0])
        taped = Pass(lambda _: cell._run_(*args), (), sources, with_all_weights=True)
        calls.append(_Recorded(args, {tensor: tensor._stored() for tensor in taped.sources}, taped))
        return taped.result
    before = dict(scope.values)
    result = cell._run_(*args)
    changed = [tensor for tensor in scope.written if before.get(tensor) is not scope.values[tensor]]
    calls[:] = [_Traced(args, {t: before[t] if t in before else scope.discover(t) for t in changed})]
    return result


def has_calls(fn: Any) -> bool:
    """Whether calls of `fn` are waiting for their gradients."""
    return isinstance(fn, Tracked) and bool(_calls_of(fn, current()))


def take_call(fn: Any, args: tuple[Any, ...]) -> _Recorded | _Traced | None:
    """The last call of `fn` with these arguments, which no other gradient then gets."""
    calls = _calls_of(fn, current()) if isinstance(fn, Tracked) else []
    for place, call in reversed(list(enumerate(calls))):
        if len(call.args) == len(args) and all(map(same_setting, call.args, args)):
            return calls.pop(place)
    return None


def recorded_pass(call: _Recorded | _Traced | None, sources: Sequence[Tensor]) -> Pass | None:
    """The tape of `call`, if it follows these sources and none that it follows has changed since."""
    if not isinstance(call, _Recorded):
        return None
    is_covered = all(tensor in call.after or getattr(tensor, "requires_grad", False) for tensor in sources)
    is_current = all(tracing.bare(tensor._stored()) is tracing.bare(array) for tensor, array in call.after.items())
    return call.taped if is_covered and is_current else None


def repeating(call: _Recorded | _Traced | None) -> contextlib.AbstractContextManager[Any]:
    """The context in which tracing a Cell again repeats `call`."""
    return current().rebinding(call.before) if isinstance(call, _Traced) and call.before else contextlib.nullcontext()
