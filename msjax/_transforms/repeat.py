"""One pass for the idiom `loss = net(x)` followed by `grad(net)(x)`.

MindSpore takes the gradient of the call that it has just made, so statistics move once, and the loss and the gradient
see the same dropout. msjax runs the Cell again from the state that the first call found, and drops the second call's
writes. In compiled code XLA then merges the two.
"""

import contextlib
import operator
from typing import Any

from msjax._core.random import default_generator
from msjax._core.scope import ROOT, Scope, current
from msjax._core.tensor import Tensor
from msjax._core.tracked import Tracked


def _state(cell: Any, scope: Scope) -> dict[Tensor, Any]:
    """What a call can change. A scope lists its writes, but eager code has none to ask."""
    if scope is not ROOT:
        return dict(scope.values)
    return {tensor: tensor._read(scope) for tensor in (*cell.get_parameters(), default_generator._state)}


def run_repeatably(cell: Any, args: tuple[Any, ...]) -> Any:
    """Run `cell`, and note the earlier values of the state that it changes."""
    scope = current()
    before = _state(cell, scope)
    result = cell._run(*args)
    changed = [tensor for tensor, array in _state(cell, scope).items() if before.get(tensor) is not array]
    earlier = {tensor: before[tensor] if tensor in before else scope.discover(tensor) for tensor in changed}
    scope.last_calls[cell] = args, earlier
    return result


def repeating(fn: Any, args: tuple[Any, ...]) -> contextlib.AbstractContextManager[Any]:
    """The context for differentiating `fn(*args)`, which repeats the last call of `fn` if that had these arguments."""
    scope = current()
    given, earlier = scope.last_calls.pop(fn, ((), {})) if isinstance(fn, Tracked) else ((), {})
    same = len(given) == len(args) and all(map(operator.is_, given, args))
    return scope.rebinding(earlier) if earlier and same else contextlib.nullcontext()
