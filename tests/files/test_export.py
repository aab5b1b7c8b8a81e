"""Exporting. `bench/export_round_trip.py` runs such files in MindSpore itself."""

import runpy
import sys

import numpy as np
import onnx
import pytest
from exporting import FORMATS, file_runner
from support import ROOT, ConvNet, assert_close, image_batch, random_tensor, run_python, values_of

import msjax as ms
from msjax import nn, ops
from msjax._export import _mindir_writer, _onnx
from msjax._proto.mind_ir_pb2 import ModelProto

nets = runpy.run_path(str(ROOT / "tests" / "files" / "exported_nets.py"))
leaves, inputs_of, with_unknown_batch = nets["leaves"], nets["inputs_of"], nets["with_unknown_batch"]
KEY = b"0123456789abcdef"


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run_file(file_format, inputs):
    return file_runner(file_format, ms.jit)(*(x.asnumpy() for x in inputs))


def assert_files_agree(net, inputs, formats):
    expected = leaves(ms.jit(net)(*inputs))
    for file_format in formats:
        ms.export(net, *with_unknown_batch(inputs), file_name="net", file_format=file_format)
        found = run_file(file_format, inputs)
        assert [y.dtype for y in found] == [y.dtype for y in expected], file_format
        assert_close(found, expected)


@pytest.mark.parametrize("name", [name for name in nets["NETS"] if name != "looping"])
def test_files_compute_what_the_net_does(name):
    # StableHLO has no rules for single operations, so a net with loops stands for all.
    assert_files_agree(nets["NETS"][name][0](), inputs_of(name, 3), FORMATS if name == "text" else FORMATS[:2])


def test_code_that_uses_the_batch_size_and_rarer_operations():
    def net(x, ids):
        size, y = x.shape[0], x * 1
        y[:, 1, 1:3] = 7
        made = ops.full((len(x), 2), 3), x.mean(0), x[-1], x[1:], x.reshape(size * 3, 4)[::3]
        picked = x[ops.arange(size), ids[:, 0] % 3], x[:, ids[0, 0] % 3], ops.topk(x, 2, 1), ops.flip(x, (0,))
        padded = ops.pad(x, (1, -1), value=2), ops.lrn(x[..., None], 1), ops.atan2(x, y), (x > 0) != (y > 1)
        return y, made, picked, padded, ops.einsum("abc,dbc->da", x, y), ops.cross_entropy(x[:, 0], ids[:, 0]), x

    assert_files_agree(net, inputs_of("arithmetic", 3), FORMATS)


def test_a_bias_stays_apart_from_a_convolution_that_is_used_again():
    conv, bias = nn.Conv2d(4, 2, 1), ms.Parameter(random_tensor(2))
    assert_files_agree(lambda x: (y := conv(x), ops.bias_add(y, bias)), inputs_of("images", 2), ["ONNX"])


def test_layers_are_mindspores_primitives_with_their_parameters(tmp_path):
    net, (x, _) = ConvNet(), image_batch()
    ms.export(net, x, file_name=tmp_path / "new" / "net.mindir", file_format="MINDIR")
    model = ModelProto.FromString((tmp_path / "new" / "net.mindir").read_bytes())
    used = [primitive.op_type for primitive in model.primitives]
    assert used == ["Conv2D", "BatchNorm", "TupleGetItem", "ReLU", "MaxPool", "Reshape", "MatMul", "BiasAdd"]
    assert_close(values_of(nn.GraphCell(ms.load(tmp_path / "new" / "net.mindir"))), values_of(net), 0)
    ms.export(net, x, file_name="net", file_format="ONNX", input_names=["image"], output_names=["logits"])
    graph = onnx.load("net.onnx").graph
    assert (graph.input[0].name, graph.output[0].name) == ("image", "logits")
    assert set(values_of(net)) <= {each.name for each in graph.initializer}


