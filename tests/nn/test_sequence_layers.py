"""What recorded cases cannot show: padding rows, dropout, the shape of programs, and documented deviations."""

import jax
import numpy as np
import pytest
from jax.test_util import check_grads
from support import assert_close, random_tensor

import msjax as ms
from msjax import mint, nn, ops
from msjax._kernels import recurrent


@pytest.mark.parametrize(("layer", "deviation"), [(nn.Embedding, 0.01), (mint.nn.Embedding, 1)])
def test_embeddings_start_normal_with_a_zero_padding_row(layer, deviation):
    ms.set_seed(0)
    (table,) = (parameter.asnumpy() for parameter in layer(100, 50, padding_idx=3).get_parameters())
    assert np.flatnonzero(~table.any(1)).tolist() == [3]
    assert table.std() == pytest.approx(deviation, rel=0.04)


@pytest.mark.parametrize("kind", [nn.LSTM, nn.GRU, nn.RNN])
def test_a_batch_that_repays_a_transposed_weight_gives_what_its_halves_give(kind):
    net, x = kind(3, 6, bidirectional=True), random_tensor(5, 8, 3)

    def gradient_in(parts):
        def loss(x):
            return sum(net(part)[0].square().sum() for part in x.chunk(parts, 1))

        return ms.jit(ms.value_and_grad(loss, 0, net.trainable_params()))(x)

    assert_close(gradient_in(1), gradient_in(2))


def test_an_lstm_is_the_same_program_for_any_length():
    apply, params, state = ms.pure(nn.LSTM(2, 3, 2, bidirectional=True))

    def lines(steps):
        gradient = jax.grad(lambda p: apply(p, state, np.zeros((steps, 1, 2), np.float32))[0][0].sum())
        return str(jax.make_jaxpr(gradient)(params)).count(" = ")

    assert lines(5) == lines(500)


def test_recurrent_dropout_acts_between_layers():
    ms.set_seed(0)
    net, x = nn.GRU(4, 4, 2, dropout=0.5), random_tensor(3, 2, 4)
    plain, dropped = net(x)[1].asnumpy(), net.set_train()(x)[1].asnumpy()
    assert_close(dropped[0], plain[0])
    assert np.abs(dropped[1] - plain[1]).max() > 1e-2


def test_attention_dropout_zeroes_weights_and_scales_the_rest():
    ms.set_seed(0)
    net, x = nn.MultiheadAttention(4, 1, dropout=0.75), random_tensor(20, 1, 4)
    plain, dropped = net(x, x, x)[1].asnumpy(), net.set_train()(x, x, x)[1].asnumpy()
    assert (dropped == 0).mean() == pytest.approx(0.75, abs=0.08)
    assert_close(dropped[dropped > 0], 4 * plain[dropped > 0])


def test_causal_and_bool_masks_hide_keys_beside_a_float_mask():
    x, weight = random_tensor(3, 1, 2), random_tensor(6, 2)
    _, weights = ops.function.nn_func.multi_head_attention_forward(
        *(x, x, x, 2, 1, weight, None, None, None, False, 0.0, weight[:2], None),
        key_padding_mask=ms.Tensor([[False, True, False]]),
        attn_mask=random_tensor(3, 3),
        is_causal=True,
    )
    assert (weights.asnumpy()[0] > 0).tolist() == [[True, False, False], [True, False, False], [True, False, True]]


@pytest.mark.parametrize(
    ("function", "bad", "error"),
    [
        (lambda ids: ops.embedding(ids, ops.ones((3, 2))), [-1], RuntimeError),
        (lambda ids: ops.embedding(ids, ops.ones((3, 2))), [3], RuntimeError),
        (lambda ids: ops.embedding(ids, ops.ones((3, 2))), [2**32], RuntimeError),
        (lambda labels: ops.nll_loss(ops.ones((1, 3)), labels), [-4], RuntimeError),
        (lambda labels: ops.multi_margin_loss(ops.ones((1, 3)), labels), [3], ValueError),
        (lambda labels: ops.multilabel_margin_loss(ops.ones((1, 2)), labels), [[2, -1]], ValueError),
        (lambda labels: ops.ctc_loss(-ops.ones((2, 1, 3)), labels, [2], [1])[0], [[3]], RuntimeError),
        (lambda sizes: ops.ctc_loss(-ops.ones((2, 1, 3)), ms.Tensor([[1]]), [2], sizes)[0], [-1], RuntimeError),
        (lambda p: ops.binary_cross_entropy(p, ops.ones(1)), [1.5], RuntimeError),
    ],
)
def test_a_value_out_of_range_raises_or_under_jax_gives_nan(function, bad, error):
    for variant in (function, ms.jit(function)):
        with pytest.raises(error, match="must be in"):
            variant(ms.Tensor(bad)).asnumpy()
    with jax.enable_x64(True):
        assert np.isnan(jax.jit(function)(ms.Tensor(bad)).asnumpy()).all()


@pytest.mark.parametrize(
    ("build", "name"),
    [
        (lambda: ops.LSTM(2, 2, 2, True, False, 0.0), "num_layers"),
        (lambda: ops.DynamicRNN(use_peephole=True), "use_peephole"),
        (lambda: ops.flash_attention_score(*[ops.ones((1, 2, 2))] * 3, 1, prefix=[1]), "prefix"),
    ],
)
def test_unsupported_arguments_are_refused_by_name(build, name):
    with pytest.raises(NotImplementedError, match=name):
        build()


@pytest.mark.parametrize("mode", recurrent.GATES)
def test_a_recurrences_first_and_second_derivatives_match_differences(mode):
    rows, draw = 3 * recurrent.GATES[mode], np.random.default_rng(0).standard_normal
    weights = [[draw((rows, 2)), draw((rows, 3)), draw(rows), draw(rows)] for _ in range(2)]
    arguments = draw((4, 2, 2)), [draw((2, 2, 3)) for _ in range(1 + (mode == "lstm"))], weights
    settings = {"mode": mode, "hidden_size": 3, "directions": 2, "batch_first": False, "drop": 0.0}
    with jax.enable_x64(True):
        run = jax.jit(lambda *given: recurrent.rnn(*given, np.array([4, 2]), None, **settings))
        check_grads(run, jax.tree.map(jax.numpy.asarray, arguments), 2, modes=["rev"], eps=1e-6)
