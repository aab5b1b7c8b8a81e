"""MindSpore's functions for checkpoints that are sliced among ranks."""

import itertools
import json
import math
import os
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from msjax._backend.eager.held import on_host
from msjax._core.arguments import check_choice, check_int, check_type, refuse_unless, reject
from msjax._core.encryption import Key, as_key
from msjax._core.parameter import Parameter
from msjax._core.tensor import Tensor, wrap
from msjax._distributed import settings
from msjax._proto.node_strategy_pb2 import ParallelLayouts
from msjax._support.replacing import replacing
from msjax.checkpoint._background import wait_for_save
from msjax.checkpoint._files import FileName, Prefixes, as_parameters, choice_of, load
from msjax.checkpoint._matching import load_param_into_net
from msjax.checkpoint._shards import slice_of
from msjax.checkpoint._slices import Plan, Slices, holders_of
from msjax.checkpoint._store import SUFFIXES, Store
from msjax.checkpoint._strategies import Strategy, ranks_of, read_strategy, split_of
from msjax.nn import Cell

_FORMATS = ("ckpt", "safetensors")
_NAME_MAP, _OTHERS = "param_name_map.json", "hyper_param.safetensors"
_PART_BYTES = 3 * 2**30


def merge_sliced_parameter(
    sliced_parameters: list[Parameter], strategy: Mapping[str, ParallelLayouts] | None = None
) -> Parameter:
    """One Parameter from those of all ranks, in order, by a result of `build_searched_strategy` or along axis 0.

    Examples:
        >>> slices = [ms.Parameter(ops.ones((2, 3)), "weight") for rank in range(4)]
        >>> ms.merge_sliced_parameter(slices).shape
        (8, 3)
    """
    owner = "merge_sliced_parameter"
    if not check_type(owner, "sliced_parameters", sliced_parameters, list):
        reject(ValueError, owner, "sliced_parameters", "not empty", sliced_parameters)
    first, *_ = (check_type(owner, "sliced_parameters", each, Parameter) for each in sliced_parameters)
    for each in sliced_parameters:
        if (each.name, each.dtype, each.ndim, each.shape[1:]) != (first.name, first.dtype, first.ndim, first.shape[1:]):
            raise ValueError(f"For '{owner}', {each!r} cannot be a slice of the same Parameter as {first!r}.")
    arrays = [each._host(owner) for each in sliced_parameters]
    if strategy:
        if first.name not in check_type(owner, "strategy", strategy, Mapping):
            raise KeyError(f"For '{owner}', the strategy has no layout for '{first.name}'.")
        split = split_of(first.name, strategy[first.name])
        parts = list(map(split.part_of, range(split.ranks)))
        shapes = [split.slice_shape(part, first.shape) for part in parts] if first.ndim == len(split.axes) else None
        if shapes != [array.shape for array in arrays]:
            expected = f"{split.ranks} slices with {len(split.axes)} axes, of the sizes that the strategy gives"
            reject(ValueError, owner, "sliced_parameters", expected, [array.shape for array in arrays])
        whole = split.joined(dict(zip(parts, arrays, strict=True)))
    else:
        whole = np.concatenate(arrays)
    return Parameter(Tensor(whole), first.name, first.requires_grad, first.layerwise_parallel)


def _store(path: FileName, key: Key | None = None) -> Store:
    return Store.existing(Path(path), key)


def _rank_folders(folder: FileName, ending: str = "") -> dict[int, Store]:
    """The checkpoint in each `rank_N` below `folder`, or of several the one with the highest numbers in its name."""
    wait_for_save()
    if Path(folder).is_file():
        return {0: _store(folder)}
    endings, files = tuple(ending + SUFFIXES[name] for name in _FORMATS), {}
    for place in (place for place in Path(folder).glob("rank_*") if place.name[5:].isdecimal() and place.is_dir()):
        if paths := [path for path in place.iterdir() if path.name.endswith(endings) and path.name[0] != "."]:
            newest = max(paths, key=lambda path: (list(map(int, re.findall(r"\d+", path.name))), path.name))
            files[int(place.name[5:])] = _store(newest)
    if not files:
        raise ValueError(f"'{folder}' has no folders rank_0, rank_1 and so on with a file that ends in {endings}.")
    return files


