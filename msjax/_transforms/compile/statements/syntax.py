"""What statements read, assign and jump to, and which variables are still needed at each point of a function."""

import ast
import dataclasses
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence

Loop = ast.While | ast.For
Names = frozenset[str]

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_SCOPES = (*_FUNCTIONS, ast.ClassDef)


@dataclasses.dataclass(frozen=True)
class Jump:
    """A `break` or a `continue` of a loop, or with no loop a `return`."""

    kind: type[ast.stmt]
    loop: Loop | None = None


RETURN = Jump(ast.Return)
SOME_JUMP = Jump(ast.stmt)
"""Its flag is `True` where a jump is sure to have happened, though it may not be known which."""
RESULT = "<result>"
"""The variable that holds what the function is about to return."""


def own_nodes(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """`nodes` and all within them, except what is inside functions and classes."""
    pending = list(nodes)
    while pending:
        yield (node := pending.pop())
        if not isinstance(node, _SCOPES):
            pending += ast.iter_child_nodes(node)


def is_endless(loop: Loop) -> bool:
    """Whether only a jump can end it, as with `while True`."""
    return isinstance(loop, ast.While) and isinstance(loop.test, ast.Constant) and bool(loop.test.value)


def jumps_out_of(nodes: Iterable[ast.AST], loop: Loop | None) -> set[Jump]:
    """The jumps that leave `nodes`, which stand in the body of `loop`."""
    found = set()
    for node in nodes:
        if isinstance(node, ast.Break | ast.Continue | ast.Return):
            found.add(RETURN if isinstance(node, ast.Return) else Jump(type(node), loop))
        elif isinstance(node, Loop):
            found |= (jumps_out_of(node.body, node) & {RETURN}) | jumps_out_of(node.orelse, loop)
        elif not isinstance(node, (*_SCOPES, ast.expr)):
            found |= jumps_out_of(ast.iter_child_nodes(node), loop)
    return found


def mentioned(nodes: Iterable[ast.AST]) -> Names:
    """All names in `nodes`."""
    return frozenset(each.id for node in nodes for each in ast.walk(node) if isinstance(each, ast.Name))


def assigned(nodes: Iterable[ast.AST]) -> Names:
    """The names that `nodes` may bind or delete."""
    names, everything = set(), list(own_nodes(nodes))
    private = {id(each) for node in everything if isinstance(node, ast.comprehension) for each in ast.walk(node.target)}
    for node in everything:
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load) and id(node) not in private:
            names.add(node.id)
        elif isinstance(node, ast.alias):
            names.add((node.asname or node.name).partition(".")[0])
        elif isinstance(name := getattr(node, "name", None) or getattr(node, "rest", None), str):
            names.add(name)  # of a function, a class, a caught error or a pattern
    return frozenset(names)


def subscripted(nodes: Iterable[ast.AST]) -> Names:
    """The variables whose items are assigned. In graph code that gives the variable another Tensor."""
    names = set()
    for node in own_nodes(nodes):
        if isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store):
            base = node.value
            while isinstance(base, ast.Subscript):
                base = base.value
            if isinstance(base, ast.Name):
                names.add(base.id)
    return frozenset(names)


def inspected(nodes: Iterable[ast.AST], is_foreign: Callable[[str], bool]) -> Names:
    """The variables in `x is True`, `type(x)` or a call into foreign code, where no stand-in for a number will do."""
    operands: list[ast.expr] = []
    for node in itertools.chain.from_iterable(map(ast.walk, nodes)):
        if isinstance(node, ast.Compare) and any(isinstance(op, ast.Is | ast.IsNot) for op in node.ops):
            sides = [node.left, *node.comparators]
            if not any(isinstance(side, ast.Constant) and side.value is None for side in sides):
                operands += sides
        elif isinstance(node, ast.Call) and any(name == "type" or is_foreign(name) for name in mentioned([node.func])):
            operands += [*node.args, *(keyword.value for keyword in node.keywords)]
        elif isinstance(node, ast.Match):
            operands.append(node.subject)
    return mentioned(operands)


