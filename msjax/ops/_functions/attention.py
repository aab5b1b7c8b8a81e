"""Attention. In a mask of bools or bytes, True hides a key; a query that can see none attends to nothing."""

from typing import Any

from msjax._core import dtypes
from msjax._core.arguments import check_bool, check_choice, check_float, check_int, check_type, refuse_unless, reject
from msjax._core.dispatch import call
from msjax._core.random import next_key
from msjax._core.tensor import Tensor
from msjax._kernels import attention as kernels

_UNLIMITED = 2147483647


def attention_inputs(owner: str, query: Tensor, key: Tensor, value: Tensor) -> list[Tensor]:
    """The three inputs, or for self-attention the one, which is then projected in a single product."""
    inputs = [check_type(owner, name, x, Tensor) for name, x in (("query", query), ("key", key), ("value", value))]
    return inputs[:1] if query is key is value else inputs


def multi_head_attention_forward(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    embed_dim_to_check: int,
    num_heads: int,
    in_proj_weight: Tensor | None,
    in_proj_bias: Tensor | None,
    bias_k: Tensor | None,
    bias_v: Tensor | None,
    add_zero_attn: bool,
    dropout_p: float,
    out_proj_weight: Tensor,
    out_proj_bias: Tensor | None,
    training: bool = True,
    key_padding_mask: Tensor | None = None,
    attn_mask: Tensor | None = None,
    use_separate_proj_weight: bool = False,
    q_proj_weight: Tensor | None = None,
    k_proj_weight: Tensor | None = None,
    v_proj_weight: Tensor | None = None,
    static_k: Tensor | None = None,
    static_v: Tensor | None = None,
    average_attn_weights: bool = True,
    is_causal: bool = False,
    k_is_v: bool = False,
    q_is_k: bool = False,
    dtype: dtypes.Type = dtypes.float32,
) -> tuple[Tensor, Tensor]:
    """The output and the weights of `nn.MultiheadAttention`, for inputs of shape (length, batch, features).

    `static_k` and `static_v`, of shape (batch · heads, length, depth), replace the projected key and value.
    `k_is_v` and `q_is_k` say which inputs are the same. The computation has the inputs' dtype.
    """
    owner = "multi_head_attention_forward"
    if k_is_v and not use_separate_proj_weight:
        key = value = query if q_is_k else key
    inputs = attention_inputs(owner, query, key, value)
    if query.shape[-1:] != (embed_dim_to_check,):
        reject(ValueError, owner, "query", f"of {embed_dim_to_check} features", query)
    separate = {"q_proj_weight": q_proj_weight, "k_proj_weight": k_proj_weight, "v_proj_weight": v_proj_weight}
    projections = separate if use_separate_proj_weight else {"in_proj_weight": in_proj_weight}
    appended = {} if bias_k is None and bias_v is None else {"bias_k": bias_k, "bias_v": bias_v}
    for name, tensor in (projections | appended).items():
        if tensor is None:
            reject(ValueError, owner, name, "a Tensor", tensor)
    drop = check_float(owner, "dropout_p", dropout_p, "[0, 1]")
    return call(
        kernels.multi_head_attention,
        inputs,
        list(projections.values()),
        in_proj_bias,
        out_proj_weight,
        out_proj_bias,
        list(appended.values()),
        (static_k, static_v),
        key_padding_mask,
        attn_mask,
        next_key() if training and drop else None,
        heads=check_int(owner, "num_heads", num_heads, 1),
        batch_first=False,
        append_zero=check_bool(owner, "add_zero_attn", add_zero_attn),
        causal=check_bool(owner, "is_causal", is_causal),
        drop=drop,
        weights="mean" if average_attn_weights else "each",
    )


def _refuse_given(owner: str, **arguments: Any) -> None:
    for name, value in arguments.items():
        refuse_unless(owner, name, value, None)


def _sparse_attention(
    owner: str,
    inputs: tuple[Tensor, Tensor, Tensor],
    shift: Tensor | None,
    mask: Tensor | None,
    sparse_mode: int,
    tokens: tuple[int, int],
    drop: float = 0.0,
    **settings: Any,
) -> Tensor:
    """In the modes from 2 on, the mask is only a compressed form of what the mode says."""
    causal = (_UNLIMITED, 0)
    bands = {0: None if mask is None else tokens, 1: None, 2: causal, 3: causal, 4: tokens}
    band = bands[check_choice(owner, "sparse_mode", sparse_mode, bands)]
    operands = (*inputs, shift, mask if sparse_mode < 2 else None, next_key() if drop else None)
    return call(kernels.fused_attention, *operands, band=band, aligns_ends=sparse_mode > 2, drop=drop, **settings)


