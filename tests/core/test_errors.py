"""A wrong shape names the Cell's path and both shapes, and the traceback shows the user's code only."""

import traceback
from pathlib import Path

import jax
import pytest
from support import ROOT, train_step

import msjax as ms
from msjax import nn, ops


class Net(nn.Cell):
    def __init__(self):
        super().__init__()
        self.blocks = nn.SequentialCell(nn.Dense(4, 5), nn.ReLU(), nn.Dense(6, 3))

    def construct(self, x):
        return self.blocks(x)


def sunk(net, x):
    data = ms.dataset.NumpySlicesDataset((x.asnumpy()[[0, 1] * 2], [0, 1] * 2)).batch(2)
    ms.Model(train_step(net)).train(1, data, dataset_sink_mode=True)


@pytest.mark.parametrize(
    "run",
    [
        lambda net, x: net(x),
        lambda net, x: ms.jit(ms.grad(net))(x),
        lambda net, x: train_step(net)(x, ms.Tensor([0, 1])),
        lambda net, x: ms.vmap(net)(x[None]),
        sunk,
    ],
)
def test_wrong_shape(mode, run):
    with pytest.raises(ValueError, match=r"blocks\.2 \(Dense\).*\(2, 5\).*\(3, 6\)") as caught:
        run(Net(), ops.ones((2, 4)))
    files = [Path(frame.filename) for frame in traceback.extract_tb(caught.value.__traceback__)]
    assert not any(file.is_relative_to(Path(jax.__file__).parent) for file in files)
    assert sum(file.is_relative_to(ROOT / "msjax") for file in files) <= 2
    assert caught.value.__context__ is None
    assert caught.value.__cause__ is None


def test_users_own_errors_are_left_alone(mode):
    class Failing(nn.Cell):
        def construct(self, x):
            raise KeyError("mine")

    with pytest.raises(KeyError) as caught:
        nn.SequentialCell(Failing())(ops.ones(1))
    assert caught.value.args == ("mine",)


def test_forgetting_super_init():
    class Forgetful(nn.Cell):
        def __init__(self):
            self.fc = nn.Dense(1, 1)

    with pytest.raises(AttributeError, match=r"super\(\).__init__\(\)"):
        Forgetful()


@pytest.mark.parametrize("wrong", [None, [1.0]])
def test_something_else_in_a_tensors_place(wrong):
    with pytest.raises(TypeError, match=f"'add', input 2 must be a Tensor or a number, but got {type(wrong).__name__}"):
        ops.add(ops.ones(1), wrong)
    with pytest.raises(TypeError, match=f"'mean', input 1 must be a Tensor or .* but got {type(wrong).__name__}"):
        ops.mean(wrong)


@pytest.mark.parametrize("name", ["i0", "cov", "normal_"])
def test_none_is_named_wherever_it_surfaces(name):
    with pytest.raises(TypeError, match=rf"For '{name}'.*must be a Tensor.*None"):
        (ms.Tensor.normal_ if name == "normal_" else getattr(ops, name))(None)


def test_add_prim_attr_changes_a_setting_or_refuses():
    x = ops.ones((1, 2))
    assert ops.Concat(0).add_prim_attr("axis", 1).add_prim_attr("hint", True)([x, x]).shape == (1, 4)
    with pytest.raises(TypeError, match="'axis' must be an int"):
        ops.Concat(0).add_prim_attr("axis", "last")


@pytest.mark.parametrize(("owner", "name"), [(ms.ops, "Push"), (ms.Tensor(1), "storage")], ids=["ops", "Tensor"])
def test_a_missing_name_says_that_msjax_lacks_it(owner, name):
    with pytest.raises(AttributeError, match=f"'{name}'.*msjax lacks it|msjax lacks '.*{name}'"):
        getattr(owner, name)