def _write_ranks(files: Mapping[int, Store], source: Strategy, target: Strategy, paths: Mapping[int, Path]) -> None:
    """Nothing is written unless all can be."""
    if taken := {store.path.resolve() for store in files.values()} & {path.resolve() for path in paths.values()}:
        raise ValueError(f"'{min(taken)}' would be replaced while it is being read. Choose another folder.")
    slices = Slices(files, source)
    for path, plans in [(path, slices.plans(target, rank)) for rank, path in paths.items()]:
        Store(path.absolute(), path.suffix[1:]).write(slices.read(plans))


def transform_checkpoints(
    src_checkpoints_dir: FileName,
    dst_checkpoints_dir: FileName,
    ckpt_prefix: str,
    src_strategy_file: FileName | None = None,
    dst_strategy_file: FileName | None = None,
    process_num: int = 1,
    output_format: str = "ckpt",
) -> None:
    """Slice the checkpoints in the folders `rank_N` anew, into `rank_M/{ckpt_prefix}M.ckpt`.

    No strategy file stands for one whole checkpoint. The work is done in this process, whatever `process_num` is.
    """
    owner, target = "transform_checkpoints", read_strategy(dst_strategy_file)
    suffix = SUFFIXES[check_choice(owner, "output_format", output_format, _FORMATS)]
    if Path(name := check_type(owner, "ckpt_prefix", ckpt_prefix, str) + "0").name != name:
        reject(ValueError, owner, "ckpt_prefix", "the start of a file's name", ckpt_prefix)
    ranks = range(math.prod(ranks_of(target)))
    paths = {rank: Path(dst_checkpoints_dir, f"rank_{rank}", f"{ckpt_prefix}{rank}{suffix}") for rank in ranks}
    _write_ranks(_rank_folders(src_checkpoints_dir), read_strategy(src_strategy_file), target, paths)


def _checked_rank(owner: str, rank: Any, strategy: Strategy) -> int:
    if check_int(owner, "rank_id", rank, 0) >= (count := math.prod(ranks_of(strategy))) and strategy:
        reject(ValueError, owner, "rank_id", f"below the strategy's {count}", rank)
    return rank if strategy else 0


def transform_checkpoint_by_rank(
    rank_id: int,
    checkpoint_files_map: Mapping[int, FileName],
    save_checkpoint_file_name: FileName,
    src_strategy_file: FileName | None = None,
    dst_strategy_file: FileName | None = None,
) -> None:
    """Write the checkpoint of one rank, from the files of the ranks that `rank_list_for_transform` gives."""
    owner, target, path = (
        "transform_checkpoint_by_rank",
        read_strategy(dst_strategy_file),
        Path(save_checkpoint_file_name),
    )
    check_choice(owner, "save_checkpoint_file_name", path.suffix, [SUFFIXES[name] for name in _FORMATS])
    given = check_type(owner, "checkpoint_files_map", checkpoint_files_map, Mapping).items()
    files = {check_int(owner, "checkpoint_files_map", rank, 0): _store(name) for rank, name in given}
    _write_ranks(files, read_strategy(src_strategy_file), target, {_checked_rank(owner, rank_id, target): path})


def rank_list_for_transform(
    rank_id: int, src_strategy_file: FileName | None = None, dst_strategy_file: FileName | None = None
) -> list[int]:
    """The ranks whose checkpoints hold all that `rank_id` needs under the second strategy, from the highest down."""
    source, target = read_strategy(src_strategy_file), read_strategy(dst_strategy_file)
    rank = _checked_rank("rank_list_for_transform", rank_id, target)
    stage, needed = rank // ranks_of(target)[1], set[int]()
    for name, stages in source.items():
        if name not in target or stage in target[name]:
            holders = holders_of(stages, min(stages))
            parts = stages[min(stages)].parts_under(target[name][stage] if name in target else None, rank)
            needed.update(holders[part][0] for part in parts)
    return sorted(needed, reverse=True) or [0]


