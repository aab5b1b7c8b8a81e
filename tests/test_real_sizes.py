"""What ships: real sizes, XLA's optimisation, and a process with the default settings."""

import json

import numpy as np
import pytest
from support import ROOT, run_python


@pytest.mark.parametrize("options", [[], ["--jit"]], ids=["eager", "compiled"])
def test_results_and_gradients_are_mindspores(options, monkeypatch):
    monkeypatch.delenv("XLA_FLAGS")
    found = json.loads(run_python("-m", "msjax", "run", ROOT / "tests" / "real_sizes.py", *options).stdout)
    expected = json.loads((ROOT / "tests" / "data" / "real_sizes.json").read_text())
    assert found.keys() == expected.keys()
    for name in expected:
        np.testing.assert_allclose(found[name], expected[name], atol=2e-4, rtol=0, err_msg=name)
