"""Check msjax on the default device within five minutes, with default settings, and print a report in Markdown.

Each check has a process to itself, since a TPU serves only one at a time and a crash should not end the report.
"""

import argparse
import importlib.metadata
import itertools
import platform
import random
import re
import runpy
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PACKAGES = ("msjax", "jax", "jaxlib", "numpy", "optax", "orbax-checkpoint", "flax")
CASE_SECONDS = 75


def device():
    import jax

    versions = ", ".join(f"{name} {importlib.metadata.version(name)}" for name in PACKAGES)
    first = jax.devices()[0]
    print(f"{jax.device_count()} x {first.device_kind} ({first.platform}).")
    print(f"Python {platform.python_version()}, {versions}.")


def cases():
    """As many as fit the time, from each family in turn. All are compiled, since tiny ones would stay on the host."""
    sys.path.insert(0, str(ROOT / "tests"))
    from harness.case import load_cases, load_recording
    from harness.replay import check_compiled_kernels

    import msjax as ms

    families = [
        random.Random(0).sample([(case, recording.get(case.key)) for case in table], len(table))
        for name, table in load_cases().items()
        for recording in [load_recording(name)]
    ]
    chosen = [pair for turn in itertools.zip_longest(*families) for pair in turn if pair and not pair[0].raises]

    def failure(case, recorded):
        try:
            ms.set_seed(0)
            check_compiled_kernels(case, recorded)
        except Exception as error:
            return " ".join(f"{type(error).__name__}: {error}".split())[:200]
        return None

    end, count, rounded, failures = time.monotonic() + CASE_SECONDS, 0, 0, {}
    for case, recorded in itertools.takewhile(lambda _: time.monotonic() < end, chosen):
        count += 1
        failures[case.name] = failure(case, recorded)
        if failures[case.name] and ms.get_context("device_target") == "GPU":
            ms.set_context(conv_allow_tf32=False)
            failures[case.name] = failure(case, recorded)
            ms.set_context(conv_allow_tf32=True)
            rounded += failures[case.name] is None
    failures = {name: text for name, text in failures.items() if text}
    print(f"Of {count} cases, drawn from {len(chosen)}, {count - len(failures)} give MindSpore's values and gradients.")
    if rounded:
        print(f"{rounded} of those need `conv_allow_tf32(False)`: as in MindSpore, a GPU's convolutions round to TF32.")
    for name, text in failures.items():
        print(f"- `{name}`: {text}")
    sys.exit(bool(failures))


def training():
    run = subprocess.run([sys.executable, ROOT / "examples" / "train_digits.py"], stdout=subprocess.PIPE, text=True)
    run.check_returncode()
    accuracy = float(re.findall(r"([\d.]+)%", run.stdout)[-1])
    print(f"LeNet, trained on digits through the data sink, saved and loaded, classifies {accuracy}% of held-out ones.")
    sys.exit(accuracy < 97)


def checkpoints():
    import numpy as np

    import msjax as ms
    from msjax import nn, ops

    def trainer():
        net = nn.SequentialCell(nn.Dense(64, 256), nn.BatchNorm1d(256), nn.ReLU(), nn.Dense(256, 64))
        return nn.TrainOneStepCell(nn.WithLossCell(net, nn.MSELoss()), nn.Adam(net.trainable_params())).set_train()

    x, step = ops.randn(512, 64), trainer()
    formats = {"ckpt": "state.ckpt", "safetensors": "state.safetensors", "orbax": "state"}
    step(x, x)
    for kind, name in formats.items():
        ms.save_checkpoint(step, name, format=kind)
    expected = [step(x, x).item() for _ in range(3)]
    for name in formats.values():
        ms.load_checkpoint(name, resumed := trainer())
        np.testing.assert_allclose([resumed(x, x).item() for _ in range(3)], expected, rtol=1e-5, err_msg=name)
    print(f"Training resumes with the same losses from each of {', '.join(formats)}.")


def steps():
    sys.path.insert(0, str(ROOT / "bench"))
    sys.argv[1:] = [
        "--models",
        "mlp",
        "gpt",
        "--peers",
        "msjax-graph",
        "msjax-eager",
        "--rounds",
        "3",
        "--launches",
        "1",
        "--overheads",
    ]
    runpy.run_path(str(ROOT / "bench" / "training_step.py"), run_name="__main__")


CHECKS = {  # each with its title and its limit in seconds
    "device": (device, "Device", 20),
    "cases": (cases, "Recorded cases", CASE_SECONDS + 20),
    "training": (training, "A training run", 45),
    "checkpoints": (checkpoints, "Checkpoints", 35),
    "steps": (steps, "Step times", 100),
}


def passes(name):
    _, title, limit = CHECKS[name]
    print(f"\n## {title}\n", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, Path(__file__).resolve(), "--only", name]
        try:
            done = subprocess.run(command, cwd=folder, stderr=subprocess.PIPE, text=True, timeout=limit)
        except subprocess.TimeoutExpired:
            print(f"\n**Failed:** it did not end within {limit} seconds.", flush=True)
            return False
    if done.returncode:
        print(
            "\n**Failed.**", *["```", *done.stderr.splitlines()[-12:], "```"] * bool(done.stderr), sep="\n", flush=True
        )
    return not done.returncode


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=CHECKS, help="run one check, in this process and with no time limit")
    if only := parser.parse_args().only:
        return CHECKS[only][0]()
    started = time.monotonic()
    print("# msjax on this device")
    failed = [CHECKS[name][1] for name in CHECKS if not passes(name)]
    outcome = f"Failed: {', '.join(failed)}." if failed else "All checks pass."
    print(f"\n{outcome} They took {time.monotonic() - started:.0f} seconds.")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
