"""Random functions with PyTorch's arguments. `device` is a hint: JAX moves data to where it is used."""

from typing import Any

from msjax._core import dtypes
from msjax._core.arguments import reject
from msjax._core.dispatch import Operand
from msjax._core.dtypes import Type
from msjax._core.promotion import result_type
from msjax._core.random import Generator, next_key
from msjax._core.tensor import Tensor
from msjax._kernels import random as kernels
from msjax.ops import _api as ops, _draws
from msjax.ops._functions.activation import delivered


def rand(
    *size: Any, generator: Generator | None = None, dtype: Type | None = None, device: str | None = None
) -> Tensor:
    """Uniform on [0, 1)."""
    return ops.rand(*size, dtype=dtype, seed=generator)


def rand_like(input: Tensor, *, dtype: Type | None = None, device: str | None = None) -> Tensor:
    """`rand` with the shape of `input`, and by default its dtype."""
    return ops.rand_like(input, dtype=dtype)


def randn(
    *size: Any, generator: Generator | None = None, dtype: Type | None = None, device: str | None = None
) -> Tensor:
    """Standard normal. `dtype` may also follow a tuple of sizes by position."""
    if len(size) == 2 and isinstance(size[1], Type) and dtype is None:
        return ops.randn(size[0], dtype=size[1], seed=generator)
    return ops.randn(*size, dtype=dtype, seed=generator)


def randn_like(input: Tensor, *, dtype: Type | None = None, device: str | None = None) -> Tensor:
    """`randn` with the shape of `input`, and by default its dtype."""
    return ops.randn_like(input, dtype=dtype or input.dtype)


def randint(
    *args: Any, generator: Generator | None = None, dtype: Type | None = None, device: str | None = None
) -> Tensor:
    """`randint([low,] high, size)`: whole numbers in [low, high), by default Int64 and from 0."""
    if len(args) not in (2, 3):
        reject(TypeError, "randint", "args", "[low,] high, size", args)
    low, high, size = (0, *args)[-3:]
    return _draws.draw_integers("randint", generator, size, dtype, low, high)


def randint_like(*args: Any, dtype: Type | None = None, device: str | None = None) -> Tensor:
    """`randint_like(input, [low,] high)`: `randint` with the shape of `input`, and by default its dtype."""
    if len(args) not in (2, 3) or not isinstance(args[0], Tensor):
        reject(TypeError, "randint_like", "args", "input, [low,] high", args)
    return randint(*args[1:], args[0].shape, dtype=dtype or args[0].dtype)


def randperm(n: int, *, generator: Generator | None = None, dtype: Type = dtypes.int64) -> Tensor:
    """The numbers below `n` in a random order."""
    return _draws.draw_permutation("randperm", next_key(generator), n, dtype)


def normal(mean: Operand = 0.0, std: Operand = 1.0, size: Any = None, generator: Generator | None = None) -> Tensor:
    """Normal, in the shape and dtype of the parameters that are Tensors, or else of shape `size`."""
    _draws.check_values("normal", "std", std, "at least 0", lambda values: values >= 0)
    given = [parameter.dtype.dtype for parameter in (mean, std) if isinstance(parameter, Tensor)]
    shape = () if given and size is None else size
    return _draws.draw("normal", kernels.normal, generator, shape, result_type([*given, float]), mean, std)


def multinomial(
    input: Tensor, num_samples: int, replacement: bool = False, *, generator: Generator | None = None
) -> Tensor:
    """Int64 indices into each row of `input`, with chances in proportion to its elements."""
    return _draws.draw_indices("multinomial", next_key(generator), input, num_samples, replacement, dtypes.int64)


def dropout(input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False) -> Tensor:
    """Zero each element with probability `p`, and scale the others by 1 / (1 - p)."""
    return delivered(input, ops.dropout(input, p, training), inplace)


def dropout2d(input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False) -> Tensor:
    """`dropout` of whole channels: axis 1 is taken for the channels, whatever follows it."""
    return delivered(input, _draws.drop("dropout2d", input, p, training, shared=max(input.ndim - 2, 0)), inplace)


bernoulli = ops.bernoulli_ext
