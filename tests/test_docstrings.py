"""The examples in docstrings run, and print what they show."""

import ast
import doctest
import math
import re
import struct

import jax
import numpy as np
import pytest
from support import ROOT

import msjax as ms
from msjax.dataset import vision

_NUMBER = re.compile(r"-?\d+\.\d*(?:e[-+]\d+)?")


def namespace():
    """What the reference says that every example takes as imported."""
    return {"ms": ms, "nn": ms.nn, "ops": ms.ops, "Tensor": ms.Tensor, "vision": vision, "np": np, "jax": jax}


def write_datasets(folder):
    """Blank images, in the folders that a user would have downloaded."""
    files = {
        "MNIST/train-images-idx3-ubyte": struct.pack(">4i", 2051, 32, 28, 28) + bytes(32 * 28 * 28),
        "MNIST/train-labels-idx1-ubyte": struct.pack(">2i", 2049, 32) + bytes(32),
        "cifar-10-batches-bin/test_batch.bin": bytes(1 + 3 * 32 * 32),
    }
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content)


class Checker(doctest.OutputChecker):
    """The last digits of a Float32 depend on the processor."""

    def check_output(self, want, got, optionflags):
        wanted, found = (list(map(float, _NUMBER.findall(text))) for text in (want, got))
        is_same_text = _NUMBER.sub("", want).split() == _NUMBER.sub("", got).split() and len(wanted) == len(found)
        is_close = is_same_text and all(math.isclose(a, b, rel_tol=1e-5) for a, b in zip(wanted, found, strict=True))
        return is_close or super().check_output(want, got, optionflags)


def docstrings():
    for path in sorted((ROOT / "msjax").rglob("*.py")):
        if ">>> " in (source := path.read_text(encoding="utf-8")):
            for node in ast.walk(ast.parse(source)):
                if isinstance(node, ast.ClassDef | ast.FunctionDef) and ">>> " in (ast.get_docstring(node) or ""):
                    yield pytest.param(ast.get_docstring(node), id=f"{path.relative_to(ROOT / 'msjax')}:{node.name}")


@pytest.mark.parametrize("text", list(docstrings()))
def test_example(text, tmp_path, monkeypatch):
    if "import nnx" in text:
        pytest.importorskip("msjax.interop._flax", exc_type=ImportError)
    monkeypatch.chdir(tmp_path)
    write_datasets(tmp_path)
    example, report = doctest.DocTestParser().get_doctest(text, namespace(), "example", None, None), []
    runner = doctest.DocTestRunner(Checker(), verbose=False, optionflags=doctest.ELLIPSIS)
    assert not runner.run(example, out=report.append).failed, "".join(report)
