"""The tape's forward and backward program for a kernel or for a compiled program."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import jax

from msjax._backend import extend, tracing
from msjax._backend.eager import graph as graphs, patterns
from msjax._backend.eager.graph import Graph, Sizes, Type
from msjax._backend.eager.routines import Family, Routine, Trace
from msjax._backend.tracing import Flat
from msjax._core import dtypes

Cotangents = list[Any]
"""An array for each value, or `None` for one that is zero by construction."""
Present = tuple[bool | None, ...]
"""`True` for each output that has a cotangent."""
Run = Callable[[Any, Sequence[Any]], Any]
"""What calls a backward program."""

_LARGE = 2**15  # elements, from which a pass over memory costs more than arithmetic
_CHEAP = frozenset(
    {"abs", "add", "div", "erf", "erfc", "exp", "integer_pow", "logistic", "max", "min", "mul", "neg", "square", "sub"}
    | {"tanh", "broadcast_in_dim", "convert_element_type", "reshape", "select_n", "squeeze", "stop_gradient"}
    | {"and", "bitcast_convert_type", "polynomial"}
)


def execute_here(function: Callable[..., Any], arrays: Sequence[Any]) -> Any:
    """Call a routine or a jitted function in the current trace."""
    return tracing.execute(extend.current_trace(), function, arrays)


def linearized(function: Callable[..., Any], arrays: Sequence[Any], taped: Sequence[int]) -> tuple[Any, Any, list[int]]:
    """The result, the linear map from the `taped` arrays to those of its leaves that vary, and the places of those."""
    varying: list[int] = []

    def of_taped(*values: jax.Array) -> tuple[list[jax.Array], Any]:
        replaced = dict(zip(taped, values, strict=True))
        result = function(*(replaced.get(index, array) for index, array in enumerate(arrays)))
        outputs = jax.tree.leaves(result)
        varying.extend(i for i, o in enumerate(outputs) if type(o) is type(values[0]) and dtypes.is_inexact(o.dtype))
        return [outputs[index] for index in varying], result

    _, linear, result = jax.linearize(of_taped, *(arrays[index] for index in taped), has_aux=True)
    return result, linear, varying


def transposed(linear: Flat, inputs: Sequence[Any], cotangents: Sequence[Any]) -> Callable[[list[Any]], Any]:
    """The transpose of `linear` for those of its outputs that have a cotangent.

    Zeros must stay symbolic, as they do in `jax.vjp`: a real 0 times an infinite slope is NaN.
    """

    def used_outputs(*tangents: jax.Array) -> list[jax.Array]:
        return [output for output, given in zip(linear(*tangents), cotangents, strict=True) if given is not None]

    return jax.linear_transpose(used_outputs, *inputs)


def _backward(linear: Callable[..., Flat], count: int, inputs: Sequence[Any], present: Present) -> Callable[..., Any]:
    """From `count` residuals, which `linear` makes the linear map of, and the cotangents to those of the inputs."""

    def backward(*arrays: jax.Array) -> Cotangents:
        return extend.drop_constant_outputs(transposed(linear(arrays[:count]), inputs, present), list(arrays[count:]))

    return backward


@jax.tree_util.register_static
class Derivative:
    """How one traced function maps cotangents of its varying outputs to those of its taped inputs."""

    def __init__(
        self,
        linear: Any,
        places: list[int],
        varying: list[int],
        result: Any,
        types: list[list[Any]],
        kernel: Family | None,
    ) -> None:
        self.places, self.varying, self.result = places, varying, result
        self.linear = functools.partial(jax.tree.unflatten, linear)
        self.kernel = kernel
        """The forward programs, if they are routines."""
        self.families: dict[tuple[Present, bool], Family] = {}
        self.types = types
        """Those of the residuals, of the taped inputs and of the varying outputs."""
        self._programs: dict[Present, Callable[..., Cotangents]] = {}

    def residuals(self, available: list[Any]) -> list[jax.Array]:
        """Those that it needs of the function's inputs, outputs and fresh residuals."""
        return list(map(available.__getitem__, self.places))

    def __call__(self, residuals: list[jax.Array], cotangents: Cotangents, run: Run = execute_here) -> Cotangents:
        """The cotangents of the taped inputs."""
        present = tuple([None if cotangent is None else True for cotangent in cotangents])
        program = self._programs.get(present) or self._programs.setdefault(present, self._program(present))
        given = [cotangent for cotangent in cotangents if cotangent is not None]
        return run(program, residuals + given)

    def _program(self, present: Present) -> Callable[..., Cotangents]:
        backward = _backward(self.linear, len(self.places), self.types[1], present)
        if self.kernel is None:
            return jax.jit(backward, inline=True)
        family = Family(f"{self.kernel.name}_backward", lambda _: backward)
        family.is_general, family.is_program = False, self.kernel.is_program
        return Routine(family)


class _ForSizes(Derivative):
    """A derivative that was traced with symbolic sizes, for those of one call."""

    def __init__(self, general: Derivative, sizes: Sizes, is_padded: bool) -> None:
        vars(self).update(vars(general), _programs={})
        self._general, self._is_padded = general, is_padded
        self._symbols = dict(sorted(item for item in sizes.items() if item[0].isidentifier()))

    def _program(self, present: Present) -> Routine:
        families, key = self._general.families, (present, self._is_padded)
        family = families.get(key) or families.setdefault(key, _Backward(self._general, tuple(self._symbols), *key))
        return Routine(family, tuple(self._symbols.values()))


