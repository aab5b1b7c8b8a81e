"""Cutting a jaxpr into pieces for the stages of a pipeline. It needs `jax.extend`.

Marks say in which stage a value is needed, and every other equation runs where its operands are. The pieces keep the
order of the program, so a stage starts on the next micro-batch as soon as it has passed one on.
"""

import dataclasses
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import jax
from jax import lax
from jax.extend import core
from jax.interpreters import ad, batching, mlir

from msjax._backend import extend

_FEW = 64  # elements, which may be kept however few they were computed from

_mark = core.Primitive("in_stage")
_mark.def_impl(lambda x, **_: x)
_mark.def_abstract_eval(lambda x, **_: x)
ad.deflinear2(_mark, lambda cotangent, _, stage, is_backward: [_mark.bind(cotangent, stage=stage, is_backward=True)])
batching.defvectorized(_mark)
mlir.register_lowering(_mark, lambda _context, x, **_: [x])


def in_stage(x: jax.Array, *, stage: int) -> jax.Array:
    """`x` in that stage, where its gradient is too."""
    return _mark.bind(x, stage=stage, is_backward=False)


class Piece(NamedTuple):
    """What a stage runs at a time. Its jaxpr gives the program's `results` by number, and then the `outputs`."""

    stage: int
    jaxpr: extend.Jaxpr
    inputs: list[core.Var]
    results: list[int]
    outputs: list[core.Var]


def _variables(atoms: Iterable[Any]) -> list[core.Var]:
    return [atom for atom in atoms if isinstance(atom, core.Var)]


def _size(atom: Any) -> int:
    return getattr(atom.aval, "size", 0)


def _stages(jaxpr: core.Jaxpr, homes: Sequence[int | None]) -> tuple[list[int | None], dict[core.Var, int]]:
    """The stage of each equation and variable. There is none for what any stage can compute from the inputs."""
    stages = {var: home for var, home in zip(jaxpr.invars, homes, strict=True) if home is not None}
    flowing, found, is_backward = set[core.Var](), list[int | None](), False
    for eqn in jaxpr.eqns:
        staged = [var for var in _variables(eqn.invars) if var in stages]
        if eqn.primitive is _mark:
            stage, is_backward = eqn.params["stage"], eqn.params["is_backward"]
        else:
            # A scalar follows an array, and a weight the batch. Against the flow, a stage would have to wait.
            large = [var for var in staged if _size(var) > 1] or staged
            leading = [var for var in large if var in flowing] or large
            stage = (min if is_backward else max)(map(stages.__getitem__, leading), default=0 if eqn.effects else None)
        found.append(stage)
        if stage is not None:
            stages.update(dict.fromkeys(eqn.outvars, stage))
        if eqn.primitive is _mark or not flowing.isdisjoint(staged):
            flowing.update(eqn.outvars)
    # A cast or a transpose of a shared weight goes to where it is used, so that only the weight is sent, and only once.
    users: dict[core.Var, set[Any]] = {var: {None} for var in _variables(jaxpr.outvars)}
    for place, eqn in reversed(list(enumerate(jaxpr.eqns))):
        wanted = set().union(*(users.get(var, ()) for var in eqn.outvars))
        is_of_a_weight = found[place] is not None and len(eqn.invars) == 1 and flowing.isdisjoint(eqn.outvars)
        if is_of_a_weight and len(wanted) == 1 and None not in wanted and _size(eqn.outvars[0]) >= _size(eqn.invars[0]):
            found[place] = stage = wanted.pop()
            stages.update(dict.fromkeys(eqn.outvars, stage))
        for var in _variables(eqn.invars):
            users.setdefault(var, set()).add(found[place])
    return found, stages


def _spans_stages(eqn: core.JaxprEqn, stages: dict[core.Var, int]) -> bool:
    """Whether it is a call or a branch that should be taken apart. Both sides of a branch will then run."""
    if extend.body_of(eqn) is None and (eqn.primitive is not core.primitives.cond_p or eqn.effects):
        return False
    inner = {each.primitive for each in extend.equations(core.jaxprs_in_params(eqn.params))}
    if eqn.primitive is core.primitives.cond_p and core.primitives.while_p in inner:
        return False
    return (
        _mark in inner or len({stages[var] for var in _variables(eqn.invars) if var in stages and _size(var) > 1}) > 1
    )


def _inlined(closed: extend.Jaxpr, chosen: set[int]) -> extend.Jaxpr:
    def flat(*arrays: jax.Array) -> list[Any]:
        values = dict(zip([*closed.jaxpr.constvars, *closed.jaxpr.invars], [*closed.consts, *arrays], strict=True))

        def read(atoms: Sequence[Any]) -> list[Any]:
            return [values[atom] if isinstance(atom, core.Var) else atom.val for atom in atoms]

        for eqn in closed.eqns:
            given, body = read(eqn.invars), extend.body_of(eqn)
            if id(eqn) not in chosen:
                results = extend.bind(eqn, given)
            elif body is None:
                sides = [extend.evaluate(branch, given[1:]) for branch in eqn.params["branches"]]
                results = [lax.select_n(given[0], *alike) for alike in zip(*sides, strict=True)]
            else:
                results = extend.evaluate(body if hasattr(body, "consts") else extend.Jaxpr(body, []), given)
            values.update(zip(eqn.outvars, results, strict=True))
        return read(closed.jaxpr.outvars)

    return jax.make_jaxpr(flat)(*closed.in_avals)


