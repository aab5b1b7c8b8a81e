"""Ascend's fused attention. Any value but 0 in a mask hides a key; a query that can see none attends to nothing."""

from collections.abc import Sequence

import numpy as np

from msjax._core.arguments import (
    check_choice,
    check_float,
    check_int,
    check_ints,
    check_type,
    refuse_given,
    reject,
)
from msjax._core.checks import check_elements, check_indices
from msjax._core.dispatch import call
from msjax._core.random import next_key
from msjax._core.tensor import Tensor
from msjax._kernels import fused_attention as kernels
from msjax.ops._functions.attention import attention_method
from msjax.ops._reducing import check_rank

UNLIMITED = 2147483647
LAYOUTS = ("BSH", "SBH", "BNSD", "BSND", "TH", "TND")
Lengths = Tensor | Sequence[int] | None


def checked_lengths(owner: str, name: str, lengths: Lengths, x: Tensor, layout: str) -> Tensor | None:
    """The lengths of the sequences in `x`, as a Tensor."""
    if lengths is None:
        return None
    found = lengths if isinstance(lengths, Tensor) else Tensor(np.array(check_ints(owner, name, lengths), np.int32))
    size = x.shape[layout.replace("T", "S").index("S")]
    check_indices(owner, name, found, 0, size + 1, ValueError)
    if layout == "TND":
        check_elements(ValueError, owner, name, "running totals", lambda ends: ends[1:] < ends[:-1], found)
    elif layout == "TH":
        check_elements(ValueError, owner, name, f"at most {size} in sum", lambda each: each.sum() > size, found)
    return found


def attend(
    owner: str,
    inputs: tuple[Tensor, Tensor, Tensor],
    layout: str,
    heads: int,
    scale: float,
    *,
    shift: Tensor | None,
    mask: Tensor | None,
    lengths: dict[str, Lengths],
    sparse_mode: int = 1,
    tokens: tuple[int, int] = (UNLIMITED, UNLIMITED),
    keep_prob: float = 1.0,
    drop_mask: Tensor | None = None,
    scales_shift: bool = False,
    statistics: bool = False,
) -> tuple[Tensor, ...]:
    """What the fused kernels share. `lengths` has those of the queries and of the keys, under the caller's names."""
    causal = (UNLIMITED, 0)
    bands = {0: None if mask is None else tokens, 1: None, 2: causal, 3: causal, 4: tokens}
    band = bands[check_choice(owner, "sparse_mode", sparse_mode, bands)]
    for name, x in zip(("query", "key", "value"), inputs, strict=True):
        if check_type(owner, name, x, Tensor).ndim != len(layout):
            reject(ValueError, owner, name, f"of {len(layout)} dimensions in the layout {layout}", x)
    if "T" in layout:
        refuse_given(f"{owner} in the layout {layout}", real_shift=shift, drop_mask=drop_mask)
        for name, given in lengths.items():
            if given is None:
                reject(ValueError, owner, name, f"given in the layout {layout}", given)
    drop = 1 - check_float(owner, "keep_prob", keep_prob, "(0, 1]")
    counts = [
        checked_lengths(owner, name, given, x, layout)
        for (name, given), x in zip(lengths.items(), inputs[:2], strict=True)
    ]
    return call(
        kernels.fused_attention,
        list(inputs),
        shift,
        mask if sparse_mode < 2 else None,  # from 2 on, the mask is only a compressed form of what the mode says
        *counts,
        drop_mask if drop else None,
        next_key() if drop and drop_mask is None else None,
        heads=heads,
        layout=layout,
        scale=scale,
        scales_shift=scales_shift,
        band=band,
        aligns_ends=sparse_mode > 2 or (layout == "TH" and sparse_mode == 0),
        drop=drop,
        statistics=statistics,
        method=attention_method(*(x.shape[layout.replace("T", "S").index("S")] for x in inputs[:2])),
    )


