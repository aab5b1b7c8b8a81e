"""A process for each rank on this machine, and their end when one fails."""

import contextlib
import os
import re
import signal
import socket
import subprocess
import sys
import time
import traceback
from collections.abc import Iterator, Sequence
from pathlib import Path
from types import FrameType
from typing import NamedTuple

from msjax._backend import cluster

_BROKEN_CONNECTION = re.compile(r"(Gloo|NCCL).*(Connection (reset|closed)|remote process exited)", re.DOTALL)
_POLL_SECONDS = 0.05
_GRACE_SECONDS = 10  # between asking ranks to stop after a failure, and killing them


def _free_port() -> int:
    with socket.create_server((cluster.LOOPBACK, 0)) as probe:
        return probe.getsockname()[1]


class Job(NamedTuple):
    """The `ranks` of this machine, among `size`. Without an `address` of rank 0, they meet on loopback."""

    size: int
    ranks: range
    address: tuple[str, int] | None = None
    log_folder: Path | None = None


def _start(command: Sequence[str], job: Job, rank: int, host: str, port: int) -> subprocess.Popen[bytes]:
    device = rank - job.ranks.start
    variables = {cluster.LOCAL_LAUNCH: f"{rank} {job.size} {device} {host} {port}"}
    # What MindSpore scripts read.
    variables |= {"RANK_ID": str(rank), "MS_NODE_ID": str(rank), "DEVICE_ID": str(device)}
    variables |= {"RANK_SIZE": str(job.size), "MS_WORKER_NUM": str(job.size)}
    variables |= {"NCCL_SOCKET_IFNAME": "lo"} if host == cluster.LOOPBACK else {}
    arguments, environment = [sys.executable, "-m", "msjax", "run", *command], os.environ | variables
    if job.log_folder is None:
        return subprocess.Popen(arguments, env=environment)
    job.log_folder.mkdir(parents=True, exist_ok=True)
    with (job.log_folder / f"worker_{rank}.log").open("wb") as log:
        return subprocess.Popen(arguments, env=environment, stdout=log, stderr=log)


def launch(job: Job, command: Sequence[str]) -> int:
    """Run `msjax run COMMAND` as this machine's ranks, and give the exit status."""
    ranks: list[subprocess.Popen[bytes]] = []

    def pass_on(number: int, _: FrameType | None) -> None:
        for process in ranks:
            process.send_signal(number)

    signal.signal(signal.SIGTERM, pass_on)
    try:
        address = job.address or (cluster.LOOPBACK, _free_port())
        ranks.extend(_start(command, job, rank, *address) for rank in job.ranks)
        while None in (statuses := [process.poll() for process in ranks]) and not any(statuses):
            time.sleep(_POLL_SECONDS)
        for rank, status in enumerate(statuses, job.ranks.start):
            if status:
                cause = (
                    f"exited with status {status}" if status > 0 else f"was killed by {signal.Signals(-status).name}"
                )
                print(f"msjax: rank {rank} {cause}. Stopping the other ranks.", file=sys.stderr, flush=True)
        return next((status if status > 0 else 128 - status for status in statuses if status), 0)
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    finally:
        _stop(ranks)


def _stop(ranks: Sequence[subprocess.Popen[bytes]]) -> None:
    deadline = time.monotonic() + _GRACE_SECONDS
    try:
        for process in ranks:
            process.terminate()
        for process in ranks:
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(deadline - time.monotonic())
    finally:
        for process in ranks:
            process.kill()
            process.wait()


@contextlib.contextmanager
def failing_at_once() -> Iterator[None]:
    """End the process on an error. At a normal exit JAX waits for the other ranks, which are waiting for this one."""
    try:
        yield
        return
    except SystemExit as request:
        if not request.code:
            raise
        status = request.code if isinstance(request.code, int) else 1
        if status != request.code:
            print(request.code, file=sys.stderr)
    except BaseException as error:
        traceback.print_exc()
        status = 1
        if _BROKEN_CONNECTION.search(str(error)):
            # JAX ends this process with the dead rank's number once its heartbeats are overdue, or the launcher does.
            print("msjax: another rank is gone. Waiting to learn which.", file=sys.stderr, flush=True)
            time.sleep(1.5 * cluster.HEARTBEAT_SECONDS)
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)
