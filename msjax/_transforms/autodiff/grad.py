"""Reverse-mode differentiation, with MindSpore's conventions for what goes in and comes out."""

import functools
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import jax
import numpy as np

from msjax._backend.eager import ways
from msjax._backend.eager.held import Held, on_host
from msjax._core import dtypes, overflow
from msjax._core.arguments import check_bool, check_ints, check_type, reject
from msjax._core.dispatch import call
from msjax._core.parameter import Parameter
from msjax._core.scope import current, thread
from msjax._core.tensor import Composite, Tensor, as_tensor, wrap
from msjax._distributed import settings
from msjax._distributed.gradients import settled
from msjax._kernels import creation, shape
from msjax._transforms.autodiff.custom import after_hooks, hooks_of
from msjax._transforms.autodiff.linearize import Pass, Select, can_be_followed, is_differentiable
from msjax._transforms.autodiff.repeat import has_calls, note_differentiated, recorded_pass, repeating, take_call
from msjax._transforms.compile.jit import call_compiled, compiles_calls, identify
from msjax._transforms.compile.part_calls import call_lasting_part
from msjax._transforms.lift import boundary
from msjax._transforms.mutable import as_dynamic, is_variable, with_tensors
from msjax._transforms.tree import join, split

Weights = Tensor | Iterable[Tensor] | None


def _conjugate(tensor: Tensor) -> Tensor:
    """JAX pulls back the conjugate of the gradient that a descent step needs."""
    return call(shape.conjugate, tensor) if tensor._array.dtype.kind == "c" else tensor


def _full_like(like: Tensor | jax.Array, value: int) -> Tensor:
    return call(creation.full, value, shape=like.shape, dtype=dtypes.as_numpy(like.dtype))


@functools.cache
def _one(dtype: np.dtype, device: Any) -> Held:
    """The sensitivity of a loss. It keeps its copy on the `device`, so no step has to send it."""
    return on_host(np.ones((), dtype))


def outputs_of(result: Any, has_aux: bool) -> list[Tensor]:
    """The Tensors of a result that count."""
    if has_aux and not (isinstance(result, tuple | list) and len(result) > 1):
        raise ValueError("With has_aux=True the function must return a tuple of at least two values.")
    return split(result[0] if has_aux else result)[0]


def aux_of(result: Sequence[Any]) -> Any:
    """The outputs after the first: one by itself, or several as a tuple."""
    return result[1] if len(result) == 2 else tuple(result[1:])


def differentiated(has_aux: bool) -> Select:
    """Picks the arrays of a result that count and can have gradients."""
    return lambda result: list(filter(is_differentiable, result.arrays[: len(outputs_of(result.unpack(), has_aux))]))


def _is_trained(tensor: Tensor) -> bool:
    """In graph code MindSpore differentiates by a Parameter even if it is frozen."""
    return can_be_followed(tensor) and (thread.in_graph or getattr(tensor, "requires_grad", True))


