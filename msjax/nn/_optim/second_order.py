"""THOR: momentum on gradients that are divided by each layer's curvature."""

from collections.abc import Callable, Sequence
from typing import Any

from msjax import ops
from msjax._core import dtypes
from msjax._core.arguments import check_bool, check_float, check_int, check_type
from msjax._core.dispatch import call
from msjax._core.parameter import Parameter
from msjax._core.tensor import Tensor
from msjax._distributed.settings import reduces_gradients
from msjax._kernels import curvature as kernels, gradients as gradient_kernels
from msjax._transforms.compile.jit import jit
from msjax.nn._cell import Cell
from msjax.nn._containers import CellList
from msjax.nn._layers.curvature import Conv2dThor, DenseThor, EmbeddingThor, convert_to_thor_net
from msjax.nn._layers.normalization import LayerNorm
from msjax.nn._optim.momentum import Momentum
from msjax.nn._optim.state import check_gradients
from msjax.nn._reducers import DistributedGradReducer

_BLOCK = 128  # second moments count only in blocks of this size on their diagonal


class _Curvature(Cell):
    """The two inverses of one layer."""

    def __init__(self, layer: Any, number: int) -> None:
        super().__init__(auto_prefix=False)
        self.is_table, is_conv = isinstance(layer, EmbeddingThor), isinstance(layer, Conv2dThor)
        self.inputs, self.outputs = (
            (layer.matrix_a_cov, layer.matrix_g_cov) if is_conv else (layer.matrix_a, layer.matrix_g)
        )
        self.positions = layer.a_normalizer if is_conv else Tensor([1.0])
        shapes = [(-(-len(x) // _BLOCK), *[min(len(x), _BLOCK)] * 2) for x in (self.inputs, self.outputs)]
        if self.is_table:
            shapes = [self.inputs.shape, (1, *self.outputs.shape)]
        self.of_inputs = Parameter(ops.zeros(shapes[0]), f"matrix_a_inv_{number}", requires_grad=False)
        self.of_outputs = Parameter(ops.zeros(shapes[1]), f"matrix_g_inv_{number}", requires_grad=False)

    def inverses(self, damping: Tensor, batch_size: int, loss_scale: float) -> list[Tensor]:
        def inverse(moments: Tensor, like: Tensor) -> Tensor:
            found = call(kernels.damped_inverse, moments, ops.sqrt(damping / self.positions), block=like.shape[-1])
            return found / ops.sqrt(self.positions)

        of_inputs = (
            1 / (self.inputs / batch_size + ops.sqrt(damping))
            if self.is_table
            else inverse(self.inputs, self.of_inputs)
        )
        return [of_inputs, inverse(self.outputs * (batch_size / loss_scale) ** 2, self.of_outputs)]

    def construct(self, gradient: Tensor) -> Tensor:
        sides = (self.of_inputs, self.of_outputs) if self.is_table else (self.of_outputs, self.of_inputs)
        return call(kernels.preconditioned, gradient, *sides)


class Thor(Momentum):
    """What `thor` gives."""

    def __init__(
        self,
        net: Cell,
        learning_rate: Tensor,
        damping: Tensor,
        momentum: float,
        weight_decay: float,
        loss_scale: float,
        batch_size: int,
        use_nesterov: bool,
        decay_filter: Callable[[Parameter], bool],
        enable_clip_grad: bool,
        frequency: int,
    ) -> None:
        super().__init__(net.trainable_params(), learning_rate, momentum, use_nesterov=use_nesterov)
        self.damping = check_type("thor", "damping", damping, Tensor).astype(dtypes.float32)
        self.batch_size = check_int("thor", "batch_size", batch_size, 1)
        self.enable_clip_grad = check_bool("thor", "enable_clip_grad", enable_clip_grad)
        self.frequency, self.thor = check_int("thor", "frequency", frequency, 2), True
        # The base class would apply these two before the curvature.
        self._scale = check_float("thor", "loss_scale", loss_scale, "(0, inf)")
        decay = check_float("thor", "weight_decay", weight_decay, "[0, inf)")
        self._decays = tuple(decay if decay_filter(weight) else 0.0 for weight in self.parameters)
        convert_to_thor_net(net)
        owners = {weight: cell for _, cell in net.cells_and_names() for weight in cell.get_parameters(False)}
        self._is_norm = tuple(isinstance(owners[weight], LayerNorm) for weight in self.parameters)
        self._places = tuple(
            place
            for place, weight in enumerate(self.parameters)
            if isinstance(owners[weight], DenseThor | Conv2dThor | EmbeddingThor) and weight.ndim > 1
        )
        layers = (owners[self.parameters[place]] for place in self._places)
        self.curvatures = CellList(
            [_Curvature(layer, number) for number, layer in enumerate(layers)], auto_prefix=False
        )
        self._inverses = tuple(x for each in self.curvatures for x in (each.of_inputs, each.of_outputs))
        self.reducer = DistributedGradReducer(self._inverses) if reduces_gradients() else None

    def get_frequency(self) -> int:
        """The number of steps for which the curvature is kept."""
        return self.frequency

    def construct(self, gradients: Sequence[Tensor]) -> Any:
        return super().construct(self._preconditioned(gradients))

    def _refresh(self, damping: Tensor) -> None:
        found = tuple(x for each in self.curvatures for x in each.inverses(damping, self.batch_size, self._scale))
        for inverse, values in zip(self._inverses, found if self.reducer is None else self.reducer(found), strict=True):
            ops.assign(inverse, values)

    @jit
    def _preconditioned(self, gradients: Sequence[Tensor]) -> tuple[Tensor, ...]:
        check_gradients("thor", gradients, self.parameters)
        damping = self.damping[self.global_step[0]] if self.damping.ndim else self.damping
        if self.thor and self.global_step % self.frequency == 0:
            self._refresh(damping)
        curvatures, results = dict(zip(self._places, self.curvatures, strict=True)), []
        for place, weight in enumerate(self.parameters):
            gradient = gradients[place] / self._scale
            if place in curvatures:
                gradient = curvatures[place](gradient)
            elif self._is_norm[place]:
                gradient = gradient / (gradient**2 / self.batch_size + ops.sqrt(damping))
            if self._decays[place]:
                gradient = gradient + weight * self._decays[place]
            if self.enable_clip_grad:
                gradient = call(gradient_kernels.clip_by_norm, gradient, 1.0, axis=None)
            results.append(gradient.astype(weight.dtype))
        return tuple(results)


def thor(
    net: Cell,
    learning_rate: Tensor,
    damping: Tensor,
    momentum: float,
    weight_decay: float = 0.0,
    loss_scale: float = 1.0,
    batch_size: int = 32,
    use_nesterov: bool = False,
    decay_filter: Callable[[Parameter], bool] = lambda _: True,
    split_indices: Sequence[int] | None = None,
    enable_clip_grad: bool = False,
    frequency: int = 100,
) -> Thor:
    """A second-order optimizer for `net`, whose layers it turns into `DenseThor`, `Conv2dThor` and `EmbeddingThor`.

    Args:
        learning_rate: A rate for each step.
        damping: For each step, the square of what is added to the second moments before they are inverted.
        batch_size: The number of examples that the loss is the mean of.
        decay_filter: Says which Parameters decay.
        split_indices: Ignored: it groups the messages between ranks.
        enable_clip_grad: Limit the norm of each gradient to 1.
        frequency: Every so many steps the inverses are computed anew.

    Examples:
        >>> net = nn.SequentialCell(nn.Dense(3, 1))
        >>> optimizer = nn.thor(net, Tensor([0.1, 0.1]), Tensor([0.01, 0.01]), 0.9, batch_size=4, frequency=2)
        >>> step = nn.TrainOneStepCell(nn.WithLossCell(net, nn.MSELoss()), optimizer)
        >>> step(ops.randn(4, 3), ops.randn(4, 1)).shape, net[0].matrix_a.shape
        ((), (3, 3))
    """
    settings = weight_decay, loss_scale, batch_size, use_nesterov, decay_filter, enable_clip_grad, frequency
    return Thor(check_type("thor", "net", net, Cell), learning_rate, damping, momentum, *settings)
