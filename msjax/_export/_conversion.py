"""A MindIR model in another format, or with other inputs or smaller weights."""

import logging
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from msjax._core import dtypes
from msjax._core.encryption import Key
from msjax._core.parameter import Parameter
from msjax._core.tensor import UNKNOWN_RANK, Tensor
from msjax._export import _files, _sessions
from msjax._export._interpreter import Model
from msjax._export._mindir_reader import Port
from msjax._export._tracing import Traced
from msjax._support.modules import import_optional
from msjax._support.replacing import replacing

Weights = Literal["float16", "int8"] | None

_SAMPLE_ROWS, _SAMPLE_SIZE = 2, 32


class Options(NamedTuple):
    """`shapes` fixes unknown sizes, by the name of the input. With `channels_last`, inputs with four axes are NHWC."""

    shapes: Mapping[str, Sequence[int]] = {}
    weights: Weights = None
    channels_last: bool = False


class Difference(NamedTuple):
    """The `largest` absolute one between two models' results, of which the source's reach `scale`."""

    largest: float
    scale: float
    shapes: list[tuple[int, ...]]


def _with_shapes(ports: Sequence[Port], shapes: Mapping[str, Sequence[int]]) -> list[Port]:
    if strangers := sorted(shapes.keys() - {port.name for port in ports}):
        raise ValueError(f"The model has no input {strangers[0]!r}. Its inputs are {[port.name for port in ports]}.")
    for port in ports:
        if not port.takes(shapes.get(port.name, port.shape)):
            raise ValueError(f"The input {port.name!r} has the shape {port.shape}, and not {tuple(shapes[port.name])}.")
        if port.shape == UNKNOWN_RANK and port.name not in shapes:
            raise ValueError(f"The input {port.name!r} has no known number of axes, so its shape must be given.")
    return [port._replace(shape=tuple(shapes.get(port.name, port.shape))) for port in ports]


class Conversion:
    """Of one model, with these options."""

    def __init__(self, source: Path, key: Key | None, options: Options) -> None:
        self._model, self._options = Model(source, key), options
        self._ports = _with_shapes(self._model.inputs, options.shapes)
        if options.channels_last:
            self._ports = [port._replace(shape=_channels_last(port.shape)) for port in self._ports]
        self._traced: Traced | None = None

    def _network(self, *, in_halves: bool = False) -> Any:
        parameters = self._model.new_parameters()
        halved = {name for name, p in parameters.items() if in_halves and p.dtype is dtypes.float32 and p.ndim > 1}
        parameters |= {name: Parameter(parameters[name].astype(dtypes.float16), name) for name in halved}

        def network(*inputs: Tensor) -> Any:
            weights = {name: p.astype(dtypes.float32) if name in halved else p for name, p in parameters.items()}
            is_moved = self._options.channels_last
            return self._model.run(weights, [x.permute(0, 3, 1, 2) if is_moved and x.ndim == 4 else x for x in inputs])

        return network

    def write(self, target: Path, **export_options: Any) -> None:
        """Write the format that the suffix of `target` names."""
        file_format = next(name for name, suffix in _files.SUFFIXES.items() if suffix == target.suffix)
        weights, is_onnx = self._options.weights, file_format == "ONNX"
        if weights == "int8" and not is_onnx:
            raise NotImplementedError("Int8 weights are made by ONNX Runtime's tools, so the target must be ONNX.")
        network = self._network(in_halves=weights == "float16" and not is_onnx)
        examples = [Tensor(shape=port.shape, dtype=port.dtype) for port in self._ports]
        names = [port.name for port in self._ports]
        with tempfile.TemporaryDirectory() as folder:
            first = Path(folder, target.name) if weights and is_onnx else target
            self._traced = _files.write(network, examples, names, first, file_format, **export_options)
            if first != target:
                with replacing(target) as new:
                    _shrink(first, new, weights)

    def random_inputs(self) -> list[np.ndarray]:
        """Of small sizes that the written file takes. Integers are 0 or 1, which most tables have rows for."""
        assert self._traced is not None
        shapes, axes, unknowns = [list(port.shape) for port in self._ports], self._traced.axes, self._traced.unknowns
        for name, (number, axis) in axes.items():
            formula = unknowns.formulas[name]
            shapes[number][axis] = unknowns.usual_value(formula, lambda n: _SAMPLE_SIZE if axes[n][1] else _SAMPLE_ROWS)
        rng = np.random.default_rng(0)
        return [
            (rng.normal(size=shape) if dtypes.is_inexact(port.dtype) else rng.integers(0, 2, shape)).astype(port.dtype)
            for port, shape in zip(self._ports, shapes, strict=True)
        ]

    def inputs_in(self, path: Path) -> list[np.ndarray]:
        """Those that a `.npz` file has, under the inputs' names."""
        with np.load(path) as arrays:
            if missing := [port.name for port in self._ports if port.name not in arrays]:
                raise ValueError(f"'{path}' has no array named {missing[0]!r}.")
            return [arrays[port.name].astype(port.dtype) for port in self._ports]

    def difference(self, target: Path, arrays: Sequence[np.ndarray], key: Key | None = None) -> Difference:
        """Run the source and the written file."""
        expected = _sessions.flat_arrays(self._network()(*map(Tensor, arrays)))
        if target.suffix == ".stablehlo":
            found = _sessions.stablehlo_function(target)(arrays)
        elif target.suffix == ".onnx":
            found = _sessions.open_onnx(target).run(arrays)
        else:
            found = _sessions.open_mindir(target, key).run(arrays)
        gaps = (_gap(a, b) for a, b in zip(found, expected, strict=True))
        scale = max((np.abs(y[np.isfinite(y)].astype(np.float64)).max(initial=0) for y in expected), default=0)
        return Difference(max(gaps, default=0), float(scale), [array.shape for array in arrays])


def _channels_last(shape: tuple[int, ...]) -> tuple[int, ...]:
    return (shape[0], *shape[2:], shape[1]) if len(shape) == 4 else shape


def _gap(found: np.ndarray, expected: np.ndarray) -> float:
    if found.shape != expected.shape:
        return np.inf
    a, b = found.astype(np.float64), expected.astype(np.float64)
    differs = (a != b) & ~(np.isnan(a) & np.isnan(b))
    return float(np.nan_to_num(np.abs(a[differs] - b[differs]), nan=np.inf, posinf=np.inf).max(initial=0))


def _shrink(source: Path, target: Path, weights: Weights) -> None:
    onnx = import_optional("onnx", "onnx")
    if source.with_name(f"{source.name}.data").exists():
        raise NotImplementedError("Only a model with less than 2 GiB of weights can get Float16 or Int8 ones.")
    if weights == "float16":
        tools = import_optional("onnxruntime.transformers.float16", "onnx")
        graphs = import_optional("onnxruntime.transformers.onnx_model", "onnx")
        model = graphs.OnnxModel(tools.convert_float_to_float16(onnx.load(source), keep_io_types=True))
        model.topological_sort()  # the casts of the inputs have been added at the end
        onnx.save(model.model, target, "protobuf")
        return
    tools = import_optional("onnxruntime.quantization", "onnx")
    logging.disable(logging.WARNING)  # it advises on its own API, through the root logger
    try:
        tools.quantize_dynamic(
            source, source, per_channel=True, reduce_range=True, extra_options={"EnableSubgraph": True}
        )
    finally:
        logging.disable(logging.NOTSET)
    target.write_bytes(source.read_bytes())
