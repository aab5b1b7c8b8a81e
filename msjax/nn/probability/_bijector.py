"""The base of bijectors, and the distribution that one makes of another."""

import math
from typing import Any

import numpy as np

from msjax._core import dtypes
from msjax._core.arguments import check_bool, check_choice, check_type, reject
from msjax._core.tensor import Tensor, as_tensor
from msjax.nn._cell import Cell
from msjax.nn.probability._distribution import Distribution, Method
from msjax.ops import _api as ops

_METHODS = ("forward", "inverse", "forward_log_jacobian", "inverse_log_jacobian")


class Bijector(Cell):
    """The base of bijectors. Called with a distribution, one gives a `TransformedDistribution`.

    Args:
        is_constant_jacobian: Whether the map is linear.
        is_injective: Whether it is one to one.
        name: A name for messages.
        dtype: The only dtype that it takes, or `None` for any floats.
        param: Holds the parameters by name under "param_dict".
    """

    # A subclass defines these, and `_inverse_log_jacobian` if it has a better formula.
    _forward: Method
    _inverse: Method
    _forward_log_jacobian: Method

    def __init__(
        self,
        is_constant_jacobian: bool = False,
        is_injective: bool = True,
        name: str | None = None,
        dtype: dtypes.Type | None = None,
        param: dict[str, Any] | None = None,
    ) -> None:
        super().__init__()
        self.name = str(check_type(self.cls_name, "name", name, str))
        self.is_constant_jacobian = check_bool(self.name, "is_constant_jacobian", is_constant_jacobian)
        self.is_injective = check_bool(self.name, "is_injective", is_injective)
        self.dtype, self.parameters = dtype, {key: value for key, value in (param or {}).items() if key != "self"}
        given = self.parameters.get("param_dict")
        self.batch_shape = given and np.broadcast_shapes(*map(np.shape, given.values()))
        self.is_scalar_batch = self.batch_shape == ()

    def _add_parameter(self, value: Any, name: str) -> Tensor:
        return self._check_value_dtype(as_tensor(value), name)

    def _check_value_dtype(self, value: Tensor, name: str = "value") -> Tensor:
        dtype = check_type(self.name, name, value, Tensor).dtype
        if not dtype.is_floating_point or self.dtype not in (None, dtype):
            reject(TypeError, self.name, name, f"a Tensor of {self.dtype or 'floats'}", value)
        return value

    def cast_param_by_value(self, value: Tensor, para: Tensor) -> Tensor:
        """`para` in the dtype of `value`."""
        return para.astype(value.dtype)

    def forward(self, value: Tensor, *args: Any, **kwargs: Any) -> Tensor:
        """The map."""
        return self._forward(self._check_value_dtype(value), *args, **kwargs)

    def inverse(self, value: Tensor, *args: Any, **kwargs: Any) -> Tensor:
        """The inverse of the map."""
        return self._inverse(self._check_value_dtype(value), *args, **kwargs)

    def forward_log_jacobian(self, value: Tensor, *args: Any, **kwargs: Any) -> Tensor:
        """The logarithm of the absolute slope of `forward`."""
        return self._forward_log_jacobian(self._check_value_dtype(value), *args, **kwargs)

    def inverse_log_jacobian(self, value: Tensor, *args: Any, **kwargs: Any) -> Tensor:
        """The logarithm of the absolute slope of `inverse`."""
        return self._inverse_log_jacobian(self._check_value_dtype(value), *args, **kwargs)

    def _inverse_log_jacobian(self, y: Tensor) -> Tensor:
        return -self._forward_log_jacobian(self._inverse(y))

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if args and isinstance(args[0], Distribution):
            return TransformedDistribution(self, args[0])
        return super().__call__(*args, **kwargs)

    def construct(self, name: str, *args: Any, **kwargs: Any) -> Tensor:
        """Call the method called `name`."""
        return getattr(self, check_choice(self.name, "name", name, _METHODS))(*args, **kwargs)


class TransformedDistribution(Distribution):
    """That of bijector.forward(x) for x from `distribution`, whose parameters its methods take.

    `cdf` assumes that the map rises. `mean` needs a linear one.
    """

    def __init__(
        self,
        bijector: Bijector,
        distribution: Distribution,
        seed: int | None = None,
        name: str = "transformed_distribution",
    ) -> None:
        if not check_type(name, "distribution", distribution, Distribution).dtype.is_floating_point:
            reject(TypeError, name, "distribution", "one of floats", distribution.dtype)
        super().__init__(seed, distribution.dtype, name, {})
        self.bijector, self.distribution = check_type(name, "bijector", bijector, Bijector), distribution
        self.is_linear_transformation = bijector.is_constant_jacobian
        self.batch_shape, shapes = distribution.batch_shape, (distribution.batch_shape, bijector.batch_shape)
        self.broadcast_shape = None if None in shapes else np.broadcast_shapes(*shapes)  # type: ignore[arg-type]
        self.is_scalar_batch = self.broadcast_shape == ()

    def log_prob(self, value: Tensor, *args: Any, **kwargs: Any) -> Tensor:
        before = self.distribution.log_prob(self.bijector.inverse(value), *args, **kwargs)
        return ops.where(before == -math.inf, before, before + self.bijector.inverse_log_jacobian(value))

    def cdf(self, value: Tensor, *args: Any, **kwargs: Any) -> Tensor:
        return self.distribution.cdf(self.bijector.inverse(value), *args, **kwargs)

    def mean(self, *args: Any, **kwargs: Any) -> Tensor:
        if not self.is_linear_transformation:
            reject(ValueError, self.name, "bijector", "linear for a mean", self.bijector.name)
        return self.bijector.forward(self.distribution.mean(*args, **kwargs))

    def sample(self, shape: tuple[int, ...] = (), *args: Any, **kwargs: Any) -> Tensor:
        return self.bijector.forward(self.distribution.sample(shape, *args, **kwargs))
