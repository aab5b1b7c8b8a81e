"""Primitives that rearrange, cut or convert elements."""

import math
from collections.abc import Sequence

from msjax._core.arguments import check_int, check_ints, reject
from msjax._core.dispatch import Operand, call
from msjax._core.dtypes import DTypeLike
from msjax._core.tensor import Tensor
from msjax._kernels import shape as kernels
from msjax.ops._functions import shape, slicing
from msjax.ops._primitives.primitive import PlainPrimitive, Primitive
from msjax.ops._shaping import axis_of, check_ndim


class Cast(PlainPrimitive):
    """`ops.cast` as a primitive.

    Examples:
        >>> ops.Cast()(Tensor([1.5]), ms.float16).dtype
        mindspore.float16
    """

    def __call__(self, input_x: Operand, dtype: DTypeLike) -> Tensor:
        return shape.cast(input_x, dtype)


class Reshape(PlainPrimitive):
    """`ops.reshape` as a primitive.

    Examples:
        >>> ops.Reshape()(ops.ones((2, 6)), (3, -1)).shape
        (3, 4)
    """

    __call__ = staticmethod(shape.reshape)


class Transpose(PlainPrimitive):
    """`ops.transpose` as a primitive.

    Examples:
        >>> ops.Transpose()(ops.ones((2, 3, 4)), (2, 0, 1)).shape
        (4, 2, 3)
    """

    __call__ = staticmethod(shape.transpose)


class ExpandDims(PlainPrimitive):
    """`ops.expand_dims` as a primitive.

    Examples:
        >>> ops.ExpandDims()(ops.ones((2, 3)), 1).shape
        (2, 1, 3)
    """

    __call__ = staticmethod(shape.expand_dims)


class Concat(Primitive):
    """`ops.cat` along `axis`.

    Examples:
        >>> print(ops.Concat(axis=1)((ops.ones((1, 2)), ops.zeros((1, 1)))))
        [[1. 1. 0.]]
    """

    def __init__(self, axis: int = 0) -> None:
        self.axis = check_int("Concat", "axis", axis)

    def __call__(self, tensors: Sequence[Tensor]) -> Tensor:
        return shape.cat(tensors, self.axis)


class Stack(Primitive):
    """`ops.stack` along `axis`.

    Examples:
        >>> ops.Stack(axis=1)([ops.ones(3), ops.ones(3)]).shape
        (3, 2)
    """

    def __init__(self, axis: int = 0) -> None:
        self.axis = check_int("Stack", "axis", axis)

    def __call__(self, tensors: Sequence[Tensor]) -> Tensor:
        return shape.stack(tensors, self.axis)


class ParallelConcat(PlainPrimitive):
    """Joins Tensors along axis 0."""

    def __call__(self, values: Sequence[Tensor]) -> Tensor:
        return shape.cat(values)


class Unstack(Primitive):
    """`ops.unstack` along `axis`, whose size must be `num` if that is given."""

    def __init__(self, axis: int = 0, num: int | None = None) -> None:
        self.axis = check_int("Unstack", "axis", axis)
        self.num = num

    def __call__(self, input_x: Tensor) -> tuple[Tensor, ...]:
        pieces = slicing.unstack(input_x, self.axis)
        if self.num not in (None, len(pieces)):
            reject(ValueError, "Unstack", "num", f"{len(pieces)}, the size of the axis", self.num)
        return pieces


Pack = Stack
Unpack = Unstack


class Split(Primitive):
    """Cuts `axis` into `output_num` equal pieces.

    Examples:
        >>> print(*ops.Split(axis=0, output_num=2)(ops.arange(4)))
        [0 1] [2 3]
    """

    def __init__(self, axis: int = 0, output_num: int = 1) -> None:
        self.axis = check_int("Split", "axis", axis)
        self.output_num = check_int("Split", "output_num", output_num, 1)

    def __call__(self, input_x: Tensor) -> tuple[Tensor, ...]:
        axis = axis_of("Split", "axis", input_x, self.axis)
        if input_x.shape[axis] % self.output_num:
            reject(ValueError, "Split", "output_num", f"a divisor of {input_x.shape[axis]}", self.output_num)
        return slicing.tensor_split(input_x, self.output_num, axis)


