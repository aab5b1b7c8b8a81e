"""Five models go both ways through MindIR, and out as ONNX and StableHLO. It prints the largest differences.

    python bench/export_round_trip.py --mindspore PYTHON [MODEL ...]

PYTHON has MindSpore 2.10.0. Each model is exported with a fixed and with an unknown batch size, and the exporter's own
results are the truth. The exit status is 1 if any difference is over 1e-4.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

BATCHES = {"fixed": [2], "dynamic": [1, 3]}
TOLERANCE = 1e-4


def randomize(ms, net):
    """Default weights let the signal die out in a deep net, after which any two implementations agree."""
    rng = np.random.default_rng(0)
    for parameter in net.get_parameters():
        if parameter.ndim > 1:
            values = rng.normal(size=parameter.shape) * (1.4 / np.prod(parameter.shape[1:])) ** 0.5
        elif parameter.name.endswith(("gamma", "variance")):
            values = rng.uniform(0.7, 1.3, parameter.shape)
        else:
            values = rng.normal(size=parameter.shape) * 0.1
        parameter.set_data(ms.Tensor(values.astype(np.float32)))
    return net


def write(folder, names, formats):
    """Export the models, and keep their inputs and results. Runs under either implementation."""
    import mindspore as ms
    from export_models import MODELS

    folder.mkdir()
    for name in names:
        build, make = MODELS[name]
        net, example = randomize(ms, build()), ms.Tensor(make(2))
        for batch in (1, 2, 3):
            np.savez(folder / f"{name}_{batch}.npz", x=make(batch), y=net(ms.Tensor(make(batch))).asnumpy())
        ms.export(net, example, file_name=str(folder / f"{name}_fixed"), file_format="MINDIR")
        unknown = ms.Tensor(shape=[None, *example.shape[1:]], dtype=example.dtype)
        for file_format in formats:
            ms.export(net, unknown, file_name=str(folder / f"{name}_dynamic"), file_format=file_format)


def runner(path):
    if path.suffix == ".onnx":
        import onnxruntime

        session = onnxruntime.InferenceSession(path)
        return lambda x: session.run(None, {session.get_inputs()[0].name: x})[0]
    if path.suffix == ".stablehlo":
        from jax import export

        return export.deserialize(bytearray(path.read_bytes())).call
    import mindspore as ms

    net = ms.nn.GraphCell(ms.load(str(path)))
    return lambda x: net(ms.Tensor(x)).asnumpy()


def check(folder, names, suffix):
    """Run the files, and print a row for each. Returns whether all agree."""
    agree = True
    for name in names:
        for path in sorted(folder.glob(f"{name}_*.{suffix}")):
            run, kind = runner(path), path.stem.rpartition("_")[2]
            truths = [np.load(folder / f"{name}_{batch}.npz") for batch in BATCHES[kind]]
            error = np.max([np.abs(run(truth["x"]) - truth["y"]).max() for truth in truths])
            spread = np.ptp(truths[-1]["y"], axis=0).max()
            print(f"  {name:12} {kind:8} off by {error:.1e}; the examples' results differ by {spread:.1e}", flush=True)
            agree &= error <= TOLERANCE
    return agree


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("models", nargs="*", default=["MLP", "ResNet-18", "MobileNetV2", "U-Net", "Transformer"])
    parser.add_argument("--mindspore", metavar="PYTHON", help="a python that has MindSpore")
    parser.add_argument("--step", nargs=3, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.step:
        action, folder, detail = options.step
        if action == "write":
            return write(Path(folder), options.models, detail.split(","))
        return not check(Path(folder), options.models, detail)
    if not options.mindspore:
        parser.error("--mindspore is needed")
    plain, theirs = [sys.executable], [options.mindspore]
    ours = [*plain, "-m", "msjax", "run"]
    with tempfile.TemporaryDirectory() as root:
        steps = {
            "msjax exports": (ours, "write", f"{root}/ours", "MINDIR,ONNX,STABLEHLO"),
            "MindSpore runs its MindIR": (theirs, "check", f"{root}/ours", "mindir"),
            "ONNX Runtime runs its ONNX": (plain, "check", f"{root}/ours", "onnx"),
            "JAX alone runs its StableHLO": (plain, "check", f"{root}/ours", "stablehlo"),
            "MindSpore exports": (theirs, "write", f"{root}/theirs", "MINDIR"),
            "msjax runs its MindIR": (ours, "check", f"{root}/theirs", "mindir"),
        }
        failed = False
        for title, (python, *step) in steps.items():
            print(title, flush=True)
            command = [*python, str(Path(__file__).resolve()), *options.models, "--step", *step]
            failed |= subprocess.run(command, check=False).returncode != 0
    return failed


if __name__ == "__main__":
    sys.exit(main())
