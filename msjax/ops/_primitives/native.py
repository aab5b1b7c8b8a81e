"""Kernels that users have compiled for MindSpore's CPU backend, as shared libraries."""

import ctypes
import functools
from pathlib import Path
from typing import Any, NamedTuple

import jax
import numpy as np

from msjax._core.arguments import reject
from msjax._core.context import get_context


@functools.cache
def _loaded(path: str, name: str) -> Any:
    library = ctypes.CDLL(path)
    if hasattr(library, f"{name}Init"):
        raise NotImplementedError(
            f"For 'Custom', '{name}Init' needs the attributes and workspaces of MindSpore's runtime."
        )
    return library[name]


def _c_array(kind: Any, items: list[Any]) -> Any:
    return (kind * len(items))(*items)


class NativeKernel(NamedTuple):
    """Calls `int name(count, buffers, ranks, shapes, dtypes, stream, extra)` on the inputs and then the outputs."""

    path: str
    name: str
    types: tuple[jax.ShapeDtypeStruct, ...]

    @classmethod
    def of(cls, func: str, types: tuple[jax.ShapeDtypeStruct, ...]) -> "NativeKernel":
        """For a text such as "./add.so:Add"."""
        path, _, name = func.rpartition(":")
        if not path.endswith(".so") or get_context("device_target") == "GPU":
            reject(NotImplementedError, "Custom", "func", "like './add.so:Add', for the CPU with no GPU in use", func)
        _loaded(path := str(Path(path).absolute()), name)  # so that it fails here, and not within a program
        return cls(path, name, types)

    def __call__(self, *inputs: np.ndarray) -> Any:
        outputs = [np.zeros(each.shape, each.dtype) for each in self.types]
        arrays = [*(np.asarray(x, order="C") for x in inputs), *outputs]
        shapes = [np.array(x.shape, np.int64) for x in arrays]
        status = _loaded(self.path, self.name)(
            len(arrays),
            _c_array(ctypes.c_void_p, [x.ctypes.data for x in arrays]),
            _c_array(ctypes.c_int, [x.ndim for x in arrays]),
            _c_array(ctypes.c_void_p, [shape.ctypes.data for shape in shapes]),
            _c_array(ctypes.c_char_p, [x.dtype.name.encode() for x in arrays]),
            None,
            None,
        )
        if status:
            raise RuntimeError(f"For 'Custom', the kernel '{self.name}' returned the error {status}.")
        return outputs if len(outputs) > 1 else outputs[0]
