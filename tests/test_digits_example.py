"""The digits example: trained, exported, and run from C."""

import os
import shutil
import subprocess

import numpy as np
import pytest
from support import ROOT, run_python

EXAMPLES = ROOT / "examples"


def test_it_is_trained_and_then_runs_from_c(tmp_path, monkeypatch, subtests):
    monkeypatch.delenv("XLA_FLAGS")  # over so many steps, optimised code is the quicker
    output = run_python(EXAMPLES / "train_digits.py", cwd=tmp_path).stdout
    assert float(output.split()[-1].rstrip("%")) >= 97
    run_python(EXAMPLES / "export_digits.py", cwd=tmp_path)
    images, expected = (tmp_path / "images.bin").read_bytes(), np.loadtxt(tmp_path / "logits.txt")
    programs = {
        "run_onnx": (os.environ.get("ONNXRUNTIME_ROOT"), "digits.onnx", "360", "1", "32", "32"),
        "run_generated": (shutil.which("emx-onnx-cgen"),),
    }
    for name, (tool, *arguments) in programs.items():
        with subtests.test(name):
            if not (tool and shutil.which("make") and shutil.which("cc")):
                pytest.skip("examples/c/Makefile says what it needs")
            subprocess.run(["make", "-f", EXAMPLES / "c" / "Makefile", name], cwd=tmp_path, check=True)
            command = [tmp_path / name, *arguments]
            printed = subprocess.run(command, cwd=tmp_path, input=images, capture_output=True, check=True).stdout
            np.testing.assert_allclose(np.loadtxt(printed.splitlines()), expected, atol=1e-4, rtol=0)
            cut = subprocess.run(command, cwd=tmp_path, input=images[:100], capture_output=True, check=False)
            assert cut.returncode == 1 and b"the input" in cut.stderr
