"""Train LeNet on scikit-learn's handwritten digits, save a checkpoint, and evaluate the reloaded net.

This is a MindSpore program apart from its imports. Usage: python examples/train_digits.py [CHECKPOINT]
"""

import sys

import numpy as np
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split

import msjax as ms
from msjax import nn
from msjax.dataset import NumpySlicesDataset
from msjax.train import LossMonitor, Model


class LeNet(nn.Cell):
    def __init__(self):
        super().__init__()
        self.features = nn.SequentialCell(
            nn.Conv2d(1, 6, 5, pad_mode="valid", weight_init="he_uniform"),
            nn.ReLU(),
            nn.MaxPool2d(2, 2),
            nn.Conv2d(6, 16, 5, pad_mode="valid", weight_init="he_uniform"),
            nn.ReLU(),
            nn.MaxPool2d(2, 2),
        )
        self.classifier = nn.SequentialCell(
            nn.Flatten(),
            nn.Dense(16 * 5 * 5, 120, activation="relu"),
            nn.Dropout(p=0.3),
            nn.Dense(120, 84, activation="relu"),
            nn.Dense(84, 10),
        )

    def construct(self, x):
        return self.classifier(self.features(x))


def datasets():
    digits = load_digits()
    images = (digits.images[:, None] / 16).repeat(4, axis=2).repeat(4, axis=3).astype(np.float32)  # 8x8 to 32x32
    x_train, x_test, y_train, y_test = train_test_split(images, digits.target, test_size=0.2, random_state=0)
    train = NumpySlicesDataset((x_train, y_train), ["image", "label"]).batch(32, drop_remainder=True)
    return train, NumpySlicesDataset((x_test, y_test), ["image", "label"], shuffle=False).batch(120)


def main(checkpoint="lenet_digits.ckpt"):
    ms.set_context(mode=ms.GRAPH_MODE)
    ms.set_seed(0)
    train, test = datasets()
    net, loss = LeNet(), nn.SoftmaxCrossEntropyWithLogits(sparse=True, reduction="mean")

    epochs = 20
    rates = np.linspace(3e-3, 0, epochs * train.get_dataset_size(), endpoint=False)
    model = Model(net, loss, nn.Adam(net.trainable_params(), rates))
    model.train(epochs, train, callbacks=LossMonitor(train.get_dataset_size()), dataset_sink_mode=True)
    ms.save_checkpoint(net, checkpoint)

    reloaded = LeNet()
    ms.load_param_into_net(reloaded, ms.load_checkpoint(checkpoint))
    accuracy = Model(reloaded, loss, metrics={"accuracy"}).eval(test)["accuracy"]
    print(f"Held-out accuracy of {checkpoint}: {accuracy:.1%}")


if __name__ == "__main__":
    main(*sys.argv[1:])
