"""MindSpore's strategies and layouts, as constraints on XLA's sharding."""

import copy
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Self

from jax.sharding import Mesh, NamedSharding

from msjax._backend import staging
from msjax._core.arguments import check_ints, check_type, refuse_unless, reject
from msjax._core.dispatch import call
from msjax._core.parameter import Parameter
from msjax._core.scope import current
from msjax._core.tensor import Tensor
from msjax._distributed import mesh as meshes, settings
from msjax._kernels import collectives as kernels


class Layout:
    """Devices arranged in a matrix with named axes. Calling it says which axes split each dimension of a Tensor.

    `Layout((2, 4), ("dp", "mp"))("dp", "None")` splits rows in two. A tuple of names splits by all of them.
    `rank_list` may only list the devices in order.

    Examples:
        >>> ms.Layout((2, 4), ("dp", "mp"))("dp", "None").to_dict()["tensor_map"]
        (1, -1)
    """

    def __init__(
        self, device_matrix: tuple[int, ...], alias_name: tuple[str, ...], rank_list: list[int] | None = None
    ) -> None:
        sizes = check_ints(
            "Layout", "device_matrix", check_type("Layout", "device_matrix", device_matrix, tuple), None, 1
        )
        names = [
            check_type("Layout", "alias_name", n, str) for n in check_type("Layout", "alias_name", alias_name, tuple)
        ]
        if not len(names) == len(set(names) - {"", "None"}) == len(sizes):
            reject(ValueError, "Layout", "alias_name", f"{len(sizes)} different names other than 'None'", alias_name)
        if "interleaved_parallel" in names:
            reject(NotImplementedError, "Layout", "alias_name", "without 'interleaved_parallel' in msjax", alias_name)
        if rank_list is not None:
            refuse_unless("Layout", "rank_list", rank_list, list(range(math.prod(sizes))))
        self._sizes = dict(zip(names, sizes, strict=True))
        self._dimensions: tuple[str | tuple[str, ...], ...] | None = None

    def __call__(self, *tensor_map: str | tuple[str, ...]) -> Self:
        used = [name for entry in tensor_map for name in _names(entry)]
        if len(set(used).intersection(self._sizes)) != len(used):
            reject(
                ValueError, "Layout", "tensor_map", f"'None' or names of {tuple(self._sizes)}, each once", tensor_map
            )
        mapped = copy.copy(self)
        mapped._dimensions = tensor_map
        return mapped

    def _mapping(self) -> tuple[str | tuple[str, ...], ...]:
        if self._dimensions is None:
            raise ValueError("This Layout maps no dimensions yet. Call it with an axis or 'None' for each.")
        return self._dimensions

    def to_dict(self) -> dict[str, Any]:
        """The layout, with axes numbered from the last and -1 for "None"."""
        numbers = {name: number for number, name in enumerate(reversed(self._sizes))} | {"None": -1}
        mapping = tuple(numbers[e] if isinstance(e, str) else tuple(map(numbers.get, e)) for e in self._mapping())
        return {
            "device_matrix": tuple(self._sizes.values()),
            "tensor_map": mapping,
            "interleaved_parallel": False,
            "alias_name": tuple(self._sizes),
            "rank_list": list(range(math.prod(self._sizes.values()))),
        }

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Layout) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def _identity(self) -> tuple[Any, ...]:
        return tuple(self._sizes.items()), self._dimensions

    def _numbered(self) -> tuple[tuple[int, ...], tuple[tuple[int, ...], ...]]:
        """The matrix, and the numbers of the axes that split each dimension."""
        names = list(self._sizes)
        return tuple(self._sizes.values()), tuple(tuple(map(names.index, _names(each))) for each in self._mapping())

    def _axes(self, mesh: Mesh) -> meshes.Axes:
        free = list(mesh.axis_names)
        named = {name: _taken(mesh, free, size, tuple(self._sizes.values())) for name, size in self._sizes.items()}
        return tuple(tuple(axis for name in _names(entry) for axis in named[name]) for entry in self._mapping())


