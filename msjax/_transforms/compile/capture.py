"""Tracing a function once, and finding out on the way which state it reads and writes."""

import collections
import contextlib
import enum
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import jax

from msjax._backend import extend, tracing
from msjax._core import faults
from msjax._core.scope import Scope, current
from msjax._core.tensor import Tensor, wrap
from msjax._support import errors
from msjax._transforms.compile import rolling
from msjax._transforms.compile.bystanders import Place
from msjax._transforms.compile.executable import Condition
from msjax._transforms.compile.guards import Guards, holds_tensors
from msjax._transforms.compile.printer import Printer
from msjax._transforms.compile.program import TWO_NAMES, Outputs, Program, is_changed_under_another_name
from msjax._transforms.compile.recording import Pending, Recording
from msjax._transforms.compile.wide import Arguments, WideProgram
from msjax._transforms.lift import Changes
from msjax._transforms.paths import Route, explore
from msjax._transforms.tree import join, pack, plain_values, split

OPERATION_BUDGET = 16_000
"""Those of a program with its gradient, where the body of a rolled loop counts once."""
_MOST_TRACED = 200_000
_ADVICE = "ops.Scan or ops.ForiLoop would compile"
_QUICK, _QUICK_PER_INPUT = 1500, 60  # operations; more are repeats of some loop, and take minutes to compile
MOST_PATHS = 16
_MOST_REPEATS = 4  # a line that asks more often is taken for a loop, whose every length would be a program

Reached = tuple[Tensor, bool]


class Strictness(enum.IntEnum):
    """Which graph breaks are errors."""

    LAX = enum.auto()  # none
    SYNTAX = enum.auto()  # all but those of an operation whose result's shape depends on values, as in MindSpore
    FULL = enum.auto()  # all


