"""The eager tape: first-order differentiation by cached, jitted kernels.

`jax.vjp` defines what a gradient is, but traces every operation anew on each call. The tape gives the same result
from one compiled forward and one compiled backward program per kernel.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp

from msjax._core import dtypes, extend, lowering
from msjax._core.scope import Scope
from msjax._core.taped import Taped, untaped

Cotangents = list[Any]
"""An array for each value, or `None` for one that is zero by construction."""

_add = jax.jit(operator.add)
_LARGE = 2**15  # elements, from which a pass over memory costs more than arithmetic
_CHEAP = frozenset(
    {"abs", "add", "div", "erf", "erfc", "exp", "integer_pow", "logistic", "max", "min", "mul", "neg", "square", "sub"}
    | {"tanh", "broadcast_in_dim", "convert_element_type", "reshape", "select_n", "squeeze", "stop_gradient"}
    | {"and", "bitcast_convert_type", "polynomial"}
)


class _Node(NamedTuple):
    sources: list[int]
    outputs: range
    backward: Callable[[Any, Cotangents], Cotangents]
    saved: Any


@jax.tree_util.register_static
class _Derivative:
    """How one traced kernel maps cotangents of its varying outputs to those of its taped inputs."""

    def __init__(self, linear: Any, places: list[int], inputs: list[Any], varying: list[int], is_single: bool) -> None:
        self.places, self.varying, self.is_single = places, varying, is_single

        def backward(residuals: list[jax.Array], cotangents: Cotangents) -> Cotangents:
            def used_outputs(*tangents: jax.Array) -> list[jax.Array]:
                outputs = jax.tree.unflatten(linear, residuals)(*tangents)
                return [output for output, cotangent in zip(outputs, cotangents, strict=True) if cotangent is not None]

            # Zeros must stay symbolic, as they do in `jax.vjp`: a real 0 times an infinite slope is NaN.
            given = [cotangent for cotangent in cotangents if cotangent is not None]
            return extend.drop_constant_outputs(jax.linear_transpose(used_outputs, *inputs), given)

        self._backward = jax.jit(backward)

    def backward(self, residuals: list[jax.Array], cotangents: Cotangents) -> Cotangents:
        """The function that `vjp` returns can be called under a transform, so this too."""
        is_final = extend.current_trace() is extend.EAGER_TRACE
        return (lowering.for_concrete_arrays(self._backward) if is_final else self._backward)(residuals, cotangents)


def _is_worth_saving(primitive: Any, *_: Any, **params: Any) -> bool:
    if primitive.name == "custom_jvp_call":  # such as the slope of `erfc`, in JAX 0.12
        return not _CHEAP.issuperset(extend.primitive_names(params["call_jaxpr"]))
    return primitive.name not in _CHEAP


def _recomputing(function: Callable[..., Any]) -> Callable[..., Any]:
    """`function`, whose backward program does the cheap steps again. Otherwise JAX stores four arrays for GELU."""
    return jax.checkpoint(function, prevent_cse=False, policy=_is_worth_saving)


def _forward(function: Callable[..., Any], taped: tuple[int, ...]) -> Callable[..., Any]:
    """`function`, also giving the residuals that its derivative needs beyond its own inputs and outputs."""

    def forward(*arrays: jax.Array) -> tuple[list[jax.Array], list[jax.Array], _Derivative]:
        varying: list[int] = []
        kinds: list[bool] = []
        is_large_kernel = hasattr(function, "origin") and max(arrays[index].size for index in taped) >= _LARGE
        run = _recomputing(function) if is_large_kernel else function

        def of_taped(*values: jax.Array) -> tuple[list[jax.Array], list[jax.Array]]:
            replaced = dict(zip(taped, values, strict=True))
            result = run(*(replaced.get(index, array) for index, array in enumerate(arrays)))
            outputs = jax.tree.leaves(result)
            kinds.append(not isinstance(result, tuple | list))
            varying.extend(
                i for i, o in enumerate(outputs) if type(o) is type(values[0]) and dtypes.is_inexact(o.dtype)
            )
            return [outputs[index] for index in varying], outputs

        inputs = [arrays[index] for index in taped]
        _, linear, outputs = jax.linearize(of_taped, *inputs, has_aux=True)
        residuals, structure = jax.tree.flatten(linear)
        # A residual that is an input or an output goes by reference. Returning it would copy every weight.
        known = {id(array): place for place, array in enumerate([*arrays, *outputs])}
        fresh = [residual for residual in residuals if id(residual) not in known]
        known |= {id(array): len(arrays) + len(outputs) + place for place, array in enumerate(fresh)}
        places = [known[id(residual)] for residual in residuals]
        return outputs, fresh, _Derivative(structure, places, [jax.typeof(x) for x in inputs], varying, kinds[0])

    return lowering.final_jit(forward)


class Tape(Scope):
    """A scope that records the operations on its taped values."""

    def __init__(self, parent: Scope) -> None:
        super().__init__(parent)
        self.differentiating, self.no_grad = True, False
        self._nodes: list[_Node] = []
        self._count = 0

    def follow(self, array: jax.Array) -> Taped:
        """A new value on the tape."""
        self._count += 1
        return Taped(array, self._count - 1)

    def record(self, outputs: Sequence[Any], sources: Sequence[Taped], backward: Any, saved: Any = None) -> list[Taped]:
        """Put `outputs` on the tape. `backward(saved, cotangents)` gives the cotangents of `sources`."""
        indices = range(self._count, self._count + len(outputs))
        self._nodes.append(_Node([source.index for source in sources], indices, backward, saved))
        return list(map(self.follow, outputs))

    def execute(self, function: Callable[..., Any], arrays: Sequence[Any]) -> Any:
        taped = tuple([index for index, array in enumerate(arrays) if type(array) is Taped])
        plain = list(map(untaped, arrays))
        if not taped or self.no_grad:
            return lowering.for_concrete_arrays(function)(*plain)
        forwards = vars(function).setdefault("_forwards", {})  # they go when the kernel's plan or the program goes
        forward = forwards.get(taped) or forwards.setdefault(taped, _forward(function, taped))
        outputs, fresh, derivative = forward(*plain)
        if derivative.varying:
            available = plain + outputs + fresh
            residuals = [available[place] for place in derivative.places]
            varying = [outputs[index] for index in derivative.varying]
            followed = self.record(varying, [arrays[index] for index in taped], derivative.backward, residuals)
            for index, value in zip(derivative.varying, followed, strict=True):
                outputs[index] = value
        return outputs[0] if derivative.is_single else outputs

    def execute_uncached(self, function: Callable[..., list[Any]], arrays: Sequence[Any]) -> list[Any]:
        """Record any JAX function as one node, through `jax.vjp`."""
        taped = [index for index, array in enumerate(arrays) if type(array) is Taped]
        if not taped or self.no_grad:
            return function(*map(untaped, arrays))

        def of_taped(*values: jax.Array) -> tuple[dict[int, jax.Array], list[jax.Array]]:
            replaced = dict(zip(taped, values, strict=True))
            outputs = function(*(replaced.get(index, array) for index, array in enumerate(arrays)))
            return {index: output for index, output in enumerate(outputs) if dtypes.is_inexact(output.dtype)}, outputs

        with self.wide():
            varying, pull, outputs = jax.vjp(of_taped, *(arrays[index].array for index in taped), has_aux=True)

        def backward(_: None, cotangents: Cotangents) -> Cotangents:
            return list(pull(dict(zip(varying, instantiated(cotangents, list(varying.values())), strict=True))))

        followed = self.record(list(varying.values()), [arrays[index] for index in taped], backward)
        return list((dict(enumerate(outputs)) | dict(zip(varying, followed, strict=True))).values())

    def take_backward_pass(self) -> Callable[[Sequence[Any], Cotangents, Sequence[Taped]], Cotangents]:
        """The function from outputs, their cotangents and some sources to the sources' cotangents.

        It takes the records with it: a Tensor that outlives the tape must not keep all residuals alive.
        """
        nodes, self._nodes = self._nodes, []

        def backward(outputs: Sequence[Any], cotangents: Cotangents, sources: Sequence[Taped]) -> Cotangents:
            totals: dict[int, Any] = {}

            def accumulate(index: int, cotangent: Any) -> None:
                if cotangent is not None:
                    totals[index] = _add(totals[index], cotangent) if index in totals else cotangent

            for output, cotangent in zip(outputs, cotangents, strict=True):
                if type(output) is Taped:
                    accumulate(output.index, cotangent)
            for node in reversed(nodes):
                incoming = [totals.pop(index, None) for index in node.outputs]
                if any(cotangent is not None for cotangent in incoming):
                    for index, cotangent in zip(node.sources, node.backward(node.saved, incoming), strict=True):
                        accumulate(index, cotangent)
            return [totals.get(source.index) for source in sources]

        return backward


def instantiated(cotangents: Cotangents, values: Sequence[Any]) -> list[jax.Array]:
    """`cotangents` with zeros like the `values` in place of `None`."""
    return [jnp.zeros(v.shape, v.dtype) if c is None else c for c, v in zip(cotangents, values, strict=True)]
