"""Mixed precision, loss scaling and `boost`, most of which the reference refuses on CPU."""

import copy
import functools

import numpy as np
import pytest
from support import ConvNet, assert_close, assign_values, image_batch, random_tensor, values_of

import msjax as ms
from msjax import Tensor, amp, boost, nn, ops

X, Y = random_tensor(4, 3), random_tensor(4, 2, seed=1)


@pytest.fixture(autouse=True)
def no_boost_settings():
    yield
    boost.AutoBoost()


def dense():
    ms.set_seed(0)
    return nn.Dense(3, 2)


@functools.cache
def plain_step_and_start():
    net = dense()
    step = nn.TrainOneStepCell(nn.WithLossCell(net, nn.MSELoss()), nn.Adam(net.trainable_params(), 0.1))
    return step, values_of(step)


def plain_steps(*batches):
    step = assign_values(*plain_step_and_start())
    for batch in batches:
        step(*batch)
    return values_of(step.network)


def dataset(*batches):
    columns = tuple(np.concatenate(column) for column in zip(*batches, strict=True))
    return ms.dataset.NumpySlicesDataset(columns, ["x", "y"], shuffle=False).batch(len(batches[0][0]))


@pytest.mark.parametrize("sink", [False, True])
def test_an_overflow_skips_the_update_and_lowers_the_scale(mode, sink):
    net, manager, good, bad = dense(), amp.DynamicLossScaleManager(64, 2, 3), (X, Y), (X, Y / 0)
    optimizer = nn.Adam(net.trainable_params(), 0.1)
    model = ms.Model(net, nn.MSELoss(), optimizer, loss_scale_manager=manager)
    model.train(1, dataset(good, bad, bad, good, good, good), dataset_sink_mode=sink)
    assert (manager.get_loss_scale(), optimizer.global_step.item()) == (64 / 2 / 2 * 2, 4)
    assert_close(values_of(net), plain_steps(*[good] * 4))


class Probe(nn.Cell):
    def __init__(self):
        super().__init__()
        self.fc, self.bn, self.matmul = nn.Dense(3, 2), nn.BatchNorm1d(2), ops.MatMul()

    def construct(self, x):
        hidden = self.fc(x)
        return hidden, self.bn(hidden), self.matmul(x, x.T), [str(t.dtype) for t in (x, hidden, self.bn(hidden))]


@pytest.mark.parametrize("dtype", [ms.float16, ms.bfloat16], ids=str)
@pytest.mark.parametrize("level", ["O1", "O2", "O3"])
def test_levels(level, dtype):
    net = Probe()
    exact = net(X)[:3]
    mixed = amp.auto_mixed_precision(net, level, dtype)
    *outputs, inner = mixed(X)
    assert inner == ["Float32" if level == "O1" else str(dtype)] * 3
    assert {t.dtype for t in (*outputs, *mixed.get_parameters())} == {ms.float32}
    assert set(mixed.get_parameters()) == set(net.get_parameters())
    assert_close(tuple(outputs), exact, 3e-2)
    for output in (outputs[0], outputs[2]):
        assert_close(output, output.astype(dtype).astype(ms.float32), 0)
    assert net.bn.get_flags().get("fp32", False) == (level == "O2")


def test_a_white_list_makes_a_twin_that_shares_all_it_can():
    net = Probe()
    net.register_buffer("seen", ops.zeros(1))
    mixed = amp.custom_mixed_precision(net, white_list=[nn.Dense])
    assert mixed.bn is net.bn and mixed.seen is net.seen
    assert (mixed.fc.get_flags()["fp16"], net.fc.get_flags()) == (True, {})


def test_a_black_list_keeps_its_cells_in_float32():
    net = Probe()
    amp.custom_mixed_precision(net, black_list=[nn.Dense])
    assert (net.fc.get_flags()["fp32"], net.bn.get_flags()["fp16"]) == (True, True)
    with pytest.raises(ValueError, match="exactly one"):
        amp.custom_mixed_precision(net)


