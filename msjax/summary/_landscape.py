"""`SummaryLandscape`: the loss on a plane through the weights of a run."""

import dataclasses
import itertools
import json
import os
import shutil
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.flatten_util import ravel_pytree

from msjax import nn
from msjax._backend.lowering import final_jit
from msjax._core.arguments import check_choice, check_int, check_ints, check_type, reject
from msjax._core.random import host_generator
from msjax._core.tensor import Tensor
from msjax._proto.summary_pb2 import LossLandscape
from msjax._support.modules import import_optional
from msjax.checkpoint import load_checkpoint
from msjax.interop import pure
from msjax.summary._record import SummaryRecord
from msjax.summary._values import tensor

FOLDER, METADATA = "ckpt_dir", "train_metadata.json"
_OWNER = "collect_landscape"
_MARGIN = 0.2  # around the path, as a share of its extent


@dataclasses.dataclass
class Settings:
    """The dict `collect_landscape`, checked."""

    intervals: list[list[int]]
    landscape_size: int = 40
    unit: str = "step"
    num_samples: int = 2048
    create_landscape: dict[str, bool] = dataclasses.field(default_factory=dict)

    def __post_init__(self) -> None:
        if not self.intervals or any(len(check_ints(_OWNER, "intervals", each)) < 3 for each in self.intervals):
            reject(ValueError, _OWNER, "intervals", "lists of at least three steps or epochs", self.intervals)
        if not 3 <= check_int(_OWNER, "landscape_size", self.landscape_size) <= 256:
            reject(ValueError, _OWNER, "landscape_size", "from 3 to 256", self.landscape_size)
        check_choice(_OWNER, "unit", self.unit, ("step", "epoch"))
        check_int(_OWNER, "num_samples", self.num_samples, 1)
        for name in check_type(_OWNER, "create_landscape", self.create_landscape, dict):
            check_choice(_OWNER, "create_landscape", name, ("train", "result"))


