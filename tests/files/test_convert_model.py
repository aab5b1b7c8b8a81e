"""`msjax convert` for models."""

import random
import re
import runpy

import jax
import numpy as np
import pytest
from exporting import file_runner
from support import ROOT, assert_close

import msjax as ms
from msjax import nn
from msjax._cli import conversion, main

DATA = ROOT / "tests" / "data" / "mindir"
nets = runpy.run_path(str(ROOT / "tests" / "files" / "dynamic_nets.py"))


@pytest.fixture
def convert(tmp_path, monkeypatch, capsys):
    """Gives the difference that is reported, as a share of the largest result."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        status, printed = main(["convert", *map(str, arguments)]), capsys.readouterr()
        if status:
            raise RuntimeError(printed.err)
        largest, scale = re.search(r"source is (\S+), in results of up to (\S+),", printed.out).groups()
        return float(largest) / float(scale)

    return run


@pytest.mark.parametrize("suffix", ["onnx", "stablehlo"])
@pytest.mark.parametrize("name", ["images", "resizing", "text", "searching"])
def test_what_mindspore_wrote(name, suffix, convert):
    assert convert(DATA / f"{name}.mindir", f"net.{suffix}") < 1e-5


@pytest.mark.parametrize("name", ["pyramid", "any_image", "decoder", "branching", "selecting"])
def test_branches_loops_and_unknown_sizes_are_kept(name, convert):
    ms.set_seed(1)
    make, cases = nets["NETS"][name]
    net = make()
    ms.export(net, *nets["placeholders"](name), file_name="net", file_format="MINDIR")
    assert convert("--fmk=MINDIR", "--modelFile=net.mindir", "--outputFile=net") < 1e-5
    run = file_runner("ONNX")
    for arrays in cases:
        assert_close(run(*arrays), jax.tree.leaves(net(*map(ms.Tensor, arrays))))


def export_layers():
    net = nn.SequentialCell(nn.Conv2d(3, 8, 3), nn.ReLU(), nn.Flatten(), nn.Dense(128, 256), nn.Dense(256, 64))
    ms.export(net, ms.Tensor(shape=[None, 3, 4, 4], dtype=ms.float32), file_name="net", file_format="MINDIR")
    return net


@pytest.mark.parametrize(
    ("flag", "target", "share", "error"),
    [
        ("--fp16=on", "net.onnx", 0.55, 5e-3),
        ("--weights=float16", "small.mindir", 0.55, 5e-3),
        ("--weights=int8", "net.onnx", 0.3, 0.1),
        ("--configFile=quant.cfg", "net.onnx", 0.3, 0.1),
    ],
)
def test_smaller_weights(flag, target, share, error, convert, tmp_path):
    export_layers()
    (tmp_path / "quant.cfg").write_bytes(
        b"\xef\xbb\xbf[common_quant_param]\r\n# 8 bits\r\nquant_type = WEIGHT_QUANT\r\n"
    )
    assert 1e-5 < convert("net.mindir", target, flag) < error
    assert (tmp_path / target).stat().st_size < share * (tmp_path / "net.mindir").stat().st_size
    if target == "net.onnx":
        assert file_runner("ONNX")(np.ones((5, 3, 4, 4), np.float32))[0].dtype == np.float32


def test_a_fixed_shape_with_channels_last_and_given_samples(convert):
    net, x = export_layers(), nets["floats"](2, 4, 4, 3)
    np.savez("samples", input_data=x)
    flags = "--inputShape=input_data:2,3,4,4", "--inputDataFormat=NHWC", "--samples=samples.npz"
    assert convert("net.mindir", "net.onnx", *flags) < 1e-5
    assert_close(file_runner("ONNX")(x), [net(ms.Tensor(x.transpose(0, 3, 1, 2)))])


def test_refusals_write_nothing(convert, tmp_path):
    export_layers()
    (tmp_path / "full.cfg").write_text("[common_quant_param]\nquant_type=FULL_QUANT")
    before = set(tmp_path.iterdir())
    for cause, *arguments in [
        ("--force", "net.mindir"),
        ("no input 'y'", "a.onnx", "--inputShape=y:1"),
        ("has the shape", "a.onnx", "--inputShape=input_data:1,3,5,5"),
        ("must be ONNX", "a.stablehlo", "--weights=int8"),
        ("FULL_QUANT", "a.onnx", "--configFile=full.cfg"),
    ]:
        with pytest.raises(RuntimeError, match=cause):
            convert("net.mindir", *arguments)
    for arguments in (["a.ms"], ["a.onnx", "--fmk=TF"], ["a.onnx", "--fp16=on", "--weights=int8"], []):
        with pytest.raises(SystemExit):
            convert("net.mindir", *arguments)
    assert set(tmp_path.iterdir()) == before


def test_shapes_are_read_as_they_were_written():
    rng = random.Random(0)
    for _ in range(200):
        names = ["".join(rng.choices("ab:_/.0", k=rng.randint(1, 5))) for _ in range(rng.randint(1, 3))]
        shapes = {name: tuple(rng.choices(range(-1, 999), k=rng.randint(1, 4))) for name in names}
        parts = [f"{name}:{rng.choice([',', ', ']).join(map(str, shape))}" for name, shape in shapes.items()]
        assert conversion._shapes(rng.choice([";", "; "]).join(parts) + rng.choice(["", ";"])) == shapes
