"""What a network needs of its unknown sizes, which is learnt from the traces that fail.

Each unknown size starts as a variable of its own. If a trace fails after two sizes were found unequal, the variables
are narrowed so that they are equal: one becomes a multiple of 32, say, or the same as another. The file checks that
when it runs, so a guess that is too narrow costs an error there and never a wrong result.
"""

import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from jax import export

from msjax._core.symbols import Symbol
from msjax._export._sizes import Formula, in_scope, substituted, value_of, variable_for, variables

_USUAL = 256
_TRIED = np.arange(1, 2**17)
_FACTORS = range(2, 257)
_SAMPLE_LIMITS = np.repeat([2, 4, 10, 100, 10_000], 12)


class Requirement(NamedTuple):
    """`shortfall` is 0 if it is met. Its variables are the `names` of unknown sizes, and their `actual` sizes."""

    shortfall: Formula
    names: set[str]
    text: str


def actual(name: str) -> str:
    """The variable for the size that an axis really has, which may not be one that its formula allows."""
    return f"actual_{name}"


class Unknowns(NamedTuple):
    """The formula of each unknown size, by its name, and `bounds`, which are formulas that are not negative.

    A size that depends on no other is `factor * name + offset`. JAX takes every variable to be at least 1.
    """

    formulas: Mapping[str, str]
    bounds: tuple[str, ...] = ()

    @classmethod
    def of(cls, symbols: Mapping[str, Symbol | None]) -> "Unknowns":
        """What the user has said of the sizes."""
        formulas, bounds = {}, []
        firsts: dict[Symbol, str] = {}
        for name, symbol in ((name, symbol or Symbol()) for name, symbol in symbols.items()):
            first = firsts.setdefault(symbol, name) if symbol.unique else name
            offset = -(-symbol.remainder % symbol.divisor)
            formulas[name] = size = f"{symbol.divisor} * {first} + ({offset})"
            bounds += [f"{size} - {symbol.min}"] * (symbol.min > 1)
            bounds += [f"{symbol.max} - ({size})"] * (symbol.max > symbol.min)
        return cls(formulas, tuple(dict.fromkeys(bounds)))

    def with_count(self, name: str) -> "Unknowns":
        """With one more size, which depends on values and may be 0."""
        return self._replace(formulas={**self.formulas, name: self.formulas.get(name, f"{name} - 1")})

    def assuming(self, *bounds: str) -> "Unknowns":
        """With more bounds."""
        return self._replace(bounds=tuple(dict.fromkeys((*self.bounds, *bounds))))

    def new_scope(self) -> export.SymbolicScope:
        """One in which JAX knows the bounds."""
        return export.SymbolicScope([f"{_normal(bound)} >= 0" for bound in self.bounds if variables(_normal(bound))])

    def factor_and_offset(self, name: str) -> tuple[int, int] | None:
        """Those of a size that depends on no other."""
        if variables(formula := self.formulas[name]) != {name}:
            return None
        offset = int(value_of(formula, {name: 0}))
        return int(value_of(formula, {name: 1})) - offset, offset

    def usual_value(self, size: Any, usual: Callable[[str], int] = lambda name: _USUAL) -> int:
        """That of a formula where each size is as near to what is `usual` as it can be."""
        values = {}
        for name in variables(size):
            own = (value_of(bound, {name: _TRIED}) >= 0 for bound in self.bounds if variables(bound) == {name})
            is_allowed = np.logical_and.reduce([_TRIED > 0, *own])
            distances = abs(value_of(self.formulas[name], {name: _TRIED}) - usual(name))
            values[name] = _TRIED[np.where(is_allowed, distances, distances.max() + 1).argmin()]
        return int(value_of(size, values))

    def equating(self, difference: Any) -> "Unknowns | None":
        """Narrowed so that `difference` is 0, if that leaves the sizes unknown."""
        if _vanishes(str(difference)):  # they are equal, and JAX cannot see it
            return None
        names = [name for name in self.formulas if name in variables(difference)]
        for name in names:
            if (bounds := _range_of_roots(str(difference), name)) and not set(bounds) <= set(self.bounds):
                return self.assuming(*bounds)
        for change in itertools.chain(self._ties(str(difference), names), _multiples(str(difference), names)):
            if _vanishes(substituted(difference, change)):
                formulas = {name: substituted(formula, change) for name, formula in self.formulas.items()}
                return Unknowns(formulas, tuple(substituted(bound, change) for bound in self.bounds))
        return None

    def _ties(self, difference: str, names: Sequence[str]) -> Iterator[dict[str, str]]:
        yield from ({later: earlier} for earlier, later in itertools.combinations(names, 2))
        for name, sign in itertools.product(names[::-1], "+-"):
            solution = _normal(f"{name} {sign} ({difference})")
            counts = [each for each in names if each.startswith("count")]  # known only after all the others
            is_known_in_time = name == counts[-1] if counts else True
            if is_known_in_time and variables(solution) - {name} == variables(solution) != set():
                yield from [{name: solution}] * (self.usual_value(solution) > 0)

    def requirements(self) -> Iterator[Requirement]:
        """What a file has to check."""
        for name, formula in self.formulas.items():
            if (line := self.factor_and_offset(name)) is None:
                text = f"{name} is {self._in_words(formula)}"
            elif line[0] > 1:
                text = f"{name} is a multiple of {line[0]}" + f", plus {line[1] % line[0]}" * (line[1] % line[0] > 0)
            else:
                continue
            yield Requirement(Formula(f"({actual(name)} - ({formula}))^2"), {name, *variables(formula)}, text)
        for bound in self._tightest_bounds():
            yield Requirement(Formula(f"max(0, 0 - ({bound}))"), variables(bound), self._bound_in_words(bound))

    def _tightest_bounds(self) -> Iterator[str]:
        """Each layer has its own bound on a size, and they come to a least and a greatest one."""
        allowed: dict[str, np.ndarray] = {}
        for bound in self.bounds:
            name, *others = variables(bound)
            holds = None if others else value_of(bound, {name: _TRIED}) >= 0
            if holds is None or np.count_nonzero(np.diff(holds)) != 1:
                yield bound
            else:
                allowed[name] = allowed.get(name, holds) & holds
        for name, holds in allowed.items():
            low, high = _TRIED[holds][[0, -1]].tolist()
            # JAX will not index an empty array, but the runtimes will, with no indices.
            yield from [f"{name} - {low}"] * (low > (2 if name.startswith("count") else 1))
            yield from [f"{high} - {name}"] * (high < _TRIED.size)

    def _bound_in_words(self, bound: str) -> str:
        for name in variables(bound):
            for word, limit in (("least", _normal(f"{name} - ({bound})")), ("most", _normal(f"{name} + ({bound})"))):
                if not variables(limit):
                    return f"{name} is at {word} {value_of(self.formulas[name], {name: int(limit)})}"
        return f"{self._in_words(bound)} is not negative"

    def _in_words(self, formula: str) -> str:
        lines = {name: self.factor_and_offset(name) or (1, 0) for name in variables(formula)}
        return _normal(substituted(formula, {name: variable_for(name, *line) for name, line in lines.items()}))


