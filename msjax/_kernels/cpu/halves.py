"""Float16 and BFloat16 on CPU, where XLA computes in Float32 and converts back after every operation."""

from typing import Any

import jax
import jax.numpy as jnp
from jax import lax

from msjax._kernels.spec import precise


def is_half(x: Any, **_: Any) -> bool:
    return x.dtype in (jnp.float16, jnp.bfloat16)


def total(x: jax.Array, **params: Any) -> jax.Array:
    """`reduce_sum` with one rounding. XLA would round after each term, which loses the small ones and is slow."""
    return lax.reduce_sum_p.bind(precise(x), **params).astype(x.dtype)
