"""mindformers' `Trainer` trains a tiny Llama with its default callbacks, and its checkpoint holds the result."""

from pathlib import Path

import mindspore as ms
import numpy as np
from _llama import BATCH, TOKENS, copy_of, peer
from mindformers import Trainer, TrainingArguments

STEPS = 12


def loss_of(model):
    return model.set_train()(ms.tensor(TOKENS)).item()


model = copy_of(peer())
before = loss_of(model)
rows = [(row,) for _ in range(STEPS) for row in TOKENS]
dataset = ms.dataset.GeneratorDataset(rows, ["input_ids"], shuffle=False).batch(BATCH)
arguments = TrainingArguments(
    output_dir="output",
    num_train_epochs=1,
    per_device_train_batch_size=BATCH,
    learning_rate=3e-3,
    save_steps=4,
    save_total_limit=2,
)
Trainer(args=arguments, task="text_generation", model=model, train_dataset=dataset).train()
after, files = (
    loss_of(model),
    sorted(Path("output/checkpoint/rank_0").glob("*_rank_0-*_*.*"), key=lambda path: path.stat().st_mtime),
)
restored = copy_of(peer())
ms.load_param_into_net(restored, ms.load_checkpoint(str(files[-1]), format=files[-1].suffix[1:]))
print(f"loss {before:.4f} to {after:.4f}, and {loss_of(restored):.4f} from the last of {[path.name for path in files]}")
assert after < before / 2
assert len(files) == 2
assert np.isclose(loss_of(restored), after, atol=1e-6)
