"""`vmap`: a function on one example becomes a function on a batch of them."""

import warnings
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
from jax import lax

from msjax._core import faults, random
from msjax._core.arguments import reject
from msjax._core.dispatch import call
from msjax._core.scope import Scope, current
from msjax._core.tensor import Tensor, wrap
from msjax._kernels import random as random_kernels, shape as shape_kernels
from msjax._support import errors
from msjax._transforms.compile.jit import call_compiled, compiles_calls, identify
from msjax._transforms.compile.statements.swapping import compiling_statements_of
from msjax._transforms.lift import Changes, boundary
from msjax._transforms.paths import explore
from msjax._transforms.tree import Packed, join, pack, split

AxisSpec = int | None | tuple[Any, ...] | list[Any]


class _Mapped(Scope):
    """Gives each example a random stream of its own, as a loop over the examples would."""

    def __init__(self, parent: Scope) -> None:
        super().__init__(parent)
        self.abstract, self.axis_name = True, object()
        self.transforms += ("map",)
        self.advanced: Any = None  # the outer stream's next state, kept here until the call has succeeded

    def discover(self, tensor: Tensor) -> Any:
        if tensor is not random.generator():
            return super().discover(tensor)
        with self.parent.resumed():
            self.advanced, key = (half._read() for half in call(random_kernels.split, tensor))
        with self.resumed():
            self.values[tensor] = random_kernels.fold_in(key, lax.axis_index(self.axis_name))
        return self.values[tensor]

    def write(self, tensor: Tensor, value: Any) -> None:
        super().write(tensor, value)
        if tensor is random.generator():
            del self.written[tensor]


def _axes(name: str, spec: AxisSpec, value: Any) -> list[int | None]:
    """One axis for each Tensor in `value`. `spec` mirrors `value`, or stops early to cover all below."""
    if spec is None or (isinstance(spec, int) and not isinstance(spec, bool)):
        return [spec] * len(split(value)[0])
    if not isinstance(spec, tuple | list):
        reject(TypeError, "vmap", name, "an int, None or a tuple of those", spec)
    members = value if isinstance(value, tuple | list) else (value,)
    if len(spec) != len(members):
        expected = f"an int, or a tuple with an entry (None for no mapping) for each of the {len(members)} values"
        reject(ValueError, "vmap", name, expected, spec)
    return [axis for part, member in zip(spec, members, strict=True) for axis in _axes(name, part, member)]


def _checked_axis(name: str, axis: int, shape: tuple[int, ...]) -> int:
    if not -len(shape) <= axis < len(shape):
        reject(ValueError, "vmap", name, f"an axis of the shape {shape}, or None for no mapping", axis)
    return axis % len(shape)


def _check_sizes(shapes: list[tuple[int, ...]], axes: list[int]) -> None:
    if not shapes:
        raise ValueError("For 'vmap', 'in_axes' must map at least one Tensor. Give one of them an axis, not None.")
    if len({shape[axis] for shape, axis in zip(shapes, axes, strict=True)}) > 1:
        sizes = ", ".join(f"{s[axis]} (axis {axis} of {s})" for s, axis in zip(shapes, axes, strict=True))
        raise ValueError(
            f"For 'vmap', the axes in 'in_axes' must have one size, but they have {sizes}. "
            "Use None for an argument that all examples share."
        )


def _mapped_axes(in_axes: AxisSpec, args: tuple[Any, ...], leaves: list[Tensor]) -> dict[int, int]:
    """The axis of each Tensor that is mapped, by its place among `leaves`."""
    specs = _axes("in_axes", in_axes, args)
    axes = {i: _checked_axis("in_axes", axis, leaves[i].shape) for i, axis in enumerate(specs) if axis is not None}
    _check_sizes([leaves[index].shape for index in axes], list(axes.values()))
    return axes


def _slice_of(tensor: Tensor, array: jax.Array) -> Tensor:
    """A Tensor or Parameter like `tensor`, holding one example."""
    return tensor._twin(array)


def _run(
    fn: Callable[..., Any], in_axes: AxisSpec, out_axes: AxisSpec, args: tuple[Any, ...], can_loop: bool = False
) -> Any:
    outer = current()
    scope = _Mapped(outer)
    scope.has_fallback |= can_loop and not outer.abstract
    leaves, skeleton = split(args)
    axes = _mapped_axes(in_axes, args, leaves)
    layout: dict[str, Any] = {}

    def one_example(arrays: list[jax.Array]) -> tuple[dict[int, Any], tuple[dict[int, Any], Changes]]:
        with compiling_statements_of(fn, args), scope.entered():
            boxes = {index: _slice_of(leaves[index], array) for index, array in zip(axes, arrays, strict=True)}
            result = explore(scope, lambda: fn(*join(skeleton, (boxes.get(i, leaf) for i, leaf in enumerate(leaves)))))
            edits = {i: box for (i, box), array in zip(boxes.items(), arrays, strict=True) if box._array is not array}
            flags = [wrap(scope.values[faults.FLAG])] if scope.written.pop(faults.FLAG, True) is None else []
            packed, changes = pack((result, edits, flags)), Changes.of(scope)
        own_axes = [axes[index] for index in edits] + [0] * len(flags)
        layout.update(skeleton=packed.skeleton, axes=_axes("out_axes", out_axes, result) + own_axes)
        outputs = list(enumerate(zip(packed.arrays, layout["axes"], strict=True)))
        shared = {i: array for i, (array, axis) in outputs if axis is None}
        return {i: array for i, (array, _) in outputs if i not in shared}, (shared, changes)

    arrays = [leaves[index]._read() for index in axes]
    with outer.wide():
        try:
            mapped = jax.vmap(one_example, (list(axes.values()),), (0, None), scope.axis_name)
            batched, (outputs, changes) = mapped(arrays)
        except ValueError:
            if layout:  # the function has returned, so JAX is objecting to a value that is not mapped
                raise errors.explained(ValueError, _VARIES) from None
            raise
        for index, array in batched.items():
            outputs[index] = jnp.moveaxis(array, 0, _checked_axis("out_axes", layout["axes"][index], array.shape))
    result, edits, flags = Packed([outputs[index] for index in sorted(outputs)], layout["skeleton"]).unpack()
    changes.apply()
    for flag in flags:  # each example has its own
        outer.write(faults.FLAG, faults.first_of(flag._read()))
    if scope.advanced is not None:
        random.generator()._write(scope.advanced)
    for index, edited in edits.items():
        leaves[index]._write(edited._read())
    return result


