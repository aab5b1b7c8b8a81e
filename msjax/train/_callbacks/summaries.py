"""Callbacks that write a run down for a viewer."""

import contextlib
import dataclasses
import json
import os
import re
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from msjax._core.arguments import check_bool, check_choice, check_int, check_type
from msjax._core.tensor import Tensor
from msjax._proto.lineage_pb2 import DatasetGraph, EvaluationLineage, TrainLineage
from msjax._support.modules import import_optional
from msjax.checkpoint import save_checkpoint
from msjax.checkpoint._background import wait_for_save
from msjax.dataset import Dataset
from msjax.ops._primitives.summary import take_summaries
from msjax.summary import SummaryRecord, _landscape, _lineage
from msjax.summary._graph import model_of
from msjax.train._callbacks.callback import Callback, RunContext, mean_loss
from msjax.train._callbacks.checkpoints import ModelCheckpoint
from msjax.train._callbacks.steering import optimizer_of

_OWNER = "SummaryCollector"
_SWITCHES = [
    f"collect_{each}" for each in ("metric", "graph", "train_lineage", "eval_lineage", "input_data", "dataset_graph")
]
_DEFAULTS = {**dict.fromkeys(_SWITCHES, True), "histogram_regular": None, "collect_landscape": None}
_DEFAULT_HISTOGRAMS, _DEFAULT_TENSOR_RECORDS = 5, 20
_MAGNITUDES = 1e-12 * 1.1 ** np.arange(774)  # up to 1e20, as TensorBoard's own
_BUCKET_EDGES = np.concatenate([-_MAGNITUDES[::-1], [0], _MAGNITUDES])


def _rate(run: Any) -> float | None:
    """The learning rate, if it is one stored number."""
    rate = getattr(optimizer_of(run), "learning_rate", None)
    return rate.item() if isinstance(rate, Tensor) and rate.size == 1 else None


