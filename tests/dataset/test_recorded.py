"""msjax gives what MindSpore gave: integers and pixels exactly, and floats up to rounding."""

import base64
import json

import numpy as np
import pytest
from dataset_cases.running import RECORDING, outcome
from dataset_cases.table import CASES

import msjax as ms

RECORDED = dict(json.loads(line) for line in RECORDING.read_text().splitlines())


def assert_same(found, expected, summed):
    if isinstance(expected, dict) and expected.get("dtype") in ("float32", "float64"):
        assert (found["dtype"], found["shape"]) == (expected["dtype"], expected["shape"])
        values = [np.frombuffer(base64.b64decode(array["head"]), array["dtype"]) for array in (found, expected)]
        # MindSpore's spectra and filters are sums in Float32, whose error follows the largest value.
        np.testing.assert_allclose(*values, rtol=1e-6, atol=1e-5 * np.abs(values[1]).max() if summed else 1e-7)
    elif isinstance(expected, dict):
        assert found.keys() == expected.keys()
        for key in expected:
            assert_same(found[key], expected[key], summed)
    elif isinstance(expected, list):
        for pair in zip(found, expected, strict=True):
            assert_same(*pair, summed)
    else:
        assert found == expected


@pytest.mark.parametrize("code", CASES)
def test_case(code, sample_folder, monkeypatch):
    monkeypatch.chdir(sample_folder)
    assert_same(outcome(ms, code), RECORDED[code], summed="audio." in code)
