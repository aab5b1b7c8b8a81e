"""The primitives of `ops.auto_generate` that have settings or state."""

from collections.abc import Sequence
from typing import Any

from msjax import mint, ops
from msjax._compat.ops.generated.fused import Tensors, grouped_matmul
from msjax._core.arguments import check_bool, check_int
from msjax._core.dispatch import Operand
from msjax._core.tensor import Tensor
from msjax._kernels import adam
from msjax.mint.nn import functional
from msjax.ops._primitives.attention import FlashAttentionScore as FlashAttentionScore
from msjax.ops._primitives.primitive import Primitive
from msjax.ops._primitives.updating import PlainUpdate

AddN, Sub, Tan = ops.AddN, ops.Sub, ops.Tan  # MindSpore has each of these twice


class StackExt(Primitive):
    """`mint.stack` as a primitive."""

    def __init__(self, dim: int = 0) -> None:
        self.dim = check_int(self.name, "dim", dim)

    def __call__(self, tensors: Sequence[Tensor]) -> Tensor:
        return mint.stack(tensors, self.dim)


class OneHotExt(Primitive):
    """`ops.one_hot` as a primitive. For -1 classes it counts them."""

    def __init__(self, axis: int = -1) -> None:
        self.axis = check_int(self.name, "axis", axis)

    def __call__(self, tensor: Tensor, num_classes: int, on_value: Any, off_value: Any) -> Tensor:
        depth = int(tensor.max()) + 1 if num_classes == -1 else num_classes
        return ops.one_hot(tensor, depth, on_value, off_value, self.axis)


class EluExt(Primitive):
    """`mint.nn.functional.elu` as a primitive."""

    def __init__(self, alpha: float = 1.0) -> None:
        self.alpha = alpha

    def __call__(self, input: Tensor) -> Tensor:
        return functional.elu(input, self.alpha)


class Diagonal(Primitive):
    """`ops.diagonal` as a primitive."""

    def __init__(self, offset: int = 0, dim1: int = 0, dim2: int = 1) -> None:
        self.offset, self.dim1, self.dim2 = offset, dim1, dim2

    def __call__(self, input: Tensor) -> Tensor:
        return ops.diagonal(input, self.offset, self.dim1, self.dim2)


class GroupedMatmul(Primitive):
    """`grouped_matmul` as a primitive."""

    def __init__(
        self, split_item: int = 0, group_type: int = -1, transpose_a: bool = False, transpose_b: bool = False
    ) -> None:
        self.split_item, self.group_type = split_item, group_type
        self.transpose_a = check_bool(self.name, "transpose_a", transpose_a)
        self.transpose_b = check_bool(self.name, "transpose_b", transpose_b)

    def __call__(
        self,
        x: Sequence[Tensor],
        weight: Sequence[Tensor],
        bias: Tensors = None,
        scale: None = None,
        offset: None = None,
        antiquant_scale: Tensors = None,
        antiquant_offset: Tensors = None,
        group_list: Tensor | None = None,
    ) -> tuple[Tensor, ...]:
        operands = x, weight, bias, scale, offset, antiquant_scale, antiquant_offset, group_list
        return grouped_matmul(*operands, self.split_item, self.group_type, self.transpose_a, self.transpose_b)


class AdamW(PlainUpdate):
    """The update of `mint.optim.AdamW` that follows `step` earlier ones. It gives the new `var`, `m` and `v`."""

    def __call__(
        self,
        var: Tensor,
        m: Tensor,
        v: Tensor,
        max_v: Tensor,
        gradient: Tensor,
        step: Tensor,
        lr: Operand,
        beta1: Operand,
        beta2: Operand,
        decay: Operand,
        eps: Operand,
        amsgrad: bool = False,
        maximize: bool = False,
    ) -> tuple[Tensor, ...]:
        variables = (var, m, v, max_v) if check_bool(self.name, "amsgrad", amsgrad) else (var, m, v)
        numbers = step + 1, lr, beta1, beta2, eps, decay
        return self._step(adam.adamw_at, variables, -gradient if maximize else gradient, numbers, amsgrad)[:3]
