"""Multi-head attention and the Transformer. Inputs are (length, batch, features), unless `batch_first`."""

import copy
from collections.abc import Callable
from typing import Any, Self

from msjax._core import dtypes
from msjax._core.arguments import check_bool, check_choice, check_float, check_int, reject
from msjax._core.dispatch import call
from msjax._core.initializers import initializer
from msjax._core.random import next_key
from msjax._core.tensor import Tensor
from msjax._kernels import attention as kernels
from msjax._kernels.long_attention import Method
from msjax.nn._cell import Cell
from msjax.nn._containers import CellList
from msjax.nn._layers._weights import new_parameter
from msjax.nn._layers.dropout import Dropout
from msjax.nn._layers.linear import Dense
from msjax.nn._layers.normalization import LayerNorm
from msjax.ops import _api as ops
from msjax.ops._functions.attention import attention_inputs, attention_method

Activation = str | Callable[[Tensor], Tensor]


class MultiheadAttention(Cell):
    """Projects query, key and value into `num_heads` heads, attends in each, and projects the joined results.

    A call returns the output and, if `need_weights`, the attention weights. True in a mask hides a key, and a mask of
    floats is added to the scores. `attn_mask` is (queries, keys) or (batch · heads, queries, keys), and
    `key_padding_mask` (batch, keys). `add_bias_kv` and `add_zero_attn` each append one key and value: learnt, or zero.

    Examples:
        >>> x = ops.ones((2, 5, 8))
        >>> output, weights = nn.MultiheadAttention(8, 2, batch_first=True)(x, x, x)
        >>> output.shape, weights.shape
        ((2, 5, 8), (2, 5, 5))
    """

    def __init__(
        self,
        embed_dim: int,
        num_heads: int,
        dropout: float = 0.0,
        has_bias: bool = True,
        add_bias_kv: bool = False,
        add_zero_attn: bool = False,
        kdim: int | None = None,
        vdim: int | None = None,
        batch_first: bool = False,
        dtype: dtypes.Type | None = dtypes.float32,
    ) -> None:
        super().__init__()
        owner = self.cls_name
        self.embed_dim = size = check_int(owner, "embed_dim", embed_dim, 1)
        self.num_heads = check_int(owner, "num_heads", num_heads, 1)
        self.head_dim, rest = divmod(size, self.num_heads)
        if rest:
            reject(ValueError, owner, "embed_dim", f"a multiple of 'num_heads' ({num_heads})", embed_dim)
        self.kdim, self.vdim = size if kdim is None else kdim, size if vdim is None else vdim
        self.dropout = check_float(owner, "dropout", dropout, "[0, 1]")
        self.add_zero_attn = check_bool(owner, "add_zero_attn", add_zero_attn)
        self.batch_first, self.dtype = bool(batch_first), dtype or dtypes.float32
        stacked = self.kdim == self.vdim == size
        for name, init, shape, present in (
            ("in_proj_weight", "xavier_uniform", (3 * size, size), stacked),
            ("q_proj_weight", "xavier_uniform", (size, size), not stacked),
            ("k_proj_weight", "xavier_uniform", (size, self.kdim), not stacked),
            ("v_proj_weight", "xavier_uniform", (size, self.vdim), not stacked),
            ("in_proj_bias", "zeros", (3 * size,), has_bias),
            ("bias_k", "xavier_normal", (1, 1, size), add_bias_kv),
            ("bias_v", "xavier_normal", (1, 1, size), add_bias_kv),
        ):
            setattr(self, name, new_parameter(name, init, shape, self.dtype) if present else None)
        self.out_proj = Dense(size, size, has_bias=has_bias, dtype=self.dtype)

    def construct(
        self,
        query: Tensor,
        key: Tensor,
        value: Tensor,
        key_padding_mask: Tensor | None = None,
        need_weights: bool = True,
        attn_mask: Tensor | None = None,
        average_attn_weights: bool = True,
    ) -> tuple[Tensor, ...]:
        projections = (self.in_proj_weight, self.q_proj_weight, self.k_proj_weight, self.v_proj_weight)
        inputs = attention_inputs(self.cls_name, query, key, value)
        lengths = [x.shape[self.batch_first and x.ndim == 3] if x.ndim else 0 for x in (query, key)]
        return call(
            kernels.multi_head_attention,
            inputs,
            [weight for weight in projections if weight is not None],
            self.in_proj_bias,
            self.out_proj.weight,
            self.out_proj.bias,
            () if self.bias_k is None else (self.bias_k, self.bias_v),
            (None, None),
            key_padding_mask,
            attn_mask,
            next_key() if self.training and self.dropout else None,
            heads=self.num_heads,
            batch_first=self.batch_first,
            append_zero=self.add_zero_attn,
            causal=False,
            drop=self.dropout,
            weights="none" if not need_weights else "mean" if average_attn_weights else "each",
            method=Method.WHOLE if need_weights else attention_method(*lengths),
        )


