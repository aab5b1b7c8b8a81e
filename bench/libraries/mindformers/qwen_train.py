"""A mixture of experts loads transformers' files, and trains through grouped products as it does on PyTorch."""

import mindspore as ms
import numpy as np
import torch
from _qwen import FOLDER, TOKENS, model_for, peer
from mindformers.checkpoint.checkpoint import load_hf_checkpoint
from mindformers.core.optim import AdamW
from mindformers.wrapper import MFTrainOneStepCell

STEPS, SETTINGS = 6, {"betas": (0.9, 0.95), "eps": 1e-6, "weight_decay": 0.0}


def peers_losses():
    model, tokens = peer(), torch.tensor(TOKENS).long()
    optimizer = torch.optim.AdamW(model.parameters(), 3e-3, **SETTINGS)
    for _ in range(STEPS):
        optimizer.zero_grad()
        loss = model(tokens, labels=tokens).loss
        loss.backward()
        optimizer.step()
        yield loss.item()


expected = np.array(list(peers_losses()))
model = model_for("train", moe_grouped_gemm=True, moe_aux_loss_coeff=0.0, hidden_dropout=0.0, input_sliced_sig=True)
load_hf_checkpoint(FOLDER, model)
step = MFTrainOneStepCell(model, AdamW(model.trainable_params(), learning_rate=3e-3, **SETTINGS)).set_train()
inputs = ms.tensor(TOKENS[:, :-1]), None, None, None, ms.tensor(TOKENS[:, 1:])
losses = np.array([step(*inputs)[0].item() for _ in range(STEPS)])
error = np.abs(losses - expected).max()
print(f"loss {losses[0]:.4f} to {losses[-1]:.4f}, {error:.1e} from PyTorch's")
assert losses[-1] < losses[0] / 2
assert error < 1e-3  # mindformers rounds the experts' weights for each token to BFloat16
