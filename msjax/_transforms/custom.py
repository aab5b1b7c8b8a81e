"""Gradients that Python code supplies: hooks and `bprop`."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import jax

from msjax._core import dtypes
from msjax._core.parameter import Parameter
from msjax._core.scope import ROOT, Scope, current
from msjax._core.taped import Taped, untaped
from msjax._core.tensor import Tensor, as_tensor, wrap
from msjax._core.tracked import set_attribute
from msjax._transforms.paths import run_in
from msjax._transforms.tape import Tape, instantiated

Backward = Callable[[list[Tensor], list[Tensor], list[Tensor]], Sequence[Tensor | None]]
"""From the sources, the outputs and the outputs' gradients to the sources' gradients."""


def is_differentiable(value: Any) -> bool:
    """Whether a Tensor or array has a floating-point or complex dtype."""
    return dtypes.is_inexact(dtypes.as_numpy(value.dtype))


def _fitted(gradient: Any, source: Tensor) -> Tensor | None:
    if gradient is None or not is_differentiable(source):
        return None
    tensor = as_tensor(gradient)
    if tensor.shape != source.shape:
        raise ValueError(
            f"A hook or bprop gave a gradient of shape {tensor.shape} for a Tensor of shape {source.shape}."
        )
    return tensor.astype(source.dtype)


def with_backward(outputs: Sequence[Tensor], sources: Sequence[Tensor], backward: Backward) -> list[Tensor]:
    """`outputs` again, as if computed from `sources` by an operation whose gradient is `backward`."""
    scope, callers_x64 = current(), jax.enable_x64.value
    if scope is ROOT or scope.no_grad:
        return list(outputs)
    varying = [index for index, output in enumerate(outputs) if is_differentiable(output)]
    source_values, output_values = ([tensor._read() for tensor in group] for group in (sources, outputs))

    def pull(saved: tuple[list[Any], list[Any]], cotangents: list[Any]) -> list[Any]:
        def body() -> list[Tensor | None]:
            inputs, results, gradients = (list(map(wrap, group)) for group in (*saved, cotangents))
            return [_fitted(*pair) for pair in zip(backward(inputs, results, gradients), inputs, strict=True)]

        cotangents = instantiated(cotangents, saved[1])
        with jax.enable_x64(callers_x64):
            result, changes = run_in(Scope(current()), body)
        changes.apply()
        return [None if gradient is None else gradient._read() for gradient in result.unpack()]

    attach = _attach_on_tape if isinstance(scope, Tape) else _attach_in_jax
    followed = dict(zip(varying, attach(scope, output_values, varying, source_values, pull), strict=True))
    return [wrap(followed[index]) if index in followed else output for index, output in enumerate(outputs)]


def _spread(values: Sequence[Any], places: Sequence[int], others: Sequence[Any]) -> list[Any]:
    replaced = dict(zip(places, values, strict=True))
    return [replaced.get(index, other) for index, other in enumerate(others)]


def _attach_on_tape(tape: Any, outputs: list[Any], varying: list[int], sources: list[Any], pull: Any) -> list[Any]:
    taped = [index for index, source in enumerate(sources) if type(source) is Taped]
    saved = list(map(untaped, sources)), list(map(untaped, outputs))
    plain = [saved[1][index] for index in varying]

    def backward(_: None, cotangents: list[Any]) -> list[Any]:
        gradients = pull(saved, _spread(cotangents, varying, [None] * len(outputs)))
        return [gradients[index] for index in taped]

    return tape.record(plain, [sources[index] for index in taped], backward) if taped else plain


def _attach_in_jax(scope: Scope, outputs: list[Any], varying: list[int], sources: list[Any], pull: Any) -> list[Any]:
    if scope.capture is not None:
        scope.capture.needs_python_backward = True
    count = len(outputs)

    @jax.custom_vjp
    def attached(outputs: list[Any], sources: list[Any]) -> list[Any]:
        return [outputs[index] for index in varying]

    def forward(outputs: list[Any], sources: list[Any]) -> tuple[list[Any], Any]:
        result = attached(outputs, sources)  # so that a second derivative sees how the saved outputs came about
        return result, (sources, _spread(result, varying, outputs))

    attached.defvjp(
        forward, lambda saved, cotangents: (None, pull(saved, _spread(cotangents, varying, [None] * count)))
    )
    with scope.wide():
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


def register_hook(tensor: Tensor, hook: Callable[[Tensor], Tensor | None]) -> HookHandle:
    """Call `hook` with the Tensor's gradient, which it may replace by returning another.

    On a Tensor that is computed inside the differentiated function, the hook sees the uses that come after it.
    """
    if not callable(hook):
        raise TypeError(f"For 'register_hook', 'hook' must be callable, but got {hook!r}.")
    own = functools.partial(hook)  # tells two registrations of one function apart
    if isinstance(tensor, Parameter):
        return HookHandle(tensor._flags, "hooks", own)
    scope = current()
    if scope is not ROOT and tensor._home.serial >= scope.serial and "_hooks" not in vars(tensor):
        (hooked,) = with_backward([tensor], [tensor], lambda _, __, gradients: [after_hooks(tensor, gradients[0])])
        tensor._array, tensor._view = hooked._read(), None
    return HookHandle(tensor, "_hooks", own)
