"""Strategy files, in protobuf or JSON."""

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from google.protobuf.message import DecodeError

from msjax._core.arguments import check_type
from msjax._distributed.layouts import as_message
from msjax._proto.node_strategy_pb2 import ParallelLayouts, ParallelStrategyMap
from msjax._support.replacing import replacing
from msjax.checkpoint._splits import Split

FileName = str | os.PathLike[str]
Strategy = dict[str, dict[int, Split]]
"""For each Parameter, its split in each stage of the pipeline that has it."""

_MOST_BYTES = 2**29


def _content(path: Path) -> Any:
    """A `ParallelStrategyMap`, or for JSON a dict."""
    if not path.is_file():
        raise ValueError(f"The strategy file '{path}' does not exist.")
    if not 0 < path.stat().st_size <= _MOST_BYTES:
        raise ValueError(f"The strategy file '{path}' is empty, or larger than {_MOST_BYTES >> 20} MiB.")
    try:
        content = (json.loads if path.suffix == ".json" else ParallelStrategyMap.FromString)(path.read_bytes())
    except (DecodeError, RecursionError, ValueError) as error:
        raise ValueError(f"The strategy file '{path}' is damaged, or is no strategy file: {error}") from None
    if not (isinstance(content, dict) or (isinstance(content, ParallelStrategyMap) and content.IsInitialized())):
        raise ValueError(f"The strategy file '{path}' is damaged, or is no strategy file.")
    return content


def build_searched_strategy(strategy_filename: FileName) -> dict[str, ParallelLayouts]:
    """The layout of each Parameter in a strategy file, for `merge_sliced_parameter`. A `.json` file is read as JSON."""
    path = Path(check_type("build_searched_strategy", "strategy_filename", strategy_filename, str, os.PathLike))
    if not isinstance(content := _content(path), dict):
        return {str(item.param_name): item.parallel_layouts for item in content.parallel_layout_item}
    try:
        return {name: as_message(item) for name, item in content.get("parallel_layout_item", {}).items()}
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise ValueError(f"The strategy file '{path}' has a layout that lacks or misstates {error}.") from None


def split_of(name: str, layout: ParallelLayouts) -> Split:
    """`Split.of`, with the name in its errors."""
    try:
        return Split.of(check_type("strategy", name, layout, ParallelLayouts))
    except ValueError as error:
        raise ValueError(f"The strategy of '{name}' is not valid: {error}.") from None


def read_strategy(path: FileName | None) -> Strategy:
    """No file stands for one rank that has everything."""
    strategy: Strategy = {}
    for key, layout in ({} if path is None else build_searched_strategy(path)).items():
        staged = re.fullmatch(r"(\d{1,4})-(.*)", key, re.DOTALL)
        strategy.setdefault(staged[2] if staged else key, {})[int(staged[1]) if staged else 0] = split_of(key, layout)
    if path is not None and len({split.ranks for stages in strategy.values() for split in stages.values()}) != 1:
        raise ValueError(f"The strategy file '{path}' has no layouts, or they are for different numbers of ranks.")
    return strategy


def ranks_of(strategy: Strategy) -> tuple[int, int]:
    """The number of stages, and of ranks in each."""
    sizes = [(stage + 1, split.ranks) for stages in strategy.values() for stage, split in stages.items()]
    return max(sizes, default=(1, 1))


def merge_pipeline_strategys(src_strategy_dirs: FileName, dst_strategy_file: FileName) -> None:
    """Write one strategy file for a whole pipeline, from a folder with the `.ckpt` or `.json` files of its ranks."""
    folder, target = Path(src_strategy_dirs), Path(dst_strategy_file)
    if not folder.is_dir():
        raise NotADirectoryError(f"For 'merge_pipeline_strategys', '{folder}' is not a folder.")
    found = (path for suffix in ("ckpt", "json") for path in sorted(folder.glob(f"*.{suffix}")))
    paths = [path for path in found if path.resolve() != target.resolve() and not path.name.startswith(".")]
    if len({path.suffix == ".json" for path in (*paths, target)}) > 1 or not paths:
        raise ValueError(f"'{folder}' must have strategy files, and they and '{target}' must all be JSON or all not.")
    stages: dict[int, Any] = {}
    for path in paths:
        if any(re.match(r"\d+-", name) for name in build_searched_strategy(path)):
            raise ValueError(f"The strategy file '{path}' has been merged already.")
        stages.setdefault(_stage_of(content := _content(path), path), content)
    if missing := sorted(set(range(len(stages))) - stages.keys()):
        raise ValueError(f"'{folder}' has no strategy file for the stage {missing[0]}.")
    with replacing(target) as new:
        new.write_bytes((_merged_json if target.suffix == ".json" else _merged_protobuf)(dict(sorted(stages.items()))))


def _stage_of(content: Any, path: Path) -> int:
    try:
        if isinstance(content, dict):
            return int(next(iter(content["parallel_strategy_item"].values()))["stage"])
        return content.parallel_strategy_item[0].parallel_strategys.stage
    except (AttributeError, LookupError, StopIteration, TypeError):
        raise ValueError(f"The strategy file '{path}' does not say which stage it is for.") from None


def _merged_protobuf(stages: Mapping[int, ParallelStrategyMap]) -> bytes:
    merged = ParallelStrategyMap(current_stage=1)
    for stage, content in stages.items():
        merged.parallel_strategy_item.extend(content.parallel_strategy_item)
        for item in content.parallel_layout_item:
            merged.parallel_layout_item.add(
                param_name=f"{stage}-{item.param_name}", parallel_layouts=item.parallel_layouts
            )
    return merged.SerializeToString()


def _merged_json(stages: Mapping[int, Any]) -> bytes:
    nodes = {name: item for content in stages.values() for name, item in content["parallel_strategy_item"].items()}
    layouts = {
        f"{n}-{name}": item for n, each in stages.items() for name, item in each.get("parallel_layout_item", {}).items()
    }
    return json.dumps({"current_stage": 1, "parallel_strategy_item": nodes, "parallel_layout_item": layouts}).encode()
