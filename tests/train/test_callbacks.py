"""Callbacks, `fit`, other sources of batches, and sinks in custom loops."""

import itertools
import tracemalloc
import types

import numpy as np
import pytest
from support import assert_close, compilations

import msjax as ms
from msjax import nn
from msjax._support.memory import Blocks
from msjax.dataset import NumpySlicesDataset
from msjax.train import _sink
from msjax.train._callbacks import checkpoints

X = np.arange(6, dtype=np.float32).reshape(6, 1) / 6
BATCHES = [(X[i : i + 2], 2 * X[i : i + 2]) for i in (0, 2, 4)]


def linear(rate=0.1):
    net = nn.Dense(1, 1, "zeros", "zeros")
    return ms.Model(net, nn.MSELoss(), nn.SGD(net.trainable_params(), rate), {"mae", "loss"})


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


class Scripted(ms.Callback):
    """Makes each epoch's loss the next of `losses`."""

    def __init__(self, *losses):
        self.losses = iter(losses)

    def on_train_epoch_end(self, run_context):
        run_context.original_args().net_outputs = ms.Tensor(next(self.losses))


def test_checkpoints_are_named_and_rotated_as_in_mindspore(tmp_path):
    config = ms.CheckpointConfig(4, keep_checkpoint_max=2, append_info=["step_num", {"epoch_num": 10, "by": "me"}])
    for _ in range(2):
        (model := linear()).train(3, BATCHES, callback := ms.ModelCheckpoint("net", tmp_path, config))
    assert names_in(tmp_path) == ["net-3_2.ckpt", "net-3_3.ckpt", "net_1-3_2.ckpt", "net_1-3_3.ckpt"]
    last = ms.load_checkpoint(callback.latest_ckpt_file_name)
    assert [last[name].item() for name in ("step_num", "epoch_num", "global_step")] == [9, 13, 9]
    assert last["by"] == "me"
    assert last["weight"].item() == model.predict_network.weight.item()


@pytest.mark.parametrize(("format", "name"), [("ckpt", "CKP-1_3.ckpt"), ("orbax", "CKP-1_3")])
def test_background_checkpoints(tmp_path, format, name):
    config = ms.CheckpointConfig(2, keep_checkpoint_max=1, async_save=True, format=format)
    linear().train(1, BATCHES, ms.ModelCheckpoint(directory=tmp_path, config=config))
    assert (names_in(tmp_path), ms.load_checkpoint(tmp_path / name)["global_step"].item()) == ([name], 3)


def test_steps_win_over_seconds_and_a_maximum_over_minutes():
    assert list(ms.CheckpointConfig(2, 5, 3, 4).get_checkpoint_policy().values()) == [2, None, 3, None, None]


def test_saving_and_keeping_by_the_clock(tmp_path, monkeypatch):
    class Clock:
        monotonic = staticmethod(lambda: 25.0 * len(steps))

    steps = []
    monkeypatch.setattr(checkpoints, "time", Clock)
    callback = ms.ModelCheckpoint("t", tmp_path, ms.CheckpointConfig(0, 40, 0, 1))
    linear().train(3, BATCHES, [ms.LambdaCallback(on_train_step_end=steps.append), callback])
    assert names_in(tmp_path) == ["t-1_2.ckpt", "t-2_1.ckpt", "t-2_3.ckpt", "t-3_2.ckpt", "t-3_3.ckpt"]


def test_of_the_last_minutes_the_oldest_and_the_newest_are_kept(tmp_path, monkeypatch):
    steps = []
    monkeypatch.setattr(checkpoints, "time", types.SimpleNamespace(monotonic=lambda: 25.0 * len(steps)))
    callback = ms.ModelCheckpoint("t", tmp_path, ms.CheckpointConfig(1, 0, 0, 1))
    linear().train(2, BATCHES, [ms.LambdaCallback(on_train_step_end=steps.append), callback])
    assert names_in(tmp_path) == ["t-1_1.ckpt", "t-1_3.ckpt", "t-2_2.ckpt", "t-2_3.ckpt"]


def test_a_failed_save_deletes_nothing_and_an_error_leaves_a_breakpoint(tmp_path):
    def spoil(run_context):
        if run_context.original_args().cur_step_num == 2:
            (tmp_path / "CKP-1_2.ckpt").mkdir()

    config = ms.CheckpointConfig(keep_checkpoint_max=1, exception_save=True)
    with pytest.raises(IsADirectoryError):
        linear().train(
            1, BATCHES, [ms.LambdaCallback(on_train_step_end=spoil), ms.ModelCheckpoint("CKP", tmp_path, config)]
        )
    assert names_in(tmp_path) == ["CKP-1_1.ckpt", "CKP-1_2.ckpt", "CKP-1_2_breakpoint.ckpt"]


