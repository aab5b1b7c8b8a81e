"""Whether time and memory stay flat over 1,000 PyNative training steps, as ratios of the last 200 to the first 200.

Each step is timed against a Flax step right after it, since the speed of a shared machine drifts too.
"""

import resource
import statistics
import time

import jax
from peers import with_flax
from workloads import WORKLOADS

import msjax

WARM_UP, STEPS, WINDOW = 200, 1000, 200


def memory():
    """The bytes in live arrays, and the process's peak resident size."""
    return sum(array.nbytes for array in jax.live_arrays()), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def seconds(train):
    started = time.perf_counter()
    train(1)
    return time.perf_counter() - started


def main():
    msjax.alias_mindspore()
    from peers.with_mindspore import trainer

    print("| Model | Time | Live arrays | Peak resident memory |\n| --- | --- | --- | --- |")
    for name in ("mlp", "lenet"):
        train, control = trainer(WORKLOADS[name], "eager"), with_flax.trainer(WORKLOADS[name], "jit")
        train(WARM_UP), control(WARM_UP)
        before, times = memory(), [seconds(train) / seconds(control) for _ in range(STEPS)]
        first, last = statistics.median(times[:WINDOW]), statistics.median(times[-WINDOW:])
        ratios = [last / first, *(now / then for now, then in zip(memory(), before, strict=True))]
        print(f"| {name} | " + " | ".join(f"{ratio:.2f}" for ratio in ratios) + " |")


if __name__ == "__main__":
    main()
