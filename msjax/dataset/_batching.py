"""Operations that stack rows."""

import bisect
import dataclasses
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from msjax._core.arguments import check_bool, check_int, check_ints, check_type, reject
from msjax.dataset._dataset import Dataset, Names, worker_count
from msjax.dataset._map import ColumnChange, waits
from msjax.dataset._plan import Epoch, Plan, Sample, Step, pool_for
from msjax.dataset._processes import ProcessPool
from msjax.dataset._rows import Row, as_cell, as_names, pad_alike, places_of, stack

Padding = dict[str, tuple[Sequence[int | None] | None, Any]]


@dataclasses.dataclass(frozen=True)
class BatchInfo:
    """What `per_batch_map`, and a function given as `batch_size`, are told."""

    _batch: int = 0
    _epoch: int = 0

    def get_batch_num(self) -> int:
        """The number of the batch within its epoch, from 0."""
        return self._batch

    def get_epoch_num(self) -> int:
        """The number of the epoch within its iterator, from 0."""
        return self._epoch


def _check_padding(owner: str, pad_info: dict[str, Any], columns: list[str]) -> Padding:
    places_of(owner, "pad_info", list(check_type(owner, "pad_info", pad_info, dict)), columns)
    if any(entry is not None and not (isinstance(entry, tuple) and len(entry) == 2) for entry in pad_info.values()):
        reject(ValueError, owner, "pad_info", "a dict of (shape, value) pairs", pad_info)
    return {name: entry or (None, None) for name, entry in (pad_info or dict.fromkeys(columns)).items()}


def _stack_rows(names: Sequence[str], rows: Sequence[Row], padding: Padding) -> Row:
    return tuple(
        stack(name, pad_alike(cells, *padding[name]) if name in padding else cells)
        for name, cells in zip(names, zip(*rows, strict=True), strict=True)
    )


def _origin(group: Sequence[Sample]) -> str:
    return f"the batch that starts with {group[0][0]}"


class BatchDataset(Dataset):
    """The result of `Dataset.batch`.

    Args:
        batch_size: A number, or a function of a `BatchInfo`.
        per_batch_map: Takes a list of rows for each of `input_columns` (by default all) and a `BatchInfo`, and
            returns a tuple with the rows of each of `output_columns`.
    """

    def __init__(
        self,
        input_dataset: Dataset,
        batch_size: Any,
        drop_remainder: bool = False,
        num_parallel_workers: int | None = None,
        per_batch_map: Callable[..., Any] | None = None,
        input_columns: Names = None,
        output_columns: Names = None,
        python_multiprocessing: bool = False,
        max_rowsize: Any = None,
    ) -> None:
        inputs = as_names("batch", "input_columns", input_columns)
        outputs = as_names("batch", "output_columns", output_columns)
        if not callable(per_batch_map) and (per_batch_map is not None or inputs or outputs):
            reject(ValueError, "batch", "per_batch_map", "a function of the named columns", per_batch_map)
        self._change = ColumnChange("batch", input_dataset.column_names, inputs or input_dataset.column_names, outputs)
        super().__init__(input_dataset)
        self.column_names = self._change.names
        self.batch_size = batch_size if callable(batch_size) else check_int("batch", "batch_size", batch_size, 1)
        self.drop_remainder = check_bool("batch", "drop_remainder", drop_remainder)
        self.per_batch_map = per_batch_map
        self.python_multiprocessing = check_bool("batch", "python_multiprocessing", python_multiprocessing)
        self.num_parallel_workers = worker_count("batch", num_parallel_workers)
        self._padding: Padding = {}
        for gate in waits(input_dataset):
            gate.rows_per_batch, self.num_parallel_workers = abs(self.get_batch_size()), 1

    def _plan_(self, epoch: Epoch, skip: int) -> Plan:
        source, size = self.children[0], self.batch_size
        if callable(size):
            plan = Plan(epoch, self._groups(source._plan_(epoch, 0), epoch, 0)).skipping(skip)
        elif not (self.per_batch_map or self._padding) and (stacks := source._stacked_(epoch, skip * size, size)):
            return Plan(epoch, (one for one in stacks if not self.drop_remainder or len(one[1][0]) == size), skip)
        else:
            plan = Plan(epoch, self._groups(source._plan_(epoch, skip * size), epoch, skip), skip)
        if self.per_batch_map is None:
            stacking = Step("batch", lambda group: _stack_rows(self.column_names, group[0], self._padding))
            return Plan(epoch, iter(plan.then(stacking)), skip)
        workers, pool = self.num_parallel_workers, epoch.pools.get(self)
        return plan.then(Step("per_batch_map", self._map_batch, self._key_(epoch), workers, True, pool))

    def _map_batch(self, group: tuple[list[Row], BatchInfo]) -> Row:
        assert self.per_batch_map is not None
        columns = [list(cells) for cells in zip(*group[0], strict=True)]
        results = self.per_batch_map(*self._change.inputs(columns), group[1])
        merged = self._change.merge(columns, results if isinstance(results, tuple) else (results,))
        return tuple(
            stack(name, cells) if isinstance(cells, list) else as_cell(cells)
            for name, cells in zip(self.column_names, merged, strict=True)
        )

    def _pool_(self) -> ProcessPool | None:
        wanted = self.python_multiprocessing and self.per_batch_map is not None and not waits(self)
        return pool_for("per_batch_map", self._map_batch, self.num_parallel_workers) if wanted else None

    def _size(self, info: BatchInfo) -> int:
        size = self.batch_size
        return check_int("batch", "batch_size(info)", size(info), 1) if callable(size) else size

    def _groups(self, samples: Iterable[Sample], epoch: Epoch, first: int) -> Iterator[Sample]:
        samples = iter(samples)
        for number in itertools.count(first):
            size = self._size(info := BatchInfo(number, epoch.number - epoch.first))
            group = list(itertools.islice(samples, size))
            if not group or (self.drop_remainder and len(group) < size):
                return
            yield _origin(group), ([row for _, row in group], info)

    def get_dataset_size(self) -> int:
        rows = self.children[0].get_dataset_size()
        if callable(self.batch_size):
            return sum(1 for _ in self._groups(itertools.repeat(("", ()), rows), Epoch(), 0))
        return rows // self.batch_size if self.drop_remainder else -(-rows // self.batch_size)

    def get_batch_size(self) -> int:
        return -1 if callable(self.batch_size) else self.batch_size


