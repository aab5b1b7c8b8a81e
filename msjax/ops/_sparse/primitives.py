"""Primitives on the parts of sparse Tensors."""

from collections.abc import Sequence

from msjax._core.arguments import check_bool, check_ints
from msjax._core.tensor import Tensor
from msjax.ops._primitives.primitive import PlainPrimitive, Primitive
from msjax.ops._sparse import functions
from msjax.ops._sparse.tensors import COOTensor

Shape = Sequence[int] | Tensor


def _assembled(owner: str, indices: Tensor, values: Tensor, shape: Shape) -> COOTensor:
    return COOTensor(indices, values, check_ints(owner, "shape", shape))


class Coalesce(PlainPrimitive):
    """`ops.coalesce` as a primitive. The shape depends on the values, so it runs eagerly."""

    __call__ = staticmethod(functions.coalesce)


class SparseToDense(PlainPrimitive):
    """The dense Tensor of `sparse_shape` that has `values` at `indices`."""

    def __call__(self, indices: Tensor, values: Tensor, sparse_shape: Shape) -> Tensor:
        return _assembled(self.name, indices, values, sparse_shape).to_dense()


class SparseTensorDenseAdd(PlainPrimitive):
    """The dense sum of a sparse Tensor and the dense `x2`."""

    def __call__(self, x1_indices: Tensor, x1_values: Tensor, x1_shape: Shape, x2: Tensor) -> Tensor:
        return _assembled(self.name, x1_indices, x1_values, x1_shape) + x2


class SparseTensorDenseMatmul(Primitive):
    """A sparse matrix times a dense one. `adjoint_st` and `adjoint_dt` first take their conjugate transposes."""

    def __init__(self, adjoint_st: bool = False, adjoint_dt: bool = False) -> None:
        self.adjoint_st = check_bool(self.name, "adjoint_st", adjoint_st)
        self.adjoint_dt = check_bool(self.name, "adjoint_dt", adjoint_dt)

    def __call__(self, indices: Tensor, values: Tensor, sparse_shape: Shape, dense: Tensor) -> Tensor:
        matrix = functions.oriented(_assembled(self.name, indices, values, sparse_shape), False, self.adjoint_st)
        return matrix @ functions.oriented(dense, False, self.adjoint_dt)
