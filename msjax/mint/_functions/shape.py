"""Functions that make, rearrange and index Tensors, where PyTorch's arguments are not those of `ops`."""

from collections.abc import Sequence
from typing import Any

from msjax._core import dtypes
from msjax._core.arguments import check_int, check_type
from msjax._core.dispatch import Operand
from msjax._core.dtypes import Type
from msjax._core.tensor import Tensor, as_tensor
from msjax.ops import _api as ops
from msjax.ops._shaping import Shape, check_device


def zeros(size: Shape, *, dtype: Type | None = None) -> Tensor:
    """Zeros, Float32 by default."""
    return ops.zeros(size, dtype)


def ones(size: Shape, *, dtype: Type | None = None) -> Tensor:
    """Ones, Float32 by default."""
    return ops.ones(size, dtype)


def full(size: Shape, fill_value: Operand, *, dtype: Type | None = None) -> Tensor:
    """`fill_value` everywhere, by default in the dtype that a Tensor of it has."""
    return ops.full(size, fill_value, dtype=dtype or as_tensor(fill_value).dtype)


def empty(*size: Any, dtype: Type | None = None, device: str | None = None, pin_memory: bool = False) -> Tensor:
    """Zeros, with the sizes given one by one or as one sequence."""
    check_device("empty", device)
    return ops.zeros(size[0] if len(size) == 1 else size, dtype)


def empty_like(
    input: Tensor, *, dtype: Type | None = None, device: str | None = None, pin_memory: bool = False
) -> Tensor:
    """The same as `zeros_like`."""
    check_device("empty_like", device)
    return ops.zeros_like(input, dtype=dtype)


def linspace(start: Operand, end: Operand, steps: int, *, dtype: Type | None = None) -> Tensor:
    """`steps` evenly spaced values from `start` to `end`, Float32 by default."""
    first = Tensor(start, dtype) if dtype is dtypes.float64 else start
    return ops.linspace(first, end, steps).astype(dtype or dtypes.float32)


def meshgrid(*tensors: Tensor, indexing: str | None = None) -> tuple[Tensor, ...]:
    """Each vector broadcast over the grid of all. The default is "ij"."""
    return ops.meshgrid(*tensors, indexing="ij" if indexing is None else indexing)


def one_hot(tensor: Tensor, num_classes: int = -1) -> Tensor:
    """A new last axis with 1 at each index. Without `num_classes` its size depends on values: eager only."""
    check_type("one_hot", "tensor", tensor, Tensor)
    if check_int("one_hot", "num_classes", num_classes, -1) == -1:
        num_classes = int(tensor._host("one_hot without 'num_classes'").max(initial=0)) + 1
    return ops.one_hot(tensor, num_classes).astype(tensor.dtype)


def clone(input: Tensor) -> Tensor:
    """A Tensor with the same values, which later writes to either do not connect."""
    return ops.deepcopy(input)


def item(input: Tensor) -> Any:
    """The only element, as a Python number."""
    return check_type("item", "input", input, Tensor).item()


def cat(tensors: Sequence[Tensor], dim: int = 0) -> Tensor:
    """Join Tensors of one dtype along an existing axis."""
    return ops.cat(tensors, dim)


concat = cat


def stack(tensors: Sequence[Tensor], dim: int = 0) -> Tensor:
    """Join Tensors of one shape and dtype along a new axis."""
    return ops.stack(tensors, dim)


def split(tensor: Tensor, split_size_or_sections: int | Sequence[int], dim: int = 0) -> tuple[Tensor, ...]:
    """Views of one size, the last perhaps shorter, or of the listed sizes."""
    return ops.split(tensor, split_size_or_sections, dim)


def chunk(input: Tensor, chunks: int, dim: int = 0) -> tuple[Tensor, ...]:
    """At most `chunks` views of one size, the last perhaps shorter."""
    return ops.chunk(input, chunks, dim)


def flatten(input: Tensor, start_dim: int = 0, end_dim: int = -1) -> Tensor:
    """Merge the axes from `start_dim` to `end_dim`, by default all."""
    return ops.flatten(input, start_dim=start_dim, end_dim=end_dim)


def squeeze(input: Tensor, dim: int | Sequence[int]) -> Tensor:
    """Remove those of the axes `dim` that have size 1."""
    return ops.squeeze(input, dim)


def permute(input: Tensor, dims: Sequence[int]) -> Tensor:
    """The axes in the order `dims`."""
    return ops.transpose(input, dims)


transpose = ops.swapdims


def narrow(input: Tensor, dim: int, start: int, length: int) -> Tensor:
    """A view of `length` slices along `dim`, from `start` on."""
    return ops.narrow(input, dim, start, length)


def select(input: Tensor, dim: int, index: int) -> Tensor:
    """A view of the slice at `index` along `dim`."""
    return check_type("select", "input", input, Tensor).select(check_int("select", "dim", dim), index)


def repeat_interleave(
    input: Tensor, repeats: int | Sequence[int] | Tensor, dim: int | None = None, *, output_size: int | None = None
) -> Tensor:
    """Each slice along `dim` as often as its count says. With a Tensor of counts the shape depends on values."""
    return check_type("repeat_interleave", "input", input, Tensor).repeat_interleave(
        repeats, dim, output_size=output_size
    )


def diag(input: Tensor, diagonal: int = 0) -> Tensor:
    """A diagonal of a matrix, or a matrix with a vector on that diagonal."""
    return check_type("diag", "input", input, Tensor).diag(diagonal)


def index_select(input: Tensor, dim: int, index: Tensor) -> Tensor:
    """The slices along `dim` at a vector of indices."""
    return ops.index_select(input, dim, index)


def index_add(input: Tensor, dim: int, index: Tensor, source: Tensor, *, alpha: float = 1) -> Tensor:
    """A copy with alpha · source added to the slices at `index` along `dim`."""
    return ops.deepcopy(input).index_add_(dim, index, source, alpha=alpha)


def scatter(input: Tensor, dim: int, index: Tensor, src: Operand) -> Tensor:
    """A copy with `src` at the places that `gather` would read."""
    return ops.scatter(input, dim, index, src)


def scatter_add(input: Tensor, dim: int, index: Tensor, src: Tensor) -> Tensor:
    """A copy with `src` added at the places that `gather` would read."""
    return ops.tensor_scatter_elements(input, index, src, dim, "add")


gather = ops.gather_elements
