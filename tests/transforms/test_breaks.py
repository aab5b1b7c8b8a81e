"""Graph breaks: a function that needs a value is compiled in pieces."""

import itertools
import random
import types
import warnings

import numpy as np
import pytest
from support import assert_close, compilations, random_tensor, values_of

import msjax as ms
from msjax import Tensor, nn, ops

pytestmark = pytest.mark.usefixtures("graph_mode")

BREAKS = {
    "item": lambda x: x / x.abs().max().item(),
    "asnumpy": lambda x: x - Tensor(np.median(x.asnumpy(), 0)),
    "mask": lambda x: x + x[x > 0].mean(),
    "nonzero": lambda x: x * len(ops.nonzero(x > 0)) / 10,
}


class Block(nn.Cell):
    def __init__(self):
        super().__init__()
        self.dense, self.norm = nn.Dense(4, 4), nn.BatchNorm1d(4)

    def construct(self, x):
        return self.norm(self.dense(x)).tanh()


class Broken(nn.Cell):
    def __init__(self, between):
        super().__init__()
        self.first, self.second, self.between = Block(), Block(), between

    def construct(self, x):
        return self.second(self.between(self.first(x))).square().mean()


@pytest.fixture
def quietly():
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ms.CompileWarning)
        yield


@pytest.mark.parametrize("kind", BREAKS)
def test_gradients_flow_across_a_break_and_the_cells_around_it_stay_compiled(kind, monkeypatch):
    def train(steps):
        ms.set_seed(0)
        net = Broken(BREAKS[kind])
        step = nn.TrainOneStepCell(net, nn.Momentum(net.trainable_params(), 0.1, 0.9)).set_train()
        return step, [step(random_tensor(6, 4, seed=seed)) for seed in range(steps)], values_of(net)

    with pytest.warns(ms.CompileWarning, match="only in pieces") as caught:
        step, *found = train(4)
    assert [each.filename for each in caught] == [__file__]
    with monkeypatch.context() as patch:
        patch.setattr(nn.Dense, "construct", None)  # the Python of the two blocks no longer runs
        assert np.isfinite(step(random_tensor(6, 4)).item())
    ms.set_context(mode=ms.PYNATIVE_MODE)
    assert_close(found, list(train(4)[1:]), 1e-4)


def results_of(net, calls=5):
    return [net(Tensor([float(number)])).tolist() for number in range(calls)]


class Inner(nn.Cell):
    def __init__(self, function):
        super().__init__()
        self.layer, self.function = nn.Identity(), function

    def construct(self, *args):
        return self.function(*args)


class Outer(nn.Cell):
    def __init__(self, outer, inner):
        super().__init__()
        self.outer, self.inner = outer, Inner(inner)

    def construct(self, x):
        return self.outer(self.inner, x, x.item())


SCALE = 0.0


@pytest.mark.parametrize("way", ["argument", "attribute", "global", "closure", "dict", "array"])
def test_a_cell_sees_what_was_read_however_it_is_handed_over(way, quietly):
    settings, table, array, closed = types.SimpleNamespace(scale=0.0), {"scale": 0.0}, np.zeros(1), 0.0

    def outer(inner, x, value):
        global SCALE
        nonlocal closed
        SCALE = closed = settings.scale = table["scale"] = array[0] = value
        return inner(x, value if way == "argument" else None)

    inner = {
        "argument": lambda x, value: x * value,
        "attribute": lambda x, _: x * settings.scale,
        "global": lambda x, _: x * SCALE,
        "closure": lambda x, _: x * closed,
        "dict": lambda x, _: x * table["scale"],
        "array": lambda x, _: x * float(array[0]),
    }[way]
    with compilations() as seen:
        assert results_of(Outer(outer, inner), 12) == [[number**2] for number in range(12)]
    assert len(seen) <= 4


COUNT = 0


