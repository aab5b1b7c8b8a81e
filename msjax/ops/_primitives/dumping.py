"""Saving Tensors as .npy files, from eager or compiled code."""

import functools
import itertools
from pathlib import Path
from typing import Any

import numpy as np

from msjax._backend.callbacks import call_in_order
from msjax._core import dtypes
from msjax._core.arguments import check_choice, check_type, reject
from msjax._core.scope import current
from msjax._core.tensor import Tensor
from msjax.ops._primitives.primitive import Primitive

_serials = itertools.count()


def _save(stem: str, value: Any) -> None:
    path = Path(f"{stem}_{next(_serials)}.npy")
    path.parent.mkdir(parents=True, exist_ok=True)
    np.save(path, value)


def tensordump(file_name: str, tensor: Tensor, mode: str = "out") -> None:
    """Write `{file_name}_{dtype}_{serial number}.npy` in either `mode`, with BFloat16 as Float32."""
    check_choice("tensordump", "mode", mode, ("in", "out"))
    if not check_type("tensordump", "file_name", file_name, str):
        reject(ValueError, "tensordump", "file_name", "a name that is not empty", file_name)
    stem = f"{file_name.removesuffix('.npy')}_{check_type('tensordump', 'tensor', tensor, Tensor).dtype.dtype.name}"
    value = tensor.astype(dtypes.float32) if tensor.dtype is dtypes.bfloat16 else tensor
    if (known := value._known()) is None:
        call_in_order(functools.partial(_save, stem), value._read(), is_compiled_by_caller=current().narrow)
    else:
        _save(stem, known)


class TensorDump(Primitive):
    """`ops.tensordump` as a primitive."""

    def __init__(self, input_output: str = "out") -> None:
        self.input_output = check_choice(self.name, "input_output", input_output, ("in", "out"))

    def __call__(self, file: str, input_x: Tensor) -> None:
        tensordump(file, input_x, self.input_output)