def _read(node: ast.AST) -> Names:
    if isinstance(node, ast.Name):
        return frozenset(() if isinstance(node.ctx, ast.Store) else (node.id,))
    names = frozenset[str]().union(*map(_read, ast.iter_child_nodes(node)))
    if isinstance(node, ast.AugAssign):
        return names | mentioned([node.target])
    if isinstance(node, _FUNCTIONS):
        return names - {each.arg for each in ast.walk(node.args) if isinstance(each, ast.arg)} | _read(node.args)
    if generators := getattr(node, "generators", None):
        return names - mentioned(each.target for each in generators) | _read(generators[0].iter)
    return names


def _overwritten(target: ast.AST) -> Names:
    if isinstance(target, ast.Tuple | ast.List):
        return frozenset[str]().union(*map(_overwritten, target.elts))
    return frozenset([target.id] if isinstance(target, ast.Name) else [])


def _read_at_any_time(body: Sequence[ast.stmt]) -> Names:
    nodes = list(own_nodes(body))
    consumed = {id(argument) for node in nodes if isinstance(node, ast.Call) for argument in node.args}
    later = [n for n in nodes if isinstance(n, _SCOPES) or (isinstance(n, ast.GeneratorExp) and id(n) not in consumed)]
    return frozenset[str]().union(*map(_read, later))


class Liveness:
    """The variables whose values may yet be read. Only those have to come out of a branch or go round a loop."""

    def __init__(self, body: Sequence[ast.stmt]) -> None:
        self.after: dict[ast.stmt, Names] = {}
        self.between_turns: dict[Loop, Names] = {}
        """Once it is known whether the loop goes on."""
        self._always = _read_at_any_time(body)
        self.at: dict[Jump, Names] = {RETURN: self._always | {RESULT}}
        self._block(body, frozenset(), None)

    def _block(self, statements: Sequence[ast.stmt], live: Names, loop: Loop | None) -> Names:
        for statement in reversed(statements):
            self.after[statement] = live = live | self._always
            live = self._before(statement, live, loop)
        return live | self._always

    def _before(self, node: ast.stmt, live: Names, loop: Loop | None) -> Names:
        if isinstance(node, ast.If):
            return _read(node.test) | self._block(node.body, live, loop) | self._block(node.orelse, live, loop)
        if isinstance(node, Loop):
            return self._before_loop(node, live, loop)
        if isinstance(node, ast.Break | ast.Continue):
            return self.at[Jump(type(node), loop)]
        if isinstance(node, ast.Return | ast.Raise):
            return _read(node)
        if isinstance(node, ast.Assign):
            return live.difference(*map(_overwritten, node.targets)) | _read(node)
        if isinstance(node, ast.With):
            return self._block(node.body, live, loop).union(*map(_read, node.items))
        if isinstance(node, ast.Try | ast.TryStar | ast.Match):
            return self._before_any_order(node, live, loop)
        return live | _read(node)

    def _before_loop(self, node: Loop, live: Names, outer: Loop | None) -> Names:
        self.at[Jump(ast.Break, node)], at_end = live, self._block(node.orelse, live, outer)
        if is_endless(node):
            at_end = self._always
        head: Names | None = None
        found = at_end
        while head != found:
            self.at[Jump(ast.Continue, node)] = head = found
            turn = self._block(node.body, head, node)
            if isinstance(node, ast.For):
                turn = turn - _overwritten(node.target) | _read(node.target)
            self.between_turns[node] = turn | at_end
            found = head | turn | (_read(node.test) if isinstance(node, ast.While) else frozenset())
        return found | (_read(node.iter) if isinstance(node, ast.For) else frozenset())

    def _before_any_order(self, node: ast.Try | ast.TryStar | ast.Match, live: Names, loop: Loop | None) -> Names:
        """An error may come anywhere, so whatever is read in or after the statement is needed throughout."""
        before = self._always
        self._always = live.union(_read(node), *(self.at[jump] for jump in jumps_out_of([node], loop) - {RETURN}))
        for part in (node, *getattr(node, "handlers", ()), *getattr(node, "cases", ())):
            for field in ("body", "orelse", "finalbody"):
                self._block(getattr(part, field, ()), live, loop)
        live, self._always = self._always, before
        return live
