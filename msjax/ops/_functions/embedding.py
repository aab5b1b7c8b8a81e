"""Embeddings, and the bilinear form."""

from msjax._core.arguments import check_bool, check_float, check_int, check_type, reject
from msjax._core.checks import check_indices
from msjax._core.dispatch import call
from msjax._core.tensor import Tensor
from msjax._kernels import embedding as kernels


def check_row(owner: str, name: str, row: int, rows: int) -> int:
    """`row`, which may count from the end, as one of `rows` counted from the front."""
    if not -rows <= check_int(owner, name, row) < rows:
        reject(ValueError, owner, name, f"in [{-rows}, {rows})", row)
    return int(row) % rows


def embedding(
    input: Tensor,
    weight: Tensor,
    padding_idx: int | None = None,
    max_norm: float | None = None,
    norm_type: float = 2.0,
    scale_grad_by_freq: bool = False,
) -> Tensor:
    """The rows of `weight` that `input` names. An index out of range raises, or gives NaN in compiled code.

    Row `padding_idx` gets no gradient. With `max_norm`, longer rows among those named are first shrunk in place.
    `scale_grad_by_freq` divides each row's gradient by how often `input` names it.
    """
    rows = len(check_type("embedding", "weight", weight, Tensor))
    padding = None if padding_idx is None else check_row("embedding", "padding_idx", padding_idx, rows)
    by_frequency = check_bool("embedding", "scale_grad_by_freq", scale_grad_by_freq)
    check_indices("embedding", "input", check_type("embedding", "input", input, Tensor), 0, rows, RuntimeError)
    if max_norm is not None:
        limit = check_float("embedding", "max_norm", max_norm, "[0, inf]")
        order = check_float("embedding", "norm_type", norm_type)
        weight._write(call(kernels.embedding_renorm, weight, input, max_norm=limit, order=order)._read())
    return call(kernels.embedding, weight, input, padding=padding, by_frequency=by_frequency)


def bidense(input1: Tensor, input2: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """input1 · weight[o] · input2 + bias[o] for each output o, with a weight of shape (out, in1, in2)."""
    return call(kernels.bidense, input1, input2, weight, bias)
