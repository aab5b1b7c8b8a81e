"""`ops.operations._inner_ops`."""

from msjax import nn, ops
from msjax._compat.earlier.operations import SameTypeShape as SameTypeShape
from msjax.ops._primitives.primitive import PlainPrimitive, Primitive

ClipByNorm = nn.ClipByNorm


class DynamicBroadcastTo(PlainPrimitive):
    """`ops.broadcast_to` as a primitive."""

    __call__ = staticmethod(ops.broadcast_to)


class ConvertToDynamic(Primitive):
    """Gives its input. It hides a shape from MindSpore's compiler, which changes no result."""

    def __init__(self, is_dynamic_rank: bool = False) -> None:
        self.is_dynamic_rank = is_dynamic_rank

    __call__ = staticmethod(ops.identity)


class SequenceMask(PlainPrimitive):
    """`ops.sequence_mask` as a primitive."""

    __call__ = staticmethod(ops.sequence_mask)
