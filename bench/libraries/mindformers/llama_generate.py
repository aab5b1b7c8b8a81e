"""`generate` gives the greedy tokens of transformers on PyTorch, with and without the paged cache."""

import mindspore as ms
import torch
from _llama import TOKENS, copy_of, peer

NEW = 8
source, prompts = peer(), [TOKENS[0, :3].tolist(), TOKENS[1, :6].tolist()]
expected = [
    source.generate(torch.tensor([prompt]), max_new_tokens=NEW, do_sample=False, eos_token_id=None)[0].tolist()
    for prompt in prompts
]
padded = [prompt + [0] * (6 - len(prompt)) for prompt in prompts]
paged = {"use_past": True, "block_size": 4, "num_blocks": 16}
for mode, settings in (
    (ms.PYNATIVE_MODE, {}),
    (ms.PYNATIVE_MODE, paged),
    (ms.GRAPH_MODE, paged | {"use_flash_attention": True, "is_dynamic": True}),
):
    ms.set_context(mode=mode)
    model = copy_of(source, **settings).set_train(False)
    found = [row.tolist() for row in model.generate(padded, max_new_tokens=NEW, do_sample=False, eos_token_id=[])]
    print(f"mode {mode}, {settings}: {found}")
    assert found == expected, expected
