"""The hooks in a rewritten function. Each hands a value on untouched, unless it is traced."""

import ast
import collections
import threading
import types
import weakref
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any

from msjax._core.scope import MISSING, Scope, current
from msjax._support import errors
from msjax._transforms.compile.statements.interpreter import Interpreter
from msjax._transforms.compile.statements.items import LONGEST_UNROLLED, Items
from msjax._transforms.compile.statements.joining import Joiner
from msjax._transforms.compile.statements.numbers import is_traced
from msjax._transforms.compile.statements.outline import VARIABLES, Step, cursor_name
from msjax._transforms.compile.statements.regions import Region, enclosing_loops
from msjax._transforms.compile.statements.syntax import RESULT, Loop
from msjax._transforms.compile.statements.variables import Variables

Start = Callable[[Interpreter], None]

_MOST_JOINS = 128  # of one statement, which a Python loop unrolls
_FAILURE = (
    _MOST_JOINS // 2
)  # a second try comes after one turn of a loop, which may have given the variables their types


class _Thread(threading.local):
    sites: tuple["Site", ...] = ()
    """Those that are being traced ahead."""


_thread = _Thread()
# By scope, so that a run which is repeated for another path makes the same choices.
_effort: weakref.WeakKeyDictionary[Scope, collections.Counter[Region]] = weakref.WeakKeyDictionary()


class Site:
    """An `if`, a `while` or a `for` that is diverted to the interpreter if it depends on a traced value.

    Its `regions` are its own, and for an `if` in a loop perhaps one more, with the rest of that loop.
    """

    def __init__(
        self, node: ast.If | Loop, terms: list[ast.expr], trail: Sequence[Step], regions: list[Region]
    ) -> None:
        self.terms = terms
        """Those of the test that may be Tensors."""
        self._node, self._regions, self._loops = node, regions, enclosing_loops(trail)

    def term(self, closure: types.FunctionType, number: int, value: Any) -> Any:
        """The hook around one of the `terms`."""
        node, given = self._node, (self.terms[number], value)
        if is_traced(value) and not isinstance(node, ast.For):
            self._divert(closure, lambda run: run.enter(node, run.truth(node.test, given), self._loops[0]))
        return value

    def items(self, closure: types.FunctionType, items: Items) -> Items:
        """The hook around a `range`."""
        node = self._node
        if items.bounds is not None and isinstance(node, ast.For):
            self._divert(closure, lambda run: run.go_through(node, items, self._loops[0]))
        return items

    def _divert(self, closure: types.FunctionType, start: Start) -> None:
        """Raise `Done` if the statement has been compiled. Otherwise nothing has happened, and Python runs it."""
        scope, outer = current(), _thread.sites
        if scope.capture is None and not scope.abstract:
            return
        if self in outer:
            raise errors.Uncompilable("it calls itself")
        cells = dict(zip(closure.__code__.co_freevars, closure.__closure__ or (), strict=True))
        variables = Variables({**cells, VARIABLES: types.CellType(closure)})
        effort, loop = _effort.setdefault(scope, collections.Counter()), self._loops[0]
        items = variables[cursor_name(loop)] if isinstance(loop, ast.For) else None
        is_long = items.is_long_range if isinstance(items, Items) else effort[self._regions[0]] >= LONGEST_UNROLLED
        regions = self._regions[::-1] if is_long else self._regions
        for region in [region for region in regions if outer or effort[region] < _MOST_JOINS]:
            try:
                _thread.sites = (*outer, self)
                finish = self._traced(region, variables, closure.__globals__, start)
            except errors.Uncompilable as error:
                if outer and region is regions[-1]:  # the statement around this one cannot be compiled either
                    raise
                effort[region] += _FAILURE
                if scope.capture is not None:
                    scope.capture.obstacles[errors.caller_line()] = str(error)
                continue
            finally:
                _thread.sites = outer
            effort[region] += 1
            finish()
            raise region.done(variables[RESULT])

    def _traced(
        self, region: Region, variables: Variables, namespace: dict[str, Any], start: Start
    ) -> Callable[[], None]:
        variables.update({RESULT: MISSING, **dict.fromkeys(region.jumps, False)})
        joiner = Joiner(region, variables, namespace)
        interpreter = Interpreter(region.outline, variables, namespace, joiner)

        def body() -> Iterable[Hashable]:
            start(interpreter)
            interpreter.climb(region.trail, self._loops, to_end_of_turn=region.ends_turn)
            return region.needed_afterwards()

        return joiner.whole(body, is_nested=len(_thread.sites) > 1)
