"""Replacing primitives in a jaxpr, for one platform. It needs `jax.extend`."""

from collections.abc import Callable, Iterable
from typing import Any

import jax
from jax.extend import core
from jax.interpreters import mlir

from msjax._backend.extend import Jaxpr, equations


def _on_cpu(original: core.Primitive, function: Callable[..., jax.Array]) -> core.Primitive:
    """A primitive that is `function` on CPU, and `original` elsewhere."""
    replacement = core.Primitive(f"msjax_{original.name}")
    replacement.def_impl(original.bind)
    replacement.def_effectful_abstract_eval(original.abstract_eval)
    mlir.register_lowering(replacement, mlir.lower_fun(original.bind, multiple_results=False))
    mlir.register_lowering(replacement, mlir.lower_fun(function, multiple_results=False), platform="cpu")
    return replacement


def cpu_rewriter(rules: dict[Any, tuple[Callable[..., jax.Array], Callable[..., bool]]]) -> Callable[[Jaxpr], Jaxpr]:
    """A pass after which primitives are lowered through other functions on CPU.

    Each primitive's rule is that function, and a test of the operands' types and the parameters for whether it applies.
    The result of the pass can be compiled, but no longer differentiated or batched.
    """
    replacements = {original: _on_cpu(original, function) for original, (function, _) in rules.items()}

    def applies(eqn: core.JaxprEqn) -> bool:
        return eqn.primitive in rules and rules[eqn.primitive][1](*(x.aval for x in eqn.invars), **eqn.params)

    def applies_within(jaxprs: Iterable[core.Jaxpr]) -> bool:
        return any(map(applies, equations(jaxprs)))

    def rewrite(value: Any) -> Any:
        if isinstance(value, core.Jaxpr):
            return value.replace(eqns=[rewrite_equation(eqn) for eqn in value.eqns])
        if isinstance(value, Jaxpr):
            return Jaxpr(rewrite(value.jaxpr), value.consts)
        return tuple(map(rewrite, value)) if type(value) is tuple else value

    def rewrite_equation(eqn: core.JaxprEqn) -> core.JaxprEqn:
        if applies(eqn):
            return eqn.replace(primitive=replacements[eqn.primitive])
        if not applies_within(core.jaxprs_in_params(eqn.params)):  # JAX lowers an unchanged jaxpr once for all its uses
            return eqn
        return eqn.replace(params={name: rewrite(value) for name, value in eqn.params.items()})

    return rewrite