class PaddedBatchDataset(BatchDataset):
    """The result of `Dataset.padded_batch`."""

    def __init__(
        self,
        input_dataset: Dataset,
        batch_size: Any,
        drop_remainder: bool = False,
        num_parallel_workers: int | None = None,
        pad_info: dict[str, Any] | None = None,
    ) -> None:
        super().__init__(input_dataset, batch_size, drop_remainder, num_parallel_workers)
        if pad_info is not None:
            self._padding = _check_padding("padded_batch", pad_info, self.column_names)


class BucketBatchByLengthDataset(Dataset):
    """The result of `Dataset.bucket_batch_by_length`."""

    def __init__(
        self,
        input_dataset: Dataset,
        column_names: Names,
        bucket_boundaries: Sequence[int],
        bucket_batch_sizes: Sequence[int],
        element_length_function: Callable[..., int] | None,
        pad_info: dict[str, Any] | None,
        pad_to_bucket_boundary: bool,
        drop_remainder: bool,
    ) -> None:
        super().__init__(input_dataset)
        owner = "bucket_batch_by_length"
        self._places = places_of(
            owner, "column_names", as_names(owner, "column_names", column_names), self.column_names
        )
        if element_length_function is None and len(self._places) != 1:
            reject(ValueError, owner, "column_names", "one name, without 'element_length_function'", column_names)
        self._length_: Callable[..., int] = element_length_function or len
        self._boundaries = check_ints(owner, "bucket_boundaries", bucket_boundaries, minimum=1)
        if not self._boundaries or list(self._boundaries) != sorted(set(self._boundaries)):
            reject(ValueError, owner, "bucket_boundaries", "strictly increasing", bucket_boundaries)
        self._sizes = check_ints(owner, "bucket_batch_sizes", bucket_batch_sizes, len(self._boundaries) + 1, 1)
        self._padding = _check_padding(owner, pad_info or {}, self.column_names)
        self._to_boundary = check_bool(owner, "pad_to_bucket_boundary", pad_to_bucket_boundary)
        self.drop_remainder = check_bool(owner, "drop_remainder", drop_remainder)

    def _plan_(self, epoch: Epoch, skip: int) -> Plan:
        return Plan(epoch, self._groups(epoch), steps=(Step("bucket_batch_by_length", self._stack),)).skipping(skip)

    def _groups(self, epoch: Epoch) -> Iterator[Sample]:
        buckets: list[list[Sample]] = [[] for _ in self._sizes]
        for sample in self.children[0]._plan_(epoch, 0):
            number = bisect.bisect(self._boundaries, self._length_(*[sample[1][place] for place in self._places]))
            buckets[number].append(sample)
            if len(buckets[number]) == self._sizes[number]:
                yield _origin(buckets[number]), (buckets[number], number)
                buckets[number] = []
        if not self.drop_remainder:
            yield from ((_origin(group), (group, number)) for number, group in enumerate(buckets) if group)

    def _stack(self, bucket: tuple[list[Sample], int]) -> Row:
        (group, number), padding = bucket, dict(self._padding)
        for name, (shape, value) in self._padding.items():
            if self._to_boundary and shape and any(size in (None, -1) for size in shape):
                if number == len(self._boundaries):
                    raise ValueError("The last bucket has no boundary that 'pad_to_bucket_boundary' could pad to.")
                padding[name] = [self._boundaries[number] - 1 if size in (None, -1) else size for size in shape], value
        return _stack_rows(self.column_names, [row for _, row in group], padding)

    def get_dataset_size(self) -> int:
        return self._counted_size_
