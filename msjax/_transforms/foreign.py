"""Calling plain JAX code from msjax's."""

from collections.abc import Callable
from typing import Any

import jax

from msjax._core import arrays
from msjax._core.scope import current
from msjax._core.tensor import strongly_typed, wrap
from msjax._transforms.tape import Tape
from msjax._transforms.tree import join, split


def call_jax(function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """Call a JAX function on Tensors as one differentiable operation, under the caller's x64 setting."""
    scope, callers_x64 = current(), jax.enable_x64.value
    leaves, skeleton = split((args, kwargs))
    skeletons = []

    def flat(*values: jax.Array) -> list[jax.Array]:
        with jax.enable_x64(callers_x64):
            positional, named = join(skeleton, map(arrays.narrowed, values), raw=True)
            outputs, structure = split(function(*positional, **named))
            skeletons.append(structure)
            return [strongly_typed(output._read()) for output in outputs]

    run = scope.execute_uncached if isinstance(scope, Tape) else scope.execute
    outputs = run(flat, [leaf._read() for leaf in leaves])
    return join(skeletons[0], map(wrap, outputs), raw=True)
