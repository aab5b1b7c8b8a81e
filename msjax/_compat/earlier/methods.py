"""Retired methods of Tensor."""

from collections.abc import Callable
from typing import Any

from msjax import ops
from msjax._compat.earlier.operations import fills, log_matrix_determinant
from msjax._core.tensor import Tensor


def _to_tensor(x: Tensor) -> Tensor:
    """The Tensor with its initializer's values."""
    return x.init_data()


def _qr(x: Tensor, some: bool = True) -> tuple[Tensor, Tensor]:
    """The reduced QR decomposition, or the complete one."""
    q, r = ops.qr(x, "reduced" if some else "complete")
    return q, r


RETIRED_METHODS: dict[str, Callable[..., Any]] = {
    "cholesky_inverse": ops.cholesky_inverse,
    "fills": fills,
    "log_matrix_determinant": log_matrix_determinant,
    "lstsq": ops.lstsq,
    "matrix_determinant": ops.det,
    "qr": _qr,
    "to_tensor": _to_tensor,
}
