"""What becomes of the weights' gradients in the modes that split a model."""

from collections.abc import Sequence

from msjax._core import writes
from msjax._core.dispatch import call
from msjax._core.parameter import Parameter
from msjax._core.scope import current
from msjax._core.tensor import Tensor
from msjax._distributed import mesh as meshes, placement, strategies
from msjax._kernels import collectives as kernels


def settled(weights: Sequence[Tensor], gradients: list[Tensor]) -> list[Tensor]:
    """The gradients, split like their weights. Those of micro-batches are also added to any accumulators."""
    scope, grid = current(), meshes.grid()
    if grid is None or not strategies.are_honoured():
        return gradients
    if scope.compiling and not scope.narrow and weights:
        scope.capture.has_gradients = True
        gradients = [_split_like(grid, weight, gradient) for weight, gradient in zip(weights, gradients, strict=True)]
    for weight, gradient in zip(weights, gradients, strict=True):
        for found in weight._place.accumulators if isinstance(weight, Parameter) and weight._place.accumulates else ():
            if (total := found()) is not None:
                writes.assign(total, total + gradient)
    return gradients


def _split_like(grid: meshes.Grid, weight: Tensor, gradient: Tensor) -> Tensor:
    axes = placement.axes_for(grid.stages[0], weight, weight.shape)
    return call(kernels.constrain, gradient, sharding=strategies.constraint(grid, axes)) if any(axes) else gradient
