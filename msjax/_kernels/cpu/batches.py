"""LAPACK's routines, one matrix at a time.

Before JAX 0.12 a routine shares out a large batch among XLA's threads, and waits for them on one of those. A program
hangs once all of them wait like that.
"""

import functools
import math
from typing import Any

import jax
from jax import lax

ROUTINES = [
    getattr(lax.linalg, f"{name}_p") for name in ("cholesky", "eig", "eigh", "lu", "qr", "svd", "triangular_solve")
]
_SHARED_OUT = 50_000  # multiplications, well below where JAX begins to


def is_shared_out(*operands: Any, **_: Any) -> bool:
    """Whether this JAX may use several threads for a routine on these."""
    shape = operands[-1].shape
    return (
        jax.__version_info__ < (0, 12)
        and math.prod(shape[:-2]) > 1
        and math.prod(shape) * max(shape[-2:]) > _SHARED_OUT
    )


def one_by_one(routine: Any, *operands: jax.Array, **params: Any) -> Any:
    """What `routine` gives for the whole batch."""
    batch, run = operands[0].shape[:-2], functools.partial(routine.bind, **params)
    results = lax.map(lambda matrices: run(*matrices), [lax.collapse(x, 0, len(batch)) for x in operands])
    return jax.tree.map(lambda x: x.reshape(*batch, *x.shape[1:]), results)
