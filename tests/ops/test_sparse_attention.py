"""DeepSeek's sparse attention, against its formulas for one token at a time."""

import numpy as np
import pytest
from scipy.special import softmax
from support import assert_close, random_tensor

import msjax as ms
from msjax import Tensor, ops

QUERIES, KEYS = [2, 3], [4, 7]  # in each sequence
TABLE = np.int32([[5, 2, 0, 0], [1, 4, 3, 0]])
TOKENS = [(sequence, position) for sequence, count in enumerate(QUERIES) for position in range(count)]


def padded(lengths, *shape, seed):
    x = random_tensor(2, 8 if lengths is KEYS else 3, *shape, seed=seed).asnumpy().copy()
    for row, length in zip(x, lengths, strict=True):
        row[length:] = np.nan if lengths is KEYS else 0
    return x


def laid_out(x, lengths, layout):
    if layout == "PA_BSND":
        cache = np.full((6, 2, *x.shape[2:]), np.nan, x.dtype)
        cache[TABLE[1]], cache[TABLE[0, :2]] = x[1].reshape(4, *cache.shape[1:]), x[0, :4].reshape(2, *cache.shape[1:])
        return Tensor(cache)
    return Tensor(np.concatenate([row[:n] for row, n in zip(x, lengths, strict=True)]) if layout == "TND" else x)


def counted(lengths, layout):
    return Tensor(np.cumsum(lengths) if layout == "TND" else lengths, ms.int32)


def of_tokens(x, layout):
    return x.asnumpy() if layout == "TND" else np.stack([x.asnumpy()[token] for token in TOKENS])


@pytest.mark.parametrize("mode", [0, 3])
@pytest.mark.parametrize(("own", "cached"), [("BSND", "BSND"), ("TND", "TND"), ("TND", "PA_BSND")])
def test_the_indexer_chooses_keys_and_the_attention_sees_only_those(own, cached, mode):
    q, rope, weights = (padded(QUERIES, 2, *depth, seed=seed) for seed, depth in enumerate([(4,), (2,), ()]))
    k, key_rope, v = (padded(KEYS, 1, depth, seed=3 + depth) for depth in (4, 2, 3))
    q, k = np.abs(q), np.abs(k)  # so that no scores tie at zero
    queries = [laid_out(x, QUERIES, own) for x in (q, rope, weights)]
    keys = [laid_out(x, KEYS, cached) for x in (k, key_rope, v)]
    common = {"actual_seq_lengths_query": counted(QUERIES, own), "layout_query": own, "sparse_mode": mode}
    common["block_table"], totals = Tensor(TABLE) if cached == "PA_BSND" else None, counted(KEYS, cached)
    indices, values = ops.lightning_indexer(
        queries[0], keys[0], queries[2], actual_seq_lengths_key=totals, layout_key=cached, sparse_count=4, **common
    )
    common |= {"actual_seq_lengths_kv": totals, "layout_kv": cached, "query_rope": queries[1], "key_rope": keys[1]}

    def attend(query):
        return ops.sparse_flash_attention(query, keys[0], keys[2], indices, 0.5, attention_mode=2, **common)

    output, peak, _ = attend(queries[0])
    found = (of_tokens(x, own) for x in (indices, values, output, peak.swapaxes(-3, -2)))
    for (b, s), chosen, importance, mixed, largest in zip(TOKENS, *found, strict=True):
        seen = KEYS[b] - (QUERIES[b] - 1 - s) * (mode == 3)
        sums = weights[b, s] @ (q[b, s] @ k[b, :seen, 0].T)
        best = np.argsort(-sums)[:4]
        assert chosen[0].tolist() == [*best, -1][:4]
        scores = (q[b, s] @ k[b, best, 0].T + rope[b, s] @ key_rope[b, best, 0].T) / 2
        expected = sums[best], softmax(scores, 1) @ v[b, best, 0], scores.max(1)
        assert_close((importance[0, : len(best)], mixed, largest[0]), expected)
    assert ms.jit(ms.grad(lambda query: attend(query)[0].sum()))(queries[0]).isfinite().all()


