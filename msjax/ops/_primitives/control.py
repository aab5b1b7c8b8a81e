"""Loops. Eagerly they are Python loops; where values are traced they compile as loops, whatever `unroll` says."""

from collections.abc import Callable, Sequence
from typing import Any

from msjax._core.arguments import check_int, check_type
from msjax._core.scope import current
from msjax._core.tensor import Tensor
from msjax._support import errors
from msjax._transforms.compile import control
from msjax._transforms.compile.statements.numbers import is_traced
from msjax._transforms.tree import as_tensors, join, split
from msjax.ops._functions.creation import arange
from msjax.ops._functions.shape import stack
from msjax.ops._primitives.primitive import PlainPrimitive

_NUMBERS = int | float  # they become Tensors, since a compiled loop cannot change a Python value


def _scanned(step: Callable[[Any, Any], Any], init: Any, xs: Callable[[], Any], length: int) -> tuple[Any, Any] | None:
    """The compiled scan, or `None` where only the Python loop will do, as when the body indexes a list."""
    if not ((current().abstract or current().compiling) and length > 1):
        return None
    try:
        return control.scan(step, as_tensors(init, _NUMBERS), xs(), length)
    except errors.Uncompilable:
        return None


class WhileLoop(PlainPrimitive):
    """`while cond_func(value): value = loop_func(value)`. It can be differentiated, like a plain `while`."""

    def __call__(self, cond_func: Callable[[Any], Any], loop_func: Callable[[Any], Any], init_val: Any) -> Any:
        value, scope = init_val, current()
        while not is_traced(going := cond_func(value)):
            if not going:
                return value
            value = loop_func(value)
        try:
            return control.while_loop(cond_func, loop_func, as_tensors(value, _NUMBERS), going)
        except errors.Uncompilable as error:
            if scope.abstract and scope.has_fallback:
                raise
            scope.need_values(str(error))
        while going:
            going = cond_func(value := loop_func(value))
        return value


class ForiLoop(PlainPrimitive):
    """`for i in range(lower, upper): value = loop_func(i, value)`. In a compiled loop `i` is a Tensor."""

    def __call__(
        self,
        lower: int | Tensor,
        upper: int | Tensor,
        loop_func: Callable[[Any, Any], Any],
        init_val: Any,
        unroll: bool = True,
    ) -> Any:
        if is_traced(lower) or is_traced(upper):
            last = WhileLoop()(lambda at: at[0] < upper, lambda at: (at[0] + 1, loop_func(*at)), (lower, init_val))
            return last[1]
        steps = range(check_int(self.name, "lower", lower), check_int(self.name, "upper", upper))
        if split(init_val)[0]:
            indices = lambda: arange(steps.start, steps.stop)  # noqa: E731
            if scanned := _scanned(lambda value, i: (loop_func(i, value), None), init_val, indices, len(steps)):
                return scanned[0]
        value = init_val
        for index in steps:
            value = loop_func(index, value)
        return value


def _stacked(items: Sequence[Any] | Tensor) -> Any:
    if isinstance(items, Tensor):
        return items
    leaves, skeletons = zip(*(split(as_tensors(item, _NUMBERS)) for item in items), strict=True)
    types = {(skeleton, *((t.shape, t.dtype) for t in row)) for row, skeleton in zip(leaves, skeletons, strict=True)}
    if len(types) > 1:
        raise errors.Uncompilable("the items of a scan differ in structure, shape or dtype")
    return join(skeletons[0], map(stack, zip(*leaves, strict=True)))


class Scan(PlainPrimitive):
    """`for x in xs: carry, y = loop_func(carry, x)`, giving the last carry and the list of all y.

    `xs` is a list, a tuple or a Tensor, or `None` for `length` steps.
    """

    def __call__(
        self,
        loop_func: Callable[[Any, Any], tuple[Any, Any]],
        init: Any,
        xs: Sequence[Any] | Tensor | None,
        length: int | None = None,
        unroll: bool = True,
    ) -> tuple[Any, list[Any]]:
        items: Any = [None] * check_int(self.name, "length", length, 0) if xs is None else xs
        count = len(check_type(self.name, "xs", items, list, tuple, Tensor))
        if split((init, items))[0] and (scanned := _scanned(loop_func, init, lambda: _stacked(items), count)):
            leaves, skeleton = split(scanned[1])
            return scanned[0], [join(skeleton, (leaf[index] for leaf in leaves)) for index in range(count)]
        carry, ys = init, []
        for item in items:
            carry, y = loop_func(carry, item)
            ys.append(y)
        return carry, ys