def unified_safetensors(
    src_dir: FileName,
    src_strategy_file: FileName,
    dst_dir: FileName,
    merge_with_redundancy: bool = True,
    file_suffix: str | None = None,
    max_process_num: int = 64,
    choice_func: Callable[[str], bool | str] | None = None,
    split_dst_file: Sequence[int] = (),
) -> None:
    """Merge the checkpoints in the folders `rank_N` into files `partN.safetensors` of about 3 GiB, with an index.

    Args:
        merge_with_redundancy: Ignored, since any replica of a slice will do.
        file_suffix: Take only files whose names end in this, before their format's suffix.
        max_process_num: Ignored: the work is done in this process.
        choice_func: Given a Parameter's name, says whether to keep it, or gives it another.
        split_dst_file: Not supported.
    """
    refuse_unless("unified_safetensors", "split_dst_file", tuple(split_dst_file), ())
    strategy, folder = read_strategy(src_strategy_file), Path(dst_dir).absolute()
    slices = Slices(_rank_folders(src_dir, file_suffix or ""), strategy)
    plans = [plan for plan in slices.plans({}, 0) if not plan.name.startswith("accu_grads")]
    choices = {plan.name: choice_func(plan.name) if choice_func else True for plan in plans if plan.name in strategy}
    names = {name: choice if isinstance(choice, str) else name for name, choice in choices.items() if choice}
    if len(set(names.values())) < len(names):
        raise ValueError("For 'unified_safetensors', 'choice_func' gives two Parameters one name.")
    parts: dict[str, list[Plan]] = {_OTHERS: [plan for plan in plans if plan.name not in strategy]}
    total, places = 0, {}
    for plan in (plan for plan in plans if plan.name in names):
        places[names[plan.name]] = place = f"part{total // _PART_BYTES}.safetensors"
        parts.setdefault(place, []).append(plan)
        total += plan.size
    for place, chosen in parts.items():
        Store(folder / place, "safetensors").write(
            (names.get(name, name), value) for name, value in slices.read(chosen)
        )
    with replacing(folder / _NAME_MAP) as new:
        new.write_text(json.dumps({"metadata": {"total_size": total}, "weight_map": places}, indent=2))


def load_segmented_checkpoints(
    ckpt_file_dir: FileName,
    net: Cell | None = None,
    strict_load: bool = False,
    filter_prefix: Prefixes = None,
    dec_key: bytes | None = None,
    dec_mode: str = "AES-GCM",
    specify_prefix: Prefixes = None,
    choice_func: Callable[[str], bool] | None = None,
) -> dict[str, Any]:
    """`load_checkpoint` for a folder of `.ckpt` files, each of which has some of the Parameters, whole."""
    if not (paths := sorted(Path(ckpt_file_dir).glob("[!.]*.ckpt"))):
        raise ValueError(f"For 'load_segmented_checkpoints', '{ckpt_file_dir}' is no folder with .ckpt files.")
    key, loaded = as_key("load_segmented_checkpoints", "dec", dec_key, dec_mode), dict[str, Any]()
    wait_for_save()
    for path in paths:
        loaded |= load(_store(path, key), choice_of(filter_prefix, specify_prefix, choice_func), net)
    if net is not None:
        load_param_into_net(net, loaded, strict_load)
    return loaded


def _unified_files(folder: Path) -> list[Store]:
    try:
        index = json.loads((folder / _NAME_MAP).read_bytes())
        places = index.get("weight_map", index)
        stores = [_store(folder / Path(name).name) for name in dict.fromkeys(places.values())]
    except (AttributeError, OSError, TypeError, json.JSONDecodeError) as error:
        raise ValueError(f"'{folder}' has no readable {_NAME_MAP}, as unified_safetensors writes it: {error}") from None
    if lost := places.keys() - {name for store in stores for name, _ in store.read(lambda _: False)}:
        raise ValueError(f"'{min(lost)}' is missing from '{folder / places[min(lost)]}'.")
    return stores + [_store(path) for path in [folder / _OTHERS] if path.exists()]


