"""`ClipByNorm`."""

from msjax._core.arguments import check_axes, check_type
from msjax._core.dispatch import Operand, call
from msjax._core.tensor import Tensor
from msjax._kernels import gradients
from msjax._kernels.spec import Axes
from msjax.nn._cell import Cell


class ClipByNorm(Cell):
    """Scales `x` down where its 2-norm along `axis`, by default all axes, exceeds `clip_norm`. It gives Float32.

    Examples:
        >>> print(nn.ClipByNorm()(Tensor([3.0, 4.0]), Tensor([1.0])))
        [0.6 0.8]
    """

    def __init__(self, axis: Axes = None) -> None:
        super().__init__()
        self.axis = check_axes(self.cls_name, "axis", axis)

    def construct(self, x: Tensor, clip_norm: Operand) -> Tensor:
        return call(gradients.clip_by_norm, check_type(self.cls_name, "x", x, Tensor), clip_norm, axis=self.axis)
