"""The private helpers with which libraries write initializers of their own."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from msjax._core import initializers
from msjax._core.initializers import Initializer
from msjax._core.random import host_generator

_INITIALIZER_ALIAS = initializers._BY_NAME


def _register(*aliases: str) -> Callable[[type[Initializer]], type[Initializer]]:
    """Let `initializer` find a class by its name and by `aliases`. A name that is taken keeps its meaning."""

    def register(kind: type[Initializer]) -> type[Initializer]:
        for name in (kind.__name__, *aliases):
            initializers._BY_NAME.setdefault(name.lower(), kind)
        return kind

    return register


def _assignment(arr: np.ndarray, num: ArrayLike) -> np.ndarray:
    arr[...] = num
    return arr


def _init_random_normal(mean: float, sigma: float, shape: Sequence[int]) -> np.ndarray:
    return host_generator().normal(mean, sigma, shape).astype(np.float32)


def _init_random_uniform(a: float, b: float, shape: Sequence[int]) -> np.ndarray:
    return host_generator().uniform(a, b, shape).astype(np.float32)


def _init_truncated_normal(a: float, b: float, mean: float, sigma: float, shape: Sequence[int]) -> np.ndarray:
    values = np.empty(shape, np.float32)
    initializers._truncated_normal(values, sigma, mean, a, b)
    return values