class SummaryCollector(Callback):
    """Writes the loss, histograms, inputs, the graph, the lineage, and what summary operations give, to a folder.

    Args:
        summary_dir: The folder.
        collect_freq: Record the first step and then every this many; when sinking, epochs count in place of steps.
        collect_specified_data: Switches such as "collect_metric" and "collect_graph"; "histogram_regular", a pattern
            for the weights to record, by default the first five; and "collect_landscape", for `SummaryLandscape`.
        keep_default_action: Whether switches that are not given are on.
        custom_lineage_data: Numbers and strings to add to the lineage.
        collect_tensor_freq: As `collect_freq`, for `TensorSummary`. By default at most 20 are recorded.
        max_file_size: As for `SummaryRecord`, like `num_process` and `export_options`.

    Examples:
        >>> rows = ms.dataset.NumpySlicesDataset(np.float32([3, 2]))
        >>> ms.Model(nn.Identity()).train(1, rows, callbacks=ms.train.SummaryCollector("summary", collect_freq=1))
    """

    _sees_validation_ = False

    def __init__(
        self,
        summary_dir: str | os.PathLike[str],
        collect_freq: int = 10,
        num_process: int = 32,
        collect_specified_data: Mapping[str, Any] | None = None,
        keep_default_action: bool = True,
        custom_lineage_data: Mapping[str, Any] | None = None,
        collect_tensor_freq: int | None = None,
        max_file_size: int | None = None,
        export_options: Mapping[str, str | None] | None = None,
    ) -> None:
        self._folder = Path(check_type(_OWNER, "summary_dir", summary_dir, str, os.PathLike)).resolve()
        self._freq = check_int(_OWNER, "collect_freq", collect_freq, 1)
        self._tensor_freq = (
            None if collect_tensor_freq is None else check_int(_OWNER, "collect_tensor_freq", collect_tensor_freq, 1)
        )
        self._wanted: dict[str, Any] = (
            dict(_DEFAULTS) if check_bool(_OWNER, "keep_default_action", keep_default_action) else {}
        )
        for name, value in check_type(_OWNER, "collect_specified_data", collect_specified_data or {}, Mapping).items():
            check_choice(_OWNER, "collect_specified_data", name, _DEFAULTS)
            self._wanted[name] = check_bool(_OWNER, name, value) if name in _SWITCHES else value
        self._pattern = re.compile(self._wanted.get("histogram_regular") or "")
        landscape = self._wanted.get("collect_landscape")
        self._landscape = _landscape.Settings(**landscape) if landscape else None
        self._custom = _lineage.custom_info(custom_lineage_data or {})
        self._options: dict[str, Any] = {"max_file_size": max_file_size, "export_options": export_options}

    def begin(self, run_context: RunContext) -> None:
        self._record, self._is_first = SummaryRecord(self._folder, **self._options), True
        self._record.set_mode(run_context.original_args().mode)

    def on_train_step_end(self, run_context: RunContext) -> None:
        run = run_context.original_args()
        if not run.dataset_sink_mode:
            self._collect(run, run.cur_step_num, run.epoch_num * run.batch_num)
        self._keep_weights(run, "step", run.cur_step_num)
        super().on_train_step_end(run_context)

    def on_train_epoch_end(self, run_context: RunContext) -> None:
        run = run_context.original_args()
        if run.dataset_sink_mode:
            self._collect(run, run.cur_epoch_num, run.epoch_num)
        self._keep_weights(run, "epoch", run.cur_epoch_num)
        super().on_train_epoch_end(run_context)

    def _collect(self, run: Any, count: int, total: int) -> None:
        tensor_freq = self._tensor_freq or max(self._freq, -(-total // (_DEFAULT_TENSOR_RECORDS - 1)))
        tensors, others = (self._is_first or count % freq == 0 for freq in (tensor_freq, self._freq))
        if self._is_first:
            self._add_descriptions(run)
        if others:
            self._add_figures(run)
        if tensors or others:
            self._record.record(
                run.cur_step_num, plugin_filter=lambda plugin: tensors if plugin == "tensor" else others
            )
        self._is_first = False

    def _add_descriptions(self, run: Any) -> None:
        if self._wanted.get("collect_graph") and (model := model_of(run.train_network)) is not None:
            self._record.add_value("graph", "train_network/auto", model.SerializeToString())
        if self._wanted.get("collect_dataset_graph") and isinstance(run.train_dataset, Dataset):
            graph = DatasetGraph(children=[_lineage.dataset_graph(run.train_dataset)])
            self._record.add_value("dataset_graph", "train_dataset", graph)
        if self._custom.user_info:
            self._record.add_value("custom_lineage_data", "custom_lineage_data", self._custom)

    def _add_figures(self, run: Any) -> None:
        if self._wanted.get("collect_input_data") and run.train_dataset_element:
            with contextlib.suppress(ValueError):  # only images are recorded
                self._record.add_value("image", "input_data/auto", run.train_dataset_element[0])
        if self._wanted.get("collect_metric"):
            self._record.add_value("scalar", "loss/auto", Tensor(mean_loss(run.net_outputs)))
        if "histogram_regular" in self._wanted:
            weights = [p for p in getattr(optimizer_of(run), "parameters", ()) if self._pattern.match(p.name)]
            for weight in weights[: _DEFAULT_HISTOGRAMS if self._wanted["histogram_regular"] is None else None]:
                self._record.add_value("histogram", f"{weight.name}/auto", Tensor(weight.asnumpy().ravel()))

    def _keep_weights(self, run: Any, unit: str, count: int) -> None:
        settings = self._landscape
        if settings and settings.unit == unit and any(count in each for each in settings.intervals):
            save_checkpoint(run.network, self._folder / _landscape.FOLDER / f"{unit}_{count}")
            metadata = {"settings": dataclasses.asdict(settings), "step_per_epoch": run.batch_num}
            (self._folder / _landscape.FOLDER / _landscape.METADATA).write_text(json.dumps(metadata), "utf-8")

    def end(self, run_context: RunContext) -> None:
        run = run_context.original_args()
        if self._wanted.get(f"collect_{run.mode}_lineage") and "net_outputs" in run:
            lineage = _train_lineage(run) if run.mode == "train" else _eval_lineage(run)
            self._record.add_value(f"{run.mode}_lineage", "lineage", lineage)
        self._record.set_mode("eval")
        self._record.record(0)
        self._record.close()


def _samples(dataset: Any) -> tuple[int | None, int | None]:
    """The samples in a batch and in an epoch, if the dataset says."""
    if not isinstance(dataset, Dataset):
        return None, None
    return dataset.get_batch_size(), dataset.get_batch_size() * dataset.get_dataset_size()


def _train_lineage(run: Any) -> TrainLineage:
    wait_for_save()
    saved = [each.latest_ckpt_file_name for each in run.list_callback if isinstance(each, ModelCheckpoint)]
    path, (batch_size, samples) = saved[-1] if saved else "", _samples(run.train_dataset)
    optimizer, loss_fn = (None if each is None else type(each).__name__ for each in (optimizer_of(run), run.loss_fn))
    settings = TrainLineage.HyperParameters(optimizer=optimizer, learning_rate=_rate(run), loss_function=loss_fn)
    settings.MergeFrom(TrainLineage.HyperParameters(epoch=run.epoch_num, batch_size=batch_size))
    settings.parallel_mode, settings.device_num = run.parallel_mode, run.device_number
    return TrainLineage(
        hyper_parameters=settings,
        train_dataset=TrainLineage.TrainDataset(train_dataset_size=samples),
        algorithm=TrainLineage.Algorithm(network=type(run.network).__name__, loss=mean_loss(run.net_outputs)),
        model=TrainLineage.Model(
            path=json.dumps({"ckpt": path or None}), size=Path(path).stat().st_size if path else 0
        ),
    )


def _eval_lineage(run: Any) -> EvaluationLineage:
    dataset = EvaluationLineage.ValidDataset(valid_dataset_size=_samples(run.valid_dataset)[1])
    metrics = json.dumps(run.metrics, default=lambda value: np.asarray(value).tolist())
    return EvaluationLineage(metric=metrics, valid_dataset=dataset)


class TensorBoard(Callback):
    """Writes for TensorBoard the loss, the learning rate, what summary operations give, and the results of `fit`.

    Args:
        log_dir: The folder.
        collect_freq: Write the first step, and then every this many.

    Examples:
        >>> rows = ms.dataset.NumpySlicesDataset(np.float32([3, 2]))
        >>> ms.Model(nn.Identity()).train(1, rows, callbacks=ms.train.TensorBoard("logs"))
    """

    _sees_validation_ = False

    def __init__(self, log_dir: str | os.PathLike[str] = "logs", collect_freq: int = 10) -> None:
        self._folder = Path(log_dir).resolve()
        self._freq = check_int("TensorBoard", "collect_freq", collect_freq, 1)
        self._writer: Any = None

    def __exit__(self, *err: Any) -> None:
        if self._writer is not None:
            writer, self._writer = self._writer, None
            writer.close()

    def on_train_begin(self, run_context: RunContext) -> None:
        self._summaries, self._due = import_optional("tensorboardX.summary", "summary"), 0
        # Its SummaryWriter has a thread, whose failure would go unseen.
        self._events = import_optional("tensorboardX.event_file_writer", "summary")
        self._folder.mkdir(parents=True, exist_ok=True)
        self._writer = self._events.EventsWriter(str(self._folder / "events"))

    def _add(self, summary: Any, step: int) -> None:
        self._writer.write_event(self._events.event_pb2.Event(wall_time=time.time(), step=step, summary=summary))
        self._writer.flush()

    def on_train_step_end(self, run_context: RunContext) -> None:
        run = run_context.original_args()
        if (step := run.cur_step_num) < self._due:
            return
        self._due = (step // self._freq + 1) * self._freq
        self._add_scalars("train", {"loss": mean_loss(run.net_outputs), "learning_rate": _rate(run)}, step)
        for (kind, name), value in take_summaries().items():
            if kind == "scalar":
                self._add(self._summaries.scalar(name, value.item()), step)
            elif kind == "image":
                self._add(self._summaries.image(name, value, dataformats="NCHW"), step)
            else:
                self._add(self._summaries.histogram(name, value.astype(np.float64), _BUCKET_EDGES), step)

    def on_train_epoch_end(self, run_context: RunContext) -> None:
        run = run_context.original_args()
        self._add_scalars("eval", run.get("eval_results", {}), run.cur_step_num)

    def _add_scalars(self, group: str, figures: Mapping[str, Any], step: int) -> None:
        for name, value in figures.items():
            if np.isscalar(value):
                self._add(self._summaries.scalar(f"{group}/{name}", value), step)
