"""Where a pipeline's randomness comes from: the seed, the epoch and the sample, and nothing else."""

import contextlib
import random
import threading
from collections.abc import Iterator

import numpy as np

from msjax._core import numpy_stream, random as streams

DEFAULT_SEED = 5489
_GLOBALS_LOCK = threading.RLock()


class _Seed:
    """The datasets' own seed. A later call of `mindspore.set_seed` overrides it."""

    value: int | None = None
    seedings = 0
    eager = random.Random()


def set_seed(seed: int | None) -> None:
    """Seed pipelines, and transforms that are called directly."""
    _Seed.value, _Seed.seedings, _Seed.eager = seed, streams.seedings(), random.Random(seed)


def current_seed() -> int | None:
    """The seed that was set last, through `dataset.config` or `mindspore.set_seed`."""
    if _Seed.seedings != streams.seedings():
        set_seed(streams.get_seed())
    return _Seed.value


class _Sample(threading.local):
    key: int | None = None
    generator: random.Random | None = None


_sample = _Sample()


def set_sample_key(key: int | None) -> int | None:
    """Make `key` the seed of this thread's transforms, and return the key that it replaces."""
    previous, _sample.key, _sample.generator = _sample.key, key, None
    return previous


def draws() -> random.Random:
    """What a transform draws from: in a pipeline the sample's own stream, and otherwise a global one."""
    if _sample.key is None:
        current_seed()
        return _Seed.eager
    if _sample.generator is None:
        _sample.generator = random.Random(_sample.key)
    return _sample.generator


def seed_globals(key: int) -> None:
    """Seed `random` and `numpy.random`, which users' functions draw from."""
    random.seed(2 * key + 1)
    np.random.seed(key % 2**32)


def globals_state() -> object:
    """A value that changes whenever something draws from `random` or `numpy.random`."""
    _, key, *rest = np.random.get_state()
    return random.getstate(), np.asarray(key).tobytes(), rest


class PrivateGlobals:
    """A state of `random` and `numpy.random` for users' code in a pipeline, apart from the rest of the program's."""

    def __init__(self, key: int) -> None:
        self._numpy, self._python = np.random.MT19937(key), random.Random(key).getstate()

    @contextlib.contextmanager
    def in_use(self) -> Iterator[None]:
        """Swap this state in, and the program's back afterwards."""
        with _GLOBALS_LOCK, numpy_stream.replaced_by(self._numpy):
            python = random.getstate()
            try:
                random.setstate(self._python)
                yield
            finally:
                self._python = random.getstate()
                random.setstate(python)