def opened(closed: extend.Jaxpr, homes: Sequence[int | None]) -> extend.Jaxpr:
    """`closed`, with no call that concerns several stages. `homes` has the stage of each input that has only one."""
    while True:
        stages = _stages(closed.jaxpr, homes)[1]
        if not (chosen := {id(eqn) for eqn in closed.eqns if _spans_stages(eqn, stages)}):
            return closed
        closed = _inlined(closed, chosen)


@dataclasses.dataclass(eq=False)
class _Draft:
    stage: int
    places: set[int] = dataclasses.field(default_factory=set)  # of its equations
    results: list[int] = dataclasses.field(default_factory=list)


class _Cutter:
    """Each stage has an open draft, which ends when another stage needs a value of it or takes the batch over."""

    def __init__(self, jaxpr: core.Jaxpr, homes: Sequence[int | None], count: int) -> None:
        self._jaxpr, self._is_pipeline = jaxpr, count > 1
        self._eqn_stages, self.stages = _stages(jaxpr, homes)
        self.drafts = [_Draft(stage) for stage in range(count)]  # what each prepares from the inputs
        self._open: dict[int, _Draft] = {}
        self._made_in: dict[core.Var, _Draft] = {}
        self._marked: int | None = None
        self._free: dict[core.Var, int] = {}
        self._prepared = set(jaxpr.invars)

    def add(self, place: int) -> None:
        eqn, stage = self._jaxpr.eqns[place], self._eqn_stages[place]
        operands = _variables(eqn.invars)
        if stage is None:
            self._free.update(dict.fromkeys(eqn.outvars, place))
            # Slices of the batch are taken ahead, so that all micro-batches have the same piece.
            is_small = max(map(_size, eqn.outvars), default=0) <= max([_FEW, *map(_size, operands)])
            if is_small and self._is_pipeline and self._prepared.issuperset(operands):
                self._prepared.update(eqn.outvars)
            return
        if eqn.primitive is _mark:
            self.close([draft for draft in self._open.values() if draft.stage == self._marked != stage])
            self._marked = stage
        draft = self.draft_for(stage, operands)
        draft.places.add(place)
        self._made_in.update(dict.fromkeys(eqn.outvars, draft))

    def close(self, drafts: Iterable[_Draft] | None = None) -> None:
        """End those of `drafts` that are open, or all."""
        for draft in list(self._open.values()) if drafts is None else drafts:
            if self._open.get(draft.stage) is draft:
                self.drafts.append(self._open.pop(draft.stage))

    def draft_for(self, stage: int, operands: list[core.Var]) -> _Draft:
        """The piece that can take an equation with these operands, with the free equations that those need."""
        self.close(made for var in operands if (made := self._made_in.get(var)) and made.stage != stage)
        draft = self._open.setdefault(stage, _Draft(stage))
        pending = list(operands)
        while pending:
            if (place := self._free.get(var := pending.pop())) is not None:
                places = (self.drafts[stage] if var in self._prepared else draft).places
                if place not in places:
                    places.add(place)
                    pending += _variables(self._jaxpr.eqns[place].invars)
        return draft

    def add_result(self, number: int, stages: Sequence[int]) -> None:
        operands = _variables([self._jaxpr.outvars[number]])
        if operands and operands[0] in self._made_in:
            self._made_in[operands[0]].results.append(number)
            return
        for stage in [self.stages[var] for var in operands if var in self.stages] or stages:
            self.draft_for(stage, operands).results.append(number)


def cut(
    closed: extend.Jaxpr, homes: Sequence[int | None], targets: Sequence[int | None], count: int
) -> tuple[list[Piece], dict[core.Var, int]]:
    """The pieces of an `opened` jaxpr in order, and the stage of each variable that only one has.

    `targets` has the stage that needs each output, or `None` for all. One piece gives it, or else one of each.
    """
    jaxpr, constants = closed.jaxpr, dict(zip(closed.jaxpr.constvars, closed.consts, strict=True))
    cutter, needed = _Cutter(jaxpr, homes, count), set(map(id, extend.needed_equations(jaxpr, with_effects=True)))
    for place, eqn in enumerate(jaxpr.eqns):
        if id(eqn) in needed:
            cutter.add(place)
    for number, target in enumerate(targets):
        cutter.add_result(number, range(count) if target is None else [target])
    cutter.close()
    pieces, wanted = list[Piece](), [set[core.Var]() for _ in range(count)]
    for draft in reversed(cutter.drafts):
        eqns, results = [jaxpr.eqns[place] for place in sorted(draft.places)], [jaxpr.outvars[n] for n in draft.results]
        made = dict.fromkeys(var for eqn in eqns for var in eqn.outvars)
        read = dict.fromkeys(_variables([*(atom for eqn in eqns for atom in eqn.invars), *results]))
        inputs, own = [var for var in read if var not in made and var not in constants], wanted[draft.stage]
        outputs, fixed = [var for var in made if var in own], [var for var in read if var in constants]
        for var in inputs:
            wanted[cutter.stages.get(var, draft.stage)].add(var)
        if eqns or results:
            effects, names = set().union(*(eqn.effects for eqn in eqns)), jaxpr.debug_info.with_unknown_names()
            body = core.Jaxpr(fixed, inputs, [*results, *outputs], eqns, effects, names)
            piece = extend.Jaxpr(body, [constants[var] for var in fixed])
            pieces.append(Piece(draft.stage, piece, inputs, draft.results, outputs))
    return pieces[::-1], cutter.stages
