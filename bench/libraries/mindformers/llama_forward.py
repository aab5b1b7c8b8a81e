"""A tiny Llama's logits equal those of transformers on PyTorch, with plain and with flash attention, in both modes."""

import mindspore as ms
import numpy as np
import torch
from _llama import TOKENS, copy_of, peer

source, tokens = peer(), TOKENS[:, :-1]
expected = source(torch.tensor(tokens)).logits.detach().numpy()
for mode in (ms.PYNATIVE_MODE, ms.GRAPH_MODE):
    ms.set_context(mode=mode)
    for flash in (False, True):
        logits = copy_of(source, use_flash_attention=flash).set_train(False)(ms.tensor(tokens))[0].asnumpy()
        error = np.abs(logits.reshape(expected.shape) - expected).max()
        print(f"mode {mode}, flash attention {flash}: logits up to {np.abs(expected).max():.2f} differ by {error:.1e}")
        assert error < 1e-4
