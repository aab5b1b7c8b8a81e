"""`dot_general` on CPU."""

from typing import Any

import jax
import jax.numpy as jnp
from jax import lax

_FEW_ROWS = 48
_LARGE_WEIGHT = 2**16
_MANY_ROWS = 256
_FEWEST_COPIED_COLUMNS = 64
_OVER_ROWS = (((0,), (0,)), ((), ()))


def _sums_leading_axes(dimension_numbers: Any) -> bool:
    """Whether both operands are summed over several first axes, as in the weight's gradient of a layer on sequences."""
    (left, right), (batch, _) = dimension_numbers
    return not batch and len(left) > 1 and tuple(left) == tuple(right) == tuple(range(len(left)))


def _has_few_rows(a: Any, b: Any, dimension_numbers: Any) -> bool:
    """Whether a few rows meet a large weight, as in a recurrence or a dense layer on a small batch."""
    is_dense = a.ndim == b.ndim == 2 and dimension_numbers == (((1,), (1,)), ((), ()))
    return is_dense and 1 < a.shape[0] <= _FEW_ROWS < b.shape[0] and b.size >= _LARGE_WEIGHT


def _has_wider_left(a: Any, b: Any, dimension_numbers: Any) -> bool:
    """Whether many rows are summed, and the left ones are longer, as in the weight's gradient of a widening layer."""
    is_transposed = a.ndim == b.ndim == 2 and dimension_numbers == _OVER_ROWS
    return is_transposed and a.shape[0] >= _MANY_ROWS and a.shape[1] > b.shape[1] >= _FEWEST_COPIED_COLUMNS


def _stays_bfloat16(a: Any, b: Any, preferred_element_type: Any) -> bool:
    """In JAX 0.10, XLA has a routine for BFloat16 only if the result is Float32."""
    result = a.dtype if preferred_element_type is None else preferred_element_type
    return jax.__version_info__ < (0, 11) and a.dtype == b.dtype == result == jnp.bfloat16


def is_slow(a: Any, b: Any, *, dimension_numbers: Any, preferred_element_type: Any, **_: Any) -> bool:
    is_lopsided = _has_few_rows(a, b, dimension_numbers) or _has_wider_left(a, b, dimension_numbers)
    return is_lopsided or _sums_leading_axes(dimension_numbers) or _stays_bfloat16(a, b, preferred_element_type)


def product(a: jax.Array, b: jax.Array, *, dimension_numbers: Any, **params: Any) -> jax.Array:
    """`dot_general`, in the form that XLA runs fastest."""
    if _stays_bfloat16(a, b, params["preferred_element_type"]):
        params["preferred_element_type"] = jnp.dtype(jnp.float32)
        return product(a, b, dimension_numbers=dimension_numbers, **params).astype(a.dtype)
    if _sums_leading_axes(dimension_numbers):
        # XLA multiplies transposed matrices where they lie, but with more axes it copies one of them first.
        rows = (lax.collapse(x, 0, len(dimension_numbers[0][0])) for x in (a, b))
        return product(*rows, dimension_numbers=_OVER_ROWS, **params)
    if _has_few_rows(a, b, dimension_numbers):
        # XLA repacks the right operand for every product, so that had better be the small one.
        transposed = lax.dot_general_p.bind(b, a, dimension_numbers=dimension_numbers, **params)
        return lax.optimization_barrier(lax.optimization_barrier(transposed).T)
    if _has_wider_left(a, b, dimension_numbers):  # for which XLA's routine is slower than a copy and the usual one
        a = lax.optimization_barrier(lax.optimization_barrier(a).T)  # without the first, a reshape would copy too
        dimension_numbers = (((1,), (0,)), ((), ()))
    return lax.dot_general_p.bind(a, b, dimension_numbers=dimension_numbers, **params)
