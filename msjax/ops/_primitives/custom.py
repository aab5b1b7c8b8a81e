"""Operators that users define."""

from collections.abc import Callable, Sequence
from typing import Any, cast

import jax
import jax.numpy as jnp
import numpy as np
from jax.experimental import io_callback

from msjax._core import dtypes
from msjax._core.arguments import check_choice, check_ints, check_type, reject
from msjax._core.dispatch import call
from msjax._core.scope import current
from msjax._core.tensor import Tensor
from msjax._kernels.spec import kernel
from msjax._transforms.autodiff.custom import with_backward
from msjax.ops._functions.state import stop_gradient
from msjax.ops._primitives.native import NativeKernel
from msjax.ops._primitives.primitive import Primitive
from msjax.ops.op_info_register import descriptions_in

Types = tuple[jax.ShapeDtypeStruct, ...]


class PrimitiveWithInfer(Primitive):
    """The base of a primitive that describes its result. It runs if it defines `__call__` or `infer_value`."""

    def infer_value(self, *args: Any) -> Any:
        """The result, or `None` if only a kernel can give it."""
        return None

    def __call__(self, *args: Any) -> Any:
        value = self.infer_value(*args)
        return super().__call__(*args) if value is None else value


class PrimitiveWithCheck(PrimitiveWithInfer):
    """Like `PrimitiveWithInfer`, after `check_shape` and `check_dtype` have seen the inputs."""

    def check_shape(self, *args: Any) -> None:
        """Raise if the inputs cannot have these shapes."""

    def check_dtype(self, *args: Any) -> None:
        """Raise if the inputs cannot have these dtypes."""

    def __call__(self, *args: Any) -> Any:
        self.check_shape(*(list(np.shape(arg)) for arg in args))
        self.check_dtype(*(getattr(arg, "dtype", None) or dtypes.as_type(type(arg)) for arg in args))
        return super().__call__(*args)


def _results(func: Callable[..., Any], arrays: Sequence[np.ndarray], types: Types) -> list[np.ndarray]:
    returned = func(*map(np.array, arrays))
    results = (returned if isinstance(returned, tuple | list) and len(types) > 1 else [returned]) if types else []
    if [np.size(result) for result in results] != [wanted.size for wanted in types]:
        shapes = [wanted.shape for wanted in types]
        reject(ValueError, "Custom", "func", f"a function whose results fill {shapes}", list(map(np.shape, results)))
    return [np.asarray(y).astype(wanted.dtype).reshape(wanted.shape) for y, wanted in zip(results, types, strict=True)]


@kernel(wide=True)
def _on_host(inputs: Sequence[jax.Array], *, func: Callable[..., Any], types: Types) -> list[jax.Array]:
    """Arrays travel as bytes, since the thread that runs a callback would narrow 64-bit dtypes."""
    given = [(x.dtype, x.shape) for x in inputs]

    def run(*packed: jax.Array) -> list[np.ndarray]:
        arrays = [np.asarray(x).view(dtype).reshape(shape) for x, (dtype, shape) in zip(packed, given, strict=True)]
        return [result.ravel().view(np.uint8) for result in _results(func, arrays, types)]

    sizes = [jax.ShapeDtypeStruct((wanted.size * wanted.dtype.itemsize,), np.uint8) for wanted in types]
    packed = io_callback(run, sizes, *(jnp.ravel(x).view(np.uint8) for x in inputs))
    return [y.view(wanted.dtype).reshape(wanted.shape) for y, wanted in zip(packed, types, strict=True)]


