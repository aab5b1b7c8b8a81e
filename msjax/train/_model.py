"""`Model`: a network with what it needs to be trained and evaluated."""

import contextlib
import functools
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import cycle, islice
from typing import Any, TypeVar, cast

from msjax import amp, boost, nn
from msjax._core.arguments import check_bool, check_int, check_ints, check_type, refuse_unless, reject
from msjax._distributed import settings
from msjax._metrics.metric import Loss, Metric
from msjax._metrics.names import get_metrics
from msjax._transforms.compile.jit import compiles_calls
from msjax._transforms.lift import boundary
from msjax.dataset import Dataset
from msjax.train._callbacks.callback import Callbacks, Run, mean_loss
from msjax.train._feed import Feed, as_tensors, check_sink_size
from msjax.train._loop import TrainingLoop, on_accelerator
from msjax.train._sink import Sink, chunks, prefetched

F = TypeVar("F", bound=Callable[..., Any])

# What `fit` keeps apart. Its other fields, with any that callbacks add, pass from an evaluation back to the training.
_OF_ONE_MODE = ("mode", "cur_step_num", "batch_num", "dataset_sink_mode", "net_outputs", "data_seconds")


def _compile(network: nn.Cell, training: bool, feed: Feed, sink_size: int | None) -> None:
    """Compile `network` for the first batch, or with a `sink_size` for the first chunk."""
    if not compiles_calls() or isinstance(feed.source, Iterator):
        return
    modes = [(cell, cell.training, cell.phase) for _, cell in network.cells_and_names()]
    try:
        network.set_train(training)
        count = 1 if sink_size is None else sink_size
        chunk = next(chunks(feed.preview() if count == -1 else islice(cycle(feed.preview()), count)))
        if sink_size is not None:
            Sink(network).compile(chunk)
        else:
            network.compile(*(column[0] for column in chunk))
    finally:
        for cell, was_training, phase in modes:
            cell.training, cell.phase = was_training, phase


def _in_parallel_mode(method: F) -> F:
    """The settings of an `AutoParallel` network hold for the whole step that the Model wraps it in."""

    @functools.wraps(method)
    def run(self: "Model", *args: Any, **kwargs: Any) -> Any:
        with settings.applied(self._network._parallel_settings_()):
            return method(self, *args, **kwargs)

    return cast(F, run)


