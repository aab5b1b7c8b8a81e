"""Exporting branches, loops, scatters, and sizes that are unknown or depend on values."""

import runpy

import jax
import numpy as np
import onnx
import pytest
from exporting import FORMATS, file_runner
from support import ROOT, assert_close, random_tensor

import msjax as ms
from msjax import nn, ops

nets = runpy.run_path(str(ROOT / "tests" / "files" / "dynamic_nets.py"))
ROWS = ms.Tensor(shape=[None, 3], dtype=ms.float32)


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def exported(net, *inputs, file_format="ONNX"):
    ms.export(net, *inputs, file_name="net", file_format=file_format)
    return file_runner(file_format)


@pytest.mark.parametrize("file_format", FORMATS)
@pytest.mark.parametrize("name", nets["NETS"])
def test_files_compute_what_the_net_does_for_all_sizes(name, file_format):
    ms.set_seed(1)
    make, cases = nets["NETS"][name]
    net = make()
    if file_format == "STABLEHLO" and name in ("selecting", "suppressing"):
        with pytest.raises(NotImplementedError, match=r"shape depends on values.*dynamic_nets\.py"):
            exported(net, *nets["placeholders"](name), file_format=file_format)
        return
    run = exported(net, *nets["placeholders"](name), file_format=file_format)
    for arrays in cases:
        expected, found = jax.tree.leaves(net(*map(ms.Tensor, arrays))), run(*arrays)
        assert [(y.shape, y.dtype) for y in found] == [(y.shape, y.dtype) for y in expected]
        assert_close(found, expected)


def test_the_decoder_stops_after_different_numbers_of_turns():
    ms.set_seed(1)
    make, cases = nets["NETS"]["decoder"]
    net = make()
    assert len({int(net(ms.Tensor(prompt))[2]) for (prompt,) in cases}) > 1


def checking(x):
    assert x.shape[0] <= 8
    if x.shape[0] % 2:
        raise ValueError("odd")
    return -x


@pytest.mark.parametrize("file_format", FORMATS)
@pytest.mark.parametrize(
    ("net", "inputs", "fit", "unfit", "needs"),
    [
        (ops.add, [ROWS, ROWS], [2, 2], [2, 1], "other_0 is input_0"),
        (lambda x: x.view(-1, 6), [ROWS], [4], [3], "x_0 is a multiple of 2"),
        (lambda x: x[2], [ROWS], [3], [2], "x_0 is at least 3"),
        (lambda x: x + ops.ones((5, 3))[: len(x)], [ROWS], [5], [6], "x_0 is at most 5"),
        (lambda x, y, z: ops.cat([x, y]) + z, [ROWS] * 3, [1, 2, 3], [1, 2, 4], r"z_0 is (x_0 \+ y_0|y_0 \+ x_0)"),
        (checking, [ROWS], [8], [10], "x_0 is at most 8"),
        (checking, [ROWS], [2], [3], "x_0 is a multiple of 2"),
        (ops.neg, [ms.Tensor(shape=[ms.Symbol(divisor=4, remainder=1), 3], dtype=ms.float32)], [1], [4], "plus 1"),
    ],
)
def test_a_file_refuses_the_sizes_that_its_trace_does_not_cover(net, inputs, fit, unfit, needs, file_format):
    run = exported(net, *inputs, file_format=file_format)
    tensors = [random_tensor(count, 3) for count in fit]
    assert_close(run(*(x.asnumpy() for x in tensors)), [net(*tensors)])
    with pytest.raises(
        Exception, match="[Ii]nput shapes|Division|refining shapes" if file_format == "STABLEHLO" else needs
    ):
        run(*(np.ones((count, 3), np.float32) for count in unfit))


@pytest.mark.parametrize(
    "net",
    [
        lambda x: x if x.shape[0] == 7 else -x,
        lambda x: x if x.shape == (1, 3) else -x,
        lambda x: x if len(x) in (2, 3) else -x,
        lambda x: x if len(x) < 100_000 else -x,
        lambda x: x * {4: 2}.get(len(x), 1),
        lambda x: x if len(x) % 2 else -x,
        lambda x: x[: min(len(x), 5)],
    ],
)
def test_a_branch_on_an_unknown_size_is_refused(net, tmp_path):
    with pytest.raises(NotImplementedError, match=r"comparison of an unknown size.*test_export_dynamic\.py"):
        exported(net, ROWS)
    assert not list(tmp_path.iterdir())
    assert "len" not in globals()
    size = jax.export.symbolic_shape("n")[0]
    with pytest.raises(jax.errors.InconclusiveDimensionOperation):
        size < 5  # noqa: B015


def test_symbols_make_comparisons_certain():
    rows = ms.Tensor(shape=[ms.Symbol(min=2, unique=True), 3], dtype=ms.float32)
    run = exported(lambda x, y: x if len(x) == 1 or x.shape != y.shape else -y, rows, rows)
    x = np.ones((2, 3), np.float32)
    assert_close(run(x, x), [-x])
    with pytest.raises(Exception, match="x_0 is at least 2"):
        run(x[:1], x[:1])


@pytest.mark.parametrize(("steps", "loops"), [(3, 0), (2000, 1)])
def test_a_long_recurrent_layer_is_a_loop(steps, loops):
    net, x = nn.LSTM(2, 3), random_tensor(steps, 1, 2)
    assert_close(exported(net, x)(x.asnumpy()), jax.tree.leaves(net(x)))
    assert [node.op_type for node in onnx.load("net.onnx").graph.node].count("Loop") == loops
