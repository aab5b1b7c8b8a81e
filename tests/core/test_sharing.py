"""Which Tensors and NumPy arrays share their elements. The expected values are MindSpore's."""

import copy
import gc
import pickle
import weakref

import numpy as np
import pytest

import msjax as ms
from msjax import Parameter, Tensor, nn, ops


def matrix():
    return Tensor(np.arange(1, 7, dtype=np.float32).reshape(2, 3))


def run(code, **names):
    return eval(code, {"ms": ms, "ops": ops, "nn": nn, "copy": copy, "np": np, "Tensor": Tensor, **names})


VIEWS = """x[0]; x[:, ::2]; x[...]; x[None]; x.reshape(3, 2); x.T; x.flatten(); x.split(1)[1]; x.unbind()[0]
x.diagonal(); x.broadcast_to((2, 2, 3)); x.astype(ms.float32); Tensor(x); x.data; ops.stop_gradient(x)
x[0].contiguous()
x[:, 1:].reshape(2, 2, 1); x[:, 0].flatten(); x.T.T.reshape(6); x.view(ms.int32); ops.flatten(x, start_dim=0)"""
COPIES = """x.T.reshape(6); x[:, 1:].reshape(4); x.flatten("F"); ops.flatten(x); nn.Flatten()(x); ops.Flatten()(x)
x.copy(); copy.copy(x); ms.Parameter(x); x.T.contiguous(); ops.Identity()(x)"""


def listed(codes):
    return [code.strip() for line in codes.splitlines() for code in line.split(";")]


@pytest.mark.parametrize("code", listed(VIEWS) + listed(COPIES))
def test_eagerly_writes_pass_between_a_view_and_its_base(code):
    x = matrix()
    derived = run(code, x=x)
    derived[(0,) * derived.ndim] = 100
    reaches_base = x.tolist() != matrix().tolist()
    before = derived.tolist()
    x[:] = 50
    assert (reaches_base, derived.tolist() != before) == (code in listed(VIEWS),) * 2


@pytest.mark.parametrize("index", [[0], Tensor(0), Tensor([0])])
def test_an_item_assignment_passes_on_to_what_was_indexed(index):
    x = matrix()
    part = x[index]
    x[0] = 9
    assert part.sum().item() == 6
    part[...] = 0
    assert x.tolist() == [[0, 0, 0], [4, 5, 6]]


def test_a_chain_of_selections_frees_its_earlier_links():
    x = matrix()
    first = weakref.ref(x)
    x = x[[1, 0]][[1, 0]]
    assert first() is None


def test_a_write_to_a_broadcast_view_shows_in_all_its_rows():
    x = Tensor([1.0, 2.0])
    wide = x.broadcast_to((2, 2))
    wide[0, 0] = 9
    assert (x.tolist(), wide.tolist()) == ([9, 2], [[9, 2], [9, 2]])


def corners(box):
    box = box * 1
    centre, half = box[:, 0], box[:, 1] / 2
    box[:, 0] = centre - half
    box[:, 1] = centre + half
    return box


def eagerly_after_all(function):
    """`function` under jit, where it cannot be compiled."""
    compiled = ms.jit(lambda x, *others: (x.asnumpy(), function(x, *others))[1])

    def call(*args):
        with pytest.warns(ms.CompileWarning):
            compiled(*(arg.copy() for arg in args))
        return compiled(*args)

    return call


def test_a_slice_follows_its_base_only_in_plain_eager_code():
    box = Tensor([[10.0, 4.0]])
    assert corners(box).tolist() == [[8, 10]]
    for variant in (ms.jit(corners), eagerly_after_all(corners), lambda x: ms.value_and_grad(corners)(x)[0]):
        assert variant(box).tolist() == [[8, 12]]


@pytest.mark.parametrize("compiled", [ms.jit, eagerly_after_all])
def test_in_graph_code_an_item_assignment_changes_one_name(compiled):
    def cleared(values):
        values[0, :2] = 0
        return values

    def function(x):
        same, row = x, x[1]
        row[0] = -1
        same[1][1] += 3
        return x, same, row, cleared(x)

    x = matrix()
    expected = [[[1, 2, 3], [4, 5, 6]], [[1, 2, 3], [4, 8, 6]], [-1, 5, 6], [[0, 0, 3], [4, 5, 6]]]
    assert [each.tolist() for each in (*compiled(function)(x), x)] == [*expected, expected[0]]


def test_only_graph_code_takes_augmented_assignment_for_a_write():
    def function(x):
        same = x
        same += 1.5
        return x * 1

    for variant, expected in ((function, [1, 2]), (ms.jit(function), [2, 3]), (eagerly_after_all(function), [2, 3])):
        x = Tensor([1, 2])
        assert (variant(x).tolist(), x.tolist()) == (expected, expected)


