"""JAX's counter-based generator, Threefry, bit for bit."""

import itertools
import math
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from msjax._backend import extend
from msjax._backend.eager.graph import Unsupported
from msjax._backend.eager.host import tiles
from msjax._backend.eager.host.interpreter import KEY
from msjax._backend.eager.host.rules import LONG, Array, Call, Function, Memory, rule

_WORD = 2**32 - 1
_ROTATIONS = (13, 15, 26, 6), (17, 29, 16, 24)
_FEW = 8  # counters, up to which Python's ints are quicker than arrays


def _hashed(key: Array, counter: Any) -> tuple[Any, Any]:
    """The two words for a counter below 2**32, or for an array of them."""
    words = _words(key).tolist()
    words.append(words[0] ^ words[1] ^ 0x1BD11BDA)
    x, y = words[0], (counter + words[1]) & _WORD
    for turn, rotations in zip(range(1, 6), itertools.cycle(_ROTATIONS)):
        for amount in rotations:
            x = (x + y) & _WORD
            y = ((y << amount) & _WORD | y >> (32 - amount)) ^ x
        x, y = (x + words[turn % 3]) & _WORD, (y + (words[(turn + 1) % 3] + turn & _WORD)) & _WORD
    return x, y


def _words(keys: Array) -> Array:
    return np.ascontiguousarray(keys).view(np.uint32).reshape(*keys.shape, 2)


def _keys(words: Any) -> Array:
    words = np.ascontiguousarray(words, np.uint32)
    return words.view(KEY).reshape(words.shape[:-1])


def _counted(key: Array, count: int) -> Array:
    """A row of two words for each of the first counters."""
    if count <= _FEW:
        return np.array([_hashed(key, counter) for counter in range(count)], np.uint32).reshape(count, 2)
    return np.stack(_hashed(key, np.arange(count, dtype=np.uint32)), -1)


def _require_plain(call: Call, streams: Any = None) -> None:
    if any(shape for shape, _ in call.inputs) or call.largest > _WORD or streams not in (None, 1):
        raise Unsupported("it draws from several keys")
    if not jax.threefry_partitionable.value:
        raise Unsupported("JAX is set to its former layout of counters")


@rule("random_wrap", memory=Memory.SHARED, computes=False)
def _wrap(call: Call) -> Function:
    return _keys


@rule("random_unwrap", memory=Memory.SHARED, computes=False)
def _unwrap(call: Call) -> Function:
    return _words


@rule("random_split", cost=30.0, computes=False)
def _split(call: Call, *, shape: tuple[int, ...]) -> Function:
    _require_plain(call)
    return lambda key: _keys(_counted(key, math.prod(shape))).reshape(shape)


@rule("random_fold_in", computes=False)
def _fold_in(call: Call) -> Function:
    _require_plain(call)
    return lambda key, data: _keys(_hashed(key, int(data)))


def _tile(length: int, words: jax.Array, start: jax.Array) -> jax.Array:
    counters = start + jnp.arange(length, dtype=np.uint32)
    return jnp.bitwise_xor(*extend.THREEFRY.bind(*words, jnp.zeros_like(counters), counters))


@rule("random_bits", cost=4.0, computes=False)
def _bits(call: Call, *, bit_width: int, shape: tuple[int, ...], num_streams: int | None = None) -> Function:
    _require_plain(call, num_streams)
    dtype, count = call.out.dtype, math.prod(shape)

    def run(key: Array) -> Array:
        if bit_width == 64:
            return _keys(_counted(key, count)[:, ::-1]).reshape(shape)
        if count < LONG:
            bits = np.bitwise_xor(*_counted(key, count).T)
        else:
            tiles.fill(bits := np.empty(count, np.uint32), _tile, lambda start, _: (_words(key), np.uint32(start)))
        return bits.astype(dtype, copy=False).reshape(shape)

    return run
