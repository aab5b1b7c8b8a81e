"""Time the compilation of a training step of `nn.LSTM` for a long and a short sequence, and give their ratio.

python bench/lstm_compile_time.py [--steps 50 500] [--rounds 3]
"""

import argparse
import statistics
import time

import jax
import numpy as np

import msjax
from msjax import nn

BATCH, FEATURES, HIDDEN = 16, 32, 64


def compile_seconds(steps):
    """Tracing and compiling the loss with its gradients, without running them."""
    apply, params, state = msjax.pure(nn.LSTM(FEATURES, HIDDEN, num_layers=2, bidirectional=True))
    x = np.zeros((steps, BATCH, FEATURES), np.float32)

    def loss(params, x):
        (outputs, _), _ = apply(params, state, x)
        return outputs.sum()

    jax.clear_caches()
    started = time.perf_counter()
    jax.jit(jax.value_and_grad(loss)).lower(params, x).compile()
    return time.perf_counter() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--steps", type=int, nargs=2, default=[50, 500], metavar=("SHORT", "LONG"))
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    jax.config.update("jax_enable_compilation_cache", False)
    compile_seconds(2)  # starts the backend
    rounds = [[compile_seconds(steps) for steps in options.steps] for _ in range(options.rounds)]
    short, long = map(statistics.median, zip(*rounds, strict=True))
    print(f"{options.steps[0]} steps: {short:.2f} s; {options.steps[1]} steps: {long:.2f} s; ratio {long / short:.2f}")


if __name__ == "__main__":
    main()
