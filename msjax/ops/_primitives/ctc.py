"""Primitives that align sequences: connectionist temporal classification, and the RNN transducer."""

from typing import Any

import numpy as np

from msjax._core.arguments import check_bool, check_choice, check_int
from msjax._core.checks import check_elements, check_indices
from msjax._core.dispatch import call
from msjax._core.tensor import Tensor
from msjax._kernels import ctc as kernels, transducer
from msjax.ops._functions import ctc
from msjax.ops._primitives.primitive import Primitive


class CTCLoss(Primitive):
    """The CTC loss of each sequence of logits (T, N, C), whose last class is the blank, and its gradient.

    The labels are a sparse (N, S) array. A sequence with more labels than steps gives infinity, or with
    `ignore_longer_outputs_than_inputs` 0.
    """

    def __init__(
        self,
        preprocess_collapse_repeated: bool = False,
        ctc_merge_repeated: bool = True,
        ignore_longer_outputs_than_inputs: bool = False,
    ) -> None:
        name, ignores = self.name, ignore_longer_outputs_than_inputs
        self.preprocess_collapse_repeated = check_bool(
            name, "preprocess_collapse_repeated", preprocess_collapse_repeated
        )
        self.ctc_merge_repeated = check_bool(name, "ctc_merge_repeated", ctc_merge_repeated)
        self.ignore_longer_outputs_than_inputs = check_bool(name, "ignore_longer_outputs_than_inputs", ignores)

    def __call__(
        self, x: Tensor, labels_indices: Tensor, labels_values: Tensor, sequence_length: Tensor
    ) -> tuple[Tensor, Tensor]:
        result = call(
            kernels.sparse_ctc_loss,
            x,
            labels_indices,
            labels_values,
            sequence_length,
            collapses=self.preprocess_collapse_repeated,
            merges=self.ctc_merge_repeated,
            ignores_long=self.ignore_longer_outputs_than_inputs,
        )
        check_indices(self.name, "labels_indices", labels_indices[:, 0], 0, x.shape[1], RuntimeError)
        check_indices(self.name, "labels_values", labels_values, 0, x.shape[2], RuntimeError)
        check_indices(self.name, "sequence_length", sequence_length, 0, len(x) + 1, RuntimeError)
        return result


class CTCLossV2(Primitive):
    """`ops.ctc_loss` without reduction."""

    def __init__(self, blank: int = 0, reduction: str = "none", zero_infinity: bool = False) -> None:
        self.blank, self.zero_infinity = blank, zero_infinity
        self.reduction = check_choice(self.name, "reduction", reduction, ("none",))

    def __call__(
        self, log_probs: Tensor, targets: Tensor, input_lengths: ctc.Lengths, target_lengths: ctc.Lengths
    ) -> tuple[Tensor, Tensor]:
        return ctc.ctc_loss(log_probs, targets, input_lengths, target_lengths, self.blank, "none", self.zero_infinity)


class CTCGreedyDecoder(Primitive):
    """`ops.ctc_greedy_decoder` as a primitive. The shape depends on the values, so it runs eagerly."""

    def __init__(self, merge_repeated: bool = True) -> None:
        self.merge_repeated = check_bool(self.name, "merge_repeated", merge_repeated)

    def __call__(self, inputs: Tensor, sequence_length: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        return ctc.ctc_greedy_decoder(inputs, sequence_length, self.merge_repeated)


class RNNTLoss(Primitive):
    """The transducer loss of each sequence of logits (B, T, U, V) for its labels (B, U - 1), and its gradient."""

    def __init__(self, blank_label: int = 0) -> None:
        self.blank_label = check_int(self.name, "blank_label", blank_label, 0)

    def __call__(
        self, acts: Tensor, labels: Tensor, input_lengths: Tensor, label_lengths: Tensor
    ) -> tuple[Tensor, Tensor]:
        result = call(transducer.transducer_loss, acts, labels, input_lengths, label_lengths, blank=self.blank_label)
        _, steps, places, classes = acts.shape
        check_indices(self.name, "input_lengths", input_lengths, 1, steps + 1, ValueError)
        check_indices(self.name, "label_lengths", label_lengths, 0, places, ValueError)
        check_elements(
            ValueError, self.name, "labels", f"in [0, {classes})", _is_no_class, labels, label_lengths, classes
        )
        return result


def _is_no_class(labels: Any, lengths: Any, classes: Any) -> Any:
    return ((labels < 0) | (labels >= classes)) & (np.arange(labels.shape[1], dtype=np.int32) < lengths[:, None])
