"""Primitives that tell MindSpore's compiler where or how to run something."""

from collections.abc import Callable, Sequence
from typing import Any

from msjax._core.arguments import reject
from msjax._core.tensor import Tensor
from msjax._transforms.autodiff.custom import with_backward
from msjax._transforms.autodiff.linearize import no_grad
from msjax._transforms.tree import join, per_tensor, split
from msjax.ops._functions.state import move_to
from msjax.ops._primitives.primitive import PlainPrimitive, Primitive


class MoveTo(PlainPrimitive):
    """`ops.move_to` as a primitive."""

    __call__ = staticmethod(move_to)


class Morph(Primitive):
    """`fn` as a primitive, with `bprop_fn(*inputs, out, dout)`, if given, as its gradient.

    Shapes and dtypes come from running `fn`, so `infer_shape` and `infer_dtype` are not called.
    """

    def __init__(
        self,
        fn: Callable[..., Any],
        infer_shape: Callable[..., Any],
        infer_dtype: Callable[..., Any],
        bprop_fn: Callable[..., Any] | None = None,
    ) -> None:
        if not callable(fn):
            reject(TypeError, self.name, "fn", "a function", fn)
        self.fn, self.infer_shape, self.infer_dtype, self.bprop_fn = fn, infer_shape, infer_dtype, bprop_fn

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if (bprop := self.bprop_fn) is None:
            return self.fn(*args, **kwargs)
        with no_grad():
            outputs, structure = split(self.fn(*args, **kwargs))
        inputs, skeleton = split(args)

        def backward(sources: list[Tensor], results: list[Tensor], gradients: list[Tensor]) -> Sequence[Tensor | None]:
            returned = bprop(*join(skeleton, sources), join(structure, results), join(structure, gradients), **kwargs)
            of_args = returned if isinstance(returned, tuple | list) else (returned,)
            if len(of_args) != len(args):
                reject(TypeError, self.name, "bprop_fn", f"a function that gives {len(args)} gradients", len(of_args))
            return list(per_tensor(args, of_args))

        return join(structure, with_backward(outputs, inputs, backward))