class _TransformerLayer(Cell):
    _attentions: tuple[str, ...]

    def __init__(
        self,
        d_model: int,
        nhead: int,
        dim_feedforward: int = 2048,
        dropout: float = 0.1,
        activation: Activation = "relu",
        layer_norm_eps: float = 1e-5,
        batch_first: bool = False,
        norm_first: bool = False,
        dtype: dtypes.Type = dtypes.float32,
    ) -> None:
        super().__init__()
        self.d_model, self.nhead, self.dim_feedforward, self.dropout_num = d_model, nhead, dim_feedforward, dropout
        self.layernorm_eps, self.dtype = layer_norm_eps, dtype
        self.batch_first, self.norm_first = batch_first, norm_first
        for name in self._attentions:
            setattr(self, name, MultiheadAttention(d_model, nhead, dropout, batch_first=batch_first, dtype=dtype))
        self.dense1 = Dense(d_model, dim_feedforward, dtype=dtype)
        self.dropout = Dropout(p=dropout)
        self.dense2 = Dense(dim_feedforward, d_model, dtype=dtype)
        blocks = range(1, len(self._attentions) + 2)
        for block in blocks:
            setattr(self, f"norm{block}", LayerNorm((d_model,), epsilon=layer_norm_eps, dtype=dtype))
        for block in blocks:
            setattr(self, f"dropout{block}", Dropout(p=dropout))
        self.activation1 = activation
        if not callable(activation):
            activation = getattr(ops, check_choice(self.cls_name, "activation", activation, ("relu", "gelu")))
        self.activation: Any = activation

    @classmethod
    def _like(cls, layer: "_TransformerLayer") -> Self:
        """A layer of this class, with the settings of `layer` and new weights."""
        return cls(
            layer.d_model,
            layer.nhead,
            layer.dim_feedforward,
            layer.dropout_num,
            layer.activation1,
            layer.layernorm_eps,
            layer.batch_first,
            layer.norm_first,
            layer.dtype,
        )

    def _residual(self, x: Tensor, block: Callable[[Tensor], Tensor], norm: Cell, dropout: Cell) -> Tensor:
        return x + dropout(block(norm(x))) if self.norm_first else norm(x + dropout(block(x)))

    def _attend_to_self(self, x: Tensor, mask: Tensor | None, padding_mask: Tensor | None) -> Tensor:
        return self._residual(
            x, lambda y: self.self_attn(y, y, y, padding_mask, False, mask)[0], self.norm1, self.dropout1
        )

    def _feed_forward(self, x: Tensor) -> Tensor:
        return self.dense2(self.dropout(self.activation(self.dense1(x))))


class TransformerEncoderLayer(_TransformerLayer):
    """Self-attention and a feed-forward block, each added to its input. `norm_first` normalises before each."""

    _attentions = ("self_attn",)

    def construct(
        self, src: Tensor, src_mask: Tensor | None = None, src_key_padding_mask: Tensor | None = None
    ) -> Tensor:
        x = self._attend_to_self(src, src_mask, src_key_padding_mask)
        return self._residual(x, self._feed_forward, self.norm2, self.dropout2)


class TransformerDecoderLayer(_TransformerLayer):
    """`TransformerEncoderLayer` with attention to `memory` between its two blocks."""

    _attentions = ("self_attn", "multihead_attn")

    def construct(
        self,
        tgt: Tensor,
        memory: Tensor,
        tgt_mask: Tensor | None = None,
        memory_mask: Tensor | None = None,
        tgt_key_padding_mask: Tensor | None = None,
        memory_key_padding_mask: Tensor | None = None,
    ) -> Tensor:
        def attend_to_memory(x: Tensor) -> Tensor:
            return self.multihead_attn(x, memory, memory, memory_key_padding_mask, False, memory_mask)[0]

        x = self._attend_to_self(tgt, tgt_mask, tgt_key_padding_mask)
        x = self._residual(x, attend_to_memory, self.norm2, self.dropout2)
        return self._residual(x, self._feed_forward, self.norm3, self.dropout3)


