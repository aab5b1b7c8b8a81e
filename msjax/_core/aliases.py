"""Tensors that may be one and the same, depending on a branch or a loop that is being traced.

After `if t: x = x * 2` the variable holds a new Tensor, which on one path stands for the old one. A later write to
either has to reach the other on just that path.
"""

import weakref
from collections.abc import Iterator
from typing import NamedTuple

from msjax._core.dispatch import call
from msjax._core.scope import current
from msjax._core.tensor import Tensor, wrap
from msjax._kernels import elementwise


class Link(NamedTuple):
    """If `holds`, then `one` is `other`."""

    one: weakref.ref[Tensor]
    other: weakref.ref[Tensor]
    holds: Tensor


def link(one: Tensor, other: Tensor, holds: Tensor) -> None:
    """Note, for the rest of the running scope, that two Tensors are the same if `holds`."""
    first, second = weakref.ref(one), weakref.ref(other)
    current().links += [Link(first, second, holds), Link(second, first, holds)]


def possible_twins(tensor: Tensor) -> Iterator[tuple[Tensor, Tensor]]:
    """Each Tensor that `tensor` may be, with whether it is."""
    for scope in current().chain():
        for one, other, holds in scope.links:
            if one() is tensor and (twin := other()) is not None:
                yield twin, holds


def pass_on(written: Tensor) -> None:
    """Make a write to a Tensor reach those that it may be."""
    scope = current()
    for twin, holds in possible_twins(written):
        # Where it is not the same, it must lose neither its gradient nor, under mixed precision, its digits.
        no_grad, scope.no_grad = scope.no_grad, False
        try:
            chosen = call(elementwise.where, holds, wrap(written._stored()), wrap(twin._stored()))
        finally:
            scope.no_grad = no_grad
        twin._write(chosen._stored())
