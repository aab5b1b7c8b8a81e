"""Dropout layers. They act only while training."""

from msjax._core import dtypes
from msjax._core.arguments import check_float
from msjax._core.tensor import Tensor
from msjax.nn._cell import Cell
from msjax.ops import _api as ops
from msjax.ops._draws import drop
from msjax.ops._functions.activation import delivered


class Dropout(Cell):
    """Zeroes elements at random and scales up the rest.

    The first argument is the share to *keep*; `p`, which wins if given, is the share to drop. As in MindSpore,
    `dtype` has no effect, and assigning `p` or `keep_prob` later can only turn the layer off.

    Examples:
        >>> dropout = nn.Dropout(p=0.5)
        >>> print(dropout(ops.ones(3)))  # a Cell starts in evaluation mode
        [1. 1. 1.]
        >>> set(dropout.set_train()(ops.ones(100)).tolist()) == {0, 2}
        True
    """

    def __init__(self, keep_prob: float = 0.5, p: float | None = None, dtype: dtypes.Type = dtypes.float32) -> None:
        super().__init__()
        self.keep_prob = check_float(self.cls_name, "keep_prob", keep_prob, "(0, 1]") if p is None else keep_prob
        self.p = None if p is None else check_float(self.cls_name, "p", p, "[0, 1)")
        self._p = 1 - self.keep_prob if self.p is None else self.p

    def construct(self, x: Tensor) -> Tensor:
        return ops.dropout(x, self._p, self.training and self.keep_prob != 1 and self.p != 0)

    def extend_repr(self) -> str:
        return f"keep_prob={self.keep_prob}" if self.p is None else f"p={self.p}"


class _Dropping(Cell):
    def __init__(self, p: float = 0.5) -> None:
        super().__init__()
        self.p = check_float(self.cls_name, "p", p, "[0, 1]")

    def extend_repr(self) -> str:
        return f"p={self.p}"


class Dropout1d(_Dropping):
    """Zeroes whole channels of (N, C, L) or (C, L) with probability `p`, and scales up the rest."""

    def __init__(self, p: float = 0.5) -> None:
        super().__init__(p)
        self.prob = self.p

    def construct(self, x: Tensor) -> Tensor:
        return ops.dropout1d(x, self.prob, self.training)


class _DroppingChannels(_Dropping):
    """As in MindSpore, the share is fixed when the layer is built, except that `keep_prob = 1` turns it off."""

    def __init__(self, p: float = 0.5) -> None:
        super().__init__(p)
        self._p, self.keep_prob = self.p, 1 - self.p


class Dropout2d(_DroppingChannels):
    """Zeroes whole channels of (N, C, H, W) or (C, H, W) with probability `p`, and scales up the rest."""

    def construct(self, x: Tensor) -> Tensor:
        return ops.dropout2d(x, self._p, self.training and self.keep_prob != 1)


class Dropout3d(_DroppingChannels):
    """Zeroes whole channels of (N, C, D, H, W) or (C, D, H, W) with probability `p`, and scales up the rest."""

    def construct(self, x: Tensor) -> Tensor:
        return ops.dropout3d(x, self._p, self.training and self.keep_prob != 1)


class DropoutExt(_Dropping):
    """`Dropout` with PyTorch's arguments: `p` is the share to drop, and `inplace` writes the result to the input."""

    def __init__(self, p: float = 0.5, inplace: bool = False) -> None:
        super().__init__(p)
        self.inplace = inplace

    def construct(self, input: Tensor) -> Tensor:
        return delivered(input, ops.dropout(input, self.p, self.training), self.inplace)


class Dropout2dExt(DropoutExt):
    """`Dropout2d` with PyTorch's arguments. Axis 1 is taken for the channels, whatever follows it."""

    def construct(self, input: Tensor) -> Tensor:
        result = drop(self.cls_name, input, self.p, self.training, shared=max(input.ndim - 2, 0))
        return delivered(input, result, self.inplace)
