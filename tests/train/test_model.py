"""`Model`'s loops, the data sink, and the monitors."""

import re
import threading

import numpy as np
import pytest
from support import ConvNet, assert_close, assign_values, compilations, image_batch, programs_of, train_step, values_of

import msjax as ms
from msjax import nn, ops
from msjax._backend import extend
from msjax.dataset import GeneratorDataset, NumpySlicesDataset
from msjax.train import _sink


def images(count=24, batch_size=6, shuffle=False):
    return NumpySlicesDataset(image_batch(count), shuffle=shuffle).batch(batch_size)


def numbers(count):
    return NumpySlicesDataset(np.arange(count, dtype=np.float32), shuffle=False)


class Echo(nn.Cell):
    def __init__(self):
        super().__init__()
        self.scale, self.total = ms.Parameter(1.0), ms.Parameter(0.0)

    def construct(self, x):
        self.total += x * self.scale
        return x


class Log(ms.Callback):
    def __init__(self, stop_at=None):
        self.events, self.stop_at = [], stop_at

    def epoch_begin(self, run_context):
        self.events.append(f"epoch {run_context.original_args().get('cur_epoch_num')}")

    def on_train_step_end(self, run_context):
        run = run_context.original_args()
        self.events.append((run.cur_step_num, int(run.net_outputs)))
        if run.cur_step_num == self.stop_at:
            run_context.request_stop()

    def end(self, run_context):
        self.events.append("end")


def test_sinking_gives_the_same_weights(graph_mode, monkeypatch):
    step = train_step(ConvNet(dropout=0.3))
    start = values_of(step)

    def trained(sink):
        ms.set_seed(0)
        ms.Model(assign_values(step, start)).train(2, images(33, shuffle=True), dataset_sink_mode=sink)
        return values_of(step)

    expected = trained(False)
    for chunk_bytes in (2**20, 3500):  # all full batches at once; two at a time, and then one alone
        monkeypatch.setattr(_sink, "CHUNK_BYTES", chunk_bytes)
        assert_close(trained(True), expected)


def is_scanned(model):
    (step,) = programs_of(model.train_network)
    (loop,) = programs_of(step)
    return "scan" in extend.primitive_names(loop.jaxpr)


def test_the_sunk_loop_is_one_scan_that_compiles_once(graph_mode):
    model = ms.Model(train_step(ConvNet()))
    model.train(1, images(), dataset_sink_mode=True)
    assert is_scanned(model)
    with compilations() as seen:
        model.train(3, images(), dataset_sink_mode=True)
    assert not seen


def test_chunks_are_bounded_in_bytes(monkeypatch):
    monkeypatch.setattr(_sink, "CHUNK_BYTES", 100)
    batches = [(np.full(10, i, np.float32),) for i in range(5)] + [(np.zeros(3, np.float32),)]
    assert [chunk[0].shape for chunk in _sink.chunks(batches)] == [(2, 10), (2, 10), (1, 10), (1, 3)]
    assert [chunk[0].shape for chunk in _sink.chunks([(np.zeros(20),)] * 2)] == [(1, 20)] * 2


def test_with_a_sink_size_the_stream_runs_on_across_epochs(mode, accelerator):
    log, net = Log(), Echo()
    ms.Model(net).train(2, numbers(4), log, dataset_sink_mode=True, sink_size=3)
    if mode == ms.GRAPH_MODE:
        assert log.events == ["epoch 1", (3, 2), "epoch 2", (6, 1), "end"]
    else:
        assert log.events == ["epoch 1", (1, 0), (2, 1), (3, 2), "epoch 2", (4, 3), (5, 0), (6, 1), "end"]
    assert net.total.item() == 7


def test_on_cpu_callbacks_see_every_step_of_a_sink(graph_mode, monkeypatch):
    monkeypatch.setattr("msjax.train._loop.on_accelerator", lambda: False)
    log, seen = Log(stop_at=3), []
    noting = ms.LambdaCallback(on_train_end=lambda run: seen.append(run.original_args().dataset_sink_mode))
    ms.Model(Echo()).train(2, numbers(2), [log, noting], dataset_sink_mode=True)
    assert (log.events, seen) == (["epoch 1", (1, 0), (2, 1), "epoch 2", (3, 0), "end"], [False])
    (model := ms.Model(Echo())).train(1, numbers(4), [noting, ms.History()], dataset_sink_mode=True)
    assert is_scanned(model)


def test_request_stop_and_initial_epoch():
    log = Log(stop_at=3)
    ms.Model(Echo()).train(5, numbers(2), [log], initial_epoch=2)
    assert log.events == ["epoch 3", (1, 0), (2, 1), "epoch 4", (3, 0), "end"]


def test_a_callbacks_change_takes_effect_in_the_next_sink(graph_mode, accelerator):
    class Tenfold(ms.Callback):
        def step_end(self, run_context):
            ops.assign(net.scale, net.scale * 10)

    net = Echo()
    ms.Model(net).train(3, numbers(3), Tenfold(), dataset_sink_mode=True)
    assert net.total.item() == 333


