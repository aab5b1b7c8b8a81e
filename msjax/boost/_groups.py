"""Building an optimizer again, for other groups of Parameters."""

from collections.abc import Iterable, Sequence
from typing import Any

from msjax import nn
from msjax._core.arguments import check_type, reject
from msjax._core.parameter import Parameter
from msjax.boost._less_bn import CommonHeadLastFN

Groups = list[dict[str, Any]]


class OptimizerProcess:
    """Makes optimizers with the settings of `opt`, whose class must use `opt_init_args_register`."""

    def __init__(self, opt: nn.Optimizer) -> None:
        self.is_lars = isinstance(check_type("OptimizerProcess", "opt", opt, nn.Optimizer), nn.LARS)
        self._outer, self.single_opt = opt, opt.opt if self.is_lars else opt
        if not hasattr(self.single_opt, "init_args"):
            reject(TypeError, "OptimizerProcess", "opt", "built under opt_init_args_register", opt.cls_name)
        self.learning_rate = self.single_opt._given_rate
        self.origin_params: Any = self.single_opt.init_params["params"]

    @staticmethod
    def build_params_dict(network: nn.Cell) -> dict[int, nn.Cell]:
        """The Cell that holds each Parameter, by the Parameter's `id`."""
        return {id(p): cell for _, cell in network.cells_and_names() for p in cell.get_parameters(expand=False)}

    @staticmethod
    def build_gc_params_group(params_dict: dict[int, nn.Cell], parameters: Groups) -> Groups:
        """The groups, each split into the weights that get gradient centralisation and the rest."""

        def is_centralized(weight: Parameter) -> bool:
            if any(word in weight.name for word in ("beta", "gamma", "bias")):
                return False
            cell = params_dict[id(weight)]
            return not (isinstance(cell, CommonHeadLastFN) or (isinstance(cell, nn.Conv2d) and cell.group > 1))

        groups = []
        for group in parameters:
            chosen = [weight for weight in group.get("params", ()) if is_centralized(weight)]
            rest = [weight for weight in group.get("params", ()) if not is_centralized(weight)]
            groups += [{**group, "params": chosen, "grad_centralization": True}] * bool(chosen)
            groups += [{**group, "params": rest}] * bool(rest) + [group] * ("params" not in group)
        return groups

    def add_grad_centralization(self, network: nn.Cell) -> None:
        """Turn gradient centralisation on for the next optimizer, if its Parameters come in groups."""
        listed = list(self.origin_params)
        if listed and isinstance(listed[0], dict):
            self.origin_params = self.build_gc_params_group(self.build_params_dict(network), listed)

    def generate_new_optimizer(self) -> nn.Optimizer:
        """An optimizer for `origin_params` at `learning_rate`, with fresh state."""
        arguments = dict(self.single_opt.init_args)
        arguments |= arguments.pop("kwargs", {})
        kind: Any = type(self.single_opt)
        made = kind(params=self.origin_params, learning_rate=self.learning_rate, **arguments)
        return nn.LARS(made, **self._outer.init_args) if self.is_lars else made


class ParameterProcess:
    """Sorts Parameters into groups."""

    def __init__(self) -> None:
        self._fusion = 1

    @staticmethod
    def generate_group_params(parameters: Sequence[Parameter], origin_params: Iterable[Any]) -> Groups:
        """`parameters` in the groups that their namesakes have. The others join the group with the most settings."""
        origin = list(origin_params or ())
        if not origin:
            reject(ValueError, "generate_group_params", "origin_params", "a list that is not empty", origin)
        if isinstance(check_type("generate_group_params", "origin_params", origin[0], Parameter, dict), Parameter):
            return [{"params": list(parameters)}]
        left = {weight.name: weight for weight in parameters}
        groups = [
            {**group, "params": [left.pop(weight.name) for weight in group["params"] if weight.name in left]}
            if "params" in group
            else {"order_params": list(parameters)}
            for group in origin
        ]
        fullest = max((group for group in origin if "params" in group), key=len)
        return groups + [{**fullest, "params": list(left.values())}] * bool(left)

    def assign_parameter_group(self, parameters: Any, split_point: Sequence[int] | None = None) -> Any:
        """Number the runs of `parameters` between the split points, by default its halves, in `comm_fusion`."""
        for index, weight in enumerate(parameters if isinstance(parameters, list | tuple) else ()):
            self._fusion += index in (split_point or [len(parameters) // 2])
            weight.comm_fusion = self._fusion
        return parameters
