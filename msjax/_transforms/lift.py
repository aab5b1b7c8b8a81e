"""What every transform shares: changes to state as values, and the boundary with users' code."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, ParamSpec, TypeVar

import jax

from msjax._core.scope import ROOT, Scope, current
from msjax._core.tensor import Tensor
from msjax._core.tracked import set_attribute
from msjax._support import errors
from msjax._transforms.tree import Packed, pack

P = ParamSpec("P")
R = TypeVar("R")


@dataclass(frozen=True)
class Targets:
    """The Tensors and attributes that some code changes. They compare by identity."""

    tensors: tuple[Tensor, ...] = field(compare=False)
    attributes: tuple[tuple[object, str], ...] = field(compare=False)
    identities: tuple[Any, ...] = field(init=False)

    def __post_init__(self) -> None:
        identities = (*map(id, self.tensors), *((id(owner), name) for owner, name in self.attributes))
        object.__setattr__(self, "identities", identities)


@jax.tree_util.register_dataclass
@dataclass
class Changes:
    """New values for `targets`, in a form that JAX's transforms can return."""

    values: list[Any]
    attributes: list[Packed]
    targets: Targets = field(metadata={"static": True})

    @classmethod
    def of(cls, scope: Scope) -> "Changes":
        """What has been changed in the running `scope`."""
        names = tuple((owner, name) for (_, name), owner in scope.assigned.items())
        attributes = [pack(scope.attributes[key], keep_parameters=True) for key in scope.assigned]
        return cls([scope.values[tensor] for tensor in scope.written], attributes, Targets(tuple(scope.written), names))

    @classmethod
    def of_tensors(cls, values: dict[Tensor, Any]) -> "Changes":
        """New arrays for Tensors, and nothing else."""
        return cls(list(values.values()), [], Targets(tuple(values), ()))

    def apply(self) -> None:
        """Make the changes in the current scope. An interrupt does not leave them half made."""
        scope = current()
        try:
            self._apply(scope)
        except BaseException:
            if scope is ROOT:
                self._apply(scope)
            raise

    def _apply(self, scope: Scope) -> None:
        for tensor, value in zip(self.targets.tensors, self.values, strict=True):
            scope.write(tensor, value)
        self.assign_attributes()

    def assign_attributes(self) -> None:
        """Make only the changes to attributes."""
        for (owner, name), value in zip(self.targets.attributes, self.attributes, strict=True):
            set_attribute(owner, name, value.unpack())


def boundary(function: Callable[P, R]) -> Callable[P, R]:
    """Mark where users' code enters a transform, whose frames then stay out of explained errors."""

    @functools.wraps(function)
    def entry(*args: P.args, **kwargs: P.kwargs) -> R:
        try:
            return function(*args, **kwargs)
        except Exception as error:
            errors.shorten(error)
            raise

    return entry
