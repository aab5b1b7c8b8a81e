"""The one operation that crosses processes.

Ranks hang if they enter a shared program that differs among them, as it does once a rank or a batch size is baked in.
So an exchange is a program of its own, which depends only on its operand's type, and is never compiled into another.
"""

import functools
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

import jax
import numpy as np
from jax import lax
from jax.sharding import Mesh, NamedSharding, PartitionSpec

from msjax._backend import extend
from msjax._core import context

Pattern = Literal["sum", "gather", "scatter", "swap"]
_AXIS = "ranks"
_FRAME_LIMIT = "jax_traceback_in_locations_limit"


class _Rule(NamedTuple):
    body: Callable[[jax.Array], jax.Array]
    rows: Callable[[int, int], int]  # from the operand's rows and the number of ranks
    transpose: Pattern


_RULES: dict[Pattern, _Rule] = {
    "sum": _Rule(lambda x: lax.psum(x, _AXIS), lambda rows, _: rows, "sum"),
    "gather": _Rule(lambda x: lax.all_gather(x, _AXIS, tiled=True), lambda rows, n: rows * n, "scatter"),
    "scatter": _Rule(lambda x: lax.psum_scatter(x, _AXIS, tiled=True), lambda rows, n: rows // n, "gather"),
    "swap": _Rule(lambda x: lax.all_to_all(x, _AXIS, 0, 0, tiled=True), lambda rows, _: rows, "swap"),
}


def among(ranks: tuple[int, ...], pattern: Pattern, array: jax.Array) -> jax.Array:
    """Combine the arrays of `ranks` along their first axis.

    "sum" adds them and "gather" joins them. "scatter" gives each rank its part of the sum, and "swap" its part of each.
    """
    return array if len(ranks) == 1 else primitive.bind(array, ranks=ranks, pattern=pattern)


@functools.cache
def _sharding(ranks: tuple[int, ...], backend: str) -> NamedSharding:
    # Every device of a rank takes part, since a TPU pod cannot run a program on just some chips of each host.
    rows = [[device for device in jax.devices(backend) if device.process_index == rank] for rank in ranks]
    return NamedSharding(Mesh(np.array(rows), (_AXIS, "local")), PartitionSpec(_AXIS))


@functools.lru_cache(maxsize=1024)
def _program(pattern: Pattern, shape: tuple[int, ...], dtype: np.dtype, sharding: NamedSharding) -> Callable[..., Any]:
    def msjax_exchange(x: jax.Array) -> jax.Array:
        return _RULES[pattern].body(x)

    spec = sharding.spec
    body = jax.shard_map(msjax_exchange, mesh=sharding.mesh, in_specs=spec, out_specs=spec, check_vma=False)
    # Even the source lines that a program records count as a difference, and ranks may come here from any line.
    frames = jax.config.values[_FRAME_LIMIT]
    jax.config.update(_FRAME_LIMIT, 0)
    try:
        return jax.jit(body).lower(jax.ShapeDtypeStruct(shape, dtype, sharding=sharding)).compile()
    finally:
        jax.config.update(_FRAME_LIMIT, frames)


def _run(array: Any, *, ranks: tuple[int, ...], pattern: Pattern) -> jax.Array:
    sharding = _sharding(ranks, context.get_context("device_target").lower())
    with jax.enable_x64(True):
        array = jax.device_put(array)
        copies = [jax.device_put(array, device) for device in sharding.mesh.local_devices]
        shape = (len(ranks) * len(array), *array.shape[1:])
        joined = jax.make_array_from_single_device_arrays(shape, sharding, copies)
        result = _program(pattern, shape, array.dtype, sharding)(joined)
        local, home = {shard.device: shard.data for shard in result.addressable_shards}, array.sharding
        if len(home.device_set) == 1:
            return local[next(iter(home.device_set))]
        everywhere = NamedSharding(home.mesh, PartitionSpec())
        shards = [local[device] for device in home.mesh.local_devices]
        return jax.make_array_from_single_device_arrays(shards[0].shape, everywhere, shards)


primitive = extend.linear_primitive(
    "msjax_exchange",
    _run,
    lambda shape, ranks, pattern: (_RULES[pattern].rows(shape[0], len(ranks)), *shape[1:]),
    lambda cotangent, ranks, pattern: among(ranks, _RULES[pattern].transpose, cotangent),
    "A collective among several ranks cannot be compiled by jax.jit, lax.cond or lax.scan. Use msjax.jit.",
)