class _Stack(Cell):
    """As in MindSpore, a Transformer layer gives only its settings: not its weights, its changes or its subclass."""

    _kind: type[_TransformerLayer]

    def __init__(self, layer: Cell, num_layers: int, norm: Cell | None) -> None:
        super().__init__()
        layer = self._kind._like(layer) if isinstance(layer, self._kind) else layer
        self.num_layers = check_int(self.cls_name, "num_layers", num_layers, 0)
        self.layers = CellList([copy.deepcopy(layer) for _ in range(num_layers)])
        self.norm = norm

    def _apply_layers(self, x: Tensor, *arguments: Tensor | None) -> Tensor:
        for layer in self.layers:
            x = layer(x, *arguments)
        return x if self.norm is None else self.norm(x)


class TransformerEncoder(_Stack):
    """`num_layers` copies of a new layer with the settings of `encoder_layer`, and then `norm`."""

    _kind = TransformerEncoderLayer

    def __init__(self, encoder_layer: Cell, num_layers: int, norm: Cell | None = None) -> None:
        super().__init__(encoder_layer, num_layers, norm)

    def construct(
        self, src: Tensor, src_mask: Tensor | None = None, src_key_padding_mask: Tensor | None = None
    ) -> Tensor:
        return self._apply_layers(src, src_mask, src_key_padding_mask)


class TransformerDecoder(_Stack):
    """`num_layers` copies of a new layer with the settings of `decoder_layer`, and then `norm`."""

    _kind = TransformerDecoderLayer

    def __init__(self, decoder_layer: Cell, num_layers: int, norm: Cell | None = None) -> None:
        super().__init__(decoder_layer, num_layers, norm)

    def construct(
        self,
        tgt: Tensor,
        memory: Tensor,
        tgt_mask: Tensor | None = None,
        memory_mask: Tensor | None = None,
        tgt_key_padding_mask: Tensor | None = None,
        memory_key_padding_mask: Tensor | None = None,
    ) -> Tensor:
        return self._apply_layers(tgt, memory, tgt_mask, memory_mask, tgt_key_padding_mask, memory_key_padding_mask)


class Transformer(Cell):
    """An encoder and a decoder, each ending in a `LayerNorm`. All matrices, custom ones too, start Xavier-uniform."""

    def __init__(
        self,
        d_model: int = 512,
        nhead: int = 8,
        num_encoder_layers: int = 6,
        num_decoder_layers: int = 6,
        dim_feedforward: int = 2048,
        dropout: float = 0.1,
        activation: Activation = "relu",
        custom_encoder: Cell | None = None,
        custom_decoder: Cell | None = None,
        layer_norm_eps: float = 1e-5,
        batch_first: bool = False,
        norm_first: bool = False,
        dtype: dtypes.Type = dtypes.float32,
    ) -> None:
        super().__init__()
        self.d_model, self.nhead, self.batch_first = d_model, nhead, batch_first
        settings = d_model, nhead, dim_feedforward, dropout, activation, layer_norm_eps, batch_first, norm_first, dtype

        def stack(kind: type[_Stack], layer: type[_TransformerLayer], count: int) -> Cell:
            return kind(layer(*settings), count, LayerNorm((d_model,), epsilon=layer_norm_eps, dtype=dtype))

        self.encoder = custom_encoder or stack(TransformerEncoder, TransformerEncoderLayer, num_encoder_layers)
        self.decoder = custom_decoder or stack(TransformerDecoder, TransformerDecoderLayer, num_decoder_layers)
        for parameter in self.get_parameters():
            if parameter.ndim > 1:
                parameter.set_data(initializer("xavier_uniform", parameter.shape, parameter.dtype))

    def construct(
        self,
        src: Tensor,
        tgt: Tensor,
        src_mask: Tensor | None = None,
        tgt_mask: Tensor | None = None,
        memory_mask: Tensor | None = None,
        src_key_padding_mask: Tensor | None = None,
        tgt_key_padding_mask: Tensor | None = None,
        memory_key_padding_mask: Tensor | None = None,
    ) -> Tensor:
        memory = self.encoder(src, src_mask=src_mask, src_key_padding_mask=src_key_padding_mask)
        padding = {"tgt_key_padding_mask": tgt_key_padding_mask, "memory_key_padding_mask": memory_key_padding_mask}
        return self.decoder(tgt, memory, tgt_mask=tgt_mask, memory_mask=memory_mask, **padding)
