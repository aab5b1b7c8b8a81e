"""What the optimizers of all packages share: the bridge from Optax's state to Parameters, and checks."""

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from typing import Any

import jax

from msjax._core import dtypes
from msjax._core.arguments import check_float, check_type, reject
from msjax._core.parameter import Parameter, ParameterTuple
from msjax._core.scope import current
from msjax._core.tensor import Tensor
from msjax._kernels import rules

Slot = Parameter | Sequence[Parameter]
"""A leaf of a rule's state that all weights share, or a leaf for each weight."""

Writes = dict[Tensor, jax.Array]


def scalars(prefix: str, value: float, weights: Iterable[Parameter]) -> ParameterTuple:
    """One Float32 number for each weight, named `prefix` and then the weight's name."""
    return ParameterTuple(Parameter(Tensor(value, dtypes.float32), prefix + weight.name) for weight in weights)


def check_gradients(owner: str, gradients: Any, weights: Sequence[Parameter]) -> None:
    """Raise unless `gradients` has a Tensor of the right shape for each of `weights`."""
    if not isinstance(gradients, tuple | list):
        reject(TypeError, owner, "gradients", "a tuple of Tensors", gradients)
    if len(gradients) != len(weights):
        reject(ValueError, owner, "gradients", f"one Tensor for each of the {len(weights)} Parameters", len(gradients))
    for gradient, weight in zip(gradients, weights, strict=True):
        # `clip_by_global_norm` gives the gradient of a 0-d weight the shape (1,).
        if getattr(gradient, "shape", None) not in (weight.shape, weight.shape or (1,)):
            reject(ValueError, owner, f"gradient of {weight.name}", f"of shape {weight.shape}", gradient)


def precision_of(weights: Iterable[Parameter]) -> AbstractContextManager[Any]:
    """The context in which a rule runs, which has 64-bit types only if a weight needs them."""
    doubles = any(weight.dtype.dtype in dtypes.WIDE for weight in weights) and not current().narrow
    return jax.enable_x64(doubles or jax.enable_x64.value)


def stepped(
    rule: rules.Rule,
    members: Sequence[int],
    weights: Sequence[Parameter],
    gradients: Sequence[Tensor],
    slots: Sequence[Slot],
) -> Writes:
    """The values that one step gives the weights numbered `members`, and their slots.

    Nothing is written, since every group of an optimizer must start from the same shared slots.
    """
    chosen = [weights[index] for index in members]
    state = [p for slot in slots for p in ([slot] if isinstance(slot, Tensor) else [slot[i] for i in members])]
    with precision_of(chosen):
        arrays = [[t._read() for t in tensors] for tensors in (chosen, [gradients[i] for i in members], state)]
        return dict(zip([*chosen, *state], rules.run(rule, *arrays), strict=True))


def check_pair(
    owner: str, name: str, value: Any, first: str = "[-inf, inf]", second: str | None = None
) -> tuple[float, float]:
    """Two numbers, such as Adam's betas, in the intervals `first` and `second`."""
    if len(check_type(owner, name, value, tuple, list)) != 2:
        reject(ValueError, owner, name, "two numbers", value)
    second = second or first
    return check_float(owner, f"{name}[0]", value[0], first), check_float(owner, f"{name}[1]", value[1], second)
