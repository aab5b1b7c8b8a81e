"""Datasets over data that Python code provides."""

import contextlib
import copy
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from typing import Any

import numpy as np

from msjax._core.arguments import check_bool, check_type, reject
from msjax._core.dtypes import as_numpy
from msjax._core.tensor import Tensor
from msjax.dataset import _seeding
from msjax.dataset._dataset import Dataset, Names
from msjax.dataset._mappable import MappableDataset
from msjax.dataset._plan import Epoch, Plan, Sample, Step, failure, pool_for
from msjax.dataset._processes import ProcessPool
from msjax.dataset._rows import Row, as_cell, as_names, check_width, stack
from msjax.dataset._samplers import IterSampler, Sampler
from msjax.dataset._schema import as_schema

_WHOLE_VALUES = (np.ndarray, np.generic, Tensor, str, bytes, dict)
_END = object()


class GeneratorDataset(MappableDataset):
    """Rows from a Python object.

    Args:
        source: Something with `__getitem__` and `__len__`, an iterable, or a function that returns an iterator. Only
            the first kind can be shuffled, sampled, sharded and read by several workers.
        column_names: A name for each item of a row. A `schema` can give the names instead.
        column_types: The dtypes that the rows are checked to have.
        num_samples: The most rows in an epoch. If shuffled and not sharded, they are drawn with replacement.
        num_parallel_workers: How many rows are read at once.
        shuffle: Whether to draw in a new random order each epoch, which is the default.
        sampler: A `Sampler`, or an iterable of indices. It takes the place of `shuffle` and the shards.
        num_shards: Into how many parts the rows are divided among ranks. This rank reads the part `shard_id`.
        python_multiprocessing: Whether the workers are processes rather than threads.
        max_rowsize: A hint that changes nothing.
        batch_sampler: Gives a list of indices for each batch.
        collate_fn: Makes such a batch from a list of rows for each column.

    Examples:
        >>> pairs = [(np.float32([n]), n % 2) for n in range(5)]
        >>> rows = ms.dataset.GeneratorDataset(pairs, ["x", "label"], shuffle=False).batch(2)
        >>> [label.tolist() for _, label in rows]
        [[0, 1], [0, 1], [0]]
    """

    _from_python_ = True

    def __init__(
        self,
        source: Any,
        column_names: Names = None,
        column_types: Any = None,
        schema: Any = None,
        num_samples: int | None = None,
        num_parallel_workers: int = 1,
        shuffle: bool | None = None,
        sampler: Any = None,
        num_shards: int | None = None,
        shard_id: int | None = None,
        python_multiprocessing: bool = True,
        max_rowsize: int | None = None,
        batch_sampler: Any = None,
        collate_fn: Callable[..., Any] | None = None,
    ) -> None:
        owner = type(self).__name__
        names = as_names(owner, "column_names", column_names) if schema is None else list(as_schema(schema)._columns)
        if not names:
            reject(ValueError, owner, "column_names", "a name for each column", column_names)
        self._indexed_ = hasattr(source, "__getitem__") and isinstance(source, Sized)
        if not (hasattr(source, "__getitem__") or callable(source) or isinstance(source, Iterable)):
            reject(TypeError, owner, "source", "indexable, iterable or callable", source)
        for name, value in {"sampler": sampler, "num_shards": num_shards, "batch_sampler": batch_sampler}.items():
            if value is not None and not self._indexed_:
                reject(ValueError, owner, name, "None for a source without __getitem__ and __len__", value)
        if batch_sampler is not None and any(x is not None for x in (num_samples, shuffle, sampler, num_shards)):
            raise ValueError("'batch_sampler' excludes 'num_samples', 'shuffle', 'sampler' and 'num_shards'.")
        if collate_fn is not None and batch_sampler is None:
            reject(ValueError, owner, "collate_fn", "None without a 'batch_sampler'", collate_fn)
        shuffle = shuffle if self._indexed_ else False
        super().__init__(names, num_samples, num_parallel_workers, shuffle, sampler, num_shards, shard_id)
        self.source, self.collate_fn = source, collate_fn
        self.column_types = None if column_types is None else [as_numpy(dtype) for dtype in column_types]
        self.python_multiprocessing = check_bool(owner, "python_multiprocessing", python_multiprocessing)
        self._batched_ = batch_sampler is not None
        if self._batched_:
            self.sampler = batch_sampler if isinstance(batch_sampler, Sampler) else IterSampler(batch_sampler)
        # Python's own iterators, such as generators, cannot start again, so their rows are kept for later epochs.
        once = isinstance(source, Iterator) and type(source).__module__ in ("builtins", "itertools")
        self._kept_ = itertools.tee(map(self._as_row_, source), 1)[0] if once else None

    def _as_row_(self, item: Any) -> Row:
        several = isinstance(item, tuple) or (isinstance(item, Iterable) and not isinstance(item, _WHOLE_VALUES))
        row = check_width(tuple(map(as_cell, item)) if several else (as_cell(item),), self.column_names)
        if self.column_types is not None and (found := [cell.dtype for cell in row]) != self.column_types:
            raise TypeError(f"It gave the dtypes {found}, but 'column_types' is {self.column_types}.")
        return row

    def _length_(self) -> int:
        return len(self.source)

    def _load_(self, index: Any) -> Row:
        if not self._batched_:
            return self._as_row_(self.source[index])
        columns = [list(cells) for cells in zip(*[self._as_row_(self.source[one]) for one in index], strict=True)]
        if self.collate_fn is None:
            return tuple(map(stack, self.column_names, columns))
        return self._as_row_(self.collate_fn(*columns))

    def _pool_(self) -> ProcessPool | None:
        wanted = self.python_multiprocessing and self._indexed_ and self.num_parallel_workers > 1
        return pool_for(type(self).__name__, self._load_, self.num_parallel_workers) if wanted else None

    def _loader_(self, epoch: Epoch) -> Step:
        workers, pool = self.num_parallel_workers, epoch.pools.get(self)
        return Step(type(self).__name__, self._load_, self._key_(epoch), workers, True, pool)

    def _plan_(self, epoch: Epoch, skip: int) -> Plan:
        if self._batched_:
            batches = self.sampler._listed_(self._length_(), self._shuffler_(epoch))
            items = ((f"the samples {one}", one) for one in batches)
            return Plan(epoch, items, 0, (self._loader_(epoch),)).skipping(skip)
        if self._indexed_:
            return super()._plan_(epoch, skip)
        return Plan(epoch, itertools.islice(self._streamed_(epoch), self.sampler.num_samples)).skipping(skip)

    def _items_(self) -> Iterator[Any]:
        if self._kept_ is not None:
            yield from copy.copy(self._kept_)
        elif isinstance(self.source, Iterable) or not callable(self.source):
            yield from self.source
        else:
            yield from self.source()

    def _streamed_(self, epoch: Epoch) -> Iterator[Sample]:
        seeded, key = _seeding.current_seed() is not None, self._key_(Epoch() if epoch.pinned else epoch)
        isolated = _seeding.PrivateGlobals(key).in_use if seeded else contextlib.nullcontext
        items = self._items_()
        for index in itertools.count():
            outer_key = _seeding.set_sample_key(key + index)
            try:
                with isolated():
                    item = next(items, _END)
                if item is _END:
                    return
                row = self._as_row_(item)
            except Exception as error:
                raise failure(type(self).__name__, self._origin_(index), error) from error
            finally:
                _seeding.set_sample_key(outer_key)
            yield self._origin_(index), row

    def get_dataset_size(self) -> int:
        if self._batched_:
            return self.sampler._declared_count_() or self._counted_size_
        if self._indexed_:
            return super().get_dataset_size()
        if isinstance(self.source, Sized):
            return min(len(self.source), self.sampler.num_samples or len(self.source))
        return self._counted_size_

    def split(self, sizes: Sequence[int] | Sequence[float], randomize: bool = True) -> tuple[Dataset, ...]:
        mappable = self._indexed_ and not self._batched_
        return super().split(sizes, randomize) if mappable else Dataset.split(self, sizes, randomize)


