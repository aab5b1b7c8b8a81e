"""Small BERT, T5, Whisper and ViT models with PyTorch's random weights give its outputs, losses and tokens."""

import mindone.transformers
import mindspore as ms
import numpy as np
import torch
import transformers
from _compare import assert_close, assert_same

torch.set_grad_enabled(False)
torch.manual_seed(0)
random = np.random.default_rng(0)
IDS, LABELS = random.integers(3, 60, (2, 7)), random.integers(3, 60, (2, 5))
MASK = (np.arange(7) < np.array([[7], [4]])).astype(np.int64)
ENCODER = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4, "intermediate_size": 48}


def given(tensor, inputs):
    """The inputs as Tensors of one framework."""
    return {name: tensor(value) for name, value in inputs.items()}


def compare(name, config, **inputs):
    """Compare the logits and any loss of the class `name`, and return the model on both frameworks."""
    theirs = getattr(transformers, name)(config).eval()
    for weight in theirs.parameters():  # biases start at 0 and scales at 1, which would hide a mix-up
        weight.add_(torch.randn_like(weight) * 0.1)
    theirs.save_pretrained(name)
    ours = getattr(mindone.transformers, name).from_pretrained(name)
    found, wanted = ours(**given(ms.tensor, inputs), return_dict=True), theirs(**given(torch.tensor, inputs))
    assert_close(f"{name} logits", found.logits, wanted.logits)
    if "labels" in inputs:
        assert_close(f"{name} loss", found.loss, wanted.loss)
    return ours, theirs


def compare_tokens(label, ours, theirs, **inputs):
    """Compare three greedy tokens."""
    found = ours.generate(**given(ms.tensor, inputs), max_new_tokens=3)
    assert_same(f"{label} greedy", found, theirs.generate(**given(torch.tensor, inputs), max_new_tokens=3))


config = transformers.BertConfig(vocab_size=64, num_labels=3, **ENCODER)
compare("BertForTokenClassification", config, labels=IDS % 3, input_ids=IDS, attention_mask=MASK)

config = transformers.ViTConfig(image_size=16, patch_size=4, num_labels=5, **ENCODER)
images = random.standard_normal((2, 3, 16, 16), np.float32)
compare("ViTForImageClassification", config, pixel_values=images)

# mindone's T5 reads `key_cache`, which its own cache lacks.
config = transformers.T5Config(
    64, 32, 8, 48, num_layers=2, num_heads=4, decoder_start_token_id=0, tie_word_embeddings=False, use_cache=False
)
models = compare("T5ForConditionalGeneration", config, labels=LABELS, input_ids=IDS, attention_mask=MASK)
compare_tokens("T5", *models, input_ids=IDS, attention_mask=MASK)

sizes = {"layers": 2, "attention_heads": 4, "ffn_dim": 48}
config = transformers.WhisperConfig(
    vocab_size=64,
    num_mel_bins=8,
    d_model=32,
    max_source_positions=10,
    max_target_positions=16,
    begin_suppress_tokens=None,
    **{f"{half}_{name}": size for half in ("encoder", "decoder") for name, size in sizes.items()},
    pad_token_id=0,
    bos_token_id=1,
    eos_token_id=2,
    decoder_start_token_id=1,
)
features = random.standard_normal((2, 8, 20), np.float32)
compare("WhisperForConditionalGeneration", config, labels=LABELS, input_features=features)
