"""The optimizers with `param_groups`: what the reference cannot show on CPU."""

import copy

import numpy as np
import pytest
from support import assert_close, compilations, random_tensor

import msjax as ms
from msjax import Parameter, Tensor, mint, ops
from msjax.experimental import optim

START = random_tensor(3).asnumpy()
GRADIENTS = [random_tensor(3, seed=1).asnumpy() * np.float32(-0.1) ** i for i in range(10)]


def trained(make):
    weights = Parameter(START, "a"), Parameter(START, "b")
    optimizer = make([{"params": weights[:1]}, {"params": weights[1:], "lr": 0.05, "weight_decay": 0.2}])
    for gradient in GRADIENTS:
        optimizer((Tensor(gradient), Tensor(gradient)))
    return weights


def documented_adam(lr, decay, amsgrad, decoupled, corrected=True):
    w, m, v, peak = START, 0, 0, 0
    for t, g in enumerate(GRADIENTS, 1):
        w, g = (w * (1 - lr * decay), g) if decoupled else (w, g + decay * w)
        m, v = 0.8 * m + 0.2 * g, 0.5 * v + 0.5 * g * g
        peak, root = np.maximum(peak, v) if amsgrad else v, (1 - 0.5**t) ** 0.5
        w = w - lr * m / (1 - 0.8**t) / (np.sqrt(peak) / root + (1e-3 if corrected else 1e-3 / root))
    return w


@pytest.mark.parametrize(
    ("kind", "amsgrad", "decoupled"),
    [
        (mint.optim.Adam, False, False),
        (mint.optim.Adam, True, False),
        (mint.optim.AdamW, False, True),
        (mint.optim.FusedAdamW, True, True),
        (optim.Adam, True, False),
    ],
)
def test_adam_follows_its_documented_formula(kind, amsgrad, decoupled):
    settings = amsgrad, decoupled, kind is not optim.Adam
    expected = documented_adam(0.1, 0, *settings), documented_adam(0.05, 0.2, *settings)
    assert_close(trained(lambda groups: kind(groups, 0.1, (0.8, 0.5), 1e-3, 0.0, amsgrad)), expected)


def test_the_sgd_of_mint_agrees_with_the_recorded_one():
    assert_close(*(trained(lambda groups: kind(groups, 0.1, 0.9, 0.3)) for kind in (mint.optim.SGD, optim.SGD)))  # noqa: B023


def test_changed_settings_reach_compiled_code_and_a_new_rate_compiles_nothing():
    weight, one = Parameter([0.0], "w"), ops.ones(1)
    optimizer = optim.SGD([weight], 1.0)
    step, group = ms.jit(lambda: optimizer((one,))), optimizer.param_groups[0]
    step(), step()
    group["lr"] = 0.5
    with compilations() as seen:
        step()
    assert (weight.item(), seen) == (-2.5, [])
    group["maximize"] = True
    step()
    assert weight.item() == -2


def test_an_added_group_gets_state_and_copies_are_independent():
    a, b = Parameter([0.0], "a"), Parameter([0.0], "b")
    optimizer = optim.SGD([a], 1.0, 0.5)
    optimizer((ops.ones(1),))
    optimizer.add_param_group({"params": b, "lr": 2.0})
    twin = copy.deepcopy(optimizer)
    for each in (optimizer, twin):
        each((ops.ones(1), ops.ones(1)))
        assert_close(tuple(each.parameters), ([-2.5], [-2.0]))
    assert "accum.b" in optimizer.parameters_dict()


def test_a_scheduler_steps_inside_compiled_code():
    optimizer = optim.SGD([Parameter([0.0], "w")], 1.0)
    scheduler = optim.lr_scheduler.CosineAnnealingWarmRestarts(optimizer, 1, 2)
    step = ms.jit(lambda: scheduler.step())
    assert_close([(step(), scheduler.get_last_lr()[0])[1] for _ in range(3)], (1.0, 0.5, 1.0))
