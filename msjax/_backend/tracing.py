"""What msjax's two JAX traces share: the tape, and the recording of a program.

Both see every JAX operation, so plain JAX code works under them. Kernels take a shorter road, through `execute`.
"""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import Any

import jax
import jax.numpy as jnp

from msjax._backend import extend, lowering
from msjax._backend.eager import running
from msjax._backend.eager.held import Held, exported
from msjax._backend.eager.routines import Routine

Flat = Callable[..., Sequence[Any]]
"""A function from arrays to a sequence of arrays."""


class Carrier(jax.core.Tracer):
    """A tracer that stands for `array`, a value of the trace outside its own. That is `None` while not known."""

    __slots__ = ("array",)

    array: Any
    _trace: "Interceptor"

    def to_concrete_value(self) -> jax.Array | None:
        return exported(extend.concrete_value(self.array))

    def full_lower(self) -> Any:
        return for_jax(self)


class Interceptor(jax.core.Trace):
    """A trace that treats each of JAX's operations as a function of arrays."""

    differentiates = False

    def __init__(self, parent: extend.Trace) -> None:
        super().__init__()
        self.parent = parent
        self.passive = False
        """Whether its work is over, so that its tracers are just their arrays."""

    def execute(self, function: Callable[..., Any], arrays: Sequence[Any]) -> Any:
        """Call a routine or a jitted function that outlives this trace."""
        raise NotImplementedError

    def intercept(self, function: Flat, arrays: Sequence[Any]) -> Sequence[Any]:
        """Call any JAX function, as one operation."""
        raise NotImplementedError

    def revalued(self, old: Any, new: Any) -> Any:
        """See the function of this name."""
        return self.execute(_revalued, [old, new])

    def distinct(self, value: Carrier) -> Any:
        """See the function of this name."""
        raise NotImplementedError

    def process_primitive(self, primitive: Any, tracers: Sequence[Any], params: dict[str, Any], /) -> Any:
        outputs = self.intercept(flat_bind(primitive, params), tracers)
        return outputs if primitive.multiple_results else outputs[0]

    def process_call(self, primitive: Any, function: Any, tracers: Sequence[Any], params: dict[str, Any], /) -> Any:
        return self.intercept(flat_bind(primitive, {**params, "subfuns": (function,)}), tracers)

    def process_custom_jvp_call(self, primitive: Any, *operands: Any, **params: Any) -> Any:  # type: ignore[override]
        *functions, tracers = operands
        return self.intercept(flat_bind(primitive, {**params, "subfuns": tuple(functions)}), tracers)

    process_custom_vjp_call = process_custom_jvp_call

    def process_shard_map(self, primitive: Any, function: Any, tracers: Sequence[Any], **params: Any) -> Any:
        trees = []

        def flat(*arrays: Any) -> list[Any]:
            trees.append(primitive.bind(*arrays, subfuns=(function,), **params))
            return list(trees[-1])

        outputs = self.intercept(flat, tracers)
        return trees[0].update(outputs)


def flat_bind(primitive: Any, params: dict[str, Any]) -> Flat:
    """A primitive with its parameters, as a function."""
    if primitive.multiple_results:
        return lambda *arrays: primitive.bind(*arrays, **params)
    return lambda *arrays: [primitive.bind(*arrays, **params)]


def active(trace: extend.Trace) -> extend.Trace:
    """`trace`, or the nearest one outside it that is still at work."""
    while isinstance(trace, Interceptor) and trace.passive:
        trace = trace.parent
    return trace


def settled(array: Any) -> Any:
    """`array` without the tracers of traces whose work is over."""
    while isinstance(array, Carrier) and array._trace.passive:
        array = array.array
    return array


def for_jax(array: Any) -> Any:
    """`array` as an operand of JAX's own functions."""
    return exported(settled(array))


def known(array: Any) -> Any:
    """The concrete array that `array` stands for, in whichever form, or `None` where only its type is known."""
    return extend.concrete_value(bare(array))


def bare(array: Any) -> Any:
    """The innermost value that `array` is known to stand for."""
    while isinstance(array, Carrier) and array.array is not None:
        array = array.array
    return array


def execute(trace: extend.Trace, function: Callable[..., Any], arrays: Sequence[Any]) -> Any:
    """Call a routine or a jitted function in `trace`."""
    if isinstance(trace, Interceptor):
        return trace.execute(function, arrays)
    is_eager = trace is extend.EAGER_TRACE
    if is_eager and type(function) is Routine:
        return running.run(function, arrays)
    with extend.in_trace(trace):
        return (lowering.for_concrete_arrays(function) if is_eager else function)(*map(exported, arrays))


def _may_vary(array: Any) -> bool:
    return isinstance(array, jax.core.Tracer) and jnp.issubdtype(array.dtype, jnp.inexact)


def _wide_enough(array: Any) -> AbstractContextManager[Any]:
    return jax.enable_x64(jax.enable_x64.value or array.dtype in (jnp.float64, jnp.complex128, jnp.int64, jnp.uint64))


def is_taped(array: Any) -> bool:
    """Whether a tape that is still at work follows `array`."""
    array = settled(array)
    return isinstance(array, Carrier) and array._trace.differentiates


def _is_under_tape(array: Any) -> bool:
    trace = getattr(array, "_trace", None)
    while isinstance(trace, Interceptor) and not trace.differentiates:
        trace = trace.parent
    return isinstance(trace, Interceptor)


_stop_gradient = jax.jit(jax.lax.stop_gradient, inline=True)
_stop_integer_gradient = jax.jit(lambda x: x | x, inline=True)  # JAX would leave out its own for integers


def constant(array: Any) -> Any:
    """`array` as a constant to every differentiation that is under way."""
    array = bare(array)
    if type(array) is Held:
        return array
    if _may_vary(array):
        stop = _stop_gradient
    elif _is_under_tape(array) and jnp.issubdtype(array.dtype, jnp.integer):
        stop = _stop_integer_gradient
    else:
        return array
    with _wide_enough(array):
        return execute(extend.current_trace(), stop, [array])


def distinct(array: Any) -> Any:
    """`array` as a value of its own, so that a hook on it sees only the gradient of its own uses."""
    array = settled(array)
    return array._trace.distinct(array) if isinstance(array, Carrier) else array


@jax.custom_jvp
def _second(old: jax.Array, new: jax.Array) -> jax.Array:
    return new


_second.defjvp(lambda primals, tangents: (_second(*primals), tangents[0]))
_revalued = jax.jit(_second, inline=True)


def revalued(old: Any, new: Any, trace: extend.Trace = None) -> Any:
    """The values of `new` in the place that `old` has in derivatives. Nothing flows back to `new`."""
    old, new = settled(old), constant(new)
    if type(old) is Held:
        return new
    trace = active(trace or extend.current_trace())
    if not (_may_vary(old) or _is_under_tape(old)) or (old.shape, old.dtype) != (new.shape, new.dtype):
        return new
    with _wide_enough(old):
        return trace.revalued(old, new) if isinstance(trace, Interceptor) else execute(trace, _revalued, [old, new])
