"""Ascend's kernels for DeepSeek's two kinds of sparse attention. An index outside its sequence picks nothing."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from msjax._core.arguments import (
    check_choice,
    check_float,
    check_int,
    check_ints,
    check_type,
    refuse_given,
    refuse_unless,
    reject,
)
from msjax._core.dispatch import call
from msjax._core.tensor import Tensor
from msjax._kernels import sparse_attention as kernels
from msjax.ops._functions.fused_attention import Lengths, checked_lengths
from msjax.ops._functions.paged_attention import check_pages
from msjax.ops._reducing import check_rank

_ALL = 2**63 - 1
_PACKED = "TND", "TND"


def _spans(
    owner: str, query: Tensor, key: Tensor, lengths: dict[str, Lengths], table: Any, layouts: tuple[str, str]
) -> list[Tensor | None]:
    """The lengths of the queries and of the keys, which come under the caller's names, and the table of a cache."""
    check_choice(owner, "layout_query", layouts[0], ("BSND", "TND"))
    is_paged = check_choice(owner, "the key's layout", layouts[1], (layouts[0], "PA_BSND")) == "PA_BSND"
    spans: list[Tensor | None] = []
    for (name, given), x, layout in zip(lengths.items(), (query, key), layouts, strict=True):
        check_rank(owner, "query and key", x, 3 if layout == "TND" else 4)
        if given is None and layout != "BSND":
            reject(ValueError, owner, name, f"given in the layout {layout}", given)
        if layout == "PA_BSND":
            spans.append(found := Tensor(given))
            check_pages(owner, key, {"block_table": check_rank(owner, "block_table", table, 2), name: found})
        else:
            spans.append(checked_lengths(owner, name, given, x, layout))
    if not is_paged:
        refuse_given(f"{owner} in the layout {layouts[1]}", block_table=table)
    return [*spans, table]


def _is_causal(owner: str, sparse_mode: int, pre_tokens: int, next_tokens: int) -> bool:
    refuse_unless(owner, "pre_tokens", pre_tokens, _ALL)
    refuse_unless(owner, "next_tokens", next_tokens, _ALL)
    return check_choice(owner, "sparse_mode", sparse_mode, (0, 3)) == 3


def lightning_indexer(
    query: Tensor,
    key: Tensor,
    weights: Tensor,
    *,
    actual_seq_lengths_query: Lengths = None,
    actual_seq_lengths_key: Lengths = None,
    block_table: Tensor | None = None,
    layout_query: str = "BSND",
    layout_key: str = "BSND",
    sparse_count: int = 2048,
    sparse_mode: int = 3,
    pre_tokens: int = _ALL,
    next_tokens: int = _ALL,
    return_value: bool = False,
) -> tuple[Tensor, Tensor]:
    """For each query, the keys with the highest sum over the heads of `weights` · relu(query keyᵀ), and those sums.

    With `sparse_mode` 3 a query sees the keys up to its own, counted from the end, and with 0 all. If those are fewer
    than `sparse_count`, the other indices are -1. Lengths are running totals in the layout "TND".
    """
    owner, layouts = "lightning_indexer", (layout_query, layout_key)
    lengths = {"actual_seq_lengths_query": actual_seq_lengths_query, "actual_seq_lengths_key": actual_seq_lengths_key}
    return call(
        kernels.lightning_indexer,
        query,
        key,
        weights,
        _spans(owner, query, key, lengths, block_table, layouts),
        layouts=layouts,
        count=check_int(owner, "sparse_count", sparse_count, 1),
        causal=_is_causal(owner, sparse_mode, pre_tokens, next_tokens),
    )


def sparse_flash_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    sparse_indices: Tensor,
    scale_value: float,
    *,
    block_table: Tensor | None = None,
    actual_seq_lengths_query: Lengths = None,
    actual_seq_lengths_kv: Lengths = None,
    query_rope: Tensor | None = None,
    key_rope: Tensor | None = None,
    sparse_block_size: int = 1,
    layout_query: str = "BSND",
    layout_kv: str = "BSND",
    sparse_mode: int = 3,
    pre_tokens: int = _ALL,
    next_tokens: int = _ALL,
    attention_mode: int = 0,
    return_softmax_lse: bool = False,
) -> tuple[Tensor, Tensor, Tensor]:
    """The attention to the blocks of keys that `sparse_indices` lists, the largest score and the sum of exponentials.

    With `attention_mode` 2, the product of `query_rope` and `key_rope` joins the scores. The other arguments are like
    those of `lightning_indexer`.
    """
    owner, layouts = "sparse_flash_attention", (layout_query, layout_kv)
    queries, keys = [query], [key]
    if check_choice(owner, "attention_mode", attention_mode, (0, 2)):
        queries.append(check_type(owner, "query_rope", query_rope, Tensor))  # type: ignore[arg-type]
        keys.append(check_type(owner, "key_rope", key_rope, Tensor))  # type: ignore[arg-type]
    else:
        refuse_given(f"{owner} with attention_mode=0", query_rope=query_rope, key_rope=key_rope)
    lengths = {"actual_seq_lengths_query": actual_seq_lengths_query, "actual_seq_lengths_kv": actual_seq_lengths_kv}
    return call(
        kernels.selected_attention,
        queries,
        keys,
        value,
        sparse_indices,
        _spans(owner, query, key, lengths, block_table, layouts),
        layouts=layouts,
        block=check_int(owner, "sparse_block_size", sparse_block_size, 1),
        scale=check_float(owner, "scale_value", scale_value),
        causal=_is_causal(owner, sparse_mode, pre_tokens, next_tokens),
        heads_first=True,
    )


