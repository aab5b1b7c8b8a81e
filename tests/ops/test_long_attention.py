"""Long sequences are attended to in blocks, or by cuDNN, with the results of the plain formula."""

import re
import types

import jax
import numpy as np
import pytest
from msjax.ops.operations.nn_ops import FlashAttentionScore
from slopes import draw
from support import assert_close, bytes_kept_by

import msjax as ms
from msjax import nn, ops

QUERIES, KEYS = 11, 14


@pytest.fixture
def from_length(monkeypatch):
    monkeypatch.setattr("msjax._kernels.long_attention._BLOCK", 4)
    return lambda length: monkeypatch.setattr("msjax.ops._functions.attention._LONG", length)


def hidden(*shape):
    mask = draw(*shape, seed=5) > 0.3
    mask[..., 1 % shape[-2], :] = shape[-2] > 1  # a query that sees nothing
    return ms.tensor(mask)


def flash(layout="BSND", inputs=(), **settings):
    op = FlashAttentionScore(2, scale_value=0.5, input_layout=layout, **settings)

    def attend(q, k, v):
        shift = q[:, :, :, :1].swapaxes(1, 2) * k[:, :, 0, 0][:, None, None]
        qkv = [x[0] if layout == "TND" else x for x in (q, k[:, :, :1], v[:, :, :1])]
        peak, total, _, output = op(*qkv, *(shift if each is ... else each for each in inputs))
        return output + (peak.clip(0) + total).mean()

    return attend


def multihead(*masks, **settings):
    layer = nn.MultiheadAttention(6, 2, batch_first=True, **settings)
    return lambda *qkv: layer(*(x.flatten(start_dim=2) for x in qkv), masks[0], False, masks[1])[0]


SPELLINGS = {
    "plain": lambda: flash(),
    "causal from the end": lambda: flash(sparse_mode=3),
    "a band": lambda: flash(sparse_mode=4, pre_tokens=3, next_tokens=1),
    "a shift and a mask": lambda: flash(inputs=(..., None, None, hidden(2, 1, QUERIES, KEYS))),
    "a mask for all queries": lambda: flash(inputs=(None, None, None, hidden(2, 1, 1, KEYS))),
    "given dropout": lambda: flash(inputs=(None, ms.tensor(np.arange(77, dtype=np.uint8))), keep_prob=0.5),
    "padded": lambda: flash(inputs=(*[None] * 5, [5, 11], [14, 3])),
    "packed": lambda: flash("TND", (None, None, None, hidden(4, 4), None, [5, 11], [6, 14])),
    "a layer": lambda: multihead(None, None),
    "a layer with masks": lambda: multihead(hidden(2, 1, KEYS)[:, 0], hidden(QUERIES, KEYS), add_bias_kv=True),
}


def with_gradients(function, *inputs):
    output, pull = ms.vjp(function, *inputs)
    return output, pull(ms.tensor(draw(*output.shape, seed=9)).astype(output.dtype))


@pytest.mark.parametrize("name", SPELLINGS)
def test_blocks_give_the_same_values_and_gradients(name, from_length):
    inputs = [ms.tensor(draw(2, length, 2, 3, seed=seed)) for seed, length in enumerate((QUERIES, KEYS, KEYS))]
    attend = SPELLINGS[name]()
    expected = with_gradients(attend, *inputs)
    from_length(2)
    assert_close(with_gradients(attend, *inputs), expected)


def test_each_block_drops_other_weights_and_the_gradient_follows(from_length):
    from_length(2)
    ones, values = ops.ones((1, 8, 32)), ops.eye(32)[None]
    weights, pull = ms.vjp(lambda v: ops.flash_attention_score(ones, ops.ones_like(v), v, 1, keep_prob=0.5), values)
    assert set(np.unique(weights.asnumpy())) == {0, 1 / 16} and not ops.equal(weights[0, :4], weights[0, 4:]).all()
    assert_close(pull(ones)[0][0, :, 0], weights[0].sum(0))


class Causal(nn.Cell):
    def construct(self, x):
        return ops.flash_attention_score(x, x, x, 2, keep_prob=0.9, sparse_mode=2)


