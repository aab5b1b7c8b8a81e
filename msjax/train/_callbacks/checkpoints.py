"""`ModelCheckpoint` and its settings."""

import os
import re
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from msjax._core.arguments import check_bool, check_choice, check_int, check_type, refuse_unless, reject
from msjax._core.encryption import as_key
from msjax._core.tensor import Tensor
from msjax._distributed import mesh
from msjax._distributed.collectives import all_reduce
from msjax._support.replacing import remove
from msjax.checkpoint._background import wait_for_save
from msjax.checkpoint._files import FileName, check_async_save, named_values, save, snapshot
from msjax.checkpoint._store import SUFFIXES, Store
from msjax.nn import Cell
from msjax.summary._graph import model_of
from msjax.train._callbacks.callback import Callback, RunContext, step_in_epoch

_OWNER = "CheckpointConfig"


def _count(name: str, value: int | None) -> int | None:
    return None if value is None else check_int(_OWNER, name, value, 0)


def _appended(info: list[Any] | None) -> dict[str, Any]:
    entries: dict[str, Any] = {}
    for item in check_type(_OWNER, "append_info", info or [], list):
        if isinstance(check_type(_OWNER, "append_info", item, str, dict), str):
            entries.setdefault(check_choice(_OWNER, "append_info", item, ("epoch_num", "step_num")), 0)
        else:
            entries |= {name: check_type(_OWNER, name, value, int, float, str, Tensor) for name, value in item.items()}
    return entries


class CheckpointConfig:
    """When `ModelCheckpoint` saves, and what it keeps. Arguments not listed are those of `save_checkpoint`.

    Args:
        save_checkpoint_steps: Save after this many steps; if 0 or `None`, after `save_checkpoint_seconds`.
        keep_checkpoint_max: Keep this many. If 0 or `None`, each save deletes the earlier ones of the last
            `keep_checkpoint_per_n_minutes`, except the oldest of them.
        saved_network: What to save in place of the training network.
        append_info: Any of "epoch_num", "step_num" and a dict of more entries. A number under one of those two
            names in the dict is added to the run's.
        exception_save: If training raises, save a last checkpoint whose name ends in "_breakpoint".
        remove_redundancy: Each rank saves only those slices that no lower rank has.

    Examples:
        >>> config = ms.train.CheckpointConfig(save_checkpoint_steps=100, keep_checkpoint_max=3)
        >>> callback = ms.train.ModelCheckpoint("net", "checkpoints", config)
    """

    def __init__(
        self,
        save_checkpoint_steps: int | None = 1,
        save_checkpoint_seconds: int | None = 0,
        keep_checkpoint_max: int | None = 5,
        keep_checkpoint_per_n_minutes: int | None = 0,
        integrated_save: bool = True,
        async_save: bool | str = False,
        saved_network: Cell | None = None,
        append_info: list[Any] | None = None,
        enc_key: bytes | None = None,
        enc_mode: str = "AES-GCM",
        exception_save: bool = False,
        crc_check: bool = False,
        remove_redundancy: bool = False,
        format: str = "ckpt",
        **kwargs: Any,
    ) -> None:
        for name, value in kwargs.items():
            refuse_unless(_OWNER, name, value, False)
        steps = _count("save_checkpoint_steps", save_checkpoint_steps)
        seconds = _count("save_checkpoint_seconds", save_checkpoint_seconds)
        most = _count("keep_checkpoint_max", keep_checkpoint_max)
        minutes = _count("keep_checkpoint_per_n_minutes", keep_checkpoint_per_n_minutes)
        if not (steps or seconds or most or minutes):
            raise ValueError(f"For '{_OWNER}', the steps, seconds, maximum and minutes cannot all be 0 or None.")
        self.save_checkpoint_steps, self.save_checkpoint_seconds = steps, None if steps else seconds
        self.keep_checkpoint_max = most if most or minutes else 1
        self.keep_checkpoint_per_n_minutes = None if most else minutes
        self.integrated_save = check_bool(_OWNER, "integrated_save", integrated_save)
        self.remove_redundancy = check_bool(_OWNER, "remove_redundancy", remove_redundancy)
        self.async_save = check_async_save(_OWNER, async_save)
        self.saved_network = check_type(_OWNER, "saved_network", saved_network, Cell, type(None))
        self.append_dict = _appended(append_info) or None
        self.enc_key, self.enc_mode, self._key = enc_key, enc_mode, as_key(_OWNER, "enc", enc_key, enc_mode)
        self.exception_save = check_bool(_OWNER, "exception_save", exception_save)
        self.crc_check = check_bool(_OWNER, "crc_check", crc_check)
        self.format = check_choice(_OWNER, "format", format, SUFFIXES if enc_key is None else ["ckpt"])

    def get_checkpoint_policy(self) -> dict[str, Any]:
        """The settings that say when to save, what, and how many to keep."""
        names = ("save_checkpoint_steps", "save_checkpoint_seconds", "keep_checkpoint_max")
        return {name: getattr(self, name) for name in (*names, "keep_checkpoint_per_n_minutes", "saved_network")}


def _check_prefix(prefix: Any) -> str:
    if not isinstance(prefix, str) or "/" in prefix:
        reject(ValueError, "ModelCheckpoint", "prefix", "a string without '/'", prefix)
    return prefix


def _unused_prefix(directory: Path, prefix: str, ending: str = "") -> str:
    """`prefix`, with a number if an earlier run has left checkpoints of that name."""
    pattern = re.compile(rf"{re.escape(prefix)}(?:_(\d+))?-\d+_\d+{ending}(\.ckpt|\.safetensors)?")
    numbers = [int(match[1] or 0) for path in directory.iterdir() if (match := pattern.fullmatch(path.name))]
    return f"{prefix}_{max(numbers) + 1}" if numbers else prefix


