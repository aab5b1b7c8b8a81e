"""The global random streams: one on the device for operations, and one on the host for initializers."""

import functools

import jax
import numpy as np

from msjax._core import arrays
from msjax._core.arguments import check_int
from msjax._core.dispatch import call
from msjax._core.scope import ROOT, current
from msjax._core.tensor import Tensor, wrap
from msjax._kernels import random as kernels


class _Streams:
    seed: int | None = None
    host = np.random.default_rng()


def _key_data(seed: int | None) -> jax.Array:
    return arrays.to_device(np.random.SeedSequence(seed).generate_state(2))


@functools.cache
def generator() -> Tensor:
    """The Tensor that holds the device stream's key. Transforms carry it like any other state."""
    state = wrap(_key_data(_Streams.seed), Tensor, ROOT)
    vars(state)["name"] = "the state of the random generator"
    return state


def next_key(seed: int | None = None) -> Tensor:
    """Key data for one draw. A `seed` fixes it; otherwise the global stream advances."""
    if seed is not None:
        return wrap(_key_data(check_int("random", "seed", seed, 0)))
    following, key = call(kernels.split, generator())
    generator()._write(following._read())
    return key


def host_generator() -> np.random.Generator:
    """The stream that initializers draw from. It is NumPy's, so building a model compiles nothing."""
    return _Streams.host


def set_seed(seed: int) -> None:
    """Seed random operations, initializers, datasets without a seed of their own, and NumPy's global generator."""
    _Streams.seed = check_int("set_seed", "seed", seed, 0)
    _Streams.host = np.random.default_rng(seed)
    np.random.seed(seed % 2**32)
    if generator.cache_info().currsize or current() is not ROOT:  # otherwise this would start a backend early
        generator()._write(_key_data(seed))


def get_seed() -> int | None:
    """The last value given to `set_seed`, or `None`."""
    return _Streams.seed
