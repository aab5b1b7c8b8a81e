"""Ascend's attention kernels against NumPy. MindSpore cannot run them on CPU."""

import numpy as np
import pytest
from msjax.ops.operations.nn_ops import FlashAttentionScore
from slopes import assert_gradient, draw
from support import assert_close

import msjax as ms
from msjax import ops


def attend(q, k, v, bias=0.0, scale=0.5):
    """Of (tokens, heads, depth). Neighbouring heads of the query share one of the key."""
    k, v = (x.repeat(q.shape[1] // k.shape[1], 1) for x in (k, v))
    weights = np.exp(scale * np.einsum("qnd,knd->nqk", q, k) + bias)
    return np.einsum("nqk,knd->qnd", weights / weights.sum(-1, keepdims=True), v)


def causal(queries, keys):
    return np.where(np.tri(queries, keys, keys - queries), 0, -np.inf).astype(np.float32)


Q, K, V = draw(5, 4, 2), draw(7, 2, 2, seed=1), draw(7, 2, 3, seed=2)


def test_flash_attention_score_gives_statistics_and_scales_the_shift():
    shift, mask = draw(1, 4, 5, 7), causal(5, 7) != 0
    op = FlashAttentionScore(4, scale_value=0.5, input_layout="BSND")
    peak, total, _, output = op(*(ms.tensor(x[None]) for x in (Q, K, V)), ms.tensor(shift), None, None, ms.tensor(mask))
    scores = 0.5 * (np.einsum("qnd,knd->nqk", Q, K.repeat(2, 1)) + shift) + causal(5, 7)
    largest = scores.max(-1, keepdims=True)
    assert_close([peak, total], [largest.repeat(8, -1), np.exp(scores - largest).sum(-1, keepdims=True).repeat(8, -1)])
    assert_close(output[0], attend(Q, K, V, 0.5 * shift[0] + causal(5, 7)))


@pytest.mark.parametrize(("layout", "mode", "lengths"), [("TND", 3, ([2, 5], [3, 7])), ("TH", 0, ([2, 3], [3, 4]))])
def test_packed_sequences_see_only_themselves(layout, mode, lengths):
    def expected(q, k, v):
        parts = attend(q[:2], k[:3], v[:3], causal(2, 3)), attend(q[2:], k[3:], v[3:], causal(3, 4))
        return np.concatenate(parts)

    def found(*inputs):
        inputs = [x.flatten(start_dim=1) if layout == "TH" else x for x in inputs]
        short_mask = ms.tensor(causal(2, 2) != 0)
        op = FlashAttentionScore(4, scale_value=0.5, input_layout=layout, sparse_mode=mode)
        return op(*inputs, None, None, None, short_mask, None, *lengths)[3].reshape(5, 4, 3)

    assert_gradient(found, expected, Q, K, V)


def test_a_given_dropout_mask_is_followed():
    kept = draw(1, 1, 2, 8) > 0
    bits, ones = ms.tensor(np.packbits(kept, -1, "little")), ops.ones((1, 2, 8))
    output = ops.flash_attention_score(ones, ops.ones((1, 8, 8)), ops.eye(8)[None], 1, None, bits, keep_prob=0.5)
    assert_close(output, kept[0] / 4)


def test_tokens_past_the_actual_lengths_are_padding():
    q, k = ms.tensor(Q.reshape(1, 5, 8)), ms.tensor(K.reshape(1, 7, 4))
    expected = attend(Q[:2], K[:3], K[:3]).reshape(1, 2, 8)
    prompt = ops.prompt_flash_attention(q, k, k, None, [2], [3], num_heads=4, scale_value=0.5)
    assert_close(prompt, np.pad(expected, ((0, 0), (0, 3), (0, 0))))
    assert_close(
        ops.incre_flash_attention(q[:, :1], [k], [k], None, [3], num_heads=4, scale_value=0.5), expected[:, :1]
    )
    with pytest.raises(ValueError, match="actual_seq_lengths_kv"):
        ops.prompt_flash_attention(q, k, k, None, [2], [8], num_heads=4)


def test_speed_fusion_attention_can_leave_the_shift_unscaled():
    shift = draw(1, 4, 5, 7)
    inputs = [ms.tensor(x[None]) for x in (Q, K, V)]
    output, *_ = ops.speed_fusion_attention(*inputs, 4, "BSND", pse=ms.tensor(shift), scale=0.5, pse_type=0)
    assert_close(output[0], attend(Q, K, V, shift[0]))


def test_paged_attention_reads_what_was_cached():
    caches = [ms.Parameter(np.full((5, 2, *x.shape[1:]), np.nan, np.float32)) for x in (K, V)]
    slots, tables, lengths = ms.tensor([6, 7, 0, 4, 5, 2, -1]), ms.tensor([[3, 0, -1], [2, 1, -1]]), ms.tensor([3, 3])
    ms.jit(lambda k, v: ops.ReshapeAndCache()(k, v, *caches, slots))(ms.tensor(K), ms.tensor(V))
    assert np.isnan(caches[0].asnumpy()[4]).all()

    def expected(q, bias):
        first, second = np.split(q, [len(q) // 2])
        return np.concatenate([attend(first, K[:3], V[:3], bias[0]), attend(second, K[3:6], V[3:6], bias[1])])

    paged, alibi = ops.PagedAttention(4, 0.5, 2), draw(2, 4, 1, 3)
    assert_gradient(lambda q: paged(q, *caches, tables, lengths), lambda q: expected(q, (0, 0)), Q[:2])
    biased = ops.PagedAttentionMask(4, 0.5, 2)(ms.tensor(Q[:2]), *caches, tables, lengths, alibi_mask=ms.tensor(alibi))
    assert_close(biased, expected(Q[:2], alibi))
    masks, counts = (causal(2, 3), causal(3, 3)), ms.tensor([2, 3])
    masked = paged(ms.tensor(Q), *caches, tables, lengths, None, None, ms.tensor(np.concatenate(masks)), counts)
    trapezoid = ops.PagedAttention(4, 0.5, 2, mask_mode="TRAPEZOIDAL")
    implied = trapezoid(ms.tensor(Q), *caches, tables, lengths, q_seq_lens=counts)
    assert_close([masked, implied], [expected(Q, masks)] * 2)
    latent = ops.PagedAttention(4, 0.5, 2, mla_v_dim=1)(ms.tensor(Q[:1]), caches[0], None, tables[:1], lengths[:1])
    assert_close(latent, attend(Q[:1], K[:3], K[:3, :, :1]))
    many = draw(40, 4, 2)
    assert_close(paged(ms.tensor(many), *caches, tables, lengths), expected(many, (0, 0)))
    with pytest.raises(ValueError, match="block_tables"):
        paged(ms.tensor(Q[:2]), *caches, tables, ms.tensor([5, 3]))


@pytest.mark.parametrize(
    ("cos_format", "tokens", "rows", "given", "positions"),
    [
        (0, (4,), range(9), [3, 1, 8, 0], [3, 1, 8, 0]),
        (2, (4,), range(9), [1, 3], [0, 0, 1, 2]),
        (2, (4,), range(4), [1, 3], [0, 0, 1, 2]),
        (2, (4,), [0, 0, 1, 2], [1, 3], [0, 0, 1, 2]),
        (3, (4,), [0, 7, 2, 1], [1, 8, 3, 2], [0, 7, 2, 1]),
        (2, (2, 2), range(4), [1, 2], [0, 1, 0, 1]),
        (2, (2, 2), [0, 1, 5, 6], [2, 7], [0, 1, 5, 6]),
    ],
)
def test_apply_rotary_pos_emb_finds_each_position(cos_format, tokens, rows, given, positions):
    rates, axis = np.array([1, 0.1]), -1 if cos_format % 2 else -2
    angles = np.stack([np.outer(rows, rates)] * 2, axis).reshape(-1, 4).astype(np.float32)
    x = draw(*tokens, 8)
    real, imaginary = np.moveaxis(x.reshape(4, 2, 2, 2), axis, 0)
    turned = (real + 1j * imaginary) * np.exp(1j * np.outer(positions, rates))[:, None]
    expected = np.stack([turned.real, turned.imag], axis).reshape(x.shape)
    found = ops.ApplyRotaryPosEmb(cos_format)(*map(ms.tensor, (x, x[..., :4], np.cos(angles), np.sin(angles), given)))
    assert_close(found, [expected, expected[..., :4]])
