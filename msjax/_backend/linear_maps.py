"""A linear map that is given with its transpose, for one that JAX cannot transpose by itself. It needs `jax.extend`."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
from jax.extend import core
from jax.interpreters import ad, batching, mlir

Map = Callable[[list[Any], list[Any]], list[Any]]
"""From some known arrays and those in which it is linear. A transpose takes and gives `None` for zeros."""

_primitive = core.Primitive("linear_map")
_primitive.multiple_results = True


def apply(forward: Map, transpose: Map, known: Sequence[Any], linear: Sequence[Any], types: Sequence[Any]) -> list[Any]:
    """`forward(known, linear)`, with results of `types`. Both maps must be differentiable, and hold no tracer."""
    settings = {"forward": forward, "transpose": transpose, "count": len(known), "types": tuple(types)}
    return list(_primitive.bind(*known, *linear, **settings))


def _run(*arrays: Any, forward: Map, count: int, **_: Any) -> list[Any]:
    return forward(list(arrays[:count]), list(arrays[count:]))


def _jvp(primals: Sequence[Any], tangents: Sequence[Any], **settings: Any) -> Any:
    places = [place for place, tangent in enumerate(tangents) if type(tangent) is not ad.Zero]

    def run(*varying: Any) -> list[Any]:
        replaced = dict(zip(places, varying, strict=True))
        return _run(*(replaced.get(place, array) for place, array in enumerate(primals)), **settings)

    return jax.jvp(run, [primals[place] for place in places], [tangents[place] for place in places])


def _transposed(cotangents: Sequence[Any], *arrays: Any, transpose: Map, count: int, **_: Any) -> list[Any]:
    found = transpose(list(arrays[:count]), [None if type(each) is ad.Zero else each for each in cotangents])
    pairs = zip(found, arrays[count:], strict=True)
    return [None] * count + [each if ad.is_undefined_primal(array) else None for each, array in pairs]


def _batched(
    arrays: Sequence[Any], axes: Sequence[Any], *, forward: Map, transpose: Map, count: int, types: Any
) -> Any:
    size = next(array.shape[axis] for array, axis in zip(arrays, axes, strict=True) if axis is not None)
    of_known, of_linear = list(axes[:count]), list(axes[count:])

    def batched_transpose(known: list[Any], cotangents: list[Any]) -> list[Any]:
        found = jax.vmap(transpose, (of_known, 0), axis_size=size)(known, cotangents)
        pairs = zip(found, of_linear, strict=True)
        return [c if c is None else c.sum(0) if axis is None else jnp.moveaxis(c, 0, axis) for c, axis in pairs]

    stacked = [jax.core.ShapedArray((size, *aval.shape), aval.dtype) for aval in types]
    batched_forward = jax.vmap(forward, (of_known, of_linear))
    return apply(batched_forward, batched_transpose, arrays[:count], arrays[count:], stacked), [0] * len(types)


_primitive.def_impl(_run)
_primitive.def_abstract_eval(lambda *_, types, **__: list(types))
ad.primitive_jvps[_primitive] = _jvp
ad.primitive_transposes[_primitive] = _transposed
batching.primitive_batchers[_primitive] = _batched
mlir.register_lowering(_primitive, mlir.lower_fun(_run, multiple_results=True))


def outputs_reached(jaxpr: core.Jaxpr, sources: Iterable[core.Var]) -> list[int]:
    """The places of the outputs to which a derivative by `sources` may flow."""
    reached = set(sources)

    def is_reached(atom: Any) -> bool:
        return isinstance(atom, core.Var) and atom in reached

    for eqn in jaxpr.eqns:
        if eqn.primitive.name == "stop_gradient" or not any(map(is_reached, eqn.invars)):
            continue
        outputs: list[Any] = list(eqn.outvars)
        if eqn.primitive.name in ("cond", "jit"):
            outputs = []
            for inner in core.jaxprs_in_params(eqn.params):
                operands = zip(inner.invars[::-1], eqn.invars[::-1], strict=False)  # a `cond` begins with its index
                places = outputs_reached(inner, [var for var, atom in operands if is_reached(atom)])
                outputs += [eqn.outvars[place] for place in places]
        reached.update(var for var in outputs if jnp.issubdtype(var.aval.dtype, jnp.inexact))
    return [place for place, atom in enumerate(jaxpr.outvars) if is_reached(atom)]
