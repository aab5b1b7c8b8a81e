"""Arrays that are only a shape and an initializer until their values are needed."""

import contextlib
import copy
import threading
import weakref
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from msjax._backend.eager.held import Form, Held, promised, to_device, weight_form

Fill = Callable[[], np.ndarray]


class _Thread(threading.local):
    postpones = False
    generator: np.random.Generator | None = None
    """The stream of the array that is being filled."""


thread = _Thread()
_lock = threading.RLock()


class _Filling:
    """The promise of one array. It refers to that only weakly, so an array that is replaced is freed at once."""

    is_open, failure = False, None

    def __init__(self, fill: Fill) -> None:
        self.fill = fill
        self.array: Callable[[], Held | None] = lambda: None

    def run(self) -> None:
        with _lock:
            if (array := self.array()) is not None and array.promise is self:
                array.receive(to_device(self.fill()))


def _promised(shape: tuple[int, ...], dtype: np.dtype, fill: Fill) -> Held:
    filling = _Filling(fill)
    (array,) = promised(filling, 0, [weight_form(Form(shape, dtype, shape))])
    filling.array, array._was_sent = weakref.ref(array), True  # Tensors may share it, so it is never donated
    return array


@contextlib.contextmanager
def postponing() -> Iterator[None]:
    """Within this, initializers do not run until their values are needed."""
    before, thread.postpones = thread.postpones, True
    try:
        yield
    finally:
        thread.postpones = before


def postponed(shape: tuple[int, ...], dtype: np.dtype, init: Callable[[np.ndarray], Any], seed: int) -> Held:
    """With a `seed` of its own, its values do not depend on which arrays are needed first, or at all."""
    init = copy.copy(init)

    def fill() -> np.ndarray:
        values, before = np.zeros(shape, dtype), (thread.postpones, thread.generator)
        thread.postpones, thread.generator = False, np.random.default_rng(seed)
        try:
            init(values)
        finally:
            thread.postpones, thread.generator = before
        return values

    return _promised(shape, dtype, fill)


def is_unfilled(array: Any) -> bool:
    """Whether `array` has not been filled yet."""
    return type(array) is Held and type(array.promise) is _Filling


def converted(array: Held, dtype: np.dtype) -> Held:
    """An unfilled array in another dtype of floats, still unfilled."""
    return _promised(array.shape, dtype, lambda: np.asarray(array).astype(dtype))
