"""Gathering a split weight only when a product is about to use it, so that XLA on CPU never holds all of them whole.

It would gather them all at the start of a step, and keep them for the backward pass. The schedulers for accelerators
weigh that memory themselves.
"""

from collections.abc import Mapping
from typing import Any

import jax
from jax import lax
from jax.extend import core
from jax.sharding import NamedSharding

from msjax._backend import extend, rewriting

_PRODUCTS = (lax.dot_general_p, lax.conv_general_dilated_p)
_CHEAP = ("convert_element_type", "copy", "reshape", "sharding_constraint", "squeeze", "transpose")

_Chain = tuple[core.Var, tuple[core.JaxprEqn, ...]]
"""A weight, and the steps from it to a value."""


def late(closed: extend.Jaxpr, shardings: Mapping[int, NamedSharding]) -> extend.Jaxpr:
    """`closed`, where the inputs at those places are weights with these shardings."""
    jaxpr = closed.jaxpr
    split = {
        jaxpr.invars[place]: sharding
        for place, sharding in shardings.items()
        if not sharding.is_fully_replicated and sharding.mesh.devices.flat[0].platform == "cpu"
    }
    chains: dict[Any, _Chain] = {weight: (weight, ()) for weight in split}
    eqns = []
    for eqn in jaxpr.eqns if split else ():
        found = [chains.get(atom) if isinstance(atom, core.Var) else None for atom in eqn.invars]
        if eqn.primitive.name in _CHEAP and len(found) == 1 and found[0]:
            chains[eqn.outvars[0]] = found[0][0], (*found[0][1], eqn)
        elif eqn.primitive in _PRODUCTS and found.count(None) == 1:
            chain, side = next((chain, side) for side, chain in enumerate(found) if chain)
            steps, (weight, other) = _once_ready(chain, split[chain[0]], eqn.invars[1 - side])
            eqns += [*steps, eqn.replace(invars=[other, weight] if side else [weight, other])]
            continue
        eqns.append(eqn)
    return extend.Jaxpr(jaxpr.replace(eqns=eqns), closed.consts) if split else closed


def _once_ready(chain: _Chain, sharding: NamedSharding, other: Any) -> tuple[list[core.JaxprEqn], list[Any]]:
    """Equations that repeat the `chain` once `other` has been computed, and what stands for the two after them."""

    def repeated(weight: jax.Array, ready: jax.Array) -> tuple[jax.Array, jax.Array]:
        weight, ready = lax.optimization_barrier((lax.with_sharding_constraint(weight, sharding), ready))
        weight = lax.with_sharding_constraint(weight, sharding)
        for step in chain[1]:
            (weight,) = extend.bind(step, [weight])
        return weight, ready

    with jax.enable_x64(True):
        traced = jax.make_jaxpr(repeated)(chain[0].aval, other.aval).jaxpr
    renamed = dict(zip(traced.invars, (chain[0], other), strict=True))
    return [rewriting.with_operands(eqn, renamed) for eqn in traced.eqns], traced.outvars
