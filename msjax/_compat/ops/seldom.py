"""Operations that MindSpore has only at deep paths, and that msjax has under other names."""

from collections.abc import Sequence
from typing import Any

from msjax import ops
from msjax._core.dispatch import call
from msjax._core.tensor import UNKNOWN_RANK, Tensor
from msjax._kernels import decompositions
from msjax.nn import Cell
from msjax.ops._primitives.primitive import PlainPrimitive, Primitive
from msjax.ops._sparse.tensors import RowTensor
from msjax.scipy import linalg, optimize

AddV2, Eig, RangeV2, ReLUV3, RowTensorInner = ops.Add, ops.Eig, ops.Range, ops.ReLU, RowTensor
shape_ = ops.shape


def matrix_set_diag(input_x: Tensor, diagonal: Tensor, k: Any = 0, alignment: str = "RIGHT_LEFT") -> Tensor:
    """`ops.matrix_set_diag`, whose `k` may also be a pair of ints."""
    return ops.matrix_set_diag(input_x, diagonal, Tensor(k, "int32"), alignment)


def is_sequence_value_unknown(shape: Sequence[int]) -> bool:
    """Whether a shape has unknown sizes. In running code only that of a placeholder does."""
    return any(size < 0 for size in shape)


def is_sequence_shape_unknown(shape: Sequence[int]) -> bool:
    """Whether a shape has an unknown rank."""
    return tuple(shape) == UNKNOWN_RANK


class SolveTriangular(PlainPrimitive):
    """`scipy.linalg.solve_triangular` as a primitive."""

    __call__ = staticmethod(linalg.solve_triangular)


class LU(PlainPrimitive):
    """The packed LU factors, the pivots, and the order of rows that those make."""

    def __call__(self, x: Tensor) -> tuple[Tensor, ...]:
        return call(decompositions.lu, x)


class Eigh(Primitive):
    """`scipy.linalg.eigh` as a primitive."""

    def __init__(self, compute_eigenvectors: bool = True, lower: bool = True) -> None:
        self.compute_eigenvectors, self.lower = compute_eigenvectors, lower

    def __call__(self, a: Tensor) -> Any:
        return linalg.eigh(a, lower=self.lower, eigvals_only=not self.compute_eigenvectors)


class LinearSumAssignment(PlainPrimitive):
    """`scipy.optimize.linear_sum_assignment` as a primitive."""

    def __call__(self, cost_matrix: Tensor, dimension_limit: Tensor, maximize: bool) -> Any:
        return optimize.linear_sum_assignment(cost_matrix, maximize, dimension_limit)


class UpdateCache(PlainPrimitive):
    """Writes `update` to the rows `indices` of `input_x`, leaving out those outside [0, max_num)."""

    def __call__(self, input_x: Tensor, indices: Tensor, update: Tensor, max_num: int) -> Tensor:
        kept = ((indices >= 0) & (indices < max_num)).reshape(-1)
        ops.scatter_update(input_x, indices.reshape(-1)[kept], update.reshape(-1, *input_x.shape[1:])[kept])
        return ops.zeros(1, input_x.dtype)


class _WithBackward(Cell):
    def __init__(self, forward: Any) -> None:
        super().__init__()
        self.fwd = forward

    def construct(self, *args: Any) -> Any:
        return self.fwd(*args)

    def defbwd(self, bwd: Any) -> None:
        """Give the gradients by `bwd(*inputs, out, dout)`."""
        self.bprop = bwd


def custom_vjp(fn: Any = None) -> Any:
    """A decorator for a function whose gradient is then given to its `defbwd`."""
    return _WithBackward if fn is None else _WithBackward(fn)


def _nd_transpose(a: Tensor) -> Tensor:
    return a.swapaxes(-1, -2) if a.ndim > 1 else a
