"""Choosing which parts of a network compute in half precision. Parameters stay as they are, and are cast on use."""

import copy
import functools
import inspect
from collections.abc import Callable
from typing import Any

from msjax import nn
from msjax._core import dtypes
from msjax._core.arguments import check_choice, check_type, reject
from msjax._core.dtypes import Type
from msjax.amp._autocast import autocast
from msjax.ops import _api as ops

LEVELS = ("O0", "O1", "O2", "O3", "auto")
_HALVES = (dtypes.float16, dtypes.bfloat16)


def get_white_list() -> list[type]:
    """The Cells and primitives that compute in half precision at level "O1"."""
    convolutions = nn.Conv1d, nn.Conv2d, nn.Conv3d, nn.Conv1dTranspose, nn.Conv2dTranspose, nn.Conv3dTranspose
    windows = ops.Conv2D, ops.Conv3D, ops.Conv2DTranspose, ops.Conv3DTranspose, ops.Conv2DBackpropInput
    cells, others = (nn.Dense, nn.LSTMCell, nn.RNNCell, nn.GRUCell), (ops.PReLU, ops.ReLU, ops.Ger)
    return [*convolutions, *cells, *windows, ops.MatMul, ops.BatchMatMul, *others]


def get_black_list() -> list[type]:
    """The Cells that stay in Float32 at level "O2"."""
    return [nn.BatchNorm1d, nn.BatchNorm2d, nn.BatchNorm3d, nn.LayerNorm]


def _cast_output(dtype: Type, cell: nn.Cell, inputs: Any, output: Any) -> Any:
    return ops.mixed_precision_cast(dtype, output)


def _island(cell: nn.Cell, inside: Type, outside: Type) -> None:
    cell.to_float(inside).register_forward_hook(functools.partial(_cast_output, outside))


class _HalfPrimitive:
    """A primitive that computes in half precision, and gives Float32."""

    def __init__(self, primitive: Callable[..., Any], dtype: Type) -> None:
        self.primitive, self.dtype = primitive, dtype

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        args, kwargs = ops.mixed_precision_cast(self.dtype, (args, kwargs))
        return ops.mixed_precision_cast(dtypes.float32, self.primitive(*args, **kwargs))


class OutputTo32(nn.Cell):
    """`backbone`, with its floats converted to Float32."""

    def __init__(self, backbone: nn.Cell) -> None:
        super().__init__(auto_prefix=False)
        self._backbone = backbone

    def construct(self, *args: Any, **kwargs: Any) -> Any:
        return ops.mixed_precision_cast(dtypes.float32, self._backbone(*args, **kwargs))


def _lower_listed(cell: nn.Cell, listed: list[type], dtype: Type) -> None:
    if type(cell) in listed:
        _island(cell, dtype, dtypes.float32)
        return
    for name, value in list(vars(cell).items()):
        if type(value) in listed:
            setattr(cell, name, _HalfPrimitive(value, dtype))
    for child in cell.cells():
        if child._precision_ is None:  # a precision that the user chose stays
            _lower_listed(child, listed, dtype)


def _cells_from(root: nn.Cell) -> list[nn.Cell]:
    return [cell for _, cell in root.cells_and_names()]


def _with_white_list(network: nn.Cell, listed: list[type], dtype: Type) -> nn.Cell:
    """A lowered twin. It shares all state, and the Cells that need no change, so `set_train` of either reaches them."""
    cells = _cells_from(network)
    lowered = {inner for cell in cells if type(cell) in listed for inner in _cells_from(cell)}
    lowered |= {cell for cell in cells if any(type(value) in listed for value in vars(cell).values())}
    untouched = [cell for cell in cells if lowered.isdisjoint(_cells_from(cell))]
    shared = (*untouched, *network.get_parameters(), *dict(network.named_buffers()).values())
    twin = copy.deepcopy(network, {id(each): each for each in shared})
    _lower_listed(twin, listed, dtype)
    return twin


def lower_all_but(network: nn.Cell, listed: list[type], dtype: Type) -> nn.Cell:
    """Make `network` compute in `dtype`, except for the Cells of the `listed` classes in it."""

    def restore(cell: nn.Cell) -> None:
        for child in cell.cells():
            if issubclass(type(child), tuple(listed)):
                _island(child, dtypes.float32, dtype)
            else:
                restore(child)

    restore(network.to_float(dtype))
    return network


def auto_mixed_precision(network: Any, amp_level: str = "O0", dtype: Type = dtypes.float16) -> Any:
    """A Cell with the Parameters of `network` that computes partly in `dtype`, Float16 or BFloat16, and gives Float32.

    "O0" changes nothing. "O1" lowers what `get_white_list` names, in a twin. "O2" lowers all but what `get_black_list`
    names, and "O3" everything; those two change `network` itself.

    "auto" changes a Cell itself, or wraps a function. Products and convolutions compute in `dtype`; powers, logarithms,
    softmax, normalisation, sums and most losses in Float32. The rest follow their inputs, and so does the result.

    Examples:
        >>> net = ms.amp.auto_mixed_precision(nn.SequentialCell(nn.Dense(2, 2)), "O3")
        >>> net(ops.ones((1, 2))).dtype, net.trainable_params()[0].dtype
        (mindspore.float32, mindspore.float32)
    """
    owner = "auto_mixed_precision"
    check_choice(owner, "dtype", dtype, _HALVES)
    if check_choice(owner, "amp_level", amp_level, LEVELS) == "auto" and inspect.isroutine(network):
        return autocast(network, dtype)
    check_type(owner, "network", network, nn.Cell)
    if amp_level == "auto":
        network.construct = autocast(network.construct, dtype)
        return network
    if amp_level == "O0":
        return network
    if amp_level == "O1":
        return _with_white_list(network, get_white_list(), dtype)
    return OutputTo32(lower_all_but(network, get_black_list() if amp_level == "O2" else [], dtype))


def custom_mixed_precision(
    network: nn.Cell,
    *,
    white_list: list[type] | None = None,
    black_list: list[type] | None = None,
    dtype: Type = dtypes.float16,
) -> nn.Cell:
    """`auto_mixed_precision` at level "O1" with another `white_list`, or at "O2" with another `black_list`."""
    owner = "custom_mixed_precision"
    check_type(owner, "network", network, nn.Cell)
    check_choice(owner, "dtype", dtype, _HALVES)
    if (white_list is None) == (black_list is None):
        raise ValueError(f"For '{owner}', give exactly one of 'white_list' and 'black_list'.")
    name, bases = ("white_list", (nn.Cell, ops.Primitive)) if black_list is None else ("black_list", (nn.Cell,))
    listed: Any = check_type(owner, name, white_list if black_list is None else black_list, list)
    for kind in listed:
        if not (isinstance(kind, type) and issubclass(kind, bases)):
            reject(TypeError, owner, name, f"subclasses of {' or '.join(base.__name__ for base in bases)}", kind)
    if black_list is None:
        return _with_white_list(network, listed, dtype)
    return OutputTo32(lower_all_but(network, listed, dtype))
