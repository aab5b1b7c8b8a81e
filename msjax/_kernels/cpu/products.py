"""`dot_general` on CPU."""

from typing import Any

import jax
from jax import lax


def sums_leading_axes(*, dimension_numbers: Any, **_: Any) -> bool:
    """Whether both operands are summed over several first axes, as in the weight's gradient of a layer on sequences."""
    (left, right), (batch, _batch) = dimension_numbers
    return not batch and len(left) > 1 and tuple(left) == tuple(right) == tuple(range(len(left)))


def product_of_rows(a: jax.Array, b: jax.Array, *, dimension_numbers: Any, **params: Any) -> jax.Array:
    """XLA multiplies transposed matrices where they lie, but with more axes it copies one of them first."""
    summed = len(dimension_numbers[0][0])
    rows = (lax.collapse(x, 0, summed) for x in (a, b))
    return lax.dot_general_p.bind(*rows, dimension_numbers=(((0,), (0,)), ((), ())), **params)
