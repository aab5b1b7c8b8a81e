"""What all distributions share."""

from collections.abc import Callable
from typing import Any

import numpy as np

from msjax._core import dtypes
from msjax._core.arguments import check_choice, check_int, check_type, reject
from msjax._core.parameter import Parameter
from msjax._core.random import SeededStream
from msjax._core.tensor import Tensor
from msjax.nn._cell import Cell
from msjax.ops import _api as ops
from msjax.ops._draws import check_values

Method = Callable[..., Tensor]

_METHODS = (
    *("log_prob", "prob", "cdf", "log_cdf", "survival_function", "log_survival", "kl_loss", "cross_entropy"),
    *("mean", "mode", "sd", "var", "entropy", "sample", "get_dist_args", "get_dist_type"),
)


class Distribution(Cell):
    """The base of distributions. Every method takes the parameters last, and they replace the constructor's.

    Args:
        seed: Gives samples a stream of their own, unless it is `None` or 0.
        dtype: The dtype of samples.
        name: A name for messages.
        param: Holds the parameters, each a value or `None`, by name under "param_dict".
    """

    _event_ndim = 0  # how many trailing axes of the parameters describe a single distribution

    def __init__(self, seed: int | None, dtype: dtypes.Type, name: str, param: dict[str, Any]) -> None:
        super().__init__()
        self.name, self.dtype, self.parameters = name, dtypes.as_type(dtype), param
        self.seed = 0 if seed is None else check_int(name, "seed", seed, 0)
        self._stream = SeededStream(self.seed) if self.seed else None
        given = param.get("param_dict", {})
        self.parameter_names = list(given)
        self.parameter_type = self._parameter_type(given)
        for key, value in given.items():
            keep = value is None or isinstance(value, Parameter)
            setattr(self, f"_{key}_value", value if keep else Tensor(value, self.parameter_type))
        defaults = self._given((), {})
        shape = None if any(v is None for v in defaults) else np.broadcast_shapes(*(v.shape for v in defaults))
        self.batch_shape = self.broadcast_shape = shape and shape[: len(shape) - self._event_ndim]
        self.is_scalar_batch = self.batch_shape == ()

    def _parameter_type(self, given: dict[str, Any]) -> dtypes.Type:
        found = {dtypes.as_type(value.dtype) for value in given.values() if hasattr(value, "dtype")}
        if len(found) > 1:
            reject(TypeError, self.name, " and ".join(given), "of one dtype", found)
        if not found:
            return self.dtype if self.dtype.is_floating_point else dtypes.float32
        return found.pop() if found <= {dtypes.float16, dtypes.bfloat16} else dtypes.float32

    def _given(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> list[Any]:
        """Each parameter from the call, or else from the constructor."""
        names = self.parameter_names
        if len(args) > len(names) or not set(kwargs) <= set(names[len(args) :]):
            reject(TypeError, self.name, "parameters", f"among {names}", [*args, *kwargs])
        values = dict(zip(names, args, strict=False)) | kwargs
        return [getattr(self, f"_{name}_value") if values.get(name) is None else values[name] for name in names]

    def _resolve(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> list[Tensor]:
        """The parameters, all present and of one shape and dtype."""
        values = []
        for name, value in zip(self.parameter_names, self._given(args, kwargs), strict=True):
            if value is None:
                reject(TypeError, self.name, name, "given to the constructor or to the call", value)
            values.append(self._value(value, name))
        shape = np.broadcast_shapes(*(value.shape for value in values))
        return [value if value.shape == shape else ops.broadcast_to(value, shape) for value in values]

    def _value(self, value: Tensor, name: str = "value") -> Tensor:
        return check_type(self.name, name, value, Tensor).astype(self.parameter_type)

    def _positive(self, name: str) -> Tensor | None:
        """The constructor's value for a parameter, which must be positive."""
        if (value := getattr(self, f"_{name}_value")) is not None:
            check_values(self.name, name, value, "positive", lambda values: values > 0)
        return value

    def _open_uniform(self, shape: tuple[int, ...]) -> Tensor:
        """Samples from (0, 1), which have logarithms."""
        return ops.uniform(shape, Tensor(np.finfo(np.float32).tiny), Tensor(1.0), self._stream)

    def _formula(self, name: str) -> Method:
        """The method `_{name}`, which a subclass defines, if it exists for it, as a function of resolved parameters."""
        if not hasattr(self, f"_{name}"):
            raise NotImplementedError(f"The distribution '{self.name}' has no '{name}'.")
        return getattr(self, f"_{name}")

    def construct(self, name: str, *args: Any, **kwargs: Any) -> Any:
        """Call the method called `name`."""
        return getattr(self, check_choice(self.name, "name", name, _METHODS))(*args, **kwargs)

    def extend_repr(self) -> str:
        return f"batch_shape = {self.batch_shape}"

    def get_dist_type(self) -> str:
        """The name that `kl_loss` knows this kind of distribution by."""
        return next(kind for kind in type(self).__mro__ if Distribution in kind.__bases__).__name__

    def get_dist_args(self, *args: Any, **kwargs: Any) -> tuple[Tensor | None, ...]:
        """The parameters."""
        return tuple(self._given(args, kwargs))

    def log_prob(self, value: Tensor, *args: Any, **kwargs: Any) -> Tensor:
        """The logarithm of `prob`."""
        return self._formula("log_prob")(self._value(value), *self._resolve(args, kwargs))

    def prob(self, value: Tensor, *args: Any, **kwargs: Any) -> Tensor:
        """The density or mass at `value`."""
        return ops.exp(self.log_prob(value, *args, **kwargs))

    def cdf(self, value: Tensor, *args: Any, **kwargs: Any) -> Tensor:
        """The probability of a sample of at most `value`."""
        return self._formula("cdf")(self._value(value), *self._resolve(args, kwargs))

    def log_cdf(self, value: Tensor, *args: Any, **kwargs: Any) -> Tensor:
        """The logarithm of `cdf`."""
        return ops.log(self.cdf(value, *args, **kwargs))

    def survival_function(self, value: Tensor, *args: Any, **kwargs: Any) -> Tensor:
        """1 - cdf."""
        return 1 - self.cdf(value, *args, **kwargs)

    def log_survival(self, value: Tensor, *args: Any, **kwargs: Any) -> Tensor:
        """The logarithm of `survival_function`."""
        if hasattr(self, "_log_survival"):
            return self._formula("log_survival")(self._value(value), *self._resolve(args, kwargs))
        return ops.log1p(-self.cdf(value, *args, **kwargs))

    def mean(self, *args: Any, **kwargs: Any) -> Tensor:
        """The mean."""
        return self._formula("mean")(*self._resolve(args, kwargs))

    def mode(self, *args: Any, **kwargs: Any) -> Tensor:
        """The most likely value."""
        return self._formula("mode")(*self._resolve(args, kwargs))

    def var(self, *args: Any, **kwargs: Any) -> Tensor:
        """The variance."""
        return self._formula("var")(*self._resolve(args, kwargs))

    def sd(self, *args: Any, **kwargs: Any) -> Tensor:
        """The standard deviation."""
        return ops.sqrt(self.var(*args, **kwargs))

    def entropy(self, *args: Any, **kwargs: Any) -> Tensor:
        """The entropy, in nats."""
        return self._formula("entropy")(*self._resolve(args, kwargs))

    def kl_loss(self, dist: str, *args: Any, **kwargs: Any) -> Tensor:
        """KL(self ‖ b). `dist` names the kind of b, which must be the same, and b's parameters come before self's."""
        others, own = self._both(dist, args, kwargs)
        return self._formula("kl_loss")(*others, *own)

    def cross_entropy(self, dist: str, *args: Any, **kwargs: Any) -> Tensor:
        """`entropy` plus `kl_loss`, whose arguments it takes."""
        others, own = self._both(dist, args, kwargs)
        return self._formula("entropy")(*own) + self._formula("kl_loss")(*others, *own)

    def _both(self, dist: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[list[Tensor], list[Tensor]]:
        check_choice(self.name, "dist", dist, [self.get_dist_type()])
        names = [f"{name}_b" for name in self.parameter_names]
        others = [
            self._value(args[i] if i < len(args) else kwargs.pop(name, None), name) for i, name in enumerate(names)
        ]
        return others, self._resolve(args[len(names) :], kwargs)

    def sample(self, shape: tuple[int, ...] = (), *args: Any, **kwargs: Any) -> Tensor:
        """Samples, of shape `shape` followed by the batch's."""
        values = self._resolve(args, kwargs)
        batch = values[0].shape[: values[0].ndim - self._event_ndim]
        return self._formula("sample")(check_type(self.name, "shape", shape, tuple) + batch, *values).astype(self.dtype)
