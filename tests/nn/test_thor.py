"""The second-order optimizer."""

import json
import runpy
from pathlib import Path

import numpy as np
import pytest
from support import assert_close, random_tensor

import msjax as ms
from msjax import Tensor, nn

STEPS = runpy.run_path(str(Path(__file__).with_name("thor_steps.py")))


@pytest.mark.parametrize(("name", "mode"), [("plain", ms.PYNATIVE_MODE), ("all", ms.GRAPH_MODE)])
def test_steps_are_those_of_mindspore(name, mode, recwarn):
    ms.set_context(mode=mode)
    found, expected = STEPS["trained"](ms, STEPS["OPTIONS"][name]), json.loads(STEPS["RECORD"].read_text())[name]
    assert list(found) == list(expected)
    assert_close(np.concatenate(list(found.values())), np.concatenate(list(expected.values())), 1e-4)
    assert not recwarn


def test_a_table_is_divided_by_the_counts_of_its_rows_and_the_moments_of_their_gradients():
    net, ids, slopes = nn.Embedding(4, 3), Tensor([[0, 2, 2], [2, 1, 0]]), random_tensor(2, 3, 3)
    before, rows = net.embedding_table.asnumpy().copy(), slopes.asnumpy().reshape(6, 3)
    optimizer = nn.thor(net, Tensor([1.0]), Tensor([0.25]), 0.0, batch_size=2)
    gradients = ms.grad(lambda: (net(ids) * slopes).sum(), None, optimizer.parameters)()
    optimizer(gradients)
    expected = (
        gradients[0].asnumpy() / (np.c_[[2, 1, 3, 0]] / 2 + 0.5) @ np.linalg.inv(rows.T @ rows / 6 * 4 + np.eye(3) / 2)
    )
    assert_close(before - net.embedding_table.asnumpy(), expected)


def test_a_converted_model_takes_the_same_steps_in_the_sink():
    def built():
        ms.set_seed(1)
        net = nn.Dense(3, 1)
        return net, nn.thor(net, Tensor([0.1] * 8), Tensor([1.0] * 8), 0.0, batch_size=8, frequency=3)

    x = random_tensor(32, 3).asnumpy()
    rows = ms.dataset.NumpySlicesDataset((x, x.sum(1, keepdims=True)), shuffle=False).batch(8)
    stepped, optimizer = built()
    first = stepped.weight.asnumpy().copy()
    for batch in [*rows, *rows]:
        optimizer(ms.grad(lambda x, y: nn.MSELoss()(stepped(x), y), None, optimizer.parameters)(*batch))
    ms.set_context(mode=ms.GRAPH_MODE)
    net, optimizer = built()
    model = ms.ConvertModelUtils.convert_to_thor_model(None, net, nn.MSELoss(), optimizer)
    model.train(2, rows, dataset_sink_mode=True)
    assert_close(net.weight, stepped.weight)
    assert (net.weight.asnumpy() > first).all()  # towards the right weights, which are ones


def test_a_layer_without_a_counterpart_is_named_and_the_net_stays_as_it_is():
    net = nn.SequentialCell(nn.Dense(2, 2), nn.Conv2d(2, 2, 1, group=2))
    with pytest.raises(NotImplementedError, match=r"'1'.*'group'"):
        nn.thor(net, Tensor([0.1]), Tensor([0.1]), 0.9)
    assert type(net[0]) is nn.Dense