def _normal(formula: str) -> str:
    """A formula as JAX writes it."""
    return str(in_scope(formula, export.SymbolicScope()))


def _vanishes(formula: str) -> bool:
    draw = np.random.default_rng(0).integers
    return not np.any(value_of(formula, {name: draw(1, _SAMPLE_LIMITS) for name in sorted(variables(formula))}))


def _range_of_roots(difference: str, name: str) -> list[str]:
    """Its bounds, if `difference` is 0 for a whole range of one variable, whatever the others are."""
    others = dict.fromkeys(variables(difference), np.array([[1], [37], [4099]]))
    is_root = np.atleast_2d(value_of(difference, others | {name: _TRIED})) == 0
    roots = _TRIED[is_root[0]].tolist()
    if (is_root != is_root[0]).any() or len(roots) < 2 or roots[-1] - roots[0] >= len(roots):
        return []
    return [f"{name} - {roots[0]}"] * (roots[0] > 1) + [f"{roots[-1]} - {name}"] * (roots[-1] < _TRIED.size)


def _multiples(difference: str, names: Sequence[str]) -> Iterator[dict[str, str]]:
    """The least factor for each variable with which `difference` vanishes, if there is a common one."""

    def least(chosen: Sequence[str], factors: dict[str, int], tried: Sequence[int]) -> dict[str, int]:
        options = (factors | dict.fromkeys(chosen, factor) for factor in tried)
        return next((each for each in options if _vanishes(substituted(difference, _scaled(each)))), {})

    if factors := least(names, {}, _FACTORS):
        for name in names:
            factors = least([name], factors, range(1, factors[name] + 1))
        yield from [_scaled(factors)] * (max(factors.values()) > 1)


def _scaled(factors: Mapping[str, int]) -> dict[str, str]:
    return {name: f"{factor} * {name}" for name, factor in factors.items()}
