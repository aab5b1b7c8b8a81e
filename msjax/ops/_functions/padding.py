"""Padding."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from msjax._core.arguments import check_choice, check_int, check_ints, check_type, reject
from msjax._core.dispatch import Operand, call
from msjax._core.tensor import Tensor
from msjax._kernels import padding as kernels
from msjax._kernels.windows import Pairs

_MODES = {"constant": "constant", "reflect": "reflect", "replicate": "edge", "edge": "edge", "circular": "wrap"}


def check_pairs(owner: str, name: str, value: Any) -> Pairs:
    """A (before, after) pair of sizes for each axis."""
    rows = value.tolist() if isinstance(value, Tensor | np.ndarray) else check_type(owner, name, value, tuple, list)
    if not all(isinstance(row, list | tuple) and len(row) == 2 for row in rows):
        reject(ValueError, owner, name, "a (before, after) pair for each axis", value)
    return tuple([(check_int(owner, name, low, 0), check_int(owner, name, high, 0)) for low, high in rows])


def pad_every_axis(owner: str, x: Tensor, pairs: Pairs, mode: str) -> Tensor:
    """Pad with zeros or by mirroring, given the pairs of all axes from the first."""
    if len(pairs) != check_type(owner, "input_x", x, Tensor).ndim:
        reject(ValueError, owner, "paddings", f"one pair for each of the input's {x.ndim} axes", pairs)
    return call(kernels.pad, x, 0, pairs=pairs, mode=mode.lower())


def pad(
    input_x: Tensor, padding: Sequence[int] | Tensor, mode: str = "constant", value: Operand | None = None
) -> Tensor:
    """Pad the last axes. `padding` starts at the last: left, right, top, bottom, and so on. A negative size crops.

    The modes are "constant", "reflect", "replicate" and "circular".

    Examples:
        >>> ops.pad(ops.ones((2, 3)), (1, 1, 0, 4)).shape
        (6, 5)
    """
    check_type("pad", "input_x", input_x, Tensor)
    sides = check_ints("pad", "padding", check_type("pad", "padding", padding, tuple, list, Tensor))
    if len(sides) % 2:
        reject(ValueError, "pad", "padding", "two sizes for each padded axis", padding)
    if check_choice("pad", "mode", mode, _MODES) != "constant" and value is not None:
        reject(ValueError, "pad", "value", "None unless 'mode' is 'constant'", value)
    pairs = tuple(zip(sides[-2::-2], sides[::-2], strict=True))
    return call(kernels.pad, input_x, 0 if value is None else value, pairs=pairs, mode=_MODES[mode])


def mirror_pad(input_x: Tensor, paddings: Tensor, mode: str) -> Tensor:
    """Pad every axis by mirroring it: without its edge for "REFLECT", and with it for "SYMMETRIC"."""
    check_choice("mirror_pad", "mode", mode, ("REFLECT", "SYMMETRIC"))
    return pad_every_axis("mirror_pad", input_x, check_pairs("mirror_pad", "paddings", paddings), mode)


def padding(x: Tensor, pad_dim_size: int = 8) -> Tensor:
    """Extend a last axis of length 1 to `pad_dim_size` with zeros."""
    if check_type("padding", "x", x, Tensor).ndim < 2 or x.shape[-1] != 1:
        reject(ValueError, "padding", "x", "a Tensor of shape (N, ..., 1)", x)
    return pad(x, (0, check_int("padding", "pad_dim_size", pad_dim_size, 1) - 1))
