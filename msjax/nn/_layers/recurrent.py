"""Recurrent layers and their cells. All Parameters start uniform on ±1/√hidden_size."""

import itertools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from msjax._core import dtypes, numpy_stream
from msjax._core.arguments import check_bool, check_choice, check_float, check_int, check_type, reject
from msjax._core.checks import check_indices
from msjax._core.dispatch import call
from msjax._core.initializers import initializer
from msjax._core.parameter import Parameter, ParameterTuple
from msjax._core.random import next_key
from msjax._core.tensor import Tensor
from msjax._kernels import recurrent as kernels
from msjax.nn._cell import Cell
from msjax.nn._layers._weights import new_parameter, or_fan_in_uniform

State = Tensor | Sequence[Tensor]


def _state_parts(owner: str, mode: str, hx: Any) -> list[Tensor]:
    if mode == "lstm" and not (isinstance(hx, tuple | list) and len(hx) == 2):
        reject(TypeError, owner, "hx", "a pair (h, c)", hx)
    return [check_type(owner, "hx", part, Tensor) for part in (hx if mode == "lstm" else [hx])]


class RNNCellBase(Cell):
    """The Parameters of a cell with `num_chunks` gates."""

    def __init__(
        self, input_size: int, hidden_size: int, has_bias: bool, num_chunks: int, dtype: dtypes.Type = dtypes.float32
    ) -> None:
        super().__init__()
        self.input_size = check_int(self.cls_name, "input_size", input_size, 1)
        self.hidden_size = check_int(self.cls_name, "hidden_size", hidden_size, 1)
        self.has_bias = check_bool(self.cls_name, "has_bias", has_bias)
        init, rows = or_fan_in_uniform(None, hidden_size), num_chunks * self.hidden_size
        self.weight_ih = new_parameter("weight_ih", init, (rows, self.input_size), dtype)
        self.weight_hh = new_parameter("weight_hh", init, (rows, self.hidden_size), dtype)
        self.bias_ih = new_parameter("bias_ih", init, (rows,), dtype) if has_bias else None
        self.bias_hh = new_parameter("bias_hh", init, (rows,), dtype) if has_bias else None

    def reset_parameters(self, dtype: dtypes.Type = dtypes.float32) -> None:
        """Draw all Parameters anew."""
        for parameter in self.get_parameters():
            parameter.set_data(initializer(or_fan_in_uniform(None, self.hidden_size), parameter.shape, dtype))

    def _step(self, mode: str, x: Tensor, hx: State) -> tuple[Tensor, ...]:
        weights = (self.weight_ih, self.weight_hh, self.bias_ih, self.bias_hh)
        return call(kernels.rnn_cell, x, _state_parts(self.cls_name, mode, hx), *weights, mode=mode)


class RNNCell(RNNCellBase):
    """One step of `RNN`, from x (N, input_size) and h (N, hidden_size) to the next h."""

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        has_bias: bool = True,
        nonlinearity: str = "tanh",
        dtype: dtypes.Type = dtypes.float32,
    ) -> None:
        super().__init__(input_size, hidden_size, has_bias, 1, dtype)
        self.nonlinearity = check_choice(self.cls_name, "nonlinearity", nonlinearity, ("tanh", "relu"))

    def construct(self, x: Tensor, hx: Tensor) -> Tensor:
        return self._step(self.nonlinearity, x, hx)[0]


class LSTMCell(RNNCellBase):
    """One step of `LSTM`, from x (N, input_size) and (h, c) to the next (h, c)."""

    def __init__(
        self, input_size: int, hidden_size: int, has_bias: bool = True, dtype: dtypes.Type = dtypes.float32
    ) -> None:
        super().__init__(input_size, hidden_size, has_bias, 4, dtype)

    def construct(self, x: Tensor, hx: Sequence[Tensor]) -> tuple[Tensor, ...]:
        return self._step("lstm", x, hx)


class GRUCell(RNNCellBase):
    """One step of `GRU`, from x (N, input_size) and h (N, hidden_size) to the next h."""

    def __init__(
        self, input_size: int, hidden_size: int, has_bias: bool = True, dtype: dtypes.Type = dtypes.float32
    ) -> None:
        super().__init__(input_size, hidden_size, has_bias, 3, dtype)

    def construct(self, x: Tensor, hx: Tensor) -> Tensor:
        return self._step("gru", x, hx)[0]


