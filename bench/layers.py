"""Time single layers with their gradients, beside PyTorch, and fail if the two disagree.

python bench/layers.py [WORD ...] takes only the layers whose titles have one of the words.
"""

import statistics
import sys
import time

import jax
import numpy as np
import torch
from timing import print_header, print_row, ratio

import msjax as ms
from msjax import mint, nn

ROUNDS = 11


def conv(rank, inputs, outputs, size, stride=1, padding=0, groups=1):
    ours = getattr(nn, f"Conv{rank}d")(inputs, outputs, size, stride, "pad", padding, group=groups)
    return ours, getattr(torch.nn, f"Conv{rank}d")(inputs, outputs, size, stride, padding, groups=groups, bias=False)


def transposed(rank, inputs, outputs, size, stride, padding=0):
    ours = getattr(nn, f"Conv{rank}dTranspose")(inputs, outputs, size, stride, "pad", padding)
    return ours, getattr(torch.nn, f"ConvTranspose{rank}d")(inputs, outputs, size, stride, padding, bias=False)


def alike(name, *args, **kwargs):
    return getattr(mint.nn, name)(*args, **kwargs), getattr(torch.nn, name)(*args, **kwargs)


LAYERS = {
    "3x3 convolution": ((8, 64, 56, 56), lambda: conv(2, 64, 64, 3, 1, 1)),
    "The same on one image": ((1, 64, 64, 64), lambda: conv(2, 64, 64, 3, 1, 1)),
    "3x3 in 32 groups, as in ResNeXt": ((8, 256, 28, 28), lambda: conv(2, 256, 256, 3, 1, 1, 32)),
    "7x7 depthwise": ((8, 96, 28, 28), lambda: conv(2, 96, 96, 7, 1, 3, 96)),
    "13x13 depthwise": ((8, 96, 14, 14), lambda: conv(2, 96, 96, 13, 1, 6, 96)),
    "7x7 to three channels": ((2, 64, 128, 128), lambda: conv(2, 64, 3, 7, 1, 3)),
    "4x300 on text": ((32, 1, 100, 300), lambda: conv(2, 1, 100, (4, 300))),
    "3x3x3 convolution": ((2, 16, 24, 24, 24), lambda: conv(3, 16, 32, 3, 1, 1)),
    "4x4 transposed, as in DCGAN": ((32, 128, 16, 16), lambda: transposed(2, 128, 64, 4, 2, 1)),
    "2x2 transposed, as in U-Net": ((4, 128, 32, 32), lambda: transposed(2, 128, 64, 2, 2)),
    "13x13 max pool": ((8, 128, 20, 20), lambda: (nn.MaxPool2d(13, 1, "same"), torch.nn.MaxPool2d(13, 1, 6))),
    "Bilinear doubling": ((8, 64, 56, 56), lambda: alike("Upsample", size=(112, 112), mode="bilinear")),
    "GroupNorm": ((8, 64, 56, 56), lambda: alike("GroupNorm", 8, 64)),
}


def steps(shape, ours, theirs):
    """For each framework, a function that gives the input's gradient, and computes those of the weights too."""
    random = np.random.default_rng(0)
    x = random.standard_normal(shape, np.float32)
    for own, other in zip(ours.trainable_params(), theirs.parameters(), strict=True):
        own.set_data(ms.Tensor(other.detach().numpy()).reshape(own.shape))
    given, tracked = ms.Tensor(x), torch.tensor(x, requires_grad=True)
    slopes = random.standard_normal(theirs(tracked).shape, np.float32)
    gradient, sens = ms.jit(ms.grad(ours, 0, ours.trainable_params(), sens_param=True)), ms.Tensor(slopes)
    return (
        lambda: jax.block_until_ready(gradient(given, sens))[0],
        lambda: torch.autograd.grad(theirs(tracked), [tracked, *theirs.parameters()], torch.from_numpy(slopes))[0],
    )


def seconds(step):
    """Of the last of three calls, by when the other framework's threads have stopped spinning."""
    for _ in range(3):
        started = time.perf_counter()
        step()
    return time.perf_counter() - started


def main(words):
    print_header("Layer", "Input", "PyTorch, ms", "msjax / PyTorch")
    for title, (shape, make) in LAYERS.items():
        if words and not any(word in title for word in words):
            continue
        pair = steps(shape, *make())
        np.testing.assert_allclose(*(step().numpy() for step in pair), atol=1e-3, err_msg=title)
        ours, theirs = zip(*([seconds(step) for step in pair] for _ in range(ROUNDS)), strict=True)
        print_row(title, "x".join(map(str, shape)), f"{statistics.median(theirs) * 1e3:.1f}", ratio(ours, theirs))


if __name__ == "__main__":
    main(sys.argv[1:])
