"""Checking that a case works in BFloat16 if it works in Float16. It is only traced, unless it must run eagerly."""

import contextlib

import msjax as ms
from harness.observe import Runner, tensors_in

NARROW = ms.float16, ms.float32


class _Traced(BaseException):
    """Ends a trace before anything is compiled."""


def dtypes_in(half, case):
    """The dtypes of the results, when the inputs and weights are converted to `half`."""
    runner, found = Runner(ms, case), []

    def run(*inputs):
        for parameter in filter(lambda p: p.dtype in NARROW, runner.parameters):
            parameter._write(parameter.astype(half)._read())
        found[:] = [y.dtype for y in tensors_in(runner(*(x.astype(half) if x.dtype in NARROW else x for x in inputs)))]
        raise _Traced

    with contextlib.suppress(_Traced):
        (run if case.eager else ms.jit(run))(*runner.inputs())
    return found


def check_bfloat16(case, result):
    """`result` is the case's own. Float16 is only tried if BFloat16 does not simply take the place of its floats."""
    if not (case.net or any(spec.dtype in ("float16", "float32") for spec in case.inputs.values())):
        return
    try:
        found = dtypes_in(ms.bfloat16, case)
    except Exception as error:
        found = error
    if found == [ms.bfloat16 if y.dtype in NARROW else y.dtype for y in tensors_in(result)]:
        return
    try:
        expected = dtypes_in(ms.float16, case)
    except Exception:
        return
    if isinstance(found, Exception):
        raise found
    halves = {ms.float16: "half", ms.bfloat16: "half"}  # a case may ask for either by name
    assert [halves.get(dtype, dtype) for dtype in found] == [halves.get(d, d) for d in expected], "dtypes in BFloat16"
