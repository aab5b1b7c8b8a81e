"""Exchanging Tensors on the host with other frameworks through DLPack."""

import types
from typing import Any

import numpy as np

from msjax._core.arguments import check_type
from msjax._core.tensor import Tensor


def to_dlpack(tensor: Tensor) -> Any:
    """A DLPack capsule of `tensor.asnumpy()`, which shares the Tensor's elements as that does.

    Examples:
        >>> print(ms.from_dlpack(ms.to_dlpack(Tensor([1, 2]))))
        [1 2]
    """
    return check_type("to_dlpack", "tensor", tensor, Tensor).asnumpy().__dlpack__()


def from_dlpack(dlpack: Any) -> Tensor:
    """`Tensor.from_numpy` for a DLPack capsule of an array in the host's memory."""
    array = np.from_dlpack(types.SimpleNamespace(__dlpack__=lambda **_: dlpack))
    # A capsule does not say whether it may be written to. NumPy assumes not, and MindSpore that it may.
    writable = array.__array_interface__ | {"data": (array.ctypes.data, False)}
    return Tensor.from_numpy(np.asarray(types.SimpleNamespace(__array_interface__=writable, owner=array)))
