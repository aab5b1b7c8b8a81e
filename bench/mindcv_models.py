"""Check unmodified `mindcv` models on msjax against checkpoints and logits from MindSpore, and train each for a step.

python bench/mindcv_models.py --mindspore PYTHON [--models NAME[:SIZE] ...] [--folder DIR]

Both pythons need `pip install --no-deps mindcv==0.3.0 tqdm pyyaml`. Recordings in `--folder` are reused.
"""

import argparse
import importlib
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

MODELS = [
    "resnet18:64", "densenet121:64", "mobilenet_v2_035_96:64", "shufflenet_v2_x0_5:64", "efficientnet_b0:64",
    "convnext_tiny:64", "vit_b_32_224", "swin_tiny",
]  # fmt: skip
BATCH, CLASSES, TOLERANCE = 2, 10, 1e-3


def build(model):
    """The network and two batches of images, on whatever `mindspore` means in this process."""
    name, _, size = model.partition(":")
    ms = importlib.import_module("mindspore")
    ms.set_seed(0)
    net = importlib.import_module("mindcv").create_model(name, num_classes=CLASSES)
    images = np.random.default_rng(0).standard_normal((3 * BATCH, 3, int(size or 224), int(size or 224)), np.float32)
    return ms, net, ms.Tensor(images[:BATCH]), ms.Tensor(images)


def record(model, stem):
    ms, net, images, calibration = build(model)
    # Heads and residual scales that start near 0 would hide the rest of the net.
    for parameter in net.trainable_params():
        if np.abs(parameter.asnumpy()).max() < 1e-4:
            parameter.set_data(ms.Tensor(np.random.normal(0, 0.1, parameter.shape), parameter.dtype))
    # With their initial statistics, deep nets ignore their input.
    norms = [cell for _, cell in net.cells_and_names() if hasattr(cell, "bn_train")]
    for norm in norms:
        norm.bn_train = ms.ops.BatchNorm(is_training=True, epsilon=norm.eps, momentum=1.0)
    if norms:
        net.set_train()(calibration)
    logits = net.set_train(False)(images).asnumpy()
    ms.save_checkpoint(net, f"{stem}.ckpt")
    np.save(f"{stem}.npy", logits)


def check(model, stem, trains):
    """A line of results. It raises if the model fails."""
    ms, net, images, _ = build(model)
    unloaded, unused = ms.load_param_into_net(net, ms.load_checkpoint(f"{stem}.ckpt"))
    assert not unloaded and not unused, f"not loaded: {unloaded}; not used: {unused}"
    expected = np.load(f"{stem}.npy")
    scale = np.abs(expected).max()
    error = np.abs(net.set_train(False)(images).asnumpy() - expected).max() / scale
    spread = np.abs(expected[0] - expected[1]).max() / scale
    assert spread > 10 * TOLERANCE, "the logits hardly depend on the input"
    assert error <= TOLERANCE, f"the logits are off by {error:.1e} of their scale"
    return f"logits within {error:.1e} of their scale" + (f"; {train(ms, net, images)}" if trains else "")


def train(ms, net, images):
    weights = net.trainable_params()
    before = [weight.asnumpy() for weight in weights]
    with_loss = ms.nn.WithLossCell(net, ms.nn.CrossEntropyLoss())
    step = ms.nn.TrainOneStepCell(with_loss, ms.nn.Momentum(weights, 0.01, 0.9)).set_train()
    loss = float(step(images, ms.Tensor(np.arange(BATCH, dtype=np.int32))))
    after = [weight.asnumpy() for weight in weights]
    moved = sum((old != new).any() for old, new in zip(before, after, strict=True))
    assert moved and np.isfinite(loss) and all(np.isfinite(new).all() for new in after), "the training step failed"
    return f"a step at loss {loss:.3f} moved {moved} of {len(weights)} weights"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--mindspore", metavar="PYTHON", help="a python that has MindSpore 2.10.0")
    parser.add_argument("--models", nargs="+", default=MODELS, help="mindcv's names, with the image size if not 224")
    parser.add_argument("--folder", type=Path, help="where to keep the recordings")
    parser.add_argument("--logits-only", action="store_true", help="leave out the training step")
    parser.add_argument("--record", action="store_true", help="only record, with this python's MindSpore")
    options = parser.parse_args()
    if not options.record:
        msjax = importlib.import_module("msjax")
        msjax.alias_mindspore()
        msjax.set_context(mode=msjax.GRAPH_MODE)
    failures = 0
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.folder or Path(scratch)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        for model in options.models:
            stem = folder / model.replace(":", "-")
            if options.record:
                record(model, stem)
                continue
            if not Path(f"{stem}.npy").exists():
                if not options.mindspore:
                    parser.error(f"{model} is not recorded yet, so --mindspore is needed")
                arguments = ["--record", "--models", model, "--folder", folder]
                subprocess.run([options.mindspore, Path(__file__).resolve(), *arguments], cwd=scratch, check=True)
            try:
                print(f"{model}: {check(model, stem, not options.logits_only)}", flush=True)
            except Exception as error:
                failures += 1
                print(f"{model}: FAILED with {type(error).__name__}: {error}", flush=True)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
