"""Checkpoints that are sliced among ranks. MindSpore has sliced those in `tests/data/sliced`."""

import json
import random
import shutil

import numpy as np
import pytest
from sliced_interchange import SHAPES, SMALL, contents, layout, random_layout, whole, write_stages
from support import ROOT, assert_close, values_of

import msjax as ms
from msjax import nn
from msjax._proto.node_strategy_pb2 import ParallelLayouts, ParallelStrategyMap
from msjax.checkpoint import _slices

DATA = ROOT / "tests" / "data" / "sliced"


@pytest.fixture
def case(tmp_path):
    """Two stages of four ranks."""
    return shutil.copytree(DATA / "case0", tmp_path / "case")


def empty_net():
    net = nn.Cell()
    for name, shape in SMALL.items():
        setattr(net, name, ms.Parameter(np.zeros(shape, np.float32), name))
    return net


def files_of(case):
    return [case / "theirs" / f"rank_{rank}" / f"net{rank}.ckpt" for rank in range(8)]


def load(case, net):
    return ms.load_distributed_checkpoint(net, files_of(case), train_strategy_filename=case / "theirs.json")


def rewrite(path, change):
    ms.save_checkpoint(change(ms.load_checkpoint(path)), path)


def as_protobuf(stage, layouts):
    content = ParallelStrategyMap(current_stage=stage)
    content.parallel_strategy_item.add(node_name="node", parallel_strategys={"stage": stage})
    for name, item in layouts.items():
        content.parallel_layout_item.add(param_name=name, parallel_layouts=item)
    return content.SerializeToString()


@pytest.mark.parametrize("suffix", ["json", "ckpt"])
def test_slicing_gives_mindspores_slices(suffix, case):
    for stage, path in enumerate(sorted((case / "stages").iterdir()) if suffix == "ckpt" else ()):
        path.with_suffix(".ckpt").write_bytes(as_protobuf(stage, ms.build_searched_strategy(path)))
        path.unlink()
    ms.merge_pipeline_strategys(case / "stages", case / f"ours.{suffix}")
    assert ms.build_searched_strategy(case / f"ours.{suffix}") == ms.build_searched_strategy(case / "theirs.json")
    ms.parallel.convert_checkpoints(DATA / "whole", case / "ours", "net", None, case / f"ours.{suffix}")
    assert contents(ms, case / "ours") == contents(ms, case / "theirs")


def test_mindspores_slices_are_loaded_also_without_redundancy(case, monkeypatch):
    monkeypatch.setattr(_slices, "_READ_AT_ONCE", 100)
    for rank in (4, 5):
        rewrite(files_of(case)[rank], lambda saved: {"shared": saved["shared"]})
    net = empty_net()
    assert load(case, net) is True
    assert_close(values_of(net), whole(SMALL), 0)


def test_they_are_unified_and_loaded_under_other_names(case):
    (case / "theirs" / "rank_0" / "._net0.ckpt").write_bytes(b"what macOS leaves")
    rewrite(files_of(case)[0], lambda saved: saved | {"scale": ms.Tensor(2.0)})
    choices = {"weight": "renamed", "bias": False, "shared": True}
    ms.unified_safetensors(case / "theirs", case / "theirs.json", case / "one", choice_func=choices.get)
    index = json.loads((case / "one" / "param_name_map.json").read_text())
    assert index["weight_map"] == dict.fromkeys(["renamed", "shared"], "part0.safetensors")
    options = {"unified_safetensors_dir": case / "one", "name_map": {"renamed": "weight"}, "return_param_dict": True}
    loaded = ms.load_distributed_checkpoint(None, format="safetensors", **options)
    assert_close(loaded, {"scale": 2, **{name: whole(SMALL)[name] for name in ("weight", "shared")}}, 0)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda path: path.unlink(), "net1.ckpt' does not exist"),
        (lambda path: path.write_bytes(path.read_bytes()[:-3]), "Cannot load the checkpoint.*net1.ckpt"),
        (lambda path: rewrite(path, lambda saved: {"shared": saved["shared"]}), r"'weight' is missing.*net1\.ckpt"),
        (lambda path: rewrite(path, lambda saved: saved | {"weight": saved["weight"][:1]}), "'weight' in.*net1.ckpt"),
        (lambda path: rewrite(path, lambda saved: saved | {"weight": saved["weight"].half()}), "float16"),
        (lambda path: rewrite(path, lambda saved: saved | {"step_num": ms.Tensor(8)}), "different moments"),
    ],
)
def test_a_bad_slice_is_named_and_nothing_is_loaded_or_written(damage, cause, case):
    rewrite(files_of(case)[0], lambda saved: saved | {"step_num": ms.Tensor(7)})
    damage(files_of(case)[1])
    with pytest.raises(ValueError, match=cause):
        load(case, net := empty_net())
    assert not any(values.any() for values in values_of(net).values())
    with pytest.raises(ValueError):
        ms.transform_checkpoints(case / "theirs", case / "new", "net", case / "theirs.json")
    assert not (case / "new").exists()


