"""The dispatcher: the one road from Tensors to kernels and back."""

import functools
import inspect
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import jax
import numpy as np
from jax.export import is_symbolic_dim

from msjax._backend import precision as multiplying
from msjax._backend.eager import running
from msjax._backend.eager.held import Held
from msjax._backend.eager.routines import Family, Routine
from msjax._core import arrays, dtypes, faults, printing, promotion, sizes
from msjax._core.scope import ROOT, Scope, current, thread
from msjax._core.sizes import Settings
from msjax._core.tensor import Tensor, strongly_typed, wrap
from msjax._kernels import shape
from msjax._kernels.spec import Promote, Spec
from msjax._support import errors

Operand = Tensor | bool | int | float | complex
"""What an operation accepts where MindSpore takes a Tensor or a number."""

_NUMBERS = (bool, int, float, complex)
_SEQUENCES = (tuple, list)
_NO_SPEC = Spec()


class _LargeInt(int):
    """The kind of a Python int that needs 64 bits."""


class _Plan(NamedTuple):
    routine: Routine  # it takes a flat list of operands
    numbers: tuple[tuple[int, np.dtype], ...]  # where the Python numbers are, and the dtype for each
    wide: bool
    edits: bool


class Origin(NamedTuple):
    """The call that a plan's routine makes, kept as its `origin` for the scope that exports."""

    kernel: Callable[..., Any]
    kinds: tuple[Any, ...]
    dtypes: list[np.dtype]
    settings: dict[str, Any]

    def operands(self, values: Sequence[Any], convert: Callable[[Any, np.dtype], Any]) -> list[Any]:
        """The kernel's operands, from the function's flat arguments."""
        return _regroup(self.kinds, map(convert, values, self.dtypes))


def call(kernel: Callable[..., Any], /, *operands: Any, **settings: Any) -> Any:
    """Run `kernel` on Tensors, and give back its result or tuple of results as Tensors.

    Args:
        kernel: A function of `msjax._kernels`.
        *operands: Each a Tensor, a Python number, an array, `None`, or a list of those.
        **settings: Hashable values for the kernel's keyword arguments. Those in `spec.SIZES` may become symbolic.
    """
    scope = current()
    if thread.interceptors and not (thread.in_graph or scope.abstract):
        return thread.interceptors[-1](kernel, operands, settings)
    if thread.precision is not None and kernel is not shape.cast:
        precision = thread.precision
        operands = (
            precision(kernel, operands) if callable(precision) else _in_mixed_precision(kernel, operands, precision)
        )
    values: list[Any] = []
    try:
        kinds = []
        for operand in operands:
            if scope is ROOT and isinstance(operand, Tensor):  # the usual case, in which each call counts
                values.append(array := operand._stored(scope))
                kinds.append(array.dtype)
            else:
                kinds.append(_unwrap(operand, scope, values))
        # The types are part of the key because 1, 1.0 and True are equal.
        items, types = (tuple(settings.items()), tuple(map(type, settings.values()))) if settings else ((), ())
        routine, numbers, wide, edits = _plan(
            kernel, tuple(kinds), items, types, scope.narrow and not jax.enable_x64.value
        )
        for index, dtype in numbers:
            values[index] = _cast_number(values[index], dtype)
        if edits and (spent := thread.spent) is operands[0] and spent is not None and scope is ROOT:
            with jax.enable_x64(wide or jax.enable_x64.value):
                result = _edit_in_place(spent, routine, values)
        elif wide:
            with jax.enable_x64(True):
                result = running.run(routine, values) if scope is ROOT else scope.execute(routine, values)
        else:
            result = running.run(routine, values) if scope is ROOT else scope.execute(routine, values)
    except jax.errors.UnexpectedTracerError:
        failure: Exception = errors.explained(RuntimeError, errors.LEAK_MESSAGE)
    except (TypeError, ValueError, IndexError, RuntimeError) as error:
        if type(error).__module__ != "builtins" or errors.is_explained(error):
            raise
        failure = _explain(_misplaced(kernel, operands) or error, kernel, values)
    except AttributeError as error:  # as when the kernel asks `None` for its shape
        misplaced = _misplaced(kernel, operands)
        if misplaced is None and not (error.name and error.obj is None):
            raise
        failure = _explain(misplaced or TypeError("an input must be a Tensor, but got None"), kernel, values)
    else:
        if isinstance(result, _SEQUENCES):
            return tuple([wrap(array, Tensor, scope) for array in result])
        return wrap(result, Tensor, scope)
    raise failure


