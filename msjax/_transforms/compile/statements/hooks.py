"""A function's code with a hook in each condition that may be a Tensor.

if a and b:           try:
    ...                   if site.term(variables, 0, a) and site.term(variables, 1, b):
                              ...
                      except Done:
                          pass
"""

import ast
import copy
import dis
import functools
import inspect
import types
from collections.abc import Sequence
from typing import Any

from msjax._core.parameter import Parameter
from msjax._core.tensor import Tensor
from msjax._transforms.compile.statements import source
from msjax._transforms.compile.statements.interpreter import maker_call
from msjax._transforms.compile.statements.items import Items
from msjax._transforms.compile.statements.numbers import size_as_number
from msjax._transforms.compile.statements.outline import VARIABLES, Outline, Step, cursor_name, simplify
from msjax._transforms.compile.statements.regions import Done, Region, enclosing_loops
from msjax._transforms.compile.statements.sites import Site
from msjax._transforms.compile.statements.syntax import Loop, assigned, mentioned

_SUSPENDS = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
_TESTS = frozenset(code for name, code in dis.opmap.items() if name.endswith(("IF_TRUE", "IF_FALSE")))
_SEES_VARIABLES = frozenset({"locals", "eval", "exec", "_getframe", "currentframe"})
_GIVE_BOOLS = frozenset({"isinstance", "issubclass", "hasattr", "callable", "len"})


def _may_be_tensor(term: ast.expr) -> bool:
    if isinstance(term, ast.Compare):
        is_plain = all(isinstance(op, ast.Is | ast.IsNot | ast.In | ast.NotIn) for op in term.ops)
        sides = [term.left, *term.comparators]
        is_text = any(isinstance(side, ast.Constant) and isinstance(side.value, str) for side in sides)
        return not (is_plain or is_text) and any(map(_may_be_tensor, sides))
    if isinstance(term, ast.Call) and isinstance(term.func, ast.Name):
        return term.func.id not in _GIVE_BOOLS
    return not isinstance(term, ast.Constant)


def _terms(test: ast.expr) -> list[ast.expr]:
    if isinstance(test, ast.BoolOp):
        return [term for value in test.values for term in _terms(value)]
    if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
        return _terms(test.operand)
    return [test] if _may_be_tensor(test) else []


def _is_range(node: ast.stmt) -> bool:
    call = maker_call(node.iter) if isinstance(node, ast.For) else None
    return call is not None and mentioned([call.func]) == {"range"} and any(map(_may_be_tensor, call.args))


def _blocks(node: ast.AST) -> list[tuple[ast.AST, str]]:
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        return []
    own = [(node, field) for field in ("body", "orelse", "finalbody") if hasattr(node, field)]
    return own + [(part, "body") for part in (*getattr(node, "handlers", ()), *getattr(node, "cases", ()))]


def _load(name: str) -> ast.Name:
    return ast.Name(name, ast.Load())


