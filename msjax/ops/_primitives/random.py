"""Random primitives."""

import math
from typing import Any

import numpy as np

from msjax._core import dtypes
from msjax._core.arguments import check_float, check_int, check_ints, check_type, reject
from msjax._core.dispatch import Operand, call
from msjax._core.dtypes import Type
from msjax._core.random import SeededStream, next_key
from msjax._core.tensor import Tensor
from msjax._kernels import random as kernels
from msjax.ops import _draws
from msjax.ops._functions import random
from msjax.ops._primitives.primitive import PlainPrimitive, Primitive


class _Seeded(Primitive):
    """Draws from a stream of its own, or from the global one if both seeds are 0."""

    def __init__(self, seed: int = 0, seed2: int = 0) -> None:
        self.seed, self.seed2 = check_int(self.name, "seed", seed, 0), check_int(self.name, "seed2", seed2, 0)
        self._stream = SeededStream(seed, seed2) if seed or seed2 else None


class StandardNormal(_Seeded):
    """`ops.standard_normal` as a primitive.

    A call takes the shape. With a `seed` or a `seed2` other than 0, it has a random stream of its own.

    Examples:
        >>> ops.StandardNormal(seed=1)((2, 3)).shape
        (2, 3)
    """

    def __call__(self, shape: Any) -> Tensor:
        return random.standard_normal(shape, self._stream)


class StandardLaplace(_Seeded):
    """`ops.standard_laplace` as a primitive."""

    def __call__(self, shape: Any) -> Tensor:
        return random.standard_laplace(shape, self._stream)


class UniformReal(_Seeded):
    """Uniform on [0, 1), in Float32.

    A call takes the shape. With a `seed` or a `seed2` other than 0, it has a random stream of its own.

    Examples:
        >>> ops.UniformReal()((2, 3)).shape
        (2, 3)
    """

    def __call__(self, shape: Any) -> Tensor:
        return random.rand(shape, seed=self._stream)


class UniformInt(_Seeded):
    """Int32 values in [minval, maxval)."""

    def __call__(self, shape: Any, minval: Tensor, maxval: Tensor) -> Tensor:
        return random.uniform(shape, minval, maxval, self._stream, dtypes.int32)


class Gamma(_Seeded):
    """`ops.gamma` as a primitive."""

    def __call__(self, shape: Any, alpha: Tensor, beta: Tensor) -> Tensor:
        return random.gamma(shape, alpha, beta, self._stream)


class RandomGamma(_Seeded):
    """`ops.random_gamma` as a primitive."""

    def __call__(self, shape: Any, alpha: Tensor) -> Tensor:
        return random.random_gamma(shape, alpha, self._stream)


class Poisson(_Seeded):
    """`ops.poisson` as a primitive."""

    def __call__(self, shape: Any, mean: Tensor) -> Tensor:
        return random.poisson(shape, mean, self._stream)


class RandomShuffle(_Seeded):
    """`ops.shuffle` as a primitive."""

    def __call__(self, x: Tensor) -> Tensor:
        return random.shuffle(x, self._stream)


class RandomPoisson(_Seeded):
    """`ops.random_poisson` as a primitive."""

    def __init__(self, seed: int = 0, seed2: int = 0, dtype: Type = dtypes.int64) -> None:
        super().__init__(seed, seed2)
        self.dtype = dtype

    def __call__(self, shape: Any, rate: Tensor) -> Tensor:
        return random.random_poisson(shape, rate, self._stream, self.dtype)


class Multinomial(_Seeded):
    """`ops.multinomial`, with replacement."""

    def __init__(self, seed: int = 0, seed2: int = 0, dtype: Type = dtypes.int32) -> None:
        super().__init__(seed, seed2)
        self.dtype = dtype

    def __call__(self, x: Tensor, num_samples: int) -> Tensor:
        return _draws.draw_indices(self.name, next_key(self._stream), x, num_samples, True, self.dtype)


class TruncatedNormal(_Seeded):
    """Standard normal, cut off at ±2."""

    def __init__(self, dtype: Type = dtypes.float32, seed: int = 0, seed2: int = 0) -> None:
        super().__init__(seed, seed2)
        self.dtype = dtype

    def __call__(self, shape: Any) -> Tensor:
        return _draws.draw_floats(self.name, kernels.truncated_normal, self._stream, shape, self.dtype, 0, 1, -2, 2)