def flash_attention_score(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    head_num: int,
    real_shift: Tensor | None = None,
    drop_mask: Tensor | None = None,
    padding_mask: None = None,
    attn_mask: Tensor | None = None,
    prefix: None = None,
    actual_seq_qlen: Lengths = None,
    actual_seq_kvlen: Lengths = None,
    keep_prob: float = 1.0,
    scalar_value: float = 1.0,
    pre_tokens: int = UNLIMITED,
    next_tokens: int = UNLIMITED,
    inner_precise: int = 0,
    input_layout: str = "BSH",
    sparse_mode: int = 0,
) -> Tensor:
    """softmax(scalar_value · (query keyᵀ + real_shift)) value. Several heads of the query may share one of the key.

    `sparse_mode` says what a query sees: 0, what `attn_mask`, if given, leaves of the band from `pre_tokens` behind to
    `next_tokens` ahead; 1, what the mask leaves; 2 and 3, the keys up to its own, counted from the start or from the
    end; 4, the band, counted from the end.

    The layouts "TND" and "TH" pack sequences end to end. The first takes the running totals of their lengths, and the
    second the lengths themselves.
    """
    owner = "flash_attention_score"
    refuse_given(owner, padding_mask=padding_mask, prefix=prefix)
    return attend(
        owner,
        (query, key, value),
        check_choice(owner, "input_layout", input_layout, LAYOUTS),
        check_int(owner, "head_num", head_num, 1),
        check_float(owner, "scalar_value", scalar_value),
        shift=real_shift,
        mask=attn_mask,
        lengths={"actual_seq_qlen": actual_seq_qlen, "actual_seq_kvlen": actual_seq_kvlen},
        sparse_mode=sparse_mode,
        tokens=(pre_tokens, next_tokens),
        keep_prob=keep_prob,
        drop_mask=drop_mask,
        scales_shift=True,
    )[0]


def speed_fusion_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    head_num: int,
    input_layout: str,
    *,
    pse: Tensor | None = None,
    padding_mask: None = None,
    atten_mask: Tensor | None = None,
    scale: float = 1.0,
    keep_prob: float = 1.0,
    pre_tokens: int = UNLIMITED,
    next_tokens: int = UNLIMITED,
    inner_precise: int = 0,
    prefix: None = None,
    actual_seq_qlen: Lengths = None,
    actual_seq_kvlen: Lengths = None,
    sparse_mode: int = 0,
    gen_mask_parallel: bool = True,
    sync: bool = False,
    pse_type: int = 1,
    q_start_idx: None = None,
    kv_start_idx: None = None,
) -> tuple[Tensor, ...]:
    """`flash_attention_score`, then each query's largest score and sum of exponentials.

    Four zeros follow, in place of what Ascend keeps for its backward pass. `pse_type` 0 leaves `pse` unscaled.
    """
    owner = "speed_fusion_attention"
    refuse_given(owner, padding_mask=padding_mask, prefix=prefix, q_start_idx=q_start_idx, kv_start_idx=kv_start_idx)
    if pse_type not in (0, 1):
        reject(NotImplementedError, owner, "pse_type", "0 or 1 in msjax", pse_type)
    results = attend(
        owner,
        (query, key, value),
        check_choice(owner, "input_layout", input_layout, LAYOUTS),
        check_int(owner, "head_num", head_num, 1),
        check_float(owner, "scale", scale),
        shift=pse,
        mask=atten_mask,
        lengths={"actual_seq_qlen": actual_seq_qlen, "actual_seq_kvlen": actual_seq_kvlen},
        sparse_mode=sparse_mode,
        tokens=(pre_tokens, next_tokens),
        keep_prob=keep_prob,
        scales_shift=pse_type == 1,
        statistics=True,
    )
    return *results, Tensor(0, query.dtype), Tensor(0), Tensor(0), Tensor(0)


def prompt_flash_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Tensor | None = None,
    actual_seq_lengths: Lengths = None,
    actual_seq_lengths_kv: Lengths = None,
    pse_shift: Tensor | None = None,
    deq_scale1: None = None,
    quant_scale1: None = None,
    deq_scale2: None = None,
    quant_scale2: None = None,
    quant_offset2: None = None,
    num_heads: int = 1,
    scale_value: float = 1.0,
    pre_tokens: int = UNLIMITED,
    next_tokens: int = 0,
    input_layout: str = "BSH",
    num_key_value_heads: int = 0,
    sparse_mode: int = 0,
    inner_precise: int = 1,
) -> Tensor:
    """`flash_attention_score` without dropout, and with `pse_shift` unscaled. Tokens past the lengths are padding.

    The number of the key's heads follows from its shape.
    """
    owner = "prompt_flash_attention"
    refuse_given(owner, deq_scale1=deq_scale1, quant_scale1=quant_scale1, deq_scale2=deq_scale2)
    refuse_given(owner, quant_scale2=quant_scale2, quant_offset2=quant_offset2)
    return attend(
        owner,
        (query, key, value),
        check_choice(owner, "input_layout", input_layout, ("BSH", "BNSD")),
        check_int(owner, "num_heads", num_heads, 1),
        check_float(owner, "scale_value", scale_value),
        shift=pse_shift,
        mask=attn_mask,
        lengths={"actual_seq_lengths": actual_seq_lengths, "actual_seq_lengths_kv": actual_seq_lengths_kv},
        sparse_mode=sparse_mode,
        tokens=(pre_tokens, next_tokens),
    )[0]


