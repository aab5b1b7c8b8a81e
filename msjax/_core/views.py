"""Views: Tensors that share their elements with a base, although JAX arrays never do."""

import sys
import weakref
from collections.abc import Callable
from typing import Any, NamedTuple

from msjax._backend import tracing
from msjax._backend.eager.held import ONE_REFERENCE, Held
from msjax._core import layout
from msjax._core.dispatch import call
from msjax._core.layout import Step
from msjax._core.scope import ROOT, Scope, current, thread
from msjax._core.tensor import Tensor, wrap
from msjax._kernels import indexing, shape


class Storage:
    """What views hold in place of their base. If that gets new storage, they stay behind with the old."""

    __slots__ = ("__weakref__", "base")

    def __init__(self, base: Tensor) -> None:
        self.base = base


class View(NamedTuple):
    """How a Tensor derives from its base. Views of views share one base, so no chain of them stays alive."""

    storage: Storage
    steps: tuple[Step, ...]
    is_constant: bool  # to differentiation
    source: Any  # the `_mark` of the base's array when the view's own was computed

    def read(self, tensor: Tensor, scope: Scope) -> Any:
        """The array of `tensor`, whose view this is, computed anew if the base has changed."""
        base = self.storage.base
        source = base._stored(scope)
        is_older = tensor._home.serial < scope.serial
        if is_older and scope.differentiating:
            outer, inner = None, scope
            while tensor._home.serial < inner.serial:
                if tensor in inner.values:  # it is being differentiated by
                    return inner.values[tensor]
                outer, inner = inner.parent if inner.starts_derivative else outer, inner.parent
            if outer is not None:  # a derivative knows nothing of how a Tensor from before it came about
                source = tracing.revalued(base._stored(outer), source)
        if is_older and scope.compiling:
            scope.capture.watch(self.storage, "base")
        if _mark(source) is _mark(self.source):
            return tracing.settled(tensor._array)
        array = _derived(wrap(tracing.constant(source) if self.is_constant else source), self.steps)._stored(scope)
        if not is_older:
            tensor._array, tensor._home, tensor._view = array, scope, self._replace(source=_mark(source))
        return array

    def write(self, tensor: Tensor, array: Any) -> None:
        """Put the elements of `array` where those of `tensor`, whose view this is, are in the base."""
        base, scope = self.storage.base, current()
        whole = edited(base, put_back, base, self.steps, wrap(array))._stored() if self.steps else array
        (base._overwrite if self.is_constant else base._write)(whole)
        if self.is_constant and tensor._home.serial >= scope.serial:  # its own uses do pass gradients to `array`
            tensor._array, tensor._home, tensor._view = array, scope, self._replace(source=_mark(base._peek()))


def _mark(array: Any) -> Any:
    """Stands for `array`, without keeping a write from taking over its buffer."""
    array = tracing.settled(array)
    return weakref.ref(array) if type(array) is Held else array


def _derived(tensor: Tensor, steps: tuple[Step, ...]) -> Tensor:
    for step in steps:
        result = call(step.kernel, tensor, *step.operands, **step.settings)
        tensor = result if step.piece is None else result[step.piece]
    return tensor


def edited(target: Tensor, compute: Callable[..., Tensor], *args: Any) -> Tensor:
    """`compute(*args)`, which is `target` with a part changed, for a caller that will write it to `target`.

    If nothing else holds the old values, the kernel that changes the part works in their buffer.
    """
    is_plain = isinstance(target, Tensor) and target._view is None and target._mirror is None
    if not is_plain or thread.scope is not ROOT:
        return compute(*args)
    is_shared = type(target._array) is Held and sys.getrefcount(target._array) > ONE_REFERENCE
    try:
        thread.spent = None if is_shared else target
        return compute(*args)
    finally:
        thread.spent = None


