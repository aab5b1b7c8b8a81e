"""Rotary position embedding."""

import math

import jax
import jax.numpy as jnp

from msjax._kernels.fused_attention import packed_places
from msjax._kernels.spec import Promote, kernel, precise, require_integers


@kernel(Promote.SAME)
def rotary_position_embedding(x: jax.Array, cos: jax.Array, sin: jax.Array, *, interleaved: bool) -> jax.Array:
    if x.shape[-1] % 2:
        raise ValueError(f"the last axis must have an even size, but the shape is {x.shape}")
    first, second = (x[..., ::2], x[..., 1::2]) if interleaved else jnp.split(x, 2, -1)
    return x * cos + jnp.stack([-second, first], -1 if interleaved else -2).reshape(x.shape) * sin


def _rows_by_lengths(tokens: tuple[int, ...], sin: jax.Array, lengths: jax.Array) -> jax.Array:
    """Each token's row of the angles, which are either a table of positions or already one for each token."""
    own = jnp.arange(math.prod(tokens), dtype=jnp.int32)
    is_padded = len(tokens) == 2 and tokens[0] == lengths.shape[0]
    positions = own % tokens[1] if is_padded else packed_places(len(own), lengths)[1]
    if sin.shape[0] != len(own):
        return positions
    # A table can happen to have a row for each token. It then fails to return to the angle 0 where a prompt starts.
    are_prompts = (lengths <= tokens[1]).all() if is_padded else lengths.sum() == len(own)
    return jnp.where(are_prompts & ((positions == 0) & (sin != 0).any(-1)).any(), positions, own)


def rotate_query_and_key(
    q: jax.Array, k: jax.Array, cos: jax.Array, sin: jax.Array, places: jax.Array, *, interleaved: bool, indexed: bool
) -> list[jax.Array]:
    """`places` holds each token's row of the angles if `indexed`, and otherwise the lengths of the sequences."""
    require_integers(places, "position_ids")
    depth, tokens = cos.shape[-1], q.shape[:-1]
    if q.ndim not in (2, 3) or k.shape[:-1] != tokens or q.shape[-1] % depth or k.shape[-1] % depth:
        raise ValueError(f"query and key must be (tokens, H) or (batch, tokens, H), with H a multiple of {depth}")
    cos, sin = cos.reshape(-1, depth), sin.reshape(-1, depth)
    if indexed:
        rows = places.reshape(tokens) if places.size == math.prod(tokens) else jnp.broadcast_to(places, tokens)
    else:
        rows = _rows_by_lengths(tokens, sin, places.ravel()).reshape(tokens)
    cos, sin = (precise(x).take(rows, 0, mode="clip")[..., None, :] for x in (cos, sin))

    def rotated(x: jax.Array) -> jax.Array:
        heads = precise(x).reshape(*tokens, x.shape[-1] // depth, depth)
        return rotary_position_embedding(heads, cos, sin, interleaved=interleaved).reshape(x.shape).astype(x.dtype)

    return [rotated(q), rotated(k)]
