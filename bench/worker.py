"""One peer in a process of its own. To each number of steps it answers with seconds, the loss and peak memory."""

import importlib
import os
import resource
import sys

from timing import CLOCKS
from workloads import WORKLOADS


def peak_bytes(framework):
    """The most memory held so far on the accelerator or, without one, by the process."""
    if framework in ("flax", "msjax") and (device := sys.modules["jax"].devices()[0].memory_stats()):
        return device["peak_bytes_in_use"]
    if framework == "torch" and (cuda := sys.modules["torch"].cuda).is_available():
        return cuda.max_memory_allocated()
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def main(framework, variant, model, dtype, clock):
    answers = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)  # what a framework prints must not pass for an answer
    if framework == "msjax":
        importlib.import_module("msjax").alias_mindspore()
        importlib.import_module("optax")  # the first step would import it, which is not compile time
    peer = importlib.import_module(f"peers.with_{'mindspore' if framework == 'msjax' else framework}")
    train, now = peer.trainer(WORKLOADS[model], variant, dtype == "bfloat16"), CLOCKS[clock]
    for line in sys.stdin:
        started = now()
        loss = train(int(line))
        print(now() - started, loss, peak_bytes(framework), file=answers)


if __name__ == "__main__":
    main(*sys.argv[1:])