class _Backward(Family):
    """The backward programs of a symbolic derivative. Their sizes are the values of its symbols."""

    def __init__(self, derivative: Derivative, symbols: tuple[str, ...], present: Present, is_padded: bool) -> None:
        super().__init__(f"{derivative.kernel and derivative.kernel.name}_backward", self._for_sizes)
        self.is_general = False
        self._linear, self._types = derivative.linear, derivative.types
        self._symbols, self._present, self._is_padded = symbols, present, is_padded

    @functools.cached_property
    def _trace(self) -> Trace | None:
        residuals, inputs, outputs = self._types
        given = [*residuals, *(kind for kind, is_given in zip(outputs, self._present, strict=True) if is_given)]
        function = _backward(self._linear, len(residuals), inputs, self._present)
        return patterns.attempt(function, [Type(kind.shape, kind.dtype) for kind in given])

    def given_trace(self, sizes: Sequence[int], *, padded: bool) -> tuple[Trace, Sizes] | None:
        values = Sizes(zip(self._symbols, sizes, strict=True))
        is_usable = (self._is_padded or not padded) and self._trace is not None and patterns.fits(self._trace, values)
        return (self._trace, values) if is_usable and self._trace else None

    @functools.cached_property
    def _linear_graph(self) -> Graph:
        count, linear = len(self._types[0]), self._linear
        types = [Type(kind.shape, kind.dtype) for kind in self._types[0] + self._types[1]]
        return Graph(Trace(lambda *arrays: linear(arrays[:count])(*arrays[count:]), types).jaxpr)

    def _for_sizes(self, sizes: Sequence[int]) -> Callable[..., Any]:
        graph, count = self._linear_graph, len(self._types[0])
        values = Sizes(zip(self._symbols, sizes, strict=True))
        inputs = [jax.ShapeDtypeStruct(graph.shape_of(i, values), graph.types[i].dtype) for i in graph.inputs[count:]]

        def linear(residuals: Sequence[Any]) -> Flat:
            return lambda *tangents: graphs.evaluate(graph, values, [*residuals, *tangents])

        return _backward(linear, count, inputs, self._present)


def _is_worth_saving(primitive: Any, *_: Any, **params: Any) -> bool:
    if primitive.name == "custom_jvp_call":  # such as the slope of `erfc`, in JAX 0.12
        return not _CHEAP.issuperset(extend.primitive_names(params["call_jaxpr"]))
    return primitive.name not in _CHEAP


def _forward(
    function: Callable[..., Any], taped: tuple[int, ...], *, kernel: Family | None, is_fused: bool = False
) -> Callable[..., Any]:
    """`function`, also giving the residuals that its derivative needs beyond its own inputs and outputs.

    Where XLA fuses them, the backward program does the cheap steps again. Otherwise JAX stores four arrays for GELU.
    """

    def forward(*arrays: jax.Array) -> tuple[list[jax.Array], list[jax.Array], Derivative]:
        repeats = is_fused and max(arrays[index].size for index in taped) >= _LARGE
        chosen = jax.checkpoint(function, prevent_cse=False, policy=_is_worth_saving) if repeats else function
        result, linear, varying = linearized(chosen, arrays, taped)
        (outputs, layout), (residuals, structure) = jax.tree.flatten(result), jax.tree.flatten(linear)
        # A residual that is an input or an output goes by reference. Returning it would copy every weight.
        known = {id(array): place for place, array in enumerate([*arrays, *outputs])}
        fresh = [residual for residual in residuals if id(residual) not in known]
        known |= {id(array): len(arrays) + len(outputs) + place for place, array in enumerate(fresh)}
        groups = residuals, [arrays[index] for index in taped], [outputs[index] for index in varying]
        types = [list(map(jax.typeof, group)) for group in groups]
        return (
            outputs,
            fresh,
            Derivative(structure, [known[id(each)] for each in residuals], varying, layout, types, kernel),
        )

    return forward


class _Forward(Family):
    """The forward programs of a family. They are general only on the outermost tape, which gives them their sizes."""

    def __init__(self, family: Family, taped: tuple[int, ...], is_eager: bool) -> None:
        build, name = family.build, "_".join(map(str, [family.name, "by", *taped]))
        super().__init__(name, lambda sizes: _forward(build(sizes), taped, kernel=self), family.constants, family.joins)
        self.is_general, self.is_program = family.is_general and is_eager, family.is_program
        if is_eager:
            self.build_fused = lambda sizes: _forward(build(sizes), taped, kernel=self, is_fused=True)

    def assembler(self, tree: Any, sizes: Sizes, *, padded: bool) -> Callable[[list[Any]], Any]:
        outputs, _, derivative = tree.unflatten(range(tree.num_leaves))
        count, derivative = len(outputs), _ForSizes(derivative, sizes, padded) if sizes else derivative
        return lambda flat: (flat[:count], flat[count:], derivative)


def forward_of(function: Callable[..., Any], taped: tuple[int, ...], is_eager: bool) -> Callable[..., Any]:
    """The forward program of a routine or a jitted function. It goes when that goes."""
    forwards, key = vars(function).setdefault("_forwards", {}), (taped, is_eager)
    forward = forwards.get(key)
    if forward is None:
        if isinstance(function, Routine):
            memory = function.family.memory
            forward = Routine(
                memory.get(key) or memory.setdefault(key, _Forward(function.family, *key)), function.sizes
            )
        else:
            forward = jax.jit(_forward(function, taped, kernel=None), inline=True)
        forwards[key] = forward
    return forward
