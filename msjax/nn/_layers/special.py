"""Gamma and beta functions as layers."""

from msjax._core.dispatch import call
from msjax._core.tensor import Tensor
from msjax._kernels import special
from msjax.nn._cell import Cell
from msjax.ops import _api as ops


class LGamma(Cell):
    """log |Γ(x)|."""

    def __init__(self) -> None:
        super().__init__()

    def construct(self, x: Tensor) -> Tensor:
        return ops.lgamma(x)


class DiGamma(Cell):
    """The derivative of `LGamma`."""

    def __init__(self) -> None:
        super().__init__()

    def construct(self, x: Tensor) -> Tensor:
        return ops.digamma(x)


class IGamma(Cell):
    """The regularised lower incomplete gamma function P(a, x)."""

    def __init__(self) -> None:
        super().__init__()

    def construct(self, a: Tensor, x: Tensor) -> Tensor:
        return ops.igamma(a, x)


class LBeta(Cell):
    """The logarithm of the beta function."""

    def __init__(self) -> None:
        super().__init__()

    def construct(self, x: Tensor, y: Tensor) -> Tensor:
        return call(special.lbeta, x, y)
