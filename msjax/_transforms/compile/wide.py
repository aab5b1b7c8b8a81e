"""A program that all ranks run together, or that passes through the stages of a pipeline."""

import functools
import itertools
import zlib
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import jax
from jax.sharding import NamedSharding

from msjax._backend import cluster, extend
from msjax._backend.eager.forms import shared_form
from msjax._backend.eager.held import Held
from msjax._core import faults
from msjax._core.parameter import Parameter
from msjax._core.scope import ROOT, Scope
from msjax._core.tensor import Tensor, wrap
from msjax._distributed import batches, mesh, placement, spread
from msjax._support import errors, interrupts
from msjax._transforms.compile.executable import StaleProgram
from msjax._transforms.compile.program import Outputs, Program
from msjax._transforms.compile.relay import Relay


class Arguments(NamedTuple):
    """How the Tensors of a call are to be taken: as a share of a batch, as they are spread already, or else whole."""

    grid: mesh.Grid
    shares: tuple[batches.Share | None, ...]
    shardings: tuple[NamedSharding | None, ...]

    @classmethod
    def of(cls, grid: mesh.Grid, scope: Scope, tensors: Sequence[Tensor], *, are_batches: bool) -> Self:
        """Those of a call in `scope`."""
        if scope is not ROOT:
            raise errors.explained(
                RuntimeError,
                "A call that spans ranks or pipeline stages cannot lie within an eager transform or one of JAX's. "
                "Put the whole step, with its gradient, into one compiled function.",
            )
        stored = [tensor._stored(ROOT) for tensor in tensors]
        found: list[Any] = [getattr(spread.behind(array), "sharding", None) for array in stored]
        shardings = tuple(each if each and each.mesh in (grid.whole, *grid.stages) else None for each in found)
        return cls(grid, batches.shares_of(grid, stored) if are_batches else (None,) * len(stored), shardings)

    def as_traced(self, tensors: Sequence[Tensor]) -> list[Tensor]:
        """The Tensors, with one that has only the whole batch's type for each share."""
        return [
            each if share is None else wrap(Held(None, shared_form(share.whole_shape(each.shape), each.dtype.dtype)))
            for each, share in zip(tensors, self.shares, strict=True)
        ]


