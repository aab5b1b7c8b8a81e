"""The ways in which an eager kernel runs agree with each other, on random shapes and on awkward values."""

import itertools

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax
from support import kernels_run

import msjax as ms
from msjax import Tensor, nn, ops
from msjax._backend.eager import history, running
from msjax._backend.eager.graph import Type
from msjax._backend.eager.held import on_host
from msjax._backend.eager.routines import Family, Routine, Trace

# Each takes x of shape (a, b, 4) and y of shape (b, 4).
PROGRAMS = {
    "attention": lambda x, y: ops.softmax(x @ y.T / 2, -1) @ y,
    "joining": lambda x, y: ops.cat([x, x[:, 1:-1], y[None, :2].broadcast_to((len(x), 2, 4))], 1),
    "reshaping": lambda x, y: (x.reshape(-1, 4) @ y.T).reshape(len(x), len(y), len(y)).swapaxes(0, 2).flatten(),
    "slicing": lambda x, y: (x[::2, ::-1] * y, x[-1, 2:], *ops.split(y, [3, len(y) - 3]), ops.tile(y, (2, 1))),
    "writing": lambda x, y: written(x * 1, y),
    "reducing": lambda x, y: (x.mean((0, 1)), x.amax(1), x.amin(), x.std(0), ops.logsumexp(y, 0), x.argmax(1)),
    "masking": lambda x, y: (x[x[..., 0] > 0], ops.where(x > y, x, y), x.masked_fill(y > 0, 1.0), (y > 3).any()),
    "sorting": lambda x, y: (*ops.sort(x, 1, True), *ops.topk(y.T, 3), x.cumsum(1), ops.flip(x, (0,)).cummax(0)[0]),
    "segments": lambda x, y: ops.unsorted_segment_sum(
        y[ops.arange(len(x) * 2) % 5], ops.arange(len(x) * 2) // 3, len(x)
    ),
    "padding": lambda x, y: (ops.pad(x, (0, 0, 2, -1, 1, 0), value=3.0), ops.roll(y, 2, 0), ops.triu(x[..., 0])),
    "images": lambda x, y: ops.max_pool2d(
        ops.conv2d(x.permute(2, 0, 1)[None], y[:3].reshape(1, 4, 3, 1), None, 2, "same"), 2
    ),
    "recurrence": lambda x, y: nn.GRU(4, 3, bidirectional=True)(x),
    "normalizing": lambda x, y: (nn.BatchNorm1d(4).set_train()(y), ops.cross_entropy(x[..., 0], x[..., 1].argmax(1))),
    "drawing": lambda x, y: (ops.dropout(x, 0.3), ops.randn(*x.shape) * y, ops.randint(0, 9, y.shape)),
}


def written(x, y):
    x[1:-1, 2:] = y[2:]
    x[Tensor([0, len(x) - 1])] = y
    return x


def outcome(program, shape):
    """The results, and the gradients of those that have some."""
    ms.set_seed(0)
    random = np.random.default_rng(shape)
    x, y = (Tensor(random.standard_normal(each, np.float32)) for each in ((*shape, 4), (shape[1], 4)))
    results = []

    def total(x, y):
        results.extend(jax.tree.leaves(program(x, y), lambda node: isinstance(node, Tensor)))
        return sum((each.astype(ms.float32) * 0.1).sin().sum() for each in results)

    gradients = ms.grad(total, (0, 1))(x, y)
    return [each.asnumpy() for each in (*results, *gradients)]


@pytest.mark.parametrize("name", PROGRAMS)
def test_the_ways_agree_on_random_shapes(name):
    shapes = np.random.default_rng(list(name.encode())).choice(range(9, 15), (3, 2)).tolist()
    with kernels_run("host"):
        on_the_host = [outcome(PROGRAMS[name], shape) for shape in shapes]
    for way, count in ("padded", 3), ("compiled", 1):
        for shape, wanted in zip(shapes[-count:], on_the_host[-count:], strict=True):
            with kernels_run(way):
                found = outcome(PROGRAMS[name], shape)
            for one, other in zip(found, wanted, strict=True):
                np.testing.assert_allclose(one, other, rtol=1e-4, atol=1e-5, strict=True, err_msg=f"{way} {shape}")


FLOATS = np.array(
    [np.nan, -np.inf, -3e9, -2.5, -0.5, -0.0, 0.0, 0.49999997, 0.5, 1.5, 300.7, 2**31, np.inf], np.float32
)
INTS = np.array([-(2**31), -33, -7, -1, 0, 1, 2, 7, 31, 32, 2**31 - 1], np.int32)
PLACES = np.array([[-9], [-1], [0], [2], [2], [10], [11], [12], [13], [99]], np.int32)
WINDOWS = lax.GatherDimensionNumbers((1,), (), (0,)), lax.ScatterDimensionNumbers((1,), (), (0,))


def pairs(function):
    return lambda x: [function(*jnp.broadcast_arrays(x[:, None], x))]


