"""What the elementwise families share: short ways to declare a kernel."""

import functools
from collections.abc import Callable
from typing import Any

import jax

from msjax._kernels.spec import Promote, accumulator_dtype, kernel

Kernel = Callable[..., jax.Array]

common = kernel(Promote.COMMON)
floating = kernel(Promote.FLOAT)
product = kernel(Promote.COMMON, axes_decide=True)
quotient = kernel(Promote.FLOAT, axes_decide=True)


def adopt(function: Kernel, promote: Promote = Promote.FLOAT) -> Kernel:
    """A function of JAX's as a kernel of the same name. Declaring it directly would mark JAX's own object."""

    def run(*operands: jax.Array) -> jax.Array:
        return function(*operands)

    run.__name__ = function.__name__
    return kernel(promote)(run)


def widened(function: Kernel) -> Kernel:
    """Compute in at least Float32, and round once, to the dtype of the first operand."""

    @functools.wraps(function)
    def run(x: jax.Array, *others: jax.Array, **settings: Any) -> jax.Array:
        dtype = accumulator_dtype(x)
        return function(*(operand.astype(dtype) for operand in (x, *others)), **settings).astype(x.dtype)

    return run
