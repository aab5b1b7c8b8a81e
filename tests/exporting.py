"""Running exported files."""

from pathlib import Path

import jax
import numpy as np
import onnx
import onnxruntime

import msjax as ms

FORMATS = ["MINDIR", "ONNX", "STABLEHLO"]


def file_runner(file_format, transform=lambda cell: cell):
    """A function from NumPy arrays to the flat results of the file "net"."""
    if file_format == "MINDIR":
        cell = transform(ms.nn.GraphCell(ms.load("net.mindir")))
        return lambda *arrays: [np.asarray(y) for y in jax.tree.leaves(cell(*map(ms.Tensor, arrays)))]
    if file_format == "ONNX":
        onnx.checker.check_model("net.onnx", full_check=True)
        session = onnxruntime.InferenceSession("net.onnx")
        names = [each.name for each in session.get_inputs()]
        return lambda *arrays: session.run(None, dict(zip(names, arrays, strict=True)))
    exported = jax.export.deserialize(bytearray(Path("net.stablehlo").read_bytes()))

    def run(*arrays):
        with jax.enable_x64(True):
            return [np.asarray(y) for y in jax.tree.leaves(exported.call(*arrays))]

    return run
