"""Retired layers."""

from collections.abc import Callable
from typing import Any

from msjax._transforms.autodiff.grad import vjp
from msjax._transforms.autodiff.jacobians import jvp
from msjax.nn._cell import Cell
from msjax.nn._optim.optimizer import opt_init_args_register as opt_init_args_register


class Jvp(Cell):
    """Called with the inputs of `fn` and then their tangents, gives its result and the result's tangents."""

    def __init__(self, fn: Callable[..., Any]) -> None:
        super().__init__()
        self.fn = fn

    def construct(self, *args: Any) -> Any:
        *inputs, tangents = args
        return jvp(self.fn, inputs[0] if len(inputs) == 1 else tuple(inputs), tangents)


class Vjp(Cell):
    """Called with the inputs of `fn` and then its result's gradient, gives its result and the inputs' gradients."""

    def __init__(self, fn: Callable[..., Any]) -> None:
        super().__init__()
        self.fn = fn

    def construct(self, *args: Any) -> Any:
        *inputs, gradient = args
        result, pull_back = vjp(self.fn, *inputs)
        gradients = pull_back(gradient)
        return result, gradients[0] if len(inputs) == 1 else gradients
