"""Loading MindIR files that MindSpore wrote, and damaged ones."""

import copy
import random
import runpy

import jax
import numpy as np
import pytest
from support import DATA, ROOT, ConvNet, assert_close, values_of

import msjax as ms
from msjax import nn, ops
from msjax._cli import main
from msjax._export._primitives import PRIMITIVES
from msjax._proto.mind_ir_pb2 import ModelProto

nets = runpy.run_path(str(ROOT / "tests" / "files" / "exported_nets.py"))
NET, RECORDED = DATA / "mindir" / "net.mindir", dict(np.load(DATA / "mindir" / "net.npz"))


def edited(folder, edit):
    model = ModelProto.FromString(NET.read_bytes())
    edit(model)
    (folder / "net.mindir").write_bytes(model.SerializeToString())
    return folder / "net.mindir"


def test_the_recorded_logits(mode):
    net = nn.GraphCell(ms.load(str(NET)))
    assert_close(net(ms.Tensor(RECORDED["x"])), RECORDED["logits"])
    assert_close(values_of(net), {name[6:]: value for name, value in RECORDED.items() if name.startswith("param/")}, 0)


@pytest.mark.parametrize("name", nets["NETS"])
def test_mindspores_files_give_its_results(name):
    net = nn.GraphCell(ms.load(DATA / "mindir" / f"{name}.mindir"))
    found = nets["leaves"](ms.jit(net)(*nets["inputs_of"](name, 2)))
    expected = list(np.load(DATA / "mindir" / f"{name}.npz").values())
    assert [y.dtype for y in found] == [y.dtype for y in expected]
    assert_close(found, expected)


def test_a_long_loop_runs_and_assigns():
    net = nn.GraphCell(ms.load(DATA / "mindir" / "looping.mindir"), {"rate": ms.Tensor([1.003]), "other": ops.ones(1)})
    assert 100 < (net(ops.ones((2, 3)) / 6) - 2).sum() < 100.4  # after some 1500 rounds
    assert (net.calls.item(), net.calls.requires_grad, net.rate.requires_grad) == (1, False, True)


def test_transforms_and_fine_tuning_match_the_python_net():
    graph, twin, x, y = ms.load(NET), ConvNet(), ms.Tensor(RECORDED["x"]), ms.Tensor(np.arange(6) % 3)
    net = nn.GraphCell(graph)
    ms.load_param_into_net(twin, net.parameters_dict())
    assert [p.name for p in net.trainable_params()] == [p.name for p in twin.trainable_params()]
    assert_close(ms.jit(ms.vmap(net))(x.reshape(3, 2, 1, 8, 8)), RECORDED["logits"].reshape(3, 2, 3))
    results = []
    for cell in (copy.deepcopy(net), twin):
        apply, params, state = ms.pure(cell)
        grads = jax.jit(jax.grad(lambda params: apply(params, state, x)[0].sum()))(params)  # noqa: B023
        loss = nn.WithLossCell(cell, nn.CrossEntropyLoss())
        step = ms.jit(nn.TrainOneStepCell(loss, nn.SGD(cell.trainable_params(), 0.1)))
        results.append([grads, step(x, y), step(x, y), values_of(cell)])
    assert_close(*results)
    assert results[0][2] < results[0][1]
    assert_close(values_of(nn.GraphCell(graph)), values_of(net), 0)


def test_bad_arguments(tmp_path):
    graph = ms.load(NET)
    for kind, cause, call in [
        (ValueError, "ends in '.mindir'", lambda: ms.load(DATA / "train.ckpt")),
        (ValueError, "does not exist", lambda: ms.load(tmp_path / "absent.mindir")),
        (RuntimeError, "not encrypted", lambda: ms.load(NET, dec_key=bytes(16))),
        (TypeError, "'graph'", lambda: nn.GraphCell(str(NET))),
        (ValueError, "fc.bias", lambda: nn.GraphCell(graph, {"fc.bias": ops.ones(2)})),
        (RuntimeError, "takes 1 inputs", lambda: nn.GraphCell(graph)()),
        (RuntimeError, "input 0", lambda: nn.GraphCell(graph)(ops.ones(3))),
    ]:
        with pytest.raises(kind, match=cause):
            call()


def rename_primitives(model):
    for primitive in model.primitives:
        primitive.op_type = {"ReLU": "PyExecute", "MaxPool": "Print\x1b"}.get(primitive.op_type, primitive.op_type)


def test_unknown_primitives_are_listed(tmp_path, capsys):
    path = edited(tmp_path, rename_primitives)
    with pytest.raises(NotImplementedError, match=r"Print.*PyExecute"):
        ms.load(path)
    assert main(["inspect", str(path)]) == 0
    shown = " ".join(capsys.readouterr().out.split())
    assert shown.startswith(
        "Inputs: x Float32 (6, 1, 8, 8) Outputs: output_0 Float32 (6, 3) Parameters: conv.weight Float32"
    )
    assert "7 parameters, 103 elements" in shown
    assert shown.endswith(r"cannot run: Print\x1b, PyExecute")
    assert not {"Print", "TensorDump", "Custom", "ScalarSummary", "HookBackward", "Scan"} & set(PRIMITIVES)


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda model: model.ClearField("graph"), "no graph"),
        (lambda model: model.graph.node.pop(5), "does not define"),
        (lambda model: model.graph.parameter[0].dims.append(2**40), "cannot have 144 bytes"),
        (lambda model: setattr(model.graph.parameter[0], "data_type", 99), "unknown dtype"),
        (lambda model: setattr(model, "little_endian", False), "big-endian"),
    ],
)
def test_damage_is_named(edit, cause, tmp_path):
    with pytest.raises(RuntimeError, match=f"net.mindir.*{cause}"):
        ms.load(edited(tmp_path, edit))


@pytest.mark.parametrize(
    ("location", "offset", "cause"),
    [
        ("../secret", 0, "outside the model's folder"),
        ("{}/secret", 0, "outside the model's folder"),
        ("link", 0, "outside the model's folder"),
        ("absent", 0, "missing"),
        ("data", 100, "cut short"),
        ("data", -1, "overlaps"),
    ],
)
def test_external_data_must_be_whole_and_in_the_folder(location, offset, cause, tmp_path, capsys):
    def point(model):
        place = model.graph.parameter[0].external_data
        place.location, place.offset, place.length = location.format(tmp_path), offset, 144

    (folder := tmp_path / "model").mkdir()
    for path in (tmp_path / "secret", folder / "data"):
        path.write_bytes(bytes(200))
    (folder / "link").symlink_to(tmp_path / "secret")
    with pytest.raises(RuntimeError, match=cause):
        ms.load(edited(folder, point))
    if offset >= 0:
        assert (main(["inspect", str(folder / "net.mindir")]), cause in capsys.readouterr().err) == (1, True)


def test_any_cut_is_refused_and_any_changed_byte_loads_or_is_refused(tmp_path):
    whole, path, rng = NET.read_bytes(), tmp_path / "net.mindir", random.Random(0)
    for length in [*rng.sample(range(len(whole)), 100), 0, len(whole) - 2]:
        path.write_bytes(whole[:length])
        with pytest.raises(RuntimeError, match="Cannot load the model"):
            ms.load(path)
    refused = 0
    for _ in range(400):
        changed = bytearray(whole)
        changed[rng.randrange(len(whole))] = rng.randrange(256)
        path.write_bytes(changed)
        try:
            nn.GraphCell(ms.load(path))
        except RuntimeError as error:
            refused += 1
            assert str(path) in str(error)
    assert 100 < refused < 400
