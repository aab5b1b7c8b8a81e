"""Changing a jaxpr: replacing primitives for one platform, and guarding outputs. It needs `jax.extend`."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import jax
from jax.extend import core
from jax.interpreters import mlir

from msjax._backend.extend import Jaxpr, equations, evaluate

Rules = dict[Any, tuple[Callable[..., Any], Callable[..., bool]]]


def _on_platform(platform: str, original: core.Primitive, function: Callable[..., Any]) -> core.Primitive:
    """A primitive that is `function` on `platform`, and `original` elsewhere."""
    replacement = core.Primitive(f"msjax_{original.name}")
    replacement.multiple_results = several = original.multiple_results
    replacement.def_impl(original.bind)
    replacement.def_effectful_abstract_eval(original.abstract_eval)
    mlir.register_lowering(replacement, mlir.lower_fun(original.bind, multiple_results=several))
    mlir.register_lowering(replacement, mlir.lower_fun(function, multiple_results=several), platform=platform)
    return replacement


def rewriter(platform: str, rules: Rules) -> Callable[[Jaxpr], Jaxpr]:
    """A pass after which primitives are lowered through other functions on `platform`.

    Each primitive's rule is that function, and a test of the operands' types and the parameters for whether it applies.
    The result of the pass can be compiled, but no longer differentiated or batched.
    """
    replacements = {original: _on_platform(platform, original, function) for original, (function, _) in rules.items()}

    def applies(eqn: core.JaxprEqn) -> bool:
        return eqn.primitive in rules and rules[eqn.primitive][1](*(x.aval for x in eqn.invars), **eqn.params)

    def applies_within(jaxprs: Iterable[core.Jaxpr]) -> bool:
        return any(map(applies, equations(jaxprs)))

    def rewrite(value: Any) -> Any:
        if isinstance(value, core.Jaxpr):
            return value.replace(eqns=[rewrite_equation(eqn) for eqn in value.eqns])
        if isinstance(value, Jaxpr):
            return Jaxpr(rewrite(value.jaxpr), value.consts)
        if isinstance(value, tuple) and any(isinstance(item, core.Jaxpr | Jaxpr) for item in value):
            return getattr(type(value), "_make", tuple)(map(rewrite, value))  # a linear solve has a named one
        return value

    def rewrite_equation(eqn: core.JaxprEqn) -> core.JaxprEqn:
        if applies(eqn):
            return eqn.replace(primitive=replacements[eqn.primitive])
        if not applies_within(core.jaxprs_in_params(eqn.params)):  # JAX lowers an unchanged jaxpr once for all its uses
            return eqn
        return eqn.replace(params={name: rewrite(value) for name, value in eqn.params.items()})

    return rewrite


def guarded(closed: Jaxpr, successions: dict[int, int], test: Callable[..., Any], operands: Sequence[Any]) -> Jaxpr:
    """`closed` with further `operands`. Unless they pass the `test`, each output in `successions` is its input there.

    What follows such an output is computed from the guarded value. Otherwise XLA would compute the unguarded one a
    second time, from a copy of the input that it has overwritten by then.
    """

    def whole(arrays: list[jax.Array], tested: list[jax.Array]) -> list[jax.Array]:
        passes, outputs = test(*tested), evaluate(closed, arrays)
        for new, old in successions.items():
            outputs[new] = jax.lax.select(passes, outputs[new], arrays[old])
        return outputs

    traced = jax.make_jaxpr(whole)(closed.in_avals, list(operands))
    body = traced.eqns[: len(traced.eqns) - len(successions)]
    guards = {eqn.invars[-1]: eqn for eqn in traced.eqns[len(body) :] if isinstance(eqn.invars[-1], core.Var)}
    eqns, renamed = [], dict[Any, Any]()
    for eqn in body:
        eqns.append(with_operands(eqn, renamed))
        for result in filter(guards.__contains__, eqn.outvars):
            eqns.append(guards[result])
            renamed[result] = guards[result].outvars[0]
    moved = set(renamed.values())
    eqns += [eqn for eqn in traced.eqns[len(body) :] if eqn.outvars[0] not in moved]
    return Jaxpr(traced.jaxpr.replace(eqns=eqns), traced.consts)


def with_operands(eqn: core.JaxprEqn, renamed: dict[Any, Any]) -> core.JaxprEqn:
    """`eqn` itself, unless some of its operands are among the `renamed` variables."""
    operands = [renamed.get(atom, atom) if isinstance(atom, core.Var) else atom for atom in eqn.invars]
    return eqn if operands == eqn.invars else eqn.replace(invars=operands)
