"""Activation primitives."""

from msjax._core.arguments import check_float, check_int, check_ints
from msjax._core.dtypes import Type
from msjax._core.tensor import Tensor
from msjax.ops._functions import activation
from msjax.ops._primitives.primitive import PlainPrimitive, Primitive
from msjax.ops._reducing import converted


class ReLU(PlainPrimitive):
    """`ops.relu` as a primitive.

    Examples:
        >>> print(ops.ReLU()(Tensor([-1.0, 2.0])))
        [0. 2.]
    """

    __call__ = staticmethod(activation.relu)


class Sigmoid(PlainPrimitive):
    """`ops.sigmoid` as a primitive.

    Examples:
        >>> print(ops.Sigmoid()(Tensor([0.0, 2.0])))
        [0.5      0.880797]
    """

    __call__ = staticmethod(activation.sigmoid)


class Softmax(Primitive):
    """`ops.softmax` along `axis`.

    Examples:
        >>> print(ops.Softmax(axis=0)(Tensor([1.0, 1.0])))
        [0.5 0.5]
    """

    def __init__(self, axis: int = -1) -> None:
        check_ints("Softmax", "axis", axis)
        self.axis = axis

    def __call__(self, input: Tensor) -> Tensor:
        return activation.softmax(input, self.axis)


class LogSoftmax(Primitive):
    """`ops.log_softmax` with a fixed `axis`.

    Examples:
        >>> print(ops.LogSoftmax()(Tensor([[1.0, 1.0]])))
        [[-0.6931472 -0.6931472]]
    """

    def __init__(self, axis: int = -1) -> None:
        self.axis = check_int(self.name, "axis", axis)

    def __call__(self, logits: Tensor) -> Tensor:
        return activation.log_softmax(logits, self.axis)


class GLU(Primitive):
    """`ops.glu` with a fixed `axis`."""

    def __init__(self, axis: int = -1) -> None:
        self.axis = check_int(self.name, "axis", axis)

    def __call__(self, x: Tensor) -> Tensor:
        return activation.glu(x, self.axis)


class Elu(Primitive):
    """`ops.elu` with a fixed `alpha`."""

    def __init__(self, alpha: float = 1.0) -> None:
        self.alpha = check_float(self.name, "alpha", alpha)

    def __call__(self, input_x: Tensor) -> Tensor:
        return activation.elu(input_x, self.alpha)


class CeLU(Primitive):
    """`ops.celu` with a fixed `alpha`."""

    def __init__(self, alpha: float = 1.0) -> None:
        self.alpha = check_float(self.name, "alpha", alpha)

    def __call__(self, x: Tensor) -> Tensor:
        return activation.celu(x, self.alpha)


class HShrink(Primitive):
    """`ops.hardshrink` with a fixed `lambd`."""

    def __init__(self, lambd: float = 0.5) -> None:
        self.lambd = check_float(self.name, "lambd", lambd)

    def __call__(self, input: Tensor) -> Tensor:
        return activation.hardshrink(input, self.lambd)


class SoftShrink(Primitive):
    """`ops.softshrink` with a fixed `lambd`."""

    def __init__(self, lambd: float = 0.5) -> None:
        self.lambd = check_float(self.name, "lambd", lambd)

    def __call__(self, input: Tensor) -> Tensor:
        return activation.softshrink(input, self.lambd)


class ReLU6(PlainPrimitive):
    """`ops.relu6` as a primitive."""

    __call__ = staticmethod(activation.relu6)


class PReLU(PlainPrimitive):
    """`ops.prelu` as a primitive."""

    __call__ = staticmethod(activation.prelu)


class SeLU(PlainPrimitive):
    """`ops.selu` as a primitive."""

    __call__ = staticmethod(activation.selu)


class FastGeLU(PlainPrimitive):
    """`ops.fast_gelu` as a primitive."""

    __call__ = staticmethod(activation.fast_gelu)


class Mish(PlainPrimitive):
    """`ops.mish` as a primitive."""

    __call__ = staticmethod(activation.mish)


class Softplus(PlainPrimitive):
    """`ops.softplus` as a primitive."""

    __call__ = staticmethod(activation.softplus)


class Softsign(PlainPrimitive):
    """`ops.softsign` as a primitive."""

    __call__ = staticmethod(activation.softsign)


class HSigmoid(PlainPrimitive):
    """`ops.hardsigmoid` as a primitive."""

    __call__ = staticmethod(activation.hardsigmoid)


class HSwish(PlainPrimitive):
    """`ops.hardswish` as a primitive."""

    __call__ = staticmethod(activation.hardswish)


class GeLU(PlainPrimitive):
    """`ops.gelu` with the tanh approximation."""

    def __call__(self, input: Tensor) -> Tensor:
        return activation.gelu(input, "tanh")


class LogSoftmaxExt(PlainPrimitive):
    """`ops.log_softmax` with PyTorch's arguments."""

    def __call__(self, input: Tensor, dim: int | None = None, dtype: Type | None = None) -> Tensor:
        axis = activation.implicit_axis(input, dim)
        return activation.log_softmax(converted(input, dtype), axis)


Gelu = GeLU
FastGelu = FastGeLU
