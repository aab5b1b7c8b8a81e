"""What libraries do to MindSpore's classes and decorators."""

import collections
import dataclasses
import inspect

import numpy as np
import pytest
from msjax.common.api import _no_grad, _pynative_executor
from msjax.nn.optim.optimizer import opt_init_args_register

import msjax as ms
from msjax import dataset, nn, ops, train
from msjax.common import _Function

X = ms.Tensor([-1.0, 2.0])


def test_a_cell_may_use_any_keyword_slot_or_unused_name(mode):
    class Term(nn.Cell):
        __slots__ = ("gain", "inner")

        def __init__(self, cls):
            super().__init__()
            self.gain, self.inner, self._hooks = ms.Parameter(ms.Tensor([cls, cls])), nn.ReLU(), "mine"
            self.cell_type = nn.Identity()

        @staticmethod
        def get_parameters(table, key):
            return table[key]

        def _construct(self, x):
            return self.cell_type(self.inner(x))

        _run = _compute = _construct

        def construct(self, x):
            return self._construct(x) * self.gain

    net = nn.SequentialCell(Term(cls=3.0))
    assert net(X).tolist() == [0, 6]
    assert [weight.name for weight in net.trainable_params()] == ["0.gain"]


def test_jit_class_gives_back_the_class_and_compiled_code_sees_its_attributes():
    class Base:
        def __init__(self, k):
            self.k = k

    class Child(Base):
        def __init__(self, k):
            super(Child, self).__init__(k + 1)  # noqa: UP008

    assert ms.jit_class(Child) is Child
    child = Child(1)
    scale = ms.jit(lambda x: x * child.k)
    assert scale(X).tolist() == [-2, 4]
    child.k = 3
    assert scale(X).tolist() == [-3, 6]


def test_compiled_code_returns_iterators_as_sequences():
    @ms.jit
    def spread(x):
        return map(ops.partial(ops.mul, other=2), (x,)), {"rest": (t + 1 for t in (x,))}, zip((x,), (x,), strict=True)

    for x in (X, X * 3):
        doubled, named, pairs = spread(x)
        assert (type(doubled), type(named["rest"]), type(pairs)) == (tuple, list, tuple)
        assert (doubled[0].tolist(), named["rest"][0].tolist()) == ((x * 2).tolist(), (x + 1).tolist())


def test_compiled_code_returns_objects_that_hold_tensors():
    @dataclasses.dataclass(frozen=True)
    class Cache:
        keys: list

    class Output(collections.OrderedDict):
        def __init__(self, logits, cache):
            super().__init__(logits=logits)
            self.cache, self.settings = cache, settings

    settings = Cache([X])
    forward = ms.jit(lambda x: Output(x * 2, Cache([x + 1])))
    first, second = forward(X), forward(X * 2)
    assert (first["logits"].tolist(), second["logits"].tolist()) == ([-2, 4], [-4, 8])
    assert (type(second), second.cache.keys[0].tolist()) == (Output, [-1, 5])
    assert second.settings is settings


def test_a_constexpr_in_a_class_gets_no_self():
    class Shapes:
        @ops.constexpr
        def half(size):
            return size // 2

    assert Shapes().half(4) == Shapes.half(4) == 2


def test_optimizers_hide_their_signatures_where_mindspores_do():
    class Mine(nn.Optimizer):
        @opt_init_args_register
        def __init__(self, params, clip=False):
            super().__init__(0.1, params)

    for kind in (Mine, nn.SGD, nn.Adam):
        assert list(inspect.signature(kind.__init__).parameters) == ["self", "args", "kwargs"]
    assert "beta1" in inspect.signature(nn.AdamWeightDecay.__init__).parameters
    assert "use_nesterov=False" in nn.Adam.__init__.__doc__
    assert Mine(nn.Dense(1, 1).trainable_params()).init_args == {"clip": False}


