"""MindSpore and msjax slice one checkpoint by random strategies, and each reads the other's slices.

MindSpore also merges what msjax's ranks have saved, by the strategy files that they have written.

    python tests/sliced_interchange.py PYTHON [COUNT]

PYTHON has MindSpore 2.10.0. With `--record` in place of COUNT, it writes `tests/data/sliced` for the tests.
"""

import json
import random
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

SHAPES = {"weight": (32, 8), "table": (64, 4, 4), "bias": (32,), "shared": (32, 8)}
MESHES = {4: [[4], [2, 2], [1, 4], [2, 1, 2]], 8: [[8], [2, 4], [4, 2], [2, 2, 2]]}
SMALL = {"weight": (8, 2), "bias": (8,), "shared": (8, 2)}


def whole(shapes):
    return {
        name: np.arange(np.prod(shape), dtype=np.float32).reshape(shape) + len(name) for name, shape in shapes.items()
    }


def layout(mesh, axes, shards=0):
    free = [place for place, size in enumerate(mesh) if len(mesh) - 1 - place not in axes and size > 1]
    step = int(np.prod(mesh[free[-1] + 1 :])) if shards else 0
    return {
        "dev_matrix": mesh,
        "tensor_map": axes,
        "field": 0,
        "opt_weight_shard_step": step,
        "opt_weight_shard_size": shards,
    }


def random_layout(rng, ranks, shape):
    mesh = rng.choice(MESHES[ranks])
    axes = rng.sample([*range(len(mesh)), *[-1] * len(shape)], len(shape))
    axes = [axis if axis < 0 or size % mesh[-1 - axis] == 0 else -1 for axis, size in zip(axes, shape, strict=True)]
    replicas = ranks // int(np.prod([mesh[-1 - axis] for axis in axes if axis >= 0]))
    return layout(mesh, axes, rng.choice([0, *(count for count in (2, 4, 8) if replicas % count == 0)]))


def write_stages(folder, stages):
    """One file of JSON for each stage."""
    folder.mkdir(parents=True)
    for stage, layouts in enumerate(stages):
        nodes = {f"node{stage}": {"stage": stage, "parallel_strategy": [[1]]}}
        content = {"current_stage": stage, "parallel_strategy_item": nodes, "parallel_layout_item": layouts}
        (folder / f"{stage}.json").write_text(json.dumps(content))


def slice_all(ms, root, who):
    """Under either implementation."""
    for case in sorted(root.glob("case*")):
        try:
            ms.merge_pipeline_strategys(str(case / "stages"), str(case / f"{who}.json"))
            ms.transform_checkpoints(str(root / "whole"), str(case / who), "net", None, str(case / f"{who}.json"))
        except (ValueError, RuntimeError, IndexError) as error:
            print(f"{who} refuses {case.name}: {str(error)[:100]}")
            shutil.rmtree(case / who, ignore_errors=True)


def merge_all(ms, root):
    """Under MindSpore, from msjax's slices and strategy."""
    for case in (case for case in sorted(root.glob("case*")) if (case / "theirs").exists()):
        ms.transform_checkpoints(str(case / "ours"), str(case / "back"), "net", str(case / "ours.json"))


def contents(ms, folder):
    files = sorted(folder.glob("rank_*/*.ckpt"))
    return {
        f"{path.parent.name}/{name}": x.asnumpy().tolist()
        for path in files
        for name, x in ms.load_checkpoint(path).items()
    }


def prepare(ms, root, shapes, cases):
    (root / "whole" / "rank_0").mkdir(parents=True)
    ms.save_checkpoint(
        {name: ms.Tensor(x) for name, x in whole(shapes).items()}, root / "whole" / "rank_0" / "net.ckpt"
    )
    for number, stages in enumerate(cases):
        write_stages(root / f"case{number}" / "stages", stages)


def record(ms, python):
    root = Path(__file__).parent / "data" / "sliced"
    shutil.rmtree(root, ignore_errors=True)
    first = {"weight": layout([2, 2], [-1, 0], 2), "shared": layout([2, 2], [0, 1])}
    prepare(ms, root, SMALL, [[first, {"bias": layout([4], [-1], 2), "shared": first["shared"]}]])
    subprocess.run([python, __file__, "--step", root], check=True)


def merge_a_run(ms, root):
    """What four ranks of msjax have saved in a pipeline, and with tensor and optimizer parallelism."""
    ms.merge_pipeline_strategys(str(root / "plans"), str(root / "theirs.ckpt"))
    for kind, plan in (("slices", "theirs.ckpt"), ("mixed", "mixed0.json")):
        ms.transform_checkpoints(str(root / kind), str(root / "theirs"), kind, str(root / plan))


def differences_in_a_run(ms, python):
    with tempfile.TemporaryDirectory() as folder:
        script = Path(__file__).parent / "parallel" / "ranked_models.py"
        subprocess.run([sys.executable, "-m", "msjax", "run", "--nproc", "4", script, folder], check=True)
        subprocess.run([python, __file__, "--run", folder], check=True)
        names = [f"rank_0/{kind}0.ckpt" for kind in ("slices", "mixed")]
        read = [[ms.load_checkpoint(Path(folder, who, name)) for who in ("theirs", "merged0")] for name in names]
    lists = [[{key: value.tolist() for key, value in each.items()} for each in pair] for pair in read]
    return [name for name, (theirs, ours) in zip(names, lists, strict=True) if theirs != ours]


def main(python, count="40"):
    import msjax as ms

    if count == "--record":
        return record(ms, python)
    rng, cases = random.Random(0), []
    for _ in range(int(count)):
        ranks = rng.choice(list(MESHES))
        layouts = {name: random_layout(rng, ranks, shape) for name, shape in SHAPES.items()}
        halves = [
            {name: layouts[name] for name in names} for names in (["weight", "shared"], ["table", "bias", "shared"])
        ]
        cases.append(rng.choice([[layouts], halves]))
    with tempfile.TemporaryDirectory() as folder:
        prepare(ms, root := Path(folder), SHAPES, cases)
        slice_all(ms, root, "ours")
        subprocess.run([python, __file__, "--step", root], check=True)
        compared, differing = [case for case in sorted(root.glob("case*")) if (case / "theirs").exists()], []
        for case in compared:
            ms.transform_checkpoints(case / "theirs", case / "again", "net", case / "theirs.json")
            pairs = [
                (case / "ours", case / "theirs"),
                (case / "back", root / "whole"),
                (case / "again", root / "whole"),
            ]
            differing += [f"{case.name}/{a.name}" for a, b in pairs if contents(ms, a) != contents(ms, b)]
    differing += differences_in_a_run(ms, python)
    print(f"The slices of a run, and {len(compared)} of {count} strategies, were compared. These differ: {differing}")
    return bool(differing)


if __name__ == "__main__":
    if sys.argv[1] == "--step":
        import mindspore

        slice_all(mindspore, root := Path(sys.argv[2]), "theirs")
        if any(root.glob("case*/ours")):
            merge_all(mindspore, root)
    elif sys.argv[1] == "--run":
        import mindspore

        merge_a_run(mindspore, Path(sys.argv[2]))
    else:
        sys.exit(main(*sys.argv[1:]))
