"""Parameters that are made under `no_init_parameters`."""

import copy

import pytest
from support import assert_close, random_tensor, values_of

import msjax as ms
from msjax import nn, ops
from msjax.common.initializer import Initializer, initializer


class Forbidden(Initializer):
    def _initialize(self, arr):
        raise AssertionError("it was filled")


def unfilled_net(init=None):
    ms.set_seed(0)
    with nn.no_init_parameters():
        return nn.SequentialCell(nn.Dense(3, 4, init, init), nn.BatchNorm1d(4), nn.Dense(4, 2, init, init))


@pytest.mark.parametrize("file_format", ["ckpt", "safetensors"])
def test_weights_that_are_loaded_are_never_filled(file_format, tmp_path):
    source, net = unfilled_net(), unfilled_net(Forbidden())
    ms.save_checkpoint(source, tmp_path / "net", format=file_format)
    with nn.no_init_parameters():
        net[0].weight.set_data(initializer(Forbidden(), (4, 3)))
    net[0].bias.set_dtype(ms.float16)
    net[0].bias.set_dtype(ms.float32)
    assert "Dense" in repr(net) and sum(p.size for p in net.get_parameters()) == 42
    assert all(p.has_init for p in net.get_parameters())
    ms.load_checkpoint(tmp_path / f"net.{file_format}", net)
    assert not any(p.has_init for p in net.get_parameters())
    assert_close(values_of(net), values_of(source), 0)


def test_a_model_larger_than_any_memory_can_be_built():
    with nn.no_init_parameters():
        net = nn.Dense(2**24, 2**24)
    assert net.weight.nbytes == 2**50
    assert not nn.Dense(2, 2).weight.has_init


def trained(net, compile):
    step = nn.TrainOneStepCell(nn.WithLossCell(net, nn.MSELoss()), nn.Adam(net.trainable_params(), 0.1)).set_train()
    run = ms.jit(step) if compile else step
    return [run(random_tensor(5, 3), random_tensor(5, 2)) for _ in range(4)], values_of(net)


@pytest.mark.parametrize(
    "use",
    [
        lambda net: trained(net, False),
        lambda net: trained(net, True),
        lambda net: ms.jit(net)(ops.ones((2, 3))),
        lambda net: ms.grad(net, None, net.trainable_params())(ops.ones((2, 3))),
        lambda net: values_of(copy.deepcopy(net)),
        lambda net: (net[2].weight.add_(1), net[0].weight[0], values_of(net)),
    ],
)
def test_they_are_filled_when_used_and_in_any_order(use):
    filled = unfilled_net()
    assert not any(p.has_init for p in filled.init_parameters_data())
    assert abs(filled[0].weight).min() > 0
    assert_close(use(unfilled_net()), use(filled), 1e-6)


def test_parameters_from_one_tensor_stay_apart():
    with nn.no_init_parameters():
        first = initializer("ones", (2,))
        a, b = ms.Parameter(first), ms.Parameter(first)
    a[0] = 5
    assert_close(ops.stack([a, b, first]), [[5, 1], [1, 1], [1, 1]])