class Pullback:
    """Runs `fn` once. Calling it then maps the sensitivity of the outputs to gradients of `inputs` and `weights`.

    As in MindSpore, eager code differentiates by the Tensor, wherever it is used, and graph code by the argument.
    """

    def __init__(
        self,
        fn: Callable[[list[Tensor]], Any],
        inputs: Sequence[Tensor],
        weights: Sequence[Tensor] | None,
        has_aux: bool,
        recorded: Pass | None = None,
    ) -> None:
        """`None` for `weights` stands for the trainable Parameters that `fn` reads, in that order."""
        finds_weights, weights = weights is None, weights or ()
        by_argument = recorded is None and (thread.in_graph or current().abstract)
        boxed = [index for index, tensor in enumerate(inputs) if by_argument and can_be_followed(tensor)]
        sources = list(filter(_is_trained, weights if by_argument else (*inputs, *weights)))

        def body(boxes: list[Tensor]) -> Any:
            replaced = dict(zip(boxed, boxes, strict=True))
            return fn([replaced.get(index, tensor) for index, tensor in enumerate(inputs)])

        self._pass = recorded or Pass(body, [inputs[index] for index in boxed], sources, with_all_weights=finds_weights)
        if finds_weights:
            found = [tensor for tensor in self._pass.sources if isinstance(tensor, Parameter)]
            weights = [weight for weight in found if not any(weight is given for given in inputs)]
            sources += weights
        self._inputs, self._weights, self._has_aux = inputs, weights, has_aux
        self.result = self._pass.result
        self._count = len(outputs_of(self.result, has_aux))
        followed = {tensor: self._pass.sources.get(tensor) for tensor in sources}
        of_boxes = dict(zip(boxed, self._pass.inputs, strict=False))
        of_inputs = [of_boxes.get(i) if by_argument else followed.get(tensor) for i, tensor in enumerate(inputs)]
        self._sources = [*of_inputs, *map(followed.get, weights)]

    def _ones_like(self, output: Any) -> Any:
        if self._pass.is_eager and not output.shape:
            return _one(output.dtype, ways.default_device())
        return _full_like(output, 1)._stored()

    def __call__(self, sens: Any = None) -> tuple[list[Tensor], list[Tensor]]:
        outputs, counted = self._pass.outputs[: self._count], self._pass.counted
        if sens is None:
            seeds = list(map(self._ones_like, itertools.compress(outputs, counted)))
        else:
            given = split(sens)[0] or [as_tensor(item) for item in (sens if isinstance(sens, tuple) else (sens,))]
            if len(given) != len(outputs) and not (self._has_aux and len(given) > len(outputs)):
                raise ValueError(f"The function has {len(outputs)} outputs, but the sensitivity has {len(given)}.")
            seeds = [_seed(*pair)._stored() for pair in itertools.compress(zip(given, outputs, strict=False), counted)]
        sources = [source for source in self._sources if source is not None]
        found = iter(self._pass.pull(list(itertools.compress(outputs, counted)), seeds, sources))
        scope = current()
        hooked: dict[int, Tensor] = {}  # a Tensor that is listed twice still shows its hooks one gradient

        def gradient(tensor: Tensor, source: Any) -> Tensor:
            array = None if source is None else next(found)
            if array is None:
                return _full_like(tensor, 0)
            if source.index in hooked:
                return hooked[source.index].copy()
            return hooked.setdefault(source.index, after_hooks(tensor, _conjugate(wrap(array, Tensor, scope))))

        gradients = list(map(gradient, (*self._inputs, *self._weights), self._sources))
        if watch := overflow.open_watch():
            watch.results += gradients
        of_inputs, of_weights = gradients[: len(self._inputs)], gradients[len(self._inputs) :]
        return of_inputs, of_weights if settings.plan is None else settled(self._weights, of_weights)


def _seed(sens: Tensor, output: jax.Array) -> Tensor:
    if sens.shape != output.shape and sens.size != 1:
        raise ValueError(f"An output has shape {output.shape}, but its sensitivity has shape {sens.shape}.")
    value = sens if sens.shape == output.shape else call(shape.reshape, sens, shape=())
    return _conjugate(call(creation.full, value, shape=output.shape, dtype=output.dtype))


def _around(value: Any, tensors: Iterator[Tensor]) -> Any:
    return with_tensors(value, tensors) if is_variable(value) else join(split(value)[1], tensors)


def weight_tuple(owner: str, weights: Weights) -> tuple[Tensor, ...]:
    """The `weights` argument as a tuple of Parameters."""
    listed = () if weights is None else (weights,) if isinstance(weights, Tensor) else tuple(weights)
    return tuple(check_type(owner, "weights", weight, Tensor) for weight in listed)


