"""Scopes: where reads and writes of state go while a transform runs.

A scope is an overlay. Code inside it sees its own writes to older Tensors and Cells, while the objects themselves
stay untouched. So a failed trace changes nothing, and no tracer ends up in a Parameter.
"""

import contextlib
import functools
import itertools
import threading
import weakref
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Literal, NoReturn

import jax
import numpy as np

from msjax._backend import extend, tracing
from msjax._backend.eager.held import exported
from msjax._support import errors

if TYPE_CHECKING:
    from msjax._core.tensor import Tensor

MISSING: Any = object()
"""Stands for an attribute that an object does not have."""

_serials = itertools.count()


class Scope:
    """Keeps writes to objects that are older than itself, and passes other reads on to its parent."""

    starts_derivative = False
    is_eager = False
    """Whether what is written here stays out of JAX's hands."""
    sees_attributes = True
    """Whether attributes go through it. An eager tape has no use for them, and they are most of what a Cell reads."""

    def __init__(self, parent: "Scope | None" = None) -> None:
        self.parent: Scope = parent or self
        self.serial = next(_serials)
        self.trace: extend.Trace = None
        self.closed = False
        self.narrow: bool = parent is not None and parent.narrow
        """Whether a caller's JAX transform is above, which must not see 64-bit values that it did not enable."""
        self.abstract: bool = parent is not None and parent.abstract
        """Whether values cannot be had, as under `vmap` or in the body of a compiled loop."""
        self.has_fallback: bool = parent is not None and parent.has_fallback
        """Whether a transform above catches `Uncompilable`, and then runs the code in another way."""
        self.transforms: tuple[Literal["forward", "reverse", "map"], ...] = parent.transforms if parent else ()
        """The derivatives and maps that it lies within, from the outside in."""
        self.carries_faults: bool = parent is None or parent.carries_faults
        """Whether the flag by which compiled code reports an error can get out to the caller."""
        self.no_grad: bool = parent is not None and parent.no_grad
        self.capture: Any = parent and parent.capture
        """The outermost scope of the program that is being traced, if one is."""
        self.values: dict[Tensor, Any] = {}
        self.written: dict[Tensor, None] = {}
        self.attributes: dict[tuple[int, str], Any] = {}
        self.assigned: dict[tuple[int, str], object] = {}
        self.links: list[Any] = []
        """Between Tensors that may be the same, as `aliases.py` notes them."""
        self._callers_x64 = jax.enable_x64.value

    @functools.cached_property
    def last_calls(self) -> weakref.WeakKeyDictionary[Any, Any]:
        """For each Cell, what `grad` needs of its last calls here."""
        return weakref.WeakKeyDictionary()

    @property
    def compiling(self) -> bool:
        """Whether a program is being traced."""
        return self.capture is not None and self.capture.is_recording

    def chain(self) -> Iterator["Scope"]:
        """This scope and those around it, from the inside out."""
        scope = self
        while scope is not ROOT:
            yield scope
            scope = scope.parent

    def wide(self) -> contextlib.AbstractContextManager[Any]:
        """The context in which a transform runs, so that 64-bit values pass through it."""
        return jax.enable_x64(self._callers_x64 or not self.narrow)

    @contextlib.contextmanager
    def entered(self) -> Iterator[None]:
        """Make this the scope of the current JAX trace, with the caller's x64 setting back in force."""
        outer = thread.scope
        self.trace = extend.current_trace()
        try:
            thread.scope = self
            with jax.enable_x64(self._callers_x64):
                yield
        finally:
            thread.scope = outer
            # Tensors remember their scope, and must not keep a whole trace alive through it.
            self.closed, self.trace, self.parent, self.capture = True, None, ROOT, None
            self.values, self.written, self.attributes, self.assigned, self.links = {}, {}, {}, {}, []
            vars(self).pop("last_calls", None)

    @contextlib.contextmanager
    def resumed(self) -> Iterator[None]:
        """Go back to this scope and its trace for a moment, from code that runs further in."""
        inner = thread.scope
        try:
            thread.scope = self
            with extend.in_trace(self.trace):
                yield
        finally:
            thread.scope = inner

    @property
    def differentiating(self) -> Literal["forward", "reverse"] | None:
        """Which kind of derivative is being taken, where a reverse one at any level counts first."""
        return "reverse" if "reverse" in self.transforms else "forward" if "forward" in self.transforms else None

    def read(self, tensor: "Tensor") -> Any:
        """The array that `tensor` has here."""
        if tensor._home.serial < self.serial:
            value = self.values.get(tensor)
            return self.discover(tensor) if value is None else value
        tensor._exclusive = False
        return _left_behind(tensor, self) if tensor._home.closed else tensor._array

    def discover(self, tensor: "Tensor") -> Any:
        """The array of an older Tensor that has not been written here."""
        return self.parent.read(tensor)

    def write(self, tensor: "Tensor", value: Any) -> None:
        """Give `tensor` a new array."""
        if tensor._home.serial < self.serial:
            self.values[tensor] = value if self.is_eager else exported(value)
            self.written[tensor] = None
        else:
            tensor._exclusive = False
            tensor._array, tensor._home = value, self

    def attribute(self, owner: object, name: str) -> Any:
        """The instance attribute that `owner` has here, or `MISSING`."""
        fields = object.__getattribute__(owner, "__dict__")
        if fields["_home"].serial >= self.serial:
            return fields.get(name, MISSING)
        key = (id(owner), name)
        return self.attributes[key] if key in self.attributes else self.discover_attribute(owner, name)

    def discover_attribute(self, owner: object, name: str) -> Any:
        """The attribute of an older object that has not been assigned here."""
        return self.parent.attribute(owner, name)

    def assign(self, owner: object, name: str, value: Any) -> None:
        """Set an instance attribute."""
        fields = vars(owner)
        if fields["_home"].serial >= self.serial:
            fields[name] = value
        else:
            self.attributes[id(owner), name] = value
            self.assigned[id(owner), name] = owner

    def execute(self, function: Callable[..., Any], arrays: Sequence[Any]) -> Any:
        """Run a jitted kernel or program on arrays that were read here."""
        if self.capture is not None:
            function = self.capture.noted(function, self)
        if self.no_grad:
            arrays = list(map(tracing.constant, arrays))
        return tracing.execute(extend.current_trace(), function, arrays)

    def as_text(self, array: Any, render: Callable[[np.ndarray], str]) -> str | None:
        """Text that stands for an array whose value is not known yet, if it can be filled in later."""
        return self.capture and self.capture.printer.placeholder(array, render)

    @contextlib.contextmanager
    def rebinding(self, arrays: dict["Tensor", Any]) -> Iterator[dict["Tensor", Any]]:
        """Give Tensors other arrays for a while, unseen outside. Yields a dict that ends up with those written."""
        before, written = {tensor: self.read(tensor) for tensor in arrays}, dict(self.written)
        changed: dict[Tensor, Any] = {}
        try:
            for tensor, array in arrays.items():
                self.write(tensor, array)
            yield changed
        finally:
            for tensor, array in arrays.items():
                if (now := self.read(tensor)) is not array:
                    changed[tensor] = now
                self.write(tensor, before[tensor])
                if tensor not in written:
                    self.written.pop(tensor, None)

    def decide(self, tensor: "Tensor") -> bool:
        """The truth of a one-element Tensor whose value is not known yet."""
        if self.compiling and not self.abstract:
            return self.capture.choose(tensor)
        return bool(self.unknown(tensor, "a condition depends on a Tensor's value"))

    def unknown(self, tensor: "Tensor", reason: str) -> np.ndarray:
        """The values of a Tensor, which are needed on the host but not known yet."""
        self.need_values(reason)
        values = tensor._known()
        return self.refuse(reason) if values is None else values

    def nonzero(self, tensor: "Tensor") -> "Tensor | None":
        """`argwhere`, if that can be traced here. Only an export can have a shape that depends on values."""
        return self.capture.nonzero_rows(tensor, self) if self.compiling else None

    def need_values(self, reason: str) -> None:
        """Go on eagerly, if a program is being traced."""
        if self.abstract or not self.compiling:
            self.refuse(reason)
        self.capture.stop(reason, is_for_shape=errors.is_within_operation())

    def refuse(self, reason: str) -> NoReturn:
        """Give up on something that needs a value where there is only a tracer."""
        if self.has_fallback:
            raise errors.Uncompilable(reason)
        if self is ROOT:
            raise errors.explained(RuntimeError, errors.LEAK_MESSAGE)
        raise errors.explained(
            TypeError, f"Under vmap or a JAX transform values are not known, but {reason}. Use Tensor operations."
        )


