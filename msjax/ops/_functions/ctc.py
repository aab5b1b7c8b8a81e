"""Connectionist temporal classification."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from msjax._core.arguments import check_bool, check_int, check_ints
from msjax._core.checks import check_elements, check_indices, is_outside
from msjax._core.dispatch import call
from msjax._core.tensor import Tensor
from msjax._kernels import ctc as kernels
from msjax.ops._functions.loss import call_loss

Lengths = Tensor | Sequence[int] | int


def _as_lengths(name: str, lengths: Lengths) -> Tensor:
    if isinstance(lengths, Tensor):
        return lengths if lengths.ndim else lengths.reshape(1)
    return Tensor(np.array(check_ints("ctc_loss", name, lengths), np.int32))


def ctc_loss(
    log_probs: Tensor,
    targets: Tensor,
    input_lengths: Lengths,
    target_lengths: Lengths,
    blank: int = 0,
    reduction: str = "mean",
    zero_infinity: bool = False,
) -> tuple[Tensor, Tensor]:
    """The CTC loss of log-probabilities (T, N, C) and padded targets (N, S), and the forward variables (N, T, 2S + 1).

    "mean" first divides each loss by its target's length. A target that cannot fit gives infinity, or with
    `zero_infinity` 0. A length or a label out of range raises, or gives NaN in compiled code.
    """
    steps, sizes = _as_lengths("input_lengths", input_lengths), _as_lengths("target_lengths", target_lengths)
    blank, zero_infinity = check_int("ctc_loss", "blank", blank), check_bool("ctc_loss", "zero_infinity", zero_infinity)
    result = call_loss(
        kernels.ctc_loss, reduction, log_probs, targets, steps, sizes, blank=blank, zero_infinity=zero_infinity
    )
    check_indices("ctc_loss", "input_lengths", steps, 0, len(log_probs) + 1, RuntimeError)
    check_indices("ctc_loss", "target_lengths", sizes, 0, targets.shape[1] + 1, RuntimeError)
    classes = log_probs.shape[2]

    def is_wrong(labels: Any, counts: Any) -> Any:
        return is_outside(labels, 0, classes) & (np.arange(labels.shape[1]) < counts[:, None])

    check_elements(RuntimeError, "ctc_loss", "targets", f"in [0, {classes})", is_wrong, targets, sizes)
    return result


def ctc_greedy_decoder(
    inputs: Tensor, sequence_length: Tensor, merge_repeated: bool = True
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """The best class of each step of (T, N, C), without the blanks, which are the last class.

    Returns the indices, values and shape of a sparse (N, longest) array, and minus each path's score. Their shapes
    depend on the data, so this runs eagerly.
    """
    merges = check_bool("ctc_greedy_decoder", "merge_repeated", merge_repeated)
    labels, counts, score = call(kernels.ctc_best_path, inputs, sequence_length, merges=merges)
    check_indices("ctc_greedy_decoder", "sequence_length", sequence_length, 0, len(inputs) + 1, RuntimeError)
    labels, counts = labels._host("ctc_greedy_decoder"), counts._host("ctc_greedy_decoder")
    decoded = np.arange(labels.shape[1]) < counts[:, None]
    shape = np.array([len(counts), counts.max(initial=0)], np.int64)
    return Tensor(np.argwhere(decoded)), Tensor(labels[decoded].astype(np.int64)), Tensor(shape), score