class ParameterizedTruncatedNormal(_Seeded):
    """Normal, cut off at `min` and `max`. Each parameter is one number, or one for each index of the first axis."""

    def __call__(self, shape: Any, mean: Tensor, stdevs: Tensor, min: Tensor, max: Tensor) -> Tensor:
        parameters = mean, stdevs, min, max
        return _draws.draw_floats(self.name, kernels.truncated_normal, self._stream, shape, mean.dtype, *parameters)


class RandomChoiceWithMask(_Seeded):
    """`ops.choice_with_mask` as a primitive."""

    def __init__(self, count: int = 256, seed: int = 0, seed2: int = 0) -> None:
        super().__init__(seed, seed2)
        self.count = check_int(self.name, "count", count, 1)

    def __call__(self, input_x: Tensor) -> tuple[Tensor, Tensor]:
        return random.choice_with_mask(input_x, self.count, self._stream)


class Bernoulli(_Seeded):
    """`ops.bernoulli` as a primitive. A seed of -1 means the global stream."""

    def __init__(self, seed: int = -1, offset: int = 0) -> None:
        super().__init__(check_int(self.name, "seed", seed, -1) + 1, offset)
        self.seed, self.offset = seed, offset

    def __call__(self, x: Tensor, p: Operand) -> Tensor:
        return random.bernoulli(x, p, self._stream)


