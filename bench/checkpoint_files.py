"""Time saving and loading a checkpoint in msjax and MindSpore, in turns, and measure the extra memory (on Linux).

python bench/checkpoint_files.py [--mindspore PYTHON] [--megabytes 1024] [--folder FOLDER]

Extra memory is the peak beyond the Tensors themselves. Loading reads from the page cache. A plain save under a
new name does not wait for the disk in either framework, so each is also timed with that wait.

A virtual machine may get memory from its host only on first use, which can cost more than the save. `--touch-memory`
pays that beforehand, for every peer.
"""

import argparse
import importlib
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TENSORS = 16
PEERS = {
    "msjax": ("msjax", {}),
    "msjax, async_save": ("msjax", {"async_save": True}),
    "msjax, safetensors": ("msjax", {"format": "safetensors"}),
    "msjax, orbax": ("msjax", {"format": "orbax"}),
    "mindspore": ("mindspore", {}),
}


def memory(field):
    return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def measured(action):
    """The seconds and the extra megabytes."""
    Path("/proc/self/clear_refs").write_text("5")  # forget the peak so far
    before, started = memory("VmRSS"), time.perf_counter()
    action()
    return time.perf_counter() - started, memory("VmHWM") - before


def work(peer, task, megabytes, touches_memory):
    import numpy as np

    framework, options = PEERS[peer]
    ms, format = importlib.import_module(framework), options.get("format", "ckpt")
    suffix = "" if format == "orbax" else f".{format}"

    def save(entries, name):
        ms.save_checkpoint(entries, name + suffix, **options)
        while options.get("async_save") and ms.async_ckpt_thread_status():
            time.sleep(0.001)

    def load(name):
        return [each.value()[:1].asnumpy() for each in ms.load_checkpoint(name + suffix, format=format).values()]

    def prepare():
        os.sync()
        if touches_memory:
            np.ones(3 * megabytes * 2**20, np.uint8)

    save([{"name": "w", "data": ms.Tensor([1.0])}], "warm")
    load("warm")
    if task == "load":
        prepare()
        seconds, extra = measured(lambda: load("x"))
        return {"load": seconds, "load memory": extra - megabytes}
    random = np.random.default_rng(0)
    entries = [
        {"name": f"w{i}", "data": ms.Tensor(random.random(megabytes * 2**18 // TENSORS, np.float32))}
        for i in range(TENSORS)
    ]
    for entry in entries:  # making a Tensor may go on in the background
        entry["data"][:1].asnumpy()
    prepare()
    seconds, extra = measured(lambda: save(entries, "x"))
    return {"save": seconds, "on disk": seconds + measured(os.sync)[0], "save memory": extra}


def one_round(peer, options):
    python, figures = options.mindspore if peer == "mindspore" else sys.executable, {}
    with tempfile.TemporaryDirectory(dir=options.folder) as folder:
        for task in ("save", "load"):
            command = [python, Path(__file__).resolve(), "--megabytes", str(options.megabytes), "--work", peer, task]
            command += ["--touch-memory"] * options.touch_memory
            figures |= json.loads(subprocess.check_output(command, cwd=folder).splitlines()[-1])
    return figures


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mindspore", metavar="PYTHON", help="a python that has MindSpore")
    parser.add_argument("--megabytes", type=int, default=1024)
    parser.add_argument("--folder", help="where to write")
    parser.add_argument("--peers", nargs="+", choices=list(PEERS)[:-1], default=list(PEERS)[:-1])
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--touch-memory", action="store_true", help="use and free memory before each measurement")
    parser.add_argument("--work", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.work:
        print(json.dumps(work(*options.work, options.megabytes, options.touch_memory)))
        return
    peers = options.peers + ["mindspore"] * bool(options.mindspore)
    rounds = [{peer: one_round(peer, options) for peer in peers} for _ in range(options.rounds)]
    medians = {p: {name: statistics.median(each[p][name] for each in rounds) for name in rounds[0][p]} for p in peers}
    print(
        f"{options.megabytes} MiB in Tensors of {options.megabytes / TENSORS:g} MiB; speeds relative to {peers[-1]}\n"
    )
    print("| Peer | Save | Save, until on disk | Load | Extra MiB to save | Extra MiB to load |\n" + "| --- " * 6 + "|")
    for peer, own in medians.items():
        times = [f"{own[n]:.2f} s, {medians[peers[-1]][n] / own[n]:.1f}x" for n in ("save", "on disk", "load")]
        print(f"| {peer} | {' | '.join(times)} | {own['save memory']:.0f} | {own['load memory']:.0f} |")


if __name__ == "__main__":
    main()