def put_back(whole: Tensor, steps: tuple[Step, ...], part: Tensor) -> Tensor:
    """A copy of `whole` with `part` for the elements that `steps` select."""
    if steps and steps[0].kernel is indexing.get_window:
        window = put_back(_derived(whole, steps[:1]), steps[1:], part) if steps[1:] else part
        return call(indexing.set_window, whole, window, *steps[0].operands, **steps[0].settings)
    for place, step in reversed(list(enumerate(steps))):
        if step.kernel is shape.reinterpret:  # its elements are not those of `whole`, but it has an inverse
            typed = _derived(whole, steps[:place])
            changed = put_back(_derived(typed, (step,)), steps[place + 1 :], part)
            return put_back(whole, steps[:place], call(shape.reinterpret, changed, dtype=typed.dtype.dtype))
    # Where each element comes from is the same view of the positions, so no other step needs an inverse.
    positions = _derived(call(indexing.positions, shape=whole.shape), steps)
    return call(indexing.put_flat, whole, positions, part, repeats=any(s.kernel is shape.broadcast_to for s in steps))


def base_of(tensor: Tensor) -> Tensor:
    """The Tensor that holds the elements of `tensor`."""
    return tensor if tensor._view is None else tensor._view.storage.base


def _view_of(parent: Tensor, steps: tuple[Step, ...], is_constant: bool = False) -> View:
    base, view = base_of(parent), parent._view
    storage = base._storage() if base._storage else None
    if storage is None:
        storage = Storage(base)
        base._storage = weakref.ref(storage)
    if view is None:
        return View(storage, steps, is_constant, _mark(base._stored()))
    return View(storage, view.steps + steps, view.is_constant or is_constant, _mark(base._stored()))


def alias(tensor: Tensor, *, is_constant: bool = False) -> Tensor:
    """Another Tensor for the same elements."""
    result = wrap(tracing.constant(tensor._stored()) if is_constant else tensor._stored())
    result._view = _view_of(tensor, (), is_constant)
    return result


def plain_alias(parameter: Tensor) -> Tensor:
    """A plain Tensor that is `parameter` in all but its class, and so follows it to new storage."""
    result = wrap(parameter._stored())
    result._view = View(Storage(parameter), (), False, _mark(result._array))
    return result


def part_from_storage(tensor: Tensor) -> None:
    """Give `tensor` storage of its own. What shared the old one keeps the present values."""
    array = tensor._stored()
    if tensor._view is not None:
        tensor._view = None
        current().write(tensor, array)
    elif storage := tensor._storage and tensor._storage():
        storage.base = wrap(array)
        storage.base._storage, tensor._storage = tensor._storage, None
    if tensor._mirror is not None:
        tensor._mirror = None


def _linked(result: Tensor, parent: Tensor, step: Step) -> Tensor:
    if thread.in_graph:
        return selected(result, parent, step)
    view = _view_of(parent, (step,))
    may_copy = len(view.steps) > 1 and step.kernel in (shape.reshape, shape.flatten)
    if not may_copy or layout.is_strided(view.storage.base.shape, view.steps):
        result._view = view
    return result


def selected(result: Tensor, parent: Tensor, step: Step) -> Tensor:
    """`result`, noted as a selection from `parent`, to which `result[index] = value` passes the change on."""
    # A chain such as `x = x[order]` must not keep every earlier x. In `x[i][j][k] = v` only the chain holds x[i].
    is_held = len(step.shape) < parent.ndim or thread.in_graph or current().differentiating
    result._selection = (lambda: parent) if is_held else weakref.ref(parent), step
    return result


def call_view(kernel: Callable[..., Any], tensor: Tensor, /, *operands: Any, **settings: Any) -> Tensor:
    """Like `call`, for a kernel that only selects or rearranges elements. Outside graph code that gives a view."""
    result = call(kernel, tensor, *operands, **settings)
    if not isinstance(tensor, Tensor):
        return result
    step = Step(kernel, operands, settings, result._array.shape)
    return _linked(selected(result, tensor, step) if kernel is indexing.get_window else result, tensor, step)


def call_views(kernel: Callable[..., Any], tensor: Tensor, /, **settings: Any) -> tuple[Tensor, ...]:
    """Like `call_view`, for a kernel that cuts `tensor` into pieces."""
    pieces = enumerate(call(kernel, tensor, **settings))
    return tuple(
        [_linked(each, tensor, Step(kernel, (), settings, each._array.shape, place)) for place, each in pieces]
    )
