"""Layers start from MindSpore's distributions."""

import json

import numpy as np
import pytest
from nn.initial_weights import LAYERS, RECORDING, quantiles

import msjax as ms

RECORDED = json.loads(RECORDING.read_text())


@pytest.mark.parametrize("layer", LAYERS)
def test_the_quantiles_are_mindspores(layer):
    ms.set_seed(0)
    found = quantiles(layer, ms)
    assert list(found) == list(RECORDED[layer])
    for name, expected in RECORDED[layer].items():
        # Four standard errors of the difference between two samples' medians, if they are uniform.
        np.testing.assert_allclose(found[name], expected, rtol=0, atol=0.055 * np.ptp(expected), err_msg=name)
