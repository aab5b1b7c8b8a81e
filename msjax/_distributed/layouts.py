"""What each rank has of a split Parameter, in the terms of MindSpore's slices and strategy files."""

import collections
import itertools
import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jax
import numpy as np
from jax.sharding import Mesh, NamedSharding

from msjax._core.parameter import Parameter
from msjax._core.tensor import Tensor
from msjax._distributed import mesh as meshes, settings, spread
from msjax._support.replacing import replacing

_listed: dict[Path, dict[str, dict[str, Any]]] = collections.defaultdict(dict)
"""The layouts in each strategy file, to which each program adds its own."""


def _ranks_in(mesh: Mesh) -> np.ndarray:
    return np.vectorize(lambda device: device.process_index)(mesh.devices)


def _rank_axes(mesh: Any) -> list[str]:
    ranks = _ranks_in(mesh)
    return [
        name for axis, name in enumerate(mesh.axis_names) if np.diff(ranks, axis=axis).any() and name != meshes.STAGE
    ]


def among_ranks(sharding: NamedSharding) -> NamedSharding:
    """`sharding` without the splits within a rank."""
    kept, axes = _rank_axes(sharding.mesh), meshes.axes_of(sharding, 0)
    axes = tuple(tuple(name for name in names if name in kept) for names in axes)
    return meshes.sharding(sharding.mesh, axes if any(axes) else ())


def _resplit(array: jax.Array, sharding: NamedSharding) -> jax.Array:
    with jax.enable_x64(True):
        return array if array.sharding.is_equivalent_to(sharding, array.ndim) else jax.device_put(array, sharding)


def own_slice(array: jax.Array) -> jax.Array:
    """This rank's slice of an array in its stage."""
    return spread.own_part(_resplit(array, among_ranks(array.sharding)))  # type: ignore[arg-type]


def from_slices(values: np.ndarray, shape: tuple[int, ...], sharding: NamedSharding) -> jax.Array:
    """The opposite of `own_slice`."""
    return _resplit(spread.assembled(shape, values.dtype, among_ranks(sharding), lambda *_: values.copy()), sharding)


def replica_groups(sharding: NamedSharding, shape: tuple[int, ...]) -> list[tuple[int, ...]]:
    """For each slice, the ranks that have it."""
    groups = collections.defaultdict(set)
    for device, index in among_ranks(sharding).devices_indices_map(shape).items():
        groups[tuple(part.start for part in index)].add(device)
    return list(map(spread.ranks_of, groups.values()))


def _optimizers_axes(names: list[str], groups: meshes.Axes) -> tuple[str, ...]:
    """Those that split the first dimension once more, if MindSpore can say so: they are the last among the replicas."""
    first = groups[0]
    start = next(
        (n for n in range(1, len(first)) if names.index(first[n]) != names.index(first[n - 1]) + 1), len(first)
    )
    others = [name for name in names if name in first[start:] or not any(name in group for group in groups)]
    return first[start:] if tuple(others[len(others) - len(first[start:]) :]) == first[start:] else ()


def _layout(sharding: NamedSharding, ndim: int) -> dict[str, Any]:
    """Axes that split a dimension together become one where they can, since not all readers know another form."""
    mesh, names, groups = sharding.mesh, _rank_axes(sharding.mesh), meshes.axes_of(among_ranks(sharding), ndim)
    extra = _optimizers_axes(names, groups)
    groups = (groups[0][: len(groups[0]) - len(extra)], *groups[1:])
    follows = {second: first for group in groups for first, second in itertools.pairwise(group)}
    runs: list[list[str]] = []
    for name in names:
        runs[-1].append(name) if runs and follows.get(name) == runs[-1][-1] else runs.append([name])
    numbers = {run[0]: number for number, run in enumerate(reversed(runs))}
    mapped = [[numbers[name] for name in group if name in numbers] or [-1] for group in groups]
    return {
        "dev_matrix": [meshes.parts(mesh, run) for run in runs] or [1],
        "tensor_map": [group[0] for group in mapped] if all(len(group) == 1 for group in mapped) else mapped,
        "field": 0,
        "opt_weight_shard_step": meshes.parts(mesh, names[names.index(extra[-1]) + 1 :]) if extra else 0,
        "opt_weight_shard_size": meshes.parts(mesh, extra) if extra else 0,
    }


def as_message(item: dict[str, Any]) -> Any:
    """A layout of a JSON file as that of a protobuf file."""
    from msjax._proto.node_strategy_pb2 import ParallelLayouts  # protobuf is slow to import

    names = ("dev_matrix", "tensor_map", "param_split_shape", "indices_offset")
    lists: Any = {name: [{"dim": item.get(name, [])}] for name in names}
    if any(isinstance(each, list) for each in item["tensor_map"]):  # the empty one marks the form
        groups: list[Any] = [*item["tensor_map"], []]
        lists["tensor_map"] = [{"dim": group if isinstance(group, list) else [group]} for group in groups]
    numbers = {name: item[name] for name in ("field", "opt_weight_shard_step", "opt_weight_shard_size")}
    return ParallelLayouts(**lists, **numbers)


def _encoded(layouts: dict[str, dict[str, Any]], stage: int, as_json: bool) -> bytes:
    from msjax._proto.node_strategy_pb2 import ParallelStrategyMap

    if as_json:
        nodes = {f"stage{stage}": {"stage": stage, "parallel_strategy": []}}
        content = {"current_stage": stage, "parallel_strategy_item": nodes, "parallel_layout_item": layouts}
        return json.dumps(content).encode()
    message = ParallelStrategyMap(current_stage=stage)
    message.parallel_strategy_item.add(node_name=f"stage{stage}", parallel_strategys={"stage": stage})
    for name, item in layouts.items():
        message.parallel_layout_item.add(param_name=name, parallel_layouts=as_message(item))
    return message.SerializeToString()


def save_if_asked(grid: meshes.Grid, state: Sequence[tuple[Tensor, NamedSharding]]) -> None:
    """Write the strategy file of this rank's stage, if the settings name one."""
    if not (name := settings.strategy_file("save")):
        return
    path = Path(name).absolute()
    _listed[path] |= {
        tensor.name: _layout(sharding, tensor.ndim)
        for tensor, sharding in state
        if isinstance(tensor, Parameter) and tensor.ndim and sharding.addressable_devices
    }
    stage = jax.process_index() // math.prod(grid.stages[0].shape[axis] for axis in grid.rank_axes)
    with replacing(path) as new:
        new.write_bytes(_encoded(_listed[path], stage, path.suffix == ".json"))
