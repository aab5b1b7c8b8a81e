"""The options that XLA gets."""

import jax
import numpy as np
import pytest
from support import compilations, kernels_run, random_tensor

import msjax as ms
from msjax import Tensor, nn, ops
from msjax._backend import compiler, lowering


@pytest.fixture
def as_on_a_gpu(monkeypatch):
    monkeypatch.setattr(compiler, "platform", lambda: "gpu")
    monkeypatch.setenv("XLA_FLAGS", "")


@pytest.mark.parametrize("dtype", [ms.float16, ms.bfloat16])
def test_compiled_code_rounds_and_overflows_where_its_lines_do(dtype):
    def chain(x):
        half = x.astype(dtype)
        return half.float(), ((half * 3 + 1) * 7).float(), (half * half / half).float()

    x = Tensor([1 / 3, 300.0, 70000.0])
    with np.errstate(all="ignore"):
        half = x.asnumpy().astype(ms.dtype_to_nptype(dtype))
        three, one, seven = np.array([3, 1, 7], half.dtype)
        expected = half, (half * three + one) * seven, half * half / half
    np.testing.assert_array_equal([each.asnumpy() for each in ms.jit(chain)(x)], np.array(expected, np.float32))


def test_xla_knows_the_options_for_a_gpu(as_on_a_gpu):
    ms.set_deterministic(True)
    options = compiler.options()
    assert options["xla_gpu_deterministic_ops"] and not options["xla_gpu_enable_triton_gemm"]
    assert jax.jit(lambda x: x + 1, compiler_options=options)(1) == 2


@pytest.mark.skipif(compiler.platform() != "cpu" or jax.__version_info__ >= (0, 13), reason="XLA's own choice stands")
def test_ynnpack_takes_products_and_no_convolutions():
    def takes(function, *shapes):
        lowered = lowering.final_jit(function).lower(*(np.ones(shape, np.float32) for shape in shapes))
        return "ynn_fusion" in lowered.compile().as_text()

    assert takes(jax.lax.dot, (64, 64), (64, 64))
    assert not takes(lambda x, w: jax.lax.conv(x, w, (1, 1), "SAME"), (2, 32, 8, 8), (32, 32, 3, 3))


def test_a_flag_of_the_users_own_stands(as_on_a_gpu, monkeypatch):
    monkeypatch.setenv("XLA_FLAGS", "--xla_gpu_enable_triton_gemm=true")
    assert "xla_gpu_enable_triton_gemm" not in compiler.options()
    assert "xla_allow_excess_precision" in compiler.options()


@pytest.mark.parametrize("transform", [lambda net: net, ms.jit, ms.grad], ids=["eager", "jit", "grad"])
def test_determinism_reaches_code_that_was_compiled_before(transform):
    function, x = transform(nn.Dense(19, 23, has_bias=False)), random_tensor(2, 19)
    with kernels_run("compiled"):
        function(x).asnumpy()
        ms.set_context(deterministic="ON")
        with compilations() as compiled:
            function(x).asnumpy()
    assert compiled and ms.get_context("deterministic") == "ON"


def test_deterministic_sums_repeat_to_the_bit():
    ms.set_deterministic(True)
    rows, places = random_tensor(20_000, 8), Tensor(np.arange(20_000, dtype=np.int32) % 3)
    with kernels_run("compiled"):
        sums = {ops.unsorted_segment_sum(rows, places, 3).asnumpy().tobytes() for _ in range(5)}
    assert len(sums) == 1
