"""One pass for the idiom `loss = net(x)` followed by `grad(net)(x)`.

MindSpore takes the gradient of the call that it has just made, so statistics move once, and the loss and the gradient
see the same dropout. An eager call after `set_grad()` is therefore recorded on a tape. In compiled code the Cell is
traced again from the state that the first call found, with the second call's writes dropped, and XLA merges the two.
"""

import contextlib
import operator
from collections.abc import Sequence
from typing import Any

from msjax._backend import tracing
from msjax._core.scope import current
from msjax._core.tensor import Tensor
from msjax._core.tracked import Tracked, same_setting
from msjax._transforms.autodiff.linearize import Pass, is_differentiable
from msjax._transforms.tree import split

_PASSES_KEPT = 2  # a discriminator sees a real and a made-up batch before either gradient is taken


def run_recorded(cell: Any, args: tuple[Any, ...]) -> Any:
    """Run `cell` eagerly, and keep what its gradients need."""
    passes = vars(cell).setdefault("_passes", [])
    del passes[: 1 - _PASSES_KEPT]
    sources = filter(is_differentiable, split(args, keep_parameters=True)[0])
    recorded = Pass(lambda _: cell._run(*args), (), sources, with_all_weights=True)
    passes.append((args, {tensor: tracing.bare(tensor._peek()) for tensor in recorded.sources}, recorded))
    return recorded.result


def recorded_pass(fn: Any, args: tuple[Any, ...], sources: Sequence[Tensor]) -> Pass | None:
    """Take the last recorded call of `fn` with these arguments, if nothing that it depends on has changed since."""
    passes = vars(fn).get("_passes") if isinstance(fn, Tracked) and not current().differentiating else None
    for place, (given, after, recorded) in reversed(list(enumerate(passes or ()))):
        if len(given) == len(args) and all(map(same_setting, given, args)) and passes:
            del passes[place]
            is_covered = all(tensor in after or getattr(tensor, "requires_grad", False) for tensor in sources)
            is_current = all(tracing.bare(tensor._read()) is array for tensor, array in after.items())
            return recorded if is_covered and is_current else None
    return None


def run_repeatably(cell: Any, args: tuple[Any, ...]) -> Any:
    """Trace `cell`, and note the earlier values of the state that it changes."""
    scope = current()
    before = dict(scope.values)
    result = cell._run(*args)
    changed = [tensor for tensor in scope.written if before.get(tensor) is not scope.values[tensor]]
    scope.last_calls[cell] = args, {t: before[t] if t in before else scope.discover(t) for t in changed}
    return result


def repeating(fn: Any, args: tuple[Any, ...]) -> contextlib.AbstractContextManager[Any]:
    """The context for tracing the gradient of `fn(*args)`, which repeats the last call if that had these arguments."""
    scope = current()
    given, earlier = scope.last_calls.pop(fn, ((), {})) if isinstance(fn, Tracked) else ((), {})
    same = len(given) == len(args) and all(map(operator.is_, given, args))
    return scope.rebinding(earlier) if earlier and same else contextlib.nullcontext()
