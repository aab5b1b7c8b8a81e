"""What the reference cannot show on CPU."""

import copy

import numpy as np
import pytest
from support import assert_close, random_tensor, values_of

import msjax as ms
from msjax import Model, Parameter, Tensor, jit, mint, nn, ops
from msjax.experimental import optim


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


@pytest.mark.parametrize("grouped", [False, True])
def test_lamb_follows_its_documented_formula(grouped):
    start, gradient = random_tensor(2, 3).asnumpy(), random_tensor(2, 3, seed=1).asnumpy()
    weights = Parameter(start, "w"), Parameter(start, "gamma")
    groups = [{"params": weights[:1], "weight_decay": 0.2}, {"params": weights[1:], "lr": 0.1}]
    optimizer = nn.Lamb(groups, 0.1) if grouped else nn.Lamb(weights, 0.1, weight_decay=0.2)
    expected, m, v = [start, start], 0, 0
    for t in range(1, 11):
        g = gradient * (-0.1) ** (t - 1)
        optimizer((Tensor(g), Tensor(g)))
        m, v = 0.9 * m + 0.1 * g, 0.999 * v + 0.001 * g * g
        ratio = m / (1 - 0.9**t) / (np.sqrt(v / (1 - 0.999**t)) + 1e-6)
        steps = [ratio + 0.2 * expected[0], ratio]
        expected = [w - 0.1 * r * np.linalg.norm(w) / np.linalg.norm(r) for w, r in zip(expected, steps, strict=True)]
    assert_close(weights, expected)
    assert optimizer.global_step.tolist() == [10]


def test_a_used_up_list_of_rates_loses_nothing():
    optimizer = nn.Adam([Parameter([0.0], "w")], [0.1, 0.2])
    step = jit(lambda: optimizer((ops.ones(1),)))
    step(), step()
    before = values_of(optimizer)
    for late in (step, lambda: optimizer((ops.ones(1),))):
        with pytest.raises(RuntimeError, match="below 2, where the rates that 'learning_rate' lists are used up"):
            late(), ms.runtime.synchronize()
    assert_close(values_of(optimizer), before, 0)


def test_the_rate_after_the_last_step_can_be_logged():
    schedule = nn.Adam([Parameter([0.0], "w")], [0.5, 0.25]).learning_rate
    assert [schedule(Tensor(step)).item() for step in range(3)] == [0.5, 0.25, 0]
    with pytest.raises(RuntimeError, match="used up"):
        schedule(Tensor(3))


@pytest.mark.parametrize("sink", [False, True])
def test_a_model_raises_once_its_rates_are_used_up(sink, graph_mode):
    net, batches = nn.Dense(1, 1), [(np.ones((1, 1), np.float32),) * 2] * 2
    model = Model(net, nn.MSELoss(), nn.SGD(net.trainable_params(), [0.1] * 4))
    model.train(2, batches, dataset_sink_mode=sink)
    before = values_of(net)
    with pytest.raises(RuntimeError, match="below 4, where the rates"):
        model.train(1, batches, dataset_sink_mode=sink)
    assert_close(values_of(net), before, 0)


@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float64"])
def test_weights_of_other_widths(dtype):
    weight = Parameter(ops.ones(2).astype(dtype), "w")
    nn.Adam([weight], 0.25)((Tensor([0.0, 3.0]).astype(dtype),))
    assert weight.dtype == ops.ones(1).astype(dtype).dtype
    assert_close(weight.astype("float32"), [1, 0.75])


@pytest.mark.parametrize("clip", [False, True])
def test_lars_scales_the_chosen_gradients_and_takes_over_decay_and_loss_scale(clip):
    weight, bias = Parameter([3.0, 4.0], "weight"), Parameter([1.0], "bias")
    inner = nn.Momentum([weight, bias], 0.5, 0.9, weight_decay=0.2, loss_scale=4.0)
    optimizer = nn.LARS(inner, epsilon=0.0, coefficient=0.1, use_clip=clip)
    optimizer((Tensor([4.0, 0.0]), Tensor([4.0])))
    trust = 0.1 * 5 / (1 + 0.2 * 5) / (0.5 if clip else 1)
    assert_close((weight, bias), ([3 - 0.5 * trust * 1.6, 4 - 0.5 * trust * 0.8], [0.5]))
    assert optimizer.global_step.tolist() == [1]


def test_lars_follows_its_documented_formula_in_groups():
    start, gradient = random_tensor(2, 3).asnumpy(), random_tensor(2, 3, seed=1).asnumpy()
    weights = Parameter(start, "a"), Parameter(start, "b")
    groups = [{"params": weights[:1], "weight_decay": 0.2}, {"params": weights[1:], "lr": 0.05}]
    optimizer = nn.LARS(nn.Momentum(groups, 0.5, 0.9), coefficient=0.1)
    w, moments = np.stack([start, start]), 0
    decays, rates = np.reshape([0.2, 0], (2, 1, 1)), np.reshape([0.5, 0.05], (2, 1, 1))
    for t in range(10):
        g = gradient * (-0.1) ** t
        optimizer((Tensor(g), Tensor(g)))
        norms = np.linalg.norm(w, axis=(1, 2), keepdims=True)
        moments = 0.9 * moments + 0.1 * norms / (np.linalg.norm(g) + decays * norms + 1e-5) * (g + decays * w)
        w = w - rates * moments
    assert_close(weights, tuple(w))


def test_adagrad_can_keep_its_slots():
    weight = Parameter([0.0], "w")
    optimizer = nn.Adagrad([weight], 4.0, 1.0, update_slots=False)
    optimizer((ops.ones(1),))
    assert_close((weight, *optimizer.accum), ([-0.5], [4.0]))


def test_ftrl_shrinks_both_signs_alike():
    weight = Parameter(ops.zeros(3), "w")
    nn.FTRL([weight], 0.0, 1.0, l1=0.5, l2=0.25)((Tensor([2.0, -2.0, 0.4]),))
    assert_close(weight, [-1.5 / 2.5, 1.5 / 2.5, 0])


@pytest.mark.parametrize("kind", [nn.SGD, nn.Adam, nn.AdamWeightDecay, optim.SGD, mint.optim.AdamW])
def test_optimizers_take_the_clipped_gradient_of_a_0d_weight(kind):
    clipped, plain = (Parameter(Tensor(1.0), "weight") for _ in range(2))
    kind([clipped], 0.1)(ops.clip_by_global_norm((Tensor(3.0),)))
    kind([plain], 0.1)((Tensor(1.0),))
    assert clipped.shape == ()
    assert clipped.item() == pytest.approx(plain.item()) != 1


@pytest.mark.parametrize(
    ("kind", "mindspores"),
    [(nn.LazyAdam, [0.9, 0.839741, 1]), (nn.FTRL, [0.603142, 0.534136, 1]), (nn.Adam, [0.781199, 0.839741, 1])],
)
def test_lazy_optimizers_skip_the_rows_that_were_not_looked_up(mode, kind, mindspores):
    table = copy.deepcopy(nn.EmbeddingLookup(3, 1, "ones"))
    step = nn.TrainOneStepCell(table, kind(table.trainable_params(), learning_rate=0.1))
    for row in (0, 1, 1):
        step(Tensor([row]))
    assert table.embedding_table.ravel().tolist() == pytest.approx(mindspores, abs=1e-5)
