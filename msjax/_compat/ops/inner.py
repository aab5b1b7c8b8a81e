"""`ops.operations._inner_ops`."""

from msjax import nn, ops
from msjax._core.arguments import check_type, reject
from msjax._core.tensor import Tensor
from msjax.ops._primitives.primitive import PlainPrimitive

ClipByNorm = nn.ClipByNorm


class DynamicBroadcastTo(PlainPrimitive):
    """`ops.broadcast_to` as a primitive."""

    __call__ = staticmethod(ops.broadcast_to)


class SequenceMask(PlainPrimitive):
    """`ops.sequence_mask` as a primitive."""

    __call__ = staticmethod(ops.sequence_mask)


class SameTypeShape(PlainPrimitive):
    """`x`, if `y` has the same dtype and shape."""

    def __call__(self, x: Tensor, y: Tensor) -> Tensor:
        if check_type(self.name, "x", x, Tensor).dtype != check_type(self.name, "y", y, Tensor).dtype:
            reject(TypeError, self.name, "y", f"of the dtype {x.dtype}", y)
        if x.shape != y.shape:
            reject(ValueError, self.name, "y", f"of the shape {x.shape}", y)
        return x
