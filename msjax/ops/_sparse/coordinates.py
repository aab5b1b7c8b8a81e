"""Primitives on a sparse Tensor's indices, values and shape. Those that change the number of entries run eagerly."""

import itertools
import math
from collections.abc import Callable, Sequence

import numpy as np

from msjax._core import dtypes
from msjax._core.arguments import check_bool, check_int, check_ints, check_type, reject
from msjax._core.checks import check_elements, check_indices
from msjax._core.dispatch import Operand, call
from msjax._core.tensor import Tensor
from msjax._kernels import sparse as kernels
from msjax.ops._functions import elementwise, scatter
from msjax.ops._functions.shape import cat, stack
from msjax.ops._primitives.primitive import PlainPrimitive, Primitive
from msjax.ops._sparse import functions
from msjax.ops._sparse.tensors import COOTensor

Shape = Sequence[int] | Tensor
Parts = tuple[Tensor, Tensor, Tensor]


def assembled(owner: str, indices: Tensor, values: Tensor, shape: Shape) -> COOTensor:
    """The sparse Tensor that has these parts."""
    return COOTensor(indices, values, check_ints(owner, "shape", shape))


def parts_of(sparse: COOTensor, dtype: dtypes.Type = dtypes.int64) -> Parts:
    """The indices, the values, and the shape as a Tensor."""
    return sparse.indices, sparse.values, Tensor(sparse.shape, dtype)


class Coalesce(PlainPrimitive):
    """`ops.coalesce` as a primitive."""

    __call__ = staticmethod(functions.coalesce)


class SparseToDense(PlainPrimitive):
    """The dense Tensor of `sparse_shape` that has `values` at `indices`."""

    def __call__(self, indices: Tensor, values: Tensor, sparse_shape: Shape) -> Tensor:
        return assembled(self.name, indices, values, sparse_shape).to_dense()


class SparseToDenseV2(Primitive):
    """`SparseToDense` with a value for all other places. `values` may be one number, and `indices` a vector or one."""

    def __init__(self, validate_indices: bool = True) -> None:
        self.validate_indices = check_bool(self.name, "validate_indices", validate_indices)

    def __call__(self, indices: Tensor, output_shape: Shape, values: Tensor, default_value: Tensor) -> Tensor:
        rows = indices if indices.ndim == 2 else indices.reshape(-1, 1)
        sparse = assembled(self.name, rows, values.broadcast_to(rows.shape[:1]), output_shape)
        return scatter.tensor_scatter_update(
            default_value.astype(values.dtype).broadcast_to(sparse.shape), rows, sparse.values
        )


class SparseTensorDenseAdd(PlainPrimitive):
    """The dense sum of a sparse Tensor and the dense `x2`."""

    def __call__(self, x1_indices: Tensor, x1_values: Tensor, x1_shape: Shape, x2: Tensor) -> Tensor:
        return assembled(self.name, x1_indices, x1_values, x1_shape) + x2


class SparseTensorDenseMatmul(Primitive):
    """A sparse matrix times a dense one. `adjoint_st` and `adjoint_dt` first take their conjugate transposes."""

    def __init__(self, adjoint_st: bool = False, adjoint_dt: bool = False) -> None:
        self.adjoint_st = check_bool(self.name, "adjoint_st", adjoint_st)
        self.adjoint_dt = check_bool(self.name, "adjoint_dt", adjoint_dt)

    def __call__(self, indices: Tensor, values: Tensor, sparse_shape: Shape, dense: Tensor) -> Tensor:
        matrix = functions.oriented(assembled(self.name, indices, values, sparse_shape), False, self.adjoint_st)
        return matrix @ functions.oriented(dense, False, self.adjoint_dt)


class SparseAddmm(PlainPrimitive):
    """alpha · (the sparse matrix @ `x2_dense`) + beta · `x3_dense`."""

    def __call__(
        self,
        indices: Tensor,
        values: Tensor,
        sparse_shape: Shape,
        x2_dense: Tensor,
        x3_dense: Tensor,
        alpha: Operand,
        beta: Operand,
    ) -> Tensor:
        return (assembled(self.name, indices, values, sparse_shape) @ x2_dense) * alpha + x3_dense * beta


