"""A Llama that is split over devices and ranks: its losses, the memory of each rank, and a large one for eight H100s.

"losses" and "memory" run on CPU devices and local processes. "h100" runs nothing, and needs JAX's compiler for GPUs, as
`gpu_memory.py --help` describes. Each command fails if its figures are beyond the limits below.
"""

import argparse
import collections
import json
import math
import os
import re
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest import mock

import gpu_memory
from timing import print_header, print_row

sys.path.append(str(Path(__file__).parents[1] / "tests" / "parallel"))

LOSS_LIMIT, MEMORY_LIMIT, BUILDING_LIMIT, CARD = 1e-4, 0.35, 2**30, 80e9
STEPS, RANKS, DEVICES = 10, 4, 8
MEDIUM = {"vocabulary": 8192, "width": 1024, "hidden": 2816, "heads": 16, "layers": 16, "length": 32}
LARGE = {"vocabulary": 32000, "width": 4096, "hidden": 11008, "heads": 32, "layers": 32, "length": 4096}
BYTES = {"pred": 1, "s8": 1, "u8": 1, "bf16": 2, "f16": 2, "f32": 4, "s32": 4, "u32": 4, "s64": 8}


def peak():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024


def splits(count):
    from llama import Split

    return {
        "Data": Split(count),
        "Tensor": Split(count // 4, 4),
        "Pipeline": Split(count // 4, stages=4),
        "Optimizer": Split(count, optimizer=True),
        "Tensor, pipeline and optimizer": Split(count // 4, 2, 2, True),
    }


def own_share(batch, split):
    import numpy as np

    import msjax as ms

    ranks = max(ms.communication.get_group_size() // split.stages, 1)
    return ms.Tensor(np.split(batch, ranks)[ms.communication.get_rank() % ranks])


def losses_of_a_rank(_):
    import jax
    import llama

    def losses(split, tokens):
        step = llama.training_step(llama.Size(), split)
        return [step(tokens).item() / 2 for _ in range(STEPS)]

    batch, gaps = llama.batch(llama.Size()), {}
    alone = losses(llama.Split(), llama.ms.Tensor(batch))
    for name, split in splits(jax.device_count()).items():
        with llama.split_as(split):
            gaps[name] = max(abs(a - b) for a, b in zip(losses(split, own_share(batch, split)), alone, strict=True))
    return gaps


def memory_of_a_rank(folder):
    """From before the model is built, over three steps, to a save and a load."""
    import jax
    import llama

    ms, size = llama.ms, llama.Size(**MEDIUM)
    ms.jit(lambda x: x + 1)(ms.ops.ones(1)).item()
    idle, count = peak(), jax.device_count()
    split = llama.Split(count, optimizer=True)
    if count > 1:
        split.apply()
    step = llama.training_step(size, split, parts=1)
    losses = [step(own_share(llama.batch(size, RANKS), split)).item() for _ in range(3)]
    ms.save_checkpoint(step, Path(folder, "llama.ckpt"))
    ms.load_checkpoint(Path(folder, "llama.ckpt"), step)
    return {"bytes": peak() - idle, "loss": losses[-1]}


def results_of(job, ranks=1, devices=1):
    with tempfile.TemporaryDirectory() as folder:
        command = [
            sys.executable,
            "-m",
            "msjax",
            "run",
            "--device",
            "CPU",
            "--nproc",
            str(ranks),
            __file__,
            job,
            folder,
        ]
        subprocess.run(command, env=os.environ | {"JAX_NUM_CPU_DEVICES": str(devices)}, check=True, stdout=sys.stderr)
        return [json.loads(Path(folder, f"{rank}.json").read_text()) for rank in range(ranks)]


def losses():
    (in_one,), in_ranks = results_of("losses", devices=DEVICES), results_of("losses", RANKS)
    print_header("Parallelism", f"{DEVICES} devices", f"{RANKS} processes")
    for name, gap in in_one.items():
        print_row(name, f"{gap:.0e}", f"{max(gaps[name] for gaps in in_ranks):.0e}")
    return max(gap for gaps in (in_one, *in_ranks) for gap in gaps.values()) > LOSS_LIMIT


def memory():
    (alone,), ranks = results_of("memory"), results_of("memory", RANKS)
    print_header("Process", "Above an idle one, MiB", "Ratio", "Last loss")
    for name, found in [("Unsharded", alone), *((f"Rank {rank}", found) for rank, found in enumerate(ranks))]:
        print_row(
            name, f"{found['bytes'] / 2**20:,.0f}", f"{found['bytes'] / alone['bytes']:.2f}", f"{found['loss']:.5f}"
        )
    return max(found["bytes"] for found in ranks) > MEMORY_LIMIT * alone["bytes"]


def communicated(text):
    """The bytes in the results of a compiled program's collectives, by kind."""
    found = collections.Counter()
    kinds = "all-gather|all-reduce|reduce-scatter|all-to-all|collective-permute"
    for types, kind, is_started in re.findall(rf"= (.*?) ({kinds})(-start)?\(", text):
        sizes = [
            BYTES[t] * math.prod(map(int, filter(None, s.split(","))))
            for t, s in re.findall(r"(\w+)\[([\d,]*)]", types)
        ]
        found[kind] += sum(
            sizes[len(sizes) // 2 :] if is_started and kind != "all-reduce" else sizes
        )  # it lists operands too
    return found


def h100():
    cards = gpu_memory.h100s(DEVICES)
    import llama

    from msjax._backend import compiler
    from msjax._distributed import mesh
    from msjax._transforms.compile.jit import Call

    ms, size, split = llama.ms, llama.Size(**LARGE), llama.Split(DEVICES, optimizer=True)
    with (
        mock.patch.object(mesh, "_devices", lambda *_: cards),
        mock.patch.object(compiler, "platform", lambda: "gpu"),
    ):
        split.apply()
        step = llama.training_step(size, split, parts=1, dtype=ms.bfloat16)
        for block in step.network.network.blocks:
            block.recompute()
        built, count = peak(), sum(weight.size for weight in step.weights)
        compiled = Call(step._run_, (ms.Tensor(llama.batch(size, DEVICES)),), {}, step, "bench").compile()
    plan = compiled.memory_analysis()
    held = plan.argument_size_in_bytes + plan.output_size_in_bytes - plan.alias_size_in_bytes
    print_header(f"A Llama of {count / 1e9:.2f} billion weights", "GiB")
    print_row("The process, once the model and its optimizer are built", f"{built / 2**30:.2f}")
    print_row("Each card: weights and optimizer state", f"{held / 2**30:.1f}")
    print_row("Each card: at the peak of a step", f"{(held + plan.temp_size_in_bytes) / 2**30:.1f}")
    for kind, amount in communicated(compiled.as_text()).most_common():
        print_row(f"Each card: results of {kind} in a step", f"{amount / 2**30:.2f}")
    return built > BUILDING_LIMIT or held + plan.temp_size_in_bytes > CARD


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("command", choices=("losses", "memory", "h100"))
    parser.add_argument("folder", nargs="?", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.folder is None:
        return globals()[options.command]()
    import msjax as ms

    ms.communication.init()
    ms.set_context(mode=ms.GRAPH_MODE)
    found = globals()[f"{options.command}_of_a_rank"](options.folder)
    Path(options.folder, f"{ms.communication.get_rank()}.json").write_text(json.dumps(found))
    return False


if __name__ == "__main__":
    sys.exit(main())
