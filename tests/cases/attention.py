"""Attention and the Transformer."""

import numpy as np
from harness import Case, floats

QUERY, KEY = floats(2, 2, 4), floats(3, 2, 4)
PADDING = "Tensor([[False, False, True], [False, True, False]])"
FUTURE = "Tensor([[False, True, True], [False, False, True]])"


def attend(q, k, v, hidden=False, shift=0, scale=1.0):
    """Over the last two axes."""
    weights = np.where(hidden, 0, np.exp(scale * q @ k.swapaxes(-1, -2) + shift))
    return (weights / weights.sum(-1, keepdims=True)) @ v


def sparse_modes(q, k, s):
    ahead = np.arange(3) - np.arange(2)[:, None]
    hidden = [(ahead > 1) | (np.arange(3) == 0), np.arange(3) == 0, ahead > 0, ahead > 1, (ahead < 1) | (ahead > 2)]
    hidden[0] |= ahead < 0
    return [attend(q, k, 2 * k, h, 0.5 * s, 0.5) for h in hidden]


def joined_heads(q, k):
    """Two heads of the query share the key's one."""
    values = np.concatenate([attend(half, k, k) for half in np.split(q, 2, -1)], -1)
    return values, values.swapaxes(0, 1), values


def merged_blocks(v, s):
    """Two blocks of one key each, with the values v[i] and the scores s[i], for 3 queries and 2 heads."""
    weights = np.exp(s - s.max(0))
    output = (v * weights).sum(0) / weights.sum(0)
    return (output, s.max(0), weights.sum(0)), output.reshape(3, 1, 4)


def rotated(x, c, s):
    return [
        x * c + x[..., order] * np.float32(signs) * s
        for order, signs in [([2, 3, 0, 1], [-1, -1, 1, 1]), ([1, 0, 3, 2], [-1, 1, -1, 1])]
    ]


CASES = [
    Case(
        "net(x, x, x), net(x, x, x, need_weights=False), net(x[0], x[1], x[1])",
        net="nn.MultiheadAttention(4, 2, 0.5)",
        x=QUERY,
    ),
    Case(
        f"net(q, k, k, {PADDING}, True, {FUTURE}, False), net(q, k, k, {PADDING}, False)",
        net="nn.MultiheadAttention(4, 2, has_bias=False)",
        q=QUERY,
        k=KEY,
    ),
    Case(
        "net(q, k, v, p, True, m)",
        net="nn.MultiheadAttention(4, 2, 0.0, True, True, True, 1, 3, True)",
        q=QUERY,
        k=floats(2, 3, 1),
        v=floats(2, 3, 3),
        p=floats(2, 3),
        m=floats(4, 2, 3),
    ),
    Case(
        "net(x, x, x, need_weights=False)",
        net="nn.MultiheadAttention(4, 1, dtype=ms.float16)",
        x=floats(2, 1, 4, low=-1, high=1, dtype="float16"),
    ),
    *(
        Case(f"net(q, k, k, {bad})", net="nn.MultiheadAttention(4, 2)", q=QUERY, k=KEY, raises=True)
        for bad in [
            f"{PADDING}.astype(ms.int32)",
            f"attn_mask={FUTURE}.T",
        ]
    ),
    Case("nn.MultiheadAttention(4, 3)", raises=True),
    Case(
        "u, t = v.reshape(2, 3, 1, 4), s.transpose(0, 2, 1, 3)[:, None]\n"
        "ops.ring_attention_update(v[0], s[0], s[0] * 0 + 1, v[1], s[1], s[1] * 0 + 1, layout='TND'),"
        "ops.ring_attention_update(u[0], t[0], t[0] * 0 + 1, u[1], t[1], t[1] * 0 + 1)[0]",
        v=floats(2, 3, 2, 2),
        s=floats(2, 3, 2, 1),
        expect=merged_blocks,
    ),
    Case(
        "ops.flash_attention_score(x, x, x, 1)",
        x=floats(1, 3, 2, dtype="bfloat16"),
        expect=lambda x: attend(x, x, x).astype("bfloat16"),
    ),
    Case(
        "from importlib import import_module; "
        "f = import_module(ms.__name__ + '.ops.function.nn_func').multi_head_attention_forward\n"
        "f(q, k, k, 4, 2, w, None, None, None, False, 0.0, w[:4], None, static_k=s)",
        q=QUERY,
        k=KEY,
        w=floats(12, 4, low=-1, high=1),
        s=floats(4, 3, 2),
    ),
    Case(
        f"net(x, None, {PADDING})",
        net="nn.TransformerEncoder(nn.TransformerEncoderLayer(4, 2, 3, activation='gelu', norm_first=True), 2)",
        x=KEY,
    ),
    Case(
        f"net(s, t, memory_mask={FUTURE}, src_key_padding_mask={PADDING})",
        net="nn.Transformer(4, 2, 1, 1, 2)",
        s=KEY,
        t=QUERY,
    ),
    Case(
        "net(t, m)",
        net="nn.TransformerDecoderLayer(4, 1, 2, batch_first=True, norm_first=True)",
        t=QUERY,
        m=floats(2, 1, 4),
    ),
    Case(
        "a, b = nn.TransformerEncoder(nn.TransformerEncoderLayer(4, 2, 3), 2).layers\n"
        "bool((a.dense1.weight.asnumpy() == b.dense1.weight.asnumpy()).all())",
        eager="reads weights",
    ),
    Case(
        "m = Tensor([[True, False, False]] * 2)\n"
        "[ops.flash_attention_score(q, k, 2 * k, 2, s, attn_mask=m, scalar_value=0.5, pre_tokens=0, next_tokens=1, "
        "input_layout='BNSD', sparse_mode=mode) for mode in range(5)]",
        q=floats(1, 2, 2, 2),
        k=floats(1, 2, 3, 2),
        s=floats(1, 2, 2, 3),
        expect=sparse_modes,
    ),
    Case(
        "a, b = q.transpose(1, 0, 2), k.transpose(1, 0, 2)\n"
        "ops.flash_attention_score(q, k, k, 2), ops.flash_attention_score(a, b, b, 2, input_layout='SBH'), "
        "ops.prompt_flash_attention(q, k, k, num_heads=2, num_key_value_heads=1)",
        q=QUERY,
        k=floats(2, 3, 2),
        expect=joined_heads,
    ),
    Case(
        "[ops.rotary_position_embedding(x, c, s, mode) for mode in (0, 1)]",
        x=floats(1, 2, 2, 4),
        c=floats(1, 2, 1, 4),
        s=floats(1, 2, 1, 4),
        expect=rotated,
    ),
]
