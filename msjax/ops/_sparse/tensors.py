"""`COOTensor`, `CSRTensor` and `RowTensor`.

Their indices are checked when they are made, if they are known. An operation that changes the number of entries needs
them known, and so runs eagerly; its gradients still flow.
"""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from msjax._core.arguments import check_int, check_ints, check_type, reject
from msjax._core.checks import check_indices
from msjax._core.dispatch import Operand, call
from msjax._core.tensor import Tensor, as_tensor
from msjax._kernels import sparse as kernels
from msjax.ops._functions.shape import cat
from msjax.ops._sparse.base import Sparse, check_index_tensor

_CHANGES_ENTRIES = "a sparse operation that changes the number of entries"


def _at_entries(dense: Operand, indices: Tensor, shape: tuple[int, ...]) -> Any:
    return call(kernels.at_entries, dense, indices, shape=shape) if isinstance(dense, Tensor) else dense


class COOTensor(Sparse):
    """Entries as coordinates: `indices` of shape (entries, dimensions), and a value for each.

    Entries may come in any order, and duplicates add up. Give either the three parts, or `coo_tensor` to copy.
    """

    _names = ("indices", "values")

    def __init__(
        self,
        indices: Tensor | None = None,
        values: Tensor | None = None,
        shape: Sequence[int] | None = None,
        coo_tensor: "COOTensor | None" = None,
    ) -> None:
        owner = type(self).__name__
        if coo_tensor is not None:
            indices, values, shape = check_type(owner, "coo_tensor", coo_tensor, COOTensor).to_tuple()
        self._shape = check_ints(owner, "shape", shape, minimum=0)
        indices = check_index_tensor(owner, "indices", indices, 2)
        if indices.shape[1] != self.ndim:
            reject(ValueError, owner, "indices", f"of shape (entries, {self.ndim}) for the shape {shape}", indices)
        if (known := indices._known()) is not None and (outside := ((known < 0) | (known >= self._shape)).any(1)).any():
            reject(ValueError, owner, "indices", f"inside the shape {self._shape}", known[outside][0].tolist())
        self._parts = indices, self._check_values(values, indices.shape[:1])

    @classmethod
    def from_scipy(cls, matrix: Any) -> Self:
        """The entries of a SciPy sparse array of any format."""
        coo = matrix.tocoo()
        return cls(Tensor(np.stack([coo.row, coo.col], axis=1)), Tensor(coo.data), coo.shape)

    def to_scipy(self) -> Any:
        """A `scipy.sparse.coo_array`."""
        from scipy.sparse import coo_array

        return coo_array((self.values.asnumpy(), tuple(self.indices.asnumpy().T)), shape=self.shape)

    @classmethod
    def from_jax(cls, matrix: Any) -> Self:
        """The entries of a `BCOO` without batch or dense dimensions."""
        return cls(Tensor(matrix.indices), Tensor(matrix.data), matrix.shape)

    def to_jax(self) -> Any:
        """A `jax.experimental.sparse.BCOO`."""
        from jax.experimental.sparse import BCOO

        return BCOO((self.values.__jax_array__(), self.indices.__jax_array__()), shape=self.shape)

    def to_dense(self) -> Tensor:
        """The dense Tensor."""
        return call(kernels.to_dense, self.indices, self.values, shape=self.shape)

    def _sorted(self) -> Self:
        return self._of(self.shape, *call(kernels.in_row_major_order, self.indices, self.values))

    def to_csr(self) -> "CSRTensor":
        """The same entries in row-major order, as a `CSRTensor`."""
        if self.ndim != 2:
            reject(ValueError, "to_csr", "shape", "2-dimensional", self.shape)
        indices, values, _ = self._sorted().to_tuple()
        rows = indices[:, 0] if indices.itemsize > 2 else indices[:, 0].astype("int32")  # entries may outnumber Int16
        return CSRTensor._of(self.shape, call(kernels.pointers_of, rows, height=self.shape[0]), indices[:, 1], values)

    def coalesce(self) -> Self:
        """The entries in row-major order, with duplicates summed. It runs eagerly."""
        unique, groups = np.unique(self.indices._host(_CHANGES_ENTRIES), axis=0, return_inverse=True)
        return self._of(
            self.shape, Tensor(unique), call(kernels.sum_by, self.values, groups.ravel(), count=len(unique))
        )

    def add(self, other: "COOTensor", thresh: Operand) -> Self:
        """The coalesced sum, without the entries whose magnitude is below `thresh`. It runs eagerly."""
        self._check_same_shape(other, COOTensor)
        indices = cat([self.indices, other.indices.astype(self.indices.dtype)])
        dtype = (self.values[:0] + other.values[:0]).dtype
        total = self._of(self.shape, indices, cat([self.values.astype(dtype), other.values.astype(dtype)])).coalesce()
        kept = ~(abs(total.values).real() < as_tensor(thresh).reshape(()))
        return self._of(self.shape, total.indices[kept], total.values[kept])

    def __add__(self, other: "Tensor | COOTensor") -> Any:
        self._check_same_shape(other, Tensor, COOTensor)
        return self.to_dense() + other if isinstance(other, Tensor) else self.add(other, 0)

    __radd__ = __add__

    def __sub__(self, other: "Tensor | COOTensor") -> Any:
        return self + -other

    def __rsub__(self, other: Tensor) -> Any:
        return -self + other

    def __mul__(self, other: Operand) -> Self:
        return self._with_values(self.values * _at_entries(other, self.indices, self.shape))

    __rmul__ = __mul__

    def __truediv__(self, other: Operand) -> Self:
        return self._with_values(self.values / _at_entries(other, self.indices, self.shape))

    def __matmul__(self, dense: Tensor) -> Tensor:
        return call(kernels.coo_matmul, self.indices, self.values, dense, shape=self.shape)


