"""Compiling a jaxpr in pieces, around the equations of a primitive that must run by itself. It needs `jax.extend`."""

import functools
import itertools
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import jax.numpy as jnp
from jax.extend import core

from msjax._backend import extend

Runner = Callable[..., Sequence[Any]]
Compiler = Callable[[extend.Jaxpr], Runner]


class _Piece(NamedTuple):
    run: Runner
    inputs: Sequence[Any]
    outputs: Sequence[core.Var]
    finished: set[core.Var]  # what no later piece reads


def compile_around(primitive: core.Primitive, closed: extend.Jaxpr, compile_piece: Compiler) -> Runner:
    """A function that runs `closed`, with `primitive` in its branches and calls too, but not in its loops."""
    return functools.partial(_split(primitive, closed.jaxpr, compile_piece), *closed.consts)


def _variables(atoms: Iterable[Any]) -> list[core.Var]:
    return list(dict.fromkeys(atom for atom in atoms if isinstance(atom, core.Var)))


def _contains(primitive: core.Primitive, eqn: core.JaxprEqn) -> bool:
    inner = extend.equations(core.jaxprs_in_params(eqn.params))
    return eqn.primitive is primitive or any(each.primitive is primitive for each in inner)


def _split(primitive: core.Primitive, jaxpr: Any, compile_piece: Compiler) -> Runner:
    """A function of the jaxpr's constants and then its inputs."""
    pieces: list[_Piece] = []
    needed = set(_variables(jaxpr.outvars))

    def prepend(run: Runner, inputs: Sequence[Any], outputs: Sequence[core.Var]) -> None:
        pieces.insert(0, _Piece(run, inputs, outputs, set(_variables(inputs)) - needed))
        needed.update(_variables(inputs))

    for alone, group in itertools.groupby(reversed(jaxpr.eqns), functools.partial(_contains, primitive)):
        if alone:
            for eqn in group:
                prepend(_runner(primitive, eqn, compile_piece), eqn.invars, eqn.outvars)
            continue
        eqns = list(group)[::-1]
        made = dict.fromkeys(variable for eqn in eqns for variable in eqn.outvars)
        inputs = [atom for atom in _variables(atom for eqn in eqns for atom in eqn.invars) if atom not in made]
        outputs = [variable for variable in made if variable in needed]
        effects = set().union(*(eqn.effects for eqn in eqns))
        piece = core.Jaxpr([], inputs, outputs, eqns, effects, jaxpr.debug_info.with_unknown_names())
        prepend(compile_piece(core.ClosedJaxpr(piece, [])), inputs, outputs)

    def run(*arrays: Any) -> list[Any]:
        values = dict(zip([*jaxpr.constvars, *jaxpr.invars], arrays, strict=True))
        for piece in pieces:
            values.update(zip(piece.outputs, piece.run(*_read(values, piece.inputs)), strict=True))
            for variable in piece.finished:
                del values[variable]
        return _read(values, jaxpr.outvars)

    return run


def _read(values: dict[core.Var, Any], atoms: Iterable[Any]) -> list[Any]:
    return [values[atom] if isinstance(atom, core.Var) else jnp.asarray(atom.val, atom.aval.dtype) for atom in atoms]


def _runner(primitive: core.Primitive, eqn: core.JaxprEqn, compile_piece: Compiler) -> Runner:
    """What runs an equation of `primitive`, or a branch or call with one inside."""
    if eqn.primitive is primitive:
        return lambda array: [primitive.bind(array, **eqn.params)]
    if eqn.primitive is core.primitives.cond_p:
        branches = [compile_around(primitive, branch, compile_piece) for branch in eqn.params["branches"]]
        return lambda index, *arrays: branches[int(index)](*arrays)
    if eqn.primitive in (core.primitives.scan_p, core.primitives.while_p):
        raise NotImplementedError("A collective cannot run inside lax.scan or lax.while_loop. Use a Python loop.")
    called = eqn.params.get("jaxpr") or eqn.params["call_jaxpr"]
    if hasattr(called, "consts"):
        return compile_around(primitive, called, compile_piece)
    return _split(primitive, called, compile_piece)
