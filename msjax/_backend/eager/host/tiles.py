"""XLA's code for the few elementwise functions that NumPy is slow at, compiled once for pieces of a fixed length."""

import functools
from collections.abc import Callable, Iterator
from typing import Any

import jax
import numpy as np

from msjax._backend import extend

_LENGTHS = 2**16, 2**12


@functools.cache
def _jitted(function: Callable[..., jax.Array], *settings: Any) -> Callable[..., jax.Array]:
    return jax.jit(lambda *arrays: function(*settings, *arrays))


def fill(out: np.ndarray, function: Callable[..., jax.Array], operands: Callable[[int, int], tuple[Any, ...]]) -> None:
    """Fill a vector with `function(length, *operands(start, length))` for each of its pieces."""
    with extend.in_trace(extend.EAGER_TRACE), jax.enable_x64(out.dtype.itemsize == 8):
        pieces = [(start, _jitted(function, length)(*operands(start, length))) for start, length in _pieces(len(out))]
    for start, piece in pieces:
        out[start : start + len(piece)] = np.asarray(piece)[: len(out) - start]


def _pieces(count: int) -> Iterator[tuple[int, int]]:
    length = _LENGTHS[count < _LENGTHS[0] // 2]
    return ((start, length) for start in range(0, count, length))


def mapped(function: Callable[[int, jax.Array], jax.Array], x: np.ndarray) -> np.ndarray:
    """An elementwise `function(length, piece)` of `x`."""
    flat = x.reshape(-1)
    out = np.empty(x.shape, x.dtype)

    def piece(start: int, length: int) -> tuple[np.ndarray]:
        part = flat[start : start + length]
        return (part if len(part) == length else np.concatenate([part, np.zeros(length - len(part), x.dtype)]),)

    fill(out.reshape(-1), function, piece)
    return out
