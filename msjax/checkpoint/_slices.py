"""The checkpoints of many ranks, read as one, or as that of a rank under another strategy."""

import collections
import math
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from msjax.checkpoint._entries import Entry
from msjax.checkpoint._splits import Part, Split
from msjax.checkpoint._store import Store
from msjax.checkpoint._strategies import Strategy, ranks_of

_READ_AT_ONCE = 2**28  # bytes; each file is gone through once for so many
_PROGRESS = ("epoch_num", "step_num")


class Plan(NamedTuple):
    """Which rank gives each slice that is needed of an entry, and how the whole is then cut for `rank`."""

    name: str
    source: Split | None
    holders: dict[Part, int]
    target: Split | None
    rank: int
    size: int


def holders_of(stages: Mapping[int, Split], stage: int) -> dict[Part, list[int]]:
    """The ranks that have each slice in one stage."""
    split, holders = stages[stage], collections.defaultdict(list)
    for rank in range(split.ranks):
        holders[split.part_of(rank)].append(stage * split.ranks + rank)
    return holders


class Slices:
    """The `files` of some ranks. Any replica of a slice will do, so they may have been saved without redundancy."""

    def __init__(self, files: Mapping[int, Store], strategy: Strategy) -> None:
        self._files, self._strategy = dict(sorted(files.items())), strategy
        self._found: dict[int, dict[str, Any]] = {}
        for rank, store in self._files.items():
            self._found[rank] = dict(store.read(lambda name: name in _PROGRESS))
        if len(files) > 1 and not strategy:
            raise ValueError(f"There are checkpoints of {len(files)} ranks, so a strategy file is needed.")
        if strategy and max(files, default=0) >= (count := math.prod(ranks_of(strategy))):
            raise ValueError(f"The strategy is for {count} ranks, but there is a checkpoint of the rank {max(files)}.")
        for name in _PROGRESS:
            values = {str(found[name]): rank for rank, found in self._found.items() if name in found}
            if len(values) > 1:
                listed = ", ".join(f"{value} in '{self._files[rank].path}'" for value, rank in values.items())
                raise ValueError(f"The checkpoints are of different moments: {name} is {listed}.")

    def plans(self, target: Strategy, rank: int) -> list[Plan]:
        """For all that `rank` holds under `target`. This raises if a slice is missing or does not fit."""
        stage = rank // ranks_of(target)[1]
        stages = {each // ranks_of(self._strategy)[1] for each in self._files}
        lost = [name for name, splits in self._strategy.items() if stages.isdisjoint(splits)]
        names = dict.fromkeys([*(name for found in self._found.values() for name in found), *lost])
        held = (name for name in names if name not in target or stage in target[name])
        return [self._plan(name, target[name][stage] if name in target else None, rank) for name in held]

    def _plan(self, name: str, target: Split | None, rank: int) -> Plan:
        having = [each for each, found in self._found.items() if name in found]
        holders: dict[Part, int]
        if name not in self._strategy:
            source, holders = None, {(): having[0]}
        else:
            source, holders = self._chosen(name, having, target, rank)
        sample = self._found[next(iter(holders.values()))][name]
        if isinstance(sample, str):
            return Plan(name, None, {(): having[0]}, None, rank, 0)
        shape = tuple(sample.shape)
        if source is not None:
            self._check_fit(name, source, holders, sample)
            shape = tuple(size * count for size, count in zip(shape, source.counts, strict=True))
            shape = (sum(source.rows[:: math.prod(source.counts[1:])]), *shape[1:]) if source.rows else shape
        if target is not None:
            target.check_cuts(name, shape)
        return Plan(name, source, holders, target, rank, math.prod(shape) * sample.dtype.itemsize)

    def _chosen(self, name: str, having: list[int], target: Split | None, rank: int) -> tuple[Split, dict[Part, int]]:
        stages, gaps = self._strategy[name], []
        for stage, split in sorted(stages.items()):  # a weight that several stages share is the same in each
            holders, needed = holders_of(stages, stage), list(split.parts_under(target, rank))
            present = {part: [each for each in holders[part] if each in having] for part in needed}
            if all(present.values()):
                return split, {part: ranks[0] for part, ranks in present.items()}
            gaps += [holders[part] for part in needed if not present[part]]
        paths = [str(self._files[each].path) for each in gaps[0] if each in self._files]
        reason = f"it is not in {paths[:4]}" if paths else "there is no checkpoint of those"
        raise ValueError(f"A slice of '{name}' is missing. It belongs to the ranks {gaps[0][:16]}, but {reason}.")

    def _check_fit(self, name: str, source: Split, holders: Mapping[Part, int], sample: Any) -> None:
        for part, rank in holders.items():
            found, path = self._found[rank][name], self._files[rank].path
            if isinstance(found, str) or len(found.shape) != len(source.axes):
                raise ValueError(f"'{name}' in '{path}' does not have the {len(source.axes)} axes of its strategy.")
            if (found.shape, found.dtype) != (wanted := (source.slice_shape(part, sample.shape), sample.dtype)):
                raise ValueError(
                    f"The slice of '{name}' in '{path}' has the shape {found.shape} and dtype {found.dtype}, "
                    f"but by the strategy and the other slices it must have {wanted[0]} and {wanted[1]}."
                )

    def read(self, plans: Iterable[Plan]) -> Iterator[Entry]:
        """The entries, of which only a few are in memory at a time."""
        batch: list[Plan] = []
        for plan in plans:
            if batch and sum(each.size for each in batch) + plan.size > _READ_AT_ONCE:
                yield from self._read_together(batch)
                batch = []
            batch.append(plan)
        yield from self._read_together(batch)

    def _read_together(self, plans: list[Plan]) -> Iterator[Entry]:
        wanted = collections.defaultdict(set)
        for plan in plans:
            for rank in plan.holders.values():
                wanted[rank].add(plan.name)
        read: Any = {rank: dict(self._files[rank].read(names.__contains__)) for rank, names in wanted.items()}
        for name, source, holders, target, rank, _ in plans:
            slices: dict[Part, np.ndarray] = {part: read[holder].pop(name) for part, holder in holders.items()}
            whole = slices[()] if source is None else source.joined(slices)
            yield name, whole if target is None else target.cut(whole, rank)
