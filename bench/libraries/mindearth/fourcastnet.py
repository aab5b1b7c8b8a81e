"""FourCastNet's network learns, through Model.train, that the weather moves east."""

import sys
from pathlib import Path

import mindspore as ms
import numpy as np
from mindearth.cell import AFNONet
from mindearth.core import RelativeRMSELoss
from mindspore import nn
from mindspore.dataset import NumpySlicesDataset
from mindspore.train import Callback, Model

sys.path.insert(0, str(Path(__file__).parents[1]))
from _figures import compare, set_weights

HEIGHT, WIDTH, PATCH = 16, 32, 4


class Losses(Callback):
    def __init__(self):
        super().__init__()
        self.values = []

    def on_train_step_end(self, run_context):
        self.values.append(run_context.original_args().net_outputs.asnumpy().item())


ms.set_context(mode=ms.GRAPH_MODE)
latitude, longitude = np.mgrid[:HEIGHT, :WIDTH] * 2 * np.pi / WIDTH
phases = np.random.RandomState(1).uniform(0, 2 * np.pi, (8, 2, 1, 1))
today = (np.sin(latitude) * np.cos(longitude + phases)).astype(np.float32)
blocks = np.roll(today, PATCH, -1).reshape(8, 2, HEIGHT // PATCH, PATCH, WIDTH // PATCH, PATCH)
tomorrow = blocks.transpose(0, 2, 4, 3, 5, 1).reshape(8, -1, PATCH * PATCH * 2)

net = AFNONet((HEIGHT, WIDTH), 2, 2, PATCH, encoder_depths=2, encoder_embed_dim=32, mlp_ratio=2)
set_weights(net)
losses = Losses()
model = Model(net, RelativeRMSELoss(), nn.AdamWeightDecay(net.trainable_params(), 1e-3))
model.train(30, NumpySlicesDataset((today, tomorrow), shuffle=False).batch(4), [losses], dataset_sink_mode=False)
print(f"loss: {losses.values[0]:.5f} to {losses.values[-1]:.5f}")
assert losses.values[-1] < losses.values[0] / 4
compare(__file__, 1e-4, losses=losses.values[:10])
