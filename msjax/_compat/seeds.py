"""The private helpers that make seeds, and that fill arrays from one."""

from typing import Any

import numpy as np

from msjax._core.random import host_generator
from msjax.ops._primitives.primitive import Primitive


def _get_graph_seed(op_seed: int | None, kernel_name: str) -> tuple[int, int]:
    """The two seeds for a random primitive. With zeros it draws from the global stream, which `set_seed` seeds."""
    return 0, op_seed or 0


_get_seed = _get_graph_seed


def _set_prim_op_user_data(prim: Primitive, key: str, value: Any) -> Primitive:
    return prim.add_prim_attr(key, value)


def _numpy_seed() -> int:
    return int(host_generator().integers(1, 2**63))


def _random_normal(seed: int, arr: np.ndarray, mean: float, sigma: float) -> None:
    arr[...] = np.random.default_rng(seed).normal(mean, sigma, arr.shape)


def _random_uniform(seed: int, arr: np.ndarray, a: float, b: float) -> None:
    arr[...] = np.random.default_rng(seed).uniform(a, b, arr.shape)


def _truncated_normal(seed: int, arr: np.ndarray, a: float, b: float, mean: float, sigma: float) -> None:
    from scipy.stats import truncnorm  # slow to import

    bounds = (a - mean) / sigma, (b - mean) / sigma
    arr[...] = truncnorm.rvs(*bounds, mean, sigma, arr.shape, random_state=np.random.default_rng(seed))
