"""Updating only those rows of an embedding table that a step has looked up."""

from collections.abc import Sequence
from typing import Any

from msjax._core.tensor import Tensor
from msjax.nn._layers.embedding import has_sparse_gradient
from msjax.nn._optim.optimizer import Optimizer
from msjax.nn._optim.state import check_gradients
from msjax.ops import _api as ops
from msjax.ops._functions.state import advance


class LazyOptimizer(Optimizer):
    """In the table of a sparse `EmbeddingLookup`, a row whose gradient is all 0 keeps its value and its state."""

    use_lazy = True

    def construct(self, gradients: Sequence[Tensor]) -> Any:
        weights = self._parameters if self.use_lazy else ()
        tables = [index for index, weight in enumerate(weights) if has_sparse_gradient(weight)]
        if not tables:
            return super().construct(gradients)
        check_gradients(self.cls_name, gradients, self._parameters)
        by_weight = [self._parameters, *(slot for slot in self._slots_ if isinstance(slot, tuple))]
        before = [(index, tensors[index], tensors[index].value()) for index in tables for tensors in by_weight]
        result = super().construct(gradients)
        for index, tensor, old in before:
            advance(tensor, ops.where((gradients[index] != 0).any(1, True), tensor, old))
        return result
