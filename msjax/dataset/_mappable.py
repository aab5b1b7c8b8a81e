"""The base of sources with random access."""

import copy
from collections.abc import Sequence
from typing import Any

import numpy as np

from msjax._core.arguments import check_type
from msjax.dataset._dataset import Dataset
from msjax.dataset._plan import Epoch, Plan, Step
from msjax.dataset._rows import Row, places_of
from msjax.dataset._samplers import Sampler, SequentialSampler, SubsetRandomSampler, SubsetSampler, select_sampler


class DatasetCache:
    """MindSpore's cache server, as a hint that changes nothing: msjax connects to none, and reads the data itself."""

    def __init__(
        self,
        session_id: int,
        size: int = 0,
        spilling: bool = False,
        hostname: str | None = None,
        port: int | None = None,
        num_connections: int | None = None,
        prefetch_size: int | None = None,
    ) -> None:
        self.session_id, self.size, self.spilling = session_id, size, spilling


class MappableDataset(Dataset):
    """A source whose rows are loaded by index, in the order that a sampler gives."""

    _from_python_ = False  # whether the user's code provides the rows
    _draws_beyond_its_size_ = False  # whether `num_samples` can exceed the rows that there are

    def __init__(
        self,
        column_names: Sequence[str],
        num_samples: int | None = None,
        num_parallel_workers: int | None = None,
        shuffle: Any = None,
        sampler: Any = None,
        num_shards: int | None = None,
        shard_id: int | None = None,
    ) -> None:
        super().__init__(None, num_parallel_workers)
        owner, self.column_names = type(self).__name__, list(column_names)
        self.sampler = select_sampler(owner, sampler, num_samples, shuffle, num_shards, shard_id, self._from_python_)
        self.num_samples, self.num_shards, self.shard_id = num_samples, num_shards, shard_id
        self._sized_: tuple[int, int] | None = None

    def _length_(self) -> int:
        """The rows that there are to choose from."""
        raise NotImplementedError

    def _load_(self, index: Any) -> Row:
        raise NotImplementedError

    def _origin_(self, index: int) -> str:
        return f"sample {index}"

    def _permutation_(self, rows: np.ndarray, mode: Any, generator: np.random.Generator) -> np.ndarray:
        """The positions of `rows`, shuffled as widely as the `Shuffle` mode says."""
        return generator.permutation(len(rows))

    def _classes_(self, column: str) -> np.ndarray:
        (place,) = places_of("PKSampler", "class_column", [column], self.column_names)
        return np.array([self._load_(index)[place].item() for index in range(self._length_())])

    def _loader_(self, epoch: Epoch) -> Step:
        return Step(type(self).__name__, self._load_, self._key_(epoch), self.num_parallel_workers)

    def _plan_(self, epoch: Epoch, skip: int) -> Plan:
        items = ((self._origin_(index), index) for index in self.sampler._indices_(self, epoch)[skip:])
        return Plan(epoch, items, skip, (self._loader_(epoch),), indexed=True)

    def get_dataset_size(self) -> int:
        if self._sized_ is None or self._sized_[0] != self._length_():
            self._sized_ = self._length_(), self.sampler._count_(self)
        return self._sized_[1]

    def add_sampler(self, new_sampler: Sampler) -> None:
        """Let `new_sampler` choose among the rows that the present sampler chooses."""
        check_type("add_sampler", "new_sampler", new_sampler, Sampler).add_child(self.sampler)
        self.sampler, self._sized_ = new_sampler, None

    def use_sampler(self, new_sampler: Sampler) -> None:
        """Replace the last sampler."""
        check_type("use_sampler", "new_sampler", new_sampler, Sampler).add_child(self.sampler.child_sampler)
        self.sampler, self._sized_ = new_sampler, None

    def split(self, sizes: Sequence[int] | Sequence[float], randomize: bool = True) -> tuple[Dataset, ...]:
        parts = []
        # Every process of a job must make the same parts, so this order does not depend on the process.
        alike = copy.copy(self)
        alike._entropy_ = 0
        order = self.sampler._indices_(alike, Epoch(pinned=True))
        for positions in self._parts_(sizes, randomize):
            parts.append(part := copy.copy(self))
            part.sampler = (SubsetRandomSampler if self.is_shuffled() else SubsetSampler)(order[positions])
            part.add_sampler(SequentialSampler())  # for `use_sampler` to replace
        return tuple(parts)

    def is_shuffled(self) -> bool:
        return self.sampler.is_shuffled()

    def is_sharded(self) -> bool:
        return self.sampler.is_sharded()
