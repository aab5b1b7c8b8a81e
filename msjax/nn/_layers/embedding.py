"""Embedding layers."""

from typing import Any

from msjax._core import dtypes
from msjax._core.arguments import check_bool, check_choice, check_float, check_int, check_type
from msjax._core.checks import check_indices
from msjax._core.dispatch import call
from msjax._core.initializers import Normal
from msjax._core.tensor import Tensor
from msjax._kernels import embedding as kernels
from msjax.nn._cell import Cell
from msjax.nn._layers._weights import new_parameter
from msjax.ops import _api as ops
from msjax.ops._functions.embedding import check_row


class Embedding(Cell):
    """The rows of `embedding_table` that the ids name. It starts normal, with a deviation of 0.01.

    Row `padding_idx` starts at zero, but is trained like the others. An id out of range raises, except
    that with `use_one_hot` it gives zeros. As in MindSpore, `dtype` does not change the table's.

    It maps integers of any shape to that shape plus (embedding_size,).

    Args:
        vocab_size: The number of rows.
        embedding_table: The table's first values: an `Initializer`, its name, a number or a Tensor.

    Examples:
        >>> nn.Embedding(1000, 16)(Tensor([[4, 7, 1]])).shape
        (1, 3, 16)
    """

    def __init__(
        self,
        vocab_size: int,
        embedding_size: int,
        use_one_hot: bool = False,
        embedding_table: Any = "normal",
        dtype: dtypes.Type = dtypes.float32,
        padding_idx: int | None = None,
    ) -> None:
        super().__init__()
        name = self.cls_name
        self.vocab_size = check_int(name, "vocab_size", vocab_size, 1)
        self.embedding_size = check_int(name, "embedding_size", embedding_size, 1)
        self.use_one_hot = check_bool(name, "use_one_hot", use_one_hot)
        self.dtype, self.padding_idx = dtype, padding_idx
        shape = (self.vocab_size, self.embedding_size)
        self.embedding_table = new_parameter("embedding_table", embedding_table, shape, dtypes.float32)
        if padding_idx is not None:
            row = check_int(name, "padding_idx", padding_idx, 0)
            self.embedding_table[check_row(name, "padding_idx", row, vocab_size)] = 0

    def construct(self, ids: Tensor) -> Tensor:
        table = self.embedding_table
        check_type(self.cls_name, "ids", ids, Tensor)
        if self.use_one_hot:
            return call(kernels.embedding_lookup, table, ids, 0)
        rows = call(kernels.embedding, table, ids, wrap=True)
        check_indices(self.cls_name, "ids", ids, -len(table), len(table), RuntimeError)
        return rows

    def extend_repr(self) -> str:
        names = ("vocab_size", "embedding_size", "use_one_hot", "embedding_table", "dtype", "padding_idx")
        return ", ".join(f"{name}={getattr(self, name)}" for name in names)


class EmbeddingExt(Cell):
    """`ops.embedding` as a layer. `weight` starts as `_weight`, or standard normal with row `padding_idx` zero."""

    def __init__(
        self,
        num_embeddings: int,
        embedding_dim: int,
        padding_idx: int | None = None,
        max_norm: float | None = None,
        norm_type: float = 2.0,
        scale_grad_by_freq: bool = False,
        sparse: bool = False,
        _weight: Tensor | None = None,
        _freeze: bool = False,
        dtype: dtypes.Type | None = None,
    ) -> None:
        super().__init__()
        name = self.cls_name
        self.sparse = check_choice(name, "sparse", sparse, (False,))
        self.num_embeddings = check_int(name, "num_embeddings", num_embeddings, 1)
        self.embedding_dim = check_int(name, "embedding_dim", embedding_dim, 1)
        self.padding_idx, self.max_norm, self.norm_type = padding_idx, max_norm, norm_type
        self.scale_grad_by_freq, self.dtype = scale_grad_by_freq, dtype or dtypes.float32
        init, shape = Normal(1.0) if _weight is None else _weight, (self.num_embeddings, self.embedding_dim)
        self.weight = new_parameter("weight", init, shape, self.dtype, not _freeze)
        if padding_idx is not None and _weight is None:
            self.weight[check_row(name, "padding_idx", padding_idx, num_embeddings)] = 0

    def construct(self, input: Tensor) -> Tensor:
        options = (self.padding_idx, self.max_norm, self.norm_type, self.scale_grad_by_freq)
        return ops.embedding(input, self.weight, *options)

    def extend_repr(self) -> str:
        names = "num_embeddings embedding_dim padding_idx max_norm norm_type scale_grad_by_freq dtype"
        return ", ".join(f"{name}={getattr(self, name)}" for name in names.split())


