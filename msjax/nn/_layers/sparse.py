"""Layers on sparse Tensors."""

from collections.abc import Sequence

from msjax._core.arguments import check_type
from msjax._core.tensor import Tensor
from msjax.nn._cell import Cell
from msjax.ops import _api as ops
from msjax.ops._sparse.tensors import COOTensor, CSRTensor


class SparseToDense(Cell):
    """The dense form of a `COOTensor` or a `CSRTensor`."""

    def __init__(self) -> None:
        super().__init__()

    def construct(self, sparse_tensor: COOTensor | CSRTensor) -> Tensor:
        return check_type(self.cls_name, "sparse_tensor", sparse_tensor, COOTensor, CSRTensor).to_dense()


class SparseTensorDenseMatmul(Cell):
    """`ops.SparseTensorDenseMatmul` as a layer."""

    def __init__(self, adjoint_st: bool = False, adjoint_dt: bool = False) -> None:
        super().__init__()
        self.sparse_dense_matmul = ops.SparseTensorDenseMatmul(adjoint_st, adjoint_dt)

    def construct(self, indices: Tensor, values: Tensor, sparse_shape: Sequence[int], dense: Tensor) -> Tensor:
        return self.sparse_dense_matmul(indices, values, sparse_shape, dense)
