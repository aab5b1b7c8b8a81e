"""Activation layers with PyTorch's arguments. `inplace` writes the result to the input."""

from msjax._core.tensor import Tensor
from msjax.mint._functions import activation
from msjax.nn._cell import Cell
from msjax.ops import _api as ops


class ELU(Cell):
    """x where it is positive, and alpha · (exp(x) - 1) elsewhere."""

    def __init__(self, alpha: float = 1.0, inplace: bool = False) -> None:
        super().__init__()
        self.alpha, self.inplace = alpha, inplace

    def construct(self, input: Tensor) -> Tensor:
        return activation.elu(input, self.alpha, self.inplace)


class GELU(Cell):
    """x times its normal distribution function, which is exact ("none") or approximated by "tanh"."""

    def __init__(self, approximate: str = "none") -> None:
        super().__init__()
        self.approximate = approximate

    def construct(self, input: Tensor) -> Tensor:
        return ops.gelu(input, self.approximate)


class GLU(Cell):
    """a · sigmoid(b), for the halves a and b of x along `dim`."""

    def __init__(self, dim: int = -1) -> None:
        super().__init__()
        self.dim = dim

    def construct(self, input: Tensor) -> Tensor:
        return ops.glu(input, self.dim)


class Hardtanh(Cell):
    """x limited to [min_val, max_val]."""

    def __init__(self, min_val: float = -1.0, max_val: float = 1.0, inplace: bool = False) -> None:
        super().__init__()
        self.min_val, self.max_val, self.inplace = min_val, max_val, inplace

    def construct(self, input: Tensor) -> Tensor:
        return activation.hardtanh(input, self.min_val, self.max_val, self.inplace)


class ReLU6(Cell):
    """x limited to [0, 6]."""

    def __init__(self, inplace: bool = False) -> None:
        super().__init__()
        self.inplace = inplace

    def construct(self, input: Tensor) -> Tensor:
        return activation.relu6(input, self.inplace)


class SiLU(Cell):
    """x · sigmoid(x)."""

    def __init__(self, inplace: bool = False) -> None:
        super().__init__()
        self.inplace = inplace

    def construct(self, x: Tensor) -> Tensor:
        return activation.silu(x, self.inplace)


class Softmax(Cell):
    """exp(x), scaled to sum to 1 along `dim`."""

    def __init__(self, dim: int | None = None) -> None:
        super().__init__()
        self.dim = dim

    def construct(self, input: Tensor) -> Tensor:
        return activation.softmax(input, self.dim)


class Threshold(Cell):
    """x where it exceeds `threshold`, and `value` elsewhere."""

    def __init__(self, threshold: float, value: float, inplace: bool = False) -> None:
        super().__init__()
        self.threshold, self.value, self.inplace = threshold, value, inplace

    def construct(self, input: Tensor) -> Tensor:
        return activation.threshold(input, self.threshold, self.value, self.inplace)


class Mish(Cell):
    """x · tanh(softplus(x))."""

    def construct(self, input: Tensor) -> Tensor:
        return ops.mish(input)


class SELU(Cell):
    """The self-normalising `ELU`."""

    def construct(self, input: Tensor) -> Tensor:
        return ops.selu(input)