def _run_as_loop(fn: Callable[..., Any], in_axes: AxisSpec, out_axes: AxisSpec, args: tuple[Any, ...]) -> Any:
    leaves, skeleton = split(args)
    axes = _mapped_axes(in_axes, args, leaves)
    size = next(leaves[index].shape[axis] for index, axis in axes.items())
    results = []
    for example in range(size):
        places = {index: (*[slice(None)] * axis, example) for index, axis in axes.items()}
        arrays = {index: leaves[index][place]._read() for index, place in places.items()}
        boxes = {index: _slice_of(leaves[index], array) for index, array in arrays.items()}
        results.append(fn(*join(skeleton, (boxes.get(index, leaf) for index, leaf in enumerate(leaves)))))
        for index, box in boxes.items():
            if box._array is not arrays[index]:
                leaves[index][places[index]] = box
    columns = zip(*(split(result)[0] for result in results), strict=True)
    outputs = zip(columns, _axes("out_axes", out_axes, results[0]), strict=True)
    stacked = (column[0] if axis is None else call(shape_kernels.stack, column, axis=axis) for column, axis in outputs)
    return join(split(results[0])[1], stacked)


class Ensemble:
    """A container of like Cells, over whose Tensors `vmap` maps."""

    def _ensemble_(self) -> tuple[Callable[..., Any], list[list[Tensor]]]:
        """The first member, and the Tensors of each member in one order."""
        raise NotImplementedError


def _run_ensemble(ensemble: tuple[Any, list[list[Tensor]]], in_axes: AxisSpec, out_axes: AxisSpec, args: Any) -> Any:
    first, members = ensemble
    stacked = [call(shape_kernels.stack, group, axis=0) for group in zip(*members, strict=True)]
    before = [tensor._array for tensor in stacked]

    def member(_: Tensor, own: list[Tensor], args: tuple[Any, ...]) -> Any:
        slices = dict(zip(members[0], own, strict=True))
        with current().rebinding({tensor: box._read() for tensor, box in slices.items()}) as written:
            result = first(*args)
        for tensor, array in written.items():
            slices[tensor]._write(array)
        return result

    size = Tensor([False] * len(members))  # mapped even if the members have no Tensors and share all inputs
    result = _run(member, (0, 0, in_axes), out_axes, (size, stacked, args))
    for tensor, array, group in zip(stacked, before, zip(*members, strict=True), strict=True):
        if tensor._array is not array:
            for target, value in zip(group, tensor, strict=True):
                target._write(value._read())
    return result


_VARIES = (
    "For 'vmap', a value that differs between examples is returned where 'out_axes' is None, or is written to a "
    "Parameter or attribute that they share. Give the output an axis, or pass the Parameter as a mapped argument. "
    "BatchNorm writes its statistics while training: call set_train(False) on it."
)


def vmap(fn: Callable[..., Any], in_axes: AxisSpec = 0, out_axes: AxisSpec = 0) -> Callable[..., Any]:
    """Vectorise `fn` over an axis of its arguments. The result equals a loop over that axis, stacked.

    Args:
        fn: A function or a Cell. It may write to a mapped Parameter, and draws random numbers anew per example.
            A `CellList` of like Cells is an ensemble: example i goes to Cell i, or with `in_axes=None` to all.
        in_axes: The mapped axis of every argument, or a tuple that mirrors the arguments. `None` maps nothing.
        out_axes: Where the batch axis goes in the results, likewise.

    Examples:
        >>> print(ms.vmap(lambda row: row / row.sum())(Tensor([[1.0, 3.0], [2.0, 2.0]])))
        [[0.25 0.75]
         [0.5  0.5 ]]
    """
    if not callable(fn):
        reject(TypeError, "vmap", "fn", "a function or a Cell", fn)
    holder, key = identify(fn)
    identity = (key, "vmap", repr((in_axes, out_axes)))

    warned: set[tuple[str, int]] = set()

    def run(*args: Any) -> Any:
        if isinstance(fn, Ensemble):
            return _run_ensemble(fn._ensemble_(), in_axes, out_axes, args)
        try:
            return _run(fn, in_axes, out_axes, args, can_loop=True)
        except errors.Uncompilable as error:
            if current().abstract:
                raise
            reason, place = str(error), errors.user_line(error) or errors.caller_line()
        if current().compiling:
            current().capture.stop(reason, place)
            warned.add(place)
        if place not in warned:
            message = "vmap runs one example at a time, because {} ({}, line {}).".format(reason, *place)
            warnings.warn_explicit(message, errors.CompileWarning, *place)
            warned.add(place)
        return _run_as_loop(fn, in_axes, out_axes, args)

    @boundary
    def mapped(*args: Any) -> Any:
        return call_compiled(run, args, {}, holder, identity) if compiles_calls() else run(*args)

    return mapped