class _WithDense(PlainPrimitive):
    _combine: Callable[[Tensor, Tensor], Tensor]

    def __call__(self, x1_indices: Tensor, x1_values: Tensor, x1_shape: Shape, x2: Tensor) -> Tensor:
        sparse = assembled(self.name, x1_indices, x1_values, x1_shape)
        return self._combine(x1_values, call(kernels.at_entries, x2, x1_indices, shape=sparse.shape))


class SparseDenseCwiseAdd(_WithDense):
    """Each stored value plus the element at its place in the dense `x2`, which broadcasts."""

    _combine = staticmethod(elementwise.add)


class SparseDenseCwiseMul(_WithDense):
    """Each stored value times the element at its place in the dense `x2`, which broadcasts."""

    _combine = staticmethod(elementwise.mul)


class SparseDenseCwiseDiv(_WithDense):
    """Each stored value divided by the element at its place in the dense `x2`. Integers are truncated."""

    @staticmethod
    def _combine(x: Tensor, y: Tensor) -> Tensor:
        return x / y if dtypes.is_inexact(x.dtype.dtype) else elementwise.truncate_div(x, y)


class SparseAdd(PlainPrimitive):
    """`ops.coo_add` on parts."""

    def __call__(
        self,
        x1_indices: Tensor,
        x1_values: Tensor,
        x1_shape: Shape,
        x2_indices: Tensor,
        x2_values: Tensor,
        x2_shape: Shape,
        thresh: Operand,
    ) -> Parts:
        first = assembled(self.name, x1_indices, x1_values, x1_shape)
        return parts_of(first.add(assembled(self.name, x2_indices, x2_values, x2_shape), thresh))


class _OfUnion(PlainPrimitive):
    _combine: Callable[[Tensor, Tensor], Tensor]

    def __call__(
        self,
        x1_indices: Tensor,
        x1_values: Tensor,
        x1_shape: Shape,
        x2_indices: Tensor,
        x2_values: Tensor,
        x2_shape: Shape,
    ) -> tuple[Tensor, Tensor]:
        first = assembled(self.name, x1_indices, x1_values, x1_shape)
        first._check_same_shape(assembled(self.name, x2_indices, x2_values, x2_shape), COOTensor)
        both = cat([x1_indices, x2_indices])._host(self.name)
        union, places = np.unique(both, axis=0, return_inverse=True)
        pairs = zip((x1_values, x2_values), np.split(places.ravel(), [len(x1_values)]), strict=True)
        return Tensor(union), self._combine(*(call(kernels.sum_by, *pair, count=len(union)) for pair in pairs))


class SparseSparseMaximum(_OfUnion):
    """The indices that either Tensor stores, and the greater value there. One that is not stored is 0."""

    _combine = staticmethod(elementwise.maximum)


class SparseSparseMinimum(_OfUnion):
    """The indices that either Tensor stores, and the lesser value there. One that is not stored is 0."""

    _combine = staticmethod(elementwise.minimum)


class SparseReorder(PlainPrimitive):
    """The indices and values in row-major order."""

    def __call__(self, indices: Tensor, values: Tensor, shape: Shape) -> tuple[Tensor, Tensor]:
        return call(kernels.in_row_major_order, indices, values)


class SparseSoftmax(PlainPrimitive):
    """The softmax along the last axis, over the stored values alone. They come in row-major order."""

    def __call__(self, indices: Tensor, values: Tensor, shape: Shape) -> Tensor:
        sparse = assembled(self.name, indices, values, shape)._sorted()
        return call(kernels.coo_softmax, sparse.indices, sparse.values)


