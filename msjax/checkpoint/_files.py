"""Saving and loading checkpoints."""

import functools
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from msjax import log
from msjax._backend.eager import ways
from msjax._backend.eager.held import on_host
from msjax._core import arrays, faults
from msjax._core.arguments import check_bool, check_choice, check_type, refuse_unless, reject
from msjax._core.encryption import as_key
from msjax._core.parameter import Parameter, like_parameter
from msjax._core.tensor import Placeholder, as_tensor
from msjax._distributed import placement, settings
from msjax.checkpoint import _shards
from msjax.checkpoint._background import THREADS_START_AT_EXIT, can_save_in_background, start_save, wait_for_save
from msjax.checkpoint._entries import Entry, Found, Wanted
from msjax.checkpoint._matching import load_param_into_net
from msjax.checkpoint._store import SUFFIXES, Store, is_orbax
from msjax.nn import Cell

FileName = str | os.PathLike[str]
Prefixes = str | Sequence[str] | None

_ASYNC_CHOICES = (False, True, "thread", "process")


def _with_suffix(owner: str, name: FileName, format: str) -> Path:
    path = Path(check_type(owner, "ckpt_file_name", name, str, os.PathLike))
    suffix = SUFFIXES[check_choice(owner, "format", format, SUFFIXES)]
    if suffix and path.is_dir():
        raise IsADirectoryError(f"For '{owner}', '{path}' is a folder, but a file name is needed.")
    return path if path.name.endswith(suffix.lstrip(".")) else path.with_name(path.name + suffix)


def named_values(save_obj: Any) -> list[tuple[str, Any]]:
    """The names and values in anything that `save_checkpoint` takes."""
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


def snapshot(
    named: Iterable[tuple[str, Any]], slices_for: Path | None = None, *, is_unique: bool = False
) -> list[Entry]:
    """The present values. No Tensor is copied: arrays are immutable, and one that has been read is never donated.

    With `slices_for` a file they are this rank's slices, and if `is_unique` only those that no lower rank has.
    """
    take = _shards.whole_of if slices_for is None else functools.partial(_shards.slice_of, is_unique=is_unique)
    faults.raise_pending()
    entries: dict[str, Any] = {}
    given: dict[str, Any] = {}
    for name, value in named:
        if given.setdefault(check_type("save_checkpoint", "name", name, str), value) is not value:
            raise ValueError(f"For 'save_checkpoint', two entries are named {name!r}, and one would be lost.")
        if not isinstance(value, str | int | float) and not hasattr(value, "__array__"):
            reject(TypeError, "save_checkpoint", name, "a Tensor, an array, a number or a string", value)
        entries[name] = value if isinstance(value, str) else take(as_tensor(value))
        if isinstance(entries[name], Placeholder):
            reject(ValueError, "save_checkpoint", name, "a Tensor that has values", value)
    if slices_for is not None and (is_unique or any(getattr(each, "_sharding", None) for each in given.values())):
        _shards.claim_for_slices(slices_for)
    return [(name, value) for name, value in entries.items() if value is not None]


def check_async_save(owner: str, value: Any) -> bool | str:
    """`async_save`, which must be a bool, "thread" or "process"."""
    return check_choice(owner, "async_save", check_type(owner, "async_save", value, bool, str), _ASYNC_CHOICES)