def load_distributed_checkpoint(
    network: Cell,
    checkpoint_filenames: Sequence[FileName] | None = None,
    predict_strategy: Any = None,
    train_strategy_filename: FileName | None = None,
    strict_load: bool = False,
    dec_key: bytes | None = None,
    dec_mode: str = "AES-GCM",
    format: str = "ckpt",
    unified_safetensors_dir: FileName | None = None,
    dst_safetensors_dir: FileName | None = None,
    rank_id: int | None = None,
    output_format: str = "safetensors",
    name_map: Mapping[str, str] | None = None,
    max_process_num: int = 64,
    return_param_dict: bool = False,
) -> bool | dict[str, Any]:
    """Load the checkpoints of all ranks into `network`. If a slice is missing or damaged, nothing is loaded.

    Args:
        checkpoint_filenames: One for each rank, in order, for the format "ckpt".
        predict_strategy: Not needed, like `rank_id`: Parameters have their whole shapes, wherever they lie.
        train_strategy_filename: By default the context's `strategy_ckpt_load_file`.
        format: With "safetensors", the result of `unified_safetensors` in `unified_safetensors_dir` is loaded.
        dst_safetensors_dir: Not supported. `transform_checkpoints` writes slices.
        name_map: Other names for the checkpoint's.
        return_param_dict: Return the Parameters, and not `True`. `network` may then be `None`.
    """
    owner = "load_distributed_checkpoint"
    refuse_unless(owner, "dst_safetensors_dir", dst_safetensors_dir, None)
    wait_for_save()
    if check_choice(owner, "format", format, _FORMATS) == "safetensors":
        folder: Any = check_type(owner, "unified_safetensors_dir", unified_safetensors_dir, str, os.PathLike)
        entries: Any = itertools.chain(*_unified_files(Path(folder)))
    else:
        key = as_key(owner, "dec", dec_key, dec_mode)
        with settings.applied(network._parallel_settings_() if isinstance(network, Cell) else None):
            default = settings.strategy_file("load")
        strategy = read_strategy(train_strategy_filename or default or None)
        names = check_type(owner, "checkpoint_filenames", checkpoint_filenames, list, tuple) or ()
        if len(names) != (count := math.prod(ranks_of(strategy))):
            reject(ValueError, owner, "checkpoint_filenames", f"{count}, one for each rank of the strategy", len(names))
        slices = Slices({rank: _store(name, key) for rank, name in enumerate(names)}, strategy)
        entries = slices.read(slices.plans({}, 0))
    loaded = as_parameters((((name_map or {}).get(name, name), value) for name, value in entries), network)
    if network is not None or not return_param_dict:
        load_param_into_net(network, loaded, strict_load)
    return loaded if return_param_dict else True


def parameter_broadcast(net: Cell, layout: Any = None, cur_rank: int = 0, initial_rank: int = 0) -> None:
    """Give each slice of `net` the values of the lowest rank that has it. Every rank must call this.

    The other arguments are not needed, since a net that has been compiled knows its layout.
    """
    parameters = check_type("parameter_broadcast", "net", net, Cell).parameters_dict()
    own = {name: slice_of(parameter, is_unique=True) for name, parameter in parameters.items()}
    given = {name: wrap(on_host(np.asarray(values))) for name, values in own.items() if values is not None}
    load_param_into_net(net, given, strict_load=True, remove_redundancy=True)


def sync_pipeline_shared_parameters(net: Cell) -> None:
    """Nothing has to be done: one stage holds a shared Parameter, and sends it to the others in each call."""
    check_type("sync_pipeline_shared_parameters", "net", net, Cell)


convert_checkpoints, convert_checkpoint_by_rank = transform_checkpoints, transform_checkpoint_by_rank
rank_list_for_convert = rank_list_for_transform
