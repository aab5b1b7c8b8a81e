"""`map`, and the ways in which a training loop can keep in step with it."""

import dataclasses
import queue
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from msjax._core.arguments import check_bool, check_int, check_type, reject
from msjax.dataset import config
from msjax.dataset._dataset import Dataset, Names, worker_count
from msjax.dataset._operations import distinct_columns
from msjax.dataset._plan import Epoch, Plan, Sample, Step, pool_for
from msjax.dataset._processes import ProcessPool
from msjax.dataset._rows import Row, as_cell, as_names, check_width, places_of
from msjax.dataset.transforms._base import Chain


class ColumnChange:
    """Replaces some columns of a row: in place if their number stays, and otherwise by new ones at the front."""

    def __init__(self, owner: str, columns: Sequence[str], inputs: list[str], outputs: list[str]) -> None:
        self.places = places_of(owner, "input_columns", inputs, columns)
        self.outputs = outputs or inputs
        self.names = distinct_columns(owner, list(self.merge(columns, self.outputs)))

    def inputs(self, row: Sequence[Any]) -> list[Any]:
        """The values to be replaced."""
        return [row[place] for place in self.places]

    def merge(self, row: Sequence[Any], values: Sequence[Any]) -> Row:
        """`row` with `values` for its inputs."""
        if len(check_width(tuple(values), self.outputs)) != len(self.places):
            return (*values, *(cell for place, cell in enumerate(row) if place not in self.places))
        cells = list(row)
        for place, value in zip(self.places, values, strict=True):
            cells[place] = value
        return tuple(cells)


@dataclasses.dataclass
class CallbackParam:
    """Where a `map` stands. All counts are from 1."""

    cur_epoch_num: int = 0
    cur_step_num_in_epoch: int = 0
    cur_step_num: int = 0


class DSCallback:
    """Is told of the progress of a `map`, at every `step_size` rows. Such a `map` runs without workers."""

    def __init__(self, step_size: int = 1) -> None:
        self.step_size = check_int("DSCallback", "step_size", step_size, 1)

    def ds_begin(self, ds_run_context: CallbackParam) -> None:
        """Before the first epoch."""

    def ds_epoch_begin(self, ds_run_context: CallbackParam) -> None:
        """Before each epoch."""

    def ds_epoch_end(self, ds_run_context: CallbackParam) -> None:
        """After each epoch."""

    def ds_step_begin(self, ds_run_context: CallbackParam) -> None:
        """Before a row is mapped."""

    def ds_step_end(self, ds_run_context: CallbackParam) -> None:
        """After a row is mapped."""