class Custom(Primitive):
    """An operator that a Python function or a C library computes. Compiled code calls it on the host.

    Args:
        func: From a NumPy array for each input to an array, or a tuple of them. For "aot", a text like "./add.so:Add".
        out_shape: The result's shape or tuple of shapes, or a function that gives it from the inputs' shapes.
        out_dtype: Likewise for dtypes. Without it `func` runs for its effects, and the result is one Int32 zero.
        func_type: "pyfunc", or "aot" for a library built for the CPU. The other kinds need MindSpore's runtime.
        bprop: `bprop(*inputs, out, dout)` gives a gradient for each input. Without it there are none.
        reg_info: Descriptions from `CustomRegOp`. The inputs must have dtypes that one of them allows.
    """

    def __init__(
        self,
        func: Callable[..., Any] | str,
        out_shape: Any = None,
        out_dtype: Any = None,
        func_type: str = "pyfunc",
        bprop: Callable[..., Any] | None = None,
        reg_info: Any = None,
    ) -> None:
        check_choice(self.name, "func_type", func_type, ("pyfunc", "aot", "hybrid", "akg", "tbe", "aicpu"))
        if func_type not in ("pyfunc", "aot"):
            reject(NotImplementedError, self.name, "func_type", "'pyfunc' or 'aot' in msjax", func_type)
        if not (isinstance(func, str) if func_type == "aot" else callable(func)):
            reject(TypeError, self.name, "func", "a str" if func_type == "aot" else "a function", func)
        if func_type == "aot" and out_dtype is None:
            reject(NotImplementedError, self.name, "out_dtype", "given for a library in msjax", out_dtype)
        self.func, self.out_shape, self.out_dtype, self.func_type = func, out_shape, out_dtype, func_type
        self.bprop, self.reg_info = bprop, reg_info
        self._allowed = [
            [pair[0] for pair in pairs[: len(description["inputs"])]]
            for description in descriptions_in(reg_info or getattr(func, "reg_info", ()))
            for pairs in description.get("dtype_format", ())
        ]

    def _check_dtypes(self, inputs: Sequence[Tensor]) -> None:
        names = [check_type(self.name, "inputs", x, Tensor).dtype.dtype.name for x in inputs]
        fitting = (row for row in self._allowed if len(row) == len(names))
        if self._allowed and not any(all(a in ("", b) for a, b in zip(row, names, strict=True)) for row in fitting):
            reject(TypeError, self.name, "inputs", f"of dtypes that 'reg_info' allows, {self._allowed}", names)

    def _result_types(self, inputs: Sequence[Tensor]) -> Types:
        shapes = self.out_shape(*(list(x.shape) for x in inputs)) if callable(self.out_shape) else self.out_shape
        kinds = self.out_dtype
        if callable(kinds) and not isinstance(kinds, dtypes.Type | type):
            kinds = kinds(*(x.dtype for x in inputs))
        if kinds is None or kinds == ():
            return ()
        check_type(self.name, "out_shape", shapes, tuple, list)
        if not isinstance(kinds, tuple | list):
            shapes, kinds = [shapes or (1,)], [kinds]
        if len(shapes) != len(kinds):
            reject(ValueError, self.name, "out_shape", f"{len(kinds)} shapes, one for each dtype", shapes)
        return tuple(
            jax.ShapeDtypeStruct(check_ints(self.name, "out_shape", shape, minimum=0), dtypes.as_numpy(kind))
            for shape, kind in zip(shapes, kinds, strict=True)
        )

    def _backward(self, inputs: list[Tensor], outputs: list[Tensor], gradients: list[Tensor]) -> Sequence[Tensor]:
        if self.bprop is None:
            raise RuntimeError(f"For '{self.name}', gradients need 'bprop', but got None.")
        found = self.bprop(*inputs, _one_or_all(outputs), _one_or_all(gradients))
        return found if isinstance(found, tuple | list) else [found]

    def __call__(self, *args: Tensor) -> Any:
        self._check_dtypes(args)
        types, known = self._result_types(args), [x._known() for x in args]
        func: Any = NativeKernel.of(self.func, types) if isinstance(self.func, str) else self.func
        if current().abstract or current().compiling or any(values is None for values in known):
            outputs = call(_on_host, stop_gradient(args), func=func, types=types)
        else:  # called from here, the function's exceptions reach the caller as they are
            outputs = list(map(Tensor, _results(func, cast("list[np.ndarray]", known), types)))
        return _one_or_all(with_backward(outputs, args, self._backward)) if types else Tensor([0], dtypes.int32)


class PyFunc(Primitive):
    """A Python function of NumPy arrays, and of numbers for 0-d inputs. It gives a tuple of Tensors, without gradients.

    Compiled code has no order for calls on the host, so it goes on eagerly at one that is `stateful`.
    """

    def __init__(
        self,
        fn: Callable[..., Any],
        in_types: Sequence[dtypes.Type],
        in_shapes: Sequence[Sequence[int]],
        out_types: Sequence[dtypes.Type],
        out_shapes: Sequence[Sequence[int]],
        stateful: bool = True,
    ) -> None:
        for side, types, shapes in (("in", in_types, in_shapes), ("out", out_types, out_shapes)):
            check_type(self.name, f"{side}_types", types, tuple, list)
            if len(check_type(self.name, f"{side}_shapes", shapes, tuple, list)) != len(types):
                reject(ValueError, self.name, f"{side}_shapes", f"{len(types)} shapes, one for each dtype", shapes)
        self.fn, self.stateful = fn, stateful
        self.in_types, self.in_shapes, self.out_types, self.out_shapes = in_types, in_shapes, out_types, out_shapes
        self._types = tuple(map(jax.ShapeDtypeStruct, map(tuple, out_shapes), map(dtypes.as_numpy, out_types)))

    def _on_arrays(self, *arrays: np.ndarray) -> Any:
        declared = (array.reshape(shape) for array, shape in zip(arrays, self.in_shapes, strict=True))
        return self.fn(*(array if array.ndim else array.item() for array in declared))

    def __call__(self, *args: Tensor) -> tuple[Tensor, ...]:
        if len(args) != len(self.in_types):
            reject(TypeError, self.name, "inputs", f"{len(self.in_types)} Tensors", args)
        inputs = [stop_gradient(check_type(self.name, "inputs", x, Tensor)) for x in args]
        is_traced = current().abstract or current().compiling
        if is_traced and not self.stateful:
            outputs = call(_on_host, inputs, func=self._on_arrays, types=self._types)
        else:
            if is_traced:
                current().need_values("a stateful PyFunc has to run in order")
            outputs = map(Tensor, _results(self._on_arrays, [x.asnumpy() for x in inputs], self._types))
        return tuple(outputs) or (Tensor([0], dtypes.int32),)


def _one_or_all(tensors: Sequence[Tensor]) -> Any:
    return tensors[0] if len(tensors) == 1 else tuple(tensors)
