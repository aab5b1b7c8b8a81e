"""Recurrent primitives. Each compiles as one loop."""

import numpy as np

from msjax._core.arguments import check_bool, check_choice, check_float, check_int, refuse_unless
from msjax._core.dispatch import call
from msjax._core.tensor import Tensor
from msjax._kernels import recurrent as kernels
from msjax.ops._primitives.primitive import Primitive


class _Recurrent(Primitive):
    def _fix(self, **settings: tuple[object, object]) -> None:
        """Store settings that have one supported value. Each is given as (value, supported)."""
        for name, (value, supported) in settings.items():
            refuse_unless(self.name, name, supported if value == supported else value, supported)
            setattr(self, name, value)


class LSTM(_Recurrent):
    """One layer of `nn.LSTM` in one direction. `w` holds the elements of weight_ih, weight_hh and one bias, in turn.

    Returns the outputs, h, c, and two placeholders for buffers that only MindSpore's own gradient reads.
    """

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        num_layers: int,
        has_bias: bool,
        bidirectional: bool,
        dropout: float,
        proj_size: int = 0,
    ) -> None:
        self.input_size = check_int(self.name, "input_size", input_size, 1)
        self.hidden_size = check_int(self.name, "hidden_size", hidden_size, 1)
        self.has_bias = check_bool(self.name, "has_bias", has_bias)
        self.dropout = check_float(self.name, "dropout", dropout, "[0, 1]")  # acts only between layers
        self._fix(num_layers=(num_layers, 1), bidirectional=(bidirectional, False))
        self.proj_size = check_int(self.name, "proj_size", proj_size, 0)

    def __call__(self, input: Tensor, h: Tensor, c: Tensor, w: Tensor) -> tuple[Tensor, ...]:
        size, unused = self.hidden_size, Tensor(np.zeros((1, 1), np.float32))
        if self.proj_size:
            return *call(kernels.projected_lstm, input, h, c, w, has_bias=self.has_bias), unused, unused
        parts = call(
            kernels.unpack_lstm_weights, w, input_size=self.input_size, hidden_size=size, has_bias=self.has_bias
        )
        weights = [(*parts, None, None)[:4]]
        settings = {"mode": "lstm", "hidden_size": size, "directions": 1, "batch_first": False, "drop": 0.0}
        return *call(kernels.rnn, input, (h, c), weights, None, None, **settings), unused, unused


class DynamicRNN(_Recurrent):
    """An LSTM layer with one weight, (input + hidden, 4 · hidden), whose gates are in the order i, j, f, o.

    Returns each step's output, h, c, i, j, f, o and tanh(c).
    """

    def __init__(
        self,
        cell_type: str = "LSTM",
        direction: str = "UNIDIRECTIONAL",
        cell_depth: int = 1,
        use_peephole: bool = False,
        keep_prob: float = 1.0,
        cell_clip: float = -1.0,
        num_proj: int = 0,
        time_major: bool = True,
        activation: str = "tanh",
        forget_bias: float = 0.0,
        is_training: bool = True,
    ) -> None:
        self._fix(cell_type=(cell_type, "LSTM"), direction=(direction, "UNIDIRECTIONAL"), cell_depth=(cell_depth, 1))
        self._fix(use_peephole=(use_peephole, False), keep_prob=(keep_prob, 1.0), cell_clip=(cell_clip, -1.0))
        self._fix(num_proj=(num_proj, 0), time_major=(time_major, True), activation=(activation, "tanh"))
        self.forget_bias, self.is_training = check_float(self.name, "forget_bias", forget_bias), is_training

    def __call__(
        self, x: Tensor, w: Tensor, b: Tensor, seq_length: None, init_h: Tensor, init_c: Tensor
    ) -> tuple[Tensor, ...]:
        refuse_unless(self.name, "seq_length", seq_length, None)
        return call(kernels.dynamic_lstm, x, w, b, init_h, init_c, forget_bias=self.forget_bias)


class DynamicGRUV2(_Recurrent):
    """A GRU layer with weights of shape (input, 3 · hidden) and (hidden, 3 · hidden).

    Returns each step's output, h, update gate, reset gate, candidate, and the state's term of the candidate.
    """

    def __init__(
        self,
        direction: str = "UNIDIRECTIONAL",
        cell_depth: int = 1,
        keep_prob: float = 1.0,
        cell_clip: float = -1.0,
        num_proj: int = 0,
        time_major: bool = True,
        activation: str = "tanh",
        gate_order: str = "rzh",
        reset_after: bool = True,
        is_training: bool = True,
    ) -> None:
        self._fix(direction=(direction, "UNIDIRECTIONAL"), cell_depth=(cell_depth, 1), keep_prob=(keep_prob, 1.0))
        self._fix(cell_clip=(cell_clip, -1.0), num_proj=(num_proj, 0), time_major=(time_major, True))
        self._fix(activation=(activation, "tanh"), reset_after=(reset_after, True))
        self.gate_order = check_choice(self.name, "gate_order", gate_order, ("rzh", "zrh"))
        self.is_training = is_training

    def __call__(
        self,
        x: Tensor,
        weight_input: Tensor,
        weight_hidden: Tensor,
        bias_input: Tensor | None,
        bias_hidden: Tensor | None,
        seq_length: None,
        init_h: Tensor,
    ) -> tuple[Tensor, ...]:
        refuse_unless(self.name, "seq_length", seq_length, None)
        weights = (weight_input, weight_hidden, bias_input, bias_hidden)
        return call(kernels.dynamic_gru, x, weights, init_h, gate_order=self.gate_order)
