"""mindformers' Llama, split by its own strategies over 8 devices and over 4 processes, has one device's losses."""

import os
import subprocess
import sys

if len(sys.argv) == 1:
    for ranks, devices in ((1, 8), (4, 1)):
        command = [sys.executable, "-m", "msjax", "run", "--nproc", str(ranks), __file__, str(ranks * devices)]
        subprocess.run(command, env=os.environ | {"JAX_NUM_CPU_DEVICES": str(devices)}, check=True)
    sys.exit()

import logging

import _hyper_parallel  # noqa: F401
import mindspore as ms
import numpy as np
from mindformers import LlamaConfig, LlamaForCausalLM
from mindformers.core.optim import AdamW
from mindformers.modules.transformer import TransformerOpParallelConfig
from mindformers.wrapper import MFPipelineWithLossScaleCell, MFTrainOneStepCell

STEPS, COUNT = 8, int(sys.argv[1])
TOKENS = np.random.default_rng(0).integers(3, 64, (16, 17)).astype(np.int32)
SIZES = {
    "vocab_size": 64,
    "hidden_size": 64,
    "intermediate_size": 48,
    "num_layers": 2,
    "num_heads": 4,
    "seq_length": 16,
}


def losses(data=1, tensor=1, stages=1, parts=1):
    ms.set_seed(0)
    split = TransformerOpParallelConfig(data, tensor, pipeline_stage=stages, micro_batch_num=parts, vocab_emb_dp=False)
    types = {"compute_dtype": "float32", "param_init_type": "float32"}
    model = LlamaForCausalLM(LlamaConfig(**SIZES, **types, parallel_config=split))
    optimizer = AdamW(model.trainable_params(), learning_rate=1e-3)
    if stages > 1:
        step = MFPipelineWithLossScaleCell(
            ms.nn.PipelineCell(model, parts), optimizer, False, micro_batch_num=parts, scale_sense=1.0
        )
    else:
        step = MFTrainOneStepCell(model, optimizer, use_clip_grad=False)
    return np.array([step.set_train()(ms.tensor(TOKENS))[0].item() / parts for _ in range(STEPS)])


logging.disable(logging.WARNING)
ms.communication.init()
ms.set_context(mode=ms.GRAPH_MODE)
alone = losses()
assert alone[-1] < alone[0] - 0.3
splits = [(COUNT, 1), (COUNT // 4, 4), (COUNT // 2, 2)]
for data, tensor, *pipeline in splits + [(1, 2, 2, 2)] * (ms.communication.get_group_size() > 1):
    stages = pipeline[0] if pipeline else 1
    ms.set_auto_parallel_context(parallel_mode="semi_auto_parallel", full_batch=True, pipeline_stages=stages)
    error = np.abs(losses(data, tensor, *pipeline) - alone).max()
    if ms.communication.get_rank() == 0:
        print(f"{ms.communication.get_group_size()} ranks, data {data}, tensor {tensor}, stages {stages}: {error:.0e}")
    assert error < 1e-4