class _RNNBase(Cell):
    _mode: str

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        has_bias: bool = True,
        batch_first: bool = False,
        dropout: float = 0.0,
        bidirectional: bool = False,
        dtype: dtypes.Type = dtypes.float32,
    ) -> None:
        super().__init__()
        name = self.cls_name
        self.input_size = check_int(name, "input_size", input_size, 1)
        self.hidden_size = check_int(name, "hidden_size", hidden_size, 1)
        self.num_layers = check_int(name, "num_layers", num_layers, 1)
        self.has_bias = check_bool(name, "has_bias", has_bias)
        self.batch_first = check_bool(name, "batch_first", batch_first)
        self.dropout = check_float(name, "dropout", dropout, "[0, 1)")
        self.bidirectional = check_bool(name, "bidirectional", bidirectional)
        suffixes = ("", "_reverse") if bidirectional else ("",)
        bound, rows = 1 / math.sqrt(self.hidden_size), kernels.GATES[self._mode] * self.hidden_size
        made: dict[str, list[Parameter]] = {"weight_ih": [], "weight_hh": [], "bias_ih": [], "bias_hh": []}
        # Drawn straight from NumPy's stream and in this order, they are the weights that MindSpore starts with.
        for layer, suffix in itertools.product(range(num_layers), suffixes):
            width = hidden_size * len(suffixes) if layer else input_size
            shapes = [(rows, width), (rows, hidden_size), *[(rows,), (rows,)] * has_bias]
            for kind, shape in zip(made, shapes, strict=False):
                values = numpy_stream.draw("uniform", -bound, bound, shape).astype(np.float32)
                made[kind].append(new_parameter(f"{kind}_l{layer}{suffix}", values, shape, dtype))
        self.w_ih_list, self.w_hh_list, self.b_ih_list, self.b_hh_list = map(ParameterTuple, made.values())

    def construct(self, x: Tensor, hx: State | None = None, seq_length: Tensor | None = None) -> tuple[Tensor, Any]:
        absent = (None,) * len(self.w_ih_list)
        lists = (self.w_ih_list, self.w_hh_list, self.b_ih_list or absent, self.b_hh_list or absent)
        outputs, *state = call(
            kernels.rnn,
            check_type(self.cls_name, "x", x, Tensor),
            None if hx is None else _state_parts(self.cls_name, self._mode, hx),
            list(zip(*lists, strict=True)),
            check_type(self.cls_name, "seq_length", seq_length, Tensor, type(None)),
            next_key() if self.training and self.dropout and self.num_layers > 1 else None,
            mode=self._mode,
            hidden_size=self.hidden_size,
            directions=1 + self.bidirectional,
            batch_first=self.batch_first,
            drop=self.dropout,
        )
        if seq_length is not None and self.bidirectional:  # the reverse pass starts from a sequence's end
            check_indices(self.cls_name, "seq_length", seq_length, 0, x.shape[self.batch_first] + 1, RuntimeError)
        return outputs, tuple(state) if self._mode == "lstm" else state[0]


class RNN(_RNNBase):
    """Layers of h = nonlinearity(W_ih x + b_ih + W_hh h + b_hh). The other arguments and the call are `LSTM`'s."""

    _mode = "tanh"

    def __init__(self, *args: Any, nonlinearity: str = "tanh", **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._mode = check_choice(self.cls_name, "nonlinearity", nonlinearity, ("tanh", "relu"))


class GRU(_RNNBase):
    """Layers of gated recurrent units, with the gates reset, update, new. Called like `LSTM`, with h as the state.

    Examples:
        >>> outputs, last = nn.GRU(4, 8, batch_first=True)(ops.ones((2, 5, 4)))
        >>> outputs.shape, last.shape
        ((2, 5, 8), (1, 2, 8))
    """

    _mode = "gru"


class LSTM(_RNNBase):
    """Layers of long short-term memory, with the gates input, forget, cell, output. It compiles as a loop.

    A call takes x (T, N, input_size), or (N, T, input_size) if `batch_first`; the state (h, c), each of shape
    (layers · directions, N, hidden_size), which defaults to zeros; and each sequence's length. It returns the last
    layer's outputs, which are zero past a sequence's end, and the state at that end. `dropout` acts between layers.

    Args:
        num_layers: How many layers are stacked, each taking the outputs of the one before.
        bidirectional: Add a second direction to each layer, which doubles the width of its output.

    Examples:
        >>> outputs, (h, c) = nn.LSTM(4, 8, batch_first=True, bidirectional=True)(ops.ones((2, 5, 4)))
        >>> outputs.shape, h.shape
        ((2, 5, 16), (2, 2, 8))
    """

    _mode = "lstm"
