"""`msjax msrun`: the ranks of a job on one machine or several, with the options of MindSpore's `msrun`."""

import argparse
import importlib.util
from pathlib import Path
from typing import Any

from msjax._backend import cluster
from msjax._cli.launch import Job, launch
from msjax._cli.run import count_of_ranks, refuse_a_tpu

_IGNORED = ("--join", "--bind_core", "--bind_numa", "--cluster_time_out", "--rank_table_file", "--tail_worker_log")


def add_command(commands: Any) -> None:
    """Declare the command and its arguments."""
    parser = commands.add_parser("msrun", help="start the ranks of a job, as MindSpore's msrun does")
    parser.add_argument("--worker_num", type=count_of_ranks, default=8, help="the ranks on all machines")
    parser.add_argument("--local_worker_num", type=count_of_ranks, default=8, help="the ranks on each machine")
    parser.add_argument("--node_rank", type=int, default=0, help="this machine's number, from 0")
    parser.add_argument("--master_addr", default=cluster.LOOPBACK, help="the address of the first machine")
    parser.add_argument("--master_port", type=int, default=cluster.DEFAULT_PORT, help="a free port there")
    parser.add_argument("--log_dir", type=Path, help="write the output of rank N to worker_N.log in this folder")
    for option in _IGNORED:
        parser.add_argument(option, help="ignored; the command always waits for its ranks")
    parser.add_argument("script", help="the Python file, which may follow 'python', or a module such as pytest")
    parser.add_argument("arguments", nargs=argparse.REMAINDER, help="passed on to the script")
    parser.set_defaults(action=lambda options: _run(options, parser))


def _run(options: argparse.Namespace, parser: argparse.ArgumentParser) -> int:
    command = [options.script, *options.arguments]
    command = command[1:] if Path(command[0]).name.startswith("python") and len(command) > 1 else command
    is_module = not Path(command[0]).is_file()
    if is_module and not (command[0].isidentifier() and importlib.util.find_spec(command[0])):
        parser.error(f"there is no file '{command[0]}'")
    size, each = options.worker_num, min(options.local_worker_num, options.worker_num)
    if size % each or not 0 <= options.node_rank < size // each:
        parser.error(f"{size} ranks with {each} on each machine have no machine number {options.node_rank}")
    refuse_a_tpu(parser)
    first = options.node_rank * each
    address = None if each == size else (options.master_addr, options.master_port)
    return launch(
        Job(size, range(first, first + each), address, options.log_dir), [*["-m"] * is_module, "--", *command]
    )
