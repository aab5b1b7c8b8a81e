"""`MFTrainOneStepCell` with mindformers' AdamW and gradient clipping follows the same training on PyTorch."""

import mindspore as ms
import numpy as np
import torch
from _llama import TOKENS, copy_of, peer
from mindformers.core.optim import AdamW
from mindformers.wrapper import MFTrainOneStepCell

STEPS, SETTINGS = 12, {"betas": (0.9, 0.95), "eps": 1e-6, "weight_decay": 0.1}


def peers_losses():
    model, tokens = peer(), torch.tensor(TOKENS).long()
    optimizer = torch.optim.AdamW(model.parameters(), 3e-3, **SETTINGS)
    for _ in range(STEPS):
        optimizer.zero_grad()
        loss = model(tokens, labels=tokens).loss
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        yield loss.item()


expected = np.array(list(peers_losses()))
for mode, flash, fused in (
    (ms.PYNATIVE_MODE, False, False),
    (ms.GRAPH_MODE, False, False),
    (ms.GRAPH_MODE, True, True),
):
    ms.set_context(mode=mode)
    model = copy_of(peer(), use_flash_attention=flash)
    optimizer = AdamW(model.trainable_params(), learning_rate=3e-3, use_fused=fused, **SETTINGS)
    step = MFTrainOneStepCell(model, optimizer, use_clip_grad=True).set_train()
    losses = np.array([step(ms.tensor(TOKENS))[0].item() for _ in range(STEPS)])
    error = np.abs(losses - expected).max()
    print(f"mode {mode}, fused kernels {fused}: loss {losses[0]:.4f} to {losses[-1]:.4f}, {error:.1e} from PyTorch's")
    assert losses[-1] < losses[0] / 2
    assert error < 1e-3