def test_augmenting_an_attribute_in_graph_code_leaves_its_earlier_tensor_alone(graph_mode):
    class Total(nn.Cell):
        def construct(self, x):
            self.total += x

    cell = Total()
    cell.total = start = Tensor(0.0)
    cell(Tensor(1.0)), cell(Tensor(2.0))
    assert (cell.total.item(), start.item()) == (3, 0)


NEW_STORAGE = """p.set_data(new); p.assign_value(new); setattr(p, "data", new); setattr(cell, "p", new)
ms.load_param_into_net(cell, {"p": ms.Parameter(new)}); cell.load_state_dict({"p": new}); p.data.set_data(new)"""
IN_PLACE = "ops.assign(p, new); p.copy_(new); p.data.copy_(new); p.__setitem__(slice(None), new)"


@pytest.mark.parametrize("write", listed(NEW_STORAGE) + listed(IN_PLACE))
def test_earlier_aliases_keep_their_values_if_a_parameter_gets_new_storage(write):
    cell = nn.Cell()
    cell.p = p = Parameter([1.0, 2.0])
    aliases = [p.data, Tensor(p), p[:], p.astype(ms.float32)[:], ops.stop_gradient(p), p.asnumpy(), np.asarray(p)]
    copies, same = [p.value(), p.copy(), copy.deepcopy(p)], p.astype(ms.float32)
    doubled = ms.jit(lambda: aliases[2] * 2)
    doubled()
    run(write, p=p, cell=cell, new=Tensor([11.0, 12.0]))
    expected = [11, 12] if write in listed(IN_PLACE) else [1, 2]
    assert [each.tolist() for each in (*aliases, doubled() / 2)] == [expected] * 8
    assert [each.tolist() for each in (*copies, p, same)] == [[1, 2]] * 3 + [[11, 12]] * 2


def test_a_write_to_a_numpy_array_reaches_its_tensor_but_no_copy(mode):
    net = nn.Dense(2, 1, "ones", has_bias=False)
    x, earlier = ops.ones(2), net.weight.value()
    assert net(x).item() == 2
    net.weight.asnumpy()[0, 0] = 5
    assert net(x).item() == 6
    held = net.weight.data.asnumpy()[0]
    for value in (2, 3):
        held[1] = value
        assert ms.value_and_grad(net)(x)[1].tolist() == [5, value]
    assert earlier.tolist() == [[1, 1]]


def test_a_write_to_a_numpy_array_under_grad_keeps_the_gradient():
    weight = Parameter([1.0, 2.0])

    def function():
        first = (weight * weight).sum()
        weight.asnumpy()[0] = 10
        return first + (weight * weight).sum()

    value, gradient = ms.value_and_grad(function, None, weight)()
    assert (value.item(), gradient.tolist(), weight.tolist()) == (109, [22, 8], [10, 2])


def test_from_numpy_shares_in_both_directions():
    rows = np.ones((2, 2), np.float32)
    x = Tensor.from_numpy(rows[0])
    weight = Parameter(x)
    rows[0, 0] = 5
    x[1] = 3
    assert (x.tolist(), rows[0].tolist(), weight.tolist()) == ([5, 3], [5, 3], [1, 1])
    assert pickle.loads(pickle.dumps(x)).tolist() == [5, 3]


@pytest.mark.parametrize("dtype", [ms.float32, ms.bfloat16, ms.float64])
def test_an_array_that_the_user_holds_survives_training(mode, dtype):
    net = nn.Dense(2, 1, "ones", has_bias=False, dtype=dtype)
    step, x = nn.TrainOneStepCell(net, nn.SGD(net.trainable_params(), 0.25)), ops.ones(2, dtype)
    step(x), step(x)
    held = net.weight.asnumpy()
    step(x), step(x)
    assert held.tolist() == [[0.5, 0.5]]
    held[:] = 7
    assert net.weight.tolist() == [[0, 0]]


def test_an_unchanged_array_costs_nothing_once_it_is_dropped():
    x = matrix()
    gc.disable()
    try:
        x.asnumpy()
        assert x._mirror is None
    finally:
        gc.enable()


def test_dlpack_shares_elements_as_numpy_arrays_do():
    x, array = Tensor([1.0, 2.0]), np.zeros(2)
    twin, kept, capsule = ms.from_dlpack(array.__dlpack__()), x.copy(), x.to_dlpack()
    x[0], array[1] = 5, 7
    assert (ms.from_dlpack(capsule).tolist(), kept.tolist(), twin.tolist()) == ([5, 2], [1, 2], [0, 7])
