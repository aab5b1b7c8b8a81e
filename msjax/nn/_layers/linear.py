"""Fully connected layers."""

import functools
from collections.abc import Callable
from typing import Any

from msjax._core import dtypes
from msjax._core.arguments import check_bool, check_int, check_type
from msjax._core.tensor import Tensor
from msjax._distributed import strategies
from msjax._kernels.spec import normalize_axis
from msjax._support import errors
from msjax.nn._cell import Cell
from msjax.nn._layers._weights import adds_bias_apart, new_parameter, or_fan_in_uniform
from msjax.nn._layers.activation import Activation, as_activation
from msjax.nn._layers.normalization import BatchNorm1d
from msjax.ops import _api as ops


class Dense(Cell):
    """activation(x @ weightᵀ + bias), with a weight of shape (out_channels, in_channels).

    Weight and bias start uniform on ±1/√in_channels. `activation` is a name such as "relu", a Cell or a primitive.

    It maps (..., in_channels) to (..., out_channels).

    Args:
        weight_init: The weight's first values: an `Initializer`, its name such as "he_normal", a number or a Tensor.
        bias_init: The same for the bias.

    Examples:
        >>> nn.Dense(4, 2, activation="relu")(ops.ones((5, 3, 4))).shape
        (5, 3, 2)
    """

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        weight_init: Any = None,
        bias_init: Any = None,
        has_bias: bool = True,
        activation: Activation = None,
        dtype: dtypes.Type = dtypes.float32,
    ) -> None:
        super().__init__()
        self.in_channels = check_int(self.cls_name, "in_channels", in_channels, 1)
        self.out_channels = check_int(self.cls_name, "out_channels", out_channels, 1)
        self.has_bias = check_bool(self.cls_name, "has_bias", has_bias)
        shape = (self.out_channels, self.in_channels)
        self.weight = new_parameter("weight", or_fan_in_uniform(weight_init, in_channels), shape, dtype)
        self.bias = (
            new_parameter("bias", or_fan_in_uniform(bias_init, in_channels), shape[:1], dtype) if has_bias else None
        )
        self.activation = as_activation(self.cls_name, activation)
        self.activation_flag = activation is not None

    @functools.cached_property
    def matmul(self) -> ops.MatMul:
        """The product of the rows of `x` and the weight, as a primitive to `shard`."""
        return ops.MatMul(transpose_b=True)

    @functools.cached_property
    def bias_add(self) -> ops.BiasAdd:
        """The addition of the bias, likewise."""
        return ops.BiasAdd()

    def _by_primitives(self, x: Tensor, bias: Tensor | None) -> Tensor:
        rows = self.matmul(x.reshape(-1, x.shape[-1]), self.weight)
        return (rows if bias is None else self.bias_add(rows, bias)).reshape(*x.shape[:-1], -1)

    def construct(self, x: Tensor) -> Tensor:
        bias = self.bias if self.has_bias else None
        if strategies.are_honoured() and vars(self).keys() & {"matmul", "bias_add"}:
            y = self._by_primitives(x, bias)
        else:
            y = ops.dense(x, self.weight) + bias if adds_bias_apart(bias) else ops.dense(x, self.weight, bias)
        return self.activation(y) if self.activation_flag and self.activation is not None else y

    def extend_repr(self) -> str:
        text = f"input_channels={self.in_channels}, output_channels={self.out_channels}"
        text += ", has_bias=True" if self.has_bias else ""
        return text if self.activation is None else f"{text}, activation={self.activation}"


class Linear(Cell):
    """`Dense` with PyTorch's arguments."""

    def __init__(
        self,
        in_features: int,
        out_features: int,
        bias: bool = True,
        weight_init: Any = None,
        bias_init: Any = None,
        dtype: dtypes.Type | None = None,
    ) -> None:
        super().__init__()
        self.in_features = check_int(self.cls_name, "in_features", in_features, 1)
        self.out_features = check_int(self.cls_name, "out_features", out_features, 1)
        self.has_bias = check_bool(self.cls_name, "bias", bias)
        shape, dtype = (self.out_features, self.in_features), dtype or dtypes.float32
        self.weight = new_parameter("weight", or_fan_in_uniform(weight_init, in_features), shape, dtype)
        self.bias = new_parameter("bias", or_fan_in_uniform(bias_init, in_features), shape[:1], dtype) if bias else None

    def construct(self, x: Tensor) -> Tensor:
        return ops.dense(x, self.weight, self.bias)

    def extend_repr(self) -> str:
        text = f"input_features={self.in_features}, output_features={self.out_features}"
        return text + ", has_bias=True" * self.has_bias


