"""What gives a GPU a CPU's results. Without a GPU, the same rules are tried on the CPU."""

import functools

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax
from support import assert_close, is_on_cpu, random_tensor

import msjax as ms
from msjax import Tensor, ops
from msjax._backend import extend, gpu, rewriting

rewritten = rewriting.rewriter("cpu", gpu.RULES) if is_on_cpu() else gpu.rewritten


def with_and_without_the_rules(function, *arrays):
    jaxpr = jax.make_jaxpr(function)(*arrays)
    changed = rewritten(jaxpr)
    assert any(name.startswith("msjax_") for name in extend.primitive_names(changed))
    found = jax.jit(functools.partial(extend.evaluate, changed))(arrays)
    with jax.default_device(jax.devices("cpu")[0]):
        return found, jax.tree.leaves(jax.jit(function)(*arrays))


SCATTERS = {
    "elements": lambda x, i, u: x.at[i[0], i[1]].set(u[0]),
    "rows": lambda x, i, u: x.at[i[0]].set(u.T),
    "columns, clipped": lambda x, i, u: x.at[:, i[0]].set(u, mode="clip"),
    "small indices": lambda x, i, u: x.at[i[0].astype(np.uint8)].set(u.T),
    "in each row": lambda x, i, u: jax.vmap(lambda row, i, u: row.at[i].set(u))(x, i, u),
    "gradient": lambda x, i, u: jax.grad(lambda u: (x.at[i[0]].set(u.T) ** 2).sum())(u),
}


@pytest.mark.parametrize("name", SCATTERS)
def test_the_last_update_to_a_place_wins(name):
    random = np.random.default_rng(0)
    x, updates = random.standard_normal((5, 5), np.float32), random.standard_normal((5, 300), np.float32)
    assert_close(*with_and_without_the_rules(SCATTERS[name], x, random.integers(-7, 8, (5, 300), np.int32), updates), 0)


def test_no_two_updates_are_left_to_race(monkeypatch):
    """A CPU would give the same result if they were."""
    indices = np.array([[1, 0], [2, 2], [1, 0], [0, 3], [0, 1], [1, 0]], np.int32)
    numbers = lax.ScatterDimensionNumbers((), (0, 1), (0, 1))
    are_lost = gpu._are_overwritten(list(indices.T), (3, 3))
    assert are_lost.tolist() == [True, False, True, False, False, False]
    scatter = functools.partial(lax.scatter, dimension_numbers=numbers)
    monkeypatch.setattr(gpu, "_are_overwritten", lambda *_: jnp.arange(6) > 0)
    found, _ = with_and_without_the_rules(scatter, np.zeros((3, 3), np.int32), indices, np.arange(1, 7, dtype=np.int32))
    assert found[0].tolist() == [[0, 0, 0], [1, 0, 0], [0, 0, 0]]


def test_many_writes_to_few_places_keep_the_last():
    def written(x, places, values):
        x[places] = values
        return x

    places, values = np.arange(30_000) % 3, random_tensor(30_000, 16)
    for function in (written, ms.jit(written)):
        assert_close(function(ops.zeros((3, 16)), Tensor(places), values), values[-3:], 0)


@pytest.mark.parametrize(
    ("extreme", "settings"),
    [
        (lax.max, ((1, 2, 2), (1, 2, 2), "VALID")),
        (lax.max, ((1, 4, 3), (1, 1, 2), "SAME", (1, 1, 1), (1, 1, 2))),
        (lax.min, ((1, 2, 3), (1, 3, 1), ((0, 0), (1, 0), (0, 2)), (1, 2, 1))),
        (lax.max, ((1, 8, 1), (1, 1, 1), "VALID")),
    ],
)
def test_slopes_of_pooling_keep_all_their_bits(extreme, settings):
    def pooled(x):
        return lax.reduce_window(x, np.inf if extreme is lax.min else -np.inf, extreme, *settings)

    random = np.random.default_rng(0)
    x, slopes = 1 + random.integers(5, size=(2, 7, 6)) * 1e-6, random.standard_normal((2, 7, 6))
    function = lambda x, slopes: jax.jvp(pooled, (x,), (slopes,))  # noqa: E731
    assert_close(*with_and_without_the_rules(function, x.astype(np.float32), slopes.astype(np.float32)), 0)