def flash_attention_score(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    head_num: int,
    real_shift: Tensor | None = None,
    drop_mask: None = None,
    padding_mask: None = None,
    attn_mask: Tensor | None = None,
    prefix: None = None,
    actual_seq_qlen: None = None,
    actual_seq_kvlen: None = None,
    keep_prob: float = 1.0,
    scalar_value: float = 1.0,
    pre_tokens: int = _UNLIMITED,
    next_tokens: int = _UNLIMITED,
    inner_precise: int = 0,
    input_layout: str = "BSH",
    sparse_mode: int = 0,
) -> Tensor:
    """softmax(scalar_value · query keyᵀ + real_shift) value. Several heads of the query may share one of the key.

    `sparse_mode` says what a query sees: 0, what `attn_mask`, if given, leaves of the band from `pre_tokens` behind to
    `next_tokens` ahead; 1, what the mask leaves; 2 and 3, the keys up to its own, counted from the start or from the
    end; 4, the band, counted from the end.
    """
    owner = "flash_attention_score"
    _refuse_given(owner, drop_mask=drop_mask, padding_mask=padding_mask, prefix=prefix)
    _refuse_given(owner, actual_seq_qlen=actual_seq_qlen, actual_seq_kvlen=actual_seq_kvlen)
    return _sparse_attention(
        owner,
        (query, key, value),
        real_shift,
        attn_mask,
        sparse_mode,
        (pre_tokens, next_tokens),
        1 - check_float(owner, "keep_prob", keep_prob, "(0, 1]"),
        heads=check_int(owner, "head_num", head_num, 1),
        layout=check_choice(owner, "input_layout", input_layout, ("BSH", "SBH", "BNSD", "BSND")),
        scale=check_float(owner, "scalar_value", scalar_value),
    )


def prompt_flash_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Tensor | None = None,
    actual_seq_lengths: None = None,
    actual_seq_lengths_kv: None = None,
    pse_shift: Tensor | None = None,
    deq_scale1: None = None,
    quant_scale1: None = None,
    deq_scale2: None = None,
    quant_scale2: None = None,
    quant_offset2: None = None,
    num_heads: int = 1,
    scale_value: float = 1.0,
    pre_tokens: int = _UNLIMITED,
    next_tokens: int = 0,
    input_layout: str = "BSH",
    num_key_value_heads: int = 0,
    sparse_mode: int = 0,
    inner_precise: int = 1,
) -> Tensor:
    """`flash_attention_score` without dropout. The number of the key's heads follows from its shape."""
    owner = "prompt_flash_attention"
    _refuse_given(owner, actual_seq_lengths=actual_seq_lengths, actual_seq_lengths_kv=actual_seq_lengths_kv)
    _refuse_given(owner, deq_scale1=deq_scale1, quant_scale1=quant_scale1, deq_scale2=deq_scale2)
    _refuse_given(owner, quant_scale2=quant_scale2, quant_offset2=quant_offset2)
    return _sparse_attention(
        owner,
        (query, key, value),
        pse_shift,
        attn_mask,
        sparse_mode,
        (pre_tokens, next_tokens),
        heads=check_int(owner, "num_heads", num_heads, 1),
        layout=check_choice(owner, "input_layout", input_layout, ("BSH", "BNSD")),
        scale=check_float(owner, "scale_value", scale_value),
    )


def ring_attention_update(
    prev_attn_out: Tensor,
    prev_softmax_max: Tensor,
    prev_softmax_sum: Tensor,
    cur_attn_out: Tensor,
    cur_softmax_max: Tensor,
    cur_softmax_sum: Tensor,
    actual_seq_qlen: Tensor | None = None,
    layout: str = "SBH",
) -> tuple[Tensor, Tensor, Tensor]:
    """Merge the attention to two blocks of keys into that to both: its output, largest score and sum of exponentials.

    The shapes are (S, B, H) and (B, N, S, 8), or in the layout "TND" (T, N, D) and (T, N, 8). Queries are merged one
    by one, so `actual_seq_qlen` changes nothing.
    """
    packed = check_choice("ring_attention_update", "layout", layout, ("SBH", "TND")) == "TND"
    previous = (prev_attn_out, prev_softmax_max, prev_softmax_sum)
    return call(
        kernels.ring_attention_update, previous, (cur_attn_out, cur_softmax_max, cur_softmax_sum), packed=packed
    )


def rotary_position_embedding(x: Tensor, cos: Tensor, sin: Tensor, mode: int = 0) -> Tensor:
    """Rotate pairs of the last axis: elements half an axis apart in `mode` 0, and neighbours in `mode` 1."""
    interleaved = check_choice("rotary_position_embedding", "mode", mode, (0, 1)) == 1
    return call(kernels.rotary_position_embedding, x, cos, sin, interleaved=interleaved)