def _edit_in_place(target: Tensor, routine: Routine, values: list[Any]) -> Any:
    """Give `target` the result at once, since that may have taken over its buffer."""
    thread.spent, old = None, values[0]
    faults.heed()
    is_owner = type(old) is Held and old.is_only_user_of_buffer() and not any(old is other for other in values[1:])
    target._adopt(running.run(routine, values, owns_first=is_owner))
    return target._array


def _in_mixed_precision(kernel: Callable[..., Any], operands: Sequence[Any], dtype: np.dtype) -> tuple[Any, ...]:
    """The operands with floating-point Parameters converted, except those that the kernel keeps."""

    def convert(operand: Any) -> Any:
        if isinstance(operand, list | tuple):
            return list(map(convert, operand))
        is_weight = isinstance(operand, Tensor) and hasattr(operand, "set_data") and operand.dtype.is_floating_point
        return call(shape.cast, operand, dtype=dtype) if is_weight and operand.dtype.dtype != dtype else operand

    kept = getattr(kernel, "spec", _NO_SPEC).keep
    return tuple(operand if position in kept else convert(operand) for position, operand in enumerate(operands))


def _unwrap(operand: Any, scope: Scope, values: list[Any]) -> Any:
    """Append the operand's arrays and numbers to `values`, and return its kind or tuple of kinds."""
    if isinstance(operand, Tensor):
        array = operand._stored(scope)
    elif type(operand) in _NUMBERS:
        values.append(operand)
        return _LargeInt if type(operand) is int and not -(2**31) <= operand < 2**31 else type(operand)
    elif operand is None:
        return None
    elif hasattr(operand, "_stored_as_"):  # a Python number that is being traced
        values.append(operand)
        return operand.__class__
    elif isinstance(operand, list | tuple):
        return tuple([_unwrap(item, scope, values) for item in operand])
    elif isinstance(operand, np.generic):
        return _unwrap(operand.item(), scope, values)
    elif isinstance(operand, _NUMBERS):  # of a subclass, such as an IntEnum
        return _unwrap(np.asarray(operand).item(), scope, values)
    elif isinstance(operand, np.ndarray | jax.Array):
        array = Tensor(operand)._stored(scope)
    elif is_symbolic_dim(operand):
        values.append(operand)
        return int
    else:
        raise TypeError(f"an input must be a Tensor or a number, but got {type(operand).__name__}")
    if scope.narrow:
        array = arrays.narrowed(array)
    values.append(array)
    return array.dtype


def _cast_number(number: Any, dtype: np.dtype) -> Any:
    if type(number) not in _NUMBERS:
        return arrays.of_size(number, dtype) if is_symbolic_dim(number) else number._stored_as_(dtype)
    if dtype.kind in "iu":
        return np.asarray(number).astype(dtype)  # wraps around, as MindSpore does
    if dtype.itemsize < 4:
        with np.errstate(over="ignore"):  # -1e9 is meant to become -inf in Float16
            return np.asarray(number, np.float64).astype(dtype)
    return dtype.type(number)


def _flatten(kinds: Sequence[Any]) -> Iterator[tuple[int, promotion.Kind]]:
    """Each array's or number's kind, with the position of the operand that holds it."""
    for position, kind in enumerate(kinds):
        if isinstance(kind, tuple):
            yield from ((position, inner) for _, inner in _flatten(kind))
        elif kind is not None:
            yield position, kind


def _regroup(kinds: Sequence[Any], values: Iterator[Any]) -> list[Any]:
    return [_regroup(k, values) if isinstance(k, tuple) else None if k is None else next(values) for k in kinds]


def _target_dtypes(spec: Spec, flat: Sequence[tuple[int, promotion.Kind]], double: bool) -> list[np.dtype]:
    """The dtype in which the kernel gets each array and number."""
    promoted = [spec.promote is not Promote.NONE and position not in spec.keep for position, _ in flat]
    together = [int if kind is _LargeInt else kind for (_, kind), joins in zip(flat, promoted, strict=True) if joins]
    common = promotion.result_type(together, spec.promote) if together else None
    # A number outside promotion, such as an offset or a rate, must not be what turns x64 on.
    own: dict[Any, Any] = {int: np.int32, _LargeInt: np.int64, float: np.float32, complex: np.complex64}
    if double:
        own |= {float: np.float64, complex: np.complex128}
    return [np.dtype(common if joins else own.get(k, k)) for (_, k), joins in zip(flat, promoted, strict=True)]


