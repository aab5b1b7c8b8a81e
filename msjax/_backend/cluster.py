"""Joining the other processes of a launch, which JAX requires before its first computation."""

import os
from typing import Any

import jax

LOOPBACK = "127.0.0.1"
LOCAL_LAUNCH = "_MSJAX_LOCAL_LAUNCH"
"""The variable in which `msjax run --nproc` tells a process its rank, the number of ranks and a port."""

_TASK_COUNTS = ("OMPI_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS")


def _is_launched() -> bool:
    if choice := os.environ.get("MSJAX_DISTRIBUTED"):
        if choice not in ("0", "1"):
            raise ValueError(f"The variable MSJAX_DISTRIBUTED must be 0 or 1, but is {choice!r}.")
        return choice == "1"
    return any(int(os.environ.get(name, 1)) > 1 for name in _TASK_COUNTS)


def join() -> None:
    """Start `jax.distributed` if a launcher started this process. Otherwise, or a second time, do nothing."""
    if jax.distributed.is_initialized():
        return
    if launch := os.environ.pop(LOCAL_LAUNCH, None):
        _join_locally(*map(int, launch.split()))
    elif _is_launched():
        try:
            _initialize()
        except RuntimeError as error:
            error.add_note("Call communication.init() before making any Tensor, or start the script by `msjax run`.")
            raise


def _join_locally(rank: int, size: int, port: int) -> None:
    address = f"{LOOPBACK}:{port}"
    _initialize(address, size, rank, [rank], coordinator_bind_address=address)
    _bind_cpu_collectives(LOOPBACK)


def _bind_cpu_collectives(host: str) -> None:
    """Make the CPU backend's collectives listen on `host`, and not on the address that the machine's name has."""
    # JAX has no setting for it, so this alone reaches into its private modules.
    from jax._src import distributed, xla_bridge
    from jax.extend import backend
    from jaxlib import _jax  # type: ignore[attr-defined]

    def client() -> Any:
        return xla_bridge.make_cpu_client(_jax.make_gloo_tcp_collectives(distributed.global_state.client, host))

    backend.register_backend_factory("cpu", client, priority=0, fail_quietly=False)


def _initialize(*args: object, **kwargs: object) -> None:
    jax.config.update("jax_enable_preemption_service", False)  # it would swallow SIGTERM
    jax.distributed.initialize(*args, **kwargs)  # type: ignore[arg-type]
    os.environ["MSJAX_DISTRIBUTED"] = "0"  # a child process inherits the launcher's variables, but is not a rank
