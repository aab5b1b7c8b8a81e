"""Record the cases on real MindSpore 2.10.0: `python tests/record.py [FAMILY ...]`, with the python that has it.

Only new and changed cases run. Recordings of cases that are gone are dropped.
"""

import json
import multiprocessing
import os
import sys
import tempfile

from harness.case import load_cases, load_recording, recording_path
from harness.observe import Runner, describe, output_weights, tensors_in

SECONDS_PER_CASE = 60


def gradients(ms, runner):
    def loss(*inputs):
        outputs = runner.float_outputs(*inputs)
        wide = [output if output.dtype == ms.float64 else output.astype(ms.float32) for output in outputs]
        return sum((output * ms.Tensor(w)).sum() for output, w in zip(wide, output_weights(outputs), strict=True))

    return tensors_in(ms.grad(loss, runner.positions or None, runner.weights or None)(*runner.inputs()))


def observe(ms, case):
    """Yields the recording of `case`, and then the same with gradients, which may crash the process."""
    try:
        runner = Runner(ms, case)
        result = runner(*runner.inputs())
        recorded = {"result": describe(result)} | ({"state": runner.state()} if case.net else {})
    except Exception as error:
        name = next(kind.__name__ for kind in type(error).__mro__ if kind.__module__ == "builtins")
        yield {"error": name} if case.raises else f"{name}: {' '.join(str(error).split())[:300]}"
        raise
    yield "it does not raise" if case.raises else recorded
    if not case.raises and runner.has_gradients(result) and not case.numeric_grad:
        yield recorded | {"gradients": describe(gradients(ms, Runner(ms, case)))}


def work(ms, cases, connection):
    """Stops at the first exception, since MindSpore may report it again in a later case."""
    for descriptor in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
    for case in cases:
        connection.send((case.key, "MindSpore crashed or hung"))
        for outcome in observe(ms, case):
            connection.send((case.key, outcome))


def run_all(ms, cases):
    """The outcome of each case: its recording, or a text that says why there is none."""
    outcomes = {}
    while pending := [case for case in cases if case.key not in outcomes]:
        ours, theirs = multiprocessing.Pipe(duplex=False)
        worker = multiprocessing.get_context("fork").Process(target=work, args=(ms, pending, theirs))
        worker.start()
        theirs.close()
        try:
            while ours.poll(SECONDS_PER_CASE):
                outcomes.update([ours.recv()])
        except EOFError:
            pass
        worker.kill()
        worker.join()
    return outcomes


def main(families):
    import mindspore as ms

    if ms.__version__ != "2.10.0":
        sys.exit(f"The reference is MindSpore 2.10.0, not {ms.__version__}.")
    failures = 0
    for family, cases in load_cases(*families).items():
        cases = [case for case in cases if not case.expect]
        outcomes = load_recording(family)
        outcomes |= run_all(ms, [case for case in cases if case.key not in outcomes])
        lines = []
        for case in cases:
            if isinstance(outcomes[case.key], str):
                failures += 1
                print(f"{family}: {case.name}\n    {outcomes[case.key]}")
            else:
                lines.append(json.dumps([case.key, outcomes[case.key]], separators=(",", ":")) + "\n")
        recording_path(family).write_text("".join(lines))
        print(f"{family}: {len(lines)} of {len(cases)} recorded")
    return 1 if failures else 0


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)  # MindSpore leaves files in the working directory
        sys.exit(main(sys.argv[1:]))
