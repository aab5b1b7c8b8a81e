"""`resumable_run.py FOLDER EPOCHS`: a run with shuffling, dropout and backups, which prints each step's number."""

import os
import sys
from pathlib import Path

import numpy as np

import msjax as ms
from msjax import nn
from msjax.dataset import NumpySlicesDataset


def train(folder, epochs, *callbacks, **options):
    ms.set_seed(0)
    random = np.random.default_rng(0)
    data = NumpySlicesDataset((random.random((18, 4), np.float32), random.random((18, 1), np.float32)), shuffle=True)
    net = nn.SequentialCell(nn.Dense(4, 8), nn.Dropout(p=0.3), nn.Dense(8, 1))
    model = ms.Model(net, nn.MSELoss(), nn.Adam(net.trainable_params(), 0.05))
    own = [ms.BackupAndRestore(folder / "backup"), ms.ReduceLROnPlateau("loss", 0.9, patience=2)]
    model.train(epochs, data.batch(4), [*own, *callbacks], **options)
    return {p.name: p.asnumpy().tobytes() for p in model.train_network.get_parameters()}


if __name__ == "__main__":
    import orbax.checkpoint  # noqa: F401  (or the first backup would outlast every run)

    ms.set_context(mode=ms.GRAPH_MODE)
    printing = ms.LambdaCallback(on_train_step_end=lambda run: os.write(1, b"%d\n" % run.original_args().cur_step_num))
    train(Path(sys.argv[1]), int(sys.argv[2]), printing)
