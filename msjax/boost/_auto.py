"""`AutoBoost`, which holds the settings of `boost` and applies them."""

from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from msjax import nn
from msjax._core.arguments import check_choice
from msjax.boost._dim_reduce import principal_directions
from msjax.boost._freeze import GradientFreeze
from msjax.boost._groups import OptimizerProcess, ParameterProcess
from msjax.boost._less_bn import LessBN

_LEVELS = {"O0": (), "O1": ("less_bn", "grad_freeze"), "O2": ("less_bn", "grad_freeze", "adasum")}
_DEFAULTS: dict[str, dict[str, Any]] = {
    "common": {"gradient_split_groups": None, "device_number": 8},
    "less_bn": {"fn_flag": True, "gc_flag": True},
    "grad_freeze": {"param_groups": 10, "freeze_type": 1, "freeze_p": 0.7, "total_steps": 65536},
    "adasum": {},
    "grad_accumulation": {"grad_accumulation_step": 1},
    "dim_reduce": {"rho": 0.55, "gamma": 0.9, "alpha": 0.001, "sigma": 0.4, "n_components": 32}
    | {"pca_mat_path": None, "weight_load_dir": None, "timeout": 1800},
    "loss_scale_group": {},
}


class AutoBoost:
    """Chooses the methods of `boost`. The boosted training steps follow the instance that was made last.

    Args:
        level: "O0" for none; "O1" for "less_bn" and "grad_freeze"; "O2" adds "adasum".
        boost_config_dict: Under "boost" a "mode": "auto", "enable_all", "disable_all", or "manual" with a flag for
            any of "less_bn", "grad_freeze", "adasum", "grad_accumulation", "dim_reduce" and "loss_scale_group".
            Under a method's name, its settings.
    """

    latest: ClassVar["AutoBoost | None"] = None

    def __init__(self, level: str = "O0", boost_config_dict: Any = "") -> None:
        self.level, self.boost_config_dict = check_choice("AutoBoost", "level", level, _LEVELS), boost_config_dict
        config = boost_config_dict or {}
        choice = config.get("boost", {})
        mode = check_choice(
            "AutoBoost", "mode", choice.get("mode", "auto"), ("auto", "manual", "enable_all", "disable_all")
        )

        def is_on(method: str) -> bool:
            by_level = method in _LEVELS[level]
            return {"auto": by_level, "manual": choice.get(method, by_level)}.get(mode, mode == "enable_all")

        self.boost_config = {method: is_on(method) for method in _DEFAULTS if method != "common"}
        self.settings = {name: value for section in _DEFAULTS.values() for name, value in section.items()}
        for method in _DEFAULTS:
            for name, value in config.get(method, {}).items() if self.boost_config.get(method, True) else ():
                self.settings[check_choice("AutoBoost", method, name, self.settings)] = value
        AutoBoost.latest = self

    def network_auto_process_train(self, network: nn.Cell, optimizer: Any) -> tuple[nn.Cell, nn.Cell]:
        """The network and the optimizer to train with."""
        settings = self.settings
        if self.boost_config["dim_reduce"]:
            weights, path = network.trainable_params(), settings["pca_mat_path"]
            optimizer = nn.SGD(weights, 1.0)
            if path and Path(path).is_file():
                optimizer.dim_reduce = np.load(path)[: settings["n_components"]]
            else:
                optimizer.dim_reduce = principal_directions(
                    settings["weight_load_dir"], settings["n_components"], weights
                )
            return network, optimizer
        if self.boost_config["less_bn"]:
            process = OptimizerProcess(optimizer)
            network = LessBN(network, settings["fn_flag"])
            process.origin_params = ParameterProcess.generate_group_params(
                network.trainable_params(), process.origin_params
            )
            if settings["gc_flag"]:
                process.add_grad_centralization(network)
            optimizer = process.generate_new_optimizer()
        if self.boost_config["grad_freeze"]:
            freeze = GradientFreeze(*(settings[name] for name in _DEFAULTS["grad_freeze"]))
            network, optimizer = freeze.freeze_generate(network, optimizer)
        return network, optimizer

    def network_auto_process_eval(self, network: nn.Cell) -> nn.Cell:
        """The network to evaluate with."""
        return LessBN(network) if self.boost_config["less_bn"] and not self.boost_config["dim_reduce"] else network
