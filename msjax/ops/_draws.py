"""The argument handling that all spellings of the random operations share."""

from collections.abc import Callable
from typing import Any

import numpy as np

from msjax._core import dtypes
from msjax._core.arguments import check_bool, check_float, check_int, check_ints, check_type, reject
from msjax._core.checks import check_elements
from msjax._core.dispatch import call
from msjax._core.random import Generator, next_key
from msjax._core.tensor import Tensor
from msjax._kernels import random as kernels

Source = int | Generator | None
"""Where a draw comes from: see `next_key`."""


def draw(owner: str, kernel: Callable[..., Any], source: Source, shape: Any, dtype: Any, *parameters: Any) -> Tensor:
    """Values of a distribution, by default in Float32."""
    sizes = check_ints(owner, "shape", shape, minimum=0)
    return call(kernel, next_key(source), *parameters, shape=sizes, dtype=dtypes.as_numpy(dtype, dtypes.float32))


def draw_floats(
    owner: str, kernel: Callable[..., Any], source: Source, shape: Any, dtype: Any, *parameters: Any
) -> Tensor:
    """`draw`, for a continuous distribution."""
    if dtype is not None and not dtypes.as_type(dtype).is_floating_point:
        reject(ValueError, owner, "dtype", "a floating-point type", dtype)
    return draw(owner, kernel, source, shape, dtype, *parameters)


def draw_integers(owner: str, source: Source, shape: Any, dtype: Any, low: Any, high: Any) -> Tensor:
    """Whole numbers in [low, high), by default in Int64."""
    target = dtypes.as_numpy(dtype, dtypes.int64)
    if not isinstance(low, Tensor):
        low = check_int(owner, "low", low)
    if not isinstance(high, Tensor):
        high = check_int(owner, "high", high)
    if isinstance(low, int) and isinstance(high, int):
        if high <= low:
            reject(ValueError, owner, "high", f"above 'low', {low}", high)
        limits = np.iinfo(target if target.kind in "iu" else np.int64)
        if low < limits.min or high > min(limits.max + 1, 2**63 - 1):
            reject(ValueError, owner, "high", f"such that [{low}, high) fits {dtypes.as_type(limits.dtype)}", high)
    else:
        check_values(owner, "high - low", high - low, "positive", lambda span: span > 0)
    return draw(owner, kernels.randint, source, shape, target, low, high)


def check_values(owner: str, name: str, value: Any, expected: str, test: Callable[[Any], Any]) -> None:
    """Raise ValueError unless a number or a Tensor passes `test` everywhere."""
    if value is None:
        reject(TypeError, owner, name, "a Tensor or a number", value)
    if isinstance(value, Tensor):
        check_elements(ValueError, owner, name, expected, lambda values: ~test(values), value)
    elif not np.all(test(np.asarray(value))):
        reject(ValueError, owner, name, expected, value)


def draw_bernoulli(owner: str, source: Source, like: Tensor, p: Any) -> Tensor:
    """Zeros and ones with the shape and dtype of `like`."""
    check_type(owner, "input", like, Tensor)
    check_values(owner, "p", p, "in [0, 1]", lambda values: (values >= 0) & (values <= 1))
    return draw(owner, kernels.bernoulli, source, like.shape, like.dtype, p)


def draw_indices(owner: str, key: Tensor, weights: Tensor, count: int, replacement: bool, dtype: Any) -> Tensor:
    """`count` indices into each row of `weights`."""
    check_type(owner, "input", weights, Tensor)
    expected = "finite weights that are not negative, with a positive sum in each row"
    check_values(owner, "input", weights, expected, lambda w: (w - w == 0) & (w >= 0) & w.any(-1, keepdims=True))
    return call(
        kernels.multinomial,
        key,
        weights,
        count=check_int(owner, "num_samples", count, 1),
        replacement=check_bool(owner, "replacement", replacement),
        dtype=dtypes.as_numpy(dtype),
    )


def draw_permutation(owner: str, key: Tensor, n: Any, dtype: Any, **padding: int) -> Tensor:
    """The numbers below `n` in a random order."""
    n, target = check_int(owner, "n", n, 0), dtypes.as_numpy(dtype)
    if target.kind in "iu" and n - 1 > np.iinfo(target).max:
        reject(ValueError, owner, "n", f"small enough for {dtype}", n)
    return call(kernels.randperm, key, n=n, dtype=target, **padding)


def draw_candidates(
    owner: str, source: Source, classes: Tensor, num_true: int, count: int, unique: bool, range_max: int, **kind: bool
) -> tuple[Tensor, Tensor, Tensor]:
    """Classes for a sampled loss, with the expected counts of the true ones and of the sampled ones."""
    if check_type(owner, "true_classes", classes, Tensor).shape[1:] != (num_true,):
        reject(ValueError, owner, "true_classes", f"of shape (batch, {num_true})", classes)
    count = check_int(owner, "num_sampled", count, 1)
    range_max = check_int(owner, "range_max", range_max, count if check_bool(owner, "unique", unique) else 1)
    key = next_key(source)
    return call(kernels.sample_candidates, key, classes, count=count, unique=unique, range_max=range_max, **kind)


def drop(owner: str, input: Tensor, p: float, training: bool, source: Source = None, shared: int = 0) -> Tensor:
    """Dropout. With `shared` spatial axes it drops whole channels, of one example or a batch of them."""
    p = check_float(owner, "p", p, "[0, 1]")
    if not check_bool(owner, "training", training) or p == 0:
        return input
    if shared and check_type(owner, "input", input, Tensor).ndim - shared not in (1, 2):
        reject(ValueError, owner, "input", f"{shared + 1}-d or {shared + 2}-d", input)
    return call(kernels.dropout, input, next_key(source), p, shared=shared)
