"""Nets with branches, loops, scatters and unknown sizes are exported, and run in MindSpore and ONNX Runtime.

    python bench/export_dynamic.py --mindspore PYTHON [NET ...]

The nets are those of tests/files/dynamic_nets.py. It prints the largest difference from the net's own results, or why a
runtime failed. The exit status is 1 if any difference is over 1e-4.
"""

import argparse
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

TOLERANCE = 1e-4
# Each case has a process: MindSpore cannot compile a model with a branch for a second shape, and some cases crash it.
IN_MINDSPORE = """
import os, sys, mindspore as ms, numpy as np
def flat(y): return [leaf for each in y for leaf in flat(each)] if isinstance(y, tuple | list) else [y.asnumpy()]
for name in sys.argv[1:]:
    if not os.fork():
        try:
            net = ms.nn.GraphCell(ms.load("net.mindir"))
            np.savez(f"theirs_{name}", *flat(net(*map(ms.Tensor, np.load(name).values()))))
        except Exception as error:
            print(" ".join(str(error).split())[:200], flush=True)
        os._exit(0)
    if os.wait()[1]:
        print("it crashes", flush=True)
"""


def in_mindspore(python, folder, cases):
    """The results of each case, or `None`, and why cases have failed."""
    names = [f"{number}.npz" for number in range(len(cases))]
    for name, arrays in zip(names, cases, strict=True):
        np.savez(folder / name, *arrays)
    done = subprocess.run([python, "-c", IN_MINDSPORE, *names], cwd=folder, capture_output=True, text=True, check=True)
    paths = [folder / f"theirs_{name}" for name in names]
    return [list(np.load(path).values()) if path.exists() else None for path in paths], done.stdout.splitlines()


def in_msjax(path, cases):
    from msjax import lite

    model = lite.Model()
    model.build_from_file(path, lite.ModelType.MINDIR)
    return [[y.get_data_to_numpy() for y in model.predict(arrays)] for arrays in cases]


def difference(found, expected):
    cases = [case for case in zip(found, expected, strict=True) if case[0] is not None]
    pairs = [pair for case in cases for pair in zip(*case, strict=True)]
    gaps = [np.abs(a - b.astype(float)).max(initial=0) if a.shape == b.shape else np.inf for a, b in pairs]
    return max(gaps, default=np.nan)


def main():
    import jax

    import msjax as ms

    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("nets", nargs="*")
    parser.add_argument("--mindspore", metavar="PYTHON", required=True, help="a python that has MindSpore")
    options, worst = parser.parse_args(), 0
    nets = runpy.run_path(str(Path(__file__).parents[1] / "tests" / "files" / "dynamic_nets.py"))
    for name in options.nets or nets["NETS"]:
        ms.set_seed(1)
        (make, cases), inputs = nets["NETS"][name], nets["placeholders"](name)
        net = make()
        expected = [list(map(np.asarray, jax.tree.leaves(net(*map(ms.Tensor, arrays))))) for arrays in cases]
        with tempfile.TemporaryDirectory() as folder:
            for file_format in ("MINDIR", "ONNX"):
                ms.export(net, *inputs, file_name=Path(folder, "net"), file_format=file_format)
            found = {
                "msjax": in_msjax(f"{folder}/net.mindir", cases),
                "ONNX Runtime": in_msjax(f"{folder}/net.onnx", cases),
            }
            found["MindSpore"], reasons = in_mindspore(options.mindspore, Path(folder), cases)
        failure = f"; MindSpore fails on {len(reasons)} of {len(cases)}: {set(reasons)}" * bool(reasons)
        gaps = {runtime: difference(results, expected) for runtime, results in found.items()}
        print(f"{name:12}", ", ".join(f"{runtime} {gap:.1e}" for runtime, gap in gaps.items()) + failure, flush=True)
        worst = np.nanmax([worst, *gaps.values()])
    return not worst <= TOLERANCE


if __name__ == "__main__":
    sys.exit(main())
