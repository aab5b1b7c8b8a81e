"""`ops.operations`."""

from msjax import ops
from msjax.ops._primitives.primitive import PlainPrimitive


class identity(PlainPrimitive):
    """`ops.identity` as a primitive."""

    __call__ = staticmethod(ops.identity)
