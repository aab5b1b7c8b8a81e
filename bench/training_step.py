"""Time a training step in msjax and its peers, in turns, and give each as a ratio to Flax.

python bench/training_step.py [--mindspore PYTHON] [--models ...] [--peers ...]
"""

import argparse
import contextlib
import importlib.util
import math
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from workloads import WORKLOADS

PEERS = ["flax-jit", "msjax-graph", "msjax-sunk", "msjax-eager", "torch-eager", "mindspore-graph", "mindspore-eager"]
CHECKED_STEPS = 3
LONGEST_ROUND = 1.0  # seconds; a slow peer takes fewer steps


class Peer:
    def __init__(self, name, model, python, folder):
        command = [python, Path(__file__).resolve().with_name("worker.py"), *name.split("-"), model]
        self.name, self.steps, self.times = name, WORKLOADS[model].steps, []
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, cwd=folder)

    def run(self, steps):
        """Seconds per step, and the last loss."""
        print(steps, file=self.process.stdin, flush=True)
        answer = self.process.stdout.readline()
        if not answer:
            sys.exit(f"{self.name} failed")
        seconds, loss = map(float, answer.split())
        return seconds / steps, loss

    def warm_up(self):
        """The loss after the first few steps."""
        _, loss = self.run(CHECKED_STEPS)
        self.steps = min(self.steps, math.ceil(LONGEST_ROUND / self.run(CHECKED_STEPS)[0]))
        self.run(self.steps)
        return loss


def measure(model, names, options):
    with contextlib.ExitStack() as stack:
        folder, peers = stack.enter_context(tempfile.TemporaryDirectory()), []
        for name in names:
            peers.append(
                Peer(name, model, options.mindspore if name.startswith("mindspore") else sys.executable, folder)
            )
            stack.enter_context(peers[-1].process)
        losses = {peer.name: peer.warm_up() for peer in peers}
        if not all(math.isclose(loss, losses["flax-jit"], rel_tol=2e-3) for loss in losses.values()):
            sys.exit(f"The losses of {model} disagree: {losses}")
        for _ in range(options.rounds):
            for peer in peers:
                peer.times.append(peer.run(peer.steps)[0])
    for peer in peers:
        low, ratio, high = statistics.quantiles(a / b for a, b in zip(peer.times, peers[0].times, strict=True))
        milliseconds = statistics.median(peer.times) * 1000
        print(f"| {model} | {peer.name} | {milliseconds:.2f} | {ratio:.2f} | {low:.2f} to {high:.2f} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mindspore", metavar="PYTHON", help="a python that has MindSpore")
    parser.add_argument("--models", nargs="+", choices=WORKLOADS, default=list(WORKLOADS))
    parser.add_argument("--peers", nargs="+", choices=PEERS[1:], default=PEERS[1:])
    parser.add_argument("--rounds", type=int, default=11)
    options = parser.parse_args()
    absent = {"mindspore": not options.mindspore, "torch": not importlib.util.find_spec("torch")}
    names = [name for name in (PEERS[0], *options.peers) if not absent.get(name.partition("-")[0])]
    print("| Model | Peer | ms a step | Ratio to Flax | Quartiles |\n| --- | --- | --- | --- | --- |")
    for model in options.models:
        measure(model, names, options)
    if left_out := [name for name in options.peers if name not in names]:
        print(f"Not installed, so not measured: {', '.join(left_out)}")


if __name__ == "__main__":
    main()
