"""A traced network as a serialized `jax.export.Exported`."""

from collections.abc import Iterator, Sequence
from typing import Any

import jax
import numpy as np
from jax import export

from msjax._backend import extend
from msjax._export._scope import at
from msjax._export._tracing import Traced
from msjax._transforms.tree import join


def obstacles(traced: Traced) -> Iterator[str]:
    """What a function of its inputs alone cannot do."""
    yield from traced.obstacles
    yield from (f"a change to the Parameter {parameter.name!r}" for parameter in traced.written)
    yield from (
        at("a result whose shape depends on values", call.place) for call in traced.calls.values() if call.new_size
    )
    for name in extend.primitive_names(traced.jaxpr):
        if name in ("random_bits", "random_gamma"):
            yield "random numbers"
        elif name.endswith("callback"):
            yield "a call back into Python"


def serialize(traced: Traced, platforms: Sequence[str] | None) -> bytearray:
    """The file's content. The weights are constants of the program."""
    weights = [np.asarray(parameter._read()) for parameter in traced.parameters]

    def network(*inputs: jax.Array) -> Any:
        return join(traced.result, extend.evaluate(traced.jaxpr, [*weights, *inputs]), raw=True)

    kinds = [jax.ShapeDtypeStruct(aval.shape, aval.dtype) for aval in traced.jaxpr.in_avals[len(weights) :]]
    with jax.enable_x64(True):
        return export.export(jax.jit(network), platforms=platforms)(*kinds).serialize()
