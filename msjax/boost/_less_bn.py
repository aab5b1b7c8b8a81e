"""`LessBN`."""

from typing import Any

from msjax import nn
from msjax._core.initializers import initializer
from msjax._core.parameter import Parameter
from msjax._core.tensor import Tensor
from msjax.nn._cell import join_path
from msjax.ops import _api as ops


class CommonHeadLastFN(nn.Cell):
    """A dense layer on inputs and weights of unit length, times a learned `multiplier`."""

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        weight_init: Any = "normal",
        bias_init: Any = "zeros",
        has_bias: bool = True,
    ) -> None:
        super().__init__()
        self.weight = Parameter(initializer(weight_init, (out_channels, in_channels)), "weight")
        self.multiplier = Parameter([1.0], "multiplier")
        self.bias = Parameter(initializer(bias_init, (out_channels,)), "bias") if has_bias else None
        self.normalize = ops.L2Normalize(axis=1)

    def construct(self, x: Tensor) -> Tensor:
        return self.multiplier * ops.dense(self.normalize(x), self.normalize(self.weight), self.bias)


class LessBN(nn.Cell):
    """`network`, in which `fn_flag` turns the last Dense child of each Cell into a `CommonHeadLastFN` without bias.

    In graph mode MindSpore's compiler also drops some BatchNorm layers of ResNets. msjax keeps them, and warns there.
    """

    def __init__(self, network: nn.Cell, fn_flag: bool = False) -> None:
        super().__init__()
        self.network = network
        if network.get_flags().get("less_bn"):
            return
        network.set_boost("less_bn")
        for path, cell in list(network.cells_and_names()) if fn_flag else ():
            for name, dense in [item for item in cell.name_cells().items() if isinstance(item[1], nn.Dense)][-1:]:
                head = CommonHeadLastFN(dense.in_channels, dense.out_channels, dense.weight * 1, has_bias=False)
                head.update_parameters_name(f"{join_path(path, name)}.")
                cell.insert_child_to_cell(name, head)
                if isinstance(cell, nn.SequentialCell):
                    cell._changed_()

    def construct(self, *inputs: Any) -> Any:
        return self.network(*inputs)
