"""Pipelines as MindSpore's JSON: a tree of nodes, whose keys mostly are arguments and attributes of the same name."""

import json
import os
import warnings
from pathlib import Path
from typing import Any

import numpy as np

import msjax.dataset as kinds
from msjax._core.arguments import check_type
from msjax._support.replacing import replacing
from msjax.dataset import config, transforms
from msjax.dataset._dataset import Dataset
from msjax.dataset._samplers import ImpliedSampler, RandomSampler

Node = dict[str, Any]

_SOURCE = "dataset_dir sampler num_parallel_workers"
_DATASETS = {
    **dict.fromkeys(("MnistDataset", "Cifar10Dataset", "Cifar100Dataset"), f"{_SOURCE} usage"),
    "ImageFolderDataset": f"{_SOURCE} extensions class_indexing decode",
    "BatchDataset": "batch_size drop_remainder num_parallel_workers",
    "MapDataset": "operations input_columns output_columns num_parallel_workers",
    **dict.fromkeys(("RepeatDataset", "SkipDataset", "TakeDataset"), "count"),
    "ShuffleDataset": "buffer_size",
    "ProjectDataset": "columns",
    "RenameDataset": "input_columns output_columns",
    "ZipDataset": "",
}
_SAMPLERS = {
    "SequentialSampler": "num_samples start_index",
    "RandomSampler": "num_samples replacement",
    "DistributedSampler": "num_samples num_shards shard_id offset",
    **dict.fromkeys(("SubsetSampler", "SubsetRandomSampler"), "num_samples indices"),
    "WeightedRandomSampler": "num_samples weights replacement",
}
_TRANSFORMS = {
    **dict.fromkeys(("Decode", "HWC2CHW"), ""),
    **dict.fromkeys(("RandomHorizontalFlip", "RandomVerticalFlip"), "prob"),
    **dict.fromkeys(("RandomResizedCrop", "RandomCropDecodeResize"), "size scale ratio interpolation max_attempts"),
    "CenterCrop": "size",
    "Normalize": "mean std is_hwc",
    "OneHot": "num_classes smoothing_rate",
    "Pad": "padding fill_value padding_mode",
    "RandomColorAdjust": "brightness contrast saturation hue",
    "RandomCrop": "size padding pad_if_needed fill_value padding_mode",
    "RandomRotation": "degrees resample expand center fill_value",
    "Rescale": "rescale shift",
    "Resize": "size interpolation",
    "ToTensor": "output_type",
    "TypeCast": "data_type",
}
_KEYS = _DATASETS | _SAMPLERS | _TRANSFORMS
_WRITTEN_AS = {"HWC2CHW": "HwcToChw"} | {name: name.removesuffix("Dataset") for name in list(_DATASETS)[4:]}
_INTERPOLATIONS = ("BILINEAR", "NEAREST", "BICUBIC", "AREA", "PILCUBIC")
_NUMBERED = {
    "interpolation": _INTERPOLATIONS,
    "resample": _INTERPOLATIONS,
    "padding_mode": ("CONSTANT", "EDGE", "REFLECT", "SYMMETRIC"),
}
_FOR_NONE = {"num_samples": 0, "center": []}
_FIXED = {"rgb": True, "recursive": False, "reshuffle_each_epoch": True, "reset_each_epoch": True, "even_dist": True}
_FIXED_IN = {"Decode": "rgb", "ImageFolderDataset": "recursive", "RandomSampler": "reshuffle_each_epoch"}
_FIXED_IN |= {"ShuffleDataset": "reset_each_epoch", "DistributedSampler": "even_dist"}
_UNSHUFFLED, _SHUFFLED = 0, 2
_PYTHON = ("per_batch_map", "decrypt", "callbacks", "_pillow")


def _class_named(name: str) -> Any:
    from msjax.dataset import vision  # it loads OpenCV

    return getattr(kinds, name, None) or getattr(transforms, name, None) or getattr(vision, name)


def _to_plain(key: str, value: Any) -> Any:
    if key == "operations":
        described = map(_described, value)
        return [
            {"tensor_op_name": name, "tensor_op_params": each | {"device_target": "CPU"}} for name, each in described
        ]
    if key == "sampler":
        name, fields = _described(value)
        if name in ("RandomSampler", "DistributedSampler"):
            fields |= {"shuffle_mode": _SHUFFLED if value._random_ else _UNSHUFFLED, "seed": config.get_seed()}
        child = {} if value.child_sampler is None else {"child_sampler": [_to_plain(key, value.child_sampler)]}
        return {"sampler_name": name} | fields | child
    if callable(value):
        raise NotImplementedError(f"For 'serialize', '{key}' cannot be a function.")
    if key in _NUMBERED:
        return _NUMBERED[key].index(value.name)
    if key == "class_indexing":
        return list(map(list, value.items()))  # MindSpore reads only pairs, though it writes a dict
    if isinstance(value, Path | np.dtype):
        return str(value)
    return _FOR_NONE[key] if value is None else np.asarray(value).tolist()