class MapDataset(Dataset):
    """The result of `Dataset.map`.

    Workers are threads, or with `python_multiprocessing` processes. `cache`, `max_rowsize` and `offload` are hints
    that change nothing.
    """

    def __init__(
        self,
        input_dataset: Dataset,
        operations: Any = None,
        input_columns: Names = None,
        output_columns: Names = None,
        num_parallel_workers: int | None = None,
        python_multiprocessing: bool = False,
        cache: Any = None,
        callbacks: DSCallback | Sequence[DSCallback] | None = None,
        max_rowsize: Any = None,
        offload: bool | None = None,
        column_order: Names = None,
    ) -> None:
        inputs = as_names("map", "input_columns", input_columns) or input_dataset.column_names[:1]
        outputs = as_names("map", "output_columns", output_columns)
        self._change = ColumnChange("map", input_dataset.column_names, inputs, outputs)
        super().__init__(input_dataset)
        # `column_order` is MindSpore 1's way to project the result.
        self.column_names = as_names("map", "column_order", column_order) or self._change.names
        self._order = places_of("map", "column_order", self.column_names, self._change.names)
        self._chain = Chain("map", operations if isinstance(operations, list | tuple) else [operations])
        self.operations, self.input_columns, self.output_columns = self._chain.operations, inputs, outputs or inputs
        self.python_multiprocessing = check_bool("map", "python_multiprocessing", python_multiprocessing)
        listed = callbacks if isinstance(callbacks, Sequence) else [] if callbacks is None else [callbacks]
        self.callbacks = [check_type("map", "callbacks", callback, DSCallback) for callback in listed]
        self.num_parallel_workers = worker_count("map", num_parallel_workers)
        self._in_step = bool(self.callbacks or self._chain.ordered or waits(input_dataset))
        if self._in_step:
            self.num_parallel_workers = 1
        self._progress: CallbackParam | None = None

    def _apply(self, row: Row) -> Row:
        convert: Callable[[Any], Any] = as_cell if self._chain.foreign else np.asarray
        merged = self._change.merge(row, [convert(value) for value in self._chain(*self._change.inputs(row))])
        return tuple([merged[place] for place in self._order])

    def _pool_(self) -> ProcessPool | None:
        wanted = self.python_multiprocessing and self._chain.foreign and not self._in_step
        return pool_for("map", self._apply, self.num_parallel_workers) if wanted else None

    def _plan_(self, epoch: Epoch, skip: int) -> Plan:
        workers, pool = self.num_parallel_workers, epoch.pools.get(self)
        step = Step("map", self._apply, self._key_(epoch), workers, self._chain.foreign, pool)
        source = self.children[0]._plan_(epoch, skip)
        return Plan(epoch, self._reported(source, step), source.start) if self.callbacks else source.then(step)

    def _reported(self, source: Plan, step: Step) -> Iterator[Sample]:
        begins = source.epoch.number == source.epoch.first and not source.epoch.lap
        progress = self._progress = CallbackParam() if begins or self._progress is None else self._progress

        def tell(event: str, each_step: bool = False) -> None:
            for callback in self.callbacks:
                if not each_step or (progress.cur_step_num_in_epoch - 1) % getattr(callback, "step_size", 1) == 0:
                    getattr(callback, event)(dataclasses.replace(progress))

        def announced() -> Iterator[Sample]:
            for sample in source:
                progress.cur_step_num_in_epoch += 1
                progress.cur_step_num += 1
                tell("ds_step_begin", each_step=True)
                yield sample

        if not progress.cur_epoch_num:
            tell("ds_begin")
        progress.cur_epoch_num, progress.cur_step_num_in_epoch = source.epoch.number - source.epoch.first + 1, 0
        tell("ds_epoch_begin")
        for sample in Plan(source.epoch, announced(), source.start, (step,)):
            tell("ds_step_end", each_step=True)
            yield sample
        tell("ds_epoch_end")


class SyncWaitDataset(Dataset):
    """The result of `Dataset.sync_wait`. The operations after it run without workers, and so never ahead."""

    def __init__(
        self, input_dataset: Dataset, condition_name: str, num_batch: int, callback: Callable[..., Any] | None = None
    ) -> None:
        super().__init__(input_dataset)
        self.condition_name = check_type("sync_wait", "condition_name", condition_name, str)
        if any(gate.condition_name == condition_name for gate in waits(input_dataset)):
            reject(RuntimeError, "sync_wait", "condition_name", "a name that is not yet in use", condition_name)
        self.num_batch, self._callback = check_int("sync_wait", "num_batch", num_batch, 1), callback
        self.rows_per_batch = 1  # a later `batch` sets it
        self._grants: queue.SimpleQueue[int] = queue.SimpleQueue()  # of rows; unlike a Semaphore, safe from Ctrl-C
        self._permits = 0

    def _release(self, num_batch: int | None, data: Any) -> None:
        count = self.num_batch if num_batch is None else check_int("sync_update", "num_batch", num_batch, 1)
        if self._callback is not None:
            self._callback(data)
        self._grants.put(count * self.rows_per_batch)

    def _plan_(self, epoch: Epoch, skip: int) -> Plan:
        self._grants, self._permits = queue.SimpleQueue(), self.num_batch * self.rows_per_batch
        return Plan(epoch, map(self._admit, self.children[0]._plan_(epoch, skip)), skip)

    def _admit(self, sample: Sample) -> Sample:
        try:
            self._permits = (self._permits or self._grants.get(timeout=config.get_callback_timeout())) - 1
        except queue.Empty:
            message = f"sync_wait('{self.condition_name}') waited in vain for a call of sync_update."
            raise RuntimeError(message) from None
        return sample


def waits(dataset: Dataset) -> list[SyncWaitDataset]:
    """The `sync_wait` operations of a pipeline."""
    return [node for node in dataset._ancestry_() if isinstance(node, SyncWaitDataset)]
