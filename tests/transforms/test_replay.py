"""`recompute` on the eager tape."""

import jax
import numpy as np
import pytest
from support import bytes_kept_by, compilations, random_tensor

import msjax as ms
from msjax import nn, ops


class Block(nn.Cell):
    def __init__(self):
        super().__init__()
        self.widen, self.narrow, self.norm = nn.Dense(4, 256), nn.Dense(256, 4), nn.BatchNorm1d(4)
        self.calls = []

    def construct(self, x):
        self.calls.append(None)
        wide = ops.dropout(ops.tanh(self.widen(x)), 0.5)
        wide[0] = wide[1]
        return self.norm(self.narrow(wide * wide)) + x


def differentiate(recomputed):
    ms.set_seed(0)
    net, x = nn.SequentialCell(Block(), Block()).set_train(), random_tensor(64, 4)
    for cell in {"none": [], "blocks": list(net), "nested": [net, net[0]]}[recomputed]:
        cell.recompute()
    (output, pull), held = bytes_kept_by(lambda: ms.vjp(net, x, weights=net.trainable_params()))
    results = [output, pull(x), pull(x * x), [weight.value() for weight in net.get_parameters()]]
    return list(map(np.asarray, jax.tree.leaves(results))), held, [len(block.calls) for block in net]


@pytest.mark.parametrize("recomputed", ["blocks", "nested"])
def test_it_holds_no_intermediate_values_and_changes_no_bit(recomputed):
    (wanted, stored, _), (found, held, calls) = differentiate("none"), differentiate(recomputed)
    assert held < 64 * 256 * 4 < stored / 4
    assert calls == [1, 1]
    for one, other in zip(found, wanted, strict=True):
        np.testing.assert_array_equal(one, other)


def test_the_second_run_of_a_kernel_compiles_nothing_and_keeps_64_bits():
    def block(x):
        return (x.sin() * 2).double().exp().float()

    x = random_tensor(3)
    wanted = ms.grad(block)(x)
    with compilations() as seen:
        found = ms.grad(lambda x: ms.recompute(block, x))(x)
    assert (found.tolist(), seen) == (wanted.tolist(), [])


def test_hooks_values_that_escape_and_second_derivatives_keep_their_gradients():
    def function(x):
        escaped = []

        def block(y):
            square = y * y
            square.register_hook(lambda gradient: gradient * 10)
            escaped.append(square)
            return square * y

        return ms.recompute(block, x) + escaped[0]

    assert float(ms.grad(function)(ms.Tensor(2.0))) == 4 + (2 + 1) * 10 * 4
    assert float(ms.grad(ms.grad(lambda x: ms.recompute(lambda y: y * y * y, x)))(ms.Tensor(2.0))) == 12