def test_model_checkpoint_in_a_custom_loop(tmp_path):
    from msjax.train.callback import _InternalCallbackParam

    fields = _InternalCallbackParam(train_network=nn.Dense(1, 1), cur_epoch_num=2, cur_step_num=7, batch_num=5)
    callback = ms.ModelCheckpoint(lambda run: f"step{run.cur_step_num}", lambda run: tmp_path / "inner")
    callback.begin(ms.RunContext(fields))
    callback.step_end(ms.RunContext(fields))
    assert names_in(tmp_path / "inner") == ["step7.ckpt"]
    assert (fields.latest_ckpt_file, fields.last_save_ckpt_step) == (callback.latest_ckpt_file_name, 7)


def test_a_new_rate_takes_effect_on_the_next_step_without_compiling(graph_mode):
    model, weights = linear(), []
    noting = ms.LambdaCallback(on_train_step_end=lambda _: weights.append(model.predict_network.weight.item()))
    model.train(1, BATCHES, ms.LearningRateScheduler(lambda rate, step: rate / 2))
    with compilations() as seen:
        model.train(1, BATCHES, [ms.LearningRateScheduler(lambda rate, step: rate * (step < 2)), noting])
    assert (weights[0] < weights[1] == weights[2], seen) == (True, [])


def test_early_stopping_goes_back_to_the_best_epoch(capsys):
    model, best, history = linear(), linear(), ms.History()
    stopping = ms.EarlyStopping("loss", 0.2, patience=2, verbose=True, restore_best_weights=True)
    model.train(9, BATCHES, [Scripted(5.0, 3.0, 2.875, 4.0), history, stopping])
    best.train(2, BATCHES)
    assert (history.epoch, history.history) == ({"epoch": [1, 2, 3, 4]}, {"net_output": [5, 3, 2.875, 4]})
    assert model.predict_network.weight.item() == best.predict_network.weight.item()
    assert capsys.readouterr().out.endswith("Epoch 00004: early stopping\n")


def test_reducing_the_rate_on_a_plateau():
    rates, reducing = [], ms.ReduceLROnPlateau("loss", 0.5, patience=1, cooldown=2, min_lr=0.02)
    noting = ms.LambdaCallback(on_train_epoch_end=lambda c: rates.append(c.original_args().optimizer.get_lr().item()))
    linear().train(7, BATCHES[:1], [Scripted(*[1.0] * 7), reducing, noting])
    assert_close(np.array(rates), [0.1, 0.05, 0.05, 0.025, 0.025, 0.02, 0.02])


def test_fit_evaluates_when_due(mode, capsys):
    model, results, history = linear(), [], ms.History()
    noting = ms.LambdaCallback(on_train_epoch_end=lambda c: results.append(c.original_args().get("eval_results")))
    model.fit(
        2, BATCHES, BATCHES, [2], [noting, history, ms.LossMonitor(0), ms.TimeMonitor(data_time=True), ms.ProgressBar()]
    )
    metrics, printed = model.eval(BATCHES), capsys.readouterr()
    assert results == [None, pytest.approx({**metrics, "eval_loss": model.eval(BATCHES[-1:])["loss"]})]
    assert history.history["mae"] == [metrics["mae"]]
    assert [line[:11] for line in printed.out.splitlines()] == [
        "Train epoch",
        "Eval epoch ",
        "Eval result",
        "Train epoch",
    ]
    assert "3/3" in printed.err and "eval_loss=" in printed.err


def test_fit_enters_callbacks_for_each_evaluation_and_shares_their_fields():
    events = []

    class Inner(ms.Callback):
        def __enter__(self):
            events.append("enter")

        def __exit__(self, *err):
            events.append("exit")

        def on_eval_end(self, run_context):
            run_context.original_args().note = "evaluated"

        def on_train_epoch_end(self, run_context):
            run = run_context.original_args()
            events.append((run.note, run.mode, run.cur_step_num))

    class Outer(ms.Callback):
        def __enter__(self):
            return Inner()

    class Monitor(ms.LossMonitor):
        def on_eval_begin(self, run_context):
            events.append("monitor")

    linear().fit(2, BATCHES, BATCHES[:1], callbacks=[Outer(), Monitor(0)])
    assert events == [event for step in (3, 6) for event in ("enter", "monitor", "exit", ("evaluated", "train", step))]


@pytest.mark.parametrize("sink", [False, True])
def test_any_iterable_of_batches_trains_alike(graph_mode, capsys, sink, accelerator):
    class Unsized:
        def __iter__(self):
            batch = {"x": np.empty((2, 1), np.float32), "y": np.empty((2, 1), np.float32)}
            for batch["x"][:], batch["y"][:] in BATCHES:
                yield batch

    def trained(source):
        (model := linear()).train(2, source, ms.LossMonitor(), sink)
        return model.predict_network.weight.item(), capsys.readouterr().out

    assert trained(Unsized()) == trained(NumpySlicesDataset((X, 2 * X), shuffle=False).batch(2))
    with pytest.raises(ValueError, match="iterable again"):
        trained(iter(BATCHES))


