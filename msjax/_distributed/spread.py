"""Arrays that lie on other ranks, or in one stage of a pipeline.

A Tensor holds such an array as a promise. Compiled programs take it as it lies, and all other code gets a whole copy on
its own device. So no eager kernel needs to know of ranks.
"""

from collections.abc import Callable, Iterable
from typing import Any

import jax
import numpy as np
from jax.sharding import NamedSharding

from msjax._backend import cluster
from msjax._backend.eager import ways
from msjax._backend.eager.held import Held, exported, to_device
from msjax._core import unfilled
from msjax._distributed import exchange, groups

Index = tuple[slice, ...]


class Spread(unfilled.Source):
    """The promise stays after a read, so a rank that has read an array still has the same one as the others."""

    def __init__(self, array: jax.Array) -> None:
        self.array, self._copy = array, None

    def values(self) -> np.ndarray:
        return whole(self.array) if self._copy is None else np.asarray(self._copy)

    def run(self) -> None:
        if self._copy is None and (held := self._array()) is not None:
            held._data = self._copy = to_device(self.values())  # type: ignore[assignment]


def held(array: jax.Array) -> Held:
    """`array` as a Tensor keeps it."""
    return Spread(array).promise(array.shape, array.dtype)


def behind(stored: Any) -> jax.Array | None:
    """The array for which `stored` is the promise, if it is one."""
    return stored.promise.array if type(stored) is Held and type(stored.promise) is Spread else None


def is_at_hand(array: jax.Array) -> bool:
    """Whether every rank has all of it."""
    count = jax.process_count()
    return count == 1 or (array.is_fully_replicated and len(ranks_of(array.sharding.device_set)) == count)


def ranks_of(devices: Iterable[Any]) -> tuple[int, ...]:
    """Those that these devices belong to, in order."""
    return tuple(sorted({device.process_index for device in devices}))


def needs_all_ranks(stored: Any) -> bool:
    """Whether reading `stored` is a collective."""
    return (array := behind(stored)) is not None and not is_at_hand(array)


def whole(array: jax.Array) -> np.ndarray:
    """All of `array`, on the host. Unless it `is_at_hand`, every rank must ask for it."""
    if is_at_hand(array):
        return np.asarray(array)
    cluster.meet(f"read a split Tensor of shape {array.shape}")
    values = np.zeros(array.shape, array.dtype)
    for shard in array.addressable_shards:
        if shard.replica_id == 0:
            values[shard.index] = shard.data
    return united(values, groups.members())


def united(values: np.ndarray, ranks: tuple[int, ...]) -> np.ndarray:
    """The arrays of these ranks as one, to the bit. Each element must be zero on all ranks but one."""
    bits = np.ascontiguousarray(values).reshape(-1).view(f"u{min(values.itemsize, 4)}")
    return np.asarray(exchange.among(ranks, "sum", to_device(bits))).view(values.dtype).reshape(values.shape)


def assembled(shape: tuple[int, ...], dtype: Any, sharding: Any, part: Callable[[Any, Index], Any]) -> jax.Array:
    """An array from the `part` for each of this rank's devices, of which it may have none."""
    places = sharding.addressable_devices_indices_map(shape)
    with jax.enable_x64(True):
        shards = [jax.device_put(part(device, index), device) for device, index in places.items()]
        return jax.make_array_from_single_device_arrays(shape, sharding, shards, dtype=dtype)


def on(sharding: NamedSharding, stored: Any) -> jax.Array:
    """What a Tensor has stored, with that `sharding`. An unfilled array is whole on the host only for a moment."""
    array = behind(stored)
    if array is not None and (array.sharding is sharding or array.sharding == sharding):
        return array
    if array is None and not sharding.addressable_devices:
        return assembled(stored.shape, stored.dtype, sharding, lambda *_: None)
    if isinstance(stored, jax.Array) and sharding.is_fully_addressable:
        with jax.enable_x64(True):
            return jax.device_put(stored, sharding)
    if sharding.is_fully_replicated and unfilled.source_of(stored) is None:
        return assembled(stored.shape, stored.dtype, sharding, lambda *_: exported(stored))
    values = unfilled.passing_values(stored)
    return assembled(stored.shape, stored.dtype, sharding, lambda _, index: np.array(values[index]))


def shards_of(array: jax.Array) -> dict[Any, jax.Array]:
    """This rank's, by device."""
    return {shard.device: shard.data for shard in array.addressable_shards}


def copied(array: jax.Array) -> jax.Array:
    """`array` in buffers of its own. Other ranks need not do the same."""
    shards = shards_of(array)
    with jax.enable_x64(True):
        return assembled(
            array.shape, array.dtype, array.sharding, lambda device, _: jax.device_put(shards[device], may_alias=False)
        )


def own_part(array: jax.Array) -> jax.Array:
    """What the default device has of `array`, as an array of this rank alone."""
    shards, device = shards_of(array), ways.default_device()
    with jax.enable_x64(True):
        return shards[device] if device in shards else jax.device_put(next(iter(shards.values())), device)
