"""DeepSpeech2 learns to spell sequences of tones, from the library's own spectrograms, with its CTC loss."""

import sys
from pathlib import Path
from types import SimpleNamespace

import mindaudio
import mindspore as ms
import numpy as np
from mindaudio.loss import NetWithCTCLoss
from mindaudio.models import DeepSpeechModel
from mindspore import nn

sys.path.insert(0, str(Path(__file__).parents[1]))
from _figures import compare, set_weights

RATE, WINDOW, STEPS = 1600, 32, 25
WORDS = np.array([[0, 1, 2], [2, 0, 1]], np.int32)

ms.set_context(mode=ms.GRAPH_MODE)
time = np.arange(128) / RATE
waves = [np.concatenate([np.sin(2 * np.pi * 200 * (letter + 1) * time) for letter in word]) for word in WORDS]
spectra = np.log1p(np.abs([mindaudio.stft(wave, n_fft=WINDOW, hop_length=WINDOW // 2) for wave in waves]))
batch = (
    ms.Tensor(spectra[:, None], ms.float32),
    ms.Tensor([spectra.shape[-1]] * len(WORDS), ms.int32),
    ms.Tensor(np.argwhere(WORDS >= 0), ms.int64),
    ms.Tensor(WORDS.ravel()),
)

net = DeepSpeechModel(len(WORDS), "abc_", 16, 1, SimpleNamespace(sample_rate=RATE, window_size=WINDOW / RATE))
set_weights(net)
step = nn.TrainOneStepCell(NetWithCTCLoss(net), nn.Adam(net.trainable_params(), 3e-3)).set_train()
losses = [step(*batch).asnumpy().item() for _ in range(STEPS)]
print(f"loss: {losses[0]:.5f} to {losses[-1]:.5f}")
assert losses[-1] < losses[0] / 3
compare(__file__, 1e-4, losses=losses[:5])
