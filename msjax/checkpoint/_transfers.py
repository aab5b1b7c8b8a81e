"""Large reads and writes. Most of their time goes into getting fresh memory, so threads share them."""

import contextlib
import io
import os
from typing import Any

from msjax._support.threads import Threads

SHARED_BYTES = 8 * 2**20
_READERS = 4
_SCRATCH_BYTES = 2**20


def _is_shared(file: io.BufferedIOBase, buffer: Any) -> bool:
    return len(buffer) >= SHARED_BYTES and file.seekable() and hasattr(os, "preadv")


def read_into(file: io.BufferedReader, buffer: Any) -> int:
    """`file.readinto`."""
    if not _is_shared(file, buffer):
        return file.readinto(buffer)
    start, step, descriptor = file.tell(), -(-len(buffer) // _READERS), file.fileno()

    def read(offset: int) -> int:
        part, filled = memoryview(buffer)[offset : offset + step], 0
        while count := os.preadv(descriptor, [part[filled:]], start + offset + filled):
            filled += count
        return filled

    with contextlib.closing(Threads("msjax-load", _READERS)) as threads:
        jobs = [threads.submit(read, offset) for offset in range(0, len(buffer), step)]
        return file.seek(sum(job.result() for job in jobs), io.SEEK_CUR) - start


def append(file: io.BufferedRandom, buffer: bytes | memoryview) -> None:
    """`file.write`, at the end of the file.

    Linux lets one thread write to a file at a time. Another can still have the page cache made ready for the second
    half, by reading the hole that will hold it.
    """
    # Network and FUSE mounts, where that read would be a round trip, have the device number 0.
    if not (_is_shared(file, buffer) and os.major(os.fstat(file.fileno()).st_dev)):
        file.write(buffer)
        return
    end, descriptor = file.truncate(file.tell() + len(buffer)), file.fileno()

    def read_ahead() -> None:
        scratch = bytearray(_SCRATCH_BYTES)
        for offset in range(end - len(buffer) // 2, end, len(scratch)):
            os.preadv(descriptor, [scratch], offset)

    with contextlib.closing(Threads("msjax-save")) as thread:
        job = thread.submit(read_ahead)
        file.write(buffer)
        job.wait()
