"""`Model`: the training and evaluation loops."""

import contextlib
import itertools
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, TypeVar

from msjax import nn
from msjax._core.arguments import check_bool, check_int, check_ints, check_type, refuse_unless, reject
from msjax._core.tensor import Tensor
from msjax._metrics.metric import Loss, Metric
from msjax._metrics.names import get_metric_fn
from msjax._transforms.jit import compiles_calls
from msjax._transforms.lift import boundary
from msjax.dataset import Dataset
from msjax.train._callbacks.callback import Callbacks, Run
from msjax.train._sink import Batch, Sink, chunks, prefetched

T = TypeVar("T")


def _metrics_by_name(metrics: Mapping[str, Metric] | Iterable[str] | None) -> dict[str, Metric]:
    if isinstance(metrics, Mapping):
        return {name: check_type("Model", f"metrics[{name!r}]", metric, Metric) for name, metric in metrics.items()}
    return {name: get_metric_fn(name) for name in check_type("Model", "metrics", metrics or (), set, list, tuple)}


def _timed(items: Iterable[T], run: Run) -> Iterator[T]:
    """`items`, with the time spent waiting for them summed in the run's `data_seconds`."""
    started = time.perf_counter()
    for item in items:
        run.fields.data_seconds += time.perf_counter() - started
        yield item
        started = time.perf_counter()


def _epochs(dataset: Dataset, count: int, sink_size: int) -> Iterator[Iterator[Batch]]:
    """The batches of each epoch. With a `sink_size` an epoch is that many, from a stream that wraps around."""
    if sink_size == -1:
        return (dataset._rows() for _ in range(count))
    stream = itertools.chain.from_iterable(_nonempty(dataset._rows()) for _ in itertools.count())
    return (itertools.islice(stream, sink_size) for _ in range(count))


def _nonempty(batches: Iterator[Batch]) -> Iterator[Batch]:
    first = next(batches, None)
    if first is None:
        raise ValueError("The dataset has run out of batches, and gives none when started again.")
    return itertools.chain([first], batches)


def _as_tensors(batches: Iterable[Batch]) -> Iterator[list[Tensor]]:
    return ([Tensor(column) for column in batch] for batch in batches)


