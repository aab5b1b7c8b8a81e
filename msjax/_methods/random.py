"""Random methods. Those whose names end in an underscore fill the Tensor itself."""

from msjax._core.random import Generator
from msjax._core.tensor import Tensor
from msjax._kernels import random as kernels
from msjax.ops import _api as ops
from msjax.ops._draws import draw


class RandomMethods:
    """Most are functions of `ops`, with the Tensor as first argument."""

    bernoulli = ops.bernoulli_ext
    bernoulli_ = ops.bernoulli_
    exponential_ = ops.exponential_
    multinomial = ops.multinomial
    normal_ = ops.normal_
    random_ = ops.random_
    random_categorical = ops.random_categorical
    uniform_ = ops.uniform_

    def uniform(self: Tensor, from_: float = 0.0, to: float = 1.0, generator: Generator | None = None) -> Tensor:
        """Uniform on [from_, to), in the Tensor's shape and dtype."""
        return draw("uniform", kernels.uniform, generator, self.shape, self.dtype, from_, to)

    def cauchy(self: Tensor, median: float = 0.0, sigma: float = 1.0) -> Tensor:
        """Cauchy with scale `sigma`, in the Tensor's shape and dtype."""
        return draw("cauchy", kernels.cauchy, None, self.shape, self.dtype, median, sigma)

    def log_normal(self: Tensor, mean: float = 1.0, std: float = 2.0) -> Tensor:
        """Values whose logarithms are normal, in the Tensor's shape and dtype."""
        return ops.LogNormalReverse(mean, std)(self)
