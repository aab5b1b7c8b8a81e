"""Primitives that make Tensors, diagonals and triangles."""

import math
from collections.abc import Sequence

from msjax._core import dtypes
from msjax._core.arguments import check_bool, check_choice, check_int, check_type, reject
from msjax._core.dispatch import Operand, call
from msjax._core.dtypes import Type
from msjax._core.tensor import Tensor
from msjax._kernels import diagonal as kernels
from msjax.ops._functions import creation, diagonal
from msjax.ops._primitives.primitive import PlainPrimitive, Primitive
from msjax.ops._shaping import Shape, check_ndim, exact


class Zeros(PlainPrimitive):
    """`ops.zeros` as a primitive.

    Examples:
        >>> print(ops.Zeros()((1, 2), ms.int32))
        [[0 0]]
    """

    __call__ = staticmethod(creation.zeros)


class Ones(PlainPrimitive):
    """`ops.ones` as a primitive.

    Examples:
        >>> print(ops.Ones()((1, 2), ms.int32))
        [[1 1]]
    """

    __call__ = staticmethod(creation.ones)


class ZerosLike(PlainPrimitive):
    """Zeros with the shape and dtype of the input.

    Examples:
        >>> print(ops.ZerosLike()(Tensor([4, 5])))
        [0 0]
    """

    def __call__(self, x: Tensor) -> Tensor:
        return creation.zeros_like(x)


class OnesLike(PlainPrimitive):
    """Ones with the shape and dtype of the input.

    Examples:
        >>> print(ops.OnesLike()(Tensor([4, 5])))
        [1 1]
    """

    def __call__(self, x: Tensor) -> Tensor:
        return creation.ones_like(x)


class Fill(PlainPrimitive):
    """`ops.fill` as a primitive.

    Examples:
        >>> print(ops.Fill()(ms.float32, (1, 2), 7))
        [[7. 7.]]
    """

    def __call__(self, dtype: Type, dims: Shape, x: Operand) -> Tensor:
        return creation.fill(dtype, dims, x)


class FillV2(PlainPrimitive):
    """`value` everywhere, in its own dtype."""

    def __call__(self, shape: Shape, value: Tensor) -> Tensor:
        return creation.fill(check_ndim("FillV2", "value", value, 0, 0).dtype, shape, value)


class Fills(PlainPrimitive):
    """`value` in the shape and dtype of `x`."""

    def __call__(self, x: Tensor, value: Operand) -> Tensor:
        return creation.full_like(x, value)


class Eps(PlainPrimitive):
    """`ops.eps` as a primitive."""

    __call__ = staticmethod(creation.eps)


class Eye(PlainPrimitive):
    """`ops.eye` as a primitive.

    Examples:
        >>> print(ops.Eye()(2, 3, ms.int32))
        [[1 0 0]
         [0 1 0]]
    """

    __call__ = staticmethod(creation.eye)


class Range(Primitive):
    """`ops.range` as a primitive. Tensors as bounds decide the shape, so they run eagerly."""

    def __init__(self, maxlen: int = 1000000) -> None:
        self.maxlen = check_int("Range", "maxlen", maxlen, 1)

    def __call__(self, start: float | Tensor, end: float | Tensor, step: float | Tensor) -> Tensor:
        return creation.arange(start, end, step)


class LinSpace(PlainPrimitive):
    """`ops.linspace` as a primitive."""

    def __call__(self, start: Operand, stop: Operand, num: int) -> Tensor:
        return creation.linspace(start, stop, num)


class LogSpace(Primitive):
    """`ops.logspace` with these settings."""

    def __init__(self, steps: int = 10, base: int = 10, dtype: Type = dtypes.float32) -> None:
        self.steps = check_int("LogSpace", "steps", steps, 0)
        self.base = base
        self.dtype = dtype

    def __call__(self, start: Operand, end: Operand) -> Tensor:
        return creation.logspace(start, end, self.steps, self.base, dtype=self.dtype)


class OneHot(Primitive):
    """`ops.one_hot` with the new axis at `axis`.

    Examples:
        >>> print(ops.OneHot()(Tensor([2]), 3, Tensor(1.0), Tensor(0.0)))
        [[0. 0. 1.]]
    """

    def __init__(self, axis: int = -1) -> None:
        self.axis = check_int("OneHot", "axis", axis)

    def __call__(self, indices: Tensor, depth: int, on_value: Operand, off_value: Operand) -> Tensor:
        return creation.one_hot(indices, depth, on_value, off_value, self.axis)


