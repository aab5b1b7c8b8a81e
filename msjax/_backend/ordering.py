"""Making an update wait for the other readers of its weight, so that XLA on CPU overwrites the weight in place.

XLA there runs independent operations at once. A layer's update does not depend on the gradient of that layer's input,
which reads the weight too, so each step would begin by copying every weight.
"""

import collections
import functools
import operator
from collections.abc import Iterable
from typing import Any, NamedTuple

import jax
from jax import lax
from jax.extend import core
from jax.interpreters import mlir

from msjax._backend import extend, rewriting

_SMALLEST = 2**14  # elements, below which a copy costs nothing
_VIEWS = (lax.reshape_p, lax.transpose_p, lax.rev_p, lax.squeeze_p)
_INLINED = ("jit", "closed_call", "checkpoint", "remat")  # how the names of those calls begin

_after = core.Primitive("msjax_after")
_after.def_impl(lambda weight, _: weight)
_after.def_abstract_eval(lambda weight, _: weight)
mlir.register_lowering(_after, lambda _context, weight, _: [weight])
# XLA keeps the unused half of the barrier because the program also returns it.
mlir.register_lowering(
    _after, mlir.lower_fun(lambda *pair: lax.optimization_barrier(pair)[0], multiple_results=False), platform="cpu"
)


def overwriting_last(closed: extend.Jaxpr, successions: Iterable[tuple[int, int]]) -> extend.Jaxpr:
    """`closed`, ready to be compiled, where each pair is the place of an input and of the output that takes its buffer.

    What its loops carry counts as such pairs too. The result can no longer be differentiated or batched.
    """
    jaxpr = closed.jaxpr
    pairs = [(jaxpr.invars[old], jaxpr.outvars[new]) for old, new in successions]
    heirs = {old: new for old, new in pairs if isinstance(new, core.Var) and getattr(old.aval, "size", 0) >= _SMALLEST}
    waiting = _waits(jaxpr, heirs) if heirs else {}
    renamed: dict[Any, Any] = {}
    eqns = []
    for eqn in (_with_ordered_body(each, heirs) for each in jaxpr.eqns):
        eqns.append(rewriting.with_operands(eqn, renamed))
        for result in eqn.outvars:
            for weight in waiting.get(result, ()):
                wait = jax.make_jaxpr(lambda *pair: _after.bind(*pair))(weight.aval, result.aval).eqns[0]
                eqns.append(wait.replace(invars=[weight, result]))
                renamed[weight] = wait.outvars[0]
    is_same = len(eqns) == len(jaxpr.eqns) and all(map(operator.is_, eqns, jaxpr.eqns))
    return closed if is_same else extend.Jaxpr(jaxpr.replace(eqns=eqns), closed.consts)


def _with_ordered_body(eqn: core.JaxprEqn, heirs: dict[Any, Any]) -> core.JaxprEqn:
    if eqn.primitive is lax.scan_p:
        counts = extend.scan_counts(eqn)
        successions = [(counts["constants"] + place, place) for place in range(counts["carried"])]
    elif eqn.primitive is extend.JIT:
        places = {result: place for place, result in enumerate(eqn.outvars)}
        news = [heirs.get(atom) if isinstance(atom, core.Var) else None for atom in eqn.invars]
        successions = [(old, places[new]) for old, new in enumerate(news) if new in places]
    else:
        return eqn
    body = eqn.params["jaxpr"]
    ordered = overwriting_last(body, successions) if successions else body
    return eqn if ordered is body else eqn.replace(params={**eqn.params, "jaxpr": ordered})


class _Origin(NamedTuple):
    """The reads of weights that a value depends on, as a bit mask, and the weight that it is a view of."""

    reads: int = 0
    weight: Any = None


class _Reads:
    """Follows a jaxpr's values, and gives each equation that reads a weight a bit in that weight's mask."""

    def __init__(self) -> None:
        self.of_weight: dict[Any, int] = collections.defaultdict(int)
        self._next = 1

    def origins(self, jaxpr: core.Jaxpr, inputs: Iterable[_Origin]) -> dict[Any, _Origin]:
        """Those of all variables, in the order of their definition."""
        known = dict(zip(jaxpr.invars, inputs, strict=True))
        for eqn in jaxpr.eqns:
            known.update(zip(eqn.outvars, self._results(eqn, _looked_up(known, eqn.invars)), strict=True))
        return known

    def _results(self, eqn: core.JaxprEqn, operands: list[_Origin]) -> list[_Origin]:
        if eqn.primitive in _VIEWS:
            return operands[:1]
        weights = [each.weight for each in operands if each.weight is not None]
        if weights and eqn.primitive.name.startswith(_INLINED):  # its results need not depend on all that it reads
            (body,) = core.jaxprs_in_params(eqn.params)
            return _looked_up(self.origins(body, operands), body.outvars)
        reads = functools.reduce(operator.or_, [each.reads for each in operands], self._next if weights else 0)
        for weight in weights:
            self.of_weight[weight] |= self._next
        self._next <<= bool(weights)
        return [_Origin(reads)] * len(eqn.outvars)


def _looked_up(known: dict[Any, _Origin], atoms: Iterable[Any]) -> list[_Origin]:
    return [known.get(atom, _Origin()) if isinstance(atom, core.Var) else _Origin() for atom in atoms]


def _waits(jaxpr: core.Jaxpr, heirs: dict[Any, Any]) -> dict[Any, list[Any]]:
    """The weights whose updates should wait for each output: the earliest one that follows all their other reads."""
    reads = _Reads()
    origins = reads.origins(jaxpr, [_Origin(0, each if each in heirs else None) for each in jaxpr.invars])
    returned = {atom for atom in jaxpr.outvars if isinstance(atom, core.Var)}
    replaced = {new: old for old, new in heirs.items()}
    earlier: dict[Any, int] = {}
    waiting = collections.defaultdict(list)
    for output in filter(returned.__contains__, origins):
        if output in replaced and (missed := reads.of_weight[replaced[output]] & ~origins[output].reads):
            following = {each: mask.bit_count() for each, mask in earlier.items() if not missed & ~mask}
            if following:
                waiting[min(following, key=following.__getitem__)].append(replaced[output])
        earlier[output] = origins[output].reads
    return waiting
