"""Where arrays lie on the devices of this process.

There is one mesh, with an axis for each prime factor of the number of devices. Every strategy and `Layout` is a choice
among those axes, so XLA can propagate shardings from any of them to any other.
"""

import functools
import math
from collections.abc import Sequence
from typing import Any

import jax
import numpy as np
from jax.sharding import Mesh, NamedSharding, PartitionSpec

from msjax._backend.eager.held import exported
from msjax._core import arrays, context
from msjax._core.parameter import Parameter
from msjax._core.tensor import Tensor
from msjax._distributed import groups, settings

Axes = tuple[tuple[str, ...], ...]
"""For each dimension of an array, the axes of the mesh that split it."""


def active() -> Mesh | None:
    """The mesh, or `None` outside the parallel modes."""
    plan = settings.plan
    return None if plan is None else _mesh(plan, context.get_context("device_target"), groups.GlobalComm.INITED)


@functools.cache
def _mesh(plan: settings.Plan, target: str, expects_ranks: bool) -> Mesh:
    ranks, devices, wanted = groups.get_group_size(), jax.local_devices(backend=target.lower()), plan.device_num
    if plan.honours_strategies and ranks > 1:
        mode = settings.given["parallel_mode"]
        raise NotImplementedError(f"The 'parallel_mode' {mode!r} needs all devices in one process, not {ranks} ranks.")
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
        devices = devices[:wanted]
    factors = _prime_factors(len(devices)) or [1]
    return Mesh(np.reshape(devices, factors), [f"axis{number}" for number in range(len(factors))])


def _prime_factors(number: int) -> list[int]:
    factor = next((n for n in range(2, number + 1) if number % n == 0), None)
    return [] if factor is None else [factor, *_prime_factors(number // factor)]


def shared() -> Mesh | None:
    """The mesh, if it has several devices."""
    mesh = active()
    return mesh if mesh is not None and mesh.size > 1 else None


def take_axes(mesh: Mesh, free: list[str], parts: int, from_end: bool = False) -> tuple[str, ...] | None:
    """Remove from `free` axes that make `parts` parts, and return them. `None` if there are no such axes."""
    taken = []
    for name in free[::-1] if from_end else free[:]:
        if parts % mesh.shape[name] == 0:
            parts //= mesh.shape[name]
            taken.append(name)
            free.remove(name)
    return tuple(sorted(taken)) if parts == 1 else None


@functools.cache
def sharding(mesh: Mesh, axes: Axes = ()) -> NamedSharding:
    """`axes` as JAX spells them. By default an array is whole on every device."""
    return NamedSharding(mesh, PartitionSpec(*(names or None for names in axes)))


def parts(mesh: Mesh, names: Sequence[str]) -> int:
    """Into how many parts these axes split a dimension."""
    return math.prod(mesh.shape[name] for name in names)


def _batch_sharding(mesh: Mesh, shape: Sequence[int], axis: int) -> NamedSharding:
    divides = len(shape) > axis and shape[axis] % mesh.size == 0
    return sharding(mesh, (*[()] * axis, tuple(mesh.axis_names)) if divides else ())


def batch_on_devices(array: np.ndarray, axis: int = 0) -> jax.Array:
    """A batch from the host, split along `axis` in a parallel mode. If it does not divide, each device gets all."""
    mesh = shared()
    return arrays.to_device(array, None if mesh is None else _batch_sharding(mesh, array.shape, axis))


def _state_sharding(mesh: Mesh, tensor: Tensor) -> NamedSharding:
    if not isinstance(tensor, Parameter):
        return sharding(mesh)
    place, plan = tensor._place, settings.plan
    axes = place.axes if place.devices == mesh.size and len(place.axes) == tensor.ndim else ((),) * tensor.ndim
    smallest = plan and plan.smallest_split_slot
    is_slot = tensor._is_clone and tensor.parallel_optimizer
    if smallest is not None and is_slot and tensor.nbytes >= smallest:
        free = tuple(name for name in mesh.axis_names if not any(name in names for names in axes))
        for dimension, (size, names) in enumerate(zip(tensor.shape, axes, strict=True)):
            if size % parts(mesh, names + free) == 0:
                return sharding(mesh, (*axes[:dimension], names + free, *axes[dimension + 1 :]))
    return sharding(mesh, axes)


class Placement:
    """Puts the inputs of one program on the mesh, and says where its new state belongs."""

    def __init__(self, mesh: Mesh, read: Sequence[Tensor], written: Sequence[Tensor]) -> None:
        self._mesh = mesh
        self._state = [(tensor, _state_sharding(mesh, tensor)) for tensor in read]
        self.new_state = [_state_sharding(mesh, tensor) for tensor in written]

    def __call__(self, arguments: list[Any], found: list[Any]) -> list[jax.Array]:
        """Move the state, once, and give the other inputs with arguments split as batches."""
        mesh = self._mesh
        with jax.enable_x64(True):
            for tensor, wanted in self._state:
                array = exported(tensor._array)
                if array.sharding != wanted and tensor.ndim >= len(wanted.spec):
                    tensor._exclusive = False  # the moved array may share a buffer with the old one
                    tensor._array = jax.device_put(array, wanted)
            targets = [_batch_sharding(mesh, array.shape, 0) for array in arguments] + [sharding(mesh)] * len(found)
            return [
                array if len(array.sharding.device_set) == mesh.size else jax.device_put(array, target)
                for array, target in zip(arguments + found, targets, strict=True)
            ]
