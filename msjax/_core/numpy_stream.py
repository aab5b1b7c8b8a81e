"""NumPy's global random stream, which initializers take their seeds from and a dataset's functions borrow."""

import contextlib
import os
import threading
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import mtrand

_swapping = threading.Lock()
_set_aside: list[tuple[int, np.random.BitGenerator]] = []
"""The streams that have been replaced, the program's own first, each with the thread that did it."""

if hasattr(os, "register_at_fork"):  # a dataset's worker must not inherit the lock from a thread that it lacks
    os.register_at_fork(before=_swapping.acquire, after_in_parent=_swapping.release, after_in_child=_swapping.release)


@contextlib.contextmanager
def replaced_by(stream: np.random.BitGenerator) -> Iterator[None]:
    """Let `numpy.random` draw from `stream`. Only one thread at a time may do so."""
    with _swapping:
        _set_aside.append((threading.get_ident(), mtrand.get_bit_generator()))
        mtrand.set_bit_generator(stream)
    try:
        yield
    finally:
        with _swapping:
            mtrand.set_bit_generator(_set_aside.pop()[1])


def draw(method: str, *args: Any, **kwargs: Any) -> Any:
    """What the function `method` of `numpy.random` gives. A stream that another thread has put in is left alone."""
    with _swapping:
        is_borrowed = bool(_set_aside) and _set_aside[0][0] != threading.get_ident()
        return getattr(np.random.RandomState(_set_aside[0][1]) if is_borrowed else np.random, method)(*args, **kwargs)


def next_seed() -> int:
    """A seed. It takes as much of the stream as MindSpore's initializers do, so what follows is the same in both."""
    return int(draw("randint", 1, 2**63, dtype=np.int64))
