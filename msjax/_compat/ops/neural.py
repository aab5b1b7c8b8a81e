"""The steps of MindSpore's attention and interpolation, which libraries import to write variants of their own."""

import math
from collections.abc import Sequence
from typing import Any

from msjax import ops
from msjax._core.arguments import check_choice, reject
from msjax._core.tensor import Tensor
from msjax.mint.nn import functional

pad_ext, interpolate_ext = functional.pad, functional.interpolate

_OWNER = "multi_head_attention_forward"


def linear(x: Tensor, w: Tensor, b: Tensor | None) -> Tensor:
    """`x @ w.T + b`."""
    return functional.linear(x, w, b)


def _inner_dropout(x: Tensor, p: float, training: bool) -> Tensor:
    return ops.dropout(x, p, training)


def _inner_pad(x: Tensor, padding: Sequence[int], value: float | None = None) -> Tensor:
    return ops.pad(x, padding, value=value)


def _in_projection(
    q: Tensor,
    k: Tensor,
    v: Tensor,
    w_q: Tensor,
    w_k: Tensor,
    w_v: Tensor,
    b_q: Tensor | None = None,
    b_k: Tensor | None = None,
    b_v: Tensor | None = None,
) -> tuple[Tensor, ...]:
    for name, x, weight in (("w_q", q, w_q), ("w_k", k, w_k), ("w_v", v, w_v)):
        if weight.shape != (wanted := (q.shape[-1], x.shape[-1])):
            reject(ValueError, _OWNER, name, f"of shape {wanted}", weight)
    return tuple(map(linear, (q, k, v), (w_q, w_k, w_v), (b_q, b_k, b_v)))


def _in_projection_packed(
    q: Tensor, k: Tensor, v: Tensor, w: Tensor, b: Tensor | None, k_is_v: bool, q_is_k: bool
) -> tuple[Tensor, ...]:
    if k_is_v:
        k = v = q if q_is_k else k
    return tuple(map(linear, (q, k, v), w.chunk(3), (None,) * 3 if b is None else b.chunk(3)))


def _check_qkv_shape(query_ndim: int, key_ndim: int, value_ndim: int) -> bool:
    """Whether the inputs are batches."""
    check_choice(_OWNER, "query.ndim", query_ndim, (2, 3))
    check_choice(_OWNER, "key.ndim", key_ndim, (query_ndim,))
    check_choice(_OWNER, "value.ndim", value_ndim, (query_ndim,))
    return query_ndim == 3


def _check_kpm_shape(query_ndim: int, kmp_ndim: int) -> None:
    check_choice(_OWNER, "key_padding_mask.ndim", kmp_ndim, (query_ndim - 1,))


def _check_attn_mask_shape(
    query_ndim: int,
    query_shape: Sequence[int],
    key_shape: Sequence[int],
    attn_mask_ndim: int,
    attn_mask_shape: Sequence[int],
    num_heads: int,
) -> None:
    if check_choice(_OWNER, "attn_mask.ndim", attn_mask_ndim, (2, 3)) > query_ndim:
        check_choice(_OWNER, "attn_mask.shape", tuple(attn_mask_shape), [(num_heads, query_shape[0], key_shape[0])])


def _interploate_ext_make_tuple(input: Tensor, value: Any) -> Sequence[Any]:  # MindSpore's spelling
    return value if isinstance(value, list | tuple) else (value,) * (input.ndim - 2)


def _interpolate_ext_scale_factor_convert_size(input: Tensor, scale_factor: Sequence[float]) -> tuple[int, ...]:
    return tuple(math.floor(size * factor) for size, factor in zip(input.shape[2:], scale_factor, strict=False))
