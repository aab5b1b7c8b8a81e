"""Running statements whose conditions may be traced.

A jump does not leave anything here. It sets a flag, which is a variable like any other, and what follows is skipped
or, if the flag is traced, becomes a branch.
"""

import ast
import functools
import operator
import types
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any

from msjax._support.errors import Uncompilable
from msjax._transforms.compile.statements.items import LONGEST_UNROLLED, MAKERS, Items, Span
from msjax._transforms.compile.statements.joining import Joiner
from msjax._transforms.compile.statements.numbers import scalar
from msjax._transforms.compile.statements.outline import Outline, Step, cursor_name
from msjax._transforms.compile.statements.syntax import (
    RESULT,
    RETURN,
    SOME_JUMP,
    Jump,
    Loop,
    assigned,
    is_endless,
    jumps_out_of,
)
from msjax._transforms.compile.statements.variables import Variables

Truth = Any
"""A bool, or a traced one."""

_TRUTH = "<truth>"
_MOST_TURNS = 64  # of a `for` that is unrolled


def maker_call(items: ast.expr) -> ast.Call | None:
    """`items`, if it looks like a call of `range` or its kin."""
    is_call = isinstance(items, ast.Call) and isinstance(items.func, ast.Name) and items.func.id in MAKERS
    return items if isinstance(items, ast.Call) and is_call else None


def _negated(truth: Truth) -> Truth:
    return truth ^ True


