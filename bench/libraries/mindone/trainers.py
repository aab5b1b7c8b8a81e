"""mindone's training step, with its optimizers, accumulation and EMA, gives MindSpore's losses in both modes.

`--record` writes those again, when it is run on MindSpore.
"""

import json
import sys
from pathlib import Path

import mindspore as ms
import numpy as np
from _compare import assert_close
from mindone.trainers import create_optimizer, create_scheduler
from mindone.trainers.ema import EMA
from mindone.trainers.train_step import TrainOneStepWrapper
from mindspore import nn

RECORDED = Path(__file__).with_suffix(".json")
OPTIMIZERS = {"adamw_re": {}, "sgd": {}, "came": {"eps": [1e-30, 1e-16], "betas": [0.9, 0.999, 0.9999]}}


def train(name):
    """Six losses, and then the average of the first weight."""
    random = np.random.RandomState(0)
    net = nn.SequentialCell(nn.Dense(4, 6), nn.LayerNorm((6,)), nn.Tanh(), nn.Dense(6, 2))
    for weight in net.get_parameters():
        weight.set_data(ms.tensor(random.randn(*weight.shape), ms.float32))
    batch = [ms.tensor(random.randn(8, size), ms.float32) for size in (4, 2)]
    rates = create_scheduler(6, "cosine_decay", 0.02, num_epochs=2, decay_steps=12)
    optimizer = create_optimizer(net.trainable_params(), name, rates, weight_decay=0.1, **OPTIMIZERS[name])
    average = EMA(net, 0.9, offloading=False)
    scale = nn.DynamicLossScaleUpdateCell(1024.0, 2, 2)
    network = nn.WithLossCell(net, nn.MSELoss()).set_train()
    step = TrainOneStepWrapper(network, optimizer, scale, average, gradient_accumulation_steps=2, clip_grad=True)
    return [float(step(*batch)[0]) for _ in range(6)] + average.ema_weight[0].asnumpy()[0].tolist()


found = {}
for label, mode in (("eager", ms.PYNATIVE_MODE), ("graph", ms.GRAPH_MODE)):
    ms.set_context(mode=mode)
    found |= {f"{name}, {label}": train(name) for name in OPTIMIZERS}
if "--record" in sys.argv:
    RECORDED.write_text(json.dumps(found) + "\n")
for label, wanted in json.loads(RECORDED.read_text()).items():
    assert_close(label, found[label], wanted)
    assert found[label][5] < found[label][0]
