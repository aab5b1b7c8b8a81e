"""Whether time and memory stay flat over 1,000 PyNative training steps, as ratios of the last 200 to the first 200."""

import resource
import statistics
import time

import jax
from workloads import WORKLOADS

import msjax

WARM_UP, STEPS, WINDOW = 200, 1000, 200


def memory():
    """The bytes in live arrays, and the process's peak resident size."""
    return sum(array.nbytes for array in jax.live_arrays()), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def timed(train, steps):
    times = []
    for _ in range(steps):
        started = time.perf_counter()
        train(1)
        times.append(time.perf_counter() - started)
    return times


def main():
    msjax.alias_mindspore()
    from peers.with_mindspore import trainer

    print("| Model | ms a step | Time | Live arrays | Peak resident memory |\n| --- | --- | --- | --- | --- |")
    for name in ("mlp", "lenet"):
        train = trainer(WORKLOADS[name], "eager")
        train(WARM_UP)
        before, times = memory(), timed(train, STEPS)
        first, last = statistics.median(times[:WINDOW]), statistics.median(times[-WINDOW:])
        ratios = [last / first, *(now / then for now, then in zip(memory(), before, strict=True))]
        print(f"| {name} | {last * 1000:.2f} | " + " | ".join(f"{ratio:.2f}" for ratio in ratios) + " |")


if __name__ == "__main__":
    main()
