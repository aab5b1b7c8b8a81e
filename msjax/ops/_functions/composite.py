"""The higher-order idioms of older training code."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from msjax._core import dtypes
from msjax._core.arguments import check_bool, check_type
from msjax._core.tensor import Tensor
from msjax._transforms.autodiff.grad import Gradient, Weights, weight_tuple
from msjax._transforms.paths import joining_branches

F = TypeVar("F", bound=Callable[..., Any])

_PYTHON_TYPES: dict[str, Any] = {
    "Tensor": Tensor,
    "Number": int | float | complex,
    "Bool": bool,
    "Int": int,
    "Float": float,
    "String": str,
    "Tuple": tuple,
    "List": list,
    "Dictionary": dict,
    "None": type(None),
    "Slice": slice,
    "Ellipsis": type(...),
    "TypeType": dtypes.Type,
    "Function": Callable,
}


def partial(func: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Callable[..., Any]:
    """`func` with its first arguments, and any keywords, fixed.

    Examples:
        >>> print(ops.partial(ops.mul, 3)(ops.ones(2)))
        [3. 3.]
    """
    return functools.partial(func, *args, **kwargs)


class GradOperation:
    """The older spelling of `grad`: `GradOperation(...)(fn, weights)` is the gradient function.

    Args:
        get_all: Give a tuple with the gradient of every Tensor argument, instead of the first one's.
        get_by_list: Give the gradients of `weights`, or without those of the Parameters that `fn` uses, in the order of
            their first use. With `get_all` too, the result is the pair of both.
        sens_param: The last argument of the call weights the outputs, in place of ones.

    Examples:
        >>> print(*ops.GradOperation(get_all=True)(ops.mul)(Tensor(2.0), Tensor(5.0)))
        5.0 2.0
    """

    def __init__(self, get_all: bool = False, get_by_list: bool = False, sens_param: bool = False) -> None:
        self.get_all = check_bool("GradOperation", "get_all", get_all)
        self.get_by_list = check_bool("GradOperation", "get_by_list", get_by_list)
        self.sens_param = check_bool("GradOperation", "sens_param", sens_param)

    def __call__(self, fn: Callable[..., Any], weights: Weights = None) -> Callable[..., Any]:
        positions = slice(None) if self.get_all else None if self.get_by_list else slice(1)
        listed = weight_tuple("GradOperation", weights) if self.get_by_list else None
        is_single, is_open = (self.get_by_list and holds for holds in (isinstance(weights, Tensor), weights is None))
        return Gradient(positions, listed, is_single, sens_param=self.sens_param, finds_weights=is_open).of(fn)


def _has_type(value: Any, name: str) -> bool:
    return isinstance(value, _PYTHON_TYPES[name]) if name in _PYTHON_TYPES else type(value).__name__ == name


class MultitypeFuncGraph:
    """A function with an overload for each list of argument types, which `register` adds.

    It is mostly used with `HyperMap`, to apply one rule to each gradient of a tuple.

    Args:
        name: Its name in error messages.

    Examples:
        >>> scale = ops.MultitypeFuncGraph("scale")
        >>> @scale.register("Number", "Tensor")
        ... def _(factor, x):
        ...     return factor * x
        >>> print(*ops.HyperMap()(ops.partial(scale, 2), (ops.ones(1), ops.ones(2))))
        [2.] [2. 2.]
    """

    def __init__(self, name: str, read_value: bool = False) -> None:
        self.name = name
        self.entries: list[tuple[tuple[str, ...], Callable[..., Any]]] = []

    def register(self, *type_names: Any) -> Callable[[F], F]:
        """A decorator for the overload that takes these types, such as "Tensor", "Number", "Bool" or "Function"."""

        def add(fn: F) -> F:
            self.entries.append((tuple(map(str, type_names)), fn))
            return fn

        return add

    def __call__(self, *args: Any) -> Any:
        for names, fn in self.entries:
            if len(self.entries) == 1 or (len(names) == len(args) and all(map(_has_type, args, names))):
                # Each call joins its own `if`s, whose paths would otherwise multiply over all the weights.
                return joining_branches(functools.partial(fn, *args))
        given, known = [type(arg).__name__ for arg in args], [list(names) for names, _ in self.entries]
        raise ValueError(f"'{self.name}' has no overload for {given}. It has: {known}.")


class Map:
    """Applies a function to the matching items of sequences, and gives a tuple.

    The function is `ops`, or else the first argument of the call. `reverse` runs the items last to first.
    """

    def __init__(self, ops: Callable[..., Any] | None = None, reverse: bool = False) -> None:
        self.ops, self.reverse = ops, reverse

    def __call__(self, *args: Any) -> Any:
        return self._apply(args[0], args[1:]) if self.ops is None else self._apply(self.ops, args)

    def _apply(self, fn: Callable[..., Any], sequences: Sequence[Any]) -> Any:
        return self._zipped(fn, sequences)

    def _zipped(self, fn: Callable[..., Any], sequences: Sequence[Any]) -> tuple[Any, ...]:
        owner = type(self).__name__
        lengths = [len(check_type(owner, "args", sequence, tuple, list)) for sequence in sequences]
        if len(set(lengths)) != 1:
            raise ValueError(f"For '{owner}', the sequences must have one length, but they have {lengths}.")
        order = slice(None, None, -1 if self.reverse else 1)
        return tuple([fn(*items) for items in list(zip(*sequences, strict=True))[order]][order])


class HyperMap(Map):
    """Like `Map`, through any nesting of tuples and lists.

    Args:
        ops: The function to apply. Without it, the function is the first argument of each call.
        reverse: Go through the items from last to first. The results keep their order.

    Examples:
        >>> print(*ops.HyperMap()(ops.add, (Tensor(1), Tensor(2)), (Tensor(10), Tensor(20))))
        11 22
    """

    def _apply(self, fn: Callable[..., Any], sequences: Sequence[Any]) -> Any:
        if not isinstance(sequences[0], tuple | list):
            return fn(*sequences)
        return self._zipped(lambda *items: self._apply(fn, items), sequences)
