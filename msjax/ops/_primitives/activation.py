"""Activation primitives."""

from msjax._core.arguments import check_ints
from msjax._core.tensor import Tensor
from msjax.ops._functions import activation
from msjax.ops._primitives.primitive import PlainPrimitive, Primitive


class ReLU(PlainPrimitive):
    """`ops.relu` as a primitive."""

    __call__ = staticmethod(activation.relu)


class Sigmoid(PlainPrimitive):
    """`ops.sigmoid` as a primitive."""

    __call__ = staticmethod(activation.sigmoid)


class Softmax(Primitive):
    """`ops.softmax` along `axis`."""

    def __init__(self, axis: int = -1) -> None:
        check_ints("Softmax", "axis", axis)
        self.axis = axis

    def __call__(self, input: Tensor) -> Tensor:
        return activation.softmax(input, self.axis)
