"""Random Tensors, drawn afresh on each call even when compiled.

They come from the stream that `set_seed` seeds. Calls that give a `seed` share that seed's own stream instead, so
they still differ from each other, and repeat from one run of the program to the next.
"""

from typing import Any

import jax.numpy as jnp
import numpy as np

from msjax._core import dtypes
from msjax._core.arguments import check_bool, check_float, check_int, check_ints, check_type, reject
from msjax._core.dispatch import Operand, call
from msjax._core.dtypes import Type
from msjax._core.promotion import result_type
from msjax._core.random import Generator, fixed_key, next_key
from msjax._core.tensor import Tensor
from msjax._kernels import random as kernels
from msjax.ops import _draws
from msjax.ops._draws import Source, draw, draw_floats, draw_integers
from msjax.ops._functions.state import in_place
from msjax.ops._shaping import spread


def rand(*size: Any, dtype: Type | None = None, seed: Source = None) -> Tensor:
    """Uniform on [0, 1).

    Args:
        seed: Draw from the stream of all calls with this seed, and not from the global one.

    Examples:
        >>> ops.rand(2, 3, dtype=ms.float16).dtype
        mindspore.float16
    """
    return draw_floats("rand", kernels.uniform, seed, spread(size), dtype, 0, 1)


def rand_like(input: Tensor, seed: Source = None, *, dtype: Type | None = None) -> Tensor:
    """`rand` with the shape of `input`, and by default its dtype."""
    return rand(check_type("rand_like", "input", input, Tensor).shape, dtype=dtype or input.dtype, seed=seed)


def randn(*size: Any, dtype: Type | None = None, seed: Source = None) -> Tensor:
    """Standard normal.

    Args:
        seed: Draw from the stream of all calls with this seed, and not from the global one.

    Examples:
        >>> ops.randn(2, 3).shape
        (2, 3)
    """
    return draw_floats("randn", kernels.normal, seed, spread(size), dtype, 0, 1)


def randn_like(input: Tensor, seed: Source = None, *, dtype: Type | None = None) -> Tensor:
    """`randn` with the shape of `input`. As in MindSpore, the default dtype is Float32."""
    return randn(check_type("randn_like", "input", input, Tensor).shape, dtype=dtype, seed=seed)


def randint(low: int, high: int, size: Any, seed: Source = None, *, dtype: Type | None = None) -> Tensor:
    """Integers in [low, high), by default Int64.

    Examples:
        >>> ops.randint(0, 10, (2, 3)).shape
        (2, 3)
    """
    if dtype is not None and dtypes.as_numpy(dtype).kind not in "iu":
        reject(ValueError, "randint", "dtype", "an integer type", dtype)
    return draw_integers("randint", seed, size, dtype, low, high)


def randint_like(input: Tensor, low: int, high: int, seed: Source = None, *, dtype: Type | None = None) -> Tensor:
    """`randint` with the shape of `input`, and by default its dtype."""
    return randint(
        low, high, check_type("randint_like", "input", input, Tensor).shape, seed, dtype=dtype or input.dtype
    )


def uniform(shape: Any, minval: Operand, maxval: Operand, seed: Source = None, dtype: Type = dtypes.float32) -> Tensor:
    """Uniform on [minval, maxval), of integers if `dtype` says so.

    Args:
        seed: Draw from the stream of all calls with this seed, and not from the global one.

    Examples:
        >>> ops.uniform((2, 3), Tensor(1.0), Tensor(2.0)).shape
        (2, 3)
    """
    if dtypes.as_type(dtype).is_floating_point:
        return draw("uniform", kernels.uniform, seed, shape, dtype, minval, maxval)
    return draw_integers("uniform", seed, shape, dtype, minval, maxval)


def standard_normal(shape: Any, seed: Source = None) -> Tensor:
    """Standard normal, in Float32."""
    return draw("standard_normal", kernels.normal, seed, shape, None, 0, 1)


def normal(shape: Any, mean: Operand, stddev: Operand, seed: Source = None) -> Tensor:
    """Normal. `shape` broadcasts with the parameters."""
    given = [parameter.dtype.dtype for parameter in (mean, stddev) if isinstance(parameter, Tensor)]
    return draw("normal", kernels.normal, seed, shape, result_type([np.dtype(np.float32), *given]), mean, stddev)


def standard_laplace(shape: Any, seed: Source = None) -> Tensor:
    """Laplace with mean 0 and scale 1, in Float32."""
    return laplace(shape, 0, 1, seed)


def laplace(shape: Any, mean: Operand, lambda_param: Operand, seed: Source = None) -> Tensor:
    """Laplace with scale `lambda_param`. `shape` broadcasts with the parameters."""
    return draw("laplace", kernels.laplace, seed, shape, None, mean, lambda_param)