class WideProgram(Program):
    """Its state stays spread. Its arguments may be the ranks' `shares` of a batch, and so are results like them."""

    def __init__(self, *parts: Any, arguments: Arguments, has_gradients: bool) -> None:
        super().__init__(*parts)
        self.grid, self.shares, self._given_shardings = arguments
        self._has_gradients = has_gradients

    def __call__(self, scope: Scope, inputs: Sequence[Tensor], argument_count: int = 0) -> Any:
        self._take_edits()
        avals = self.jaxpr.in_avals
        if any(
            (t._array.shape, t._array.dtype) != (a.shape, a.dtype) for t, a in zip(self._state, avals, strict=False)
        ):
            raise StaleProgram
        if faults.waiting:
            faults.raise_pending() if self._takes_results_on_trust else faults.raise_overdue()
        if not self._has_run and self.grid.ranks > 1:
            cluster.meet(self._description)
        relay = self.relay
        if not self._has_run and self.grid.ranks > 1:
            placement.settle_among_ranks(self._placed_state)
        stored = [tensor._stored(ROOT) for tensor in inputs]
        shares = batches.as_given(self.shares, stored[:argument_count])
        given = self._state_arrays() + list(map(batches.joined, stored, self._padded(shares), self._input_shardings))
        with jax.enable_x64(True), interrupts.postponed():  # a piece that has run has given up its old state
            outputs = self._commit_spread(relay(given), shares, inputs)
        self._has_run = True
        if self.jaxpr.effects:
            jax.effects_barrier()
        return outputs.result.unpack()

    def compile(self, inputs: Sequence[Tensor], argument_count: int) -> Any:
        """Compile for a later call. No Parameter is filled or moved."""
        return self.relay

    @functools.cached_property
    def relay(self) -> Relay:
        """The compiled pieces."""
        shardings = [*self._state_shardings, *self._input_shardings]
        heirs = {old: self._state_places[tensor] for old, tensor in enumerate(self._updated)} if self._donates else {}
        with jax.enable_x64(True):
            relay = Relay(self.grid, self.jaxpr, shardings, self._output_shardings, heirs, len(self._state))
        placement.note_shardings(self.grid, self._placed_state)
        return relay

    @property
    def _description(self) -> str:
        shapes = ", ".join(str(aval.shape) for aval in self.jaxpr.in_avals[len(self._state) :][: len(self.shares)])
        digest = zlib.crc32(f"{self.jaxpr.in_avals} {[*extend.primitive_names(self.jaxpr)]}".encode())
        return f"run the program {digest:08x} on inputs of the shapes [{shapes}]"

    def _padded(self, shares: Sequence[batches.Share | None]) -> list[batches.Share | None]:
        """`shares`, and `None` for each Tensor that was found in an attribute."""
        return [*shares, *[None] * (self.input_count - len(shares))]

    @functools.cached_property
    def _state_shardings(self) -> list[NamedSharding]:
        pairs = zip(self._state, self.jaxpr.in_avals, strict=False)
        return [placement.sharding_for(self.grid, tensor, aval.shape) for tensor, aval in pairs]

    @functools.cached_property
    def _placed_state(self) -> list[tuple[Tensor, NamedSharding]]:
        return [pair for pair in zip(self._state, self._state_shardings, strict=True) if pair[0] is not faults.FLAG]

    @functools.cached_property
    def _input_shardings(self) -> list[NamedSharding]:
        avals = self.jaxpr.in_avals[len(self._state) :]
        split = [self._argument_sharding(n, aval.shape) for n, aval in enumerate(avals[: len(self.shares)])]
        return split + [mesh.sharding(self.grid.whole)] * (len(avals) - len(split))

    def _argument_sharding(self, number: int, shape: tuple[int, ...]) -> NamedSharding:
        return self._given_shardings[number] or batches.sharding_for(self.grid, self.shares[number], shape)

    @functools.cached_property
    def _batch(self) -> int | None:
        """The number of the first argument of which each rank has some rows."""
        return next((number for number, share in enumerate(self.shares) if share and share.counts[0] > 1), None)

    @functools.cached_property
    def _kinds(self) -> list[Tensor | str]:
        """For each output the Tensor like which it stays spread, or whether a rank gets its "rows" or the "whole"."""
        weights = {t.shape: t for t in self._state if isinstance(t, Parameter) and t.ndim and self._has_gradients}
        rows = None if self._batch is None else self.jaxpr.in_avals[len(self._state) + self._batch].shape[0]
        kinds: list[Tensor | str] = [
            weights.get(aval.shape, "rows" if rows and aval.ndim and aval.shape[0] % rows == 0 else "whole")
            for aval in self.jaxpr.out_avals
        ]
        numbered: Outputs = self._structure.unflatten(range(len(kinds)))
        for place in jax.tree.leaves(numbered.changes.attributes):
            kinds[place] = "whole"
        for index, place in numbered.edits.items():
            if self._padded(self.shares)[index] is None:
                kinds[place] = "whole"
        for tensor, place in self._state_places.items():
            kinds[place] = "whole" if tensor is faults.FLAG else tensor
        return kinds

    @functools.cached_property
    def _output_shardings(self) -> list[NamedSharding]:
        whole = by_rows = mesh.sharding(self.grid.whole)
        if self._batch is not None and batches.is_by_rows(self.shares[self._batch]):  # type: ignore[arg-type]
            by_rows = mesh.sharding(self.grid.whole, (self.grid.rank_axes,))
        return [
            (by_rows if kind == "rows" else whole)
            if isinstance(kind, str)
            else placement.sharding_for(self.grid, kind, aval.shape)
            for kind, aval in zip(self._kinds, self.jaxpr.out_avals, strict=True)
        ]

    def _state_arrays(self) -> list[jax.Array]:
        arrays = [
            spread.on(sharding, tensor._array)
            if tensor is faults.FLAG
            else placement.move(tensor, sharding, tensor._array)
            for tensor, sharding in zip(self._state, self._state_shardings, strict=True)
        ]
        for place, tensor in enumerate(self._updated if self._donates else ()):
            if not tensor._exclusive:
                arrays[place] = spread.copied(arrays[place])
                tensor._array, tensor._exclusive = spread.held(arrays[place]), True
        return arrays

    def _commit_spread(self, flat: list[jax.Array], shares: Sequence[Any], inputs: Sequence[Tensor]) -> Outputs:
        def stored(array: jax.Array, kind: Tensor | str) -> Any:
            if not isinstance(kind, str):
                return spread.held(array)
            return spread.own_part(array) if kind == "whole" else batches.own_rows(array, shares[self._batch or 0])

        outputs: Outputs = self._structure.unflatten(list(map(stored, flat, self._kinds)))
        outputs.commit(inputs, itertools.repeat(True))
        return outputs