class UniformCandidateSampler(_Seeded):
    """`ops.uniform_candidate_sampler` as a primitive."""

    def __init__(
        self,
        num_true: int,
        num_sampled: int,
        unique: bool,
        range_max: int,
        seed: int = 0,
        remove_accidental_hits: bool = False,
    ) -> None:
        super().__init__(seed)
        self.num_true, self.num_sampled, self.unique, self.range_max = num_true, num_sampled, unique, range_max
        self.remove_accidental_hits = remove_accidental_hits

    def __call__(self, true_classes: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        settings = self.num_true, self.num_sampled, self.unique, self.range_max
        return random.uniform_candidate_sampler(true_classes, *settings, self._stream, self.remove_accidental_hits)


class LogUniformCandidateSampler(_Seeded):
    """`ops.log_uniform_candidate_sampler` as a primitive."""

    def __init__(
        self, num_true: int = 1, num_sampled: int = 5, unique: bool = True, range_max: int = 5, seed: int = 0
    ) -> None:
        super().__init__(seed)
        self.num_true, self.num_sampled, self.unique, self.range_max = num_true, num_sampled, unique, range_max

    def __call__(self, true_classes: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        settings = self.num_true, self.num_sampled, self.unique, self.range_max
        return random.log_uniform_candidate_sampler(true_classes, *settings, self._stream)


class ComputeAccidentalHits(Primitive):
    """Where sampled candidates equal true classes: the rows, the candidates' positions, and a very negative weight.

    The number of hits depends on the values, so it works eagerly.
    """

    def __init__(self, num_true: int = 1) -> None:
        self.num_true = check_int(self.name, "num_true", num_true, 1)

    def __call__(self, true_classes: Tensor, sampled_candidates: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        if true_classes.shape[1:] != (self.num_true,):
            reject(ValueError, self.name, "true_classes", f"of shape (batch, {self.num_true})", true_classes)
        rows, _, positions = (true_classes[..., None] == sampled_candidates)._host(self.name).nonzero()
        weights = np.full(len(rows), np.finfo(np.float32).min)
        return Tensor(rows, true_classes.dtype), Tensor(positions, true_classes.dtype), Tensor(weights)


class MultinomialWithReplacement(Primitive):
    """`ops.multinomial_with_replacement` as a primitive."""

    def __init__(self, numsamples: int, replacement: bool = False) -> None:
        self.numsamples, self.replacement = numsamples, replacement

    def __call__(self, x: Tensor, seed: Tensor, offset: Tensor) -> Tensor:
        return random.multinomial_with_replacement(x, seed, offset, self.numsamples, self.replacement)


class RandomCategorical(Primitive):
    """`ops.random_categorical` as a primitive."""

    def __init__(self, dtype: Type = dtypes.int64) -> None:
        self.dtype = dtype

    def __call__(self, logits: Tensor, num_sample: int, seed: int = 0) -> Tensor:
        return random.random_categorical(logits, num_sample, seed, self.dtype)


class Randperm(Primitive):
    """The numbers below `n` in a random order, followed by `pad` up to `max_length`. It needs the value of `n`."""

    def __init__(self, max_length: int = 1, pad: int = -1, dtype: Type = dtypes.int32) -> None:
        self.max_length = check_int(self.name, "max_length", max_length, 1)
        self.pad, self.dtype = check_int(self.name, "pad", pad), dtype

    def __call__(self, n: Tensor) -> Tensor:
        if (count := check_int(self.name, "n", n)) > self.max_length:
            reject(ValueError, self.name, "n", f"at most 'max_length', {self.max_length}", count)
        return _draws.draw_permutation(self.name, next_key(), count, self.dtype, length=self.max_length, pad=self.pad)


class RandpermV2(Primitive):
    """`ops.randperm` as a primitive."""

    def __init__(self, seed: int = 0, offset: int = 0, dtype: Type = dtypes.int64) -> None:
        self.seed, self.offset, self.dtype = seed, offset, dtype

    def __call__(self, n: int | Tensor) -> Tensor:
        return random.randperm(n, self.seed, self.offset, self.dtype)


class NonDeterministicInts(Primitive):
    """Integers from the whole range of `dtype`."""

    def __init__(self, dtype: Type = dtypes.int64) -> None:
        if dtypes.as_numpy(dtype).kind not in "iu":
            reject(TypeError, self.name, "dtype", "an integer type", dtype)
        self.dtype = dtype

    def __call__(self, shape: Any) -> Tensor:
        return _draws.draw(self.name, kernels.bits, None, shape, self.dtype)


class Cauchy(Primitive):
    """Cauchy with scale `sigma`, in Float32."""

    def __init__(self, size: Any, median: float = 0.0, sigma: float = 1.0) -> None:
        self.size, self.median, self.sigma = size, median, sigma

    def __call__(self) -> Tensor:
        return _draws.draw(self.name, kernels.cauchy, None, self.size, None, self.median, self.sigma)


class LogNormalReverse(Primitive):
    """Values whose logarithms are normal, in the shape and dtype of the input."""

    def __init__(self, mean: float = 1.0, std: float = 2.0) -> None:
        self.mean, self.std = mean, std

    def __call__(self, input: Tensor) -> Tensor:
        return _draws.draw_floats(self.name, kernels.log_normal, None, input.shape, input.dtype, self.mean, self.std)


class Dropout(_Seeded):
    """Keeps each element with probability `keep_prob`. Gives the scaled result, and a mask in the same dtype."""

    def __init__(self, keep_prob: float = 0.5, Seed0: int = 0, Seed1: int = 0) -> None:
        super().__init__(Seed0, Seed1)
        self.keep_prob = check_float(self.name, "keep_prob", keep_prob, "(0, 1]")

    def __call__(self, x: Tensor) -> tuple[Tensor, Tensor]:
        result, kept = call(kernels.dropout_with_mask, x, next_key(self._stream), 1 - self.keep_prob, shared=0)
        return result, kept.astype(result.dtype)


class _ChannelDropout(Primitive):
    _spatial: int

    def __init__(self, keep_prob: float = 0.5) -> None:
        self.keep_prob = check_float(self.name, "keep_prob", keep_prob, "[0, 1]")

    def __call__(self, x: Tensor) -> tuple[Tensor, Tensor]:
        if check_type(self.name, "x", x, Tensor).ndim != self._spatial + 2:
            reject(ValueError, self.name, "x", f"{self._spatial + 2}-d", x)
        return call(kernels.dropout_with_mask, x, next_key(), 1 - self.keep_prob, shared=self._spatial)


class Dropout2D(_ChannelDropout):
    """Keeps whole channels of (N, C, H, W) with probability `keep_prob`. Gives the result and a Bool mask."""

    _spatial = 2


class Dropout3D(_ChannelDropout):
    """Keeps whole channels of (N, C, D, H, W) with probability `keep_prob`. Gives the result and a Bool mask."""

    _spatial = 3


class DropoutGenMask(_Seeded):
    """A UInt8 mask for `DropoutDoMask`, with one bit for each element of `shape`."""

    def __init__(self, Seed0: int = 0, Seed1: int = 0) -> None:
        super().__init__(Seed0, Seed1)

    def __call__(self, shape: Any, keep_prob: Operand) -> Tensor:
        size = math.prod(check_ints(self.name, "shape", shape, minimum=0))
        return call(kernels.packed_mask, next_key(self._stream), keep_prob, size=size)


class DropoutDoMask(PlainPrimitive):
    """Dropout with a mask from `DropoutGenMask`."""

    def __call__(self, input_x: Tensor, mask: Tensor, keep_prob: Operand) -> Tensor:
        return call(kernels.apply_packed_mask, input_x, mask, keep_prob)
