"""Saving and loading Parameters that are split over devices and ranks, one Tensor at a time."""

import socket
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import jax
import numpy as np

from msjax._backend import cluster
from msjax._backend.eager.held import on_host
from msjax._core import unfilled
from msjax._core.parameter import Parameter
from msjax._core.tensor import Tensor, wrap
from msjax._distributed import exchange, groups, layouts, placement, spread
from msjax.checkpoint._entries import Entry
from msjax.checkpoint._store import Store


class _Passing:
    """Stands among the entries for an array that is whole only while it is being written."""

    def __init__(self, stored: Any) -> None:
        self.stored, self.shape, self.dtype, self.size = stored, stored.shape, stored.dtype, stored.size

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return unfilled.passing_values(self.stored)


def whole_of(tensor: Tensor) -> Any:
    """The array of `tensor`, for an entry."""
    return tensor._read() if unfilled.source_of(stored := tensor._stored()) is None else _Passing(stored)


def slice_of(tensor: Tensor, *, is_unique: bool) -> Any:
    """This rank's slice, or `None` if it has none. With `is_unique`, only the first of several replicas has one."""
    sharding, rank = getattr(tensor, "_sharding", None), jax.process_index()
    if jax.process_count() == 1 or (sharding is None and spread.behind(tensor._stored()) is None):
        return None if is_unique and rank and isinstance(tensor, Parameter) else whole_of(tensor)
    array = spread.behind(tensor._stored()) if sharding is None else spread.on(sharding, tensor._stored())
    assert array is not None
    if not array.addressable_shards:
        return None
    own, alike = layouts.own_slice(array), layouts.replica_groups(array.sharding, array.shape)  # type: ignore[arg-type]
    return None if is_unique and all(ranks[0] != rank for ranks in alike) else own


def _place_of(path: Path, *, on_any_host: bool = False) -> str:
    return f"{'' if on_any_host else socket.gethostname()}:{path.resolve()}"


def claim_for_slices(path: Path) -> None:
    """Raise if another rank has saved its slices under this name."""
    if jax.process_count() > 1 and (owner := cluster.claim(_place_of(path))) != jax.process_index():
        raise ValueError(f"Rank {owner} saves its slices as '{path}' too. Each rank needs a file of its own.")


def are_gathered(entries: Sequence[Entry]) -> bool:
    """Whether writing them takes all ranks."""
    return any(isinstance(value, _Passing) and spread.needs_all_ranks(value.stored) for _, value in entries)


def write_together(store: Store, entries: Sequence[Entry]) -> bool:
    """Write entries that are gathered, and say whether this rank was the one that did, of those with its path."""
    cluster.meet(f"save a checkpoint of {len(entries)} entries as {store.format}")
    # Hosts may share their disks or not. A file can be replaced by several at once, but not a folder.
    place = zlib.crc32(_place_of(store.path, on_any_host=store.format == "orbax").encode())
    places = exchange.from_each(groups.members(), np.array(place, np.uint32)).tolist()
    if is_writer := places.index(place) == jax.process_index():
        store.write(entries)
    else:
        for _, value in list(entries) * (2 if store.format == "orbax" and store.crc else 1):  # as the writer does
            if isinstance(value, _Passing) and spread.needs_all_ranks(value.stored):
                np.asarray(value)
    cluster.meet("finish a checkpoint")
    return is_writer


def slice_shape(parameter: Parameter) -> tuple[int, ...]:
    """That of this rank's slice, once a program has shown how `parameter` is split."""
    sharding = parameter._sharding
    return parameter.shape if sharding is None else layouts.among_ranks(sharding).shard_shape(parameter.shape)


def fitted(parameter: Parameter, value: Tensor) -> Tensor:
    """`value`, which is whole or this rank's slice, where `parameter` belongs and in its dtype."""
    stored, dtype = value._stored(), parameter.dtype.dtype
    if value.shape == slice_shape(parameter) != parameter.shape:
        values = np.asarray(stored).astype(dtype, copy=False)
        return wrap(spread.held(layouts.from_slices(values, parameter.shape, parameter._sharding)))
    if spread.behind(stored) is not None and stored.dtype != dtype:
        stored = on_host(unfilled.passing_values(stored).astype(dtype))
    placed = placement.loaded(parameter, stored if stored.dtype == dtype else value.astype(parameter.dtype)._stored())
    return value if placed is value._stored() else wrap(placed)


def completed(parameters: Mapping[str, Parameter], given: Mapping[str, Any]) -> dict[str, Any]:
    """`given`, with the slices that only another rank's checkpoint has. Every rank must call this."""
    found, rank = dict(given), jax.process_index()
    if jax.process_count() == 1:
        return found
    cluster.meet(f"share out the slices of {len(parameters)} Parameters")
    shapes = [(name, slice_shape(parameter)) for name, parameter in parameters.items()]
    are_given = [getattr(given.get(name), "shape", None) == shape for name, shape in shapes]
    has = exchange.from_each(groups.members(), np.array(are_given, np.uint8))
    groups_of = [_replicas(parameter) for parameter in parameters.values()]
    for name, column, alike in zip(parameters, has.T, groups_of, strict=True):
        if column.any() and (lost := next((ranks for ranks in alike if not column[list(ranks)].any()), None)):
            raise RuntimeError(f"None of the ranks {list(lost)} has its slice of '{name}', and nothing was loaded.")
    for (name, shape), column, alike in zip(shapes, has.T, groups_of, strict=True):
        ranks, dtype = next((each for each in alike if rank in each), ()), parameters[name].dtype.dtype
        if (holders := [each for each in ranks if column[each]]) and len(holders) < len(ranks):
            own = np.asarray(given[name]._stored()).astype(dtype) if rank == holders[0] else np.zeros(shape, dtype)
            found[name] = wrap(on_host(spread.united(own, ranks)))
    return found


def _replicas(parameter: Parameter) -> list[tuple[int, ...]]:
    sharding = parameter._sharding
    return [groups.members()] if sharding is None else layouts.replica_groups(sharding, parameter.shape)
