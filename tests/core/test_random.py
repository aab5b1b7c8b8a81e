"""Seeds, random operations and initializers."""

import random

import numpy as np
import pytest
from support import assert_close, compilations

import msjax as ms
from msjax import nn, ops
from msjax.common import initializer as init

SHAPE, FAN_IN, FAN_OUT = (100, 50, 2, 2), 200, 400


def test_a_seed_fixes_operations_weights_and_numpy():
    def draws(seed):
        ms.set_seed(seed)
        return ops.randn(2).tolist(), nn.Dense(2, 1).weight.tolist(), np.random.rand(), random.random()

    assert draws(1) == draws(1)
    assert all(a != b for a, b in zip(draws(1), draws(2), strict=True))
    assert ms.get_seed() == 2


def test_compiled_code_draws_what_eager_code_draws():
    eager = [ops.rand(3) for _ in range(3)]
    ms.set_seed(0)
    draw = ms.jit(lambda: ops.rand(3))
    assert_close([draw(), ops.rand(3), draw()], eager, 0)
    assert eager[0].tolist() != eager[2].tolist()


@pytest.mark.parametrize(("layer", "kept"), [(nn.Dropout(0.8), 0.8), (nn.Dropout(p=0.8), 0.2)])
def test_dropout_keeps_the_right_share_and_the_mean(layer, kept):
    y = layer.set_train()(ops.ones(20_000)).asnumpy()
    assert (y > 0).mean() == pytest.approx(kept, abs=0.01)
    assert_close(np.unique(y), [0, 1 / kept])


@pytest.mark.parametrize(
    ("how", "sigma", "bound"),
    [
        ("normal", 0.01, np.inf),
        ("uniform", 0.07 / 3**0.5, 0.07),
        (init.TruncatedNormal(1.0), 0.8796, 2),
        (init.TruncatedNormal(0.02), 0.02, 2),
        ("xavier_uniform", (2 / (FAN_IN + FAN_OUT)) ** 0.5, (6 / (FAN_IN + FAN_OUT)) ** 0.5),
        (init.XavierNormal(2), 2 * (2 / (FAN_IN + FAN_OUT)) ** 0.5, np.inf),
        ("HeUniform", (2 / FAN_IN) ** 0.5, (6 / FAN_IN) ** 0.5),
        (init.HeNormal(mode="fan_out", nonlinearity="tanh"), 5 / 3 / FAN_OUT**0.5, np.inf),
        (init.VarianceScaling(2.0, "fan_out"), (2 / FAN_OUT) ** 0.5, 2 * (2 / FAN_OUT) ** 0.5 / 0.8796),
    ],
)
def test_initializer_distributions(how, sigma, bound):
    values = init.initializer(how, SHAPE).asnumpy()
    assert values.std() == pytest.approx(sigma, rel=0.02)
    assert abs(values.mean()) < 0.03 * sigma
    assert abs(values).max() <= bound * (1 + 1e-6)


def test_structured_initializers():
    orthogonal = init.initializer(init.Orthogonal(2.0), (3, 5)).asnumpy()
    assert_close(orthogonal @ orthogonal.T, 4 * np.eye(3))
    assert (init.initializer(init.Sparse(0.3), (10, 4)).asnumpy() == 0).sum(0).tolist() == [3] * 4
    assert_close(init.initializer("identity", (2, 3)), np.eye(2, 3))
    x = ops.randn(1, 4, 5, 5)
    assert_close(nn.Conv2d(4, 4, 3, group=2, weight_init=init.Dirac(2))(x), x)


def test_a_users_initializer_fills_a_numpy_array():
    class Ramp(init.Initializer):
        def _initialize(self, arr):
            arr[:] = np.arange(arr.size)

    assert init.initializer(Ramp(), 3, ms.int32).tolist() == [0, 1, 2]
    with pytest.raises(ValueError, match=r"'init' must be one of .*but got 'glorot'"):
        init.initializer("glorot", 3)


def test_default_weights_are_bounded_by_fan_in_and_compile_nothing():
    with compilations() as seen:
        layer = nn.Conv2d(50, 101, 2, has_bias=True)
    assert not seen
    for parameter in layer.get_parameters():
        assert 0.9 < abs(parameter.asnumpy()).max() * FAN_IN**0.5 <= 1 + 1e-6