@pytest.mark.parametrize("jit_config", [None, "any"])
def test_data_sink_wraps_around_and_gives_the_last_result(jit_config):
    total = ms.Parameter(0.0)
    step = ms.data_sink(lambda x: ms.ops.assign_add(total, x) * 1, list(np.float32([1, 10, 100])), 2, jit_config)
    assert [step().item(), step().item(), step().item()] == [11, 112, 222]


def test_dataset_helper():
    helper = ms.DatasetHelper(NumpySlicesDataset(np.arange(3), shuffle=False), sink_size=2)
    assert [[x.item() for (x,) in helper] for _ in range(2)] == [[0, 1], [2, 0]]
    assert helper.types_shapes() == ([ms.int64], [[]])
    net = nn.ReLU()
    assert ms.train.connect_network_with_dataset(net, helper) is net
    helper.release()
    assert len(list(ms.DatasetHelper(BATCHES, False, 2))) == 3


def test_the_sink_holds_a_few_chunks_however_long_the_dataset(graph_mode, monkeypatch):
    monkeypatch.setattr(_sink, "CHUNK_BYTES", 2**20)
    monkeypatch.setattr(_sink, "_blocks", Blocks(2**20, spares=4))
    model, endless = ms.Model(nn.ReLU()), (np.ones(2**16, np.float32) for _ in itertools.count())
    model.train(1, endless, dataset_sink_mode=True, sink_size=8)
    tracemalloc.start()
    model.train(1, endless, dataset_sink_mode=True, sink_size=400)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    # Three chunks in use, one that JAX has yet to free, the batches of one more, and the source's own.
    assert peak < 6 * _sink.CHUNK_BYTES


def test_a_chunk_keeps_its_values_while_later_ones_come_and_go():
    def chunk(value):
        (made,) = _sink.chunks([(np.full(3, value, np.int8), np.full((50, 100), value, np.float32))] * 2)
        return made

    flags, images = chunk(1)
    del flags
    assert [chunk(value)[1].sum().item() for value in range(2, 12)] == [value * 10_000 for value in range(2, 12)]
    assert (images.asnumpy() == 1).all()


def test_a_block_of_memory_is_used_again_once_its_last_view_is_gone():
    blocks = Blocks(256, spares=1)
    view = blocks.take()[:128].view(np.float32).reshape(4, 8)
    address = view.ctypes.data
    assert blocks.take().ctypes.data != address
    del view
    assert blocks.take().ctypes.data == address


@pytest.mark.parametrize("sink", [False, True])
def test_a_pipeline_waits_for_the_training(sink):
    seen = []

    class Waiting(ms.dataset.WaitedDSCallback):
        def sync_epoch_begin(self, train_run_context, ds_run_context):
            seen.append(("epoch", ds_run_context.cur_epoch_num))

        def sync_step_begin(self, train_run_context, ds_run_context):
            seen.append((ds_run_context.cur_step_num, train_run_context.original_args().net_outputs.tolist()))

    callback = Waiting(2)
    rows = ms.dataset.NumpySlicesDataset([1, 2, 3, 4], shuffle=False).map(lambda x: x, callbacks=callback).batch(2)
    ms.Model(nn.Identity()).train(2, rows, callback, dataset_sink_mode=sink)
    assert seen == [(3, [1, 2]), ("epoch", 2), (5, [3, 4]), (7, [1, 2])]


@pytest.mark.parametrize("repeats", [False, True])
def test_the_operations_of_a_step_are_counted(repeats, capsys):
    ms.set_context(mode=ms.GRAPH_MODE)
    block = nn.SequentialCell(nn.Conv2d(3, 4, 2, stride=2), nn.Tanh())
    if repeats:
        block.recompute()
    net = nn.SequentialCell(nn.Conv2d(1, 3, 1), block, nn.Flatten(), nn.Dense(16, 5))
    rows = ms.dataset.NumpySlicesDataset((np.ones((8, 1, 4, 4), np.float32), np.ones((8, 5), np.float32))).batch(2)
    ms.Model(net, nn.MSELoss(), nn.SGD(net.trainable_params())).train(1, rows, ms.FlopsUtilizationCollector(2, 1e6))
    first, second, last = (2 * 2 * products for products in (16 * 3, 4 * 4 * 12, 16 * 5))
    own = 2 * first + 3 * second + 3 * last
    counts, *times = capsys.readouterr().out.splitlines()
    assert counts.startswith(f"Full model flops is {own}, Full hardware flops is {own + second * repeats},")
    assert [line.startswith("Train per step time") and " mfu:" in line for line in times] == [True, True]
