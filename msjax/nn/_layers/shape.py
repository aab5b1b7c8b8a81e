"""Layers without weights that rearrange their input, or make a Tensor."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from msjax._core import dtypes
from msjax._core.arguments import check_int, check_ints
from msjax._core.tensor import Tensor
from msjax.nn._cell import Cell
from msjax.ops import _api as ops
from msjax.ops._shaping import axis_of, stepped


class Flatten(Cell):
    """Merges the axes from `start_dim` to `end_dim`.

    Examples:
        >>> nn.Flatten()(ops.ones((5, 3, 4))).shape
        (5, 12)
    """

    def __init__(self, start_dim: int = 1, end_dim: int = -1) -> None:
        super().__init__()
        self.start_dim, self.end_dim = start_dim, end_dim

    def construct(self, x: Tensor) -> Tensor:
        return ops.flatten(x, start_dim=self.start_dim, end_dim=self.end_dim)


class Unflatten(Cell):
    """Turns `axis` into several axes, one of whose sizes may be -1."""

    def __init__(self, axis: int, unflattened_size: Sequence[int]) -> None:
        super().__init__()
        self.axis = check_int("Unflatten", "axis", axis)
        self.unflattened_size = check_ints("Unflatten", "unflattened_size", unflattened_size)

    def construct(self, input_x: Tensor) -> Tensor:
        axis = axis_of("Unflatten", "axis", input_x, self.axis)
        return ops.reshape(input_x, input_x.shape[:axis] + self.unflattened_size + input_x.shape[axis + 1 :])


class Identity(Cell):
    """Returns its input. Any arguments are ignored, so that it can stand in for another layer.

    Examples:
        >>> print(nn.Identity()(ops.ones(2)))
        [1. 1.]
    """

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__()

    def construct(self, input: Any) -> Any:
        return input


class OneHot(Cell):
    """A new `axis` of size `depth`, with `on_value` at each index and `off_value` elsewhere.

    Examples:
        >>> print(nn.OneHot(depth=3)(Tensor([2, 0])))
        [[0. 0. 1.]
         [1. 0. 0.]]
    """

    def __init__(
        self,
        axis: int = -1,
        depth: int = 1,
        on_value: float = 1.0,
        off_value: float = 0.0,
        dtype: dtypes.Type = dtypes.float32,
    ) -> None:
        super().__init__()
        self.axis, self.depth = check_int("OneHot", "axis", axis), check_int("OneHot", "depth", depth, 0)
        self.on_value, self.off_value, self.dtype = on_value, off_value, dtype

    def construct(self, indices: Tensor) -> Tensor:
        on, off = ops.cast(self.on_value, self.dtype), ops.cast(self.off_value, self.dtype)
        return ops.one_hot(indices, self.depth, on, off, self.axis)


class Range(Cell):
    """start, start + delta, and so on, short of `limit`. Ints give Int32 and floats Float32."""

    def __init__(self, start: float, limit: float | None = None, delta: float = 1) -> None:
        super().__init__()
        values = stepped(start, limit, delta, None, np.float64)
        self.result_tensor = values if values.dtype.is_floating_point else values.astype(dtypes.int32)

    def construct(self) -> Tensor:
        return self.result_tensor


class Roll(Cell):
    """Shifts elements along `axis`, those that fall off coming back at the start."""

    def __init__(self, shift: int | Sequence[int], axis: int | Sequence[int]) -> None:
        super().__init__()
        self.shift = check_ints("Roll", "shift", shift)
        self.axis = check_ints("Roll", "axis", axis, len(self.shift))

    def construct(self, input_x: Tensor) -> Tensor:
        return ops.roll(input_x, self.shift, self.axis)


class Tril(Cell):
    """Zeros above diagonal `k`."""

    def __init__(self) -> None:
        super().__init__()

    def construct(self, x: Tensor, k: int = 0) -> Tensor:
        return ops.tril(x, k)


class Triu(Cell):
    """Zeros below diagonal `k`."""

    def __init__(self) -> None:
        super().__init__()

    def construct(self, x: Tensor, k: int = 0) -> Tensor:
        return ops.triu(x, k)


class MatrixDiag(Cell):
    """Square matrices with the last axis as their diagonal."""

    def __init__(self) -> None:
        super().__init__()

    def construct(self, input_x: Tensor) -> Tensor:
        return ops.diag_embed(input_x)


class MatrixDiagPart(Cell):
    """The diagonal over the last two axes."""

    def __init__(self) -> None:
        super().__init__()

    def construct(self, input_x: Tensor) -> Tensor:
        return ops.matrix_diag_part(input_x, 0, 0)


class MatrixSetDiag(Cell):
    """A copy with a new diagonal over the last two axes."""

    def __init__(self) -> None:
        super().__init__()

    def construct(self, input_x: Tensor, diagonal: Tensor) -> Tensor:
        return ops.matrix_set_diag(input_x, diagonal)
