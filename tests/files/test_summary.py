"""Summary files, against one that MindSpore wrote, and TensorBoard's."""

import io
import json

import numpy as np
import pytest
from PIL import Image
from support import DATA, assert_close
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from tensorboard.backend.event_processing.event_file_loader import RawEventFileLoader

import msjax as ms
from msjax import nn, ops
from msjax._proto.anf_ir_pb2 import ModelProto
from msjax._proto.lineage_pb2 import LineageEvent
from msjax._proto.summary_pb2 import Event
from msjax.dataset import NumpySlicesDataset

X = np.linspace(0, 1, 24, dtype=np.float32).reshape(6, 1, 2, 2)


def events(folder, pattern="*_MS", kind=Event):
    """Read by TensorBoard, which has the same framing and checks its CRCs."""
    return [
        kind.FromString(raw) for path in sorted(folder.glob(pattern)) for raw in RawEventFileLoader(str(path)).Load()
    ]


def values(folder):
    return {(event.step, value.tag): value for event in events(folder) for value in event.summary.value}


def assert_numbers(found, expected):
    assert found == pytest.approx(expected, rel=1e-5)


class Reporting(nn.Cell):
    def __init__(self):
        super().__init__()
        self.fc = nn.Dense(4, 1)

    def construct(self, x):
        y = self.fc(x.reshape(-1, 4))
        ops.ScalarSummary()("first", x[0, 0, 0, 0])
        ops.TensorSummary()("y", y)
        return y


def model_and_data():
    net = Reporting()
    data = NumpySlicesDataset((X, X[:, 0, 0, :1] * 2), shuffle=False).batch(2)
    return ms.Model(net, nn.MSELoss(), nn.Adam(net.trainable_params(), 0.125), {"mae"}), data


def test_values_are_written_as_mindspore_writes_them(tmp_path):
    given = np.load(DATA / "summary.npz")
    with ms.SummaryRecord(tmp_path, export_options={"tensor_format": "npy"}) as record:
        for kind in ("image", "histogram", "tensor"):
            record.add_value(kind, kind, ms.Tensor(given[kind]))
        for step, loss in enumerate(given["loss"], 1):
            record.add_value("scalar", "loss", ms.Tensor(loss))
            record.record(step)

    def comparable(value):
        pixels = np.asarray(Image.open(io.BytesIO(value.image.encoded_image))) if value.HasField("image") else []
        buckets = [[each.left, each.width, each.count] for each in value.histogram.buckets]
        value.image.ClearField("encoded_image")
        value.histogram.ClearField("buckets")
        return (np.array(pixels, float), np.array(buckets)), str(value)

    ours, theirs = values(tmp_path), values(DATA)
    assert (ours.keys(), events(tmp_path)[0].version) == (theirs.keys(), events(DATA)[0].version)
    for key in theirs:
        (numbers, text), (their_numbers, their_text) = comparable(ours[key]), comparable(theirs[key])
        assert_close(numbers, their_numbers)
        assert text == their_text
    assert np.load(next(tmp_path.rglob("tensor_1.npy"))).tolist() == given["tensor"].tolist()


def test_limits_and_bad_values(tmp_path):
    record = ms.SummaryRecord(tmp_path, max_file_size=100, raise_exception=True)
    with pytest.raises(ValueError, match="one element"):
        record.add_value("scalar", "x", ops.ones(2))
    record.add_value("tensor", "x", ops.ones(50))
    with pytest.raises(RuntimeError, match="max_file_size"):
        record.record(1)


