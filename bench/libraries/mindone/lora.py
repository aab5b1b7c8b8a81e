"""LoRA on SmolLM2 with gradient checkpointing: the gradients are PyTorch's, the loss falls, and the adapters merge."""

import mindspore as ms
import numpy as np
import torch
import transformers
from _adapters import logits, loss_and_gradients, save_and_merge, train, with_lora
from _compare import assert_close
from mindone.transformers import AutoModelForCausalLM
from safetensors.torch import load_file

NAME = "HuggingFaceTB/SmolLM2-135M-Instruct"
ms.set_seed(0)
tokens = transformers.AutoTokenizer.from_pretrained(NAME)("The lighthouse keeper's cat is called Juniper.").input_ids
ids = ms.tensor([tokens])
model = with_lora(AutoModelForCausalLM.from_pretrained(NAME, dtype=ms.float32))
assert len(model.trainable_params()) == 30 * 2 * 2

# An adapter adds 4·B·A to a weight, and B starts at 0. So B's gradient follows from the weight's, which PyTorch gives.
theirs = transformers.AutoModelForCausalLM.from_pretrained(NAME, dtype=torch.float32)
wanted = theirs(torch.tensor([tokens]), labels=torch.tensor([tokens])).loss
wanted.backward()
loss, gradients = loss_and_gradients(model.set_train(True))(ids)
assert_close("loss", loss, wanted.detach())
found = dict(zip(model.trainable_params(), gradients, strict=True))
pairs = []
for path, cell in model.get_base_model().cells_and_names():
    if path.endswith(("q_proj", "v_proj")):
        of_weight = theirs.get_submodule(path).weight.grad.numpy()
        down, up = cell.lora_A["default"].weight, cell.lora_B["default"].weight
        pairs.append((found[up].asnumpy(), 4 * of_weight @ down.asnumpy().T))
# Float32 is coarse for this model's gradients: PyTorch's own are 5e-5 away from those in Float64.
assert_close(f"gradients of {len(pairs)} adapters", *map(np.vstack, zip(*pairs, strict=True)), limit=5e-4)

losses = train(model, ids, steps=10, rate=2e-3)
assert losses[-1] < losses[0] / 2
merged = save_and_merge(model, AutoModelForCausalLM.from_pretrained(NAME, dtype=ms.float32), ids)
merged.save_pretrained("merged")
theirs.load_state_dict(load_file("merged/model.safetensors"), strict=False)  # the tied output layer is not in the file
assert_close("the merged model in PyTorch", logits(merged, ids), theirs(torch.tensor([tokens])).logits.detach())
