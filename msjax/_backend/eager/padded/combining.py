"""Rules that combine the elements along an axis, among which the padding must count for nothing."""

import functools
from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from msjax._backend import extend
from msjax._backend.eager.padded.moving import flat_places, resized, spread
from msjax._backend.eager.padded.rules import Call, Dimensions, are_fixed, rule

Ints = tuple[int, ...]


def _identity(operation: str, dtype: np.dtype) -> Any:
    if operation in ("sum", "or", "xor", "prod", "and"):
        return ~np.zeros((), dtype) if operation == "and" else int(operation == "prod")
    highest = operation == "min"
    if jnp.issubdtype(dtype, jnp.integer):
        return np.array(jnp.iinfo(dtype).max if highest else jnp.iinfo(dtype).min, dtype)
    return highest if dtype.kind == "b" else np.inf if highest else -np.inf


def _reduce(
    operation: str, call: Call, x: jax.Array, *, axes: Ints = (), axis: int | None = None, **_: Any
) -> jax.Array:
    return call.bind(call.filled(x, call.inputs[0], axes if axis is None else [axis], _identity(operation, x.dtype)))


for _operation in ("sum", "prod", "max", "min", "and", "or", "xor", "logsumexp"):
    rule(f"reduce_{_operation}", f"cum{_operation}", f"arg{_operation}")(functools.partial(_reduce, _operation))


@rule("dot_general")
def _dot(call: Call, *operands: jax.Array, dimension_numbers: Any, **_: Any) -> jax.Array:
    return call.bind(*(call.filled(*each, 0) for each in zip(operands, call.inputs, dimension_numbers[0], strict=True)))


@rule("sort")
def _sort(call: Call, *arrays: jax.Array, dimension: int, num_keys: int, **_: Any) -> Sequence[jax.Array]:
    is_inside = call.is_inside(call.out, [dimension])
    if is_inside is None:
        return call.bind(*arrays)
    return call.bind(jnp.broadcast_to(~is_inside, arrays[0].shape), *arrays, num_keys=num_keys + 1)[1:]


@rule("top_k")
def _top_k(call: Call, x: jax.Array, *, k: Any, axis: int, **_: Any) -> Sequence[jax.Array]:
    lowest = _identity("max", x.dtype)
    x = call.filled(x, call.inputs[0], [axis], lowest)  # of equal elements the first wins
    return [resized(each, call.buffer(call.out)) for each in call.bind(x, k=min(call.room(k), x.shape[axis]))]


def _for_windows(
    call: Call, x: jax.Array, shape: Dimensions, axes: Sequence[int], windows: Sequence[Sequence[Any]], value: Any
) -> tuple[jax.Array, list[tuple[int, int]], Ints]:
    """`x`, and the padding and the dilation with which its windows fill the result's buffer.

    `windows` has for each of `axes` the room for the result, the stride, the extent, the padding and the dilation.
    """
    x, pairs, dilations = call.filled(x, shape, axes, value), [], []
    for axis, (room, stride, extent, (low, _), dilation) in zip(axes, windows, strict=True):
        needed = (room - 1) * stride + extent
        if not isinstance(low, int):
            x = spread(call, x, axis, call.size(shape[axis]), call.size(low), dilation - 1, needed, value)
            low, dilation = 0, 1
        pairs.append((low, needed - low - ((x.shape[axis] - 1) * dilation + 1)))
        dilations.append(dilation)
    return x, pairs, tuple(dilations)


def _can_convolve(shapes: Sequence[Dimensions], *, dimension_numbers: Any, **params: Any) -> bool:
    settings = [params[name] for name in ("window_strides", "lhs_dilation", "rhs_dilation")]
    groups = params["feature_group_count"], params["batch_group_count"]
    (batch, channels, *_), (outputs, *_), _ = dimension_numbers
    grouped = [shapes[0][axis] for axis, count in zip((channels, batch), groups, strict=True) if count != 1]
    return are_fixed([*settings, *groups, *grouped, *([shapes[1][outputs]] if grouped else [])])