def has_sparse_gradient(weight: Tensor) -> bool:
    """Whether MindSpore would give `weight` a gradient for the rows that were looked up alone."""
    return vars(weight).get("_is_sparse_table", False)


class EmbeddingLookup(Cell):
    """The rows of `embedding_table`, each clipped to `max_norm` in the result. Gradients are always dense.

    An index out of range gives zeros if `target` is "CPU", and is otherwise treated as in `Embedding`. In the automatic
    parallel modes, any `slice_mode` but "batch_slice" splits the table evenly over the devices. If `sparse`,
    `LazyAdam`, `FTRL` and `ProximalAdagrad` update only the rows that have a gradient.
    """

    BATCH_SLICE, FIELD_SLICE = "batch_slice", "field_slice"
    TABLE_ROW_SLICE, TABLE_COLUMN_SLICE = "table_row_slice", "table_column_slice"

    def __init__(
        self,
        vocab_size: int,
        embedding_size: int,
        param_init: Any = "normal",
        target: str = "CPU",
        slice_mode: str = "batch_slice",
        manual_shapes: tuple[int, ...] | None = None,
        max_norm: float | None = None,
        sparse: bool = True,
        dtype: dtypes.Type = dtypes.float32,
    ) -> None:
        super().__init__()
        name = self.cls_name
        self.vocab_size = check_int(name, "vocab_size", vocab_size, 1)
        self.embedding_size = check_int(name, "embedding_size", embedding_size, 1)
        self.target = check_choice(name, "target", target, ("CPU", "DEVICE"))
        self.sparse = check_bool(name, "sparse", sparse)
        self.max_norm = None if max_norm is None else check_float(name, "max_norm", max_norm, "(0, inf)")
        shape = (self.vocab_size, self.embedding_size)
        self.embedding_table = new_parameter("embedding_table", param_init, shape, dtype)
        vars(self.embedding_table)["_is_sparse_table"] = sparse
        if slice_mode != self.BATCH_SLICE:
            self.embedding_table._place.table_axis = int(slice_mode == self.TABLE_COLUMN_SLICE)

    def _look_up(self, indices: Tensor) -> Tensor:
        check_type(self.cls_name, "indices", indices, Tensor)
        if self.target == "CPU":
            rows = call(kernels.embedding_lookup, self.embedding_table, indices, 0)
        else:
            rows = call(kernels.embedding, self.embedding_table, indices, wrap=True)
            check_indices(self.cls_name, "indices", indices, -self.vocab_size, self.vocab_size, RuntimeError)
        return rows if self.max_norm is None else call(kernels.clip_rows, rows, max_norm=self.max_norm)

    def construct(self, indices: Tensor) -> Tensor:
        return self._look_up(indices)


class MultiFieldEmbeddingLookup(EmbeddingLookup):
    """Looks up (N, L) indices, weights the rows by the values, and merges those of each field: (N, field_size, D)."""

    OPERATOR_SUM, OPERATOR_MEAN, OPERATOR_MAX = "SUM", "MEAN", "MAX"

    def __init__(
        self,
        vocab_size: int,
        embedding_size: int,
        field_size: int,
        param_init: Any = "normal",
        target: str = "CPU",
        slice_mode: str = "batch_slice",
        feature_num_list: tuple[int, ...] | None = None,
        max_norm: float | None = None,
        sparse: bool = True,
        operator: str = "SUM",
        dtype: dtypes.Type = dtypes.float32,
    ) -> None:
        placement = (target, slice_mode, feature_num_list)
        super().__init__(vocab_size, embedding_size, param_init, *placement, max_norm, sparse, dtype)
        self.field_size = check_int(self.cls_name, "field_size", field_size, 1)
        self.operator = check_choice(self.cls_name, "operator", operator, ("SUM", "MAX", "MEAN"))

    def construct(self, input_indices: Tensor, input_values: Tensor, field_ids: Tensor) -> Tensor:  # type: ignore[override]
        check_indices(self.cls_name, "field_ids", field_ids, 0, self.field_size, ValueError)
        rows = self._look_up(input_indices)
        return call(kernels.merge_fields, rows, input_values, field_ids, count=self.field_size, operator=self.operator)
