"""Activation layers."""

from msjax import ops
from msjax._core.arguments import check_choice
from msjax._core.tensor import Tensor
from msjax.nn._cell import Cell


class ReLU(Cell):
    """max(x, 0)."""

    def __init__(self) -> None:
        super().__init__()

    def construct(self, input: Tensor) -> Tensor:
        return ops.relu(input)


class Sigmoid(Cell):
    """1 / (1 + exp(-x))."""

    def __init__(self) -> None:
        super().__init__()

    def construct(self, input: Tensor) -> Tensor:
        return ops.sigmoid(input)


class Tanh(Cell):
    """The hyperbolic tangent."""

    def __init__(self) -> None:
        super().__init__()

    def construct(self, input: Tensor) -> Tensor:
        return ops.tanh(input)


class Softmax(Cell):
    """exp(x), scaled to sum to 1 along `axis`."""

    def __init__(self, axis: int = -1) -> None:
        super().__init__()
        self.axis = axis

    def construct(self, input: Tensor) -> Tensor:
        return ops.softmax(input, self.axis)


class LogSoftmax(Cell):
    """The logarithm of `Softmax`, computed stably."""

    def __init__(self, axis: int = -1) -> None:
        super().__init__()
        self.axis = axis

    def construct(self, x: Tensor) -> Tensor:
        return ops.log_softmax(x, self.axis)


_BY_NAME = {layer.__name__.lower(): layer for layer in (ReLU, Sigmoid, Tanh, Softmax, LogSoftmax)}


def get_activation(name: str | None, prim_name: str | None = None) -> Cell | None:
    """The activation layer with this lower-case name, or `None` for `None`. Errors name `prim_name`."""
    return None if name is None else _BY_NAME[check_choice(prim_name or "get_activation", "name", name, _BY_NAME)]()