def gamma(shape: Any, alpha: Tensor, beta: Tensor, seed: Source = None) -> Tensor:
    """Gamma with shape parameter `alpha` and scale `beta`. `shape` broadcasts with them."""
    return draw("gamma", kernels.gamma, seed, shape, None, alpha, beta)


def random_gamma(shape: Any, alpha: Tensor, seed: Source = None) -> Tensor:
    """Gamma with scale 1. The result's shape is `shape` followed by that of `alpha`."""
    sizes = check_ints("random_gamma", "shape", shape) + check_type("random_gamma", "alpha", alpha, Tensor).shape
    return draw_floats("random_gamma", kernels.gamma, seed, sizes, alpha.dtype, alpha, 1)


def poisson(shape: Any, mean: Tensor, seed: Source = None) -> Tensor:
    """Poisson, in Int32. `shape` broadcasts with `mean`."""
    _draws.check_values("poisson", "mean", mean, "at least 0", lambda values: values >= 0)
    return draw("poisson", kernels.poisson, seed, shape, dtypes.int32, mean)


def random_poisson(shape: Any, rate: Tensor, seed: Source = None, dtype: Type = dtypes.float32) -> Tensor:
    """Poisson. The result's shape is `shape` followed by that of `rate`."""
    sizes = check_ints("random_poisson", "shape", shape) + check_type("random_poisson", "rate", rate, Tensor).shape
    _draws.check_values("random_poisson", "rate", rate, "at least 0", lambda values: values >= 0)
    return draw("random_poisson", kernels.poisson, seed, sizes, dtype, rate)


def bernoulli(input: Tensor, p: Operand = 0.5, seed: Source = None) -> Tensor:
    """Ones with probability `p`, and otherwise zeros, in the shape and dtype of `input`."""
    return _draws.draw_bernoulli("bernoulli", None if seed == -1 else seed, input, p)


def bernoulli_ext(input: Tensor, *, generator: Generator | None = None) -> Tensor:
    """Ones with the probabilities in `input`, and otherwise zeros."""
    return _draws.draw_bernoulli("bernoulli", generator, input, input)


def multinomial(input: Tensor, num_samples: int, replacement: bool = True, seed: Source = None) -> Tensor:
    """Int32 indices into each row of `input`, with chances in proportion to its elements."""
    return _draws.draw_indices("multinomial", next_key(seed), input, num_samples, replacement, dtypes.int32)


def multinomial_with_replacement(
    x: Tensor, seed: int | Tensor, offset: int | Tensor, numsamples: int, replacement: bool = False
) -> Tensor:
    """`multinomial` in Int64. `seed` and `offset` fix the draw, unless they are -1 and 0."""
    owner = "multinomial_with_replacement"
    return _draws.draw_indices(owner, _key_at(owner, seed, offset), x, numsamples, replacement, dtypes.int64)


def random_categorical(logits: Tensor, num_sample: int, seed: int = 0, dtype: Type = dtypes.int64) -> Tensor:
    """Indices into each row of `logits`, with chances softmax(logits). A `seed` other than 0 fixes the draw."""
    count = check_int("random_categorical", "num_sample", num_sample, 0)
    key = fixed_key(seed) if check_int("random_categorical", "seed", seed) else next_key()
    return call(kernels.categorical, key, logits, count=count, dtype=dtypes.as_numpy(dtype))


def randperm(n: int | Tensor, seed: int = 0, offset: int = 0, dtype: Type = dtypes.int64) -> Tensor:
    """The numbers below `n` in a random order. As in MindSpore, every call gives the same unless `seed` is -1."""
    return _draws.draw_permutation("randperm", _key_at("randperm", seed, offset), n, dtype)


def _key_at(owner: str, seed: Any, offset: Any) -> Tensor:
    position = check_int(owner, "seed", seed), check_int(owner, "offset", offset)
    return next_key() if position == (-1, 0) else fixed_key(*position)


def shuffle(x: Tensor, seed: Source = None) -> Tensor:
    """`x` in a random order along its first axis."""
    return call(kernels.shuffle, next_key(seed), x)


def choice_with_mask(input_x: Tensor, count: int = 256, seed: Source = None) -> tuple[Tensor, Tensor]:
    """The Int32 positions of up to `count` true elements, chosen at random, and which of the rows hold one."""
    count = check_int("choice_with_mask", "count", count, 1)
    return call(kernels.choice_with_mask, next_key(seed), input_x, count=count)


def uniform_candidate_sampler(
    true_classes: Tensor,
    num_true: int,
    num_sampled: int,
    unique: bool,
    range_max: int,
    seed: Source = 0,
    remove_accidental_hits: bool = False,
) -> tuple[Tensor, Tensor, Tensor]:
    """Classes below `range_max`, and how often each true class and each of them is expected in such a sample."""
    settings = true_classes, num_true, num_sampled, unique, range_max
    owner = "uniform_candidate_sampler"
    return _draws.draw_candidates(owner, seed or None, *settings, zipf=False, remove_hits=remove_accidental_hits)


