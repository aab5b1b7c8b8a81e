"""Cells that run a network on parts of a batch, to save memory or to fill a pipeline. They leave its names alone."""

import contextlib
import functools
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from msjax._core.arguments import check_int, check_type, reject
from msjax._core.parameter import Parameter, ParameterTuple
from msjax._core.scope import current
from msjax._core.tensor import Tensor
from msjax._distributed import settings, strategies
from msjax._support import errors
from msjax._transforms.autodiff.recompute import checkpointed
from msjax._transforms.compile import control
from msjax._transforms.tree import join, split
from msjax.nn._cell import Cell
from msjax.ops import _api as ops


def _stacked(owner: str, count: int, inputs: Sequence[Tensor]) -> list[Tensor]:
    for batch in inputs:
        if not check_type(owner, "inputs", batch, Tensor).ndim or len(batch) % count:
            reject(ValueError, owner, "inputs", f"batches that divide into {count} equal parts", batch)
    return [strategies.as_batches(batch.reshape(count, len(batch) // count, *batch.shape[1:])) for batch in inputs]


def _added(first: Any, second: Any) -> Any:
    leaves, skeleton = split(first)
    return join(skeleton, list(map(ops.add, leaves, split(second)[0])))


def _summed(run: Callable[..., Any], count: int, stacks: Sequence[Tensor]) -> Any:
    return functools.reduce(_added, (run(*(stack[number].copy() for stack in stacks)) for number in range(count)))


def _note_micro_batches(network: Cell) -> None:
    for parameter in network.get_parameters() if strategies.are_honoured() else ():
        parameter._place.accumulates = True


class GradAccumulationCell(Cell):
    """The sum of `network` over `micro_size` equal parts of the batch.

    Its gradient holds the activations of one part at a time, at the price of a second forward pass. `Model` averages
    the gradients, unless it scales the loss.

    Examples:
        >>> print(nn.GradAccumulationCell(nn.MSELoss(), 2)(ops.ones(4), ops.zeros(4)))
        2.0
    """

    def __init__(self, network: Cell, micro_size: int) -> None:
        super().__init__(auto_prefix=False)
        self.network = check_type(self.cls_name, "network", network, Cell)
        self.micro_size = check_int(self.cls_name, "micro_size", micro_size, 1)

    def construct(self, *inputs: Tensor) -> Any:
        stacks, count, scope = _stacked(self.cls_name, self.micro_size, inputs), self.micro_size, current()
        _note_micro_batches(self.network)
        if count == 1 or not scope.differentiating or (settings.plan is not None and settings.plan.stages > 1):
            return _summed(self.network, count, stacks)

        def run(*part: Tensor) -> Any:
            return checkpointed(lambda: self.network(*part))

        if scope.compiling:  # only a loop keeps XLA from starting all parts at once
            with contextlib.suppress(errors.Uncompilable), scope.capture.looking_ahead():
                leaves, skeleton = split(control.scan(lambda _, part: ((), run(*part)), (), stacks, count)[1])
                return join(skeleton, [leaf.sum(0).astype(leaf.dtype) for leaf in leaves])
        return _summed(run, count, stacks)


class MicroBatchInterleaved(Cell):
    """The sum of `network` over `interleave_num` equal parts of the batch."""

    def __init__(self, network: Cell, interleave_num: int = 2) -> None:
        super().__init__(auto_prefix=False)
        self.network = network
        self.interleave_num = check_int(self.cls_name, "interleave_num", interleave_num, 1)

    def construct(self, *inputs: Tensor) -> Any:
        return _summed(self.network, self.interleave_num, _stacked(self.cls_name, self.interleave_num, inputs))


class PipelineCell(Cell):
    """The sum of `network` over `micro_size` equal parts of the batch, which follow each other through the stages.

    `Model` averages the gradients, unless it scales the loss.

    Args:
        network: A Cell from a batch to a loss, some of whose Cells have a `pipeline_stage`.
        micro_size: The number of parts. With more, the stages wait less.
        stage_config: The stages of Cells, by their attribute paths in `network`.
        segment_config: The same for `pipeline_segment`.

    Examples:
        >>> net = nn.WithLossCell(nn.SequentialCell(nn.Dense(2, 4), nn.Dense(4, 1)), nn.MSELoss())
        >>> pipeline = nn.PipelineCell(net, 2, {"_backbone.0": 0, "_backbone.1": 1})
        >>> net.backbone_network[1].pipeline_stage
        1
    """

    def __init__(
        self,
        network: Cell,
        micro_size: int,
        stage_config: Mapping[str, int] | None = None,
        segment_config: Mapping[str, int] | None = None,
    ) -> None:
        super().__init__(auto_prefix=False)
        self.network = check_type(self.cls_name, "network", network, Cell)
        self.micro_size = check_int(self.cls_name, "micro_size", micro_size, 1)
        cells = dict(network.cells_and_names())
        for kind, config in (("stage", stage_config), ("segment", segment_config)):
            for path, number in check_type(self.cls_name, f"{kind}_config", config or {}, Mapping).items():
                if path not in cells:
                    reject(KeyError, self.cls_name, f"{kind}_config", f"keyed by paths such as {[*cells][1:4]}", path)
                setattr(cells[path], f"pipeline_{kind}", number)

    def construct(self, *inputs: Tensor) -> Any:
        _note_micro_batches(self.network)
        return _summed(self.network, self.micro_size, _stacked(self.cls_name, self.micro_size, inputs))


class PipelineGradReducer(Cell):
    """The gradients of a pipeline's `parameters`, divided by `scale_sense`. `opt_shard` changes no result."""

    def __init__(
        self, parameters: Iterable[Parameter], scale_sense: float = 1.0, opt_shard: bool | None = None
    ) -> None:
        super().__init__(auto_prefix=False)
        self._count = len(ParameterTuple(parameters))
        self.scale_sense = Parameter(scale_sense, "scale_sense")

    def construct(self, grads: Sequence[Tensor]) -> tuple[Tensor, ...]:
        if len(check_type(self.cls_name, "grads", grads, tuple, list)) != self._count:
            reject(ValueError, self.cls_name, "grads", f"one for each of {self._count} Parameters", len(grads))
        return tuple((grad / self.scale_sense).astype(grad.dtype) for grad in grads)