class Product(_Function):
    @staticmethod
    def forward(ctx, x, scale, offset):
        sign = ops.sign(x)
        ctx.save_for_backward(x, None, x * 5)
        ctx.mark_non_differentiable(sign)
        return x * scale + offset, sign, "note"

    @staticmethod
    def backward(ctx, grad, of_sign, of_note):
        x, nothing, fivefold = ctx.saved_tensors
        assert (nothing, of_note, ctx.needs_input_grad) == (None, None, (True, True, False))
        return grad * x * x + of_sign, grad * fivefold, None


def test_a_function_has_its_own_backward_rule(mode):
    def loss(x, scale):
        product, sign, _ = Product.apply(x, scale, 1.0)
        return (product + sign).sum()

    of_x, of_scale = ms.grad(loss, (0, 1))(X, ms.Tensor(3.0))
    assert (of_x.tolist(), of_scale.item()) == ([1, 4], 5)
    assert ms.grad(lambda x: ms.grad(loss)(x, ms.Tensor(3.0)).sum())(X).tolist() == [-2, 4]
    assert Product.apply(X, ms.Tensor(3.0), offset=1.0)[0].tolist() == [-2, 7]


def test_a_function_may_set_up_its_context_apart_and_write_in_place():
    class Double(_Function):
        @staticmethod
        def forward(x, by=2):
            return x.copy_(x * by)

        @staticmethod
        def setup_context(ctx, inputs, output):
            ctx.by = inputs[1]
            ctx.mark_dirty(inputs[0])

        @staticmethod
        def backward(ctx, grad):
            return grad * ctx.by * 10, None

    def loss(x):
        Double.apply(y := x * 1)
        return y.sum()

    value, gradient = ms.value_and_grad(loss)(X)
    assert (value.item(), gradient.tolist()) == (2, [20, 20])


def test_the_executor_switches_recording_off_and_on():
    class Frozen(_no_grad):
        pass

    def loss(x):
        _pynative_executor.set_enable_grad(False)
        constant = x * 5
        _pynative_executor.set_enable_grad(True)
        with (frozen := Frozen()), frozen:
            assert not _pynative_executor.enable_grad()
            constant = constant + x
        return x * constant

    assert ms.grad(loss)(X).tolist() == [-6, 12]


def test_what_libraries_ask_of_the_context():
    assert ms.get_context("max_device_memory") == 1024.0
    assert ms.get_auto_parallel_context("pipeline_scheduler") == "1f1b"
    assert ms._c_expression.MSContext.get_instance().get_ascend_soc_version() == ""
    assert ms.context._get_mode() == ms.PYNATIVE_MODE
    with pytest.raises(ValueError, match="max_device_memory"):
        ms.set_context(max_device_memory="lots")


def test_a_cell_may_edit_its_buffers_and_override_how_it_is_loaded():
    class Renamed(nn.Dense):
        def _load_from_state_dict(self, state, prefix, *rest):
            state[f"{prefix}weight"] = state.pop(f"{prefix}kernel")
            super()._load_from_state_dict(state, prefix, *rest)

    net = nn.SequentialCell(Renamed(2, 1, has_bias=False))
    net._buffers["seen"], net._buffers["scratch"] = ms.Tensor(0), ms.Tensor(0)
    net._non_persistent_buffers_set.add("scratch")
    net.load_state_dict({"0.kernel": X[None], "seen": ms.Tensor(7)})
    with pytest.raises(RuntimeError, match=r"0\.other"):
        net.load_state_dict({"0.kernel": X[None] * 2, "seen": ms.Tensor(8), "0.other": X})
    assert (net[0].weight.tolist(), net.seen.item()) == ([[-1, 2]], 7)
    net._apply(lambda tensor: tensor.astype(ms.float16))
    assert (net[0].weight.dtype, net.seen.dtype) == (ms.float16, ms.float16)