class Layer(nn.MultiheadAttention):
    def construct(self, x):
        return super().construct(x, x, x, x[..., 0] > 3, need_weights=False)[0]


@pytest.mark.parametrize("make", [Causal, lambda: Layer(16, 2, dropout=0.1, batch_first=True)], ids=["op", "layer"])
def test_no_array_of_a_gradient_has_a_weight_for_each_pair(make):
    length, net = 2048, make().set_train()
    apply, params, state = ms.pure(net)
    gradient = jax.grad(lambda x: apply(params, state, x, key=jax.random.key(0))[0].sum())
    text = jax.jit(gradient).lower(jax.ShapeDtypeStruct((1, length, 16), np.float32)).as_text()
    sizes = [np.prod(list(map(int, shape.split("x")))) for shape in set(re.findall(r"tensor<((?:\d+x)*\d+)x", text))]
    assert length * 256 <= max(sizes) <= length * length // 2


def test_jax_can_export_a_layer_for_any_length():
    net, x = nn.TransformerEncoderLayer(16, 2, 8, 0.0, batch_first=True), draw(1, 9, 16)
    apply, params, state = ms.pure(net)
    any_length = jax.ShapeDtypeStruct(jax.export.symbolic_shape("1, length, 16"), np.float32)
    exported = jax.export.export(jax.jit(lambda x: apply(params, state, x)[0]))(any_length)
    assert_close(exported.call(x), net(ms.tensor(x)))


def test_an_eager_tape_keeps_no_weights():
    x = ms.tensor(draw(1, 1024, 16))
    _, kept = bytes_kept_by(lambda: ms.vjp(Causal(), x))
    assert kept < 1024 * 1024


@pytest.fixture
def implementations(monkeypatch):
    """Those that JAX is asked for. Without a GPU, msjax is told that it has one, and XLA stands in for cuDNN."""
    asked, attend, has_gpu = [], jax.nn.dot_product_attention, jax.default_backend() == "gpu"

    def recording(*qkv, implementation=None, **settings):
        asked.append(implementation)
        if has_gpu:
            return attend(*qkv, implementation=implementation, **settings)
        return attend(*(x.astype(np.float32) for x in qkv), **settings).astype(qkv[0].dtype)

    if not has_gpu:
        card = types.SimpleNamespace(platform="gpu", device_kind="NVIDIA H100", compute_capability="9.0")
        monkeypatch.setattr("msjax.ops._functions.attention.ways", types.SimpleNamespace(default_device=lambda: card))
    monkeypatch.setattr("msjax.ops._functions.attention._LONG", 64)
    monkeypatch.setattr(jax.nn, "dot_product_attention", recording)
    return asked


@pytest.mark.parametrize(
    ("kind", "dtype"), [("plain", ms.float16), ("causal", ms.bfloat16), ("masked", ms.float16), ("layer", ms.bfloat16)]
)
def test_cudnn_agrees_with_float32(kind, dtype, implementations):
    mask, layer = hidden(64, 64) if kind in ("masked", "layer") else None, nn.MultiheadAttention(128, 2)

    def function(x):
        if kind == "layer":
            return layer.to_float(x.dtype)(x, x * 0.5, x, None, False, mask)[0]
        mode = 2 if kind == "causal" else 0
        settings = {"attn_mask": mask, "scalar_value": 0.05, "input_layout": "SBH", "sparse_mode": mode}
        return ops.flash_attention_score(x, x * 0.5, x.flip([0]), 2, **settings)

    x = ms.tensor(draw(64, 2, 128)).astype(dtype)
    (output, (gradient,)), (exact, (slope,)) = with_gradients(function, x), with_gradients(function, x.float())
    assert "cudnn" in implementations
    for found, expected in ((output, exact), (gradient, slope)):
        assert float((found.float() - expected).norm() / expected.norm()) < 0.02
    implementations.clear()
    assert ms.jvp(function, (x,), (x,))[1].isfinite().all()
    assert ms.grad(lambda x: ms.grad(function)(x).float().square().sum())(x).isfinite().all()
    assert ms.vmap(function)(x[None]).isfinite().all()
    assert "cudnn" not in implementations
