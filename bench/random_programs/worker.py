"""Runs programs on whichever engine this python has: a line of JSON in, a line of JSON out."""

import importlib.util
import json
import os
import signal
import sys
import tempfile
import warnings
from pathlib import Path

PROGRAMS_IN_A_PROCESS = 500  # each compiled program maps memory, of which Linux allows a process only so much


def copy_of(value):
    if isinstance(value, tuple | list):
        return [number for part in value for number in copy_of(part)]
    return value.asnumpy().astype(float).ravel().tolist()


def run(source, path):
    """What the program has seen, or its error. MindSpore's compiler reads code from its file."""
    path.write_text(source)
    spec = importlib.util.spec_from_file_location(path.stem, path)
    module = sys.modules[path.stem] = importlib.util.module_from_spec(spec)
    module.copy_of = copy_of
    try:
        spec.loader.exec_module(module)
        return module.seen
    except Exception as error:
        return f"{type(error).__name__}: {str(error).strip()[:200]}"
    finally:
        del sys.modules[path.stem]


def serve(lines, answers, folder, stops_at_errors):
    """Answer up to `PROGRAMS_IN_A_PROCESS` programs in a fork, and say whether more may come."""
    if child := os.fork():
        status = os.waitpid(child, 0)[1]
        if os.WIFSIGNALED(status):
            print(json.dumps("crashed"), file=answers, flush=True)
        return status != 0
    for number in range(PROGRAMS_IN_A_PROCESS):
        if not (line := lines.readline()):
            os._exit(0)
        signal.alarm(120)
        seen = run(json.loads(line), Path(folder, f"program_{os.getpid()}_{number}.py"))
        signal.alarm(0)
        print(json.dumps(seen), file=answers, flush=True)
        if stops_at_errors and isinstance(seen, str):  # MindSpore may then crash, or blame the next program
            break
    os._exit(1)


def main():
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    warnings.simplefilter("ignore")
    if sys.argv[1] == "msjax":
        importlib.import_module("msjax").alias_mindspore()
    importlib.import_module("mindspore.nn")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        while serve(sys.stdin, answers, folder, stops_at_errors=sys.argv[1] == "mindspore"):
            pass


if __name__ == "__main__":
    main()
