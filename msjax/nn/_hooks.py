"""What happens around `construct`: hooks, mixed precision, recomputation and `bprop`."""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, Self

from msjax._core.arguments import check_choice, check_type, refuse_unless, reject
from msjax._core.dtypes import Type
from msjax._core.parameter import Parameter
from msjax._core.scope import ROOT, current, thread
from msjax._core.tensor import Tensor
from msjax._core.tracked import Tracked, fields_of
from msjax._distributed.strategies import are_honoured, run_in_stage
from msjax._transforms.autodiff.custom import HookHandle, with_backward
from msjax._transforms.autodiff.linearize import no_grad
from msjax._transforms.autodiff.recompute import checkpointed
from msjax._transforms.tree import join, per_tensor, split
from msjax.ops import _api as ops

_RECOMPUTE_HINTS = ("mp_comm_recompute", "parallel_optimizer_comm_recompute", "recompute_slice_activation")
_WRAPPINGS = frozenset({"_hooks_", "_strategies_", "_precision_", "_has_config_recompute", "bprop"})
"""The attributes that a Cell has been given if it does more than `construct`."""


class _Hook(NamedTuple):
    kind: str
    function: Callable[..., Any]
    with_kwargs: bool = False
    always_call: bool = False
    recurse: bool = True
    weights: tuple[Tensor, ...] = ()