class _Hooking:
    """Finds the sites of one function, and writes copies of its statements that call them."""

    def __init__(self, code: types.CodeType, tree: ast.FunctionDef) -> None:
        self.outline = Outline(code, tree)
        self.sites: dict[ast.stmt, Site] = {}
        self.constants: dict[str, Any] = {}
        self._catchers: dict[int, type[Done]] = {}  # by the id of the statement or block that they skip
        self._followed: set[ast.For] = set()
        self._find(tree, tree.body, [])

    def _find(self, parent: ast.AST, block: list[ast.stmt], outer: list[Step]) -> None:
        for place, node in enumerate(block):
            trail = [Step(parent, block, place), *outer]
            terms = _terms(node.test) if isinstance(node, ast.If | ast.While) else []
            if (
                isinstance(node, ast.If | Loop)
                and (terms or _is_range(node))
                and (regions := self._regions(node, trail))
            ):
                self.sites[node] = Site(node, terms, trail, regions)
                if isinstance(node, ast.While):
                    self._trace_sizes_in(terms)
            for part, field in _blocks(node):
                self._find(part, getattr(part, field), trail)

    def _trace_sizes_in(self, terms: list[ast.expr]) -> None:
        """In an export, a loop up to an unknown size then depends on a traced number."""
        convert = ast.Attribute(self._constant(size_as_number), "__call__", ast.Load())
        for term in (term for term in terms if isinstance(term, ast.Compare)):
            sides = (ast.copy_location(ast.Call(convert, [side], []), side) for side in (term.left, *term.comparators))
            term.left, term.comparators = next(sides), list(sides)

    def _regions(self, node: ast.stmt, trail: Sequence[Step]) -> list[Region]:
        own = Region.around(self.outline, node, trail, with_loop=False)
        if own is None:
            return []
        regions, loop = [own], enclosing_loops(trail)[0]
        may_grow = isinstance(node, ast.If) and loop is not None and not isinstance(own.nodes[0], Loop)
        if may_grow and (wide := Region.around(self.outline, node, trail, with_loop=True)):
            regions.append(wide)
        for region in regions:
            region.done = self._catcher(node, trail, region)
            self._followed.update(step.parent for step in region.trail if isinstance(step.parent, ast.For))
        return regions

    def _catcher(self, node: ast.stmt, trail: Sequence[Step], region: Region) -> type[Done]:
        level = len(region.trail)
        if region.ends_turn or region.ends_function:
            skipped: object = trail[level - 1].block
        else:
            # Python allows only 20 nested `try`s, so a chain of `elif`s shares one.
            while isinstance(trail[level].parent, ast.If) and trail[level].place == len(trail[level].block) - 1:
                level += 1
            skipped = trail[level - 1].parent if level else node
        if id(skipped) not in self._catchers:
            self._catchers[id(skipped)] = type("Done", (Done,), {})
        return self._catchers[id(skipped)]

    def _constant(self, value: Any) -> ast.Constant:
        """`compile` takes no such constant, so text stands in for it."""
        name = f"\0{id(value)}"
        self.constants[name] = value
        return ast.Constant(name)

    def _call(self, site: Site, method: str, *operands: ast.expr) -> ast.expr:
        hook = ast.Attribute(self._constant(site), method, ast.Load())
        return ast.copy_location(ast.Call(hook, [_load(VARIABLES), *operands], []), operands[-1])

    def _test(self, test: ast.expr, site: Site) -> ast.expr:
        if test in site.terms:
            return self._call(site, "term", ast.Constant(site.terms.index(test)), test)
        if isinstance(test, ast.BoolOp):
            return ast.copy_location(ast.BoolOp(test.op, [self._test(value, site) for value in test.values]), test)
        if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
            return ast.copy_location(ast.UnaryOp(test.op, self._test(test.operand, site)), test)
        return test

    def _items(self, node: ast.For) -> ast.expr:
        call, make = maker_call(node.iter), ast.Attribute(self._constant(self), "items", ast.Load())
        operands = ([call.func, *call.args], call.keywords) if call else ([ast.Constant(None), node.iter], [])
        items: ast.expr = ast.copy_location(ast.Call(make, *operands), node.iter)
        if node in self.sites:
            items = self._call(self.sites[node], "items", items)
        return ast.copy_location(ast.NamedExpr(ast.Name(cursor_name(node), ast.Store()), items), node.iter)

    items = Items

    def _catching(self, skipped: object, statements: list[ast.stmt]) -> list[ast.stmt]:
        if id(skipped) not in self._catchers:
            return statements
        done = self._constant(self._catchers[id(skipped)])
        handler = ast.ExceptHandler(done, None, [ast.Pass()])
        if skipped is self.outline.tree.body:
            result = ast.Subscript(ast.Attribute(_load("<done>"), "args", ast.Load()), ast.Constant(0), ast.Load())
            handler = ast.ExceptHandler(done, "<done>", [ast.Return(result)])
        return [ast.copy_location(ast.Try(statements, [handler], [], []), statements[0])]

    def block(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        """A copy of `statements` with hooks."""
        return self._catching(statements, [each for node in statements for each in self.statement(node)])

    def statement(self, node: ast.stmt) -> list[ast.stmt]:
        """A copy of `node` with hooks."""
        made: Any = copy.copy(node)
        for field in ("handlers", "cases"):
            if hasattr(made, field):
                setattr(made, field, list(map(copy.copy, getattr(made, field))))
        for part, field in _blocks(made):
            setattr(part, field, self.block(getattr(part, field)))
        if isinstance(node, ast.For) and (node in self.sites or node in self._followed):
            made.iter = self._items(node)
        elif isinstance(node, ast.If | ast.While) and node in self.sites:
            made.test = self._test(node.test, self.sites[node])
        return self._catching(node, [made])

    def _starting_value(self, name: str, namespace: dict[str, Any]) -> ast.stmt:
        read = ast.Attribute(self._constant(functools.partial(_own_copy, namespace, name)), "__call__", ast.Load())
        return ast.Assign([ast.Name(name, ast.Store())], ast.Call(read, [], []))

    def function_body(self, updated_globals: Sequence[str], namespace: dict[str, Any]) -> list[ast.stmt]:
        """The whole function with hooks. A closure over all its variables puts them in cells, which pieces share."""
        tree = self.outline.tree
        names = mentioned(tree.body) | assigned(tree.body) | {cursor_name(loop) for loop in self._followed}
        names |= {cursor_name(node) for node in self.sites if isinstance(node, ast.For)}
        everything = ast.Tuple([_load(name) for name in sorted(names)], ast.Load())
        closure = ast.Assign([ast.Name(VARIABLES, ast.Store())], ast.Lambda(source.arguments(()), everything))
        docstring = tree.body[:1] if ast.get_docstring(tree) is not None else []
        prologue = [*(self._starting_value(name, namespace) for name in updated_globals), closure]
        return [*docstring, *(ast.copy_location(each, tree.body[0]) for each in prologue), *self.block(tree.body)]


def _own_copy(namespace: dict[str, Any], name: str) -> Any:
    value = namespace[name]
    return value if isinstance(value, Parameter) else copy.copy(value)


def _shadowing(code: types.CodeType, namespace: dict[str, Any]) -> set[str]:
    """The local variables that have the name of a global one."""
    count = code.co_argcount + code.co_kwonlyargcount
    count += bool(code.co_flags & inspect.CO_VARARGS) + bool(code.co_flags & inspect.CO_VARKEYWORDS)
    return {name for name in code.co_varnames[count:] if isinstance(namespace.get(name), Tensor | int | float)}


def _only_updated(tree: ast.FunctionDef, names: set[str]) -> list[str]:
    """Those that only the likes of `+=` assign. Python finds them unbound, but MindSpore starts from the global."""
    targets = {node.target for node in ast.walk(tree) if isinstance(node, ast.AugAssign)}
    stores = [node for node in ast.walk(tree) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)]
    return sorted((names & {node.id for node in stores}) - {node.id for node in stores if node not in targets})