def test_the_level_auto_is_part_of_a_program_and_survives_a_copy(graph_mode):
    net = Probe()
    exact = net(X)
    mixed = copy.deepcopy(amp.auto_mixed_precision(net, "auto", ms.bfloat16))
    net.fc.bias.set_data(net.fc.bias + 1)
    outputs = mixed(X)[:3]
    assert [output.dtype for output in outputs] == [ms.float32, ms.float32, ms.bfloat16]
    assert_close(tuple(output.float() for output in outputs), exact[:3], 3e-2)
    assert amp.auto_mixed_precision(lambda: net.fc(X), "auto")().tolist() != net.fc(X).tolist()


@pytest.mark.parametrize("level", ["O1", "O2", "O3", "auto"])
def test_a_model_learns_in_mixed_precision(level, graph_mode):
    net, loss = ConvNet(), nn.SoftmaxCrossEntropyWithLogits(sparse=True, reduction="mean")
    model = ms.Model(net, loss, nn.Adam(net.trainable_params(), 0.05), {"accuracy"}, amp_level=level)
    model.train(1, dataset(*[image_batch()] * 60), dataset_sink_mode=True)
    assert model.eval(dataset(image_batch())) == {"accuracy": 1}
    assert {parameter.dtype for parameter in net.get_parameters()} == {ms.float32}


def test_a_subclass_writes_its_own_step(mode):
    class Clipping(nn.TrainOneStepWithLossScaleCell):
        def construct(self, *inputs):
            loss = self.network(*inputs)
            status, sens = self.start_overflow_check(loss, self.scale_sense)
            grads = self.grad_reducer(self.grad(self.network, self.weights)(*inputs, sens))
            grads = ops.clip_by_global_norm(self.hyper_map(lambda g: g / sens, grads), 100.0)
            if not self.process_loss_scale(self.get_overflow_status(status, grads)):
                self.optimizer(grads)

    net = dense()
    step = Clipping(nn.WithLossCell(net, nn.MSELoss()), nn.Adam(net.trainable_params(), 0.1), Tensor(1e38))
    step.set_sense_scale(Tensor(8.0))
    step(X, Y / 0), step(X, Y)
    assert_close(values_of(net), plain_steps((X, Y)))


@pytest.mark.parametrize("manager", [None, amp.FixedLossScaleManager()], ids=["plain", "scaled"])
def test_boost_accumulates_gradients(manager, mode):
    config = {
        "boost": {"mode": "manual", "less_bn": False, "grad_freeze": False, "grad_accumulation": True},
        "grad_accumulation": {"grad_accumulation_step": 2},
    }
    net, options = dense(), {"boost_level": "O1", "boost_config_dict": config, "loss_scale_manager": manager}
    model = ms.Model(net, nn.MSELoss(), nn.Adam(net.trainable_params(), 0.1), **options)
    model.train(1, dataset(*[(X[:2], Y[:2]), (X[2:], Y[2:])] * 2), dataset_sink_mode=True)
    assert_close(values_of(net), plain_steps((X, Y), (X, Y)))


def test_frozen_steps_train_only_their_tail(mode):
    net = dense()
    optimizer = boost.FreezeOpt(nn.Momentum(net.trainable_params(), 0.1, 0.9), [[net.weight], [net.bias]], [1, 0])
    step, changed = boost.BoostTrainOneStepCell(nn.WithLossCell(net, nn.MSELoss()), optimizer), []
    for _ in range(3):
        before = values_of(net)
        step(X, Y)
        changed += [name for name, value in values_of(net).items() if (value != before[name]).any()]
    assert changed == ["bias", "weight", "bias"]