class Hooks(Tracked):
    """The part of `Cell` that wraps `construct`. All of it works in compiled code too."""

    _hooks_: tuple[_Hook, ...] = ()
    _precision_: Type | None = None
    _has_config_recompute = False
    construct: Any
    bprop: Any
    get_parameters: Any
    trainable_params: Any
    parameters_and_names: Any
    cells: Any
    _strategies_: Any

    def _add_hook_(self, kind: str, function: Callable[..., Any], prepend: bool = False, **options: Any) -> HookHandle:
        check_type(f"register_{kind}_hook", "hook_fn", function, Callable)  # type: ignore[arg-type]
        return HookHandle(self, "_hooks_", _Hook(kind, function, **options), prepend)

    def register_forward_pre_hook(
        self, hook_fn: Callable[..., Any], *, prepend: bool = False, with_kwargs: bool = False
    ) -> HookHandle:
        """Call `hook_fn(cell, args)` before `construct`. It may return other arguments.

        `with_kwargs` makes that `hook_fn(cell, args, kwargs)`, which may return the pair.
        """
        return self._add_hook_("forward_pre", hook_fn, prepend, with_kwargs=with_kwargs)

    def register_forward_hook(
        self,
        hook_fn: Callable[..., Any],
        *,
        prepend: bool = False,
        with_kwargs: bool = False,
        always_call: bool = False,
    ) -> HookHandle:
        """Call `hook_fn(cell, args, output)` after `construct`. It may return another output.

        `with_kwargs` puts the keyword arguments before `output`. With `always_call` it also runs after an error.
        """
        return self._add_hook_("forward", hook_fn, prepend, with_kwargs=with_kwargs, always_call=always_call)

    def register_backward_pre_hook(self, hook_fn: Callable[..., Any]) -> HookHandle:
        """Call `hook_fn(cell, grad_output)` with a tuple, before the Cell's gradient. It may return another."""
        return self._add_hook_("backward_pre", hook_fn)

    def register_backward_hook(self, hook_fn: Callable[..., Any]) -> HookHandle:
        """Call `hook_fn(cell, grad_input, grad_output)` with tuples. It may return another `grad_input`."""
        return self._add_hook_("backward", hook_fn)

    def register_parameter_forward_hook(self, hook: Callable[..., Any] | list[dict[str, Any]]) -> None:
        """Compute with `hook(parameter)` in place of each Parameter, or give dicts of "params" and their "hook"."""
        owner = "register_parameter_forward_hook"
        groups = [{"params": self.get_parameters(), "hook": hook}] if callable(hook) else hook
        for group in check_type(owner, "hook", groups, list):
            if set(check_type(owner, "hook", group, dict)) != {"params", "hook"}:
                reject(ValueError, owner, "hook", "dicts with the keys 'params' and 'hook'", list(group))
            weights = tuple(check_type(owner, "params", weight, Parameter) for weight in group["params"])
            self._add_hook_("parameter_forward", group["hook"], weights=weights)

    def _register_parameters_hook(
        self,
        forward_hook: Callable[..., Any] | None = None,
        backward_hook: Callable[..., Any] | None = None,
        all: bool = False,
    ) -> None:
        """Show `forward_hook` the pairs (name, Parameter) before each call, and `backward_hook` (name, gradient).

        `backward_hook` may return new gradients. With `all`, each Cell below gets the hooks for its own Parameters.
        """
        for kind, function in (("parameters", forward_hook), ("gradients", backward_hook)):
            if function is not None:
                self._add_hook_(kind, function, recurse=not all)
        for cell in self.cells() if all else ():
            cell._register_parameters_hook(forward_hook, backward_hook, all)

    def recompute(
        self,
        *,
        use_reentrant: bool = True,
        output_recompute: bool = False,
        early_stop: bool = True,
        context_fn: Any = None,
        **kwargs: Any,
    ) -> Self:
        """Compute this Cell's intermediate values again for the gradient instead of storing them.

        Results, dropout masks and state updates stay the same. The other arguments tune how MindSpore does it.
        """
        refuse_unless("recompute", "context_fn", context_fn, None)
        for name in kwargs:
            check_choice("recompute", "kwargs", name, _RECOMPUTE_HINTS)
        self._has_config_recompute = True
        return self

    def _hooks_of_(self, kind: str) -> list[_Hook]:
        return [hook for hook in self._hooks_ if hook.kind == kind]

    def _run_(self, *args: Any, **kwargs: Any) -> Any:
        if not (thread.scope.sees_attributes or _is_wrapped(self)):  # a trace has to see each read
            return self.construct(*args, **kwargs)
        if not self._hooks_:
            return self._compute_(args, kwargs)
        for hook in self._hooks_of_("forward_pre"):
            returned = hook.function(self, args, kwargs) if hook.with_kwargs else hook.function(self, args)
            if returned is not None:
                args, kwargs = returned if hook.with_kwargs else (_as_tuple(returned), kwargs)
        try:
            with self._parameter_hooks_():
                output = _with_backward_hooks(self, args, kwargs)
        except Exception:
            self._after_([hook for hook in self._hooks_of_("forward") if hook.always_call], args, kwargs, None)
            raise
        return self._after_(self._hooks_of_("forward"), args, kwargs, output)

    def _after_(self, hooks: list[_Hook], args: tuple[Any, ...], kwargs: dict[str, Any], output: Any) -> Any:
        for hook in hooks:
            returned = hook.function(self, args, *[kwargs] * hook.with_kwargs, output)
            output = output if returned is None else returned
        return output

    @contextlib.contextmanager
    def _parameter_hooks_(self) -> Iterator[None]:
        with contextlib.ExitStack() as stack:
            for hook in self._hooks_:
                weights = self.trainable_params(hook.recurse) if hook.kind in ("parameters", "gradients") else []
                if weights and hook.kind == "parameters":
                    hook.function(tuple((weight.name, weight) for weight in weights))
                elif weights:
                    stack.enter_context(_gradients_through(hook.function, weights))
                elif hook.weights:
                    stack.enter_context(_standing_in(hook.weights, map(hook.function, hook.weights)))
            yield

    def _compute_(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if (strategies := self._strategies_) is None or not are_honoured():
            return self._in_precision_(args, kwargs)
        parameters = dict(self.parameters_and_names())
        strategies.split_parameters(parameters)

        def body(args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
            return strategies.split_outputs(self._in_precision_(strategies.split_inputs(args), kwargs))

        if strategies.stage is None:
            return body(args, kwargs)
        return run_in_stage(strategies.stage, parameters.values(), body, args, kwargs)

    def _in_precision_(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if self._precision_ is None:
            return self._construct_(args, kwargs)
        before, thread.precision = thread.precision, self._precision_.dtype
        try:
            return self._construct_(*ops.mixed_precision_cast(self._precision_, (args, kwargs)))
        finally:
            thread.precision = before

    def _construct_(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if (hasattr(type(self), "bprop") or "bprop" in vars(self)) and current() is not ROOT:
            return _with_bprop(self, args, kwargs)
        if self._has_config_recompute and current() is not ROOT:
            return checkpointed(lambda: self.construct(*args, **kwargs))
        return self.construct(*args, **kwargs)


def _is_wrapped(cell: Hooks) -> bool:
    return not _WRAPPINGS.isdisjoint(fields_of(cell)) or hasattr(type(cell), "bprop")


def _as_tuple(value: Any) -> tuple[Any, ...]:
    return value if isinstance(value, tuple) else (value,)


def _replaced(owner: str, returned: Any, gradients: Sequence[Tensor]) -> tuple[Tensor, ...]:
    if returned is None:
        return tuple(gradients)
    replacements = tuple(returned) if isinstance(returned, tuple | list) else (returned,)
    if len(replacements) != len(gradients):
        raise TypeError(f"A {owner} hook got {len(gradients)} gradients, but returned {len(replacements)}.")
    return replacements


@contextlib.contextmanager
def _gradients_through(hook: Callable[..., Any], weights: list[Any]) -> Iterator[None]:
    """While this lasts, the gradients of uses of `weights` go through `hook`."""

    def backward(_: Any, __: Any, gradients: list[Tensor]) -> list[Tensor]:
        returned = hook(tuple((weight.name, gradient) for weight, gradient in zip(weights, gradients, strict=True)))
        return [item[1] if isinstance(item, tuple) else item for item in _replaced("gradient", returned, gradients)]

    scope = current()
    if not scope.differentiating or scope is not thread.scope:
        yield
        return
    with _standing_in(weights, with_backward(weights, weights, backward)):
        yield


@contextlib.contextmanager
def _standing_in(weights: Sequence[Tensor], values: Iterable[Tensor]) -> Iterator[None]:
    """While this lasts, `weights` read as `values`. Writes to them are kept."""
    with current().rebinding({weight: value._read() for weight, value in zip(weights, values, strict=True)}) as written:
        yield
    for weight, array in written.items():
        weight._write(array)


def _with_backward_hooks(cell: Hooks, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    before, after = cell._hooks_of_("backward_pre"), cell._hooks_of_("backward")
    inputs, skeleton = split(args, keep_parameters=True)
    weights = cell.trainable_params() if after else []
    grad_output: tuple[Tensor, ...] = ()

    def at_outputs(_: Any, __: Any, gradients: Sequence[Tensor]) -> Sequence[Tensor]:
        nonlocal grad_output
        for hook in before:
            gradients = _replaced("backward pre", hook.function(cell, tuple(gradients)), gradients)
        grad_output = tuple(gradients)
        return gradients

    def at_inputs(_: Any, __: Any, gradients: Sequence[Tensor]) -> list[Tensor | None]:
        for hook in after:
            gradients = _replaced("backward", hook.function(cell, tuple(gradients), grad_output), gradients)
        return [*gradients, *[None] * len(weights)]

    if after:  # with the weights among the sources, the hooks also run where no input is differentiated
        args = join(skeleton, with_backward(inputs, inputs + weights, at_inputs))
    output = cell._compute_(args, kwargs)
    if not (before or after):
        return output
    outputs, structure = split(output)
    return join(structure, with_backward(outputs, outputs, at_outputs))


def _with_bprop(cell: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """`construct`, with `bprop(*args, out, dout)` as its gradient."""
    with no_grad():
        outputs, structure = split(cell.construct(*args, **kwargs))
    inputs, skeleton = split(args)
    weights = list(cell.get_parameters())

    def backward(sources: list[Tensor], results: list[Tensor], gradients: list[Tensor]) -> list[Tensor | None]:
        saved = {weight: value._read() for weight, value in zip(weights, sources[len(inputs) :], strict=True)}
        with current().rebinding(saved):
            returned = cell.bprop(
                *join(skeleton, sources), join(structure, results), join(structure, gradients), **kwargs
            )
        of_weights = {}
        if getattr(cell, "internal_params", None) and isinstance(returned, tuple) and isinstance(returned[-1], dict):
            returned, of_weights = returned
        of_args = tuple(returned) if isinstance(returned, tuple | list) else (returned,)
        if len(of_args) != len(args):
            raise TypeError(f"{type(cell).__name__}.bprop must return {len(args)} gradients, not {len(of_args)}.")
        return [*per_tensor(args, of_args), *map(of_weights.get, weights)]

    return join(structure, with_backward(outputs, inputs + weights, backward))


def recompute(
    block: Callable[..., Any],
    *args: Any,
    use_reentrant: bool = True,
    output_recompute: bool = False,
    early_stop: bool = True,
    context_fn: Any = None,
    **kwargs: Any,
) -> Any:
    """`block(*args, **kwargs)`, recomputed for the gradient as `Cell.recompute` describes."""
    refuse_unless("recompute", "context_fn", context_fn, None)
    return checkpointed(lambda: block(*args, **kwargs))
