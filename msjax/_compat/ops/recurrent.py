"""The steps of the recurrent cells as functions of their weights."""

from typing import Any

from msjax._core.dispatch import call
from msjax._core.tensor import Tensor
from msjax._kernels.recurrent import rnn_cell


def _step(mode: str) -> Any:
    def step(
        inputs: Tensor, hidden: Any, w_ih: Tensor, w_hh: Tensor, b_ih: Tensor | None, b_hh: Tensor | None
    ) -> Tensor | tuple[Tensor, ...]:
        state = call(rnn_cell, inputs, list(hidden) if mode == "lstm" else [hidden], w_ih, w_hh, b_ih, b_hh, mode=mode)
        return tuple(state) if mode == "lstm" else state[0]

    return step


_rnn_tanh_cell, _rnn_relu_cell, _gru_cell, _lstm_cell = map(_step, ("tanh", "relu", "gru", "lstm"))
