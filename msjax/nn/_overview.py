"""`summarize`: a table of a net's layers, found by tracing it."""

import contextlib
import functools
from typing import Any

import numpy as np

from msjax._core.arguments import check_type
from msjax._core.parameter import Parameter
from msjax._core.tensor import Placeholder, Tensor
from msjax._transforms.compile.jit import rehearse
from msjax._transforms.tree import split
from msjax.nn._cell import Cell


def summarize(net: Cell, *inputs: Any, **kwargs: Any) -> None:
    """Print each layer of `net` with its outputs for these inputs, and the number of Parameters in and below it.

    The net is traced, so nothing is computed unless it needs values, and its state and the random streams stay as
    they are. An input may be a placeholder such as `Tensor(shape=(None, 3), dtype=float32)`, where `None` counts as 1.
    A layer that is called several times shows each distinct result.

    Examples:
        >>> ms.summarize(nn.Dense(4, 2), ops.ones((8, 4)))
        Layer...Trainable: 10 in 40 bytes...
    """
    cells = dict(check_type("summarize", "net", net, Cell).cells_and_names())
    outputs: dict[str, dict[str, None]] = {path: {} for path in cells}

    def note(path: str, cell: Cell, args: Any, output: Any) -> None:
        outputs[path][", ".join(f"{each.dtype}{list(each.shape)}" for each in split(output)[0])] = None

    def run(*args: Any) -> None:
        with contextlib.ExitStack() as hooks:
            for path, cell in cells.items():
                hooks.enter_context(cell.register_forward_hook(functools.partial(note, path)))
            net(*args, **kwargs)

    rehearse(run, tuple(map(_filled, inputs)))
    rows = [("Layer", "Type", "Output", "Parameters")]
    for path, cell in cells.items():
        count = sum(parameter.size for parameter in cell.get_parameters())
        rows.append((path or "(all)", cell.cls_name, "; ".join(outputs[path]), f"{count:,}" if count else ""))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join([*map(str.ljust, row[:-1], widths), row[-1].rjust(widths[-1])]).rstrip())
    print(f"Trainable: {_total(net.trainable_params())}. Not trainable: {_total(net.untrainable_params())}.")


def _filled(value: Any) -> Any:
    if isinstance(value, Tensor) and isinstance(value._peek(), Placeholder):
        return Tensor(np.zeros([abs(size) for size in value.shape], value.dtype.dtype))
    return value


def _total(parameters: list[Parameter]) -> str:
    return f"{sum(each.size for each in parameters):,} in {sum(each.nbytes for each in parameters):,} bytes"
