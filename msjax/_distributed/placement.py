"""Where a program's state lies on the mesh."""

import zlib
from collections.abc import Sequence
from typing import Any

import jax
import numpy as np
from jax.sharding import Mesh, NamedSharding

from msjax._core import unfilled
from msjax._core.parameter import Parameter
from msjax._core.tensor import Tensor
from msjax._distributed import exchange, layouts, mesh as meshes, settings, spread, strategies

_LARGE = 2**16  # bytes
_ON_THE_MESH = 0


def _split_further(mesh: Mesh, axes: meshes.Axes, shape: Sequence[int], count: int | None = None) -> meshes.Axes:
    """`axes`, and on the first dimension that allows it those that are left, or enough of them for `count` parts."""
    left = [name for name in mesh.axis_names if not any(name in names for names in axes)]
    extra = tuple(left) if count is None else meshes.take_axes(mesh, left[:], count, from_end=True) or tuple(left)
    for dimension, (size, names) in enumerate(zip(shape, axes, strict=True)):
        if size % meshes.parts(mesh, names + extra) == 0:
            return (*axes[:dimension], names + extra, *axes[dimension + 1 :])
    return axes


def stage_of(grid: meshes.Grid, tensor: Tensor) -> int | None:
    """The stage that has `tensor`, or `None` if all have."""
    if len(grid.stages) == 1:
        return 0
    stage = tensor._place.stage if isinstance(tensor, Parameter) else None
    return stage if stage is not None and stage < len(grid.stages) else None


def axes_for(mesh: Mesh, tensor: Tensor, shape: tuple[int, ...]) -> meshes.Axes:
    """How the devices of a stage split `tensor` when it has that `shape`."""
    plan, unsplit = settings.plan, ((),) * len(shape)
    if plan is None or not isinstance(tensor, Parameter) or shape != tensor.shape:
        return unsplit
    place = tensor._place
    axes = place.axes if place.devices == mesh.size and len(place.axes) == len(shape) else unsplit
    if place.table_axis == 1 and len(shape) == 2 and plan.honours_strategies:
        return _split_further(mesh, axes[::-1], shape[::-1])[::-1]
    is_served = place.is_served and plan.serves_tables and tensor.nbytes >= _LARGE
    if is_served or (place.table_axis is not None and plan.honours_strategies):
        return _split_further(mesh, axes, shape)
    is_split = tensor._is_clone or (plan.honours_strategies and len(shape) > 1)
    if is_split and tensor.parallel_optimizer and plan.smallest_split is not None:
        return _split_further(mesh, axes, shape, plan.shard_size) if tensor.nbytes >= plan.smallest_split else axes
    return axes


def sharding_for(grid: meshes.Grid, tensor: Tensor, shape: tuple[int, ...]) -> NamedSharding:
    """Where `tensor` belongs when it has that `shape`."""
    stage, axes = stage_of(grid, tensor), axes_for(grid.stages[0], tensor, shape)
    return meshes.sharding(grid.whole if stage is None else grid.stages[stage], axes if any(axes) else ())


def loaded(parameter: Parameter | None, stored: Any) -> Any:
    """Values for `parameter` in its shards, or as they are where no weight is split.

    Before any program has shown where it belongs, a large one is split evenly for the time being.
    """
    grid = meshes.grid()
    may_be_split = strategies.are_honoured() or (settings.splits_state() and getattr(parameter, "_is_clone", False))
    if grid is None or grid.whole.size == 1 or not may_be_split or spread.behind(stored) is not None:
        return stored
    if parameter is not None and parameter.shape != stored.shape:  # a slice, or an error to come
        return stored
    target = None if parameter is None else parameter._sharding
    if target is None or target.mesh not in (grid.whole, *grid.stages):
        # The ranks of a pipeline may each load only their own stage.
        if stored.size * stored.dtype.itemsize < _LARGE or (grid.ranks > 1 and len(grid.stages) > 1):
            return stored
        target = meshes.sharding(grid.whole, _split_further(grid.whole, ((),) * stored.ndim, stored.shape))
    array = spread.on(target, stored)
    return spread.held(array) if grid.is_wide else array


def _digest(stored: Any) -> int:
    if spread.behind(stored) is not None:
        return _ON_THE_MESH
    if unfilled.is_unfilled(stored):
        seed = stored.promise.seed
        return 1 + (jax.process_index() if seed is None else seed % 2**31)
    return 1 + zlib.crc32(np.asarray(stored).reshape(-1).view(np.uint8).data) // 2


