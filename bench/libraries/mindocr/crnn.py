"""Trains and evaluates mindocr's CRNN on generated words, from an LMDB file and in its own mixed precision."""

import cv2
import lmdb
import numpy as np
from _scripts import configuration, train_and_evaluate

WORDS = ["cat", "dog", "hen", "fox"]
EPOCHS, STEPS, BATCH = 4, 50, 4

random = np.random.RandomState(0)
for folder, count in (("training", STEPS * BATCH), ("validation", BATCH)):
    with lmdb.open(folder) as store, store.begin(write=True) as writer:
        writer.put(b"num-samples", b"%d" % count)
        for number in range(1, count + 1):
            word, image = WORDS[number % len(WORDS)], random.randint(200, 256, (32, 100, 3)).astype(np.uint8)
            cv2.putText(image, word, (10, 24), cv2.FONT_HERSHEY_SIMPLEX, 1, (0, 0, 0), 2)
            writer.put(b"image-%09d" % number, cv2.imencode(".png", image)[1].tobytes())
            writer.put(b"label-%09d" % number, word.encode())

config = configuration("rec/crnn/crnn_vgg7.yaml", EPOCHS, BATCH)
config["loss"]["batch_size"] = BATCH
config["scheduler"].update(decay_epochs=EPOCHS - 1, lr=0.003)
config["model"]["neck"]["hidden_size"] = 64
losses, during, after = train_and_evaluate(config)
assert losses[-1] < losses[0] / 2
assert during == after and after.keys() == {"acc", "norm_edit_distance"}
