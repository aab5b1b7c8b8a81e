"""Primitives for attention, which MindSpore runs only on Ascend."""

from typing import Any

from msjax._core.arguments import check_choice, check_float, check_int, refuse_given
from msjax._core.tensor import Tensor
from msjax.ops._functions.fused_attention import LAYOUTS, UNLIMITED, Lengths, attend
from msjax.ops._functions.paged_attention import attend_to_pages, reshape_and_cache
from msjax.ops._functions.rotary import apply_rotary_pos_emb_
from msjax.ops._primitives.primitive import PlainPrimitive, Primitive


class FlashAttentionScore(Primitive):
    """Each query's largest score, its sum of exponentials, an unused zero, and `ops.flash_attention_score`."""

    def __init__(
        self,
        head_num: int,
        keep_prob: float = 1.0,
        scale_value: float = 1.0,
        pre_tokens: int = UNLIMITED,
        next_tokens: int = UNLIMITED,
        inner_precise: int = 0,
        input_layout: str = "BSH",
        sparse_mode: int = 0,
    ) -> None:
        self.head_num = check_int(self.name, "head_num", head_num, 1)
        self.keep_prob = check_float(self.name, "keep_prob", keep_prob, "(0, 1]")
        self.scale_value = check_float(self.name, "scale_value", scale_value)
        self.pre_tokens = check_int(self.name, "pre_tokens", pre_tokens)
        self.next_tokens = check_int(self.name, "next_tokens", next_tokens)
        self.input_layout = check_choice(self.name, "input_layout", input_layout, LAYOUTS)
        self.inner_precise, self.sparse_mode = inner_precise, sparse_mode

    def __call__(
        self,
        query: Tensor,
        key: Tensor,
        value: Tensor,
        real_shift: Tensor | None = None,
        drop_mask: Tensor | None = None,
        padding_mask: None = None,
        attn_mask: Tensor | None = None,
        prefix: None = None,
        actual_seq_qlen: Lengths = None,
        actual_seq_kvlen: Lengths = None,
    ) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        refuse_given(self.name, padding_mask=padding_mask, prefix=prefix)
        output, peak, total = attend(
            self.name,
            (query, key, value),
            self.input_layout,
            self.head_num,
            self.scale_value,
            shift=real_shift,
            mask=attn_mask,
            lengths={"actual_seq_qlen": actual_seq_qlen, "actual_seq_kvlen": actual_seq_kvlen},
            sparse_mode=self.sparse_mode,
            tokens=(self.pre_tokens, self.next_tokens),
            keep_prob=self.keep_prob,
            drop_mask=drop_mask,
            scales_shift=True,
            statistics=True,
        )
        return peak, total, Tensor(0, output.dtype), output


class ApplyRotaryPosEmb(Primitive):
    """Rotates each head of a query and a key of shape (tokens, H) or (batch, tokens, H). Odd formats pair neighbours.

    In the formats 0 and 1, `position_ids` picks each token's row of `cos` and `sin`. In 2 and 3 it holds the lengths of
    the sequences, and `cos` and `sin` have a row for each token, or else for each position of a whole prompt.
    """

    def __init__(self, cos_format: int = 0) -> None:
        self.cos_format = check_choice(self.name, "cos_format", cos_format, range(4))

    def __call__(
        self, query: Tensor, key: Tensor, cos: Tensor, sin: Tensor, position_ids: Tensor
    ) -> tuple[Tensor, Tensor]:
        return apply_rotary_pos_emb_(query, key, cos, sin, position_ids, self.cos_format)


class ReshapeAndCache(PlainPrimitive):
    """Writes each token's key and value into its slot of the caches of `PagedAttention`. The slot -1 marks padding."""

    __call__ = staticmethod(reshape_and_cache)


class _Paged(Primitive):
    def __init__(
        self, head_num: int, scale_value: float, kv_head_num: int, kv_cache_quant_mode: str = "DEFAULT"
    ) -> None:
        self.head_num = check_int(self.name, "head_num", head_num, 1)
        self.scale_value = check_float(self.name, "scale_value", scale_value)
        self.kv_head_num = check_int(self.name, "kv_head_num", kv_head_num, 1)
        self.kv_cache_quant_mode = kv_cache_quant_mode

    def _settings(self) -> dict[str, Any]:
        return {"heads": self.head_num, "key_heads": self.kv_head_num, "scale": self.scale_value}


class PagedAttention(_Paged):
    """Attention to the first `context_lens` tokens in the cache's blocks that each row of `block_tables` lists.

    `q_seq_lens` says how many of the queries each sequence has. The masks, of shape (queries, context), are added to
    the scaled scores, and the mode "TRAPEZOIDAL" is causal without one. With `mla_v_dim`, a value is the start of its
    key.
    """

    def __init__(
        self,
        head_num: int,
        scale_value: float,
        kv_head_num: int,
        kv_cache_quant_mode: str = "DEFAULT",
        mask_mode: str = "MASK_DEFAULT",
        mla_v_dim: int = 0,
    ) -> None:
        super().__init__(head_num, scale_value, kv_head_num, kv_cache_quant_mode)
        self.mask_mode = check_choice(self.name, "mask_mode", mask_mode, ("MASK_DEFAULT", "TRAPEZOIDAL"))
        self.mla_v_dim = check_int(self.name, "mla_v_dim", mla_v_dim, 0)

    def __call__(
        self,
        query: Tensor,
        key_cache: Tensor,
        value_cache: Tensor | None = None,
        block_tables: Tensor | None = None,
        context_lens: Tensor | None = None,
        antiquant_scale: None = None,
        antiquant_offset: None = None,
        attn_mask: Tensor | None = None,
        q_seq_lens: Tensor | None = None,
        alibi_mask: Tensor | None = None,
    ) -> Tensor:
        refuse_given(self.name, antiquant_scale=antiquant_scale, antiquant_offset=antiquant_offset)
        causal, values = self.mask_mode == "TRAPEZOIDAL", key_cache if value_cache is None else value_cache
        operands = query, key_cache, values, block_tables, context_lens, q_seq_lens
        masks = [None if causal else attn_mask, alibi_mask]
        return attend_to_pages(
            self.name, *operands, masks, causal=causal, value_depth=self.mla_v_dim, **self._settings()
        )


class PagedAttentionMask(_Paged):
    """`PagedAttention` with `alibi_mask`, of shape (batch, heads, queries, context), added to the scaled scores."""

    def __call__(
        self,
        query: Tensor,
        key_cache: Tensor,
        value_cache: Tensor,
        block_tables: Tensor,
        context_lens: Tensor,
        antiquant_scale: None = None,
        antiquant_offset: None = None,
        alibi_mask: Tensor | None = None,
    ) -> Tensor:
        refuse_given(self.name, antiquant_scale=antiquant_scale, antiquant_offset=antiquant_offset)
        operands = query, key_cache, value_cache, block_tables, context_lens, None
        return attend_to_pages(self.name, *operands, [alibi_mask], causal=False, value_depth=0, **self._settings())
