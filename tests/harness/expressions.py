"""Running lines such as `x_float16_2 * y_float32_0` on either framework, in each of its modes.

A line names its operands as ROLE_DTYPE_RANK. The roles x and y are Tensors with different values, and p is a Parameter.
It may have statements before its expression, each ended by "; ".
"""

import importlib.util
import math
import re
import sys
import tempfile
from pathlib import Path

import numpy as np

MODES = ("pynative", "graph", "jit")
KINDS = ("raises", "structure", "dtype", "shape", "value")
OPERAND = re.compile(r"\b[xyp]_[a-z]+\d*_\d\b")
SHAPES = ((), (3,), (3, 3), (2, 3, 3))
ELEMENTS = {"x": (2.7, -1.3, 4.2, 0.4, 5.1, -3.6, 1.9, 2.7, -2.2), "y": (3.3, 2.1, -1.4, 1.6, -2.8, 4.5, 2.1, 1.2, 3.9)}
TOLERANCES = {"float64": 1e-9, "complex128": 1e-9, "float16": 1e-2, "bfloat16": 3e-2}


def operand(ms, name):
    role, dtype, rank = name.split("_")
    values = np.resize(ELEMENTS.get(role, ELEMENTS["y"]), SHAPES[int(rank)])
    values = values > 1.5 if dtype == "bool" else np.abs(values) if dtype.startswith("uint") else values
    tensor = ms.Tensor(np.array(values, "float32" if dtype == "bfloat16" else dtype))
    tensor = tensor.astype(ms.bfloat16) if dtype == "bfloat16" else tensor
    return ms.Parameter(tensor, name=name) if role == "p" else tensor


def describe(value):
    """`value` as JSON data: its kind, and then its parts."""
    if hasattr(value, "asnumpy"):
        dtype = str(value.dtype).lower()
        array = np.array((value.astype("float32") if dtype == "bfloat16" else value).asnumpy())
        elements = np.stack([array.real, array.imag], -1) if array.dtype.kind == "c" else array
        return [dtype, list(array.shape), elements.ravel().tolist()]
    if isinstance(value, tuple | list):
        return ["tuple" if isinstance(value, tuple) else "list", *map(describe, value)]
    if isinstance(value, bool | int | float):
        return [f"Python {type(value).__name__}", [], [value]]
    return ["text", str(value)]


def difference(line, found, expected):
    """What sets two results of `describe` apart, as one of `KINDS`, if anything does."""
    if found[0] == "error":
        return "raises"
    if expected[0] in ("tuple", "list", "text") or found[0] in ("tuple", "list", "text"):
        if (found[0], len(found)) != (expected[0], len(expected)):
            return "structure"
        if found[0] == "text":
            return None if found == expected else "value"
        parts = (difference(line, *pair) for pair in zip(found[1:], expected[1:], strict=True))
        return next(filter(None, parts), None)
    if found[:2] != expected[:2]:
        return "dtype" if found[0] != expected[0] else "shape"
    # A result is no more exact than the narrowest floating-point dtype on its way.
    dtypes = [found[0], *re.findall(r"b?float\d\d|complex\d+", line)]
    tolerance = max(TOLERANCES.get(dtype, 2e-5) for dtype in dtypes)
    for a, b in zip(found[2], expected[2], strict=True):
        near = isinstance(b, float) and math.isclose(a, b, rel_tol=tolerance, abs_tol=tolerance)
        if not (a == b or near or (a != a and b != b)):
            return "value"
    return None


def _source(lines, names):
    body = []
    for index, line in enumerate(lines):
        *statements, expression = line.split("; ")
        body += [*statements, f"result{index} = {expression}"]
    body.append(f"return ({''.join(f'result{index}, ' for index in range(len(lines)))})")
    text, arguments = "".join(f"        {statement}\n" for statement in body), ", ".join(names)
    return (
        f"def function({arguments}):\n{text}\nclass Net(ms.nn.Cell):\n    def construct(self, {arguments}):\n{text}\n"
    )


def run(ms, lines, mode):
    """The described results of `lines`, which make up one function or Cell."""
    names = sorted(set(OPERAND.findall(" ".join(lines))))
    imports = f"import numpy as np\nimport {ms.__name__} as ms\nfrom {ms.__name__} import Tensor, mint, nn, ops\n\n"
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"{Path(folder).name}.py")  # MindSpore compiles from the source file
        path.write_text(imports + _source(lines, names))
        spec = importlib.util.spec_from_file_location(path.stem, path)
        module = sys.modules[path.stem] = importlib.util.module_from_spec(spec)
        try:
            spec.loader.exec_module(module)
            ms.set_context(mode=ms.GRAPH_MODE if mode == "graph" else ms.PYNATIVE_MODE)
            function = (
                module.Net() if mode == "graph" else ms.jit(module.function) if mode == "jit" else module.function
            )
            return [describe(result) for result in function(*(operand(ms, name) for name in names))]
        finally:
            del sys.modules[path.stem]