@pytest.mark.parametrize("sink", [False, True])
def test_the_collector(tmp_path, mode, sink, accelerator):
    (model, data), history = model_and_data(), ms.History()
    collector = ms.SummaryCollector(tmp_path, 2, custom_lineage_data={"by": "me"})
    saving = ms.ModelCheckpoint("net", tmp_path, ms.CheckpointConfig(6))
    model.train(2, data, [saving, collector, history], sink)
    metrics, found = model.eval(data, collector), values(tmp_path)
    assert sorted({step for step, _ in found}) == ([3, 6] if sink else [1, 2, 4, 6])
    assert {"first", "y", "loss/auto", "fc.weight/auto", "fc.bias/auto"} <= {tag for step, tag in found if step == 6}
    assert_numbers(
        [found[6, tag].scalar_value for tag in ("loss/auto", "first")],
        [history.history["net_output"][1], X[4, 0, 0, 0].item()],
    )
    steps, custom, trained, evaluated = events(tmp_path, "*_lineage", LineageEvent)
    assert steps.dataset_graph.children[0].parameter.mapInt["batch_size"] == 2
    assert dict(custom.user_defined_info.user_info[0].map_str) == {"by": "me"}
    assert (trained.train_lineage.hyper_parameters.learning_rate, trained.train_lineage.model.size > 0) == (0.125, True)
    assert json.loads(evaluated.evaluation_lineage.metric) == metrics
    graphs = [event.graph_def for event in events(tmp_path) if event.HasField("graph_def")]
    assert graphs == [ModelProto.FromString(path.read_bytes()).graph for path in tmp_path.glob("net-graph.meta")]
    assert len(graphs) == (mode == ms.GRAPH_MODE)
    for graph in graphs:
        known = {each.name for each in (*graph.node, *graph.parameters)} | {each.key for each in graph.const_vals}
        assert {"fc.weight"} < {source.name for node in graph.node for source in node.input} <= known
        assert "dot_general" in {node.op_type for node in graph.node}


def test_a_landscape_has_the_trained_loss_at_its_centre(tmp_path):
    model, data = model_and_data()
    settings = {"intervals": [[1, 2, 3]], "unit": "epoch", "landscape_size": 5}
    model.train(3, data, ms.SummaryCollector(tmp_path, 1, 1, {"collect_landscape": settings}, False))
    fresh, _ = model_and_data()
    ms.SummaryLandscape(tmp_path).gen_landscapes_with_multi_process(lambda: (fresh, fresh.predict_network, data, {}))
    loss = nn.MSELoss()(model.predict(ms.Tensor(X)), ms.Tensor(X[:, 0, 0, :1] * 2)).item()
    path, around = (values(tmp_path)[0, f"landscape_{ends}"].loss_landscape for ends in ([1, 3], [3]))
    assert_numbers([path.loss_path.points.z.float_data[-1], around.landscape.z.float_data[12]], [loss, loss])
    assert np.ptp(path.landscape.z.float_data) > 0.01
    assert [Image.open(tmp_path / f"landscape_{span}.png").format for span in ("1-3", "3")] == ["PNG"] * 2
    ms.SummaryLandscape(tmp_path).clean_ckpt()
    assert not (tmp_path / "ckpt_dir").exists()


def test_tensorboard_shows_the_scalars(tmp_path):
    (model, data), history = model_and_data(), ms.History()
    model.fit(2, data, data, callbacks=[ms.train.TensorBoard(tmp_path, 3), history])
    shown = EventAccumulator(str(tmp_path)).Reload()
    assert [(each.step, each.value) for each in shown.Scalars("train/learning_rate")] == [
        (1, 0.125),
        (3, 0.125),
        (6, 0.125),
    ]
    assert_numbers([each.value for each in shown.Scalars("train/loss")[1:]], history.history["net_output"])
    assert_numbers([each.value for each in shown.Scalars("eval/mae")], history.history["mae"])
    assert (len(shown.Scalars("first")), shown.Tags()["histograms"]) == (3, ["y"])


def test_a_failed_write_for_tensorboard_raises(tmp_path, monkeypatch):
    def break_writing(run_context):
        monkeypatch.setattr("tensorboardX.record_writer.RecordWriter.write", lambda *_: tmp_path.write_text(""))

    callbacks = [ms.train.TensorBoard(tmp_path), ms.LambdaCallback(on_train_epoch_begin=break_writing)]
    with pytest.raises(IsADirectoryError):
        ms.Model(ms.nn.Identity()).train(1, [np.float32(1)], callbacks)