@dataclass(frozen=True)
class Gradient:
    """Which gradients to take, and how to lay them out."""

    positions: tuple[int, ...] | slice | None
    weights: tuple[Tensor, ...] | None
    single_weight: bool = False
    has_aux: bool = False
    return_ids: bool = False
    sens_param: bool = False
    with_value: bool = False
    finds_weights: bool = False

    def of(self, fn: Callable[..., Any]) -> Callable[..., Any]:
        """The gradient function of `fn`. In graph mode it is compiled."""
        if not callable(fn):
            reject(TypeError, "grad", "fn", "a function or a Cell", fn)
        note_differentiated(fn)
        holder, key = identify(fn)
        layout = (self.single_weight, self.has_aux, self.return_ids, self.sens_param, self.with_value)
        identity = (key, repr(self.positions), self.weights, self.finds_weights, layout)

        def run(*args: Any, **kwargs: Any) -> Any:
            return self._run(fn, args, kwargs)

        @boundary
        def gradient(*args: Any, **kwargs: Any) -> Any:
            # A compiled program sees new Tensors in place of its arguments, without their hooks.
            if compiles_calls() and not any(isinstance(arg, Tensor) and hooks_of(arg) for arg in args):
                return call_compiled(run, args, kwargs, holder, identity)
            if thread.in_graph and self._may_be_part(fn):
                return call_lasting_part(run, args, kwargs, holder, identity)
            return run(*args, **kwargs)

        return gradient

    def _may_be_part(self, fn: Callable[..., Any]) -> bool:
        """A program would miss a call that was recorded for this gradient, and run the Python of hooks only once."""
        return not (self.finds_weights or has_calls(fn) or any(map(hooks_of, self.weights or ())))

    def _run(self, fn: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        sens = None
        if self.sens_param:
            args, sens = (args, kwargs.pop("sens")) if "sens" in kwargs else (args[:-1], args[-1])
        positions = self._tensor_positions(args)
        variables = [as_dynamic(args[index]) for index in positions]
        leaves, skeleton = split(variables)

        def body(inputs: list[Tensor]) -> Any:
            given = iter(inputs)
            replaced = {index: _around(value, given) for index, value in zip(positions, variables, strict=True)}
            return fn(*(replaced.get(index, arg) for index, arg in enumerate(args)), **kwargs)

        weights = self.weights or ()
        earlier = None if kwargs else take_call(fn, args)
        with repeating(earlier):
            recorded = recorded_pass(earlier, (*leaves, *weights))
            pullback = Pullback(body, leaves, None if self.finds_weights else weights, self.has_aux, recorded)
        of_leaves, of_weights = pullback(sens)
        of_inputs = [
            args[index]._with_values(found.values) if isinstance(found, Composite) else found  # it keeps its indices
            for index, found in zip(positions, join(skeleton, of_leaves), strict=True)
        ]
        gradients = self._lay_out(positions, of_inputs, of_weights)
        if self.with_value:
            return pullback.result, gradients
        return (gradients, tuple(pullback.result[1:])) if self.has_aux else gradients

    def _tensor_positions(self, args: tuple[Any, ...]) -> list[int]:
        chosen = range(len(args))[self.positions] if isinstance(self.positions, slice) else self.positions or ()
        if max(chosen, default=-1) >= len(args):
            reject(RuntimeError, "grad", "grad_position", f"below {len(args)}, the number of arguments", max(chosen))
        return [i for i in chosen if isinstance(args[i], Tensor | Composite | jax.Array) or is_variable(args[i])]

    def _lay_out(self, positions: list[int], of_inputs: list[Any], of_weights: list[Any]) -> Any:
        if self.return_ids:
            of_inputs = list(zip(positions, of_inputs, strict=True))
            of_weights = [(vars(w).get("name"), g) for w, g in zip(self.weights or (), of_weights, strict=True)]
        single_input = len(of_inputs) == 1 and self.positions != slice(None)
        inputs = of_inputs[0] if single_input else tuple(of_inputs)
        weights = of_weights[0] if self.single_weight else tuple(of_weights)
        if self.weights is None:
            return inputs
        return weights if self.positions is None else (inputs, weights)


def _gradient(owner: str, grad_position: Any, weights: Weights, **flags: bool) -> Gradient:
    if grad_position is None and weights is None:
        raise ValueError(f"For '{owner}', 'grad_position' and 'weights' cannot both be None.")
    positions = None if grad_position is None else check_ints(owner, "grad_position", grad_position, minimum=0)
    if positions and len(set(positions)) < len(positions):
        reject(ValueError, owner, "grad_position", "free of repeats", grad_position)
    listed = None if weights is None else weight_tuple(owner, weights)
    flags = {name: check_bool(owner, name, flag) for name, flag in flags.items()}
    return Gradient(positions, listed, isinstance(weights, Tensor), **flags, with_value=owner == "value_and_grad")


def grad(
    fn: Callable[..., Any],
    grad_position: int | Sequence[int] | None = 0,
    weights: Weights = None,
    has_aux: bool = False,
    return_ids: bool = False,
    sens_param: bool = False,
) -> Callable[..., Any]:
    """The function that gives the gradients of the sum of `fn`'s outputs.

    Args:
        fn: A function or a Cell. It may change Parameters, as BatchNorm does.
        grad_position: The arguments to differentiate by. One gives a Tensor, and several a tuple.
        weights: The Parameters to differentiate by. With positions too, the result is the pair of both.
        has_aux: Only the first output counts, and the result is `(gradients, (other outputs))`.
        return_ids: Pair each gradient with its position or its Parameter's name.
        sens_param: The last argument of the call weights the outputs, in place of ones.

    Examples:
        >>> print(ms.grad(lambda x: (x**2).sum())(Tensor([1.0, 2.0])))
        [2. 4.]
    """
    flags = {"has_aux": has_aux, "return_ids": return_ids, "sens_param": sens_param}
    return _gradient("grad", grad_position, weights, **flags).of(fn)


def value_and_grad(
    fn: Callable[..., Any],
    grad_position: int | Sequence[int] | None = 0,
    weights: Weights = None,
    has_aux: bool = False,
    return_ids: bool = False,
    sens_param: bool = False,
) -> Callable[..., Any]:
    """Like `grad`, but the function gives `(all outputs of fn, gradients)`.

    Args:
        fn: A function or a Cell.
        grad_position: The arguments to differentiate by. Pass `None` to differentiate only by `weights`.
        weights: The Parameters to differentiate by.
        has_aux: Only the first output is differentiated, and the others are just returned.

    Examples:
        >>> net = nn.Dense(2, 1, "ones", "zeros")
        >>> loss, grads = ms.value_and_grad(lambda x: net(x).sum(), None, net.trainable_params())(ops.ones((3, 2)))
        >>> print(loss, grads[0])
        6.0 [[3. 3.]]
    """
    flags = {"has_aux": has_aux, "return_ids": return_ids, "sens_param": sens_param}
    return _gradient("value_and_grad", grad_position, weights, **flags).of(fn)


def get_grad(gradients: Any, identifier: int | Tensor) -> Any:
    """From gradients taken with `return_ids`, the one for a position or a Parameter.

    Examples:
        >>> gradients = ms.grad(lambda x, y: x * y, (0, 1), return_ids=True)(Tensor(2.0), Tensor(3.0))
        >>> print(ms.get_grad(gradients, 1))
        2.0
    """
    wanted = getattr(check_type("get_grad", "identifier", identifier, int, Parameter), "name", identifier)
    pending = [gradients]
    while pending:
        item = pending.pop()
        if isinstance(item, tuple | list) and item and not isinstance(item[0], int | str):
            pending += item
        elif isinstance(item, tuple | list) and item and item[0] == wanted:
            return item[1]
    raise RuntimeError(f"There is no gradient for {wanted!r}. Were they taken with return_ids=True?")


def vjp(fn: Callable[..., Any], *inputs: Tensor, weights: Weights = None, has_aux: bool = False) -> tuple[Any, ...]:
    """`fn(*inputs)`, and the function from a sensitivity for each output to the gradients of inputs and `weights`.

    With `has_aux` only the first output counts, and the others are a third result.

    Examples:
        >>> value, pull = ms.vjp(lambda x: x**2, Tensor([3.0]))
        >>> print(value, pull(Tensor([1.0]))[0])
        [9.] [6.]
    """
    for tensor in inputs:
        check_type("vjp", "inputs", tensor, Tensor)
    listed = weight_tuple("vjp", weights)
    pullback = Pullback(lambda boxes: fn(*boxes), inputs, listed, check_bool("vjp", "has_aux", has_aux))

    def pull(*v: Any) -> Any:
        of_inputs, of_weights = map(tuple, pullback(v))
        if weights is None:
            return of_inputs
        return of_inputs, of_weights[0] if isinstance(weights, Tensor) else of_weights

    return (pullback.result[0], pull, aux_of(pullback.result)) if has_aux else (pullback.result, pull)
