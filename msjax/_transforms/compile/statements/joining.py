"""Branches and loops whose bodies assign to a function's variables."""

import contextlib
import functools
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from msjax._core.scope import MISSING, current
from msjax._core.tensor import Tensor
from msjax._support.errors import Uncompilable
from msjax._transforms.compile import control
from msjax._transforms.compile.capture import Capture
from msjax._transforms.compile.effects import Surroundings, is_foreign
from msjax._transforms.compile.program import Program
from msjax._transforms.compile.statements.numbers import TracedNumber, tensor_of
from msjax._transforms.compile.statements.regions import Region
from msjax._transforms.compile.statements.syntax import Loop, Names, assigned, inspected
from msjax._transforms.compile.statements.variables import Layout, Values, Variables

Body = Callable[[], Iterable[Hashable]]
"""Runs some code, and names the variables that are needed afterwards."""

_BOOL = np.dtype(bool)
_MOST_TRACES = 8  # of a loop's body; each finds more variables that change


def _layout_of(program: Program) -> Layout:
    layout: Layout = program.output_types.result.unpack()[0]
    return layout


@contextlib.contextmanager
def _by_itself() -> Iterator[None]:
    """Keep the errors and the unfinished lines of code that may never run from the code around it."""
    try:
        yield
    except Exception as error:
        raise Uncompilable(f"it may raise {type(error).__name__}: {error}") from error
    finally:
        current().capture.printer.emit()


class Joiner:
    """Traces code ahead, and makes its assignments as far as it turns out to run."""

    def __init__(self, region: Region, variables: Variables, namespace: dict[str, Any]) -> None:
        self.jumps = region.jumps
        self.branch_count = 0
        self._region, self._variables, self._namespace = region, variables, namespace
        self._changing, self._has_looped = [*region.changing, *region.jumps], False
        self._surroundings: Surroundings | None = None
        self._in_loop, self._widens = False, current().abstract

    @contextlib.contextmanager
    def _tentatively(self, names: Iterable[Hashable], *, in_loop: bool = False) -> Iterator[Values]:
        """Whatever is done inside to variables or to Python's objects is undone."""
        if current().compiling:
            current().capture.printer.emit()
        before, settings = self._variables.of(names), (self._surroundings, self._in_loop)
        cells = [self._variables.cells[name] for name in before if name in self._variables.cells]
        roots = [*self._region.reachable(self._variables, self._namespace), *before.values()]
        self._surroundings = Surroundings(roots, cells, self._surroundings)
        self._in_loop |= in_loop
        try:
            with self._surroundings.untouched():
                yield before
        finally:
            self._surroundings, self._in_loop = settings
            self._variables.update(before)

    def _values(self, names: Iterable[Hashable], needed: Iterable[Hashable]) -> Values:
        needed = set(needed)
        return self._variables.of(name for name in names if name in needed)

    def _described(self, values: Values) -> tuple[Layout, list[Tensor]]:
        assert self._surroundings is not None
        layout = Layout.of(values, self._surroundings.has)
        return layout, layout.leaves(values, is_captured=True)

    def _captured(self, capture: Capture, body: Body, before: Values) -> Program:
        def run(_: list[Tensor]) -> tuple[Layout, list[Tensor]]:
            self._variables.update(before)
            with _by_itself():
                return self._described(self._values(before, body()))

        return capture.trace_program(run, ())

    @functools.cached_property
    def _inspected(self) -> Names:
        return inspected(self._region.outline.tree.body, lambda name: is_foreign(self._namespace.get(name)))

    def _merged(self, one: Layout, other: Layout, *, widens: bool) -> Layout:
        layout = one.merged(other, in_loop=self._in_loop, widens=widens)
        numbers = [name for name in layout.numbers() if isinstance(name, str)]
        if numbers and (names := self._inspected.intersection(numbers)):
            raise Uncompilable(f"`{min(names)}` has to stay one of Python's own numbers")
        return layout

    def whole(self, body: Body, *, is_nested: bool) -> Callable[[], None]:
        """Trace all the code, and give what carries it out. Until then nothing has changed."""
        scope = current()
        capture = Capture(scope)
        with capture.capture.looking_ahead():
            with self._tentatively(self._changing) as before:
                program = self._captured(capture, body, before)
            if program.jaxpr.effects and scope.abstract and not is_nested:
                raise Uncompilable("it prints, which under `vmap` it would do whatever the condition")
            # What follows may need a number as Python's own, which it stays if each path is traced by itself.
            is_loop = isinstance(self._region.nodes[0], Loop)
            may_trace = self._has_looped or is_nested or (is_loop and not scope.abstract)
            if not may_trace and any(type(before[name]) is not TracedNumber for name in _layout_of(program).numbers()):
                raise Uncompilable("its branches give different Python numbers")
            run = control.inlined(program)

        def finish() -> None:
            layout, leaves = run()
            self._variables.update(layout.values(leaves))

        return finish

    def either(self, truth: Any, if_true: Body, if_false: Body, own: Sequence[Hashable] = ()) -> None:
        """Run one of two bodies. They may also assign to some variables of their `own`."""
        if type(truth) is bool:
            (if_true if truth else if_false)()
            return
        condition = tensor_of(truth, _BOOL)
        self._variables.update(dict.fromkeys(own, MISSING))
        with self._tentatively([*self._changing, *own]) as before:
            programs = [self._captured(Capture(current(), reached=(condition, True)), if_true, before)]
            programs.append(self._captured(Capture(current(), reached=(condition, False)), if_false, before))
        first, second = map(_layout_of, programs)
        layout = self._merged(first, second, widens=self._in_loop)
        self.branch_count += 1
        leaves = control.either(current(), condition._read(), programs, lambda r: layout.leaves(r[0].values(r[1])))
        self._variables.update(layout.values(leaves))

    def repeat(self, node: Loop, going: Any, turn: Callable[[], Any], needed: Body, own: Sequence[Hashable]) -> None:
        """Run `turn` while it gives true, if `going` to begin with."""
        widens = self._widens or self._in_loop
        with current().capture.looking_ahead(), self._tentatively([*self._changing, *own], in_loop=True) as before:
            start = self._values(before, needed())
            layout = Layout.of(start, lambda _: True, is_start=True)

            def run(given: list[Tensor]) -> tuple[Layout, list[Tensor], Tensor]:
                self._variables.update(before | layout.values(given[:-1]))
                with _by_itself():
                    goes_on = tensor_of(turn(), _BOOL)
                return *self._described(self._values(before, needed())), goes_on

            counted = current().capture.operations
            for _ in range(_MOST_TRACES):
                current().capture.operations = counted
                first = [*layout.leaves(start), tensor_of(going, _BOOL)]
                try:
                    program = control.trace_turn(run, first)
                except Uncompilable as error:  # a counter's first values may be wrong for code that they never reach
                    fixed, layout = layout, layout.with_varying_numbers({*assigned([node]), *own})
                    if layout == fixed or not isinstance(error.__cause__, IndexError | ZeroDivisionError):
                        raise
                    continue
                wider = self._merged(layout, _layout_of(program), widens=widens)
                if wider == layout:
                    break
                layout = wider
            else:
                raise Uncompilable("what the loop changes does not settle")
        last = control.repeat(program, first, lambda r: [*layout.leaves(r[0].values(r[1])), r[2]])
        self._variables.update(layout.values(last[:-1]))
        self._has_looped = True
