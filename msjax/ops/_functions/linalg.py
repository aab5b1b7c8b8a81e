"""Products of vectors, matrices and tensors."""

import string
from collections.abc import Sequence
from typing import Any

from msjax._core import dtypes
from msjax._core.arguments import check_int, check_ints, check_type, reject
from msjax._core.dispatch import call
from msjax._core.tensor import Tensor, as_tensor
from msjax._kernels import linalg as kernels
from msjax.ops._reducing import check_rank, converted


def matmul(input: Tensor, other: Tensor) -> Tensor:
    """The matrix product, as `numpy.matmul`. The dtypes must agree.

    Examples:
        >>> ops.matmul(ops.ones((7, 2, 3)), ops.ones((3, 5))).shape
        (7, 2, 5)
    """
    return call(kernels.matmul, input, other)


def dense(input: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """input @ weightᵀ + bias."""
    return call(kernels.dense, input, weight, bias)


def mm(input: Tensor, mat2: Tensor) -> Tensor:
    """The product of two matrices."""
    return matmul(
        check_rank("mm", "input", input, 2), check_rank("mm", "mat2", check_type("mm", "mat2", mat2, Tensor), 2)
    )


def bmm(input_x: Tensor, mat2: Tensor) -> Tensor:
    """The products of two batches of matrices."""
    return matmul(input_x, mat2)


def mv(mat: Tensor, vec: Tensor) -> Tensor:
    """The product of a matrix and a vector."""
    return matmul(check_rank("mv", "mat", mat, 2), check_rank("mv", "vec", vec, 1))


def addmm(input: Tensor, mat1: Tensor, mat2: Tensor, *, beta: float = 1, alpha: float = 1) -> Tensor:
    """beta · input + alpha · (mat1 @ mat2)."""
    mat1, mat2 = check_rank("addmm", "mat1", mat1, 2), check_rank("addmm", "mat2", mat2, 2)
    return call(kernels.addmm, input, mat1, mat2, beta, alpha)


def addmv(input: Tensor, mat: Tensor, vec: Tensor, *, beta: float = 1, alpha: float = 1) -> Tensor:
    """beta · input + alpha · (mat @ vec). For integers, the factors are truncated."""
    mat, vec = check_rank("addmv", "mat", mat, 2), check_rank("addmv", "vec", vec, 1)
    return call(kernels.addmm, input, mat, vec, *_factors(input, beta, alpha))


def addr(x: Tensor, vec1: Tensor, vec2: Tensor, *, beta: float = 1, alpha: float = 1) -> Tensor:
    """beta · x + alpha · outer(vec1, vec2). For integers, the factors are truncated."""
    column, row = check_rank("addr", "vec1", vec1, 1)[:, None], check_rank("addr", "vec2", vec2, 1)[None]
    return call(kernels.addmm, x, column, row, *_factors(x, beta, alpha))


def _factors(x: Tensor, beta: float, alpha: float) -> tuple[float, float]:
    return (int(beta), int(alpha)) if as_tensor(x).dtype.dtype.kind == "i" else (beta, alpha)


def baddbmm(input: Tensor, batch1: Tensor, batch2: Tensor, beta: float = 1, alpha: float = 1) -> Tensor:
    """beta · input + alpha · (batch1 @ batch2)."""
    return call(kernels.addmm, input, batch1, batch2, beta, alpha)


def addbmm(input: Tensor, batch1: Tensor, batch2: Tensor, *, beta: float = 1, alpha: float = 1) -> Tensor:
    """beta · input + alpha · (batch1 @ batch2).sum(0). Integers give Int64, as in any sum."""
    input = input if dtypes.is_inexact(as_tensor(input).dtype.dtype) else converted(input, dtypes.int64)
    return call(kernels.addmm, input, batch1, batch2, beta, alpha, sum_batch=True)


def dot(input: Tensor, other: Tensor) -> Tensor:
    """The sum of products over the last axis of `input` and the last but one of `other`, as `numpy.dot`."""
    ranks = as_tensor(input).ndim, as_tensor(other).ndim
    return call(kernels.tensordot, input, other, axes=((-1,), (-min(ranks[1], 2),)) if all(ranks) else ((), ()))


def inner(input: Tensor, other: Tensor) -> Tensor:
    """The sum of products over the last axes."""
    summed = (-1,) if as_tensor(input).ndim and as_tensor(other).ndim else ()
    return call(kernels.tensordot, input, other, axes=(summed, summed))


def tensor_dot(x1: Tensor, x2: Tensor, axes: int | Sequence[Any]) -> Tensor:
    """The sum of products over a pair of axis lists, or over the last `axes` axes of `x1` and the first of `x2`."""
    if not isinstance(axes, tuple | list):
        count = check_int("tensor_dot", "axes", axes, 0)
        axes = range(-count, 0), range(count)
    if len(axes) != 2:
        reject(ValueError, "tensor_dot", "axes", "an int or a pair", axes)
    return call(kernels.tensordot, x1, x2, axes=tuple(check_ints("tensor_dot", "axes", own) for own in axes))


def batch_dot(x1: Tensor, x2: Tensor, axes: int | Sequence[int] | None = None) -> Tensor:
    """For each index of the first axis, the sum of products over `axes`, by default those of a matrix product."""
    if axes is None:
        axes = (-1, -1 if as_tensor(x2).ndim == 2 else -2)
    left, right = check_ints("batch_dot", "axes", axes, 2)
    product = call(kernels.tensordot, x1, x2, axes=((left,), (right,)), batched=True)
    return product[:, None] if product.ndim == 1 else product


def vecdot(x: Tensor, y: Tensor, *, axis: int = -1) -> Tensor:
    """The sum of conj(x) · y along `axis`."""
    return call(kernels.vecdot, x, y, axis=check_int("vecdot", "axis", axis))


def outer(input: Tensor, vec2: Tensor) -> Tensor:
    """The outer product of two vectors."""
    return call(kernels.outer, input, check_rank("outer", "vec2", vec2, 1))


def ger(input: Tensor, vec2: Tensor) -> Tensor:
    """The outer product of two vectors."""
    return outer(check_rank("ger", "input", input, 1), vec2)


def kron(input: Tensor, other: Tensor) -> Tensor:
    """The Kronecker product."""
    return call(kernels.kron, input, other)


def cross(input: Tensor, other: Tensor, dim: int | None = None) -> Tensor:
    """The cross product along `dim`, by default the first axis of size 3."""
    shape = as_tensor(input).shape
    axis = (shape.index(3) if 3 in shape else -1) if dim is None else check_int("cross", "dim", dim)
    for name, x in (("input", as_tensor(input)), ("other", as_tensor(other))):
        if not -x.ndim <= axis < x.ndim or x.shape[axis] != 3:
            reject(ValueError, "cross", name, f"of size 3 along 'dim', which is {dim}", x)
    return call(kernels.cross, input, other, axes=(axis, axis, axis))


def trace(input: Tensor) -> Tensor:
    """The sum of a matrix's diagonal, in its dtype."""
    input = check_rank("trace", "input", input, 2)
    return call(kernels.trace, input, dtype=input.dtype.dtype)


def einsum(equation: Any, *operands: Any) -> Tensor:
    """Einstein summation, as `einsum("ij,jk->ik", x, y)` or `einsum(x, [0, 1], y, [1, 2], [0, 2])`."""
    if not isinstance(equation, str):
        arguments = (equation, *operands)
        labels, operands = arguments[1::2], arguments[:-1:2]
        equation = ",".join(map(_subscripts, labels)) + (
            f"->{_subscripts(arguments[-1])}" if len(arguments) % 2 else ""
        )
    elif len(operands) == 1 and isinstance(operands[0], tuple | list):
        operands = tuple(operands[0])
    return call(kernels.einsum, operands, equation=equation)


def _subscripts(labels: Sequence[Any]) -> str:
    letters: dict[Any, str] = {...: "...", **dict(enumerate(string.ascii_uppercase + string.ascii_lowercase))}
    if not isinstance(labels, tuple | list) or any(label not in letters for label in labels):
        reject(ValueError, "einsum", "sublist", "a list of ... and ints in [0, 52)", labels)
    return "".join(letters[label] for label in labels)
