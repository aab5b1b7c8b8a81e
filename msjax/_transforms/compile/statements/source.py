"""The syntax tree of a running function, and code that is compiled from trees as if it stood in that function."""

import __future__

import ast
import dis
import itertools
import linecache
import warnings
from collections.abc import Iterable
from types import CodeType
from typing import Any

# These depend on whether the rest of the file imports a name, which changes how its attributes are called.
_CALL_HELPERS = ("PUSH_NULL", "EXTENDED_ARG", "NOP")
_JUMPS = frozenset(dis.hasjrel + dis.hasjabs)


def nested_code(code: CodeType) -> list[CodeType]:
    """That of the functions, classes and comprehensions which stand directly in `code`."""
    return [constant for constant in code.co_consts if isinstance(constant, CodeType)]


def arguments(names: Iterable[str]) -> ast.arguments:
    """Plain parameters with these names."""
    return ast.arguments([], [ast.arg(name) for name in names], None, [], [], None, [])


def _class_of(code: CodeType) -> str | None:
    pairs = reversed(list(itertools.pairwise(code.co_qualname.split("."))))
    return next((outer for outer, inner in pairs if "<locals>" not in (outer, inner)), None)


def compile_like(code: CodeType, parameters: ast.arguments, body: list[ast.stmt], free: Iterable[str]) -> CodeType:
    """A function with the name, the file and the class of `code`, which finds the `free` names in its closure."""
    owner = _class_of(code)
    # The names of these wrappers must hide no global. Leading underscores do not count when Python mangles names.
    inner = "def _function_(): pass" if owner is None else f"class _____{owner}:\n  def _function_(): pass"
    module: Any = ast.parse(f"def outer():\n {inner}")
    module.body[0].args = arguments(free)
    function = module.body[0].body[0] if owner is None else module.body[0].body[0].body[0]
    function.args, function.body = parameters, body
    function.lineno = function.end_lineno = code.co_firstlineno
    flags = code.co_flags & __future__.annotations.compiler_flag
    with warnings.catch_warnings(action="ignore"):  # they were shown when the file was compiled
        made = compile(ast.fix_missing_locations(module), code.co_filename, "exec", flags, dont_inherit=True)
    for _ in range(2 if owner is None else 3):
        made = nested_code(made)[-1]
    return made.replace(co_name=code.co_name, co_qualname=code.co_qualname)


def _last_line(code: CodeType) -> int:
    return max(last or code.co_firstlineno for _, last, _, _ in code.co_positions())


def _parsed(code: CodeType, namespace: dict[str, Any]) -> ast.stmt:
    """Only the function's own lines are parsed, since a library's files are long."""
    lines, start, end = linecache.getlines(code.co_filename, namespace), code.co_firstlineno - 1, _last_line(code)
    margin = len(lines[start]) - len(lines[start].lstrip())
    while end < len(lines) and (lines[end][: margin + 1].isspace() or lines[end].lstrip()[:1] in "#)]}"):
        end += 1
    text = "".join(lines[start:end])
    with warnings.catch_warnings(action="ignore"):
        tree: Any = ast.parse("\n" * (start - 1) + "if 1:\n" + text if margin else "\n" * start + text)
    return tree.body[0].body[0] if margin else tree.body[0]


def _meaning(code: CodeType) -> list[Any]:
    steps: list[dis.Instruction] = []
    places = {}
    for step in dis.get_instructions(code):
        places[step.offset] = len(steps)
        if step.opname not in _CALL_HELPERS:
            steps.append(step)

    def operand(step: dis.Instruction) -> Any:
        if isinstance(step.argval, CodeType):
            return _meaning(step.argval)
        return places[step.argval] if step.opcode in _JUMPS else (type(step.argval), step.argval)

    signature = code.co_varnames, code.co_freevars, code.co_argcount, code.co_kwonlyargcount
    return [signature, *((step.opname.replace("LOAD_METHOD", "LOAD_ATTR"), operand(step)) for step in steps)]


def definition(code: CodeType, namespace: dict[str, Any]) -> ast.FunctionDef | None:
    """The `def` of `code`, or `None` if its source is missing."""
    try:
        tree = _parsed(code, namespace)
    except (IndexError, SyntaxError, ValueError):
        return None
    return tree if isinstance(tree, ast.FunctionDef) and tree.name == code.co_name else None


def recompiled(code: CodeType, tree: ast.FunctionDef) -> CodeType | None:
    """The code of `tree`, if it does just what `code` does. The file may have changed since it was imported."""
    try:
        again = compile_like(code, tree.args, tree.body, code.co_freevars)
    except SyntaxError:
        return None
    return again if _meaning(again) == _meaning(code) else None
