"""Convolutions over any number of spatial axes."""

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.export import is_symbolic_dim

from msjax._kernels.spec import Products, Promote, kernel, require_rank
from msjax._kernels.windows import Padding, Sizes, explicit_padding, extents, window_counts


@kernel(Promote.SAME)
def bias_add(x: jax.Array, bias: jax.Array, *, channels_last: bool = False) -> jax.Array:
    axis = x.ndim - 1 if channels_last else 1
    if x.ndim < 2 or bias.shape != (x.shape[axis],):
        raise ValueError(f"a bias of shape {bias.shape} does not fit axis {axis} of shape {x.shape}")
    return x + jnp.expand_dims(bias, [other for other in range(x.ndim) if other != axis])


def _channels_first(x: jax.Array, weight: jax.Array, rank: int, channels_last: bool) -> tuple[jax.Array, jax.Array]:
    if rank == 1 and weight.ndim == 4 and weight.shape[2] == 1:  # the layers of `nn` store 1-d weights as 2-d ones
        weight = weight[:, :, 0]
    require_rank(weight, rank + 2, "weight")
    if x.ndim != rank + 2:
        raise ValueError(f"an input of shape {x.shape} needs {rank + 2} dimensions, like the weight {weight.shape}")
    return (jnp.moveaxis(x, -1, 1), jnp.moveaxis(weight, -1, 1)) if channels_last else (x, weight)


def _require_channels(x: jax.Array, weight: jax.Array, groups: int, needed: int) -> None:
    if x.shape[1] != needed:
        raise RuntimeError(
            f"an input of shape {x.shape} has {x.shape[1]} channels, "
            f"but a weight of shape {weight.shape} with group={groups} needs {needed}"
        )
    if weight.shape[0] % groups:
        raise ValueError(f"group={groups} does not divide the first axis of a weight of shape {weight.shape}")


@kernel(Promote.SAME, products=Products.CONVOLUTION)
def conv(
    x: jax.Array,
    weight: jax.Array,
    bias: jax.Array | None,
    *,
    stride: Sizes,
    padding: Padding,
    dilation: Sizes,
    groups: int,
    channels_last: bool = False,
) -> jax.Array:
    x, weight = _channels_first(x, weight, len(stride), channels_last)
    _require_channels(x, weight, groups, weight.shape[1] * groups)
    pairs = explicit_padding(x.shape[2:], extents(weight.shape[2:], dilation), stride, padding)
    if any(is_symbolic_dim(low) or is_symbolic_dim(high) for low, high in pairs):  # which a convolution cannot hold
        x, pairs = jnp.pad(x, [(0, 0), (0, 0), *pairs]), ((0, 0),) * len(pairs)
    y = lax.conv_general_dilated(x, weight, stride, pairs, rhs_dilation=dilation, feature_group_count=groups)
    y = y if bias is None else bias_add(y, bias)
    return jnp.moveaxis(y, 1, -1) if channels_last else y


def _transposed_size(sizes: Sizes, extent: list[int], stride: Sizes, padding: Padding) -> np.ndarray:
    stretched, overhang = np.multiply(sizes, stride), np.subtract(extent, stride)
    if isinstance(padding, str):
        return stretched + (0 if padding == "SAME" else np.maximum(overhang, 0))
    return stretched + overhang - np.sum(padding, axis=1)


@kernel(Promote.SAME, products=Products.CONVOLUTION)
def conv_transpose(
    x: jax.Array,
    weight: jax.Array,
    bias: jax.Array | None,
    *,
    stride: Sizes,
    padding: Padding,
    dilation: Sizes,
    groups: int,
    output_padding: Sizes | int = 0,
    size: Sizes | None = None,
    channels_last: bool = False,
) -> jax.Array:
    """The gradient of `conv` for an input whose spatial shape is `size`, or follows from the padding."""
    rank = len(stride)
    x, weight = _channels_first(x, weight, rank, channels_last)
    _require_channels(x, weight, groups, weight.shape[0])
    sizes, extent = x.shape[2:], extents(weight.shape[2:], dilation)
    if size is None:
        size = tuple((_transposed_size(sizes, extent, stride, padding) + output_padding).tolist())
        if any(count < 1 for count in size):
            raise ValueError(f"the padding {padding} leaves an output of size {size}")
    elif window_counts(size, extent, stride, explicit_padding(size, extent, stride, padding)) != sizes:
        raise ValueError(f"convolving an image of size {size} does not give the input's size {sizes}")
    cropped = lax.padtype_to_pads(size, extent, stride, padding) if isinstance(padding, str) else padding
    pairs = [
        (reach - 1 - low, wanted + low - (given - 1) * step - 1)
        for reach, (low, _), wanted, given, step in zip(extent, cropped, size, sizes, stride, strict=True)
    ]
    grouped = weight.reshape(groups, -1, *weight.shape[1:]).swapaxes(1, 2)
    flipped = jnp.flip(lax.collapse(grouped, 0, 2), tuple(range(2, rank + 2)))
    y = lax.conv_general_dilated(x, flipped, (1,) * rank, pairs, stride, dilation, feature_group_count=groups)
    y = y if bias is None else bias_add(y, bias)
    return jnp.moveaxis(y, 1, -1) if channels_last else y
