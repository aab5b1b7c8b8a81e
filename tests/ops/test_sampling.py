"""Random operations: their distributions, checked against SciPy's with fixed seeds, and their streams."""

import numpy as np
import pytest
from scipy import stats
from support import assert_close, programs_of

import msjax as ms
import msjax.numpy as mnp
from msjax import Tensor, mint, nn, ops
from msjax.nn.probability import distribution

N = 4000
WEIGHTS = np.float32([0.1, 0, 0.6, 0.3])


def blank(dtype=ms.float32):
    return ops.zeros(N, dtype)


CONTINUOUS = {
    "rand": (lambda: mnp.rand(N), stats.uniform()),
    "uniform": (lambda: ops.uniform((N,), Tensor(-1.0), Tensor(3.0)), stats.uniform(-1, 4)),
    "normal_": (lambda: blank().normal_(1, 2), stats.norm(1, 2)),
    "Normal": (lambda: distribution.Normal(1.0, 2.0).sample((N,)), stats.norm(1, 2)),
    "Gumbel": (lambda: distribution.Gumbel(1.0, 2.0).sample((N,)), stats.gumbel_r(1, 2)),
    "laplace": (lambda: ops.laplace((N,), Tensor(1.0), Tensor(2.0)), stats.laplace(1, 2)),
    "cauchy": (lambda: blank().cauchy(1.0, 2.0), stats.cauchy(1, 2)),
    "log_normal": (lambda: blank().log_normal(0.0, 0.5), stats.lognorm(0.5)),
    "exponential_": (lambda: blank().exponential_(4), stats.expon(0, 0.25)),
    "gamma": (lambda: ops.gamma((N,), Tensor(2.0), Tensor(3.0)), stats.gamma(2, 0, 3)),
    "truncated": (lambda: ops.TruncatedNormal()((N,)), stats.truncnorm(-2, 2)),
    "far tail": (
        lambda: ops.ParameterizedTruncatedNormal()((1, N), *(Tensor([v]) for v in (1.0, 2.0, 15.0, 20.0)))[0],
        stats.truncnorm(7, 9.5, 1, 2),
    ),
    "rrelu": (lambda: -nn.RReLU(0.1, 0.3)(blank() - 1), stats.uniform(0.1, 0.2)),
}
DISCRETE = {
    "randint": (lambda: ops.randint(0, 4, (N,)), ms.int64, [0.25] * 4),
    "random_": (lambda: blank(ms.bool_).random_(), ms.bool_, [0.5, 0.5]),
    "bits": (lambda: ops.NonDeterministicInts(ms.int32)((N,)) < 0, ms.bool_, [0.5, 0.5]),
    "bernoulli": (lambda: mint.bernoulli(blank(ms.bfloat16) + 0.25), ms.bfloat16, [0.75, 0.25]),
    "poisson": (lambda: ops.poisson((N,), Tensor(0.5)).clamp(max=2), ms.int32, [0.6065, 0.3033, 0.0902]),
    "multinomial": (lambda: ops.multinomial(Tensor(WEIGHTS * 7), N), ms.int32, WEIGHTS),
    "no replacement": (lambda: mint.multinomial(Tensor(np.tile(WEIGHTS, (N, 1))), 2)[:, 0], ms.int64, WEIGHTS),
    "categorical": (lambda: ops.random_categorical(Tensor(WEIGHTS[None]).log(), N)[0], ms.int64, WEIGHTS),
    "Categorical": (lambda: distribution.Categorical([[0.25] * 4, WEIGHTS]).sample((N,))[:, 1], ms.int32, WEIGHTS),
    "gumbel": (lambda: ops.gumbel_softmax(Tensor(WEIGHTS).log() + blank()[:, None]).argmax(1), ms.int64, WEIGHTS),
}


@pytest.mark.parametrize("name", CONTINUOUS)
def test_continuous_distribution(name):
    draw, law = CONTINUOUS[name]
    values = draw()
    assert (values.shape, values.dtype) == ((N,), ms.float32)
    assert stats.kstest(values.asnumpy(), law.cdf).pvalue > 1e-3


@pytest.mark.parametrize("name", DISCRETE)
def test_discrete_distribution(name):
    draw, dtype, chances = DISCRETE[name]
    values, chances = draw(), np.array(chances, float)
    counts = np.bincount(values.asnumpy().astype(int), minlength=len(chances))
    assert values.dtype is dtype
    assert not counts[chances == 0].any()
    assert stats.chisquare(counts[chances > 0], N * chances[chances > 0] / chances.sum()).pvalue > 1e-3


def test_compiled_draws_are_fresh_and_stay_in_float32():
    def draws(x):
        floats = ops.rand_like(x), ops.normal((50,), 0, 1, seed=3), ops.dropout(x), ops.rrelu(-x), ops.shuffle(x)
        return *floats, ops.poisson((50,), x), ops.multinomial(x, 50), ops.gamma((50,), x, 1.0), ops.bernoulli(x)

    compiled, x = ms.jit(draws), ops.rand(50) + 1
    assert all(a.tolist() != b.tolist() for a, b in zip(compiled(x), compiled(x), strict=True))
    assert "f64[5" not in str(programs_of(draws)[0].jaxpr)