Strategy = tuple[int, ...] | Layout | None
"""Into how many parts each dimension of one Tensor is split, or `None` to leave that to XLA."""


def _names(entry: str | tuple[str, ...]) -> list[str]:
    return [name for name in (entry if isinstance(entry, tuple) else (entry,)) if name != "None"]


def _taken(mesh: Mesh, free: list[str], parts: int, whole: tuple[int, ...], from_end: bool = False) -> tuple[str, ...]:
    axes = meshes.take_axes(mesh, free, parts, from_end)
    if axes is None:
        raise ValueError(
            f"The split {whole} needs a multiple of {math.prod(whole)} devices, but there are {mesh.size}."
        )
    return axes


def _axes(mesh: Mesh, strategy: tuple[int, ...] | Layout, has_batch: bool) -> meshes.Axes:
    if isinstance(strategy, Layout):
        return strategy._axes(mesh)
    # A batch takes axes from one end and all else from the other, so that the operands of a product line up.
    free = list(mesh.axis_names)
    batch = [_taken(mesh, free, parts, strategy) for parts in strategy[:has_batch]]
    rest = [_taken(mesh, free, parts, strategy, from_end=True) for parts in reversed(strategy[has_batch:])]
    return (*batch, *reversed(rest))


def are_honoured() -> bool:
    """Whether the parallel mode is one in which strategies count."""
    return settings.plan is not None and settings.plan.honours_strategies


def _divides(shape: Sequence[int], split: Sequence[int]) -> bool:
    return len(split) == len(shape) and not any(size % parts for size, parts in zip(shape, split, strict=True))


def constraint(grid: meshes.Grid, axes: meshes.Axes) -> NamedSharding:
    """`axes` for a value in a program. Which stage has it is decided later."""
    return meshes.sharding(grid.stages[0].abstract_mesh if grid.is_wide else grid.whole, axes)


def constrained(tensor: Any, strategy: Strategy) -> Any:
    """`tensor` split by `strategy`. A Parameter stays itself, and is split where compiled programs keep it."""
    if strategy is None or not isinstance(tensor, Tensor) or not are_honoured():
        return tensor
    grid, source = meshes.grid(), tensor if tensor._cast_from is None else tensor._cast_from
    assert grid is not None
    mesh = grid.stages[0]
    axes = _axes(mesh, strategy, has_batch=not isinstance(source, Parameter))
    split = tuple(meshes.parts(mesh, names) for names in axes)
    if not _divides(tensor.shape, split):
        raise ValueError(f"A Tensor of shape {tensor.shape} cannot be split into {split} equal parts.")
    if isinstance(source, Parameter):
        source._place.axes, source._place.devices = axes, mesh.size
    if isinstance(tensor, Parameter) or (grid.is_wide and not current().compiling):
        return tensor
    return call(kernels.constrain, tensor, sharding=constraint(grid, axes))


def as_batches(stack: Tensor) -> Tensor:
    """Micro-batches along the first axis, of which compiled code splits each over the devices, like a batch."""
    grid, scope = meshes.grid(), current()
    if grid is None or grid.stages[0].size == 1 or not scope.compiling or scope.narrow:
        return stack
    axes = meshes.axes_of(meshes.batch_sharding(grid.stages[0], stack.shape, 1), 0)
    return call(kernels.constrain, stack, sharding=constraint(grid, axes))


def _in_stage(value: Any, stage: int) -> Any:
    if type(value) in (tuple, list):
        return type(value)(_in_stage(item, stage) for item in value)
    if type(value) is dict:
        return {key: _in_stage(item, stage) for key, item in value.items()}
    is_plain = isinstance(value, Tensor) and not isinstance(value, Parameter)
    return call(staging.in_stage, value, stage=stage) if is_plain else value


