"""Saving and loading checkpoint files."""

import os
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from msjax._core.arguments import check_bool, check_type, refuse_unless, reject
from msjax._core.parameter import Parameter
from msjax._core.tensor import Tensor, as_tensor
from msjax.checkpoint._format import Entry, FormatError, read_entries, write_entries
from msjax.checkpoint._matching import load_param_into_net
from msjax.nn import Cell

FileName = str | os.PathLike[str]
Prefixes = str | Sequence[str] | None


def _with_suffix(owner: str, name: FileName) -> Path:
    path = Path(check_type(owner, "ckpt_file_name", name, str, os.PathLike))
    if path.is_dir():
        raise IsADirectoryError(f"For '{owner}', '{path}' is a folder, but a file name is needed.")
    return path if path.suffix == ".ckpt" else path.with_name(f"{path.name}.ckpt")


def _named_values(save_obj: Any) -> list[tuple[str, Any]]:
    if isinstance(save_obj, Cell):
        save_obj.check_names_and_refresh_name()
        return list(save_obj.parameters_dict().items())
    if isinstance(save_obj, Mapping):
        return list(save_obj.items())
    named = []
    for item in check_type("save_checkpoint", "save_obj", save_obj, Cell, Mapping, list, tuple):
        if not isinstance(item, Parameter) and not (isinstance(item, dict) and {"name", "data"} <= item.keys()):
            reject(TypeError, "save_checkpoint", "save_obj", "a list of Parameters or of {'name', 'data'} dicts", item)
        named.append((item.name, item) if isinstance(item, Parameter) else (item["name"], item["data"]))
    return named


def _entries(named: list[tuple[str, Any]]) -> Iterator[Entry]:
    seen = set()
    for name, value in named:
        if check_type("save_checkpoint", "name", name, str) in seen:
            raise ValueError(f"For 'save_checkpoint', two entries are named {name!r}, and one would be lost.")
        seen.add(name)
        if not isinstance(value, str | int | float) and not hasattr(value, "__array__"):
            reject(TypeError, "save_checkpoint", name, "a Tensor, an array, a number or a string", value)
        yield name, value if isinstance(value, str) else as_tensor(value)._host("saving")


def save_checkpoint(
    save_obj: Any,
    ckpt_file_name: FileName,
    integrated_save: bool = True,
    async_save: bool | str = False,
    append_dict: Mapping[str, Any] | None = None,
    enc_key: bytes | None = None,
    enc_mode: str = "AES-GCM",
    choice_func: Callable[[str], bool] | None = None,
    crc_check: bool = False,
    format: str = "ckpt",
    **kwargs: Any,
) -> None:
    """Write a `.ckpt` file that MindSpore can load. An earlier file of that name stays whole until this one is.

    Args:
        save_obj: A Cell, a dict by name, or a list of Parameters or of `{"name": ..., "data": ...}`.
        ckpt_file_name: The file, to which ".ckpt" is added if need be. Missing folders are made.
        integrated_save: Ignored: Tensors are always saved whole.
        async_save: Not supported, like `enc_key` and other formats.
        append_dict: Further numbers, strings and Tensors, by name.
        choice_func: Given a name of `save_obj`, says whether to save it.
        crc_check: Append a checksum.
    """
    owner = "save_checkpoint"
    refuse_unless(owner, "async_save", async_save, False)
    refuse_unless(owner, "enc_key", enc_key, None)
    refuse_unless(owner, "format", format, "ckpt")
    for name, value in kwargs.items():
        refuse_unless(owner, name, value, None)
    path = _with_suffix(owner, ckpt_file_name)
    named = [(name, value) for name, value in _named_values(save_obj) if choice_func is None or choice_func(name)]
    named += check_type(owner, "append_dict", append_dict or {}, Mapping).items()
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with partial.open("wb") as file:
            write_entries(file, _entries(named), check_bool(owner, "crc_check", crc_check))
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _prefixes(name: str, value: Prefixes) -> tuple[str, ...]:
    listed = () if value is None else (value,) if isinstance(value, str) else value
    check_type("load_checkpoint", name, listed, list, tuple)
    return tuple(check_type("load_checkpoint", name, prefix, str) for prefix in listed)


def load_checkpoint(
    ckpt_file_name: FileName,
    net: Cell | None = None,
    strict_load: bool = False,
    filter_prefix: Prefixes = None,
    dec_key: bytes | None = None,
    dec_mode: str = "AES-GCM",
    specify_prefix: Prefixes = None,
    choice_func: Callable[[str], bool] | None = None,
    crc_check: bool = False,
    remove_redundancy: bool = False,
    format: str = "ckpt",
) -> dict[str, Any]:
    """The Parameters and strings of a `.ckpt` file, by name and in its order.

    Args:
        ckpt_file_name: The file, to which ".ckpt" is added if need be.
        net: A Cell to load into, with `load_param_into_net` and `strict_load`.
        filter_prefix: Leave out names that start with one of these.
        dec_key: Not supported, like `remove_redundancy` and other formats.
        specify_prefix: Keep only names that start with one of these.
        choice_func: Given a name, says whether to keep it. As in MindSpore, it is ignored if prefixes are given.
        crc_check: Compare the file's checksum, if it has one.
    """
    owner = "load_checkpoint"
    refuse_unless(owner, "dec_key", dec_key, None)
    refuse_unless(owner, "remove_redundancy", remove_redundancy, False)
    refuse_unless(owner, "format", format, "ckpt")
    path = _with_suffix(owner, ckpt_file_name)
    if not path.exists():
        raise ValueError(f"The checkpoint '{path}' does not exist.")
    dropped, kept = _prefixes("filter_prefix", filter_prefix), _prefixes("specify_prefix", specify_prefix)

    def is_wanted(name: str) -> bool:
        if dropped or kept:
            return not name.startswith(dropped) and name.startswith(kept or "")
        return choice_func is None or choice_func(name)

    try:
        with path.open("rb") as file:
            entries = read_entries(file, crc_check)
            loaded = {name: _as_loaded(name, value) for name, value in entries if is_wanted(name)}
    except FormatError as error:
        raise ValueError(f"Cannot load the checkpoint '{path}': {error}.") from None
    if not loaded:
        raise ValueError(f"The checkpoint '{path}' is empty, or the prefixes or 'choice_func' left out every entry.")
    if net is not None:
        load_param_into_net(net, loaded, strict_load)
    return loaded


def _as_loaded(name: str, value: np.ndarray | str) -> Tensor | str:
    return value if isinstance(value, str) else Parameter(value, name)
