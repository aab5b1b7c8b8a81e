"""Trading memory for time in the backward pass."""

import contextlib
from collections.abc import Callable
from typing import Any

import jax

from msjax._backend import extend
from msjax._core.scope import current
from msjax._transforms.autodiff.tape import Tape
from msjax._transforms.paths import run_apart


def checkpointed(body: Callable[[], Any]) -> Any:
    """`body()`. Its gradient computes the intermediate values again rather than storing them."""
    outer, trace = current(), extend.current_trace()
    if outer.compiling or outer.narrow:
        return run_apart(body, jax.checkpoint)
    with trace.replaying() if isinstance(trace, Tape) else contextlib.nullcontext():
        return body()