def run_in_stage(stage: int, parameters: Iterable[Parameter], body: Callable[..., Any], *args: Any) -> Any:
    """`body(*args)` in a stage of the pipeline, which gets those `parameters` that no other has yet."""
    count = 1 if settings.plan is None else settings.plan.stages
    if count == 1 or not current().compiling:
        return body(*args)
    if stage >= count:
        raise ValueError(f"A Cell has the 'pipeline_stage' {stage}, but there are {count} stages, counted from 0.")
    result = _in_stage(body(*_in_stage(args, stage)), stage)
    for parameter in parameters:
        if parameter._place.stage is None:
            parameter._place.stage = stage
    return result


def checked(owner: str, name: str, strategy: Any) -> Strategy:
    """The strategy of one Tensor. MindSpore also takes a Layout wrapped in a tuple."""
    if isinstance(strategy, tuple) and len(strategy) == 1 and isinstance(strategy[0], Layout):
        strategy = strategy[0]
    if strategy is None or isinstance(strategy, Layout):
        return strategy
    return check_ints(owner, name, check_type(owner, name, strategy, tuple), None, 1)


class Strategies(NamedTuple):
    """How to split the inputs and outputs of a call, and Parameters by name, and in which stage it runs."""

    inputs: tuple[Strategy, ...] = ()
    outputs: tuple[Strategy, ...] = ()
    parameters: tuple[tuple[str, Strategy], ...] = ()
    stage: int | None = None

    @classmethod
    def of(cls, owner: str, in_strategy: Any, out_strategy: Any, parameter_plan: Any = None) -> Self:
        """From the arguments of a `shard`."""

        def each(name: str, strategies: Any) -> tuple[Strategy, ...]:
            listed = () if strategies is None else check_type(owner, name, strategies, tuple)
            return tuple(checked(owner, name, strategy) for strategy in listed)

        plan = {} if parameter_plan is None else check_type(owner, "parameter_plan", parameter_plan, dict)
        named = [
            (check_type(owner, "parameter_plan", k, str), checked(owner, "parameter_plan", v)) for k, v in plan.items()
        ]
        return cls(each("in_strategy", in_strategy), each("out_strategy", out_strategy), tuple(named))

    def for_primitive(self, args: Sequence[Any]) -> Self:
        """Some, such as `OneHot` and `Tile`, give the split of their result in the place of their first input's."""
        first, strategy = next(iter(args), None), next(iter(self.inputs), None)
        if not (isinstance(first, Tensor) and isinstance(strategy, tuple)) or _divides(first.shape, strategy):
            return self
        return self._replace(inputs=(None, *self.inputs[1:]), outputs=self.outputs or (strategy,))

    def split_inputs(self, args: Sequence[Any]) -> tuple[Any, ...]:
        """`args`, with the strategies applied to the Tensors among them in order."""
        return _applied(args, self.inputs)

    def split_outputs(self, result: Any) -> Any:
        """`result`, likewise."""
        return _applied([result], self.outputs)[0]

    def split_parameters(self, by_path: Mapping[str, Parameter]) -> None:
        """Apply the plan, whose keys are names of Parameters, or end in their attribute paths."""
        for key, strategy in self.parameters if are_honoured() else ():
            paths = [path for path, each in by_path.items() if key == each.name or f".{key}".endswith(f".{path}")]
            if not paths:
                reject(
                    ValueError,
                    "shard",
                    "parameter_plan",
                    f"keyed by Parameters, such as {next(iter(by_path), '')!r}",
                    key,
                )
            constrained(by_path[max(paths, key=len)], strategy)


def _applied(values: Sequence[Any], strategies: Sequence[Strategy]) -> tuple[Any, ...]:
    remaining = iter(strategies)

    def visit(value: Any) -> Any:
        if type(value) in (tuple, list):
            return type(value)(map(visit, value))
        return constrained(value, next(remaining, None)) if isinstance(value, Tensor) else value

    return tuple(map(visit, values))
