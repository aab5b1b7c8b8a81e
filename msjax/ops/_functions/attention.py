"""Attention. In a mask of bools or bytes, True hides a key; a query that can see none attends to nothing."""

from jax.export import is_symbolic_dim

from msjax._backend.eager import ways
from msjax._core import dtypes
from msjax._core.arguments import check_bool, check_float, check_int, check_type, reject
from msjax._core.dispatch import call
from msjax._core.random import next_key
from msjax._core.scope import current
from msjax._core.tensor import Tensor
from msjax._distributed import mesh
from msjax._kernels import attention as kernels
from msjax._kernels.long_attention import Method

_LONG = 1024  # tokens; with fewer, storing all weights is cheaper than computing them again


def attention_method(queries: int, keys: int) -> Method:
    """cuDNN needs an Ampere GPU or a later one, and of all transforms it takes only one reverse derivative."""
    if any(is_symbolic_dim(length) or length < _LONG for length in (queries, keys)):
        return Method.WHOLE
    scope, device = current(), ways.default_device()
    is_recent = device.platform == "gpu" and "NVIDIA" in device.device_kind and float(device.compute_capability) >= 8
    is_plain = not scope.narrow and scope.transforms in ((), ("reverse",))
    return Method.CUDNN if is_recent and is_plain and not mesh.has_several_devices() else Method.BLOCKS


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
