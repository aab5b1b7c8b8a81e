"""What a kernel declares to the dispatcher, and the checks that kernels share.

A kernel takes its arrays by position and its static, hashable settings by keyword. JAX traces it, so it
checks shapes and dtypes but never values. The dispatcher adds the operation's name and inputs to what it raises.

Sizes from 5 up may be symbolic, as in `jax.export`, so that one trace serves many shapes. If that raises, the kernel is
traced for the very shapes. But a test such as `size % 2 == 0` is then silently false: apply it to `exact(size)`.
And `len(x)` raises where `x.shape[0]` would not.
"""

import enum
import inspect
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import jax
import jax.numpy as jnp
import numpy as np

F = TypeVar("F", bound=Callable[..., Any])
Axes = int | Sequence[int] | None
SIZES = frozenset(
    {"shape", "spans", "size", "sizes", "count", "counts", "total", "length", "k", "n"}
    | {"rows", "columns", "width", "depth", "pairs"}
)
"""The names of the settings that are sizes, or tuples of them."""


class Promote(enum.Enum):
    """How the dispatcher brings operands to one dtype."""

    NONE = enum.auto()  # each keeps its own
    SAME = enum.auto()  # Tensors must agree already, and Python numbers follow them
    COMMON = enum.auto()  # MindSpore's promotion
    FLOAT = enum.auto()  # the same, then integers and booleans become Float32


class Products(enum.Enum):
    """Which switch lets an accelerator round the factors of a kernel's Float32 products."""

    MATRIX = enum.auto()
    CONVOLUTION = enum.auto()
    EXACT = enum.auto()  # none, since the kernel would magnify the error


@dataclass(frozen=True)
class Spec:
    promote: Promote = Promote.NONE
    keep: frozenset[int] = frozenset()
    wide: bool = False
    axes_decide: bool = False
    joins: bool = False
    edits: bool = False
    products: Products = Products.MATRIX


def kernel(
    promote: Promote = Promote.NONE,
    *,
    keep: Sequence[str] = (),
    wide: bool = False,
    axes_decide: bool = False,
    joins: bool = False,
    edits: bool = False,
    products: Products = Products.MATRIX,
) -> Callable[[F], F]:
    """Declare how a kernel's operands are prepared. A kernel that needs nothing goes undecorated.

    Args:
        promote: The rule for the operands' dtypes.
        keep: Operands that stay out of promotion and mixed precision, such as masks, indices and statistics.
        wide: Whether narrow operands can give a 64-bit result, as with `argmax`.
        axes_decide: Whether, of two operands, one with axes keeps its dtype beside a 0-d one of its kind.
        joins: Whether repeated calls can make an array grow, as with `cat`.
        edits: Whether the result is the first operand with a part changed, and so may take over its buffer.
        products: What kind its products are, if it has any.
    """

    def declare(function: F) -> F:
        names = list(inspect.signature(function).parameters)
        kept = frozenset(map(names.index, keep))
        vars(function)["spec"] = Spec(promote, kept, wide, axes_decide, joins, edits, products)
        return function

    return declare


def exact(size: int) -> int:
    """`size` as a number, which a symbolic one refuses to be."""
    return int(size)


def long_dtype() -> np.dtype:
    """Int64, or Int32 under a caller's 32-bit JAX transform. A kernel that uses it is `wide`."""
    return np.dtype(jax.dtypes.canonicalize_dtype(np.int64))


def accumulator_dtype(x: jax.Array) -> np.dtype:
    """A dtype in which sums over `x` keep their precision: at least Float32."""
    return jnp.promote_types(x.dtype, np.float32)


def precise(x: jax.Array) -> jax.Array:
    """`x` in its `accumulator_dtype`."""
    return x.astype(accumulator_dtype(x))


def normalize_axis(axis: int, ndim: int, name: str = "axis") -> int:
    """`axis` counted from the front. As in MindSpore, a 0-d input accepts 0 and -1."""
    rank = max(ndim, 1)
    if not -rank <= operator.index(axis) < rank:
        raise ValueError(f"'{name}' must be in [{-rank}, {rank}), but got {axis}")
    return axis % rank


def normalize_axes(axes: Axes, ndim: int, name: str = "axis") -> tuple[int, ...]:
    """The axes to reduce, counted from the front. `None` and `()` mean all of them."""
    if axes is None or axes == ():
        return tuple(range(ndim))
    found = tuple(normalize_axis(axis, ndim, name) for axis in (axes if isinstance(axes, Sequence) else (axes,)))
    if len(set(found)) < len(found):
        raise ValueError(f"'{name}' names an axis twice: {axes}")
    return found if ndim else ()


def require_rank(x: jax.Array, rank: int, name: str = "input") -> None:
    if x.ndim != rank:
        raise ValueError(f"'{name}' must have {rank} dimensions, but has shape {x.shape}")


def require_integers(x: jax.Array, name: str) -> None:
    if not jnp.issubdtype(x.dtype, jnp.integer):
        raise TypeError(f"'{name}' must hold integers, but has dtype {x.dtype}")


def require_floats(x: jax.Array, name: str) -> None:
    if not jnp.issubdtype(x.dtype, jnp.floating):
        raise TypeError(f"'{name}' must hold floating-point numbers, but has dtype {x.dtype}")
