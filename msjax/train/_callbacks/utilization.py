"""How much of a device's arithmetic a step uses."""

import math
import time
from typing import Any

import jax
import numpy as np

from msjax._backend import extend
from msjax._core.arguments import check_bool, check_float, check_int, refuse_unless
from msjax._distributed import mesh
from msjax._transforms.compile.jit import program_of
from msjax.train._callbacks.callback import Callback, RunContext


def _own_operations(eqn: Any) -> int:
    if eqn.primitive.name == "dot_general":
        terms = math.prod(eqn.invars[0].aval.shape[axis] for axis in eqn.params["dimension_numbers"][0][0])
    elif eqn.primitive.name == "conv_general_dilated":
        weight = eqn.invars[1].aval
        terms = (
            weight.size
            / weight.shape[eqn.params["dimension_numbers"].rhs_spec[0]]
            / math.prod(eqn.params["lhs_dilation"])
        )
    else:
        return 0
    return round(2 * terms * eqn.outvars[0].aval.size)


def _operations(jaxpr: Any) -> np.ndarray:
    """Those of products and convolutions, without and with the ones that `recompute` repeats."""
    total = np.zeros(2)
    for eqn in extend.needed_equations(getattr(jaxpr, "jaxpr", jaxpr), with_effects=True):
        inner = np.max([np.full(2, _own_operations(eqn)), *map(_operations, extend.jaxprs_in(eqn))], 0)
        if eqn.primitive.name == "while" and inner.any():
            raise ValueError("FlopsUtilizationCollector cannot count the products in a loop of unknown length.")
        total += (
            inner * eqn.params.get("length", 1) * ("rematted_computation" not in str(eqn.source_info.name_stack), 1)
        )
    return total


class FlopsUtilizationCollector(Callback):
    """Prints the operations in the products and convolutions of a compiled step, and what share of the peak they reach.

    That share is "mfu" for the model's own operations, and "hfu" with those that `recompute` repeats.

    Args:
        data_size: Print after every so many steps.
        computility: The most operations that one device can do in a second.
        full_flops: Also print the operations of all devices together.
        enable_ma_collector: Refused: it writes logs for Huawei's cloud.
    """

    def __init__(
        self, data_size: int, computility: float = 1, full_flops: bool = True, enable_ma_collector: bool = False
    ) -> None:
        owner = type(self).__name__
        refuse_unless(owner, "enable_ma_collector", enable_ma_collector, False)
        self.data_size = check_int(owner, "data_size", data_size, 1)
        self.computility = check_float(owner, "computility", computility, "(0, inf)")
        self.full_flops = check_bool(owner, "full_flops", full_flops)
        self._on_device: dict[str, np.ndarray] = {}  # by the mode of the run
        self._started = 0.0

    def step_begin(self, run_context: RunContext) -> None:
        jax.block_until_ready(run_context.original_args().get("net_outputs"))
        self._started = time.perf_counter()

    def step_end(self, run_context: RunContext) -> None:
        run = run_context.original_args()
        jax.block_until_ready(run.net_outputs)
        steps = run.batch_num if run.get("dataset_sink_mode") and run.mode == "train" else 1
        seconds = (time.perf_counter() - self._started) / steps
        if run.mode not in self._on_device:
            self._on_device[run.mode] = self._counted(run[f"{run.mode}_network"])
        if run.cur_step_num % self.data_size < steps:
            model, hardware = self._on_device[run.mode] / self.computility / seconds
            print(
                f"{run.mode.title()} per step time: {seconds * 1000:5.3f} ms mfu:{model:.2%} hfu:{hardware:.2%}",
                flush=True,
            )

    def _counted(self, network: Any) -> np.ndarray:
        if (program := program_of(network)) is None:
            raise ValueError("FlopsUtilizationCollector needs a step that is compiled as a whole, in graph mode.")
        grid, whole = mesh.grid(), _operations(program.jaxpr)
        parts = {"Full": whole} if self.full_flops else {}
        parts["Shard"] = whole / (1 if grid is None else grid.whole.size)
        lines = (
            f"{part} model flops is {own:.0f}, {part} hardware flops is {every:.0f}"
            for part, (own, every) in parts.items()
        )
        print(", ".join(lines) + ".", flush=True)
        return parts["Shard"]
