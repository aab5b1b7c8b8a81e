"""Running a function and keeping what its reverse-mode derivative needs."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import jax

from msjax._core.scope import Scope, current
from msjax._core.tensor import Tensor, wrap
from msjax._transforms.lift import run_in
from msjax._transforms.tree import Packed

Body = Callable[[list[Tensor]], Any]
"""The function to differentiate. It takes a Tensor for each input, and closes over the weights."""


class Linearized(NamedTuple):
    """A result, and the map from cotangents of its leading arrays to those of the inputs and weights."""

    result: Packed
    pull: Callable[[list[jax.Array]], list[jax.Array]]


def with_inputs(body: Body, inputs: Sequence[Tensor], arrays: Sequence[Any]) -> Any:
    """Call `body` on new Tensors of `arrays`. What it writes to them in place reaches `inputs`."""
    boxes = [wrap(array) for array in arrays]
    result = body(boxes)
    for tensor, box, array in zip(inputs, boxes, arrays, strict=True):
        if box._array is not array:
            tensor._write(box._read())
    return result


def linearize(
    body: Body, inputs: Sequence[Tensor], weights: Sequence[Tensor], outputs_of: Callable[[Packed], list[Any]]
) -> Linearized:
    """Run `body` under `jax.vjp`. `outputs_of` picks the arrays of the result that are differentiated."""
    outer = current()
    scope, count = Scope(outer), len(inputs)

    def forward(*arrays: jax.Array) -> tuple[list[jax.Array], Any]:
        bound = zip(weights, arrays[count:], strict=True)
        result, changes = run_in(scope, lambda: with_inputs(body, inputs, arrays[:count]), bound)
        return outputs_of(result), (result, changes)

    primals = [tensor._read(outer) for tensor in (*inputs, *weights)]
    with outer.wide():
        _, vjp, (result, changes) = jax.vjp(forward, *primals, has_aux=True)
    changes.apply()

    def pull(cotangents: list[jax.Array]) -> list[jax.Array]:
        with current().wide():
            return list(vjp(cotangents))

    return Linearized(result, pull)
