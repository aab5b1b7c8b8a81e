"""Moving arrays between the stages of a pipeline, whose meshes have one shape."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.sharding import NamedSharding

from msjax._distributed import exchange, spread


def is_here(mesh: Any) -> bool:
    """Whether this rank has devices in `mesh`."""
    return bool(mesh.local_devices)


def within(array: jax.Array, sharding: NamedSharding) -> jax.Array:
    """One stage's copy of an array that all stages have. `sharding` is the array's own, on that stage's mesh."""
    shards = spread.shards_of(array)
    return spread.assembled(array.shape, array.dtype, sharding, lambda device, _: shards[device])


def together(copies: list[jax.Array], aval: Any, sharding: NamedSharding) -> jax.Array:
    """One array from the `copies` of this rank's stages, of which there may be none."""
    shards = {device: shard for copy in copies for device, shard in spread.shards_of(copy).items()}
    return spread.assembled(aval.shape, aval.dtype, sharding, lambda device, _: shards[device])


def sent(array: jax.Array | None, aval: Any, source: NamedSharding, target: NamedSharding) -> jax.Array | None:
    """`array` in another stage, split in the same way. A rank that lacks one of the two has `None` for it."""
    if source.is_fully_addressable and target.is_fully_addressable:
        return jax.device_put(array, target)
    if not (is_here(source.mesh) or is_here(target.mesh)):
        return None
    shape = source.shard_shape(aval.shape)
    if array is not None:
        blocks = {device: shard if shape else shard[None] for device, shard in spread.shards_of(array).items()}
    else:
        blocks = {device: jnp.zeros(shape or (1,), aval.dtype, device=device) for device in target.mesh.local_devices}
    arrived = exchange.passed_on(np.stack([source.mesh.devices.ravel(), target.mesh.devices.ravel()]), blocks)
    if array is not None:
        return None
    return spread.assembled(aval.shape, aval.dtype, target, lambda device, _: arrived[device].reshape(shape))
