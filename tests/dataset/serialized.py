"""Pipelines for `serialize`. With a python that has MindSpore, this writes their descriptions to `tests/data`."""

import json
import os
import sys
import tempfile
from pathlib import Path

RECORD = Path(__file__).resolve().parents[1] / "data" / "pipelines.json"


def pipelines(ms):
    """They read the sample folder."""
    ds, vision, transforms = ms.dataset, ms.dataset.vision, ms.dataset.transforms
    sampler = ds.SequentialSampler(1)
    sampler.add_child(ds.DistributedSampler(2, 0, False))
    images = [vision.Decode(), vision.Resize(6, vision.Inter.BICUBIC), vision.Pad((1, 2), 7, vision.Border.EDGE)]
    images += [vision.CenterCrop(5), vision.Normalize([1, 2, 3], [4, 5, 6]), vision.Rescale(0.5, 1), vision.HWC2CHW()]
    changes = [vision.RandomCrop(9, 2), vision.RandomHorizontalFlip(0.25), vision.RandomRotation(30), vision.ToTensor()]
    crops = [vision.RandomCropDecodeResize(4, (0.5, 1), (0.5, 2)), vision.RandomColorAdjust(0.5, hue=0.25)]
    labels = [transforms.OneHot(8), transforms.TypeCast(ms.float32)]
    left = ds.MnistDataset("mnist", sampler=sampler).rename(["image", "label"], ["a", "b"]).project(["a"])
    return [
        ds.ImageFolderDataset("images", shuffle=False).map(images).map(labels, "label", "hot").skip(1).batch(2, True),
        ds.MnistDataset("mnist", "train", sampler=[2, 0]).map(vision.Rescale(2, 0)).repeat(2).take(3).zip(left),
        ds.MnistDataset("mnist", num_shards=2, shard_id=1).map(changes).shuffle(2),
        ds.ImageFolderDataset("images", num_samples=3, extensions=[".png"]).map(crops),
    ]


if __name__ == "__main__":
    import mindspore

    sys.path.insert(0, str(RECORD.parents[1]))
    from dataset_cases import files

    with tempfile.TemporaryDirectory() as folder:
        files.write_all(Path(folder))
        os.chdir(folder)
        RECORD.write_text(json.dumps(list(map(mindspore.dataset.serialize, pipelines(mindspore)))) + "\n")
