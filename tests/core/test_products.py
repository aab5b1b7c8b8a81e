"""The precision of Float32 products, as XLA is asked for it. A CPU computes in full whatever it is asked."""

import re
import types

import jax
import numpy as np
import pytest
from support import kernels_run, programs_of, random_tensor, rounding_products

import msjax as ms
from msjax import nn, ops
from msjax._backend import lowering, precision
from msjax.device_context.gpu import op_precision

BOTH = {"conv_general_dilated", "dot_general"}


@pytest.fixture(autouse=True)
def default_switches():
    ms.set_context(matmul_allow_tf32=False, conv_allow_tf32=True)
    precision.switches.set_global(precision.Switches())
    yield
    ms.set_context(matmul_allow_tf32=False, gpu_config={})


def pretend(monkeypatch, platform):
    device = types.SimpleNamespace(platform=platform)
    monkeypatch.setattr(precision, "ways", types.SimpleNamespace(default_device=lambda: device))
    jax.clear_caches()


def network():
    return nn.SequentialCell(nn.Conv2d(2, 3, 3), nn.Conv2dTranspose(3, 2, 3), nn.Dense(4, 4))


def own_jitted_gradient(net):
    apply, params, state = ms.pure(net)
    x = np.ones((1, 2, 4, 4), np.float32)
    jitted = jax.jit(jax.grad(lambda params: apply(params, state, x)[0].sum()))
    return lambda: jitted.trace(params)


@pytest.mark.parametrize(("platform", "lowered_for", "tf32"), [("gpu", "cuda", {"convolution"}), ("tpu", "tpu", set())])
def test_by_default_only_a_gpus_convolutions_round(monkeypatch, request, platform, lowered_for, tf32):
    request.addfinalizer(jax.clear_caches)
    pretend(monkeypatch, platform)
    text = own_jitted_gradient(network())().lower(lowering_platforms=(lowered_for,)).as_text()
    products = re.findall(r"stablehlo\.(dot_general|convolution)\b(.*)", text)
    assert len(products) == 7
    assert {name for name, rest in products if "HIGHEST" not in rest} == tf32
    assert jax.default_matmul_precision.value is None


def in_own_jit(net, monkeypatch):
    trace = own_jitted_gradient(net)
    return lambda: [trace().jaxpr]


def in_a_program(net, monkeypatch):
    gradient = ms.jit(ms.grad(net, None, net.trainable_params()))

    def jaxprs():
        before = programs_of(gradient.__wrapped__)
        gradient(random_tensor(1, 2, 4, 4))
        return [program.jaxpr for program in programs_of(gradient.__wrapped__) if program not in before]

    return jaxprs


def eagerly(net, monkeypatch, way="compiled"):
    compiled, rewritten = [], lowering.rewritten
    monkeypatch.setattr(lowering, "rewritten", lambda jaxpr: compiled.append(jaxpr) or rewritten(jaxpr))

    def jaxprs():
        compiled.clear()
        with kernels_run(way):
            ms.grad(net, None, net.trainable_params())(random_tensor(1, 2, 4, 4))
        return compiled

    return jaxprs


def on_padded_buffers(net, monkeypatch):
    return eagerly(net, monkeypatch, "padded")


@pytest.mark.parametrize("way", [in_own_jit, in_a_program, eagerly, on_padded_buffers])
def test_the_switches_take_effect_at_the_next_call(way, monkeypatch):
    jaxprs = way(network(), monkeypatch)

    def rounded():
        return {name for jaxpr in jaxprs() for name in rounding_products(jaxpr)}

    op_precision.conv_allow_tf32(False)
    assert rounded() == set()
    op_precision.matmul_allow_tf32(True)
    assert rounded() == {"dot_general"}
    ms.set_context(gpu_config={"conv_allow_tf32": True, "conv_fprop_algo": "performance"})
    assert rounded() == BOTH
    assert ms.get_context("matmul_allow_tf32") is ms.get_context("conv_allow_tf32") is True


@pytest.mark.parametrize(("allowed", "chosen", "rounded"), [(True, "highest", set()), (False, "default", BOTH)])
def test_jaxs_own_setting_comes_first(allowed, chosen, rounded):
    ms.set_context(gpu_config={"matmul_allow_tf32": allowed, "conv_allow_tf32": allowed})
    with jax.default_matmul_precision(chosen):
        assert set(rounding_products(own_jitted_gradient(network())().jaxpr)) == rounded


@pytest.mark.parametrize("dtype", [ms.float16, ms.float32])
def test_decompositions_never_round(dtype):
    op_precision.matmul_allow_tf32(True)
    jaxpr = jax.make_jaxpr(ops.matrix_exp)(ops.eye(3, dtype=dtype))
    assert "dot_general" in str(jaxpr) and rounding_products(jaxpr) == []


def test_half_precision_keeps_its_speed():
    net = nn.MultiheadAttention(8, 2).to_float(ms.float16)
    apply, params, state = ms.pure(net)
    x = np.ones((3, 1, 8), np.float16)
    text = str(jax.make_jaxpr(jax.grad(lambda params: apply(params, state, x, x, x)[0][0].sum()))(params))
    assert "dot_general" in text and "HIGHEST" not in text


def test_a_product_on_this_device_is_as_close_as_float32_allows(mode):
    net, x = nn.Dense(512, 512, has_bias=False), random_tensor(256, 512)
    y, pull = ms.vjp(net, x)
    weight, values = net.weight.asnumpy().astype(float), x.asnumpy().astype(float)
    np.testing.assert_allclose(y.asnumpy(), values @ weight.T, atol=2e-5)  # TF32 is 1e-3 off
    np.testing.assert_allclose(pull(x)[0].asnumpy(), values @ weight, atol=2e-5)


def test_bad_switches_are_named():
    with pytest.raises(ValueError, match="matmul_tf32"):
        ms.set_context(gpu_config={"matmul_tf32": True})
    with pytest.raises(ValueError, match="conv_allow_tf32"):
        ms.set_context(gpu_config={"matmul_allow_tf32": True, "conv_allow_tf32": "no"})
    with pytest.raises(TypeError, match="gpu_config"):
        ms.set_context(gpu_config=3)
    with pytest.raises(TypeError, match="value"):
        op_precision.matmul_allow_tf32(3)
    assert ms.get_context("matmul_allow_tf32") is False
