"""The MindSpore names that parsed code uses, with its imports and aliases resolved."""

import ast
import collections
import contextlib
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from msjax._cli.check.sources import Unit
from msjax._cli.check.verdicts import Use, look_up

_ROOTS = ("mindspore", "msjax")
_CATCHES_ABSENCE = {"ImportError", "ModuleNotFoundError", "AttributeError"}

Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
Names = collections.ChainMap[str, str | None]
"""The dotted name in MindSpore that each variable stands for, or `None` for any other value."""


class _Setting(NamedTuple):
    """What surrounds a piece of code."""

    unit: int
    names: Names
    outer: Names  # what a function defined here sees, which leaves out a class's own names
    guarded: bool
    in_function: bool = False


def find(units: list[Unit]) -> list[Use]:
    """The uses in the units of one file, in order. A method's receiver is unknown, so its name is only ".method"."""
    finder = _Finder(units)
    finder.run()
    found = [use for _, use in sorted(finder.found, key=lambda entry: entry[0])]
    return found if any(use.is_resolved for use in found) else []


class _Finder:
    """Follows statements in order, and the body of each function once the code around it has bound its names.

    A method named after a kind of node handles it, and may return the children that are to be visited next.
    """

    def __init__(self, units: list[Unit]) -> None:
        self.found: list[tuple[tuple[int, int], Use]] = []
        self._units = units
        self._functions: collections.deque[tuple[Function, _Setting]] = collections.deque()
        names: Names = collections.ChainMap()
        self._here = _Setting(0, names, names, False)

    def run(self) -> None:
        for index, unit in enumerate(self._units):
            with self._within(unit=index):
                self._visit_all([unit.tree])
        while self._functions:
            function, self._here = self._functions.popleft()
            parameters = [node.arg for node in ast.walk(function.args) if isinstance(node, ast.arg)]
            names = self._here.outer.new_child(dict.fromkeys(parameters))
            with self._within(names=names, outer=names, in_function=True):
                self._visit_all([function.body] if isinstance(function, ast.Lambda) else function.body)

    @contextlib.contextmanager
    def _within(self, **changes: Any) -> Iterator[None]:
        before, self._here = self._here, self._here._replace(**changes)
        yield
        self._here = before

    def _visit_all(self, nodes: Iterable[ast.AST | None]) -> None:
        """Without recursion through plain nodes, since a long sum or `elif` chain is a very deep tree."""
        pending = [node for node in nodes if node][::-1]
        while pending:
            node = pending.pop()
            if visit := getattr(_Finder, f"_{type(node).__name__}", None):
                pending += reversed(visit(self, node) or [])
            else:
                pending += reversed(list(ast.iter_child_nodes(node)))

    def _note(self, node: Any, name: str, call: ast.Call | None = None, known: str = "", imports: str = "") -> None:
        place = f"{self._units[self._here.unit].label}:{node.lineno}"
        use = Use(place, name, known, imports, call, self._here.guarded, self._here.in_function)
        self.found.append(((self._here.unit, node.lineno), use))

    def _resolve(self, node: ast.expr) -> tuple[str, str] | None:
        """The dotted name that `node` spells, and the part of it that its variable stands for."""
        steps = []
        while isinstance(node, ast.Attribute):
            steps.append(node.attr)
            node = node.value
        known = self._here.names.get(node.id) if isinstance(node, ast.Name) else None
        return (".".join([known, *reversed(steps)]), known) if known else None

    def _Import(self, node: ast.Import) -> None:
        for alias in node.names:
            root = alias.name.partition(".")[0]
            meaning = alias.name if alias.asname else root
            self._here.names[alias.asname or root] = meaning if root in _ROOTS else None
            if root in _ROOTS:
                self._note(alias, alias.name, imports=alias.name)

    def _ImportFrom(self, node: ast.ImportFrom) -> None:
        module = node.module or ""
        is_ours = not node.level and module.partition(".")[0] in _ROOTS
        for alias in node.names:
            if alias.name != "*":
                self._here.names[alias.asname or alias.name] = f"{module}.{alias.name}" if is_ours else None
            elif is_ours and not (found := look_up(module, module)).missing:
                self._here.names.update({name: f"{module}.{name}" for name in dir(found.value) if name[0] != "_"})
            if is_ours:
                self._note(alias, f"{module}.{alias.name}".removesuffix(".*"), imports=module)

    def _Name(self, node: ast.Name) -> None:
        if not isinstance(node.ctx, ast.Load):
            self._here.names[node.id] = None
        elif known := self._here.names.get(node.id):
            self._note(node, known, known=known)

    def _Attribute(self, node: ast.Attribute) -> list[ast.AST]:
        if isinstance(node.ctx, ast.Load) and (resolved := self._resolve(node)):
            self._note(node, resolved[0], known=resolved[1])
            return []
        return [node.value]

    def _Call(self, node: ast.Call) -> list[ast.AST]:
        if resolved := self._resolve(node.func):
            self._note(node, resolved[0], node, resolved[1])
            return [*node.args, *node.keywords]
        if isinstance(node.func, ast.Attribute):
            self._note(node, f".{node.func.attr}", node)
        return [node.func, *node.args, *node.keywords]

    def _Assign(self, node: ast.Assign) -> None:
        resolved = self._resolve(node.value)
        self._visit_all([node.value, *node.targets])
        for target in node.targets:
            if resolved and isinstance(target, ast.Name):
                self._here.names[target.id] = resolved[0]

    def _AnnAssign(self, node: ast.AnnAssign) -> list[ast.AST]:
        return [node.annotation, node.value, node.target] if node.value else [node.annotation]

    def _NamedExpr(self, node: ast.NamedExpr) -> list[ast.AST]:
        return [node.value, node.target]

    def _For(self, node: ast.For) -> list[ast.AST]:
        return [node.iter, node.target, *node.body, *node.orelse]

    def _Lambda(self, node: Function) -> list[ast.AST]:
        self._functions.append((node, self._here))
        return [node.args]

    def _FunctionDef(self, node: ast.FunctionDef) -> None:
        self._visit_all([*node.decorator_list, *self._Lambda(node), node.returns])
        self._here.names[node.name] = None

    def _ClassDef(self, node: ast.ClassDef) -> None:
        self._visit_all([*node.decorator_list, *node.bases, *node.keywords])
        with self._within(names=self._here.outer.new_child()):
            self._visit_all(node.body)
        self._here.names[node.name] = None

    def _ListComp(self, node: Any) -> None:
        results = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
        names = self._here.names.new_child()
        with self._within(names=names, outer=names):
            self._visit_all([part for loop in node.generators for part in (loop.iter, loop.target, *loop.ifs)])
            self._visit_all(results)

    def _Try(self, node: ast.Try) -> list[ast.AST]:
        """Code that expects a name to be missing has a second plan, and either plan may go unused."""
        guards = any(not handler.type or _words(handler.type) & _CATCHES_ABSENCE for handler in node.handlers)
        with self._within(guarded=self._here.guarded or guards):
            self._visit_all([*node.body, *node.orelse])
            tried = {name: meaning for name, meaning in self._here.names.maps[0].items() if meaning}
            self._visit_all(node.handlers)
        self._here.names.update({name: meaning for name, meaning in tried.items() if not look_up(meaning).missing})
        return [*node.finalbody]

    def _If(self, node: ast.If | ast.IfExp) -> list[ast.AST]:
        parts = list(ast.iter_child_nodes(node))
        if self._here.guarded or not any(word == "hasattr" or "version" in word.lower() for word in _words(node.test)):
            return parts
        with self._within(guarded=True):
            self._visit_all(parts)
        return []

    _AsyncFor = _For
    _AsyncFunctionDef = _FunctionDef
    _DictComp = _GeneratorExp = _SetComp = _ListComp
    _IfExp = _If


def _words(node: ast.AST) -> set[str]:
    """The variables and attributes that an expression names."""
    return {getattr(part, "id", None) or getattr(part, "attr", "") for part in ast.walk(node)}
