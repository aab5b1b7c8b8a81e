"""Random streams: those on the device for operations, and those on the host for initializers."""

import functools
import random
import secrets
from typing import ClassVar, Self

import numpy as np

from msjax._backend.eager import history
from msjax._backend.eager.held import Held, on_host
from msjax._core import dtypes, numpy_stream, unfilled
from msjax._core.arguments import check_int, check_type, reject
from msjax._core.dispatch import call
from msjax._core.scope import ROOT, current
from msjax._core.tensor import Tensor, wrap
from msjax._kernels import random as kernels


def _host_key(*seeds: int) -> np.ndarray:
    return np.random.SeedSequence([seed % 2**64 for seed in seeds]).generate_state(2)


def _key_data(*seeds: int) -> Held:
    return on_host(_host_key(*seeds))


class Generator:
    """A random stream of one's own, for the `generator` argument of random functions. Its seed starts as 0."""

    def __init__(self) -> None:
        self._seed = 0

    @functools.cached_property
    def _state(self) -> Tensor:
        """The key. Transforms carry it like any other state; it is made on first use."""
        state = wrap(_key_data(self._seed), Tensor, ROOT)
        vars(state)["name"] = "the state of the random generator"
        return state

    def _next_key(self) -> Tensor:
        following, key = call(kernels.split, self._state)
        self._state._write(following._stored())
        return key

    def manual_seed(self, seed: int) -> Self:
        """Restart the stream from `seed`."""
        if not -(2**63) <= check_int("manual_seed", "seed", seed) < 2**64:
            reject(ValueError, "manual_seed", "seed", "an integer of at most 64 bits", seed)
        return self._restart(int(seed))

    def _restart(self, seed: int) -> Self:
        self._seed = seed
        if "_state" in vars(self) or current() is not ROOT:
            self._state._write(_key_data(seed))
        return self

    def seed(self) -> int:
        """Restart the stream from an unpredictable seed, and return that."""
        return self._restart(secrets.randbits(31))._seed

    def initial_seed(self) -> int:
        """The seed that the stream started from."""
        return self._seed

    def get_state(self) -> Tensor:
        """Sixteen bytes for `set_state`: the seed, and how the key differs from the seed's first one."""
        progress = self._state._host("get_state()") ^ _host_key(self._seed)
        seed = (self._seed % 2**64).to_bytes(8, "little")
        return Tensor(np.frombuffer(seed + progress.astype("<u4").tobytes(), np.uint8))

    def set_state(self, state: Tensor) -> None:
        """Continue from where `get_state` was called."""
        if check_type("set_state", "state", state, Tensor).shape != (16,) or state.dtype is not dtypes.uint8:
            reject(ValueError, "set_state", "state", "the 16 UInt8 values of get_state()", state)
        data = state._host("set_state()").tobytes()
        self._seed = int.from_bytes(data[:8], "little", signed=True)
        self._state._write(on_host(np.frombuffer(data[8:], "<u4") ^ _host_key(self._seed)))


class SeededStream(Generator):
    """The stream of an operation that was given seeds of its own."""

    def __init__(self, *seeds: int) -> None:
        self._seed = int.from_bytes(_host_key(*seeds).tobytes(), "little")

    def _next_key(self) -> Tensor:
        if current().narrow:  # a pure function has one key, and no other random state
            return call(kernels.fold_in, default_generator._next_key(), self._seed % 2**31)
        return super()._next_key()


default_generator = Generator()
default_generator.seed()


class _Streams:
    seed: int | None = None
    seedings = 0
    by_seed: ClassVar[dict[int, SeededStream]] = {}


def generator() -> Tensor:
    """The Tensor that holds the global stream's key."""
    return default_generator._state


def next_key(source: int | Generator | None = None) -> Tensor:
    """Key data for one draw, from a Generator, from the stream of all calls with this seed, or from the global one."""
    if source is None:
        source = default_generator
    elif not isinstance(source, Generator):
        seed = check_int("random", "seed", source, 0)
        if seed not in _Streams.by_seed:
            _Streams.by_seed[seed] = SeededStream(_Streams.seed or 0, seed)
        source = _Streams.by_seed[seed]
    return source._next_key()


def fixed_key(*seeds: int) -> Tensor:
    """Key data for an operation that draws the same on every call."""
    return wrap(_key_data(*seeds))


def host_generator() -> np.random.Generator:
    """A stream for one array's initializer, seeded by `numpy.random`. It is on the host, so nothing is compiled."""
    return unfilled.thread.generator or np.random.default_rng(numpy_stream.next_seed())


def set_seed(seed: int) -> None:
    """Seed random operations, initializers, datasets without a seed of their own, `numpy.random` and `random`.

    Examples:
        >>> ms.set_seed(1)
        >>> first = ops.rand(3)
        >>> ms.set_seed(1)
        >>> bool((ops.rand(3) == first).all())
        True
    """
    _Streams.seed = seed = check_int("set_seed", "seed", seed, 0)
    _Streams.seedings += 1
    np.random.seed(seed % 2**32)
    random.seed(seed)
    history.restore()
    default_generator._restart(seed)
    for own, stream in _Streams.by_seed.items():
        stream._restart(SeededStream(seed, own).initial_seed())


def get_seed() -> int | None:
    """The last value given to `set_seed`, or `None`."""
    return _Streams.seed


def seedings() -> int:
    """How often `set_seed` has been called."""
    return _Streams.seedings


def manual_seed(seed: int) -> Generator:
    """Seed the random operations, but not initializers or datasets, and return the global Generator."""
    return default_generator.manual_seed(seed)


def seed() -> int:
    """Seed the random operations unpredictably, and return the seed."""
    return default_generator.seed()


def initial_seed() -> int:
    """The seed that the global stream started from."""
    return default_generator.initial_seed()


def get_rng_state() -> Tensor:
    """The state of the global stream, for `set_rng_state`."""
    return default_generator.get_state()


def set_rng_state(state: Tensor) -> None:
    """Continue the global stream from where `get_rng_state` was called."""
    default_generator.set_state(state)