def _described(part: Any) -> tuple[str, Node]:
    kind = RandomSampler if type(part) is ImpliedSampler else type(part)
    name = kind.__name__
    if name not in _KEYS or kind is not _class_named(name) or any(getattr(part, key, None) for key in _PYTHON):
        raise NotImplementedError(
            f"msjax cannot serialize this {name}. Without Python's parts, it can: {', '.join(_KEYS)}."
        )
    fields = {key: _to_plain(key, getattr(part, key)) for key in _KEYS[name].split()}
    return _WRITTEN_AS.get(name, name), fields | {key: _FIXED[key] for key in _FIXED_IN.get(name, "").split()}


def _tree_of(dataset: Dataset) -> Node:
    name, fields = _described(dataset)
    hints = {"connector_queue_size": config.get_prefetch_size(), "num_parallel_workers": dataset.num_parallel_workers}
    node = {"op_type": name, "children": list(map(_tree_of, dataset.children))} | hints | fields
    if name == "Map" and dataset.column_names != dataset._change.names:  # type: ignore[attr-defined]
        return {"op_type": "Project", "children": [node], "columns": dataset.column_names}
    return node


def _write(content: Node, path: str | os.PathLike[str]) -> None:
    with replacing(Path(path)) as new:
        new.write_text(json.dumps(content, indent=2), encoding="utf-8")


def serialize(dataset: Dataset, json_filepath: str | os.PathLike[str] = "") -> Node:
    """A description of a pipeline for `deserialize`, which is also written to any `json_filepath`.

    It can hold the common readers of images, the built-in samplers, most methods and the common transforms. An error
    lists them.

    Examples:
        >>> rows = ms.dataset.MnistDataset("MNIST").batch(8)
        >>> ms.dataset.deserialize(ms.dataset.serialize(rows)).get_dataset_size()
        4
    """
    tree = _tree_of(check_type("serialize", "dataset", dataset, Dataset))
    if json_filepath:
        _write(tree, json_filepath)
    return tree


def save_tuned(dataset: Dataset, prefix: str) -> None:
    """Write the file of MindSpore's autotuning. msjax tunes nothing, so it has the pipeline as it is."""
    try:
        _write({"tree": serialize(dataset)}, f"{prefix}_{os.environ.get('RANK_ID', 0)}.json")
    except (NotImplementedError, OSError) as error:  # which is no reason to stop training
        warnings.warn(f"The file of 'filepath_prefix' is not written: {error}", RuntimeWarning, stacklevel=1)


def _from_plain(key: str, value: Any) -> Any:
    if key == "operations":
        return [_built(each["tensor_op_name"], each.get("tensor_op_params") or {}, _TRANSFORMS) for each in value]
    if key == "sampler":
        shuffle = {"shuffle": value["shuffle_mode"] != _UNSHUFFLED} if "shuffle_mode" in value else {}
        sampler = _built(value["sampler_name"], value, _SAMPLERS, **shuffle)
        for child in value.get("child_sampler", ()):
            sampler.add_child(_from_plain(key, child))
        return sampler
    if key in _NUMBERED:
        return _class_named("Border" if key == "padding_mode" else "Inter")[_NUMBERED[key][value]]
    if key in ("output_type", "data_type"):
        return np.dtype(value)
    if key == "class_indexing":
        return dict(value)
    if key == "size" and len(value) == 1:
        return value[0]
    return None if key in _FOR_NONE and value == _FOR_NONE[key] else tuple(value) if type(value) is list else value


def _built(written: str, fields: Node, allowed: dict[str, str], *children: Any, **others: Any) -> Any:
    name = next((name for name in allowed if _WRITTEN_AS.get(name, name) == written), None)
    if name is None or any(fields.get(key, value) != value for key, value in _FIXED.items()) or fields.get("callback"):
        raise NotImplementedError(f"msjax cannot deserialize this '{written}'. It can: {', '.join(allowed)}.")
    return _class_named(name)(
        *children, **{key: _from_plain(key, fields[key]) for key in allowed[name].split()}, **others
    )


def _dataset_of(node: Node) -> Dataset:
    children = list(map(_dataset_of, node["children"]))
    return _built(node["op_type"], node, _DATASETS, *([children] if node["op_type"] == "Zip" else children))


class _Described(Dataset):
    """Becomes the pipeline when it is first used. As in MindSpore, nothing is read until then."""

    def __init__(self, source: Node | str | os.PathLike[str]) -> None:
        self._source_ = source

    def __getattribute__(self, name: str) -> Any:
        source = object.__getattribute__(self, "_source_")
        try:
            tree = source if isinstance(source, dict) else json.loads(Path(source).read_bytes())
            dataset = _dataset_of(tree.get("tree", tree))
        except (LookupError, AttributeError, json.JSONDecodeError) as error:
            raise ValueError(f"For 'deserialize', this is not the description of a pipeline: {error!r}.") from error
        self.__class__, self.__dict__ = type(dataset), vars(dataset)  # type: ignore[assignment]
        return getattr(self, name)


def deserialize(input_dict: Node | None = None, json_filepath: str | os.PathLike[str] | None = None) -> Dataset | None:
    """The pipeline that msjax's or MindSpore's `serialize` has described, or that autotuning has saved."""
    source = json_filepath or input_dict
    return _Described(source) if source else None
