"""Time a training step in msjax and its peers, in turns, then msjax's own overheads, and print tables of ratios."""

import argparse
import concurrent.futures
import contextlib
import importlib.util
import math
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import CLOCKS, median_ratio, print_header, print_row, ratio
from workloads import WORKLOADS

HERE = Path(__file__).resolve().parent
FLAX, TORCH = "flax-jit", "torch-eager"
TITLES = {
    FLAX: "Flax",
    "msjax-graph": "graph mode",
    "msjax-sunk": "sunk",
    "msjax-eager": "PyNative",
    "msjax-broken": "one break",
    TORCH: "PyTorch",
    "torch-compiled": "torch.compile",
    "mindspore-graph": "MindSpore graph",
    "mindspore-eager": "MindSpore PyNative",
}
COMPILED = [FLAX, "msjax-graph", "msjax-sunk", "torch-compiled"]
STEP_RATIOS = [
    *(("msjax-graph", FLAX), ("msjax-sunk", FLAX), ("msjax-graph", TORCH), ("msjax-sunk", TORCH)),
    *(("msjax-eager", TORCH), ("msjax-broken", "msjax-graph")),
    *(("msjax-graph", "torch-compiled"), ("msjax-graph", "mindspore-graph"), ("msjax-eager", "mindspore-eager")),
]
OVERHEADS = ["operation", "1000", "10000", "vmap", "vmap-large", "import", "import-nn", "sink"]
LOSS_TOLERANCES = {"float32": 5e-3, "bfloat16": 1e-1}
LONGEST_ROUND = 0.5  # seconds; a slow peer takes fewer steps
DESCRIBE = (
    "import jax; device = jax.devices()[0]; print(f'{device.platform} ({device.device_kind}), JAX {jax.__version__}')"
)


class Peer:
    """What has been measured of one peer on one model, over all its launches."""

    def __init__(self, name, model, options):
        python = options.mindspore if name.startswith("mindspore") else sys.executable
        self.command = [python, HERE / "worker.py", *name.split("-"), model, options.dtype, options.clock]
        self.name, self.steps = name, options.steps or WORKLOADS[model].steps
        self.first_steps = self.steps if self.steps <= 10 else 3  # a sink compiles once for each number of steps
        self.step_seconds, self.compile_seconds, self.peak_bytes = [], [], []

    @contextlib.contextmanager
    def launched(self):
        """Start a fresh process, which compiles and warms up."""
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with tempfile.TemporaryDirectory() as folder, subprocess.Popen(self.command, cwd=folder, **pipes) as process:
            self.process = process
            first, self.loss, _ = self.run(self.first_steps)
            second = self.run(self.first_steps)[0]
            self.compile_seconds.append(first - second)
            self.steps = min(self.steps, self.first_steps * math.ceil(LONGEST_ROUND / second))
            self.peak_bytes.append(self.run(self.steps)[2])
            yield

    def run(self, steps):
        print(steps, file=self.process.stdin, flush=True)
        answer = self.process.stdout.readline() or sys.exit(f"{self.name} failed")
        return [float(number) for number in answer.split()]


def launch(peers, stack, together):
    with concurrent.futures.ThreadPoolExecutor(together) as pool:
        list(pool.map(lambda peer: stack.enter_context(peer.launched()), peers))


def take_turns(peers, rounds):
    for _ in range(rounds):
        for peer in peers:
            peer.step_seconds.append(peer.run(peer.steps)[0] / peer.steps)


def measure(models, names, options, shares_device):
    """The peers of each model."""
    results = {model: {name: Peer(name, model, options) for name in names} for model in models}
    everyone = [peer for peers in results.values() for peer in peers.values()]
    for group in [everyone] if shares_device else [[peer] for peer in everyone]:
        with contextlib.ExitStack() as stack:
            launch(group, stack, options.together)
            for peers in results.values():
                take_turns([peer for peer in peers.values() if peer in group], options.rounds)
    for peer in [peer for peer in everyone if peer.name in COMPILED] * (options.launches - 1):
        with peer.launched():
            pass
    return results


