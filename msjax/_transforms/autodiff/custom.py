"""Gradients that Python code supplies: hooks and `bprop`."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import jax

from msjax._backend import extend, tracing
from msjax._core.parameter import Parameter
from msjax._core.scope import Scope, current
from msjax._core.tensor import Tensor, as_tensor, wrap
from msjax._core.tracked import set_attribute
from msjax._transforms.autodiff.linearize import can_be_followed, is_differentiable
from msjax._transforms.autodiff.tape import Tape, Taped, instantiated
from msjax._transforms.paths import run_in

Backward = Callable[[list[Tensor], list[Tensor], list[Tensor]], Sequence[Tensor | None]]
"""From the sources, the outputs and the outputs' gradients to the sources' gradients."""


def _summed_to(gradient: Tensor, shape: tuple[int, ...]) -> Tensor:
    """A gradient for an input that was broadcast, summed over its copies."""
    extra = gradient.ndim - len(shape)
    if extra < 0 or any(size not in (1, given) for size, given in zip(shape, gradient.shape[extra:], strict=True)):
        raise ValueError(f"A hook or bprop gave a gradient of shape {gradient.shape} for a Tensor of shape {shape}.")
    axes = [axis for axis, size in enumerate(gradient.shape) if axis < extra or size != shape[axis - extra]]
    return gradient.sum(axes).reshape(shape)


def _fitted(gradient: Any, source: Tensor) -> Tensor | None:
    if gradient is None or not can_be_followed(source):
        return None
    tensor = as_tensor(gradient)
    if tensor.shape != source.shape:
        tensor = _summed_to(tensor, source.shape)
    return tensor.astype(source.dtype)


def with_backward(outputs: Sequence[Tensor], sources: Sequence[Tensor], backward: Backward) -> list[Tensor]:
    """`outputs` again, as if computed from `sources` by an operation whose gradient is `backward`."""
    scope, callers_x64 = current(), jax.enable_x64.value
    if scope.no_grad or not (scope.differentiating or scope.narrow):
        return list(outputs)
    if scope.compiling:
        scope.capture.allow_python_backward()
    source_values, output_values = ([tensor._read() for tensor in group] for group in (sources, outputs))
    has_integers = any(isinstance(value, Taped) and not is_differentiable(value) for value in source_values)
    varying = [
        i for i, output in enumerate(outputs) if (can_be_followed if has_integers else is_differentiable)(output)
    ]

    def pull(saved: tuple[list[Any], list[Any]], cotangents: list[Any]) -> list[Any]:
        def body() -> list[Tensor | None]:
            inputs, results, gradients = (list(map(wrap, group)) for group in (*saved, cotangents))
            return [_fitted(*pair) for pair in zip(backward(inputs, results, gradients), inputs, strict=True)]

        cotangents = instantiated(cotangents, saved[1])
        with jax.enable_x64(callers_x64):
            result, changes = run_in(Scope(current()), body)
        changes.apply()
        return [None if gradient is None else gradient._read() for gradient in result.unpack()]

    with scope.wide():
        attached = _attach(extend.current_trace(), output_values, varying, source_values, pull)
    followed = dict(zip(varying, attached, strict=True))
    return [wrap(followed[index]) if index in followed else output for index, output in enumerate(outputs)]


def _spread(values: Sequence[Any], places: Sequence[int], others: Sequence[Any]) -> list[Any]:
    replaced = dict(zip(places, values, strict=True))
    return [replaced.get(index, other) for index, other in enumerate(others)]


def _attach(trace: extend.Trace, outputs: list[Any], varying: list[int], sources: list[Any], pull: Any) -> list[Any]:
    tape = tracing.active(trace)
    if not isinstance(tape, Tape):
        with extend.in_trace(trace):
            return _attach_in_jax(
                list(map(tracing.for_jax, outputs)), varying, list(map(tracing.for_jax, sources)), pull
            )
    sources = list(map(tracing.settled, sources))
    taped = [index for index, source in enumerate(sources) if tape.follows(source)]
    inputs, results = list(map(tape.outside, sources)), list(map(tape.outside, outputs))
    if tape.is_nested:  # a second derivative has to see how the saved outputs came about
        results = _spread(_attach(tape.parent, results, varying, inputs, pull), varying, results)
    plain, count = [results[index] for index in varying], len(outputs)

    def backward(_: None, cotangents: list[Any]) -> list[Any]:
        gradients = pull((inputs, results), _spread(cotangents, varying, [None] * count))
        return [gradients[index] for index in taped]

    return tape.record(plain, [sources[index] for index in taped], backward) if taped else plain


def _attach_in_jax(outputs: list[Any], varying: list[int], sources: list[Any], pull: Any) -> list[Any]:
    count, whole = len(outputs), [index for index in varying if not is_differentiable(outputs[index])]
    if whole:  # JAX has no gradients for these
        floats = [index for index in varying if index not in whole]
        followed = _spread(_attach_in_jax(outputs, floats, sources, pull), floats, outputs)
        return [followed[index] for index in varying]

    @jax.custom_vjp
    def attached(outputs: list[Any], sources: list[Any]) -> list[Any]:
        return [outputs[index] for index in varying]

    def forward(outputs: list[Any], sources: list[Any]) -> tuple[list[Any], Any]:
        result = attached(outputs, sources)  # so that a second derivative sees how the saved outputs came about
        return result, (sources, _spread(result, varying, outputs))

    def backward(saved: Any, cotangents: list[Any]) -> tuple[None, list[Any]]:
        found = pull(saved, _spread(cotangents, varying, [None] * count))
        return None, [each if is_differentiable(source) else None for each, source in zip(found, saved[0], strict=True)]

    attached.defvjp(forward, backward)
    return attached(jax.lax.stop_gradient(outputs), sources)


class HookHandle:
    """What registering a hook returns. Compiled code notices both the registration and the removal."""

    def __init__(self, owner: Any, name: str, hook: Any, prepend: bool = False) -> None:
        self._owner, self._name, self._hook = owner, name, hook
        hooks = getattr(owner, name, ())
        self._store((hook, *hooks) if prepend else (*hooks, hook))

    def _store(self, hooks: tuple[Any, ...]) -> None:
        store = setattr if isinstance(self._owner, Tensor) else set_attribute
        store(self._owner, self._name, hooks)

    def remove(self) -> None:
        """Stop calling the hook."""
        self._store(tuple(hook for hook in getattr(self._owner, self._name) if hook is not self._hook))

    def __enter__(self) -> "HookHandle":
        return self

    def __exit__(self, *error: Any) -> None:
        self.remove()


def hooks_of(tensor: Tensor) -> tuple[Any, ...]:
    """The gradient hooks of a Tensor."""
    return tensor._flags.hooks if isinstance(tensor, Parameter) else vars(tensor).get("_hooks", ())


def after_hooks(tensor: Tensor, gradient: Tensor) -> Tensor:
    """`gradient` as the hooks of `tensor` leave it."""
    for hook in hooks_of(tensor):
        replacement = _fitted(hook(gradient), gradient)
        gradient = gradient if replacement is None else replacement
    return gradient


def _is_intermediate(tensor: Tensor, scope: Scope) -> bool:
    """Whether a derivative that is under way has computed `tensor`. The hooks of its inputs are its own business."""
    return any(outer.starts_derivative and outer.serial <= tensor._home.serial for outer in scope.chain()) or (
        scope.compiling and scope.capture.serial <= tensor._home.serial
    )


def _hook_in_place(tensor: Tensor, scope: Scope) -> None:
    if scope.compiling:
        scope.capture.allow_python_backward()
    value, callers_x64 = tracing.settled(tensor._read()), jax.enable_x64.value

    def replace(cotangent: Any) -> Any:
        with jax.enable_x64(callers_x64):
            return after_hooks(tensor, wrap(cotangent))._read()

    if isinstance(value, Taped):
        value._trace.hook(value, replace)
    elif isinstance(value, jax.core.Tracer):  # JAX's own transforms cannot go back to the uses before this line
        (hooked,) = with_backward([tensor], [tensor], lambda _, __, gradients: [after_hooks(tensor, gradients[0])])
        tensor._array, tensor._view = hooked._read(), None


def register_hook(tensor: Tensor, hook: Callable[[Tensor], Tensor | None]) -> HookHandle:
    """Call `hook` with the Tensor's whole gradient, which it may replace by returning another."""
    if not callable(hook):
        raise TypeError(f"For 'register_hook', 'hook' must be callable, but got {hook!r}.")
    own = functools.partial(hook)  # tells two registrations of one function apart
    if isinstance(tensor, Parameter):
        return HookHandle(tensor._flags, "hooks", own)
    scope = current()
    if scope.differentiating and not scope.no_grad and "_hooks" not in vars(tensor) and _is_intermediate(tensor, scope):
        _hook_in_place(tensor, scope)
    return HookHandle(tensor, "_hooks", own)
