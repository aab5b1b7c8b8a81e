"""Loss layers."""

from msjax import ops
from msjax._core import dtypes
from msjax._core.arguments import check_bool, check_choice, check_indices, check_type
from msjax._core.dispatch import Operand, call
from msjax._core.tensor import Tensor
from msjax._kernels import loss as kernels
from msjax.nn._cell import Cell


class LossBase(Cell):
    """The base of losses. A subclass computes the loss of each element, and returns `get_loss` of that."""

    def __init__(self, reduction: str = "mean") -> None:
        super().__init__()
        self.reduction = check_choice(self.cls_name, "reduction", reduction, ("mean", "sum", "none"))
        self.average, self.reduce = reduction != "sum", reduction != "none"
        self.reduce_mean, self.reduce_sum = ops.ReduceMean(), ops.ReduceSum()
        self.mul, self.cast = ops.Mul(), ops.Cast()

    def get_axis(self, x: Tensor) -> tuple[int, ...]:
        """All axes of `x`."""
        return tuple(range(x.ndim))

    def get_loss(self, x: Tensor, weights: Operand = 1.0) -> Tensor:
        """x · weights, reduced as `reduction` says, in at least Float32 but with the dtype of `x`."""
        weighted = (x if x.dtype is dtypes.float64 else x.astype(dtypes.float32)) * weights
        if self.reduce:
            weighted = weighted.mean() if self.average else weighted.sum()
        return weighted.astype(x.dtype)


class MSELoss(LossBase):
    """The squared error."""

    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        return ops.mse_loss(logits, labels, self.reduction)


class L1Loss(LossBase):
    """The absolute error."""

    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        return ops.l1_loss(logits, labels, self.reduction)


class SoftmaxCrossEntropyWithLogits(LossBase):
    """The cross-entropy of softmax(logits) with class probabilities, or if `sparse` with class indices.

    An index out of range raises, or gives NaN in compiled code.
    """

    def __init__(self, sparse: bool = False, reduction: str = "none") -> None:
        super().__init__(reduction)
        self.sparse = check_bool(self.cls_name, "sparse", sparse)

    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        check_type(self.cls_name, "labels", labels, Tensor)
        loss = call(kernels.softmax_cross_entropy, logits, labels, sparse=self.sparse, reduction=self.reduction)
        if self.sparse:
            check_indices(self.cls_name, "labels", labels, 0, logits.shape[-1], RuntimeError)
        return loss


class CrossEntropyLoss(LossBase):
    """`ops.cross_entropy` as a layer."""

    def __init__(
        self,
        weight: Tensor | None = None,
        ignore_index: int = -100,
        reduction: str = "mean",
        label_smoothing: float = 0.0,
    ) -> None:
        super().__init__(reduction)
        self.weight, self.ignore_index, self.label_smoothing = weight, ignore_index, label_smoothing

    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        return ops.cross_entropy(logits, labels, self.weight, self.ignore_index, self.reduction, self.label_smoothing)
