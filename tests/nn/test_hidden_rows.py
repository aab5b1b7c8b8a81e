"""Rows of scores that a mask hides wholly, for which MindSpore has no numbers."""

import numpy as np
import pytest
from support import assert_close, random_tensor

import msjax as ms
from msjax import Tensor, nn, ops

SCORES = [[0.0, 0.0], [-np.inf, -np.inf]]


@pytest.mark.parametrize("need_weights", [False, True])
def test_a_sequence_of_padding_attends_to_nothing_and_spares_the_gradients(mode, need_weights):
    attention, x = nn.MultiheadAttention(4, 2, batch_first=True), random_tensor(2, 2, 4)
    padding = Tensor([[False, True], [True, True]])

    def first(x, padding):
        output = attention(x, x, x, padding, need_weights)[0]
        return output[0].sum(), output

    gradients = ms.grad(first, None, attention.trainable_params(), has_aux=True)
    (found, (output,)), (alone, _) = gradients(x, padding), gradients(x[:1], padding[:1])
    assert_close(output[1], np.tile(attention.out_proj.bias.asnumpy(), (2, 1)))
    for gradient, expected in zip(found, alone, strict=True):
        assert_close(gradient, expected)


def test_fused_attention_gives_zeros_for_a_query_that_sees_no_key():
    x, mask = ops.ones((1, 2, 2)), Tensor([[False, True], [True, True]])
    assert ops.flash_attention_score(x, x, x, 1, attn_mask=mask).tolist() == [[[1, 1], [0, 0]]]
    empty = ops.zeros((1, 1, 2)), ops.ones((1, 1, 1, 8)) * -np.inf, ops.zeros((1, 1, 1, 8))
    assert ops.ring_attention_update(*empty, *empty)[0].tolist() == [[[0, 0]]]


@pytest.mark.parametrize(
    ("function", "hidden", "gradient"),
    [
        (lambda x: ops.log_softmax(x)[:, 0], -np.inf, [0.5, -0.5]),
        (lambda x: ops.logsumexp(x, 1), -np.inf, [0.5, 0.5]),
        (lambda x: ops.cross_entropy(x, Tensor([0, -100]), reduction="none"), 0, [-0.5, 0.5]),
        (lambda x: nn.SoftmaxCrossEntropyWithLogits(True)(x, Tensor([0, 255])), 0, [-0.5, 0.5]),
        (lambda x: ops.gumbel_softmax(x).sum(1), 0, [0, 0]),
    ],
)
def test_a_hidden_row_that_the_loss_leaves_out_has_no_gradient(function, hidden, gradient):
    assert function(Tensor(SCORES)).tolist()[1] == hidden
    assert_close(ms.grad(lambda x: function(x)[0])(Tensor(SCORES)), np.array([gradient, [0, 0]], np.float32))
