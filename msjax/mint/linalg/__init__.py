"""The PyTorch-like spellings of linear algebra."""

from msjax.mint._functions.norms import (
    inv as inv,
    matrix_norm as matrix_norm,
    norm as norm,
    qr as qr,
    vector_norm as vector_norm,
)
