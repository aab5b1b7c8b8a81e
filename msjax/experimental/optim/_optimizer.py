"""The base of the optimizers with `param_groups`."""

import functools
from collections import UserDict, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import jax

from msjax._backend.eager import repeats
from msjax._core import dtypes
from msjax._core.arguments import check_bool, check_float, check_type, reject
from msjax._core.parameter import Parameter, ParameterTuple
from msjax._core.tensor import Tensor
from msjax._core.tracked import Tracked
from msjax._kernels.rules import Rule
from msjax._transforms.compile.jit import optimizer_step
from msjax.nn._cell import Cell
from msjax.nn._optim.state import Slot, Writes, check_gradients, stepped
from msjax.ops import _api as ops

Params = Iterable[Parameter] | Iterable[Mapping[str, Any]]
Rate = float | Tensor


class Group(Tracked, UserDict[str, Any]):
    """The settings of some Parameters. Compiled steps notice a change, and a new rate compiles nothing."""

    def __setitem__(self, key: str, value: Any) -> None:
        if key == "lr" and isinstance(self.data.get(key), Parameter):
            self.data[key].set_data(value)
        else:
            self.data = {**self.data, key: value}


class Optimizer(Cell):
    """The base of optimizers with `param_groups`. Calling one with the gradients updates its Parameters.

    Args:
        params: Parameters, or groups of them: dicts with "params" and any settings that replace the defaults.
        defaults: The settings. "lr" becomes a Parameter in each group, which schedulers assign to.
    """

    _decoupled = False
    """Whether the rule applies the weight decay, which otherwise joins the gradients."""

    _takes_batches_ = False  # its arguments are not joined with those of other ranks

    def __init__(self, params: Params, defaults: dict[str, Any]) -> None:
        super().__init__(auto_prefix=False)
        repeats.begin_training()
        listed: list[Any] = [] if params is None else list(check_type(self.cls_name, "params", params, Iterable))
        if not listed:
            reject(ValueError, self.cls_name, "params", "a list of Parameters that is not empty", listed)
        self.defaults = defaults
        self.state: dict[Any, dict[str, Any]] = defaultdict(dict)
        self.param_groups: list[Group] = []
        self.lrs: list[Parameter] = []
        self.group_start_id = [0]
        self.parameters = ParameterTuple(())
        self.map_, self.hyper_map = ops.Map(), ops.HyperMap()
        self._slot_makers: dict[str, Callable[[ParameterTuple], ParameterTuple]] = {}
        for group in listed if isinstance(listed[0], Mapping) else [{"params": listed}]:
            self.add_param_group(group)
        self._make_state()

    def add_param_group(self, param_group: Mapping[str, Any]) -> None:
        """Train more Parameters, whose gradients then come last."""
        name = self.cls_name
        settings = {"weight_decay": 0.0, **self.defaults, **check_type(name, "param_group", param_group, Mapping)}
        given = settings["params"]
        if isinstance(given, set):
            reject(TypeError, name, "params", "in a fixed order, which a set lacks", given)
        weights = ParameterTuple([given] if isinstance(given, Parameter) else given)
        if len({*weights, *self.parameters}) < len(weights) + len(self.parameters):
            raise ValueError(f"For '{name}', a Parameter is listed twice, or is in more than one group.")
        rate = settings.get("lr")
        if isinstance(rate, Tensor) and rate.ndim:
            reject(ValueError, name, "lr", "a number or a 0-d Tensor", rate)
        rate = check_float(name, "lr", rate.item() if isinstance(rate, Tensor) else rate, "[0, inf)")
        settings["lr"] = Parameter(Tensor(rate, dtypes.float32), f"learning_rate_group_{len(self.param_groups)}")
        settings["weight_decay"] = check_float(name, "weight_decay", settings["weight_decay"], "[0, inf)")
        check_bool(name, "maximize", settings.get("maximize", False))
        self._check(settings)
        self.parameters = ParameterTuple((*self.parameters, *weights))
        for attribute, make in self._slot_makers.items():
            setattr(self, attribute, ParameterTuple((*getattr(self, attribute), *make(weights))))
        self.lrs = [*self.lrs, settings["lr"]]
        self.group_start_id = [*self.group_start_id, len(self.parameters)]
        self.param_groups = [*self.param_groups, Group(settings, params=list(weights))]

    def _make_state(self) -> None:
        """Make the Parameters of the rule's state, for optimizers that share their `__init__`."""

    def _check(self, group: Mapping[str, Any]) -> None:
        """Raise if the settings of a group are not valid."""

    def _check_floats(self, group: Mapping[str, Any], **intervals: str) -> None:
        for name, interval in intervals.items():
            check_float(self.cls_name, name, group[name], interval)

    def _slot(self, name: str, make: Callable[[ParameterTuple], ParameterTuple] | float = 0.0) -> ParameterTuple:
        """The value for the attribute `name`: for each weight a Parameter that is filled with, or made by, `make`."""
        self._slot_makers[name] = make if callable(make) else functools.partial(_clones, name, make)
        return self._slot_makers[name](self.parameters)

    def _decay_weight(self, weight_decay: float, params: Sequence[Tensor], gradients: Sequence[Tensor]) -> Any:
        if not weight_decay:
            return gradients
        return tuple(g + weight * weight_decay for g, weight in zip(gradients, params, strict=True))

    def _rule(self, lr: jax.Array, group: Group) -> tuple[Rule, Sequence[Slot]]:
        """The update rule of a group, and the Parameters that are the leaves of its state."""
        raise NotImplementedError(f"{self.cls_name} must define construct(self, gradients).")

    @optimizer_step
    def construct(self, gradients: Sequence[Tensor]) -> Any:
        check_gradients(self.cls_name, gradients, self.parameters)
        gradients, writes = list(gradients), Writes()
        for group, start, end in zip(self.param_groups, self.group_start_id, self.group_start_id[1:], strict=False):
            if start == end:
                continue
            own = [-g if group.get("maximize") else g for g in gradients[start:end]]
            decay = 0.0 if self._decoupled else group["weight_decay"]
            gradients[start:end] = self._decay_weight(decay, self.parameters[start:end], own)
            rule, slots = self._rule(group["lr"]._read(), group)
            writes |= stepped(rule, range(start, end), self.parameters, gradients, slots)
        for parameter, value in writes.items():
            parameter._write(value)
        return True

    def __repr__(self) -> str:
        lines = [f"{self.cls_name} ("]
        for number, group in enumerate(self.param_groups):
            shown = {**group, "lr": group["lr"].value()}
            lines += [
                f"Parameter Group {number}",
                *(f"    {k}: {shown[k]}" for k in sorted(shown) if k != "params"),
                "",
            ]
        return "\n".join(lines) + ")"


def _clones(prefix: str, value: float, weights: ParameterTuple) -> ParameterTuple:
    return weights.clone(prefix, value)


def step_counter(name: str) -> Parameter:
    """A count of the steps taken."""
    return Parameter(Tensor(0, dtypes.int32), name)
