"""The base of transforms, and the transforms that are made of others."""

import enum
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from msjax._core.arguments import check_float, check_type, reject
from msjax.dataset._seeding import draws


def is_pil(value: Any) -> bool:
    """Whether `value` is a Pillow image. It never imports Pillow."""
    return isinstance(value, getattr(sys.modules.get("PIL.Image"), "Image", ()))


def as_tuple(result: Any) -> tuple[Any, ...]:
    """A function's results, of which only a tuple counts as several."""
    return result if isinstance(result, tuple) else (result,)


class Implementation(enum.IntEnum):
    """Whether MindSpore runs a transform in C++, on arrays, or in Python, on Pillow images."""

    UNKNOWN, C, PY = range(3)


class TensorOperation:
    """The base of transforms. Call one on arrays, or give it to `Dataset.map`."""

    _pillow = False  # whether MindSpore implements it only in Python, where images stay Pillow's
    _ordered = False  # whether it remembers earlier rows

    def __call__(self, *inputs: Any) -> Any:
        return self._apply(*map(np.asarray, inputs))

    def _apply(self, *arrays: Any, **unused: Any) -> Any:  # the signature with which subclasses may name their inputs
        raise NotImplementedError

    def _parts(self) -> Sequence[Callable[..., Any]]:
        return ()

    @property
    def _name(self) -> str:
        return type(self).__name__

    @property
    def implementation(self) -> Implementation:
        """Which kind of image `Dataset.map` gives it, where it could take either."""
        return Implementation.PY if self._pillow else Implementation.C

    @implementation.setter
    def implementation(self, kind: Implementation | None) -> None:
        self._pillow = kind == Implementation.PY

    def device(self, device_target: str = "CPU") -> "TensorOperation":
        """Return the transform itself: it runs on the host, whichever device is named."""
        return self


class PyTensorOperation(TensorOperation):
    """The base of transforms written in Python. A subclass defines `__call__` or `_execute_py`."""

    _pillow = True

    def __call__(self, *inputs: Any) -> Any:
        return self._execute_py(*inputs)

    def _execute_py(self, *inputs: Any) -> Any:
        raise NotImplementedError


def _is_ours(operation: Any) -> bool:
    return isinstance(operation, TensorOperation) and type(operation).__module__.startswith("msjax.")


def _all_within(operations: Sequence[Any]) -> Iterator[Any]:
    for operation in operations:
        yield operation
        if isinstance(operation, TensorOperation):
            yield from _all_within(operation._parts())


def _flattened(operations: Sequence[Any]) -> Iterator[Any]:
    for operation in operations:
        yield from (
            _flattened(operation.transforms) if isinstance(operation, Compose) and _is_ours(operation) else [operation]
        )


def check_operations(owner: str, operations: Sequence[Any]) -> list[Callable[..., Any]]:
    """`operations` as a list of functions and transforms."""
    if not check_type(owner, "transforms", operations, list, tuple):
        reject(ValueError, owner, "transforms", "at least one transform", operations)
    for operation in operations:
        if isinstance(operation, type) or not callable(operation):
            kind = ValueError if isinstance(operation, type) else TypeError
            reject(kind, owner, "operations", "functions or instances of transforms", operation)
    return list(operations)


class Chain:
    """The operations of a `map`, applied in turn."""

    def __init__(self, owner: str, operations: Sequence[Any]) -> None:
        flat = self.operations = list(_flattened(check_operations(owner, operations)))
        self.foreign = not all(map(_is_ours, _all_within(flat)))
        self.ordered = any(_is_ours(operation) and operation._ordered for operation in _all_within(flat))
        # As in MindSpore, a transform that can take arrays gets arrays from a user's function, even for Pillow images.
        self._steps = [
            (operation, _is_ours(operation) and not operation._pillow and not _is_ours(previous))
            for previous, operation in zip([flat[0], *flat], flat, strict=False)
        ]

    def __call__(self, *values: Any) -> tuple[Any, ...]:
        for operation, wants_arrays in self._steps:
            values = as_tuple(operation(*(map(np.asarray, values) if wants_arrays else values)))
        return values


def apply_in_turn(operations: Sequence[Callable[..., Any]], values: tuple[Any, ...]) -> Any:
    """The result of the last operation, each having been given the results of the one before."""
    for operation in operations:
        values = as_tuple(operation(*values))
    return values[0] if len(values) == 1 else values


class Compound(TensorOperation):
    """The base of transforms that apply others."""

    def __init__(self, transforms: Sequence[Callable[..., Any]]) -> None:
        self.transforms = check_operations(self._name, transforms)
        self._pillow = self._pillow or any(getattr(part, "_pillow", False) for part in self.transforms)

    def _parts(self) -> Sequence[Callable[..., Any]]:
        return self.transforms


class Compose(Compound):
    """Applies transforms in turn. As in MindSpore, a direct call returns a tuple if Pillow is involved.

    Examples:
        >>> steps = ms.dataset.transforms.Compose([vision.Resize((2, 3)), vision.HWC2CHW()])
        >>> steps(np.zeros((8, 8, 3), np.uint8)).shape
        (3, 2, 3)
    """

    def __call__(self, *inputs: Any) -> Any:
        result = apply_in_turn(self.transforms, inputs)
        return as_tuple(result) if self._pillow or any(map(is_pil, inputs)) else result


class RandomApply(Compound):
    """Applies all the transforms with probability `prob`, and otherwise none."""

    def __init__(self, transforms: Sequence[Callable[..., Any]], prob: float = 0.5) -> None:
        super().__init__(transforms)
        self.prob = check_float(self._name, "prob", prob, "[0, 1]")

    def __call__(self, *inputs: Any) -> Any:
        return apply_in_turn(self.transforms if draws().random() < self.prob else [], inputs)


class RandomChoice(Compound):
    """Applies one of the transforms."""

    def __call__(self, *inputs: Any) -> Any:
        return apply_in_turn([draws().choice(self.transforms)], inputs)


class RandomOrder(Compound):
    """Applies the transforms in a random order."""

    def __call__(self, *inputs: Any) -> Any:
        return apply_in_turn(draws().sample(self.transforms, len(self.transforms)), inputs)
