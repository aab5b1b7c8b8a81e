"""The private members of `Generator`."""

from msjax._core import dtypes
from msjax._core.random import Generator
from msjax._core.tensor import Tensor


def _step(self: Generator, step: Tensor) -> tuple[Tensor, Tensor]:
    """A seed and an offset for one draw, which are the two words of its key. The stream moves on."""
    key = self._next_key().astype(dtypes.int64)
    return key[0], key[1]


Generator._step = _step  # type: ignore[attr-defined]
