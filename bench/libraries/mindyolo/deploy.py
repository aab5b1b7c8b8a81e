"""Exports detectors for any batch, height and width, and runs mindyolo's own export and Lite scripts unchanged.

    deploy.py [FAMILY ...]

If the variable MINDSPORE_PYTHON names a python that has MindSpore, that runs the MindIR files too.
"""

import ast
import os
import re
import subprocess
import sys
from pathlib import Path

import cv2
import mindspore as ms
import mindspore_lite as mslite
import numpy as np
from families import CHECKOUT, FAMILIES
from mindyolo.models import create_model
from mindyolo.utils.config import Config, load_config

SHAPES = [(1, 3, 64, 96), (2, 3, 128, 32)]
TOLERANCE = 1e-4
IN_MINDSPORE = """
import sys, mindspore as ms, numpy as np
net = ms.nn.GraphCell(ms.load(sys.argv[1]))
np.savez("theirs", *[net(ms.Tensor(x)).asnumpy() for x in np.load("images.npz").values()])
"""


def detector(family):
    """With weights that keep the signal alive, which the first ones do not."""
    config = Config(load_config(str(CHECKOUT / "configs" / FAMILIES[family][0]))[0])
    ms.set_seed(0)
    net = create_model(model_name=config.network.model_name, model_cfg=config.network, num_classes=config.data.nc)
    rng = np.random.default_rng(0)
    for weight in (each for each in net.trainable_params() if each.ndim == 4):
        weight.set_data(ms.Tensor(rng.normal(size=weight.shape) * weight[0].size ** -0.5 * 1.3, ms.float32))
    for bias in (each for each in net.trainable_params() if each.name.endswith("bias")):
        bias.set_data(ms.Tensor(rng.normal(-2, 1, bias.shape), ms.float32))
    return net.set_train(False)


def lite_results(path, images):
    model = mslite.Model()
    model.build_from_file(path, mslite.ModelType.MINDIR)
    return [model.predict([x])[0].get_data_to_numpy() for x in images]


def compare_with_unknown_sizes(family):
    """A difference counts in relation to a result above 1, since boxes are in pixels."""
    net, rng = detector(family), np.random.default_rng(0)
    images = [rng.uniform(size=shape).astype(np.float32) for shape in SHAPES]
    expected, found = [net(ms.Tensor(x))[0].asnumpy() for x in images], {}
    assert abs(expected[1][0] - expected[1][1]).max() > 100 * TOLERANCE, "the results hardly depend on the image"
    for file_format in ("MINDIR", "ONNX"):
        unknown = ms.Tensor(shape=[None, 3, None, None], dtype=ms.float32)
        ms.export(lambda x: net(x)[0], unknown, file_name=family, file_format=file_format)
        found[file_format] = lite_results(f"{family}.{file_format.lower()}", images)
    if python := os.environ.get("MINDSPORE_PYTHON"):
        np.savez("images", *images)
        subprocess.run([python, "-I", "-c", IN_MINDSPORE, f"{family}.mindir"], check=True)
        found["MindSpore"] = list(np.load("theirs.npz").values())
    for name, results in found.items():
        pairs = list(zip(results, expected, strict=True))
        absolute = max(abs(a - b).max() for a, b in pairs)
        relative = max((abs(a - b) / np.maximum(abs(b), 1)).max() for a, b in pairs)
        print(f"{family}, {name}: off by {relative:.1e}, or {absolute:.1e} absolutely", flush=True)
        assert relative <= TOLERANCE


def boxes_of(script, *arguments):
    options = ["--config", CHECKOUT / "configs" / FAMILIES["yolov8"][0], "--img_size", "128", *arguments]
    command = [sys.executable, "-m", "msjax", "run", "--device", "CPU", CHECKOUT / script, *options]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert not done.returncode, done.stderr
    found = re.search(r"Predict result is: (.*)", done.stdout + done.stderr)
    return found and ast.literal_eval(found[1])


def compare_own_scripts():
    ms.save_checkpoint(detector("yolov8"), "weights.ckpt")
    cv2.imwrite("image.png", np.random.default_rng(0).integers(0, 256, (128, 128, 3), np.uint8))
    boxes_of("deploy/export.py", "--weight", "weights.ckpt", "--per_batch_size", "1", "--device_target", "CPU")
    common = "--image_path", "image.png", "--conf_thres", "0.4", "--conf_free", "True"
    expected = boxes_of("demo/predict.py", "--weight", "weights.ckpt", "--device_target", "CPU", *common)
    found = boxes_of("deploy/mslite_predict.py", "--mindir_path", str(Path("yolov8n.mindir").resolve()), *common)
    print(f"deploy/mslite_predict.py finds {len(found['bbox'])} boxes, and demo/predict.py {len(expected['bbox'])}")
    assert found["bbox"] and found["category_id"] == expected["category_id"]
    np.testing.assert_allclose(found["bbox"], expected["bbox"], atol=2e-3)  # they are printed with three decimals


if __name__ == "__main__":
    for name in sys.argv[1:] or ("yolov5", "yolov8"):
        compare_with_unknown_sizes(name)
    compare_own_scripts()