class SplitV(Primitive):
    """Cuts `split_dim` into pieces of the listed sizes, one of which may be -1."""

    def __init__(self, size_splits: Sequence[int], split_dim: int, num_split: int) -> None:
        self.split_dim = check_int("SplitV", "split_dim", split_dim)
        self.num_split = check_int("SplitV", "num_split", num_split, 1)
        self.size_splits = check_ints("SplitV", "size_splits", size_splits, num_split, -1)

    def __call__(self, input_x: Tensor) -> tuple[Tensor, ...]:
        axis = axis_of("SplitV", "split_dim", input_x, self.split_dim)
        rest = input_x.shape[axis] - sum(self.size_splits) - 1
        return slicing.split(input_x, [rest if size == -1 else size for size in self.size_splits], axis)


class Squeeze(Primitive):
    """`ops.squeeze`, where `()` means all axes of size 1.

    Args:
        axis: An axis or a tuple of them, each of which must have size 1.

    Examples:
        >>> ops.Squeeze(0)(ops.ones((1, 3, 1))).shape
        (3, 1)
    """

    def __init__(self, axis: int | Sequence[int] = ()) -> None:
        self.axis = check_ints("Squeeze", "axis", axis)

    def __call__(self, input: Tensor) -> Tensor:
        return shape.squeeze(input, self.axis)


class Flatten(PlainPrimitive):
    """Merges all axes but the first.

    Examples:
        >>> ops.Flatten()(ops.ones((5, 3, 4))).shape
        (5, 12)
    """

    def __call__(self, input_x: Tensor) -> Tensor:
        batch, *rest = check_ndim("Flatten", "input_x", input_x, 1).shape
        return shape.reshape(input_x, (batch, math.prod(rest))).copy()


class BroadcastTo(Primitive):
    """`ops.broadcast_to` with `shape`.

    Examples:
        >>> ops.BroadcastTo((4, -1))(ops.ones((1, 3))).shape
        (4, 3)
    """

    def __init__(self, shape: Sequence[int]) -> None:
        self.shape = check_ints("BroadcastTo", "shape", shape)

    def __call__(self, input: Tensor) -> Tensor:
        return shape.broadcast_to(input, self.shape)


class Tile(PlainPrimitive):
    """`ops.tile` as a primitive.

    Examples:
        >>> print(ops.Tile()(Tensor([[1, 2]]), (2, 2)))
        [[1 2 1 2]
         [1 2 1 2]]
    """

    __call__ = staticmethod(shape.tile)


class Slice(PlainPrimitive):
    """`ops.slice` as a primitive.

    Examples:
        >>> print(ops.Slice()(ops.arange(6), (1,), (3,)))
        [1 2 3]
    """

    def __call__(self, input: Tensor, begin: Sequence[int] | Tensor, size: Sequence[int] | Tensor) -> Tensor:
        return slicing.slice(input, begin, size)


class StridedSlice(Primitive):
    """`ops.strided_slice` with these masks.

    A call takes the Tensor and three tuples: where each axis begins, where it ends, and its step. Bit i of a mask
    concerns entry i of those.

    Args:
        begin_mask: Begin at the start of that axis.
        end_mask: Go on to its end.
        ellipsis_mask: That entry stands for `...`.
        new_axis_mask: That entry inserts an axis of size 1.
        shrink_axis_mask: Take only the element at the beginning, and drop the axis.

    Examples:
        >>> print(ops.StridedSlice()(ops.arange(6), (1,), (6,), (2,)))
        [1 3 5]
    """

    def __init__(
        self,
        begin_mask: int = 0,
        end_mask: int = 0,
        ellipsis_mask: int = 0,
        new_axis_mask: int = 0,
        shrink_axis_mask: int = 0,
    ) -> None:
        self.begin_mask = check_int("StridedSlice", "begin_mask", begin_mask, 0)
        self.end_mask = check_int("StridedSlice", "end_mask", end_mask, 0)
        self.ellipsis_mask = check_int("StridedSlice", "ellipsis_mask", ellipsis_mask, 0)
        self.new_axis_mask = check_int("StridedSlice", "new_axis_mask", new_axis_mask, 0)
        self.shrink_axis_mask = check_int("StridedSlice", "shrink_axis_mask", shrink_axis_mask, 0)

    def __call__(self, input_x: Tensor, begin: Sequence[int], end: Sequence[int], strides: Sequence[int]) -> Tensor:
        masks = self.begin_mask, self.end_mask, self.ellipsis_mask, self.new_axis_mask, self.shrink_axis_mask
        return slicing.strided_slice(input_x, begin, end, strides, *masks)


