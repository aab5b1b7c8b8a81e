"""Joining the other processes of a launch, which JAX requires before its first computation."""

import contextlib
import hashlib
import itertools
import os
import sys
import tempfile
import threading
from pathlib import Path
from typing import Any

import jax

from msjax import log

LOOPBACK, DEFAULT_PORT = "127.0.0.1", 8118
LOCAL_LAUNCH = "_MSJAX_LOCAL_LAUNCH"
"""The variable in which the launcher tells a process its rank, the number of ranks, its device and an address."""

_TASK_COUNTS = ("OMPI_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS")
HEARTBEAT_SECONDS = 60
"""How long a rank may be silent before the others take it for dead."""
_THIS_MACHINE = (LOOPBACK, "localhost")
_NOTICE_SECONDS, _PATIENCE_SECONDS = 60, 1800
_meetings = itertools.count()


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
        rank, size, device, host, port = launch.split()
        _join_at(host, int(port), int(size), int(rank), int(device))
    elif os.environ.get("MS_ROLE") and os.environ.get("MSJAX_DISTRIBUTED") != "0":
        _join_as_worker()
    elif _is_launched():
        try:
            _initialize()
        except RuntimeError as error:
            error.add_note("Call communication.init() before making any Tensor, or start the script by `msjax run`.")
            raise


def leave_unless_worker() -> None:
    """End a process that a script has started as MindSpore's scheduler or server, whose work the workers do here."""
    if (role := os.environ.get("MS_ROLE")) in ("MS_SCHED", "MS_PSERVER", "MS_SERVER"):
        print(f"msjax needs no process in the role {role}, so this one ends.", file=sys.stderr)
        raise SystemExit(0)


def _join_as_worker() -> None:
    """By the variables of MindSpore's clusters. The worker 0 listens where the scheduler would."""
    leave_unless_worker()
    if (size := int(os.environ.get("MS_WORKER_NUM", 1))) == 1:
        return
    host, port = os.environ.get("MS_SCHED_HOST", LOOPBACK), int(os.environ.get("MS_SCHED_PORT", DEFAULT_PORT))
    given = os.environ.get("MS_NODE_ID") or os.environ.get("RANK_ID", "")
    if not given.isdecimal() and host not in _THIS_MACHINE:
        raise ValueError("On several machines, each worker needs its number from 0 in the variable MS_NODE_ID.")
    rank = int(given) if given.isdecimal() else _free_rank(port, size)
    _join_at(host, port, size, rank, int(os.environ.get("DEVICE_ID", rank)))


def _free_rank(port: int, size: int) -> int:
    """The lowest one that no other worker on this machine has locked. The lock lasts as long as the process."""
    import fcntl  # which Windows lacks

    path = Path(tempfile.gettempdir(), f"msjax-ranks-{os.getuid()}-{port}")
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600)
    for rank in range(size):
        with contextlib.suppress(BlockingIOError, PermissionError):
            fcntl.lockf(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, rank)
            return rank
    raise ValueError(f"More workers have been started than the {size} of MS_WORKER_NUM.")


def _join_at(host: str, port: int, size: int, rank: int, device: int) -> None:
    address = f"{host}:{port}"
    _initialize(address, size, rank, [device])
    if host in _THIS_MACHINE:
        _bind_cpu_collectives(LOOPBACK)


def _bind_cpu_collectives(host: str) -> None:
    """Make the CPU backend's collectives listen on `host`, and not on the address that the machine's name has."""
    # JAX has no setting for it.
    from jax._src import xla_bridge
    from jax.extend import backend
    from jaxlib import _jax  # type: ignore[attr-defined]

    def client() -> Any:
        return xla_bridge.make_cpu_client(_jax.make_gloo_tcp_collectives(_coordinator(), host))

    backend.register_backend_factory("cpu", client, priority=0, fail_quietly=False)


def _coordinator() -> Any:
    from jax._src import distributed  # JAX exports no way to reach other ranks without a collective

    return distributed.global_state.client


def claim(name: str) -> int:
    """The rank that was the first to claim `name`. This waits for no other."""
    key = f"msjax/claim/{hashlib.sha256(os.fsencode(name)).hexdigest()}"
    with contextlib.suppress(jax.errors.JaxRuntimeError):  # it is taken
        _coordinator().key_value_set(key, str(jax.process_index()))
    return int(_coordinator().blocking_key_value_get(key, _PATIENCE_SECONDS * 1000))


def meet(purpose: str) -> None:
    """Wait until all ranks are about to do the same. Collectives that do not match would hang, or mix up data."""
    client, key, rank = _coordinator(), f"msjax/meeting/{next(_meetings)}", jax.process_index()
    advice = "Every rank must make this call, with the same shapes."
    notice = threading.Timer(
        _NOTICE_SECONDS, log.warning, ["Rank %d waits for the others to %s. %s", rank, purpose, advice]
    )
    notice.daemon = True
    notice.start()
    try:
        if rank == 0:
            client.key_value_set(key, purpose)
        elif (first := client.blocking_key_value_get(key, _PATIENCE_SECONDS * 1000)) != purpose:
            raise RuntimeError(f"Rank {rank} is to {purpose}, but rank 0 is to {first}. {advice}")
        client.wait_at_barrier(key, _PATIENCE_SECONDS * 1000)
    except jax.errors.JaxRuntimeError as error:
        raise RuntimeError(f"Rank {rank} waited in vain for the others to {purpose}. {advice}") from error
    finally:
        notice.cancel()


def _initialize(
    address: str | None = None, size: int | None = None, rank: int | None = None, devices: list[int] | None = None
) -> None:
    """JAX takes what is not given from the variables of Open MPI or Slurm."""
    jax.config.update("jax_enable_preemption_service", False)  # it would swallow SIGTERM
    jax.distributed.initialize(
        address, size, rank, devices, coordinator_bind_address=address, heartbeat_timeout_seconds=HEARTBEAT_SECONDS
    )
    os.environ["MSJAX_DISTRIBUTED"] = "0"  # a child process inherits the launcher's variables, but is not a rank
