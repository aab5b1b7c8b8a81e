"""Traces and jaxprs through `jax.extend`, which promises less stability than the rest of JAX."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import jax
from jax.extend import core
from jax.interpreters import ad, batching, mlir

Trace = Any
Jaxpr = core.ClosedJaxpr
OpenJaxpr, Literal, Var = core.Jaxpr, core.Literal, core.Var

with jax.core.eval_context():
    EAGER_TRACE: Trace = core.find_top_trace(())


def current_trace() -> Trace:
    """The trace of the innermost JAX transform."""
    return core.find_top_trace(()) or EAGER_TRACE


def in_trace(trace: Trace) -> Any:
    """A context whose JAX operations belong to `trace`, whichever transforms have begun since."""
    return core.set_current_trace(trace)


def concrete_value(tracer: Any) -> jax.Array | None:
    """The value behind a tracer of eager differentiation, or `None` where only its type is known."""
    try:
        return core.concrete_or_error(None, tracer)
    except jax.errors.ConcretizationTypeError:
        return None


_marker = core.Primitive("msjax_input")
_marker.def_abstract_eval(lambda *, aval, index: aval)


def bind_marker(trace: Trace, aval: Any, index: int) -> jax.Array:
    """A value in `trace` that `markers_to_inputs` will turn into an input."""
    with in_trace(trace):
        return _marker.bind(aval=aval, index=index)


def markers_to_inputs(closed: Jaxpr, order: Sequence[int]) -> Jaxpr:
    """Give a jaxpr without inputs one for each marker, in the given order of their indices."""
    variables = {eqn.params["index"]: eqn.outvars[0] for eqn in closed.eqns if eqn.primitive is _marker}
    eqns = [eqn for eqn in closed.eqns if eqn.primitive is not _marker]
    return Jaxpr(closed.jaxpr.replace(invars=[variables[index] for index in order], eqns=eqns), closed.consts)


def evaluate(closed: Jaxpr, arrays: Sequence[Any]) -> list[jax.Array]:
    """Run a jaxpr in the current trace."""
    return jax.core.eval_jaxpr(closed.jaxpr, closed.consts, *arrays)


def equations(jaxprs: Iterable[core.Jaxpr]) -> Iterator[core.JaxprEqn]:
    """Every equation, those in calls, branches and loops included."""
    pending = list(jaxprs)
    while pending:
        for eqn in pending.pop().eqns:
            yield eqn
            pending.extend(core.jaxprs_in_params(eqn.params))


def primitive_names(closed: Jaxpr) -> Iterator[str]:
    """The primitive of every equation, those in branches and loops included."""
    return (eqn.primitive.name for eqn in equations([closed.jaxpr]))


def drop_constant_outputs(function: Callable[[Any], Any], argument: Any) -> list[Any]:
    """The flat outputs of `function(argument)`, with `None` for each that does not depend on the argument."""
    closed = jax.make_jaxpr(function)(argument)
    dependent = set(closed.jaxpr.invars)
    for eqn in closed.eqns:
        if any(isinstance(atom, core.Var) and atom in dependent for atom in eqn.invars):
            dependent.update(eqn.outvars)
    outputs = zip(evaluate(closed, jax.tree.leaves(argument)), closed.jaxpr.outvars, strict=True)
    return [value if isinstance(atom, core.Var) and atom in dependent else None for value, atom in outputs]


def linear_primitive(
    name: str, run: Callable[..., jax.Array], shape: Callable[..., Any], transposed: Callable[..., Any], refusal: str
) -> core.Primitive:
    """A linear operation on an array's first axis, which can be traced and transformed but never compiled.

    `run`, `shape` and `transposed` take the array, its shape and a cotangent, each with the operation's parameters.
    """
    primitive = core.Primitive(name)

    def batched(arrays: Sequence[Any], axes: Sequence[int], **params: Any) -> tuple[jax.Array, int]:
        result = primitive.bind(jax.numpy.moveaxis(arrays[0], axes[0], -1), **params)
        return result, result.ndim - 1

    def refuse(*_: Any, **__: Any) -> Any:
        raise NotImplementedError(refusal)

    primitive.def_impl(run)
    primitive.def_abstract_eval(lambda x, **params: jax.core.ShapedArray(shape(x.shape, **params), x.dtype))
    ad.deflinear2(primitive, lambda cotangent, _, **params: [transposed(ad.instantiate_zeros(cotangent), **params)])
    batching.primitive_batchers[primitive] = batched
    mlir.register_lowering(primitive, refuse)
    return primitive
