"""64-bit types are real in msjax, and do not leak into the caller's JAX code."""

import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest
from support import ConvNet, image_batch, programs_of, run_python, train_step

import msjax as ms
from msjax import Tensor, nn, ops

TINY = 1e-12  # lost in Float32 when added to 1
TRANSFORMS = [lambda f: f, ms.jit, ms.vmap, lambda f: ms.jit(ms.vmap(f))]


@pytest.mark.parametrize("transform", TRANSFORMS)
def test_wide_values_keep_their_precision(transform):
    ints, floats = transform(lambda i, x: (i + 1, (x + TINY) - 1))(Tensor([2**53]), Tensor(np.ones(1)))
    assert ints.tolist() == [2**53 + 1]
    assert floats.item() == pytest.approx(TINY, rel=1e-3)


def test_gradients_and_updates_in_float64(mode):
    x = Tensor(np.array([1 + TINY]))
    assert ms.grad(lambda v: v * v)(x).item() == 2 + 2 * TINY
    weight = ms.Parameter(np.ones(1), "w")
    nn.SGD([weight], 1.0)((x - 1,))
    assert (weight.dtype, weight.item()) == (ms.float64, pytest.approx(1 - TINY, abs=1e-15))


@pytest.mark.parametrize("transform", [ms.jit, ms.grad, ms.vmap, lambda f: ms.jit(ms.grad(ms.vmap(f)))])
@pytest.mark.parametrize("x64", [False, True])
def test_user_code_sees_the_callers_setting(transform, x64):
    seen = []

    def function(x):
        seen.append(jnp.ones(3).dtype)
        return x * 2

    with jax.enable_x64(x64):
        transform(function)(ops.ones(2))
    assert seen == [np.float64 if x64 else np.float32]
    assert not jax.enable_x64.value


@pytest.mark.parametrize("sink", [False, True])
@pytest.mark.parametrize("optimizer", [nn.Adam, nn.SGD, lambda weights: nn.Momentum(weights, [0.1] * 9, 0.9, 0.01)])
def test_float32_training_compiles_no_f64(graph_mode, optimizer, sink):
    net = ConvNet(dropout=0.5)
    step = train_step(net, optimizer(net.trainable_params()))
    data = ms.dataset.NumpySlicesDataset(image_batch(12)).batch(6)
    ms.Model(step).train(1, data, dataset_sink_mode=sink)
    (program,) = programs_of(step)
    with jax.enable_x64(True):
        text = jax.jit(program._evaluate).lower(*program.jaxpr.in_avals).compile().as_text()
    assert "s64[" in text, "the labels are Int64"
    assert "f64[" not in text


def test_under_raw_transforms_values_are_narrow():
    labels = Tensor([1, 2])
    total, index = jax.jit(lambda x: ((x * labels).sum(), x.argmax() + labels.sum()))(Tensor(np.ones(2)))
    assert (total.dtype, total.item(), index.dtype, index.item()) == (ms.float32, 3, ms.int32, 3)


def test_narrowing_refuses_to_overflow():
    large = Tensor([2**40])
    with pytest.raises(OverflowError, match=str(2**40)):
        jax.jit(lambda x: x + large)(ops.ones(1))


def test_pure_and_optax_stay_in_float32():
    apply, params, state = ms.pure(nn.Dense(2, 2, dtype=ms.float64))
    out, _ = apply(params, state, jnp.ones((1, 2)))
    assert {leaf.dtype.itemsize for leaf in jax.tree.leaves((out, params, optax.adam(0.1).init(params)))} == {4}


def test_importing_changes_nothing_in_jax():
    run_python(
        "-c",
        """
import sys, jax
from jax._src import xla_bridge
classes = (jax.Array, jax.core.Tracer)
before = dict(jax.config.values), [dict(vars(c)) for c in classes]
import msjax
msjax.set_seed(1)
msjax.set_context(mode=msjax.GRAPH_MODE)
assert (dict(jax.config.values), [dict(vars(c)) for c in classes]) == before
assert not xla_bridge.backends_are_initialized()
assert not {"flax", "orbax", "optax"} & set(sys.modules)
""",
    )


def test_a_large_python_int_outside_promotion_keeps_its_value():
    assert ops.assign(ms.Parameter([0]), -(2**40)).item() == -(2**40)
    assert ops.clip_by_value(Tensor([-(2**41)]), -(2**40)).item() == -(2**40)
    with pytest.raises(OverflowError, match="64 bits"):
        jax.jit(lambda x: x + 2**40)(Tensor(np.ones(1, bool)))
