"""Convolutions over any number of spatial axes, on channels-first arrays."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

from msjax._kernels.spec import Promote, kernel, require_rank
from msjax._kernels.windows import Padding, explicit_padding, extents


@kernel(Promote.SAME)
def conv(
    x: jax.Array,
    weight: jax.Array,
    bias: jax.Array | None,
    *,
    stride: tuple[int, ...],
    padding: Padding,
    dilation: tuple[int, ...],
    groups: int,
) -> jax.Array:
    rank = len(stride)
    require_rank(weight, rank + 2, "weight")
    if x.ndim != rank + 2:
        raise ValueError(f"an input of shape {x.shape} needs {rank + 2} dimensions, like the weight {weight.shape}")
    if x.shape[1] != weight.shape[1] * groups:
        raise RuntimeError(
            f"an input of shape {x.shape} has {x.shape[1]} channels, "
            f"but a weight of shape {weight.shape} with group={groups} needs {weight.shape[1] * groups}"
        )
    pairs = explicit_padding(x.shape[2:], extents(weight.shape[2:], dilation), stride, padding)
    y = lax.conv_general_dilated(x, weight, stride, pairs, rhs_dilation=dilation, feature_group_count=groups)
    if bias is None:
        return y
    if bias.shape != weight.shape[:1]:
        raise ValueError(f"a bias of shape {bias.shape} does not fit a weight of shape {weight.shape}")
    return y + jnp.expand_dims(bias, (0, *range(2, rank + 2)))


def in_native_cpu_layout(
    lhs: jax.Array, rhs: jax.Array, *, dimension_numbers: lax.ConvDimensionNumbers, **params: Any
) -> jax.Array:
    """Any `conv_general_dilated` as an NHWC convolution with an HWIO weight.

    XLA's fast CPU routine takes only that layout. Inside a loop XLA folds transposes into the convolution after it
    has chosen layouts, and falls back to code that is 10 to 20 times slower. The barriers stop that.
    """
    (batch, feature, *spatial), (outputs, inputs, *window), out_spec = dimension_numbers
    rank = len(spatial)
    activations = (0, rank + 1, *range(1, rank + 1))
    native = lax.ConvDimensionNumbers(activations, (rank + 1, rank, *range(rank)), activations)
    operands = lhs.transpose(batch, *spatial, feature), rhs.transpose(*window, inputs, outputs)
    result = lax.conv_general_dilated_p.bind(*lax.optimization_barrier(operands), dimension_numbers=native, **params)
    return lax.optimization_barrier(result).transpose(np.array(activations)[np.argsort(out_spec)])
