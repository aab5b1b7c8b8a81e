"""Norms and distances."""

from msjax._core import dtypes
from msjax._core.arguments import check_float, check_int, reject
from msjax._core.dispatch import call
from msjax._core.tensor import Tensor, as_tensor
from msjax._kernels import norms as kernels
from msjax._kernels.spec import Axes
from msjax.ops._functions.elementwise import sub
from msjax.ops._reducing import AXIS, DIM, converted, over_axes


def vector_or_matrix_norm(x: Tensor, ord: float | str | None, dim: Axes, keepdim: bool, flat_at_zero: bool) -> Tensor:
    """The norm that the number of axes calls for."""
    settings = over_axes("norm", DIM, dim, keepdim)
    axes = settings["axis"] or tuple(range(as_tensor(x).ndim))
    if ord is None or (ord == "fro" and len(axes) == 2):
        return call(kernels.vector_norm, x, **settings, p=2, flat_at_zero=flat_at_zero)
    if len(axes) == 2:
        return call(kernels.matrix_norm, x, axis=axes, keepdims=settings["keepdims"], p=ord)
    if len(axes) > 2:
        reject(ValueError, "norm", "dim", f"one or two axes when 'ord' is {ord!r}", dim)
    return call(kernels.vector_norm, x, **settings, p=check_float("norm", "ord", ord), flat_at_zero=flat_at_zero)


def norm(
    A: Tensor,
    ord: float | str | None = None,
    dim: Axes = None,
    keepdim: bool = False,
    *,
    dtype: dtypes.Type | None = None,
) -> Tensor:
    """A vector norm over one axis, or a matrix norm over two. With no `ord`, the root of the sum of squares.

    Args:
        dim: One axis for a vector norm, or two for a matrix norm.
        keepdim: Whether the reduced axes stay, with size 1.

    Examples:
        >>> print(ops.norm(Tensor([3.0, 4.0])))
        5.0
    """
    return vector_or_matrix_norm(converted(A, dtype), ord, dim, keepdim, flat_at_zero=False)


def vector_norm(
    x: Tensor, ord: float = 2, axis: Axes = None, keepdims: bool = False, *, dtype: dtypes.Type | None = None
) -> Tensor:
    """The `ord`-norm, with all of `axis` taken as one vector."""
    settings = over_axes("vector_norm", AXIS, axis, keepdims)
    return call(
        kernels.vector_norm,
        converted(x, dtype),
        **settings,
        p=check_float("vector_norm", "ord", ord),
        flat_at_zero=False,
    )


def matrix_norm(
    A: Tensor,
    ord: float | str = "fro",
    axis: tuple[int, int] = (-2, -1),
    keepdims: bool = False,
    *,
    dtype: dtypes.Type | None = None,
) -> Tensor:
    """The matrix norm "fro", "nuc", ±1, ±2 or ±inf."""
    return call(kernels.matrix_norm, converted(A, dtype), **over_axes("matrix_norm", AXIS, axis, keepdims), p=ord)


def renorm(input: Tensor, p: float, axis: int, maxnorm: float) -> Tensor:
    """`input` with each slice along `axis` scaled down to a `p`-norm of at most `maxnorm`."""
    limit, p = check_float("renorm", "maxnorm", maxnorm, "[0, inf]"), check_float("renorm", "p", p, "(0, inf]")
    return call(kernels.renorm, input, limit, axis=check_int("renorm", "axis", axis), p=p)


def dist(input: Tensor, other: Tensor, p: float = 2) -> Tensor:
    """The `p`-norm of the difference."""
    return call(kernels.vector_norm, sub(input, other), axis=None, keepdims=False, p=check_float("dist", "p", p))


def cdist(x1: Tensor, x2: Tensor, p: float = 2.0) -> Tensor:
    """The `p`-distance from each row of `x1` to each row of `x2`."""
    return call(kernels.cdist, x1, x2, p=check_float("cdist", "p", p, "[0, inf]"))


def pdist(input: Tensor, p: float = 2.0) -> Tensor:
    """The `p`-distance between each pair of rows: the upper triangle of `cdist`, flattened."""
    return call(kernels.pdist, input, p=check_float("pdist", "p", p, "[0, inf]"))


def cosine_similarity(x1: Tensor, x2: Tensor, dim: int = 1, eps: float = 1e-8) -> Tensor:
    """x1 · x2 / max(‖x1‖ ‖x2‖, eps) along `dim`."""
    floor = check_float("cosine_similarity", "eps", eps)
    return call(kernels.cosine_similarity, x1, x2, floor, axis=check_int("cosine_similarity", "dim", dim))
