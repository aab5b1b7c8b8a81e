"""The training loop."""

import contextlib
import dataclasses
import itertools
from collections.abc import Callable, Iterator
from typing import Any

from msjax import nn
from msjax._core import faults
from msjax._core.context import get_context
from msjax._core.tensor import Placeholder, wrap
from msjax._distributed.collectives import broadcast_parameters
from msjax._distributed.settings import get_auto_parallel_context
from msjax._transforms.compile.jit import compiles_calls
from msjax.train._callbacks.callback import Run
from msjax.train._feed import Feed, Position, as_tensors
from msjax.train._sink import Sink, chunks, prefetched


def on_accelerator() -> bool:
    """Whether callbacks get to see sinking. On CPU MindSpore never sinks, so its callbacks count on every step."""
    return get_context("device_target") != "CPU"


class _SunkStep(nn.Cell):
    """What callbacks get as `train_network` while sinking: as in MindSpore, the step is its `network`."""

    def __init__(self, network: nn.Cell) -> None:
        super().__init__(auto_prefix=False)
        self.network = network
        vars(self)["_programs"] = vars(network).setdefault("_programs", {})  # where callbacks find the graph

    def __getattr__(self, name: str) -> Any:  # on CPU MindSpore never sinks, so callbacks may expect the step itself
        return super().__getattr__(name) if name == "network" else getattr(self.network, name)

    def __call__(self, *inputs: Any) -> Any:
        return self.network(*inputs)

    def cells_and_names(
        self, cells: set[nn.Cell] | None = None, name_prefix: str = ""
    ) -> Iterator[tuple[str, nn.Cell]]:
        return self.network.cells_and_names(cells, name_prefix)


class TrainingLoop:
    """Takes a run from its position to the end of an epoch, and keeps that position current for backups."""

    def __init__(self, run: Run, feed: Feed, first_epoch: int) -> None:
        self._run, self._fields, self._feed = run, run.fields, feed
        self._position = run.context._position = Position(first_epoch, feed.next_pass, first_epoch)
        self._step = run.fields.train_network
        self._prefetches = run.fields.dataset_sink_mode
        run.fields.dataset_sink_mode = self._prefetches and on_accelerator()
        if run.fields.dataset_sink_mode:
            run.fields.train_network = _SunkStep(self._step)
        self._sink: Sink | None = None
        self._is_sized = run.fields.batch_num is not None

    def train(self, last_epoch: int, validate: Callable[[], None]) -> None:
        """Run the epochs, each followed by `validate`."""
        run, position = self._run, self._position
        self._fields.train_network.set_train(True)
        if get_auto_parallel_context("parameter_broadcast"):
            broadcast_parameters(list(self._fields.train_network.get_parameters()))
        with self._optimizer_as_in_a_sink(), run.entered():
            if self._prefetches and compiles_calls() and (on_accelerator() or not run.watches_steps()):
                self._sink = Sink(self._step)
            run.notify("begin")
            for callback in run.callbacks:
                callback._before_epochs_(run.context)
            self._fields.update(cur_step_num=position.steps, cur_epoch_num=position.epochs)
            with contextlib.closing(self._items(last_epoch)) as items:
                while position.epochs < last_epoch and not run.context.get_stop_requested():
                    self._train_epoch(itertools.takewhile(lambda item: item is not None, items), validate)
            run.notify("end")

    @contextlib.contextmanager
    def _optimizer_as_in_a_sink(self) -> Iterator[None]:
        """Callbacks written for a sink read `train_network.network.optimizer`, which on CPU is one level too deep."""
        inner, optimizer = (getattr(self._step, name, None) for name in ("network", "optimizer"))
        is_asked = self._prefetches and not on_accelerator() and optimizer is not None
        if not is_asked or not isinstance(inner, nn.Cell) or hasattr(inner, "optimizer"):
            yield
            return
        vars(inner)["optimizer"] = optimizer  # not as a child, which would add its state to the network's
        try:
            yield
        finally:
            vars(inner).pop("optimizer", None)

    def _items(self, last_epoch: int) -> Any:
        """Batches or chunks. `None` ends each epoch, so that prefetching can run on into the next."""
        prepare = as_tensors if self._sink is None else chunks
        epochs = self._feed.epochs(dataclasses.replace(self._position), last_epoch, self._fields.sink_size)
        items = (item for batches in epochs for item in itertools.chain(prepare(batches), [None]))
        return prefetched(items) if self._prefetches else items

    def _train_epoch(self, items: Iterator[Any], validate: Callable[[], None]) -> None:
        run, position = self._run, self._position
        self._fields.update(cur_epoch_num=position.epochs + 1, data_seconds=0.0)
        run.notify("epoch_begin")
        finished = self._step_through(run.timed(items)) if self._sink is None else self._sink_all(run.timed(items))
        faults.raise_pending()
        if not finished:
            run.context.request_stop()
            return
        self._is_sized = True
        validate()
        run.notify("epoch_end")
        self._fields.pop("metrics", None)
        self._fields.pop("eval_results", None)
        position.epochs, position.steps_in_epoch = position.epochs + 1, 0
        if not run.context.get_stop_requested():
            for callback in run.callbacks:
                callback._between_epochs_(run.context)

    def _step_through(self, batches: Iterator[Any]) -> bool:
        """Train batch by batch. False if an interruption leaves some for a later run."""
        run = self._run
        for batch in batches:
            if run.context._interrupted:
                return False
            self._advance(1)
            self._fields.train_dataset_element = batch
            run.notify("step_begin")
            self._fields.net_outputs = self._training_cell()(*batch)
            run.notify("step_end")
            if run.context.get_stop_requested() and not run.context._interrupted:
                break
        return True

    def _sink_all(self, epoch: Iterator[Any]) -> bool:
        """Like `_step_through`, with one round of callbacks."""
        assert self._sink is not None
        ahead = (self._fields.batch_num or 0) - self._position.steps_in_epoch
        self._fields.update(cur_step_num=self._position.steps + ahead, train_dataset_element=())
        self._run.notify("step_begin")
        self._training_cell()
        for chunk in epoch:
            if self._run.context._interrupted:
                self._advance(0)
                return False
            self._run.context._sunk_batch = [wrap(Placeholder(x.shape[1:], x.dtype.dtype)) for x in chunk]
            self._fields.net_outputs = self._sink(chunk)
            self._advance(len(chunk[0]))
            faults.raise_pending()
        self._run.notify("step_end")
        return True

    def _advance(self, steps: int) -> None:
        self._position.steps += steps
        self._position.steps_in_epoch += steps
        self._fields.cur_step_num = self._position.steps
        if not self._is_sized:  # so that (cur_step_num - 1) % batch_num + 1 is the step in the epoch all along
            self._fields.batch_num = max(1, self._position.steps_in_epoch)

    def _training_cell(self) -> Any:
        """The training network, back in training mode if a callback has evaluated it since the last step."""
        for cell in (self._fields.network, self._step):  # at amp's level "O1" the step holds a copy of the network
            if not cell.training:
                cell.set_train(True)
        return self._step
