"""A function's statements, each of which can be run by itself on the function's variables."""

import ast
import copy
import functools
import types
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from msjax._support import rebinding
from msjax._transforms.compile.statements import source
from msjax._transforms.compile.statements.syntax import Liveness, Loop, mentioned

VARIABLES = "<variables>"
"""The local of a rewritten function that holds a closure over all its other variables."""


class Step(NamedTuple):
    """One level on the way from a function down to one of its statements."""

    parent: ast.AST
    block: list[ast.stmt]
    place: int


class Outline:
    """What the interpreter needs of one function. Pieces are compiled only once a statement is diverted."""

    def __init__(self, code: types.CodeType, tree: ast.FunctionDef) -> None:
        self.code, self.tree = code, tree
        self.with_hooks: Callable[[ast.stmt], list[ast.stmt]] = lambda statement: [statement]
        self.finished: Callable[[types.CodeType], types.CodeType] = lambda code: code
        self._pieces: dict[ast.AST, types.CodeType] = {}

    @functools.cached_property
    def liveness(self) -> Liveness:
        """Which variables are needed where."""
        return Liveness(self.tree.body)

    def piece(self, node: ast.AST, variables: Sequence[str]) -> types.CodeType:
        """A function that runs a statement, gives an expression's value, or assigns its argument to a target."""
        if node not in self._pieces:
            is_target = isinstance(getattr(node, "ctx", None), ast.Store)
            if isinstance(node, ast.expr):
                single = ast.Assign([node], ast.Name("<item>", ast.Load())) if is_target else ast.Return(node)
                body: list[ast.stmt] = [ast.copy_location(single, node)]
            else:
                assert isinstance(node, ast.stmt)
                body = self.with_hooks(node)
            declared = ast.copy_location(ast.Nonlocal(list(variables)), node)
            parameters = source.arguments(["<item>"] if is_target else [])
            code = self.finished(source.compile_like(self.code, parameters, [declared, *body], variables))
            rebinding.own_variables[code] = frozenset(variables).difference(self.code.co_freevars)
            self._pieces[node] = code
        return self._pieces[node]

    def naming(self, names: Iterable[str], attributes: Iterable[str], imports: Sequence[ast.stmt]) -> types.CodeType:
        """Code that mentions these attributes and imports, and those of the `names` that are globals."""
        variables = {*self.code.co_varnames, *self.code.co_cellvars, *self.code.co_freevars, "super"}
        terms: list[ast.expr] = [ast.Name(name, ast.Load()) for name in names if name not in variables]
        terms += [ast.Attribute(ast.Constant(None), name, ast.Load()) for name in attributes]
        body = [*imports, ast.Expr(ast.Tuple(terms, ast.Load()))]
        return source.compile_like(self.code, source.arguments(()), body, ())


def cursor_name(loop: Loop) -> str:
    """The local of a rewritten function that says how far a `for` has come."""
    return f"<items {loop.lineno} {loop.col_offset}>"


class _Simplifier(ast.NodeTransformer):
    def __init__(self, tree: ast.FunctionDef, code: types.CodeType) -> None:
        parameters = [*tree.args.posonlyargs, *tree.args.args]
        self._self = parameters[0].arg if parameters and "__class__" in code.co_freevars else None

    def visit_FunctionDef(self, node: ast.AST) -> ast.AST:
        return node

    visit_AsyncFunctionDef = visit_Lambda = visit_ClassDef = visit_FunctionDef
    visit_ListComp = visit_SetComp = visit_DictComp = visit_GeneratorExp = visit_FunctionDef

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if self._self and not node.args and mentioned([node.func]) == {"super"} and isinstance(node.func, ast.Name):
            node.args = [ast.copy_location(ast.Name(name, ast.Load()), node) for name in ("__class__", self._self)]
        return self.generic_visit(node)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        return (
            node if node.value is None else self.visit(ast.copy_location(ast.Assign([node.target], node.value), node))
        )

    def visit_Assign(self, node: ast.Assign | ast.AugAssign | ast.Return) -> ast.AST:
        is_read_first = isinstance(node, ast.AugAssign) and not isinstance(node.target, ast.Name)
        if is_read_first or not isinstance(choice := node.value, ast.IfExp):
            return self.generic_visit(node)
        sides = copy.copy(node), copy.copy(node)
        sides[0].value, sides[1].value = choice.body, choice.orelse
        return self.generic_visit(ast.copy_location(ast.If(choice.test, [sides[0]], [sides[1]]), node))

    visit_AugAssign = visit_Return = visit_Assign


def simplify(tree: ast.FunctionDef, code: types.CodeType) -> None:
    """Spell out what a statement could not do in a function of its own, and make `x = a if t else b` an `if`."""
    tree.body = list(map(_Simplifier(tree, code).visit, tree.body))
