"""A jaxpr for any batch size, from those for three sizes.

MindSpore code does plain Python with shapes, such as `range` and `len`, which a symbolic size would break. So it is
traced with real sizes. Two of them give each number as k * size + c, and the third checks that.
"""

import contextlib
import functools
import re
from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import export

from msjax._backend import extend

SIZES = (22, 39, 131)  # with different remainders, and unlike the usual sizes of other axes


class Irregular(Exception):
    """The traces differ by more than sizes."""

    equation = ""  # the name of the outermost `jit` in which they do


@functools.cache
def symbol() -> Any:
    """The unknown size."""
    return export.symbolic_shape("batch")[0]


def is_symbolic(size: Any) -> bool:
    """Whether `size` depends on the unknown size."""
    return export.is_symbolic_dim(size)


def coefficients(size: Any) -> tuple[int, int]:
    """The k and c of a symbolic size."""
    if not (match := re.fullmatch(r"(-?)(?:(\d+)\*)?batch([+-]\d+)?", str(size).replace(" ", ""))):
        raise NotImplementedError(f"The size {size} cannot be exported: it is not of the form k * batch + c.")
    return int(match[1] + (match[2] or "1")), int(match[3] or 0)


def _number(values: Sequence[Any]) -> Any:
    if all(value == values[0] for value in values):
        return values[0]
    factor = (values[1] - values[0]) // (SIZES[1] - SIZES[0])
    offset = values[0] - factor * SIZES[0]
    if [factor * size + offset for size in SIZES] != list(values) or offset % 1:
        raise Irregular
    return int(factor) * symbol() + int(offset)


def _zipped(sequences: Sequence[Sequence[Any]]) -> Any:
    if len(set(map(len, sequences))) > 1:
        raise Irregular
    return zip(*sequences, strict=True)


def generalize(values: Sequence[Any]) -> Any:
    """One jaxpr, or one parameter of an equation, that stands for those at the three `SIZES`."""
    first = values[0]
    if all(value is first for value in values):
        return first
    if isinstance(first, extend.Jaxpr | extend.OpenJaxpr):
        return _Merger().merge(values)
    if isinstance(first, int | np.integer):
        return _number(values)
    if type(first) in (tuple, list):
        return type(first)(map(generalize, _zipped(values)))
    if isinstance(first, str | float | np.dtype) and any(value != first for value in values):
        raise Irregular
    return first


class _Merger:
    """Builds one jaxpr, with symbolic shapes."""

    def __init__(self) -> None:
        self._variables: dict[Any, tuple[Any, ...]] = {}  # the new variable, then those that it stands for
        self._equations: list[Any] = []

    def merge(self, jaxprs: Sequence[Any]) -> Any:
        bodies, constants = [getattr(each, "jaxpr", each) for each in jaxprs], {}
        arrays = _zipped([getattr(each, "consts", ()) for each in jaxprs])
        for variables, values in zip(_zipped([body.constvars for body in bodies]), arrays, strict=True):
            if _all_equal(values):
                constants[self._define(variables)] = values[0]
            else:
                with contextlib.suppress(Irregular):  # raised again by the equation that uses it
                    self._variables[variables[0]] = (self._filled(values), *variables)
        inputs = list(map(self._define, _zipped([body.invars for body in bodies])))
        for equations in zip(*(body.eqns for body in bodies), strict=False):
            try:
                self._add(equations)
            except Irregular as error:
                error.equation = equations[0].params.get("name", "")
                raise
        outputs = list(map(self._use, _zipped([body.outvars for body in bodies])))
        _zipped([body.eqns for body in bodies])
        body = bodies[0].replace(constvars=list(constants), invars=inputs, outvars=outputs, eqns=self._equations)
        return extend.Jaxpr(body, list(constants.values())) if isinstance(jaxprs[0], extend.Jaxpr) else body

    def _add(self, equations: Sequence[Any]) -> None:
        first = equations[0]
        if any(equation.primitive is not first.primitive for equation in equations):
            raise Irregular
        inputs = list(map(self._use, _zipped([equation.invars for equation in equations])))
        params = {name: generalize([equation.params[name] for equation in equations]) for name in first.params}
        outputs = list(map(self._define, _zipped([equation.outvars for equation in equations])))
        self._equations.append(first.replace(invars=inputs, outvars=outputs, params=params))

    def _define(self, variables: Sequence[Any]) -> Any:
        variable = extend.Var(variables[0].aval.update(shape=generalize([each.aval.shape for each in variables])))
        self._variables[variables[0]] = (variable, *variables)
        return variable

    def _use(self, atoms: Sequence[Any]) -> Any:
        if all(isinstance(atom, extend.Literal) for atom in atoms):
            values = [np.asarray(atom.val, atom.aval.dtype) for atom in atoms]
            return atoms[0] if _all_equal(values) else self._filled(values)
        if isinstance(atoms[0], extend.Literal) or self._variables.get(atoms[0], ())[1:] != tuple(atoms):
            raise Irregular
        return self._variables[atoms[0]][0]

    def _filled(self, values: Sequence[Any]) -> Any:
        """A variable for constants that differ, each of which must repeat one number."""
        arrays = list(map(np.asarray, values))
        if not all(array.size and (array == array.flat[0]).all() for array in arrays):
            raise Irregular
        shape, fill = generalize([array.shape for array in arrays]), _number([array.item(0) for array in arrays])
        with jax.enable_x64(True):
            made = jax.make_jaxpr(lambda: jnp.full(shape, fill, arrays[0].dtype))()
        self._equations += made.eqns
        return made.jaxpr.outvars[0]


def _all_equal(values: Sequence[Any]) -> bool:
    first = np.asarray(values[0])
    return all(np.shape(value) == first.shape and np.asarray(value).tobytes() == first.tobytes() for value in values)
