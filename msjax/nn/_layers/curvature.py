"""Layers that note, while they are differentiated, what the optimizer `thor` needs to know of them.

`matrix_a` has second moments of their inputs, and `matrix_g` of their outputs' gradients, scaled as on MindSpore's GPU.
"""

import math
from collections.abc import Callable
from typing import Any

from msjax import ops
from msjax._core import dtypes
from msjax._core.arguments import refuse_unless
from msjax._core.dispatch import call
from msjax._core.parameter import Parameter
from msjax._core.scope import current
from msjax._core.tensor import Tensor
from msjax._kernels import curvature as kernels
from msjax.nn._cell import Cell
from msjax.nn._layers.activation import Activation
from msjax.nn._layers.convolution import Conv2d
from msjax.nn._layers.embedding import Embedding, EmbeddingLookup
from msjax.nn._layers.linear import Dense
from msjax.ops._windows import Sizes


def _statistic(name: str, values: Tensor) -> Parameter:
    return Parameter(values, name, requires_grad=False)


def _with_gradient_shown(y: Tensor, note: Callable[[Tensor], Any]) -> Tensor:
    def show(gradient: Tensor) -> None:
        note(ops.stop_gradient(gradient))

    return ops.InsertGradientOf(show)(y)


def _mean_gram(x: Tensor) -> Tensor:
    return call(kernels.gram, x) / math.prod(x.shape[:-1])


class DenseThor(Dense):
    """`Dense` for the optimizer `thor`."""

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        weight_init: Any = "normal",
        bias_init: Any = "zeros",
        has_bias: bool = True,
        activation: Activation = None,
    ) -> None:
        super().__init__(in_channels, out_channels, weight_init, bias_init, has_bias, activation)
        self._add_statistics_()

    def _add_statistics_(self) -> None:
        self.thor = True
        self.matrix_a = _statistic("matrix_a", ops.eye(self.in_channels))
        self.matrix_g = _statistic("matrix_g", ops.eye(self.out_channels))

    def construct(self, x: Tensor) -> Tensor:
        if not (self.thor and current().differentiating):
            return super().construct(x)
        ops.assign(self.matrix_a, call(kernels.gram, ops.stop_gradient(x)) / self.in_channels)
        y = ops.dense(x, self.weight, self.bias)
        y = _with_gradient_shown(y, lambda gradient: ops.assign(self.matrix_g, _mean_gram(gradient)))
        return y if self.activation is None else self.activation(y)


class Conv2dThor(Conv2d):
    """`Conv2d` for the optimizer `thor`. It computes in the dtype of its input, and has only one group."""

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Sizes,
        stride: Sizes = 1,
        pad_mode: str = "same",
        padding: Sizes = 0,
        dilation: Sizes = 1,
        group: int = 1,
        has_bias: bool = False,
        weight_init: Any = "normal",
        bias_init: Any = "zeros",
    ) -> None:
        geometry = kernel_size, stride, pad_mode, padding, dilation, group
        super().__init__(in_channels, out_channels, *geometry, has_bias, weight_init, bias_init)
        self._add_statistics_()

    def _add_statistics_(self) -> None:
        self.thor, inputs = True, math.prod(self.weight.shape[1:])
        self.a_normalizer = _statistic("a_normalizer", ops.ones(1))
        self.g_normalizer = _statistic("g_normalizer", ops.ones(1))
        self.matrix_a_cov = _statistic("matrix_a", ops.zeros((inputs, inputs)))
        self.matrix_g_cov = _statistic("matrix_g", ops.zeros((self.out_channels, self.out_channels)))

    def _note_gradient_(self, gradient: Tensor) -> None:
        ops.assign(self.matrix_g_cov, _mean_gram(gradient.astype(dtypes.float32).mean(0).permute(1, 2, 0)))

    def construct(self, x: Tensor) -> Tensor:
        bias = None if self.bias is None else self.bias.astype(x.dtype)
        y = call(self._kernel, x, self.weight.astype(x.dtype), bias, **self._settings)
        if not (self.thor and current().differentiating):
            return y
        geometry = {name: self._settings[name] for name in ("stride", "padding", "dilation")}
        ops.assign(
            self.matrix_a_cov, call(kernels.patch_moments, ops.stop_gradient(x), window=self.kernel_size, **geometry)
        )
        for normalizer in (self.a_normalizer, self.g_normalizer):
            ops.assign(normalizer, math.prod(y.shape[2:]))
        return _with_gradient_shown(y, self._note_gradient_)


class EmbeddingThor(Embedding):
    """`Embedding` for the optimizer `thor`."""

    def __init__(
        self,
        vocab_size: int,
        embedding_size: int,
        use_one_hot: bool = False,
        embedding_table: Any = "normal",
        dtype: dtypes.Type = dtypes.float32,
        padding_idx: int | None = None,
    ) -> None:
        super().__init__(vocab_size, embedding_size, use_one_hot, embedding_table, dtype, padding_idx)
        self._add_statistics_()

    def _add_statistics_(self) -> None:
        self.thor = True
        self.matrix_a = _statistic("matrix_a", ops.zeros(self.vocab_size))
        self.matrix_g = _statistic("matrix_g", ops.zeros((self.embedding_size, self.embedding_size)))

    def construct(self, ids: Tensor) -> Tensor:
        y = super().construct(ids)
        if not (self.thor and current().differentiating):
            return y
        ops.assign(self.matrix_a, call(kernels.occurrences, ids, count=self.vocab_size))
        return _with_gradient_shown(y, lambda gradient: ops.assign(self.matrix_g, _mean_gram(gradient)))


_COUNTERPARTS = {Dense: DenseThor, Conv2d: Conv2dThor, Embedding: EmbeddingThor}


def convert_to_thor_net(net: Cell) -> None:
    """Turn each `Dense`, `Conv2d` and `Embedding` that is trained into its counterpart for `thor`, in place."""
    layers = {path: cell for path, cell in net.cells_and_names() if cell.trainable_params(recurse=False)}
    for path, cell in layers.items():
        is_subclass = isinstance(cell, tuple(_COUNTERPARTS)) and type(cell) not in _COUNTERPARTS
        if isinstance(cell, EmbeddingLookup) or (is_subclass and not hasattr(cell, "_add_statistics_")):
            raise NotImplementedError(f"The optimizer 'thor' cannot train '{path}', which is a {cell.cls_name}.")
        if isinstance(cell, Conv2d):
            refuse_unless(f"thor on '{path}'", "group", cell.group, 1)
            refuse_unless(f"thor on '{path}'", "data_format", cell.data_format, "NCHW")
    for path, cell in layers.items():
        if type(cell) in _COUNTERPARTS:
            before, cell.__class__ = set(cell.get_parameters(False)), _COUNTERPARTS[type(cell)]
            cell._add_statistics_()
            for statistic in set(cell.get_parameters(False)) - before:
                statistic.name = f"{path}.{statistic.name}".lstrip(".")
