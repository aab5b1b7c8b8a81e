"""Primitives that describe Tensors, or turn Python values into them."""

from collections.abc import Sequence

from msjax._core import dtypes
from msjax._core.arguments import check_choice, check_int, check_ints, check_type, refuse_unless, reject
from msjax._core.dtypes import Type
from msjax._core.tensor import Tensor, as_tensor
from msjax._support import errors
from msjax.ops._functions import gather, inspection, shape
from msjax.ops._primitives.primitive import PlainPrimitive, Primitive
from msjax.ops._shaping import check_tensors


class Shape(PlainPrimitive):
    """The sizes of the axes, as a tuple.

    Examples:
        >>> ops.Shape()(ops.ones((2, 3)))
        (2, 3)
    """

    def __call__(self, x: Tensor) -> tuple[int, ...]:
        return inspection.shape(x)


class TensorShape(PlainPrimitive):
    """`ops.dyn_shape` as a primitive."""

    __call__ = staticmethod(inspection.dyn_shape)


class Rank(PlainPrimitive):
    """The number of axes."""

    def __call__(self, x: Tensor) -> int:
        return inspection.rank(x)


class Size(PlainPrimitive):
    """`ops.size` as a primitive."""

    __call__ = staticmethod(inspection.size)


class DType(PlainPrimitive):
    """`ops.dtype` as a primitive.

    Examples:
        >>> ops.DType()(Tensor([1]))
        mindspore.int64
    """

    __call__ = staticmethod(inspection.dtype)


class Identity(PlainPrimitive):
    """`ops.deepcopy` as a primitive.

    Examples:
        >>> print(ops.Identity()(ops.ones(2)))
        [1. 1.]
    """

    __call__ = staticmethod(shape.deepcopy)


class IdentityN(PlainPrimitive):
    """`Identity` of each of several Tensors."""

    def __call__(self, x: Sequence[Tensor]) -> tuple[Tensor, ...]:
        return tuple(map(shape.deepcopy, check_tensors("IdentityN", "x", x)))


class ScalarToTensor(PlainPrimitive):
    """`ops.scalar_to_tensor` as a primitive."""

    def __call__(self, x: float, dtype: Type = dtypes.float32) -> Tensor:
        return inspection.scalar_to_tensor(x, dtype)


class ScalarToArray(PlainPrimitive):
    """`ops.scalar_to_array` as a primitive."""

    __call__ = staticmethod(inspection.scalar_to_array)


class ScalarCast(PlainPrimitive):
    """`ops.scalar_cast` as a primitive."""

    __call__ = staticmethod(inspection.scalar_cast)


class TupleToArray(PlainPrimitive):
    """`ops.tuple_to_array` as a primitive."""

    __call__ = staticmethod(inspection.tuple_to_array)


class InvertPermutation(PlainPrimitive):
    """The permutation that undoes the given one, as a tuple."""

    def __call__(self, input_x: Sequence[int]) -> tuple[int, ...]:
        order = check_ints("InvertPermutation", "input_x", input_x)
        if sorted(order) != list(range(len(order))):
            reject(ValueError, "InvertPermutation", "input_x", f"a permutation of range({len(order)})", input_x)
        return tuple(map(order.index, range(len(order))))


class DataFormatDimMap(Primitive):
    """For axes of the layout `dst_format`, where they lie in `src_format`."""

    def __init__(self, src_format: str = "NHWC", dst_format: str = "NCHW") -> None:
        self.src_format = check_choice("DataFormatDimMap", "src_format", src_format, ("NHWC", "NCHW"))
        self.dst_format = check_choice("DataFormatDimMap", "dst_format", dst_format, ("NHWC", "NCHW"))

    def __call__(self, input_x: Tensor) -> Tensor:
        places = Tensor([self.src_format.index(letter) for letter in self.dst_format], as_tensor(input_x).dtype)
        return gather.gather(places, input_x, 0)


class DynamicShape(TensorShape):
    """The former name of `TensorShape`. `dtype` is MindSpore's code for Int64."""

    def __init__(self, dtype: int = 9) -> None:
        refuse_unless("DynamicShape", "dtype", dtype, 9)


class Assert(Primitive):
    """Unless `condition` holds, print the first `summarize` elements of each Tensor and raise a `RuntimeError`."""

    def __init__(self, summarize: int = 3) -> None:
        self.summarize = check_int(self.name, "summarize", summarize)

    def __call__(self, condition: Tensor | bool, input_data: Sequence[Tensor]) -> Tensor:
        check_type(self.name, "input_data", input_data, tuple, list)
        if not check_type(self.name, "condition", condition, Tensor, bool):
            print("For 'Assert' condition is false.")
            for tensor in input_data:
                print(f"input data: {tensor.reshape(-1)[: self.summarize if self.summarize >= 0 else None]}")
            raise errors.explained(RuntimeError, "For 'Assert', assert failed.")
        return Tensor([0], dtypes.int32)