class SparseTensor(COOTensor):
    """The older name of `COOTensor`."""

    def __init__(self, indices: Tensor, values: Tensor, shape: Sequence[int]) -> None:
        super().__init__(indices, values, shape)


class CSRTensor(Sparse):
    """Compressed rows: row i has the columns `indices[indptr[i]:indptr[i + 1]]`, and those `values`.

    Columns may come in any order, and duplicates add up. Dimensions after the second are dense, in `values`.
    Give either the four parts, or `csr_tensor` to copy.
    """

    _names = ("indptr", "indices", "values")

    def __init__(
        self,
        indptr: Tensor | None = None,
        indices: Tensor | None = None,
        values: Tensor | None = None,
        shape: Sequence[int] | None = None,
        csr_tensor: "CSRTensor | None" = None,
    ) -> None:
        owner = "CSRTensor"
        if csr_tensor is not None:
            indptr, indices, values, shape = check_type(owner, "csr_tensor", csr_tensor, CSRTensor).to_tuple()
        self._shape = check_ints(owner, "shape", shape, minimum=0)
        if self.ndim < 2:
            reject(ValueError, owner, "shape", "of at least 2 dimensions", shape)
        indptr, indices = (
            check_index_tensor(owner, "indptr", indptr, 1),
            check_index_tensor(owner, "indices", indices, 1),
        )
        if len(indptr) != self._shape[0] + 1:
            reject(ValueError, owner, "indptr", f"of length {self._shape[0] + 1}, one more than the rows", indptr)
        self._parts = indptr, indices, self._check_values(values, (len(indices), *self._shape[2:]))
        known = indptr._known()
        if known is not None and (known[0] != 0 or known[-1] != len(indices) or (known[1:] < known[:-1]).any()):
            reject(ValueError, owner, "indptr", f"rising from 0 to {len(indices)}, the number of entries", known)
        check_indices(owner, "indices", indices, 0, self._shape[1], ValueError)

    @classmethod
    def from_scipy(cls, matrix: Any) -> Self:
        """The entries of a SciPy sparse array of any format."""
        return cls.from_jax(matrix.tocsr())

    def to_scipy(self) -> Any:
        """A `scipy.sparse.csr_array`."""
        from scipy.sparse import csr_array

        return csr_array((self.values.asnumpy(), self.indices.asnumpy(), self.indptr.asnumpy()), shape=self.shape)

    @classmethod
    def from_jax(cls, matrix: Any) -> Self:
        """The entries of a `BCSR` without batch dimensions."""
        return cls(Tensor(matrix.indptr), Tensor(matrix.indices), Tensor(matrix.data), matrix.shape)

    def to_jax(self) -> Any:
        """A `jax.experimental.sparse.BCSR`."""
        from jax.experimental.sparse import BCSR

        values, indices, indptr = (part.__jax_array__() for part in (self.values, self.indices, self.indptr))
        return BCSR((values, indices, indptr), shape=self.shape)

    @property
    def indptr(self) -> Tensor:
        """Where each row starts among the entries, and where the last one ends."""
        return as_tensor(self._parts[0])

    def _coordinates(self) -> Tensor:
        return call(kernels.coordinates, self.indptr, self.indices)

    def to_coo(self) -> COOTensor:
        """The same entries as a `COOTensor`."""
        if self.ndim != 2:
            reject(ValueError, "to_coo", "shape", "2-dimensional", self.shape)
        return COOTensor._of(self.shape, self._coordinates(), self.values)

    def to_dense(self) -> Tensor:
        """The dense Tensor."""
        return call(kernels.to_dense, self._coordinates(), self.values, shape=self.shape)

    def sum(self, axis: int) -> Tensor:
        """The dense sum over the rows or the columns, whose axis stays with size 1."""
        if not -self.ndim <= check_int("sum", "axis", axis) < self.ndim or axis % self.ndim > 1:
            reject(ValueError, "sum", "axis", "one of the two sparse axes", axis)
        kept = 1 - axis % self.ndim
        total = call(kernels.sum_by, self.values, self._coordinates()[:, kept], count=self.shape[kept])
        return total.expand_dims(1 - kept)

    def mv(self, dense_vector: Tensor) -> Tensor:
        """The product with a dense vector or column."""
        return self.mm(check_type("mv", "dense_vector", dense_vector, Tensor))

    def mm(self, matrix: "Tensor | CSRTensor") -> Any:
        """The matrix product: dense with a dense `matrix`, and sparse, computed eagerly, with a sparse one."""
        if isinstance(check_type("mm", "matrix", matrix, Tensor, CSRTensor), CSRTensor):
            return self._sparse_product(matrix)
        return call(kernels.csr_matmul, *self._parts, matrix, shape=self.shape)

    __matmul__ = mm

    def _sparse_product(self, other: Any) -> "CSRTensor":
        if self.ndim != 2 or other.ndim != 2 or self.shape[1] != other.shape[0]:
            raise ValueError(f"For 'mm', the sparse shapes {self.shape} and {other.shape} cannot be multiplied.")
        rows, middles = self._coordinates()._host(_CHANGES_ENTRIES).T
        pointers, columns = (part._host(_CHANGES_ENTRIES) for part in (other.indptr, other.indices))
        # Each entry on the left meets every entry in one row on the right.
        counts = np.diff(pointers)[middles]
        left = np.repeat(np.arange(len(middles)), counts)
        right = np.arange(len(left)) + np.repeat(pointers[middles] - np.cumsum(counts) + counts, counts)
        indices = Tensor(np.stack([rows[left], columns[right]], axis=1))
        shape = (self.shape[0], other.shape[1])
        return COOTensor._of(shape, indices, self.values[left] * other.values[right]).coalesce().to_csr()

    def add(self, b: "CSRTensor", alpha: Operand, beta: Operand) -> "CSRTensor":
        """alpha · self + beta · b. It runs eagerly."""
        self._check_same_shape(b, CSRTensor)
        return (self.to_coo() * alpha + b.to_coo() * beta).to_csr()

    def __add__(self, other: "CSRTensor") -> "CSRTensor":
        return self.add(other, 1, 1)

    def __sub__(self, other: "CSRTensor") -> "CSRTensor":
        return self.add(other, 1, -1)

    def __mul__(self, other: Operand) -> Self:
        return self._with_values(self.values * _at_entries(other, self._coordinates(), self.shape))

    __rmul__ = __mul__

    def __truediv__(self, other: Operand) -> Self:
        return self._with_values(self.values / _at_entries(other, self._coordinates(), self.shape))