def test_half_precision_never_rounds_up_to_the_bound():
    assert ops.rand(N, dtype=ms.bfloat16).asnumpy().max() < 1


def test_calls_with_a_seed_differ_and_repeat_after_set_seed():
    def draws():
        ms.set_seed(1)
        return [ops.randn(2, seed=5).tolist() for _ in range(2)]

    first = draws()
    assert first[0] != first[1]
    assert first == draws()


def test_a_seeded_primitive_has_a_stream_of_its_own():
    first, second = ops.StandardNormal(seed=2), ops.StandardNormal(seed=2)
    compiled = ms.jit(lambda: second((2,)))
    assert_close([first((2,)), first((2,))], [compiled(), compiled()])
    assert first((2,)).tolist() != ops.StandardNormal(seed=2)((2,)).tolist()


@pytest.mark.parametrize("own", [True, False])
def test_a_generators_state_resumes_its_stream(own):
    generator = ms.Generator().manual_seed(-7) if own else ms.manual_seed(-7)
    start, state = mint.randn(2, generator=generator), generator.get_state()
    expected = mint.randn(2, generator=generator)
    other = ms.Generator()
    other.set_state(state)
    assert other.initial_seed() == -7
    assert mint.randn(2, generator=other).tolist() == expected.tolist() != start.tolist()


def test_permutations():
    assert ops.randperm(9).tolist() == ops.randperm(9).tolist() != ops.randperm(9, seed=-1).tolist()
    assert sorted(mint.randperm(9).tolist()) == list(range(9))
    padded = ops.Randperm(5, -1)(Tensor([3])).tolist()
    assert sorted(padded[:3]) + padded[3:] == [0, 1, 2, -1, -1]


@pytest.mark.parametrize("count", [2, 8])
def test_choice_with_mask_picks_distinct_true_positions(count):
    mask = np.array([[1, 0, 1], [0, 0, 1]], bool)
    positions, valid = (t.asnumpy() for t in ops.RandomChoiceWithMask(count)(Tensor(mask)))
    assert valid.tolist() == [i < 3 for i in range(count)]
    assert mask[*positions[valid].T].all()
    assert len(np.unique(positions[valid], axis=0)) == valid.sum()
    assert not positions[~valid].any()


def test_candidate_samplers():
    classes = Tensor([[1], [2]])
    drawn, expected, _ = ops.uniform_candidate_sampler(classes, 1, 3, True, 5, remove_accidental_hits=True)
    assert sorted(drawn.tolist()) == [0, 3, 4]
    assert_close(expected, [[0.6], [0.6]])
    assert_close(
        ops.log_uniform_candidate_sampler(classes, 1, 3, False, 5)[1], 3 * np.log([[3 / 2], [4 / 3]]) / np.log(6)
    )
    drawn, _, counts = ops.log_uniform_candidate_sampler(classes, 1, 20, True, 20)
    assert sorted(drawn.tolist()) == list(range(20))
    assert 0.3 < counts.asnumpy().min() <= counts.asnumpy().max() <= 1


def test_channel_dropout_and_its_gradient():
    x, layer = ops.ones((40, 50, 2, 2)), nn.Dropout2d(0.2).set_train()
    y, gradient = ms.value_and_grad(layer)(x)
    assert_close(gradient, y)
    assert not np.ptp(y.asnumpy(), axis=(2, 3)).any()
    assert (y.asnumpy() == 1.25).mean() == pytest.approx(0.8, abs=0.03)
    assert layer.set_train(False)(x) is x


def test_dropout_masks_and_inplace():
    x = ops.ones(N)
    y, mask = ops.Dropout(0.8)(x)
    assert_close(y, mask / 0.8)
    z = ops.DropoutDoMask()(x, ops.DropoutGenMask()((N,), Tensor(0.8)), Tensor(0.8))
    assert mint.nn.Dropout(0.2, inplace=True).set_train()(x) is x
    for dropped in (x, y, z):
        assert (dropped.asnumpy() > 1).mean() == pytest.approx(0.8, abs=0.03)


def test_hard_gumbel_softmax_is_one_hot_with_a_gradient():
    value, gradient = ms.value_and_grad(lambda x: ops.gumbel_softmax(x, hard=True) * Tensor(WEIGHTS + 1))(ops.zeros(4))
    assert np.count_nonzero(value.asnumpy()) == 1
    assert gradient.asnumpy().all()


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (lambda: ops.randint(3, 3, (2,)), "'high' must be above"),
        (lambda: ops.randint(0, 300, (2,), dtype=ms.int8), "fits Int8"),
        (lambda: ops.UniformInt()((2,), Tensor(3), Tensor(1)), "must be positive"),
        (lambda: ops.rand(2, dtype=ms.int32), "'dtype'"),
        (lambda: ops.multinomial(Tensor([-1.0, 2.0]), 1), "not negative"),
        (lambda: ops.multinomial(Tensor([1.0, 2.0]), 3, False), "at most 2"),
        (lambda: ops.bernoulli(blank(), 1.5), "'p'"),
        (lambda: ops.dropout2d(blank()), "3-d or 4-d"),
        (lambda: ms.set_rng_state(blank()), "16 UInt8"),
    ],
)
def test_bad_arguments(bad, message):
    with pytest.raises(ValueError, match=message):
        bad()
