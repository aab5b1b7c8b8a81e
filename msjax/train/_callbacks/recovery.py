"""Callbacks that let a run survive the end of its process."""

import collections
import contextlib
import dataclasses
import json
import re
import shutil
import signal
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from msjax import log
from msjax._backend.eager import held, history
from msjax._core import context
from msjax._core.arguments import check_bool, check_int, reject
from msjax._core.parameter import Parameter
from msjax._core.random import generator
from msjax._core.tensor import Placeholder, Tensor
from msjax._distributed.collectives import all_reduce
from msjax._distributed.groups import get_group_size, get_rank
from msjax._export import export
from msjax._support.replacing import STAGING, remove
from msjax.checkpoint import load_checkpoint, load_param_into_net, save_checkpoint
from msjax.checkpoint._background import wait_for_save
from msjax.checkpoint._files import FileName, named_values, save, snapshot
from msjax.checkpoint._store import Store
from msjax.nn import Cell
from msjax.train._callbacks.callback import Callback, RunContext

_OWN = "msjax/"  # before the names of all entries of a backup that are not Parameters
_MINDSPORES = "backup.ckpt"  # its backup, which has only Parameters, so all epochs run again


def _unnamed_state(network: Cell) -> Iterator[tuple[str, Tensor]]:
    """The Tensors that a step may change though they are not Parameters."""
    yield f"{_OWN}random", generator()
    for path, cell in network.cells_and_names():
        for name, value in vars(cell).items():
            if isinstance(value, Tensor) and not isinstance(value._peek(), Placeholder):
                yield f"{_OWN}attribute/{path}/{name}", value


def _has_values(found: Any, saved: Tensor) -> bool:
    is_alike = isinstance(found, Tensor) and (found.shape, found.dtype) == (saved.shape, saved.dtype)
    return is_alike and found._host("a backup").tobytes() == saved._host("a backup").tobytes()


def _callback_state(callbacks: list[Callback]) -> Iterator[tuple[str, Callback, str]]:
    seen: collections.Counter[str] = collections.Counter()
    for callback in callbacks:
        seen[kind := type(callback).__name__] += 1
        for name in callback._resumable_:
            yield f"{_OWN}callback/{kind}/{seen[kind]}/{name}", callback, name


