"""A small net with strategies and stages, and the steps that tests train it by."""

import numpy as np

import msjax as ms
from msjax import nn, ops

TOKENS = np.random.default_rng(0).integers(0, 32, (16, 4), np.int32)
SPLIT_ALL = {"enable_parallel_optimizer": True, "parallel_optimizer_config": {"parallel_optimizer_threshold": 0}}


class Tied(nn.Cell):
    """Its first and last layers share a table, and a Parameter belongs to no stage."""

    def __init__(self, stages=1, tensor=1, width=8):
        super().__init__()
        self.embedding = nn.Embedding(32, width, embedding_table="he_uniform")
        self.up, self.down = nn.Dense(width, 16, activation="tanh"), nn.Dense(16, width)
        self.gain = ms.Parameter(ops.ones(width))
        self.up.matmul.shard(((1, 1), (tensor, 1)))
        self.embedding.pipeline_stage = self.up.pipeline_stage = 0
        self.down.pipeline_stage = stages - 1

    def logits(self, tokens):
        return self.down(self.up(self.embedding(tokens))) * self.gain @ self.embedding.embedding_table.T

    def construct(self, tokens):
        return ops.cross_entropy(self.logits(tokens).reshape(-1, 32), tokens.flip((1,)).reshape(-1))


def step_of(net, parts=2, kind=nn.TrainOneStepCell, *settings):
    optimizer = nn.Momentum(net.trainable_params(), 0.1, 0.9)
    return kind(nn.PipelineCell(net, parts), optimizer, *settings).set_train()


def seeded(*args, **kwargs):
    ms.set_seed(0)
    return Tied(*args, **kwargs)


def losses_of(step, tokens=TOKENS, count=3):
    return np.array([step(ms.Tensor(tokens)).item() for _ in range(count)])


def semi_auto(**settings):
    ms.reset_auto_parallel_context()
    ms.set_auto_parallel_context(parallel_mode="semi_auto_parallel", **settings)
