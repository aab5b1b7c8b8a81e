"""Attention. Heads have the layout (batch, length, heads, depth), and True in a mask hides a key."""

import functools
import operator
from typing import Any

import jax
import jax.numpy as jnp
from jax import lax

from msjax._kernels.linalg import dense
from msjax._kernels.long_attention import Method, by_cudnn, for_queries, suits_cudnn
from msjax._kernels.random import dropout
from msjax._kernels.scores import all_hidden, softmax
from msjax._kernels.spec import Promote, accumulator_dtype, kernel


def _as_bias(mask: jax.Array, dtype: jnp.dtype) -> jax.Array:
    """What a mask adds to the scores. One of floats holds that already."""
    if jnp.issubdtype(mask.dtype, jnp.floating):
        return mask.astype(dtype)
    if mask.dtype not in (bool, jnp.uint8, jnp.int8):
        raise ValueError(f"a mask must hold bools, bytes or floats, but has dtype {mask.dtype}")
    return jnp.where(mask, -jnp.inf, 0).astype(dtype)


def _attend(
    q: jax.Array,
    k: jax.Array,
    v: jax.Array,
    biases: list[jax.Array],
    key: jax.Array | None,
    scale: float,
    drop: float,
    need_weights: bool = False,
) -> tuple[jax.Array, jax.Array | None]:
    """The values, and if needed the weights (batch, heads, queries, keys), which each of `biases` broadcasts to.

    A query that sees no key gets zeros.
    """
    bias = sum(biases[1:], biases[0]) if biases else None
    # JAX's function hides the weights, takes the softmax in Float32, and cannot multiply Float16 on CPU.
    if not need_weights and key is None and q.dtype in (jnp.float32, jnp.bfloat16):
        if bias is None:
            return jax.nn.dot_product_attention(q, k, v, scale=scale), None
        blind = all_hidden(bias.reshape((1,) * (4 - bias.ndim) + bias.shape), -1)  # for which JAX's gives NaN
        values = jax.nn.dot_product_attention(q, k, v, jnp.where(blind, 0, bias), scale=scale)
        return jnp.where(blind.swapaxes(1, 2), 0, values), None
    scores = jnp.einsum("bqhd,bkhd->bhqk", q, k, preferred_element_type=accumulator_dtype(q)) * scale
    weights = softmax(scores if bias is None else scores + bias, -1).astype(v.dtype)
    if key is not None:
        weights = dropout(weights, key, jnp.float32(drop))
    return jnp.einsum("bhqk,bkhd->bqhd", weights, v), weights


def require_shape(x: jax.Array, name: str, *shapes: tuple[int, ...]) -> None:
    if x.shape not in shapes:
        raise ValueError(f"'{name}' must have the shape {' or '.join(map(str, shapes))}, not {x.shape}")


def split_heads(x: jax.Array, heads: int) -> jax.Array:
    if x.shape[-1] % heads:
        raise ValueError(f"{x.shape[-1]} features cannot be split into {heads} heads")
    return x.reshape(*x.shape[:-1], heads, x.shape[-1] // heads)


def _project(inputs: list[jax.Array], weights: list[jax.Array], bias: jax.Array | None) -> list[jax.Array]:
    """Query, key and value. One weight stacks the three, and one input stands for all."""
    if len(inputs) == len(weights) == 1:
        return jnp.split(dense(inputs[0], weights[0], bias), 3, -1)
    matrices = jnp.split(weights[0], 3) if len(weights) == 1 else weights
    biases = [None] * 3 if bias is None else jnp.split(bias, 3)
    return [dense(*operands) for operands in zip((inputs * 3)[:3], matrices, biases, strict=True)]


@kernel(Promote.SAME, keep=["padding_mask", "mask", "key"])
def multi_head_attention(
    inputs: list[jax.Array],
    in_weights: list[jax.Array],
    in_bias: jax.Array | None,
    out_weight: jax.Array,
    out_bias: jax.Array | None,
    appended: list[jax.Array],
    static: list[jax.Array | None],
    padding_mask: jax.Array | None,
    mask: jax.Array | None,
    key: jax.Array | None,
    *,
    heads: int,
    batch_first: bool,
    append_zero: bool,
    causal: bool,
    drop: float,
    weights: str,
    method: Method = Method.WHOLE,
) -> list[jax.Array]:
    """The output and, unless `weights` is "none", the weights of "each" head or their "mean".

    `appended` is one more key and value, or empty. `static` holds a projected key and value that replace the inputs'.
    """
    batched = inputs[0].ndim == 3
    if {x.ndim for x in inputs} not in ({2}, {3}):
        raise ValueError("query, key and value must all have 2 dimensions, or all 3")
    inputs = [x[None] if not batched else x if batch_first else x.swapaxes(0, 1) for x in inputs]
    q, k, v = (split_heads(x, heads) for x in _project(inputs, in_weights, in_bias))
    batch, queries, _, depth = q.shape
    k, v = (
        x if s is None else s.reshape(batch, heads, -1, depth).swapaxes(1, 2)
        for x, s in zip((k, v), static, strict=True)
    )
    if k.shape != v.shape or k.shape[0] != batch:
        raise ValueError("key and value must have the same length, and the query's batch size")
    keys, masks = k.shape[1], []
    if mask is not None:
        require_shape(mask, "attn_mask", (queries, keys), (batch * heads, queries, keys))
        masks.append(mask[None, None] if mask.ndim == 2 else mask.reshape(batch, heads, queries, keys))
    if padding_mask is not None:
        require_shape(padding_mask, "key_padding_mask", (batch, keys) if batched else (keys,))
        masks.append(padding_mask.reshape(batch, 1, 1, keys))
    for pair in [appended] * bool(appended) + [[jnp.zeros(heads * depth, q.dtype)] * 2] * append_zero:
        extra = (jnp.broadcast_to(x.reshape(heads, depth), (batch, 1, heads, depth)) for x in pair)
        k, v = (jnp.concatenate(parts, 1) for parts in zip((k, v), extra, strict=True))

    def attend(rows: jax.Array, key: jax.Array | None, q: jax.Array, masks: list[jax.Array]) -> tuple[Any, Any]:
        ahead = [(jnp.arange(keys, dtype=jnp.int32) > rows)[None, None]] if causal else []
        padding = ((0, 0),) * 3 + ((0, k.shape[1] - keys),)
        biases = [jnp.pad(_as_bias(each, accumulator_dtype(q)), padding) for each in masks + ahead]
        values, attention = _attend(split_heads(q, heads), k, v, biases, key, depth**-0.5, drop, weights != "none")
        return lax.collapse(values, 2), None if weights == "none" else attention

    is_plain = key is None and k.shape[1] == keys and all(each.dtype == bool for each in masks)
    if is_plain and weights == "none" and suits_cudnn(method, q, k, v):
        hidden = functools.reduce(operator.or_, masks) if masks else None
        values, attention = lax.collapse(by_cudnn(q, k, v, hidden, causal=causal, scale=depth**-0.5), 2), None
    else:
        values, attention = for_queries(attend, method, key, lax.collapse(q, 2), masks)
    y = dense(values, out_weight, out_bias)
    results = [y if batch_first or not batched else y.swapaxes(0, 1)]
    if attention is not None:
        results.append(attention.mean(1) if weights == "mean" else attention)
    return results if batched else [result[0] for result in results]