class ReverseV2(Primitive):
    """`ops.flip` along `axis`.

    Examples:
        >>> print(ops.ReverseV2(axis=[0])(ops.arange(3)))
        [2 1 0]
    """

    def __init__(self, axis: Sequence[int]) -> None:
        self.axis = check_ints("ReverseV2", "axis", axis)

    def __call__(self, input: Tensor) -> Tensor:
        return shape.flip(input, self.axis)


class ReverseSequence(Primitive):
    """`ops.reverse_sequence` with these axes."""

    def __init__(self, seq_dim: int, batch_dim: int = 0) -> None:
        self.seq_dim = check_int("ReverseSequence", "seq_dim", seq_dim)
        self.batch_dim = check_int("ReverseSequence", "batch_dim", batch_dim)

    def __call__(self, x: Tensor, seq_lengths: Tensor) -> Tensor:
        return shape.reverse_sequence(x, seq_lengths, self.seq_dim, self.batch_dim)


class Roll(Primitive):
    """`ops.roll` with these shifts."""

    def __init__(self, shifts: int | Sequence[int], dims: int | Sequence[int] | None = None) -> None:
        self.shifts = check_ints("Roll", "shifts", shifts)
        self.dims = dims

    def __call__(self, input: Tensor) -> Tensor:
        return shape.roll(input, self.shifts, self.dims)


class ConjugateTranspose(PlainPrimitive):
    """The complex conjugate, with the axes in the order `perm`."""

    def __call__(self, x: Tensor, perm: Sequence[int]) -> Tensor:
        return call(kernels.conjugate, shape.transpose(x, perm))


class SpaceToBatchND(Primitive):
    """`ops.space_to_batch_nd` with this block and padding."""

    def __init__(self, block_shape: int | Sequence[int], paddings: Sequence[Sequence[int]]) -> None:
        self.block_shape = block_shape
        self.paddings = paddings

    def __call__(self, input_x: Tensor) -> Tensor:
        return shape.space_to_batch_nd(input_x, self.block_shape, self.paddings)


class BatchToSpaceND(Primitive):
    """`ops.batch_to_space_nd` with this block and cropping."""

    def __init__(self, block_shape: int | Sequence[int], crops: Sequence[Sequence[int]]) -> None:
        self.block_shape = block_shape
        self.crops = crops

    def __call__(self, input_x: Tensor) -> Tensor:
        return shape.batch_to_space_nd(input_x, self.block_shape, self.crops)


class SpaceToBatch(SpaceToBatchND):
    """`SpaceToBatchND` with a square block."""

    def __init__(self, block_size: int, paddings: Sequence[Sequence[int]]) -> None:
        super().__init__(check_int("SpaceToBatch", "block_size", block_size, 2), paddings)


class BatchToSpace(BatchToSpaceND):
    """`BatchToSpaceND` with a square block."""

    def __init__(self, block_size: int, crops: Sequence[Sequence[int]]) -> None:
        super().__init__(check_int("BatchToSpace", "block_size", block_size, 2), crops)


class BatchToSpaceNDV2(PlainPrimitive):
    """`ops.batch_to_space_nd` as a primitive."""

    __call__ = staticmethod(shape.batch_to_space_nd)
