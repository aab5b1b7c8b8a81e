"""The layers of `parallel._transformer`, under its names for their weights. They multiply in Float16 by default."""

from collections.abc import Sequence
from typing import Any, Self

from msjax import nn, ops
from msjax._compat.transformer.configs import OpParallelConfig, default_dpmp_config
from msjax._core import dtypes
from msjax._core.arguments import check_int, refuse_unless, reject
from msjax._core.initializers import initializer
from msjax._core.parameter import Parameter
from msjax._core.tensor import Tensor

Activation = str | type[nn.Cell]

_MASKED = -10000.0


class _Hinted(nn.Cell):
    def shard(self, *strategies: Any, **named: Any) -> Self:
        """Strategies for the operators inside, which are hints."""
        return self


class _LayerNorm(_Hinted):
    """Layer normalisation of the last axis. `is_self_defined` picks among kernels with one result."""

    def __init__(
        self,
        normalized_shape: Sequence[int],
        eps: float = 1e-5,
        param_init_type: dtypes.Type = dtypes.float32,
        is_self_defined: bool = False,
    ) -> None:
        super().__init__()
        self.gamma = Parameter(initializer("ones", normalized_shape, param_init_type), "gamma")
        self.beta = Parameter(initializer("zeros", normalized_shape, param_init_type), "beta")
        self.layer_norm = ops.LayerNorm(-1, -1, eps)

    def construct(self, x: Tensor) -> Tensor:
        return self.layer_norm(x, self.gamma, self.beta)[0]


class _Linear(_Hinted):
    """A dense layer that computes in `compute_dtype`, and whose weight is (in, out) unless `transpose_b`."""

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        weight_init: Any = "normal",
        bias_init: Any = "zeros",
        has_bias: bool = True,
        activation: Activation | None = None,
        transpose_b: bool = True,
        expert_num: int = 1,
        outer_batch: int = 1,
        expert_group_size: int | None = None,
        param_init_type: dtypes.Type = dtypes.float32,
        compute_dtype: dtypes.Type = dtypes.float16,
    ) -> None:
        super().__init__()
        refuse_unless(self.cls_name, "expert_num", expert_num, 1)
        self.in_channels = check_int(self.cls_name, "in_channels", in_channels, 1)
        self.out_channels = check_int(self.cls_name, "out_channels", out_channels, 1)
        shape = (out_channels, in_channels) if transpose_b else (in_channels, out_channels)
        self.weight = Parameter(initializer(weight_init, shape, param_init_type), "weight")
        self.bias = Parameter(initializer(bias_init, (out_channels,), param_init_type), "bias") if has_bias else None
        self.activation = activation() if callable(activation) else nn.get_activation(activation)
        self.matmul = ops.MatMul(transpose_b=transpose_b)
        self.dtype = compute_dtype

    def construct(self, x: Tensor) -> Tensor:
        y = self.matmul(x.reshape(-1, self.in_channels).astype(self.dtype), self.weight.astype(self.dtype))
        if self.bias is not None:
            y = y + self.bias.astype(self.dtype)
        if self.activation is not None:
            y = self.activation(y)
        return y.astype(x.dtype).reshape(*x.shape[:-1], self.out_channels)


class FeedForward(nn.Cell):
    """Two dense layers with an activation between them, and dropout. The result is Float16."""

    def __init__(
        self,
        hidden_size: int,
        ffn_hidden_size: int,
        dropout_rate: float,
        hidden_act: Activation = "gelu",
        expert_num: int = 1,
        expert_group_size: int | None = None,
        param_init_type: dtypes.Type = dtypes.float32,
        parallel_config: OpParallelConfig = default_dpmp_config,
    ) -> None:
        super().__init__()
        refuse_unless(self.cls_name, "expert_num", expert_num, 1)
        shared: dict[str, Any] = {"transpose_b": False, "param_init_type": param_init_type}
        self.mapping = _Linear(hidden_size, ffn_hidden_size, activation=hidden_act, **shared)
        self.projection = _Linear(ffn_hidden_size, hidden_size, **shared)
        self.dropout = nn.Dropout(p=dropout_rate)

    def construct(self, x: Tensor) -> Tensor:
        return self.dropout(self.projection(self.mapping(x.astype(dtypes.float16))))


