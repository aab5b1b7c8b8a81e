"""Trading memory for time in the backward pass."""

from collections.abc import Callable
from typing import Any

import jax

from msjax._core.scope import current
from msjax._transforms.paths import run_apart


def checkpointed(body: Callable[[], Any]) -> Any:
    """`body()`. In compiled code its gradient computes the intermediate values again rather than storing them."""
    outer = current()
    return run_apart(body, jax.checkpoint) if outer.compiling or outer.narrow else body()
