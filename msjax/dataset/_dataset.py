"""`Dataset`: the methods that every pipeline has."""

import dataclasses
import functools
import itertools
import secrets
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

import msjax.dataset as kinds  # the subclasses, which exist by the time a method runs
from msjax._core.arguments import check_bool, check_choice, check_int, check_type, reject
from msjax.dataset import _seeding, config
from msjax.dataset._iterator import EpochIterator
from msjax.dataset._plan import Epoch, Plan, Sample
from msjax.dataset._processes import ProcessPool, Workers
from msjax.dataset._rows import Row, as_names

Names = str | Sequence[str] | None


def worker_count(owner: str, requested: int | None) -> int:
    """The number of workers for a `num_parallel_workers` argument."""
    if requested is None:
        return config.get_num_parallel_workers()
    return check_int(owner, "num_parallel_workers", requested, 1)


class Dataset:
    """Rows of NumPy arrays in named columns. Each iteration is one epoch, and shuffles and augments anew."""

    def __init__(
        self,
        children: "Dataset | Sequence[Dataset] | None" = None,
        num_parallel_workers: int | None = None,
        cache: Any = None,
    ) -> None:
        self.children = [children] if isinstance(children, Dataset) else list(children or ())
        self.column_names: list[str] = list(self.children[0].column_names) if self.children else []
        self.num_parallel_workers = worker_count(type(self).__name__, num_parallel_workers)
        self._depth_: int = 1 + max((child._depth_ for child in self.children), default=0)
        self._entropy_ = secrets.randbits(64)  # stands in for the seed while none is set
        self._next_epoch_ = self._next_skip_ = self._init_step = self._init_epoch = 0

    def _plan_(self, epoch: Epoch, skip: int) -> Plan:
        """One epoch without its first `skip` rows."""
        raise NotImplementedError

    def _pool_(self) -> ProcessPool | None:
        """New processes for this operation, if it asks for some."""
        return None

    def _rows_(
        self, epoch: int | None = None, skip: int = 0, workers: Workers | None = None, first: int | None = None
    ) -> Iterator[Row]:
        """Epoch number `epoch` (by default the one after the last), without its first `skip` rows.

        An iterator with several epochs passes its `workers`, and the number of its `first`.
        """
        if epoch is None:
            epoch, skip = self._next_epoch_, skip + self._next_skip_
        self._next_epoch_, self._next_skip_ = epoch + 1, 0
        if prefix := config._settings["autotune_prefix"]:
            kinds._serialization.save_tuned(self, prefix)
        return self._run_(Epoch(epoch, (epoch if first is None else first) - self._init_epoch), skip, workers)

    def _run_(self, epoch: Epoch, skip: int = 0, lasting: Workers | None = None) -> Iterator[Row]:
        """The rows. Their worker processes end with them, unless they are `lasting` ones."""
        workers = lasting or Workers()
        try:
            if not config.get_debug_mode():
                workers.start((node, pool) for node in self._ancestry_() if (pool := node._pool_()))
            for _, row in self._plan_(dataclasses.replace(epoch, pools=workers.pools), skip):
                yield row
        finally:
            epoch.stop_workers()
            if lasting is None:
                workers.close()

    def _stacked_(self, epoch: Epoch, skip: int, size: int) -> Iterator[Sample] | None:
        """The rows in stacks of `size`, if there is a faster way than to stack them one by one."""
        return None

    def _key_(self, epoch: Epoch, *purpose: int, shared: bool = False) -> int:
        """A seed for this operation in `epoch`. A `shared` one is the same in all processes, even with no seed set."""
        seed = _seeding.current_seed()
        if seed is None:
            seed = _seeding.DEFAULT_SEED if shared else self._entropy_
        sequence = np.random.SeedSequence(seed, spawn_key=(self._depth_, epoch.number, epoch.lap, *purpose))
        return int(sequence.generate_state(1, np.uint64)[0])

    def _shuffler_(self, epoch: Epoch, purpose: int = 0, shared: bool = False) -> np.random.Generator:
        return np.random.default_rng(self._key_(Epoch() if epoch.pinned else epoch, purpose, shared=shared))

    def _ancestry_(self) -> Iterator["Dataset"]:
        yield self
        for child in self.children:
            yield from child._ancestry_()

    def map(
        self,
        operations: Any,
        input_columns: Names = None,
        output_columns: Names = None,
        num_parallel_workers: int | None = None,
        **kwargs: Any,
    ) -> "Dataset":
        """Apply a function, or a list of them in turn, to `input_columns` (by default the first) of each row.

        The keywords are those of `MapDataset`.
        """
        return kinds.MapDataset(self, operations, input_columns, output_columns, num_parallel_workers, **kwargs)

    def batch(
        self, batch_size: Any, drop_remainder: bool = False, num_parallel_workers: int | None = None, **kwargs: Any
    ) -> "Dataset":
        """Stack `batch_size` rows at a time. The last batch may be short, unless `drop_remainder`.

        The keywords, such as `per_batch_map`, are those of `BatchDataset`.
        """
        return kinds.BatchDataset(self, batch_size, drop_remainder, num_parallel_workers, **kwargs)

    def padded_batch(
        self,
        batch_size: Any,
        drop_remainder: bool = False,
        num_parallel_workers: int | None = None,
        pad_info: dict[str, Any] | None = None,
    ) -> "Dataset":
        """Like `batch`, after padding by `{column: (shape, value)}`. `{}` pads all columns to their largest rows."""
        return kinds.PaddedBatchDataset(self, batch_size, drop_remainder, num_parallel_workers, pad_info)

    def bucket_batch_by_length(
        self,
        column_names: Sequence[str],
        bucket_boundaries: Sequence[int],
        bucket_batch_sizes: Sequence[int],
        element_length_function: Callable[..., int] | None = None,
        pad_info: dict[str, Any] | None = None,
        pad_to_bucket_boundary: bool = False,
        drop_remainder: bool = False,
    ) -> "Dataset":
        """Sort rows into buckets by length, and give a padded batch whenever a bucket is full."""
        return kinds.BucketBatchByLengthDataset(
            self,
            column_names,
            bucket_boundaries,
            bucket_batch_sizes,
            element_length_function,
            pad_info,
            pad_to_bucket_boundary,
            drop_remainder,
        )

    def shuffle(self, buffer_size: int) -> "Dataset":
        """Draw each row at random from a buffer of the next `buffer_size`."""
        return kinds.ShuffleDataset(self, buffer_size)

    def repeat(self, count: int | None = None) -> "Dataset":
        """Make an epoch of `count` passes, or of endless ones for `None` or -1."""
        return kinds.RepeatDataset(self, count)

    def skip(self, count: int) -> "Dataset":
        """Leave out the first `count` rows."""
        return kinds.SkipDataset(self, count)

    def take(self, count: int = -1) -> "Dataset":
        """Keep the first `count` rows, or all for -1."""
        return kinds.TakeDataset(self, count)

    def filter(
        self, predicate: Callable[..., Any], input_columns: Names = None, num_parallel_workers: int | None = None
    ) -> "Dataset":
        """Keep the rows for whose `input_columns` (by default all) `predicate` is true."""
        return kinds.FilterDataset(self, predicate, input_columns, num_parallel_workers)

    def project(self, columns: str | Sequence[str]) -> "Dataset":
        """Keep these columns, in this order."""
        return kinds.ProjectDataset(self, columns)

    def rename(self, input_columns: str | Sequence[str], output_columns: str | Sequence[str]) -> "Dataset":
        """Give columns other names."""
        return kinds.RenameDataset(self, input_columns, output_columns)

    def zip(self, datasets: "Dataset | Sequence[Dataset]") -> "Dataset":
        """Put the columns of other datasets beside these, for as many rows as the shortest has."""
        return kinds.ZipDataset([self, *(datasets if isinstance(datasets, tuple | list) else [datasets])])

    def concat(self, datasets: "Dataset | Sequence[Dataset]") -> "kinds.ConcatDataset":
        """Follow these rows with those of other datasets that have the same columns."""
        return kinds.ConcatDataset([self, *(datasets if isinstance(datasets, tuple | list) else [datasets])])

    __add__ = concat

    def flat_map(self, func: Callable[..., "Dataset"]) -> "Dataset":
        """Join the datasets that `func` makes of each row. It is called at once."""
        return kinds.ConcatDataset([func(*row) for row in self._run_(Epoch())])

    def apply(self, apply_func: Callable[["Dataset"], "Dataset"]) -> "Dataset":
        """`apply_func(self)`, which must be a dataset."""
        return check_type("apply", "apply_func(dataset)", apply_func(self), Dataset)

    def split(self, sizes: Sequence[int] | Sequence[float], randomize: bool = True) -> tuple["Dataset", ...]:
        """Disjoint parts with these numbers or shares of the rows. A row stays in its part in every epoch."""
        return tuple(kinds.SplitDataset(self, positions) for positions in self._parts_(sizes, randomize))

    def _parts_(self, sizes: Sequence[float], randomize: bool) -> list[np.ndarray]:
        if self.is_sharded():
            raise RuntimeError("A dataset must be split before it is sharded.")
        total = self.get_dataset_size()
        counts = [round(size) for size in check_type("split", "sizes", sizes, list, tuple)]
        if any(isinstance(size, float) for size in sizes):
            if min(sizes) <= 0 or abs(sum(sizes) - 1) > 1e-5:
                reject(ValueError, "split", "sizes", "positive shares that add up to 1", sizes)
            counts = [round(size * total) for size in sizes]
            rest = total - sum(counts)
            if min(counts) > 0:
                counts[next((i for i, count in enumerate(counts) if count + rest > 0), 0)] += rest
        if sum(counts) != total or min(counts) < 1:
            reject(RuntimeError, "split", "sizes", f"parts of at least one row that add up to {total}", sizes)
        order = np.arange(total)
        if check_bool("split", "randomize", randomize):
            self._shuffler_(Epoch(), purpose=1, shared=True).shuffle(order)
        return np.split(order, np.cumsum(counts)[:-1])

    def sync_wait(
        self, condition_name: str, num_batch: int = 1, callback: Callable[..., Any] | None = None
    ) -> "Dataset":
        """Let `num_batch` batches through, and further ones only as `sync_update` allows."""
        return kinds.SyncWaitDataset(self, condition_name, num_batch, callback)

    def sync_update(self, condition_name: str, num_batch: int | None = None, data: Any = None) -> None:
        """Pass `data` to the callback of a `sync_wait`, and let more batches through."""
        gates = {node.condition_name: node for node in self._ancestry_() if isinstance(node, kinds.SyncWaitDataset)}
        if condition_name not in gates:
            reject(RuntimeError, "sync_update", "condition_name", f"one of {list(gates)}", condition_name)
        gates[condition_name]._release(num_batch, data)

    def save(self, file_name: str, num_files: int = 1, file_type: str = "mindrecord") -> None:
        """Write one epoch as MindRecord files."""
        from msjax.dataset._mind_dataset import save_rows

        check_choice("save", "file_type", file_type, ["mindrecord"])
        save_rows(self._rows_(), self.column_names, file_name, num_files)

    def create_tuple_iterator(
        self, columns: Names = None, num_epochs: int = -1, output_numpy: bool = False, do_copy: bool = False
    ) -> EpochIterator:
        """An iterator over lists of Tensors, or of arrays with `output_numpy`. Each loop over it is one epoch."""
        return EpochIterator(self, as_names("iterator", "columns", columns), num_epochs, output_numpy, as_dict=False)

    def create_dict_iterator(
        self, num_epochs: int = -1, output_numpy: bool = False, do_copy: bool = False
    ) -> EpochIterator:
        """Like `create_tuple_iterator`, with dicts by column name."""
        return EpochIterator(self, (), num_epochs, output_numpy, as_dict=True)

    def __iter__(self) -> Iterator[list[Any]]:
        return self.create_tuple_iterator(num_epochs=1)

    def set_init_step(self, init_step: int) -> None:
        """Resume: the next iteration starts after `init_step` rows, counted over all epochs."""
        self._init_step = check_int("set_init_step", "init_step", init_step, 0)
        self._next_epoch_, self._next_skip_ = divmod(init_step, self.get_dataset_size() or 1)
        self._init_epoch = self._next_epoch_

    def get_init_step(self) -> int:
        """The value of `set_init_step`."""
        return self._init_step

    def reset(self) -> None:
        """Do nothing: every iteration starts afresh."""

    @functools.cached_property
    def _counted_size_(self) -> int:
        return sum(1 for _ in self._run_(Epoch()))

    def get_dataset_size(self) -> int:
        """The rows in an epoch, which after `batch` are batches. Where only a pass can tell, one is made, once."""
        return self.children[0].get_dataset_size()

    def __len__(self) -> int:
        return self.get_dataset_size()

    @property
    def dataset_size(self) -> int:
        """`get_dataset_size()`. Assigning a number makes that the answer, and `None` undoes it."""
        return self.get_dataset_size()

    @dataset_size.setter
    def dataset_size(self, size: int | None) -> None:
        vars(self).pop("get_dataset_size", None)
        if size is not None:
            vars(self)["get_dataset_size"] = functools.partial(int, size)

    def get_col_names(self) -> list[str]:
        """The names of the columns."""
        return list(self.column_names)

    @functools.cached_property
    def _first_row_(self) -> list[np.ndarray]:
        return [np.asarray(cell) for cell in next(self._run_(Epoch()), ())]

    def output_shapes(self, estimate: bool = False) -> list[list[int | None]]:
        """The shapes in the first row. With `estimate`, a size that varies in the first ten rows is `None`."""
        if not check_bool("output_shapes", "estimate", estimate):
            return [list(cell.shape) for cell in self._first_row_]
        return [
            [sizes[0] if len(set(sizes)) == 1 else None for sizes in zip(*map(np.shape, cells), strict=True)]
            for cells in zip(*itertools.islice(self._run_(Epoch()), 10), strict=True)
        ]

    def output_types(self) -> list[np.dtype]:
        """The dtypes in the first row."""
        return [cell.dtype for cell in self._first_row_]

    def get_batch_size(self) -> int:
        """The rows in a batch, or -1 if a function decides."""
        return self.children[0].get_batch_size() if self.children else 1

    def get_repeat_count(self) -> int:
        """The count of the last `repeat`."""
        return self.children[0].get_repeat_count() if self.children else 1

    def num_classes(self) -> int | None:
        """The number of classes, if the source names them."""
        return self.children[0].num_classes() if self.children else None

    def get_class_indexing(self) -> dict[str, Any]:
        """The label of each class, if the source names them."""
        return self.children[0].get_class_indexing() if self.children else {}

    def is_shuffled(self) -> bool:
        """Whether the order is random."""
        return any(child.is_shuffled() for child in self.children)

    def is_sharded(self) -> bool:
        """Whether this is one shard of the data."""
        return any(child.is_sharded() for child in self.children)