def test_compressing_sums_the_windows_of_each_sequence():
    x, weight = random_tensor(14, 2, 3), random_tensor(4, 2, seed=1)
    expected = [(x.asnumpy()[start : start + 4] * weight.asnumpy()[..., None]).sum(0) for start in (0, 2, 10)]
    assert_close(ops.nsa_compress(x, weight, 4, 2, actual_seq_len=(7, 10, 14)), np.stack(expected))
    with pytest.raises(ValueError, match="end at 14"):
        ops.nsa_compress(x, weight, 4, 2, actual_seq_len=(7, 10))


def test_compressed_attention_ranks_blocks_and_selection_attends_to_them():
    q, k, v = random_tensor(5, 4, 3), random_tensor(11, 2, 3, seed=1), random_tensor(11, 2, 2, seed=2)
    hides, forces, blocks = ~np.tri(3, 7, 3, dtype=bool), np.eye(3, 4, 1, dtype=bool), [2, 4]
    ends = {"actual_seq_qlen": (2, 5), "actual_cmp_seq_kvlen": (4, 11), "actual_sel_seq_kvlen": (2, 6)}
    masks = {"atten_mask": Tensor(hides), "topk_mask": Tensor(forces)}
    output, chosen, peak, total = ops.nsa_compress_attention(q, k, v, 0.5, 4, 2, 1, 2, 3, **masks, **ends)
    selected = ops.nsa_select_attention(q, k, v, chosen, 0.5, 4, 2, 3, actual_seq_qlen=(2, 5), actual_seq_kvlen=(4, 11))
    assert peak.shape == selected[1].shape == (5, 4, 8)
    for (token, (b, s)), head in ((each, head) for each in enumerate(TOKENS) for head in range(2)):
        keys, values = (x.asnumpy()[4 * b :, head][: KEYS[b]] for x in (k, v))
        group = token, slice(2 * head, 2 * head + 2)
        scores = q.asnumpy()[group] @ keys.T / 2
        masked = np.where(hides[s, : KEYS[b]], -np.inf, scores)
        shares = np.pad(softmax(masked, 1).sum(0), (0, 4))
        importance = [shares[2 * j] + 2 * shares[2 * j + 1] + shares[2 * j + 2] for j in range(blocks[b])]
        best = np.argsort(-np.where(forces[s, : blocks[b]], np.inf, importance), stable=True)[:3]
        assert chosen[token, head].tolist() == [*best, -1][:3]
        assert_close(output[group], softmax(masked, 1) @ values)
        assert_close((peak + total.log())[group][:, 0], np.log(np.exp(masked).sum(1)))
        rows = [row for block in best for row in (2 * block, 2 * block + 1) if row < KEYS[b]]
        assert_close(selected[0][group], softmax(scores[:, rows], 1) @ values[rows])


def test_attention_for_inference_gives_the_logsumexp_and_refuses_quantisation():
    q, k, v = (random_tensor(2, 2, size, 4, seed=seed) for seed, size in enumerate((3, 5, 5)))
    options = {"num_heads": 2, "scale": 0.5, "softmax_lse_flag": True, "sparse_mode": 3}
    output, logsumexp = ops.fused_infer_attention_score(q, [k], v, input_layout="BNSD_BSND", **options)
    scores = np.where(np.tri(3, 5, 2, dtype=bool), (q @ k.swapaxes(2, 3)).asnumpy() / 2, -np.inf)
    assert_close(output, (softmax(scores, 3) @ v.asnumpy()).swapaxes(1, 2))
    assert_close(logsumexp, np.log(np.exp(scores).sum(3, keepdims=True)))
    last = ops.fused_infer_attention_score(q[:, :, 2:], k, v, input_layout="BNSD", **options | {"sparse_mode": 2})[0]
    assert_close(last[:, :, 0], output[:, 2])
    with pytest.raises(NotImplementedError, match="'quant_scale1'"):
        ops.fused_infer_attention_score(q, k, v, quant_scale1=q)
