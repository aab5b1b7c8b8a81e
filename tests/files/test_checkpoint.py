"""The `.ckpt` format, against files that MindSpore wrote."""

import numpy as np
import pytest
from support import DATA, ConvNet, assert_close, train_step, values_of

import msjax as ms
from msjax import Parameter, nn, ops
from msjax.checkpoint import _ckpt

EXTRAS = {"epoch": 3, "best": 0.1, "done": True, "note": "héllo ✓", "ids": np.array([[1, 2], [3, 4]], np.int32)}


@pytest.mark.parametrize(("name", "crc"), [("train.ckpt", False), ("train_crc.ckpt", True)])
def test_saving_gives_mindspores_bytes(tmp_path, name, crc):
    step = train_step(ConvNet())
    ms.load_checkpoint(DATA / name, step, crc_check=crc)
    ms.save_checkpoint(step, tmp_path / "net", append_dict=EXTRAS, crc_check=crc)
    assert (tmp_path / "net.ckpt").read_bytes() == (DATA / name).read_bytes()


def test_every_dtype(tmp_path):
    loaded, expected = ms.load_checkpoint(DATA / "dtypes.ckpt"), np.load(DATA / "dtypes.npz")
    assert len(loaded) == 16
    for name, parameter in loaded.items():
        values = (parameter.astype(ms.float32) if name == "bfloat16" else parameter).asnumpy()
        np.testing.assert_array_equal(values, expected[name], strict=True)
    ms.save_checkpoint(loaded, tmp_path / "again.ckpt")
    assert (tmp_path / "again.ckpt").read_bytes() == (DATA / "dtypes.ckpt").read_bytes()


def test_slices_empty_tensors_and_empty_text_come_back(tmp_path, monkeypatch):
    monkeypatch.setattr(_ckpt, "SLICE_BYTES", 12)
    entries = {"big": ops.arange(10), "empty": ops.zeros((0, 3)), "none": ops.zeros(0), "text": ""}
    path = tmp_path / "a földer" / "x y.ckpt"
    ms.save_checkpoint(entries, path)
    loaded = ms.load_checkpoint(path)
    assert (path.read_bytes().count(b"big"), loaded.pop("text"), entries.pop("text")) == (7, "", "")
    assert_close(*({name: tensor.asnumpy() for name, tensor in each.items()} for each in (loaded, entries)), 0)


@pytest.mark.parametrize(
    ("options", "names"),
    [
        ({"specify_prefix": "fc"}, ["fc.weight", "fc.bias"]),
        (
            {"specify_prefix": ["fc", "conv"], "filter_prefix": "fc.w", "choice_func": lambda _: False},
            ["conv.weight", "fc.bias"],
        ),
        ({"choice_func": lambda name: name == "note"}, ["note"]),
    ],
)
def test_choosing_entries(options, names):
    assert list(ms.load_checkpoint(DATA / "train.ckpt", **options)) == names


def test_a_prefix_in_the_file_is_found_unless_strict():
    net, values = nn.Dense(1, 1), {"net.weight": Parameter([[5.0]]), "net.bias": Parameter(np.array([6.0]))}
    assert ms.load_param_into_net(net, values, strict_load=True) == (["weight", "bias"], list(values))
    assert ms.load_param_into_net(net, values) == ([], list(values))
    assert (net.weight.item(), net.bias.item(), net.bias.dtype) == (5, 6, ms.float32)


def test_all_mismatches_are_reported_and_nothing_is_loaded():
    net = ConvNet()
    before = values_of(net)
    values = {"conv.weight": ops.ones((4, 1, 3, 3)), "fc.weight": ops.ones((3, 2)), "fc.bias": ops.ones(3, ms.int32)}
    with pytest.raises(RuntimeError, match=r"'fc.weight' has shape \(3, 16\).*\(3, 2\).*\n.*'fc.bias' has dtype"):
        ms.load_param_into_net(net, values)
    assert_close(values_of(net), before, 0)


def test_clashing_names_lose_nothing(tmp_path):
    net = nn.Cell()
    net.inner = nn.Cell()
    net.inner.fc, net.fc = nn.Dense(1, 1), nn.Dense(1, 1)
    ms.save_checkpoint(net, tmp_path / "net.ckpt")
    assert list(ms.load_checkpoint(tmp_path / "net.ckpt")) == [
        "inner.fc.weight",
        "inner.fc.bias",
        "fc.weight",
        "fc.bias",
    ]


def test_a_failed_save_leaves_the_previous_file(tmp_path):
    path = tmp_path / "net.ckpt"
    ms.save_checkpoint({"w": ops.ones(2)}, path)
    with pytest.raises(TypeError, match="'bad'"):
        ms.save_checkpoint({"w": ops.zeros(2), "bad": object()}, path)
    assert (ms.load_checkpoint(path)["w"].tolist(), list(tmp_path.iterdir())) == ([1, 1], [path])


def test_other_files_are_named_with_the_cause(tmp_path):
    with pytest.raises(ValueError, match=r"train_gcm\.ckpt.*encrypted"):
        ms.load_checkpoint(DATA / "train_gcm.ckpt")
    with pytest.raises(ValueError, match="does not exist"):
        ms.load_checkpoint(tmp_path / "absent.ckpt")


def test_damage_is_a_value_error_that_names_the_file(tmp_path):
    whole, path = (DATA / "train_crc.ckpt").read_bytes(), tmp_path / "damaged.ckpt"
    random = np.random.default_rng(0)
    for _ in range(300):
        damaged = bytearray(whole)
        damaged[random.integers(len(whole))] ^= random.integers(1, 256)
        path.write_bytes(damaged)
        with pytest.raises(ValueError, match=r"damaged\.ckpt"):
            ms.load_checkpoint(path, crc_check=True, specify_prefix="note")
    for content in (whole[:-30], whole[:1], b"\x0a" + b"\xff" * 8 + b"\x7f"):
        path.write_bytes(content)
        with pytest.raises(ValueError, match="cut short"):
            ms.load_checkpoint(path)


def test_threads_share_large_reads_and_writes(tmp_path, monkeypatch):
    monkeypatch.setattr("msjax.checkpoint._transfers.SHARED_BYTES", 9)
    ms.save_checkpoint(ms.load_checkpoint(DATA / "train_crc.ckpt", crc_check=True), tmp_path / "x")
    assert (tmp_path / "x.ckpt").read_bytes() == (DATA / "train.ckpt").read_bytes()


def test_a_save_waits_for_the_disk_before_it_replaces_a_file(tmp_path, monkeypatch):
    path, sizes = tmp_path / "w.ckpt", []
    ms.save_checkpoint({"w": ms.Tensor([1.0])}, path)
    old = path.stat().st_size
    monkeypatch.setattr("os.fsync", lambda _: sizes.append(path.stat().st_size))
    ms.save_checkpoint({"w": ms.Tensor([1.0, 2.0])}, path)
    assert sizes == [old, path.stat().st_size]


def test_a_parameter_of_the_network_may_be_appended_again_but_no_other_under_its_name(tmp_path):
    net, path = nn.Dense(1, 1), tmp_path / "net.ckpt"
    ms.save_checkpoint(net, path, append_dict={"bias": net.bias})
    assert list(ms.load_checkpoint(path)) == ["weight", "bias"]
    with pytest.raises(ValueError, match="two entries"):
        ms.save_checkpoint(net, path, append_dict={"bias": net.weight})
