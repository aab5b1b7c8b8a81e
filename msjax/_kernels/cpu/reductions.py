"""Sums, maxima and minima on CPU."""

from typing import Any

import jax
import jax.numpy as jnp
from jax import lax

from msjax._kernels.spec import precise

PRIMITIVES = (lax.reduce_sum_p, lax.reduce_max_p, lax.reduce_min_p)
_FEWEST_FOR_YNNPACK = 4096


def _rounds_each_term(primitive: Any, x: Any) -> bool:
    """XLA does so in half precision, which loses the small terms and is slow."""
    return primitive is lax.reduce_sum_p and x.dtype in (jnp.float16, jnp.bfloat16)


def _may_be_miscompiled(x: Any) -> bool:
    """JAX 0.10 can give garbage if YNNPACK also takes what follows, as in `(x * w).sum(1, keepdims=True) * w`."""
    return jax.__version_info__ < (0, 11) and x.ndim > 1 and x.size >= _FEWEST_FOR_YNNPACK


def needs_care(primitive: Any, x: Any, **_: Any) -> bool:
    return _rounds_each_term(primitive, x) or _may_be_miscompiled(x)


def reduce(primitive: Any, x: jax.Array, **params: Any) -> jax.Array:
    y = primitive.bind(precise(x) if _rounds_each_term(primitive, x) else x, **params).astype(x.dtype)
    return lax.optimization_barrier(y) if _may_be_miscompiled(x) else y