AWKWARD = {
    "conversions": (FLOATS, lambda x: [x.astype(kind) for kind in (np.int32, np.uint8, np.uint32, bool, np.float16)]),
    "rounding": (FLOATS, lambda x: [lax.round(x), jnp.rint(x), lax.sign(x), lax.is_finite(x), lax.logistic(x) > 0.6]),
    "extremes": (
        FLOATS,
        lambda x: [x.max(), x.argmax(), x[1:].argmin(), lax.cummax(x), jnp.maximum(x, 1), x[:0].sum()],
    ),
    "order": (FLOATS[::-1], lambda x: [x.argsort(), x.argsort(descending=True), *lax.top_k(x, 9), *lax.top_k(x, 13)]),
    "quotients": (INTS, pairs(lax.div)),
    "remainders": (INTS, pairs(lax.rem)),
    "remainders of floats": (FLOATS, pairs(lax.rem)),
    "unsigned quotients": (INTS.view(np.uint32), pairs(lax.div)),
    "left shifts": (INTS, pairs(lax.shift_left)),
    "logical shifts": (INTS, pairs(lax.shift_right_logical)),
    "arithmetic shifts": (INTS, pairs(lax.shift_right_arithmetic)),
    "powers": (INTS, lambda x: [x**0, x**1, x**2, x**5, x.astype(np.float32) ** -2]),
    "selection": (
        np.resize(FLOATS, 5000),
        lambda x: [jnp.where(x < 1, *each) for each in ((x, 0), (-0.0, x), (x, -x))],
    ),
    "pads": (INTS, lambda x: [lax.pad(x, 5, [each]) for each in ((-3, 2, 2), (4, -7, 1), (-11, 2, 0), (0, -11, 0))]),
    "gathers": (FLOATS, lambda x: [lax.gather(x, PLACES, WINDOWS[0], (3,), mode=mode) for mode in ("clip", "fill")]),
    "scatters": (
        np.arange(13, dtype=np.int32),
        lambda x: [
            scatter(x, PLACES, np.arange(30, dtype=np.int32).reshape(10, 3), WINDOWS[1], mode=mode)
            for scatter in (lax.scatter_add, lax.scatter_max, lax.scatter_mul)
            for mode in ("clip", "drop")
        ],
    ),
    "random bits": (
        np.array([7, 2**32 - 1], np.uint32),
        lambda words: [
            jax.random.bits(jax.random.fold_in(key, 2**31 + 5), (count,), kind)
            for key in jax.random.split(jax.random.wrap_key_data(words), 9)[::8]
            for count, kind in ((3, np.uint32), (100, np.uint8), (70_001, np.uint32))
        ],
    ),
}


@pytest.mark.parametrize("name", AWKWARD)
def test_the_host_gives_the_bits_of_xla_for_awkward_values(name):
    values, function = AWKWARD[name]
    with kernels_run("host"):
        found = running.run(Routine(Family(name, lambda _: function)), [on_host(values)])
    for one, other in zip(found, jax.jit(function)(values), strict=True):
        assert one.form.room is None
        np.testing.assert_array_equal(np.asarray(one), np.asarray(other), strict=True)
        if one.dtype.kind == "f":
            assert (np.signbit(one) == np.signbit(other))[~np.isnan(other)].all()


@pytest.mark.parametrize(("shape", "axis"), [((2_000_003, 2), 0), ((3, 700, 5, 600), (1, 3)), ((40, 30, 20), (0, 1))])
def test_long_sums_on_the_host_keep_their_digits(shape, axis):
    values = np.random.default_rng(0).random(shape, np.float32) + 1
    with kernels_run("host"):
        for x, given in (Tensor(values), values), (Tensor(values.T).T, values):
            np.testing.assert_allclose(x.sum(axis).asnumpy(), given.sum(axis, np.float64), rtol=2e-6)


def test_a_product_of_many_operands_does_not_depend_on_the_shapes_before_it():
    def product(sizes):
        random = np.random.default_rng(0)
        matrices = [Tensor(random.random(shape, np.float32)) for shape in itertools.pairwise(sizes)]
        return ops.einsum("ij,jk,kl->il", *matrices).asnumpy()

    first = product((90, 7, 80, 6))
    for sizes in [(6, 70 + count, 7, 80 + count) for count in range(40)]:
        product(sizes)
    history.restore()
    np.testing.assert_array_equal(product((90, 7, 80, 6)), first)


def test_a_pullback_for_a_symbolic_trace_runs_under_other_transforms():
    for rows in (5, 9, 7):
        x = Tensor(np.linspace(0, 1, rows * 3, dtype=np.float32).reshape(rows, 3))
        _, pull = ms.vjp(lambda x: x.exp().mean(0), x)
    wanted = np.exp(x.asnumpy()) / 7
    np.testing.assert_allclose(ms.jit(pull)(ops.ones(3))[0].asnumpy(), wanted, rtol=1e-6)
    np.testing.assert_allclose(ms.grad(lambda v: pull(v)[0])(ops.ones(3)).asnumpy(), wanted.sum(0), rtol=1e-6)


@pytest.mark.parametrize("way", ["host", "padded"])
def test_shapes_that_do_not_fit_raise_although_others_have(way):
    with kernels_run(way):
        for size in (9, 11, 13):
            ops.ones((size, 3)) @ ops.ones((3, size)) @ ops.ones((size, 2))
            ops.topk(ops.ones(size), 8)
        with pytest.raises(ValueError, match=r"\(13, 13\) and \(11, 2\)"):
            ops.ones((13, 13)) @ ops.ones((11, 2))
        with pytest.raises((ValueError, RuntimeError), match="'k'"):
            ops.topk(ops.ones(7), 8)


def test_a_parameter_that_the_host_does_not_know_goes_to_xla():
    def widening(x):
        return lax.mul(x, x, out_dtype=np.float32)

    assert Trace(lambda x: x * x, [Type((3,), np.float16)]).on_host is not None
    assert Trace(widening, [Type((3,), np.float16)]).on_host is None


def test_an_unknown_way_is_refused():
    with kernels_run("quickly"), pytest.raises(ValueError, match="MSJAX_KERNELS must be one of host, padded"):
        ops.ones(2) + 1
