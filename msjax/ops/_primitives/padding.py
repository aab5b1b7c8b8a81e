"""Padding primitives."""

from collections.abc import Sequence

from msjax._core.arguments import check_bool, check_choice, check_int, check_ints
from msjax._core.dispatch import Operand
from msjax._core.tensor import Tensor
from msjax.ops._functions import padding
from msjax.ops._primitives.primitive import Primitive


class Pad(Primitive):
    """Pad with zeros, given a (before, after) pair for every axis from the first.

    Args:
        paddings: A pair for each axis, such as ((0, 0), (1, 2)) for a matrix whose rows get longer.

    Examples:
        >>> print(ops.Pad(((1, 2),))(ops.ones(2)))
        [0. 1. 1. 0. 0.]
    """

    def __init__(self, paddings: Sequence[Sequence[int]]) -> None:
        self.paddings = padding.check_pairs(self.name, "paddings", paddings)

    def __call__(self, input_x: Tensor) -> Tensor:
        return padding.pad_every_axis(self.name, input_x, self.paddings, "constant")


class PadV3(Primitive):
    """`ops.pad` as a primitive. Unless `paddings_contiguous`, all the sizes before come first, then those after."""

    def __init__(self, mode: str = "constant", paddings_contiguous: bool = True) -> None:
        self.mode = check_choice(self.name, "mode", mode, ("constant", "reflect", "edge", "circular"))
        self.paddings_contiguous = check_bool(self.name, "paddings_contiguous", paddings_contiguous)

    def __call__(self, x: Tensor, paddings: Sequence[int] | Tensor, constant_value: Operand | None = None) -> Tensor:
        sides = check_ints(self.name, "paddings", paddings)
        if not self.paddings_contiguous:
            axes = len(sides) // 2
            sides = tuple(side for axis in range(axes) for side in sides[axis::axes])
        return padding.pad(x, sides, self.mode, constant_value if self.mode == "constant" else None)


class MirrorPad(Primitive):
    """`ops.mirror_pad` as a primitive."""

    def __init__(self, mode: str = "REFLECT") -> None:
        self.mode = check_choice(self.name, "mode", mode, ("REFLECT", "SYMMETRIC"))

    def __call__(self, input_x: Tensor, paddings: Tensor) -> Tensor:
        return padding.mirror_pad(input_x, paddings, self.mode)


class Padding(Primitive):
    """`ops.padding` as a primitive."""

    def __init__(self, pad_dim_size: int = 8) -> None:
        self.pad_dim_size = check_int(self.name, "pad_dim_size", pad_dim_size, 1)

    def __call__(self, x: Tensor) -> Tensor:
        return padding.padding(x, self.pad_dim_size)
