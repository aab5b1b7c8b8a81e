"""`ops.composite`."""

from msjax import ops
from msjax._core.dtypes import Type
from msjax._core.tensor import Tensor


def matmul(x1: Tensor, x2: Tensor, dtype: Type | None = None) -> Tensor:
    """`ops.matmul`, converted to `dtype`."""
    product = ops.matmul(x1, x2)
    return product if dtype is None else product.astype(dtype)