def test_stablehlo_needs_only_jax_and_keeps_branches():
    net, x = ConvNet(), image_batch(3)[0]
    signed = ms.jit(lambda x: net(x) if x.sum() > 0 else -net(x))
    ms.export(signed, *with_unknown_batch([x]), file_name="net", file_format="STABLEHLO")
    run = ms.jit(net)
    np.savez("data", x=x.asnumpy(), y=run(x.abs()).asnumpy(), z=run(-x.abs()).asnumpy())
    script = """
import sys, jax.export, numpy as np
call, data = jax.export.deserialize(bytearray(open("net.stablehlo", "rb").read())).call, np.load("data.npz")
np.testing.assert_allclose(call(abs(data["x"])), data["y"], atol=1e-5)
np.testing.assert_allclose(call(-abs(data["x"][:1])), -data["z"][:1], atol=1e-5)
assert "msjax" not in sys.modules
"""
    run_python("-c", script)


def test_mindir_keeps_training_mode_and_the_others_do_not():
    net, (x, _) = ConvNet(0.5).set_train(), image_batch()
    before = values_of(net)
    for file_format in FORMATS:
        ms.export(net, x, file_name="net", file_format=file_format)
    assert_close(values_of(net), before, 0)
    assert net.bn.training
    evaluated = ms.jit(net.set_train(False))(x)
    assert_close([run_file("ONNX", [x]), run_file("STABLEHLO", [x])], [evaluated, evaluated])
    loaded = nn.GraphCell(ms.load("net.mindir"))
    run = ms.jit(loaded)
    first, _ = run(x), ms.jit(net.set_train())(x)
    assert_close(values_of(loaded), values_of(net))
    assert (first != run(x)).any()


def test_a_training_step_is_exported_with_its_updates():
    net, x, y = nn.Dense(3, 2), random_tensor(4, 3), random_tensor(4, 2, seed=1)
    step = nn.TrainOneStepCell(nn.WithLossCell(net, nn.MSELoss()), nn.Momentum(net.trainable_params(), 0.1, 0.9))
    ms.export(step, x, y, file_name="net", file_format="MINDIR")
    loaded = nn.GraphCell(ms.load("net.mindir"))
    assert_close([loaded(x, y), loaded(x, y)], [step(x, y), step(x, y)])
    assert_close(values_of(loaded), values_of(step))
    for file_format in ("ONNX", "STABLEHLO"):
        with pytest.raises(NotImplementedError, match="a change to the Parameter 'weight'"):
            ms.export(step, x, y, file_name="net", file_format=file_format)


class Unexportable(nn.Cell):
    def __init__(self):
        super().__init__()
        self.total = ms.Tensor(0.0)

    def construct(self, x):
        while x.sum() < 10:
            x = ops.cat([x, x])
        self.total = self.total + x.sum()
        unused = ops.lgamma(x)  # noqa: F841
        return ops.svd(x)[0], ops.unique(x), ops.cummax(x, 0), ops.rand_like(x)


@pytest.mark.parametrize("file_format", FORMATS[:2])
def test_one_error_lists_all_obstacles_and_nothing_is_written(file_format, tmp_path):
    (old := tmp_path / f"net.{file_format.lower()}").write_text("old")
    with pytest.raises(NotImplementedError) as caught:
        ms.export(Unexportable(), random_tensor(2, 2), file_name="net", file_format=file_format)
    for part in (
        "`while`",
        "'svd'",
        "unique",
        "'cummax'",
        "random numbers",
        "Unexportable.total",
        "test_export.py, line",
    ):
        assert part in str(caught.value)
    assert "gamma" not in str(caught.value)
    assert (list(tmp_path.iterdir()), old.read_text()) == ([old], "old")


@pytest.mark.parametrize(
    ("net", "file_format", "cause"),
    [
        (Unexportable(), "STABLEHLO", "`while`"),
        (ops.rand_like, "STABLEHLO", "random numbers"),
        (lambda x: x + np.ones(x.shape), "MINDIR", r"unknown size as a number.*test_export\.py"),
        (lambda x: sum(x), "STABLEHLO", "unknown size as a number"),
        (lambda x: (x, object()), "MINDIR", "a result of the type object"),
        (ops.neg, "AIR", "Ascend"),
    ],
)
def test_refusals(net, file_format, cause, tmp_path):
    with pytest.raises(NotImplementedError, match=cause):
        ms.export(net, ms.Tensor(shape=[None, 2], dtype=ms.float32), file_name="net", file_format=file_format)
    assert not list(tmp_path.iterdir())


