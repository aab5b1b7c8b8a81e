"""Compiled `while` and `if` on Tensors, beside hand-written JAX: `python bench/control_flow.py [ROUNDS] [CLOCK]`."""

import statistics
import sys

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from overheads import SHORT_TURNS, repeated
from timing import CLOCKS, print_header, print_row, ratio

import msjax as ms
from msjax import ops

TURNS = 1000


def plain(h, weight, turns):
    i = 0
    while i < turns:
        h = ops.tanh(h @ weight)
        i += 1
    return h.sum()


def with_break(h, weight, turns):
    for _ in range(turns):
        h = ops.tanh(h @ weight)
        if h.sum() > 1e9:
            break
    return h.sum()


def plain_in_jax(h, weight, turns):
    return lax.while_loop(lambda at: at[0] < turns, lambda at: (at[0] + 1, jnp.tanh(at[1] @ weight)), (0, h))[1].sum()


def with_break_in_jax(h, weight, turns):
    def turn(at):
        h = jnp.tanh(at[1] @ weight)
        return at[0] + 1, h, h.sum() > 1e9

    return lax.while_loop(lambda at: (at[0] < turns) & ~at[2], turn, (0, h, False))[1].sum()


def scanned(h, weight, turns):
    """It knows the number of turns, and keeps every state."""
    return lax.scan(lambda h, _: (jnp.tanh(h @ weight), None), h, length=TURNS)[0].sum()


def loops(ours, bare, rows, width, clock):
    random = np.random.default_rng(0)
    weight = 1.1 * np.linalg.qr(random.standard_normal((width, width)))[0]  # so that nothing decays to denormals
    operands = random.standard_normal((rows, width), np.float32), weight.astype(np.float32), np.int32(TURNS)
    tensors, arrays = [*map(ms.Tensor, operands)], [*map(jnp.asarray, operands)]
    ours, bare = ms.jit(ours, fullgraph=True), jax.jit(bare)
    return repeated(lambda: ours(*tensors), 1, clock), repeated(lambda: bare(*arrays), 1, clock)


def first_call(count, clock):
    def chain(x):
        for number in range(count):
            if x.sum() > number:
                x = ops.sin(x) * number
            x = x + 1
        return x

    x = ms.Tensor(np.ones(16, np.float32))
    started = CLOCKS[clock]()
    ms.jit(chain, fullgraph=True)(x).asnumpy()
    return CLOCKS[clock]() - started


LOOPS = [
    ("A `while` / `lax.while_loop`", "at most 1.5", plain, plain_in_jax),
    ("A `for` with a `break` / the same", "at most 1.5", with_break, with_break_in_jax),
    ("The gradient of the `while` / that of a `lax.scan`", "", ms.grad(plain, 1), jax.grad(scanned, 1)),
]


def main(rounds=3, clock="wall"):
    print_header(f"{TURNS:,} turns", "State", "Target", "Ratio", "Times, ms")
    for title, target, ours, bare in LOOPS:
        for rows, width in [(1, 8), (32, 64)]:
            measures = loops(ours, bare, rows, width, clock)
            _, *timed = ([measure() for measure in measures] for _ in range(int(rounds) * SHORT_TURNS + 1))
            first, second = zip(*timed, strict=True)
            times = " / ".join(f"{statistics.median(seconds) * 1e3:.4g}" for seconds in (first, second))
            print_row(title, f"{rows}x{width}", target, ratio(first, second), times)
    print_header("A chain of Tensor `if`s", "First call, s")
    first_call(1, clock)
    for count in (4, 16):
        print_row(str(count), f"{statistics.median(first_call(count, clock) for _ in range(int(rounds))):.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