class Model:
    """Trains, evaluates and runs a network.

    Args:
        network: The network. Without `loss_fn` it must give the loss itself, and without `optimizer` take the step.
        loss_fn: From the network's output and the label to the loss.
        optimizer: What updates the weights.
        metrics: For `eval`: a dict of `Metric`s, or a set of names such as "accuracy".
        eval_network: What `eval` runs in place of the network with the loss. The metrics get all its outputs.
        eval_indexes: Where the loss, the prediction and the label are among those outputs.
        amp_level: The mixed precision, as in `amp.build_train_network`.
        boost_level: The level of `boost.AutoBoost`.
        **kwargs: `loss_scale_manager`, `keep_batchnorm_fp32` and `boost_config_dict`.

    Examples:
        >>> rows = ms.dataset.NumpySlicesDataset((np.float32([[-1], [1]]), np.int32([0, 1]))).batch(2)
        >>> net = nn.Dense(1, 2)
        >>> model = ms.Model(net, nn.CrossEntropyLoss(), nn.Adam(net.trainable_params(), 0.5), metrics={"accuracy"})
        >>> model.train(10, rows)
        >>> float(model.eval(rows)["accuracy"])
        1.0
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
        self._network = check_type("Model", "network", network, nn.Cell)
        self._loss_fn, self._optimizer, self._metrics = loss_fn, optimizer, metrics
        self._amp_level, self._boost_level = amp_level, boost_level
        config = kwargs.pop("boost_config_dict", "")
        self._amp_options_, self._trained_ = kwargs, network
        if optimizer is None:
            if amp_level != "O0" or boost_level != "O0" or any(value is not None for value in kwargs.values()):
                raise ValueError(f"For 'Model', 'amp_level', 'boost_level' and {list(kwargs)} need an 'optimizer'.")
        elif boost_level != "O0":
            booster = boost.AutoBoost(boost_level, config)
            self._trained_, self._optimizer = booster.network_auto_process_train(network, optimizer)
        self._train_network = self._build_train_network()
        self._eval_network = eval_network
        self._build_eval_network(metrics, eval_network, eval_indexes)

    def _build_train_network(self) -> nn.Cell:
        """The Cell that takes a step. Subclasses may override this and the next."""
        network, loss_fn = self._trained_, self._loss_fn
        if self._optimizer is None:
            return network if loss_fn is None else nn.WithLossCell(network, loss_fn)
        levels = self._amp_level, self._boost_level
        return amp.build_train_network(network, self._optimizer, loss_fn, *levels, **self._amp_options_)

    def _build_eval_network(self, metrics: Any, eval_network: nn.Cell | None, eval_indexes: list[int] | None) -> None:
        self._metric_fns = get_metrics(metrics) or {}
        self._eval_indexes = (
            None if eval_indexes is None else list(check_ints("Model", "eval_indexes", eval_indexes, 3))
        )
        if self._metric_fns and eval_network is None:
            if self._loss_fn is None:
                raise ValueError("For 'Model', 'metrics' need either 'loss_fn' or 'eval_network'.")
            self._eval_network = nn.WithEvalCell(self._network, self._loss_fn, self._amp_level in ("O2", "O3", "auto"))
            self._eval_indexes = [0, 1, 2]

    def _refuse_overrides_(self, *names: str) -> None:
        if name := next((name for name in names if hasattr(self, name)), None):
            raise NotImplementedError(
                f"{type(self).__name__} overrides '{name}', a part of MindSpore's loop that msjax's does not have. "
                "Override 'train' or 'eval', or use a callback."
            )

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

    def _feed_(self, name: str, dataset: Any, needs_two_columns: bool) -> Feed:
        if needs_two_columns and isinstance(dataset, Dataset) and len(columns := dataset.get_col_names()) != 2:
            reject(ValueError, "Model", name, "of two columns, data and label, when there is a 'loss_fn'", columns)
        return Feed("Model", name, dataset)

    def _eval_feed_(self, dataset: Any) -> Feed:
        if not self._metric_fns or self._eval_network is None:
            raise ValueError("To evaluate, the Model needs 'metrics'.")
        return self._feed_("valid_dataset", dataset, isinstance(self._eval_network, nn.WithEvalCell))

    def train(
        self,
        epoch: int,
        train_dataset: Iterable[Any],
        callbacks: Callbacks = None,
        dataset_sink_mode: bool = False,
        sink_size: int = -1,
        initial_epoch: int = 0,
    ) -> None:
        """Train from `initial_epoch` up to `epoch`, and leave the network in training mode.

        `train_dataset` is a Dataset, or any iterable whose batches are arrays, or tuples, lists or dicts of them.
        With `dataset_sink_mode`, batches are prefetched, and an epoch is `sink_size` of them (-1: the whole dataset).
        In graph mode an epoch then runs as a compiled loop, and step callbacks fire once for it, with the last loss.
        On CPU they fire for each step, as in MindSpore, so there the loop is compiled only if there are none.
        """
        Model.fit(self, epoch, train_dataset, None, 1, callbacks, dataset_sink_mode, False, sink_size, initial_epoch)

    @_in_parallel_mode
    @boundary
    def fit(
        self,
        epoch: int,
        train_dataset: Iterable[Any],
        valid_dataset: Iterable[Any] | None = None,
        valid_frequency: int | list[int] = 1,
        callbacks: Callbacks = None,
        dataset_sink_mode: bool = False,
        valid_dataset_sink_mode: bool = False,
        sink_size: int = -1,
        initial_epoch: int = 0,
    ) -> None:
        """`train`, and `eval` after every `valid_frequency` epochs, or after those that it lists.

        At the end of such an epoch, callbacks find the `metrics`, and `eval_results`, which adds "eval_loss".
        As in MindSpore, that is the last batch's loss; a `Loss` among the metrics gives the mean.
        """
        process = "_train_dataset_sink_process" if dataset_sink_mode and on_accelerator() else "_train_process"
        self._refuse_overrides_("_train", process)
        count = check_int("Model", "epoch", epoch, 1) - check_int("Model", "initial_epoch", initial_epoch, 0)
        if count < 1:
            reject(ValueError, "Model", "initial_epoch", f"below epoch = {epoch}", initial_epoch)
        sink_size = check_sink_size("Model", sink_size)
        sink_size = sink_size if check_bool("Model", "dataset_sink_mode", dataset_sink_mode) else -1
        check_bool("Model", "valid_dataset_sink_mode", valid_dataset_sink_mode)
        if count > 1 and sink_size == -1 and isinstance(train_dataset, Iterator):
            reject(
                ValueError, "Model", "train_dataset", "iterable again for each epoch, unlike an iterator", train_dataset
            )
        feed = self._feed_("train_dataset", train_dataset, self._loss_fn is not None)
        valid_feed = None if valid_dataset is None else self._eval_feed_(valid_dataset)
        listed = check_ints("Model", "valid_frequency", valid_frequency, minimum=1)
        due = listed if isinstance(valid_frequency, list | tuple | range) else range(0, epoch + 1, listed[0])
        run = Run("train", callbacks, network=self._network, train_network=self._train_network)
        run.fields.update(train_dataset=train_dataset, loss_fn=self._loss_fn, optimizer=self._optimizer)
        run.fields.update(epoch_num=count, batch_num=feed.size if sink_size == -1 else sink_size)
        run.fields.update(dataset_sink_mode=dataset_sink_mode, sink_size=sink_size, train_dataset_element=None)
        run.fields.update(initial_step=None, loss_scale_mananger=self._amp_options_.get("loss_scale_manager"))
        run.fields.update(latest_ckpt_file=None, last_save_ckpt_step=None)

        def validate() -> None:
            if valid_feed is not None and run.fields.cur_epoch_num in due:
                inner = Run("eval", run.callbacks, is_validation=True)
                inner.fields.update(run.fields | inner.fields, list_callback=run.fields.list_callback)
                with inner.entered():
                    self._evaluate_(inner, valid_feed, valid_dataset_sink_mode)
                run.fields.update({name: value for name, value in inner.fields.items() if name not in _OF_ONE_MODE})

        TrainingLoop(run, feed, initial_epoch).train(epoch, validate)

    @_in_parallel_mode
    @boundary
    def build(
        self,
        train_dataset: Iterable[Any] | None = None,
        valid_dataset: Iterable[Any] | None = None,
        sink_size: int = -1,
        epoch: int = 1,
        sink_mode: bool = True,
    ) -> None:
        """In graph mode, compile the programs that `train` and `eval` will begin with. Nothing runs or changes.

        `sink_mode` and `sink_size` are those of the coming `train`. An iterator is left alone, since looking at its
        batches would use them up.
        """
        check_sink_size("build", sink_size)
        check_int("build", "epoch", epoch, 1)
        check_bool("build", "sink_mode", sink_mode)
        if train_dataset is not None:
            feed = self._feed_("train_dataset", train_dataset, self._loss_fn is not None)
            _compile(self._train_network, True, feed, sink_size if sink_mode else None)
        if valid_dataset is not None:
            feed = self._eval_feed_(valid_dataset)
            _compile(cast(nn.Cell, self._eval_network), False, feed, None)

    @_in_parallel_mode
    @boundary
    def eval(
        self, valid_dataset: Iterable[Any], callbacks: Callbacks = None, dataset_sink_mode: bool = False
    ) -> dict[str, Any]:
        """The metrics over a dataset, by name. It leaves the network in evaluation mode. Sinking prefetches."""
        feed, run = self._eval_feed_(valid_dataset), Run("eval", callbacks, network=self._network)
        with run.entered():
            self._evaluate_(run, feed, check_bool("eval", "dataset_sink_mode", dataset_sink_mode))
        return run.fields.metrics

    def _evaluate_(self, run: Run, feed: Feed, sinking: bool) -> None:
        assert self._eval_network is not None
        self._refuse_overrides_("_eval_dataset_sink_process" if sinking and on_accelerator() else "_eval_process")
        fields, last_loss = run.fields, None
        fields.update(valid_dataset=feed.source, batch_num=feed.size, dataset_sink_mode=sinking and on_accelerator())
        fields.eval_network = self._eval_network.set_train(False)
        for metric in self._metric_fns.values():
            metric.clear()
        run.notify("begin")
        run.notify("epoch_begin")
        batches: Any = as_tensors(feed.batches())
        with contextlib.closing(prefetched(batches) if sinking else batches) as batches:
            for step, batch in enumerate(run.timed(batches), 1):
                fields.update(cur_step_num=step, batch_num=feed.size or step, eval_dataset_element=batch)
                run.notify("step_begin")
                fields.net_outputs = outputs = self._eval_network(*batch)
                run.notify("step_end")
                self._update_metrics(outputs if isinstance(outputs, tuple | list) else (outputs,))
                if self._eval_indexes is not None:
                    last_loss = outputs[self._eval_indexes[0]]
                if run.context.get_stop_requested():
                    break
        run.notify("epoch_end")
        fields.metrics = {name: metric.eval() for name, metric in self._metric_fns.items()}
        if "train_network" in fields:
            fields.eval_results = fields.metrics | ({} if last_loss is None else {"eval_loss": mean_loss(last_loss)})
        run.notify("end")

    def _update_metrics(self, outputs: Any) -> None:
        if self._eval_indexes is not None and max(self._eval_indexes) >= len(outputs):
            reject(ValueError, "Model", "eval_indexes", f"among the {len(outputs)} outputs", self._eval_indexes)
        for metric in self._metric_fns.values():
            if self._eval_indexes is None:
                metric.update(*outputs)
            else:
                places = self._eval_indexes[:1] if isinstance(metric, Loss) else self._eval_indexes[1:]
                metric.update(*(outputs[place] for place in places))

    def infer_train_layout(
        self, train_dataset: Iterable[Any], dataset_sink_mode: bool = True, sink_size: int = -1
    ) -> dict[str, Any]:
        """`build`, after which a checkpoint loads straight into the shards. Parameters look whole, so it is empty."""
        self.build(train_dataset, sink_size=sink_size, sink_mode=dataset_sink_mode)
        return {}

    @_in_parallel_mode
    def infer_predict_layout(self, *predict_data: Any, skip_backend_compile: bool = False) -> dict[str, Any]:
        """The same for `predict`."""
        self._network.set_train(False).compile(*predict_data)
        return {}

    @_in_parallel_mode
    def predict(self, *predict_data: Any, backend: str | None = None, config: Any = None) -> Any:
        """The network's output in evaluation mode."""
        refuse_unless("predict", "backend", backend, None)
        refuse_unless("predict", "config", config, None)
        return self._network.set_train(False)(*predict_data)
