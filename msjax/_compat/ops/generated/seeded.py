"""Random operations that are given a seed and an offset, which here are the two words of a key."""

from msjax import ops
from msjax._core import dtypes
from msjax._core.arguments import check_float
from msjax._core.dispatch import call
from msjax._core.random import Generator
from msjax._core.tensor import Tensor
from msjax._kernels import random as kernels


class _Fixed(Generator):
    def __init__(self, key: Tensor) -> None:
        self._key = key

    def _next_key(self) -> Tensor:
        return self._key


def at(seed: Tensor | int, offset: Tensor | int) -> Generator:
    """A Generator whose draws depend on these two alone."""
    return _Fixed(ops.stack([Tensor(word).reshape(()).astype(dtypes.uint32) for word in (seed, offset)]))


def dropout(input: Tensor, p: float, seed: Tensor, offset: Tensor) -> tuple[Tensor, Tensor]:
    """The result and its mask of packed bits."""
    keep_prob = 1 - check_float("DropoutExt", "p", p, "[0, 1]")
    mask = call(kernels.packed_mask, at(seed, offset)._next_key(), keep_prob, size=input.size)
    return call(kernels.apply_packed_mask, input, mask, keep_prob), mask