class _Foreign(Scope):
    """The inside of a JAX transform that the caller applied, through which no state can be carried."""

    def __init__(self, parent: Scope, trace: extend.Trace) -> None:
        super().__init__(parent)
        self.narrow, self.abstract, self.carries_faults = True, True, False
        self._trace = weakref.ref(trace)

    @contextlib.contextmanager
    def resumed(self) -> Iterator[None]:
        with self.parent.resumed(), extend.in_trace(self._trace()):
            yield

    def write(self, tensor: "Tensor", value: Any) -> None:
        if tensor._home.serial < self.serial:
            self._refuse_write(vars(tensor).get("name", "a Tensor from outside"))
        super().write(tensor, value)

    def assign(self, owner: object, name: str, value: Any) -> None:
        if vars(owner)["_home"].serial >= self.serial:
            super().assign(owner, name, value)
        elif any(isinstance(leaf, jax.core.Tracer) for leaf in jax.tree.leaves(value)):
            self._refuse_write(f"{type(owner).__name__}.{name}")
        else:
            self.parent.assign(owner, name, value)

    def _refuse_write(self, what: str) -> NoReturn:
        raise errors.explained(
            RuntimeError,
            f"Cannot change {what} under a JAX transform such as jax.jit or lax.scan, which would lose the change. "
            "Use msjax's own jit, grad or vmap, or pass the state explicitly: "
            "apply, params, state = msjax.pure(net); out, state = apply(params, state, x, key=key).",
        )


