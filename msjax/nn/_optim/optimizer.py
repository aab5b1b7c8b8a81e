"""`Optimizer`: parameter groups, learning rates, weight decay, and the bridge from Optax's state to Parameters."""

import numbers
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import jax
import numpy as np

from msjax import ops
from msjax._core import dtypes
from msjax._core.arguments import check_bool, check_float, check_type, reject
from msjax._core.parameter import Parameter, ParameterTuple
from msjax._core.scope import current
from msjax._core.tensor import Tensor
from msjax._transforms.jit import jit
from msjax.nn._cell import Cell
from msjax.nn._containers import CellList

if TYPE_CHECKING:
    from optax import GradientTransformation

Rate = float | Tensor | Iterable[float] | Cell
Params = Iterable[Parameter] | Iterable[dict[str, Any]]

_GROUP_KEYS = ("params", "lr", "weight_decay", "grad_centralization", "order_params")


class _StoredRate(Cell):
    """A constant rate or a rate for each step, as a schedule."""

    def __init__(self, learning_rate: Parameter) -> None:
        super().__init__(auto_prefix=False)
        self.learning_rate = learning_rate

    def construct(self, global_step: Tensor) -> Tensor:
        return self.learning_rate[global_step] if self.learning_rate.ndim else self.learning_rate