@functools.lru_cache(maxsize=4096)
def _plan(
    kernel: Callable[..., Any], kinds: tuple[Any, ...], items: Settings, types: tuple[type, ...], narrow: bool
) -> _Plan:
    others, given = sizes.set_apart(items)
    general = _general_plan(kernel, kinds, others, types, narrow)
    routine, origin = Routine(general.routine.family, given), general.routine.origin
    routine.origin = origin._replace(settings=sizes.put_back(origin.settings, given))
    return general._replace(routine=routine)


@functools.lru_cache(maxsize=2048)
def _general_plan(
    kernel: Callable[..., Any], kinds: tuple[Any, ...], items: Settings, types: tuple[type, ...], narrow: bool
) -> _Plan:
    """The plan for any values of the settings that are sizes."""
    spec: Spec = getattr(kernel, "spec", _NO_SPEC)
    flat, settings = list(_flatten(kinds)), dict(items)
    asked = {name: value for name, value in items if isinstance(value, np.dtype)}
    given = {*asked.values(), *(kind for _, kind in flat if isinstance(kind, np.dtype))}
    targets = _target_dtypes(spec, flat, double=not given.isdisjoint(map(np.dtype, (np.float64, np.complex128))))
    if narrow:
        if any(kind is _LargeInt and dtype == np.int64 for (_, kind), dtype in zip(flat, targets, strict=True)):
            raise OverflowError("A Python int needs 64 bits, which this JAX code has only under jax.enable_x64(True).")
        targets = [np.dtype(jax.dtypes.canonicalize_dtype(dtype)) for dtype in targets]
        settings.update({name: jax.dtypes.canonicalize_dtype(dtype) for name, dtype in asked.items()})

    def build(given_sizes: Sequence[Any]) -> Callable[..., Any]:
        sized = sizes.put_back(settings, given_sizes)

        def run(*values: jax.Array) -> Any:
            if spec.axes_decide and all(isinstance(kind, np.dtype) for kind in kinds):
                working, result = promotion.decided_by_axes(values[0], values[1], targets[0])
                return kernel(*(value.astype(working) for value in values), **sized).astype(result)
            cast = (value.astype(dtype) for value, dtype in zip(values, targets, strict=True))
            with multiplying.of_kernel(spec.products, targets):
                return jax.tree.map(strongly_typed, kernel(*_regroup(kinds, cast), **sized))

        run.__name__ = kernel.__name__
        return run

    routine = Routine(Family(kernel.__name__, build, sizes.other_integers(items), spec.joins))
    routine.origin = Origin(kernel, kinds, targets, settings)
    numbers = tuple((index, targets[index]) for index, (_, kind) in enumerate(flat) if isinstance(kind, type))
    wide = not narrow and (spec.wide or not dtypes.WIDE.isdisjoint([*targets, *given]))
    return _Plan(routine, numbers, wide, spec.edits)


def _misplaced(kernel: Callable[..., Any], operands: Sequence[Any]) -> TypeError | None:
    """The error for a list or `None` where the kernel takes one array, which JAX would word obscurely."""
    for number, (operand, parameter) in enumerate(
        zip(operands, inspect.signature(kernel).parameters.values(), strict=False), 1
    ):
        is_single = parameter.annotation is jax.Array and parameter.kind is not parameter.VAR_POSITIONAL
        if is_single and isinstance(operand, list | tuple | None):
            return TypeError(f"input {number} must be a Tensor or a number, but got {type(operand).__name__}")
    return None


def _explain(error: Exception, kernel: Callable[..., Any], values: Sequence[Any]) -> Exception:
    """`error` again, naming the operation and its inputs."""
    reason = str(error).rstrip(".")
    # JAX reports shapes that do not fit as TypeError, and MindSpore as ValueError.
    about_shapes = errors.raised_in_jax(error) and ("shape" in reason or "dimension" in reason)
    inputs = ", ".join(printing.summary(value) if hasattr(value, "shape") else repr(value) for value in values)
    message = f"For '{kernel.__name__.rstrip('_')}', {reason}." + (f" The inputs are {inputs}." if values else "")
    return errors.explained(ValueError if about_shapes else type(error), message)
