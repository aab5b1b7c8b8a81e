"""A backward pass that repeats joins its step without being walked, and nothing else changes."""

import numpy as np
import pytest
from support import assert_close, compilations, random_tensor, values_of

import msjax as ms
from msjax import nn
from msjax._backend.eager import deferring, history
from msjax._transforms.autodiff import sweeping


class TwoLosses(nn.Cell):
    """The way back from its weighted sum begins on the host, and comes back there for the second loss."""

    def __init__(self):
        super().__init__()
        self.hidden, self.out = nn.Dense(256, 256), nn.Dense(256, 8)

    def construct(self, x, first_mask, second_mask):
        hidden = self.hidden(x * first_mask).tanh()
        return (hidden * second_mask).abs().mean() * 0.25 + (self.out(hidden) ** 2).mean() * 0.5


@pytest.fixture
def walks(monkeypatch):
    seen, walk = [], sweeping.node_by_node
    monkeypatch.setattr(sweeping, "node_by_node", lambda *args: seen.append(None) or walk(*args))
    return seen


def trained(batches, sens=None):
    ms.set_seed(0)
    net = TwoLosses()
    step = nn.TrainOneStepCell(net, nn.Momentum(net.trainable_params(), 0.1, 0.9), sens)
    losses = [step(*batch).item() for batch in batches]
    return losses, values_of(net), sorted(history.snapshot())


def batches(count):
    return [[random_tensor(64, 256, seed=3 * step + place) for place in range(3)] for step in range(count)]


@pytest.mark.parametrize("sens", [None, 4.0])
def test_it_changes_no_bit_no_program_and_no_history(sens, walks, monkeypatch):
    given = batches(6)
    with monkeypatch.context() as patch:
        patch.setattr(deferring, "has_room_for", lambda _: False)
        wanted = trained(given, sens)
    assert len(walks) == 6
    walks.clear()
    with compilations() as seen:
        found = trained(given, sens)
    assert (len(walks), found[0], found[2]) == (2, wanted[0], wanted[2])
    assert_close(found[1], wanted[1], 0)
    assert len(seen) <= 1  # each optimizer has a program of its own


def test_operands_that_were_one_tensor_may_be_two_later(walks):
    layer, (x, first, second) = nn.Dense(256, 256), batches(1)[0]
    gradient = ms.grad(lambda a, b: (layer(x) * a + layer(x) * b * 2).sum(), None, layer.trainable_params())
    for _ in range(3):
        gradient(first, first)[1].asnumpy()
    walks.clear()
    assert_close(gradient(first, second)[1], (first.asnumpy() + 2 * second.asnumpy()).sum(0), 1e-5)
    assert not walks


def test_other_sources_and_a_new_hook_are_noticed():
    net, x = nn.Dense(256, 256), random_tensor(64, 256)

    def loss(scale):
        y = net(x)
        if scale:
            y.register_hook(lambda gradient: gradient * scale)
        return y.sum()

    for _ in range(3):
        assert_close(ms.grad(loss, None, net.bias)(None), np.full(256, 64, np.float32))
    assert_close(ms.grad(loss, None, net.weight)(None), np.tile(x.asnumpy().sum(0), (256, 1)), 1e-4)
    for scale in (2, 2, 2, 3):
        assert_close(ms.grad(loss, None, net.bias)(scale), np.full(256, 64 * scale, np.float32))


def test_a_pullback_that_is_called_often_takes_each_sensitivity():
    net, x = nn.Dense(256, 256), random_tensor(64, 256)
    _, pull = ms.vjp(net, x)
    for seed in range(4):
        sens = random_tensor(64, 256, seed=seed)
        assert_close(pull(sens)[0], sens.asnumpy() @ net.weight.asnumpy(), 1e-4)


def test_writing_to_the_gradient_of_a_loss_by_itself_spoils_no_later_one():
    gradient = ms.grad(lambda x: x)
    gradient(ms.Tensor(2.0))[...] = 5.0
    gradient(ms.Tensor(2.0)).asnumpy()[...] = 7.0
    assert gradient(ms.Tensor(2.0)).item() == 1