class Optimizer(Cell):
    """The base of optimizers. Calling one with the gradients updates its Parameters.

    Args:
        learning_rate: A number, a rate for each step, or a Cell from the step to the rate.
        parameters: Parameters, or groups of them: dicts with "params", and any of "lr", "weight_decay" and
            "grad_centralization". A dict with only "order_params" sets the order in which gradients come.
        weight_decay: A number, or a Cell from the step to it. Without groups, names with "gamma" or "beta" get none.
        loss_scale: What the gradients have been multiplied by.
    """

    def __init__(
        self, learning_rate: Rate, parameters: Params, weight_decay: float | Cell = 0.0, loss_scale: float = 1.0
    ) -> None:
        super().__init__(auto_prefix=False)
        listed: list[Any] = list(check_type(self.cls_name, "parameters", parameters, Iterable))
        if not listed:
            reject(ValueError, self.cls_name, "parameters", "a list of Parameters that is not empty", listed)
        self.loss_scale = check_float(self.cls_name, "loss_scale", loss_scale, "(0, inf)")
        self.global_step = Parameter(Tensor([0], dtypes.int32), "global_step")
        self.global_step_increase_tensor = Tensor([1], dtypes.int32)
        self.assignadd = ops.assign_add
        self.is_group = isinstance(listed[0], dict)
        self.is_group_lr = self.is_group and any("lr" in group for group in listed)
        rate, decay = self._as_rate(learning_rate, "learning_rate"), self._as_decay(weight_decay)
        if self.is_group:
            table = self._parse_groups(listed, rate, decay)
        else:
            names = {p: check_type(self.cls_name, "parameters", p, Parameter).name for p in listed}
            table = {p: (rate, 0.0 if "gamma" in n or "beta" in n else decay, False) for p, n in names.items()}
        rates, decays, self._centralized = zip(*table.values(), strict=True)
        self.dynamic_lr = any(isinstance(each, Cell) for each in rates)
        self.learning_rate: Any = self._register_rates(rates) if self.is_group_lr else rate
        self.parameters = self._parameters = ParameterTuple(table)
        self.weight_decay: Any = decays if self.is_group else decay
        self._decays = decays
        self.decay_flags = tuple(isinstance(each, Cell) or each > 0 for each in decays)
        self.exec_weight_decay = any(self.decay_flags)
        self.dynamic_weight_decay = any(isinstance(each, Cell) for each in decays)
        self._slots: tuple[Parameter | ParameterTuple, ...] = ()

    def _as_rate(self, rate: Any, name: str) -> Parameter | Cell:
        if isinstance(rate, Cell):
            return rate
        if isinstance(rate, numbers.Real):
            rate = check_float(self.cls_name, "learning_rate", rate, "[0, inf)")
        elif not isinstance(rate, Tensor | np.ndarray):
            rate = list(check_type(self.cls_name, "learning_rate", rate, Iterable))
        parameter = Parameter(Tensor(rate, dtypes.float32), name)
        if parameter.ndim > 1:
            reject(ValueError, self.cls_name, "learning_rate", "a number or a list of numbers", parameter)
        return _StoredRate(parameter) if parameter.ndim else parameter

    def _as_decay(self, decay: Any) -> float | Cell:
        return decay if isinstance(decay, Cell) else check_float(self.cls_name, "weight_decay", decay, "[0, inf)")

    def _parse_groups(self, groups: list[Any], rate: Any, decay: Any) -> dict[Parameter, tuple[Any, Any, bool]]:
        """The rate, decay and centralisation of each Parameter."""
        table: dict[Parameter, tuple[Any, Any, bool]] = {}
        order = None
        for number, group in enumerate(groups):
            keys = check_type(self.cls_name, "parameters", group, dict).keys()
            if keys - _GROUP_KEYS or ("params" not in keys and keys != {"order_params"}):
                reject(KeyError, self.cls_name, "parameters", f"groups with the keys {_GROUP_KEYS}", list(keys))
            order = list(group["order_params"]) if "order_params" in keys else order
            settings = (
                self._as_rate(group["lr"], f"learning_rate_group_{number}") if "lr" in keys else rate,
                self._as_decay(group.get("weight_decay", decay)),
                check_bool(self.cls_name, "grad_centralization", group.get("grad_centralization", False)),
            )
            for parameter in group.get("params", ()):
                if check_type(self.cls_name, "params", parameter, Parameter) in table:
                    raise RuntimeError(f"For '{self.cls_name}', '{parameter.name}' is in more than one group.")
                table[parameter] = settings
        if order is not None and set(order) != set(table):
            raise ValueError(f"For '{self.cls_name}', 'order_params' must list exactly the Parameters of the groups.")
        return {parameter: table[parameter] for parameter in order or table}

    def _register_rates(self, rates: Sequence[Any]) -> Any:
        if not self.dynamic_lr:
            return ParameterTuple(rates)
        cells = {rate: rate if isinstance(rate, Cell) else _StoredRate(rate) for rate in rates}
        return CellList([cells[rate] for rate in rates], auto_prefix=False)

    def _now(self, values: Iterable[Any]) -> tuple[Any, ...]:
        """`values` with each schedule evaluated, once, at the current step."""
        values = list(values)
        current = {id(v): v for v in values}
        current = {key: v(self.global_step).reshape(()) if isinstance(v, Cell) else v for key, v in current.items()}
        return tuple(current[id(value)] for value in values)

    def get_lr(self) -> Any:
        """The current learning rate, or one for each Parameter if a group has its own."""
        return self._now(self.learning_rate) if self.is_group_lr else self._now([self.learning_rate])[0]

    def get_weight_decay(self) -> Any:
        """The current weight decay, or with groups one for each Parameter."""
        return self._now(self.weight_decay) if self.is_group else self._now([self.weight_decay])[0]

    def decay_weight(self, gradients: Sequence[Tensor]) -> tuple[Tensor, ...]:
        """The gradients plus weight_decay · loss_scale · weight."""
        rows = zip(gradients, self._parameters, self._now(self._decays), self.decay_flags, strict=True)
        return tuple(g + weight * (decay * self.loss_scale) if flag else g for g, weight, decay, flag in rows)

    def gradients_centralization(self, gradients: Sequence[Tensor]) -> tuple[Tensor, ...]:
        """The gradients, less their mean per output channel in the groups that ask for it.

        As in MindSpore, only weights whose input channels are a multiple of 16 take part.
        """
        return tuple(
            g - g.mean(range(1, g.ndim), True) if asked and g.ndim > 1 and g.shape[1] % 16 == 0 else g
            for g, asked in zip(gradients, self._centralized, strict=True)
        )

    def scale_grad(self, gradients: Sequence[Tensor]) -> tuple[Tensor, ...]:
        """The gradients divided by `loss_scale`."""
        return tuple(gradients) if self.loss_scale == 1 else tuple(g / self.loss_scale for g in gradients)

    def _rule(self, learning_rate: jax.Array) -> "GradientTransformation":
        """The update rule. The leaves of its state are `_slots`: a Parameter, or a tuple with one per weight."""
        raise NotImplementedError(f"{self.cls_name} must define construct(self, gradients).")

    def construct(self, gradients: Sequence[Tensor]) -> Any:
        if len(gradients) != len(self._parameters):
            expected = f"one Tensor for each of the {len(self._parameters)} Parameters"
            reject(ValueError, self.cls_name, "gradients", expected, len(gradients))
        rates = self.get_lr()  # eagerly in PyNative mode, where a schedule may be any Python code
        rates = rates if isinstance(rates, tuple) else (rates,) * len(gradients)
        distinct = {id(rate): rate for rate in rates}
        numbers = {identity: number for number, identity in enumerate(distinct)}
        self._step(tuple(gradients), tuple(distinct.values()), tuple(numbers[id(rate)] for rate in rates))
        return (True,) * len(gradients)

    @jit
    def _step(self, gradients: tuple[Tensor, ...], rates: tuple[Tensor, ...], rate_numbers: tuple[int, ...]) -> None:
        for gradient, weight in zip(gradients, self._parameters, strict=True):
            if getattr(gradient, "shape", None) != weight.shape:
                reject(ValueError, self.cls_name, f"gradient of {weight.name}", f"of shape {weight.shape}", gradient)
        gradients = self.scale_grad(self.gradients_centralization(self.decay_weight(gradients)))
        doubles = any(weight.dtype.dtype in dtypes.WIDE for weight in self._parameters) and not current().narrow
        writes: list[tuple[Tensor, jax.Array]] = []
        with jax.enable_x64(doubles or jax.enable_x64.value):
            for number, rate in enumerate(rates):
                members = [index for index, found in enumerate(rate_numbers) if found == number]
                writes += self._update(members, [gradients[index] for index in members], jax.numpy.asarray(rate))
            for parameter, value in writes:  # only now, since all groups start from the same shared slots
                parameter._write(value.astype(parameter.dtype))
        ops.assign_add(self.global_step, 1)

    def _update(self, members: list[int], gradients: list[Tensor], rate: jax.Array) -> list[tuple[Tensor, jax.Array]]:
        """The new values of the weights numbered `members`, and of their slots."""
        weights = [self._parameters[index] for index in members]
        slots = [p for slot in self._slots for p in ([slot[i] for i in members] if isinstance(slot, tuple) else [slot])]
        rule, values = self._rule(rate), [weight._read() for weight in weights]
        state = jax.tree.unflatten(jax.tree.structure(jax.eval_shape(rule.init, values)), [s._read() for s in slots])
        updates, state = rule.update([gradient._read() for gradient in gradients], state, values)
        stepped = [value + update for value, update in zip(values, updates, strict=True)]
        return list(zip([*weights, *slots], [*stepped, *jax.tree.leaves(state)], strict=True))
