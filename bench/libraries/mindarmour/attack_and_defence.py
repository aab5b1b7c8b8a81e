"""Gradient attacks fool a small classifier, and adversarial training makes it resist them."""

import sys
from pathlib import Path

import mindspore as ms
import numpy as np
from mindarmour.adv_robustness.attacks import FastGradientSignMethod, ProjectedGradientDescent
from mindarmour.adv_robustness.defenses import AdversarialDefense, NaturalAdversarialDefense
from mindspore import nn

sys.path.insert(0, str(Path(__file__).parents[1]))
from _figures import compare, set_weights

CLASSES, STRENGTH = 3, 0.1

# A class shows in one bright row, which an attack cannot hide, and in a faint pattern, which it can.
generator = np.random.RandomState(0)
labels = (np.arange(96) % CLASSES).astype(np.int32)
images = 0.4 + generator.normal(0, 0.02, (96, 1, 8, 8)) + 0.06 * generator.choice([-1, 1], (CLASSES, 1, 8, 8))[labels]
images[np.arange(96), 0, labels, :2] += 0.4
images = images.astype(np.float32)

net = nn.SequentialCell(nn.Conv2d(1, 4, 3), nn.Tanh(), nn.Flatten(), nn.Dense(256, CLASSES))
set_weights(net)
loss = nn.SoftmaxCrossEntropyWithLogits(sparse=True, reduction="mean")


def accuracy(inputs):
    return np.mean(net(ms.Tensor(inputs, ms.float32)).asnumpy().argmax(1) == labels)


def attack():
    fast = FastGradientSignMethod(net, eps=STRENGTH, loss_fn=loss).generate(images, labels)
    iterated = ProjectedGradientDescent(net, STRENGTH, 0.3 * STRENGTH, loss_fn=loss).generate(images, labels)
    assert max(np.abs(fast - images).max(), np.abs(iterated - images).max()) <= STRENGTH + 1e-6
    return accuracy(images), accuracy(fast), accuracy(iterated)


plain = AdversarialDefense(net, loss, nn.Momentum(net.trainable_params(), 0.02, 0.9))
plain_losses = [plain.defense(images, labels) for _ in range(30)]
np.random.seed(0)
before = attack()
optimizer = nn.Momentum(net.trainable_params(), 0.02, 0.9)
hardened = NaturalAdversarialDefense(net, loss, optimizer, replace_ratio=0.9, eps=STRENGTH)
hardened_losses = [hardened.defense(images.copy(), labels) for _ in range(100)]
after = attack()
print("accuracy when clean, under FGSM and under PGD:", np.round(before, 3), "and once defended:", np.round(after, 3))
assert before[0] == after[0] == 1
assert max(before[1:]) < 0.5 and min(after[1:]) > 0.9
compare(__file__, 1e-3, plain_losses=plain_losses, hardened_losses=hardened_losses[:10], accuracies=before + after)
