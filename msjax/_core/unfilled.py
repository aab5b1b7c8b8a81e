"""Arrays that are only a shape and a source, such as an initializer, until their values are needed."""

import contextlib
import copy
import threading
import weakref
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from msjax._backend.eager.forms import shared_form, weight_form
from msjax._backend.eager.held import Held, promised, to_device
from msjax._core import numpy_stream

Init = Callable[[np.ndarray], Any]

by_default = False
"""Whether the parallel mode postpones all initializers, since the arrays may not fit on one device."""


class _Thread(threading.local):
    postpones = False
    generator: np.random.Generator | None = None
    """The stream of the array that is being filled."""


thread = _Thread()
_lock = threading.RLock()


class Source:
    """The promise of one array. It refers to that only weakly, so an array that is replaced is freed at once."""

    is_open, failure = False, None
    _array: Callable[[], Held | None]

    def values(self) -> np.ndarray:
        """The whole array on the host, which nothing keeps."""
        raise NotImplementedError

    def run(self) -> None:
        """Give the array its values."""
        with _lock:
            if (array := self._array()) is not None and array.promise is self:
                array.receive(to_device(self.values()))

    def promise(self, shape: tuple[int, ...], dtype: np.dtype) -> Held:
        """The array."""
        (array,) = promised(self, [weight_form(shared_form(shape, dtype, shape))])
        self._array, array._was_sent = weakref.ref(array), True  # Tensors may share it, so it is never donated
        return array


class Filling(Source):
    """The `seed` decides the values, unless it is `None`: a user's initializer may draw from any stream."""

    def __init__(self, fill: Callable[[], np.ndarray], seed: int | None) -> None:
        self._fill, self.seed = fill, seed

    def values(self) -> np.ndarray:
        return self._fill()


@contextlib.contextmanager
def postponing() -> Iterator[None]:
    """Within this, initializers do not run until their values are needed."""
    before, thread.postpones = thread.postpones, True
    try:
        yield
    finally:
        thread.postpones = before


def is_postponing() -> bool:
    """Whether an initializer should wait. One that another is calling does not."""
    return (thread.postpones or by_default) and thread.generator is None


def _filled(shape: tuple[int, ...], dtype: np.dtype, init: Init, seed: int) -> np.ndarray:
    """With a `seed` of its own, the values do not depend on when they are needed, or which others are."""
    values, before = np.zeros(shape, dtype), thread.generator
    thread.generator = np.random.default_rng(seed)
    try:
        init(values)
    finally:
        thread.generator = before
    return values


def postponed(shape: tuple[int, ...], dtype: np.dtype, init: Init) -> Held:
    """What `init` would give now. Its seed is drawn now, unless it is known to need none."""
    init, is_own = copy.copy(init), type(init).__module__.startswith("msjax.")
    seed = 0 if is_own and not getattr(init, "_is_random_", True) else numpy_stream.next_seed()
    return Filling(lambda: _filled(shape, dtype, init, seed), seed if is_own else None).promise(shape, dtype)


def source_of(array: Any) -> Any:
    """The `Source` that `array` has yet to get its values from, or else `None`."""
    return array.promise if type(array) is Held and isinstance(array.promise, Source) else None


def is_unfilled(array: Any) -> bool:
    """Whether the initializer of `array` has not run yet."""
    return type(source_of(array)) is Filling


def passing_values(array: Any) -> np.ndarray:
    """The values of any array on the host. One that has a source does not keep them, if that can give them again."""
    source = source_of(array)
    is_repeatable = source is not None and (type(source) is not Filling or source.seed is not None)
    return source.values() if is_repeatable else np.asarray(array)


def converted(array: Held, dtype: np.dtype) -> Held:
    """An unfilled array in another dtype of floats, still unfilled."""
    return Filling(lambda: passing_values(array).astype(dtype), array.promise.seed).promise(array.shape, dtype)
