"""Cells that wrap a network for its gradients. They leave its names alone."""

from collections.abc import Callable, Sequence
from typing import Any

from msjax._core.arguments import check_bool, check_type, reject
from msjax._core.parameter import Parameter, ParameterTuple
from msjax._core.tensor import Tensor
from msjax._transforms.autodiff.grad import Gradient
from msjax.nn._cell import Cell
from msjax.nn._training import WithLossCell
from msjax.ops import _api as ops


class WithGradCell(Cell):
    """The gradients of the trainable Parameters, for the loss that `network` or `loss_fn` gives, times `sens`.

    It puts `network` in training mode.
    """

    def __init__(self, network: Cell, loss_fn: Callable[..., Any] | None = None, sens: Any = None) -> None:
        super().__init__(auto_prefix=False)
        self.network, self.loss_fn, self.sens = network, loss_fn, sens
        self.weights = ParameterTuple(network.trainable_params())
        self.grad = ops.GradOperation(get_by_list=True, sens_param=sens is not None)
        self.network_with_loss = (network if loss_fn is None else WithLossCell(network, loss_fn)).set_train()

    def construct(self, *inputs: Any) -> Any:
        return self.grad(self.network_with_loss, self.weights)(*inputs, *(() if self.sens is None else (self.sens,)))


class ForwardValueAndGrad(Cell):
    """The output of `network` and its gradients, from one pass. The options are those of `ops.GradOperation`."""

    def __init__(
        self,
        network: Callable[..., Any],
        weights: Sequence[Parameter] | None = None,
        get_all: bool = False,
        get_by_list: bool = False,
        sens_param: bool = False,
    ) -> None:
        super().__init__(auto_prefix=False)
        if not callable(network):
            reject(TypeError, self.cls_name, "network", "a Cell or a function", network)
        self.get_all = check_bool(self.cls_name, "get_all", get_all)
        self.get_by_list = check_bool(self.cls_name, "get_by_list", get_by_list)
        self.sens_param = check_bool(self.cls_name, "sens_param", sens_param)
        self.network = network
        self.weights = check_type(self.cls_name, "weights", weights, tuple, list) if get_by_list else weights

    def construct(self, *inputs: Any) -> Any:
        positions = slice(None) if self.get_all else None if self.get_by_list else slice(1)
        weights = tuple(self.weights or ()) if self.get_by_list else None
        return Gradient(positions, weights, sens_param=self.sens_param, with_value=True).of(self.network)(*inputs)


class ParameterUpdate(Cell):
    """Assigns its input to `param`, and returns it."""

    def __init__(self, param: Parameter) -> None:
        super().__init__(auto_prefix=False)
        self._param = check_type(self.cls_name, "param", param, Parameter)

    def construct(self, x: Tensor) -> Tensor:
        ops.assign(self._param, x)
        return x


class VirtualDatasetCellTriple(Cell):
    """`backbone` on three inputs. The layout that MindSpore would give them does not change results."""

    def __init__(self, backbone: Cell) -> None:
        super().__init__(auto_prefix=False)
        self._backbone = backbone

    def construct(self, a: Any, b: Any, c: Any) -> Any:
        return self._backbone(a, b, c)
