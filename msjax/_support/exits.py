"""Failing a program that is already ending."""

import ctypes
import multiprocessing
import os
import sys


def fail_the_process() -> None:
    """Make the exit status 1. Python has settled its own by now, and ignores what exit hooks raise."""
    if os.name == "posix" and multiprocessing.parent_process() is None:
        # C's exit hooks come last, so the program's own hooks still run and its open files are still flushed.
        libc = ctypes.CDLL(None)
        libc["__cxa_atexit"](libc["_exit"], ctypes.c_void_p(1), None)
        return
    for stream in filter(None, (sys.stdout, sys.stderr)):
        stream.flush()
    os._exit(1)
