"""What the reference cannot show on CPU."""

import numpy as np
import pytest
from support import assert_close, random_tensor

from msjax import Parameter, nn, ops


def test_nesterov_momentum():
    weight = Parameter([0.0])
    optimizer = nn.Momentum([weight], 1.0, 0.5, use_nesterov=True)
    optimizer((ops.ones(1),)), optimizer((ops.ones(1),))
    assert weight.item() == -(1 + 0.5) - (1 + 0.5 * 1.5)


def test_gradient_centralization():
    weight, gradient = Parameter(ops.zeros((2, 16))), random_tensor(2, 16)
    nn.SGD([{"params": [weight], "grad_centralization": True}], 1.0)((gradient,))
    assert_close(weight, gradient.asnumpy().mean(1, keepdims=True) - gradient.asnumpy())


def test_a_schedule_cell_is_given_the_step(mode):
    class Ramp(nn.Cell):
        def construct(self, step):
            return step * 1.0

    weight = Parameter([0.0])
    optimizer = nn.SGD([weight], Ramp())
    for _ in range(4):
        optimizer((ops.ones(1),))
    assert weight.item() == -np.arange(4).sum()


def test_wrong_gradients_change_nothing():
    weights = Parameter([0.0], "a"), Parameter([0.0], "b")
    optimizer = nn.Adam(weights)
    with pytest.raises(ValueError, match=r"gradient of b.*\(1,\).*\(2,\)"):
        optimizer((ops.ones(1), ops.ones(2)))
    with pytest.raises(ValueError, match="each of the 2 Parameters"):
        optimizer((ops.ones(1),))
    assert [p.item() for p in (*weights, optimizer.global_step)] == [0, 0, 0]
