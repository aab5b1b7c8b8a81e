"""Running code in a scope, and where values cannot be had, along every path that its `if`s on Tensors can take.

Under `vmap`, in a compiled loop or under the caller's own `jax.jit`, no single answer to such an `if` exists. The run
is then abandoned, and the code is traced again, once for each answer, into the two branches of a `lax.cond`.
"""

import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from msjax._core.scope import Scope, current, thread
from msjax._core.tensor import Tensor
from msjax._support import errors
from msjax._transforms.lift import Changes
from msjax._transforms.tree import Packed, pack

MAX_PATHS = 16


class Route(NamedTuple):
    """The answers that lead to one branch, and a count of the paths found in the whole function."""

    answers: tuple[bool, ...]
    paths: Iterator[int]


class _Fork(BaseException):
    """Abandons a run at a condition for which it has no answer."""


class _Path(Scope):
    """One run, whose writes can be dropped. It gives the route's answers in turn."""

    def __init__(self, parent: Scope, route: Route) -> None:
        super().__init__(parent)
        self._ahead, self._paths = list(route.answers), route.paths
        self._answered: dict[int, tuple[Any, bool]] = {}

    @property
    def replaying(self) -> bool:
        """Whether an earlier run has been here, and its effects have happened."""
        return bool(self._ahead)

    def decide(self, tensor: Tensor) -> bool:
        condition = tensor._read()
        if id(condition) not in self._answered:
            if not self._ahead:
                if next(self._paths) > MAX_PATHS:
                    self.refuse(f"a `while`, or `if`s with more than {MAX_PATHS} paths, depend on Tensors' values")
                raise _Fork(condition)
            self._answered[id(condition)] = condition, self._ahead.pop(0)
        return self._answered[id(condition)][1]


def explore(scope: Scope, body: Callable[[], Any], route: Route | None = None) -> Any:
    """The result of `body`, run in the running `scope`."""
    if not scope.abstract:
        return body()
    from msjax._transforms.compile.control import branch  # which captures, and a capture explores

    route = route or Route((), itertools.count(2))
    path = _Path(scope, route)
    try:
        with path.entered():
            result, changes = pack(body()), Changes.of(path)
    except _Fork as fork:
        condition, where = fork.args[0], fork.__traceback__
    else:
        changes.apply()
        return result.unpack()
    try:
        return branch(
            scope, condition, body, [Route((*route.answers, answer), route.paths) for answer in (True, False)]
        )
    except errors.Uncompilable as error:
        if not scope.has_fallback:
            scope.refuse(str(error))
        raise (error if errors.user_line(error) else error.with_traceback(where)) from None


def run_apart(body: Callable[[], Any], transform: Callable[[Any], Any] = lambda function: function) -> Any:
    """`body()` under a JAX `transform` and without values, or as it is if it turns out to need them."""
    outer = current()
    scope = Scope(outer)
    scope.abstract = True
    try:
        with outer.wide():
            result, changes = transform(lambda: run_in(scope, body))()
    except errors.Uncompilable:
        if outer.abstract:
            raise
        return body()
    changes.apply()
    return result.unpack()


def joining_branches(body: Callable[[], Any]) -> Any:
    """`body()`. In a program its `if`s become `lax.cond`s, so that they do not multiply the program's own paths."""
    return run_apart(body) if current().compiling and current() is thread.scope else body()


def run_in(scope: Scope, body: Callable[[], Any], bound: Iterable[tuple[Tensor, Any]] = ()) -> tuple[Packed, Changes]:
    """Run `body` in a new `scope`, where the `bound` Tensors have other arrays. Nothing outside is changed."""
    with scope.entered():
        scope.values.update(bound)
        return pack(explore(scope, body)), Changes.of(scope)
