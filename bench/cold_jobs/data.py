"""The inputs and weights of the jobs, which are the same for every framework."""

import zlib

import numpy as np

VOCABULARY = 1000
PROMPT = "The history of science is"
LANGUAGE_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def weight(number, shape):
    """The values of a model's Parameter of this number. Vectors, which are scales or biases, keep their own."""
    random = np.random.default_rng([number, zlib.crc32(repr(tuple(shape)).encode())])
    return (random.random(shape, np.float32) - 0.5) * (12 / shape[-1]) ** 0.5


def sentences(steps):
    """Batches of 32 that are padded to their own length, with a mask of the padding and a label for each."""
    random = np.random.default_rng(0)
    for _ in range(steps):
        length = random.integers(16, 81)
        lengths = np.append(random.integers(8, length + 1, 31), length)
        is_padding = np.arange(length) >= lengths[:, None]
        yield random.integers(1, VOCABULARY, (32, length)) * ~is_padding, is_padding, random.integers(0, 4, 32)


def episodes():
    """For each episode its observations, a uniform number for the choice of each action, and the returns."""
    random = np.random.default_rng(0)
    for _ in range(60):
        steps = random.integers(20, 201)
        yield random.standard_normal((steps, 8), np.float32), random.random(steps), random.random(steps, np.float32)


def detections():
    """For each image the corners and the scores of 400 boxes."""
    random = np.random.default_rng(0)
    for _ in range(20):
        corners = random.random((400, 2), np.float32) * 100
        sizes = 30 + random.random((400, 2), np.float32) * 60
        yield np.hstack([corners, corners + sizes]), random.random(400, np.float32)


def graphs():
    """For each graph its nodes' features, the two ends of its edges, and its nodes' labels."""
    random = np.random.default_rng(0)
    for _ in range(200):
        nodes = random.integers(50, 1000)
        sources, targets = random.integers(0, nodes, (2, random.integers(2 * nodes, 6 * nodes)))
        yield random.standard_normal((nodes, 64), np.float32), sources, targets, random.integers(0, 4, nodes)


def images():
    """Single images of different sizes."""
    random = np.random.default_rng(0)
    for _ in range(30):
        yield random.standard_normal((1, 3, *random.integers(96, 257, 2)), np.float32)
