import functools
import re

import jax
import numpy as np
import pytest
from support import ConvNet, assert_close, compilations, programs_of, random_tensor, values_of

import msjax as ms
from msjax import dataset, nn, ops
from msjax.ops._primitives.summary import take_summaries

pytestmark = pytest.mark.skipif(jax.local_device_count() != 4, reason="needs four devices")


def shard_shape(tensor):
    array = tensor._read()
    assert len(array.sharding.device_set) > 1
    return array.addressable_shards[0].data.shape


class Batches(ms.Callback):
    def on_train_step_begin(self, context):
        self.first = getattr(self, "first", None) or context.original_args().train_dataset_element


def train_convnet(sink=False, batch=8, callback=None):
    """The last batch has 6 rows, which four devices cannot share."""
    ms.set_seed(0)
    net = ConvNet(dropout=0.25)
    rows = dataset.NumpySlicesDataset((random_tensor(22, 1, 8, 8).asnumpy(), np.arange(22) % 3), shuffle=False)
    optimizer = nn.Momentum(net.trainable_params(), 0.05, 0.9)
    ms.Model(net, nn.CrossEntropyLoss(), optimizer).train(2, rows.batch(batch), callback, dataset_sink_mode=sink)
    return net, optimizer


@functools.cache
def convnet_on_one_device():
    ms.set_context(mode=ms.GRAPH_MODE)
    return values_of(train_convnet()[0])


@pytest.mark.parametrize("way", ["pynative", "graph", "sink"])
def test_data_parallel_training_matches_one_device(way):
    expected, batches = convnet_on_one_device(), Batches()
    ms.set_context(mode=ms.PYNATIVE_MODE if way == "pynative" else ms.GRAPH_MODE)
    ms.set_auto_parallel_context(parallel_mode=ms.ParallelMode.DATA_PARALLEL, gradients_mean=True)
    net, _ = train_convnet(way == "sink", callback=batches)
    assert_close(values_of(net), expected)
    assert shard_shape(net.fc.weight) == (3, 16)
    assert way == "sink" or shard_shape(batches.first[0]) == (2, 1, 8, 8)


def test_the_sink_splits_each_batch_of_a_chunk(graph_mode):
    ms.set_auto_parallel_context(parallel_mode="data_parallel")
    rows = dataset.NumpySlicesDataset({"x": np.ones((24, 5), np.float32)}).batch(8)
    assert shard_shape(ms.data_sink(lambda x: x * 2, rows, 3)()) == (2, 5)


def test_batches_that_never_divide_are_reported():
    ms.set_auto_parallel_context(parallel_mode="data_parallel")
    with pytest.warns(UserWarning, match="A batch of 6 does not divide among 4 devices"):
        (x,) = next(iter(ms.DatasetHelper([np.ones((6, 2))], dataset_sink_mode=False)))
    assert shard_shape(x) == (6, 2)


class Perceptron(nn.Cell):
    def __init__(self):
        super().__init__()
        self.up, self.down = nn.Dense(6, 16, activation="tanh"), nn.Dense(16, 4)

    def construct(self, x):
        return self.down(self.up(x))


def by_primitives(net):
    net.up.matmul.shard(((2, 1), (2, 1)))
    net.down.matmul.shard(((2, 2), (1, 2)), ((2, 1),))


def by_plan(net):
    net.shard(((2, 1),), ((2, 1),), {"up.weight": (2, 1), "self.down.weight": (1, 2)})


def by_layout(net):
    layout = ms.Layout((2, 2), ("data", "model"))
    plan = {"up.weight": layout("model", "None"), "down.weight": (layout("None", "model"),)}
    ms.shard(net, (layout("data", "None"),), (layout("data", "None"),), plan)


def train_perceptron(prepare=lambda net: None):
    ms.set_seed(0)
    net = Perceptron()
    prepare(net)
    optimizer = nn.Adam(net.trainable_params(), 0.01)
    step = ms.jit(nn.TrainOneStepCell(nn.WithLossCell(net, nn.MSELoss()), optimizer))
    x, y = random_tensor(8, 6), random_tensor(8, 4, seed=1)
    held = net.up.weight.value().copy()
    step(x, y)
    with compilations() as compiled:
        for _ in range(3):
            step(x, y)
    assert not compiled
    assert np.isfinite(held.asnumpy()).all()
    return net, optimizer


@functools.cache
def perceptron_on_one_device():
    return values_of(train_perceptron()[1])


@pytest.mark.parametrize("prepare", [by_primitives, by_plan, by_layout])
def test_tensor_parallel_training_matches_one_device(prepare):
    expected = perceptron_on_one_device()
    ms.set_auto_parallel_context(parallel_mode=ms.ParallelMode.SEMI_AUTO_PARALLEL)
    net, optimizer = train_perceptron(prepare)
    assert_close(values_of(optimizer), expected)
    assert (shard_shape(net.up.weight), shard_shape(net.down.weight)) == ((8, 6), (4, 8))
    assert shard_shape(optimizer.moment1[0]) == (8, 6)
    assert shard_shape(ms.jit(net)(random_tensor(8, 6))) == (4, 4)


