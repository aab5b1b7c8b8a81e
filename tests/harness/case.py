"""What a case is. Only NumPy is imported, so that MindSpore's environment can read the same tables."""

import hashlib
import json
import runpy
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

TESTS = Path(__file__).resolve().parents[1]
SHARING = {"eager": "graph code has no views", "no_grad": "under grad, an item assignment parts views from their base"}
"""The options of a case that writes to Tensors which share their storage."""


@dataclass(frozen=True)
class Input:
    shape: tuple
    dtype: str
    low: float = 0
    high: float = 0
    values: object = None

    def draw(self, name, sample=0):
        """The same numbers on every NumPy. Bfloat16 comes as float32, for the framework to convert."""
        dtype = "float32" if self.dtype == "bfloat16" else self.dtype
        if self.values is not None:
            return np.array(self.values, dtype)
        random = np.random.RandomState(zlib.crc32(f"{name}/{sample}".encode()))
        real, imaginary = random.uniform(self.low, self.high, (2, *self.shape))
        kind = np.dtype(dtype).kind
        return np.asarray(real + 1j * imaginary if kind == "c" else real if kind == "f" else np.floor(real), dtype)

    def __str__(self):
        content = f"{list(self.shape)}~{self.low}..{self.high}" if self.values is None else f"({self.values})"
        return self.dtype + content.replace(" ", "")


def floats(*shape, low=-2, high=2, dtype="float32"):
    return Input(shape, dtype, low, high)


def ints(*shape, low=-5, high=6, dtype="int64"):
    """Integers from `low` up to, but not including, `high`."""
    return Input(shape, dtype, low, high)


def bools(*shape):
    return Input(shape, "bool", 0, 2)


def given(values, dtype="float32"):
    return Input(np.shape(values), dtype, values=np.asarray(values).tolist())


class Case:
    """Python statements, the last of them an expression, and the Tensors that they use by name.

    The code also sees `ms`, `nn`, `ops`, `mint`, `mnp`, `np`, `Tensor` and `Parameter`.

    Args:
        code: What to run.
        net: An expression for a Cell, which the code sees as `net`. Its weights get fixed values, and their names,
            gradients and final values are compared too.
        train: Put `net` in training mode.
        raises: The code must raise the type of exception that MindSpore raises.
        eager: Why the code cannot run under jit and vmap, if it cannot. Its gradients are still compared.
        no_grad: Why gradients are not compared, if they are not.
        expect: Where MindSpore cannot run the code on CPU or contradicts its documentation: a function from the
            inputs, as NumPy arrays by name, to the result. Nothing is recorded.
        double: Why it computes in Float64 though it has no such input or result, if it does.
        numeric_grad: Why MindSpore's gradients are wrong, if they are. As when it has none, finite differences decide.
    """

    def __init__(
        self,
        code,
        /,
        *,
        net=None,
        train=False,
        raises=False,
        eager="",
        no_grad="",
        expect=None,
        numeric_grad="",
        double="",
        **inputs,
    ):
        self.code, self.net, self.train, self.raises, self.inputs = code, net, train, raises, inputs
        self.eager, self.no_grad, self.expect, self.numeric_grad = eager, no_grad, expect, numeric_grad
        self.double = double
        words = [code, *([f"net={net}"] * bool(net)), *(["train"] * train), *(f"{k}={v}" for k, v in inputs.items())]
        self.name = " | ".join(words)
        self.key = hashlib.sha256(repr((self.name, raises, bool(no_grad or numeric_grad))).encode()).hexdigest()[:10]


def load_cases(*families):
    """The tables of `tests/cases`, by file name."""
    paths = [TESTS / "cases" / f"{name}.py" for name in families] or sorted((TESTS / "cases").glob("*.py"))
    return {path.stem: runpy.run_path(str(path))["CASES"] for path in paths}


def recording_path(family):
    return TESTS / "recordings" / f"{family}.jsonl"


def load_recording(family):
    path = recording_path(family)
    return dict(map(json.loads, path.read_text().splitlines())) if path.exists() else {}
