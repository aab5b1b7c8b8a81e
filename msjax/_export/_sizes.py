"""Sizes that are not known, as formulas in the notation of `jax.export.symbolic_shape`."""

import ast
import functools
import operator
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import jax
import numpy as np
from jax import export

_OPERATORS = {ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul"}
_ARITHMETIC = {name: getattr(operator, name) for name in ("add", "sub", "mul", "floordiv", "mod")}
_IN_NUMPY = _ARITHMETIC | {"max": np.maximum, "min": np.minimum}
_IN_JAX = _ARITHMETIC | {"max": jax.core.max_dim, "min": jax.core.min_dim}


@dataclass(frozen=True)
class Formula:
    """A size that JAX must not simplify, since it measures what JAX has been told to take for granted."""

    text: str

    def __str__(self) -> str:
        return self.text


def is_symbolic(size: Any) -> bool:
    """Whether `size` is not a number."""
    return isinstance(size, Formula) or export.is_symbolic_dim(size)


def variables(size: Any) -> set[str]:
    """The names in a formula."""
    return set(re.findall(r"\b[a-z]\w*\b(?!\()", str(size)))


def substituted(size: Any, replacements: Mapping[str, Any]) -> str:
    """A formula with others in place of some of its variables."""
    return re.sub(r"\w+", lambda word: f"({replacements[word[0]]})" if word[0] in replacements else word[0], str(size))


def variable_for(size: str, factor: int, offset: int) -> str:
    """The formula for the variable of which `size` is `factor` times as much, plus `offset`."""
    shifted = f"{size} - ({offset})" if offset else size
    return shifted if factor == 1 else f"floordiv({shifted}, {factor})"


def computed(size: Any, leaf: Callable[[str | int], Any], apply: Callable[[str, Any, Any], Any]) -> Any:
    """A formula in other terms. `apply` gets "add", "sub", "mul", "floordiv", "mod", "max" or "min"."""

    def visit(node: Any) -> Any:
        match node:
            case ast.Name(value) | ast.Constant(int(value)):
                return leaf(value)
            case ast.UnaryOp(ast.USub(), operand):
                return apply("sub", leaf(0), visit(operand))
            case ast.BinOp(base, ast.Pow(), ast.Constant(int(power))):
                return functools.reduce(functools.partial(apply, "mul"), [visit(base)] * power)
            case ast.BinOp(left, sign, right):
                return apply(_OPERATORS[type(sign)], visit(left), visit(right))
        return apply(node.func.id, *map(visit, node.args))

    return visit(ast.parse(str(size).replace("^", "**"), mode="eval").body)


def value_of(size: Any, values: Mapping[str, Any]) -> Any:
    """A formula's value for these numbers, or arrays of numbers."""
    with np.errstate(all="ignore"):
        return computed(
            size, lambda leaf: values[leaf] if isinstance(leaf, str) else leaf, lambda op, a, b: _IN_NUMPY[op](a, b)
        )


def in_scope(formula: str, scope: export.SymbolicScope) -> Any:
    """A formula as a size of JAX's."""
    return computed(
        formula,
        lambda leaf: export.symbolic_shape(leaf, scope=scope)[0] if isinstance(leaf, str) else leaf,
        lambda op, a, b: _IN_JAX[op](a, b),
    )
