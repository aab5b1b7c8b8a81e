"""`Optimizer`: parameter groups, learning rates and weight decay around an Optax rule."""

import collections
import functools
import inspect
import numbers
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar, cast

import jax
import numpy as np

from msjax._backend.eager import repeats
from msjax._core import dtypes
from msjax._core.arguments import check_bool, check_choice, check_float, check_type, reject
from msjax._core.checks import check_elements
from msjax._core.dispatch import call
from msjax._core.parameter import Parameter, ParameterTuple
from msjax._core.scope import ROOT, current
from msjax._core.tensor import Tensor, as_tensor
from msjax._kernels import schedules
from msjax._kernels.rules import Rule
from msjax._transforms.compile.jit import optimizer_step
from msjax.nn._cell import Cell
from msjax.nn._containers import CellList
from msjax.nn._optim.schedules import LearningRateSchedule
from msjax.nn._optim.state import Slot, Writes, check_gradients, stepped
from msjax.ops import _api as ops

F = TypeVar("F", bound=Callable[..., None])
Rate = float | Tensor | Iterable[float] | Cell
Params = Iterable[Parameter] | Iterable[dict[str, Any]]

_GROUP_KEYS = ("params", "lr", "weight_decay", "grad_centralization", "order_params")


def opt_init_args_register(fn: F) -> F:
    """`keeps_arguments`, with a signature that shows no names.

    Factories that filter their settings by the signature find none in MindSpore, and must pass the same ones here.
    """
    keeping = keeps_arguments(fn)

    def __init__(self, *args, **kwargs):  # type: ignore[no-untyped-def] # noqa: ANN001, ANN002, ANN003, ANN202
        keeping(self, *args, **kwargs)

    names = ", ".join(str(each.replace(annotation=each.empty)) for each in inspect.signature(fn).parameters.values())
    __init__.__doc__, __init__.__qualname__ = f"__init__({names})", fn.__qualname__
    vars(__init__)["declared"] = fn
    return cast(F, __init__)


def keeps_arguments(fn: F) -> F:
    """Decorates an optimizer's `__init__` to keep its arguments, from which `boost` builds another like it."""
    signature = inspect.signature(fn)

    @functools.wraps(fn)
    def __init__(self: Any, *args: Any, **kwargs: Any) -> None:
        bound = signature.bind(self, *args, **kwargs)
        bound.apply_defaults()
        arguments = dict(list(bound.arguments.items())[1:])
        fields = vars(self)  # past __setattr__, which would register a Cell or a Parameter
        if "params" in arguments:
            fields["init_params"] = {"params": arguments.pop("params")}
        if "optimizer" in arguments:
            fields["init_params"] = getattr(arguments.pop("optimizer"), "init_params", None)
        if "learning_rate" in arguments:
            rate = arguments.pop("learning_rate")
            rate = rate.tolist() if isinstance(rate, Tensor) else rate
            fields.update(init_learning_rate=None if isinstance(rate, Cell) else rate, _given_rate=rate)
        fields["init_args"] = arguments
        fn(self, *args, **kwargs)

    return cast(F, __init__)


class _StoredRate(LearningRateSchedule):
    """A constant rate or a rate for each step, as a schedule."""

    def __init__(self, learning_rate: Parameter) -> None:
        super().__init__()
        self.learning_rate = learning_rate

    def construct(self, global_step: Tensor) -> Tensor:
        # After each step, the last one too, loops log the next rate. There it is 0, as on MindSpore's accelerators.
        return self.rate_at(global_step, spare=1)

    def rate_at(self, global_step: Tensor, spare: int = 0) -> Tensor:
        """The rate of a step, which may lie up to `spare` steps past the list's end."""
        rates = self.learning_rate
        if not rates.ndim:
            return rates
        expected = f"below {len(rates)}, where the rates that '{rates.name}' lists are used up"
        step, end = as_tensor(global_step), len(rates) + spare
        check_elements(RuntimeError, "Optimizer", "global_step", expected, lambda at, end: at >= end, step, end)
        return call(schedules.listed, rates, global_step)


class _ScaledDecay(Cell):
    """A schedule of weight decay, for gradients that are still scaled."""

    def __init__(self, weight_decay: Cell, loss_scale: float) -> None:
        super().__init__()
        self.weight_decay, self.loss_scale = weight_decay, loss_scale

    def construct(self, global_step: Tensor) -> Tensor:
        return as_tensor(self.weight_decay(global_step)) * self.loss_scale


