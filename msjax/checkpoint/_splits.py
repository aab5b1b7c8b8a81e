"""How MindSpore splits one Parameter among ranks."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np

from msjax._proto.node_strategy_pb2 import ParallelLayouts

MOST_RANKS = 2**20

Part = tuple[int, ...]
"""The number of a slice along each axis."""


class Split(NamedTuple):
    """The ranks of a stage fill a `mesh` in C order. Each axis of the Parameter is split over some of its `axes`.

    With `shards` above 1, ranks that would have the same slice take turns at that many parts of its first axis.
    `rows` has those of each slice if they differ. With `fields`, each rank has a slice of that many groups of rows.
    """

    mesh: tuple[int, ...]
    axes: tuple[tuple[int, ...], ...]
    shards: int = 1
    rows: tuple[int, ...] = ()
    fields: int = 0

    @classmethod
    def of(cls, layout: ParallelLayouts) -> Self:
        """From a strategy file. A `ValueError` says what is wrong with it."""
        mesh = tuple(layout.dev_matrix[0].dim) if layout.dev_matrix else ()
        if not (mesh and layout.tensor_map and len(mesh) <= 32 and 0 < math.prod(mesh) <= MOST_RANKS):
            raise ValueError(f"it needs a tensor map, and a device matrix of 1 to {MOST_RANKS} ranks")
        maps = [each.dim for each in layout.tensor_map]
        groups = [group for group in maps if group] if len(maps) > 1 else [[axis] for axis in maps[0]]
        axes = tuple(tuple(len(mesh) - 1 - axis for axis in group if axis != -1) for group in groups)
        used = list(itertools.chain(*axes))
        if len(set(used)) < len(used) or not set(used) <= set(range(len(mesh))):
            raise ValueError(f"its tensor map does not fit the device matrix {mesh}")
        replicas = math.prod(size for axis, size in enumerate(mesh) if axis not in used)
        shards = (layout.opt_weight_shard_step and layout.opt_weight_shard_size) or 1
        shards = replicas if shards == -1 else shards
        if shards < 1 or replicas % shards or (shards > 1 and not axes):
            raise ValueError(f"its {replicas} replicas cannot hold {shards} shards")
        rows = tuple(layout.param_split_shape[0].dim) if layout.param_split_shape else ()
        split = cls(mesh, axes, shards, rows, max(layout.field, 0))
        if rows and (len(rows) != math.prod(split.counts) or min(rows) < 0):
            raise ValueError(f"it has {math.prod(split.counts)} slices, but their rows are {rows[:64]}")
        return split

    @property
    def ranks(self) -> int:
        """Their number in a stage."""
        return math.prod(self.mesh)

    @property
    def counts(self) -> tuple[int, ...]:
        """The number of slices along each axis."""
        sizes = (math.prod(self.mesh[axis] for axis in group) for group in self.axes)
        return tuple(size * (1 if axis else self.shards) for axis, size in enumerate(sizes))

    def part_of(self, rank: int) -> Part:
        """The slice that a rank holds."""
        place = [rank // math.prod(self.mesh[axis + 1 :]) % size for axis, size in enumerate(self.mesh)]

        def number(group: Sequence[int]) -> int:
            return sum(
                place[axis] * math.prod(self.mesh[each] for each in group[i + 1 :]) for i, axis in enumerate(group)
            )

        replica = number([axis for axis in range(len(self.mesh)) if not any(axis in group for group in self.axes)])
        numbers = map(number, self.axes)
        return tuple(each if axis else each * self.shards + replica % self.shards for axis, each in enumerate(numbers))

    def parts_under(self, other: "Split | None", rank: int) -> Iterator[Part]:
        """The slices that overlap that of `rank` in the `other` split, or all."""
        if other is None or self.rows or self.fields or len(other.axes) != len(self.axes):
            return itertools.product(*map(range, self.counts))
        axes = zip(self.counts, other.counts, other.part_of(rank), strict=True)
        return itertools.product(*(range(i * own // count, -(-(i + 1) * own // count)) for own, count, i in axes))

    def slice_shape(self, part: Part, sample: Sequence[int]) -> tuple[int, ...]:
        """The shape that a slice must have, given that of any other."""
        return (self.rows[np.ravel_multi_index(part, self.counts)], *sample[1:]) if self.rows else tuple(sample)

    def joined(self, slices: Mapping[Part, np.ndarray]) -> np.ndarray:
        """The whole array. Where a slice is left out, it has no values and takes no memory."""
        sample = next(iter(slices.values()))
        heights = self.rows[:: math.prod(self.counts[1:])] or sample.shape[:1] * math.prod(self.counts[:1])
        edges = [0, *itertools.accumulate(heights)]
        shape = (edges[-1], *(a * b for a, b in zip(sample.shape[1:], self.counts[1:], strict=True)))[: sample.ndim]
        whole = np.empty(shape, sample.dtype)
        for part, values in slices.items():
            corner = [
                i * size if axis else edges[i] for axis, (i, size) in enumerate(zip(part, sample.shape, strict=True))
            ]
            whole[tuple(slice(start, start + size) for start, size in zip(corner, values.shape, strict=True))] = values
        if self.fields:
            return whole.reshape(self.counts[0], self.fields, -1, *shape[1:]).swapaxes(0, 1).reshape(shape)
        return whole

    def check_cuts(self, name: str, shape: Sequence[int]) -> None:
        """Raise unless `cut` can be applied to this shape."""
        if self.rows or self.fields:
            raise NotImplementedError(f"'{name}' is to be split unevenly or by fields, which can only be merged.")
        if len(shape) != len(self.axes) or any(size % count for size, count in zip(shape, self.counts, strict=True)):
            raise ValueError(f"'{name}' has the shape {tuple(shape)}, which cannot be split into {self.counts} slices.")

    def cut(self, whole: np.ndarray, rank: int) -> np.ndarray:
        """The slice that a rank holds."""
        axes = zip(self.part_of(rank), whole.shape, self.counts, strict=True)
        return np.array(whole[tuple(slice(i * size // count, (i + 1) * size // count) for i, size, count in axes)])
