"""A tiny Llama gives PyTorch's logits and tokens, and trains, saves and merges LoRA. It needs no download or PyTorch.

`--record` writes PyTorch's values again, and does need it.
"""

import json
import sys
from pathlib import Path

import mindspore as ms
import numpy as np
import transformers
from _adapters import logits, save_and_merge, train, with_lora
from _compare import assert_close, assert_same
from mindone.transformers import AutoModelForCausalLM, LlamaForCausalLM
from safetensors.numpy import save_file

RECORDED = Path(__file__).with_suffix(".json")
TOKENS = [[1, 5, 9, 3, 12, 7]]
GREEDY = {"max_new_tokens": 2, "do_sample": False}

config = transformers.LlamaConfig(16, 32, 48, num_hidden_layers=2, num_attention_heads=4, num_key_value_heads=2)
config.save_pretrained("tiny")
random = np.random.RandomState(0)  # unlike a Generator's, its stream is the same in every release of NumPy
shapes = sorted((name, weight.shape) for name, weight in LlamaForCausalLM(config).parameters_and_names())
weights = {
    name.replace("embedding_table", "weight"): random.normal(len(shape) == 1, 0.2, shape).astype(np.float32)
    for name, shape in shapes
}
save_file(weights, "tiny/model.safetensors", {"format": "pt"})

if "--record" in sys.argv:
    import torch

    theirs, given = transformers.AutoModelForCausalLM.from_pretrained("tiny"), torch.tensor(TOKENS)
    output = theirs(given, labels=given)
    values = {"logits": output.logits[0, -1], "loss": output.loss, "tokens": theirs.generate(given, **GREEDY)}
    RECORDED.write_text(json.dumps({name: value.tolist() for name, value in values.items()}) + "\n")

wanted = json.loads(RECORDED.read_text())
ms.set_seed(0)
model, ids = AutoModelForCausalLM.from_pretrained("tiny"), ms.tensor(TOKENS)
assert_close("logits", logits(model, ids)[0, -1], wanted["logits"])
assert_same("greedy", model.generate(ids, **GREEDY), wanted["tokens"])

model = with_lora(model)
losses = train(model, ids, steps=12, rate=1e-2, compiled=True)
assert_close("first loss", losses[0], wanted["loss"])
assert losses[-1] < losses[0] / 2
save_and_merge(model, AutoModelForCausalLM.from_pretrained("tiny"), ids)
