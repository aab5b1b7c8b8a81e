"""Diagonals, bands and triangles. Offset 0 is the main diagonal, and positive offsets lie above it."""

from collections.abc import Sequence

import numpy as np

from msjax._core import dtypes
from msjax._core.arguments import check_choice, check_int, check_ints, reject
from msjax._core.dispatch import Operand, call
from msjax._core.dtypes import Type
from msjax._core.tensor import Tensor
from msjax._core.views import call_view
from msjax._kernels import diagonal as kernels
from msjax.ops._functions.shape import ravel
from msjax.ops._shaping import check_ndim, filled

Band = int | Sequence[int] | Tensor
_ALIGNMENTS = ("RIGHT_LEFT", "LEFT_RIGHT", "LEFT_LEFT", "RIGHT_RIGHT")


def _axes(owner: str, dim1: int, dim2: int) -> tuple[int, int]:
    return check_int(owner, "dim1", dim1), check_int(owner, "dim2", dim2)


def diagonal(input: Tensor, offset: int = 0, dim1: int = 0, dim2: int = 1) -> Tensor:
    """A view of the diagonal in the plane of two axes, as the last axis."""
    offset = check_int("diagonal", "offset", offset)
    return call_view(kernels.diagonal, input, offset=offset, axes=_axes("diagonal", dim1, dim2))


def diagonal_scatter(input: Tensor, src: Tensor, offset: int = 0, dim1: int = 0, dim2: int = 1) -> Tensor:
    """A copy of `input` whose `diagonal` is `src`."""
    offset, axes = check_int("diagonal_scatter", "offset", offset), _axes("diagonal_scatter", dim1, dim2)
    return call(kernels.diagonal_scatter, input, src, offset=offset, axes=axes)


def diag_embed(input: Tensor, offset: int = 0, dim1: int = -2, dim2: int = -1) -> Tensor:
    """Square matrices in the plane of two axes, with the last axis of `input` as their diagonal."""
    offset = check_int("diag_embed", "offset", offset)
    return call(kernels.diag_embed, input, offset=offset, axes=_axes("diag_embed", dim1, dim2))


def diagflat(input: Tensor, offset: int = 0) -> Tensor:
    """A square matrix with all elements of `input` on one diagonal."""
    return diag_embed(ravel(input), offset)


def diag(input: Tensor) -> Tensor:
    """A Tensor of twice the rank that is `input[i]` at `[*i, *i]`, and zero elsewhere."""
    return diagflat(check_ndim("diag", "input", input, 1)).reshape(input.shape * 2).copy()


def block_diag(*inputs: Tensor) -> Tensor:
    """A matrix with the given ones along its diagonal. A vector counts as a row."""
    return call(kernels.block_diag, inputs)


def tril(input: Tensor, diagonal: int = 0) -> Tensor:
    """Zeros above `diagonal`, over the last two axes."""
    return call(kernels.keep_band, check_ndim("tril", "input", input, 2), None, check_int("tril", "diagonal", diagonal))


def triu(input: Tensor, diagonal: int = 0) -> Tensor:
    """Zeros below `diagonal`, over the last two axes."""
    return call(kernels.keep_band, check_ndim("triu", "input", input, 2), check_int("triu", "diagonal", diagonal), None)


def matrix_band_part(x: Tensor, lower: int | Tensor, upper: int | Tensor) -> Tensor:
    """Zeros outside `lower` diagonals below the main one and `upper` above it. A negative count keeps all."""
    check_ndim("matrix_band_part", "x", x, 2)
    below, above = check_int("matrix_band_part", "lower", lower), check_int("matrix_band_part", "upper", upper)
    return call(kernels.keep_band, x, None if below < 0 else -below, None if above < 0 else above)


def _triangle(owner: str, row: int, col: int, offset: int) -> tuple[int, int, int]:
    return check_int(owner, "row", row, 0), check_int(owner, "offset", offset), check_int(owner, "col", col, 0)


def tril_indices(row: int, col: int, offset: int = 0, *, dtype: Type = dtypes.int64) -> Tensor:
    """The rows and the columns of what `tril` keeps, with shape (2, n)."""
    return Tensor(np.stack(np.tril_indices(*_triangle("tril_indices", row, col, offset))), dtype)


def triu_indices(row: int, col: int, offset: int = 0, *, dtype: Type = dtypes.int64) -> Tensor:
    """The rows and the columns of what `triu` keeps, with shape (2, n)."""
    return Tensor(np.stack(np.triu_indices(*_triangle("triu_indices", row, col, offset))), dtype)


def _band(owner: str, k: Band, align: str) -> tuple[int, int]:
    check_choice(owner, "align", align, _ALIGNMENTS)
    offsets = check_ints(owner, "k", k)
    if len(offsets) not in (1, 2) or offsets[0] > offsets[-1]:
        reject(ValueError, owner, "k", "an offset, or the lowest and the highest of a band", offsets)
    return offsets[0], offsets[-1]


def matrix_diag_part(x: Tensor, k: Band, padding_value: Operand, align: str = "RIGHT_LEFT") -> Tensor:
    """The diagonal `k`, or the diagonals from `k[1]` down to `k[0]`.

    `align` says to which side the short ones above and below the main one move; `padding_value` fills the rest.
    """
    low, high = _band("matrix_diag_part", k, align)
    return call(kernels.get_band, x, padding_value, low=low, high=high, align=align)


def matrix_set_diag(x: Tensor, diagonal: Tensor, k: Band = 0, align: str = "RIGHT_LEFT") -> Tensor:
    """A copy of `x` whose `matrix_diag_part` is `diagonal`."""
    low, high = _band("matrix_set_diag", k, align)
    return call(kernels.set_band, x, diagonal, low=low, high=high, align=align)


def matrix_diag(
    x: Tensor,
    k: Band = 0,
    num_rows: int | Tensor = -1,
    num_cols: int | Tensor = -1,
    padding_value: Operand = 0,
    align: str = "RIGHT_LEFT",
) -> Tensor:
    """Matrices of `padding_value` whose `matrix_diag_part` is `x`. A size of -1 is the least that fits."""
    low, high = _band("matrix_diag", k, align)
    own_axes = 1 if low == high else 2
    length = check_ndim("matrix_diag", "x", x, own_axes).shape[-1]
    least = length - min(high, 0), length + max(low, 0)
    sizes = check_int("matrix_diag", "num_rows", num_rows, -1), check_int("matrix_diag", "num_cols", num_cols, -1)
    if sizes == (-1, -1):
        sizes = max(least), max(least)
    rows, columns = (fitting if size == -1 else size for size, fitting in zip(sizes, least, strict=True))
    background = filled("matrix_diag", padding_value, (*x.shape[:-own_axes], rows, columns), x.dtype)
    return call(kernels.set_band, background, x, low=low, high=high, align=align)
