"""A tiny Llama of transformers' on PyTorch, and mindformers' with the same weights."""

import logging

import _hyper_parallel  # noqa: F401
import mindspore as ms
import numpy as np
import torch
import transformers
from mindformers import LlamaConfig, LlamaForCausalLM

logging.disable(logging.WARNING)  # mindformers logs each of its settings

VOCABULARY, LENGTH, BATCH = 64, 16, 2
TOKENS = np.random.default_rng(0).integers(3, VOCABULARY, (BATCH, LENGTH + 1)).astype(np.int32)


def peer():
    torch.manual_seed(0)
    config = transformers.LlamaConfig(
        vocab_size=VOCABULARY,
        hidden_size=64,
        intermediate_size=48,
        num_hidden_layers=2,
        num_attention_heads=4,
        num_key_value_heads=2,
        rms_norm_eps=1e-5,
        initializer_range=0.2,
    )
    return transformers.LlamaForCausalLM(config)


def copy_of(source, **settings):
    config = LlamaConfig(
        vocab_size=VOCABULARY,
        hidden_size=64,
        intermediate_size=48,
        num_layers=2,
        num_heads=4,
        n_kv_heads=2,
        seq_length=LENGTH,
        batch_size=BATCH,
        compute_dtype="float32",
        param_init_type="float32",
        **settings,
    )
    model = LlamaForCausalLM(config)
    weights = {model.convert_name(name): ms.Parameter(x.numpy()) for name, x in source.state_dict().items()}
    missing, unused = ms.load_param_into_net(model, weights)
    assert not unused, unused
    assert all(name.endswith("_cache") for name in missing), missing
    return model
