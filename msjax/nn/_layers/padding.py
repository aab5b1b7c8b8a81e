"""Padding layers. Except in `Pad`, the sizes start at the last axis: left, right, top, bottom, front, back."""

from collections.abc import Sequence

from msjax._core.arguments import check_choice, check_ints, check_type, reject
from msjax._core.tensor import Tensor
from msjax.nn._cell import Cell
from msjax.ops._functions.padding import check_pairs, pad, pad_every_axis
from msjax.ops._windows import Sizes


class Pad(Cell):
    """Pad every axis, from the first, by a (before, after) pair. `mode` is "CONSTANT", "REFLECT" or "SYMMETRIC".

    Args:
        paddings: A pair for each axis, such as ((0, 0), (1, 2)) for a matrix whose rows get longer.

    Examples:
        >>> print(nn.Pad(((0, 0), (1, 2)))(ops.ones((1, 2))))
        [[0. 1. 1. 0. 0.]]
    """

    def __init__(self, paddings: Sequence[Sequence[int]], mode: str = "CONSTANT") -> None:
        super().__init__()
        self.mode = check_choice(self.cls_name, "mode", mode, ("CONSTANT", "REFLECT", "SYMMETRIC"))
        self.paddings = self._paddings = check_pairs(self.cls_name, "paddings", paddings)

    def construct(self, x: Tensor) -> Tensor:
        return pad_every_axis(self.cls_name, x, self._paddings, self.mode)


class _PadLast(Cell):
    _rank: int
    _mode = "constant"
    value: float | None = None

    def __init__(self, padding: Sizes) -> None:
        super().__init__()
        sides = 2 * self._rank
        self.padding = check_ints(self.cls_name, "padding", padding, None if isinstance(padding, Sequence) else sides)
        if len(self.padding) % 2 or len(self.padding) > sides:
            reject(ValueError, self.cls_name, "padding", f"an int, or an even number of ints up to {sides}", padding)

    def construct(self, x: Tensor) -> Tensor:
        return pad(x, self.padding, self._mode, self.value)


class _ConstantPad(_PadLast):
    def __init__(self, padding: Sizes, value: float) -> None:
        super().__init__(padding)
        self.value = check_type(self.cls_name, "value", value, int, float)


class ConstantPad1d(_ConstantPad):
    """Pad the last axis with `value`. A negative size crops."""

    _rank = 1


class ConstantPad2d(_ConstantPad):
    """Pad the last two axes with `value`. A negative size crops."""

    _rank = 2


class ConstantPad3d(_ConstantPad):
    """Pad the last three axes with `value`. A negative size crops."""

    _rank = 3


class ZeroPad1d(_PadLast):
    """Pad the last axis with zeros. A negative size crops."""

    _rank = 1


class ZeroPad2d(_PadLast):
    """Pad the last two axes with zeros. A negative size crops."""

    _rank = 2


class ZeroPad3d(_PadLast):
    """Pad the last three axes with zeros. A negative size crops."""

    _rank = 3


class ReflectionPad1d(_PadLast):
    """Pad the last axis by mirroring, without repeating the edge."""

    _rank, _mode = 1, "reflect"


class ReflectionPad2d(_PadLast):
    """Pad the last two axes by mirroring, without repeating the edge."""

    _rank, _mode = 2, "reflect"


class ReflectionPad3d(_PadLast):
    """Pad the last three axes by mirroring, without repeating the edge."""

    _rank, _mode = 3, "reflect"


class ReplicationPad1d(_PadLast):
    """Pad the last axis by repeating the edge."""

    _rank, _mode = 1, "replicate"


class ReplicationPad2d(_PadLast):
    """Pad the last two axes by repeating the edge."""

    _rank, _mode = 2, "replicate"


class ReplicationPad3d(_PadLast):
    """Pad the last three axes by repeating the edge."""

    _rank, _mode = 3, "replicate"
