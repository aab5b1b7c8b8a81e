"""The parallel settings as a Cell, in place of the process's context."""

import os
from collections.abc import Callable
from typing import Any, NoReturn

from msjax._core.arguments import check_bool, check_choice, check_int, check_type, reject
from msjax._core.scope import current
from msjax._distributed import settings
from msjax._transforms.compile.jit import call_compiled
from msjax.nn import Cell

_OWNER = "AutoParallel"
_MODES = ("semi_auto", "sharding_propagation", "recursive_programming")
_SCHEDULERS = ("1f1b", "gpipe", "seqpipe", "seqvpp", "seqsmartvpp", "zero_bubble_v")


class AutoParallel(Cell):
    """Compiles a Cell or a function for all ranks, or in one process for all its devices.

    Its settings hold during its calls, and while a `Model` or a checkpoint works on it. Calls that take a gradient
    belong inside it.

    Args:
        network: The network, or a whole training step.
        parallel_mode: "semi_auto", "sharding_propagation" or "recursive_programming". In each, the strategies of
            `shard` are honoured, and XLA derives the rest.

    Examples:
        >>> from msjax.parallel.auto_parallel import AutoParallel
        >>> net = AutoParallel(nn.Dense(2, 3))
        >>> net.hsdp()
        >>> net(ops.ones((8, 2))).shape
        (8, 3)
    """

    def __init__(self, network: Callable[..., Any], parallel_mode: str = "semi_auto") -> None:
        super().__init__(auto_prefix=False)
        if not callable(network):
            reject(TypeError, _OWNER, "network", "a Cell or a function", network)
        self.network = network
        is_semi = check_choice(_OWNER, "parallel_mode", parallel_mode, _MODES) == "semi_auto"
        self._auto_parallel_: dict[str, Any] = {}
        self._set_(parallel_mode="semi_auto_parallel" if is_semi else "auto_parallel")

    def _set_(self, **chosen: Any) -> None:
        with settings.applied(self._auto_parallel_ | chosen):  # which checks them
            self._auto_parallel_ = self._auto_parallel_ | chosen

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        before = settings.plan
        with settings.applied(self._auto_parallel_):
            if current().compiling and settings.plan != before:
                raise RuntimeError("AutoParallel must be outermost in compiled code. Give it the whole step to wrap.")
            self.check_names_and_refresh_name()
            return call_compiled(self._run_, args, kwargs, self, "call")

    def compile(self, *args: Any, **kwargs: Any) -> None:
        """`Cell.compile`, under these settings."""
        with settings.applied(self._auto_parallel_):
            super().compile(*args, **kwargs)

    def construct(self, *args: Any, **kwargs: Any) -> Any:
        return self.network(*args, **kwargs)

    def dataset_strategy(self, config: str | tuple[Any, ...]) -> None:
        """What each rank passes: its rows ("data_parallel"), the "full_batch", or a slice by a strategy each."""
        self._set_(dataset_strategy=check_type(_OWNER, "config", config, str, tuple), full_batch=config == "full_batch")

    def hsdp(self, shard_size: int = -1, threshold: int = 64, optimizer_level: str = "level1") -> None:
        """Split weights of at least `threshold` KiB, and their gradients and optimizer state, at any `optimizer_level`.

        Each is split over `shard_size` of the devices that would have copies, or by default over all of them.
        """
        check_choice(_OWNER, "optimizer_level", optimizer_level, ("level1", "level2", "level3"))
        config = {"optimizer_weight_shard_size": shard_size, "parallel_optimizer_threshold": threshold}
        self._set_(enable_parallel_optimizer=True, parallel_optimizer_config=config)

    def pipeline(
        self, stages: int = 1, output_broadcast: bool = False, interleave: bool = False, scheduler: str = "1f1b"
    ) -> None:
        """Make a pipeline. Every rank gets the outputs, and all forward passes come first, whatever the `scheduler`."""
        self._set_(
            pipeline_stages=check_int(_OWNER, "stages", stages, 1),
            pipeline_result_broadcast=check_bool(_OWNER, "output_broadcast", output_broadcast),
            pipeline_config={
                "pipeline_interleave": check_bool(_OWNER, "interleave", interleave),
                "pipeline_scheduler": check_choice(_OWNER, "scheduler", scheduler, _SCHEDULERS),
            },
        )

    def get_pipeline_stages(self) -> int:
        """Their number."""
        return self._auto_parallel_.get("pipeline_stages", 1)

    def save_param_strategy_file(self, file_path: str) -> None:
        """Write a strategy file there when the network is compiled."""
        self._set_(strategy_ckpt_save_file=os.fspath(file_path))

    def load_param_strategy_file(self, file_path: str) -> None:
        """The strategy file that `load_distributed_checkpoint` uses by default."""
        self._set_(strategy_ckpt_load_file=os.fspath(file_path))

    def _hint_(self, *args: Any, **kwargs: Any) -> None:
        """Ignored: it tunes MindSpore's planner or its communication, and changes no result here."""

    comm_fusion = disable_gradient_fp32_sync = disable_loss_repeated_mean = enable_fp32_communication = _hint_
    disable_strategy_file_only_for_trainable_params = enable_gradients_mean = no_init_parameters_in_compile = _hint_
    set_group_ckpt_save_file = transformer_opt = _hint_

    def _refuse_(self, *args: Any, **kwargs: Any) -> NoReturn:
        """Refused."""
        raise NotImplementedError("msjax's AutoParallel has no local norms, and no files of operators' strategies.")

    dump_local_norm = enable_device_local_norm = print_local_norm = _refuse_
    load_operator_strategy_file = save_operator_strategy_file = _refuse_
