"""Seeds, random operations and initializers."""

import concurrent.futures
import contextlib
import random
import threading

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


@pytest.mark.parametrize("seed", [np.random.seed, ms.dataset.config.set_seed])
def test_numpys_seed_alone_fixes_the_weights(seed):
    def weights(value):
        seed(value)
        return [p.tolist() for cell in (nn.Dense(2, 1), nn.GRUCell(1, 1), nn.RNN(1, 1)) for p in cell.get_parameters()]

    assert weights(1) == weights(1)
    assert all(a != b for a, b in zip(weights(1), weights(2), strict=True))


@pytest.mark.parametrize("building", [contextlib.nullcontext, nn.no_init_parameters])
def test_numpy_draws_what_it_does_in_mindspore_after_layers_are_built(building):
    np.random.seed(1)
    with building():
        nn.SequentialCell(nn.Conv2d(3, 4, 3), nn.BatchNorm2d(4), nn.Dense(3, 4))
    assert np.random.randint(1000) == 715


def test_a_librarys_initializer_gives_the_same_weights_when_it_is_postponed():
    class Own(init.Initializer):
        def _initialize(self, arr):
            init._random_normal(init._numpy_seed(), arr, 0, 1)

    def drawn(building):
        np.random.seed(1)
        with building():
            layers = [nn.Dense(2, 2, Own()) for _ in range(2)]
        return [layer.weight.tolist() for layer in reversed(layers)], np.random.rand()

    assert drawn(nn.no_init_parameters) == drawn(contextlib.nullcontext)


def test_recurrent_layers_start_with_mindspores_weights():
    np.random.seed(1)
    gru = nn.GRU(3, 4, 2, bidirectional=True)
    corners = [gru.w_ih_list[1][0, 0], gru.w_hh_list[2][-1, -1], gru.b_hh_list[3][-1]]
    assert_close(ops.stack(corners), [0.1908969, 0.4904718, 0.0238961])


def test_a_layer_that_is_built_while_a_dataset_works_in_another_thread_disturbs_neither():
    def run(meet):
        def noisy(x):
            meet.wait()
            meet.wait()
            return x + np.random.rand()

        ms.set_seed(1)
        data = ms.dataset.NumpySlicesDataset([0.0]).map(noisy, num_parallel_workers=1)
        return data.create_tuple_iterator(num_epochs=1, output_numpy=True)

    alone = next(run(threading.Barrier(1))), nn.Dense(2, 1).weight.tolist()
    with concurrent.futures.ThreadPoolExecutor(1) as pool:
        row = pool.submit(next, run(meet := threading.Barrier(2, timeout=60)))
        meet.wait()
        weight = nn.Dense(2, 1).weight.tolist()
        meet.wait()
    assert (row.result(), weight) == alone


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
