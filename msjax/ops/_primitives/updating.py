"""The base of the primitives that run an optimizer's rule."""

from collections.abc import Callable, Sequence
from typing import Any

from msjax._core.arguments import check_bool, check_type, reject
from msjax._core.checks import check_indices
from msjax._core.dispatch import Operand, call
from msjax._core.tensor import Tensor
from msjax._kernels import rules
from msjax.ops._primitives.primitive import Primitive

Tensors = tuple[Tensor, ...]


class Update(Primitive):
    """A primitive that changes a weight and its slots in place. `use_locking` cannot change results."""

    _lazy = True

    def __init__(self, use_locking: bool = False) -> None:
        self.use_locking = check_bool(self.name, "use_locking", use_locking)

    def _step(
        self,
        rule: Callable[..., rules.Rule],
        variables: Tensors,
        gradient: Tensor,
        numbers: Sequence[Operand],
        *flags: Any,
        rows: Tensor | None = None,
    ) -> Tensors:
        """One step of `rule(*numbers, *flags)` on `variables`, the weight and then its slots, and their new values."""
        weight = check_type(self.name, "var", variables[0], Tensor)
        if weight.dtype.dtype.kind in "biu":
            reject(TypeError, self.name, "var", "of a floating-point dtype", weight)
        for slot in variables:
            if check_type(self.name, "state", slot, Tensor).shape != weight.shape:
                reject(ValueError, self.name, "state", f"of the weight's shape {weight.shape}", slot)
        for number in numbers:
            if isinstance(number, Tensor) and number.size != 1:
                reject(ValueError, self.name, "lr and the other settings", "single numbers", number)
        shape = (
            weight.shape if rows is None else (check_type(self.name, "indices", rows, Tensor).size, *weight.shape[1:])
        )
        if check_type(self.name, "grad", gradient, Tensor).shape != shape:
            reject(ValueError, self.name, "grad", f"of shape {shape}", gradient)
        if rows is None:
            results = call(rules.update, variables, gradient, numbers, rule=rule, flags=flags)
        else:
            check_indices(self.name, "indices", rows, 0, len(weight), ValueError)
            results = call(
                rules.update_rows, variables, gradient, rows, numbers, rule=rule, flags=flags, lazy=self._lazy
            )
        for variable, result in zip(variables, results, strict=True):
            variable._write(result._stored())
        return results


class PlainUpdate(Update):
    """An update without settings."""

    def __init__(self) -> None:
        pass