def _with_constants(code: types.CodeType, replacements: dict[Any, Any]) -> types.CodeType:
    constants = (replacements.get(c, c) if isinstance(c, str | types.CodeType) else c for c in code.co_consts)
    return code.replace(co_consts=tuple(constants))


def _is_candidate(code: types.CodeType, shadows_globals: bool) -> bool:
    has_sites = shadows_globals or "range" in code.co_names or not _TESTS.isdisjoint(code.co_code[::2])
    variables = (*code.co_varnames, *code.co_cellvars, *code.co_freevars)
    is_mangled = any("__" in name[1:-2] for name in variables if name.startswith("_"))
    is_plain = not (code.co_flags & _SUSPENDS or is_mangled) and _SEES_VARIABLES.isdisjoint(code.co_names)
    return has_sites and is_plain and code.co_name.isidentifier()


def _hooked(code: types.CodeType, namespace: dict[str, Any], nested: list[types.CodeType]) -> types.CodeType | None:
    shadowing = _shadowing(code, namespace)
    tree = source.definition(code, namespace) if _is_candidate(code, bool(shadowing)) else None
    if tree is None or (plain := source.recompiled(code, tree)) is None:
        return None
    updated_globals = _only_updated(tree, shadowing)
    simplify(tree, code)
    hooking = _Hooking(code, tree)
    if not (hooking.sites or updated_globals):
        return None
    inner = dict(zip(source.nested_code(plain), nested, strict=True))
    outline = hooking.outline
    outline.with_hooks = hooking.statement
    outline.finished = lambda made: _with_constants(made, {**hooking.constants, **inner})
    try:
        made = source.compile_like(code, tree.args, hooking.function_body(updated_globals, namespace), code.co_freevars)
    except SyntaxError:  # its blocks are nested too deeply
        return None
    return outline.finished(made) if made.co_freevars == code.co_freevars else None


@functools.lru_cache(maxsize=4096)
def _memory(code: types.CodeType, filename: str) -> list[types.CodeType]:
    """Code objects compare equal whatever their files."""
    return []


def with_hooks(code: types.CodeType, namespace: dict[str, Any]) -> types.CodeType:
    """The code to run in place of `code` while tracing. That is `code` itself, if it needs or can have no hooks."""
    memory = _memory(code, code.co_filename)
    if not memory:
        before = source.nested_code(code)
        nested = [with_hooks(each, namespace) for each in before]
        changed = {old: new for old, new in zip(before, nested, strict=True) if old is not new}
        made = _hooked(code, namespace, nested) or (_with_constants(code, changed) if changed else code)
        memory.append(made)
        _memory(made, code.co_filename)[:] = [made]
    return memory[0]
