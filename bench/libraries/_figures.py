"""Weights that are the same on every engine, and the comparison of a job's figures with MindSpore's."""

import json
import sys
from pathlib import Path

import mindspore as ms
import numpy as np


def set_weights(net, gain=1.0):
    """Draw each trainable weight from a seeded generator. Vectors of zeros or ones, such as biases, stay."""
    generator = np.random.RandomState(0)
    for weight in net.trainable_params():
        values = weight.asnumpy()
        if values.ndim > 1 or not (np.all(values == 0) or np.all(values == 1)):
            spread = gain / np.sqrt(np.prod(values.shape[1:])) if values.ndim > 1 else 0.1
            weight.set_data(ms.Tensor(generator.normal(0, spread, values.shape).astype(values.dtype)))


def compare(job, tolerance, **figures):
    """Assert that each figure is within `tolerance` of the recorded one, relative to its largest element.

    With `--record`, under MindSpore itself, write them beside `job` instead.
    """
    file = Path(job).with_suffix(".json")
    figures = {name: np.asarray(values, np.float64).ravel() for name, values in figures.items()}
    if "--record" in sys.argv:
        assert "msjax" not in sys.modules, "Record with MindSpore itself."
        rounded = {name: [float(f"{value:.8g}") for value in values] for name, values in figures.items()}
        file.write_text(json.dumps({"mindspore": ms.__version__, **rounded}) + "\n")
        return
    recorded = json.loads(file.read_text())
    errors = {}
    for name, values in figures.items():
        expected = np.array(recorded[name])
        assert values.shape == expected.shape, name
        errors[name] = np.abs(values - expected).max() / np.abs(expected).max()
        print(f"{name}: {errors[name]:.1e} from MindSpore {recorded['mindspore']}")
    assert all(error <= tolerance for error in errors.values()), errors