def log_uniform_candidate_sampler(
    true_classes: Tensor,
    num_true: int = 1,
    num_sampled: int = 5,
    unique: bool = True,
    range_max: int = 5,
    seed: Source = 0,
) -> tuple[Tensor, Tensor, Tensor]:
    """Like `uniform_candidate_sampler`, with the chance of class k in proportion to log((k + 2) / (k + 1))."""
    settings = true_classes, num_true, num_sampled, unique, range_max
    return _draws.draw_candidates("log_uniform_candidate_sampler", seed or None, *settings, zipf=True)


def rrelu(input: Tensor, lower: float = 1 / 8, upper: float = 1 / 3) -> Tensor:
    """`leaky_relu` with a slope for each element, drawn uniformly from [lower, upper]."""
    bounds = check_float("rrelu", "lower", lower), check_float("rrelu", "upper", upper, f"[{lower}, inf]")
    return call(kernels.rrelu, next_key(), input, *bounds)


def gumbel_softmax(logits: Tensor, tau: float = 1.0, hard: bool = False, dim: int = -1) -> Tensor:
    """softmax((logits + Gumbel noise) / tau). With `hard` the result is one-hot, and keeps the soft one's gradient."""
    owner = "gumbel_softmax"
    tau, hard = check_float(owner, "tau", tau, "(0, inf)"), check_bool(owner, "hard", hard)
    return call(kernels.gumbel_softmax, next_key(), logits, tau, hard=hard, axis=check_int(owner, "dim", dim))


def dropout(input: Tensor, p: float = 0.5, training: bool = True, seed: Source = None) -> Tensor:
    """Zero each element with probability `p`, and scale the others by 1 / (1 - p)."""
    return _draws.drop("dropout", input, p, training, seed)


def dropout1d(input: Tensor, p: float = 0.5, training: bool = True) -> Tensor:
    """`dropout` of whole channels of (N, C, L) or (C, L)."""
    return _draws.drop("dropout1d", input, p, training, shared=1)


def dropout2d(input: Tensor, p: float = 0.5, training: bool = True) -> Tensor:
    """`dropout` of whole channels of (N, C, H, W) or (C, H, W)."""
    return _draws.drop("dropout2d", input, p, training, shared=2)


def dropout3d(input: Tensor, p: float = 0.5, training: bool = True) -> Tensor:
    """`dropout` of whole channels of (N, C, D, H, W) or (C, D, H, W)."""
    return _draws.drop("dropout3d", input, p, training, shared=3)


def uniform_(input: Tensor, from_: Operand = 0, to: Operand = 1, *, generator: Generator | None = None) -> Tensor:
    """Fill `input` uniformly from [from_, to)."""
    check_type("uniform_", "input", input, Tensor)
    if not isinstance(from_, Tensor):
        _draws.check_values("uniform_", "to", to, f"at least 'from_', {from_}", lambda values: values >= from_)
    return in_place(input, draw("uniform_", kernels.uniform, generator, input.shape, input.dtype, from_, to))


def normal_(input: Tensor, mean: float = 0, std: float = 1, *, generator: Generator | None = None) -> Tensor:
    """Fill `input` from a normal distribution."""
    check_type("normal_", "input", input, Tensor)
    _draws.check_values("normal_", "std", std, "at least 0", lambda values: values >= 0)
    return in_place(input, draw("normal_", kernels.normal, generator, input.shape, input.dtype, mean, std))


def exponential_(input: Tensor, lambd: float = 1, *, generator: Generator | None = None) -> Tensor:
    """Fill `input` from the exponential distribution with mean 1 / lambd."""
    check_type("exponential_", "input", input, Tensor)
    rate = check_float("exponential_", "lambd", lambd, "(0, inf]")
    return in_place(input, draw_floats("exponential_", kernels.exponential, generator, input.shape, input.dtype, rate))


def bernoulli_(input: Tensor, p: Operand = 0.5, *, generator: Generator | None = None) -> Tensor:
    """Fill `input` with ones at probability `p`, and otherwise zeros."""
    return in_place(input, _draws.draw_bernoulli("bernoulli_", generator, input, p))


def random_(input: Tensor, from_: int = 0, to: int | None = None, *, generator: Generator | None = None) -> Tensor:
    """Fill `input` with whole numbers in [from_, to). By default they go as far as its dtype holds every one."""
    dtype = input.dtype.dtype
    if to is None and input.dtype.is_floating_point:
        to = 2 ** (jnp.finfo(dtype).nmant + 1) + 1
    elif to is None:
        to = 2 if dtype.kind == "b" else min(np.iinfo(dtype).max + 1, 2**63 - 1)
    return in_place(input, draw_integers("random_", generator, input.shape, dtype, from_, to))
