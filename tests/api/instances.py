"""Instances of the classes that libraries subclass. With MindSpore 2.10.0, running this records their attributes."""

import importlib
import json
from pathlib import Path

import numpy as np

RECORD = Path(__file__).parents[1] / "recordings" / "instances.json"
PRELUDE = """
weights = lambda: nn.Dense(2, 3).trainable_params()
groups = lambda: [{"params": weights()[:1], "lr": 0.5, "weight_decay": 0.25}, {"params": weights()[1:]}]
step = lambda kind, *rest: kind(net := nn.Dense(2, 3), nn.SGD(net.trainable_params()), *rest)
"""
BASES = [
    "nn.Cell()",
    "nn.SequentialCell()",
    "nn.CellList()",
    "nn.LossBase()",
    "nn.Optimizer(0.5, weights(), 0.25)",
    "nn.Optimizer(0.5, groups())",
    "step(nn.TrainOneStepCell)",
    "step(nn.TrainOneStepWithLossScaleCell, ms.Tensor(2.0))",
    "ms.Model(nn.ReLU(), nn.MSELoss(), metrics={'mae'})",
    "ms.train.Callback()",
    "ms.dataset.GeneratorDataset([(np.ones(2),)] * 4, ['x'])",
    "ms.dataset.Sampler()",
    "ms.common.initializer.Initializer()",
]
OTHERS = [
    "ms.Parameter(ms.Tensor([[1.0]]), name='w')",
    "ms.train.CheckpointConfig()",
    "ms.ops.Concat()",
    "nn.Adam(weights())",
    "nn.AdamWeightDecay(weights())",
    "nn.Momentum(weights(), 0.5, 0.5)",
    "nn.Dense(2, 3)",
    "nn.Conv2d(2, 2, 3)",
    "nn.BatchNorm2d(2)",
    "nn.LayerNorm((2,))",
    "nn.Embedding(2, 2)",
    "nn.Dropout(p=0.5)",
    "nn.DynamicLossScaleUpdateCell(2.0, 2, 10)",
]


def attributes(package, source):
    """Each attribute of the object, with its value if that is a plain one."""
    names = {"ms": importlib.import_module(package), "nn": importlib.import_module(f"{package}.nn"), "np": np}
    exec(PRELUDE, names)
    made = eval(source, names)
    return made, {name: plain(made, name) for name in dir(made) if name.isidentifier() and name[:2] != "__"}


def plain(made, name):
    try:
        value = getattr(made, name)
    except Exception:
        return "raises"
    return repr(value) if type(value) in (bool, float, int, str, type(None)) and "time" not in name else "object"


if __name__ == "__main__":
    lines = [f"{json.dumps(source)}: {json.dumps(attributes('mindspore', source)[1])}" for source in BASES + OTHERS]
    RECORD.write_text("{\n" + ",\n".join(lines) + "\n}\n")
