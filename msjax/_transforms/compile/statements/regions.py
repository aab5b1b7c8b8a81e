"""What has to be compiled together with a statement: all that its jumps may skip."""

import ast
import functools
import types
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Any

from msjax._core.tracked import is_tracked
from msjax._support.errors import Uncompilable
from msjax._transforms.compile.statements.outline import Outline, Step
from msjax._transforms.compile.statements.syntax import (
    RESULT,
    RETURN,
    SOME_JUMP,
    Jump,
    Loop,
    assigned,
    jumps_out_of,
    own_nodes,
    subscripted,
)
from msjax._transforms.compile.statements.variables import Variables


class Done(BaseException):
    """Skips the statements that the interpreter has run. It has the function's result, if they include its end."""


def enclosing_loops(trail: Sequence[Step]) -> list[Loop | None]:
    """For each level of `trail`, and one more, the loop that a `break` there would leave."""
    bodies = [parent if isinstance(parent, Loop) and block is parent.body else None for parent, block, _ in trail]
    return [next(filter(None, bodies[level:]), None) for level in range(len(trail) + 1)]


class Region:
    """A statement, and the rest of the statements around it as far as `trail` leads, from the inside out."""

    def __init__(self, outline: Outline, nodes: list[ast.stmt], trail: Sequence[Step], *, ends_turn: bool) -> None:
        self.outline, self.nodes, self.trail = outline, nodes, trail
        self.ends_turn = ends_turn
        """Whether it stops at the end of a loop's body, and leaves the later turns to Python."""
        self.ends_function = bool(trail) and isinstance(trail[-1].parent, ast.FunctionDef)
        self.done = Done
        """What the function catches at the end of the region."""

    @classmethod
    def around(cls, outline: Outline, node: ast.stmt, trail: Sequence[Step], *, with_loop: bool) -> "Region | None":
        """The smallest one, or with the loop around `node`. There is none if it would pass a `with` or a `try`."""
        loops = enclosing_loops(trail)
        nodes, jumps, level = [node], jumps_out_of([node], loops[0]), 0
        if with_loop:
            jumps.add(Jump(ast.Break, loops[0]))
        while jumps:
            parent, block, place = trail[level]
            if not isinstance(parent, ast.If | Loop | ast.FunctionDef):
                return None
            nodes += block[place + 1 :]
            jumps |= jumps_out_of(block[place + 1 :], loops[level])
            level += 1
            if isinstance(parent, ast.FunctionDef):
                break
            if isinstance(parent, Loop) and block is parent.body:
                if jumps == {Jump(ast.Continue, parent)}:
                    return cls(outline, nodes, trail[:level], ends_turn=True)
                nodes, jumps = [parent], jumps_out_of([parent], loops[level])
        return cls(outline, nodes, trail[:level], ends_turn=False)

    @functools.cached_property
    def jumps(self) -> list[Jump]:
        """Those that may happen in it."""
        nodes = [*own_nodes(self.nodes), *(step.parent for step in self.trail)]
        loops = dict.fromkeys(node for node in nodes if isinstance(node, Loop))
        jumps = [(Jump(kind, loop), loop) for loop in loops for kind in (ast.Break, ast.Continue)]
        return [SOME_JUMP, RETURN, *(jump for jump, loop in jumps if jump in jumps_out_of(loop.body, loop))]

    @functools.cached_property
    def changing(self) -> list[str]:
        """The variables that it may assign to."""
        code, names = self.outline.code, assigned(self.nodes)
        own = {*code.co_varnames, *code.co_cellvars}.difference(code.co_freevars)
        if shared := names - own:
            raise Uncompilable(f"it assigns to `{min(shared)}`, which is not a local variable")
        return [*sorted((names | subscripted(self.nodes)) & own), RESULT]

    def needed_afterwards(self) -> Iterable[Hashable]:
        """The variables that may be read once it is over."""
        live = self.outline.liveness
        if self.ends_function:
            return live.at[RETURN]
        last: Any = self.trail[-1].parent if self.trail else self.nodes[0]
        return live.at[Jump(ast.Continue, last)] if self.ends_turn else live.after[last]

    @functools.cached_property
    def _uses(self) -> tuple[types.CodeType, dict[str, set[str] | None]]:
        """Code with all its names, and for each name the attributes of it, if only those are used."""
        nodes = [each for node in self.nodes for each in ast.walk(node)]
        attributes = {id(node.value): node.attr for node in nodes if isinstance(node, ast.Attribute)}
        uses: dict[str, set[str] | None] = {}
        for node in nodes:
            if isinstance(node, ast.Name):
                known = uses.get(node.id, set())
                uses[node.id] = None if known is None or id(node) not in attributes else known | {attributes[id(node)]}
        imports = [node for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)]
        return self.outline.naming(uses, attributes.values(), imports), uses

    def reachable(self, variables: Variables, namespace: dict[str, Any]) -> Iterator[Any]:
        """The objects through which it gets at all others."""
        code, uses = self._uses
        yield types.FunctionType(code, namespace)
        for name, attributes in uses.items():
            value = variables[name]
            # A statement that calls one child of a Cell cannot reach the others.
            if is_tracked(value) and attributes and not any(_is_computed(value, each) for each in attributes):
                yield from (getattr(value, each, None) for each in sorted(attributes))
            else:
                yield value


def _is_computed(owner: object, name: str) -> bool:
    return name.startswith("__") or hasattr(type(owner), name)
