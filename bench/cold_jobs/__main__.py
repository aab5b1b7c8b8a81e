"""Time whole jobs whose shapes keep changing, each in a new process with default settings and an empty disk cache.

    python bench/cold_jobs [JOB ...] [--mindspore PYTHON] [--mindone PYTHON]

A job's time includes building its model, but not importing the framework. It fails if msjax and PyTorch disagree.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent))
from timing import print_header, print_row, ratio  # noqa: E402

JOBS = ("decoder", "ragged", "policy", "boxes", "graphs", "recurrent", "images", "first_step")
CLEAN = {name: value for name, value in os.environ.items() if not name.startswith(("JAX_", "XLA_", "MSJAX_"))}


def launch(python, peer, *job, cores=1, **variables):
    """The figures that `job.py` prints."""
    runner = ["-m", "msjax", "run"] if peer == "msjax" else []
    command = [python, *runner, HERE / "job.py", "torch" if peer == "torch" else "mindspore", *job]
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    with tempfile.TemporaryDirectory() as folder:
        environment = CLEAN | {"MSJAX_CACHE_DIR": folder} | variables
        options = {"cwd": folder, "env": environment, "preexec_fn": lambda: os.sched_setaffinity(0, allowed)}
        done = subprocess.run(command, capture_output=True, text=True, **options)
    if done.returncode:
        sys.exit(f"{job[0]} failed on {peer}:\n{done.stderr[-3000:]}")
    return json.loads(done.stdout.splitlines()[-1])


def check(job, ours, theirs):
    if not np.allclose(ours["result"], theirs["result"], rtol=1e-2 * isinstance(ours["result"][0], float), atol=2e-3):
        sys.exit(f"The results of {job} differ:\n{ours['result']}\n{theirs['result']}")


def compare(job, python, options):
    peers = {"msjax": python, "torch": python}
    peers |= {"mindspore": options.mindspore} if options.mindspore and job == "boxes" else {}
    variables = {"EARLY_IMPORTS": "1"} if options.early_imports else {}
    rounds = [
        {peer: launch(python, peer, job, cores=options.cores, **variables) for peer, python in peers.items()}
        for _ in range(options.rounds)
    ]
    check(job, rounds[0]["msjax"], rounds[0]["torch"])
    times = {peer: [each[peer][options.clock] for each in rounds] for peer in peers}
    medians = [f"{statistics.median(times[peer]):.2f}" for peer in ("msjax", "torch")]
    ratios = [ratio(times["msjax"], times[peer]) if peer in times else "" for peer in ("torch", "mindspore")]
    print_row(job, *medians, *ratios, str(rounds[0]["msjax"]["compilations"]))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=f"by default {', '.join(JOBS)} and padded")
    parser.add_argument("--mindspore", metavar="PYTHON", help="add MindSpore as a peer for the boxes")
    parser.add_argument("--mindone", metavar="PYTHON", help="add language_model, in an environment with mindone")
    parser.add_argument("--early-imports", action="store_true", help="leave out what a first optimizer imports")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--cores", type=int, default=1)
    parser.add_argument("--clock", choices=("cpu", "wall"), default="cpu")
    options = parser.parse_args()
    jobs = options.jobs or [*JOBS, *["language_model"] * bool(options.mindone), "padded"]
    print_header("Job", "msjax, s", "PyTorch, s", "msjax / PyTorch", "msjax / MindSpore", "Compilations")
    for job in jobs:
        if job != "padded":
            compare(job, options.mindone if job == "language_model" else sys.executable, options)
    if "padded" in jobs:
        ours = launch(sys.executable, "msjax", "decoder", "512", MSJAX_KERNELS="padded")
        check("padded", ours, launch(sys.executable, "torch", "decoder", "512"))
        print(f"\n512 tokens as on an accelerator: {ours['compilations']} compilations, and PyTorch's tokens")


if __name__ == "__main__":
    main()