def test_the_sources_are_not_overwritten(case):
    with pytest.raises(ValueError, match="another folder"):
        ms.transform_checkpoints(case / "theirs", case / "theirs", "net", case / "theirs.json")


@pytest.mark.parametrize("seed", range(6))
def test_from_any_strategy_to_any_other_rank_by_rank(seed, tmp_path):
    rng = random.Random(seed)
    values = {name: ms.Tensor(x).astype(rng.choice([ms.float32, ms.bfloat16])) for name, x in whole(SHAPES).items()}
    ms.save_checkpoint(values, tmp_path / "whole.ckpt")
    for name, ranks in (("a", rng.choice([4, 8])), ("b", 4)):
        write_stages(tmp_path / name, [{key: random_layout(rng, ranks, shape) for key, shape in SHAPES.items()}])
        ms.transform_checkpoints(tmp_path / "whole.ckpt", tmp_path / name, "net", None, tmp_path / name / "0.json")
    strategies = tmp_path / "a" / "0.json", tmp_path / "b" / "0.json"
    for rank in range(4):
        needed = {n: tmp_path / f"a/rank_{n}/net{n}.ckpt" for n in ms.rank_list_for_transform(rank, *strategies)}
        ms.transform_checkpoint_by_rank(rank, needed, tmp_path / "new.ckpt", *strategies)
        assert (tmp_path / "new.ckpt").read_bytes() == (tmp_path / f"b/rank_{rank}/net{rank}.ckpt").read_bytes()


@pytest.mark.parametrize(
    ("slices", "fields", "expected"),
    [
        ([[0], [1, 2]], None, [0, 1, 2]),
        ([[0], [1, 2]], {"param_split_shape": [{"dim": [1, 2]}]}, [0, 1, 2]),
        ([[0, 1, 2, 3], [4, 5, 6, 7]], {"field": 2}, [0, 1, 4, 5, 2, 3, 6, 7]),
        (
            [[0], [1], [2], [3]],
            {"dev_matrix": [{"dim": [2, 2]}], "tensor_map": [{"dim": [0, 1]}, {"dim": [-1]}]},
            [0, 2, 1, 3],
        ),
    ],
)
def test_merging_one_parameter(slices, fields, expected):
    plain = {"dev_matrix": [{"dim": [2]}], "tensor_map": [{"dim": [0, -1]}]}
    strategy = fields and {"w": ParallelLayouts(**plain | fields)}
    parameters = [ms.Parameter(np.float32(rows)[:, None], "w", requires_grad=False) for rows in slices]
    merged = ms.train.merge_sliced_parameter(parameters, strategy)
    assert (merged.name, merged.requires_grad, merged[:, 0].tolist()) == ("w", False, expected)
    if strategy:
        with pytest.raises(ValueError, match="slices with 2 axes"):
            ms.merge_sliced_parameter(parameters[:1], strategy)


def test_segments_are_loaded_as_one(tmp_path):
    for name, x in whole(SMALL).items():
        ms.save_checkpoint({name: ms.Tensor(x)}, tmp_path / name)
    net = empty_net()
    assert set(ms.load_segmented_checkpoints(tmp_path, net, filter_prefix="b")) == {"weight", "shared"}
    assert_close(net.shared, whole(SMALL)["shared"], 0)


def test_a_strategy_in_utf_16_is_read_and_damaged_ones_get_value_errors(case):
    text, rng = (case / "theirs.json").read_text(), random.Random(0)
    (case / "wide.json").write_text(text, "utf-16")
    expected = ms.build_searched_strategy(case / "theirs.json")
    assert ms.build_searched_strategy(case / "wide.json") == expected
    refused = 0
    for suffix, content in [("json", text.encode()), ("ckpt", as_protobuf(0, expected))] * 150:
        changed = bytearray(content)
        changed[rng.randrange(len(changed))] = rng.choice([*b"0129-[]", rng.randrange(256)])
        (path := case / f"bad.{suffix}").write_bytes(changed)
        try:
            assert min(ms.rank_list_for_transform(0, path)) >= 0
        except ValueError:
            refused += 1
    assert refused > 100
    write_stages(case / "huge", [{"w": layout([2**30], [0])}])
    with pytest.raises(ValueError, match="1 to 1048576 ranks"):
        ms.rank_list_for_transform(0, case / "huge" / "0.json")
