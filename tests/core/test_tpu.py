"""The ways around what a TPU lacks, tried on another device."""

import functools
import importlib.util

import jax
import numpy as np
import pytest
from support import assert_close, is_on_cpu, kernels_run, programs_of, random_tensor

import msjax as ms
from msjax import _cli, nn, ops
from msjax._backend import extend, rewriting, tpu
from msjax._backend.eager import runners

pytestmark = pytest.mark.skipif(not is_on_cpu(), reason="the rules are tried on a CPU")


def with_the_rules(function, *inputs):
    """The flat results of a program under the TPU's rules and without them, and its text under them."""
    ms.jit(function)(*inputs)
    jaxpr, arrays = programs_of(function)[0].jaxpr, [each._read() for each in inputs]
    arrays = [np.zeros(aval.shape, aval.dtype) for aval in jaxpr.in_avals[: -len(arrays)]] + arrays
    plain, here = (
        jax.jit(functools.partial(extend.evaluate, each))
        for each in (jaxpr, rewriting.rewriter("cpu", tpu.RULES)(jaxpr))
    )
    with jax.enable_x64(True):
        return here(arrays), plain(arrays), here.lower(arrays).as_text()


def test_a_program_asks_the_host_for_eigenvalues():
    x = random_tensor(3, 4, 4)
    x[1, 0, 0] = float("nan")
    found, expected, text = with_the_rules(lambda x: (ops.eig(x)[0], ops.eig(x)[1].abs(), ops.eigvals(x)), x)
    for each, wanted in zip(found, expected, strict=True):
        assert np.isnan(each[1]).all()
        np.testing.assert_allclose(each[::2], wanted[::2], atol=1e-5)
    assert "callback" in text


def test_indices_are_narrowed():
    def lookup(table, ids):
        return ms.value_and_grad(lambda table: (table[ids] ** 2).sum() + ops.gather(table, ids.abs(), 1).sum())(table)

    found, expected, text = with_the_rules(lookup, random_tensor(5, 6), ms.Tensor([4, -1, 0, 2]))
    assert_close(found, expected, 0)
    uses = [line for line in text.splitlines() if "stablehlo.gather" in line or line.strip().startswith("}) : (")]
    assert len(uses) >= 3 and not any("xi64>" in line.rpartition(" : ")[2] for line in uses)


def test_eager_kernels_that_it_lacks_run_on_the_cpu(monkeypatch):
    x, moved, on_cpu = random_tensor(64, 64), [], runners.on_cpu
    monkeypatch.setattr(tpu, "is_in_use", lambda: True)
    monkeypatch.setattr(runners, "on_cpu", lambda call: moved.append(call.family.name) or on_cpu(call))
    with kernels_run("padded"):
        y = nn.Dense(64, 64)(x)
        spectrum = ops.fft(y)
        assert moved == []
        values, slope = ops.eigvals(y), ms.grad(lambda y: ops.fft(y).abs().square().sum())(y.double())
        assert_close(ops.fft(y.double()).abs().float(), spectrum.abs(), 1e-4)
    assert {"eigvals", "fft"} <= set(moved)
    assert values.asnumpy().sum().real == pytest.approx(y.asnumpy().trace(), abs=1e-3)
    assert_close(slope, 128 * y.double())


def test_ranks_on_one_tpu_host_are_refused(monkeypatch, capsys):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: name)
    monkeypatch.setattr(jax, "default_backend", lambda: "tpu")
    with pytest.raises(SystemExit):
        _cli.main(["run", "--nproc", "2", __file__])
    assert "--nproc cannot split the chips of a TPU" in capsys.readouterr().err
