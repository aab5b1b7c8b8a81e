"""Primitives that rearrange or convert elements."""

from collections.abc import Sequence

from msjax._core.arguments import check_int
from msjax._core.tensor import Tensor
from msjax.ops._functions import shape
from msjax.ops._primitives.primitive import PlainPrimitive, Primitive


class Cast(PlainPrimitive):
    """`ops.cast` as a primitive."""

    __call__ = staticmethod(shape.cast)


class Reshape(PlainPrimitive):
    """`ops.reshape` as a primitive."""

    __call__ = staticmethod(shape.reshape)


class Transpose(PlainPrimitive):
    """`ops.transpose` as a primitive."""

    __call__ = staticmethod(shape.transpose)


class ExpandDims(PlainPrimitive):
    """`ops.expand_dims` as a primitive."""

    __call__ = staticmethod(shape.expand_dims)


class Concat(Primitive):
    """`ops.cat` along `axis`."""

    def __init__(self, axis: int = 0) -> None:
        self.axis = check_int("Concat", "axis", axis)

    def __call__(self, tensors: Sequence[Tensor]) -> Tensor:
        return shape.cat(tensors, self.axis)
