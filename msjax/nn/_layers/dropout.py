"""Dropout layers. They act only while training."""

from msjax import ops
from msjax._core import dtypes
from msjax._core.arguments import check_float
from msjax._core.tensor import Tensor
from msjax.nn._cell import Cell


class Dropout(Cell):
    """Zeroes elements at random and scales up the rest.

    The first argument is the share to *keep*; `p`, which wins if given, is the share to drop. As in MindSpore,
    `dtype` has no effect.
    """

    def __init__(self, keep_prob: float = 0.5, p: float | None = None, dtype: dtypes.Type = dtypes.float32) -> None:
        super().__init__()
        self.keep_prob = check_float(self.cls_name, "keep_prob", keep_prob, "(0, 1]") if p is None else keep_prob
        self.p = None if p is None else check_float(self.cls_name, "p", p, "[0, 1)")

    def construct(self, x: Tensor) -> Tensor:
        return ops.dropout(x, 1 - self.keep_prob if self.p is None else self.p, self.training)

    def extend_repr(self) -> str:
        return f"keep_prob={self.keep_prob}" if self.p is None else f"p={self.p}"
