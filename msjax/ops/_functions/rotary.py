"""Rotary position embedding."""

import math

from msjax._core.arguments import check_choice, check_type
from msjax._core.checks import check_indices
from msjax._core.dispatch import call
from msjax._core.tensor import Tensor
from msjax._kernels import rotary as kernels


def rotary_position_embedding(x: Tensor, cos: Tensor, sin: Tensor, mode: int = 0) -> Tensor:
    """Rotate pairs of the last axis: elements half an axis apart in `mode` 0, and neighbours in `mode` 1."""
    interleaved = check_choice("rotary_position_embedding", "mode", mode, (0, 1)) == 1
    return call(kernels.rotary_position_embedding, x, cos, sin, interleaved=interleaved)


def apply_rotary_pos_emb_(
    query: Tensor, key: Tensor, cos: Tensor, sin: Tensor, position_ids: Tensor, cos_format: int = 0
) -> tuple[Tensor, Tensor]:
    """`ops.ApplyRotaryPosEmb` as a function."""
    owner = "ApplyRotaryPosEmb"
    indexed = check_choice(owner, "cos_format", cos_format, range(4)) < 2
    rows = math.prod(check_type(owner, "cos", cos, Tensor).shape[:-1])
    operands = query, key, cos, sin, position_ids
    result = call(kernels.rotate_query_and_key, *operands, interleaved=cos_format % 2 == 1, indexed=indexed)
    if indexed or rows != math.prod(query.shape[:-1]):
        check_indices(owner, "position_ids", position_ids, 0, rows + (not indexed), ValueError)
    return result
