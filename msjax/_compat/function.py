"""`_Function`: a function with its own backward rule."""

import inspect
from collections.abc import Sequence
from typing import Any

from msjax._core.tensor import Tensor
from msjax._transforms.autodiff.custom import with_backward
from msjax._transforms.autodiff.linearize import is_differentiable, no_grad


class _Function:
    """A subclass defines `forward(ctx, *args)` and `backward(ctx, *gradients)`, and is called by `apply(*args)`.

    `backward` gets a gradient for each output, and gives one, or `None`, for each argument. With `setup_context(ctx,
    args, output)`, `forward` takes no `ctx`.
    """

    needs_input_grad: tuple[bool, ...]
    saved_tensors: tuple[Tensor | None, ...] = ()
    dirty_tensors: tuple[Tensor, ...] = ()
    non_differentiable: tuple[Tensor, ...] = ()
    materialize_grads = True

    @staticmethod
    def forward(*args: Any) -> Any:
        raise NotImplementedError("A subclass of _Function must define 'forward'.")

    @staticmethod
    def backward(ctx: Any, *grad_outputs: Any) -> Any:
        raise NotImplementedError(f"{type(ctx).__name__} must define 'backward' to be differentiated.")

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
        raise NotImplementedError

    def save_for_backward(self, *tensors: Tensor | None) -> None:
        self.saved_tensors = tensors

    def mark_dirty(self, *args: Tensor) -> None:
        self.dirty_tensors = args

    def mark_non_differentiable(self, *args: Tensor) -> None:
        self.non_differentiable = args

    def set_materialize_grads(self, value: bool) -> None:
        """Only stored: an unused output gets zeros, never `None`."""
        self.materialize_grads = value

    @classmethod
    def apply(cls, *args: Any, **kwargs: Any) -> Any:
        ctx, is_apart = object.__new__(cls), cls.setup_context is not _Function.setup_context
        if is_apart or kwargs:
            bound = inspect.signature(cls.forward).bind(*[ctx] * (not is_apart), *args, **kwargs)
            bound.apply_defaults()
            args, kwargs = bound.args[not is_apart :], bound.kwargs
        ctx.needs_input_grad = tuple(isinstance(arg, Tensor) and is_differentiable(arg) for arg in args)
        places = [place for place, is_needed in enumerate(ctx.needs_input_grad) if is_needed]
        sources = [Tensor.copy(args[place]) for place in places]  # `forward` may write to them
        with no_grad():
            result = cls.forward(*[ctx] * (not is_apart), *args, **kwargs)
            if is_apart:
                cls.setup_context(ctx, args, result)
        outputs = list(result) if isinstance(result, tuple) else [result]
        followed = _with_rule(ctx, args, places, sources, outputs)
        return tuple(followed) if isinstance(result, tuple) else followed[0]


def _among(value: Any, values: Sequence[Any]) -> bool:
    return any(value is each for each in values)


def _with_rule(
    ctx: _Function, args: Sequence[Any], places: list[int], sources: list[Tensor], outputs: list[Any]
) -> Any:
    """`outputs`, differentiated by `ctx.backward`. The saved Tensors travel with them, for higher derivatives."""
    saved, given = ctx.saved_tensors, [args[place] for place in places]
    extra = [each for each in saved if each is not None and not _among(each, [*given, *outputs])]
    carried = [*(each for each in outputs if isinstance(each, Tensor)), *extra]

    def backward(inputs: list[Tensor], results: list[Tensor], gradients: list[Tensor]) -> list[Tensor | None]:
        now = {id(old): new for old, new in zip([*carried, *given], [*results, *inputs], strict=True)}
        now |= {id(old): new for old, new in zip(carried, results, strict=True) if _among(old, ctx.dirty_tensors)}
        ctx.saved_tensors = tuple(now.get(id(each)) for each in saved)
        remaining = iter(gradients)
        returned = ctx.backward(ctx, *(next(remaining) if isinstance(each, Tensor) else None for each in outputs))
        returned = returned if isinstance(returned, tuple) else (returned,)
        if len(returned) < len(args) or any(each is not None for each in returned[len(args) :]):
            raise RuntimeError(f"{type(ctx).__name__}.backward must return {len(args)} gradients, not {len(returned)}.")
        return [_summed_to(returned[place], source) for place, source in zip(places, inputs, strict=True)]

    attached = iter(with_backward(carried, sources, backward))
    followed = [next(attached) if isinstance(each, Tensor) else each for each in outputs]
    for old, new in zip(outputs, followed, strict=True):
        if _among(old, ctx.dirty_tensors):
            old._write(new._read())
    return [old if _among(old, ctx.non_differentiable) else new for old, new in zip(outputs, followed, strict=True)]


def _summed_to(gradient: Tensor | None, source: Tensor) -> Tensor | None:
    is_broadcast = gradient is not None and gradient.shape != source.shape and gradient.ndim >= source.ndim
    return gradient.sum_to_size(source.shape) if gradient is not None and is_broadcast else gradient