class _PerWeight(tuple[Any, ...]):
    """Unlike a plain tuple, whose every Tensor is an input of a compiled program, it passes each distinct one once."""


class Optimizer(Cell):
    """The base of optimizers. Calling one with the gradients updates its Parameters.

    A subclass defines `construct(gradients)`, with the help of `decay_weight`, `scale_grad` and `get_lr`, and adds 1
    to `global_step`. `msjax.interop.to_optax` turns any optimizer into an Optax transformation.

    Args:
        learning_rate: A number, a rate for each step, or a Cell from the step to the rate.
        parameters: Parameters, or groups of them: dicts with "params", and any of "lr", "weight_decay" and
            "grad_centralization". A dict with only "order_params" sets the order in which gradients come.
        weight_decay: A number, or a Cell from the step to it. Without groups, names with "gamma" or "beta" get none.
        loss_scale: What the gradients have been multiplied by.

    Examples:
        >>> class Descent(nn.Optimizer):
        ...     def construct(self, gradients):
        ...         rate = self.get_lr()
        ...         for weight, gradient in zip(self.parameters, gradients):
        ...             ops.assign(weight, weight - rate * gradient)
        >>> weight = ms.Parameter(ops.ones(2), "weight")
        >>> Descent(0.5, [weight])((ops.ones(2),))
        >>> print(weight.value())
        [0.5 0.5]
    """

    init_args: dict[str, Any]
    init_params: dict[str, Any]
    init_learning_rate: Any

    _takes_batches_ = False  # its arguments are not joined with those of other ranks
    _decoupled_ = False
    """Whether the rule applies the weight decay, which otherwise joins the gradients."""

    def __init__(
        self, learning_rate: Rate, parameters: Params, weight_decay: float | Cell = 0.0, loss_scale: float = 1.0
    ) -> None:
        super().__init__(auto_prefix=False)
        repeats.begin_training()
        listed: list[Any] = (
            [] if parameters is None else list(check_type(self.cls_name, "params", parameters, Iterable))
        )
        if not listed:
            reject(ValueError, self.cls_name, "params", "a list of Parameters that is not empty", listed)
        self.loss_scale = check_float(self.cls_name, "loss_scale", loss_scale, "(0, inf)")
        self.reciprocal_scale: Tensor | float = Tensor(1 / self.loss_scale, dtypes.float32)
        self.need_scale = self.loss_scale != 1
        self.global_step = Parameter(Tensor([0], dtypes.int32), "global_step")
        self.global_step_increase_tensor = Tensor([1], dtypes.int32)
        self.is_group = isinstance(listed[0], dict)
        self.is_group_lr = self.is_group and any("lr" in group for group in listed)
        self.is_group_params_ordered = self.is_group and any("order_params" in group for group in listed)
        rate = self._as_rate_(learning_rate, "learning_rate")
        if self.is_group:
            table = self._parse_groups_(listed, rate, weight_decay)
        else:
            settings = rate, self._as_decay_(weight_decay), False
            table = {check_type(self.cls_name, "params", parameter, Parameter): settings for parameter in listed}
        rates, decays, self.grad_centralization_flags = zip(*table.values(), strict=True)
        self.dynamic_lr = any(isinstance(each, Cell) for each in rates)
        self.learning_rate: Any = self._register_rates_(rates) if self.is_group_lr else rate
        self.parameters = self._parameters = ParameterTuple(table)
        self._set_decays_(decays)
        self.param_length = len(table)
        self.optim_filter, self.use_parallel, self.unique, self._target = (True,) * len(table), False, True, "CPU"
        self.assignadd, self.map_, self.hyper_map = ops.AssignAdd(), ops.Map(), ops.HyperMap()
        self.map_reverse, self.hyper_map_reverse = ops.Map(None, True), ops.HyperMap(None, True)
        self._slots_: tuple[Slot, ...] = ()

    def _as_rate_(self, rate: Any, name: str) -> Parameter | Cell:
        if isinstance(rate, Cell):
            return rate
        if isinstance(rate, numbers.Real):
            rate = check_float(self.cls_name, "learning_rate", rate, "[0, inf)")
        elif not isinstance(rate, Tensor | np.ndarray):
            rate = np.array(list(check_type(self.cls_name, "learning_rate", rate, Iterable)), np.float32)
        parameter = Parameter(Tensor(rate, dtypes.float32), name)
        if parameter.ndim > 1 or not parameter.size:
            reject(ValueError, self.cls_name, "learning_rate", "a number or a list of numbers", parameter)
        return _StoredRate(parameter) if parameter.ndim else parameter

    def _as_decay_(self, decay: Any) -> float | Cell:
        if isinstance(decay, Cell):
            return _ScaledDecay(decay, self.loss_scale)
        return check_float(self.cls_name, "weight_decay", decay, "[0, inf)") * self.loss_scale

    def _parse_groups_(self, groups: list[Any], rate: Any, decay: Any) -> dict[Parameter, tuple[Any, Any, bool]]:
        """The rate, decay and centralisation of each Parameter."""
        table: dict[Parameter, tuple[Any, Any, bool]] = {}
        order = None
        for number, group in enumerate(groups):
            keys = check_type(self.cls_name, "params", group, dict).keys()
            if keys - _GROUP_KEYS or ("params" not in keys and keys != {"order_params"}):
                reject(KeyError, self.cls_name, "params", f"groups with the keys {_GROUP_KEYS}", list(keys))
            order = list(group["order_params"]) if "order_params" in keys else order
            settings = (
                self._as_rate_(group["lr"], f"learning_rate_group_{number}") if "lr" in keys else rate,
                self._as_decay_(group.get("weight_decay", decay)),
                check_bool(self.cls_name, "grad_centralization", group.get("grad_centralization", False)),
            )
            for parameter in group.get("params", ()):
                if check_type(self.cls_name, "params", parameter, Parameter) in table:
                    raise RuntimeError(f"For '{self.cls_name}', '{parameter.name}' is in more than one group.")
                table[parameter] = settings
        if not table:
            reject(ValueError, self.cls_name, "params", "groups with at least one Parameter", groups)
        if order and set(order) != set(table):
            raise ValueError(f"For '{self.cls_name}', 'order_params' must list exactly the Parameters of the groups.")
        return {parameter: table[parameter] for parameter in order or table}

    def _register_rates_(self, rates: Sequence[Any]) -> Any:
        if not self.dynamic_lr:
            return ParameterTuple(rates)
        cells = {rate: rate if isinstance(rate, Cell) else _StoredRate(rate) for rate in rates}
        return CellList([cells[rate] for rate in rates], auto_prefix=False)

    def _set_decays_(self, decays: Sequence[float | Cell]) -> None:
        held = {each: each if isinstance(each, Cell) else Tensor(each, dtypes.float32) for each in set(decays)}
        active = tuple(isinstance(each, Cell) or each > 0 for each in decays)
        named = tuple("gamma" not in p.name and "beta" not in p.name for p in self._parameters)
        self.weight_decay: Any = _PerWeight(map(held.get, decays)) if self.is_group else held[decays[0]]
        self.decay_flags = active if self.is_group else named
        self.exec_weight_decay = any(active)
        self.dynamic_weight_decay = any(isinstance(each, Cell) for each in decays)

    @property
    def target(self) -> str:
        """Where MindSpore would update sparse Parameters. It is only stored: XLA places the update."""
        return self._target

    @target.setter
    def target(self, value: str) -> None:
        check_type(self.cls_name, "target", value, str)
        self._target = check_choice(self.cls_name, "target", value, ("CPU", "GPU", "Ascend"))

    def _now_(self, values: Any) -> Any:
        """A value or a sequence of them, with each schedule evaluated, once, at the current step."""
        if not isinstance(values, tuple | list | CellList):
            schedule = values.rate_at if isinstance(values, _StoredRate) else values
            return as_tensor(schedule(self.global_step)).reshape(()) if isinstance(values, Cell) else values
        distinct = {id(value): value for value in values}
        evaluated = {identity: self._now_(value) for identity, value in distinct.items()}
        return tuple(evaluated[id(value)] for value in values)

    def _each_(self, values: Any) -> tuple[Any, ...]:
        return tuple(values) if isinstance(values, tuple | list) else (values,) * len(self._parameters)

    def get_lr(self) -> Any:
        """The current learning rate, or one for each Parameter if a group has its own."""
        return self._now_(self.learning_rate)

    def get_lr_parameter(self, param: Parameter | list[Parameter]) -> Any:
        """The Parameter that holds the rate or rates of `param`, or else its schedule. A list gives a list."""
        if isinstance(check_type(self.cls_name, "param", param, Parameter, list), list):
            return [self.get_lr_parameter(each) for each in cast(list[Parameter], param)]
        index = next((index for index, weight in enumerate(self._parameters) if weight is param), None)
        if index is None:
            reject(ValueError, self.cls_name, "param", "one of the optimizer's Parameters", param)
        rate = self.learning_rate[index] if self.is_group_lr else self.learning_rate
        return rate.learning_rate if isinstance(rate, _StoredRate) else rate

    def get_weight_decay(self) -> Any:
        """The current weight decay times `loss_scale`, or with groups one for each Parameter."""
        return self._now_(self.weight_decay)

    def _decays_(self) -> tuple[Any, ...]:
        """The current decay of each Parameter, or `None`."""
        if not self.exec_weight_decay:
            return self._each_(None)
        decays = self._each_(self.get_weight_decay())
        return tuple(decay if flag else None for decay, flag in zip(decays, self.decay_flags, strict=True))

    def decay_weight(self, gradients: Sequence[Tensor]) -> tuple[Tensor, ...]:
        """The gradients plus weight_decay · loss_scale · weight."""
        rows = zip(gradients, self._parameters, self._decays_(), strict=True)
        return tuple(g if decay is None else (g + w * decay).astype(g.dtype) for g, w, decay in rows)

    def gradients_centralization(self, gradients: Sequence[Tensor]) -> tuple[Tensor, ...]:
        """The gradients, less their mean per output channel in the groups that ask for it.

        As in MindSpore, only weights whose input channels are a multiple of 16 take part.
        """
        return tuple(
            g - g.mean(tuple(range(1, g.ndim)), True) if asked and g.ndim > 1 and g.shape[1] % 16 == 0 else g
            for g, asked in zip(gradients, self.grad_centralization_flags, strict=True)
        )

    def scale_grad(self, gradients: Sequence[Tensor]) -> tuple[Tensor, ...]:
        """The gradients divided by `loss_scale`."""
        return tuple((g * self.reciprocal_scale).astype(g.dtype) if self.need_scale else g for g in gradients)

    def flatten_gradients(self, gradients: Sequence[Tensor]) -> Sequence[Tensor]:
        """`gradients` as they are, since weights are never packed into one buffer."""
        return gradients

    def _grad_sparse_indices_deduplicate(self, gradients: Sequence[Tensor]) -> Sequence[Tensor]:
        """`gradients` as they are, since they are dense. Subclasses in the wild call it."""
        return gradients

    def _is_dynamic_lr_or_weight_decay(self) -> bool:
        """Whether a schedule reads `global_step`. Subclasses in the wild call it."""
        return self.dynamic_lr or self.dynamic_weight_decay

    def _rule_(self, lr: jax.Array, weight_decay: jax.Array | None) -> Rule:
        """The update rule of one group. The leaves of its state are `_slots`."""
        raise NotImplementedError(f"{self.cls_name} must define construct(self, gradients).")

    def construct(self, gradients: Sequence[Tensor]) -> Any:
        rates = self._each_(self.get_lr())  # eagerly in PyNative mode, where a schedule may be any Python code
        distinct = {id(rate): rate for rate in rates}
        number_of = {identity: number for number, identity in enumerate(distinct)}
        rate_numbers = tuple([number_of[id(rate)] for rate in rates])
        self._step_(gradients, tuple(map(as_tensor, distinct.values())), rate_numbers, current() is ROOT)
        return (True,) * len(gradients)

    @optimizer_step
    def _step_(
        self, gradients: Sequence[Tensor], rates: tuple[Tensor, ...], rate_numbers: tuple[int, ...], is_eager: bool
    ) -> None:
        if is_eager:  # the forward pass has read the weights, so each would be copied before it could be donated
            current().capture.never_donated.update(self._parameters)
        check_gradients(self.cls_name, gradients, self._parameters)
        decays = self._decays_() if self._decoupled_ else self._each_(None)
        gradients = gradients if self._decoupled_ else self.decay_weight(gradients)
        gradients = self.scale_grad(self.gradients_centralization(gradients))
        groups = collections.defaultdict(list)
        for index, (number, decay) in enumerate(zip(rate_numbers, decays, strict=True)):
            groups[number, id(decay)].append(index)
        writes: Writes = {}
        for (number, _), members in groups.items():
            decay = decays[members[0]]
            settings = rates[number]._read(), None if decay is None else as_tensor(decay)._read() / self.loss_scale
            writes |= stepped(self._rule_(*settings), members, self._parameters, gradients, self._slots_)
        count = self.global_step._read() + 1
        for parameter, value in writes.items():
            parameter._write(value)
        self.global_step._write(count)
