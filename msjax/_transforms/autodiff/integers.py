"""Gradients by integers, which MindSpore has and JAX has not.

Values are computed as integers. Each that varies also has a floating-point *shadow* of the same value, and JAX
differentiates the shadows. The gradient is then truncated, as MindSpore's integer arithmetic would leave it.
"""

import functools
from collections.abc import Callable, Hashable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

from msjax._backend import extend, tracing
from msjax._kernels.spec import Promote, long_dtype
from msjax._transforms.compile.loops import while_loop

Arrays = list[Any]
Shadows = list[Any]
"""`None` for a value that does not vary. A floating-point value that does is its own shadow."""

_ARITHMETIC = """
    abs add add_any broadcast_in_dim clamp concatenate conv_general_dilated copy cummax cummin cumprod cumsum
    dot_general integer_pow max min mul neg pad reduce_max reduce_min reduce_prod reduce_sum reduce_window_max
    reduce_window_min reduce_window_sum rem reshape rev slice sort split square squeeze stack sub tile top_k transpose
    unstack
"""
_DATA = dict.fromkeys(_ARITHMETIC.split(), slice(None)) | {
    **dict.fromkeys(["scatter", "scatter-add", "scatter-sub", "scatter-min", "scatter-max"], slice(0, 3, 2)),
    **dict.fromkeys(["gather", "dynamic_slice", "pow"], slice(1)),
    "dynamic_update_slice": slice(2),
    "select_n": slice(1, None),
}
"""For each primitive that means the same on floats, its operands that are no indices."""


def is_integer(value: Any) -> bool:
    """Whether an array, or its type, holds integers."""
    return bool(jnp.issubdtype(value.dtype, jnp.integer))


def _is_number(value: Any) -> bool:
    return bool(jnp.issubdtype(value.dtype, jnp.number))


def _floated(value: Any) -> Any:
    return jnp.asarray(value, jax.dtypes.canonicalize_dtype(np.float64)) if is_integer(value) else value


def _filled(values: Arrays, shadows: Shadows) -> Shadows:
    """A shadow for every number, as the carry of a loop needs."""
    return [_floated(v) if s is None and _is_number(v) else s for v, s in zip(values, shadows, strict=True)]


def _evaluate(closed: Any, values: Arrays, shadows: Shadows) -> tuple[Arrays, Shadows]:
    jaxpr = getattr(closed, "jaxpr", closed)
    known = dict(zip([*jaxpr.constvars, *jaxpr.invars], [*getattr(closed, "consts", ()), *values], strict=True))
    varying = dict(zip(jaxpr.invars, shadows, strict=True))

    def read(atoms: Sequence[Any]) -> tuple[Arrays, Shadows]:
        found = [extend.value_of(atom) if isinstance(atom, extend.Literal) else known[atom] for atom in atoms]
        return found, [None if isinstance(atom, extend.Literal) else varying.get(atom) for atom in atoms]

    for eqn in extend.needed_equations(jaxpr):  # so nothing is printed a second time
        results, found = _apply(eqn, *read(eqn.invars))
        known.update(zip(eqn.outvars, results, strict=True))
        varying.update(zip(eqn.outvars, found, strict=True))
    return read(jaxpr.outvars)


def _apply(eqn: Any, values: Arrays, shadows: Shadows) -> tuple[Arrays, Shadows]:
    name, nothing = eqn.primitive.name, [None] * len(eqn.outvars)
    moving = [value for value, shadow in zip(values, shadows, strict=True) if shadow is not None]
    if not moving:
        return extend.bind(eqn, values), nothing
    has_integers = any(map(is_integer, moving))
    if (body := extend.body_of(eqn)) is not None and (has_integers or name == "jit"):
        return _evaluate(body, values, shadows)
    if name == "convert_element_type" and is_integer(eqn.outvars[0].aval):
        return extend.bind(eqn, values), [jnp.real(shadows[0]).astype(_floated(np.int32(0)).dtype)]
    if name == "convert_element_type" or not has_integers:
        results = extend.bind(eqn, [v if s is None else s for v, s in zip(values, shadows, strict=True)])
        return results, [result if jnp.issubdtype(result.dtype, jnp.inexact) else None for result in results]
    if name in _CONTROL:
        return _CONTROL[name](eqn, values, shadows)
    results, places = extend.bind(eqn, values), range(len(values))[_DATA.get(name, slice(0))]
    if all(shadows[place] is None for place in places):
        return results, nothing
    operands = [shadow if place in places else values[place] for place, shadow in enumerate(_filled(values, shadows))]
    operands = [value if operand is None else operand for value, operand in zip(values, operands, strict=True)]
    floats = _on_floats(eqn, operands)
    return results, [shadow if jnp.issubdtype(shadow.dtype, jnp.inexact) else None for shadow in floats]


def _on_floats(eqn: Any, operands: Arrays) -> Arrays:
    params = {name: None if name in ("preferred_element_type", "out_dtype") else v for name, v in eqn.params.items()}
    if eqn.primitive.name.startswith("scatter"):  # whose parameters hold the arithmetic for one dtype
        scatter = getattr(lax, eqn.primitive.name.replace("-", "_"))
        return [scatter(*operands, params["dimension_numbers"], mode=params["mode"])]
    return extend.bind(eqn.replace(params=params), operands)