@pytest.mark.parametrize("effect", ["numpy", "random", "global", "list", "iterator"])
def test_pythons_effects_in_a_cell_happen_on_every_call(effect, quietly):
    seen, numbers = [], itertools.count()

    def counted():
        global COUNT
        COUNT += 1
        return COUNT

    new_number = {
        "numpy": lambda: np.random.rand(),
        "random": lambda: random.random(),
        "global": counted,
        "list": lambda: seen.append(0) or len(seen),
        "iterator": lambda: next(numbers),
    }[effect]
    net = Outer(lambda inner, x, _: inner(x), lambda x: x + new_number())
    assert len({net(Tensor([0.0])).item() for _ in range(8)}) == 8


def test_a_cell_can_append_to_a_list_that_it_is_given(quietly):
    def outer(inner, x, _):
        features = []
        return inner(x, features) + features[0]

    assert results_of(Outer(outer, lambda x, features: features.append(x * 2) or x + 1)) == [
        [3 * n + 1] for n in range(5)
    ]


def test_a_cell_that_returns_its_argument_gives_that_very_tensor(quietly):
    def outer(inner, x, _):
        y = x + 0
        inner(y).add_(1)
        return y

    assert results_of(Outer(outer, lambda x: x)) == [[number + 1] for number in range(5)]


def test_a_cell_can_write_to_its_argument_and_print(quietly, capsys):
    def inner(x):
        print("got", x.add_(1))
        return x * 2

    assert results_of(Outer(lambda cell, x, _: cell(y := x + 0) + y, inner), 3) == [[3], [6], [9]]
    assert capsys.readouterr().out == "got [1.]\ngot [2.]\ngot [3.]\n"


def test_two_breaks_in_different_cells_warn_once():
    net = nn.SequentialCell(Broken(BREAKS["item"]), Inner(lambda x: x * x.item()))
    with pytest.warns(ms.CompileWarning) as caught:
        found = [net(random_tensor(6, 4)).item() for _ in range(4)]
    assert len(caught) == 1
    assert found == pytest.approx(found[:1] * 4)


def checked_trainer(change_gradient=None):
    ms.set_seed(0)
    net = Block().set_train()
    optimizer = nn.Momentum(net.trainable_params(), 0.1, 0.9)
    gradient = ms.value_and_grad(lambda x: net(x).square().mean(), None, optimizer.parameters)
    if change_gradient:
        net.dense.weight.register_hook(change_gradient)

    def step(x):
        loss, gradients = gradient(x)
        if np.isfinite(loss.item()):
            optimizer(gradients)
        return loss

    return net, ms.jit(step) if ms.get_context("mode") == ms.GRAPH_MODE else step


def test_a_gradient_before_a_break_is_one_program_that_needs_no_tape(quietly, monkeypatch):
    def train():
        net, step = checked_trainer()
        return step, [step(random_tensor(6, 4, seed=seed)) for seed in range(4)], values_of(net)

    step, *found = train()
    with monkeypatch.context() as patch, compilations() as seen:
        patch.setattr("msjax._transforms.autodiff.linearize.Tape", None)
        assert np.isfinite(step(random_tensor(6, 4)).item()) and not seen
    ms.set_context(mode=ms.PYNATIVE_MODE)
    assert_close(found, list(train()[1:]), 1e-4)


def test_the_hook_of_a_weight_runs_in_every_step_with_a_break(quietly):
    seen = []
    _, step = checked_trainer(lambda gradient: seen.append(gradient.shape))
    for _ in range(5):
        step(random_tensor(6, 4))
    assert seen == [(4, 4)] * 5


def test_a_gradient_function_that_is_made_in_each_call_is_not_compiled_in_each(quietly):
    @ms.jit
    def slope(x):
        scale = x.item()
        return ms.grad(lambda y: (y * y * scale).sum())(x)

    assert results_of(slope, 3) == [[0], [2], [8]]
    with compilations() as seen:
        assert results_of(slope, 8) == [[2 * number**2] for number in range(8)]
    assert not seen


def test_a_gradient_function_sees_what_was_read_before_it(quietly):
    settings = types.SimpleNamespace(scale=0.0)
    gradient = ms.grad(lambda y: (y * y * settings.scale).sum())

    @ms.jit
    def slope(x):
        settings.scale = x.item()
        return gradient(x)

    assert results_of(slope, 9) == [[2 * number**2] for number in range(9)]