@rule("conv_general_dilated", applies=_can_convolve)
def _convolution(
    call: Call,
    x: jax.Array,
    weight: jax.Array,
    *,
    window_strides: Ints,
    padding: tuple[Dimensions, ...],
    lhs_dilation: Ints,
    rhs_dilation: Ints,
    dimension_numbers: Any,
    **_: Any,
) -> jax.Array:
    image_axes, weight_axes, out_axes = dimension_numbers
    weight, x = (
        call.filled(weight, call.inputs[1], weight_axes[1:], 0),
        call.filled(x, call.inputs[0], image_axes[1:2], 0),
    )
    extents = [(weight.shape[axis] - 1) * gap + 1 for axis, gap in zip(weight_axes[2:], rhs_dilation, strict=True)]
    rooms = [call.room(call.out[axis]) for axis in out_axes[2:]]
    windows = list(zip(rooms, window_strides, extents, padding, lhs_dilation, strict=True))
    x, pairs, dilations = _for_windows(call, x, call.inputs[0], image_axes[2:], windows, 0)
    return call.bind(x, weight, padding=tuple(pairs), lhs_dilation=dilations)


def _can_pool(_: Any, *, window_dimensions: Dimensions, window_strides: Dimensions, **__: Any) -> bool:
    return are_fixed((window_dimensions, window_strides))


def _reduce_window(
    operation: str,
    call: Call,
    x: jax.Array,
    *,
    window_dimensions: Ints,
    window_strides: Ints,
    padding: tuple[Dimensions, ...],
    base_dilation: Ints,
    window_dilation: Ints,
) -> jax.Array:
    extents = [(size - 1) * gap + 1 for size, gap in zip(window_dimensions, window_dilation, strict=True)]
    windows = list(zip(call.buffer(call.out), window_strides, extents, padding, base_dilation, strict=True))
    x, pairs, dilations = _for_windows(call, x, call.inputs[0], range(x.ndim), windows, _identity(operation, x.dtype))
    return call.bind(x, padding=tuple(pairs), base_dilation=dilations)


for _operation in ("sum", "max", "min"):
    rule(f"reduce_window_{_operation}", applies=_can_pool)(functools.partial(_reduce_window, _operation))


@rule("select_and_scatter_add", applies=lambda shapes, **p: _can_pool(shapes, **p) and p["select_prim"].name == "ge")
def _max_pool_gradient(
    call: Call,
    source: jax.Array,
    x: jax.Array,
    *,
    window_dimensions: Ints,
    window_strides: Ints,
    padding: tuple[Dimensions, ...],
    **_: Any,
) -> jax.Array:
    lows = [call.size(low) for low, _ in padding]
    for axis, (low, size, stride, extent) in enumerate(
        zip(lows, call.out, window_strides, window_dimensions, strict=True)
    ):
        needed = (source.shape[axis] - 1) * stride + extent
        x = spread(call, x, axis, call.size(size), low, 0, needed, _identity("max", x.dtype))
    gradient = call.bind(call.filled(source, call.inputs[0], range(x.ndim), 0), x, padding=((0, 0),) * x.ndim)
    for axis, (low, size) in enumerate(zip(lows, call.out, strict=True)):
        gradient = spread(call, gradient, axis, gradient.shape[axis], -low, 0, call.room(size), 0)
    return gradient


def _can_draw(shapes: Sequence[Dimensions], *, bit_width: int, num_streams: int | None = None, **_: Any) -> bool:
    return not shapes[0] and bit_width <= 32 and num_streams in (None, 1) and jax.threefry_partitionable.value


@rule("random_bits", applies=_can_draw)
def _random_bits(call: Call, key: jax.Array, **_: Any) -> jax.Array:
    """An element's bits follow from its place in the array, which is not its place in the buffer."""
    counters = flat_places(call, call.out).astype(np.uint32)
    words = extend.THREEFRY.bind(*jax.random.key_data(key), jnp.zeros_like(counters), counters)
    return jnp.bitwise_xor(*words).astype(call.dtype)