def compare_steps(names, options, shares_device):
    """Print the step times as they come, and give the peers of each model."""
    wanted = STEP_RATIOS if TORCH in names else [*STEP_RATIOS, ("msjax-eager", FLAX)]
    pairs, results = [pair for pair in wanted if set(pair) <= set(names)], {}
    print_header("Step time", "Flax, ms", *(f"{TITLES[a]} / {TITLES[b]}" for a, b in pairs))
    for models in [options.models] if options.together > 1 else [[model] for model in options.models]:
        for model, peers in measure(models, names, options, shares_device).items():
            results[model] = peers
            ratios = [ratio(peers[a].step_seconds, peers[b].step_seconds) for a, b in pairs]
            print_row(WORKLOADS[model].title, f"{statistics.median(peers[FLAX].step_seconds) * 1e3:.2f}", *ratios)
    medians = [
        [median_ratio(peers[a].step_seconds, peers[b].step_seconds) for peers in results.values()] for a, b in pairs
    ]
    print_row("Geometric mean", "", *(f"{statistics.geometric_mean(each):.2f}" for each in medians))
    return results


def print_launches(results, names, title, field, unit, scale):
    others = [name for name in names if name != FLAX]
    print_header(title, f"Flax, {unit}", *(f"{TITLES[name]} / Flax" for name in others))
    for model, peers in results.items():
        flax, values = getattr(peers[FLAX], field), [getattr(peers[name], field) for name in others]
        ratios = [ratio(each, flax[: len(each)]) for each in values]
        print_row(WORKLOADS[model].title, f"{statistics.median(flax) / scale:.1f}", *ratios)


def check_losses(results, tolerance):
    for model, peers in results.items():
        losses = {name: peer.loss for name, peer in peers.items()}
        if not all(math.isclose(loss, losses[FLAX], rel_tol=tolerance) for loss in losses.values()):
            sys.exit(f"The losses of {model} disagree, so its figures do not count: {losses}")


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__)
    usual = [name for name in TITLES if name not in (FLAX, "torch-compiled")]
    parser.add_argument("--models", nargs="*", choices=WORKLOADS, default=list(WORKLOADS))
    parser.add_argument("--peers", nargs="*", choices=list(TITLES)[1:], default=usual, help="Flax always runs")
    parser.add_argument("--torch-compile", action="store_true", help="add the peer torch-compiled")
    parser.add_argument("--mindspore", metavar="PYTHON", help="a python that has MindSpore")
    parser.add_argument("--dtype", choices=LOSS_TOLERANCES, default="float32", help="bfloat16 is mixed precision")
    parser.add_argument("--rounds", type=int, default=11, help="timed turns of each peer")
    parser.add_argument("--launches", type=int, default=3, help="fresh processes of each peer that compiles")
    parser.add_argument("--together", type=int, default=1, help="peers that warm up at once; compile times are lost")
    parser.add_argument("--steps", type=int, help="at most in a round; an accelerator needs more than the default")
    parser.add_argument("--clock", choices=CLOCKS, default="wall", help="on a busy machine use cpu, under taskset -c 0")
    parser.add_argument("--overheads", nargs="*", choices=OVERHEADS, default=OVERHEADS)
    return parser.parse_args()


def main():
    options = parse_options()
    wanted = {FLAX, *options.peers, *["torch-compiled"] * options.torch_compile}
    absent = {"mindspore": not options.mindspore, "torch": not importlib.util.find_spec("torch")}
    names = [name for name in TITLES if name in wanted and not absent.get(name.partition("-")[0])]
    with tempfile.TemporaryDirectory() as bytecode:
        # Peers share the device, compile afresh, and import from bytecode as they do after `pip install`.
        os.environ.update(XLA_PYTHON_CLIENT_PREALLOCATE="false", JAX_ENABLE_COMPILATION_CACHE="false")
        os.environ.update(TORCHINDUCTOR_CACHE_DIR=bytecode)
        os.environ.update(PYTHONDONTWRITEBYTECODE="", PYTHONPYCACHEPREFIX=os.getenv("PYTHONPYCACHEPREFIX", bytecode))
        device = subprocess.check_output([sys.executable, "-c", DESCRIBE], text=True).strip()
        print(f"Device: {device}; {options.dtype}; {options.clock} time. Medians, with quartiles in brackets.")
        results = {}
        if options.models:
            results = compare_steps(names, options, shares_device=not device.startswith("tpu"))
            compiled = [name for name in names if name in COMPILED]
            if options.together == 1:
                print_launches(results, compiled, "Compile time", "compile_seconds", "s", 1)
            print_launches(results, names, "Peak memory", "peak_bytes", "MiB", 2**20)
        if options.overheads:
            arguments = [str(options.rounds), options.clock, *options.overheads]
            subprocess.run([sys.executable, HERE / "overheads.py", *arguments], check=True)
    if left_out := sorted(wanted - set(names)):
        print(f"\nNot installed, so not measured: {', '.join(left_out)}")
    check_losses(results, LOSS_TOLERANCES[options.dtype])


if __name__ == "__main__":
    main()
