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
from msjax._backend.eager.held import to_device
from msjax._core import context

Pattern = Literal["sum", "gather", "scatter", "swap", "pass", "return"]
_AXIS = "ranks"
_FRAME_LIMIT = "jax_traceback_in_locations_limit"


before_the_next: set[Callable[[], None]] = set()
"""What must happen before the next exchange, such as messages that another rank may be waiting for."""


class _Rule(NamedTuple):
    body: Callable[[jax.Array], jax.Array]
    rows: Callable[[int, int], int]  # from the operand's rows and the number of ranks
    transpose: Pattern


def _shifted(x: jax.Array, step: int) -> jax.Array:
    half = lax.axis_size(_AXIS) // 2
    return lax.ppermute(x, _AXIS, [(place, place + half)[::step] for place in range(half)])


_RULES: dict[Pattern, _Rule] = {
    "sum": _Rule(lambda x: lax.psum(x, _AXIS), lambda rows, _: rows, "sum"),
    "gather": _Rule(lambda x: lax.all_gather(x, _AXIS, tiled=True), lambda rows, n: rows * n, "scatter"),
    "scatter": _Rule(lambda x: lax.psum_scatter(x, _AXIS, tiled=True), lambda rows, n: rows // n, "gather"),
    "swap": _Rule(lambda x: lax.all_to_all(x, _AXIS, 0, 0, tiled=True), lambda rows, _: rows, "swap"),
    "pass": _Rule(lambda x: _shifted(x, 1), lambda rows, _: rows, "return"),
    "return": _Rule(lambda x: _shifted(x, -1), lambda rows, _: rows, "pass"),
}


def among(ranks: tuple[int, ...], pattern: Pattern, array: jax.Array) -> jax.Array:
    """Combine the arrays of `ranks` along their first axis.

    "sum" adds them and "gather" joins them. "scatter" gives each rank its part of the sum, and "swap" its part of each.
    "pass" gives the second half of the ranks the arrays of the first, which gets zeros, and "return" is the opposite.
    """
    while before_the_next:
        before_the_next.pop()()
    return array if len(ranks) == 1 else primitive.bind(array, ranks=ranks, pattern=pattern)


def from_each(ranks: tuple[int, ...], values: np.ndarray) -> np.ndarray:
    """The `values` of all these ranks, stacked on the host."""
    return np.asarray(among(ranks, "gather", to_device(values[None])))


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
    return lowered_alike(jax.jit(body), jax.ShapeDtypeStruct(shape, dtype, sharding=sharding)).compile()


def lowered_alike(jitted: Any, *types: Any) -> Any:
    """Without the source lines, which count as a difference, since ranks may come to a program from any line."""
    frames = jax.config.values[_FRAME_LIMIT]
    jax.config.update(_FRAME_LIMIT, 0)
    try:
        return jitted.lower(*types)
    finally:
        jax.config.update(_FRAME_LIMIT, frames)


def _exchanged(pattern: Pattern, sharding: NamedSharding, blocks: dict[Any, jax.Array]) -> dict[Any, jax.Array]:
    some = next(iter(blocks.values()))
    shape = (len(sharding.mesh.devices) * len(some), *some.shape[1:])
    joined = jax.make_array_from_single_device_arrays(shape, sharding, list(blocks.values()))
    return {
        shard.device: shard.data for shard in _program(pattern, shape, some.dtype, sharding)(joined).addressable_shards
    }


def passed_on(devices: np.ndarray, blocks: dict[Any, jax.Array]) -> dict[Any, jax.Array]:
    """Each device of the second row gets the block of the device above it."""
    return _exchanged(
        "pass", NamedSharding(Mesh(devices.reshape(-1, 1), (_AXIS, "local")), PartitionSpec(_AXIS)), blocks
    )


def _run(array: Any, *, ranks: tuple[int, ...], pattern: Pattern) -> jax.Array:
    sharding = _sharding(ranks, context.get_context("device_target").lower())
    with jax.enable_x64(True):
        array = jax.device_put(array)
        copies = {device: jax.device_put(array, device) for device in sharding.mesh.local_devices}
        local, home = _exchanged(pattern, sharding, copies), array.sharding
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
