"""Other forms of the kernels that make tables from sizes in NumPy, which cannot be done for an unknown size."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from msjax._export._sizes import is_symbolic
from msjax._kernels import resizing
from msjax._kernels.spec import precise, require_rank
from msjax._kernels.windows import Sizes


def _resize(x: jax.Array, *, size: Sizes, method: str, alignment: str, scales: Any = None) -> jax.Array:
    if method not in ("nearest", "linear") or not any(map(is_symbolic, (*x.shape[2:], *size))):
        return resizing.resize(x, size=size, method=method, alignment=alignment, scales=scales)
    require_rank(x, len(size) + 2)
    y = x if method == "nearest" else precise(x)
    for axis, count in enumerate(size, 2):
        length, positions = x.shape[axis], jnp.arange(count, dtype=np.float32)
        cells, outputs = (jnp.asarray(each).astype(np.float32) for each in (length, count))
        if alignment == "corners":
            step = (cells - 1) / jnp.maximum(outputs - 1, 1)
        else:
            step = jnp.float32(1 / scales[axis - 2]) if scales else cells / outputs
        sources = (positions + 0.5 * (alignment == "centers")) * step
        if method == "nearest":
            y = jnp.take(y, jnp.floor(sources + 0.5 * (alignment == "corners")).astype(np.int32), axis, mode="clip")
        else:
            sources = jnp.maximum(sources - 0.5 * (alignment == "centers"), 0)
            below = jnp.floor(sources)
            weights = jnp.stack([1 - (sources - below), sources - below], -1)
            y = resizing.weighted_taps(y, axis, jnp.stack([below, below + 1], -1), weights)
    return y.astype(x.dtype) if jnp.issubdtype(x.dtype, jnp.floating) else y


STAND_INS: dict[Callable[..., Any], Callable[..., Any]] = {resizing.resize: _resize}
