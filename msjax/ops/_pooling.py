"""Pooling in any number of dimensions, for the functions, primitives and layers that differ only in their defaults."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from msjax._core.arguments import check_bool, check_float, check_int, check_type, reject
from msjax._core.checks import check_indices
from msjax._core.dispatch import call
from msjax._core.tensor import Tensor
from msjax._kernels import adaptive_pooling, pooling as kernels
from msjax.ops._functions.random import rand
from msjax.ops._reducing import INT32, INT64
from msjax.ops._windows import Sizes, check_sizes, pool_settings

Target = int | Sequence[int | None]
"""An output size, in which `None` keeps an axis as it is."""


def max_pool(
    owner: str,
    rank: int,
    x: Tensor,
    kernel_size: Sizes,
    stride: Sizes | None,
    padding: Sizes,
    dilation: Sizes,
    ceil_mode: bool,
    return_indices: bool,
) -> Any:
    """The maxima, and with `return_indices` their positions."""
    settings = pool_settings(owner, rank, kernel_size, stride, "pad", padding, ceil_mode)
    settings["dilation"] = check_sizes(owner, "dilation", dilation, rank)
    if check_bool(owner, "return_indices", return_indices):
        return call(kernels.max_pool_with_indices, x, **settings, dtype=INT64)
    return call(kernels.max_pool, x, **settings)


def average_settings(owner: str, count_include_pad: bool, divisor_override: int | None) -> dict[str, Any]:
    """What `avg_pool` takes besides the `pool_settings`."""
    divisor = None if divisor_override is None else check_int(owner, "divisor_override", divisor_override, 1)
    return {"count_padding": check_bool(owner, "count_include_pad", count_include_pad), "divisor": divisor}


def avg_pool(
    owner: str,
    rank: int,
    x: Tensor,
    kernel_size: Sizes,
    stride: Sizes | None,
    padding: Sizes,
    ceil_mode: bool,
    count_include_pad: bool,
    divisor_override: int | None,
) -> Tensor:
    """The means."""
    settings = pool_settings(owner, rank, kernel_size, stride, "pad", padding, ceil_mode)
    return call(kernels.avg_pool, x, **settings, **average_settings(owner, count_include_pad, divisor_override))


def lp_pool(
    owner: str, rank: int, x: Tensor, norm_type: float, kernel_size: Sizes, stride: Sizes | None, ceil_mode: bool
) -> Tensor:
    """The p-th roots of the sums of p-th powers."""
    if not check_float(owner, "norm_type", norm_type, "(-inf, inf)"):
        reject(ValueError, owner, "norm_type", "other than 0", norm_type)
    settings = pool_settings(owner, rank, kernel_size, stride, "valid", 0, ceil_mode)
    del settings["padding"]
    return call(kernels.lp_pool, x, power=float(norm_type), **settings)


def max_unpool(
    owner: str,
    rank: int,
    x: Tensor,
    indices: Tensor,
    kernel_size: Sizes,
    stride: Sizes | None,
    padding: Sizes,
    output_size: Sequence[int] | None,
) -> Tensor:
    """Zeros, with `x` at the flat positions `indices`."""
    check_type(owner, "indices", indices, Tensor)
    if check_type(owner, "x", x, Tensor).ndim not in (rank + 1, rank + 2):
        reject(ValueError, owner, "x", f"a Tensor of {rank + 1} or {rank + 2} dimensions", x)
    window = check_sizes(owner, "kernel_size", kernel_size, rank)
    steps = check_sizes(owner, "stride", stride or window, rank)
    margins = check_sizes(owner, "padding", padding, rank, minimum=0)
    size = tuple((np.subtract(x.shape[-rank:], 1) * steps + window - np.multiply(margins, 2)).tolist())
    if output_size:
        asked = check_sizes(owner, "output_size", output_size[-rank:], rank)
        if tuple(output_size[:-rank]) not in ((), x.shape[:-rank]) or (abs(np.subtract(asked, size)) >= steps).any():
            reject(ValueError, owner, "output_size", f"within a stride of {x.shape[:-rank] + size}", output_size)
        size = asked
    check_indices(owner, "indices", indices, 0, math.prod(size), RuntimeError)
    return call(kernels.max_unpool, x, indices, size=size)


def check_target(owner: str, output_size: Any, rank: int) -> tuple[int | None, ...]:
    """The `output_size` of adaptive pooling."""
    sizes = output_size.tolist() if isinstance(output_size, Tensor) else output_size
    sizes = sizes if isinstance(sizes, list | tuple) else [check_int(owner, "output_size", sizes)] * rank
    if len(sizes) != rank:
        reject(ValueError, owner, "output_size", f"an int or {rank} ints", output_size)
    return tuple([None if size in (None, -1) else check_int(owner, "output_size", size, 1) for size in sizes])


def adaptive_avg_pool(owner: str, rank: int, x: Tensor, output_size: Target) -> Tensor:
    """The means of as many windows as `output_size` says."""
    return call(adaptive_pooling.adaptive_avg_pool, x, size=check_target(owner, output_size, rank))


def adaptive_max_pool(owner: str, rank: int, x: Tensor, output_size: Target | Tensor, return_indices: bool) -> Any:
    """The maxima of as many windows as `output_size` says. Their positions are Int32 in 3 dimensions, else Int64."""
    dtype = (INT32 if rank == 3 else INT64) if check_bool(owner, "return_indices", return_indices) else None
    return call(adaptive_pooling.adaptive_max_pool, x, size=check_target(owner, output_size, rank), dtype=dtype)


def fractional_max_pool(
    owner: str,
    rank: int,
    x: Tensor,
    kernel_size: Sizes,
    output_size: Sizes | None,
    output_ratio: Any,
    return_indices: bool,
    samples: Tensor | None,
) -> Any:
    """The maxima of randomly spaced windows. `output_size` wins over `output_ratio`."""
    check_type(owner, "input", x, Tensor)
    if output_size is None:
        ratios = output_ratio if isinstance(output_ratio, list | tuple) else [output_ratio] * rank
        if output_ratio is None or len(ratios) != rank:
            reject(
                ValueError, owner, "output_ratio", f"a float or {rank} floats if 'output_size' is None", output_ratio
            )
        ratios = [check_float(owner, "output_ratio", ratio, "(0, 1)") for ratio in ratios]
        output_size = [int(length * ratio) for length, ratio in zip(x.shape[-rank:], ratios, strict=False)]
    window, size = (
        check_sizes(owner, "kernel_size", kernel_size, rank),
        check_sizes(owner, "output_size", output_size, rank),
    )
    samples = rand(*x.shape[:-rank], rank) if samples is None else samples
    result = call(adaptive_pooling.fractional_max_pool, x, samples, window=window, size=size)
    return result if check_bool(owner, "return_indices", return_indices) else result[0]
