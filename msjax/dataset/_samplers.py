"""Samplers: which rows of a source with random access an epoch has, and in which order."""

import contextlib
import copy
import enum
import itertools
from collections.abc import Iterable, Iterator, Sequence, Sized
from typing import TYPE_CHECKING, Any

import numpy as np

from msjax._core.arguments import check_bool, check_int, check_type, refuse_unless, reject
from msjax.dataset import _seeding
from msjax.dataset._plan import Epoch

if TYPE_CHECKING:
    from msjax.dataset._mappable import MappableDataset


class Shuffle(enum.StrEnum):
    """How widely to shuffle. `FILES` shuffles only the order of the files, and `INFILE` only the rows within each."""

    FALSE = "false"
    ADAPTIVE = "adaptive"
    GLOBAL = "global"
    PARTIAL = "partial"
    FILES = "files"
    INFILE = "infile"


def shuffles(owner: str, shuffle: Any) -> bool:
    """Whether a `shuffle` argument asks for any shuffling, as `None` does."""
    return check_type(owner, "shuffle", shuffle, bool, Shuffle, type(None)) not in (False, Shuffle.FALSE)


def check_shard(
    owner: str, num_shards: int | None, shard_id: int | None, conflict: type[Exception] = RuntimeError
) -> tuple[int, int]:
    """The number of shards and the shard, which are given both or neither."""
    if (num_shards is None) != (shard_id is None):
        raise conflict(f"For '{owner}', 'num_shards' and 'shard_id' go together, but got {num_shards} and {shard_id}.")
    if num_shards is None:
        return 1, 0
    count, shard = check_int(owner, "num_shards", num_shards, 1), check_int(owner, "shard_id", shard_id, 0)
    if shard >= count:
        reject(ValueError, owner, "shard_id", f"in [0, {count})", shard)
    return count, shard


def check_num_samples(owner: str, num_samples: int | None) -> int | None:
    """A limit on the rows, where 0 also means none."""
    return None if num_samples is None else check_int(owner, "num_samples", num_samples, 0) or None


class Sampler:
    """The base of samplers. A subclass defines `__iter__`, which gives indices below `self.dataset_size`.

    Examples:
        >>> class Backwards(ms.dataset.Sampler):
        ...     def __iter__(self):
        ...         return reversed(range(self.dataset_size))
        >>> [row.item() for (row,) in ms.dataset.NumpySlicesDataset([1, 2, 3], sampler=Backwards())]
        [3, 2, 1]
    """

    # Subclasses often do not call `__init__`.
    num_samples: int | None = None
    child_sampler: "Sampler | None" = None
    dataset_size = 0
    _random_ = False

    def __init__(self, num_samples: int | None = None) -> None:
        self.num_samples = check_num_samples(type(self).__name__, num_samples)

    def __iter__(self) -> Iterator[Any]:
        raise NotImplementedError(f"{type(self).__name__} does not define __iter__.")

    def reset(self) -> None:
        """Called after the indices of each epoch were drawn."""

    def add_child(self, sampler: "Sampler | None") -> None:
        """Choose among the rows that `sampler` has chosen."""
        self.child_sampler = sampler

    def get_child(self) -> "Sampler | None":
        """The sampler given to `add_child`."""
        return self.child_sampler

    def get_num_samples(self) -> int | None:
        """The most rows in an epoch, if there is a limit."""
        limits = self.num_samples, None if self.child_sampler is None else self.child_sampler.get_num_samples()
        return min(filter(None, limits), default=None)

    def is_shuffled(self) -> bool:
        """Whether the order is random."""
        return self._random_ or (self.child_sampler is not None and self.child_sampler.is_shuffled())

    def is_sharded(self) -> bool:
        """Whether it chooses one shard."""
        return self.child_sampler is not None and self.child_sampler.is_sharded()

    def _indices_(self, source: "MappableDataset", epoch: Epoch, level: int = 0) -> np.ndarray:
        child = self.child_sampler
        rows = np.arange(source._length_()) if child is None else child._indices_(source, epoch, level + 1)
        generator = source._shuffler_(epoch, 2 + level, shared=self.is_sharded() or source.is_sharded())
        chosen = self._choose_(rows, source, generator)[: self.num_samples or None]
        if (outside := chosen[(chosen < 0) | (chosen >= len(rows))]).size:
            reject(RuntimeError, type(self).__name__, "indices", f"in [0, {len(rows)})", outside[0].item())
        return rows[chosen]

    def _choose_(self, rows: np.ndarray, source: "MappableDataset", generator: np.random.Generator) -> np.ndarray:
        """Positions within `rows`."""
        return np.array(self._listed_(len(rows), generator), np.int64)

    def _listed_(self, size: int, generator: np.random.Generator) -> list[Any]:
        self.dataset_size = size
        private = _seeding.PrivateGlobals(int(generator.integers(2**63)))
        with contextlib.nullcontext() if _seeding.current_seed() is None else private.in_use():
            indices = list(itertools.islice(self, self._declared_count_()))
        self.reset()
        return indices

    def _declared_count_(self) -> int | None:
        return self.num_samples or (len(self) if isinstance(self, Sized) else None)

    def _count_(self, source: "MappableDataset") -> int:
        # A user's sampler may count its epochs, so it is a copy that runs.
        return self._declared_count_() or len(copy.deepcopy(self)._indices_(source, Epoch()))