class _Plane:
    """The mean loss of `cell` at points around some weights. As in MindSpore, only weights and biases move."""

    def __init__(self, cell: nn.Cell, batches: list[jax.Array]) -> None:
        apply, params, state = pure(cell)
        self._values = {**params, **state}
        moving = {name: value for name, value in params.items() if "weight" in name or "bias" in name}
        self._names, unravel = sorted(moving), ravel_pytree(moving)[1]

        def loss(values: dict[str, Any], vector: jax.Array, batch: Any) -> jax.Array:
            values = values | unravel(vector)
            split = ({name: values[name] for name in group} for group in (params, state))
            return jax.tree.leaves(apply(*split, *batch, key=jax.random.key(0))[0])[0].mean()

        def losses(values: dict[str, Any], centre: Any, axes: Any, points: Any, batches: Any) -> jax.Array:
            def at(point: jax.Array) -> jax.Array:
                vector = centre + jax.numpy.matmul(point, axes, precision="highest")
                return jax.lax.map(lambda batch: loss(values, vector, batch), batches).mean()

            return jax.lax.map(at, points)

        self._losses, self._batches = final_jit(losses), batches

    def vector(self, saved: Mapping[str, Any]) -> np.ndarray:
        """The moving weights of a checkpoint, in a row."""
        return np.concatenate([np.asarray(saved[name], np.float32).ravel() for name in self._names])

    def scaled(self, axes: np.ndarray, centre: np.ndarray) -> np.ndarray:
        """`axes`, with each weight's part as long as that weight is."""
        cuts = np.cumsum([self._values[name].size for name in self._names])[:-1]
        pairs = zip(np.split(axes, cuts, axis=1), np.split(centre, cuts), strict=True)
        norm = np.linalg.norm
        return np.hstack(
            [part * norm(own) / np.maximum(norm(part, axis=1, keepdims=True), 1e-20) for part, own in pairs]
        )

    def losses(self, saved: Mapping[str, Any], axes: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """The loss at each `saved + x·axes[0] + y·axes[1]`."""
        values = {name: jnp.asarray(saved.get(name, value), value.dtype) for name, value in self._values.items()}
        points = np.stack([x.ravel(), y.ravel()], axis=1).astype(np.float32)
        found = self._losses(values, self.vector(saved), axes.astype(np.float32), points, self._batches)
        return np.asarray(found).reshape(x.shape)


def _points(*coordinates: np.ndarray) -> LossLandscape.Point:
    return LossLandscape.Point(**dict(zip("xyz", map(tensor, coordinates), strict=True)))


def _landscape(plane: _Plane, checkpoints: list[dict[str, Any]], size: int) -> LossLandscape:
    """Along the two main directions of the path through `checkpoints`, or along random ones around a single one."""
    final, centre = checkpoints[-1], plane.vector(checkpoints[-1])
    offsets = np.stack([plane.vector(each) - centre for each in checkpoints])
    if has_path := len(checkpoints) > 1:
        axes = plane.scaled(np.linalg.svd(offsets, full_matrices=False)[2][:2], centre)
        path = np.linalg.lstsq(axes.T, offsets.T)[0]
        limits = [(each.min() - _MARGIN * np.ptp(each), each.max() + _MARGIN * np.ptp(each)) for each in path]
    else:
        axes = plane.scaled(host_generator().standard_normal((2, centre.size)), centre)
        path, limits = np.zeros((2, 1)), [(-1, 1)] * 2
    grid = np.meshgrid(*(np.linspace(low, high, size) for low, high in limits))
    along = np.vstack([path, plane.losses(final, axes, *path)])
    found = LossLandscape(landscape=_points(*grid, plane.losses(final, axes, *grid)))
    found.convergence_point.CopyFrom(_points(*along[:, -1:]))
    found.metadata.decomposition = "PCA" if has_path else "Random"
    if has_path:
        found.loss_path.points.CopyFrom(_points(*along))
    return found


def _draw(found: LossLandscape, title: str, path: Path) -> None:
    def arrays(points: Any) -> list[np.ndarray]:
        return [np.reshape(each.float_data, each.dims) for each in (points.x, points.y, points.z)]

    figure = import_optional("matplotlib.figure", "summary").Figure(layout="constrained")
    axes = figure.add_subplot(title=title)
    figure.colorbar(axes.contourf(*arrays(found.landscape), levels=30), label="loss")
    if found.loss_path.HasField("points"):
        axes.plot(*arrays(found.loss_path.points)[:2], "w.-")
    axes.plot(*arrays(found.convergence_point)[:2], "r*")
    figure.savefig(path)


class SummaryLandscape:
    """Draws loss landscapes from the weights that a `SummaryCollector` with "collect_landscape" left in a folder."""

    def __init__(self, summary_dir: str | os.PathLike[str]) -> None:
        self._folder = Path(summary_dir).resolve()

    def clean_ckpt(self) -> None:
        """Delete those weights."""
        shutil.rmtree(self._folder / FOLDER, ignore_errors=True)

    def gen_landscapes_with_multi_process(
        self,
        callback_fn: Callable[[], tuple[Any, ...]],
        collect_landscape: Mapping[str, Any] | None = None,
        device_ids: list[int] | None = None,
        output: str | os.PathLike[str] | None = None,
    ) -> None:
        """Write each landscape to a summary file, and as a PNG picture beside it.

        Args:
            callback_fn: Gives (model, network, dataset, metrics). The height is the model's mean loss.
            collect_landscape: Settings that replace the collector's.
            device_ids: Ignored: each grid is one compiled loop on the default device.
            output: The folder to write to, if not the collector's.
        """
        metadata = json.loads((self._folder / FOLDER / METADATA).read_bytes())
        settings = Settings(**{**metadata["settings"], **(collect_landscape or {})})
        model, _, dataset, _ = callback_fn()
        plane = _Plane(_loss_network(model).set_train(True), _stacked(dataset, settings.num_samples))
        wanted = {"train": settings.intervals, "result": [settings.intervals[-1][-1:]]}
        plots = [moments for kind in wanted if settings.create_landscape.get(kind, True) for moments in wanted[kind]]
        folder = Path(output or self._folder)
        with SummaryRecord(folder) as record:
            for moments in plots:
                saved = [load_checkpoint(self._folder / FOLDER / f"{settings.unit}_{moment}") for moment in moments]
                found, ends = _landscape(plane, saved, settings.landscape_size), sorted({moments[0], moments[-1]})
                found.loss_path.intervals.extend(moments)
                found.metadata.unit, found.metadata.step_per_epoch = settings.unit, metadata["step_per_epoch"]
                record.add_value("landscape", f"landscape_{ends}", found)
                record.record(0)
                span = "-".join(map(str, ends))
                title = f"{settings.unit} {span} ({found.metadata.decomposition})"
                _draw(found, title, folder / f"landscape_{span}.png")


def _loss_network(model: Any) -> nn.Cell:
    """The Cell inside a Model's training step that gives the loss."""
    cell = model.train_network
    return cell.network if isinstance(cell, nn.TrainOneStepCell) else cell


def _stacked(dataset: Any, samples: int) -> list[jax.Array]:
    """The first batches, as far as they have one shape."""
    batches = [
        list(map(Tensor, batch)) for batch in itertools.islice(dataset, max(1, samples // dataset.get_batch_size()))
    ]
    alike = [batch for batch in batches if [each.shape for each in batch] == [each.shape for each in batches[0]]]
    return [jnp.stack(list(map(jnp.asarray, column))) for column in zip(*alike, strict=True)]