class BackupAndRestore(Callback):
    """Backs a run up, and resumes it exactly when the same script runs again.

    A backup is an Orbax folder, written in the background. It holds the training network's state, the random stream,
    the place in the data, the shapes met so far, and the counters of msjax's own callbacks.

    Args:
        backup_dir: A folder for this run alone. Each of several ranks makes its own inside it.
        save_freq: Back up after every "epoch", or after this many.
        delete_checkpoint: Delete the backup once the run is complete.
    """

    _sees_validation_ = False

    def __init__(self, backup_dir: FileName, save_freq: str | int = "epoch", delete_checkpoint: bool = True) -> None:
        self.save_freq = 1 if save_freq == "epoch" else check_int("BackupAndRestore", "save_freq", save_freq, 1)
        self.delete_checkpoint = check_bool("BackupAndRestore", "delete_checkpoint", delete_checkpoint)
        self._has_peers = get_group_size() > 1
        self._folder = Path(backup_dir, f"rank_{get_rank()}" if self._has_peers else "").resolve()
        self._folder.mkdir(parents=True, exist_ok=True)

    def _backups(self) -> list[Path]:
        """Oldest first. A folder gets such a name only once it is whole."""
        found = (path for path in self._folder.iterdir() if re.fullmatch(r"backup-\d+", path.name))
        return sorted(found, key=_number)

    def _prune(self, keep: int) -> None:
        for path in self._backups()[::-1][keep:][::-1]:
            remove(path)

    def __exit__(self, *err: Any) -> None:
        wait_for_save()

    def _before_epochs_(self, run_context: RunContext) -> None:
        wait_for_save()
        for leftover in self._folder.glob(f"{STAGING}*"):
            shutil.rmtree(leftover)
        common = _over_ranks("min", max(map(_number, self._backups()), default=0))
        for path in self._backups():
            if _number(path) > common:  # another rank was stopped before it had saved this one
                remove(path)
        if backups := self._backups():
            self._restore(run_context, backups[-1])
        elif (theirs := self._folder / _MINDSPORES).is_file():
            load_checkpoint(theirs, run_context.original_args().train_network)

    def _restore(self, run_context: RunContext, path: Path) -> None:
        run, saved = run_context.original_args(), load_checkpoint(path, crc_check=True, format="orbax")
        weights = {name: value for name, value in saved.items() if not name.startswith(_OWN)}
        if differing := weights.keys() ^ dict(named_values(run.train_network)).keys():
            raise RuntimeError(
                f"The backup '{path}' is of another network. Only one of the two has {sorted(differing)}."
            )
        load_param_into_net(run.train_network, weights, strict_load=True)
        state = saved[f"{_OWN}random"]._read()
        generator()._write(held.on_host(np.array(state)) if f"{_OWN}random_on_host" in saved else state)
        for place, cell in run.train_network.cells_and_names():
            for name, value in _below(saved, f"{_OWN}attribute/{place}/").items():
                if not _has_values(vars(cell).get(name), value):  # where it lies decides how kernels run
                    setattr(cell, name, Tensor(value))
        history.restore(json.loads(saved.get(f"{_OWN}shapes", "[]")))
        for key, callback, name in _callback_state(run.list_callback):
            if isinstance(getattr(callback, name), dict):
                setattr(callback, name, _below(saved, f"{key}/"))
            elif key in saved:
                setattr(callback, name, saved[key].item())
        vars(run_context._position).update(json.loads(saved[f"{_OWN}position"]))
        log.warning("Resuming from '%s', after step %d.", path, run_context._position.steps)

    def _between_epochs_(self, run_context: RunContext) -> None:
        if run_context._position.epochs % self.save_freq == 0:
            self._back_up(run_context)

    def _back_up(self, run_context: RunContext) -> None:
        run = run_context.original_args()
        named = [*named_values(run.train_network), *_unnamed_state(run.train_network)]
        named.append((f"{_OWN}position", json.dumps(dataclasses.asdict(run_context._position))))
        named.append((f"{_OWN}shapes", json.dumps(history.snapshot())))
        if held.is_on_host(generator()._stored()):  # where it lies decides how the kernels after a draw run
            named.append((f"{_OWN}random_on_host", "yes"))
        for key, callback, name in _callback_state(run.list_callback):
            if isinstance(value := getattr(callback, name), dict):
                named += [(f"{key}/{inner}", tensor) for inner, tensor in value.items()]
            else:
                named.append((key, np.asarray(value)))
        wait_for_save()
        # Ranks wait for each other here, so one is at most a backup ahead, and still has the one before.
        number, keep = _over_ranks("max", max(map(_number, self._backups()), default=0) + 1), 1 + self._has_peers
        store = Store(self._folder / f"backup-{number}", "orbax", crc=True)
        save(store, snapshot(named), in_background=True, then=lambda: self._prune(keep))

    def on_train_end(self, run_context: RunContext) -> None:
        if run_context._interrupted:
            self._back_up(run_context)
        wait_for_save()
        if self.delete_checkpoint and not run_context._interrupted:
            self._prune(keep=0)
            remove(self._folder / _MINDSPORES)


def _over_ranks(op: str, number: int) -> int:
    return number if get_group_size() == 1 else int(all_reduce(Tensor(int(number)), op, None))


def _number(backup: Path) -> int:
    return int(backup.name.removeprefix("backup-"))


def _below(saved: dict[str, Parameter], prefix: str) -> dict[str, Parameter]:
    return {name.removeprefix(prefix): value for name, value in saved.items() if name.startswith(prefix)}


