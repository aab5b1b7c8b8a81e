"""Ascend's kernels for mixtures of experts against NumPy. MindSpore cannot run them on CPU."""

import numpy as np
import pytest
from slopes import assert_gradient, draw
from support import assert_close

import msjax as ms
from msjax import ops
from msjax.ops import auto_generate

X, WEIGHTS, BIAS, PROBS = draw(4, 3), draw(3, 3, 2, seed=1), draw(3, 2, seed=2), draw(4, 2, seed=3)
EXPERTS = np.array([[2, 0], [0, 1], [2, 0], [0, 2]], np.int32)


def mixture(x, weights, probs, bias=0 * BIAS):
    return np.einsum("tk,tko->to", probs, np.einsum("ti,tkio->tko", x, weights[EXPERTS]) + bias[EXPERTS])


def test_permuted_tokens_pass_through_their_experts():
    def found(x, weights, probs, bias):
        permuted, rows = ops.moe_token_permute(x, ms.tensor(EXPERTS))
        (y,) = auto_generate.GroupedMatmul(3, 0)([permuted], [weights], [bias], group_list=ms.tensor([4, 5, 8]))
        return ops.moe_token_unpermute(y, rows, probs)

    assert_gradient(found, mixture, X, WEIGHTS, PROBS, BIAS)


def test_routing_gives_the_sizes_of_the_groups():
    permuted, rows, sizes, _ = auto_generate.MoeInitRoutingV2()(ms.tensor(X), ms.tensor(EXPERTS), 0, 0, 3, 0, 2, True)
    assert (rows.tolist(), sizes.tolist()) == ([5, 0, 1, 4, 6, 2, 3, 7], [4, 1, 3])
    product = auto_generate.GroupedMatmulV4()
    (y,) = product([permuted], [ms.tensor(WEIGHTS)], group_list=sizes, split_item=3, group_type=0, group_list_type=1)
    assert_close(ops.moe_token_unpermute(y, rows, ms.tensor(PROBS)), mixture(X, WEIGHTS, PROBS))
    with pytest.raises(ValueError, match="group_list"):
        product([permuted], [ms.tensor(WEIGHTS)], group_list=sizes, split_item=3, group_type=0)


def test_copies_past_a_capacity_or_a_limit_are_dropped():
    x, experts = ms.tensor(X), ms.tensor(EXPERTS)
    spread, rows, counts = ops.moe_init_routing_v2(x, experts, 0, 2, 3, 1, 0, True)
    assert_close(spread, np.stack([X[:2], [X[1], 0 * X[1]], X[::2]]))
    assert (rows.tolist(), counts.tolist()) == ([4, 0, 1, 2, 5, -1, -1, -1], [4, 1, 3])
    assert_close(
        ops.moe_token_unpermute(*ops.moe_token_permute(x, experts, 5), ops.ones((4, 2))), X * [[1], [2], [1], [1]]
    )


def test_gating_routing_and_finalizing_fit_together():
    scores = np.zeros((4, 3), np.float32)
    np.put_along_axis(scores, EXPERTS, [[2, 1]], 1)
    probs = np.exp([[2.0, 1]] * 4) / np.exp([2, 1, 0]).sum()

    def found(x, weights, bias, residual):
        gates, experts, numbers = auto_generate.MoeGatingTopKSoftmax()(ms.tensor(scores), None, 2)
        permuted, rows, in_order = auto_generate.MoeInitRouting()(x, numbers, experts, 4)
        ends = auto_generate.MoeComputeExpertTokens()(in_order, 3)
        (y,) = auto_generate.GroupedMatmul(3, 0, transpose_b=True)(
            [permuted], [weights.swapaxes(1, 2)], group_list=ends
        )
        return auto_generate.MoeFinalizeRouting()(y, residual, None, bias, gates, rows, experts)

    assert_gradient(found, lambda x, w, b, residual: mixture(x, w, probs, b) + residual, X, WEIGHTS, BIAS, PROBS)


def test_experts_come_from_the_best_groups():
    gates = np.array([[0.9, 0.1, 0.6, 0.5, 0.3, 0.2]], np.float32)
    bias = ms.tensor([0, 0, 0, 0.2, 0, 0])
    weights, experts = auto_generate.FusedAddTopKDiv()(ms.tensor(np.log(gates / (1 - gates))), bias, 3, 1, 2, 2)
    assert experts.tolist() == [[3, 2]]
    assert_close(weights, np.array([[0.5, 0.6]]) / 1.1 * 2.5)


def test_quantisation_follows_its_formulas():
    rounded, scale = auto_generate.DynamicQuantExt()(ms.tensor(X))
    assert_close([rounded, scale], [np.round(X / np.abs(X).max(1, keepdims=True) * 127), np.abs(X).max(1) / 127])
    assert auto_generate.QuantV2()(ms.tensor([0.3, 9]), ms.tensor([10.0, 20]), ms.tensor([1.0, 0])).tolist() == [4, 127]
    steps, offsets = [ms.tensor(X[0])], [ms.tensor(X[1])]
    (y,) = auto_generate.GroupedMatmul()([ms.tensor(X.T)], [rounded], None, None, None, steps, offsets)
    assert_close(y, X.T @ ((rounded.asnumpy() + X[1]) * X[0]), 1e-4)