class Interpreter:
    """Runs a part of one call of a function."""

    def __init__(self, outline: Outline, variables: Variables, namespace: dict[str, Any], joiner: Joiner) -> None:
        self._outline, self._variables, self._namespace, self._joiner = outline, variables, namespace, joiner
        self._live, self._names = outline.liveness, [name for name in variables.cells if isinstance(name, str)]

    def function_for(self, node: ast.AST) -> Callable[..., Any]:
        """What runs `node` on the variables."""
        code = self._outline.piece(node, self._names)
        closure = tuple(self._variables.cells[name] for name in code.co_freevars)
        return types.FunctionType(code, self._namespace, closure=closure)

    def _value(self, node: ast.AST) -> Any:
        return self.function_for(node)()

    def truth(self, test: ast.expr, given: tuple[ast.expr, Any] | None = None) -> Truth:
        """The truth of `test`. If it has been evaluated up to one of its terms, that is `given` with its value."""
        if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
            return _negated(self.truth(test.operand, given))
        if not isinstance(test, ast.BoolOp):
            return scalar(self._value(test) if given is None else given[1], bool)
        start = next((i for i, term in enumerate(test.values) if given and given[0] in ast.walk(term)), 0)
        truth, is_and = self.truth(test.values[start], given), isinstance(test.op, ast.And)
        for term in test.values[start + 1 :]:
            truth = self._truth_if(truth if is_and else _negated(truth), term, otherwise=not is_and)
        return truth

    def _truth_if(self, is_asked: Truth, test: ast.expr, *, otherwise: bool) -> Truth:
        needed = {_TRUTH, *assigned([test])}

        def side(answer: Callable[[], Truth]) -> Iterable[Hashable]:
            self._variables[_TRUTH] = answer()
            return needed

        self._joiner.either(is_asked, lambda: side(lambda: self.truth(test)), lambda: side(lambda: otherwise), [_TRUTH])
        return self._variables[_TRUTH]

    def _pending(self) -> list[Jump]:
        return [jump for jump in self._joiner.jumps if jump != SOME_JUMP and self._variables[jump] is not False]

    def _has_jumped(self) -> Truth:
        flags = [self._variables[jump] for jump in self._pending()]
        return self._is_sure_to_have_jumped() or functools.reduce(operator.or_, flags or [False])

    def _is_sure_to_have_jumped(self) -> bool:
        return any(self._variables[jump] is True for jump in self._joiner.jumps)

    def _jump(self, jump: Jump, result: Any = None) -> None:
        self._variables.update({jump: True, SOME_JUMP: True})
        if jump == RETURN:
            self._variables[RESULT] = result

    def _needed(self, if_going_on: Iterable[Hashable]) -> set[Hashable]:
        pending = self._pending()
        needed: set[Hashable] = {*self._joiner.jumps, *(name for jump in pending for name in self._live.at[jump])}
        return needed if self._is_sure_to_have_jumped() else needed.union(if_going_on)

    def _clear(self, jumps: Iterable[Jump]) -> None:
        if landed := set(jumps).intersection(self._pending()):
            self._variables.update(dict.fromkeys([*landed, SOME_JUMP], False))

    def _unless_jumped(self, action: Callable[[], None], live: Iterable[Hashable]) -> None:
        def go_on() -> Iterable[Hashable]:
            self._clear(self._joiner.jumps)
            action()
            return self._needed(live)

        def skip() -> Iterable[Hashable]:
            self._variables[SOME_JUMP] = True
            return self._needed(())

        self._joiner.either(self._has_jumped(), skip, go_on)

    def block(self, statements: Sequence[ast.stmt], loop: Loop | None) -> None:
        """Run `statements`, which stand in the body of `loop`."""
        for place, statement in enumerate(statements):
            if self._pending():
                rest = functools.partial(self.block, statements[place:], loop)
                self._unless_jumped(rest, self._live.after[statements[-1]])
                return
            self._statement(statement, loop)

    def _statement(self, node: ast.stmt, loop: Loop | None) -> None:
        if isinstance(node, ast.If | ast.While):
            self.enter(node, self.truth(node.test), loop)
        elif isinstance(node, ast.For):
            self._start_for(node, loop)
        elif isinstance(node, ast.Return):
            self._jump(RETURN, node.value and self._value(node.value))
        elif isinstance(node, ast.Break | ast.Continue):
            self._jump(Jump(type(node), loop))
        elif jumps_out_of([node], loop):
            raise Uncompilable("it jumps out of a `with`, a `try` or a `match`")
        elif not isinstance(node, ast.Pass):
            self._value(node)

    def enter(self, node: ast.If | ast.While, truth: Truth, loop: Loop | None) -> None:
        """Run an `if` or a `while` whose test has just been made."""
        if isinstance(node, ast.While):
            self._while(node, truth, loop)
            return

        def side(statements: list[ast.stmt]) -> Iterable[Hashable]:
            self.block(statements, loop)
            return self._needed(self._live.after[node])

        self._joiner.either(truth, lambda: side(node.body), lambda: side(node.orelse))

    def _turn(self, node: Loop) -> None:
        self.block(node.body, node)
        self._end_turn(node)

    def _end_turn(self, node: Loop) -> None:
        self._clear([Jump(ast.Continue, node)])

    def _goes_on(self, node: ast.While) -> Truth:
        is_asked = _negated(self._has_jumped())
        return is_asked if is_endless(node) else self._truth_if(is_asked, node.test, otherwise=False)

    def _repeat(self, node: Loop, going: Truth, turn: Callable[[], Truth], own: Sequence[str] = ()) -> None:
        def from_the_top() -> Truth:
            self._clear(self._joiner.jumps)
            return turn()

        if going is not False:
            needed = self._live.between_turns[node].union(own)
            self._joiner.repeat(node, going, from_the_top, lambda: self._needed(needed) | needed, own)

    def _leave(self, node: Loop, outer: Loop | None) -> None:
        self.block(node.orelse, outer)
        self._clear([Jump(ast.Break, node)])

    def _while(self, node: ast.While, going: Truth, outer: Loop | None) -> None:
        def turn() -> Truth:
            self._turn(node)
            return self._goes_on(node)

        branching_turns = 0
        while going is True and branching_turns < LONGEST_UNROLLED:
            count, going = self._joiner.branch_count, turn()
            branching_turns += self._joiner.branch_count > count
        self._repeat(node, going, turn)
        if is_endless(node):
            self._variables[SOME_JUMP] = True
        self._leave(node, outer)

    def _start_for(self, node: ast.For, outer: Loop | None) -> None:
        call = maker_call(node.iter)
        if call is None or call.keywords or any(isinstance(each, ast.Starred) for each in call.args):
            items = Items(None, self._value(node.iter))
        else:
            items = Items(self._value(call.func), *map(self._value, call.args))
        if items.bounds is None:
            count = self._joiner.branch_count
            for item in items:
                self._turn_with(node, item)
                if self._pending() or (self._joiner.branch_count > count and items.is_long_range):
                    break
            else:
                self._leave(node, outer)
                return
        self.go_through(node, items, outer)

    def go_through(self, node: ast.For, items: Items, outer: Loop | None) -> None:
        """Run a `for` on what is left of its items."""
        rest = () if self._has_jumped() is True else items.rest()
        if isinstance(rest, range) and items.is_long_range:
            try:
                self._count(node, Span(rest.start, rest.stop, rest.step))
                rest = ()
            except Uncompilable:  # the body may need the number itself
                if len(rest) > _MOST_TURNS:
                    raise
        if isinstance(rest, Span):
            self._count(node, rest)
        elif len(rest) > _MOST_TURNS:
            raise Uncompilable(f"its loop has more than {_MOST_TURNS} items")
        else:
            for item in rest:
                self._unless_jumped(functools.partial(self._turn_with, node, item), self._live.between_turns[node])
        self._leave(node, outer)

    def _turn_with(self, node: ast.For, item: Any) -> None:
        self.function_for(node.target)(item)
        self._turn(node)

    def _count(self, node: ast.For, span: Span) -> None:
        counter, variables = f"{cursor_name(node)} counter", self._variables

        def goes_on() -> Truth:
            within, is_asked = scalar(span.holds(variables[counter]), bool), _negated(self._has_jumped())
            return False if within is False or is_asked is False else within if is_asked is True else within & is_asked

        def turn() -> Truth:
            number = variables[counter]
            self._turn_with(node, number)
            variables[counter] = number + span.step
            return goes_on()

        variables[counter] = span.start
        self._repeat(node, goes_on(), turn, [counter])

    def climb(self, trail: Sequence[Step], loops: Sequence[Loop | None], *, to_end_of_turn: bool) -> None:
        """Finish the statements that the function was in the middle of, from the inside out."""
        for number, ((parent, block, place), loop, outer) in enumerate(zip(trail, loops, loops[1:], strict=False), 1):
            self.block(block[place + 1 :], loop)
            if isinstance(parent, ast.FunctionDef):
                self._unless_jumped(lambda: self._jump(RETURN), ())
            elif isinstance(parent, Loop) and block is parent.body:
                self._end_turn(parent)
                if to_end_of_turn and number == len(trail):
                    return
                if isinstance(parent, ast.While):
                    self._while(parent, self._goes_on(parent), outer)
                else:
                    self.go_through(parent, self._variables[cursor_name(parent)], outer)