class OnRequestExit(Callback):
    """On a signal, ends the run after the current step and saves it. A later run starts from the saved weights.

    With `BackupAndRestore` too, that run resumes at the very step.

    Args:
        save_ckpt: Save `{directory}/rank_{device}/{file_name}_train.ckpt`, or `_eval.ckpt`.
        save_mindir: Export `_train.mindir`, the network alone in evaluation mode, or `_eval.mindir`, the evaluation
            network. If it cannot be exported, that is logged.
        config_file: A JSON file. `{"GracefulExit": 1}` in it acts like the signal.
        sig: The signal.
    """

    _sees_validation_ = False

    def __init__(
        self,
        save_ckpt: bool = True,
        save_mindir: bool = True,
        file_name: str = "Net",
        directory: FileName | None = "./",
        config_file: FileName | None = None,
        sig: int = signal.SIGTERM,
    ) -> None:
        self.save_ckpt = check_bool("OnRequestExit", "save_ckpt", save_ckpt)
        self.save_mindir = check_bool("OnRequestExit", "save_mindir", save_mindir)
        if check_int("OnRequestExit", "sig", sig) == getattr(signal, "SIGKILL", None):
            reject(ValueError, "OnRequestExit", "sig", "a signal that can be caught", sig)
        self.sig, self._config_file = sig, config_file
        self._stem = (
            Path(directory or ".").resolve() / f"rank_{get_rank() or context.settings['device_id']}" / file_name
        )
        self._handlers = contextlib.ExitStack()

    def __exit__(self, *err: Any) -> None:
        self._handlers.close()

    def begin(self, run_context: RunContext) -> None:
        run = run_context.original_args()
        self._is_asked = False

        def ask(*_: Any) -> None:
            self._is_asked = True
            run_context._interrupted |= is_alone  # several ranks must first agree on the step to stop after

        is_alone = get_group_size() == 1
        previous = signal.signal(self.sig, ask)
        self._handlers.callback(signal.signal, self.sig, previous or signal.SIG_DFL)
        saved = [path for mode in (run.mode, "train") if (path := Path(f"{self._stem}_{mode}.ckpt")).is_file()]
        if self.save_ckpt and saved:
            load_checkpoint(saved[0], run[f"{run.mode}_network"])

    def step_end(self, run_context: RunContext) -> None:
        if self._config_file is not None:
            with contextlib.suppress(FileNotFoundError, json.JSONDecodeError):  # it may be half written just now
                if json.loads(Path(self._config_file).read_bytes()).get("GracefulExit") == 1:
                    self._is_asked = True
        # Evaluation may run on one rank alone, or over shards of different lengths.
        is_training = run_context.original_args().mode == "train"
        if _over_ranks("max", self._is_asked) if is_training else self._is_asked:
            run_context._interrupted = True

    def end(self, run_context: RunContext) -> None:
        run = run_context.original_args()
        if run_context._interrupted and self.save_ckpt:
            save_checkpoint(run[f"{run.mode}_network"], f"{self._stem}_{run.mode}.ckpt")
        if run_context._interrupted and self.save_mindir:
            self._export(run, run.get(f"{run.mode}_dataset_element") or run_context._sunk_batch)

    def _export(self, run: Any, batch: Sequence[Any]) -> None:
        if not batch:
            log.warning("OnRequestExit wrote no MindIR file, since the run had not seen a batch.")
            return
        net = run.network if run.mode == "train" else run.eval_network
        inputs, was_training = batch[:-1] if run.mode == "train" and run.loss_fn is not None else batch, net.training
        try:
            export(net.set_train(False), *inputs, file_name=f"{self._stem}_{run.mode}", file_format="MINDIR")
        except NotImplementedError as error:
            log.warning("OnRequestExit wrote no MindIR file. %s", error)
        finally:
            net.set_train(was_training)
