"""What replaces JAX's primitives on CPU gives their results."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax
from support import assert_close, run_python

import msjax as ms
from msjax import nn, ops
from msjax._backend import extend, lowering


@pytest.fixture(autouse=True)
def on_the_cpu():
    with jax.default_device(jax.devices("cpu")[0]):
        yield


def with_gradients(function):
    def run(*arrays):
        y, pull = jax.vjp(function, *arrays)
        return y, pull((jnp.arange(y.size) % 5).astype(y.dtype).reshape(y.shape))

    return run


def compare(function, *shapes, dtype=np.float32):
    """The text of the rewritten program. Small integers keep sums exact, and give pooling ties."""
    arrays = [np.random.default_rng(0).integers(-2, 3, shape).astype(dtype) for shape in shapes]
    lowered = lowering.final_jit(with_gradients(function)).lower(*arrays)
    found, expected = lowered.compile()(*arrays), jax.jit(with_gradients(function))(*arrays)
    assert {leaf.dtype for leaf in jax.tree.leaves(found)} == {np.dtype(dtype)}
    assert_close(*jax.tree.map(lambda x: np.asarray(x, np.float32), (found, expected)))
    return lowered.as_text()


CONVOLUTIONS = {  # the image, the weight, stride, padding, other settings, and how many of the three stay convolutions
    "depthwise": ((2, 3, 7, 6), (3, 1, 3, 2), (2, 1), ((1, 2), (0, 1)), {"feature_group_count": 3}, 0),
    "multiplier": ((2, 2, 9), (4, 1, 3), (2,), ((1, -1),), {"feature_group_count": 2, "rhs_dilation": (2,)}, 1),
    "one channel": ((2, 1, 6, 5), (3, 1, 2, 2), (1, 1), "VALID", {}, 2),
    "pointwise": ((2, 3, 4, 5), (2, 3, 1, 1), (1, 1), "VALID", {}, 0),
    "strided pointwise": ((2, 3, 4, 5), (2, 3, 1, 1), (2, 2), "VALID", {}, 0),
    "small image": ((2, 26, 4, 3), (27, 26, 3, 2), (2, 1), ((1, 1), (1, 0)), {}, 0),
    "small, dilated": ((2, 9, 3), (10, 9, 2), (1,), ((2, 0),), {"lhs_dilation": (2,), "rhs_dilation": (2,)}, 0),
    "shifts": ((4, 16, 6, 5), (17, 16, 3, 2), (1, 1), ((3, 0), (-1, 2)), {}, 2),
    "strided shifts": ((2, 16, 9, 8), (16, 16, 2, 3), (2, 3), ((1, 0), (2, 2)), {}, 2),
    "shifts, strided across": ((3, 16, 5, 7), (16, 16, 3, 2), (1, 2), "VALID", {}, 2),
    "grouped": ((2, 4, 5, 5), (6, 2, 3, 3), (1, 2), "SAME", {"feature_group_count": 2}, 3),
    "channels last": ((2, 5, 4, 3), (2, 2, 3, 4), (1, 1), "SAME", {"dimension_numbers": ("NHWC", "HWIO", "NHWC")}, 3),
}


@pytest.mark.parametrize("name", CONVOLUTIONS)
def test_a_convolution_and_its_gradients(name, monkeypatch):
    monkeypatch.setattr("msjax._kernels.cpu.convolution._PART_ELEMENTS", 1000)
    monkeypatch.setattr("msjax._kernels.cpu.convolution._FEWEST_SHIFTED_PIXELS", 1)
    image, weight, stride, padding, settings, remaining = CONVOLUTIONS[name]
    dtype = jnp.bfloat16 if name in ("depthwise", "pointwise") else np.float32
    text = compare(lambda x, w: lax.conv_general_dilated(x, w, stride, padding, **settings), image, weight, dtype=dtype)
    assert text.count("stablehlo.convolution") == remaining + ("shifts" in name and jax.__version_info__ >= (0, 12))


@pytest.mark.parametrize(
    ("image", "window", "stride", "padding"),
    [
        ((7, 6), (2, 2), (2, 2), ((0, 0), (0, 0))),
        ((7, 8), (3, 2), (2, 1), ((1, 1), (0, 1))),
        ((9,), (2,), (3,), ((1, 0),)),
    ],
)
def test_max_pooling_and_its_gradient(image, window, stride, padding):
    geometry = (1, 1, *window), (1, 1, *stride), ((0, 0), (0, 0), *padding)
    text = compare(lambda x: lax.reduce_window(x, -np.inf, lax.max, *geometry), (2, 3, *image))
    assert "stablehlo.select_and_scatter" not in text and "stablehlo.reduce_window" not in text


def test_the_gradient_of_a_layer_on_sequences_multiplies_matrices():
    assert "contracting_dims = [0] x [0]" in compare(jnp.matmul, (2, 3, 4), (4, 5))


@pytest.mark.parametrize("shapes", [((5, 9), (12, 9)), ((3, 256), (300, 256)), ((2, 3, 9), (12, 9))])
def test_products_of_bfloat16(shapes):
    text = compare(jnp.inner, *shapes, dtype=jnp.bfloat16)
    assert ("bf16>) -> tensor<12x9xf32>" in text or "300x256xf32" in text) == (jax.__version_info__ < (0, 11))


@pytest.mark.parametrize("dtype", [ms.float16, ms.bfloat16])
@pytest.mark.parametrize("transform", [lambda function: function, ms.jit], ids=["eager", "jit"])
def test_the_gradient_of_a_bias_in_half_precision_loses_no_small_terms(dtype, transform):
    slopes = ms.Tensor([[4096.0]] + [[1.0]] * 32).astype(dtype)
    gradient = transform(ms.grad(lambda bias: ((ops.zeros_like(slopes) + bias) * slopes).sum()))
    assert gradient(ops.zeros(1, dtype)).item() == 4128


def test_a_few_rows_are_the_right_operand_of_a_large_weight():
    assert "(tensor<300x256xf32>, tensor<3x256xf32>)" in compare(jnp.inner, (3, 256), (300, 256))


def test_a_wide_gradient_of_many_rows_is_transposed_first():
    assert "(tensor<80x256xf32>, tensor<256x64xf32>)" in compare(jnp.inner, (4, 64, 64), (80, 64))


@pytest.mark.parametrize(
    ("dtype", "bits", "stays"), [(np.float32, 23, False), (np.float32, 7, True), (jnp.bfloat16, 7, True)]
)
def test_only_rounding_that_changes_nothing_is_dropped(dtype, bits, stays):
    assert ("reduce_precision " in compare(lambda x: lax.reduce_precision(x, 8, bits), (3,), dtype=dtype)) == stays


@pytest.mark.parametrize("platform", ["cuda", "tpu"])
def test_accelerators_keep_their_own_operations(platform):
    def pooled(x, w):
        y = lax.conv_general_dilated(x, w, (1, 1), "SAME", feature_group_count=2)
        return lax.reduce_window(y, -np.inf, lax.max, (1, 1, 2, 2), (1, 1, 2, 2), "VALID")

    arrays = np.ones((2, 2, 4, 4), np.float32), np.ones((2, 1, 3, 3), np.float32)
    text = lowering.final_jit(with_gradients(pooled)).trace(*arrays).lower(lowering_platforms=(platform,)).as_text()
    assert text.count("stablehlo.convolution") == 3 and "select_and_scatter" in text and "barrier" not in text


def test_a_tiny_loop_may_pool_and_recompute():
    tanh, x = nn.Tanh(), ms.Tensor(np.arange(4, dtype=np.float32).reshape(1, 1, 2, 2) / 4)
    tanh.recompute()
    for body in (lambda _, x: tanh(x), lambda _, x: x - ops.max_pool2d(x, 2) / 2):
        looped = ms.jit(ms.grad(lambda x, body=body: ops.ForiLoop()(0, 2, body, x, unroll=False)), fullgraph=True)
        assert_close(looped(x), ms.grad(lambda x, body=body: body(1, body(0, x)))(x))


def test_several_batches_of_decompositions_at_once_do_not_hang():
    program = """
import faulthandler, numpy as np, msjax as ms
faulthandler.dump_traceback_later(100, exit=True)
noise = np.random.default_rng(0).normal(size=(6, 4, 8, 64, 64))
batches = list(map(ms.Tensor, (noise @ noise.mT + 64 * np.eye(64)).astype(np.float32)))
each = ms.jit(lambda batches: [(ms.ops.cholesky(x), ms.ops.inverse(x)) for x in batches])
for _ in range(40):
    found = [x.asnumpy() for x in each(batches)[-1]]
last = batches[-1].asnumpy()
np.testing.assert_allclose(found, [np.linalg.cholesky(last), np.linalg.inv(last)], atol=1e-4)
np.testing.assert_allclose(ms.ops.svd(batches[-1], compute_uv=False), np.linalg.svdvals(last), rtol=1e-4)
"""
    assert run_python("-c", program).returncode == 0


def test_the_routines_inside_a_linear_solve_are_replaced_too():
    batch = np.zeros((32, 64, 64), np.float32)
    names = set(extend.primitive_names(lowering.rewritten(jax.make_jaxpr(jax.numpy.linalg.inv)(batch))))
    assert names.isdisjoint({"lu", "triangular_solve"}) == (jax.__version_info__ < (0, 12))
