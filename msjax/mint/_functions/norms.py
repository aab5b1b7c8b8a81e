"""Norms and factorisations of `mint.linalg`. Unlike those of `ops`, vector norms have gradient 0 at a zero vector."""

from msjax._core.arguments import check_axes, check_choice, check_float
from msjax._core.dispatch import call
from msjax._core.dtypes import Type
from msjax._core.tensor import Tensor
from msjax._kernels import norms as kernels
from msjax._kernels.spec import Axes
from msjax.ops import _api as ops
from msjax.ops._functions.norms import vector_or_matrix_norm
from msjax.ops._reducing import DIM, Pair, converted, over_axes


def norm(
    A: Tensor, ord: float | str | None = None, dim: Axes = None, keepdim: bool = False, *, dtype: Type | None = None
) -> Tensor:
    """A vector norm over one axis, or a matrix norm over two. With no `ord`, the root of the sum of squares."""
    return vector_or_matrix_norm(converted(A, dtype), ord, dim, keepdim, flat_at_zero=True)


def vector_norm(
    x: Tensor, ord: float = 2, dim: Axes = None, keepdim: bool = False, *, dtype: Type | None = None
) -> Tensor:
    """The `ord`-norm, with all of `dim` taken as one vector."""
    settings = over_axes("vector_norm", DIM, dim, keepdim)
    return call(kernels.vector_norm, converted(x, dtype), **settings, p=check_float("vector_norm", "ord", ord))


def matrix_norm(
    A: Tensor,
    ord: float | str = "fro",
    dim: tuple[int, int] = (-2, -1),
    keepdim: bool = False,
    *,
    dtype: Type | None = None,
) -> Tensor:
    """The matrix norm "fro", "nuc", ±1, ±2 or ±inf."""
    return ops.matrix_norm(A, ord, dim, keepdim, dtype=dtype)


def normalize(input: Tensor, p: float = 2.0, dim: Axes = 1, eps: float = 1e-12) -> Tensor:
    """input / max(‖input‖, eps), in the `p`-norm along `dim`."""
    floor, p = check_float("normalize", "eps", eps), check_float("normalize", "p", p)
    return call(kernels.normalize, input, floor, axis=check_axes("normalize", "dim", dim), p=p)


def inv(input: Tensor) -> Tensor:
    """The inverse of a square matrix."""
    return ops.inverse(input)


def qr(A: Tensor, mode: str = "reduced") -> Pair:
    """An orthonormal Q and an upper triangular R whose product is A. Q is square for "complete", and empty for "r"."""
    check_choice("qr", "mode", mode, ("reduced", "complete", "r"))
    q, r = ops.qr(A, "reduced" if mode == "r" else mode)
    return Tensor([], r.dtype) if mode == "r" else q, r
