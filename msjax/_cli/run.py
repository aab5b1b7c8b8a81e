"""`msjax run`: a MindSpore script, unchanged."""

import argparse
import contextlib
import importlib.util
import os
import runpy
import sys
from pathlib import Path
from typing import Any

import jax

from msjax._backend import cluster
from msjax._cli.launch import Job, failing_at_once, launch
from msjax._compat.finders import alias_mindspore
from msjax._compat.old_numpy import advising_on_removals
from msjax._core import context

_ONE_PROCESS_FOR_A_TPU = (
    "--nproc cannot split the chips of a TPU, which one process drives together. Leave it out and set 'parallel_mode', "
    "or add --device CPU"
)


def add_command(commands: Any) -> None:
    """Declare the command and its arguments."""
    parser = commands.add_parser("run", help="run a MindSpore script on msjax")
    parser.add_argument("--nproc", type=count_of_ranks, default=1, metavar="N", help="start N ranks on this machine")
    parser.add_argument(
        "--device", type=str.upper, choices=context.JAX_TARGETS, help="run there, whichever device the script names"
    )
    parser.add_argument("-m", dest="is_module", action="store_true", help="run a module by name, as python -m does")
    parser.add_argument("script", help="the Python file, or the module")
    parser.add_argument("arguments", nargs=argparse.REMAINDER, help="passed on to the script")
    parser.set_defaults(action=lambda options: _run(options, parser))


def count_of_ranks(text: str) -> int:
    """The value of such an option."""
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"the number of ranks must be a positive integer, but got '{text}'")
    return int(text)


def _start_on(target: str | None) -> None:
    """Join the other ranks, and choose the device even for a script that names none."""
    if target == "CPU":  # JAX would otherwise claim most of an accelerator's memory
        os.environ["JAX_PLATFORMS"] = "cpu"
        jax.config.update("jax_platforms", "cpu")
    cluster.join()
    if target not in (None, "CPU"):
        context.set_context(device_target=target)


def _would_use_a_tpu() -> bool:
    # Asking JAX would start a GPU too, so only where the TPU's library is installed.
    is_possible = context.overriding_target() != "CPU" and importlib.util.find_spec("libtpu") is not None
    return is_possible and jax.default_backend() == "tpu"


def refuse_a_tpu(parser: argparse.ArgumentParser) -> None:
    """End with an error where a process for each device cannot work."""
    if _would_use_a_tpu():
        parser.error(_ONE_PROCESS_FOR_A_TPU)


def _run(options: argparse.Namespace, parser: argparse.ArgumentParser) -> int:
    if not (options.is_module or Path(options.script).is_file()):
        parser.error(f"there is no file '{options.script}'")
    if options.device:
        os.environ[context.DEVICE_VARIABLE] = options.device  # ranks and other children inherit it
    if options.nproc > 1:
        refuse_a_tpu(parser)
        return launch(
            Job(options.nproc, range(options.nproc)),
            [*["-m"] * options.is_module, "--", options.script, *options.arguments],
        )
    _start_on(context.overriding_target())
    alias_mindspore()
    sys.argv = [options.script, *options.arguments]
    folder = Path.cwd() if options.is_module else Path(options.script).resolve().parent
    sys.path.insert(0, str(folder))  # as Python does
    with failing_at_once() if jax.distributed.is_initialized() else contextlib.nullcontext(), advising_on_removals():
        if options.is_module:
            runpy.run_module(options.script, run_name="__main__", alter_sys=True)
        else:
            runpy.run_path(options.script, run_name="__main__")
    return 0