def save(store: Store, entries: list[Entry], in_background: bool, then: Callable[[], None] | None = None) -> None:
    """Write `entries` after any earlier save, and call `then` once they are safe."""
    if _shards.are_gathered(entries):  # a collective cannot run beside the next step's
        wait_for_save()
        if _shards.write_together(store, entries) and then is not None:
            then()
        return
    in_background = in_background and can_save_in_background()
    has_arrays = any(not isinstance(value, str) and value.size for _, value in entries)
    # Orbax cannot encrypt, and what is to be encrypted must not touch the disk in the clear.
    through_orbax = in_background and has_arrays and store.format == "ckpt" and store.key is None
    if not THREADS_START_AT_EXIT:  # a save that the program's end overtakes would be lost
        through_orbax, in_background = False, in_background and store.format != "orbax"

    def job() -> None:
        store.write(entries, through_orbax, flush=in_background or then is not None)
        if then is not None:
            then()

    if in_background:
        start_save(job)
    else:
        wait_for_save()
        job()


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
    """Write a checkpoint. An earlier one of that name stays whole until this one is.

    Args:
        save_obj: A Cell, a dict by name, or a list of Parameters or of `{"name": ..., "data": ...}`.
        ckpt_file_name: The file, to which the format's suffix is added if need be. Missing folders are made.
        integrated_save: Save whole Tensors. If some are split among ranks, every rank must call this, and waits for
            the end. With `False`, each rank saves its slices, and needs a file of its own.
        async_save: Return at once, and write the present values on a thread. A failure is raised by the next save
            or load, or by `async_ckpt_thread_status`; failing those, the program ends with status 1.
        append_dict: Further numbers, strings and Tensors, by name.
        enc_key: 16, 24 or 32 bytes to encrypt a `.ckpt` file with.
        enc_mode: "AES-GCM", "AES-CBC" or "SM4-CBC".
        choice_func: Given a name of `save_obj`, says whether to save it.
        crc_check: Add a checksum.
        format: "ckpt", "safetensors", or "orbax" for a folder.
        **kwargs: `remove_redundancy=True` saves only those slices that no lower rank has.

    Examples:
        >>> ms.save_checkpoint(nn.Dense(2, 3), "net.ckpt", append_dict={"epoch": 5})
        >>> list(ms.load_checkpoint("net.ckpt"))
        ['weight', 'bias', 'epoch']
    """
    owner = "save_checkpoint"
    is_unique = check_bool(owner, "remove_redundancy", kwargs.pop("remove_redundancy", False))
    is_whole = check_bool(owner, "integrated_save", integrated_save) and not is_unique
    for name, value in kwargs.items():
        refuse_unless(owner, name, value or None, None)
    path, key = _with_suffix(owner, ckpt_file_name, format), as_key(owner, "enc", enc_key, enc_mode)
    store = Store(path.absolute(), format, key, check_bool(owner, "crc_check", crc_check))
    named = [(name, value) for name, value in named_values(save_obj) if choice_func is None or choice_func(name)]
    named += check_type(owner, "append_dict", append_dict or {}, Mapping).items()
    save(
        store,
        snapshot(named, None if is_whole else store.path, is_unique=is_unique),
        bool(check_async_save(owner, async_save)),
    )


def _prefixes(name: str, value: Prefixes) -> tuple[str, ...]:
    listed = () if value is None else (value,) if isinstance(value, str) else value
    check_type("load_checkpoint", name, listed, list, tuple)
    return tuple(check_type("load_checkpoint", name, prefix, str) for prefix in listed)


def _format_of(name: FileName, asked: str) -> str:
    """The format that was asked for, unless that is the default and `name` plainly has another."""
    path = Path(check_type("load_checkpoint", "ckpt_file_name", name, str, os.PathLike))
    if asked != "ckpt":
        return asked
    return "orbax" if is_orbax(path) else "safetensors" if path.suffix == ".safetensors" and path.is_file() else asked


def as_parameters(entries: Iterable[Found], net: Cell | None = None) -> dict[str, Any]:
    """Arrays as Parameters, and strings as they are. The Parameters keep the memory that the file was read into.

    So they take no room on an accelerator, where a net's old values go one by one as it is given the new. For a
    `net` that is split, each goes to its shards as soon as it has been read.
    """
    hold: Callable[[np.ndarray], Any] = on_host if ways.is_accelerated() else arrays.to_device
    targets = check_type("load_checkpoint", "net", net, Cell).parameters_dict() if net is not None else None

    def parameter(name: str, values: np.ndarray) -> Parameter:
        stored = hold(values)
        return like_parameter(stored if targets is None else placement.loaded(targets.get(name), stored), name, True)

    with settings.applied(None if net is None else net._parallel_settings_()):
        return {name: parameter(name, value) if isinstance(value, np.ndarray) else value for name, value in entries}