class IterSampler(Sampler):
    """The indices that an iterable gives."""

    def __init__(self, sampler: Iterable[Any], num_samples: int | None = None) -> None:
        super().__init__(num_samples)
        self.sampler = list(sampler) if isinstance(sampler, Iterator) and not isinstance(sampler, Sized) else sampler

    def __iter__(self) -> Iterator[Any]:
        return iter(self.sampler)

    def _declared_count_(self) -> int | None:
        length = len(self.sampler) if isinstance(self.sampler, Sized) else None
        return min(filter(None, [length, self.num_samples]), default=None)


class _BuiltinSampler(Sampler):
    def _count_(self, source: "MappableDataset") -> int:
        if self.child_sampler is None or isinstance(self.child_sampler, _BuiltinSampler):
            return len(self._indices_(source, Epoch()))
        return len(copy.deepcopy(self)._indices_(source, Epoch()))


class SequentialSampler(_BuiltinSampler):
    """The rows in order, from `start_index`."""

    def __init__(self, start_index: int | None = None, num_samples: int | None = None) -> None:
        super().__init__(num_samples)
        self.start_index = 0 if start_index is None else check_int("SequentialSampler", "start_index", start_index, 0)

    def _choose_(self, rows: np.ndarray, source: "MappableDataset", generator: np.random.Generator) -> np.ndarray:
        if self.start_index and self.start_index >= len(rows):
            reject(RuntimeError, "SequentialSampler", "start_index", f"below {len(rows)}", self.start_index)
        return np.arange(self.start_index, len(rows))


class RandomSampler(_BuiltinSampler):
    """The rows in a new random order each epoch, or as many draws with `replacement`."""

    def __init__(
        self, replacement: bool = False, num_samples: int | None = None, shuffle: Shuffle = Shuffle.GLOBAL
    ) -> None:
        super().__init__(num_samples)
        self.replacement = check_bool("RandomSampler", "replacement", replacement)
        self._random_, self._mode = shuffles("RandomSampler", shuffle), shuffle

    def _choose_(self, rows: np.ndarray, source: "MappableDataset", generator: np.random.Generator) -> np.ndarray:
        if self.replacement:
            return generator.integers(len(rows), size=self._draws(len(rows), source))
        return source._permutation_(rows, self._mode, generator) if self._random_ else np.arange(len(rows))

    def _draws(self, size: int, source: "MappableDataset") -> int:
        return (self.num_samples or size) if source._draws_beyond_its_size_ and size else size


class ImpliedSampler(RandomSampler):
    """What `num_samples` of a shuffled source means: draws with replacement, but distinct rows for a `split`."""

    def _indices_(self, source: "MappableDataset", epoch: Epoch, level: int = 0) -> np.ndarray:
        drawn = super()._indices_(source, epoch, level)
        return np.resize(RandomSampler()._indices_(source, epoch, level), len(drawn)) if epoch.pinned else drawn


class DistributedSampler(_BuiltinSampler):
    """Every `num_shards`-th row of an order that all shards share.

    The first rows are used again to make the shards equally long, unless an `offset` names the shard of row 0.

    Args:
        shard_id: This rank's shard, from 0.
        shuffle: Whether each epoch has a new random order.
        num_samples: At most this many rows for each shard.

    Examples:
        >>> sampler = ms.dataset.DistributedSampler(num_shards=2, shard_id=1, shuffle=False)
        >>> [x.item() for (x,) in ms.dataset.NumpySlicesDataset(np.arange(6), sampler=sampler)]
        [1, 3, 5]
    """

    def __init__(
        self, num_shards: int, shard_id: int, shuffle: Any = True, num_samples: int | None = None, offset: int = -1
    ) -> None:
        super().__init__(num_samples)
        self.num_shards, self.shard_id = check_shard("DistributedSampler", num_shards, shard_id)
        self.shuffle = self._random_ = shuffles("DistributedSampler", shuffle)
        self._mode = shuffle
        self.offset = check_int("DistributedSampler", "offset", offset, -1)

    def _choose_(self, rows: np.ndarray, source: "MappableDataset", generator: np.random.Generator) -> np.ndarray:
        order = source._permutation_(rows, self._mode, generator) if self.shuffle else np.arange(len(rows))
        if self.offset >= 0:
            return order[(self.shard_id - self.offset) % self.num_shards :: self.num_shards]
        return np.resize(order, len(rows) + -len(rows) % self.num_shards)[self.shard_id :: self.num_shards]

    def is_sharded(self) -> bool:
        return self.num_shards > 1 or super().is_sharded()


