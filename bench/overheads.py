"""What msjax adds to JAX where the device has little to do. `training_step.py` runs this."""

import functools
import statistics
import subprocess
import sys

import jax
import jax.numpy as jnp
import numpy as np
from timing import CLOCKS, print_header, print_row, ratio
from workloads import TINY

import msjax as ms
from msjax import nn, ops

SHORT_TURNS = 20  # in one round. The shorter a turn is, the more alike a noisy machine treats the two sides


def repeated(function, count, clock):
    """A measure: the seconds of one call among `count`."""

    def seconds():
        started = CLOCKS[clock]()
        for _ in range(count):
            result = function()
        jax.block_until_ready(result)
        return (CLOCKS[clock]() - started) / count

    return seconds


def eager_operation(clock):
    x, bare = ms.Tensor(np.ones(16, np.float32)), jax.jit(jnp.add)
    array = jnp.asarray(x)
    return repeated(lambda: x + x, 500, clock), repeated(lambda: bare(array, array), 500, clock)


def many_parameters(count, clock):
    """Each Parameter is written with its own value, which leaves XLA nothing to do for it."""
    parameters = [ms.Parameter(np.full(4, number, np.float32)) for number in range(count)]
    state, x = [jax.device_put(parameter.asnumpy()) for parameter in parameters], ms.Tensor(np.ones(4, np.float32))
    array = jnp.asarray(x)

    @ms.jit(fullgraph=True)
    def step(x):
        for parameter in parameters:
            parameter.set_data(parameter)
        return x + x

    bare = jax.jit(lambda state, x: (state, x + x), donate_argnums=0)

    def bare_step():
        nonlocal state
        state, y = bare(state, array)
        return y

    return repeated(lambda: step(x), max(1, 3000 // count), clock), repeated(bare_step, max(1, 3000 // count), clock)


def per_sample_gradients(inputs, hidden, calls, clock):
    net = nn.SequentialCell(nn.Dense(inputs, hidden), nn.Tanh(), nn.Dense(hidden, 10))
    weights, x = net.trainable_params(), ms.Tensor(np.random.default_rng(0).standard_normal((64, inputs), np.float32))
    ours = ms.jit(ms.vmap(ms.grad(lambda x: ops.square(net(x)).sum(), None, weights)))

    @jax.default_matmul_precision("highest")  # as in msjax
    def loss(weights, x):
        w1, b1, w2, b2 = weights
        return jnp.square(w2 @ jnp.tanh(w1 @ x + b1) + b2).sum()

    bare = functools.partial(jax.jit(jax.vmap(jax.grad(loss), (None, 0))), [*map(jnp.asarray, weights)], jnp.asarray(x))
    for found, expected in zip(ours(x), bare(), strict=True):
        np.testing.assert_allclose(found.asnumpy(), expected, rtol=1e-2, atol=1e-2)
    return repeated(lambda: ours(x), calls, clock), repeated(bare, calls, clock)


def tiny_loops(clock):
    ms.alias_mindspore()
    from peers.with_mindspore import trainer

    loops = [repeated(functools.partial(trainer(TINY, kind), TINY.steps), 1, clock) for kind in ("loop", "sunk")]
    return [lambda loop=loop: loop() / TINY.steps for loop in loops]


def imports(statement, clock):
    def seconds(statement):
        now = f"time.{CLOCKS[clock].__name__}()"
        script = f"import time; started = {now}; {statement}; print({now} - started)"
        return float(subprocess.check_output([sys.executable, "-c", script]))

    return lambda: seconds(statement), lambda: seconds("import jax")


CASES = {
    "operation": ("One eager operation / a jitted JAX call", "at most 2", eager_operation),
    "1000": ("A step with 1,000 Parameters / `jax.jit` on a flat list", "at most 1.3", many_parameters, 1000),
    "10000": ("A step with 10,000 Parameters / the same", "at most 1.3", many_parameters, 10_000),
    "vmap": ("`vmap(grad)`, 64 samples, 256-128-10 / plain JAX", "at most 1.05", per_sample_gradients, 256, 128, 20),
    "vmap-large": ("The same for 784-512-10", "at most 1.05", per_sample_gradients, 784, 512, 1),
    "import": ("`import msjax` / `import jax`", "at most 1.5", imports, "import msjax"),
    "import-nn": ("`from msjax import nn, Model` / `import jax`", "", imports, "from msjax import nn, Model"),
    "sink": ("A tiny MLP's step in `Model.train`, input included / the same, sunk", "at least 5", tiny_loops),
}


def main(rounds, clock, *names):
    print_header("Overhead", "Target", "Ratio", "Times, ms")
    for title, target, prepare, *arguments in map(CASES.get, names):
        measures = prepare(*arguments, clock)
        turns = int(rounds) * (1 if prepare in (imports, tiny_loops) else SHORT_TURNS)
        _, *timed = ([measure() for measure in measures] for _ in range(turns + 1))  # the first compiles
        first, second = zip(*timed, strict=True)
        times = " / ".join(f"{statistics.median(seconds) * 1e3:.4g}" for seconds in (first, second))
        print_row(title, target, ratio(first, second), times)


if __name__ == "__main__":
    main(*sys.argv[1:])
