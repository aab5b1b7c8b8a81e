"""Traces and jaxprs through `jax.extend`, which promises less stability than the rest of JAX."""

import functools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import jax
import numpy as np
from jax.extend import core, random
from jax.interpreters import ad, batching, mlir

Trace = Any
Jaxpr = core.ClosedJaxpr
OpenJaxpr, Literal, Var = core.Jaxpr, core.Literal, core.Var
JIT = core.primitives.jit_p
THREEFRY = random.threefry2x32_p
_top_trace = core.find_top_trace
_BODIES = {"jit": "jaxpr", "remat2": "jaxpr", "custom_jvp_call": "call_jaxpr", "custom_vjp_call": "call_jaxpr"}
_BODIES |= {"closed_call": "call_jaxpr", "eval_jaxpr": "call_jaxpr"}

with jax.core.eval_context():
    EAGER_TRACE: Trace = core.find_top_trace(())


def current_trace() -> Trace:
    """The trace of the innermost JAX transform."""
    return _top_trace(()) or EAGER_TRACE


def in_trace(trace: Trace) -> Any:
    """A context whose JAX operations belong to `trace`, whichever transforms have begun since."""
    return core.set_current_trace(trace)


def concrete_value(array: Any) -> jax.Array | None:
    """The value behind an array or a tracer of eager differentiation, or `None` where only its type is known."""
    return array.to_concrete_value() if isinstance(array, jax.core.Tracer) else array


def evaluate(closed: Jaxpr, arrays: Sequence[Any]) -> list[jax.Array]:
    """Run a jaxpr in the current trace."""
    return jax.core.eval_jaxpr(closed.jaxpr, closed.consts, *arrays)


def evaluate_open(closed: Jaxpr, *arrays: Any) -> list[jax.Array]:
    """Run a jaxpr on other values for its constants, followed by its inputs."""
    count = len(closed.consts)
    return jax.core.eval_jaxpr(closed.jaxpr, arrays[:count], *arrays[count:])


def equations(jaxprs: Iterable[core.Jaxpr]) -> Iterator[core.JaxprEqn]:
    """Every equation, those in calls, branches and loops included."""
    pending = list(jaxprs)
    while pending:
        for eqn in pending.pop().eqns:
            yield eqn
            pending.extend(jaxprs_in(eqn))


def jaxprs_in(eqn: core.JaxprEqn) -> Iterator[core.Jaxpr]:
    """The bodies of a call, branch or loop."""
    return core.jaxprs_in_params(eqn.params)


def needed_equations(jaxpr: core.Jaxpr, *, with_effects: bool = False) -> list[core.JaxprEqn]:
    """Those that the outputs depend on, and on request those that have effects."""
    needed, found = {atom for atom in jaxpr.outvars if isinstance(atom, core.Var)}, []
    for eqn in reversed(jaxpr.eqns):
        if not needed.isdisjoint(eqn.outvars) or (with_effects and eqn.effects):
            needed.update(atom for atom in eqn.invars if isinstance(atom, core.Var))
            found.append(eqn)
    return found[::-1]


def bind(eqn: core.JaxprEqn, operands: Sequence[Any]) -> list[Any]:
    """Run one equation in the current trace."""
    results = eqn.primitive.bind(*operands, **eqn.primitive.get_bind_params(eqn.params))
    return list(results) if eqn.primitive.multiple_results else [results]


def value_of(literal: Any) -> np.ndarray:
    """The array that a literal stands for."""
    return np.asarray(literal.val, literal.aval.dtype)


def body_of(eqn: core.JaxprEqn) -> Any:
    """The jaxpr that an equation merely calls, whatever derivative it has, or else `None`."""
    return eqn.params[_BODIES[eqn.primitive.name]] if eqn.primitive.name in _BODIES else None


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


def scan_counts(eqn: core.JaxprEqn) -> dict[str, int]:
    """How many of a scan's operands are "constants", and how many after those are "carried"."""
    if "ft_in" not in eqn.params:  # before JAX 0.11
        return {"constants": eqn.params["num_consts"], "carried": eqn.params["num_carry"]}
    constants, carried, _ = map(len, eqn.params["ft_in"].unpack())
    return {"constants": constants, "carried": carried}


def expanded(eqn: core.JaxprEqn) -> Jaxpr | None:
    """A high-level primitive, such as a search from JAX 0.11 on, in ordinary ones, if they give the same types."""
    lowered = functools.partial(eqn.primitive.to_lojax, **eqn.params)
    try:
        with in_trace(EAGER_TRACE):
            closed = jax.make_jaxpr(lowered)(*(atom.aval for atom in eqn.invars))
    except (TypeError, ValueError, NotImplementedError):  # as for a symbolic size
        return None
    pairs: Any = zip(closed.out_avals, (var.aval for var in eqn.outvars), strict=True)
    return closed if all((new.shape, new.dtype) == (old.shape, old.dtype) for new, old in pairs) else None
