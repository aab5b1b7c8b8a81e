"""Fully connected layers."""

from collections.abc import Callable
from typing import Any

from msjax import ops
from msjax._core import dtypes
from msjax._core.arguments import check_bool, check_int, check_type
from msjax._core.tensor import Tensor
from msjax.nn._cell import Cell
from msjax.nn._layers._weights import new_parameter, or_fan_in_uniform
from msjax.nn._layers.activation import get_activation


class Dense(Cell):
    """activation(x @ weightᵀ + bias), with a weight of shape (out_channels, in_channels).

    Weight and bias start uniform on ±1/√in_channels. `activation` is a name such as "relu", a Cell or a primitive.
    """

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        weight_init: Any = None,
        bias_init: Any = None,
        has_bias: bool = True,
        activation: str | Callable[[Tensor], Tensor] | None = None,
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
        if activation is None or isinstance(activation, str):
            activation = get_activation(activation, self.cls_name)
        else:
            check_type(self.cls_name, "activation", activation, Cell, ops.Primitive)
        self.activation = activation

    def construct(self, x: Tensor) -> Tensor:
        y = ops.dense(x, self.weight, self.bias)
        return y if self.activation is None else self.activation(y)

    def extend_repr(self) -> str:
        text = f"input_channels={self.in_channels}, output_channels={self.out_channels}"
        text += ", has_bias=True" if self.has_bias else ""
        return text if self.activation is None else f"{text}, activation={self.activation}"
