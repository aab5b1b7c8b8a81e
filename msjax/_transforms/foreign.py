"""Calling plain JAX code from msjax's."""

from collections.abc import Callable
from typing import Any

from msjax._backend import tracing
from msjax._core import arrays
from msjax._core.scope import current
from msjax._core.tensor import strongly_typed, wrap
from msjax._transforms.tree import join, split


def call_jax(function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """Call a JAX function on Tensors, under the caller's x64 setting."""
    leaves, skeleton = split((args, kwargs))
    values = [tracing.constant(leaf._read()) if current().no_grad else leaf._read() for leaf in leaves]
    positional, named = join(skeleton, map(arrays.narrowed, values), raw=True)
    outputs, structure = split(function(*positional, **named))
    return join(structure, [wrap(strongly_typed(output._read())) for output in outputs], raw=True)
