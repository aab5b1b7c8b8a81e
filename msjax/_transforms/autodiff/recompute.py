"""Trading memory for time in the backward pass."""

from collections.abc import Callable
from typing import Any

import jax

from msjax._core.scope import Scope, current
from msjax._support import errors
from msjax._transforms.paths import run_in


def checkpointed(body: Callable[[], Any]) -> Any:
    """`body()`. In compiled code its gradient computes the intermediate values again rather than storing them."""
    outer = current()
    if not (outer.compiling or outer.narrow):
        return body()
    scope = Scope(outer)
    scope.abstract = True
    try:
        with outer.wide():
            result, changes = jax.checkpoint(lambda: run_in(scope, body))()
    except errors.Uncompilable:
        if outer.abstract:
            raise
        return body()
    changes.apply()
    return result.unpack()
