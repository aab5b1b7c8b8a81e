"""What replaces JAX's primitives on CPU gives their results."""

import functools
import re

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax
from support import assert_close, kernels_run, run_python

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


def compare(function, *shapes, dtype=np.float32, reference=None):
    """The text of the rewritten program. Small integers keep sums exact, and give pooling ties."""
    arrays = [np.random.default_rng(0).integers(-2, 3, shape).astype(dtype) for shape in shapes]
    lowered = lowering.final_jit(with_gradients(function)).lower(*arrays)
    found, expected = lowered.compile()(*arrays), jax.jit(with_gradients(reference or function))(*arrays)
    assert {leaf.dtype for leaf in jax.tree.leaves(found)} == {np.dtype(dtype)}
    assert_close(*jax.tree.map(lambda x: np.asarray(x, np.float32), (found, expected)))
    return lowered.as_text()


def by_gathering(x, w, window_strides, padding, lhs_dilation=None, rhs_dilation=None, feature_group_count=1):
    """A convolution without XLA's own, which is wrong for some negative paddings, and aborts on some large windows."""
    rank = x.ndim - 2
    if isinstance(padding, str):
        padding = lax.padtype_to_pads(x.shape[2:], w.shape[2:], window_strides, padding)
    edges = [(*pair, spacing - 1) for pair, spacing in zip(padding, lhs_dilation or [1] * rank, strict=True)]
    patches = lax.pad(x.astype(np.float32), np.float32(0), [(0, 0, 0)] * 2 + edges)
    for axis, (cells, step, rate) in enumerate(
        zip(w.shape[2:], window_strides, rhs_dilation or [1] * rank, strict=True)
    ):
        starts = np.arange(0, patches.shape[2 + 2 * axis] - (cells - 1) * rate, step)
        patches = jnp.take(patches, np.arange(cells)[:, None] * rate + starts, 2 + 2 * axis)
    patches = patches.reshape(len(x), feature_group_count, -1, *patches.shape[2:])
    weights = w.astype(np.float32).reshape(feature_group_count, -1, *w.shape[1:])
    spec = f"ngi{'axbycz'[: 2 * rank]},goi{'abc'[:rank]}->ngo{'xyz'[:rank]}"
    return lax.collapse(jnp.einsum(spec, patches, weights), 1, 3).astype(x.dtype)


def compare_convolution(image, weight, dtype=np.float32, **settings):
    reference = None if "dimension_numbers" in settings else functools.partial(by_gathering, **settings)
    text = compare(
        functools.partial(lax.conv_general_dilated, **settings), image, weight, dtype=dtype, reference=reference
    )
    assert set(re.findall(r"batch_group_count = (\d+)", text)) <= {"1"}  # which XLA runs hundreds of times too slowly
    assert not re.search(r"pad = \[[^a-z]*-", text)
    return text


CONVOLUTIONS = {  # the image, the weight, stride, padding, other settings, and how many of the three stay convolutions
    "depthwise": ((2, 3, 7, 6), (3, 1, 3, 2), (2, 1), ((1, 2), (0, 1)), {"feature_group_count": 3}, 0),
    "multiplier": ((2, 2, 9), (4, 1, 3), (2,), ((1, -1),), {"feature_group_count": 2, "rhs_dilation": (2,)}, 1),
    "one channel": ((2, 1, 6, 5), (3, 1, 2, 2), (1, 1), "VALID", {}, 2),
    "pointwise": ((2, 3, 4, 5), (2, 3, 1, 1), (1, 1), "VALID", {}, 0),
    "strided pointwise": ((2, 3, 4, 5), (2, 3, 1, 1), (2, 2), "VALID", {}, 0),
    "small image": ((2, 26, 4, 3), (27, 26, 3, 2), (2, 1), ((1, 1), (1, 0)), {}, 0),
    "small, dilated": ((2, 9, 3), (10, 9, 2), (1,), ((2, 0),), {"lhs_dilation": (2,), "rhs_dilation": (2,)}, 0),
    "shifts": ((4, 16, 6, 5), (17, 16, 3, 2), (1, 1), ((3, 0), (-1, 2)), {}, 2),
    "strided shifts": ((2, 16, 9, 8), (16, 16, 2, 3), (2, 3), ((1, 0), (2, 2)), {}, 1),
    "shifts, strided across": ((3, 16, 5, 7), (16, 16, 3, 2), (1, 2), "VALID", {}, 2),
    "grouped": ((2, 4, 5, 5), (6, 2, 3, 3), (1, 2), "SAME", {"feature_group_count": 2}, 4),
    "narrow groups": ((2, 32, 7, 6), (16, 4, 3, 2), (1, 1), "SAME", {"feature_group_count": 8}, 1),
    "large depthwise": ((1, 3, 9, 10), (3, 1, 9, 8), (1, 1), "SAME", {"feature_group_count": 3}, 1),
    "few outputs": ((2, 9, 5, 6), (2, 9, 3, 2), (1, 1), ((2, 0), (1, 1)), {"rhs_dilation": (1, 2)}, 2),
    "transposed": ((2, 3, 5, 4), (4, 3, 4, 2), (1, 1), ((2, 2), (1, 1)), {"lhs_dilation": (2, 2)}, 3),
    "window as wide as the image": ((2, 2, 9, 7), (3, 2, 2, 7), (1, 1), "VALID", {}, 2),
    "small batch": ((2, 2, 17, 5), (3, 2, 3, 2), (2, 1), ((0, 1), (1, 0)), {}, 4),
    "one long row": ((1, 2, 20), (3, 2, 3), (1,), "VALID", {"rhs_dilation": (2,)}, 3),
    "cropped": ((3, 33, 4, 5), (9, 33, 1, 2), (1, 1), ((0, 0), (-2, 1)), {}, 3),
    "large window": ((3, 9, 2, 40), (9, 9, 4, 2), (2, 2), ((5, 0), (0, 0)), {"lhs_dilation": (1, 2)}, 3),
    "volume": ((2, 2, 5, 4, 5), (3, 2, 2, 2, 3), (2, 1, 1), "SAME", {}, 3),
    "channels last": ((2, 5, 4, 3), (2, 2, 3, 4), (1, 1), "SAME", {"dimension_numbers": ("NHWC", "HWIO", "NHWC")}, 3),
}


