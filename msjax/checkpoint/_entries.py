"""What all checkpoint formats hold: named arrays and strings, in order."""

from collections.abc import Callable

import jax
import numpy as np

from msjax._core.tensor import Placeholder

Entry = tuple[str, np.ndarray | jax.Array | str]
Found = tuple[str, np.ndarray | str | Placeholder]
"""What a reader gives. An array that was not wanted is only described."""
Wanted = Callable[[str], bool]


def bytes_of(array: np.ndarray | jax.Array) -> memoryview:
    """The elements in C order, copied only if they are not on the host that way."""
    return np.asarray(array).ravel().view(np.uint8).data