class SparseReshape(PlainPrimitive):
    """The indices of the same entries in `new_shape`, and that shape with any -1 worked out."""

    def __call__(self, indices: Tensor, shape: Shape, new_shape: Shape) -> tuple[Tensor, Tensor]:
        old, new = check_ints(self.name, "shape", shape, minimum=0), check_ints(self.name, "new_shape", new_shape)
        known = math.prod(size for size in new if size != -1)
        filled = tuple(math.prod(old) // max(known, 1) if size == -1 else size for size in new)
        if new.count(-1) > 1 or min(filled) < 0 or math.prod(filled) != math.prod(old):
            reject(ValueError, self.name, "new_shape", f"a shape with as many elements as {old}", new)
        flat = (indices * Tensor(_strides(old))).sum(1, True)
        return flat // Tensor(_strides(filled)) % Tensor(filled), Tensor(filled)


def _strides(shape: tuple[int, ...]) -> list[int]:
    return [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]


class SparseConcat(Primitive):
    """`ops.coo_concat` on sequences of parts."""

    def __init__(self, concat_dim: int = 0) -> None:
        self.concat_dim = check_int(self.name, "concat_dim", concat_dim)

    def __call__(
        self, sp_input_indices: Sequence[Tensor], sp_input_values: Sequence[Tensor], sp_input_shapes: Sequence[Shape]
    ) -> Parts:
        given = zip(sp_input_indices, sp_input_values, sp_input_shapes, strict=True)
        return parts_of(functions.coo_concat([assembled(self.name, *each) for each in given], self.concat_dim))


def _window(owner: str, sparse: COOTensor, start: Sequence[int], size: Sequence[int]) -> Parts:
    shifted = sparse.indices._host(owner) - start
    kept = np.flatnonzero(((shifted >= 0) & (shifted < size)).all(1))
    shape = np.clip(np.subtract(sparse.shape, start), 0, size)
    return Tensor(shifted[kept]), sparse.values[Tensor(kept)], Tensor(shape)


class SparseSlice(PlainPrimitive):
    """The parts of the window that has this `start` and `size`."""

    def __call__(self, indices: Tensor, values: Tensor, shape: Shape, start: Shape, size: Shape) -> Parts:
        sparse = assembled(self.name, indices, values, shape)
        bounds = (check_ints(self.name, *named, sparse.ndim, 0) for named in (("start", start), ("size", size)))
        return _window(self.name, sparse, *bounds)


class SparseSplit(Primitive):
    """The indices of `num_split` pieces along an axis, then their values, then their shapes. The first are longest."""

    def __init__(self, num_split: int = 1) -> None:
        self.num_split = check_int(self.name, "num_split", num_split, 1)

    def __call__(self, split_dim: Tensor | int, indices: Tensor, values: Tensor, shape: Shape) -> tuple[Tensor, ...]:
        sparse, axis = assembled(self.name, indices, values, shape), check_int(self.name, "split_dim", split_dim)
        if not -sparse.ndim <= axis < sparse.ndim or sparse.shape[axis] < self.num_split:
            reject(ValueError, self.name, "split_dim", f"an axis of {sparse.shape} that has room for the pieces", axis)
        pieces, start, size = [], [0] * sparse.ndim, list(sparse.shape)
        for cells in np.array_split(np.arange(sparse.shape[axis]), self.num_split):
            start[axis], size[axis] = cells[0], len(cells)
            pieces.append(_window(self.name, sparse, start, size))
        return tuple(itertools.chain(*zip(*pieces, strict=True)))


class SparseFillEmptyRows(PlainPrimitive):
    """Gives each empty row an entry in column 0.

    The results are the indices, the values, which rows were empty, and where each given entry is now.
    """

    def __call__(
        self, indices: Tensor, values: Tensor, dense_shape: Shape, default_value: Tensor
    ) -> tuple[Tensor, ...]:
        height, known = assembled(self.name, indices, values, dense_shape).shape[0], indices._host(self.name)
        is_empty = ~np.isin(np.arange(height), known[:, 0])
        added = np.pad(np.flatnonzero(is_empty)[:, None], [(0, 0), (0, known.shape[1] - 1)])
        every = np.concatenate([known, added])
        order = np.argsort(every[:, 0], stable=True)
        filled = cat([values, default_value.astype(values.dtype).broadcast_to((len(added),))])[Tensor(order)]
        return Tensor(every[order]), filled, Tensor(is_empty), Tensor(np.argsort(order)[: len(known)])


class SparseCountSparseOutput(Primitive):
    """How often each value occurs in each row, or the sum of its `weights`, as the parts of a sparse Tensor."""

    def __init__(self, binary_output: bool = False, minlength: int = -1, maxlength: int = -1) -> None:
        self.binary_output = check_bool(self.name, "binary_output", binary_output)
        self.minlength = check_int(self.name, "minlength", minlength, -1)
        self.maxlength = check_int(self.name, "maxlength", maxlength, -1)

    def __call__(self, indices: Tensor, values: Tensor, dense_shape: Shape, weights: Tensor) -> Parts:
        sizes = check_ints(self.name, "dense_shape", dense_shape)
        for axis, size in enumerate(sizes):
            check_indices(self.name, "indices", indices[:, axis], 0, size, RuntimeError)
        sparse, known = COOTensor(indices, values, sizes), values._host(self.name)
        if check_type(self.name, "weights", weights, Tensor).size and weights.shape != values.shape:
            reject(RuntimeError, self.name, "weights", f"empty or of shape {values.shape}", weights)
        kept = np.flatnonzero((known >= 0) & ((known < self.maxlength) | (self.maxlength <= 0)))
        columns = [indices[:, 0]] * (sparse.ndim > 1) + [values.astype(indices.dtype)]
        width = self.maxlength if self.maxlength > 0 else max(int(known[kept].max(initial=0)) + 1, self.minlength)
        counts = weights if weights.size else Tensor(np.ones(len(known)), weights.dtype)
        shape = (*sparse.shape[: len(columns) - 1], width)
        total = COOTensor._of(shape, stack(columns, 1)[Tensor(kept)], counts[Tensor(kept)]).coalesce()
        return parts_of(total._with_values(total.values * 0 + 1) if self.binary_output else total)


class _Segments(PlainPrimitive):
    _exponent: float
    """That of a segment's length, by which its sum is divided."""

    def _reduce(self, x: Tensor, indices: Tensor, segment_ids: Tensor, count: int | None) -> Tensor:
        if indices.ndim != 1 or indices.shape != segment_ids.shape:
            reject(ValueError, self.name, "indices", f"a vector like 'segment_ids', {segment_ids.shape}", indices)
        count = int(segment_ids._host(self.name).max(initial=-1)) + 1 if count is None else count
        check_elements(ValueError, self.name, "segment_ids", "sorted", lambda ids: ids[1:] < ids[:-1], segment_ids)
        check_indices(self.name, "segment_ids", segment_ids, 0, count, ValueError)
        check_indices(self.name, "indices", indices, 0, len(x), ValueError)
        return call(kernels.sum_of_rows, x, indices, segment_ids, count=count, exponent=self._exponent)


class _AllSegments(_Segments):
    def __call__(self, x: Tensor, indices: Tensor, segment_ids: Tensor) -> Tensor:
        return self._reduce(x, indices, segment_ids, None)


class _CountedSegments(_Segments):
    def __call__(self, x: Tensor, indices: Tensor, segment_ids: Tensor, num_segments: Tensor | int) -> Tensor:
        return self._reduce(x, indices, segment_ids, check_int(self.name, "num_segments", num_segments, 0))


class SparseSegmentSum(_AllSegments):
    """For each segment, the sum of the rows `x[indices]` that the sorted `segment_ids` put in it."""

    _exponent = 0


class SparseSegmentMean(_AllSegments):
    """`SparseSegmentSum`, divided by the segments' lengths."""

    _exponent = 1


class SparseSegmentSqrtN(_AllSegments):
    """`SparseSegmentSum`, divided by the roots of the segments' lengths."""

    _exponent = 0.5


class SparseSegmentSumWithNumSegments(_CountedSegments):
    """`SparseSegmentSum` for a given number of segments."""

    _exponent = 0


class SparseSegmentMeanWithNumSegments(_CountedSegments):
    """`SparseSegmentMean` for a given number of segments."""

    _exponent = 1


class SparseSegmentSqrtNWithNumSegments(_CountedSegments):
    """`SparseSegmentSqrtN` for a given number of segments."""

    _exponent = 0.5
