"""Export the net of train_digits.py as digits.mindir, for the C programs in examples/c.

It also writes the held-out images as raw floats, to images.bin, and the net's logits for them, to logits.txt.
Usage: python examples/export_digits.py [CHECKPOINT]
"""

import sys

import numpy as np
from train_digits import LeNet, datasets

import msjax as ms


def main(checkpoint="lenet_digits.ckpt"):
    net = LeNet().set_train(False)
    ms.load_checkpoint(checkpoint, net)
    ms.export(net, ms.Tensor(shape=[None, 1, 32, 32], dtype=ms.float32), file_name="digits", file_format="MINDIR")
    images = ms.ops.cat([batch for batch, _ in datasets()[1]])
    images.asnumpy().tofile("images.bin")
    np.savetxt("logits.txt", net(images).asnumpy())


if __name__ == "__main__":
    main(*sys.argv[1:])