def _as_column(part: Any) -> Any:
    """An array, or a list if the rows differ in shape or are dicts."""
    with contextlib.suppress(ValueError):
        if (array := np.asarray(part)).dtype.kind not in "OSU":
            return array
    return list(part)


class NumpySlicesDataset(MappableDataset):
    """Rows along the first axis of arrays: one array, a tuple of them, or a dict of them by column name.

    The other arguments are those of `GeneratorDataset`, so rows are shuffled by default.

    Examples:
        >>> rows = ms.dataset.NumpySlicesDataset({"x": np.ones((6, 3)), "label": np.arange(6)}).batch(2)
        >>> len(rows), rows.output_shapes()
        (3, [[2, 3], [2]])
    """

    _from_python_ = True

    def __init__(
        self,
        data: Any,
        column_names: Names = None,
        num_samples: int | None = None,
        num_parallel_workers: int = 1,
        shuffle: bool | None = None,
        sampler: Any = None,
        num_shards: int | None = None,
        shard_id: int | None = None,
    ) -> None:
        owner = type(self).__name__
        parts = data.values() if isinstance(data, dict) else data if isinstance(data, tuple) else (data,)
        self._columns = [_as_column(check_type(owner, "data", part, Sized)) for part in parts]
        if len(set(map(len, self._columns))) != 1 or not len(self._columns[0]):
            reject(ValueError, owner, "data", "arrays with one length above 0", [(len(c),) for c in self._columns])
        defaults = list(data) if isinstance(data, dict) else [f"column_{i}" for i in range(len(self._columns))]
        names = as_names(owner, "column_names", column_names) or defaults
        if len(names) != len(defaults):
            reject(ValueError, owner, "column_names", f"{len(defaults)} names, one for each array", column_names)
        super().__init__(names, num_samples, num_parallel_workers, shuffle, sampler, num_shards, shard_id)

    def _length_(self) -> int:
        return len(self._columns[0])

    def _load_(self, index: int) -> Row:
        return tuple([as_cell(column[index]) for column in self._columns])

    def _stacked_(self, epoch: Epoch, skip: int, size: int) -> Iterator[Sample] | None:
        if not all(isinstance(column, np.ndarray) for column in self._columns):
            return None
        order = self.sampler._indices_(self, epoch)
        groups = (order[start : start + size] for start in range(skip, len(order), size))
        return (
            (f"the batch that starts with sample {group[0]}", tuple([column[group] for column in self._columns]))
            for group in groups
        )


class PaddedDataset(MappableDataset):
    """Rows from a list of dicts, to be concatenated to a dataset so that its shards come out even."""

    def __init__(self, padded_samples: list[dict[str, Any]]) -> None:
        if not check_type("PaddedDataset", "padded_samples", padded_samples, list):
            reject(ValueError, "PaddedDataset", "padded_samples", "at least one row", padded_samples)
        self.padded_samples = [check_type("PaddedDataset", "padded_samples", row, dict) for row in padded_samples]
        super().__init__(list(padded_samples[0]), num_parallel_workers=1, shuffle=False)

    def _length_(self) -> int:
        return len(self.padded_samples)

    def _load_(self, index: int) -> Row:
        return tuple(as_cell(self.padded_samples[index][name]) for name in self.column_names)