def test_bad_arguments(monkeypatch, tmp_path):
    def export(*inputs, net=ops.neg, file_format="MINDIR", **options):
        ms.export(net, *inputs or [ops.ones(2)], file_name="net", file_format=file_format, **options)

    for kind, cause, call in [
        (ValueError, "file_format", lambda: export(file_format="mindir")),
        (TypeError, "'net'", lambda: export(net=3)),
        (ValueError, "enc_key", lambda: export(file_format="ONNX", enc_key=KEY)),
        (ValueError, "enc_key", lambda: export(enc_key=b"short")),
        (ValueError, "1 names", lambda: export(file_format="ONNX", input_names=["a", "b"])),
        (NotImplementedError, "dataset", lambda: export(dataset=[1])),
        (NotImplementedError, "number of axes", lambda: export(ms.Tensor(dtype=ms.float32))),
        (ValueError, "does not fit", lambda: export(net=nn.Dense(3, 1))),
        (ZeroDivisionError, "division", lambda: export(enc_key=KEY, enc_mode=lambda data, key: 1 / 0)),
    ]:
        with pytest.raises(kind, match=cause):
            call()
    monkeypatch.setitem(sys.modules, "onnx", None)
    with pytest.raises(ModuleNotFoundError, match="'onnx' extra"):
        export(file_format="ONNX")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("mode", [None, "AES-GCM", "SM4-CBC"])
@pytest.mark.parametrize("external", [False, True])
def test_encryption_and_external_data(external, mode, monkeypatch, tmp_path):
    monkeypatch.setattr(_mindir_writer, "EXTERNAL_ABOVE", 10 if external else 1000)
    net, name = nn.Dense(3, 2), "net_graph.mindir" if external else "net.mindir"
    secret = {"enc_key": KEY, "enc_mode": mode} if mode else {}
    for _ in range(2):  # the second replaces the first
        ms.export(net, ops.ones((1, 3)), file_name="net", file_format="MINDIR", **secret)
    files = {str(path.relative_to(tmp_path)): path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    assert set(files) == ({name, "net_variables/data_0"} if external else {name})
    assert any(net.weight.asnumpy().tobytes() in content for content in files.values()) == (mode is None)
    graph = ms.load(name, **{"dec_key": KEY, "dec_mode": mode} if mode else {})
    assert_close(values_of(nn.GraphCell(graph)), values_of(net), 0)
    if mode:
        with pytest.raises(RuntimeError, match="needs its key"):
            ms.load(name)


def test_the_users_own_cipher_and_edit(tmp_path):
    options = {"enc_key": KEY, "enc_mode": lambda data, key: key + data[::-1]}
    edit = {"custom_func": lambda model: model.user_info.update(version="seven")}
    ms.export(ops.neg, ops.ones(2), file_name="net", file_format="MINDIR", **options, **edit)
    assert b"neves" in (tmp_path / "net.mindir").read_bytes()
    graph = ms.load("net.mindir", dec_key=KEY, dec_mode=lambda name, key: (tmp_path / name).read_bytes()[: 16 - 1 : -1])
    assert_close(nn.GraphCell(graph)(ops.ones(2)), [-1, -1])


def test_large_onnx_weights_get_a_file_of_their_own(monkeypatch, tmp_path):
    monkeypatch.setattr(_onnx, "EXTERNAL_ABOVE", 10)
    net, x = nn.Dense(32, 32), random_tensor(1, 32)
    for _ in range(2):
        ms.export(net, x, file_name="net", file_format="ONNX")
    assert (tmp_path / "net.onnx.data").stat().st_size == 4 * 32 * 32
    assert_close(run_file("ONNX", [x]), net(x))
