"""The Parameters of layers."""

import contextlib
import math
from typing import Any

import numpy as np

from msjax._core import unfilled
from msjax._core.dtypes import Type
from msjax._core.initializers import Uniform, initializer
from msjax._core.parameter import Parameter
from msjax._core.scope import thread
from msjax._core.tensor import Tensor


def new_parameter(name: str, init: Any, shape: tuple[int, ...], dtype: Type, trainable: bool = True) -> Parameter:
    """A Parameter filled by `init`, which is anything that `initializer` takes, or a NumPy array."""
    value = initializer(Tensor(init, dtype) if isinstance(init, np.ndarray) else init, shape, dtype)
    return Parameter(value, name, trainable)


def or_fan_in_uniform(init: Any, fan_in: int) -> Any:
    """`init`, or for `None` the default of weights and biases: uniform on ±1/√fan_in."""
    return Uniform(1 / math.sqrt(fan_in)) if init is None else init


def adds_bias_apart(bias: Parameter | None) -> bool:
    """Whether amp's level "auto" is on, which leaves a layer's bias, and so its result, in the bias's own dtype."""
    return callable(thread.precision) and bias is not None


def no_init_parameters() -> contextlib.AbstractContextManager[None]:
    """A context for building a network whose weights will be loaded. They take no time and no memory until then.

    A Parameter that is used before it gets values is filled by its initializer at that moment.

    Examples:
        >>> with nn.no_init_parameters():
        ...     net = nn.Dense(100_000, 100_000)
        >>> net.weight.nbytes // 2**30, net.weight.has_init
        (37, True)
    """
    return unfilled.postponing()
