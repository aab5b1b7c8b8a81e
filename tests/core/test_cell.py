"""Cells where the reference is no guide, or needs more than one line."""

import copy
import pickle

import pytest
from support import ConvNet, assert_close, image_batch, programs_of, values_of

import msjax as ms
from msjax import Tensor, nn, ops


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda cell: pickle.loads(pickle.dumps(cell))])
def test_a_copy_of_a_compiled_cell_is_independent(graph_mode, duplicate):
    net, (x, _) = ConvNet(), image_batch()
    expected = net(x)
    twin = duplicate(net)
    assert_close((twin(x), values_of(twin)), (expected, values_of(net)), 0)
    ops.assign_add(twin.fc.bias, 1)
    assert_close((net(x), twin(x)), (expected, expected + 1))


def test_buffers_are_state(mode):
    class Tally(nn.Cell):
        def __init__(self):
            super().__init__()
            self.register_buffer("total", Tensor(0.0))
            self.register_buffer("scratch", Tensor(0.0), persistent=False)

        def construct(self, x):
            self.total = self.total + x

    net = nn.SequentialCell(Tally())
    net(Tensor(2.0)), net(Tensor(2.0))
    assert {name: value.item() for name, value in net.state_dict().items()} == {"0.total": 4}
    assert [name for name, _ in net.named_buffers()] == ["0.total", "0.scratch"]
    net.load_state_dict({"0.total": Tensor(10.0)})
    net(Tensor(1.0))
    assert net.get_buffer("0.total").item() == 11


def test_load_state_dict_reports_everything_and_loads_nothing():
    net = nn.SequentialCell(nn.Dense(1, 1), nn.Dense(1, 1))
    before, state = values_of(net), {"0.weight": ops.ones((1, 1)), "0.bias": ops.ones(2), "other": ops.ones(1)}
    with pytest.raises(
        RuntimeError, match=r"(?s)'0.bias' needs shape \(1,\).*missing keys.*1.weight.*unexpected.*other"
    ):
        net.load_state_dict(state)
    assert_close(values_of(net), before, 0)
    del state["0.bias"]
    assert net.load_state_dict(state, strict=False) == (["0.bias", "1.weight", "1.bias"], ["other"])


@pytest.mark.parametrize("dtype", [ms.float16, ms.bfloat16])
def test_to_float_computes_in_half_precision_and_keeps_float32_weights(mode, dtype):
    net, (x, _) = ConvNet().set_train(), image_batch()
    expected = net(x)
    out, gradients = ms.value_and_grad(net.to_float(dtype), None, net.trainable_params())(x)
    assert out.dtype is dtype
    assert {tensor.dtype for tensor in (*gradients, *net.get_parameters())} == {ms.float32}
    assert_close(out.astype(ms.float32), expected, 0.05)


def test_compile_runs_nothing_and_its_program_is_used():
    net, x = nn.BatchNorm1d(2).set_train(), Tensor([[1.0, 2.0], [3.0, 6.0]])
    net.compile(x)
    (program,) = programs_of(net)
    assert net.moving_mean.tolist() == [0, 0]
    net.compile_and_run(x)
    assert programs_of(net) == [program]
    assert_close(net.moving_mean, [0.2, 0.4])


def test_inputs_can_be_declared_by_name():
    ms.set_context(mode=ms.GRAPH_MODE)
    net = nn.MSELoss()
    net.set_inputs(labels=Tensor(shape=[None], dtype=ms.float32))
    assert net(Tensor([[3.0]]), Tensor([1.0])).item() == 4
    with pytest.raises(ValueError, match="declared input 1"):
        net(Tensor([1.0]), Tensor([[3.0]]))
