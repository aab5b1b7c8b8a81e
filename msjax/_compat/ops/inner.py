"""`ops.operations._inner_ops`."""

from msjax import nn, ops
from msjax._compat.earlier.operations import SameTypeShape as SameTypeShape
from msjax.ops._primitives.primitive import PlainPrimitive

ClipByNorm = nn.ClipByNorm


class DynamicBroadcastTo(PlainPrimitive):
    """`ops.broadcast_to` as a primitive."""

    __call__ = staticmethod(ops.broadcast_to)


class SequenceMask(PlainPrimitive):
    """`ops.sequence_mask` as a primitive."""

    __call__ = staticmethod(ops.sequence_mask)