def _left_behind(tensor: "Tensor", reader: Scope) -> Any:
    """The array of a Tensor that outlived its scope. After eager differentiation its value is still known."""
    value = tracing.settled(tensor._array)
    if isinstance(value, jax.core.Tracer):
        if reader is not ROOT:
            return value  # it may belong to a trace that is still running
        value = extend.concrete_value(value)
        if value is None:
            raise errors.explained(RuntimeError, errors.LEAK_MESSAGE)
    tensor._array = value
    return value


ROOT = Scope()
ROOT.trace, ROOT.sees_attributes = extend.EAGER_TRACE, False


class _Thread(threading.local):
    scope = ROOT
    in_graph = False
    """Whether MindSpore would compile the running code, which changes the meaning of some of it."""
    in_cell = False
    broken: set[type] | None = None
    """Within a function with graph breaks, the classes of the Cells that hold one."""
    records_calls = True
    """Whether a Cell that has had `set_grad` records its call. `no_grad` turns that off."""
    spent: "Tensor | None" = None
    """The Tensor whose array is about to be replaced, and which nothing else holds."""
    precision: np.dtype | Callable[..., tuple[Any, ...]] | None = None
    """What operations convert Parameters to after `to_float`, or at amp's level "auto" what converts their operands."""
    interceptors: tuple[Callable[..., Any], ...] = ()
    """The last of them makes each eager call of a kernel, in the dispatcher's place."""


thread = _Thread()
_foreign: weakref.WeakKeyDictionary[extend.Trace, Scope] = weakref.WeakKeyDictionary()


@contextlib.contextmanager
def graph_code() -> Iterator[None]:
    """Run code with the meaning that it has in MindSpore's graphs, whether or not it is compiled here."""
    before, thread.in_graph = thread.in_graph, True
    try:
        yield
    finally:
        thread.in_graph = before


def current() -> Scope:
    """The scope of the running code."""
    scope, trace = thread.scope, extend.current_trace()
    if trace is scope.trace or trace is extend.EAGER_TRACE:
        return scope
    found = _foreign.get(trace)
    if found is None or found.parent is not scope:
        found = _foreign[trace] = _Foreign(scope, trace)
    return found