def test_tensor_attributes_travel_through_the_scan(graph_mode):
    class Remembering(nn.Cell):
        def __init__(self):
            super().__init__()
            self.count, self.history = ms.Tensor(0), ops.zeros(4)

        def construct(self, x):
            self.history[self.count] = x
            self.count, self.last, self.rank = self.count + 1, x, x.ndim
            return x

    net = Remembering()
    ms.Model(net).train(1, numbers(4), dataset_sink_mode=True)
    assert (net.count.item(), net.history.tolist(), net.last.item(), net.rank) == (4, [0, 1, 2, 3], 3, 0)


def test_a_step_that_cannot_be_sunk_runs_batch_by_batch(graph_mode):
    class Counting(Echo):
        calls = 0

        def construct(self, x):
            self.calls += 1
            return super().construct(x)

    net = Counting()
    with pytest.warns(ms.CompileWarning, match="Counting.calls"):
        ms.Model(net).train(1, numbers(3), dataset_sink_mode=True)
    assert (net.calls, net.total.item()) == (3, 3)


def test_an_error_in_the_data_reaches_the_caller_and_ends_the_thread(mode):
    class Source:
        def __len__(self):
            return 5

        def __getitem__(self, index):
            return np.float32(1 / (3 - int(index)))

    earlier = set(threading.enumerate())
    with pytest.raises(RuntimeError, match=r"sample 3\. ZeroDivisionError"):
        ms.Model(Echo()).train(1, GeneratorDataset(Source(), "x", shuffle=False), dataset_sink_mode=True)
    ms.Model(Echo()).train(9, numbers(2), Log(stop_at=2), dataset_sink_mode=True)
    for thread in set(threading.enumerate()) - earlier:
        if thread.name == "msjax-prefetch":
            thread.join(60)
            assert not thread.is_alive()


def test_eval_gives_metrics_and_modes_follow(mode):
    net, loss = ConvNet(), nn.SoftmaxCrossEntropyWithLogits(sparse=True, reduction="mean")
    model = ms.Model(net, loss, nn.SGD(net.trainable_params()), metrics={"accuracy", "loss"})
    modes = []

    class Evaluating(ms.Callback):
        def on_train_step_end(self, run_context):
            modes.append(net.training)
            model.eval(images(6))

    model.train(1, images(12), Evaluating())
    assert modes == [True, True]
    metrics = model.eval(images(), dataset_sink_mode=True)
    x, y = image_batch(24)
    assert not net.training
    assert_close(metrics, {"accuracy": (net(x).argmax(1) == y).asnumpy().mean(), "loss": loss(net(x), y)})


def test_at_amp_level_one_the_modes_follow_too():
    net, modes = nn.SequentialCell(nn.Dense(1, 1), nn.Dropout(p=0.5)), []
    model = ms.Model(net, nn.MSELoss(), nn.SGD(net.trainable_params()), {"mae"}, amp_level="O1")
    lowered, batches = model.train_network.network.backbone_network, [(np.ones((1, 1), np.float32),) * 2]
    noting = ms.LambdaCallback(on_train_step_end=lambda _: modes.append((net.training, lowered[1].training)))
    model.fit(2, batches, batches, callbacks=noting)
    assert modes == [(True, True)] * 2


@pytest.mark.parametrize(("sinking", "sink_size"), [(False, -1), (True, -1), (True, 7)])
def test_build_compiles_and_changes_nothing(graph_mode, sinking, sink_size):
    net, data = Echo(), numbers(4)
    model = ms.Model(net, metrics={"loss"}, eval_network=Echo())
    with compilations() as compiled:
        model.build(data, data, sink_size, sink_mode=sinking)
        assert (compiled.count("jit(program)"), net.total.item(), net.training, data._next_epoch_) == (2, 0, False, 0)
        model.train(1, data, dataset_sink_mode=sinking, sink_size=sink_size)
        assert model.eval(data) == {"loss": 1.5}
    assert (compiled.count("jit(program)"), net.total.item()) == (2, 6 if sink_size == -1 else 9)


def test_monitors_print_mindspores_lines(capsys):
    ms.Model(Echo()).train(2, numbers(3), [ms.LossMonitor(2), ms.TimeMonitor()])
    timing = r"Train epoch time: \d+\.\d{3} ms, per step time: \d+\.\d{3} ms"
    lines = ["epoch: 1 step: 2, loss is 1.0", timing, "epoch: 2 step: 1, loss is 0.0", "epoch: 2 step: 3, loss is 2.0"]
    assert re.fullmatch("\n".join([*lines, timing, ""]), capsys.readouterr().out)


def test_a_loss_that_is_not_finite_stops_the_run():
    with pytest.raises(ValueError, match="epoch: 1 step: 2 the loss is nan"):
        ms.Model(Echo()).train(1, NumpySlicesDataset(np.float32([1, np.nan]), shuffle=False), ms.LossMonitor(0))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ms.Model(Echo()).train(0, numbers(1)), "'epoch' must be at least 1"),
        (lambda: ms.Model(Echo()).train(1, numbers(1), sink_size=0), "'sink_size'"),
        (lambda: ms.Model(Echo()).train(1, numbers(1).batch(2, True)), "has no batches"),
        (lambda: ms.Model(Echo(), nn.MSELoss()).train(1, numbers(1)), "two columns"),
        (lambda: ms.Model(Echo(), metrics={"accuracy"}), "'loss_fn' or 'eval_network'"),
        (lambda: ms.Model(Echo()).eval(numbers(1)), "needs 'metrics'"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(ValueError, match=message):
        call()