def test_boost_level_one_replaces_the_head_and_learns():
    net, loss = ConvNet(), nn.SoftmaxCrossEntropyWithLogits(sparse=True, reduction="mean")
    options = {"boost_level": "O1", "boost_config_dict": {"grad_freeze": {"param_groups": 2, "total_steps": 10}}}
    step = ms.Model(net, loss, nn.Adam(net.trainable_params(), 0.05), **options).train_network
    losses = [step(*image_batch()).item() for _ in range(12)]
    assert losses[-1] < losses[0]
    assert net.fc.multiplier.item() != 1


def test_dim_reduce_finds_its_directions_in_checkpoints(tmp_path):
    net = dense()
    for number in range(3):
        ms.save_checkpoint(nn.Dense(3, 2), str(tmp_path / f"{number}.ckpt"))
    config = {
        "boost": {"mode": "manual", "dim_reduce": True},
        "dim_reduce": {"weight_load_dir": str(tmp_path), "n_components": 2},
    }
    model = ms.Model(net, nn.MSELoss(), nn.SGD(net.trainable_params()), boost_level="O1", boost_config_dict=config)
    losses = [model.train_network(X, Y).item() for _ in range(3)]
    assert losses == sorted(set(losses), reverse=True)


def test_a_frozen_step_can_accumulate():
    net = dense()
    optimizer = boost.FreezeOpt(nn.Adam(net.trainable_params(), 0.1))
    (step,) = boost.freeze_cell(False, nn.WithLossCell(net, nn.MSELoss()), optimizer, 1.0, None, True, None, None, 2)
    step(X[:2], Y[:2]), step(X[2:], Y[2:])
    assert_close(values_of(net), plain_steps((X, Y)))


def test_less_bn_warns_where_mindspore_would_drop_layers(graph_mode):
    with pytest.warns(RuntimeWarning, match="keeps every BatchNorm"):
        boost.LessBN(ConvNet())


def test_each_group_has_its_own_loss_scale(mode):
    class Marked(nn.Cell):
        def __init__(self, mark):
            super().__init__()
            self.first, self.second, self.mark = dense(), nn.Dense(2, 2), mark

        def construct(self, x):
            return self.mark(self.second(self.mark(self.first(x), 1, 2)), 2, 3)

    manager = boost.GroupLossScaleManager([2.0**10, 4.0], [])
    net, plain = Marked(manager), Marked(lambda x, *layers: x)
    manager.loss_scale_groups = [net.first.trainable_params(), net.second.trainable_params()]
    config = {"boost": {"mode": "manual", "less_bn": False, "grad_freeze": False, "loss_scale_group": True}}
    options = {"loss_scale_manager": manager, "boost_level": "O1", "boost_config_dict": config}
    step = ms.Model(net, nn.MSELoss(), nn.SGD(net.trainable_params()), **options).train_network
    assert step(X, Y)[1].item() == 0
    manager.update_loss_scale_status(0, 1e35)
    assert step(X * 1e3, Y)[1].item() == 1
    assert_close(tuple(manager.dynamic_loss_scale), (1, 2**9.501 * 1e35, 2**2.002, 1))
    ms.Model(plain, nn.MSELoss(), nn.SGD(plain.trainable_params())).train_network(X, Y)
    assert_close(net.trainable_params(), plain.trainable_params())


def test_boost_prepares_evaluation_and_numbers_fusion_groups():
    net = nn.SequentialCell(dense(), dense())
    assert boost.AutoBoost("O0").network_auto_process_eval(net) is net
    assert boost.AutoBoost("O1").network_auto_process_eval(net).network.get_flags()["less_bn"]
    numbered = boost.ParameterProcess().assign_parameter_group(net.trainable_params(), [1, 3])
    assert [weight.comm_fusion for weight in numbered] == [1, 2, 2, 3]


def test_only_a_manager_that_drops_overflows_has_an_update_cell():
    for manager in (amp.FixedLossScaleManager(), amp.FixedLossScaleManager(8, False), amp.DynamicLossScaleManager()):
        assert manager.get_drop_overflow_update() == (manager.get_update_cell() is not None)