def settle_among_ranks(state: Sequence[tuple[Tensor, NamedSharding]]) -> None:
    """Move `state` to its shards. Where ranks have drawn different values, those of the first count for all."""
    rank, world = jax.process_index(), tuple(range(jax.process_count()))
    own = [_digest(tensor._array) if sharding.addressable_devices else 0 for tensor, sharding in state]
    digests = exchange.from_each(world, np.array([*own, 0], np.uint32))
    for (tensor, sharding), column in zip(state, digests.T, strict=False):
        holders, stored = spread.ranks_of(sharding.device_set), tensor._array
        if len(found := set(column[list(holders)])) > 1 and _ON_THE_MESH in found:
            name = vars(tensor).get("name", "a Tensor")
            raise RuntimeError(f"Only some of the ranks {list(holders)} have changed {name}. All must, or none.")
        if len(found) > 1 and rank in holders:
            first = unfilled.passing_values(stored) if rank == holders[0] else np.zeros(stored.shape, stored.dtype)
            stored = spread.united(first, holders)
        move(tensor, sharding, stored)


def move(tensor: Tensor, sharding: NamedSharding, stored: Any) -> jax.Array:
    """Give `tensor` its `stored` values as a spread array, and return that."""
    array = spread.on(sharding, stored)
    if array is not spread.behind(stored):
        is_new = unfilled.source_of(stored) is not None or isinstance(stored, np.ndarray)
        tensor._array, tensor._exclusive = spread.held(array), is_new and not sharding.is_fully_replicated
    return array


class Placement:
    """Puts the inputs of one program on the devices of this process, and says where its new state belongs."""

    def __init__(self, grid: meshes.Grid, read: Sequence[Tensor], written: Sequence[tuple[Tensor, Any]]) -> None:
        self._mesh = grid.whole
        self._state = [(tensor, sharding_for(grid, tensor, tensor.shape)) for tensor in read]
        self.new_state = [sharding_for(grid, tensor, aval.shape) for tensor, aval in written]
        if jax.process_count() == 1:  # otherwise each rank has a whole model of its own
            note_shardings(grid, self._state)

    def _targets(self, inputs: Sequence[jax.Array], argument_count: int) -> list[Any]:
        """Arguments are split as batches, unless they are on the mesh already."""
        mesh = self._mesh
        wanted = [
            meshes.batch_sharding(mesh, array.shape if n < argument_count else ()) for n, array in enumerate(inputs)
        ]
        return [a.sharding if a.sharding.num_devices == mesh.size else w for a, w in zip(inputs, wanted, strict=True)]

    def shardings_of(self, state: Sequence[Tensor]) -> dict[int, NamedSharding]:
        """Those of the Tensors that it places, by their places in `state`."""
        known = dict(self._state)
        return {place: known[tensor] for place, tensor in enumerate(state) if tensor in known}

    def types(self, state: Sequence[Tensor], inputs: Sequence[jax.Array], argument_count: int) -> list[Any]:
        """What a call would pass for `state` and `inputs`."""
        shardings = [*map(self.shardings_of(state).get, range(len(state))), *self._targets(inputs, argument_count)]
        arrays = [*(tensor._array for tensor in state), *inputs]
        return [jax.ShapeDtypeStruct(a.shape, a.dtype, sharding=s) for a, s in zip(arrays, shardings, strict=True)]

    def __call__(self, inputs: list[jax.Array], argument_count: int) -> list[jax.Array]:
        """Move the state, once, and give the other inputs."""
        with jax.enable_x64(True):
            for tensor, wanted in self._state:
                if getattr(tensor._array, "sharding", None) != wanted and tensor.ndim >= len(wanted.spec):
                    tensor._exclusive = False  # the moved array may share a buffer with the old one
                    tensor._array = spread.on(wanted, tensor._array)
            pairs = zip(inputs, self._targets(inputs, argument_count), strict=True)
            return [array if array.sharding is target else jax.device_put(array, target) for array, target in pairs]


def note_shardings(grid: meshes.Grid, state: Sequence[tuple[Tensor, NamedSharding]]) -> None:
    """Let Parameters, and any strategy file, know where they belong."""
    if strategies.are_honoured():
        layouts.save_if_asked(grid, state)
    for tensor, sharding in state:
        if isinstance(tensor, Parameter):
            tensor._sharding = sharding