class RowTensor(Sparse):
    """Whole rows of a dense Tensor: `values[i]` is row `indices[i]`. Give the three parts, or `row_tensor` to copy.

    Examples:
        >>> rows = ms.RowTensor(Tensor([2], ms.int32), Tensor([[1.0, 2.0]]), (4, 2))
        >>> rows.dense_shape
        (4, 2)
    """

    _names = ("indices", "values")

    def __init__(
        self,
        indices: Tensor | None = None,
        values: Tensor | None = None,
        shape: Sequence[int] | None = None,
        row_tensor: "RowTensor | None" = None,
    ) -> None:
        owner = "RowTensor"
        if row_tensor is not None:
            indices, values, shape = check_type(owner, "row_tensor", row_tensor, RowTensor).to_tuple()
        self._shape = check_ints(owner, "shape", shape, minimum=0)
        indices = check_index_tensor(owner, "indices", indices, 1)
        check_indices(owner, "indices", indices, 0, self._shape[0], ValueError)
        self._parts = indices, self._check_values(values, (len(indices), *self._shape[1:]))

    @property
    def dense_shape(self) -> tuple[int, ...]:
        """The same as `shape`."""
        return self.shape

    def to_dense(self) -> Tensor:
        """The dense Tensor. Duplicate rows add up."""
        return call(kernels.sum_by, self.values, self.indices, count=self.shape[0])
