"""Training gives the numbers that MindSpore gave."""

import numpy as np
import pytest
from support import DATA, ConvNet, assert_close, assign_values, train_step, values_of

import msjax as ms

GOLDEN = np.load(DATA / "train.npz")


def group(name):
    return {key.removeprefix(f"{name}/"): GOLDEN[key] for key in GOLDEN if key.startswith(f"{name}/")}


@pytest.fixture(scope="module")
def step_and_start():
    net = ConvNet()
    ms.load_param_into_net(net, {name: ms.Parameter(value) for name, value in group("init").items()})
    step = train_step(net)
    return step, values_of(step)


@pytest.fixture
def step(step_and_start):
    return assign_values(*step_and_start)


class Losses(ms.Callback):
    def __init__(self):
        self.by_step = {}

    def step_end(self, run_context):
        run = run_context.original_args()
        self.by_step[run.cur_step_num] = float(run.net_outputs)


@pytest.mark.parametrize(("sink", "epochs", "sink_size"), [(False, 1, -1), (True, 1, -1), (True, 2, 2), (True, 4, 1)])
def test_four_steps(mode, step, sink, epochs, sink_size, accelerator):
    losses = Losses()
    data = ms.dataset.NumpySlicesDataset((GOLDEN["x"], GOLDEN["y"]), shuffle=False)
    ms.Model(step).train(epochs, data, losses, sink, sink_size)
    assert len(losses.by_step) == (epochs if sink and mode == ms.GRAPH_MODE else 4)
    for number, loss in losses.by_step.items():
        assert loss == pytest.approx(GOLDEN["losses"][number - 1], abs=1e-5)
    assert values_of(step).keys() == group("resumed").keys()
    assert_close(values_of(step), group("resumed"))


def test_resuming_from_mindspores_checkpoint(mode, step):
    missing, unused = ms.load_param_into_net(step, ms.load_checkpoint(DATA / "train.ckpt"), strict_load=True)
    assert (missing, unused) == ([], ["epoch", "best", "done", "note", "ids"])
    x, y = ms.Tensor(GOLDEN["x"][3]), ms.Tensor(GOLDEN["y"][3])
    assert_close(ms.Model(step.network.backbone_network).predict(x), GOLDEN["eval_logits"])
    assert_close(step.set_train()(x, y), GOLDEN["losses"][3])
    assert_close(values_of(step), group("resumed"))
