"""What published training scripts rely on."""

import numpy as np
import pytest
from support import is_on_cpu

import msjax as ms
from msjax import nn, ops
from msjax._compat import old_numpy


def test_a_function_that_hides_a_former_module_gives_its_names():
    assert ms.common.seed.set_seed is ms.set_seed
    assert ms.common.seed.get_seed is ms.get_seed
    assert ms.common.tensor.Tensor is ms.Tensor
    assert ms.common.tensor([1, 2]).shape == (2,)


@pytest.mark.skipif(not is_on_cpu(), reason="an accelerator has a real sink")
def test_a_callback_finds_the_optimizer_where_a_sink_has_it():
    seen = []

    class Reader(ms.Callback):
        def on_train_epoch_end(self, run_context):
            step = run_context.original_args().train_network
            seen.append((step.network.optimizer, step.optimizer, len(list(step.network.get_parameters()))))

    net = nn.Dense(2, 1)
    optimizer = nn.SGD(net.trainable_params())
    model = ms.Model(net, nn.MSELoss(), optimizer)
    model.train(1, [(np.ones((2, 2), np.float32), np.ones((2, 1), np.float32))], Reader(), dataset_sink_mode=True)
    assert seen == [(optimizer, optimizer, 2)]
    assert not hasattr(model.train_network.network, "optimizer")


def test_a_registered_gradient_replaces_that_of_a_primitive():
    from msjax.ops._grad.grad_base import bprop_getters
    from msjax.ops._grad_experimental.grad_base import bprops

    class Round(ops.Primitive):
        @ops.prim_attr_register
        def __init__(self, slope):
            pass

        def __call__(self, scale, x):
            return ops.round(x * scale)

    bprop_getters.register(Round)(lambda self: lambda scale, x, out, dout: (None, dout * self.slope * scale))
    x = ms.Tensor([0.2, 0.8])
    for wrap in (lambda function: function, ms.jit):
        value, gradient = wrap(ms.value_and_grad(lambda x: Round(3.0)(2, x)))(x)
        assert (value.tolist(), gradient.tolist()) == ([0, 2], [6, 6])
    with pytest.raises(NotImplementedError, match="subclass of Primitive"):
        bprops.register("Round")


def test_a_python_function_gets_numbers_and_runs_in_order():
    calls = []
    start = ops.PyFunc(lambda: calls.append("start"), [], [], [], [])
    step = ops.PyFunc(
        lambda n: (calls.append(n) or [n, n], n > 1), [ms.int32], [()], [ms.float32, ms.bool_], [(2,), ()]
    )

    @ms.jit
    def episode(n):
        step(n + 1)
        start()
        return step(n)

    with pytest.warns(ms.CompileWarning, match="PyFunc"):
        state, done = episode(ms.Tensor(2, ms.int32))
    episode(ms.Tensor([0], ms.int32))
    assert calls == [3, "start", 2, 1, "start", 0]
    assert type(calls[0]) is int
    assert (state.dtype, state.tolist(), done.item()) == (ms.float32, [2, 2], True)
    double = ops.PyFunc(lambda x: 2 * x, [ms.float32], [(2,)], [ms.float32], [(2,)], stateful=False)
    assert ms.jit(lambda x: double(x)[0] + 1)(state).tolist() == [5, 5]


def test_a_replay_buffer_keeps_the_newest_rows():
    data = [ms.Parameter(np.zeros((4, 1), np.float32))]
    count, head = (ms.Parameter(ms.Tensor(0, ms.int32)) for _ in range(2))
    kinds = [(1,)], [ms.float32]
    append, get = ops.operations.BufferAppend(4, *kinds), ops.BufferGetItem(4, *kinds)
    add = ms.jit(lambda rows: append(data, [rows], count, head))
    add(ms.Tensor([1.0]))
    add(ms.Tensor([2.0]))
    assert set(ops.BufferSample(4, 4, *kinds, 1)(data, count, head)[0].ravel().tolist()) <= {1, 2}
    assert sorted(ops.BufferSample(4, 2, *kinds, unique=True)(data, count, head)[0].ravel().tolist()) == [1, 2]
    with pytest.raises(IndexError):
        get(data, count, head, 2)
    add(ms.Tensor([[3.0], [4.0], [5.0]]))
    add(ms.Tensor([6.0]))
    assert [get(data, count, head, index)[0].item() for index in (0, 1, 2, 3, -1)] == [3, 4, 5, 6, 6]
    ops.assign(count, 0)
    add(ms.Tensor([7.0]))
    assert (data[0][0].item(), get(data, count, head, 0)[0].item(), count.item()) == (7, 7, 1)


def test_a_discounted_return_stops_at_the_end_of_an_episode():
    from msjax.ops.operations._rl_inner_ops import DiscountedReturn

    returns = DiscountedReturn(0.5)(ops.ones((3, 1)), ms.Tensor([[True], [False], [False]]), ms.Tensor([4.0]))
    assert returns.ravel().tolist() == [1, 2.5, 3]


