"""Datasets over data that Python code provides."""

import functools
import inspect
import itertools
from collections.abc import Iterable, Iterator, Sequence, Sized
from typing import Any

import numpy as np

from msjax._core.arguments import check_int, check_type, refuse_unless, reject
from msjax.dataset._dataset import Dataset, Row


class GeneratorDataset(Dataset):
    """Rows from a Python object.

    Args:
        source: Something with `__getitem__` and `__len__`, an iterable, or a function that returns an iterator.
        column_names: A name for each item of a row.
        num_samples: The most rows in an epoch.
        num_parallel_workers: Ignored, like `python_multiprocessing` and `max_rowsize`: rows are made in-process.
        shuffle: Whether to draw in a new random order each epoch. A source with `__getitem__` is shuffled by default.
        sampler: Not supported, like the remaining arguments.
    """

    def __init__(
        self,
        source: Any,
        column_names: str | Sequence[str] | None = None,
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
        collate_fn: Any = None,
    ) -> None:
        owner = type(self).__name__
        unsupported = {"column_types": column_types, "schema": schema, "sampler": sampler, "num_shards": num_shards}
        for name, value in {
            **unsupported,
            "shard_id": shard_id,
            "batch_sampler": batch_sampler,
            "collate_fn": collate_fn,
        }.items():
            refuse_unless(owner, name, value, None)
        if not column_names:
            reject(ValueError, owner, "column_names", "a name for each column", column_names)
        super().__init__([column_names] if isinstance(column_names, str) else column_names)
        self._indexed = hasattr(source, "__getitem__") and isinstance(source, Sized)
        if not (self._indexed or callable(source) or isinstance(source, Iterable)):
            reject(TypeError, owner, "source", "indexable, iterable or callable", source)
        if check_type(owner, "shuffle", shuffle, bool, type(None)) and not self._indexed:
            reject(ValueError, owner, "shuffle", "False for a source without __getitem__ and __len__", shuffle)
        self.source: Any = list(source) if inspect.isgenerator(source) else source  # it runs once, but epochs are many
        self.num_samples = None if num_samples is None else check_int(owner, "num_samples", num_samples, 0) or None
        self._shuffled = shuffle is not False

    def _order(self, epoch: int) -> np.ndarray:
        count = len(self.source)
        return (self._generator(epoch).permutation(count) if self._shuffled else np.arange(count))[: self.num_samples]

    def _items(self, epoch: int) -> Iterator[Any]:
        if self._indexed:
            return (self.source[index] for index in self._order(epoch).tolist())
        return itertools.islice(self.source if isinstance(self.source, Iterable) else self.source(), self.num_samples)

    def _epoch(self, epoch: int) -> Iterator[Row]:
        for item in self._items(epoch):
            row = (
                item if isinstance(item, tuple) or (isinstance(item, list) and len(self.column_names) > 1) else (item,)
            )
            if len(row) != len(self.column_names):
                raise RuntimeError(f"The source gave {len(row)} values, but the columns are {self.column_names}.")
            yield tuple(map(np.array, row))  # copies, since a source may reuse its buffers

    @functools.cached_property
    def _length(self) -> int:
        return len(self.source) if isinstance(self.source, Sized) else sum(1 for _ in self._items(0))

    def get_dataset_size(self) -> int:
        return min(self._length, self.num_samples or self._length)


class _Columns:
    def __init__(self, columns: list[np.ndarray]) -> None:
        self.columns = columns

    def __len__(self) -> int:
        return len(self.columns[0])

    def __getitem__(self, index: Any) -> Row:
        return tuple(column[index] for column in self.columns)


class NumpySlicesDataset(GeneratorDataset):
    """Rows along the first axis of arrays: one array, a tuple of them, or a dict of them by column name.

    The other arguments are those of `GeneratorDataset`, so rows are shuffled by default.
    """

    def __init__(
        self,
        data: Any,
        column_names: str | Sequence[str] | None = None,
        num_samples: int | None = None,
        num_parallel_workers: int = 1,
        shuffle: bool | None = None,
        sampler: Any = None,
        num_shards: int | None = None,
        shard_id: int | None = None,
    ) -> None:
        owner = type(self).__name__
        parts = data.values() if isinstance(data, dict) else data if isinstance(data, tuple) else (data,)
        columns = [np.asarray(part) for part in parts]
        if len({column.shape[:1] for column in columns}) != 1 or not columns[0].ndim or not len(columns[0]):
            reject(ValueError, owner, "data", "arrays with one length above 0", [column.shape for column in columns])
        names = column_names or (list(data) if isinstance(data, dict) else [f"column_{i}" for i in range(len(columns))])
        sampling = {"shuffle": shuffle, "sampler": sampler, "num_shards": num_shards, "shard_id": shard_id}
        super().__init__(_Columns(columns), names, num_samples=num_samples, **sampling)
        if len(self.column_names) != len(columns):
            reject(ValueError, owner, "column_names", f"{len(columns)} names, one for each array", column_names)

    def _batches(self, size: int, epoch: int) -> Iterator[Row]:
        order = self._order(epoch)
        return (self.source[order[start : start + size]] for start in range(0, len(order), size))
