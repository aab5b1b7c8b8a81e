"""JPEG decode, crop, flip, normalise and batch: images a second and peak memory, against MindSpore on the same cores.

python bench/input_pipeline.py [--mindspore PYTHON] [--images 1000] [--workers N] [--rounds 3]
"""

import argparse
import importlib
import io
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image

# In the fused form MindSpore decodes only the window that it keeps.
FORMS = {"Decode, RandomResizedCrop": False, "RandomCropDecodeResize": True}


def write_images(folder, count):
    """Photo-like files of ImageNet's usual size, 500 by 375 and some 100 kB. Beyond the first 50 they are links."""
    generator = np.random.default_rng(0)
    for number in range(count):
        path = folder / str(number % 10) / f"{number}.jpg"
        path.parent.mkdir(parents=True, exist_ok=True)
        if number >= 50:
            path.hardlink_to(folder / str(number % 10) / f"{number % 50}.jpg")
            continue
        smooth = Image.fromarray(generator.integers(0, 256, (24, 32, 3), np.uint8)).resize((500, 375))
        pixels = np.clip(np.asarray(smooth) + generator.normal(0, 12, (375, 500, 1)), 0, 255).astype(np.uint8)
        Image.fromarray(pixels).save(buffer := io.BytesIO(), "JPEG", quality=90)
        path.write_bytes(buffer.getvalue())


def measure(library, folder, fused, workers):
    ds, vision = (importlib.import_module(f"{library}.{name}") for name in ("dataset", "dataset.vision"))
    ds.config.set_seed(0)
    ds.config.set_num_parallel_workers(workers)
    crop = [vision.RandomCropDecodeResize(224)] if fused else [vision.Decode(), vision.RandomResizedCrop(224)]
    steps = [*crop, vision.RandomHorizontalFlip(), vision.Normalize([124, 116, 104], [58, 57, 57]), vision.HWC2CHW()]
    dataset = ds.ImageFolderDataset(folder).map(steps, "image").batch(32)
    started, busy = time.perf_counter(), time.process_time()
    count = sum(len(labels) for _, labels in dataset.create_tuple_iterator(num_epochs=1, output_numpy=True))
    rate, cost = count / (time.perf_counter() - started), 1000 * (time.process_time() - busy) / count
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return rate, peak, cost


def run(python, *arguments):
    command = [python, __file__, "--measure", json.dumps(arguments)]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.splitlines()[-1])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mindspore", metavar="PYTHON", help="a python that has MindSpore")
    parser.add_argument("--images", type=int, default=1000)
    parser.add_argument("--workers", type=int, default=min(8, os.cpu_count()))
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--measure", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.measure:
        print(json.dumps(measure(*json.loads(options.measure))))
        return
    pythons = {"msjax": sys.executable} | ({"mindspore": options.mindspore} if options.mindspore else {})
    with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
        write_images(Path(small), options.images)
        write_images(Path(large), 10 * options.images)
        for form, fused in FORMS.items():
            rounds = [
                [run(python, library, small, fused, options.workers) for library, python in pythons.items()]
                for _ in range(options.rounds)
            ]
            medians = np.median(rounds, axis=0)
            for library, (rate, memory, cost) in zip(pythons, medians, strict=True):
                speed = f"{rate:6.0f} images/s {rate / medians[-1][0]:5.2f}x {cost:5.2f} CPU ms each"
                print(f"{form:26} {library:10} {speed} {memory:6.0f} MiB", flush=True)
        memory = run(sys.executable, "msjax", large, True, options.workers)[1]
        print(f"msjax on ten times the data: {memory:.0f} MiB, {memory / medians[0][1]:.2f}x")


if __name__ == "__main__":
    main()
