"""Gradients through writes and copies, and by what they are taken. The expected values are MindSpore's."""

import copy

import numpy as np
import pytest
from support import assert_close

import msjax as ms
from msjax import Parameter, Tensor, nn, ops


class Writing(nn.Cell):
    def __init__(self, code):
        super().__init__()
        self.w, self.b = Parameter([1.0, 2.0]), Parameter([0.0, 0.0], requires_grad=False)
        names = {"ops": ops, "Tensor": Tensor}
        exec(f"def write(self, x):\n    y = 0\n    {code}\n    return x, y", names)
        self.write = names["write"]

    def construct(self, x):
        x, y = self.write(self, x * 1)
        return y + (self.w * x + self.b).sum()


@pytest.mark.parametrize(
    ("code", "value", "of_x", "of_w"),
    [
        ("ops.assign(self.w, self.w * 3)", 57, [3, 6], [5, 7]),
        ("ops.assign(self.w, x * 3)", 222, [15, 21], [5, 7]),
        ("self.w *= 3", 57, [3, 6], [5, 7]),
        ("self.w[0] = x[0] * 2", 64, [10, 2], [5, 7]),
        ("ops.assign_add(self.w, x)", 93, [6, 9], [5, 7]),
        ("ops.scatter_add(self.w, Tensor([0]), x[:1])", 44, [6, 2], [5, 7]),
        ("self.b = x * self.w", 38, [1, 2], [5, 7]),
        ("y = ops.assign(self.w, x * 3).sum()", 258, [15, 21], [6, 8]),
        ("y = ops.assign_add(self.w, x * 3).sum()", 280, [19, 26], [6, 8]),
        ("y = (self.w * self.w * x).sum(); ops.assign(self.w, self.w * 3)", 90, [4, 10], [15, 35]),
        ("ops.assign(x, self.w * 3)", 15, [1, 2], [3, 6]),
        ("x[0] = self.w[0] * 3", 17, [0, 2], [6, 7]),
        ("x.copy_(self.w * 3)", 15, [0, 0], [6, 12]),
    ],
)
def test_a_write_is_an_edge_only_for_items_and_in_place_methods_of_plain_tensors(mode, code, value, of_x, of_w):
    net = Writing(code)
    assert_close(ms.value_and_grad(net, 0, net.w)(Tensor([5.0, 7.0])), (value, (of_x, of_w)))


@pytest.mark.parametrize("wrap", [ms.jit, lambda net: ms.vmap(lambda x, _: net(x), (None, 0))])
def test_a_write_is_no_edge_under_other_transforms(wrap):
    net = Writing("ops.assign(self.w, self.w * 3)")
    extra = () if wrap is ms.jit else (ops.ones(1),)
    assert_close(ms.grad(wrap(net), 0, net.w)(Tensor([5.0, 7.0]), *extra), ([3, 6], [5, 7]))


def test_a_write_is_no_edge_to_second_order(mode):
    weight = Parameter(2.0)

    def function():
        ops.assign(weight, weight * 3)
        return weight**3

    assert ms.grad(ms.grad(function, None, weight), None, weight)().item() == 36


@pytest.mark.parametrize(
    ("make", "flows_from_weight", "flows_from_tensor"),
    [
        (Tensor, False, True),
        (lambda t: Tensor(t, ms.float16), True, True),
        (lambda t: t.data, False, False),
        (lambda t: t.value(), True, True),
        (lambda t: t.copy(), False, True),
        (lambda t: t.astype(ms.float32), True, True),
        (copy.copy, False, False),
        (copy.deepcopy, False, True),
        (Parameter, False, False),
        (ops.deepcopy, True, True),
    ],
)
def test_which_copies_are_constants_eagerly(make, flows_from_weight, flows_from_tensor):
    for source, flows in ((Parameter([1.0, 2.0]), flows_from_weight), (Tensor([1.0, 2.0]), flows_from_tensor)):
        assert ms.grad(lambda t: t * make(t))(source).tolist() == ([2, 4] if flows else [1, 2])


@pytest.mark.parametrize(
    ("make", "flows"), [(lambda t: Tensor(t, ms.float16), False), (lambda t: t.data, False), (lambda t: t.copy(), True)]
)
def test_which_copies_are_constants_in_graph_code(graph_mode, make, flows):
    weight = Parameter([1.0, 2.0])
    assert ms.grad(lambda: weight * make(weight), None, weight)().tolist() == ([2, 4] if flows else [1, 2])


def test_eager_code_differentiates_by_the_tensor_and_graph_code_by_the_argument(mode):
    def either(eager, graph):
        return graph if mode == ms.GRAPH_MODE else eager

    weight, t = Parameter([1.0, 2.0]), Tensor([1.0, 2.0])
    both = ms.grad(lambda given: weight * Tensor([3.0, 4.0]) + given * 10, 0, weight)(weight)
    assert_close(both, either(([13, 14], [13, 14]), ([10, 10], [3, 4])))
    assert_close(ms.grad(lambda x: x * t)(t), either([2, 4], [1, 2]))
    assert_close(ms.grad(lambda x, y: x * y * y, (0, 1))(t, t), either(([3, 12], [3, 12]), ([1, 4], [2, 8])))
    assert_close(ms.grad(lambda x: ms.grad(lambda z: z * x * x)(x))(t), either([6, 12], [2, 4]))


def test_a_view_from_before_the_call_is_a_constant_unless_it_is_the_argument(mode):
    weight = Parameter([3.0, 4.0])
    view = weight[:1]
    assert ms.grad(lambda: view * 2, None, weight)().tolist() == [0, 0]
    assert_close(ms.grad(lambda v: v * v, 0, weight)(view), ([6], [0, 0]))


def test_freezing_after_the_optimizer_was_built(mode):
    net = nn.Cell()
    net.a, net.b = Parameter([1.0, 2.0]), Parameter([3.0, 4.0])
    net.construct = lambda: (net.a * net.b).sum()
    step = nn.TrainOneStepCell(net, nn.Momentum(net.trainable_params(), 0.1, 0.9, weight_decay=0.1))
    net.a.requires_grad = False
    step()
    assert_close((net.a, net.b), ([0.69, 1.58] if mode == ms.GRAPH_MODE else [0.99, 1.98], [2.87, 3.76]))


@pytest.mark.parametrize("wrap", [lambda function: function, ms.jit])
def test_a_hook_sees_the_uses_before_and_after_it_but_none_of_a_copy_s_source(mode, wrap):
    def function(x):
        hidden = x * 2
        early, twin = hidden * 3, hidden.copy()
        hidden.register_hook(lambda gradient: gradient * 2)
        twin.register_hook(lambda gradient: gradient * 100)
        return early + hidden * 5 + twin

    assert ms.grad(wrap(function))(Tensor(1.0)).item() == (3 + 5 + 100) * 2 * 2


def test_a_hook_on_an_argument_sees_its_gradient_once(mode):
    def function(x):
        early = x * 3
        x.register_hook(lambda gradient: gradient * 2)
        return early + x * 5

    np.testing.assert_array_equal(ms.grad(function)(Tensor(1.0)), 16)
