"""`msjax run --nproc`: a process for each rank on this machine, and their end when one fails."""

import contextlib
import os
import signal
import socket
import subprocess
import sys
import time
import traceback
from collections.abc import Iterator, Sequence
from types import FrameType

from msjax._backend import cluster

_POLL_SECONDS = 0.05
_GRACE_SECONDS = 10  # between asking ranks to stop after a failure, and killing them


def _free_port() -> int:
    with socket.create_server((cluster.LOOPBACK, 0)) as probe:
        return probe.getsockname()[1]


def _start(command: Sequence[str], rank: int, size: int, port: int) -> subprocess.Popen[bytes]:
    variables = {
        cluster.LOCAL_LAUNCH: f"{rank} {size} {port}",
        "RANK_ID": str(rank),
        "DEVICE_ID": str(rank),
        "RANK_SIZE": str(size),  # what MindSpore scripts read
        "NCCL_SOCKET_IFNAME": "lo",
    }
    return subprocess.Popen([sys.executable, "-m", "msjax", "run", *command], env=os.environ | variables)


def launch(size: int, command: Sequence[str]) -> int:
    """Run `msjax run COMMAND` as `size` ranks, and give the exit status."""
    ranks: list[subprocess.Popen[bytes]] = []

    def pass_on(number: int, _: FrameType | None) -> None:
        for process in ranks:
            process.send_signal(number)

    signal.signal(signal.SIGTERM, pass_on)
    try:
        port = _free_port()
        ranks.extend(_start(command, rank, size, port) for rank in range(size))
        while None in (statuses := [process.poll() for process in ranks]) and not any(statuses):
            time.sleep(_POLL_SECONDS)
        for rank, status in enumerate(statuses):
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
    except BaseException:
        traceback.print_exc()
        status = 1
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)
