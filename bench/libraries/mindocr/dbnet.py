"""Trains and evaluates mindocr's DBNet on generated pages, with its own augmentation and data sink."""

import json
from pathlib import Path

import cv2
import numpy as np
from _scripts import configuration, train_and_evaluate

SIZE = 96
EPOCHS, STEPS, BATCH = 4, 8, 4

random = np.random.RandomState(0)
for name, count in (("train", STEPS * BATCH), ("eval", 4)):
    Path(name).mkdir()
    lines = []
    for number in range(count):
        image = random.randint(200, 256, (SIZE, SIZE, 3)).astype(np.uint8)
        left, top = int(random.randint(4, 26)), int(random.randint(4, 60))
        right, bottom = left + 64, top + 28
        cv2.putText(image, "text", (left + 1, bottom - 4), cv2.FONT_HERSHEY_SIMPLEX, 1, (0, 0, 0), 3)
        cv2.imwrite(f"{name}/{number}.png", image)
        box = {"transcription": "text", "points": [[left, top], [right, top], [right, bottom], [left, bottom]]}
        lines.append(f"{number}.png\t{json.dumps([box])}\n")
    Path(f"{name}.txt").write_text("".join(lines))

config = configuration("det/dbnet/db_r18_icdar15.yaml", EPOCHS, BATCH)
config["model"]["neck"]["out_channels"] = 64
smaller = {
    "RandomScale": {"scale_range": [0.8, 1.2]},
    "RandomCropWithBBox": {"crop_size": [SIZE, SIZE]},
    "DetResize": {"target_size": [SIZE, SIZE]},
}
for name in ("train", "eval"):
    config[name]["dataset"].update(data_dir=name, label_file=f"{name}.txt")
    for transform in config[name]["dataset"]["transform_pipeline"]:
        for kind in transform.keys() & smaller:
            transform[kind].update(smaller[kind])
losses, during, after = train_and_evaluate(config)
assert losses[-1] < 0.8 * losses[0]
assert during == after and after.keys() == {"recall", "precision", "f-score"}
