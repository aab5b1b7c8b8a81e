"""Functions on sparse Tensors, other than those on each stored value."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from msjax._core import dtypes
from msjax._core.arguments import check_int, check_ints, check_type, reject
from msjax._core.dispatch import Operand, call
from msjax._core.tensor import Tensor
from msjax._kernels import shape as shape_kernels, sparse as kernels
from msjax.ops._functions.shape import cat
from msjax.ops._sparse.base import check_index_tensor
from msjax.ops._sparse.tensors import COOTensor, CSRTensor, RowTensor

make_coo_tensor = make_sparse_tensor = COOTensor
make_csr_tensor = CSRTensor
make_row_tensor = RowTensor


def dense_to_sparse_coo(tensor: Tensor) -> COOTensor:
    """The nonzero elements, with Int32 indices. It runs eagerly, since their number depends on the values."""
    values = check_type("dense_to_sparse_coo", "tensor", tensor, Tensor)._host("finding the nonzero elements")
    indices = Tensor(np.argwhere(values), dtypes.int32)
    return COOTensor._of(tensor.shape, indices, call(kernels.at_entries, tensor, indices, shape=tensor.shape))


def dense_to_sparse_csr(tensor: Tensor) -> CSRTensor:
    """The nonzero elements of a matrix, with Int32 indices. It runs eagerly."""
    return dense_to_sparse_coo(tensor).to_csr()


def csr_to_coo(tensor: CSRTensor) -> COOTensor:
    """The same entries as coordinates."""
    return check_type("csr_to_coo", "tensor", tensor, CSRTensor).to_coo()


def csr_to_dense(csr_tensor: CSRTensor) -> Tensor:
    """The dense Tensor."""
    return check_type("csr_to_dense", "csr_tensor", csr_tensor, CSRTensor).to_dense()


def csr2coo(indptr: Tensor, nnz: int) -> Tensor:
    """The row of each of the `nnz` entries."""
    return call(
        kernels.rows_of, check_index_tensor("csr2coo", "indptr", indptr, 1), count=check_int("csr2coo", "nnz", nnz, 0)
    )


def coo2csr(row_indices: Tensor, height: int) -> Tensor:
    """The `indptr` of entries in these rows."""
    rows = check_index_tensor("coo2csr", "row_indices", row_indices, 1)
    return call(kernels.pointers_of, rows, height=check_int("coo2csr", "height", height, 0))


def csr_mul(x: CSRTensor, y: Operand) -> CSRTensor:
    """Each entry times the element of the dense `y` at its place. `y` broadcasts."""
    return check_type("csr_mul", "x", x, CSRTensor) * y


def csr_div(x: CSRTensor, y: Operand) -> CSRTensor:
    """Each entry divided by the element of the dense `y` at its place. `y` broadcasts."""
    return check_type("csr_div", "x", x, CSRTensor) / y


def csr_mv(csr_tensor: CSRTensor, dense: Tensor) -> Tensor:
    """The product with a dense vector or column."""
    return check_type("csr_mv", "csr_tensor", csr_tensor, CSRTensor).mv(dense)


def oriented(matrix: Any, transpose: bool, adjoint: bool) -> Any:
    """A dense or sparse matrix, transposed if either flag is set, and conjugated too if `adjoint`."""
    if not (transpose or adjoint):
        return matrix
    if isinstance(matrix, Tensor):
        return call(shape_kernels.conjugate, matrix.T) if adjoint else matrix.T
    if isinstance(matrix, CSRTensor):
        return oriented(matrix.to_coo(), transpose, adjoint).to_csr()
    return COOTensor._of(matrix.shape[::-1], matrix.indices[:, ::-1], oriented(matrix.values, False, adjoint))


def csr_mm(
    a: CSRTensor,
    b: CSRTensor | Tensor,
    trans_a: bool = False,
    trans_b: bool = False,
    adjoint_a: bool = False,
    adjoint_b: bool = False,
) -> Any:
    """The matrix product, after any transposes: dense with a dense `b`, and sparse, computed eagerly, otherwise."""
    check_type("csr_mm", "a", a, CSRTensor)
    check_type("csr_mm", "b", b, CSRTensor, Tensor)
    return oriented(a, trans_a, adjoint_a).mm(oriented(b, trans_b, adjoint_b))


def csr_reduce_sum(csr_tensor: CSRTensor, axis: int) -> Tensor:
    """The dense sum over the rows or the columns, whose axis stays with size 1."""
    return check_type("csr_reduce_sum", "csr_tensor", csr_tensor, CSRTensor).sum(axis)


def csr_add(a: CSRTensor, b: CSRTensor, alpha: Operand, beta: Operand) -> CSRTensor:
    """alpha · a + beta · b. It runs eagerly."""
    return check_type("csr_add", "a", a, CSRTensor).add(b, alpha, beta)


def csr_softmax(logits: CSRTensor, dtype: dtypes.Type) -> CSRTensor:
    """The softmax over the stored values of each row, in `dtype`."""
    values = check_type("csr_softmax", "logits", logits, CSRTensor).values.astype(dtype)
    return logits._with_values(call(kernels.csr_softmax, logits.indptr, values))


def csr_gather(indptr: Tensor, indices: Tensor, dense: Tensor, sparse_shape: Sequence[int]) -> Tensor:
    """The elements of `dense` at the entries that `indptr` and `indices` describe."""
    shape = check_ints("csr_gather", "sparse_shape", sparse_shape, minimum=0)
    places = CSRTensor(indptr, indices, indices, shape[:2])._coordinates()
    return call(kernels.at_entries, dense, places, shape=shape[:2] + dense.shape[2:])


def coo_add(x1: COOTensor, x2: COOTensor, thresh: Operand) -> COOTensor:
    """The coalesced sum, without the entries whose magnitude is below `thresh`. It runs eagerly."""
    return check_type("coo_add", "x1", x1, COOTensor).add(x2, thresh)


def coo_concat(sp_input: Sequence[COOTensor], concat_dim: int = 0) -> COOTensor:
    """Join sparse Tensors along an axis. The entries come in row-major order."""
    owner = "coo_concat"
    parts = [check_type(owner, "sp_input", x, COOTensor) for x in check_type(owner, "sp_input", sp_input, list, tuple)]
    if not parts or not -parts[0].ndim <= check_int(owner, "concat_dim", concat_dim) < parts[0].ndim:
        reject(ValueError, owner, "concat_dim", "an axis of the Tensors in 'sp_input'", concat_dim)
    axis, shapes = concat_dim % parts[0].ndim, [part.shape for part in parts]
    if len({shape[:axis] + shape[axis + 1 :] for shape in shapes}) > 1:
        reject(RuntimeError, owner, "sp_input", f"of shapes that differ only in axis {axis}", shapes)
    shifts = np.zeros((len(parts) + 1, parts[0].ndim), np.int64)
    shifts[1:, axis] = np.cumsum([shape[axis] for shape in shapes])
    indices = cat(
        [part.indices + Tensor(shift, part.indices.dtype) for part, shift in zip(parts, shifts, strict=False)]
    )
    shape = (*shapes[0][:axis], int(shifts[-1, axis]), *shapes[0][axis + 1 :])
    return COOTensor._of(shape, indices, cat([part.values for part in parts]))._sorted()


def coalesce(x_indices: Tensor, x_values: Tensor, x_shape: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """`COOTensor.coalesce` on parts, whose indices have the shape (dimensions, entries). It runs eagerly."""
    indices = check_index_tensor("coalesce", "x_indices", x_indices, 2).T
    summed = COOTensor(indices, x_values, check_ints("coalesce", "x_shape", x_shape)).coalesce()
    return summed.indices.T, summed.values, x_shape
