"""`dot_general` on CPU."""

from typing import Any

import jax
from jax import lax

_FEW_ROWS = 24
_LARGE_WEIGHT = 2**16


def _sums_leading_axes(dimension_numbers: Any) -> bool:
    """Whether both operands are summed over several first axes, as in the weight's gradient of a layer on sequences."""
    (left, right), (batch, _) = dimension_numbers
    return not batch and len(left) > 1 and tuple(left) == tuple(right) == tuple(range(len(left)))


def _has_few_rows(a: Any, b: Any, dimension_numbers: Any) -> bool:
    """Whether a few rows meet a large weight, as in a recurrence or a dense layer on a small batch."""
    is_dense = a.ndim == b.ndim == 2 and dimension_numbers == (((1,), (1,)), ((), ()))
    return is_dense and 1 < a.shape[0] <= _FEW_ROWS < b.shape[0] and b.size >= _LARGE_WEIGHT


def is_slow(a: Any, b: Any, *, dimension_numbers: Any, **_: Any) -> bool:
    return _sums_leading_axes(dimension_numbers) or _has_few_rows(a, b, dimension_numbers)


def product(a: jax.Array, b: jax.Array, *, dimension_numbers: Any, **params: Any) -> jax.Array:
    if _sums_leading_axes(dimension_numbers):
        # XLA multiplies transposed matrices where they lie, but with more axes it copies one of them first.
        rows = (lax.collapse(x, 0, len(dimension_numbers[0][0])) for x in (a, b))
        return lax.dot_general_p.bind(*rows, dimension_numbers=(((0,), (0,)), ((), ())), **params)
    # XLA repacks the right operand for every product, so that had better be the small one.
    transposed = lax.dot_general_p.bind(b, a, dimension_numbers=dimension_numbers, **params)
    return lax.optimization_barrier(lax.optimization_barrier(transposed).T)
