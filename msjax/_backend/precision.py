"""How exactly kernels multiply Float32. Left to JAX, a GPU rounds the factors to TF32 and a TPU to BFloat16."""

import contextlib
from collections.abc import Iterable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from msjax._backend.eager import ways
from msjax._kernels.spec import Products


class Switches(NamedTuple):
    """The settings of MindSpore that change how a kernel rounds."""

    matmul_allow_tf32: bool = False
    conv_allow_tf32: bool | None = None
    """`None` allows it on a GPU only."""
    is_deterministic: bool = False
    """Whether a GPU adds and scatters in a fixed order."""


switches = jax.make_user_context(Switches())
"""Its `value` is in the key of every `jax.jit`, the caller's own too, so a change takes effect at the next call."""


def switch(**changes: bool) -> None:
    """Set some of the `Switches`, for all threads."""
    switches.set_global(switches.value._replace(**changes))


def of_kernel(products: Products, dtypes: Iterable[np.dtype]) -> contextlib.AbstractContextManager[Any]:
    """The context in which to trace a kernel for operands of `dtypes`. Its derivatives inherit the precision."""
    if jax.default_matmul_precision.value is not None:
        return contextlib.nullcontext()
    if products is Products.EXACT:
        return jax.default_matmul_precision("highest")
    first = next((dtype for dtype in dtypes if jnp.issubdtype(dtype, jnp.inexact)), None)
    if first is not None and first.itemsize < 4:  # its gradient may mix in Float32, which must not slow it down
        return contextlib.nullcontext()
    for_matrices, for_convolutions, _ = switches.value
    if for_convolutions is None:
        for_convolutions = ways.default_device().platform == "gpu"
    may_round = for_convolutions if products is Products.CONVOLUTION else for_matrices
    return jax.default_matmul_precision("high" if may_round else "highest")
