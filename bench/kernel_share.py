"""Show how much of a training step in graph mode is XLA's own kernels on CPU, by JAX's profile.

python bench/kernel_share.py [MODEL ...]
"""

import gzip
import json
import re
import sys
import tempfile
from pathlib import Path

import jax
from timing import print_header, print_row
from workloads import WORKLOADS

import msjax
from msjax._core.scope import ROOT
from msjax._transforms.compile.jit import program_of

STEPS = 20


def products_in(text):
    """The names of the instructions of a compiled program that are products or convolutions, or call one."""
    routine = r"(?:dot|convolution)\("
    bodies = re.findall(r"^%(\S+) \(.*?\{$(.*?)^\}", text, re.MULTILINE | re.DOTALL)
    callers = "".join(
        rf"|fusion\(.*calls=%{re.escape(name)}(?![\w.])" for name, body in bodies if re.search(routine, body)
    )
    return set(re.findall(rf"%(\S+) = \S+ (?:{routine}{callers})", text))


def spans_of(folder):
    """The name, start and end of each kernel. One that uses several threads ends at a later event of its own."""
    with gzip.open(next(Path(folder).rglob("perfetto_trace.json.gz"))) as file:
        events = sorted((each for each in json.load(file)["traceEvents"] if "ts" in each), key=lambda each: each["ts"])
    started = {}
    for event in events:
        if "hlo_op" in event.get("args", {}) and not event["name"].startswith(("while", "call")):
            started[event["name"]] = event["ts"]
        elif event["name"].startswith("end: ") and (name := event["name"][5:]) in started:
            yield name, started.pop(name), event["ts"]


def covered(spans):
    """The time during which at least one of them runs."""
    total = reached = 0
    for _, start, end in sorted(spans, key=lambda span: span[1]):
        total, reached = total + max(0, end - max(start, reached)), max(reached, end)
    return total


def main(models):
    msjax.alias_mindspore()
    from peers.with_mindspore import trainer

    print_header("Share of a step", "In any of XLA's kernels", "In its products and convolutions")
    for model in models:
        train = trainer(WORKLOADS[model], "graph")
        train(STEPS)
        step, batch = train.first_call
        program = program_of(step)
        products = products_in(program.compile([*batch, *program.guards.check(ROOT)], 2).as_text())
        with tempfile.TemporaryDirectory() as folder:
            with jax.profiler.trace(folder, create_perfetto_trace=True):
                train(STEPS)
            spans = list(spans_of(folder))
        whole = max(end for *_, end in spans) - min(start for _, start, _ in spans)
        shares = covered(spans), covered([span for span in spans if span[0] in products])
        print_row(WORKLOADS[model].title, *(f"{share / whole:.0%}" for share in shares))


if __name__ == "__main__":
    main(sys.argv[1:] or ["convbn", "lstm"])
