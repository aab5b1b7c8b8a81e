"""Run random programs on msjax and on MindSpore, and for each that differs name the defect, or shorten it."""

import argparse
import collections
import functools
import itertools
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
from defects import DEFECTS
from generator import generate

RECORDED = 60
QUICK_COMPILER = "--xla_backend_optimization_level=0 --xla_llvm_disable_expensive_passes=true"


def engine(python, name):
    """A function from a program to what it sees on this engine, or to its error."""
    worker = subprocess.Popen(
        [python, Path(__file__).with_name("worker.py"), name],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
        env={**os.environ, "GLOG_v": "4", "XLA_FLAGS": QUICK_COMPILER},
    )

    @functools.cache
    def run(program):
        print(json.dumps(program.source), file=worker.stdin, flush=True)
        return json.loads(worker.stdout.readline())

    return run


def remembered(run, path):
    """`run`, with its answers kept in a file."""
    known = dict(map(json.loads, path.read_text().splitlines())) if path.exists() else {}

    def answer(program):
        if program.source not in known:
            known[program.source] = run(program)
            with path.open("a") as file:
                print(json.dumps([program.source, known[program.source]]), file=file)
        return known[program.source]

    return answer


def differences(expected, found):
    """The names of the observations that differ. A program that MindSpore cannot run has none."""
    if isinstance(expected, str) or isinstance(found, str):
        return [] if isinstance(expected, str) else [found]
    return [
        name
        for name, values in expected.items()
        if len(values) != len(found[name]) or not np.allclose(found[name], values, rtol=2e-3, atol=2e-4, equal_nan=True)
    ]


def _rounded(seen):
    return {name: [float(f"{value:.6g}") for value in values] for name, values in seen.items()}


def agree(expected, found):
    return not isinstance(expected, str) and not differences(expected, found)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mindspore", help="a python that has MindSpore 2.10.0")
    parser.add_argument("--count", type=int, default=2000, help="of programs that MindSpore runs")
    parser.add_argument("--seed", type=int, default=0, help="of the first program")
    parser.add_argument("--cache", type=Path, help="a file that keeps MindSpore's answers between runs")
    parser.add_argument("--record", type=Path, help=f"write {RECORDED} programs that agree, with MindSpore's results")
    options = parser.parse_args()
    reference, ours = engine(options.mindspore, "mindspore"), engine(sys.executable, "msjax")
    reference = remembered(reference, options.cache) if options.cache else reference

    def differs(program):
        return not isinstance(reference(program), str) and differences(reference(program), ours(program))

    def explanation(program):
        """The defect without which MindSpore gives msjax's results."""
        applicable = [defect for defect in DEFECTS if defect.avoided(program) != program]
        for defects in (each for count in (1, 2, 3, 4) for each in itertools.combinations(applicable, count)):
            rewritten = functools.reduce(lambda rewritten, defect: defect.avoided(rewritten), defects, program)
            if agree(reference(rewritten), ours(program)) and agree(ours(rewritten), ours(program)):
                return defects[0].name if len(defects) == 1 else "several of these at once"
        return None

    tally, agreeing = collections.Counter(), []
    programs = ((seed, generate(seed)) for seed in itertools.count(options.seed))
    runnable = (pair for pair in programs if not isinstance(reference(pair[1]), str))
    for seed, program in itertools.islice(runnable, options.count):
        if not differs(program):
            tally["the same results"] += 1
            agreeing.append({"seed": seed, "source": program.source, "seen": _rounded(reference(program))})
            continue
        verdict = explanation(program)
        if verdict is None:
            while shorter := next(
                (each for each in program.shorter() if differs(each) and not explanation(each)), None
            ):
                program = shorter
        tally[verdict or "UNEXPLAINED"] += 1
        print(f"{seed}: {verdict or 'UNEXPLAINED'}: {program}: {', '.join(differs(program))}", flush=True)
    print(f"Of seeds {options.seed} to {seed}, MindSpore runs {options.count}:")
    for verdict, count in tally.most_common():
        print(f"{count:6} {verdict}")
    if options.record:
        options.record.write_text("".join(json.dumps(each) + "\n" for each in agreeing[:RECORDED]))
    return int("UNEXPLAINED" in tally)


if __name__ == "__main__":
    sys.exit(main())