def load(store: Store, wanted: Wanted, net: Cell | None = None) -> dict[str, Any]:
    """The wanted entries, as Parameters and strings."""
    entries = (
        (name, value)
        for name, value in store.read(wanted)
        if isinstance(value, np.ndarray) or (isinstance(value, str) and wanted(name))
    )
    return as_parameters(entries, net)


def choice_of(filter_prefix: Prefixes, specify_prefix: Prefixes, choice_func: Callable[[str], bool] | None) -> Wanted:
    """Which names these arguments of `load_checkpoint` keep."""
    dropped, kept = _prefixes("filter_prefix", filter_prefix), _prefixes("specify_prefix", specify_prefix)

    def is_wanted(name: str) -> bool:
        if dropped or kept:
            return not name.startswith(dropped) and name.startswith(kept or "")
        return choice_func is None or choice_func(name)

    return is_wanted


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
    """The Parameters and strings of a checkpoint, by name and in its order.

    Args:
        ckpt_file_name: The file, to which the format's suffix is added if need be, or an Orbax folder.
        net: A Cell to load into, with `load_param_into_net` and `strict_load`. In a mode that splits it, each Tensor
            goes to its shards as soon as it has been read.
        filter_prefix: Leave out names that start with one of these.
        dec_key: The key of an encrypted file, which was written in the mode `dec_mode`.
        specify_prefix: Keep only names that start with one of these.
        choice_func: Given a name, says whether to keep it. As in MindSpore, it is ignored if prefixes are given.
        crc_check: Compare the checksum, if there is one.
        remove_redundancy: Get the slices that this rank's file lacks from the other ranks, which must all call this.
        format: "ckpt", "safetensors" or "orbax". The last two are also recognised by the name.

    Examples:
        >>> ms.save_checkpoint(nn.Dense(2, 3), "net.ckpt")
        >>> ms.load_checkpoint("net.ckpt", nn.Dense(2, 3))["weight"].shape
        (3, 2)
    """
    owner = "load_checkpoint"
    if check_bool(owner, "remove_redundancy", remove_redundancy) and net is None:
        raise ValueError(f"For '{owner}', 'remove_redundancy' needs a 'net'. Or pass it to load_param_into_net.")
    wait_for_save()
    format, key = _format_of(ckpt_file_name, format), as_key(owner, "dec", dec_key, dec_mode)
    store = Store(_with_suffix(owner, ckpt_file_name, format), format, key, check_bool(owner, "crc_check", crc_check))
    loaded = load(store, choice_of(filter_prefix, specify_prefix, choice_func), None if remove_redundancy else net)
    if not (loaded or remove_redundancy):
        raise ValueError(
            f"The checkpoint '{store.path}' is empty, or the prefixes or 'choice_func' left out all of it."
        )
    if crc_check and key is None and not store.has_crc():
        log.warning("The checkpoint '%s' has no CRC to check.", store.path)
    if net is not None:
        load_param_into_net(net, loaded, strict_load, remove_redundancy)
    return loaded


def load_checkpoint_async(
    ckpt_file_name: FileName,
    net: Cell | None = None,
    strict_load: bool = False,
    filter_prefix: Prefixes = None,
    dec_key: bytes | None = None,
    dec_mode: str = "AES-GCM",
    specify_prefix: Prefixes = None,
    choice_func: Callable[[str], bool] | None = None,
) -> Future[dict[str, Any]]:
    """`load_checkpoint` on a thread. Leave `net` alone until the future's `result()` has returned."""
    pool = ThreadPoolExecutor(1, "msjax-load")
    arguments = (ckpt_file_name, net, strict_load, filter_prefix, dec_key, dec_mode, specify_prefix, choice_func)
    future = pool.submit(load_checkpoint, *arguments)
    pool.shutdown(wait=False)
    return future
