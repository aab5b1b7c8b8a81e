"""Running a kernel on buffers that are larger than its arrays, so that one executable serves a range of sizes."""

from msjax._backend.eager.padded.buckets import buffer_of, buffer_shapes, rooms_for, trace_for
from msjax._backend.eager.padded.interpreter import evaluate, supports
from msjax._backend.eager.padded.moving import resized

__all__ = ["buffer_of", "buffer_shapes", "evaluate", "resized", "rooms_for", "supports", "trace_for"]
