"""The functions of `mint.special` whose arguments differ from those of `ops`."""

from msjax._core.tensor import Tensor
from msjax.ops import _api as ops


def round(input: Tensor) -> Tensor:
    """The nearest whole number. Halves go to the even neighbour."""
    return ops.round(input)
