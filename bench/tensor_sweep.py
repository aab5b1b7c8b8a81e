"""Compare Tensor's operators and methods with MindSpore's: `python bench/tensor_sweep.py PYTHON`.

PYTHON has MindSpore 2.10.0. Every line of `tensor_lines.py` that it runs, in a mode, must give the same structure,
dtypes, shapes and values on msjax. Differences that `tensor_defects.py` explains are counted apart.
"""

import argparse
import collections
import importlib
import json
import multiprocessing
import os
import re
import subprocess
import sys
import tempfile
import warnings
from multiprocessing.connection import Connection
from pathlib import Path
from types import ModuleType
from typing import Any

from tensor_defects import explanation
from tensor_lines import all_lines, sample_lines

TESTS = Path(__file__).resolve().parents[1] / "tests"
sys.path.append(str(TESTS))
from harness.expressions import KINDS, MODES, difference, run  # noqa: E402

Results = dict[str, dict[str, list[Any]]]  # by mode and line
BATCH, SECONDS_PER_BATCH, BATCHES_PER_PROCESS = 32, 120, 1500
QUICK_COMPILER = (
    "--xla_backend_optimization_level=0 --xla_llvm_disable_expensive_passes=true "
    "--xla_cpu_parallel_codegen_split_count=1"
)


def work(ms: ModuleType, mode: str, connection: Connection) -> None:
    for descriptor in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
    if ms.__name__ == "mindspore":
        ms.runtime.launch_blocking()  # or an error would surface in a later line
    while True:
        lines = connection.recv()
        if ms.__name__ == "msjax":  # one line that cannot be compiled must not make its whole batch eager
            warnings.simplefilter("error" if lines[1:] else "ignore", ms.CompileWarning)
        try:
            connection.send(run(ms, lines, mode))
        except Exception as error:
            connection.send(f"{type(error).__name__}: {' '.join(str(error).split())[:200]}")


def evaluate(ms: ModuleType, mode: str, batches: list[list[str]]) -> dict[str, list[Any]]:
    """Each line's result. A batch that fails is halved, and a worker that crashes is replaced."""
    results: dict[str, list[Any]] = {}
    while batches:
        ours, theirs = multiprocessing.Pipe()
        worker = multiprocessing.get_context("fork").Process(target=work, args=(ms, mode, theirs))
        worker.start()
        theirs.close()
        alive, room = True, BATCHES_PER_PROCESS  # Linux limits how many compiled programs a process can map
        while batches and alive and room > 0:
            ours.send(lines := batches.pop())
            room -= len(lines) if ms.__name__ == "msjax" else 0
            try:
                outcome = ours.recv() if ours.poll(SECONDS_PER_BATCH) else None
            except EOFError:
                outcome = None
            alive = outcome is not None
            if isinstance(outcome, list):
                results.update(zip(lines, outcome, strict=True))
            elif len(lines) == 1:
                results[lines[0]] = ["error", outcome or "crashed or hung"]
            else:
                batches += [lines[: len(lines) // 2], lines[len(lines) // 2 :]]
        worker.kill()
        worker.join()
    return results


def in_batches(lines: list[str], size: int) -> list[list[str]]:
    return [lines[start : start + size] for start in range(0, len(lines), size)]


def save(path: Path, results: Results) -> None:
    path.write_text(json.dumps(results))


def load(path: Path) -> Results:
    return {mode: {} for mode in MODES} | (json.loads(path.read_text()) if path.exists() else {})


def ask_mindspore(path: Path, lines: list[str], modes: list[str]) -> None:
    """Add the missing results to the file. Of the lines that fail eagerly, those on Float32 matrices are compiled."""
    ms, results = importlib.import_module("mindspore"), load(path)
    for mode in dict.fromkeys(["pynative", *modes]):
        missing, eager = [line for line in lines if line not in results[mode]], results["pynative"]
        if mode == "pynative":
            batches = in_batches(missing, 1)
        else:
            batches = in_batches([line for line in missing if eager[line][0] != "error"], BATCH)
            batches += [[line] for line in missing if eager[line][0] == "error" and line.startswith("x_float32_2")]
        results[mode] |= evaluate(ms, mode, batches)
        save(path, results)


def compare(expected: Results, lines: list[str], modes: list[str], verbose: bool) -> int:
    os.environ["XLA_FLAGS"] = f"{QUICK_COMPILER} {os.environ.get('XLA_FLAGS', '')}"
    ms, unexplained = importlib.import_module("msjax"), 0
    for mode in modes:
        ran = [line for line in lines if expected[mode].get(line, ["error"])[0] != "error"]
        found = evaluate(ms, mode, in_batches(ran, BATCH))
        counts: collections.Counter[str] = collections.Counter()
        for line in ran:
            kind = difference(line, found[line], expected[mode][line])
            reason = kind and explanation(line, mode, kind)
            counts["same" if kind is None else f"explained: {reason}" if reason else f"DIFFERENT {kind}"] += 1
            if kind and not reason:
                unexplained += 1
                if verbose:
                    print(json.dumps([mode, kind, line, found[line], expected[mode][line]]))
        print(f"{mode}: MindSpore runs {len(ran)} of {len(lines)} lines")
        print(*(f"{count:8} {verdict}" for verdict, count in counts.most_common()), sep="\n", flush=True)
    return unexplained


def record(expected: Results) -> None:
    """Write the sample for the tests: on each line of the file, a mode, a line of code and MindSpore's result."""
    rows = [
        json.dumps([mode, line, result], separators=(",", ":")) + "\n"
        for mode in MODES
        for line in sample_lines()
        if (result := expected[mode].get(line, ["error"]))[0] != "error"
        and not any(explanation(line, mode, kind) for kind in KINDS)
    ]
    (TESTS / "recordings" / "tensor_sweep.jsonl").write_text("".join(rows))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", help="a python that has MindSpore")
    parser.add_argument("--modes", nargs="+", choices=MODES, default=MODES)
    parser.add_argument("--only", default="", help="a regular expression that picks lines")
    parser.add_argument("--cache", type=Path, help="a file that keeps MindSpore's results between runs")
    parser.add_argument("--verbose", action="store_true", help="print each unexplained difference")
    parser.add_argument("--record", action="store_true", help="only write the sample that the tests replay")
    parser.add_argument("--as-reference", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    lines = [line for line in (sample_lines() if options.record else all_lines()) if re.search(options.only, line)]
    if options.as_reference:
        ask_mindspore(options.cache, lines, options.modes)
        return 0
    with tempfile.TemporaryDirectory() as scratch:  # MindSpore leaves files in the working directory
        cache = (options.cache or Path(scratch, "results.json")).resolve()
        command = [options.python, Path(__file__).resolve(), *sys.argv[1:], "--cache", cache, "--as-reference"]
        subprocess.run(command, cwd=scratch, check=True)
        if options.record:
            record(load(cache))
            return 0
        return bool(compare(load(cache), lines, options.modes, options.verbose))


if __name__ == "__main__":
    sys.exit(main())