class BiDense(Cell):
    """`ops.bidense` as a layer. Weight and bias start uniform on ±1/√in1_channels."""

    def __init__(
        self,
        in1_channels: int,
        in2_channels: int,
        out_channels: int,
        weight_init: Any = None,
        bias_init: Any = None,
        has_bias: bool = True,
        dtype: dtypes.Type = dtypes.float32,
    ) -> None:
        super().__init__()
        self.in1_channels = check_int(self.cls_name, "in1_channels", in1_channels, 1)
        self.in2_channels = check_int(self.cls_name, "in2_channels", in2_channels, 1)
        self.out_channels = check_int(self.cls_name, "out_channels", out_channels, 1)
        self.has_bias = check_bool(self.cls_name, "has_bias", has_bias)
        shape = (self.out_channels, self.in1_channels, self.in2_channels)
        self.weight = new_parameter("weight", or_fan_in_uniform(weight_init, in1_channels), shape, dtype)
        self.bias = (
            new_parameter("bias", or_fan_in_uniform(bias_init, in1_channels), shape[:1], dtype) if has_bias else None
        )

    def construct(self, input1: Tensor, input2: Tensor) -> Tensor:
        return ops.bidense(input1, input2, self.weight, self.bias)

    def extend_repr(self) -> str:
        text = f"in1_channels={self.in1_channels}, in2_channels={self.in2_channels}"
        return f"{text}, output_channels={self.out_channels}" + ", has_bias=True" * self.has_bias


class DenseBnAct(Cell):
    """`Dense`, then `BatchNorm1d` if `has_bn`, then `activation`. `alpha` is the slope of "leakyrelu"."""

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        weight_init: Any = "normal",
        bias_init: Any = "zeros",
        has_bias: bool = True,
        has_bn: bool = False,
        momentum: float = 0.9,
        eps: float = 1e-5,
        activation: Activation = None,
        alpha: float = 0.2,
        after_fake: bool = True,
    ) -> None:
        super().__init__()
        self.dense = Dense(in_channels, out_channels, weight_init, bias_init, has_bias)
        self.has_bn, self.has_act = check_bool(self.cls_name, "has_bn", has_bn), activation is not None
        self.after_fake = check_bool(self.cls_name, "after_fake", after_fake)
        if has_bn:
            self.batchnorm = BatchNorm1d(out_channels, eps, momentum)
        self.activation = as_activation(self.cls_name, activation, alpha)

    def construct(self, x: Tensor) -> Tensor:
        y = self.batchnorm(self.dense(x)) if self.has_bn else self.dense(x)
        return y if self.activation is None else self.activation(y)


class TimeDistributed(Cell):
    """Applies `layer` to each step along `time_axis`.

    With `reshape_with_axis`, time is moved next to that axis and merged with it, `layer` is called once, and the
    result keeps time in its new place.
    """

    def __init__(self, layer: Callable[[Tensor], Tensor], time_axis: int, reshape_with_axis: int | None = None) -> None:
        super().__init__()
        self.layer = check_type(self.cls_name, "layer", layer, Cell, ops.Primitive)
        self.time_axis = check_int(self.cls_name, "time_axis", time_axis)
        self.reshape_with_axis = (
            None if reshape_with_axis is None else check_int(self.cls_name, "reshape_with_axis", reshape_with_axis)
        )

    def construct(self, inputs: Tensor) -> Tensor:
        if check_type(self.cls_name, "inputs", inputs, Tensor).ndim < 3:
            raise errors.explained(ValueError, f"The input needs 3 or more dimensions, but has shape {inputs.shape}.")
        time = normalize_axis(self.time_axis, inputs.ndim, "time_axis")
        if self.reshape_with_axis is None:
            return ops.stack([self.layer(step) for step in ops.unstack(inputs, time)], time)
        other = normalize_axis(self.reshape_with_axis, inputs.ndim, "reshape_with_axis")
        moved = ops.movedim(inputs, time, other + 1 if time > other else other - 1)
        at = other if time > other else other - 1
        pair = moved.shape[at : at + 2]
        outputs = self.layer(moved.reshape(*moved.shape[:at], pair[0] * pair[1], *moved.shape[at + 2 :]))
        if outputs.shape[at : at + 1] != (pair[0] * pair[1],):
            raise errors.explained(ValueError, f"The layer must keep the merged axis {at}, but gave {outputs.shape}.")
        return outputs.reshape(*outputs.shape[:at], *pair, *outputs.shape[at + 1 :])