class Meshgrid(Primitive):
    """`ops.meshgrid` of a tuple of vectors."""

    def __init__(self, indexing: str = "xy") -> None:
        self.indexing = check_choice("Meshgrid", "indexing", indexing, ("xy", "ij"))

    def __call__(self, inputs: Sequence[Tensor]) -> tuple[Tensor, ...]:
        return creation.meshgrid(*inputs, indexing=self.indexing)


class Diag(PlainPrimitive):
    """`ops.diag` as a primitive."""

    __call__ = staticmethod(diagonal.diag)


class DiagPart(PlainPrimitive):
    """The inverse of `Diag`."""

    def __call__(self, input_x: Tensor) -> Tensor:
        half = check_ndim("DiagPart", "input_x", input_x, 2).shape[: input_x.ndim // 2]
        if half * 2 != input_x.shape:
            reject(ValueError, "DiagPart", "input_x", "of a shape whose two halves are equal", input_x)
        return diagonal.diagonal(input_x.reshape((math.prod(half),) * 2)).reshape(half).copy()


class FillDiagonal(Primitive):
    """A copy with `fill_value` on the diagonal. With `wrap` it starts again further down a tall matrix."""

    def __init__(self, fill_value: float, wrap: bool = False) -> None:
        self.fill_value = fill_value
        self.wrap = check_bool("FillDiagonal", "wrap", wrap)

    def __call__(self, input_x: Tensor) -> Tensor:
        value = exact(self.fill_value, check_type("FillDiagonal", "input_x", input_x, Tensor).dtype)
        return call(kernels.fill_diagonal, input_x, value, wrap=self.wrap)


class Tril(Primitive):
    """`ops.tril` at `diagonal`."""

    def __init__(self, diagonal: int = 0) -> None:
        self.diagonal = check_int("Tril", "diagonal", diagonal)

    def __call__(self, input: Tensor) -> Tensor:
        return diagonal.tril(input, self.diagonal)


class Triu(Primitive):
    """`ops.triu` at `diagonal`."""

    def __init__(self, diagonal: int = 0) -> None:
        self.diagonal = check_int("Triu", "diagonal", diagonal)

    def __call__(self, input: Tensor) -> Tensor:
        return diagonal.triu(input, self.diagonal)


class TrilIndices(Primitive):
    """`ops.tril_indices`, but Int32 by default."""

    def __init__(self, row: int, col: int, offset: int = 0, dtype: Type = dtypes.int32) -> None:
        self.row, self.col, self.offset, self.dtype = row, col, offset, dtype

    def __call__(self) -> Tensor:
        return diagonal.tril_indices(self.row, self.col, self.offset, dtype=self.dtype)


class TriuIndices(Primitive):
    """`ops.triu_indices`, but Int32 by default."""

    def __init__(self, row: int, col: int, offset: int = 0, dtype: Type = dtypes.int32) -> None:
        self.row, self.col, self.offset, self.dtype = row, col, offset, dtype

    def __call__(self) -> Tensor:
        return diagonal.triu_indices(self.row, self.col, self.offset, dtype=self.dtype)


class MatrixBandPart(PlainPrimitive):
    """`ops.matrix_band_part` as a primitive."""

    __call__ = staticmethod(diagonal.matrix_band_part)


class MatrixDiagV3(Primitive):
    """`ops.matrix_diag` with this alignment."""

    def __init__(self, align: str = "RIGHT_LEFT") -> None:
        self.align = check_type("MatrixDiagV3", "align", align, str)

    def __call__(self, x: Tensor, k: Tensor, num_rows: Tensor, num_cols: Tensor, padding_value: Tensor) -> Tensor:
        return diagonal.matrix_diag(x, k, num_rows, num_cols, padding_value, self.align)


class MatrixDiagPartV3(Primitive):
    """`ops.matrix_diag_part` with this alignment."""

    def __init__(self, align: str = "RIGHT_LEFT") -> None:
        self.align = check_type("MatrixDiagPartV3", "align", align, str)

    def __call__(self, x: Tensor, k: Tensor, padding_value: Tensor) -> Tensor:
        return diagonal.matrix_diag_part(x, k, padding_value, self.align)


class MatrixSetDiagV3(Primitive):
    """`ops.matrix_set_diag` with this alignment."""

    def __init__(self, align: str = "RIGHT_LEFT") -> None:
        self.align = check_type("MatrixSetDiagV3", "align", align, str)

    def __call__(self, x: Tensor, values: Tensor, k: Tensor) -> Tensor:
        return diagonal.matrix_set_diag(x, values, k, self.align)
