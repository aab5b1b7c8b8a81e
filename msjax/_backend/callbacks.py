"""Calling Python from compiled code, in the program's order, on any number of devices."""

from collections.abc import Callable
from typing import Any

import jax
from jax.experimental import io_callback
from jax.extend import core

from msjax._backend import extend


def call_in_order(function: Callable[..., None], *arrays: Any, is_compiled_by_caller: bool) -> None:
    """`jax.debug.callback`. A caller's own `jax.jit` on several devices would refuse to keep the order."""
    is_refused = is_compiled_by_caller and any(jax.typeof(array).sharding.mesh.size > 1 for array in arrays)
    jax.debug.callback(function, *arrays, ordered=not is_refused)


def for_any_devices(closed: extend.Jaxpr) -> extend.Jaxpr:
    """With an `io_callback` for each ordered debugging callback, since JAX orders only those across devices.

    They cannot be used from the start, as they can be neither differentiated nor batched.
    """
    return _replaced(closed)


def _replaced(value: Any) -> Any:
    if isinstance(value, core.Jaxpr) and value.effects:
        eqns = list(map(_replaced_equation, value.eqns))
        return value.replace(eqns=eqns, effects=_effects_of(value, eqns))
    if isinstance(value, extend.Jaxpr) and value.effects:
        return extend.Jaxpr(_replaced(value.jaxpr), value.consts)
    return tuple(map(_replaced, value)) if type(value) is tuple else value


def _replaced_equation(eqn: core.JaxprEqn) -> core.JaxprEqn:
    if eqn.primitive.name == "debug_callback" and any(map(_is_debugging, eqn.effects)):

        def call(*arrays: Any) -> None:
            eqn.params["callback"](*arrays)

        traced = jax.make_jaxpr(lambda *arrays: io_callback(call, None, *arrays, ordered=True))
        return traced(*(atom.aval for atom in eqn.invars)).eqns[-1].replace(invars=eqn.invars)
    if not eqn.effects:
        return eqn
    params = {name: _replaced(value) for name, value in eqn.params.items()}
    bodies = list(core.jaxprs_in_params(params))
    return eqn.replace(params=params, effects=_effects_of(eqn, bodies)) if bodies else eqn


def _is_debugging(effect: Any) -> bool:
    return str(effect) == "OrderedDebug"


def _effects_of(whole: Any, parts: list[Any]) -> set[Any]:
    ordered = {effect for part in parts for effect in part.effects if str(effect).startswith("Ordered")}
    return {effect for effect in whole.effects if not _is_debugging(effect)} | ordered