def _only(owner: str, name: str, listed: Tensor | Sequence[Tensor]) -> Tensor:
    if isinstance(listed, Tensor):
        return listed
    if len(check_type(owner, name, listed, list, tuple)) != 1:
        reject(NotImplementedError, owner, name, "a list of one Tensor in msjax", len(listed))
    return listed[0]


def incre_flash_attention(
    query: Tensor,
    key: Sequence[Tensor],
    value: Sequence[Tensor],
    attn_mask: Tensor | None = None,
    actual_seq_lengths: Lengths = None,
    pse_shift: Tensor | None = None,
    dequant_scale1: None = None,
    quant_scale1: None = None,
    dequant_scale2: None = None,
    quant_scale2: None = None,
    quant_offset2: None = None,
    antiquant_scale: None = None,
    antiquant_offset: None = None,
    block_table: None = None,
    num_heads: int = 1,
    input_layout: str = "BSH",
    scale_value: float = 1.0,
    num_key_value_heads: int = 0,
    block_size: int = 0,
    inner_precise: int = 1,
    kv_padding_size: None = None,
) -> Tensor:
    """The attention of one new token to the first `actual_seq_lengths` keys. `key` and `value` each list one Tensor."""
    owner = "incre_flash_attention"
    refuse_given(owner, dequant_scale1=dequant_scale1, quant_scale1=quant_scale1, dequant_scale2=dequant_scale2)
    refuse_given(owner, quant_scale2=quant_scale2, quant_offset2=quant_offset2, antiquant_scale=antiquant_scale)
    refuse_given(owner, antiquant_offset=antiquant_offset, block_table=block_table, kv_padding_size=kv_padding_size)
    return attend(
        owner,
        (query, _only(owner, "key", key), _only(owner, "value", value)),
        check_choice(owner, "input_layout", input_layout, ("BSH", "BNSD", "BSND")),
        check_int(owner, "num_heads", num_heads, 1),
        check_float(owner, "scale_value", scale_value),
        shift=pse_shift,
        mask=None if attn_mask is None else attn_mask.reshape(len(attn_mask), 1, -1, attn_mask.shape[-1]),
        lengths={"the queries' lengths": None, "actual_seq_lengths": actual_seq_lengths},
    )[0]


def fused_infer_attention_score(
    query: Tensor,
    key: Tensor | Sequence[Tensor],
    value: Tensor | Sequence[Tensor],
    *,
    pse_shift: Tensor | None = None,
    atten_mask: Tensor | None = None,
    actual_seq_lengths: Lengths = None,
    actual_seq_lengths_kv: Lengths = None,
    num_heads: int = 1,
    scale: float = 1.0,
    pre_tokens: int = UNLIMITED,
    next_tokens: int = UNLIMITED,
    input_layout: str = "BSH",
    num_key_value_heads: int = 0,
    sparse_mode: int = 0,
    inner_precise: int = 1,
    block_size: int = 0,
    antiquant_mode: int = 0,
    key_antiquant_mode: int = 0,
    value_antiquant_mode: int = 0,
    softmax_lse_flag: bool = False,
    **others: None,
) -> tuple[Tensor, Tensor]:
    """`incre_flash_attention` for one new token and `prompt_flash_attention` for more, and the scores' logsumexp.

    That is (B, N, S, 1) with `softmax_lse_flag`, and otherwise one zero. MindSpore's `others`, for quantisation, caches
    in blocks, padding on the left and shared prefixes, are refused.
    """
    owner = "fused_infer_attention_score"
    refuse_given(owner, **others)
    layout = check_choice(owner, "input_layout", input_layout, ("BSH", "BNSD", "BSND", "BNSD_BSND"))[:4]
    if check_rank(owner, "query", query, len(layout)).shape[layout.index("S")] == 1:
        actual_seq_lengths, sparse_mode = None, 1
        atten_mask = None if atten_mask is None else atten_mask.reshape(len(atten_mask), 1, 1, -1)
    output, *statistics = attend(
        owner,
        (query, _only(owner, "key", key), _only(owner, "value", value)),
        layout,
        check_int(owner, "num_heads", num_heads, 1),
        check_float(owner, "scale", scale),
        shift=pse_shift,
        mask=atten_mask,
        lengths={"actual_seq_lengths": actual_seq_lengths, "actual_seq_lengths_kv": actual_seq_lengths_kv},
        sparse_mode=sparse_mode,
        tokens=(pre_tokens, next_tokens),
        statistics=softmax_lse_flag,
    )
    logsumexp = (statistics[0] + statistics[1].log())[..., :1] if statistics else Tensor([0.0])
    return output if layout == input_layout else output.swapaxes(1, 2), logsumexp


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
