"""Primitives on a CSR matrix, or a batch of them, as five Tensors.

Those are the dense shape, where each matrix starts among the entries, the row pointers of each matrix in turn, the
columns and the values. Their shapes depend on their values, so these run eagerly.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from msjax._core import dtypes
from msjax._core.arguments import check_bool, check_ints, reject
from msjax._core.dispatch import Operand, call
from msjax._core.tensor import Tensor
from msjax._kernels import shape as shape_kernels, sparse as kernels
from msjax.ops._functions.shape import cat, stack
from msjax.ops._primitives.primitive import PlainPrimitive, Primitive
from msjax.ops._sparse import functions
from msjax.ops._sparse.coordinates import Parts, assembled
from msjax.ops._sparse.tensors import COOTensor, CSRTensor

Tensors = tuple[Tensor, ...]


class _Batch(NamedTuple):
    matrices: list[CSRTensor]
    is_batch: bool
    index_dtype: dtypes.Type

    @classmethod
    def of_parts(cls, owner: str, *parts: Tensor) -> "_Batch":
        if len(parts) != 5:
            raise TypeError(f"For '{owner}', a sparse matrix is five Tensors, but got {len(parts)}.")
        shape = check_ints(owner, "dense_shape", parts[0])
        count = shape[0] if len(shape) == 3 else 1
        starts = check_ints(owner, "batch_pointers", parts[1]) if len(shape) == 3 else (0, len(parts[4]))
        if len(shape) not in (2, 3) or (len(starts), parts[2].size) != (count + 1, count * (shape[-2] + 1)):
            reject(ValueError, owner, "dense_shape", "that of a matrix or a batch, which the pointers fit", shape)
        spans, pointers = map(slice, starts, starts[1:]), parts[2].reshape(count, -1)
        found = [CSRTensor(pointers[i], parts[3][span], parts[4][span], shape[-2:]) for i, span in enumerate(spans)]
        return cls(found, len(shape) == 3, parts[3].dtype)

    @classmethod
    def of_entries(cls, owner: str, sparse: COOTensor) -> "_Batch":
        if sparse.ndim not in (2, 3):
            reject(ValueError, owner, "dense_shape", "that of a matrix or a batch of them", sparse.shape)
        if sparse.ndim == 2:
            return cls([sparse.to_csr()], False, sparse.indices.dtype)
        numbers = sparse.indices._host(owner)[:, 0]
        members = (Tensor(np.flatnonzero(numbers == number)) for number in range(sparse.shape[0]))
        found = [COOTensor._of(sparse.shape[1:], sparse.indices[m][:, 1:], sparse.values[m]).to_csr() for m in members]
        return cls(found, True, sparse.indices.dtype)

    def map(self, function: Callable[..., CSRTensor], *others: "_Batch") -> Tensors:
        """The parts of the batch that `function` makes of the matrices."""
        rows = zip(self.matrices, *(other.matrices for other in others), strict=True)
        return self._replace(matrices=[function(*row) for row in rows]).parts()

    def parts(self) -> Tensors:
        shape = (len(self.matrices),) * self.is_batch + self.matrices[0].shape
        starts = np.cumsum([0, *(matrix.size for matrix in self.matrices)])
        pointers, columns, values = (cat(each) for each in zip(*(m.to_tuple()[:3] for m in self.matrices), strict=True))
        return *(Tensor(part, self.index_dtype) for part in (shape, starts, pointers, columns)), values

    def stacked(self, results: list[Tensor]) -> Tensor:
        return stack(results) if self.is_batch else results[0]


class SparseTensorToCSRSparseMatrix(PlainPrimitive):
    """The five parts, from coordinates."""

    def __call__(self, x_indices: Tensor, x_values: Tensor, x_dense_shape: Tensor) -> Tensors:
        return _Batch.of_entries(self.name, assembled(self.name, x_indices, x_values, x_dense_shape)).parts()


class DenseToCSRSparseMatrix(PlainPrimitive):
    """The five parts of the elements at `indices`."""

    def __call__(self, dense_input: Tensor, indices: Tensor) -> Tensors:
        values = call(kernels.at_entries, dense_input, indices, shape=dense_input.shape)
        return _Batch.of_entries(self.name, COOTensor(indices, values, dense_input.shape)).parts()


class CSRSparseMatrixToSparseTensor(PlainPrimitive):
    """The coordinates, the values and the shape."""

    def __call__(self, *x: Tensor) -> Parts:
        batch = _Batch.of_parts(self.name, *x)
        indices = cat([matrix._coordinates() for matrix in batch.matrices])
        numbers = np.repeat(np.arange(len(batch.matrices)), [matrix.size for matrix in batch.matrices])
        return cat([Tensor(numbers[:, None], indices.dtype), indices], 1) if batch.is_batch else indices, x[4], x[0]


class CSRSparseMatrixToDense(PlainPrimitive):
    """The dense Tensor."""

    def __call__(self, *x: Tensor) -> Tensor:
        batch = _Batch.of_parts(self.name, *x)
        return batch.stacked([matrix.to_dense() for matrix in batch.matrices])


class SparseMatrixNNZ(PlainPrimitive):
    """The number of entries in each matrix."""

    def __call__(self, *x: Tensor) -> Tensor:
        return Tensor([matrix.size for matrix in _Batch.of_parts(self.name, *x).matrices], dtypes.int32)


class SparseMatrixSoftmax(Primitive):
    """`ops.csr_softmax` of each matrix."""

    def __init__(self, dtype: dtypes.Type) -> None:
        self.dtype = dtypes.as_type(dtype)

    def __call__(self, *x: Tensor) -> Tensors:
        return _Batch.of_parts(self.name, *x).map(lambda matrix: functions.csr_softmax(matrix, self.dtype))


class SparseMatrixTranspose(Primitive):
    """The transpose of each matrix, or with `conjugate` its adjoint."""

    def __init__(self, conjugate: bool = False) -> None:
        self.conjugate = check_bool(self.name, "conjugate", conjugate)

    def __call__(self, *x: Tensor) -> Tensors:
        return _Batch.of_parts(self.name, *x).map(lambda matrix: functions.oriented(matrix, True, self.conjugate))


class SparseMatrixAdd(PlainPrimitive):
    """alpha · a + beta · b, given the parts of a, those of b, alpha and beta."""

    def __call__(self, *operands: Any) -> Tensors:
        first, second = _Batch.of_parts(self.name, *operands[:5]), _Batch.of_parts(self.name, *operands[5:-2])
        factors: list[Operand] = [each.reshape(()) if isinstance(each, Tensor) else each for each in operands[-2:]]
        return first.map(lambda a, b: a.add(b, *factors), second)


class SparseMatrixSparseMatMul(Primitive):
    """The sparse product of two sparse matrices, given the parts of each."""

    def __init__(
        self, transpose_a: bool = False, transpose_b: bool = False, adjoint_a: bool = False, adjoint_b: bool = False
    ) -> None:
        self.transpose_a = check_bool(self.name, "transpose_a", transpose_a)
        self.transpose_b = check_bool(self.name, "transpose_b", transpose_b)
        self.adjoint_a = check_bool(self.name, "adjoint_a", adjoint_a)
        self.adjoint_b = check_bool(self.name, "adjoint_b", adjoint_b)

    def __call__(self, *operands: Tensor) -> Tensors:
        first, second = _Batch.of_parts(self.name, *operands[:5]), _Batch.of_parts(self.name, *operands[5:])
        flags = self.transpose_a, self.transpose_b, self.adjoint_a, self.adjoint_b
        return first.map(lambda a, b: functions.csr_mm(a, b, *flags), second)


class SparseMatrixMatMul(Primitive):
    """The dense product of a sparse matrix, given by its parts, and a dense one."""

    def __init__(
        self,
        transpose_x1: bool = False,
        transpose_x2: bool = False,
        adjoint_x1: bool = False,
        adjoint_x2: bool = False,
        transpose_output: bool = False,
        conjugate_output: bool = False,
    ) -> None:
        self.transpose_x1 = check_bool(self.name, "transpose_x1", transpose_x1)
        self.transpose_x2 = check_bool(self.name, "transpose_x2", transpose_x2)
        self.adjoint_x1 = check_bool(self.name, "adjoint_x1", adjoint_x1)
        self.adjoint_x2 = check_bool(self.name, "adjoint_x2", adjoint_x2)
        self.transpose_output = check_bool(self.name, "transpose_output", transpose_output)
        self.conjugate_output = check_bool(self.name, "conjugate_output", conjugate_output)

    def __call__(self, *operands: Tensor) -> Tensor:
        batch, dense = _Batch.of_parts(self.name, *operands[:-1]), operands[-1]
        flags = self.transpose_x1, self.transpose_x2, self.adjoint_x1, self.adjoint_x2
        pairs = zip(batch.matrices, dense if batch.is_batch else [dense], strict=True)
        product = batch.stacked([functions.csr_mm(a, b, *flags) for a, b in pairs])
        product = product.swapaxes(-1, -2) if self.transpose_output else product
        return call(shape_kernels.conjugate, product) if self.conjugate_output else product
