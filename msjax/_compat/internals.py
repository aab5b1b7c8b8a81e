"""Private and retired names of MindSpore's that real code imports. The table of paths says from where."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jax.numpy as jnp

from msjax import ops
from msjax._checkparam import check_value_type as check_value_type
from msjax._core.arguments import reject
from msjax._core.tensor import Tensor
from msjax._transforms.compile.annotations import constexpr, jit_class, lazy_inline
from msjax._transforms.compile.jit import jit

TensorPy = Tensor
bfloat16 = jnp.dtype("bfloat16").type
cell_attr_register = lazy_inline
ms_class = jit_class
ms_function = jit
_primexpr = constexpr

# Code empties this to free memory. It stays empty, since compiled programs belong to their Cells and go with them.
cells_compile_cache: dict[int, Any] = {}


class StubTensor:
    """Once the result of an operation that was still under way. Nothing is one now, as in MindSpore."""


class FileSystem:
    """How checkpoints are opened, which is always with Python's `open`."""

    backend, create_args, open_args = "basic", ("ab",), ("rb",)
    create = open = staticmethod(open)


def pyboost_empty(arguments: Sequence[Any]) -> Tensor:
    """`mint.empty`, from a list of its shape, dtype and device."""
    shape, dtype, device = arguments
    return Tensor(ops.zeros(shape, dtype), device=device)


def _make_directory(path: str | os.PathLike[str], arg_name: str = "path") -> str:
    Path(path).mkdir(parents=True, exist_ok=True)
    return str(Path(path).resolve())


def _Buffer(data: Tensor, *, persistent: bool = True) -> Tensor:
    """A Tensor that becomes a buffer of the Cell to whose attribute it is assigned."""
    if not isinstance(data, Tensor):
        reject(ValueError if data is None else TypeError, "Buffer", "data", "a Tensor", data)
    buffer = ops.stop_gradient(data)
    vars(buffer).update(_is_buffer=True, persistent=persistent)
    return buffer


def _is_parameter_generated(param_name: object) -> bool:
    return isinstance(param_name, str) and param_name.startswith("Parameter#")


def _get_cache_prim(cls: type) -> type:
    return cls  # a primitive is cheap to make, and its kernel is cached
