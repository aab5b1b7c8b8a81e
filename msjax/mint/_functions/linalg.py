"""Products, solves and distances, with PyTorch's argument names."""

from msjax._core.arguments import check_bool, check_choice, check_float
from msjax._core.dispatch import call
from msjax._core.dtypes import Type
from msjax._core.tensor import Tensor
from msjax._kernels import decompositions
from msjax._kernels.spec import Axes
from msjax.mint._functions import norms
from msjax.ops import _api as ops
from msjax.ops._reducing import Pair, check_rank

_COMPUTE_MODES = ("use_mm_for_euclid_dist_if_necessary", "use_mm_for_euclid_dist", "donot_use_mm_for_euclid_dist")


def bmm(input: Tensor, mat2: Tensor) -> Tensor:
    """The products of two batches of matrices."""
    return ops.matmul(check_rank("bmm", "input", input, 3), check_rank("bmm", "mat2", mat2, 3))


def mv(input: Tensor, vec: Tensor) -> Tensor:
    """The product of a matrix and a vector."""
    return ops.mv(input, vec)


def dot(input: Tensor, other: Tensor) -> Tensor:
    """The dot product of two vectors."""
    return ops.matmul(check_rank("dot", "input", input, 1), check_rank("dot", "other", other, 1))


def baddbmm(input: Tensor, batch1: Tensor, batch2: Tensor, *, beta: float = 1, alpha: float = 1) -> Tensor:
    """beta · input + alpha · (batch1 @ batch2)."""
    return ops.baddbmm(input, batch1, batch2, beta, alpha)


def trace(input: Tensor) -> Tensor:
    """The sum of a matrix's diagonal. Integers and booleans give Int64."""
    return check_rank("trace", "input", input, 2).trace()


def triangular_solve(
    b: Tensor, A: Tensor, upper: bool = True, transpose: bool = False, unitriangular: bool = False
) -> Pair:
    """The x for which A @ x = b, reading only one triangle of A, and a copy of A."""
    flags = {"upper": upper, "transpose": transpose, "unitriangular": unitriangular}
    upper, transpose, unit = (check_bool("triangular_solve", name, flag) for name, flag in flags.items())
    return call(decompositions.solve_triangular, A, b, lower=not upper, trans=int(transpose), unit=unit), Tensor.copy(A)


def norm(
    input: Tensor, p: float | str = "fro", dim: Axes = None, keepdim: bool = False, *, dtype: Type | None = None
) -> Tensor:
    """The `p`-norm, with all of `dim` taken as one vector, or with "nuc" the nuclear norm of matrices."""
    if p == "nuc":
        return norms.norm(input, p, dim, keepdim, dtype=dtype)
    return norms.vector_norm(input, 2 if p == "fro" else check_float("norm", "p", p), dim, keepdim, dtype=dtype)


def cdist(x1: Tensor, x2: Tensor, p: float = 2.0, compute_mode: str = "use_mm_for_euclid_dist_if_necessary") -> Tensor:
    """The `p`-distance from each row of `x1` to each row of `x2`. Every mode takes exact differences."""
    check_choice("cdist", "compute_mode", compute_mode, _COMPUTE_MODES)
    return ops.cdist(x1, x2, p)


linear = ops.dense
