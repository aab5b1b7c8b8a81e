"""Two pretrained language models give PyTorch's logits, greedy tokens and beams, and sample from the right tokens."""

import mindspore as ms
import numpy as np
import torch
import transformers
from _compare import assert_close, assert_same
from mindone.transformers import AutoModelForCausalLM

torch.set_grad_enabled(False)


def load(name):
    """The tokenizer, and the model on both frameworks."""
    ours = AutoModelForCausalLM.from_pretrained(name, dtype=ms.float32)
    theirs = transformers.AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
    return transformers.AutoTokenizer.from_pretrained(name), ours, theirs


def generate(model, tensor, ids, **options):
    """Only the new tokens."""
    tokens = model.generate(input_ids=tensor(ids), attention_mask=tensor(np.ones_like(ids)), **options)
    return tokens[:, ids.shape[1] :]


def compare(name, ours, theirs, ids, count):
    """Logits, and `count` greedy tokens, which are returned."""
    assert_close(f"{name} logits", ours(ms.tensor(ids), return_dict=True).logits, theirs(torch.tensor(ids)).logits)
    options = {"max_new_tokens": count, "do_sample": False}
    tokens = generate(ours, ms.tensor, ids, **options)
    assert_same(f"{name} greedy", tokens, generate(theirs, torch.tensor, ids, **options))
    return tokens[0].tolist()


tokenizer, ours, theirs = load("HuggingFaceTB/SmolLM2-135M-Instruct")
chat = [{"role": "user", "content": "What is the capital of France?"}]
ids = tokenizer.apply_chat_template(chat, add_generation_prompt=True, return_tensors="np")
print(repr(tokenizer.decode(compare("SmolLM2", ours, theirs, ids, 7))))

tokenizer, ours, theirs = load("distilbert/distilgpt2")
ours.generation_config.use_cache = False  # mindone's GPT-2 cannot read its own empty cache, on MindSpore either
ids = tokenizer("The history of science is", return_tensors="np").input_ids
print(repr(tokenizer.decode(compare("distilgpt2", ours, theirs, ids, 4))))

beams = {"max_new_tokens": 3, "num_beams": 3, "num_return_sequences": 2}
assert_same("beams", generate(ours, ms.tensor, ids, **beams), generate(theirs, torch.tensor, ids, **beams))


def sample(seed):
    """Four tokens, each from the five likeliest."""
    ms.set_seed(seed)
    ms.manual_seed(seed)
    options = {"do_sample": True, "top_k": 5, "top_p": 0.95, "temperature": 1.5}
    return generate(ours, ms.tensor, ids, max_new_tokens=4, **options).asnumpy()


samples = [sample(seed) for seed in range(4)]
assert_same("the same seed again", sample(0), samples[0])
for tokens in samples:
    logits = theirs(torch.tensor(np.hstack([ids, tokens]))).logits[0, ids.shape[1] - 1 : -1].numpy()
    ranks = (logits > np.take_along_axis(logits, tokens.T, 1)).sum(1)
    print(f"sampled {tokenizer.decode(tokens[0])!r}, of PyTorch's ranks {ranks}")
    assert ranks.max() < 5
assert len({tokens.tobytes() for tokens in samples}) > 1
