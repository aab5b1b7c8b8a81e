"""A data-parallel script as MindSpore users write them. Rank 0 saves a checkpoint for each mode in the given folder."""

import sys

import mindspore as ms
import mindspore.dataset as ds
import numpy as np
from mindspore import context, nn
from mindspore.communication.management import get_group_size, get_rank, init
from mindspore.parallel._auto_parallel_context import auto_parallel_context
from mindspore.parallel._utils import _get_device_num, _get_gradients_mean

GLOBAL_BATCH = 8


def network():
    ms.set_seed(get_rank())  # only the broadcast makes the ranks agree
    layers = nn.Conv2d(1, 2, 3), nn.SyncBatchNorm(2), nn.ReLU(), nn.Flatten(), nn.Dense(32, 3)
    return nn.SequentialCell(*layers)


def data():
    rng = np.random.default_rng(0)
    columns = {"x": rng.standard_normal((28, 1, 4, 4), np.float32), "y": rng.integers(3, size=28, dtype=np.int32)}
    rows = ds.NumpySlicesDataset(columns, shuffle=False, num_shards=get_group_size(), shard_id=get_rank())
    return rows.batch(GLOBAL_BATCH // get_group_size())


def train_by_hand(net, loss, optimizer):
    reducer = nn.DistributedGradReducer(optimizer.parameters, _get_gradients_mean(), _get_device_num())
    forward = ms.value_and_grad(lambda x, y: loss(net(x), y), None, optimizer.parameters)
    net.set_train()
    for _ in range(2):
        for x, y in data():
            optimizer(reducer(forward(x, y)[1]))


context.set_context(device_target="CPU")
init()
context.set_auto_parallel_context(
    parallel_mode=ms.ParallelMode.DATA_PARALLEL,
    device_num=get_group_size(),
    gradients_mean=True,
    parameter_broadcast=True,
)
auto_parallel_context().set_all_reduce_fusion_split_indices([2])
for name in ("pynative", "graph", "sink"):
    context.set_context(mode=ms.PYNATIVE_MODE if name == "pynative" else ms.GRAPH_MODE)
    net, loss = network(), nn.CrossEntropyLoss()
    optimizer = nn.Momentum(net.trainable_params(), 0.1, 0.9)
    if name == "pynative":
        train_by_hand(net, loss, optimizer)
    else:
        ms.Model(net, loss, optimizer).train(2, data(), dataset_sink_mode=name == "sink")
    if get_rank() == 0:
        ms.save_checkpoint(net, f"{sys.argv[1]}/{name}.ckpt", async_save=name == "sink")

# Each rank watches the mean loss of all, so they stop together.
stopping = ms.EarlyStopping("loss", patience=1)
ms.Model(nn.Identity()).train(3, [np.float32(get_rank() + 1)], stopping)
assert (stopping.stopped_epoch, stopping.best) == (2, (get_group_size() + 1) / 2)
