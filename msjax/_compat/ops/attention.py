"""The fused attention that `ops` itself does not export."""

from msjax.ops._functions.paged_attention import reshape_and_cache as reshape_and_cache
from msjax.ops._functions.rotary import apply_rotary_pos_emb_ as apply_rotary_pos_emb_
from msjax.ops._primitives.attention import FlashAttentionScore as FlashAttentionScore