class MultiHeadAttention(nn.Cell):
    """Attention on inputs of shape (batch, length, hidden) or (batch · length, hidden), where a mask's 1 means attend.

    It returns the result, and the keys (batch, heads, size, length) and values (batch, heads, length, size).
    """

    def __init__(
        self,
        batch_size: int | None,
        src_seq_length: int,
        tgt_seq_length: int,
        hidden_size: int,
        num_heads: int,
        hidden_dropout_rate: float = 0.1,
        attention_dropout_rate: float = 0.1,
        compute_dtype: dtypes.Type = dtypes.float16,
        softmax_compute_type: dtypes.Type = dtypes.float32,
        param_init_type: dtypes.Type = dtypes.float32,
        use_past: bool = False,
        parallel_config: OpParallelConfig = default_dpmp_config,
    ) -> None:
        super().__init__()
        refuse_unless(self.cls_name, "use_past", use_past, False)
        self.src_seq_length = check_int(self.cls_name, "src_seq_length", src_seq_length, 1)
        self.tgt_seq_length = check_int(self.cls_name, "tgt_seq_length", tgt_seq_length, 1)
        self.n_head = check_int(self.cls_name, "num_heads", num_heads, 1)
        if hidden_size % num_heads:
            reject(ValueError, self.cls_name, "hidden_size", f"a multiple of the {num_heads} heads", hidden_size)
        self.batch_size, self.hidden_size, self.size_per_head = batch_size, hidden_size, hidden_size // num_heads
        self.dtype, self.softmax_dtype = compute_dtype, softmax_compute_type
        shared: dict[str, Any] = {"compute_dtype": compute_dtype, "param_init_type": param_init_type}
        self.projection = _Linear(hidden_size, hidden_size, transpose_b=False, **shared)
        self.dense1, self.dense2, self.dense3 = (_Linear(hidden_size, hidden_size, **shared) for _ in range(3))
        self.dropout = nn.Dropout(p=hidden_dropout_rate)
        self.prob_dropout = nn.Dropout(p=attention_dropout_rate)

    def _heads(self, dense: _Linear, x: Tensor, length: int) -> Tensor:
        return dense(x.astype(self.dtype)).reshape(-1, length, self.n_head, self.size_per_head).swapaxes(1, 2)

    def construct(
        self,
        query_tensor: Tensor,
        key_tensor: Tensor,
        value_tensor: Tensor,
        attention_mask: Tensor | None,
        key_past: None = None,
        value_past: None = None,
        batch_valid_length: None = None,
    ) -> tuple[Tensor, tuple[Tensor, Tensor]]:
        past = {"key_past": key_past, "value_past": value_past, "batch_valid_length": batch_valid_length}
        for name, given in past.items():
            if given is not None:
                reject(TypeError, self.cls_name, name, "None when 'use_past' is False", given)
        query = self._heads(self.dense1, query_tensor, self.src_seq_length)
        key = self._heads(self.dense2, key_tensor, self.tgt_seq_length).swapaxes(2, 3)
        value = self._heads(self.dense3, value_tensor, self.tgt_seq_length)
        scale = self.size_per_head**0.25  # half on each side, so that Float16 does not overflow
        scores = ops.matmul(query / scale, key / scale).astype(self.softmax_dtype)
        if attention_mask is not None:
            mask = attention_mask.expand_dims(1) if attention_mask.ndim == 3 else attention_mask
            scores = scores + (1 - mask.astype(scores.dtype)) * _MASKED
        mixed = ops.matmul(self.prob_dropout(ops.softmax(scores, -1).astype(self.dtype)), value)
        output = self.dropout(self.projection(mixed.swapaxes(1, 2).reshape(query_tensor.shape)))
        return output.astype(query_tensor.dtype), (key, value)