class ModelCheckpoint(Callback):
    """Saves `{prefix}-{epoch}_{step}.ckpt` during training and at its end. Old files go only once a new one is safe.

    Args:
        prefix: The start of the names, or a function of the run's fields that gives a whole name.
        directory: The folder, or a function of the run's fields that gives one. By default the current one.
        config: When to save and what to keep.

    Examples:
        >>> rows = ms.dataset.NumpySlicesDataset(np.ones((3, 1), np.float32)).batch(1)
        >>> ms.Model(nn.Dense(1, 1)).train(1, rows, callbacks=ms.train.ModelCheckpoint("net", "checkpoints"))
        >>> list(ms.load_checkpoint("checkpoints/net-1_3.ckpt"))  # of epoch 1, step 3
        ['weight', 'bias']
    """

    _sees_validation_, _resumable_ = False, ("_saved_step",)

    def __init__(
        self,
        prefix: str | Callable[[Any], str] = "CKP",
        directory: FileName | Callable[[Any], FileName] | None = None,
        config: CheckpointConfig | None = None,
    ) -> None:
        self._config = check_type("ModelCheckpoint", "config", config or CheckpointConfig(), CheckpointConfig)
        self._prefix = self._first_prefix_ = prefix if callable(prefix) else _check_prefix(prefix)
        self._directory = directory if callable(directory) else str(self._folder_(directory or "."))
        if isinstance(self._prefix, str) and isinstance(self._directory, str):
            self._prefix = _unused_prefix(Path(self._directory), self._prefix)
        self._saved_step, self._saved_time, self._latest = 0, time.monotonic(), ""
        self._kept_: dict[Path, float] = {}  # oldest first, with their times
        self._run_: Any = None

    @staticmethod
    def _folder_(name: FileName) -> Path:
        folder = Path(check_type("ModelCheckpoint", "directory", name, str, os.PathLike)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    @property
    def latest_ckpt_file_name(self) -> str:
        """The path of the newest checkpoint."""
        return self._latest

    def begin(self, run_context: RunContext) -> None:
        self._run_, self._saved_step = run_context.original_args(), 0

    def step_end(self, run_context: RunContext) -> None:
        self._save_ckpt(run_context.original_args())

    def end(self, run_context: RunContext) -> None:
        self._save_ckpt(run_context.original_args(), True)
        wait_for_save()

    def _save_ckpt(self, cb_params: Any, force_to_save: bool = False) -> None:
        """Save if it is due. Subclasses may call or override this and the next."""
        if cb_params.cur_step_num != self._saved_step and self._check_save_ckpt(cb_params, force_to_save):
            self._save_(cb_params)

    def _check_save_ckpt(self, cb_params: Any, force_to_save: bool) -> bool:
        steps, seconds = self._config.save_checkpoint_steps, self._config.save_checkpoint_seconds
        if steps:
            return force_to_save or cb_params.cur_step_num - self._saved_step >= steps
        is_due = bool(seconds and (force_to_save or seconds < time.monotonic() - self._saved_time))
        return bool(all_reduce(Tensor(is_due), "max", None)) if mesh.spans_ranks() else is_due  # their clocks differ

    def __exit__(self, *err: Any) -> None:
        run, self._run_ = self._run_, None
        if any(err) and self._config.exception_save and run is not None and run.cur_step_num:
            self._save_(run, "_breakpoint")
        wait_for_save()

    def _save_(self, run: Any, ending: str = "") -> None:
        config = self._config
        folder = self._folder_(self._directory(run) if callable(self._directory) else self._directory)
        if callable(self._prefix):
            stem = _check_prefix(self._prefix(run))
        else:
            prefix = _unused_prefix(folder, str(self._first_prefix_), ending) if ending else self._prefix
            stem = f"{prefix}-{run.cur_epoch_num}_{step_in_epoch(run)}"
        if not self._latest and (model := model_of(run.train_network)) is not None:
            (folder / f"{stem if callable(self._prefix) else prefix}-graph.meta").write_bytes(model.SerializeToString())
        path, extras = folder / f"{stem}{ending}{SUFFIXES[config.format]}", dict(config.append_dict or {})
        for name in extras.keys() & {"epoch_num", "step_num"}:
            extras[name] = extras[name] + run[f"cur_{name}"]
        network = run.train_network if config.saved_network is None else config.saved_network
        store = Store(path, config.format, config._key, config.crc_check)
        rotates = not (ending or callable(self._prefix))
        # After an error the other ranks may not come, so this one saves what it has.
        is_whole = config.integrated_save and not (config.remove_redundancy or ending)
        named = [*named_values(network), *extras.items()]
        entries = snapshot(named, None if is_whole else path, is_unique=config.remove_redundancy)
        save(store, entries, bool(config.async_save), lambda: self._rotate_(path) if rotates else None)
        self._saved_step, self._saved_time, self._latest = run.cur_step_num, time.monotonic(), str(path)
        run.update(latest_ckpt_file=self._latest, last_save_ckpt_step=self._saved_step)

    def _rotate_(self, newest: Path) -> None:
        self._kept_.pop(newest, None)
        older = [path for path in self._kept_ if path.parent == newest.parent]
        self._kept_[newest] = time.monotonic()
        if most := self._config.keep_checkpoint_max:
            surplus = older[: max(0, len(older) + 1 - most)]
        else:
            gap = 60 * (self._config.keep_checkpoint_per_n_minutes or 0)
            surplus = [path for path in older if self._kept_[newest] - self._kept_[path] < gap][1:]
        for path in surplus:
            remove(path)
            del self._kept_[path]
