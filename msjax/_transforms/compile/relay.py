"""Running a jaxpr over several ranks and the stages of a pipeline, where each rank runs the pieces of its own stage."""

import collections
import hashlib
import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

import jax
from jax.sharding import NamedSharding

from msjax._backend import extend, staging
from msjax._distributed import exchange, mesh as meshes, stages
from msjax._transforms.compile.executable import compiled

Var = Any
"""A variable of the jaxpr."""
Key = tuple[Var, int]
"""A value in one stage."""


class _Leg(NamedTuple):
    piece: staging.Piece
    executable: Any  # `None` in a stage that this rank does not have
    fetched: list[Var]  # from other stages
    donated: list[Var]
    kept: list[Var]
    results: list[int]  # in the order in which the executable gives them
    finished: list[Key]


class Relay:
    """The `inputs`, which begin with the state, and the `outputs` have their shardings.

    `heirs` maps an input to the output that takes its buffers.
    """

    def __init__(
        self,
        grid: meshes.Grid,
        jaxpr: extend.Jaxpr,
        inputs: Sequence[NamedSharding],
        outputs: Sequence[NamedSharding],
        heirs: dict[int, int],
        state_count: int,
    ) -> None:
        self._grid, self._inputs, self._outputs = grid, inputs, outputs
        homes, self._targets = list(map(self._stage_of, inputs)), list(map(self._stage_of, outputs))
        self._jaxpr = jaxpr = staging.opened(jaxpr, homes) if len(grid.stages) > 1 else jaxpr
        pieces, self._homes = staging.cut(jaxpr, homes, self._targets, len(grid.stages))
        self._splits = dict(zip(jaxpr.jaxpr.invars, inputs, strict=True))
        """How the inputs are split, and the values that pass between stages."""
        self._state = set(jaxpr.jaxpr.invars[:state_count])
        self._found: dict[Key, Any] = {}
        self.executables: dict[tuple[int, bytes], Any] = {}
        """Those of this rank, by stage and by a digest of their text."""
        fetched, last_uses = self._follow(pieces)
        successors = {jaxpr.jaxpr.invars[old]: new for old, new in heirs.items()}
        self._legs = [
            self._leg(piece, fetched[number], last_uses[number], successors) for number, piece in enumerate(pieces)
        ]

    def _stage_of(self, sharding: NamedSharding) -> int | None:
        return self._grid.stages.index(sharding.mesh) if sharding.mesh in self._grid.stages else None

    def _in_stage(self, sharding: NamedSharding, stage: int) -> NamedSharding:
        return NamedSharding(self._grid.stages[stage], sharding.spec)

    def _follow(self, pieces: list[staging.Piece]) -> tuple[list[list[Var]], dict[int, list[Key]]]:
        """For each piece, what it is the first of its stage to need from another, and what is not needed after it."""
        fetched, last = list[list[Var]](), dict[Key, int]()
        for number, piece in enumerate(pieces):
            foreign = [var for var in piece.inputs if self._homes.get(var, piece.stage) != piece.stage]
            fetched.append([var for var in foreign if (var, piece.stage) not in last])
            for var in fetched[-1]:
                self._splits.setdefault(var, meshes.batch_sharding(self._grid.whole, var.aval.shape))
                last[var, self._homes[var]] = number
            last.update({(var, piece.stage): number for var in piece.inputs})
        last_uses = collections.defaultdict(list)
        for key, number in last.items():
            last_uses[number].append(key)
        return fetched, last_uses

    def _leg(self, piece: staging.Piece, fetched: list[Var], finished: list[Key], successors: dict[Var, int]) -> _Leg:
        stage, ends, given = piece.stage, set(finished), set(piece.results)
        donated = [var for var in piece.inputs if successors.get(var) in given and (var, stage) in ends]
        kept = list(itertools.filterfalse(set(donated).__contains__, piece.inputs))
        results = list(dict.fromkeys([*map(successors.__getitem__, donated), *piece.results]))
        if not stages.is_here(self._grid.stages[stage]):
            return _Leg(piece, None, fetched, donated, kept, results, finished)
        places = {number: place for place, number in enumerate(piece.results)}
        order = [*map(places.__getitem__, results), *range(len(results), len(piece.jaxpr.out_avals))]
        splits = [*map(self._outputs.__getitem__, results), *map(self._splits.get, piece.outputs)]
        jaxpr = extend.Jaxpr(piece.jaxpr.jaxpr.replace(invars=donated + kept), piece.jaxpr.consts)
        weights = {n: self._type_of(var, stage).sharding for n, var in enumerate(donated + kept) if var in self._state}
        jitted = compiled(
            jaxpr, order, len(donated), weights, out_shardings=[s and self._in_stage(s, stage) for s in splits]
        )
        types = [[self._type_of(var, stage) for var in group] for group in (donated, kept)]
        with jax.set_mesh(self._grid.stages[stage]):
            lowered = exchange.lowered_alike(jitted, *types)
        key = stage, hashlib.sha256(lowered.as_text().encode()).digest()
        if key not in self.executables or jaxpr.effects:  # the text does not show what a callback calls
            self.executables[key] = lowered.compile()
        chosen = self.executables[key].output_shardings[len(results) :]
        self._found.update({(var, stage): sharding for var, sharding in zip(piece.outputs, chosen, strict=True)})
        return _Leg(piece, self.executables[key], fetched, donated, kept, results, finished)

    def _type_of(self, var: Var, stage: int) -> jax.ShapeDtypeStruct:
        sharding = self._in_stage(self._splits[var], stage) if var in self._splits else self._found[var, stage]
        return jax.ShapeDtypeStruct(var.aval.shape, var.aval.dtype, sharding=sharding, weak_type=var.aval.weak_type)

    def __call__(self, inputs: list[jax.Array]) -> list[jax.Array]:
        """The outputs. It empties `inputs`, so that an array is freed after its last use."""
        values = self._by_stage(inputs)
        inputs.clear()
        copies: list[dict[int, jax.Array | None]] = [{} for _ in self._outputs]
        for piece, executable, fetched, donated, kept, results, finished in self._legs:
            stage = piece.stage
            for var in fetched:
                home = self._homes[var]
                values[var, stage] = self._sent(values.get((var, home)), var.aval, self._splits[var], home, stage)
            arrays = [None] * len(piece.jaxpr.out_avals)
            if executable is not None:
                arrays = executable([values[var, stage] for var in donated], [values[var, stage] for var in kept])
            values.update(zip([(var, stage) for var in piece.outputs], arrays[len(results) :], strict=True))
            for number, array in zip(results, arrays, strict=False):
                copies[number][stage] = array
            for key in finished:
                values.pop(key, None)
        return list(map(self._delivered, copies, self._jaxpr.out_avals, self._outputs, self._targets))

    def _by_stage(self, inputs: list[jax.Array]) -> dict[Key, jax.Array | None]:
        values: dict[Key, jax.Array | None] = {}
        here = [stage for stage, mesh in enumerate(self._grid.stages) if stages.is_here(mesh)]
        for var, array, sharding in zip(self._jaxpr.jaxpr.invars, inputs, self._inputs, strict=True):
            if var not in self._homes:
                values |= {(var, stage): stages.within(array, self._in_stage(sharding, stage)) for stage in here}
            elif self._homes[var] in here:
                values[var, self._homes[var]] = array
        return values

    def _sent(self, array: jax.Array | None, aval: Any, split: NamedSharding, source: int, target: int) -> Any:
        return stages.sent(array, aval, self._in_stage(split, source), self._in_stage(split, target))

    def _delivered(self, copies: dict[int, Any], aval: Any, sharding: NamedSharding, target: int | None) -> jax.Array:
        if copies.get(target) is not None:  # type: ignore[arg-type]
            return copies[target]  # type: ignore[index]
        source = next(iter(copies))
        wanted = range(len(self._grid.stages)) if target is None else [target]
        arrays = [copies[s] if s in copies else self._sent(copies[source], aval, sharding, source, s) for s in wanted]
        return stages.together([array for array in arrays if array is not None], aval, sharding)
