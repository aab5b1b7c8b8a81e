"""A mixture of experts loads transformers' files and gives its greedy tokens, through Ascend's inference kernels."""

import torch
from _qwen import FOLDER, TOKENS, model_for, peer

source, prompts = peer(), [TOKENS[0, :3].tolist(), TOKENS[1, :6].tolist()]
expected = [source.generate(torch.tensor([row]), max_new_tokens=8, do_sample=False)[0].tolist() for row in prompts]
model = model_for("predict", block_size=16, num_blocks=8)
model.load_weights(FOLDER)
padded = [prompt + [0] * (6 - len(prompt)) for prompt in prompts]
found = [
    row.tolist() for row in model.generate(padded, max_new_tokens=8, do_sample=False, eos_token_id=[], pad_token_id=0)
]
print(found)
assert found == expected, expected