@pytest.mark.parametrize("name", CONVOLUTIONS)
def test_a_convolution_and_its_gradients(name, monkeypatch):
    monkeypatch.setattr("msjax._kernels.cpu.convolution.products._PART_ELEMENTS", 1000)
    monkeypatch.setattr("msjax._kernels.cpu.convolution.products._FEWEST_SHIFTED_PIXELS", 1)
    image, weight, stride, padding, settings, remaining = CONVOLUTIONS[name]
    dtype = jnp.bfloat16 if name in ("depthwise", "pointwise") else np.float32
    text = compare_convolution(image, weight, dtype, window_strides=stride, padding=padding, **settings)
    assert text.count("stablehlo.convolution") == remaining + ("shifts" in name and jax.__version_info__ >= (0, 12))


def random_convolution(seed):
    random = np.random.default_rng(seed)

    def pick(*choices, size=None):
        return np.array(random.choice(choices, size)).tolist()

    rank, groups = pick(1, 2, 2, 3), pick(1, 1, 1, 2, 8)
    inputs, outputs = pick(1, 2, 3, 9), pick(1, 2, 5, *[33] * (groups == 1))
    window, rate = pick(1, 2, 3, 4, *[9] * (rank < 3), size=rank), pick(1, 1, 1, 2, size=rank)
    image, steps = pick(1, 3, 4, 7, size=rank), pick(1, 2, 3, size=rank)
    stride, spacing = ([1] * rank, steps) if pick(0, 0, 1) else (steps, [1] * rank)
    lows = pick(-1, 0, 0, 1, 3, size=rank)
    lacking = (np.array(window) - 1) * rate - (np.array(image) - 1) * spacing - lows
    padding = list(zip(lows, np.maximum(lacking + pick(0, 0, 2, size=rank), 0).tolist(), strict=True))
    settings = {"window_strides": stride, "padding": padding, "lhs_dilation": spacing, "rhs_dilation": rate}
    shapes = {"image": (pick(1, 3), groups * inputs, *image), "weight": (groups * outputs, inputs, *window)}
    return shapes | settings | {"feature_group_count": groups}


@pytest.mark.parametrize("seed", range(25))
def test_a_random_convolution_and_its_gradients(seed):
    compare_convolution(**random_convolution(seed))


@pytest.mark.parametrize("name", ["narrow groups", "few outputs", "transposed", "volume", "grouped"])
def test_a_nan_reaches_only_the_outputs_that_see_it(name):
    image, weight, stride, padding, settings, _ = CONVOLUTIONS[name]
    function, reference = (
        with_gradients(functools.partial(each, window_strides=stride, padding=padding, **settings))
        for each in (lax.conv_general_dilated, by_gathering)
    )
    x, w = np.ones(image, np.float32), np.ones(weight, np.float32)
    x[(0, 0, *[2] * (x.ndim - 2))] = np.nan
    found, expected = lowering.final_jit(function)(x, w), jax.jit(reference)(x, w)
    jax.tree.map(np.testing.assert_array_equal, found, expected)


@pytest.mark.parametrize("transform", [lambda function: function, ms.jit], ids=["eager", "jit"])
def test_a_weighted_sum_beside_an_axis_of_size_one_has_its_gradient(transform):
    x, w = (np.random.default_rng(0).standard_normal(shape, np.float32) for shape in ((64, 8, 1, 64), (64, 8, 1, 1)))
    with kernels_run("compiled"):
        found = transform(ms.grad(lambda x, w: ((x * w).sum(1) ** 2).sum()))(ms.Tensor(x), ms.Tensor(w))
    assert_close(found, 2 * (x * w).sum(1, keepdims=True) * w)


@pytest.mark.parametrize(
    ("image", "window", "stride", "padding"),
    [
        ((9, 8), (5, 5), (1, 1), ((2, 2), (2, 2))),
        ((6, 9, 4), (3, 7, 1), (2, 3, 2), ((1, 0), (0, 3), (0, 0))),
        ((4, 5, 6), (3, 3, 3), (1, 2, 1), ((1, 1), (1, 1), (1, 1))),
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
