"""Operators and methods in each mode. `bench/tensor_sweep.py --record` writes the recorded results."""

import json

import pytest
from harness.case import recording_path
from harness.expressions import MODES, difference, run

import msjax as ms
from msjax import Tensor, nn

RECORDED = [json.loads(row) for row in recording_path("tensor_sweep").read_text().splitlines()]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", MODES)
def test_the_sample_of_the_sweep_has_mindspores_results(name):
    expected = {line: result for mode, line, result in RECORDED if mode == name}
    found = dict(zip(expected, run(ms, list(expected), name), strict=True))
    assert len(expected) > 50
    assert {line: found[line] for line in expected if difference(line, found[line], expected[line])} == {}


def test_code_outside_cells_is_eager_in_graph_mode(graph_mode):
    x = kept = Tensor([[1, 2], [3, 4]])
    assert [part.tolist() for part in x.max(1)] == [[2, 4], [1, 1]]
    assert x.transpose(0, 1).tolist() == [[1, 3], [2, 4]]
    x += 0.5
    assert (x.dtype, kept.tolist()) == (ms.float32, [[1, 2], [3, 4]])


def test_an_augmented_assignment_in_a_graph_writes_to_a_parameter_and_passes_gradients(graph_mode):
    class Net(nn.Cell):
        def __init__(self):
            super().__init__()
            self.weight = ms.Parameter(Tensor([1.0, 2.0]), "weight")

        def construct(self, x):
            total = self.weight
            total += x * 3
            return total * total

    net = Net()
    by_input, (by_weight,) = ms.grad(net, 0, [net.weight])(Tensor([1.0, 2.0]))
    assert (by_input.tolist(), by_weight.tolist(), net.weight.tolist()) == ([24, 48], [8, 16], [4, 8])


def test_an_augmented_assignment_in_a_graph_spares_the_base_of_a_slice_and_may_broadcast():
    @ms.jit
    def update(x):
        base, total = x * 1, Tensor(0.0)
        row = base[0]
        row += 10
        total += x
        return base, row, total

    assert [part.tolist() for part in update(Tensor([[1.0, 2.0]]))] == [[[1, 2]], [11, 12], [[1, 2]]]