class Capture(Scope):
    """A scope in which the first read of anything older becomes an input of the program.

    If it traces an actual call, it knows the values of those inputs. An `if` on a Tensor then takes the path of that
    call, and code that cannot be compiled `stop`s the recording and goes on eagerly. So Python runs only once.
    """

    def __init__(
        self,
        parent: Scope,
        route: Route | None = None,
        *,
        is_call: bool = False,
        reached: Reached | None = None,
        wide: Arguments | None = None,
    ) -> None:
        super().__init__(parent)
        self.abstract = parent.abstract or not is_call or wide is not None  # no rank has all the values
        self.wide_call, self.has_gradients = wide, False
        self.has_fallback, self.no_grad = True, parent.no_grad and not is_call
        self.capture = parent.capture if parent.compiling else self
        self.printer = Printer()
        self.guards = Guards()
        self.never_donated: set[Tensor] = set()
        self.may_choose, self.strictness = True, Strictness.LAX if is_call else Strictness.FULL
        self.undoes_faulty_calls = is_call
        self.may_postpone = self.is_postponed = False
        """Whether it may stop, and has, because compiling would pay back only after many calls."""
        self.broken: set[type] = set()
        """The classes of the Cells within whose calls it has stopped."""
        self.stopped_by: tuple[str | None, tuple[str, int]] | None = None
        """Why and where the recording has stopped. A stop that nobody needs to hear of has no reason."""
        self.originals: list[Tensor] = []
        """The arguments, and the Tensors found in attributes. Later calls may have others, so each has a stand-in."""
        self.reached = reached
        """For a branch or a loop's step, the condition and the answer to it on which it runs."""
        self.obstacles: dict[tuple[str, int], str] = {}
        """By line, why a statement on a traced Tensor could not be compiled as a whole."""
        self.operations = 0
        self._is_looking_ahead = False
        self._found_in: dict[Tensor, tuple[Tensor, object, str, Any]] = {}
        self._is_differentiated = is_call and parent.differentiating is not None
        self._is_call, self.route = is_call, route
        self._recording = Recording(extend.current_trace())
        self._state: dict[Tensor, Pending] = {}
        self._stand_ins: list[tuple[Tensor, Pending]] = []
        self._conditions: list[Condition] = []
        self._answers: dict[int, tuple[Any, bool]] = {}
        self._asked = collections.Counter[tuple[str, int]]()

    @property
    def is_recording(self) -> bool:
        """Whether it has not stopped."""
        return not self._recording.passive

    def stop(self, reason: str | None, place: tuple[str, int] | None = None, *, is_for_shape: bool = False) -> None:
        """Compute what has been traced so far, and go on eagerly."""
        if not self.is_recording:
            return
        tolerated = Strictness.SYNTAX if is_for_shape else Strictness.LAX
        if self._is_looking_ahead or self.wide_call or (reason is not None and self.strictness > tolerated):
            raise errors.Uncompilable(reason or "a gradient in it needs Python")
        self.stopped_by = reason, place or errors.caller_line()
        self.printer.forget_lines()
        self._recording.stop()
        jax.effects_barrier()

    def allow_python_backward(self) -> None:
        """Stop if the call is being differentiated from outside, for code whose gradient needs Python on every pass."""
        if self._is_differentiated or self._is_looking_ahead:
            self.stop(None)

    @contextlib.contextmanager
    def looking_ahead(self) -> Iterator[None]:
        """Trace code that may never run. It cannot stop the recording, and if it fails its operations do not count."""
        before, self._is_looking_ahead, count = self._is_looking_ahead, True, self.operations
        try:
            yield
        except BaseException:
            self.operations = count
            raise
        finally:
            self._is_looking_ahead = before

    def noted(self, function: Callable[..., Any], scope: Scope) -> Callable[..., Any]:
        """`function`, which is about to be traced. This gives up on a trace that may never end."""
        self.operations += 1
        if self.operations == _MOST_TRACED + 1:
            self.stop(f"it has more than {_MOST_TRACED} operations; {_ADVICE}")
        return function

    def nonzero_rows(self, tensor: Tensor, scope: Scope) -> None:
        """A program has fixed shapes."""

    def _weigh(self, steps: rolling.Rolled) -> None:
        size = rolling.size_of(steps)
        if size > OPERATION_BUDGET:
            self.stop(f"it unrolls into more than {OPERATION_BUDGET} operations; {_ADVICE}")
        elif self.may_postpone and size > _QUICK + _QUICK_PER_INPUT * len(self._recording.inputs):
            self.is_postponed = True
            self.stop(None)

    def watch(self, owner: object, name: str) -> None:
        """Trace again once this attribute of a plain object has another value."""
        self.guards.places.append(Place(owner, name, getattr(owner, name)))

    def choose(self, tensor: Tensor) -> bool:
        """The truth of a traced Tensor in this call. The program then applies to the calls in which it is the same."""
        key = tracing.bare(tensor._read())
        if id(key) in self._answers:
            return self._answers[id(key)][1]
        line = errors.caller_line()
        obstacle = f", and {self.obstacles[line]}" if line in self.obstacles else ""
        self._asked[line] += 1
        if self._asked[line] > _MOST_REPEATS:
            self.stop(f"a `while`, or an `if` in a loop, depends on a Tensor's value{obstacle}")
        elif not self.may_choose or len(self._conditions) == MOST_PATHS:
            self.stop(f"`if`s on Tensors' values have taken more than {MOST_PATHS} paths{obstacle}")
        else:
            truth = tracing.bare(tensor.astype(bool)._read())
            condition = Condition(self._recording.jaxpr(self._recording.inputs, [truth], with_effects=False))
            if condition.is_repeatable:
                self._conditions.append(condition)
                condition.answer = condition.holds_for(self._recording.given)
                return self._answers.setdefault(id(key), (key, condition.answer))[1]
            self.stop("a condition depends on a collective, a callback or a value that JAX is tracing")
        return bool(tensor)

    def _input_for(self, tensor: Tensor) -> Pending:
        with self.parent.resumed():
            array = tensor._stored(self.parent)
        return self._recording.new_input(array.aval, array)

    def discover(self, tensor: Tensor) -> Any:
        value = self._state.get(tensor)
        if value is None:
            value = self._state[tensor] = self._input_for(tensor)
        self.values.setdefault(tensor, value)
        return value

    def discover_attribute(self, owner: object, name: str) -> Any:
        value = self.parent.attribute(owner, name)
        guards = self.guards if self.is_recording else Guards()  # only what led to a stop can make it needless
        if holds_tensors(value):
            originals, skeleton = split(value, keep_parameters=True)
            guards.add_slot(owner, name, skeleton)
            stand_ins = list(map(self._stand_in, originals))
            value = join(skeleton, stand_ins)
            for stand_in, original in zip(stand_ins, originals, strict=True):
                self._found_in[stand_in] = original, owner, name, value
        else:
            guards.add_setting(owner, name, value)
        self.attributes[id(owner), name] = value
        return value

    def attribute_behind(self, tensor: Tensor) -> Tensor | None:
        """What `tensor` stands for, if it was found in an attribute that has not been assigned since."""
        if tensor not in self._found_in:
            return None
        original, owner, name, value = self._found_in[tensor]
        return original if current().attribute(owner, name) is value else None

    def _stand_in(self, original: Tensor) -> Tensor:
        value = self._input_for(original)
        self.originals.append(original)
        self._stand_ins.append((wrap(value, Tensor, self), value))
        return self._stand_ins[-1][0]

    def original_of(self, tensor: Tensor) -> Tensor:
        """What `tensor` stands in for, or else itself."""
        pairs = zip(self._stand_ins, self.originals, strict=True)
        return next((original for (stand_in, _), original in pairs if stand_in is tensor), tensor)

    @contextlib.contextmanager
    def _running(self) -> Iterator[None]:
        listening = self.printer.listening() if self.capture is self else contextlib.nullcontext()
        try:
            with listening, extend.in_trace(self._recording), self.entered():
                try:
                    yield
                except Exception as error:
                    if self._conditions or (self._is_call and self.printer.shows_in(error.args)):
                        self.stop(None)  # the call has really got here, so what it says can have its values
                        error.args = tuple(map(self.printer.filled, error.args))
                    raise
        except errors.Uncompilable:
            self.guards.undo_mutations()
            raise
        finally:
            self._recording.close()
            self._state, self._stand_ins, self._answers, self._found_in, self.reached = {}, [], {}, {}, None

    def trace_call(
        self, body: Callable[[list[Tensor]], Any], arguments: Sequence[Tensor], afterwards: Callable[[], None]
    ) -> Program | Outputs:
        """The program of `body(arguments)`. If the recording has stopped, that has run, and these are its outputs."""
        with self._running():
            stand_ins = list(map(self._stand_in, arguments))
            result = explore(self, lambda: body(stand_ins))
            if mutated := self.guards.mutated():
                self.stop(f"the list or dict {mutated} is changed in place")
                self.guards.ignore_items()
            if self.printer.shows_in(plain_values(split(result)[1])):
                self.stop("it returns text that shows a Tensor")
                result = jax.tree.map(self.printer.filled, result, is_leaf=lambda node: isinstance(node, Tensor))
            afterwards()
            outputs = self._outputs(result)
            if is_changed_under_another_name(outputs, list(self._state), self.originals):
                raise errors.Uncompilable(TWO_NAMES)
            self._weigh(steps := self._recording.rolled(jax.tree.leaves(outputs)))
            if self.is_recording:
                return self._program(outputs, steps)
            return jax.tree.map(tracing.settled, outputs)

    def trace_program(self, body: Callable[[list[Tensor]], Any], avals: Sequence[Any]) -> Program:
        """The program of a branch or of a loop's step, which is given a Tensor for each of `avals`."""
        with self._running():
            inputs = [self._recording.new_input(aval) for aval in avals]
            self._stand_ins = [(wrap(value), value) for value in inputs]
            arguments = [tensor for tensor, _ in self._stand_ins]
            result = explore(self, lambda: body(arguments), self.route)
            if mutated := self.guards.mutated():
                raise errors.Uncompilable(f"the list or dict {mutated} is changed in place")
            return self._program(self._outputs(result))

    def _outputs(self, result: Any) -> Outputs:
        edits = {i: array for i, (box, value) in enumerate(self._stand_ins) if (array := box._read()) is not value}
        if self.undoes_faulty_calls and self.is_recording and faults.FLAG in self.written:
            self._undo_if_faulty()
        return Outputs(pack(result), Changes.of(self), edits)

    def _undo_if_faulty(self) -> None:
        """Keep the old state if a fault is found, as MindSpore would have raised before it updated any weight."""
        alike = {}
        for tensor in [tensor for tensor in self.written if tensor is not faults.FLAG]:
            new, old = self.values[tensor], self.discover(tensor)
            if (new.shape, new.dtype) == (old.shape, old.dtype):
                alike[tensor] = new, old, self.values[faults.FLAG]
        # Were a weight updated from the unguarded momentum, XLA would copy the old momentum before overwriting it.
        with self.wide():
            guarded = self._recording.amend(faults.unless_faulty, list(alike.values()))
        self.values.update(zip(alike, guarded, strict=True))

    def _program(self, outputs: Outputs, steps: rolling.Rolled | None = None) -> Program:
        written = set(outputs.changes.targets.tensors) - self.never_donated - {faults.FLAG}
        updated = [tensor for tensor in self._state if tensor in written]
        constant = [tensor for tensor in self._state if tensor not in written]
        inputs = [self._state[tensor] for tensor in updated + constant] + [value for _, value in self._stand_ins]
        places = {id(value): place for place, value in enumerate(inputs)}
        for condition in self._conditions:
            condition.places = [places[id(value)] for value in self._recording.inputs[: len(condition.jaxpr.in_avals)]]
        arrays, structure = jax.tree.flatten(outputs)
        with self.wide():
            jaxpr = self._recording.jaxpr(inputs, arrays, steps=steps)
        parts = jaxpr, structure, updated, constant, self.guards, self._conditions
        if self.wide_call is None:
            return Program(*parts)
        return WideProgram(*parts, arguments=self.wide_call, has_gradients=self.has_gradients)
