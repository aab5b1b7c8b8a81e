"""The devices that a parallel mode uses.

There is one mesh, with an axis for each prime factor of the number of devices. Every strategy and `Layout` is a choice
among those axes, so XLA can propagate shardings from any of them to any other. A pipeline has one for each stage.
"""

import functools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import jax
import numpy as np
from jax.sharding import AbstractMesh, Mesh, NamedSharding, PartitionSpec

from msjax._core import arrays, context
from msjax._distributed import groups, settings

Axes = tuple[tuple[str, ...], ...]
"""For each dimension of an array, the axes of the mesh that split it."""

STAGE = "stage"


class Grid(NamedTuple):
    """The meshes of the `stages`, which the `whole` one stacks. Their first axes, the `rank_axes`, span ranks."""

    whole: Mesh
    stages: tuple[Mesh, ...]
    rank_axes: tuple[str, ...]
    ranks: int

    @property
    def is_wide(self) -> bool:
        """Whether some of its arrays are out of reach for plain eager code, on other ranks or in other stages."""
        return self.ranks > 1 or len(self.stages) > 1


def grid() -> Grid | None:
    """The devices, or `None` outside the parallel modes."""
    plan = settings.plan
    return None if plan is None else _grid(plan, context.get_context("device_target"), groups.GlobalComm.INITED)


def wide() -> Grid | None:
    """The devices, if programs span several ranks or stages."""
    found = grid() if settings.plan is not None and settings.plan.honours_strategies else None
    return found if found is not None and found.is_wide else None


def spans_ranks() -> bool:
    """Whether all ranks run each compiled program together."""
    return (found := wide()) is not None and found.ranks > 1


def has_several_devices() -> bool:
    """Whether a program may be split."""
    return (found := grid()) is not None and found.whole.size > 1


def shared() -> Mesh | None:
    """The mesh, if it has several devices, all of which eager code can use."""
    found = grid()
    return found.whole if found is not None and not found.is_wide and found.whole.size > 1 else None


def _devices(plan: settings.Plan, target: str, expects_ranks: bool) -> list[Any]:
    ranks, devices, wanted = groups.get_group_size(), jax.local_devices(backend=target.lower()), plan.device_num
    if wanted and (ranks > 1 or (expects_ranks and not plan.honours_strategies)):
        # Such a script gives each rank its share of the data, and would train on a part of it.
        if wanted != ranks:
            raise ValueError(
                f"'device_num' is {wanted}, but the number of ranks is {ranks}. "
                f"Start the script by `msjax run --nproc {wanted}`, or pass device_num=get_group_size()."
            )
    elif wanted:
        if wanted > len(devices):
            raise ValueError(f"'device_num' is {wanted}, but this process has {len(devices)} {target} devices.")
        return devices[:wanted]
    if ranks == 1 or not plan.honours_strategies:
        return devices
    everywhere = sorted(jax.devices(target.lower()), key=lambda device: device.process_index)
    if len(everywhere) != ranks * len(devices):
        raise ValueError(
            f"Every rank needs equally many devices, but this one has {len(devices)} of {len(everywhere)}."
        )
    return everywhere


@functools.cache
def _grid(plan: settings.Plan, target: str, expects_ranks: bool) -> Grid:
    return grid_of(_devices(plan, target, expects_ranks), plan.stages)


def grid_of(devices: Sequence[Any], stages: int) -> Grid:
    """These devices, which are in the order of their ranks, in that many stages."""
    ranks = len({device.process_index for device in devices})
    count, unit = (ranks, "ranks") if ranks > 1 else (len(devices), "devices")
    if count % stages:
        raise ValueError(f"A pipeline of {stages} stages needs a multiple of {stages} {unit}, but there are {count}.")
    among_ranks = _prime_factors(ranks // stages)
    factors = among_ranks + _prime_factors(len(devices) // stages // math.prod(among_ranks)) or [1]
    names, table = [f"axis{number}" for number in range(len(factors))], np.reshape(devices, (stages, *factors))
    meshes = tuple(Mesh(each, names) for each in table)
    whole = Mesh(table, [STAGE, *names]) if stages > 1 else meshes[0]
    return Grid(whole, meshes, tuple(names[: len(among_ranks)]), ranks)


def _prime_factors(number: int) -> list[int]:
    factor = next((n for n in range(2, number + 1) if number % n == 0), None)
    return [] if factor is None else [factor, *_prime_factors(number // factor)]


def take_axes(mesh: Mesh, free: list[str], parts: int, from_end: bool = False) -> tuple[str, ...] | None:
    """Remove from `free` axes that make `parts` parts, and return them. `None` if there are no such axes."""
    taken = []
    for name in free[::-1] if from_end else free[:]:
        if parts % mesh.shape[name] == 0:
            parts //= mesh.shape[name]
            taken.append(name)
            free.remove(name)
    return tuple(sorted(taken, key=mesh.axis_names.index)) if parts == 1 else None


@functools.cache
def sharding(mesh: Mesh | AbstractMesh, axes: Axes = ()) -> NamedSharding:
    """`axes` as JAX spells them. By default an array is whole on every device."""
    return NamedSharding(mesh, PartitionSpec(*(names or None for names in axes)))


def axes_of(split: NamedSharding, ndim: int) -> Axes:
    """The opposite of `sharding`."""
    listed = [() if entry is None else (entry,) if isinstance(entry, str) else tuple(entry) for entry in split.spec]
    return (*listed, *[()] * (ndim - len(listed)))


def parts(mesh: Mesh | AbstractMesh, names: Sequence[str]) -> int:
    """Into how many parts these axes split a dimension."""
    return math.prod(mesh.shape[name] for name in names)


def batch_sharding(mesh: Mesh, shape: Sequence[int], axis: int = 0) -> NamedSharding:
    """Split along `axis` over the devices of each stage. If it does not divide, each device gets all."""
    names = tuple(name for name in mesh.axis_names if name != STAGE)
    divides = len(shape) > axis and shape[axis] % parts(mesh, names) == 0
    return sharding(mesh, (*[()] * axis, names) if divides else ())


def batch_on_devices(array: np.ndarray, axis: int = 0) -> jax.Array:
    """A batch from the host, split along `axis` if eager code can use several devices."""
    mesh = shared()
    return arrays.to_device(array, None if mesh is None else batch_sharding(mesh, array.shape, axis))
