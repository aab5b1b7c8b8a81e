"""Layers at real sizes. Prints, as JSON, a few projections of each one's result and gradients.

    PYTHON tests/real_sizes.py > tests/data/real_sizes.json

With a PYTHON that has MindSpore, that records them for `test_real_sizes.py`.
"""

import json
import sys

import mindspore as ms
import numpy as np
from mindspore import nn


def block(inputs, outputs, size, **options):
    return [nn.Conv2d(inputs, outputs, size, **options), nn.BatchNorm2d(outputs), nn.Tanh()]


LAYERS = {
    "dense": (
        lambda: nn.SequentialCell(nn.Dense(1024, 4096), nn.GELU(), nn.Dense(4096, 1000), nn.LogSoftmax()),
        (64, 1024),
    ),
    "stem": (lambda: nn.SequentialCell(*block(3, 64, 7, stride=2), nn.AvgPool2d(3, 2)), (4, 3, 224, 224)),
    "bottleneck": (
        lambda: nn.SequentialCell(*block(256, 64, 1), *block(64, 64, 3), *block(64, 256, 1)),
        (4, 256, 28, 28),
    ),
    "depthwise": (lambda: nn.SequentialCell(block(96, 96, 3, stride=2, group=96)), (4, 96, 56, 56)),
    "pooling": (lambda: nn.MaxPool2d(3, 2, "same"), (4, 64, 112, 112)),
    "encoder": (lambda: nn.TransformerEncoderLayer(512, 8, 2048, 0.0, "gelu", batch_first=True), (2, 256, 512)),
    "lstm": (lambda: nn.LSTM(256, 256, 2), (100, 16, 256)),
}


def projections(tensor):
    """On random directions, scaled so that each is about 1 whatever the size, and then the scale."""
    values = tensor.asnumpy().astype(np.float64).ravel()
    norm = np.linalg.norm(values)
    return [*(np.random.default_rng(0).standard_normal((2, values.size), np.float32) @ values / norm), np.log(norm)]


def observe(make, shape):
    net, rng = make().set_train(), np.random.default_rng(0)
    weights = [p for p in net.trainable_params() if p.ndim > 1]
    for p in net.trainable_params():
        scale = np.prod(p.shape[1:]) ** -0.5 if p.ndim > 1 else 0.1
        p.set_data(ms.Tensor(rng.normal(p.name.endswith("gamma"), scale, p.shape), ms.float32))

    def loss(x):
        y = net(x)
        y = y[0] if isinstance(y, tuple) else y
        return (y + 1).sin().sum(), y

    run = ms.value_and_grad(loss, 0, weights or None, has_aux=True)
    x = ms.Tensor(rng.normal(size=shape), ms.float32)
    (_, y), grads = (ms.jit(run) if "--jit" in sys.argv else run)(x)
    return [projections(each) for each in (y, *((grads[0], *grads[1]) if weights else (grads,)))]


if __name__ == "__main__":
    if ms.get_context("device_target") == "GPU":
        ms.set_context(conv_allow_tf32=False)  # the record is a CPU's
    print(json.dumps({name: np.round(observe(*layer), 6).tolist() for name, layer in LAYERS.items()}))
