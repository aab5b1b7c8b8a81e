"""A tiny Qwen3 mixture of experts of transformers' on PyTorch, saved in `FOLDER`, and mindformers' settings for it."""

import logging

import _hyper_parallel  # noqa: F401
import numpy as np
import torch
import transformers
from mindformers import MindFormerConfig, build_context

logging.disable(logging.WARNING)  # mindformers logs each of its settings

FOLDER = "qwen"
TOKENS = np.random.default_rng(0).integers(3, 64, (2, 17)).astype(np.int32)
SIZES = {
    "vocab_size": 64,
    "hidden_size": 64,
    "intermediate_size": 32,
    "moe_intermediate_size": 32,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "head_dim": 16,
    "num_experts": 4,
    "num_experts_per_tok": 2,
    "norm_topk_prob": True,
    "routed_scaling_factor": 1.0,
    "max_position_embeddings": 32,
}


def peer():
    torch.manual_seed(0)
    model = transformers.Qwen3MoeForCausalLM(transformers.Qwen3MoeConfig(**SIZES, initializer_range=0.2))
    model.save_pretrained(FOLDER)
    return model


def model_for(run_mode, **settings):
    build_context(
        MindFormerConfig(use_legacy=False, run_mode=run_mode, context={"mode": 0}, use_parallel=False, parallel={})
    )
    from mindformers.models.qwen3_moe import Qwen3MoeConfig, Qwen3MoeForCausalLM

    dtypes = ("params_dtype", "compute_dtype", "layernorm_compute_dtype", "softmax_compute_dtype", "rotary_dtype")
    settings |= dict.fromkeys((*dtypes, "router_dense_type"), "float32")
    return Qwen3MoeForCausalLM(Qwen3MoeConfig(**SIZES, seq_length=16, pad_token_id=0, **settings))
