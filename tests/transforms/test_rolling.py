"""Long Python loops in compiled code."""

import random

import jax.numpy as jnp
import numpy as np
import pytest
from support import assert_close, compilations, programs_of, random_tensor

import msjax as ms
from msjax import Tensor, nn, ops
from msjax._backend import extend, repetition
from msjax._transforms.compile import capture, rolling, shapes


def equations_of(holder):
    (program,) = programs_of(holder)
    return list(extend.primitive_names(program.jaxpr))


class Chain(nn.Cell):
    def __init__(self):
        super().__init__()
        self.moves = ms.Parameter(random_tensor(3, 3))

    def construct(self, scores, live):
        total = scores[0]
        for i in range(1, len(scores)):
            step = ops.logsumexp(total[:, :, None] + self.moves + scores[i][:, None], 1)
            total = ops.where(live[i][:, None], step, total)
        return ops.logsumexp(total, 1).mean()


def test_a_loop_and_its_gradient_compile_the_same_program_for_any_length():
    sizes = []
    for length in (40, 400):
        net, scores = Chain(), random_tensor(length, 2, 3)
        gradient = ms.value_and_grad(net, 0, net.moves)
        compiled, live = ms.jit(gradient), Tensor(random_tensor(length, 2, seed=1).asnumpy() > -1)
        assert_close(compiled(scores, live), gradient(scores, live), 1e-3)
        sizes.append(equations_of(gradient))
    assert sizes[0] == sizes[1] and sizes[0].count("scan") == 2


def test_large_values_that_were_computed_one_by_one_are_not_stacked():
    def norm(weights):
        total = 0
        for gradient in [weight.sin() for weight in weights]:
            total = total + gradient.square().sum()
        return total

    weights = [random_tensor(128, 128)] * 40
    assert_close(ms.jit(norm)(weights), norm(weights))
    assert "scan" not in equations_of(norm)


STATEMENTS = [
    "a = (a @ w).tanh()",
    "b = b * 0.5 + xs[i]",
    "a, b = b, a",
    "kept.append(a * b)",
    "b = b - rows[i] * (i / 10)",
    "a = a + earlier[-2] * 0.1; earlier.append(b.sin())",
    "b = ops.dropout(b, 0.25)",
    "ops.assign_add(count, 1)",
    "a = a + Tensor(np.full(3, i % 4, np.float32)) / 8",
    "b = (b.double() * 0.9 + i / 100).float()",
    "a = a * 0.9 if i % 2 else a.cos()",
    "b = b + Tensor(jnp.sin(jnp.asarray(a)) * 0.1)",
    "for j in range(4): a = a * 0.8 + b[j % 3] / 8",
    "b = b + xs[order[i]] * 0.1",
]


@pytest.mark.parametrize("seed", range(6))
def test_random_loops_give_the_results_of_python(seed, monkeypatch):
    monkeypatch.setattr(rolling, "LEAST_PASSES", 3)
    monkeypatch.setattr(rolling, "LEAST_REPEATED", 4)
    body = "\n        ".join(random.Random(seed).sample(STATEMENTS, 5))
    names = {"ops": ops, "Tensor": Tensor, "np": np, "jnp": jnp, "order": Tensor(np.arange(12)[::-1])}
    names["count"] = count = ms.Parameter(0, requires_grad=False)
    exec(
        f"""
def loop(xs, w):
    a, b, rows = xs[0], xs[1], xs.unbind()
    kept, earlier = [a], [a, b]
    for i in range(12):
        {body}
    return (a * b).sum() + ops.stack(kept).square().mean() + kept[len(kept) // 2].sum()
""",
        names,
    )
    results, gradient = [], ms.value_and_grad(names["loop"], (0, 1))
    for function in (gradient, ms.jit(gradient)):
        ms.set_seed(0)
        count.set_data(0)
        results.append((function(random_tensor(12, 3), random_tensor(3, 3, seed=1) / 2), count.item()))
    assert_close(*results, 1e-4)


def test_an_index_out_of_range_in_a_rolled_loop_is_reported():
    @ms.jit
    def total(table, ids):
        return sum((table[ids[i]] * 2).sin() for i in range(50))

    ids = np.zeros(50, np.int32)
    ids[37] = 9
    with pytest.raises(RuntimeError, match="but got 9"):
        total(random_tensor(4), Tensor(ids)).item()
    assert "scan" in equations_of(total.__wrapped__)


def test_a_stack_of_layers_is_not_rolled_since_its_weights_would_be_copied():
    net = nn.SequentialCell([nn.Dense(2, 2, activation="tanh") for _ in range(60)])
    ms.jit(net)(random_tensor(1, 2))
    assert "scan" not in equations_of(net)


def test_a_long_loop_that_cannot_be_rolled_is_compiled_only_after_many_calls(monkeypatch):
    monkeypatch.setattr(capture, "_QUICK", 10)
    monkeypatch.setattr(capture, "_QUICK_PER_INPUT", 0)
    monkeypatch.setattr(shapes, "CALLS_TO_UNROLL", 2)

    @ms.jit
    def growing(x):
        for _ in range(10):
            x = ops.cat([x, x[-1:] * 2])
        return x

    counts = []
    for _ in range(5):
        with compilations() as seen:
            assert growing(ops.ones(1)).tolist() == [2**n for n in range(11)]
        counts.append(len(seen))
    assert counts == [0, 0, 0, 1, 0]


@pytest.mark.parametrize("seed", range(20))
def test_a_loop_is_found_among_other_operations(seed):
    draw = random.Random(seed)
    body, count = [*draw.choices("abc", k=draw.randrange(30)), "z"], draw.randrange(3, 9)
    before = draw.sample(range(100), draw.randrange(20))
    found = list(repetition.loops_in([*before, *body * count, "end"], len(body) * (count - 1), count))
    assert found == [(len(before), len(body), count)]