class SubsetSampler(_BuiltinSampler):
    """The rows at `indices`, in that order."""

    def __init__(self, indices: Any, num_samples: int | None = None) -> None:
        super().__init__(num_samples)
        self.indices = np.array(list(indices) if isinstance(indices, Iterable) else [indices])
        if self.indices.ndim != 1 or self.indices.dtype.kind not in "iu":
            reject(TypeError, type(self).__name__, "indices", "a sequence of ints", indices)

    def get_num_samples(self) -> int:
        return min(len(self.indices), super().get_num_samples() or len(self.indices))

    def _choose_(self, rows: np.ndarray, source: "MappableDataset", generator: np.random.Generator) -> np.ndarray:
        return generator.permutation(self.indices) if self._random_ else self.indices


class SubsetRandomSampler(SubsetSampler):
    """The rows at `indices`, in a new random order each epoch."""

    _random_ = True


class WeightedRandomSampler(_BuiltinSampler):
    """Rows drawn with chances in proportion to `weights`."""

    _random_ = True

    def __init__(self, weights: Sequence[float], num_samples: int | None = None, replacement: bool = True) -> None:
        super().__init__(num_samples)
        self.weights = np.array(weights, np.float64, ndmin=1)
        if not (self.weights >= 0).all() or not self.weights.sum() > 0:
            reject(RuntimeError, "WeightedRandomSampler", "weights", "at least 0, and not all 0", weights)
        self.replacement = check_bool("WeightedRandomSampler", "replacement", replacement)

    def _choose_(self, rows: np.ndarray, source: "MappableDataset", generator: np.random.Generator) -> np.ndarray:
        count = min(self.num_samples or len(rows), len(rows) if self.replacement else np.count_nonzero(self.weights))
        return generator.choice(len(self.weights), count, self.replacement, self.weights / self.weights.sum())


class PKSampler(_BuiltinSampler):
    """`num_val` rows of each class. Those of a smaller class repeat."""

    def __init__(
        self,
        num_val: int,
        num_class: int | None = None,
        shuffle: bool = False,
        class_column: str = "label",
        num_samples: int | None = None,
    ) -> None:
        super().__init__(num_samples)
        refuse_unless("PKSampler", "num_class", num_class, None)
        self.num_val, self.class_column = check_int("PKSampler", "num_val", num_val, 1), class_column
        self.shuffle = self._random_ = check_bool("PKSampler", "shuffle", shuffle)

    def _choose_(self, rows: np.ndarray, source: "MappableDataset", generator: np.random.Generator) -> np.ndarray:
        labels = source._classes_(self.class_column)[rows]
        order = generator.permutation if self.shuffle else np.asarray
        groups = [np.resize(order(np.flatnonzero(labels == label)), self.num_val) for label in np.unique(labels)]
        return order(np.concatenate(groups))


def select_sampler(
    owner: str,
    sampler: Any,
    num_samples: int | None,
    shuffle: Any,
    num_shards: int | None,
    shard_id: int | None,
    from_python: bool,
) -> Sampler:
    """The sampler that a source's arguments describe.

    As in MindSpore, a source `from_python` has another type of error, and lets a plain iterable of indices overrule
    `shuffle` and the shards.
    """
    conflict = ValueError if from_python else RuntimeError
    count, shard = check_shard(owner, num_shards, shard_id, conflict)
    if sampler is None:
        if num_shards is not None:
            return DistributedSampler(count, shard, shuffle, num_samples)
        if not shuffles(owner, shuffle):
            return SequentialSampler(0, num_samples)
        if num_samples and shuffle in (None, True, Shuffle.GLOBAL, Shuffle.ADAPTIVE):
            return ImpliedSampler(True, num_samples)
        return RandomSampler(False, num_samples, shuffle)
    if (shuffle is not None or num_shards is not None) and (isinstance(sampler, Sampler) or not from_python):
        raise conflict(f"For '{owner}', 'sampler' cannot be given together with 'shuffle' or 'num_shards'.")
    if isinstance(sampler, Sampler):
        if num_samples is not None:
            reject(ValueError, owner, "num_samples", "None beside a Sampler, which has its own", num_samples)
        return sampler
    if isinstance(sampler, int | list | tuple | np.ndarray):
        return SubsetSampler(sampler, num_samples)
    if isinstance(sampler, str) or not (isinstance(sampler, Iterable) or hasattr(sampler, "__getitem__")):
        reject(TypeError, owner, "sampler", "a Sampler or an iterable of indices", sampler)
    return IterSampler(sampler, num_samples)
