"""Idioms of the training steps and callbacks that projects write for themselves."""

import numpy as np
import pytest
from support import assert_close

import msjax as ms
from msjax import Parameter, Tensor, boost, nn, ops


def test_a_loss_and_then_its_gradient_share_one_pass(mode):
    class Noisy(nn.Cell):
        def __init__(self):
            super().__init__()
            self.weight, self.bn, self.drop = Parameter(ops.ones(16)), nn.BatchNorm1d(1), nn.Dropout(p=0.5)

        def construct(self, x):
            return self.bn(x).sum() + self.drop(self.weight * 2.0 ** ops.arange(16)).sum()

    class Step(nn.TrainOneStepCell):
        def construct(self, x):
            loss = self.network(x)
            return loss, self.grad(self.network, self.weights)(x, ops.ones_like(loss))[0].sum()

    ms.set_seed(0)
    net = Noisy()
    step = Step(net, nn.SGD([net.weight])).set_train()
    losses, totals = zip(*(step(ops.ones((2, 1))) for _ in range(2)), strict=True)
    assert_close(losses, totals)
    assert losses[0] != losses[1]
    assert_close(net.bn.moving_mean, [0.19])


def test_ifs_in_a_mapped_function_do_not_multiply():
    fill = ops.MultitypeFuncGraph("fill")

    @fill.register("Tensor")
    def fill_if_zero(weight):
        if weight == 0:
            ops.assign(weight, 9)

    weights = tuple(Parameter(float(number % 2), f"w{number}") for number in range(6))
    ms.jit(lambda: ops.HyperMap()(fill, weights), fullgraph=True)()
    assert [weight.item() for weight in weights] == [9, 1] * 3


def test_graph_code_assigns_a_number_to_a_parameter(graph_mode):
    class Resetting(boost.GradientAccumulation):
        def construct(self):
            self._accumulation_step = 3
            return self.hyper_map(ops.neg, self.weights)

    cell = Resetting(2, nn.SGD([Parameter(1.0, "w")]))
    assert (cell()[0].item(), cell._accumulation_step.item()) == (-1, 3)


@pytest.mark.parametrize("sink", [False, True])
def test_while_sinking_callbacks_find_the_step_one_level_down(sink, accelerator):
    net, seen = nn.Dense(1, 1), []
    model = ms.Model(net, nn.MSELoss(), nn.SGD(net.trainable_params()))
    callback = ms.train.LambdaCallback(on_train_step_end=lambda run: seen.append(run.original_args().train_network))
    model.train(1, [(np.ones((1, 1), np.float32),) * 2], callback, dataset_sink_mode=sink)
    assert (seen[0].network if sink else seen[0]) is model.train_network
    assert seen[0].optimizer is model.train_network.optimizer
    assert seen[0].parameters_dict().keys() == model.train_network.parameters_dict().keys()


class Digit(nn.Cell):
    def __init__(self, digit):
        super().__init__()
        self.digit = digit

    def construct(self, x):
        return x * 10 + self.digit


@pytest.mark.parametrize("mode", [ms.PYNATIVE_MODE, ms.GRAPH_MODE])
@pytest.mark.parametrize(
    ("change", "digits", "length"),
    [
        ("net.insert_child_to_cell('last', new)", 12, 3),
        ("setattr(net, '0', new)", 12, 2),
        ("setattr(net, '0', new); net.cell_list = list(net.cells())", 32, 2),
        ("net.extra = new; net.append(Digit(4))", 1234, 4),
        ("net.cell_list.append(new)", 123, 2),
        ("net.cell_list = [new]", 3, 2),
        ("net(Tensor(0)); net[1] = new", 13, 2),
        ("net(Tensor(0)); del net[0]", 2, 1),
    ],
)
def test_a_sequence_calls_its_cell_list(change, digits, length, mode):
    ms.set_context(mode=mode)
    net = nn.SequentialCell(Digit(1), Digit(2))
    exec(change, globals() | {"net": net, "new": Digit(3)})
    assert (net(Tensor(0)).item(), len(net)) == (digits, length)