@pytest.mark.parametrize(
    ("make", "shape", "own_way"),
    [
        (lambda: nn.Conv1d(2, 3, 2), (1, 2, 5), lambda n, x: n.squeeze(n.conv2d(n.expand_dims(x, 2), n.weight))),
        (lambda: nn.Conv3d(2, 3, 2), (1, 2, 3, 3, 3), lambda n, x: n.conv3d(x, n.weight)),
        (
            lambda: nn.Conv2dTranspose(2, 3, 2, 2),
            (1, 2, 3, 3),
            lambda n, x: n.conv2d_transpose(x, n.weight, (1, 3, 6, 6)),
        ),
        (
            lambda: nn.BatchNorm2d(2).set_train(),
            (2, 2, 3, 3),
            lambda n, x: n.bn_train(x, n.gamma, n.beta, n.moving_mean, n.moving_variance)[0],
        ),
        (lambda: nn.MaxPool2d(2, 2), (1, 2, 4, 4), lambda n, x: n.max_pool(x)),
        (lambda: nn.AvgPool2d(3, 2, "same"), (1, 2, 4, 4), lambda n, x: n.avg_pool(x)),
        (lambda: nn.Softmax(0), (2, 3), lambda n, x: n.softmax(x)),
    ],
)
def test_a_layers_primitives_compute_what_it_does(make, shape, own_way):
    layer, other, x = make(), make(), ms.Tensor(np.random.default_rng(0).standard_normal(shape, np.float32))
    other.load_state_dict(layer.state_dict())
    np.testing.assert_allclose(own_way(other, x), layer(x), atol=1e-6)
    for ours, theirs in zip(layer.get_parameters(), other.get_parameters(), strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-6)


def rows():
    return dataset.NumpySlicesDataset((np.ones((3, 1, 1), np.float32),) * 2)


def test_a_model_and_a_checkpoint_callback_may_override_their_steps(tmp_path):
    class Frozen(ms.Model):
        def _build_train_network(self):
            return nn.WithLossCell(self._network, self._loss_fn)

    class OnlySecond(train.ModelCheckpoint):
        def _check_save_ckpt(self, cb_params, force_to_save):
            return cb_params.cur_step_num == self._last_triggered_step + 2

    net = nn.Dense(1, 1, "zeros", has_bias=False)
    Frozen(net, nn.MSELoss(), nn.SGD(net.trainable_params())).train(1, rows(), saver := OnlySecond("n", tmp_path))
    saver._manager.update_ckpoint_filelist(saver._directory, "n")
    assert (net.weight.item(), saver._manager.ckpoint_filelist) == (0, [saver._directory + "/n-1_2.ckpt"])


def test_a_model_refuses_to_pass_over_an_overridden_loop():
    class Own(ms.Model):
        def _train_process(self, *args):
            raise AssertionError

    with pytest.raises(NotImplementedError, match="_train_process"):
        Own(nn.Dense(1, 1), nn.MSELoss()).train(1, rows())


def test_datasets_belong_to_mindspores_groups():
    assert isinstance(rows(), dataset.SourceDataset)
    assert not isinstance(rows().batch(2), dataset.SourceDataset)
    assert isinstance(rows().batch(2), dataset.VisionBaseDataset)


def test_replacing_an_operation_changes_no_method_or_layer(monkeypatch):
    monkeypatch.setattr(ops, "reshape", lambda x, shape: x.reshape(shape) * 2)
    monkeypatch.setattr(ops, "relu", None)
    assert (ops.reshape(X, (2, 1)).tolist(), nn.ReLU()(X).tolist()) == ([[-2], [4]], [0, 2])


def test_in_a_graph_a_method_may_lack_self():
    class Net(nn.Cell):
        def ratio(x, y):
            return x / y

        def construct(this, x):
            return this.ratio(x, 4)

    with pytest.raises(TypeError, match="positional arguments"):
        Net()(ms.Tensor(2.0))
    ms.set_context(mode=ms.GRAPH_MODE)
    assert Net()(ms.Tensor(2.0)).item() == 0.5