def _filling(closed: Any, values: Arrays, shadows: Shadows) -> tuple[Arrays, Shadows]:
    values, shadows = _evaluate(closed, values, shadows)
    return list(map(jnp.asarray, values)), _filled(values, shadows)


def _cond(eqn: Any, values: Arrays, shadows: Shadows) -> tuple[Arrays, Shadows]:
    branches = [functools.partial(_filling, branch) for branch in eqn.params["branches"]]
    return lax.switch(values[0], branches, values[1:], shadows[1:])


def _scan(eqn: Any, values: Arrays, shadows: Shadows) -> tuple[Arrays, Shadows]:
    fixed, carried = extend.scan_counts(eqn).values()
    pairs = list(zip(values, _filled(values, shadows), strict=True))

    def step(carry: list[Any], items: list[Any]) -> tuple[list[Any], list[Any]]:
        given = map(list, zip(*pairs[:fixed], *carry, *items, strict=True))
        results = list(zip(*_filling(eqn.params["jaxpr"], *given), strict=True))
        return results[:carried], results[carried:]

    options = {name: eqn.params[name] for name in ("length", "reverse")}
    last, stacked = lax.scan(step, pairs[fixed : fixed + carried], pairs[fixed + carried :], **options)
    return [value for value, _ in last + stacked], [shadow for _, shadow in last + stacked]


def _while(eqn: Any, values: Arrays, shadows: Shadows) -> tuple[Arrays, Shadows]:
    start = eqn.params["cond_nconsts"]
    fixed = slice(start, start + eqn.params["body_nconsts"])

    def goes_on(state: Arrays) -> Any:
        return extend.evaluate(eqn.params["cond_jaxpr"], values[:start] + state)[0]

    def turn(state: tuple[Arrays, Shadows]) -> tuple[tuple[Arrays, Shadows], Any]:
        following = _filling(eqn.params["body_jaxpr"], values[fixed] + state[0], shadows[fixed] + state[1])
        return following, goes_on(following[0])

    first = list(map(jnp.asarray, values[fixed.stop :]))
    return while_loop(turn, (first, _filled(first, shadows[fixed.stop :])), jnp.asarray(goes_on(first)))


_CONTROL = {"cond": _cond, "scan": _scan, "while": _while}


class Slopes:
    """How the outputs of a function depend on its integer operands at some `places`."""

    def __init__(self, function: Callable[..., Any], arrays: Sequence[Any], places: tuple[int, ...]) -> None:
        self._function, self._places, self._x64 = function, places, jax.enable_x64.value
        spec = getattr(getattr(getattr(function, "origin", None), "kernel", None), "spec", None)
        self._keeps_fractions = spec is not None and spec.promote is Promote.FLOAT  # as in MindSpore's `x / 2`
        types = [jax.ShapeDtypeStruct(array.shape, array.dtype) for array in arrays]
        with extend.in_trace(extend.EAGER_TRACE):
            outputs, shadows = jax.eval_shape(lambda *xs: self._run(xs, [_floated(xs[p]) for p in places]), *types)
        self.varying = [index for index, shadow in enumerate(shadows) if shadow is not None]
        """The outputs that do."""
        self._are_integers = [is_integer(outputs[index]) for index in self.varying]
        self._jitted = jax.jit(self._gradients, inline=True)

    def _run(self, arrays: Sequence[Any], inputs: Sequence[Any]) -> tuple[Arrays, Shadows]:
        with jax.enable_x64(self._x64):
            closed = jax.make_jaxpr(self._function)(*arrays)
        given = dict(zip(self._places, inputs, strict=True))
        return _evaluate(closed, list(arrays), list(map(given.get, range(len(arrays)))))

    def _gradients(self, *given: Any) -> list[Any]:
        arrays, cotangents = given[: -len(self.varying)], given[-len(self.varying) :]

        def varying(*inputs: Any) -> Arrays:
            shadows = self._run(arrays, inputs)[1]
            return [shadows[index] for index in self.varying]

        shadows, pull = jax.vjp(varying, *(_floated(arrays[place]) for place in self._places))
        found = pull([cotangent.astype(shadow.dtype) for cotangent, shadow in zip(cotangents, shadows, strict=True)])
        pairs = zip(self._are_integers, cotangents, strict=True)
        if self._keeps_fractions or any(is_whole and not is_integer(cotangent) for is_whole, cotangent in pairs):
            return [gradient.astype(np.float32) for gradient in found]
        return [each.astype(long_dtype()).astype(arrays[p].dtype) for each, p in zip(found, self._places, strict=True)]

    def backward(self, arrays: Sequence[Any], cotangents: Sequence[Any]) -> list[Any]:
        """The gradients of the integers, from those of the `varying` outputs."""
        return tracing.execute(extend.current_trace(), self._jitted, [*arrays, *cotangents])


def slopes_of(function: Callable[..., Any], arrays: Sequence[Any], places: tuple[int, ...]) -> Slopes:
    """Those of a routine or a jitted function. They go when that goes."""
    known: dict[Hashable, Slopes] = vars(function).setdefault("_slopes", {})
    key = places, tuple((array.ndim, array.dtype) for array in arrays), jax.enable_x64.value
    return known.get(key) or known.setdefault(key, Slopes(function, arrays, places))
