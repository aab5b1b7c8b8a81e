"""On CPU a compiled training step copies neither a weight nor its momentum."""

import re

import pytest
from support import run_python

TRAINING = """
import sys, numpy as np, msjax as ms
from msjax import nn

ms.set_context(device_target="CPU", mode=ms.PYNATIVE_MODE if sys.argv[1] == "pynative" else ms.GRAPH_MODE)
net = nn.SequentialCell(nn.Dense(130, 200), nn.ReLU(), nn.Dense(200, 300), nn.ReLU(), nn.Dense(300, 100))
model = ms.Model(net, nn.CrossEntropyLoss(), nn.Momentum(net.trainable_params(), 0.1, 0.9))
rows = np.ones((1024, 130), np.float32), np.ones(1024, np.int32)
model.train(1, ms.dataset.NumpySlicesDataset(rows).batch(256), dataset_sink_mode=sys.argv[1] == "sunk")
"""
WEIGHT = r"= f32\[(?:200,130|300,200|100,300)\]\{1,0\} "


@pytest.mark.parametrize("way", ["pynative", "graph", "sunk"])
def test_a_step_overwrites_its_state(way, tmp_path, monkeypatch):
    monkeypatch.setenv("XLA_FLAGS", f"--xla_dump_to={tmp_path} --xla_dump_hlo_as_text")
    run_python("-c", TRAINING, way)
    programs = [path.read_text() for path in tmp_path.glob("*after_optimizations.txt")]
    steps = [text for text in programs if " dot(" in text and "input_output_alias" in text]
    assert steps and all(re.search(WEIGHT + "fusion", text) for text in steps)
    assert [line for text in steps for line in re.findall(rf"\n  %copy\S* {WEIGHT}copy\(%(?!transpose).*", text)] == []
