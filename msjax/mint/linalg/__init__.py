"""The PyTorch-like spellings of linear algebra."""

from typing import TYPE_CHECKING

from msjax._support.modules import submodule_getter
from msjax.mint._functions.norms import (
    inv as inv,
    matrix_norm as matrix_norm,
    norm as norm,
    qr as qr,
    vector_norm as vector_norm,
)

if not TYPE_CHECKING:
    __getattr__ = submodule_getter(__name__)