def test_strategies_count_only_in_the_automatic_modes():
    add = ops.Add().shard(((1, 4), (1, 4)))
    x = random_tensor(2, 4)
    assert len(add(x, x)._read().sharding.device_set) == 1
    ms.set_auto_parallel_context(parallel_mode="auto_parallel")
    assert shard_shape(add(x, x)) == (2, 1)
    assert len(ops.Add()(x, x)._read().sharding.device_set) == 1
    assert shard_shape(ms.shard(ops.sin, ((2, 2),))(x)) == (1, 2)
    assert shard_shape(ms.reshard(x, ms.Layout((2, 2), ("a", "b"))("None", ("b", "a")))) == (2, 1)


def test_sharded_state_restores_on_other_devices_and_as_one_file(tmp_path):
    expected = perceptron_on_one_device()
    sharded = {"enable_parallel_optimizer": True, "parallel_optimizer_config": {"parallel_optimizer_threshold": 0}}
    ms.set_auto_parallel_context(parallel_mode="data_parallel", **sharded)
    net, optimizer = train_perceptron()
    assert (shard_shape(net.up.weight), shard_shape(optimizer.moment2[0])) == ((16, 6), (4, 6))
    ms.save_checkpoint(optimizer, tmp_path / "state", format="orbax")
    ms.save_checkpoint(optimizer, tmp_path / "state.ckpt", async_save=True)
    assert_close(ms.load_checkpoint(tmp_path / "state.ckpt"), expected)

    ms.set_auto_parallel_context(device_num=2)
    restored = nn.Adam(Perceptron().trainable_params(), 0.01)
    ms.load_checkpoint(tmp_path / "state", restored, format="orbax")
    assert_close(values_of(restored), expected)
    for each in (restored, optimizer):
        each([ms.Tensor(np.ones(weight.shape, np.float32)) for weight in each.parameters])
        assert shard_shape(each.moment2[0]) == (8, 6)
    assert_close(values_of(restored), values_of(optimizer), 0)


def test_a_compiled_function_notices_the_mode():
    double = ms.jit(lambda x: x * 2)
    x = random_tensor(4, 3)
    double(x)
    ms.set_auto_parallel_context(parallel_mode="data_parallel")
    assert shard_shape(double(x)) == (1, 3)
    ms.reset_auto_parallel_context()
    assert len(double(x)._read().sharding.device_set) == 1
    assert len(programs_of(double.__wrapped__)) == 2


@pytest.mark.parametrize(
    ("code", "kind", "message"),
    [
        (lambda: ms.set_auto_parallel_context(pipeline_stages=0), ValueError, "pipeline_stages"),
        (lambda: ms.set_auto_parallel_context(device_num="4"), TypeError, "device_num"),
        (lambda: ms.set_auto_parallel_context(stages=2), ValueError, "stages"),
        (lambda: ms.set_ps_context(enable_ssl=True), NotImplementedError, "enable_ssl"),
        (lambda: ops.Neg().shard(((8,),))(random_tensor(8)), ValueError, "multiple of 8 devices, but there are 4"),
        (lambda: ops.Neg().shard(((4,),))(random_tensor(6)), ValueError, r"\(6,\) cannot be split into \(4,\)"),
        (lambda: Perceptron().shard((None,), None, {"left": (2, 1)})(random_tensor(2, 6)), ValueError, "'left'"),
        (lambda: ms.Layout((2, 2), ("a", "b"))("a", "a"), ValueError, "each once"),
    ],
)
def test_what_cannot_be_done_is_named(code, kind, message):
    ms.set_auto_parallel_context(parallel_mode="semi_auto_parallel")
    with pytest.raises(kind, match=message):
        code()


class Talkative(nn.Dense):
    def construct(self, x):
        ops.Print()("before", x.sum())
        y = super().construct(x)
        ops.ScalarSummary()("rows", x.sum())
        print("after", y.shape[0], x.max())
        return y


@pytest.mark.parametrize("sink", [False, True], ids=["steps", "sunk"])
def test_a_step_on_several_devices_prints_once_and_in_order(mode, sink, capsys):
    take_summaries()  # what other tests have left
    ms.set_auto_parallel_context(parallel_mode="data_parallel")
    net, x = Talkative(1, 1), np.repeat(np.arange(3, dtype=np.float32), 4)[:, None]
    rows = dataset.NumpySlicesDataset((x, x), shuffle=False).batch(4)
    ms.Model(net, nn.MSELoss(), nn.SGD(net.trainable_params(), 0.1)).train(1, rows, dataset_sink_mode=sink)
    printed = re.findall(r"before|after|\d+(?=\.0\b|\)$)", capsys.readouterr().out, re.MULTILINE)
    assert " ".join(printed) == "before 0 after 0 before 4 after 1 before 8 after 2"
    assert list(take_summaries().values()) == [8]


def test_a_cell_prints_under_the_callers_own_sharded_jit(capsys):
    apply, params, state = ms.pure(Talkative(1, 1))
    rows = jax.NamedSharding(jax.sharding.Mesh(jax.devices(), "rows"), jax.P("rows"))
    jax.jit(apply)(params, state, jax.device_put(np.ones((4, 1), np.float32), rows))
    assert list(take_summaries().values()) == [4] and capsys.readouterr().out.count("after") == 1
