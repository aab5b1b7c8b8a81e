"""Elementwise primitives."""

from msjax.ops._functions import elementwise
from msjax.ops._primitives.primitive import PlainPrimitive


class Add(PlainPrimitive):
    """`ops.add` as a primitive."""

    __call__ = staticmethod(elementwise.add)


class Sub(PlainPrimitive):
    """`ops.sub` as a primitive."""

    __call__ = staticmethod(elementwise.sub)


class Mul(PlainPrimitive):
    """`ops.mul` as a primitive."""

    __call__ = staticmethod(elementwise.mul)


class Div(PlainPrimitive):
    """`ops.div` as a primitive."""

    __call__ = staticmethod(elementwise.div)


class Pow(PlainPrimitive):
    """`ops.pow` as a primitive."""

    __call__ = staticmethod(elementwise.pow)


class Maximum(PlainPrimitive):
    """`ops.maximum` as a primitive."""

    __call__ = staticmethod(elementwise.maximum)


class Minimum(PlainPrimitive):
    """`ops.minimum` as a primitive."""

    __call__ = staticmethod(elementwise.minimum)


class Equal(PlainPrimitive):
    """`ops.equal` as a primitive."""

    __call__ = staticmethod(elementwise.equal)


class Less(PlainPrimitive):
    """`ops.less` as a primitive."""

    __call__ = staticmethod(elementwise.less)


class Greater(PlainPrimitive):
    """`ops.greater` as a primitive."""

    __call__ = staticmethod(elementwise.greater)


class Neg(PlainPrimitive):
    """`ops.neg` as a primitive."""

    __call__ = staticmethod(elementwise.neg)


class Abs(PlainPrimitive):
    """`ops.abs` as a primitive."""

    __call__ = staticmethod(elementwise.abs)


class Square(PlainPrimitive):
    """`ops.square` as a primitive."""

    __call__ = staticmethod(elementwise.square)


class Sqrt(PlainPrimitive):
    """`ops.sqrt` as a primitive."""

    __call__ = staticmethod(elementwise.sqrt)


class Exp(PlainPrimitive):
    """`ops.exp` as a primitive."""

    __call__ = staticmethod(elementwise.exp)


class Log(PlainPrimitive):
    """`ops.log` as a primitive."""

    __call__ = staticmethod(elementwise.log)


class Tanh(PlainPrimitive):
    """`ops.tanh` as a primitive."""

    __call__ = staticmethod(elementwise.tanh)
