"""`mutable`: Python values that transforms treat as variables."""

from collections.abc import Iterator
from typing import Any

import jax

from msjax._core.arguments import check_bool, reject
from msjax._core.tensor import Tensor
from msjax._transforms.compile.statements.numbers import TracedNumber, dtype_for, tensor_of


class Mutable:
    """Marks a value that `mutable` made. It still behaves as the Python value."""


class _Int(Mutable, int):
    pass


class _Float(Mutable, float):
    pass


class _Tuple(Mutable, tuple[Any, ...]):
    pass


class _List(Mutable, list[Any]):
    pass


class _Dict(Mutable, dict[Any, Any]):
    pass


jax.tree_util.register_pytree_node(_Tuple, lambda items: (items, None), lambda _, items: _Tuple(items))
jax.tree_util.register_pytree_node(_List, lambda items: (items, None), lambda _, items: _List(items))
jax.tree_util.register_pytree_node(
    _Dict, lambda items: (items.values(), tuple(items)), lambda keys, values: _Dict(zip(keys, values, strict=True))
)


def mutable(input_data: Any, dynamic_len: bool = False) -> Any:
    """Mark a number, or a tuple, list or dict of Tensors and numbers, as a variable.

    `grad` then differentiates by it, and its numbers are inputs of compiled code, so that new values compile
    nothing. A new length compiles again, whatever `dynamic_len` says.

    Examples:
        >>> power = ms.jit(lambda x, n: x**n)
        >>> print(*(power(Tensor(2.0), ms.mutable(n)) for n in (2, 3)))  # one program serves both
        4.0 8.0
    """
    check_bool("mutable", "dynamic_len", dynamic_len)
    if isinstance(input_data, Tensor | bool) or is_variable(input_data):
        return input_data
    if isinstance(input_data, int | float):
        return (_Int if isinstance(input_data, int) else _Float)(input_data)
    if isinstance(input_data, dict):
        return _Dict({key: mutable(value) for key, value in input_data.items()})
    if not isinstance(input_data, tuple | list):
        reject(TypeError, "mutable", "input_data", "a Tensor, a number, or a tuple, list or dict of those", input_data)
    return (_Tuple if isinstance(input_data, tuple) else _List)(map(mutable, input_data))


def as_dynamic(value: Any) -> Any:
    """`value`, with the numbers that `mutable` marked as ones that can be traced."""
    if not isinstance(value, Mutable):
        return value
    if isinstance(value, _Int | _Float):
        return TracedNumber(tensor_of(value, dtype_for(int if isinstance(value, int) else float)))
    return jax.tree.map(as_dynamic, value, is_leaf=_is_leaf)


def _is_leaf(node: Any) -> bool:
    return isinstance(node, Tensor) or type(node) is TracedNumber


def is_variable(value: Any) -> bool:
    """Whether `mutable` made `value`, or what compiled code was given for it."""
    return isinstance(value, Mutable) or type(value) is TracedNumber


def with_tensors(value: Any, tensors: Iterator[Tensor]) -> Any:
    """What `as_dynamic` gave, around other Tensors. Its numbers stay traced even if their values are known."""

    def replaced(leaf: Any) -> Any:
        return TracedNumber(next(tensors)) if type(leaf) is TracedNumber else next(tensors) if _is_leaf(leaf) else leaf

    return jax.tree.map(replaced, value, is_leaf=_is_leaf)
