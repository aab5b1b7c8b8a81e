"""Checking that a kernel's symbolic trace does what its traces for the very shapes do, bit for bit, on the host."""

import contextlib
import itertools
from unittest import mock

import numpy as np

from msjax._backend.eager import host, patterns, running
from msjax._backend.eager.graph import Sizes, Type, Unsupported
from msjax._backend.eager.routines import Trace

SIZES = (12, 18, 13), (7, 11, 16)  # two to generalise from, and one of the other parity
_checked = set()


@contextlib.contextmanager
def collecting():
    """A list that gains each eager call of a kernel."""
    calls, run = [], running.run

    def noted(routine, arrays, **options):
        if hasattr(routine, "origin"):
            calls.append((routine, [np.array(array) for array in arrays], running._X64.value))
        return run(routine, arrays, **options)

    with mock.patch.object(running, "run", noted):
        yield calls


def _results(trace, sizes, arrays):
    try:
        function = trace.on_host and trace.on_host.bind(sizes).function
    except Unsupported:
        return None
    return function and [(y.dtype, y.shape, y.tobytes()) for y in host.quietly(function, *arrays)]


def _check_size(routine, arrays, old, news):
    types = [Type(array.shape, array.dtype) for array in arrays]
    traces, vector = patterns.Traces(routine.family, types), patterns.vector_of(types, routine.sizes)
    for new in news:
        try:
            trace, sizes = traces.for_host(tuple(new if size == old else size for size in vector), is_general=True)
        except Exception:  # the kernel wants this size as it was
            return
        if trace.on_host is None:
            return
    if sizes:
        resized = [np.resize(array, [new if size == old else size for size in array.shape]) for array in arrays]
        function = routine.family.build([new if size == old else size for size in routine.sizes])
        exact = Trace(function, [Type(array.shape, array.dtype) for array in resized])
        assert _results(trace, sizes, resized) == _results(exact, Sizes(), resized), f"{routine.family.name} for {new}"


def check(calls):
    """Vary each size of each call in turn."""
    turns = itertools.cycle(SIZES)
    for routine, arrays, x64 in calls:
        if routine.family not in _checked:
            _checked.add(routine.family)
            with running._X64(x64):
                for old in sorted({*routine.sizes, *(size for array in arrays for size in array.shape)} - {-1, 0, 1}):
                    _check_size(routine, arrays, old, next(turns))