def _sizes(owner: str, name: str, ends: Sequence[int], total: int | None = None) -> np.ndarray:
    """The lengths that have the running totals `ends`."""
    sizes = np.diff(check_ints(owner, name, ends), prepend=0)
    if not sizes.size or sizes.min() < 0 or total not in (None, sizes.sum()):
        reject(ValueError, owner, name, "running totals" + ("" if total is None else f" that end at {total}"), ends)
    return sizes


def _check_heads(owner: str, query: Tensor, head_num: int) -> None:
    if check_rank(owner, "query", query, 3).shape[1] != head_num:
        reject(ValueError, owner, "head_num", f"the query's number of heads, {query.shape[1]}", head_num)


def nsa_compress(
    input: Tensor, weight: Tensor, compress_block_size: int, compress_stride: int, *, actual_seq_len: Sequence[int]
) -> Tensor:
    """The weighted sums of the windows in each packed sequence of (T, N, D). `weight` is (compress_block_size, N)."""
    owner = "nsa_compress"
    sizes = _sizes(owner, "actual_seq_len", actual_seq_len, len(check_rank(owner, "input", input, 3)))
    shape = check_int(owner, "compress_block_size", compress_block_size, 1), input.shape[1]
    if check_type(owner, "weight", weight, Tensor).shape != shape:
        reject(ValueError, owner, "weight", f"of shape {shape}", weight)
    stride = check_int(owner, "compress_stride", compress_stride, 1)
    starts = [
        np.arange(end - size, end - shape[0] + 1, stride) for end, size in zip(sizes.cumsum(), sizes, strict=True)
    ]
    return call(kernels.compress, input, weight, np.concatenate(starts).astype(np.int32))


def nsa_compress_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    scale_value: float,
    head_num: int,
    compress_block_size: int,
    compress_stride: int,
    select_block_size: int,
    select_block_count: int,
    *,
    topk_mask: Tensor | None = None,
    atten_mask: Tensor | None = None,
    actual_seq_qlen: Sequence[int],
    actual_cmp_seq_kvlen: Sequence[int],
    actual_sel_seq_kvlen: Sequence[int],
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """The attention to what `nsa_compress` gave, the blocks that get most of it, and the softmax's maximum and sum.

    The masks have a row for each position in a sequence. `atten_mask` hides keys, and `topk_mask` puts blocks first.
    """
    owner, stride = "nsa_compress_attention", check_int("nsa_compress_attention", "compress_stride", compress_stride, 1)
    _check_heads(owner, query, head_num)
    for name, size in {"compress_block_size": compress_block_size, "select_block_size": select_block_size}.items():
        if check_int(owner, name, size, 1) % stride:
            reject(ValueError, owner, name, f"a multiple of the stride {stride}", size)
    sizes = [
        _sizes(owner, "actual_seq_qlen", actual_seq_qlen, len(query)),
        _sizes(owner, "actual_cmp_seq_kvlen", actual_cmp_seq_kvlen, len(key)),
        _sizes(owner, "actual_sel_seq_kvlen", actual_sel_seq_kvlen),
    ]
    if len(sizes[2]) != len(sizes[0]):
        reject(ValueError, owner, "actual_sel_seq_kvlen", f"{len(sizes[0])} running totals", actual_sel_seq_kvlen)
    rows, *longest = (int(each.max()) for each in sizes)
    masks = {"atten_mask": atten_mask, "topk_mask": topk_mask}
    for (name, mask), columns in zip(masks.items(), longest, strict=True):
        if mask is not None and (len(check_rank(owner, name, mask, 2)) < rows or mask.shape[1] < columns):
            reject(ValueError, owner, name, f"of at least the shape {rows, columns}", mask)
    return call(
        kernels.compressed_attention,
        [query, key, value],
        list(masks.values()),
        [each.cumsum().astype(np.int32) for each in sizes],
        longest=tuple(longest),
        strides=(compress_block_size // stride, select_block_size // stride),
        count=check_int(owner, "select_block_count", select_block_count, 1),
        scale=check_float(owner, "scale_value", scale_value),
    )


def nsa_select_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    topk_indices: Tensor,
    scale_value: float,
    head_num: int,
    select_block_size: int,
    select_block_count: int,
    *,
    atten_mask: None = None,
    actual_seq_qlen: Sequence[int],
    actual_seq_kvlen: Sequence[int],
) -> tuple[Tensor, Tensor, Tensor]:
    """The attention to the blocks of keys that `topk_indices` lists, and the softmax's maximum and sum."""
    owner = "nsa_select_attention"
    refuse_given(owner, atten_mask=atten_mask)
    _check_heads(owner, query, head_num)
    if check_rank(owner, "topk_indices", topk_indices, 3).shape[-1] != select_block_count:
        reject(ValueError, owner, "topk_indices", f"{select_block_count} for each token and head", topk_indices)
    lengths: dict[str, Lengths] = {"actual_seq_qlen": actual_seq_qlen, "actual_seq_kvlen": actual_seq_kvlen}
    return call(
        kernels.selected_attention,
        [query],
        [key],
        value,
        topk_indices,
        _spans(owner, query, key, lengths, None, _PACKED),
        layouts=_PACKED,
        block=check_int(owner, "select_block_size", select_block_size, 1),
        scale=check_float(owner, "scale_value", scale_value),
        causal=False,
        heads_first=False,
    )
