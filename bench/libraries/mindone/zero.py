"""mindone's ZeRO stages 1 to 3 train on 2 processes as plain data parallelism does."""

import subprocess
import sys

if len(sys.argv) == 1:
    sys.exit(
        subprocess.run([sys.executable, "-m", "msjax", "run", "--nproc", "2", __file__, "rank"], check=False).returncode
    )

import mindspore as ms
import numpy as np
from mindone.trainers.zero import prepare_train_network
from mindspore import mint, nn

ms.communication.init()
rank = ms.communication.get_rank()
x, y = (ms.tensor(np.random.default_rng(rank).standard_normal((8, size), np.float32)) for size in (16, 4))
ms.set_auto_parallel_context(parallel_mode="data_parallel", gradients_mean=True)


def losses(stage):
    ms.set_seed(0)
    # The third stage reduces the gradients only of the kinds of layer that it replaces.
    images = nn.Unflatten(1, (2, 4, 4)), nn.Conv2d(2, 4, 3), mint.nn.Conv2d(4, 2, 1), nn.Flatten()
    net = nn.SequentialCell(nn.Dense(16, 32), nn.GELU(), *images, mint.nn.Linear(32, 4))
    optimizer = nn.AdamWeightDecay(net.trainable_params(), 1e-2)
    step = prepare_train_network(nn.WithLossCell(net, nn.MSELoss()), optimizer, zero_stage=stage)
    step.set_train()
    found = np.array([step(x, y)[0].item() for _ in range(8)])
    return found, optimizer.moments1[0].shape, net.trainable_params()[0].shape


for mode in (ms.PYNATIVE_MODE, ms.GRAPH_MODE):
    ms.set_context(mode=mode)
    plain = losses(0)[0]
    assert plain[-1] < plain[0] / 2
    for stage in (1, 2, 3):
        found, of_state, of_weight = losses(stage)
        print(f"mode {mode}, stage {stage}: {np.abs(found - plain).max():.0e}, state {of_state}, weight {of_weight}")
        assert np.abs(found - plain).max() < 1e-5
        assert (of_state, of_weight) == ((16, 16), (16, 16) if stage == 3 else (32, 16))
