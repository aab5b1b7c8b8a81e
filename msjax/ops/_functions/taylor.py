"""Derivatives of higher order along a curve, by nested forward-mode differentiation."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

from msjax._core import dtypes
from msjax._core.arguments import check_int, check_type, reject
from msjax._core.tensor import Tensor
from msjax._transforms.autodiff.jacobians import jvp
from msjax.ops._functions.shape import stack

Tensors = Tensor | Sequence[Tensor]


def _floats(owner: str, name: str, value: Any) -> list[Tensor]:
    tensors = [check_type(owner, name, x, Tensor) for x in (value if isinstance(value, tuple | list) else [value])]
    return [x if dtypes.is_inexact(x.dtype.dtype) else x.astype(dtypes.float32) for x in tensors]


def _derivatives(at: Callable[[Tensor], Any], order: int, t: Tensor) -> tuple[Any, ...]:
    """`at(t)`, and its first `order` derivatives."""
    if not order:
        return (at(t),)
    lower, slopes = jvp(functools.partial(_derivatives, at, order - 1), t, Tensor(1, t.dtype))
    return *lower, slopes[-1]


def jet(fn: Callable[..., Any], primals: Tensors, series: Tensors) -> tuple[Any, Any]:
    """`fn(*primals)`, and its stacked derivatives along the curve whose own derivatives are stacked in `series`.

    Several outputs give two lists. The work at least doubles with each order.
    """
    starts, terms = _floats("jet", "primals", primals), _floats("jet", "series", series)
    order = len(terms[0]) if terms and terms[0].ndim else 0
    if not order or [term.shape for term in terms] != [(order, *start.shape) for start in starts]:
        shapes = [start.shape for start in starts]
        reject(ValueError, "jet", "series", f"stacks of one height over {shapes}", [term.shape for term in terms])

    def point(start: Tensor, term: Tensor, t: Tensor) -> Tensor:
        rest: Any = 0
        for k in range(order, 0, -1):
            rest = (rest + term[k - 1]) * t.astype(start.dtype) / k
        return start + rest

    def at(t: Tensor) -> Any:
        return fn(*(point(start, term, t) for start, term in zip(starts, terms, strict=True)))

    value, *slopes = _derivatives(at, order, Tensor(0, starts[0].dtype))
    if isinstance(value, Tensor):
        return value, stack(slopes)
    return list(value), list(map(stack, zip(*slopes, strict=True)))


def derivative(fn: Callable[..., Any], primals: Tensors, order: int) -> tuple[Any, Any]:
    """`fn(*primals)`, and its derivative of this `order` as all elements of the inputs grow together."""
    starts = _floats("derivative", "primals", primals)

    def at(t: Tensor) -> Any:
        return fn(*(start + t.astype(start.dtype) for start in starts))

    value, *_, slope = _derivatives(at, check_int("derivative", "order", order, 1), Tensor(0, starts[0].dtype))
    return (value, slope) if isinstance(value, Tensor) else (list(value), list(slope))


def linearize(fn: Callable[..., Any], inputs: Tensors) -> tuple[Any, Callable[[Tensors], Any]]:
    """`fn(*inputs)`, and the function from a direction to its derivative there, which runs `fn` again."""
    primals = _floats("linearize", "inputs", inputs)
    return fn(*primals), lambda v: jvp(fn, primals, v)[1]
