"""Exported files as functions of NumPy arrays: MindIR and StableHLO on JAX, and ONNX on ONNX Runtime."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import jax
import numpy as np

from msjax._core.tensor import Tensor
from msjax._export._interpreter import Model
from msjax._export._mindir_reader import Port
from msjax._support.modules import import_optional
from msjax._transforms.compile.jit import jit
from msjax.nn._graph_cell import GraphCell

Run = Callable[[Sequence[np.ndarray]], list[np.ndarray]]

_ONNX_DTYPES = {"float": "float32", "double": "float64"}


class Session(NamedTuple):
    """`run` gives the results as a flat list. If it `is_elastic`, inputs can have other sizes than they say."""

    inputs: list[Port]
    outputs: list[Port]
    run: Run
    is_elastic: bool = False


def flat_arrays(result: Any) -> list[np.ndarray]:
    """The Tensors and numbers in a result."""
    return [np.array(leaf) for leaf in jax.tree.leaves(result) if not isinstance(leaf, str)]


def open_mindir(path: Path, key: Any) -> Session:
    """A model that MindSpore or msjax has exported."""
    model = Model(path, key)
    net = jit(GraphCell(model)) if model.is_straight else GraphCell(model)
    # MindSpore writes the user's own operations, while those that msjax composes have the sizes built in.
    is_elastic = not model.is_from_msjax
    return Session(model.inputs, model.outputs, lambda arrays: flat_arrays(net(*map(Tensor, arrays))), is_elastic)


def open_onnx(path: Path, *, threads: int = 0, gpu: int | None = None) -> Session:
    """On the `gpu` with this number if ONNX Runtime has been built for one. With 0 `threads` it chooses how many."""
    runtime = import_optional("onnxruntime", "onnx")
    options, cuda = runtime.SessionOptions(), "CUDAExecutionProvider"
    options.intra_op_num_threads, options.log_severity_level = threads, 4  # what it would log, it also raises
    providers = [(cuda, {"device_id": gpu})] if gpu is not None and cuda in runtime.get_available_providers() else []
    try:
        session = runtime.InferenceSession(path, options, [*providers, "CPUExecutionProvider"])
    except Exception as error:  # its errors have no common base
        raise RuntimeError(f"Cannot load the model '{path}': {error}") from None
    inputs, outputs = (list(map(_onnx_port, each)) for each in (session.get_inputs(), session.get_outputs()))

    def run(arrays: Sequence[np.ndarray]) -> list[np.ndarray]:
        try:
            return session.run(None, {port.name: array for port, array in zip(inputs, arrays, strict=True)})
        except Exception as error:
            raise RuntimeError(f"The model '{path}' failed: {error}") from None

    return Session(inputs, outputs, run)


def _onnx_port(value: Any) -> Port:
    if not value.type.startswith("tensor("):
        raise NotImplementedError(f"The model's {value.name!r} is a {value.type}, but only Tensors are supported.")
    name = value.type.removeprefix("tensor(").removesuffix(")")
    shape = tuple(size if isinstance(size, int) else -1 for size in value.shape)
    return Port(value.name, shape, np.dtype(_ONNX_DTYPES.get(name, name)))


def stablehlo_function(path: Path) -> Run:
    """Only for a file that has just been written, since such a file can hold any code."""
    exported = jax.export.deserialize(bytearray(path.read_bytes()))

    def run(arrays: Sequence[np.ndarray]) -> list[np.ndarray]:
        with jax.enable_x64(True):
            return flat_arrays(exported.call(*arrays))

    return run
