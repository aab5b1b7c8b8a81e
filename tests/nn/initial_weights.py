"""The first weights of every layer that has some. Run it with MindSpore's python to record their quantiles."""

import json
from pathlib import Path

import numpy as np

RECORDING = Path(__file__).resolve().parents[1] / "data" / "initial_weights.json"
SHARES, SAMPLES = [0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 0.98], 3000
LAYERS = [
    *(f"nn.Conv{kind}(6, 200, 2, has_bias=True)" for kind in ("1d", "2d", "3d")),
    *(f"nn.Conv{kind}Transpose(6, 200, 2, has_bias=True)" for kind in ("1d", "2d", "3d")),
    *(f"mint.nn.Conv{kind}(6, 200, 2, groups=2)" for kind in ("1d", "2d", "3d", "Transpose2d")),
    *(f"nn.{kind}(6, 200)" for kind in ("RNN", "LSTM", "GRU", "RNNCell", "LSTMCell", "GRUCell")),
    *(f"nn.{kind}(20, 200)" for kind in ("Dense", "DenseBnAct", "Embedding", "EmbeddingLookup")),
    *(f"mint.nn.{kind}(20, 200)" for kind in ("Linear", "Embedding", "GroupNorm")),
    *(f"nn.{kind}Norm{rank}d(200)" for kind in ("Batch", "Instance") for rank in (1, 2, 3)),
    *(f"mint.nn.{kind}(200)" for kind in ("BatchNorm1d", "BatchNorm2d", "BatchNorm3d", "LayerNorm", "PReLU")),
    "nn.Conv2d(6, 200, 2, group=2, has_bias=True)",
    "nn.Conv2dBnAct(6, 200, 2, has_bias=True, has_bn=True)",
    "nn.BiDense(6, 3, 200)",
    "nn.MultiFieldEmbeddingLookup(20, 200, 2)",
    "nn.GroupNorm(2, 200)",
    "nn.LayerNorm((200,))",
    "nn.PReLU(200)",
    "nn.MultiheadAttention(200, 2, add_bias_kv=True, kdim=6, vdim=20)",
    "nn.TransformerEncoderLayer(200, 2, 100)",
    "nn.Transformer(100, 2, 1, 1, 200)",
]


def quantiles(layer, framework):
    """By the Parameter's name. The layer is built until each that varies has enough samples."""
    drawn = {}
    while not drawn or any(len(values) < SAMPLES and np.ptp(values) for values in drawn.values()):
        for parameter in eval(layer, {"nn": framework.nn, "mint": framework.mint}).get_parameters():
            drawn[parameter.name] = np.append(drawn.get(parameter.name, []), parameter.asnumpy().ravel()[:SAMPLES])
    return {name: [float(f"{q:.3g}") for q in np.quantile(values, SHARES)] for name, values in drawn.items()}


if __name__ == "__main__":
    import mindspore

    lines = (f"{json.dumps(layer)}: {json.dumps(quantiles(layer, mindspore))}" for layer in LAYERS)
    RECORDING.write_text("{\n" + ",\n".join(lines) + "\n}\n")
