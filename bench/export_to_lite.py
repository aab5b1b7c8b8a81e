"""The real MindSpore Lite converts and runs ONNX files of msjax's. It prints the largest differences.

    python bench/export_to_lite.py --lite PYTHON [MODEL ...]

PYTHON is a Python 3.7 with mindspore-lite 2.0.0. Images go in as NHWC, which Lite's converter makes the default.
"""

import argparse
import functools
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from export_round_trip import randomize

import msjax as ms

IN_LITE = """
import sys, mindspore_lite as lite, numpy as np
converter = lite.Converter()
converter.optimize = sys.argv[1]
converter.convert(lite.FmkType.ONNX, "net.onnx", "net")
model = lite.Model()
model.build_from_file("net.mindir", lite.ModelType.MINDIR)
x, inputs = np.load("x.npy"), model.get_inputs()
inputs[0].set_data_from_numpy(np.ascontiguousarray(x if inputs[0].shape == list(x.shape) else x.transpose(0, 2, 3, 1)))
np.save("y.npy", model.predict(inputs)[0].get_data_to_numpy())
"""


def difference(python, net, x, optimize="general"):
    with tempfile.TemporaryDirectory() as folder:
        ms.export(net, ms.Tensor(x), file_name=Path(folder, "net"), file_format="ONNX")
        np.save(Path(folder, "x"), x)
        done = subprocess.run(
            [python, "-c", IN_LITE, optimize], cwd=folder, capture_output=True, text=True, check=False
        )
        if done.returncode:
            return f"fails with the status {done.returncode}"
        found, expected = np.load(Path(folder, "y.npy")), net(ms.Tensor(x)).asnumpy()
    return f"{abs(found - expected).max():.1e}" if found.shape == expected.shape else f"has the shape {found.shape}"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("models", nargs="*")
    parser.add_argument("--lite", metavar="PYTHON", required=True, help="a python that has MindSpore Lite")
    options = parser.parse_args()
    ms.alias_mindspore()
    from export_models import MODELS, images

    layer = functools.partial(ms.nn.TransformerEncoderLayer, 16, 2, 32, batch_first=True)
    models = MODELS | {"Encoder layer": (layer, images(5, 16))}
    for name in options.models or models:
        build, make = models[name]
        print(f"{name:14} {difference(options.lite, randomize(ms, build()), make(2))}", flush=True)


if __name__ == "__main__":
    main()