def test_the_private_wrappers_of_mixed_precision_convert_results():
    from msjax.train.amp import _OutputTo16, _OutputTo32

    half = _OutputTo16(nn.Identity())
    assert (half(ops.ones(1)).dtype, _OutputTo32(half)(ops.ones(1)).dtype) == (ms.float16, ms.float32)


def test_a_child_may_have_the_name_of_a_method_of_later_releases():
    cell, child = nn.Cell(), nn.Dense(1, 1)
    cell.buffers = child
    assert cell.buffers is child
    assert [p.name for p in cell.to(ms.float16).get_parameters()] == ["buffers.weight", "buffers.bias"]
    assert list(child.buffers()) == []
    with pytest.raises(KeyError, match="already has"):
        cell.cells = child


def test_spellings_of_numpy_1(monkeypatch, tmp_path):
    monkeypatch.setitem(vars(np), "__getattr__", vars(np)["__getattr__"])
    old_numpy.restore_aliases.__wrapped__()
    np.savez(tmp_path / "a.npz", a=[1])
    with np.load(tmp_path / "a.npz") as archive:
        assert (archive.get("a", default=2).tolist(), archive.get("b", default=2)) == ([1], 2)
    assert np.lib.pad([1], 1).tolist() == [0, 1, 0]
    assert np.asfarray([1], int).dtype == np.float64
    assert np.AxisError is np.exceptions.AxisError


@pytest.mark.skipif(np.lib.NumpyVersion(np.__version__) < "2.4.0", reason="NumPy still allows these")
@pytest.mark.parametrize(
    "line", ["a.tostring()", "int(a)", "np.fromstring(b'a', np.uint8)", "np.reshape(a, newshape=1)"]
)
def test_what_numpy_has_removed_gets_advice(line):
    with pytest.raises(Exception, match="pip install 'numpy"), old_numpy.advising_on_removals():
        eval(line, {"np": np, "a": np.ones(1)})


def test_a_tensor_array_grows_in_compiled_code():
    from msjax.ops.operations import _tensor_array as arrays

    kind = ms.float32, (1,)
    handle, write = arrays.TensorArray(*kind)(), ms.jit(lambda i, x: arrays.TensorArrayWrite()(handle, i, x * 2))
    with pytest.warns(ms.CompileWarning, match="TensorArray"):
        write(ms.Tensor(0), ms.Tensor([1.0]))
    write(ms.Tensor(2), ms.Tensor([3.0]))
    assert arrays.TensorArrayStack(*kind, True, 0)(handle).tolist() == [[2], [0], [6]]
    assert arrays.TensorArrayStack(*kind, False, 4)(handle).shape == (4, 1)
    assert arrays.TensorArrayGather(*kind)(handle, ms.Tensor([2, 0])).tolist() == [[6], [2]]
    arrays.TensorArrayClear()(handle)
    with pytest.raises(IndexError):
        arrays.TensorArrayRead(*kind)(handle, 0)
    arrays.TensorArrayClose()(handle)
    with pytest.raises(RuntimeError, match="open TensorArray"):
        arrays.TensorArraySize()(handle)


def test_weights_are_assigned_in_a_batch():
    from msjax.ops.operations._rl_inner_ops import BatchAssign

    target, source = nn.Dense(1, 2), nn.Dense(1, 2)
    BatchAssign()(target.trainable_params(), source.trainable_params())
    assert target(ops.ones((1, 1))).tolist() == source(ops.ones((1, 1))).tolist()


def test_a_transform_may_have_both_of_mindspores_bases():
    from msjax.dataset.text.transforms import Implementation, TextTensorOperation
    from msjax.dataset.transforms.transforms import PyTensorOperation
    from msjax.dataset.vision.transforms import ImageTensorOperation

    class Split(TextTensorOperation, PyTensorOperation):
        def _execute_py(self, line):
            return np.array(str(line).split())

    split = Split()
    split.implementation = Implementation.PY
    assert split("a b").tolist() == ["a", "b"]
    split.implementation = Implementation.C
    with pytest.raises(NotImplementedError, match="Split asks"):
        split("a b")
    assert isinstance(ms.dataset.vision.Resize(2), ImageTensorOperation)
    assert not isinstance(ms.dataset.vision.Resize(2), TextTensorOperation)


def test_the_private_helpers_for_seeded_draws():
    from msjax._c_expression import _random_normal, _random_uniform, _truncated_normal
    from msjax.common.seed import _get_graph_seed

    first, second = np.empty((2, 1000), np.float32)
    for values in (first, second):
        _random_normal(7, values, 3, 0.5)
    assert (first == second).all() and abs(first.mean() - 3) < 0.1 and abs(first.std() - 0.5) < 0.1
    _random_uniform(7, first, 1, 2)
    _truncated_normal(7, second, 1, 2, 1, 0.5)
    assert 1 <= min(first.min(), second.min()) < max(first.max(), second.max()) <= 2
    assert second.mean() < 1.4 < first.mean()
    normal = ops.StandardNormal(*_get_graph_seed(0, "normal"))
    assert normal((4,)).tolist() != normal((4,)).tolist()