class Model:
    """Trains, evaluates and runs a network.

    Args:
        network: The network. Without `loss_fn` it must give the loss itself, and without `optimizer` take the step.
        loss_fn: From the network's output and the label to the loss.
        optimizer: What updates the weights.
        metrics: For `eval`: a dict of `Metric`s, or a set of names such as "accuracy".
        eval_network: What `eval` runs in place of the network with the loss. The metrics get all its outputs.
        eval_indexes: Where the loss, the prediction and the label are among those outputs.
        amp_level: Only "O0" is supported, as for `boost_level`.
    """

    def __init__(
        self,
        network: nn.Cell,
        loss_fn: Callable[..., Any] | None = None,
        optimizer: nn.Cell | None = None,
        metrics: Mapping[str, Metric] | Iterable[str] | None = None,
        eval_network: nn.Cell | None = None,
        eval_indexes: list[int] | None = None,
        amp_level: str = "O0",
        boost_level: str = "O0",
        **kwargs: Any,
    ) -> None:
        refuse_unless("Model", "amp_level", amp_level, "O0")
        refuse_unless("Model", "boost_level", boost_level, "O0")
        for name, value in kwargs.items():
            refuse_unless("Model", name, value, None)
        self._network, self._loss_fn, self._optimizer = (
            check_type("Model", "network", network, nn.Cell),
            loss_fn,
            optimizer,
        )
        with_loss = network if loss_fn is None else nn.WithLossCell(network, loss_fn)
        self._train_network = with_loss if optimizer is None else nn.TrainOneStepCell(with_loss, optimizer)
        self._metric_fns = _metrics_by_name(metrics)
        self._eval_network = eval_network
        self._eval_indexes = None if eval_indexes is None else check_ints("Model", "eval_indexes", eval_indexes, 3)
        if self._metric_fns and eval_network is None:
            if loss_fn is None:
                raise ValueError("For 'Model', 'metrics' need either 'loss_fn' or 'eval_network'.")
            self._eval_network, self._eval_indexes = nn.WithEvalCell(network, loss_fn), (0, 1, 2)

    @property
    def train_network(self) -> nn.Cell:
        """The Cell that takes one training step."""
        return self._train_network

    @property
    def eval_network(self) -> nn.Cell | None:
        """The Cell that `eval` runs."""
        return self._eval_network

    @property
    def predict_network(self) -> nn.Cell:
        """The Cell that `predict` runs."""
        return self._network

    def _start(self, mode: str, name: str, dataset: Dataset, callbacks: Callbacks, **fields: Any) -> Run:
        columns = check_type("Model", name, dataset, Dataset).get_col_names()
        if (
            self._loss_fn is not None
            and len(columns) != 2
            and (mode == "train" or isinstance(self._eval_network, nn.WithEvalCell))
        ):
            reject(ValueError, "Model", name, "of two columns, data and label, when there is a 'loss_fn'", columns)
        if not (size := dataset.get_dataset_size()):
            raise ValueError(f"For 'Model', '{name}' has no batches. Is it smaller than one, with drop_remainder=True?")
        return Run(
            mode, callbacks, **{name: dataset}, network=self._network, batch_num=size, data_seconds=0.0, **fields
        )

    @boundary
    def train(
        self,
        epoch: int,
        train_dataset: Dataset,
        callbacks: Callbacks = None,
        dataset_sink_mode: bool = False,
        sink_size: int = -1,
        initial_epoch: int = 0,
    ) -> None:
        """Train from `initial_epoch` up to `epoch`, and leave the network in training mode.

        With `dataset_sink_mode`, batches are prefetched, and an epoch is `sink_size` of them (-1: the whole dataset).
        In graph mode an epoch then runs as a compiled loop, and step callbacks fire once for it, with the last loss.
        """
        count = check_int("train", "epoch", epoch, 1) - check_int("train", "initial_epoch", initial_epoch, 0)
        if count < 1:
            reject(ValueError, "train", "initial_epoch", f"below epoch = {epoch}", initial_epoch)
        if check_int("train", "sink_size", sink_size, -1) == 0:
            reject(ValueError, "train", "sink_size", "-1 or positive", sink_size)
        sinking = check_bool("train", "dataset_sink_mode", dataset_sink_mode)
        sink_size = sink_size if sinking else -1
        run = self._start(
            "train", "train_dataset", train_dataset, callbacks, epoch_num=count, dataset_sink_mode=sinking
        )
        run.fields.update(train_network=self._train_network, loss_fn=self._loss_fn, optimizer=self._optimizer)
        run.fields.update(sink_size=sink_size, batch_num=run.fields.batch_num if sink_size == -1 else sink_size)
        sink = Sink(self._train_network) if sinking and compiles_calls() else None
        prepare = _as_tensors if sink is None else chunks
        # `None` ends each epoch, so that prefetching can run on into the next.
        feed: Any = (
            item for part in _epochs(train_dataset, count, sink_size) for item in itertools.chain(prepare(part), [None])
        )
        self._train_network.set_train(True)
        with contextlib.closing(prefetched(feed) if sinking else feed) as feed, run.running():
            for number in range(initial_epoch + 1, epoch + 1):
                run.fields.update(cur_epoch_num=number, data_seconds=0.0)
                run.notify("epoch_begin")
                items = _timed(itertools.takewhile(lambda item: item is not None, feed), run)
                if sink is None:
                    self._train_steps(run, items)
                else:
                    self._train_sunk(run, items, sink)
                run.notify("epoch_end")
                if run.context.get_stop_requested():
                    break

    def _train_steps(self, run: Run, batches: Iterator[list[Tensor]]) -> None:
        for batch in batches:
            run.fields.update(cur_step_num=run.fields.cur_step_num + 1, train_dataset_element=batch)
            run.notify("step_begin")
            run.fields.net_outputs = self._training_cell()(*batch)
            run.notify("step_end")
            if run.context.get_stop_requested():
                break

    def _train_sunk(self, run: Run, epoch: Iterator[tuple[Tensor, ...]], sink: Sink) -> None:
        run.fields.update(cur_step_num=run.fields.cur_step_num + run.fields.batch_num, train_dataset_element=())
        run.notify("step_begin")
        self._training_cell()
        for chunk in epoch:
            run.fields.net_outputs = sink(chunk)
        run.notify("step_end")

    def _training_cell(self) -> nn.Cell:
        """The training network, back in training mode if a callback has evaluated it since the last step."""
        if not (self._train_network.training and self._network.training):
            self._train_network.set_train(True)
        return self._train_network

    @boundary
    def eval(
        self, valid_dataset: Dataset, callbacks: Callbacks = None, dataset_sink_mode: bool = False
    ) -> dict[str, Any]:
        """The metrics over a dataset, by name. It leaves the network in evaluation mode. Sinking prefetches."""
        if not self._metric_fns or self._eval_network is None:
            raise ValueError("For 'Model.eval', the Model needs 'metrics'.")
        sinking = check_bool("eval", "dataset_sink_mode", dataset_sink_mode)
        run = self._start("eval", "valid_dataset", valid_dataset, callbacks, dataset_sink_mode=sinking)
        run.fields.eval_network = self._eval_network.set_train(False)
        for metric in self._metric_fns.values():
            metric.clear()
        feed: Any = _as_tensors(valid_dataset._rows())
        with contextlib.closing(prefetched(feed) if sinking else feed) as feed, run.running():
            run.notify("epoch_begin")
            for batch in _timed(feed, run):
                run.fields.update(cur_step_num=run.fields.cur_step_num + 1, eval_dataset_element=batch)
                run.notify("step_begin")
                run.fields.net_outputs = outputs = self._eval_network(*batch)
                run.notify("step_end")
                self._update_metrics(outputs if isinstance(outputs, tuple | list) else (outputs,))
                if run.context.get_stop_requested():
                    break
            run.notify("epoch_end")
            run.fields.metrics = {name: metric.eval() for name, metric in self._metric_fns.items()}
        return run.fields.metrics

    def _update_metrics(self, outputs: Any) -> None:
        if self._eval_indexes is not None and max(self._eval_indexes) >= len(outputs):
            reject(ValueError, "Model", "eval_indexes", f"among the {len(outputs)} outputs", list(self._eval_indexes))
        for metric in self._metric_fns.values():
            if self._eval_indexes is None:
                metric.update(*outputs)
            else:
                places = self._eval_indexes[:1] if isinstance(metric, Loss) else self._eval_indexes[1:]
                metric.update(*(outputs[place] for place in places))

    def predict(self, *predict_data: Any, backend: str | None = None, config: Any = None) -> Any:
        """The network's output in evaluation mode."""
        refuse_unless("predict", "backend", backend, None)
        refuse_unless("predict", "config", config, None)
        return self._network.set_train(False)(*predict_data)
